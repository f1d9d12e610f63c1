//! Tells questions from the other columns of an export, by heading and by content.

use super::{Role, vocabulary};
use crate::fit::MIN_SUBGROUP;
use crate::survey::Usage;
use crate::table::{Column, Level, Table, words};
use regex::Regex;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// More distinct words than this are neither a scale nor a set of subgroups.
const MAX_LEVELS: usize = 60;

pub(super) enum Purpose {
    Settled(Role),
    /// Ages or years of birth, as numbers.
    Ages,
    /// Every answer is a number, or holds one.
    Numbers,
    Words,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

const PERSONAL: &str = "^(what is |whats |please (enter|give|type|provide) |enter )?\
    (your |recipient ?|respondent |participant |contact )?((first|last|full|sur|user|middle|family|given) ?)?\
    (name|e ?mail( ?address)?|(tele|mobile |cell )?phone( number)?|(mobile|cell) number\
    |(street |home |postal |mailing )?address( \\d)?|(zip|post|postal) ?(code)?|ip ?(addr|address)?\
    |date of birth|birth ?(date|day)|dob|ssn|initials|(location ?)?(latitude|longitude)|lat|lon|lng)$\
    |^(interviewer|enumerator|supervisor)( name)?$";

const IDS: &str = "^(respondent|response|resp|case|record|participant|subject|user|person|collector|session|study\
    |worker|assignment|panel|interview|prolific|row|household|hh) ?(p?id|no|number)$\
    |^(id|uu?id|rid|unnamed 0|token|external ?(data ?)?reference|custom data.*)$";

const TIMES: &str = "^(start|end|submit|recorded|completion|interview|survey|total|last modified) ?(date|time)$\
    |^(date|date ?stamp|duration( in)?( ?(sec|min|ms).*)?|time (taken|elapsed))$\
    |^((interview|survey) (length|duration)|length of interview)( in)?( (sec|min)[a-z]*)?$\
    |(first click|last click|page submit|click count|time ?stamp)$\
    |^(group|question) ?time|^(date|time) (submitted|started|last action)";

const PARADATA: &str = "^((survey|sample|sampling|design|final|post|common) ?)?(weight|wgt|wt)s?$\
    |^redcap |^q (recaptcha|relevantid|totalduration)|nps group$\
    |meta info|^q ?\\d+ (browser|version|operating system|resolution)$|^user agent$";

const COMMENTS: &str = "^(do you have )?(any )?(other |additional |final |further )?\
    (comments?|remarks?|feedback|suggestions)( or [a-z]+)?$\
    |^(is there )?anything else|^(if [a-z]+ |other )?please (specify|explain)";

/// Headings, in plain words, that are never a question.
static NEVER: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
    [
        (PERSONAL, "a personal detail"),
        (IDS, "an id"),
        (TIMES, "a date or duration"),
        (PARADATA, "about the response, not an answer"),
        ("^(attention ?check|attn|attention \\d)", "an attention check"),
        (COMMENTS, "free text"),
    ]
    .map(|(source, reason)| (pattern(source), reason))
});

/// Headings that survey tools use, and that a question might have in another file.
static TOOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(status|progress|finished|seed|last ?page|start ?language|user ?language|response ?(set|type)\
         |distribution ?channel|ref ?url|referrer url|total (score|points)|score|sc\\d|consent|complete\
         |repeat instance|event name|data access group)$| complete$| do( \\d+)?$|display order",
    )
});

/// Headings of ids and durations, unless the column repeats a few codes as a question does.
static VAGUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(respondent|response|case|record|participant|subject|user|person|session|worker|row|pid|index|no|nr|mobile\
         |time( spent)?|elapsed|loi)$|(^| )(id|seconds|secs?|ms)$|^(duration|minutes)( |$)",
    )
});

/// Headings of unordered categories.
static UNORDERED: LazyLock<Regex> = LazyLock::new(|| {
    let noun = "region|state|province|country|county|city|district|gender|sex|race|ethnicity|ethnic group\
        |race ethnicity|religion|denomination|marital( status)?|occupation|industry|sector|department|nationality\
        |party|language|employment( status)?|condition|treatment|arm|group|site|wave|device|browser";
    pattern(&format!(
        "^(q ?\\d+ |dem[a-z]* |resp[a-z]* |census |home |political |your )?({noun})\
         ( \\d+| code| cat| id| name| of residence| identity)?$\
         |^(in |from )?(what|which|whats)( is| of (these|the following)( best describes)?| best describes)?\
         ( your)?( current)? ({noun})s?( (do|are|were) you.*)?$\
         |^where do you live$|^(in )?(what|which) (part of the country|area) do you live( in)?$"
    ))
});

static AGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^((what is |whats )?(your |respondent )?age( in)?( years)?|alter|edad|âge|idade|leeftijd\
         |how old are you|birth ?(year|yr)|year of birth)$",
    )
});

/// Headings that ask for a person, if the answers are words.
static SOMEONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(who is |whos |(what is the )?name of )(your|the) |(completed|filled in|entered|collected|referred|seen) by$\
         |^(your )?(gp|doctor|nurse|therapist|teacher|tutor|instructor|coach|mentor|advis[eo]r|(line )?manager|agent\
         |case ?worker|parent|child|student|patient|client|employee)(s? name)?$",
    )
});

static PRIVATE_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\S@\S+\.\S|^\d{1,3}(\.\d{1,3}){3}$|https?://|^\+?\(?\d[\d ()-]{8,}\d$",
        r"|^(Mrs?|Ms|Miss|Mx|Dr|Prof)\.? \p{Lu}",
        r"|(?i:^\d+[a-z]?,? [a-z .']+ (st|street|rd|road|ave|avenue|ln|lane|dr|drive|way|close|court|blvd)\b)",
    ))
});
static DATE_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|^\d{1,2}:\d{2}\b"));

/// A code for no answer, among words.
pub(super) fn is_gap(level: &Level) -> bool {
    level.number.is_some_and(|code| words::is_conventional_gap(code) || code <= -7.0)
}

fn headings(column: &Column) -> impl Iterator<Item = String> {
    column.names().flat_map(|name| [words::plain(name), words::spaced(name)])
}

/// Whether several headings are a survey tool's own.
pub(super) fn is_tool_export(table: &Table) -> bool {
    let is_tools =
        |column: &&Column| headings(column).any(|name| NEVER[1..4].iter().any(|(never, _)| never.is_match(&name)));
    table.columns.iter().filter(is_tools).count() >= 2 || table.column("record_id").is_some()
}

/// Whether cells list several answers, as in "1,3" or "Bus;Train".
fn is_multiple(answers: &[&Level], total: usize) -> bool {
    fn parts(level: &Level) -> Vec<&str> {
        level.text.split([',', ';', '|']).map(str::trim).collect()
    }
    let alone: FxHashSet<&str> = answers.iter().take(5000).map(|level| &*level.text).collect();
    let (lists, others): (Vec<&Level>, Vec<&Level>) =
        answers.iter().take(5000).filter(|level| parts(level).len() > 1).partition(|level| {
            let (parts, is_decimal) = (parts(level), level.number.is_some());
            parts.iter().filter(|part| alone.contains(*part)).count() > 1 && (!is_decimal || parts[0] < parts[1])
        });
    // With decimal commas there would be numbers such as 3,2 as well, or else only halves.
    let are_decimals = others.iter().any(|level| level.number.is_some())
        && lists.iter().all(|level| level.number.is_some())
        || lists.iter().all(|level| level.number.is_some_and(|number| number.fract() == 0.5));
    !are_decimals && lists.iter().map(|level| level.count).sum::<usize>() * 50 > total
}

pub(super) fn of(column: &Column, from_tool: bool) -> Purpose {
    let left_out = |reason| Purpose::Settled(Role::LeftOut(reason));
    let names: Vec<_> = headings(column).collect();
    let named = |pattern: &Regex| names.iter().any(|name| pattern.is_match(name));
    if let Some(reason) = column.unfit {
        return left_out(reason.reason());
    }
    let answers: Vec<_> = column.answers().collect();
    let total: usize = answers.iter().map(|level| level.count).sum();
    let share = |test: &dyn Fn(&Level) -> bool| {
        answers.iter().filter(|level| test(level)).map(|level| level.count).sum::<usize>() as f64 / total.max(1) as f64
    };
    // A question about the state or about work is still a question if its answers are a scale.
    let wordings: Vec<&str> = match column.labels.is_empty() {
        true => answers.iter().take(MAX_LEVELS).filter(|level| !is_gap(level)).map(|level| &*level.text).collect(),
        false => {
            column.labels.iter().map(|(_, label)| label.as_str()).filter(|label| !words::means_missing(label)).collect()
        }
    };
    let is_ordered = vocabulary::ordered(&wordings).is_some();
    let is_scale = wordings.len() > 2 && is_ordered;
    if let Some((_, reason)) = NEVER.iter().find(|(never, _)| named(never) && !is_scale) {
        return left_out(reason);
    }
    if from_tool && named(&TOOL) && !is_scale {
        return left_out("about the response, not an answer");
    }
    if ["_TEXT", "[other]", "[Other]", "comment]", "[Comment]", "[Feedback]"]
        .iter()
        .any(|end| column.name.ends_with(end))
        && !is_scale
    {
        return left_out("free text");
    }
    if column.name.ends_with("[Score]") {
        return left_out("calculated from other answers");
    }
    if column.is_tick_box || is_multiple(&answers, total) {
        return left_out("part of a multiple choice");
    }
    if named(&VAGUE) && !is_scale && answers.len() > 11.min(total / 2) {
        return left_out("an id or a duration");
    }
    // Consent, an instruction or a tick box.
    if from_tool && answers.len() == 1 && total >= 20 {
        return left_out("everyone gave the same answer");
    }
    if total == 0 {
        return left_out("empty");
    }
    let numeric = share(&|level| level.number.is_some());
    if numeric < 0.5 && share(&|level| DATE_VALUE.is_match(&level.text)) > 0.5 {
        return left_out("a date or duration");
    }
    let names_someone = || named(&SOMEONE) && column.labels.is_empty() && !is_ordered;
    let is_private = |level: &Level| PRIVATE_VALUE.is_match(&level.text);
    let would_show = || answers.iter().any(|level| level.count >= MIN_SUBGROUP && is_private(level));
    if numeric < 0.5 && (names_someone() || would_show() || share(&is_private) > 0.1) {
        return left_out("a personal detail");
    }
    let distinct =
        answers.iter().take(10 * MAX_LEVELS).map(|level| words::plain(&level.text)).collect::<FxHashSet<_>>().len();
    if !is_scale && numeric < 0.5 && (distinct > MAX_LEVELS || (share(&|level| level.count == 1) > 0.4 && !is_ordered))
    {
        return left_out("free text");
    }
    let aged = named(&AGE);
    if !is_scale && (aged || named(&UNORDERED) || vocabulary::are_unordered(&wordings)) {
        return match (aged && numeric == 1.0, distinct <= MAX_LEVELS) {
            (true, _) => Purpose::Ages,
            (false, true) => Purpose::Settled(Role::Covariate(Usage::Subgroup)),
            (false, false) => left_out("too many categories"),
        };
    }
    if column.is_embedded_data {
        return left_out("embedded data, not an answer");
    }
    // A stray word among numbers is a slip, which `fit` reports with its row.
    let is_coded = |level: &Level| level.number.is_some() || words::embedded_code(&level.text).is_some();
    let has_label = distinct <= 12 && answers.iter().any(|level| level.count > 2.max(total / 100) && !is_coded(level));
    if (numeric > 0.9 && !has_label) || share(&is_coded) == 1.0 { Purpose::Numbers } else { Purpose::Words }
}
