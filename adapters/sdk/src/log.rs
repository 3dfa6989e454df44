//! An adapter can print nothing, so its words wait here until the host takes them.

use std::cell::RefCell;

thread_local! {
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Writes a line to `dbt.log`, and under `--debug` to the screen. It takes what `format!` takes.
#[macro_export]
macro_rules! log {
    ($($words:tt)*) => { $crate::log::add(format!($($words)*)) };
}

pub fn add(line: String) {
    LINES.with_borrow_mut(|lines| lines.push(line));
}

pub fn take() -> Vec<String> {
    LINES.take()
}

/// No function can be called after a crash, so the host looks for these words in the adapter's memory.
#[cfg(target_family = "wasm")]
pub(crate) fn keep_last_words() {
    use std::hint::black_box;

    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        std::panic::set_hook(Box::new(|panic| {
            let logged: String = take().iter().map(|line| format!("\nit had logged: {line}")).collect();
            let mark: String = black_box(crate::LAST_WORDS_MARK).concat();
            black_box(format!("{mark}{panic}{logged}\0").leak());
        }));
    });
}
