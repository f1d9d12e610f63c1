//! Pilots that are built a column at a time, and the surveys that are drafted from them.

use askfew_engine::{Answer, Reply, stream};
use askfew_study::draft::{Settings, Source, draft};
use askfew_study::sample::{Answers, OffScale, Sample};
use askfew_study::survey::{Question, Survey};
use askfew_study::table::Table;
use rand::seq::SliceRandom;
use std::path::Path;

pub const ROWS: usize = 300;

/// A table that is built a column at a time, and starts with two ratings.
#[derive(Clone)]
pub struct Pilot(pub Vec<(String, Vec<String>)>);

impl Pilot {
    pub fn new() -> Self {
        Self(Vec::new()).any("first", "1|2|3|4|5").any("second", "1|2|3|4|5")
    }

    pub fn with(mut self, heading: &str, cell: impl Fn(&Self, usize) -> String) -> Self {
        let cells = (0..ROWS).map(|row| cell(&self, row)).collect();
        self.0.push((heading.into(), cells));
        self
    }

    /// These values equally often, in a random order.
    pub fn any(mut self, heading: &str, values: &str) -> Self {
        let mut cells: Vec<_> = values.split('|').cycle().take(ROWS).map(String::from).collect();
        cells.shuffle(&mut stream(7, self.0.len() as u64));
        self.0.push((heading.into(), cells));
        self
    }

    /// Blanks the last column wherever it does not apply.
    pub fn only_if(mut self, applies: impl Fn(&Self, usize) -> bool) -> Self {
        let (heading, cells) = self.0.pop().unwrap();
        self.with(&heading, |pilot, row| if applies(pilot, row) { cells[row].clone() } else { String::new() })
    }

    pub fn cell(&self, heading: &str, row: usize) -> &str {
        &self.0.iter().find(|(other, _)| other == heading).unwrap().1[row]
    }

    pub fn number(&self, heading: &str, row: usize) -> i32 {
        self.cell(heading, row).parse().unwrap()
    }

    pub fn csv(&self) -> Vec<u8> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(self.0.iter().map(|(heading, _)| heading)).unwrap();
        (0..ROWS).for_each(|row| table.write_record(self.0.iter().map(|(_, cells)| &cells[row])).unwrap());
        table.into_inner().unwrap()
    }

    pub fn drafted(&self) -> Drafted {
        Drafted::of(&self.csv())
    }
}

pub struct Drafted {
    pub text: String,
    pub survey: Survey,
    pub table: Table,
}

impl Drafted {
    /// Every draft must fit its own pilot.
    pub fn of(bytes: &[u8]) -> Self {
        let table = || Table::parse(bytes, Path::new("pilot")).unwrap();
        let text = draft(Source::Table(table()), &Settings::default()).unwrap().survey;
        let survey = Survey::parse(&text, Path::new("draft")).unwrap();
        Sample::read(&survey, &table(), OffScale::Refuse).unwrap_or_else(|error| panic!("{error}\n{text}"));
        Self { text, survey, table: table() }
    }

    #[track_caller]
    pub fn question(&self, id: &str) -> &Question {
        let mut all = self.survey.bank.iter().chain(self.survey.fixed());
        all.find(|question| question.id == id).unwrap_or_else(|| panic!("no {id} in\n{}", self.text))
    }

    pub fn labels(&self, id: &str) -> String {
        self.question(id).code_labels().join("|")
    }

    pub fn replies(&self, id: &str) -> Vec<Reply> {
        let answers = Answers::read(&self.survey, &self.table, OffScale::Refuse).unwrap();
        (0..self.table.rows.len()).map(|row| answers.row(row).reply(self.question(id))).collect()
    }

    /// Each row's answer in words.
    pub fn answers(&self, id: &str) -> Vec<String> {
        let words =
            |answer: Answer| answer.codes().iter().map(|&code| self.question(id).label(code)).collect::<Vec<_>>();
        self.replies(id).into_iter().map(|reply| reply.answer.map(words).unwrap_or_default().join("+")).collect()
    }

    pub fn bank(&self) -> Vec<&str> {
        self.survey.bank.iter().skip(2).map(|question| question.id.as_str()).collect()
    }

    pub fn show_if(&self, id: &str) -> String {
        serde_json::to_string(&self.question(id).show_if).unwrap().replace(['"', '\\'], "").replace(".0", "")
    }
}
