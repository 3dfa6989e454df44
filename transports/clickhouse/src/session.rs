//! Sends statements within one session, and reads their answers.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jiff::tz::TimeZone;
use rabbet_contract::{Load, LoadMethod};
use rabbet_net::http::{Interrupt, Resend, unique_id};
use rabbet_transport::{Cancel, Cell, Connection, Error, Fetch, Reply, Result, RowStream, TextRow, TransactionState};

use crate::exchange::{first_row, look_up};
use crate::insert_data::InsertData;
use crate::profile::Profile;
use crate::query::{Answer, Query};
use crate::text::{Table, quoted};
use crate::values::Type;

const FIRST_QUERY: &str = "select version(), timezone(), (select arrayStringConcat(groupArray(name), ',') from system.settings where readonly)";
const UNKNOWN_DATABASE: &str = "81";

pub struct Session {
    profile: Arc<Profile>,
    id: String,
    interrupt: Interrupt,
    server: BTreeMap<String, String>,
}

impl Session {
    pub fn open(profile: Arc<Profile>) -> Result<Self> {
        let server = match profile.server.get() {
            Some(server) => server.clone(),
            None => {
                let request = profile.request(Resend::IfRefused, FIRST_QUERY.as_bytes());
                let facts = first_row(&profile, request, &Interrupt::on_shutdown())?;
                profile.fixed_settings.get_or_init(|| {
                    facts.iter().skip(2).flat_map(|names| names.split(',')).map(str::to_owned).collect()
                });
                let server = ["server_version", "TimeZone"].map(str::to_owned).into_iter().zip(facts).collect();
                profile.server.get_or_init(|| server).clone()
            }
        };
        Ok(Self { profile, id: unique_id(), interrupt: Interrupt::default(), server })
    }

    /// With `data`, the statement travels in the URL and the data in the body.
    pub(super) fn send(&self, sql: &str, data: Option<&[u8]>) -> Result<Answer> {
        let profile = &self.profile;
        self.interrupt.clear();
        let database = profile.database.as_deref().filter(|_| !profile.lacks_database.load(Ordering::Relaxed));
        let mut outcome = self.attempt(sql, data, database);
        // The server looks for the database before it reads the statement, which has then not run.
        if let (Err(error), Some(name)) = (&outcome, database)
            && error.code.as_deref() == Some(UNKNOWN_DATABASE)
        {
            if look_up(profile, &format!("exists database {}", quoted(name)), &self.interrupt)? == ["0"] {
                profile.lacks_database.store(true, Ordering::Relaxed);
                outcome = self.attempt(sql, data, None);
            } else if error.message.replace('`', "").contains(&format!("Database {name} does not exist")) {
                // Another run has made it meanwhile.
                outcome = self.attempt(sql, data, database);
            }
        }
        if rabbet_sql::starts_with(sql, &["create", "database"], &profile.syntax) {
            profile.lacks_database.store(false, Ordering::Relaxed);
        }
        outcome
    }

    fn attempt(&self, sql: &str, data: Option<&[u8]>, database: Option<&str>) -> Result<Answer> {
        let sql = &*self.profile.with_password(sql);
        let request =
            self.profile.with_settings(self.profile.request(Resend::IfRefused, data.unwrap_or(sql.as_bytes())));
        let parameters = [("database", database), ("query", data.and(Some(sql)))];
        let given = parameters.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let request = given.fold(request, |request, (name, value)| request.query(name, value));
        Query::new(&self.profile, &self.id, &self.interrupt).run(request)
    }

    /// A cancel shows in a body as a read that fails.
    fn or_cancelled(&self, error: Error) -> Error {
        self.interrupt.check().map_or_else(Error::from, |()| error)
    }
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        let Answer { written_rows, stream } = self.send(sql, None)?;
        let mut reply = Reply { rows_affected: written_rows, status: "OK".into(), ..Reply::default() };
        let Some(answer) = stream else { return Ok(reply) };
        let zone = answer.header("X-ClickHouse-Timezone").and_then(|name| TimeZone::get(name).ok());
        let is_own_format = answer.header("X-ClickHouse-Format").is_none_or(|it| it == "TabSeparatedWithNamesAndTypes");
        if !is_own_format && fetch != Fetch::Nothing {
            return Err(Error::statement("rabbet cannot read the rows of a query with its own `format` clause"));
        }
        if is_own_format {
            let mut table = Table::open(BufReader::new(answer.body)).map_err(|error| self.or_cancelled(error))?;
            reply.columns = table.columns();
            let types: Vec<_> = table.types.iter().map(|name| Type::parse(name, zone.as_ref())).collect();
            while let Some(cells) =
                table.next_row().map_err(|error| self.or_cancelled(error))?.filter(|_| reply.rows.len() < fetch.limit())
            {
                let typed = |(cell, kind): (&[u8], &Type)| kind.cell(cell);
                reply.rows.push(cells.zip(&types).map(typed).collect::<Vec<Cell>>());
            }
        }
        Ok(reply)
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        let Some(answer) = self.send(sql, None)?.stream else { return Ok(()) };
        let mut table = Table::open(BufReader::new(answer.body)).map_err(|error| self.or_cancelled(error))?;
        let mut row = TextRow::default();
        while table.fill(&mut row).map_err(|error| self.or_cancelled(error))? {
            if !take(&row) {
                return Err(Error::abandoned());
            }
        }
        Ok(())
    }

    fn transaction(&self) -> TransactionState {
        TransactionState::Idle
    }

    fn stream_into(&mut self, _: &Load, method: &LoadMethod) -> Result<Option<Box<dyn RowStream + '_>>> {
        let LoadMethod::Stream { statement } = method else { return Ok(None) };
        Ok(Some(Box::new(InsertData::new(self, statement))))
    }

    fn reset(&mut self) -> Result<()> {
        self.id = unique_id();
        Ok(())
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        Arc::new(self.interrupt.clone())
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }
}
