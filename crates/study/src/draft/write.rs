//! The text of survey.toml.

use super::condition::{Comparison, Condition, Tested};
use super::literal::{quote, value};
use super::outline::{Block, Bounds, Kind, Options, Order, Outline, Question, Scale, ScoredScale};
use crate::survey::{Preset, Text, Value};
use std::fmt::Display;

/// A longer list has a line for each item.
const MAX_LINE: usize = 110;
/// Adaptive questions and checks together.
const USUAL_TOTAL: usize = 10;
const LEARN: &str =
    "# With no pilot, the survey starts at random and learns its model from the interviews.\nlearn = true\n";
const GUESSED_ORDER: &str = "# This order is a guess. Put the labels from low to high, or add `ordered = false` if they have no order.\n\
    # Then delete the next line.\nunconfirmed = true\n";

fn text(text: &Text) -> String {
    match text {
        Text::Plain(text) => quote(text),
        Text::Translated(texts) => inline_table(texts.iter().map(|(tag, text)| format!("{tag} = {}", quote(text)))),
    }
}

fn inline_table(fields: impl IntoIterator<Item = String>) -> String {
    format!("{{ {} }}", fields.into_iter().collect::<Vec<_>>().join(", "))
}

fn inline_list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

fn condition(condition: &Condition) -> String {
    let values = |values: &[Value]| inline_list(values.iter().map(value));
    match condition {
        Condition::All(parts) => format!("{{ all = {} }}", inline_list(parts.iter().map(self::condition))),
        Condition::Any(parts) => format!("{{ any = {} }}", inline_list(parts.iter().map(self::condition))),
        Condition::Test(tested, comparison) => inline_table([
            match tested {
                Tested::Question(id) => format!("question = {}", quote(id)),
                Tested::Parameter(name) => format!("parameter = {}", quote(name)),
            },
            match comparison {
                Comparison::Is(codes) => format!("is = {}", values(codes)),
                Comparison::IsNot(codes) => format!("is_not = {}", values(codes)),
                Comparison::Answered(is_so) => format!("answered = {is_so}"),
                Comparison::AtLeast(number) => format!("at_least = {}", value(&Value::Number(*number))),
                Comparison::AtMost(number) => format!("at_most = {}", value(&Value::Number(*number))),
            },
        ]),
    }
}

/// One `[heading]` and its settings. A setting with no value is left out.
#[derive(Default)]
struct Section(String);

impl Section {
    fn new(heading: &str) -> Self {
        Self(format!("\n{heading}\n"))
    }

    fn set(&mut self, key: &str, value: impl Display) {
        self.0 += &format!("{key} = {value}\n");
    }

    fn optional(&mut self, key: &str, value: Option<impl Display>) {
        value.into_iter().for_each(|value| self.set(key, value));
    }

    fn flag(&mut self, key: &str, is_set: bool) {
        self.optional(key, is_set.then_some(true));
    }

    fn list(&mut self, key: &str, items: impl IntoIterator<Item = impl Display>) {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        let line = inline_list(&items);
        if line.len() > MAX_LINE && line.contains('"') {
            self.set(key, format!("[\n  {},\n]", items.join(",\n  ")));
        } else if !items.is_empty() {
            self.set(key, line);
        }
    }

    fn comment(&mut self, text: &str) {
        self.0 += &format!("# {}\n", text.replace(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER, " "));
    }

    fn scale(&mut self, scale: &Scale) {
        self.list("codes", &scale.codes);
        if scale.labels.is_empty() {
            self.comment(&format!("labels = {}", inline_list(scale.codes.iter().map(|_| quote("…")))));
        }
        self.list("labels", scale.labels.iter().map(text));
        self.list("pilot_codes", scale.pilot_codes.iter().map(value));
        match scale.order {
            Order::Known => {}
            Order::Guessed => self.0 += GUESSED_ORDER,
            Order::Unordered => self.set("ordered", false),
        }
    }

    fn bounds(&mut self, bounds: &Bounds) {
        self.optional("min", bounds.min);
        self.optional("max", bounds.max);
        self.optional("step", bounds.step);
    }

    /// What a question's options have besides their scale.
    fn extras(&mut self, options: &Options) {
        self.flag("shuffle", options.is_shuffled);
        self.list("anchored", options.anchored.iter().filter(|_| options.is_shuffled));
        self.list("other", &options.other);
        self.list("exclusive", &options.exclusive);
        self.list("opt_outs", options.opt_outs.iter().map(|opt_out| text(&opt_out.label)));
        let codes: Option<Vec<_>> = options.opt_outs.iter().map(|opt_out| opt_out.pilot_code.as_ref()).collect();
        self.list("opt_out_codes", codes.unwrap_or_default().into_iter().map(value));
    }
}

/// A scale that several questions use, written once as `[options.scaleN]`.
struct Shared<'a> {
    scale: &'a Scale,
    users: usize,
    /// What all of its questions list as missing, if they agree.
    missing: Option<&'a [Value]>,
}

fn shared_scales(questions: &[Question]) -> Vec<Shared<'_>> {
    let mut found: Vec<Shared> = Vec::new();
    for question in questions {
        let Kind::Single(Options { scale, .. }) = &question.kind else { continue };
        match found.iter_mut().find(|shared| shared.scale == scale) {
            Some(shared) => {
                shared.users += 1;
                shared.missing = shared.missing.filter(|missing| *missing == question.missing);
            }
            None => found.push(Shared { scale, users: 1, missing: Some(&question.missing) }),
        }
    }
    found.retain(|shared| shared.users > 1);
    found
}

/// The `column` of a question or row, unless its id says it.
fn own_column(question: &Question) -> Option<String> {
    match &question.columns[..] {
        [column] if *column != question.id => Some(quote(column)),
        _ => None,
    }
}

/// One question, or the rows of one grid.
fn question(rows: &[&Question], shared: &[Shared]) -> Section {
    let first = rows[0];
    let mut section = Section::new(match first.block {
        Block::Before => "[[before]]",
        Block::Always | Block::Bank => "[[question]]",
        Block::After => "[[after]]",
    });
    rows.iter().flat_map(|row| &row.remarks).for_each(|remark| section.comment(remark));
    section.set("id", quote(first.grid.as_ref().map_or(&first.id, |grid| &grid.id)));
    section.set("text", text(first.grid.as_ref().map_or(&first.text, |grid| &grid.text)));
    section.optional("hint", first.hint.as_ref().map(text));
    let kind = match first.kind {
        Kind::Single(_) => first.grid.as_ref().map(|_| "grid"),
        Kind::Multiple(_) => Some("multiple"),
        Kind::Ranking(_) => Some("ranking"),
        Kind::Number(_) => Some("number"),
        Kind::Slider(..) => Some("slider"),
        Kind::Text => Some("text"),
        Kind::Info => Some("info"),
    };
    section.optional("type", kind.map(quote));

    let mut missing: Vec<&Value> = Vec::new();
    for value in rows.iter().flat_map(|row| &row.missing) {
        if !missing.contains(&value) {
            missing.push(value);
        }
    }
    match &first.kind {
        Kind::Single(options) => match shared.iter().position(|shared| *shared.scale == options.scale) {
            Some(place) => {
                section.set("options", quote(&format!("scale{}", place + 1)));
                missing.retain(|_| shared[place].missing.is_none());
            }
            None => section.scale(&options.scale),
        },
        Kind::Multiple(options) | Kind::Ranking(options) => {
            section.scale(&Scale { order: Order::Known, ..options.scale.clone() });
        }
        Kind::Number(bounds) => section.bounds(bounds),
        Kind::Slider(bounds, ends) => {
            section.bounds(bounds);
            section.list("labels", ends.iter().map(text));
        }
        Kind::Text | Kind::Info => {}
    }
    first.options().into_iter().for_each(|options| section.extras(options));
    section.flag("required", first.is_required);
    section.flag("always", first.block == Block::Always);
    section.optional("show_if", first.show_if.as_ref().map(condition));
    section.optional("screen_out_if", first.screen_out_if.as_ref().map(condition));
    section.list("missing", missing.into_iter().map(value));
    if first.grid.is_some() {
        let row = |row: &&Question| {
            let fields = [format!("id = {}", quote(&row.id)), format!("text = {}", text(&row.text))];
            inline_table(fields.into_iter().chain(own_column(row).map(|column| format!("column = {column}"))))
        };
        section.list("rows", rows.iter().map(row));
    } else if first.columns.len() > 1 {
        section.list("columns", first.columns.iter().map(|column| quote(column)));
        section.list("ticked", first.ticked.iter().map(value));
    } else {
        section.optional("column", own_column(first));
    }
    section
}

fn scored_scale(scale: &ScoredScale) -> Section {
    let mut section = Section::new("[[scale]]");
    section.set("id", quote(&scale.id));
    section.list("questions", scale.questions.iter().map(|id| quote(id)));
    section.list("reversed", scale.reversed.iter().map(|id| quote(id)));
    section.flag("average", scale.is_average);
    section
}

fn covariate(id: &str, usage: &str) -> Section {
    let mut section = Section::new("[[covariate]]");
    section.set("id", quote(id));
    section.set("use", quote(usage));
    section
}

fn settings(outline: &Outline, preset: Option<Preset>) -> String {
    let mut top = Section::default();
    top.set("title", outline.title.as_ref().map_or(quote("Survey"), text));
    top.list("languages", outline.languages.iter().map(|tag| quote(tag)));
    top.optional("preset", preset.map(|Preset::Paper| quote("paper")));
    let mut parameters = Section::default();
    parameters.set("url_parameters", inline_list(outline.url_parameters.iter().map(|name| quote(name))));
    parameters.optional("participant_id", outline.participant_id.as_deref().map(quote));

    let is_drawn = |question: &&Question| {
        let is_in_bank = |id: &str| outline.position(id).is_some_and(|parent| outline.questions[parent].is_in_bank());
        question.block == Block::Bank && !question.show_if.iter().flat_map(Condition::questions).any(is_in_bank)
    };
    let drawn = outline.questions.iter().filter(is_drawn).count();
    // A small bank is asked a little over half of its questions.
    let total = USUAL_TOTAL.min(drawn.div_ceil(2) + 2).min(drawn);
    let length = total / 2;
    let checks = total - length;
    let learn = if outline.learns && length > 0 && preset.is_none() { LEARN } else { "" };
    let top = top.0;
    let parameters = parameters.0;
    format!(
        r#"#:schema survey.schema.json
# Mend the wording freely. Changing an id or a code needs another `askfew fit`.
format = 1
{top}
# The URL parameters to store with each interview, such as "PROLIFIC_PID".
{parameters}
# [welcome]
# text = "This takes about two minutes."

# [consent]
# text = "What the study is for, and what happens to the answers."

# [closing]
# text = "Thank you for your time."

[adaptive]
# Questions chosen for each respondent. `askfew simulate` recommends a number.
length = {length}
# Questions drawn at random at the end. They keep the toplines right whatever the model gets wrong.
checks = {checks}
{learn}
[endpoint]
# Where answers go. With no url, to the `askfew serve` that served the page.
kind = "collector"
# url = "https://survey.example.org/api/interviews"
"#
    )
}

pub(super) fn survey(outline: &Outline, preset: Option<Preset>) -> String {
    let shared = shared_scales(&outline.questions);
    let mut sections = Vec::new();
    for (number, shared) in (1..).zip(&shared) {
        let mut section = Section::new(&format!("[options.scale{number}]"));
        section.scale(shared.scale);
        section.list("missing", shared.missing.unwrap_or_default().iter().map(value));
        sections.push(section);
    }
    for blocks in [&[Block::Before][..], &[Block::Always, Block::Bank], &[Block::After]] {
        let questions: Vec<_> = outline.questions.iter().filter(|question| blocks.contains(&question.block)).collect();
        let screens = questions.chunk_by(|one, next| one.grid.is_some() && one.grid == next.grid);
        sections.extend(screens.map(|rows| question(rows, &shared)));
    }
    for question in outline.questions.iter().filter(|question| question.is_covariate) {
        sections.push(covariate(&question.id, if question.options().is_some() { "subgroup" } else { "regression" }));
    }
    sections.extend(outline.subgroup_parameters.iter().map(|name| covariate(name, "subgroup")));
    sections.extend(outline.scales.iter().map(scored_scale));
    sections.into_iter().fold(settings(outline, preset), |text, section| text + &section.0)
}
