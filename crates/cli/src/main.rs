//! The one binary. Each command parses its flags, calls the libraries and reports.

// `terminal` does the printing.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod advice;
mod aligned;
mod bundle;
mod commands;
mod studio_files;
mod terminal;

use clap::{CommandFactory, Parser, Subcommand};
use commands::{crowd, design, import, init, publish, results, serve, simulate, studio, upkeep};
use std::process::ExitCode;

/// Adaptive surveys: ask each respondent the few questions that say most about the rest.
#[derive(Parser)]
#[command(name = "askfew", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Design, publish and read a study in your browser
    Studio(studio::Studio),
    /// Start a study from a pilot table, published item parameters or a template
    Init(init::Init),
    /// Check survey.toml and its model, and say what respondents will get
    Check(design::Check),
    /// Fit the model to a pilot, to the interviews collected so far, or to both
    Fit(design::Fit),
    /// Find from a pilot how short the survey can be, and what that costs
    Simulate(simulate::Simulate),
    /// Play each row of a table as a respondent
    Replay(design::Replay),
    /// Write one question order for everyone, for paper and telephone surveys
    Order(design::Order),
    /// Write a static site
    Site(publish::Site),
    /// Serve the survey and collect its records
    Serve(serve::Serve),
    /// Take records from kiosks and other endpoints, or join an outside table
    Import(import::Import),
    /// Write the interviews as a table, with predictions for what was not asked
    Export(results::Export),
    /// Write means or answer shares with intervals, overall and by subgroup
    Estimate(results::Estimate),
    /// Write banner tables for a client, as an Excel workbook
    Tables(results::Tables),
    /// Write the results as one HTML page
    Report(results::Report),
    /// Try, review and plan crowd questions
    #[command(subcommand)]
    Crowd(crowd::Crowd),
    /// Erase interviews for good
    Erase(upkeep::Erase),
    /// Copy a study, even a running one, into a new folder
    Backup(upkeep::Backup),
    /// Copy a study's database into another, such as PostgreSQL
    Move(upkeep::Move),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the npm package
    Package(publish::Package),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Studio(command) => command.run(),
        Command::Init(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Fit(command) => command.run(),
        Command::Simulate(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Order(command) => command.run(),
        Command::Site(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Estimate(command) => command.run(),
        Command::Tables(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Crowd(command) => command.run(),
        Command::Erase(command) => command.run(),
        Command::Backup(command) => command.run(),
        Command::Move(command) => command.run(),
        Command::Package(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "askfew", &mut script);
            say!("{}", String::from_utf8_lossy(&script));
            Ok(())
        }
    };
    outcome.map_or_else(
        |error| {
            note!("error: {}", advice::explain(&error));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
