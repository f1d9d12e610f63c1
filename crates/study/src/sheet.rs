//! Tables out: CSV, Excel and SPSS.

use crate::error::{InFile, Result};
use crate::folder::write_file;
use arrow_array::builder::{Float64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

/// Units are made in parallel, this many to a task, and only a few tasks' worth are held at a time.
const UNITS_PER_TASK: usize = 128;
const TASKS_PER_WAVE: usize = 16;
const EXCEL_CELL_CHARACTERS: usize = 32_767;

#[derive(Debug, Clone, PartialEq)]
pub enum Cell<'a> {
    Blank,
    Number(f64),
    Text(Cow<'a, str>),
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Blank }
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Number(flag.into())
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Blank, Into::into)
    }
}

/// `cells![a, b]` is a list of cells from values of mixed types.
#[macro_export]
macro_rules! cells {
    ($($value:expr),* $(,)?) => { [$($crate::sheet::Cell::from($value)),*] };
}

#[derive(Debug, Clone, Default)]
pub struct Heading {
    pub name: String,
    pub description: String,
    pub labels: Vec<(f64, String)>,
}

impl Heading {
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into(), labels: Vec::new() }
    }

    pub fn plain(names: &[&str]) -> Vec<Self> {
        names.iter().map(|&name| Self::new(name, "")).collect()
    }
}

type Fill<'a> = Box<dyn Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a>;

/// A table that is made as it is written. `fill` appends the cells of one unit, which is any number of whole rows.
pub struct Sheet<'a> {
    pub headings: Vec<Heading>,
    units: usize,
    fill: Fill<'a>,
}

impl<'a> Sheet<'a> {
    pub fn new(headings: Vec<Heading>, units: usize, fill: impl Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a) -> Self {
        Self { headings, units, fill: Box::new(fill) }
    }

    pub fn of_rows(names: &[&str], rows: Vec<Vec<Cell<'a>>>) -> Self {
        Self::new(Heading::plain(names), rows.len(), move |row, cells| cells.extend_from_slice(&rows[row]))
    }

    /// The extension decides the format: .xlsx, .sav, or else CSV.
    pub fn save(&self, path: &Path) -> Result<()> {
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        // A slip of the keyboard must not replace a study's survey, model, database or exclusions.
        if matches!(extension.as_deref(), Some("toml" | "json" | "jsonl" | "db")) || path.ends_with("exclude.csv") {
            return Err("a table cannot take this name; choose another that ends in .csv, .xlsx or .sav").in_file(path);
        }
        write_file(path, |out| match extension.as_deref() {
            Some("xlsx") => self.excel(out).in_file(path),
            Some("sav") => self.spss(out).in_file(path),
            Some("dta" | "xls" | "ods") => {
                Err("askfew writes .csv, .xlsx and .sav; Stata opens the last with `import spss`").in_file(path)
            }
            _ => self.csv(out).in_file(path),
        })
    }

    /// Hands `take` each task's result in order.
    fn waves<T: Send, E>(
        &self,
        make: impl Fn(Vec<Cell<'a>>) -> T + Sync,
        mut take: impl FnMut(T) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let starts: Vec<_> = (0..self.units).step_by(UNITS_PER_TASK).collect();
        let task = |&start: &usize| {
            let mut cells = Vec::new();
            (start..self.units.min(start + UNITS_PER_TASK)).for_each(|unit| (self.fill)(unit, &mut cells));
            make(cells)
        };
        starts
            .chunks(TASKS_PER_WAVE)
            .try_for_each(|wave| wave.par_iter().map(task).collect::<Vec<_>>().into_iter().try_for_each(&mut take))
    }

    pub fn csv(&self, out: &mut dyn Write) -> csv::Result<()> {
        let text = |cells: Vec<Cell>| {
            let (mut writer, mut digits) = (csv::Writer::from_writer(Vec::new()), ryu::Buffer::new());
            for row in cells.chunks(self.headings.len().max(1)) {
                for cell in row {
                    match cell {
                        Cell::Blank => writer.write_field(""),
                        Cell::Number(number) => writer.write_field(digits.format(*number).trim_end_matches(".0")),
                        Cell::Text(text) => writer.write_field(&*defused(text)),
                    }?;
                }
                writer.write_record(None::<&[u8]>)?;
            }
            writer.into_inner().map_err(|error| csv::Error::from(error.into_error()))
        };
        out.write_all(&text(self.headings.iter().map(|heading| heading.name.as_str().into()).collect())?)?;
        self.waves(text, |bytes| Ok(out.write_all(&bytes?)?))
    }

    fn excel(&self, out: &mut (dyn Write + Send)) -> std::result::Result<(), String> {
        let explain = |error| format!("{error} Excel holds 1,048,576 rows and 16,384 columns; CSV has no such limit");
        let mut workbook = rust_xlsxwriter::Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(explain)?;
        sheet
            .write_row(0, 0, self.headings.iter().map(|heading| &heading.name))
            .and_then(|sheet| sheet.set_freeze_panes(1, 1))
            .map_err(explain)?;
        let mut number = 0;
        let take = |cells: Vec<Cell>| {
            for row in cells.chunks(self.headings.len()) {
                number += 1;
                for (column, cell) in (0..=u16::MAX).zip(row) {
                    match cell {
                        Cell::Blank => continue,
                        Cell::Number(value) => sheet.write_number(number, column, *value),
                        Cell::Text(text) => {
                            sheet.write_string(number, column, &text[..text.floor_char_boundary(EXCEL_CELL_CHARACTERS)])
                        }
                    }?;
                }
            }
            Ok(())
        };
        self.waves(|cells| cells, take).and_then(|()| workbook.save_to_writer(out)).map_err(explain)
    }

    fn spss(&self, out: &mut dyn Write) -> std::result::Result<(), Box<dyn std::error::Error>> {
        // A column is text if any cell is, so the cells are made twice and never all held.
        let (width, mut is_text) = (self.headings.len(), vec![false; self.headings.len()]);
        let mark = |cells: Vec<Cell>| {
            cells.iter().enumerate().for_each(|(place, cell)| is_text[place % width] |= matches!(cell, Cell::Text(_)));
            std::io::Result::Ok(())
        };
        self.waves(|cells| cells, mark)?;
        let mut columns: Vec<_> = is_text.iter().map(|_| (Float64Builder::new(), StringBuilder::new())).collect();
        let append = |cells: Vec<Cell>| {
            for (place, cell) in cells.iter().enumerate() {
                let (numbers, texts) = &mut columns[place % width];
                match (cell, is_text[place % width]) {
                    (Cell::Text(text), _) => texts.append_value(&text[..text.floor_char_boundary(32_767)]),
                    (Cell::Number(number), true) => texts.append_value(number.to_string()),
                    (Cell::Blank, true) => texts.append_value(""),
                    (Cell::Number(number), false) => numbers.append_value(*number),
                    (Cell::Blank, false) => numbers.append_null(),
                }
            }
            std::io::Result::Ok(())
        };
        self.waves(|cells| cells, append)?;

        let (mut about, mut arrays) = (ambers::SpssMetadata::default(), Vec::<(String, ArrayRef)>::new());
        for ((heading, (mut numbers, mut texts)), is_text) in self.headings.iter().zip(columns).zip(is_text) {
            let name =
                spss_name(&heading.name, |name| arrays.iter().any(|(taken, _)| taken.eq_ignore_ascii_case(name)));
            let clip = |text: &str, most: usize| text[..text.floor_char_boundary(most)].to_string();
            about.variable_labels.insert(name.clone(), clip(&heading.description, 255));
            if is_text {
                let longest = texts.offsets_slice().windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
                about.variable_formats.insert(name.clone(), format!("A{}", longest.max(1)));
            } else if !heading.labels.is_empty() {
                let labels =
                    heading.labels.iter().map(|(code, label)| (ambers::Value::Numeric(*code), clip(label, 120)));
                about.variable_value_labels.insert(name.clone(), labels.collect());
            }
            arrays.push((name, if is_text { Arc::new(texts.finish()) } else { Arc::new(numbers.finish()) }));
        }
        let mut bytes = std::io::Cursor::new(Vec::new());
        ambers::write_sav_to_writer(
            &mut bytes,
            &RecordBatch::try_from_iter(arrays)?,
            &about,
            ambers::Compression::Bytecode,
            None,
        )?;
        Ok(out.write_all(bytes.get_ref())?)
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn defused(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && text.parse::<f64>().is_err();
    if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

/// SPSS names start with a letter, hold no punctuation, avoid its keywords and ignore case.
fn spss_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let clean: String = name.chars().take(56).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let is_keyword =
        "all and by eq ge gt le lt ne not or to with".split(' ').any(|word| word.eq_ignore_ascii_case(&clean));
    let stem = if is_keyword || !clean.starts_with(char::is_alphabetic) { format!("v{clean}") } else { clean };
    unique(&stem, is_taken)
}

/// `name`, or the first of `name_2`, `name_3`… that is free.
pub(crate) fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    std::iter::once(name.to_string())
        .chain((2..).map(|count| format!("{name}_{count}")))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}
