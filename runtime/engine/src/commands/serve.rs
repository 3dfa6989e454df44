//! `docs serve`: serves the page until it is interrupted.

use std::net::TcpStream;
use std::process::{Command, Stdio};

use rabbet_docs::Server;
use rabbet_report::Result;

use crate::{CancelHandle, Invocation, Outcome, log};

pub fn serve(
    invocation: &Invocation,
    (host, port): (&str, u16),
    browser: bool,
    cancel: &CancelHandle,
) -> Result<Outcome> {
    let server = Server::bind(&invocation.target_dir()?, host, port)?;
    let address = server.address();
    // The server looks up from waiting only when someone connects.
    cancel.on_cancel(move || drop(TcpStream::connect(address)));
    let url = format!("http://{address}/");
    log::print(format!("Serving docs at {url}\nPress Ctrl+C to stop."));
    if browser {
        std::thread::spawn(move || open_in_browser(&url));
    }
    server.run(|| cancel.is_cancelled());
    Ok(Outcome::Done)
}

/// Where that fails, the user has the printed address.
fn open_in_browser(url: &str) {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let _ = Command::new(opener).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
}
