//! Prints events, and keeps them in `dbt.log`. Trouble with either never stops a run.

mod data;
mod file;
mod line;
mod live;
mod names;
mod progress;
mod subscriber;
mod wording;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_report::{Event, Level, Record, Style, environment};
use serde::Deserialize;

use file::LogFile;
use line::{Entry, Format, Layout};
use live::Live;
use wording::Wording;

/// The flags that steer logging.
#[derive(Deserialize)]
pub struct LogOptions {
    #[serde(default)]
    quiet: bool,
    #[serde(default)]
    debug: bool,
    use_colors: bool,
    #[serde(default)]
    use_colors_file: bool,
    printer_width: usize,
    log_format: Format,
    log_format_file: Format,
    log_level: Threshold,
    log_level_file: Threshold,
    log_path: Option<PathBuf>,
    log_file_max_bytes: u64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Threshold {
    Debug,
    Info,
    Warn,
    Error,
    None,
}

impl Threshold {
    /// `forced` replaces any level but `none`.
    fn level(self, forced: Option<Level>) -> Option<Level> {
        let own = match self {
            Self::Debug => Level::Debug,
            Self::Info => Level::Info,
            Self::Warn => Level::Warn,
            Self::Error => Level::Error,
            Self::None => return None,
        };
        forced.or(Some(own))
    }
}

struct Sink<W> {
    least: Level,
    layout: Layout,
    /// The writer, until it fails.
    writer: Mutex<io::Result<W>>,
    /// How to tell of its failure.
    name: String,
}

impl<W: Write> Sink<W> {
    fn write(&self, entry: &Entry) {
        if entry.level >= self.least || entry.record.event.is_answer() {
            let line = self.layout.line(entry);
            self.attempt(|writer| writer.write_all(line.as_bytes()));
        }
    }

    fn draw(&self, live: &mut Live, lines: &str) {
        self.attempt(|writer| writer.write_all(live.redraw(lines).as_bytes()).and_then(|()| writer.flush()));
    }

    fn attempt(&self, action: impl FnOnce(&mut W) -> io::Result<()>) {
        let mut writer = self.writer.lock();
        if let Ok(open) = &mut *writer
            && let Err(error) = action(open)
        {
            let _ = writeln!(io::stderr(), "rabbet: {} cannot be written: {error}. Going on without it.", self.name);
            *writer = Err(error);
        }
    }
}

/// Whether standard output is a terminal that can move its cursor. Windows needs to be asked for that first.
fn prepare_terminal() -> bool {
    let _ = anstream::AutoStream::always_ansi(io::stdout());
    io::stdout().is_terminal() && environment().get("TERM") != Some("dumb")
}

pub struct Logger {
    wording: Wording,
    console: Option<Sink<io::Stdout>>,
    /// Locked while the console is written, to keep the display and the screen in step.
    live: Option<Mutex<Live>>,
    file: Option<Sink<LogFile>>,
    /// For the callbacks of the Python package.
    report: Option<Sink<io::Stderr>>,
    /// Each is logged once, however many nodes give it.
    warnings: Mutex<std::collections::HashSet<String>>,
}

impl Logger {
    /// Makes it the receiver of every thread's events.
    pub fn install(options: &LogOptions, invocation_id: &str) -> Arc<Self> {
        let debug = options.debug.then_some(Level::Debug);
        let console = options.log_level.level(options.quiet.then_some(Level::Error).or(debug)).map(|least| Sink {
            least,
            layout: Layout::new(options.log_format.or(Format::Text), options.use_colors, invocation_id),
            writer: Mutex::new(Ok(io::stdout())),
            name: "standard output".into(),
        });
        let path = options.log_path.as_ref().map(|folder| folder.join("dbt.log"));
        let file = options.log_level_file.level(debug).zip(path).map(|(least, path)| Sink {
            least,
            layout: Layout::new(options.log_format_file.or(Format::Debug), options.use_colors_file, invocation_id),
            name: path.display().to_string(),
            writer: Mutex::new(Ok(LogFile::new(path, options.log_file_max_bytes))),
        });
        let report = crate::tools::report_folder().map(|_| Sink {
            least: Level::Debug,
            layout: Layout::new(Format::Json, false, invocation_id),
            writer: Mutex::new(Ok(io::stderr())),
            name: "standard error".into(),
        });
        let is_plain = options.log_format.or(Format::Text) == Format::Text
            && console.as_ref().is_some_and(|console| console.least == Level::Info);
        let live = (is_plain && prepare_terminal()).then(|| Mutex::new(Live::new(options.use_colors)));
        let wording = Wording::new(Style { coloured: options.use_colors }, options.printer_width);
        let logger = Arc::new(Self { wording, console, live, file, report, warnings: Mutex::default() });
        // It fails only if one is installed already.
        let _ = tracing::subscriber::set_global_default(logger.clone());
        logger
    }

    /// Also moves the live display's clocks on.
    pub fn flush(&self) {
        if let (Some(console), Some(live)) = (&self.console, &self.live) {
            console.draw(&mut live.lock(), "");
        }
        self.file.iter().for_each(|file| file.attempt(Write::flush));
    }

    /// Whether something could not be printed, for another reason than that its reader had left.
    pub fn lost_output(&self) -> bool {
        let is_loss = |error: &io::Error| error.kind() != io::ErrorKind::BrokenPipe;
        self.console.as_ref().is_some_and(|console| console.writer.lock().as_ref().is_err_and(is_loss))
    }

    fn write(&self, record: &Record) {
        if let Event::Warning { message, .. } | Event::Note { level: Level::Warn, message } = &record.event
            && !self.warnings.lock().insert(message.clone())
        {
            return;
        }
        let entry = &Entry::new(record, self.wording.message(&record.event));
        // A person at a terminal sees this debug event too. In a pipe, the lines stay dbt's.
        let is_for_terminal = entry.level > Level::Debug || matches!(record.event, Event::SlowestModels { .. });
        match (&self.console, &self.live) {
            (Some(console), Some(live)) if is_for_terminal => {
                let mut live = live.lock();
                let line = if live.follow(record) { console.layout.line(entry) } else { String::new() };
                console.draw(&mut live, &line);
            }
            (console, _) => console.iter().for_each(|console| console.write(entry)),
        }
        self.file.iter().for_each(|file| file.write(entry));
        self.report.iter().for_each(|report| report.write(entry));
    }

    fn wants_debug(&self) -> bool {
        self.live.is_some()
            || self.report.is_some()
            || [self.console.as_ref().map(|sink| sink.least), self.file.as_ref().map(|sink| sink.least)]
                .contains(&Some(Level::Debug))
    }
}
