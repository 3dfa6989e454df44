//! The child process: its requests, what it prints, and its end.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rabbet_transport::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;

use super::messages::{Answer, Request};

const SERVER: &str = include_str!("server.py");
/// Starts each answer, and on the other pipe ends what was printed before that answer.
const MARK: &str = "\x1erabbet\x1e";
const POLL: Duration = Duration::from_millis(10);
/// How long a model's own threads may keep the process alive, once the database is closed.
const GRACE: Duration = Duration::from_secs(5);

pub struct Process {
    child: Mutex<Child>,
    /// Held from a request until its answer.
    pipes: Mutex<(ChildStdin, Receiver<String>)>,
    is_killed: AtomicBool,
}

impl Process {
    pub fn spawn(program: &Path) -> Result<Self> {
        let mut command = Command::new(program);
        command.args(["-u", "-c", SERVER]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |error: std::io::Error| Error::config(error.to_string());
        let mut child = command.spawn().map_err(failed)?;
        let (Some(input), Some(answers), Some(printed)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Error::config("it has no pipes"));
        };
        let (sender, lines) = mpsc::channel();
        let process = Self { child: Mutex::new(child), pipes: Mutex::new((input, lines)), is_killed: false.into() };
        forward(answers, sender.clone()).and_then(|()| forward(printed, sender)).map_err(failed)?;
        Ok(process)
    }

    /// Meanwhile it logs what the process prints, so that secrets are masked and a JSON log stays JSON.
    pub fn ask<T: DeserializeOwned>(&self, request: &Request<'_>) -> Result<T> {
        let (input, lines) = &mut *self.pipes.lock();
        // If this fails, the process has ended, and what it printed says why.
        input.write_all(format!("{}\n", serde_json::json!(request)).as_bytes()).ok();
        let (mut answer, mut has_printed_all) = (None, false);
        while answer.is_none() || !has_printed_all {
            let Ok(line) = lines.recv_timeout(10 * POLL) else {
                self.exit_status().map_or(Ok(()), |status| Err(self.lost(status)))?;
                thread::sleep(POLL);
                continue;
            };
            let (printed, marked) = line.split_once(MARK).map_or((&*line, None), |(head, rest)| (head, Some(rest)));
            if !printed.is_empty() {
                rabbet_report::info(printed);
            }
            match marked {
                Some("") => has_printed_all = true,
                Some(json) => answer = Some(serde_json::from_str::<Answer<T>>(json)),
                None => {}
            }
        }
        match answer {
            Some(Ok(answer)) => answer.into_result(),
            _ => Err(Error::new(ErrorKind::Lost, "Python gave an answer that cannot be read")),
        }
    }

    /// DuckDB's log makes this safe: what was not committed is as if it had never run.
    pub fn kill(&self) {
        self.is_killed.store(true, Ordering::SeqCst);
        self.child.lock().kill().ok();
    }

    pub fn is_killed(&self) -> bool {
        self.is_killed.load(Ordering::SeqCst)
    }

    fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().try_wait().ok().flatten()
    }

    fn lost(&self, status: ExitStatus) -> Error {
        if self.is_killed() {
            return Error::new(ErrorKind::Cancelled, "the Python model was cancelled");
        }
        let error = Error::new(ErrorKind::Lost, format!("the Python process ended early ({status})"));
        if status.code().is_some() { error } else { error.hint("if it was killed, it may have run out of memory") }
    }
}

impl Drop for Process {
    /// The file's lock is free only once the process has gone.
    fn drop(&mut self) {
        self.ask::<()>(&Request::Close).ok();
        let deadline = Instant::now() + GRACE;
        while self.exit_status().is_none() && Instant::now() < deadline {
            thread::sleep(POLL);
        }
        self.kill();
        self.child.lock().wait().ok();
    }
}

fn forward(pipe: impl Read + Send + 'static, to: Sender<String>) -> std::io::Result<()> {
    let lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
    let mut lines = lines.map(|line| String::from_utf8_lossy(&line).trim_end_matches('\r').to_owned());
    thread::Builder::new().spawn(move || lines.try_for_each(|line| to.send(line))).map(drop)
}
