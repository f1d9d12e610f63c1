//! Tables that hold records in their cells, and outside tables to join.

use super::{Attribute, Incoming, Reader, incoming, json};
use crate::counted;
use crate::error::{Error, Result, listed, quoted};
use crate::notice::{Notice, Subject};
use crate::record::Record;
use crate::table::{Column, Level, Malformed, ResponseType, Table};
use std::path::Path;

const INTERVIEW_ID: &str = "interview_id";

impl Reader<'_> {
    pub(super) fn table(&mut self, bytes: &[u8], name: &Path) -> Result<()> {
        let mut table = match Table::parse_every_row(bytes, name, Malformed::Refuse) {
            Ok(table) => table,
            Err(error) => match Table::parse_every_row(bytes, name, Malformed::Keep) {
                Ok(table) if !record_columns(&table).is_empty() => table,
                Ok(table) if table.column(self.key_column(&table)).is_some() => return Err(error),
                // Nothing in a folder may be lost unnoticed, so only a file of plain words is passed over.
                _ if is_prose(name) => return (self.take)(Incoming::PassedOver(error)),
                _ => return Err(error),
            },
        };
        let holds_records = !record_columns(&table).is_empty();
        if !holds_records {
            table.keep_respondents();
            if let Err(error) = find(&table, self.key_column(&table)) {
                return (self.take)(Incoming::PassedOver(Error::NoKey { cause: error.into() }));
            }
        }
        for notice in std::mem::take(&mut table.notices) {
            (self.take)(Incoming::Notice(notice))?;
        }
        let chosen: Vec<_> = self.join.columns.iter().map(|name| find(&table, name)).collect::<Result<_>>()?;
        if !holds_records {
            return self.outside(&table, chosen);
        }
        // The first copy of a record is the one that is kept, so it must not be a damaged one.
        if has_lost_letters(&table) && encoding_rs::UTF_8.decode(bytes).2 && !bytes.starts_with(b"PK") {
            return Err(Error::file(
                name,
                "it is not in UTF-8, so its accented letters would be lost; save it as CSV UTF-8",
            ));
        }
        self.records(&table, &chosen)
    }

    fn note(&mut self, table: &Table, note: &str) -> Result<()> {
        (self.take)(Incoming::Notice(Notice::warning(Subject::file(table.path.display()), note)))
    }

    fn records(&mut self, table: &Table, chosen: &[&Column]) -> Result<()> {
        let parts = record_columns(table);
        let joined: Vec<_> = chosen.iter().map(|column| Joined::new(column)).collect();
        // A sheet may have no headings, so that its first record was read as one.
        for found in json::scan(parts[0].name.as_bytes()).into_iter().filter(|found| found.json.is_ok()) {
            (self.take)(incoming(found, &table.path, "the first row", false))?;
        }
        let mut previews = 0;
        let mut spam = Vec::new();
        for (row, response_type) in table.response_types().into_iter().enumerate() {
            let text: String = parts.iter().map(|part| &*part.cell(row).text).collect();
            let mut found = json::scan(text.as_bytes());
            if found.is_empty() && !parts[0].is_missing(parts[0].cell(row)) {
                found.push(json::Found { line: 1, json: Err("this is not a record") });
            }
            for found in found {
                let needs_id = !joined.is_empty() || response_type != ResponseType::Real;
                if let Some(record) =
                    found.json.as_ref().ok().filter(|_| needs_id).and_then(|json| Record::parse(json).ok())
                {
                    self.attributes(row, INTERVIEW_ID, &record.id, &joined)?;
                    match response_type {
                        ResponseType::Real => {}
                        ResponseType::Test => previews += 1,
                        ResponseType::Spam => spam.push(record.id),
                    }
                }
                let place = format!("row {}", table.rows[row]);
                (self.take)(incoming(found, &table.path, &place, response_type == ResponseType::Test))?;
            }
        }
        if previews > 0 {
            let rows = counted(previews, "row");
            self.note(table, &format!("Qualtrics marks {rows} as preview or test; results leave previews out"))?;
        }
        if !spam.is_empty() {
            let rows = counted(spam.len(), "row");
            let advice = "They count as interviews, unless you put their ids in exclude.csv";
            self.note(table, &format!("Qualtrics marks {rows} as spam. {advice}: {}", spam.join(" ")))?;
        }
        Ok(())
    }

    /// The variable that a table joins on.
    fn key<'a>(&'a self, table: &Table) -> &'a str {
        let mut usual = [INTERVIEW_ID].into_iter().chain(self.survey.participant_id.as_deref());
        self.join.key.as_deref().or_else(|| usual.find(|key| table.column(key).is_some())).unwrap_or(INTERVIEW_ID)
    }

    fn key_column<'a>(&'a self, table: &Table) -> &'a str {
        self.join.key_column.as_deref().unwrap_or_else(|| self.key(table))
    }

    fn outside<'t>(&mut self, table: &'t Table, mut columns: Vec<&'t Column>) -> Result<()> {
        let is_export = [INTERVIEW_ID, "version", "finished"].iter().all(|name| table.column(name).is_some());
        if is_export && columns.is_empty() {
            return Err(Error::JoiningAnExport { path: table.path.clone() });
        }
        let key = self.key(table).to_string();
        let is_recorded = key == INTERVIEW_ID
            || self.survey.url_parameters.contains(&key)
            || self.survey.fixed().any(|question| question.id == key);
        if !is_recorded {
            return Err(Error::UnknownKey { key });
        }
        let ids = find(table, self.key_column(table))?;
        if columns.is_empty() {
            columns.extend(table.columns.iter().filter(|column| column.id != ids.id));
        }
        let rows = || (0..table.rows.len()).filter(|&row| !ids.is_blank(row));
        let mut first_rows = vec![None; ids.levels.len()];
        for row in rows() {
            let first = *first_rows[ids.cells[row] as usize].get_or_insert(row);
            if columns.iter().any(|column| column.cells[row] != column.cells[first]) {
                let id = quoted(&ids.cell(row).text);
                let cause = format!("{id} is also in row {}, with other values; keep one", table.rows[first]);
                return Err(table.fault(row, ids, cause));
            }
        }
        let joined: Vec<_> = columns.into_iter().map(Joined::new).collect();
        rows().try_for_each(|row| self.attributes(row, &key, ids.cell(row).as_id(), &joined))
    }

    fn attributes(&mut self, row: usize, key: &str, id: &str, joined: &[Joined]) -> Result<()> {
        for joined in joined {
            let name = joined.column.id.clone();
            (self.take)(Incoming::Attribute(Attribute {
                key: key.into(),
                id: id.into(),
                name,
                value: joined.value(row),
            }))?;
        }
        Ok(())
    }
}

fn has_lost_letters(table: &Table) -> bool {
    let mut records = record_columns(table).into_iter().flat_map(Column::values);
    records.any(|record| record.text.contains(char::REPLACEMENT_CHARACTER))
}

fn is_prose(name: &Path) -> bool {
    name.extension().is_some_and(|extension| ["md", "pdf", "html", "docx"].iter().any(|prose| extension == *prose))
}

fn find<'a>(table: &'a Table, name: &str) -> Result<&'a Column> {
    table.column(name).ok_or_else(|| {
        let names = listed(table.columns.iter().map(|column| quoted(&column.name)));
        Error::file(&table.path, format!("there is no column {}; it has {names}", quoted(name)))
    })
}

/// The columns whose cells, put together, are a row's record. Qualtrics splits it among several. Otherwise it is
/// the one column with the most records, since a respondent may type something like one into another.
fn record_columns(table: &Table) -> Vec<&Column> {
    let part = |number: usize| {
        table.column(&format!("askfew_{number}")).or_else(|| table.column(&format!("__js_askfew_{number}")))
    };
    let parts: Vec<_> = (1..).map_while(part).collect();
    if !parts.is_empty() {
        return parts;
    }
    let holds_record =
        |level: &&Level| level.text.starts_with(['{', '[']) && json::mentions_record(level.text.as_bytes());
    let counts = table.columns.iter().map(|column| (column, column.values().filter(holds_record).count()));
    let fullest = counts.filter(|(_, records)| *records > 0).max_by_key(|(_, records)| *records);
    fullest.map(|(column, _)| column).into_iter().collect()
}

/// A column to join.
struct Joined<'a> {
    column: &'a Column,
    /// R writes `NA` for a missing number. Among words it is a value, such as North America.
    is_numeric: bool,
}

impl<'a> Joined<'a> {
    fn new(column: &'a Column) -> Self {
        Self { column, is_numeric: column.answers().all(|level| level.number.is_some()) }
    }

    fn value(&self, row: usize) -> String {
        let cell = self.column.cell(row);
        match (cell.number, &*cell.text) {
            _ if cell.is_declared_missing => String::new(),
            (None, "NaN" | "." | "#N/A") => String::new(),
            (None, "NA") if self.is_numeric => String::new(),
            (None, text) => text.replace('\0', ""),
            (Some(number), text) => match self.column.label(number) {
                Some(label) => label.into(),
                None if text.contains(['.', ',']) => number.to_string(),
                // An id keeps its leading zeros.
                None => text.into(),
            },
        }
    }
}
