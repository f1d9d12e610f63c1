//! A table, with all that settles how its values are read.

use super::key::{Key, Spelling};
use super::{OffScale, column_of};
use crate::survey::{Question, Survey};
use crate::table::Table;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub table: &'a Table,
    pub(super) off_scale: OffScale,
    /// Where a question's labels are numbers, such as "0" to "10", its own column may not show this. The others do.
    pub(super) spelling: Spelling,
}

impl<'a> Source<'a> {
    pub fn new(survey: &Survey, table: &'a Table, off_scale: OffScale) -> Self {
        let shown_by =
            |question: &Question| Key::new(question, column_of(table, question)?, Spelling::Codes).spelling();
        let labelled = survey.bank.iter().chain(survey.fixed()).filter(|question| !question.labels.is_empty());
        let shown: Vec<_> = labelled.filter_map(shown_by).collect();
        let in_labels = shown.iter().filter(|&&spelling| spelling == Spelling::Labels).count();
        let spelling = if 2 * in_labels > shown.len() { Spelling::Labels } else { Spelling::Codes };
        Self { table, off_scale, spelling }
    }
}
