//! Ctrl-C, SIGTERM and SIGHUP cancel the run. A Ctrl-C or SIGTERM after that ends the process at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rabbet_engine::CancelHandle;
use rabbet_report::Event;

use crate::Status;
use crate::log::Logger;

/// Signals this close together count as one, since a wrapper often forwards what the terminal has sent already.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Starts the thread that acts on signals. It also flushes the logs, so that `tail -f` and the terminal keep up.
pub fn watch(cancel: CancelHandle, logger: Arc<Logger>) {
    let [signalled, hung_up] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    let (flag, hangup_flag) = (signalled.clone(), hung_up.clone());
    let watcher = move || {
        let mut interrupted = false;
        loop {
            thread::sleep(POLL_INTERVAL);
            logger.flush();
            // A terminal that closes can send several hangups, and none of them asks for haste.
            let is_first_hangup = !interrupted && hung_up.load(Ordering::SeqCst);
            if !is_first_hangup && !signalled.load(Ordering::SeqCst) {
                continue;
            }
            if std::mem::replace(&mut interrupted, true) {
                signal_hook::low_level::exit(Status::CouldNotRun as i32);
            }
            Event::CommandInterrupted.emit();
            // Cancelling a statement can wait on the network.
            let cancel = cancel.clone();
            thread::spawn(move || cancel.cancel());
            thread::sleep(POLL_INTERVAL);
            // Now that the run knows why, sign-ins and downloads may fail.
            rabbet_net::http::shut_down();
            signalled.store(false, Ordering::SeqCst);
        }
    };
    // If either step fails, the signal keeps its usual effect of ending the process.
    if thread::Builder::new().name("Signals".into()).spawn(watcher).is_ok() {
        on_interrupt(move || flag.store(true, Ordering::SeqCst));
        watch_hangups(hangup_flag);
    }
}

/// Sets the flag at the first interrupt, and ends the process at the second.
pub fn stop_at_second_interrupt(flag: Arc<AtomicBool>) {
    on_interrupt(move || {
        if flag.swap(true, Ordering::SeqCst) {
            signal_hook::low_level::exit(Status::CouldNotRun as i32);
        }
    });
}

/// `handler` runs inside the signal, so it may only use atomics or exit.
#[cfg(unix)]
fn on_interrupt(handler: impl Fn() + Clone + Send + Sync + 'static) {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: both handlers in this file keep to that.
        let _ = unsafe { signal_hook::low_level::register(signal, handler.clone()) };
    }
}

/// Ctrl-Break counts too, since it is all that another program can send to one process.
#[cfg(windows)]
fn on_interrupt(handler: impl Fn() + Send + 'static) {
    let _ = ctrlc::set_handler(handler);
}

/// Under `nohup` the signal is ignored from the start, and stays so.
#[cfg(unix)]
fn watch_hangups(flag: Arc<AtomicBool>) {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only reads the current one.
    let is_ignored = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    };
    if !is_ignored {
        let _ = signal_hook::flag::register(libc::SIGHUP, flag);
    }
}

#[cfg(not(unix))]
fn watch_hangups(_: Arc<AtomicBool>) {}
