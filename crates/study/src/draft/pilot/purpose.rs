//! Tells questions from the other columns of an export, by heading and by content.

use super::{Plan, Role, missing_codes};
use crate::draft::demographics::{Demographic, Subject};
use crate::draft::outline::Bounds;
use crate::draft::outline::MAX_OPTIONS;
use crate::draft::selection::Wish;
use crate::draft::{amounts, vocabulary};
use crate::table::words::{self, pattern};
use crate::table::{Column, Level, PERSON_IDS, Table, Unfit};
use regex::Regex;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// More distinct words than this are no scale.
const MAX_LABELS: usize = 60;
/// A rating has no more points than this.
const MAX_POINTS: usize = 12;
/// If more of the answers than this were given by one person alone, they were typed.
const MAX_LONE_SHARE: f64 = 0.4;
/// In a smaller pilot, everyone may have given a real question the same answer.
const MIN_ROWS_FOR_CONSTANT: usize = 20;

const PERSONAL: &str = "^(what is |whats |please (enter|give|type|provide) |enter )?\
    (your |recipient ?|respondent |participant |contact )?((first|last|full|sur|user|middle|family|given) ?)?\
    (name|e ?mail( ?address)?|(tele|mobile |cell )?phone( number)?|(mobile|cell) number\
    |(street |home |postal |mailing )?address( \\d)?|(zip|post|postal) ?(code)?|ip ?(addr|address)?\
    |date of birth|birth ?(date|day)|dob|ssn|initials|(location ?)?(latitude|longitude)|lat|lon|lng)$\
    |^(interviewer|enumerator|supervisor)( name)?$";

const OTHER_IDS: &str = "^(collector|session|study|assignment|interview|row|household|hh|group|network) ?(p?id|no|number)$\
    |^(unnamed 0|rownames|token|external ?(data ?)?reference|custom data.*|instance ?id|meta instance ?id)$";

const TIMES: &str = "^(start|end|submit|submission|recorded|completion|interview|survey|total|last modified) ?(date|time)( utc)?$\
    |^(date|date ?stamp|duration( in)?( ?(sec|min|ms).*)?|time (taken|elapsed))$\
    |^((interview|survey) (length|duration)|length of interview)( in)?( (sec|min)[a-z]*)?$\
    |(first click|last click|page submit|click count|time ?stamp)$\
    |^(group|question) ?time|^(date|time) (submitted|started|last action)";

const PARADATA: &str = "^((survey|sample|sampling|design|final|post|common) ?)?(weight|wgt|wt)s?$|^(wtss[a-z]*|d?weight \\w+|pspwght)$\
    |^redcap |^q (recaptcha|relevantid|totalduration)|nps group$\
    |meta info|^q ?\\d+ (browser|version|operating system|resolution)$|^user agent$";

const COMMENTS: &str = "^(do you have )?(any )?(other |additional |final |further )?\
    (comments?|remarks?|feedback|suggestions)( or [a-z]+)?$\
    |^(is there )?anything else|^(if [a-z]+ |other )?please (specify|explain)";

/// Headings, in plain words, that are never a question.
static NEVER: LazyLock<[(Regex, Unfit); 8]> = LazyLock::new(|| {
    [
        (PERSONAL, Unfit::Personal),
        (PERSON_IDS, Unfit::Id),
        (OTHER_IDS, Unfit::Id),
        (TIMES, Unfit::Date),
        (PARADATA, Unfit::Paradata),
        ("^(attention ?check|attn|attention \\d)", Unfit::AttentionCheck),
        ("^(n|num|number of) (comments|votes|agree|disagree|pass|answered|missing)$", Unfit::Calculated),
        (COMMENTS, Unfit::FreeText),
    ]
    .map(|(source, reason)| (pattern(source), reason))
});

/// Headings that survey tools use, and that a question might have in another file.
static TOOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(status|progress|finished|seed|last ?page|start ?language|user ?language|response ?(set|type)\
         |distribution ?channel|ref ?url|referrer url|total (score|points)|score|sc\\d|consent|complete\
         |repeat (instance|instrument)|event name|data access group)$| complete$| do( \\d+)?$|display order",
    )
});

/// Headings of ids and durations, unless the column repeats a few codes as a question does.
static VAGUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(respondent|response|case|record|participant|subject|user|person|session|worker|pid|row|index|no|nr|mobile\
         |time( spent)?|elapsed|loi)$|(^| )(id|seconds|secs?|ms)$|^(duration|minutes)( |$)",
    )
});

/// Headings of groups that the researcher assigns or the link tells.
static ASSIGNED: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(condition|treatment|arm|group|site|wave|device|browser)( \\d+| code| name)?$"));

/// Headings that ask for a person, if the answers are words.
static SOMEONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(who is |whos |(what is the )?name of )(your|the) |(completed|filled in|entered|collected|referred|seen) by$\
         |^(your )?(gp|doctor|nurse|therapist|teacher|tutor|instructor|coach|mentor|advis[eo]r|(line )?manager|agent\
         |case ?worker|parent|child|student|patient|client|employee)(s? name)?$",
    )
});

/// An email address, an IP address, a link, a phone number, a titled name or a street address.
pub(super) fn is_private(text: &str) -> bool {
    static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\S@\S+\.\S|^\d{1,3}(\.\d{1,3}){3}$|https?://|^\+?\(?\d[\d ()-]{8,}\d$",
            r"|^(Mrs?|Ms|Miss|Mx|Dr|Prof)\.? \p{Lu}",
            r"|(?i:^\d+[a-z]?,? [a-z .']+ (st|street|rd|road|ave|avenue|ln|lane|dr|drive|way|close|court|blvd)\b)",
        ))
    });
    static JOURNEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\d ?(min(ute)?|h(ou)?r|mile|km|block)s?\b"));
    PRIVATE.is_match(text) && !JOURNEY.is_match(text)
}

fn is_date(text: &str) -> bool {
    static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|^\d{1,2}:\d{2}\b"));
    DATE.is_match(text)
}

/// Whether several headings are a survey tool's own.
fn is_tool_export(table: &Table) -> bool {
    let is_tools = |column: &&Column| {
        let own = NEVER.iter().filter(|(_, reason)| matches!(reason, Unfit::Id | Unfit::Date | Unfit::Paradata));
        own.into_iter().any(|(heading, _)| column.is_named(heading))
    };
    table.columns.iter().filter(is_tools).count() >= 2 || table.column("record_id").is_some()
}

/// The labels of a column's answers: the file's own, or else the first of its values.
fn labels_of(column: &Column) -> Vec<&str> {
    if column.labels.is_empty() {
        let answers = column.answers().take(MAX_LABELS).filter(|level| !missing_codes::is_gap(level));
        answers.map(|level| &*level.text).collect()
    } else {
        column.labels.iter().map(|(_, label)| label.as_str()).filter(|label| !words::means_missing(label)).collect()
    }
}

/// A question about a date or about the state is still a question if its answers are a scale.
fn is_on_known_scale(column: &Column) -> bool {
    let labels = labels_of(column);
    labels.len() > 2 && vocabulary::known_scale(&labels).is_some()
}

pub(in crate::draft) fn left_out_by_heading(column: &Column, is_from_tool: bool) -> Option<Unfit> {
    const TEXT_ENDINGS: [&str; 7] = ["_TEXT", "[other]", "[Other]", "comment]", "[Comment]", "[Feedback]", "_other"];
    let is_typed = || column.answers().count() > 2 || column.answers().any(|level| level.text.len() > 12);
    let reason = if let Some((_, reason)) = NEVER.iter().find(|(heading, _)| column.is_named(heading)) {
        Some(*reason)
    } else if is_from_tool && column.is_named(&TOOL) {
        Some(Unfit::Paradata)
    } else if column.name.ends_with("[Score]") {
        Some(Unfit::Calculated)
    } else if column.name == "Other"
        || TEXT_ENDINGS.iter().any(|end| column.name.ends_with(end) && (end.ends_with("TEXT") || is_typed()))
    {
        // A numeric answer is exported as text too, but most people give one. A box named "Other" holds only its tick.
        let is_numeric =
            2 * column.blanks() < column.cells.len() && column.answers().all(|level| level.number.is_some());
        let is_tick = |level: &Level| level.number == Some(1.0) || *level.text == column.name;
        let is_box = column.values().count() == 1 && column.values().all(is_tick);
        (!is_numeric && !is_box).then_some(Unfit::FreeText)
    } else {
        None
    };
    column.unfit.or(reason.filter(|_| !is_on_known_scale(column)))
}

pub(super) fn by_heading(plans: &mut [Plan], table: &Table) {
    let is_from_tool = is_tool_export(table);
    for plan in plans {
        let reason = match plan.wish {
            Wish::Leave => Some(Unfit::NotChosen),
            Wish::Consider => left_out_by_heading(plan.column, is_from_tool),
            Wish::Take => None,
        };
        if let Some(reason) = reason {
            plan.role = Role::LeftOut(reason);
        }
    }
}

pub(super) fn by_content(plans: &mut [Plan], table: &Table) {
    let is_from_tool = is_tool_export(table);
    let labelled = table.columns.iter().filter(|column| column.wording.is_some() && !column.labels.is_empty()).count();
    let is_documented = 4 * labelled >= 3 * table.columns.len();
    let by_name: Vec<_> =
        table.columns.iter().map(|column| Demographic::of(&column.name, column.wording.as_deref())).collect();
    for (place, plan) in plans.iter_mut().enumerate().filter(|(_, plan)| matches!(plan.role, Role::Open)) {
        let column = plan.column;
        let neighbours = [place.wrapping_sub(1), place + 1]
            .into_iter()
            .filter(|&other| by_name.get(other).is_some_and(Option::is_none));
        let is_rated = || neighbours.clone().any(|other| have_same_values(column, &table.columns[other]));
        let is_opinion = || {
            vocabulary::known_scale(&labels_of(column))
                .is_some_and(|scale| matches!(scale.family, vocabulary::Family::Degrees(_)))
        };
        plan.demographic = by_name[place].filter(|found| !(is_opinion() || (found.could_be_rated() && is_rated())));
        plan.demographic = plan.demographic.or_else(|| {
            Demographic::of_labels(&labels_of(column))
                .filter(|_| column.wording.as_ref().is_none_or(|text| text.len() < 40))
        });

        let content = Content::of(column);
        // In a file whose questions all have wording and labels, bare words were joined on from elsewhere.
        let is_joined = is_documented && column.wording.is_none() && content.is_worded() && plan.demographic.is_none();
        let reason = content.reason_to_leave_out(plan.demographic, is_from_tool);
        plan.role = match reason {
            Some(Unfit::FreeText | Unfit::Personal | Unfit::Date) if plan.wish == Wish::Take => Role::Text,
            Some(reason) if plan.wish != Wish::Take || reason == Unfit::Empty => Role::LeftOut(reason),
            _ if plan.wish == Wish::Take => content.role(plan),
            _ if column.is_named(&ASSIGNED) && content.distinct <= MAX_LABELS && !is_on_known_scale(column) => {
                Role::Parameter
            }
            _ if column.is_embedded_data && plan.demographic.is_some() && content.distinct <= MAX_LABELS => {
                Role::Parameter
            }
            _ if column.is_embedded_data || is_joined => Role::LeftOut(Unfit::EmbeddedData),
            _ => content.role(plan),
        };
    }
}

fn have_same_values(one: &Column, other: &Column) -> bool {
    let values =
        |column: &Column| column.answers().take(MAX_LABELS).map(|level| level.text.clone()).collect::<FxHashSet<_>>();
    one.labels == other.labels && values(one) == values(other)
}

/// A column's answers.
struct Content<'a> {
    column: &'a Column,
    answers: Vec<&'a Level>,
    total: usize,
    /// Up to a little over `MAX_OPTIONS`, whatever their case and punctuation.
    distinct: usize,
}

impl<'a> Content<'a> {
    fn of(column: &'a Column) -> Self {
        let answers: Vec<_> = column.answers().collect();
        let spellings = answers.iter().take(2 * MAX_OPTIONS).map(|level| words::plain(&level.text));
        let distinct = spellings.collect::<FxHashSet<_>>().len();
        Self { column, total: answers.iter().map(|level| level.count).sum(), answers, distinct }
    }

    fn share(&self, is_counted: impl Fn(&Level) -> bool) -> f64 {
        let counted: usize = self.answers.iter().filter(|level| is_counted(level)).map(|level| level.count).sum();
        counted as f64 / self.total.max(1) as f64
    }

    fn is_worded(&self) -> bool {
        self.share(|level| level.number.is_some()) < 0.5
    }

    fn reason_to_leave_out(&self, demographic: Option<&Demographic>, is_from_tool: bool) -> Option<Unfit> {
        let column = self.column;
        if self.total == 0 {
            return (column.labels.len() < 2 || column.values().next().is_none()).then_some(Unfit::Empty);
        }
        if column.is_named(&VAGUE)
            && self.answers.len() >= MAX_POINTS.min(self.total / 2 + 1)
            && !is_on_known_scale(column)
        {
            return Some(Unfit::IdOrDuration);
        }
        // Consent, or an instruction. A question whose file lists other answers had those on offer.
        if is_from_tool && self.answers.len() == 1 && self.total >= MIN_ROWS_FOR_CONSTANT && column.labels.len() < 2 {
            return Some(Unfit::Constant);
        }
        if !self.is_worded() || vocabulary::known_scale(&labels_of(column)).is_some() {
            return None;
        }
        if self.share(|level| is_date(&level.text)) > 0.5 {
            return Some(Unfit::Date);
        }
        let is_shared_private = |level: &&Level| level.count > 1 && is_private(&level.text);
        let asks_for_someone = column.is_named(&SOMEONE) && column.labels.is_empty();
        if asks_for_someone
            || self.answers.iter().any(is_shared_private)
            || self.share(|level| is_private(&level.text)) > 0.1
        {
            return Some(Unfit::Personal);
        }
        // A long list, such as one of countries, has many answers that one person gave.
        let is_list = demographic.is_some_and(|demographic| demographic.subject == Subject::Place);
        let most_lone = if is_list {
            2.0 * MAX_LONE_SHARE
        } else if self.distinct > MAX_LABELS {
            MAX_LONE_SHARE / 2.0
        } else {
            MAX_LONE_SHARE
        };
        (self.distinct > MAX_OPTIONS || self.share(|level| level.count == 1) > most_lone).then_some(Unfit::FreeText)
    }

    fn role(&self, plan: &mut Plan) -> Role {
        // A stray word among numbers is a slip, but one that many chose is a label.
        let common = 2.max(self.total / 100);
        let has_label = self.distinct <= MAX_POINTS
            && self.answers.iter().any(|level| level.count > common && level.code().is_none());
        let is_numeric = self.share(|level| level.number.is_some()) > 0.9 && !has_label;
        let labels = labels_of(self.column);
        let has_units = amounts::mix_units(&labels) || (self.is_worded() && amounts::are_unlike_amounts(&labels));
        let is_coded = self.answers.iter().all(|level| level.code().is_some()) && !has_units;
        if !is_numeric && !is_coded {
            plan.missing = self
                .answers
                .iter()
                .filter(|level| missing_codes::is_gap(level))
                .flat_map(|level| level.number)
                .collect();
            return Role::Words;
        }
        let subject = plan.demographic.map(|demographic| demographic.subject);
        if matches!(subject, Some(Subject::Age | Subject::BirthYear))
            && labels.iter().filter(|label| words::number(label, true).is_none()).count() < 3
            && let Some(ages) = missing_codes::ages(self.column)
        {
            plan.missing = ages.missing;
            let is_whole = self.answers.iter().flat_map(|level| level.number).all(|age| age.fract() == 0.0);
            let (min, max) = ages.possible.into_inner();
            return Role::Number(Bounds { min: Some(min), max: Some(max), step: is_whole.then_some(1.0) });
        }
        Role::Numbers
    }
}
