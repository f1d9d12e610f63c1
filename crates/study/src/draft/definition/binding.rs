//! Finds a definition's questions among the columns of a pilot.

use super::{Definition, arrange, names_of};
use crate::draft::outline::{Block, Kind, Outline, Question};
use crate::draft::selection::{Selection, Wish};
use crate::draft::{grids, pilot};
use crate::error::{Error, Result};
use crate::table::{Column, Table, Unfit, words};

/// The names that a question's columns may have in an export, the surest first.
#[derive(Debug, Clone, Default)]
pub(super) struct Headings {
    /// For one column that holds the whole answer.
    pub whole: Vec<String>,
    /// For a column of each option's own.
    pub options: Vec<Vec<String>>,
}

struct Finder<'a> {
    table: &'a Table,
    /// Each column's wording in plain words.
    wordings: Vec<String>,
    is_taken: Vec<bool>,
}

impl Finder<'_> {
    fn first(&self, is_match: impl Fn(&Column, &str) -> bool) -> Option<usize> {
        (0..self.is_taken.len())
            .find(|&place| !self.is_taken[place] && is_match(&self.table.columns[place], &self.wordings[place]))
    }

    fn by_name(&self, names: &[String]) -> Option<usize> {
        // SPSS and R write a name's punctuation their own way.
        let loose = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_");
        // ODK and KoboToolbox put a question's groups before its name.
        let is_in_group = |heading: &str, name: &str| {
            heading.strip_suffix(name).is_some_and(|groups| groups.ends_with(['/', '-', ':']))
        };
        let by = |is_match: &dyn Fn(&Column, &str) -> bool| {
            names.iter().find_map(|name| self.first(|column, _| is_match(column, name)))
        };
        by(&|column, name| column.import_id.as_deref() == Some(name))
            .or_else(|| by(&|column, name| column.name == name))
            .or_else(|| by(&|column, name| column.name.len() == name.len() && loose(&column.name) == loose(name)))
            .or_else(|| by(&|column, name| is_in_group(&column.name, name)))
    }

    fn by_wording(&self, wordings: Vec<&str>) -> Option<usize> {
        wordings
            .into_iter()
            .map(words::plain)
            .find_map(|wanted| self.first(|_, wording| !wording.is_empty() && wording == wanted))
    }

    /// The places of a question's columns, which are then taken.
    fn take(&mut self, question: &Question, headings: &Headings) -> Option<Vec<usize>> {
        let text =
            question.grid.as_ref().map_or(question.text.clone(), |grid| grids::joined(&grid.text, &question.text));
        let labels = question.options().map_or(&[][..], |options| &options.scale.labels);
        // A tool may number an option's column by its id, its recode or its place. The wording leaves no doubt.
        let option = |(names, label): (&Vec<String>, _)| {
            self.by_wording(grids::joined(&text, label).all()).or_else(|| self.by_name(names))
        };
        let options: Option<Vec<_>> = headings.options.iter().zip(labels).map(option).collect();
        let options = options
            .filter(|places| places.len() > 1 && (0..places.len()).all(|one| !places[..one].contains(&places[one])));
        // A grid's columns are numbered as loosely, but an import id is sure.
        let by_import_id =
            || headings.whole.iter().find_map(|name| self.first(|column, _| column.import_id.as_ref() == Some(name)));
        let by_row_wording = || question.grid.as_ref().and_then(|_| self.by_wording(text.all()));
        let whole = || {
            by_import_id()
                .or_else(by_row_wording)
                .or_else(|| self.by_name(&headings.whole))
                .or_else(|| self.by_wording(text.all()))
        };
        let places = options.or_else(|| Some(vec![whole()?]))?;
        places.iter().for_each(|&place| self.is_taken[place] = true);
        Some(places)
    }
}

impl Definition {
    /// Also says, for each column, why no question reads it.
    pub(in crate::draft) fn with_pilot(
        &self,
        table: &Table,
        selection: &Selection,
    ) -> Result<(Outline, Vec<Option<Unfit>>)> {
        let wordings =
            table.columns.iter().map(|column| words::plain(column.wording.as_ref().unwrap_or(&column.name))).collect();
        let mut finder = Finder { table, wordings, is_taken: vec![false; table.columns.len()] };
        let mut outline = self.outline.clone();
        for question in outline.questions.iter_mut().filter(|question| question.kind != Kind::Info) {
            let places = finder.take(question, &self.headings[&question.id]).unwrap_or_default();
            question.columns = places.into_iter().map(|place| table.columns[place].id.clone()).collect();
        }
        if !finder.is_taken.contains(&true) {
            let cause = format!(
                "no column belongs to a question in {}; is it this pilot's questionnaire?",
                self.path.display()
            );
            return Err(Error::file(&table.path, cause));
        }

        let names =
            |question| names_of(question).into_iter().chain(question.columns.iter().map(String::as_str)).collect();
        let names: Vec<_> = outline.questions.iter().map(names).collect();
        let mut wishes = selection.wishes(&names, &table.path)?.into_iter();
        outline.questions.retain(|_| wishes.next() != Some(Wish::Leave));

        let mut absent = Vec::new();
        for question in
            outline.questions.iter_mut().filter(|question| question.columns.is_empty() && question.suits_bank())
        {
            question.block = Block::After;
            absent.push(question.id.clone());
        }
        if !absent.is_empty() {
            outline.warn_of_all(
                &absent,
                "the pilot has no column for this, so it is not in the bank, and everyone is asked it",
            );
        }
        arrange(&mut outline);
        if let Some(column) = table
            .participant_column()
            .filter(|column| outline.questions.iter().all(|question| !question.columns.contains(&column.id)))
        {
            outline.identify_by(column, table);
        }
        let reason = |(column, &is_taken): (&Column, &bool)| match is_taken {
            true => Some(Unfit::NotChosen),
            false => pilot::left_out_by_heading(column, true).or(Some(Unfit::NotInQuestionnaire)),
        };
        Ok((outline, table.columns.iter().zip(&finder.is_taken).map(reason).collect()))
    }
}
