//! Everything that is printed goes through here, so that nobody's text can send the terminal an escape sequence.
//! A closed pipe, as after `| head`, does not stop a command.

use askfew_study::error::printable;
use askfew_study::notice::{Level, Notice};
use askfew_study::project::WriteTable;
use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

/// As `println!`: a command's result.
#[macro_export]
macro_rules! say {
    ($($words:tt)*) => { $crate::terminal::print_line(std::io::stdout(), &format!($($words)*)) };
}

/// As `eprintln!`: a remark, which stays out of a piped table.
#[macro_export]
macro_rules! note {
    ($($words:tt)*) => { $crate::terminal::print_line(std::io::stderr(), &format!($($words)*)) };
}

pub fn print_line(mut stream: impl Write, text: &str) {
    let _ = writeln!(stream, "{}", printable(text));
}

pub fn warn(message: impl Display) {
    note!("warning: {message}");
}

pub fn tell(notices: &[Notice]) {
    for notice in notices {
        match notice.level {
            Level::Info => note!("{notice}"),
            Level::Warning => warn(notice),
        }
    }
}

/// As `tell`, where the notices are the command's result and so go to standard output.
pub fn report(notices: &[Notice]) {
    for notice in notices {
        match notice.level {
            Level::Info => say!("{notice}"),
            Level::Warning => warn(notice),
        }
    }
}

/// Aligned and rounded on a terminal, and CSV in a pipe.
pub fn print_table(table: &dyn WriteTable) -> io::Result<()> {
    if !io::stdout().is_terminal() {
        return table.csv(&mut askfew_folder::ForScreen::new(io::stdout()));
    }
    let mut csv = Vec::new();
    table.csv(&mut csv)?;
    let (_, width) = console::Term::stdout().size();
    crate::aligned::lines(&csv, width.into())?.iter().for_each(|line| say!("{line}"));
    Ok(())
}

/// A progress bar, which shows only on a terminal.
pub fn bar(title: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:40} {percent}% {elapsed}").expect("the template is valid");
    ProgressBar::new(steps).with_style(style).with_message(title)
}

/// A progress bar for a job that reports the share that it has done. It appears at the first report.
pub struct Meter(ProgressBar);

impl Meter {
    const STEPS: u64 = 1000;

    pub fn new(title: &'static str) -> Self {
        Self(bar(title, Self::STEPS))
    }

    pub fn show(&self, done: f64) {
        self.0.set_position((done * Self::STEPS as f64) as u64);
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

/// Runs `job` under a progress bar.
pub fn with_progress<T>(title: &'static str, job: impl FnOnce(askfew_study::fit::Progress) -> T) -> T {
    let meter = Meter::new(title);
    let result = job(&|done| meter.show(done));
    meter.clear();
    result
}
