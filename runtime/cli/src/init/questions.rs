//! Asks the user, if there is one at the terminal.

use std::io::{self, IsTerminal, Write};

use rabbet_report::{Diagnostic, Result};

pub struct Questions {
    pub is_asking: bool,
}

impl Questions {
    pub fn new(may_ask: bool) -> Self {
        Self { is_asking: may_ask && io::stdin().is_terminal() }
    }

    pub fn tell(&self, text: &str) {
        if self.is_asking {
            let _ = writeln!(io::stdout(), "{text}");
        }
    }

    /// The default stands for an empty answer, and for any answer where nobody can be asked.
    pub fn ask(&self, question: &str, default: Option<&str>) -> Result<Option<String>> {
        let mut answer = String::new();
        if self.is_asking {
            let shown = default.map(|default| format!(" [{default}]")).unwrap_or_default();
            let asked = write!(io::stdout(), "{question}{shown}: ").and_then(|()| io::stdout().flush());
            if !asked.and_then(|()| io::stdin().read_line(&mut answer)).is_ok_and(|length| length > 0) {
                return Err(Diagnostic::runtime("the input ended before the last question, so nothing was written"));
            }
        }
        Ok(Some(answer.trim()).filter(|answer| !answer.is_empty()).or(default).map(str::to_owned))
    }

    /// Asks until `read` accepts the answer. Where nobody can be asked, its refusal is final.
    pub fn ask_until_valid<T>(
        &self,
        question: &str,
        default: Option<&str>,
        mut read: impl FnMut(Option<String>) -> Result<T>,
    ) -> Result<T> {
        loop {
            match read(self.ask(question, default)?) {
                Err(error) if self.is_asking => self.tell(&format!("  {}", error.message)),
                outcome => return outcome,
            }
        }
    }
}
