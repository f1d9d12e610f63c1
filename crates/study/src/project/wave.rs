//! A table of full interviews, such as the pilot, as an earlier wave or as more respondents of this one.

use super::Project;
use crate::dataset::{Dataset, Plan, Wave};
use crate::error::Result;
use crate::notice::Notice;
use crate::replay::Rehearsal;
use crate::survey::Adaptive;
use crate::table::Table;
use crate::version::Version;
use rayon::prelude::*;

impl Project {
    /// The table's columns stand in for those that are joined to the present wave, which is `now`.
    pub fn wave_from_table(&self, table: &Table, now: &Dataset) -> Result<(Wave, Vec<Notice>)> {
        let mut dataset = Dataset::new(vec![self.census()?]);
        dataset.plan = Plan::of(&self.survey);
        let shared = now.joined.keys().filter(|name| table.column(name).is_some());
        dataset.join(shared.map(|name| (name.clone(), Default::default())));
        let notices = self.add_rows(table, &mut dataset, 0)?;
        Ok((Wave { name: name_of(table), dataset }, notices))
    }

    /// Counts the table's rows among the respondents, as is right for a pilot from the same fieldwork.
    pub fn pool(&self, table: &Table, dataset: &mut Dataset) -> Result<Vec<Notice>> {
        let version = dataset.add_version(self.census()?);
        dataset.plan.pooled = Some((name_of(table), table.rows.len()));
        self.add_rows(table, dataset, version)
    }

    /// The survey as it would be if everyone were asked every question that applies to them.
    fn census(&self) -> Result<Version> {
        let mut census = self.survey.clone();
        census.adaptive = Adaptive { length: 0, checks: 0, ..Adaptive::default() };
        for (question, original) in census.bank.iter_mut().zip(&self.survey.bank) {
            question.always = self.survey.parent_of(original).is_none();
        }
        Version::new(&census, None)
    }

    /// Each row becomes an interview under the dataset's `version`, with its cells of the joined columns.
    fn add_rows(&self, table: &Table, dataset: &mut Dataset, version: usize) -> Result<Vec<Notice>> {
        let answers = self.read_answers(table)?;
        let rehearsal = Rehearsal::new(&dataset.versions[version], |question| answers.covers(question))?;
        // A question that the table lacks was never shown, which is not the same as a skip.
        let is_covered: Vec<_> = dataset.questions.iter().map(|question| answers.covers(question)).collect();
        let interview = |row| {
            let mut case = dataset.case(rehearsal.record("pilot", 0, row, &answers.row(row))?, 0, false);
            case.log = case.log.into_iter().filter(|seen| is_covered[seen.question as usize]).collect();
            Ok(case)
        };
        let cases: Vec<_> = (0..table.rows.len()).into_par_iter().map(interview).collect::<Result<_>>()?;

        for (name, joined) in &mut dataset.joined {
            let Some(column) = table.column(name) else { continue };
            let values = cases.iter().enumerate().map(|(row, case)| (case.id.clone(), column.cell(row).text.clone()));
            joined.by_key.entry("interview_id".into()).or_default().extend(values);
        }
        dataset.cases.extend(cases);
        Ok([table.notices.clone(), answers.notices].concat())
    }
}

fn name_of(table: &Table) -> String {
    table.path.file_name().unwrap_or_default().to_string_lossy().into()
}
