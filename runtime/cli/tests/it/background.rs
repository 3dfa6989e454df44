//! Runs that go on while the test does something else.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Project, Run};

pub fn start(project: &Project, arguments: &str) -> Child {
    project.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn finish(child: Child) -> Run {
    child.wait_with_output().unwrap().into()
}

#[track_caller]
pub fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether a session on the project's Postgres is inside `pg_sleep`.
#[cfg(unix)]
pub fn is_asleep(project: &Project) -> bool {
    let sleepers = "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    !project.rows(sleepers).is_empty()
}

#[cfg(unix)]
#[track_caller]
pub fn wait_until_asleep(project: &Project, child: &mut Child) {
    wait_for(|| {
        assert!(child.try_wait().unwrap().is_none());
        is_asleep(project).then_some(())
    });
}

pub struct Running {
    pub child: Child,
    pub lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub fn start(project: &Project, arguments: &str) -> Self {
        Self::of(project.command(arguments))
    }

    pub fn of(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    pub fn wait_for(&mut self, text: &str) {
        assert!(self.lines.any(|line| line.unwrap().contains(text)), "it ended without printing `{text}`");
    }

    #[cfg(unix)]
    pub fn send(&self, signal: &str) {
        let kill = Command::new("sh").args(["-c", &format!("kill -s {signal} {}", self.child.id())]).status();
        assert!(kill.unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
