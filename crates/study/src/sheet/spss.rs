//! SPSS system files out, in UTF-8 and with the usual compression. `table::spss` describes the layout.

use super::{Cell, Heading, Sheet, unique};
use crate::table::spss::layout::{self, BIAS, SLOT, SYSTEM_MISSING, code, extension, record};
use rustc_hash::FxHashSet;
use std::io::{self, Write};

const MAX_TEXT_BYTES: usize = 32_767;
/// SPSS allows 64, which leaves room for a suffix that tells like names apart.
const MAX_NAME_BYTES: usize = 56;
const MAX_VARIABLE_LABEL_BYTES: usize = 255;
const MAX_VALUE_LABEL_BYTES: usize = 120;
const KEYWORDS: [&str; 13] = ["all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"];
/// The format F8.2, as its type, width and decimals, a byte each.
const NUMBER_FORMAT: i32 = 5 << 16 | 8 << 8 | 2;
const TEXT_FORMAT_TYPE: i32 = 1 << 16;
const UTF8_CODE_PAGE: i32 = 65_001;
/// No number is longer than this when it has to stand in a column of text.
const NUMBER_AS_TEXT_BYTES: usize = 24;

struct Variable<'a> {
    heading: &'a Heading,
    name: String,
    /// The bytes that a text takes, or 0 for a number.
    width: usize,
}

pub(super) fn write(sheet: &Sheet, out: &mut dyn Write) -> io::Result<()> {
    // The dictionary comes first and states each column's width, so the cells are made twice and never all held.
    let (widths, rows) = measure(sheet)?;
    let mut taken = FxHashSet::default();
    let mut variables = Vec::new();
    for (heading, width) in sheet.headings.iter().zip(widths) {
        let name = unique(&variable_name(&heading.name), |name| taken.contains(&name.to_lowercase()));
        taken.insert(name.to_lowercase());
        variables.push(Variable { heading, name, width });
    }
    out.write_all(&dictionary(&variables, rows))?;

    let mut compressor = Compressor { out, codes: Vec::new(), literals: Vec::new() };
    sheet.each_batch(
        |cells| cells,
        |cells| {
            let mut columns = cells.iter().zip(variables.iter().cycle());
            columns.try_for_each(|(cell, variable)| compressor.cell(cell, variable.width))
        },
    )?;
    compressor.finish()
}

/// Each column's width, and the number of rows. A column is text if any of its cells is.
fn measure(sheet: &Sheet) -> io::Result<(Vec<usize>, usize)> {
    let mut widths = vec![0; sheet.width()];
    let mut has_numbers = vec![false; sheet.width()];
    let mut rows = 0;
    sheet.each_batch(
        |cells| cells,
        |cells| {
            for row in cells.chunks(sheet.width()) {
                rows += 1;
                for (column, cell) in row.iter().enumerate() {
                    match cell {
                        Cell::Text(text) => widths[column] = widths[column].max(text.len().clamp(1, MAX_TEXT_BYTES)),
                        Cell::Number(_) => has_numbers[column] = true,
                        Cell::Blank => {}
                    }
                }
            }
            Ok(())
        },
    )?;
    for (width, has_numbers) in widths.iter_mut().zip(has_numbers) {
        if *width > 0 && has_numbers {
            *width = NUMBER_AS_TEXT_BYTES.max(*width);
        }
    }
    Ok((widths, rows))
}

fn clipped(text: &str, most_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(most_bytes)]
}

/// A name starts with a letter of any alphabet, holds no punctuation and is no keyword.
fn variable_name(heading: &str) -> String {
    let name = clipped(heading, MAX_NAME_BYTES).replace(|character: char| !character.is_alphanumeric(), "_");
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(&name));
    if is_keyword || !name.starts_with(char::is_alphabetic) { format!("v{name}") } else { name }
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn integers(&mut self, values: &[i32]) {
        self.0.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    fn padded(&mut self, text: &str, length: usize) {
        let end = self.0.len() + length;
        self.0.extend(text.as_bytes());
        self.0.resize(end, b' ');
    }

    fn extension(&mut self, subtype: i32, item_bytes: usize, content: &[u8]) {
        if !content.is_empty() {
            self.integers(&[record::EXTENSION, subtype, item_bytes as i32, (content.len() / item_bytes) as i32]);
            self.0.extend(content);
        }
    }

    fn header(&mut self, slots: usize, rows: usize) {
        let layout_code = 2;
        let is_compressed = 1;
        let weight_slot = 0;
        self.padded("$FL2@(#) SPSS DATA FILE askfew", 64);
        self.integers(&[layout_code, slots as i32, is_compressed, weight_slot, i32::try_from(rows).unwrap_or(-1)]);
        self.0.extend(BIAS.to_le_bytes());
        // With a fixed date, the same table always gives the same bytes. The file's label follows, and is blank.
        self.padded("01 Jan 0000:00:00", 84);
    }

    /// A variable record, and one more for each further slot that it takes.
    fn segment(&mut self, short_name: &str, width: usize, label: &str) {
        let format = if width == 0 { NUMBER_FORMAT } else { TEXT_FORMAT_TYPE | (width as i32) << 8 };
        let missing_values = 0;
        self.integers(&[record::VARIABLE, width as i32, (!label.is_empty()).into(), missing_values, format, format]);
        self.padded(short_name, SLOT);
        if !label.is_empty() {
            self.integers(&[label.len() as i32]);
            self.padded(label, label.len().next_multiple_of(4));
        }
        for _ in 1..layout::slots(width) {
            self.integers(&[record::VARIABLE, layout::CONTINUATION, 0, 0, 0, 0]);
            self.padded("", SLOT);
        }
    }

    fn value_labels(&mut self, labels: &[(f64, String)], slot: usize) {
        self.integers(&[record::VALUE_LABELS, labels.len() as i32]);
        for (code, label) in labels {
            let label = clipped(label, MAX_VALUE_LABEL_BYTES);
            self.0.extend(code.to_le_bytes());
            self.0.push(label.len() as u8);
            self.padded(label, (label.len() + 1).next_multiple_of(SLOT) - 1);
        }
        self.integers(&[record::LABELLED_VARIABLES, 1, slot as i32 + 1]);
    }
}

fn dictionary(variables: &[Variable], rows: usize) -> Vec<u8> {
    let mut records = Bytes::default();
    let mut labels = Bytes::default();
    let mut long_names = Vec::new();
    let mut long_widths = String::new();
    let mut slot = 0;
    for variable in variables {
        let short_name = |slot: usize| format!("V{slot}");
        long_names.push(format!("{}={}", short_name(slot), variable.name));
        if variable.width > layout::SEGMENT_BYTES {
            long_widths += &format!("{}={:05}\0\t", short_name(slot), variable.width);
        }
        if variable.width == 0 && !variable.heading.labels.is_empty() {
            labels.value_labels(&variable.heading.labels, slot);
        }
        let mut label = clipped(&variable.heading.description, MAX_VARIABLE_LABEL_BYTES);
        for width in layout::segment_widths(variable.width) {
            records.segment(&short_name(slot), width, std::mem::take(&mut label));
            slot += layout::slots(width);
        }
    }

    let mut machine = Bytes::default();
    // SPSS's version 20.0.0, no particular machine, IEEE numbers, compressed, little-endian.
    machine.integers(&[20, 0, 0, -1, 1, 1, 2, UTF8_CODE_PAGE]);
    let special_numbers = [SYSTEM_MISSING, f64::MAX, SYSTEM_MISSING.next_up()].map(f64::to_le_bytes);

    let mut file = Bytes::default();
    file.header(slot, rows);
    file.0.extend(records.0);
    file.0.extend(labels.0);
    file.extension(extension::MACHINE, 4, &machine.0);
    file.extension(extension::SPECIAL_NUMBERS, SLOT, special_numbers.as_flattened());
    file.extension(extension::LONG_NAMES, 1, long_names.join("\t").as_bytes());
    file.extension(extension::LONG_WIDTHS, 1, long_widths.as_bytes());
    file.extension(extension::ENCODING, 1, b"UTF-8");
    file.integers(&[record::END, 0]);
    file.0
}

/// Writes eight codes, and then the slots that those codes could not stand for.
struct Compressor<'a> {
    out: &'a mut dyn Write,
    codes: Vec<u8>,
    literals: Vec<u8>,
}

impl Compressor<'_> {
    fn cell(&mut self, cell: &Cell, width: usize) -> io::Result<()> {
        match (cell, width) {
            (Cell::Number(number), 0) => self.number(*number),
            (_, 0) => self.code(code::MISSING),
            (Cell::Text(text), _) => self.text(text, width),
            (Cell::Number(number), _) => self.text(ryu::Buffer::new().format(*number).trim_end_matches(".0"), width),
            (Cell::Blank, _) => self.text("", width),
        }
    }

    fn number(&mut self, number: f64) -> io::Result<()> {
        let biased = number + BIAS;
        if number.fract() == 0.0 && (1.0..f64::from(code::END)).contains(&biased) {
            return self.code(biased as u8);
        }
        self.literals.extend(number.to_le_bytes());
        self.code(code::LITERAL)
    }

    fn text(&mut self, text: &str, width: usize) -> io::Result<()> {
        let mut segments = clipped(text, width).as_bytes().chunks(layout::SEGMENT_BYTES);
        for segment_width in layout::segment_widths(width) {
            let mut pieces = segments.next().unwrap_or_default().chunks(SLOT);
            for _ in 0..layout::slots(segment_width) {
                let Some(piece) = pieces.next() else {
                    self.code(code::SPACES)?;
                    continue;
                };
                self.literals.extend(piece);
                self.literals.resize(self.literals.len().next_multiple_of(SLOT), b' ');
                self.code(code::LITERAL)?;
            }
        }
        Ok(())
    }

    fn code(&mut self, code: u8) -> io::Result<()> {
        self.codes.push(code);
        if self.codes.len() == SLOT {
            self.codes.append(&mut self.literals);
            self.out.write_all(&self.codes)?;
            self.codes.clear();
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        while !self.codes.is_empty() {
            self.code(code::PADDING)?;
        }
        Ok(())
    }
}
