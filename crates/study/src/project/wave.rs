//! A table of full interviews, such as the pilot, as an earlier wave or as more respondents of this one.

use super::Project;
use crate::dataset::{Dataset, Joined, Plan, Wave};
use crate::error::Result;
use crate::notice::Notice;
use crate::replay::Rehearsal;
use crate::sample::Answers;
use crate::survey::Adaptive;
use crate::table::Table;
use crate::version::Version;
use rayon::prelude::*;

impl Project {
    /// Each row becomes an interview that was asked every question that applies to it. The table's columns also stand
    /// in for those that are joined to the present wave, which is `now`.
    pub fn wave_from_table(&self, table: &Table, now: &Dataset) -> Result<(Wave, Vec<Notice>)> {
        self.check_pilot_codes(table)?;
        let (answers, unlike) = Answers::read_wave(&self.survey, table)?;
        let mut census = self.survey.clone();
        census.adaptive = Adaptive { length: 0, checks: 0, ..Adaptive::default() };
        for (question, original) in census.bank.iter_mut().zip(&self.survey.bank) {
            question.always = self.survey.parent_of(original).is_none();
        }
        let mut dataset = Dataset::new(vec![Version::new(&census, None)?]);
        dataset.plan = Plan::of(&self.survey);
        let rehearsal = Rehearsal::new(&dataset.versions[0], |question| answers.covers(question))?;
        let case = |row| Ok(dataset.case(rehearsal.record("", 0, row, &answers.row(row))?, 0, false));
        let cases: Vec<_> = (0..table.rows.len()).into_par_iter().map(case).collect::<Result<_>>()?;

        let joined = now.joined.keys().filter_map(|name| {
            let column = table.column(name)?;
            let values = cases.iter().enumerate().map(|(row, case)| (case.id.clone(), column.cell(row).text.clone()));
            Some((name.clone(), Joined { by_key: [("interview_id".into(), values.collect())].into() }))
        });
        dataset.join(joined.collect::<Vec<_>>());
        dataset.cases = cases;
        let name = table.path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok((Wave { name, dataset, unlike }, [table.notices.clone(), answers.notices].concat()))
    }
}
