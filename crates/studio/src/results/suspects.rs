//! Interviews that the researcher may want to leave out, and exclude.csv.

use super::Scope;
use crate::call::{Context, Nothing};
use crate::failure::{Failure, Result};
use crate::job::Job;
use askfew_study::project::EXCLUSIONS_FILE;
use askfew_study::record::is_id;
use askfew_study::report::{self, Reason};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub(crate) struct Suspects {
    suspects: Vec<Suspect>,
    rules: Vec<Rule>,
    /// The lines of exclude.csv. These interviews are no longer among the suspects.
    excluded: Vec<Exclusion>,
}

#[derive(Debug, Serialize, TS)]
struct Suspect {
    id: String,
    reasons: Vec<&'static str>,
    started: String,
    seconds: Option<f64>,
}

#[derive(Debug, Serialize, TS)]
struct Rule {
    reason: &'static str,
    rule: &'static str,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
struct Exclusion {
    id: String,
    reason: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Exclude {
    add: Option<Vec<Exclusion>>,
    remove: Option<Vec<String>>,
}

/// As `parse_exclusions` finds it. What follows the id is its reason.
fn exclusion(line: &str) -> Option<Exclusion> {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|_| !line.trim_start().starts_with('#'));
    let id = words.find(|word| is_id(&word.to_lowercase()))?;
    let reason = line.split_once(id)?.1.trim_matches([',', ';', '"', ' ', '\t']);
    Some(Exclusion { id: id.to_lowercase(), reason: reason.into() })
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| !line.is_empty())
}

pub(crate) fn suspects(context: &mut Context, scope: Scope) -> Result<Job<Suspects>> {
    let excluded: Vec<_> =
        lines(&context.files.text(EXCLUSIONS_FILE)?.unwrap_or_default()).filter_map(exclusion).collect();
    let job = Job::new(context.files.project()?, scope.keep(), move |interviews| {
        let suspect = |(index, reasons): (usize, Vec<Reason>)| {
            let case = &interviews.dataset.cases[index];
            let reasons = reasons.into_iter().map(Reason::name).collect();
            Suspect { id: case.id.to_string(), reasons, started: case.started.to_string(), seconds: case.seconds() }
        };
        let suspects = report::suspects(interviews.dataset).into_iter().map(suspect).collect();
        let rules = Reason::ALL.map(|reason| Rule { reason: reason.name(), rule: reason.rule() }).into();
        Ok(Suspects { suspects, rules, excluded: excluded.clone() })
    });
    Ok(job.into_view())
}

pub(crate) fn exclude(context: &mut Context, Exclude { add, remove }: Exclude) -> Result<Nothing> {
    let (text, revision) = context.files.text_to_edit(EXCLUSIONS_FILE)?;
    let removed: HashSet<_> = remove.into_iter().flatten().collect();
    let mut kept: Vec<_> = lines(&text).map(String::from).collect();
    kept.retain(|line| exclusion(line).is_none_or(|old| !removed.contains(&old.id)));
    if kept.is_empty() {
        kept.push("interview_id,reason".into());
    }
    let mut listed: HashSet<_> = kept.iter().filter_map(|line| Some(exclusion(line)?.id)).collect();
    for Exclusion { id, reason } in add.into_iter().flatten() {
        if !is_id(&id) {
            return Err(Failure::bad_request("An interview's id is 32 hexadecimal digits."));
        }
        // It stays one cell, and no spreadsheet takes it for a formula.
        let reason = reason.replace(|c: char| c.is_control() || c == ',' || c == '"', " ");
        if listed.insert(id.clone()) {
            kept.push(format!("{id},{}", reason.trim_start_matches(['=', '+', '-', '@', ' '])));
        }
    }
    context.files.replace(EXCLUSIONS_FILE, &revision, kept.join("\n") + "\n");
    Ok(Nothing {})
}
