//! Each kind of Qualtrics question.

use super::json::{self, entries, get, is_filled, is_on, items, number, text};
use super::{Context, Reader};
use crate::draft::condition::Condition;
use crate::draft::definition::binding::Headings;
use crate::draft::definition::choices::{self, Choice, Purpose};
use crate::draft::grids::joined;
use crate::draft::outline::MAX_OPTIONS;
use crate::draft::outline::{Bounds, Grid, Kind, Question};
use crate::survey::Value as Code;
use serde_json::Value;

/// The name that a question's columns are exported under.
pub(super) fn tag(question: &Value) -> String {
    Some(text(&question["DataExportTag"]))
        .filter(|tag| !tag.trim().is_empty())
        .unwrap_or_else(|| text(&question["QuestionID"]))
}

/// A question, or one row of one, on its way into the outline.
#[derive(Clone)]
struct Part {
    question: Question,
    /// `QID4`, or `QID4/2` for a row, as logic names it.
    locator: String,
    /// What its columns' names start with: its import id, and its tags.
    stems: Vec<String>,
}

impl Reader<'_> {
    pub(super) fn question(&mut self, source: &Value, context: &Context) {
        let mut question = Question {
            id: tag(source),
            text: self.wording(source, &["QuestionText"]),
            is_required: source["Validation"]["Settings"]["ForceResponse"] == "ON",
            show_if: Some(context.show_if.clone()),
            remarks: [context.remarks.clone(), self.losses(source)].concat(),
            ..Question::default()
        };
        for logic in [&source["DisplayLogic"], &source["InPageDisplayLogic"]] {
            self.add_logic(&mut question, logic);
        }
        let locator = text(&source["QuestionID"]);
        self.of_kind(source, Part { stems: vec![locator.clone(), question.id.clone()], locator, question });
    }

    fn add_logic(&self, question: &mut Question, logic: &Value) {
        match self.logic(logic) {
            Ok(condition) => {
                question.show_if = Some(Condition::all(question.show_if.take().into_iter().chain([condition])))
            }
            Err(cause) => question.remarks.push(format!("its display logic was not carried over, since {cause}")),
        }
    }

    fn of_kind(&mut self, source: &Value, mut part: Part) {
        let kind = text(&source["QuestionType"]);
        let selector = text(&source["Selector"]);
        let is_multiple = selector.starts_with("MA") || selector == "MSB" || source["SubSelector"] == "MultipleAnswer";
        match (kind.as_str(), selector.as_str()) {
            ("MC", _) if is_multiple => self.choice(source, "Choices", part, Kind::Multiple, Purpose::Several),
            ("MC", _) => self.choice(source, "Choices", part, Kind::Single, Purpose::Single),
            ("SS", _) => self.choice(source, "Choices", part, Kind::Single, Purpose::Rating),
            ("RO", _) => self.choice(source, "Choices", part, Kind::Ranking, Purpose::Several),
            ("Matrix", "Likert" | "Bipolar") => {
                for row in self.rows(source, &part, !is_multiple) {
                    match is_multiple {
                        true => self.choice(source, "Answers", row, Kind::Multiple, Purpose::Several),
                        false => self.choice(source, "Answers", row, Kind::Single, Purpose::Rating),
                    }
                }
            }
            ("Matrix", "RO") => {
                for row in self.rows(source, &part, false) {
                    self.choice(source, "Answers", row, Kind::Ranking, Purpose::Several);
                }
            }
            ("Matrix", "TE") => {
                for row in self.rows(source, &part, false) {
                    for cell in self.parts(source, "Answers", &row) {
                        self.add(cell, Kind::Text);
                    }
                }
            }
            ("SBS", _) => {
                for (key, side) in entries(&source["AdditionalQuestions"]) {
                    let mut own = part.clone();
                    own.question.id = format!("{}_{key}", part.question.id);
                    own.question.text = joined(
                        &part.question.text,
                        &self.wording(source, &["AdditionalQuestions", &key, "QuestionText"]),
                    );
                    own.locator = format!("{}#{key}", part.locator);
                    own.stems = part.stems.iter().map(|stem| format!("{stem}#{key}")).collect();
                    part.question.remarks.clear();
                    self.of_kind(&self.side(source, &key, side), own);
                }
            }
            ("Slider", _) => self.sliders(source, &part),
            ("CS", _) => {
                part.question.remarks.push("its numbers no longer have to add up to a total".into());
                let total = number(&source["Validation"]["Settings"]["ChoiceTotal"]).filter(|&total| total > 0.0);
                for row in self.rows(source, &part, false) {
                    self.add(row, Kind::Number(Bounds { min: Some(0.0), max: total, step: None }));
                }
            }
            ("TE", "FORM") => self.rows(source, &part, false).into_iter().for_each(|row| self.add(row, Kind::Text)),
            ("TE", _) => self.add(part, typed_kind(&source["Validation"]["Settings"])),
            ("DB", _) if part.question.text.first().is_empty() => {
                self.warn(&part.question.id, "left out, since it is a picture or a file with no words")
            }
            ("DB", _) => {
                self.add(Part { question: Question { is_required: false, ..part.question }, ..part }, Kind::Info)
            }
            _ => self.warn(
                &part.question.id,
                format!("left out, since askfew has no question like Qualtrics's {kind} {selector}"),
            ),
        }
    }

    /// One column of a side-by-side question, as a matrix of its own with the whole question's rows.
    fn side(&self, whole: &Value, key: &str, side: &Value) -> Value {
        let mut matrix = side.as_object().cloned().unwrap_or_default();
        for shared in ["Choices", "ChoiceOrder"] {
            matrix.insert(shared.into(), whole[shared].clone());
        }
        let translation = |code: &String| {
            let own = &whole["Language"][code];
            (
                code.clone(),
                serde_json::json!({ "Choices": own["Choices"], "Answers": get(&own["AdditionalQuestions"], key)["Answers"] }),
            )
        };
        matrix.insert("Language".into(), self.languages.iter().map(translation).collect());
        matrix.insert("QuestionType".into(), "Matrix".into());
        matrix.into()
    }

    fn add(&mut self, part: Part, kind: Kind) {
        self.add_coded(part, kind, Vec::new(), Vec::new());
    }

    fn add_coded(&mut self, part: Part, kind: Kind, codes: Vec<(String, Option<f64>)>, options: Vec<Vec<String>>) {
        let whole = part.stems.iter().flat_map(|stem| [stem.clone(), format!("{stem}_TEXT")]).collect();
        if self.definition.add(Question { kind, ..part.question }, Headings { whole, options }).is_some() {
            self.definition.register(&part.locator, codes);
        }
    }

    fn choice(
        &mut self,
        source: &Value,
        list: &str,
        mut part: Part,
        kind: fn(crate::draft::outline::Options) -> Kind,
        purpose: Purpose,
    ) {
        let choices = self.choices(source, list);
        if !(1..=MAX_OPTIONS).contains(&choices.len()) {
            let count = choices.len();
            return self.warn(
                &part.question.id,
                format!("left out, since it has {count} choices of its own, and askfew takes 1 to {MAX_OPTIONS}"),
            );
        }
        // In a matrix it is the rows that are shuffled, and the bank has no order anyway.
        let is_shuffled = list == "Choices"
            && ["All", "Advanced", "SubSet"].iter().any(|kind| source["Randomization"]["Type"] == *kind);
        let coded = choices::code(&choices, purpose, is_shuffled);
        let is_later_row = part.question.grid.is_some()
            && self.definition.outline.questions.last().is_some_and(|last| last.grid == part.question.grid);
        part.question.remarks.extend(coded.remarks.into_iter().filter(|_| !is_later_row));
        let kind = kind(coded.options);
        let names = |choice: &Choice| {
            let suffixes = [crate::draft::literal::value(&choice.exported), choice.key.clone()];
            suffixes.iter().flat_map(|suffix| part.stems.iter().map(move |stem| format!("{stem}_{suffix}"))).collect()
        };
        let options = if purpose == Purpose::Several { choices.iter().map(names).collect() } else { Vec::new() };
        self.add_coded(part, kind, coded.codes, options);
    }

    /// The keys of a question's `Choices` or `Answers`, in the order shown.
    fn keys(source: &Value, list: &str) -> Vec<String> {
        let order = &source[if list == "Choices" { "ChoiceOrder" } else { "AnswerOrder" }];
        let listed = items(order)
            .map(text)
            .chain(entries(&source[list]).into_iter().map(|(key, _)| key).filter(|_| !is_filled(order)));
        listed
            .filter(|key| get(&source[list], key).is_object())
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }

    fn choices(&self, source: &Value, list: &str) -> Vec<Choice> {
        let advanced = &source["Randomization"]["Advanced"];
        let is_among = |name: &str, key: &str| {
            source["Randomization"]["Type"] == "Advanced" && items(&advanced[name]).any(|other| text(other) == key)
        };
        let choice = |key: &String| {
            let own = get(&source[list], key);
            let plain = Choice::new(key, self.wording(source, &[list, key, "Display"]));
            let recode = number(get(&source["RecodeValues"], key)).map(Code::Number);
            Choice {
                is_recoded: recode.as_ref().is_some_and(|recode| *recode != plain.exported),
                exported: recode.unwrap_or(plain.exported.clone()),
                has_text_box: is_on(&own["TextEntry"]),
                is_exclusive: is_on(&own["ExclusiveAnswer"]),
                is_anchored: is_among("FixedOrder", key),
                ..plain
            }
        };
        Self::keys(source, list)
            .iter()
            .filter(|key| list == "Answers" || !is_among("Undisplayed", key))
            .map(choice)
            .collect()
    }

    /// A part for each of a question's `Choices` or `Answers`, worded as the question and then that entry.
    fn parts(&self, source: &Value, list: &str, whole: &Part) -> Vec<Part> {
        let part = |(place, key): (usize, &String)| {
            let mut part = whole.clone();
            let own_tag = Some(text(get(&source["ChoiceDataExportTags"], key)))
                .filter(|tag| !tag.is_empty() && list == "Choices");
            part.question.id = own_tag.clone().unwrap_or_else(|| format!("{}_{key}", whole.question.id));
            part.question.text = joined(&whole.question.text, &self.wording(source, &[list, key, "Display"]));
            part.question.remarks.retain(|_| place == 0);
            part.locator = format!("{}/{key}", whole.locator);
            part.stems = own_tag.into_iter().chain(whole.stems.iter().map(|stem| format!("{stem}_{key}"))).collect();
            part
        };
        Self::keys(source, list).iter().enumerate().map(part).collect()
    }

    fn rows(&mut self, source: &Value, whole: &Part, is_grid: bool) -> Vec<Part> {
        let mut rows = self.parts(source, "Choices", whole);
        for (row, key) in rows.iter_mut().zip(Self::keys(source, "Choices")) {
            let own = get(&source["Choices"], &key);
            self.add_logic(&mut row.question, &own["DisplayLogic"]);
            if is_on(&own["TextEntry"]) && source["Selector"] != "FORM" {
                row.question.remarks.push("its text box was not carried over".into());
            }
            if is_grid && !whole.question.text.first().is_empty() {
                row.question.grid = Some(Grid { id: whole.question.id.clone(), text: whole.question.text.clone() });
                row.question.text = self.wording(source, &["Choices", &key, "Display"]);
            }
        }
        if rows.is_empty() {
            self.warn(&whole.question.id, "left out, since it has no rows of its own");
        }
        rows
    }

    fn sliders(&mut self, source: &Value, whole: &Part) {
        let settings = &source["Configuration"];
        let min = number(&settings["CSSliderMin"]).unwrap_or(0.0);
        let stars = number(&settings["StarCount"]).filter(|_| source["Selector"] == "STAR");
        let max = stars.or(number(&settings["CSSliderMax"])).filter(|&max| max > min + 1e-3).unwrap_or(min + 100.0);
        let decimals = number(&settings["NumDecimals"]).unwrap_or(0.0).clamp(0.0, 4.0);
        let bounds = Bounds { min: Some(min), max: Some(max), step: Some(1.0 / 10f64.powi(decimals as i32)) };
        let labels: Vec<_> = entries(&source["Labels"])
            .iter()
            .map(|(key, _)| self.wording(source, &["Labels", key, "Display"]))
            .collect();
        let mut whole = whole.clone();
        if labels.len() > 2 || labels.len() == 1 {
            whole.question.remarks.push("a slider has words at its two ends alone".into());
        }
        if is_on(&settings["NotApplicable"]) {
            whole
                .question
                .remarks
                .push("its box for \"Not applicable\" was not carried over; add it to `opt_outs`".into());
        }
        let ends = if let [first, .., last] = &labels[..] { vec![first.clone(), last.clone()] } else { Vec::new() };
        for row in self.rows(source, &whole, false) {
            self.add(row, Kind::Slider(bounds, ends.clone()));
        }
    }
}

/// A text box is a number if its validation says so.
pub(super) fn typed_kind(validation: &Value) -> Kind {
    if validation["Type"] != "ContentType" || validation["ContentType"] != "ValidNumber" {
        return Kind::Text;
    }
    let rule = &validation["ValidNumber"];
    let min = number(&rule["Min"]);
    let max = number(&rule["Max"]).filter(|&max| min.is_none_or(|min| max > min + 1e-3));
    Kind::Number(Bounds { min, max, step: (json::number(&rule["NumDecimals"]) == Some(0.0)).then_some(1.0) })
}
