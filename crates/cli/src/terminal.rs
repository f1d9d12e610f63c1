use indicatif::{ProgressBar, ProgressStyle};

/// As `println!`, but a closed pipe, as after `| head`, does not stop the command.
#[macro_export]
macro_rules! say {
    ($($words:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stdout(), $($words)*);
    }};
}

pub fn warn(message: impl std::fmt::Display) {
    eprintln!("warning: {message}");
}

/// A progress bar, which shows only on a terminal.
pub fn bar(title: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:40} {percent}% {elapsed}").expect("the template is valid");
    ProgressBar::new(steps).with_style(style).with_message(title)
}

/// Runs `job` under a progress bar.
pub fn with_progress<T>(title: &'static str, job: impl FnOnce(askfew_study::fit::Progress) -> T) -> T {
    let bar = bar(title, 1000);
    let result = job(&|done| bar.set_position((done * 1000.0) as u64));
    bar.finish_and_clear();
    result
}
