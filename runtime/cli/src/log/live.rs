//! On a terminal, keeps the run's progress and its running nodes below the lines that scroll by.

use std::fmt::Write;
use std::time::Instant;

use rabbet_report::{Event, Level, Record, mask_secrets};

const SHOWN_NODES: usize = 8;
const BAR_WIDTH: usize = 24;
/// A line that wrapped could not be counted, and so not erased.
const NO_WRAP: &str = "\x1b[?7l";
const WRAP: &str = "\x1b[?7h";

struct Running {
    unique_id: String,
    description: String,
    since: Instant,
}

#[derive(Default)]
pub struct Live {
    colours: bool,
    running: Vec<Running>,
    finished: usize,
    failed: usize,
    total: usize,
    /// How many lines are on the screen.
    drawn: usize,
}

impl Live {
    pub fn new(colours: bool) -> Self {
        Self { colours, ..Self::default() }
    }

    /// Says whether the record's line is still to be printed: a node's start is shown here in its place.
    pub fn follow(&mut self, record: &Record) -> bool {
        let Some(node) = &record.node else { return true };
        match &record.event {
            Event::NodeStarted { description, at } => {
                self.total = at.total;
                let description = mask_secrets(description).into_owned();
                self.running.push(Running { unique_id: node.unique_id.clone(), description, since: Instant::now() });
                return false;
            }
            Event::NodeFinished { .. } | Event::NodeSkipped { .. } => {
                self.running.retain(|running| running.unique_id != node.unique_id);
                self.finished += 1;
                self.failed += usize::from(record.event.level() == Level::Error);
            }
            _ => {}
        }
        true
    }

    /// What to send to put `lines` above the display, and bring it up to date. With no node running, it is gone.
    pub fn redraw(&mut self, lines: &str) -> String {
        let erase = if self.drawn > 0 { format!("\r\x1b[{}A\x1b[J", self.drawn) } else { String::new() };
        let display = if self.running.is_empty() { String::new() } else { self.display() };
        self.drawn = display.lines().count();
        if display.is_empty() { erase + lines } else { format!("{erase}{lines}{NO_WRAP}{display}{WRAP}") }
    }

    fn display(&self) -> String {
        let paint =
            |code: u8, text: &str| if self.colours { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() };
        let filled = (BAR_WIDTH * self.finished / self.total.max(1)).min(BAR_WIDTH);
        let bar = paint(32, &"=".repeat(filled)) + &paint(2, &"-".repeat(BAR_WIDTH - filled));
        let failed = if self.failed > 0 { paint(31, &format!(", {} failed", self.failed)) } else { String::new() };
        let mut text = format!("\n          [{bar}] {} of {} done{failed}\n", self.finished, self.total);
        for Running { description, since, .. } in self.running.iter().take(SHOWN_NODES) {
            let elapsed = paint(36, &format!("{:>7.1}s", since.elapsed().as_secs_f64()));
            let _ = writeln!(text, "{elapsed}  {}", description.replace(char::is_control, " "));
        }
        if self.running.len() > SHOWN_NODES {
            let _ = writeln!(text, "          and {} more", self.running.len() - SHOWN_NODES);
        }
        text
    }
}
