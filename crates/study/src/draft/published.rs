//! A study from published item parameters, with no pilot.

use super::{Plan, Role, Scale, write};
use crate::error::{Error, Result, quoted};
use crate::table::{Column, Table, words};
use askfew_engine::{Bank, Design, Item, Likelihood, Model};

/// The columns named `stem`, `stem1`, `stem2`… for any of the stems, in order.
fn family<'a>(table: &'a Table, stems: &[&str]) -> Vec<&'a Column> {
    let number = |column: &Column| {
        let name = words::plain(&column.name).replace(' ', "");
        let digits = stems
            .iter()
            .find_map(|stem| name.strip_prefix(stem).filter(|rest| rest.bytes().all(|byte| byte.is_ascii_digit())))?;
        Some(digits.parse::<usize>().unwrap_or(0))
    };
    let mut found: Vec<_> = table.columns.iter().filter(|column| number(column).is_some()).collect();
    found.sort_by_key(|column| number(column));
    found
}

const SLOPES: [&str; 4] = ["a", "slope", "discrimination", "alpha"];
const THRESHOLDS: [&str; 5] = ["b", "cb", "threshold", "difficulty", "beta"];

/// Whether the table has a row for each item, and not for each respondent.
pub fn is_parameters(table: &Table) -> bool {
    let is_real =
        |column: &&Column| column.answers().any(|level| level.number.is_some_and(|number| number.fract() != 0.0));
    let names_rows = |column: &Column| {
        column.answers().all(|level| level.number.is_none() && level.count == 1)
            && column.answers().count() == table.rows.len()
    };
    let offsets = [family(table, &["d"]), family(table, &THRESHOLDS)].concat();
    table.columns.iter().any(names_rows)
        && family(table, &SLOPES).iter().any(is_real)
        && offsets.iter().any(is_real)
        && table.columns.len() <= 6 + offsets.len() + family(table, &SLOPES).len()
}

/// Reads mirt's slopes and intercepts (`a1`…, `d1`…), or one slope with thresholds (`a`, `b1`…), as graded
/// response items on the logit scale with standard normal factors. Answers are coded from `first_code`.
pub fn import(table: &Table, dictionary: Option<&Table>, title: &str, first_code: i32) -> Result<(String, Model)> {
    let (slopes, intercepts, thresholds) = (family(table, &SLOPES), family(table, &["d"]), family(table, &THRESHOLDS));
    let refuse = |cause: &str| Err(Error::file(&table.path, cause));
    if slopes.is_empty() || intercepts.is_empty() == thresholds.is_empty() {
        return refuse(
            "parameters need slopes (a, or a1, a2…) and either intercepts (d1, d2…) or thresholds (b1, b2…)",
        );
    }
    if !thresholds.is_empty() && slopes.len() > 1 {
        return refuse("thresholds go with one slope; for several factors give intercepts (d1, d2…), as mirt does");
    }
    if !family(table, &["ak"]).is_empty() || table.column("d0").is_some() {
        return refuse("these are partial credit or nominal parameters; askfew takes the graded response model");
    }
    let named = |names: &[&str]| names.iter().find_map(|name| table.column(name));
    let (ids, texts) =
        (named(&["id", "item_id", "item", "name"]).unwrap_or(&table.columns[0]), named(&["text", "wording", "stem"]));
    let mut questions = Table { path: table.path.clone(), columns: Vec::new(), rows: Vec::new(), notices: Vec::new() };
    let mut items = Vec::new();
    for row in 0..table.rows.len() {
        let read = |column: &&Column| match column.cell(row) {
            cell if cell.number.is_some() || column.is_missing(cell) => Ok(cell.number),
            cell => Err(table.fault(row, column, format!("{} is not a number", quoted(&cell.text)))),
        };
        for (column, plain) in [("g", 0.0), ("c", 0.0), ("u", 1.0)]
            .into_iter()
            .filter_map(|(name, plain)| Some((table.column(name)?, plain)))
        {
            if read(&column)?.is_some_and(|value| value != plain) {
                return Err(table.fault(row, column, "askfew's model has no guessing or slipping parameter"));
            }
        }
        let loadings: Vec<f64> = slopes.iter().map(|column| Ok(read(column)?.unwrap_or(0.0))).collect::<Result<_>>()?;
        let factor = if thresholds.is_empty() { -1.0 } else { loadings[0] };
        let offsets: Vec<_> = intercepts.iter().chain(&thresholds).map(read).collect::<Result<_>>()?;
        let cutpoints: Vec<f64> = offsets.into_iter().flatten().map(|offset| factor * offset).collect();
        if cutpoints.is_empty() || !cutpoints.is_sorted_by(|a, b| a < b) || ids.cells[row] == 0 {
            return Err(table.fault(
                row,
                ids,
                "an item needs a name, and thresholds that rise or intercepts that fall",
            ));
        }
        let (id, codes) = (
            ids.cell(row).text.to_string(),
            (0..=cutpoints.len() as i32).map(|place| f64::from(first_code + place)).collect(),
        );
        items.push(Item::new(&id, codes, loadings, Likelihood::Ordinal { cutpoints }));
        let wording = texts.map(|column| column.cell(row).text.to_string()).filter(|text| !text.is_empty());
        questions.columns.push(Column { name: id.clone(), id, wording, ..Column::default() });
    }
    dictionary.map(|dictionary| questions.describe(dictionary)).transpose()?;
    let plans = questions.columns.iter().zip(&items).map(|(column, item)| {
        let labels = column
            .labels
            .iter()
            .map(|(_, label)| label.clone())
            .filter(|_| column.labels.len() == item.codes.len())
            .collect();
        Plan {
            column,
            role: Role::Choice(Scale { codes: item.codes.clone(), labels, ..Scale::default() }),
            missing: Vec::new(),
        }
    });
    let survey = write::survey(&plans.collect::<Vec<_>>(), title, None);
    let model = Model::standard(items);
    Bank::new(model.clone(), Design::default()).map_err(|error| Error::file(&table.path, error))?;
    Ok((survey, model))
}
