//! Reading a pilot for this study.

use super::Project;
use super::model_file::{PilotKey, moved_label};
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::sample::{Answers, OffScale, Sample, column_of};
use crate::survey::Question;
use crate::table::Table;

impl Project {
    /// The table's answers to the bank, and what there is to say about reading them.
    pub fn read_pilot(&self, table: &Table, off_scale: OffScale) -> Result<(Sample, Vec<Notice>)> {
        self.check_pilot_codes(table)?;
        let (sample, notices) = Sample::read(&self.survey, table, off_scale)?;
        Ok((sample, [table.notices.clone(), notices].concat()))
    }

    /// The table's replies to the whole questionnaire, for a replay.
    pub fn read_answers<'a>(&'a self, table: &'a Table) -> Result<Answers<'a>> {
        self.check_pilot_codes(table)?;
        Answers::read(&self.survey, table, OffScale::Clamp)
    }

    /// Reordering a question's labels gives them other codes, but the pilot still holds the old ones. Read as it is,
    /// it would teach the model the opposite of the truth.
    pub(super) fn check_pilot_codes(&self, table: &Table) -> Result<()> {
        let Some(model) = &self.model else { return Ok(()) };
        let mut questions = Vec::new();
        let mut first = None;
        for question in self.survey.bank.iter().filter(|question| !is_read_by_label(table, question)) {
            let Some(key) = model.pilot_key(&question.id) else { continue };
            let now = PilotKey::of(question);
            // New `pilot_codes` are the researcher's word on what the pilot holds.
            if (!now.is_stated || key.stated_values() == now.stated_values())
                && let Some(label) = moved_label(&key.answers, &now.answers)
            {
                questions.push(question.id.clone());
                let old_value = |(_, label): &(String, String)| key.value_of(label).map_or("…".into(), String::clone);
                first.get_or_insert_with(|| (label.clone(), now.answers.iter().map(old_value).collect()));
            }
        }
        first.map_or(Ok(()), |(label, old_values)| Err(Error::PilotCodesNeeded { questions, label, old_values }))
    }
}

/// Whether the pilot holds the answers' words, or labels its numbers with them.
fn is_read_by_label(table: &Table, question: &Question) -> bool {
    let Some(column) = column_of(table, question) else { return false };
    let labels = question.code_labels();
    let is_label = |text: &str| labels.iter().any(|label| label.trim().eq_ignore_ascii_case(text.trim()));
    column.answers().any(|level| match level.number {
        None => is_label(&level.text),
        Some(number) => column.label(number).is_some_and(is_label),
    })
}
