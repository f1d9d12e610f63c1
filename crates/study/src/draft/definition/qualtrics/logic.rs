//! Display logic, branches and skips.

use super::Reader;
use super::json::{numbered, text};
use crate::draft::condition::{Comparison, Condition, Tested};
use crate::draft::definition::subjects::{Operator, Translation, on_parameter};
use crate::error::quoted;
use serde_json::Value;

/// Joins terms as Qualtrics does, where "and" binds more tightly than "or".
fn joined(terms: impl Iterator<Item = (bool, Translation)>) -> Translation {
    let mut alternatives: Vec<Vec<Condition>> = Vec::new();
    for (is_or, term) in terms {
        match alternatives.last_mut().filter(|_| !is_or) {
            Some(last) => last.push(term?),
            None => alternatives.push(vec![term?]),
        }
    }
    Ok(if alternatives.is_empty() {
        Condition::ALWAYS
    } else {
        Condition::any(alternatives.into_iter().map(Condition::all))
    })
}

fn operator(name: &str) -> Result<Operator, String> {
    Ok(match name {
        "EqualTo" => Operator::Equal,
        "NotEqualTo" => Operator::NotEqual,
        "LessThan" => Operator::Less,
        "LessThanOrEqual" => Operator::AtMost,
        "GreaterThan" => Operator::Greater,
        "GreaterThanOrEqual" => Operator::AtLeast,
        _ => return Err(format!("it uses the test {}", quoted(name))),
    })
}

impl Reader<'_> {
    /// Logic is a list of sets, and a set is a list of tests.
    pub(super) fn logic(&self, logic: &Value) -> Translation {
        let set = |set: &Value| {
            // The misspelling is Qualtrics's.
            joined(
                numbered(set).map(|test| (test["Conjuction"] == "Or" || test["Conjunction"] == "Or", self.test(test))),
            )
        };
        joined(numbered(logic).map(|one| (one["Type"] != "AndIf", set(one))))
    }

    fn test(&self, test: &Value) -> Translation {
        let left = text(&test["LeftOperand"]);
        let operator_name = text(&test["Operator"]);
        let right = text(&test["RightOperand"]);
        let is_given = |is_so| Ok(Condition::Test(Tested::Parameter(left.clone()), Comparison::Answered(is_so)));
        match (text(&test["LogicType"]).as_str(), operator_name.as_str()) {
            _ if right.contains("${") => Err("it compares with piped text".into()),
            ("Question", _) => self.on_question(&left, &operator_name, &right),
            ("EmbeddedField", _) if self.set_fields.contains(&left) || left.is_empty() => {
                Err(format!("it tests {}, which the flow sets", quoted(&left)))
            }
            ("EmbeddedField", "Empty") => is_given(false),
            ("EmbeddedField", "NotEmpty") => is_given(true),
            ("EmbeddedField", _) => on_parameter(&left, operator(&operator_name)?, &right),
            ("BooleanValue", _) => {
                Ok(if test["Value"] == "True" || test["Value"] == true { Condition::ALWAYS } else { Condition::NEVER })
            }
            (other, _) => Err(format!("it tests {}", quoted(other))),
        }
    }

    /// A skip is taken only by those who saw its question.
    pub(super) fn skip(&self, skip: &Value, question_id: &str) -> Translation {
        let locator =
            [&skip["ChoiceLocator"], &skip["Locator"]].into_iter().map(text).find(|locator| !locator.is_empty());
        let condition =
            self.on_question(&locator.unwrap_or_default(), &text(&skip["Condition"]), &text(&skip["Value"]))?;
        if !condition.holds_unanswered() {
            return Ok(condition);
        }
        Ok(Condition::all([self.definition.is_shown(question_id)?, condition]))
    }

    /// A locator is such as `q://QID4/SelectableChoice/2`. For a grid it has a row and then an answer.
    fn on_question(&self, locator: &str, operator_name: &str, value: &str) -> Translation {
        let locator = locator.trim_start_matches("q://").replace("%23", "#");
        let parts: Vec<_> = locator.split('/').collect();
        let [id, aspect, keys @ ..] = &parts[..] else { return Err("a test in it names no question".into()) };
        let definition = &self.definition;
        let row = keys.first().map(|row| format!("{id}/{row}")).filter(|row| definition.is_shown(row).is_ok());
        let name = row.as_deref().unwrap_or(id);
        let choice = keys.get(usize::from(row.is_some()));
        let is_typed = aspect.contains("TextEntry") || aspect.contains("NumericEntry");
        match (operator_name, choice) {
            ("NotSelected" | "NotDisplayed", _) => {
                Ok(self.on_question(&locator, &operator_name["Not".len()..], value)?.negated())
            }
            ("Displayed", _) => definition.is_shown(name),
            ("Selected", Some(choice))
                if *aspect == "SelectableChoice" || (*aspect == "SelectableAnswer" && row.is_some()) =>
            {
                definition.is_selected(name, choice)
            }
            (_, Some(_)) if is_typed && choice.is_some_and(|choice| definition.is_selected(name, choice).is_ok()) => {
                Err("it tests what was typed beside a choice".into())
            }
            ("NotEmpty", _) if is_typed => definition.is_answered(name),
            ("Empty", _) if is_typed => Ok(definition.is_answered(name)?.negated()),
            _ if is_typed => definition.compare(name, operator(operator_name)?, value),
            _ => Err(format!("it tests the {aspect} of {id}")),
        }
    }
}
