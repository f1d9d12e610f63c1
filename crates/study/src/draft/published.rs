//! A study from published item parameters, with no pilot.

use super::outline::{Kind, Outline, Question, Scale};
use crate::error::{Error, Result, quoted};
use crate::table::{Column, Table, words};
use askfew_engine::{Bank, Design, Item, Likelihood, Model};

const SLOPES: [&str; 4] = ["a", "slope", "discrimination", "alpha"];
const INTERCEPTS: [&str; 1] = ["d"];
const THRESHOLDS: [&str; 5] = ["b", "cb", "threshold", "difficulty", "beta"];
/// The columns of guessing and slipping parameters, each with the value that means none.
const ASYMPTOTES: [(&str, f64); 3] = [("g", 0.0), ("c", 0.0), ("u", 1.0)];
/// A table of parameters has few other columns: a name, the wording and the like.
const MAX_OTHER_COLUMNS: usize = 6;

/// The columns named `stem`, `stem1`, `stem2`… for any of the stems, in order.
fn family<'a>(table: &'a Table, stems: &[&str]) -> Vec<&'a Column> {
    let number = |column: &Column| {
        let name = words::plain(&column.name).replace(' ', "");
        let is_digits = |rest: &&str| rest.bytes().all(|byte| byte.is_ascii_digit());
        let digits = stems.iter().find_map(|stem| name.strip_prefix(stem).filter(is_digits))?;
        Some(digits.parse::<usize>().unwrap_or(0))
    };
    let mut found: Vec<_> = table.columns.iter().filter(|column| number(column).is_some()).collect();
    found.sort_by_key(|column| number(column));
    found
}

/// Whether the table has a row for each item, and not for each respondent.
pub(super) fn is_parameters(table: &Table) -> bool {
    let slopes = family(table, &SLOPES);
    let offsets = [family(table, &INTERCEPTS), family(table, &THRESHOLDS)].concat();
    if slopes.is_empty() || offsets.is_empty() || table.columns.len() > MAX_OTHER_COLUMNS + slopes.len() + offsets.len()
    {
        return false;
    }
    let names_rows =
        |column: &&Column| column.answers().filter(|level| level.number.is_none()).count() == table.rows.len();
    let Some(names) = table.columns.iter().find(names_rows) else { return false };
    // A pilot may have an id and questions named a and b. But it holds no fractions, and its id is no "item".
    let has_fraction =
        |column: &&Column| column.answers().any(|level| level.number.is_some_and(|number| number.fract() != 0.0));
    let rises = |row: usize| offsets.iter().filter_map(|column| column.cell(row).number).is_sorted_by(|a, b| a < b);
    let falls = |row: usize| offsets.iter().filter_map(|column| column.cell(row).number).is_sorted_by(|a, b| a > b);
    let is_monotone = offsets.len() > 1 && ((0..table.rows.len()).all(rises) || (0..table.rows.len()).all(falls));
    let has_item_heading = words::plain(&names.name).starts_with("item") || names.unfit.is_some();
    let is_all_parameters = table.columns.len() <= 1 + slopes.len() + offsets.len() + ASYMPTOTES.len();
    offsets.iter().any(has_fraction) || is_monotone || (has_item_heading && is_all_parameters && slopes.len() == 1)
}

/// Reads mirt's slopes and intercepts (`a1`…, `d1`…), or one slope with thresholds (`a`, `b1`…), as graded
/// response items on the logit scale with standard normal factors. Answers are coded from `first_code`.
pub(super) fn read(table: &Table, dictionary: Option<&Table>, first_code: i32) -> Result<(Outline, Model)> {
    let parameters = Parameters::find(table)?;
    let named = |names: &[&str]| names.iter().find_map(|name| table.column(name));
    let ids = named(&["id", "item_id", "item", "name"]).unwrap_or(&table.columns[0]);
    let texts = named(&["text", "wording", "stem"]);

    // A dictionary describes columns, so each item gets an empty one.
    let column = |row: usize| {
        let id = ids.cell(row).text.to_string();
        let wording = texts.map(|column| column.cell(row).text.to_string()).filter(|text| !text.is_empty());
        Column { name: id.clone(), id, wording, ..Column::default() }
    };
    let mut described = Table { columns: (0..table.rows.len()).map(column).collect(), ..Table::default() };
    dictionary.map(|dictionary| described.describe(dictionary)).transpose()?;

    let mut outline = Outline::default();
    let mut items = Vec::new();
    for (row, column) in described.columns.iter().enumerate() {
        let (loadings, cutpoints) = parameters.of_row(row)?;
        if cutpoints.is_empty() || !cutpoints.is_sorted_by(|a, b| a < b) || ids.is_blank(row) {
            return Err(table.fault(
                row,
                ids,
                "an item needs a name, and thresholds that rise or intercepts that fall",
            ));
        }
        let codes: Vec<_> = (0..=cutpoints.len() as i32).map(|place| f64::from(first_code + place)).collect();
        let id = outline.new_id(&column.id);
        items.push(Item::new(&id, codes.clone(), loadings, Likelihood::Ordinal { cutpoints }));
        let labels = column.labels.iter().map(|(_, label)| label.as_str().into());
        let labels = if column.labels.len() == codes.len() { labels.collect() } else { Vec::new() };
        outline.questions.push(Question {
            id,
            text: column.wording.as_ref().unwrap_or(&column.name).as_str().into(),
            kind: Kind::Single(Scale { labels, ..Scale::of_codes(codes) }.into()),
            columns: vec![column.id.clone()],
            ..Question::default()
        });
    }
    let model = Model::standard(items);
    Bank::new(model.clone(), Design::default()).map_err(|error| Error::file(&table.path, error))?;
    Ok((outline, model))
}

struct Parameters<'a> {
    table: &'a Table,
    slopes: Vec<&'a Column>,
    /// Thresholds, or else intercepts.
    offsets: Vec<&'a Column>,
    are_thresholds: bool,
}

impl<'a> Parameters<'a> {
    fn find(table: &'a Table) -> Result<Self> {
        let slopes = family(table, &SLOPES);
        let intercepts = family(table, &INTERCEPTS);
        let thresholds = family(table, &THRESHOLDS);
        let refuse = |cause: &str| Err(Error::file(&table.path, cause));
        if intercepts.is_empty() == thresholds.is_empty() {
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
        Ok(Self { table, slopes, are_thresholds: intercepts.is_empty(), offsets: [intercepts, thresholds].concat() })
    }

    fn number(&self, row: usize, column: &Column) -> Result<Option<f64>> {
        match column.cell(row) {
            cell if cell.number.is_some() || column.is_missing(cell) => Ok(cell.number),
            cell => Err(self.table.fault(row, column, format!("{} is not a number", quoted(&cell.text)))),
        }
    }

    /// An item's loadings and cutpoints.
    fn of_row(&self, row: usize) -> Result<(Vec<f64>, Vec<f64>)> {
        for (name, none) in ASYMPTOTES {
            let Some(column) = self.table.column(name) else { continue };
            if self.number(row, column)?.is_some_and(|value| value != none) {
                return Err(self.table.fault(row, column, "askfew's model has no guessing or slipping parameter"));
            }
        }
        let numbers =
            |columns: &[&Column]| columns.iter().map(|column| self.number(row, column)).collect::<Result<Vec<_>>>();
        let loadings: Vec<f64> = numbers(&self.slopes)?.into_iter().map(Option::unwrap_or_default).collect();
        let factor = if self.are_thresholds { loadings[0] } else { -1.0 };
        let cutpoints = numbers(&self.offsets)?.into_iter().flatten().map(|offset| factor * offset).collect();
        Ok((loadings, cutpoints))
    }
}
