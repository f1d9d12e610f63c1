//! Tables out: CSV, Excel and SPSS. Each is written a few rows at a time, so memory does not grow with the table.

mod delimited;
mod excel;
mod spss;

pub(crate) use excel::{clipped as clipped_for_excel, explain, undated_workbook};

use crate::error::{Error, Result};
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

/// Units are made in parallel, this many to a task.
const UNITS_PER_TASK: usize = 128;
/// Only this many tasks' cells are held at a time.
const TASKS_AT_ONCE: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Csv,
    Excel,
    Spss,
}

impl Format {
    /// The format that a file's extension asks for: .xlsx, .sav, or else CSV.
    pub fn of(name: &Path) -> Result<Self> {
        let extension = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "xlsx" => Ok(Self::Excel),
            "sav" => Ok(Self::Spss),
            "dta" | "xls" | "ods" => {
                Err(Error::file(name, "askfew writes .csv, .xlsx and .sav; Stata opens the last with `import spss`"))
            }
            _ => Ok(Self::Csv),
        }
    }
}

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

    /// Writes the table as a file's content.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Csv => delimited::write(self, out),
            Format::Excel => excel::write(self, out),
            Format::Spss => spss::write(self, out),
        }
    }

    /// Writes CSV in UTF-8. It has no byte order mark, which R and Python would take for part of the first heading.
    pub fn csv(&self, out: &mut dyn Write) -> io::Result<()> {
        delimited::write(self, out)
    }

    /// The number of cells in a row. At least 1, so that cells can be split into rows.
    fn width(&self) -> usize {
        self.headings.len().max(1)
    }

    /// Makes the cells in batches of whole rows. `convert` runs in parallel, and `take` gets its results in order.
    fn each_batch<T: Send>(
        &self,
        convert: impl Fn(Vec<Cell<'a>>) -> T + Sync,
        mut take: impl FnMut(T) -> io::Result<()>,
    ) -> io::Result<()> {
        let task = |&start: &usize| {
            let mut cells = Vec::new();
            for unit in start..self.units.min(start + UNITS_PER_TASK) {
                (self.fill)(unit, &mut cells);
            }
            convert(cells)
        };
        let starts: Vec<_> = (0..self.units).step_by(UNITS_PER_TASK).collect();
        for starts in starts.chunks(TASKS_AT_ONCE) {
            let batches: Vec<T> = starts.par_iter().map(task).collect();
            batches.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }
}

/// `name`, or the first of `name_2`, `name_3`… that is free.
pub(crate) fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    std::iter::once(name.to_string())
        .chain((2..).map(|count| format!("{name}_{count}")))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Table;

    fn written(sheet: &Sheet, format: Format) -> Vec<u8> {
        let mut bytes = Vec::new();
        sheet.write(format, &mut bytes).unwrap();
        bytes
    }

    fn read_back(sheet: &Sheet, format: Format) -> Table {
        Table::parse(&written(sheet, format), Path::new("table")).unwrap()
    }

    #[test]
    fn spss_keeps_numbers_texts_labels_and_letters() {
        let lengths = [1, 8, 9, 255, 256, 504, 505, 510, 511, 20_000];
        let text = |length: usize| ('a'..='z').cycle().take(length).collect::<String>();
        let numbers = [-100.0, -99.0, 0.0, 0.25, 151.0, 152.0, 1e15];
        let mut headings: Vec<_> = lengths.iter().map(|length| Heading::new(format!("t{length}"), "")).collect();
        headings
            .push(Heading { labels: vec![(0.0, "Нет".into())], ..Heading::new("Качество?", "满意度") });
        let sheet = Sheet::new(headings, numbers.len(), |row, cells| {
            cells.extend(lengths.map(|length| Cell::from((row != 1).then(|| text(length)))));
            cells.push(numbers[row].into());
        });
        let table = read_back(&sheet, Format::Spss);
        for (column, length) in table.columns.iter().zip(lengths) {
            assert_eq!([&*column.cell(0).text, &*column.cell(1).text], [&text(length), ""]);
        }
        let last = table.column("Качество_").unwrap();
        assert_eq!((0..numbers.len()).flat_map(|row| last.cell(row).number).collect::<Vec<_>>(), numbers);
        assert_eq!((last.wording.as_deref(), last.label(0.0)), (Some("满意度"), Some("Нет")));
    }

    /// Rows reach the writer while later ones are still to be made.
    #[test]
    fn no_format_holds_the_whole_table() {
        use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
        struct Counter<'a>(&'a AtomicUsize);
        impl Write for Counter<'_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.0.fetch_add(bytes.len(), Relaxed);
                Ok(bytes.len())
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let rows = 40_000;
        for format in [Format::Csv, Format::Excel, Format::Spss] {
            let (total, before_last_row) = (AtomicUsize::new(0), AtomicUsize::new(0));
            let sheet = Sheet::new(Heading::plain(&["é"]), rows, |row, cells| {
                before_last_row.store(total.load(Relaxed), Relaxed);
                cells.push((row as f64).sqrt().into());
            });
            sheet.write(format, &mut Counter(&total)).unwrap();
            assert!(2 * before_last_row.load(Relaxed) > total.load(Relaxed), "{format:?}");
        }
    }

    #[test]
    fn excel_cuts_a_cell_by_characters() {
        let rows = [20_000, 40_000].map(|length| cells!["語".repeat(length), 1.0].into());
        let table = read_back(&Sheet::of_rows(&["text", "n"], rows.into()), Format::Excel);
        assert_eq!([0, 1].map(|row| table.columns[0].cell(row).text.chars().count()), [20_000, 32_767]);
    }
}
