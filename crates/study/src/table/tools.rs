//! What particular survey tools put in their exports.

use super::{Column, Level, Table, Unfit};
use crate::counted;
use rustc_hash::FxHashMap;

/// Qualtrics's `Status` codes.
const TEST_STATUSES: [f64; 3] = [1.0, 2.0, 17.0];
const SPAM_STATUSES: [f64; 3] = [8.0, 12.0, 40.0];
const PREVIEW_SPAM_STATUS: f64 = 9.0;

/// What Qualtrics takes a row for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResponseType {
    Real,
    /// A preview, or a generated response.
    Test,
    Spam,
}

impl ResponseType {
    fn of(status: &Level) -> Self {
        let code = status.number.unwrap_or_default();
        let says = |word| status.text.contains(word);
        if TEST_STATUSES.contains(&code) || code == PREVIEW_SPAM_STATUS || says("Preview") || says("Survey Test") {
            Self::Test
        } else if SPAM_STATUSES.contains(&code) || says("Spam") {
            Self::Spam
        } else {
            Self::Real
        }
    }
}

impl Table {
    fn named(&self, names: &[&str]) -> Option<&Column> {
        self.columns.iter().find(|column| column.names().any(|name| names.contains(&name)))
    }

    /// One for each row. Outside Qualtrics every row is real.
    pub(crate) fn response_types(&self) -> Vec<ResponseType> {
        let status = self.named(&["ResponseId", "ResponseID"]).and(self.named(&["Status"]));
        let of_row = |row| status.map_or(ResponseType::Real, |status| ResponseType::of(status.cell(row)));
        (0..self.rows.len()).map(of_row).collect()
    }
}

pub(super) fn drop_tests(table: &mut Table) {
    let keep: Vec<_> = table.response_types().into_iter().map(|kind| kind == ResponseType::Real).collect();
    match keep.iter().filter(|&&is_kept| !is_kept).count() {
        0 => {}
        tests if tests == keep.len() => table.note("every row is a Qualtrics preview or test"),
        tests => {
            table.note(format!("left out {} that Qualtrics marks as preview, test or spam", counted(tests, "row")));
            table.keep_rows(&keep);
        }
    }
}

/// REDCap adds a row for each instance of a repeating form. A record's first instances join its own row, and
/// later ones are left out, so that nobody counts twice.
pub(super) fn fold_repeat_instances(table: &mut Table) {
    let Some(instances) = table.named(&["redcap_repeat_instance", "Repeat Instance"]) else { return };
    let events = table.named(&["redcap_event_name", "Event Name"]);
    let mut first_rows = FxHashMap::default();
    let mut keep = Vec::new();
    let mut moves = Vec::new();
    for row in 0..table.rows.len() {
        let record = (table.columns[0].cells[row], events.map(|events| events.cells[row]));
        let first_row = *first_rows.entry(record).or_insert(row);
        keep.push(row == first_row);
        if row != first_row && instances.cell(row).number.is_none_or(|instance| instance <= 1.0) {
            moves.push((row, first_row));
        }
    }
    let repeats = keep.len() - first_rows.len();
    for column in &mut table.columns {
        for &(from, to) in &moves {
            if column.is_blank(to) {
                column.cells.swap(from, to);
            }
        }
    }
    if repeats > 0 {
        let rows = counted(repeats, "row");
        table.note(format!("folded {rows} of repeating forms into their records, keeping each first instance"));
        table.keep_rows(&keep);
    }
}

pub(super) fn is_import_id(text: &str) -> bool {
    text.contains("\"ImportId\"") || text.contains("'ImportId'")
}

/// Qualtrics's third header row gives each question a QID. Its other columns were not asked.
pub(super) fn read_import_ids(table: &mut Table, row: usize) {
    for column in &mut table.columns {
        let json = column.cell(row).text.replace('\'', "\"");
        let fields: serde_json::Value = serde_json::from_str(&json).unwrap_or_default();
        let Some(id) = fields["ImportId"].as_str() else { continue };
        let id = id.replace('-', "_");
        column.import_id = Some(fields["choiceId"].as_str().map_or(id.clone(), |choice| format!("{id}_{choice}")));
    }
    let is_question = |column: &Column| column.import_id.as_ref().is_some_and(|id| id.contains("QID"));
    if table.columns.iter().any(is_question) {
        for column in &mut table.columns {
            column.is_embedded_data = column.import_id.is_some() && !is_question(column);
        }
    }
}

/// LimeSurvey ends an export with the total time, and then the time on each group and question.
pub(super) fn mark_timings(table: &mut Table) {
    let is_total = |column: &Column| column.name.starts_with("interviewtime") || column.name == "Total time";
    let is_timing = |column: &&mut Column| column.name.contains("Time") || column.name.contains(" time");
    let timings = table.columns.iter_mut().skip_while(|column| !is_total(column)).filter(is_timing);
    timings.for_each(|column| column.unfit = Some(Unfit::Date));
}

/// A column headed "Question [Answer]" or "Question [Row - Answer]", which holds no more than that one answer.
struct AnswerColumn<'a> {
    question: String,
    answer: &'a str,
}

impl<'a> AnswerColumn<'a> {
    fn of(column: &'a Column) -> Option<Self> {
        let (question, under) = column.name.strip_suffix(']')?.split_once(" [")?;
        if column.unfit.is_some() || column.values().count() > 1 {
            return None;
        }
        Some(match under.rsplit_once(" - ") {
            Some((row, answer)) => Self { question: format!("{question} [{row}]"), answer },
            None => Self { question: question.into(), answer: under },
        })
    }
}

/// SurveyMonkey's "expanded" layout has a column for each answer. Those of one question become one column,
/// unless somebody gave two answers.
pub(super) fn condense(table: &mut Table) {
    let question_of = |column: &Column| AnswerColumn::of(column).map(|column| column.question);
    let mut rest = std::mem::take(&mut table.columns).into_iter().peekable();
    while let Some(first) = rest.next() {
        let question = question_of(&first);
        let mut group = vec![first];
        while let Some(next) = rest.next_if(|next| question.is_some() && question_of(next) == question) {
            group.push(next);
        }
        let has_two_answers = |row| group.iter().filter(|column| !column.is_blank(row)).count() > 1;
        match question.filter(|_| group.len() > 1) {
            None => table.columns.extend(group),
            Some(_) if (0..table.rows.len()).any(has_two_answers) => {
                table.columns.extend(group.into_iter().map(|column| Column { is_tick_box: true, ..column }));
            }
            Some(question) => table.columns.push(merged(question, &group)),
        }
    }
}

fn merged(name: String, group: &[Column]) -> Column {
    let level_in = |row| group.iter().position(|column| !column.is_blank(row)).map_or(0, |place| place as u32 + 1);
    let cells: Vec<_> = (0..group[0].cells.len()).map(level_in).collect();
    let answer = |column: &Column| column.values().next().cloned().unwrap_or_default();
    let blank = Level { count: cells.iter().filter(|&&cell| cell == 0).count(), ..Level::default() };
    let levels = std::iter::once(blank).chain(group.iter().map(answer)).collect();
    let label = |column: &Column| Some((answer(column).number?, AnswerColumn::of(column)?.answer.to_string()));
    Column { name, labels: group.iter().filter_map(label).collect(), levels, cells, ..Column::default() }
}
