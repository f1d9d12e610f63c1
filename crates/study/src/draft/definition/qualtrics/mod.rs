//! Qualtrics's survey files (.qsf). The flow lists blocks, and a block lists questions.

mod json;
mod logic;
mod questions;
mod wording;

use super::Definition;
use crate::draft::condition::Condition;
use crate::error::{Error, Result, listed, quoted};
use json::{items, text};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::path::Path;

/// What a notice about the flow, or about the survey's settings, is headed with.
const FLOW: &str = "Survey Flow";

pub(super) fn is_qsf(bytes: &[u8]) -> bool {
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(4096)]).0;
    start.trim_start().starts_with('{')
        && ["\"SurveyEntry\"", "\"SurveyElements\""].iter().any(|key| start.contains(key))
}

struct Reader<'a> {
    definition: Definition,
    blocks: FxHashMap<String, &'a Value>,
    /// By QID, less those that have been read.
    questions: FxHashMap<String, &'a Value>,
    read_blocks: FxHashSet<String>,
    /// Qualtrics's codes for the survey's languages, in the outline's order.
    languages: Vec<String>,
    /// Embedded data that the flow sets itself, so that no URL can supply it.
    set_fields: FxHashSet<String>,
    /// Who is still in the survey, after the early endings so far.
    is_continuing: Condition,
}

/// What a branch asks of the questions inside it.
#[derive(Clone)]
struct Context {
    show_if: Condition,
    /// The logic round them that could not be carried over.
    remarks: Vec<String>,
}

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Definition> {
    let file: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0)
        .map_err(|error| Error::file(path, format!("this Qualtrics file is damaged or cut short: {error}")))?;
    let payloads = |kind: &'static str| {
        items(&file["SurveyElements"])
            .filter(move |element| element["Element"] == kind)
            .map(|element| &element["Payload"])
    };
    let mut reader = Reader {
        definition: Definition { path: path.into(), ..Definition::default() },
        blocks: payloads("BL").flat_map(items).map(|block| (text(&block["ID"]), block)).collect(),
        questions: payloads("SQ").map(|question| (text(&question["QuestionID"]), question)).collect(),
        read_blocks: FxHashSet::default(),
        languages: vec![text(&file["SurveyEntry"]["SurveyLanguage"])],
        set_fields: FxHashSet::default(),
        is_continuing: Condition::ALWAYS,
    };
    let title = text(&file["SurveyEntry"]["SurveyName"]);
    reader.definition.outline.title = (!title.trim().is_empty()).then(|| title.trim().into());
    reader.read_languages(payloads("SQ"));
    for flow in payloads("FL") {
        reader.flow(flow, &Context { show_if: Condition::ALWAYS, remarks: Vec::new() });
    }

    let outline = &mut reader.definition.outline;
    for block in payloads("BL").flat_map(items).filter(|block| block["Type"] == "Trash") {
        items(&block["BlockElements"]).for_each(|element| _ = reader.questions.remove(&text(&element["QuestionID"])));
    }
    let mut unused: Vec<_> = reader.questions.values().map(|question| questions::tag(question)).collect();
    unused.sort();
    if !unused.is_empty() {
        outline.warn_of_all(&unused, "left out, since Survey Flow never shows it");
    }
    let quotas: Vec<_> = payloads("QO").map(|quota| quoted(&text(&quota["Name"]))).collect();
    if !quotas.is_empty() {
        outline.warn(FLOW, format!("the quotas {} were not carried over; write each as a [[quota]]", listed(quotas)));
    }
    if payloads("SCO").any(|scoring| json::is_filled(&scoring["ScoringCategories"])) {
        outline.warn(FLOW, "its scoring was not carried over; give `init` a --scoring-key");
    }
    for options in payloads("SO")
        .filter(|options| options["SurveyTermination"] != "DefaultMessage" && options["SurveyTermination"].is_string())
    {
        let ending = if options["SurveyTermination"] == "Redirect" { "redirect" } else { "message" };
        outline.warn(FLOW, format!("its closing {ending} was not carried over; write it under [closing]"));
    }
    Ok(reader.definition)
}

/// Qualtrics's `PT-BR` and `ZH-S` are `pt-BR` and `zh-Hans` to a browser.
fn language_tag(code: &str) -> Option<String> {
    let is_letters = |part: &str| (2..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    match code.split_once('-') {
        Some(("ZH", "S")) => Some("zh-Hans".into()),
        Some(("ZH", "T")) => Some("zh-Hant".into()),
        Some((language, region)) if is_letters(language) && is_letters(region) => {
            Some(format!("{}-{region}", language.to_lowercase()))
        }
        Some((language, _)) => is_letters(language).then(|| language.to_lowercase()),
        None => is_letters(code).then(|| code.to_lowercase()),
    }
}

impl<'a> Reader<'a> {
    fn warn(&mut self, name: &str, text: impl std::fmt::Display) {
        self.definition.outline.warn(name, text);
    }

    fn read_languages(&mut self, questions: impl Iterator<Item = &'a Value>) {
        let mut tags = vec![language_tag(&self.languages[0]).unwrap_or("en".into())];
        let translated =
            questions.filter_map(|question| question["Language"].as_object()).flat_map(|languages| languages.keys());
        for code in translated.collect::<std::collections::BTreeSet<_>>() {
            match language_tag(code) {
                _ if *code == self.languages[0] => {}
                Some(tag) if !tags.contains(&tag) => {
                    tags.push(tag);
                    self.languages.push(code.clone());
                }
                _ => self.warn(FLOW, format!("the language {} was not carried over", quoted(code))),
            }
        }
        if tags != ["en"] {
            self.definition.outline.languages = tags;
        }
    }

    fn flow(&mut self, flow: &Value, context: &Context) {
        for element in items(&flow["Flow"]) {
            match text(&element["Type"]).as_str() {
                "Block" | "Standard" | "Default" => self.block(&text(&element["ID"]), context),
                "Group" => self.flow(element, context),
                "Branch" => {
                    let mut inner = context.clone();
                    match self.logic(&element["BranchLogic"]) {
                        Ok(condition) => inner.show_if = Condition::all([inner.show_if, condition]),
                        Err(cause) => {
                            self.warn(FLOW, format!("a branch was not carried over, since {cause}"));
                            inner
                                .remarks
                                .push(format!("everyone is shown it, though it stood in a branch, since {cause}"));
                        }
                    }
                    self.flow(element, &inner);
                }
                "BlockRandomizer" | "Randomizer" => {
                    let all = items(&element["Flow"]).count();
                    let shown = json::number(&element["SubSet"]).map_or(all, |shown| shown as usize);
                    let mut inner = context.clone();
                    self.warn(FLOW, format!("a randomizer of {shown} in {all} was not carried over; askfew chooses each person's questions"));
                    if shown < all {
                        inner.remarks.push(format!(
                            "anyone may be shown it, though a randomizer showed {shown} of its {all} parts"
                        ));
                    }
                    self.flow(element, &inner);
                }
                "EmbeddedData" => items(&element["EmbeddedData"]).for_each(|field| self.embedded_data(field)),
                "EndSurvey" if context.remarks.is_empty() => {
                    self.end_for(context.show_if.clone(), element["Options"]["ResponseFlag"] == "Screened")
                }
                "EndSurvey" => self.warn(FLOW, "an early ending was not carried over, since what leads to it was not"),
                other => {
                    self.warn(FLOW, format!("an element of the kind {} was not carried over", quoted(other)));
                    self.flow(element, context);
                }
            }
        }
    }

    fn embedded_data(&mut self, field: &Value) {
        let name = text(&field["Field"]);
        if json::is_filled(&field["Value"]) {
            if self.set_fields.insert(name.clone()) {
                self.warn(
                    FLOW,
                    format!("the embedded data {} was not carried over, since the flow sets it", quoted(&name)),
                );
            }
        } else if !name.is_empty() && !crate::export::RESERVED.contains(&name.as_str()) {
            self.definition.outline.capture(&name);
        }
    }

    /// Ends the survey here for those who meet the condition. Near the start that is a screen-out. Later on they
    /// have finished, and are only spared the questions that follow.
    fn end_for(&mut self, condition: Condition, is_screened: bool) {
        /// Screeners are among this many first questions.
        const MAX_SCREENERS: usize = 8;
        let questions = &mut self.definition.outline.questions;
        let tested: Vec<_> = condition.questions().collect();
        let last_tested = questions.iter().rposition(|question| tested.contains(&question.id.as_str()));
        match last_tested.filter(|&place| is_screened || place < MAX_SCREENERS) {
            Some(place) if !condition.holds_unanswered() || questions[place].show_if.is_none() => {
                let earlier = questions[place].screen_out_if.take();
                questions[place].screen_out_if = Some(Condition::any(earlier.into_iter().chain([condition])));
            }
            _ => self.is_continuing = Condition::all([self.is_continuing.clone(), condition.negated()]),
        }
    }

    fn block(&mut self, id: &str, context: &Context) {
        let Some(&block) = self.blocks.get(id) else {
            return self.warn(FLOW, format!("the block {id} is not in this file"));
        };
        let name = quoted(&text(&block["Description"]));
        let elements: Vec<_> = items(&block["BlockElements"]).filter(|element| element["Type"] == "Question").collect();
        if !self.read_blocks.insert(id.into()) {
            return self.repeat_block(&name, &elements, context);
        }
        if json::is_filled(&block["Options"]["Looping"]) && block["Options"]["Looping"] != "None" {
            self.warn(FLOW, format!("the block {name} is asked once, since Loop & Merge was not carried over"));
        }
        // Each skip in force, as who is not skipped and the question at which the others come back.
        let mut skips: Vec<(Condition, String)> = Vec::new();
        for element in elements {
            let question_id = text(&element["QuestionID"]);
            skips.retain(|(_, destination)| *destination != question_id);
            let Some(question) = self.questions.remove(&question_id) else { continue };
            let passing = skips.iter().map(|(passes, _)| passes.clone());
            let show_if =
                Condition::all([self.is_continuing.clone(), context.show_if.clone()].into_iter().chain(passing));
            self.question(question, &Context { show_if, remarks: context.remarks.clone() });

            // The first skip whose condition holds is the one that is taken.
            let mut none_so_far = Condition::ALWAYS;
            let mut seen = Vec::new();
            for skip in items(&element["SkipLogic"]) {
                let condition = match self.skip(skip, &question_id) {
                    Ok(condition) => condition,
                    Err(cause) => {
                        self.warn(
                            &questions::tag(question),
                            format!("its skip logic was not carried over, since {cause}"),
                        );
                        continue;
                    }
                };
                if seen.contains(&condition) {
                    continue;
                }
                let taken = Condition::all([none_so_far.clone(), condition.clone()]);
                match text(&skip["SkipToDestination"]).as_str() {
                    "ENDOFSURVEY" => self.end_for(taken, false),
                    destination => skips.push((taken.negated(), destination.into())),
                }
                none_so_far = Condition::all([none_so_far, condition.clone().negated()]);
                seen.push(condition);
            }
        }
    }

    /// A block that stands in two branches is for the people of both.
    fn repeat_block(&mut self, name: &str, elements: &[&Value], context: &Context) {
        let shown_before = |element: &&Value| self.definition.is_shown(&text(&element["QuestionID"])).ok();
        let is_for_all = elements.iter().find_map(shown_before) == Some(Condition::ALWAYS);
        let also = match &context.show_if {
            _ if is_for_all => String::new(),
            always if *always == Condition::ALWAYS => {
                "; its second place is for everyone, so remove its `show_if`".into()
            }
            condition => format!("; its second place is for those where {condition}, so add that to its `show_if`"),
        };
        self.warn(FLOW, format!("the block {name} comes twice, and is asked once{also}"));
    }
}
