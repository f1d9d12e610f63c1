//! What particular survey tools put in their exports.

use super::{Column, Level, Table};

/// Qualtrics's `Status` codes for previews, generated tests and spam.
const TEST_STATUSES: [f64; 7] = [1.0, 2.0, 8.0, 9.0, 12.0, 17.0, 40.0];

pub(super) fn drop_previews(table: &mut Table) {
    let named = |names: &[&str]| table.columns.iter().find(|column| column.names().any(|name| names.contains(&name)));
    let (Some(status), Some(_)) = (named(&["Status"]), named(&["ResponseId", "ResponseID"])) else { return };
    let is_test = |cell: &Level| {
        cell.number.is_some_and(|code| TEST_STATUSES.contains(&code))
            || ["Preview", "Survey Test", "Spam"].iter().any(|word| cell.text.contains(word))
    };
    let keep: Vec<_> = (0..table.rows.len()).map(|row| !is_test(status.cell(row))).collect();
    match keep.iter().filter(|&&kept| !kept).count() {
        0 => {}
        tests if tests == keep.len() => table.notes.push("every row is a Qualtrics preview or test".into()),
        tests => {
            table.notes.push(format!("left out {tests} Qualtrics previews, tests and spam"));
            table.keep_rows(&keep);
        }
    }
}

/// Qualtrics's third header row gives each question a QID. Its other columns were not asked.
pub(super) fn mark_embedded_data(table: &mut Table, row: usize) {
    let is_question = |column: &Column| column.cell(row).text.contains("QID");
    if table.columns.iter().any(is_question) {
        for column in &mut table.columns {
            column.unasked = column.cells[row] != 0 && !is_question(column);
        }
    }
}

/// LimeSurvey ends an export with the total time, and then the time on each group and question.
pub(super) fn mark_timings(table: &mut Table) {
    let is_total = |column: &Column| column.name.starts_with("interviewtime") || column.name == "Total time";
    let is_timing = |column: &&mut Column| column.name.contains("Time") || column.name.contains(" time");
    let timings = table.columns.iter_mut().skip_while(|column| !is_total(column)).filter(is_timing);
    timings.for_each(|column| column.unfit = Some("a date or duration"));
}

/// The question, or the row of a grid, of a column headed "Question [Answer]" or "Question [Row - Answer]",
/// if the column holds no more than that one answer.
fn expanded(column: &Column) -> Option<(String, &str)> {
    let (question, under) = column.name.strip_suffix(']')?.split_once(" [")?;
    let is_single = column.unfit.is_none() && column.levels[1..].iter().filter(|level| level.count > 0).count() <= 1;
    is_single.then(|| match under.rsplit_once(" - ") {
        Some((row, answer)) => (format!("{question} [{row}]"), answer),
        None => (question.into(), under),
    })
}

/// SurveyMonkey's "expanded" layout has a column for each answer. Those of one question become one column,
/// unless somebody gave two answers.
pub(super) fn condense(table: &mut Table) {
    let question = |column: &Column| expanded(column).map(|(question, _)| question);
    let mut rest = std::mem::take(&mut table.columns).into_iter().peekable();
    while let Some(first) = rest.next() {
        let (name, mut group) = (question(&first), vec![first]);
        while let Some(next) = rest.next_if(|next| name.is_some() && question(next) == name) {
            group.push(next);
        }
        let chosen = |row: usize| (0..group.len()).filter(|&place| group[place].cells[row] != 0).collect::<Vec<_>>();
        let Some(name) = name.filter(|_| group.len() > 1) else {
            table.columns.extend(group);
            continue;
        };
        if (0..table.rows.len()).any(|row| chosen(row).len() > 1) {
            table.columns.extend(group.into_iter().map(|column| Column { unfit: Some(super::TICK_BOX), ..column }));
            continue;
        }
        let cells: Vec<_> =
            (0..table.rows.len()).map(|row| chosen(row).first().map_or(0, |place| *place as u32 + 1)).collect();
        let answer =
            |column: &Column| column.levels[1..].iter().find(|level| level.count > 0).cloned().unwrap_or_default();
        let blank = Level { count: cells.iter().filter(|&&cell| cell == 0).count(), ..Level::default() };
        let levels = std::iter::once(blank).chain(group.iter().map(answer)).collect();
        let label = |column: &Column| Some((answer(column).number?, expanded(column)?.1.to_string()));
        let labels = group.iter().filter_map(label).collect();
        table.columns.push(Column { name, labels, levels, cells, ..Column::default() });
    }
}
