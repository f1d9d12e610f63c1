//! A Qualtrics question's words, and what it has that survey.toml cannot say.

use super::Reader;
use super::json::{get, is_filled, items, text};
use super::questions::typed_kind;
use crate::draft::outline::Kind;
use crate::error::quoted;
use crate::survey::Text;
use crate::table::words::{pattern, without_tags};
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

impl Reader<'_> {
    /// The text at a path, in each language, with earlier answers piped in.
    pub(super) fn wording(&self, source: &Value, path: &[&str]) -> Text {
        self.definition.text(|language| {
            let root = if language == 0 { source } else { &source["Language"][&self.languages[language]] };
            let html = text(path.iter().fold(root, |value, key| get(value, key)));
            let piped = PIPE.replace_all(&html, |found: &Captures| self.piped(&found[1]).unwrap_or("…".into()));
            without_tags(&piped)
        })
    }

    /// `locator` is such as `q://QID2/ChoiceGroup/SelectedChoices`.
    fn piped(&self, locator: &str) -> Option<String> {
        let (id, aspect) = locator.strip_prefix("q://")?.split_once('/')?;
        let row = aspect
            .strip_prefix("ChoiceTextEntryValue/")
            .or(aspect.strip_prefix("ChoiceNumericEntryValue/"))
            .or(aspect.strip_prefix("SelectedAnswer/"));
        match row {
            Some(row) => self.definition.piped(&format!("{id}/{row}")),
            None => self
                .definition
                .piped(id)
                .filter(|_| aspect.starts_with("ChoiceGroup/SelectedChoices") || aspect == "ChoiceTextEntryValue"),
        }
    }

    /// What a question has that survey.toml cannot say.
    pub(super) fn losses(&self, source: &Value) -> Vec<String> {
        let is_choice = source["QuestionType"] == "MC" || source["QuestionType"] == "RO";
        let options = || items(&source[if is_choice { "Choices" } else { "Answers" }]);
        let shown = || {
            items(&source["Choices"])
                .chain(items(&source["Answers"]))
                .map(|entry| text(&entry["Display"]))
                .chain([text(&source["QuestionText"])])
        };
        let validation = &source["Validation"]["Settings"];
        let is_checked = is_filled(&validation["Type"])
            && validation["Type"] != "None"
            && source["QuestionType"] != "CS"
            && source["QuestionType"] != "RO";
        let script = text(&source["QuestionJS"]);
        let has_picture = shown()
            .any(|html| html.contains("<img") || html.contains("<iframe") || html.contains("<video"))
            || is_filled(&source["Graphics"])
            || items(&source["Choices"]).any(|choice| is_filled(&choice["Image"]));
        let lost = [
            (options().any(|option| is_filled(&option["DisplayLogic"])), "the display logic of its choices"),
            (
                is_filled(&source["DynamicChoices"]) || is_filled(&source["DynamicAnswers"]),
                "the carrying forward of choices",
            ),
            (is_checked && typed_kind(validation) == Kind::Text, "its validation"),
            (is_choice && source["Randomization"]["Type"] == "SubSet", "showing only some of its choices"),
            (source["Randomization"]["Type"] == "ScaleReversal", "the random reversal of its scale"),
            (is_filled(&source["DefaultChoices"]), "its default answer"),
            (is_filled(&source["ChoiceGroups"]), "the grouping of its choices"),
            (!script.trim().is_empty(), "its JavaScript"),
            (has_picture, "its picture or video"),
        ];
        let mut remarks: Vec<_> = lost
            .iter()
            .filter(|(is_lost, _)| *is_lost)
            .map(|(_, what)| format!("{what} was not carried over"))
            .collect();
        for html in shown() {
            let unpiped = PIPE.captures_iter(&html).filter(|found| self.piped(&found[1]).is_none());
            remarks.extend(unpiped.map(|found| format!("the piped text {} is now \"…\"", quoted(&found[0]))));
        }
        remarks.dedup();
        remarks
    }
}

static PIPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$e?\{([^{}]*)\}"));
