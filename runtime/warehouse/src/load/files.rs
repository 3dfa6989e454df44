//! Loads rows as Parquet files. Rows that fit one `insert` are not worth an upload, and go as that.

use rabbet_contract::{LoadMethod, StagedLoad};
use rabbet_transport::{Error, ErrorKind, Fetch, ParquetFile, Result, RowStream, Uploaded};

use super::add_count;
use super::batcher::Batcher;
use super::parquet::TextColumns;

/// Of the cells' text, which is held in memory until the file is written.
const FILE_BYTES: usize = 64 << 20;

/// The statements around the files.
#[derive(Default)]
pub(super) struct FilePlan<'a> {
    /// The adapter's statements know the files' columns by this and a number, from `first_column` on.
    column_prefix: &'static str,
    first_column: usize,
    place: &'a str,
    opening: &'a [String],
    /// What goes before and after a file's path, in a statement that moves its rows into the table.
    each_file: Option<[&'a str; 2]>,
    /// Moves the rows of all files into the table.
    closing: Option<&'a str>,
    cleanup: &'a [String],
}

impl<'a> FilePlan<'a> {
    pub fn of(method: &'a LoadMethod) -> Option<Self> {
        match method {
            LoadMethod::Staged(StagedLoad { place, opening, closing, tidying, .. }) => Some(Self {
                column_prefix: "c",
                place,
                opening,
                closing: Some(closing),
                cleanup: tidying,
                ..Self::default()
            }),
            LoadMethod::InsertOrUpload { before_file, after_file, .. } => Some(Self {
                column_prefix: "col",
                first_column: 1,
                each_file: Some([before_file, after_file]),
                ..Self::default()
            }),
            LoadMethod::Insert { .. } | LoadMethod::Stream { .. } | LoadMethod::Append => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    /// Rows are kept in both forms, until there are too many for one statement.
    Few,
    /// They are kept for the first file, or for inserts if that cannot be uploaded.
    FirstFile,
    Files,
    Inserts,
}

pub(super) struct FileLoader<'a> {
    batcher: Batcher<'a>,
    plan: FilePlan<'a>,
    route: Route,
    columns: TextColumns,
    files: usize,
    loaded: Option<u64>,
}

impl<'a> FileLoader<'a> {
    pub fn new(batcher: Batcher<'a>, plan: FilePlan<'a>, width: usize) -> Self {
        let names = (plan.first_column..).take(width).map(|number| format!("{}{number}", plan.column_prefix));
        Self { batcher, columns: TextColumns::new(names), plan, route: Route::Few, files: 0, loaded: Some(0) }
    }

    /// A firewall or a missing right can bar uploads where statements pass. The table is still untouched then.
    fn send_first_file(&mut self) -> Result<()> {
        self.route = Route::Inserts;
        let opened = self.plan.opening.iter().try_for_each(|sql| self.run(sql));
        match opened.and_then(|()| self.upload()) {
            Ok(Some(file)) => {
                self.route = Route::Files;
                return self.move_rows_of(&file);
            }
            Ok(None) => {}
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => warn("rows go as slower inserts, because an upload failed", &error),
        }
        self.batcher.discard();
        self.columns.each_row(|cells| self.batcher.row(cells))
    }

    fn upload(&mut self) -> Result<Option<Uploaded>> {
        self.files += 1;
        let unwritable = |error| Error::statement(format!("the rows cannot be written as Parquet: {error}"));
        let file = ParquetFile {
            name: format!("part_{}.parquet", self.files),
            bytes: self.columns.to_parquet().map_err(unwritable)?,
        };
        self.batcher.connection.upload(file, self.plan.place)
    }

    fn send_file(&mut self) -> Result<()> {
        if self.route == Route::FirstFile {
            self.send_first_file()?;
        } else {
            let file = self.upload()?.ok_or_else(|| Error::statement("the warehouse takes no more files"))?;
            self.move_rows_of(&file)?;
        }
        self.columns.clear();
        Ok(())
    }

    fn move_rows_of(&mut self, file: &Uploaded) -> Result<()> {
        self.plan.each_file.map_or(Ok(()), |around| self.move_rows(&around.join(&file.path)))
    }

    fn move_rows(&mut self, sql: &str) -> Result<()> {
        self.batcher.connection.insert(sql).map(|count| add_count(&mut self.loaded, count))
    }

    fn run(&mut self, sql: &str) -> Result<()> {
        self.batcher.connection.run(sql, Fetch::Nothing).map(drop)
    }
}

impl RowStream for FileLoader<'_> {
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        match self.route {
            Route::Inserts => self.batcher.row(cells),
            Route::FirstFile | Route::Files => {
                self.columns.add(cells);
                if self.columns.bytes() < FILE_BYTES { Ok(()) } else { self.send_file() }
            }
            Route::Few => {
                let cells: Vec<_> = cells.collect();
                self.columns.add(&mut cells.iter().copied());
                let fits = self.batcher.try_add(&mut cells.into_iter())?;
                if !fits || self.batcher.is_overfull() {
                    self.route = Route::FirstFile;
                }
                Ok(())
            }
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Option<u64>> {
        if matches!(self.route, Route::FirstFile | Route::Files) && !self.columns.is_empty() {
            self.send_file()?;
        }
        if self.route != Route::Files {
            return self.batcher.send_rest();
        }
        self.plan.closing.map_or(Ok(()), |sql| self.move_rows(sql))?;
        Ok(self.loaded)
    }
}

impl Drop for FileLoader<'_> {
    fn drop(&mut self) {
        if matches!(self.route, Route::Few | Route::FirstFile) {
            return;
        }
        for sql in self.plan.cleanup {
            if let Err(error) = self.run(sql) {
                warn(&format!("the uploaded rows in {} were not removed", self.plan.place), &error);
            }
        }
    }
}

fn warn(what: &str, cause: &Error) {
    let hint = cause.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
    rabbet_report::warn(format!("{what}: {}{hint}", cause.message));
}
