//! The header and dictionary of an SPSS file.

use super::layout::{self, SLOT, extension, record};
use encoding_rs::Encoding;
use rustc_hash::FxHashMap;
use std::io;
use std::rc::Rc;

const DOCUMENT_LINE_BYTES: usize = 80;
/// The types of print format that show a date or a time.
const DATE_FORMATS: [i32; 14] = [20, 21, 22, 23, 24, 25, 28, 29, 30, 38, 39, 40, 41, 26];
const NOMINAL_MEASURE: i32 = 1;
const ORDINAL_MEASURE: i32 = 2;

/// Values and their labels, as they are stored. Many variables may share one set.
type ValueLabels<'a> = Rc<[(&'a [u8], &'a [u8])]>;

#[derive(Default)]
pub struct Variable<'a> {
    pub name: &'a [u8],
    pub label: &'a [u8],
    /// The bytes that a text takes, or 0 for a number.
    pub width: usize,
    pub is_date: bool,
    pub is_nominal: bool,
    pub is_ordinal: bool,
    pub missing_values: Vec<&'a [u8]>,
    pub missing_range: Option<std::ops::RangeInclusive<f64>>,
    pub value_labels: ValueLabels<'a>,
}

pub struct Dictionary<'a> {
    pub variables: Vec<Variable<'a>>,
    pub encoding: &'static Encoding,
    pub is_compressed: bool,
    pub bias: f64,
    /// None if the writer did not know it.
    pub rows: Option<usize>,
}

/// The part of a file that has not been read yet.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

pub fn invalid(cause: &str) -> io::Error {
    io::Error::other(cause)
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, count: usize) -> io::Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| invalid("it ends before its rows begin"))
    }

    /// The first bytes of a field, in little-endian order.
    pub fn in_order<const N: usize>(&self, field: &[u8]) -> [u8; N] {
        let mut bytes = field.first_chunk().copied().unwrap_or([0; N]);
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    pub fn number_in(&self, slot: &[u8]) -> f64 {
        f64::from_le_bytes(self.in_order(slot))
    }

    fn number(&mut self) -> io::Result<f64> {
        self.take(SLOT).map(|slot| self.number_in(slot))
    }

    fn integer(&mut self) -> io::Result<i32> {
        self.take(4).map(|field| i32::from_le_bytes(self.in_order(field)))
    }

    fn count(&mut self) -> io::Result<usize> {
        self.integer()?.try_into().map_err(|_| invalid("a count is negative"))
    }

    fn counted_bytes(&mut self) -> io::Result<&'a [u8]> {
        self.count().and_then(|length| self.take(length))
    }

    /// None for a record that only continues a text.
    fn variable(&mut self) -> io::Result<Option<Variable<'a>>> {
        let width = self.integer()?;
        let has_label = self.integer()? != 0;
        let missing_count = self.integer()?;
        let print_format = self.integer()?;
        let _write_format = self.integer()?;
        let mut variable = Variable {
            name: self.take(SLOT)?.trim_ascii_end(),
            width: width.clamp(0, layout::SEGMENT_BYTES as i32) as usize,
            is_date: width == 0 && DATE_FORMATS.contains(&(print_format >> 16)),
            ..Variable::default()
        };
        if has_label {
            let length = self.count()?;
            variable.label = &self.take(length.next_multiple_of(4))?[..length];
        }
        // A negative count says that the first two values are the ends of a range.
        let mut single_values = missing_count.unsigned_abs();
        if missing_count < 0 {
            variable.missing_range = Some(self.number()?..=self.number()?);
            single_values = single_values.saturating_sub(2);
        }
        for _ in 0..single_values {
            variable.missing_values.push(self.take(SLOT)?);
        }
        Ok((width != layout::CONTINUATION).then_some(variable))
    }

    fn value_labels(&mut self) -> io::Result<ValueLabels<'a>> {
        let count = self.count()?;
        let label = |_| {
            let value = self.take(SLOT)?;
            let length = usize::from(self.take(1)?[0]);
            Ok((value, &self.take((length + 1).next_multiple_of(SLOT) - 1)?[..length]))
        };
        (0..count).map(label).collect()
    }
}

/// Reads up to the first row.
pub fn read<'a>(file: &mut Cursor<'a>) -> io::Result<Dictionary<'a>> {
    let _signature_and_product = file.take(64)?;
    file.is_big_endian = file.take(4)?[0] == 0;
    let _slots = file.integer()?;
    let is_compressed = file.integer()? != 0;
    let _weight_slot = file.integer()?;
    let rows = file.integer()?.try_into().ok();
    let bias = file.number()?;
    let _date_and_label = file.take(84)?;

    // Value labels name their variables by slot.
    let mut slots: Vec<Option<Variable>> = Vec::new();
    let mut extensions = FxHashMap::default();
    let mut last_labels = ValueLabels::default();
    loop {
        match file.integer()? {
            record::VARIABLE => slots.push(file.variable()?),
            record::VALUE_LABELS => last_labels = file.value_labels()?,
            record::LABELLED_VARIABLES => {
                for _ in 0..file.count()? {
                    if let Some(Some(variable)) = slots.get_mut(file.count()?.wrapping_sub(1)) {
                        variable.value_labels = last_labels.clone();
                    }
                }
            }
            record::DOCUMENT => {
                let lines = file.count()?;
                file.take(lines.saturating_mul(DOCUMENT_LINE_BYTES))?;
            }
            record::EXTENSION => {
                let subtype = file.integer()?;
                let length = file.count()?.saturating_mul(file.count()?);
                extensions.insert(subtype, file.take(length)?);
            }
            record::END => break,
            _ => return Err(invalid("its dictionary holds an unknown record")),
        }
    }
    let _padding = file.integer()?;

    let content = |subtype| Cursor { rest: extensions.get(&subtype).copied().unwrap_or_default(), ..*file };
    let mut segments: Vec<_> = slots.into_iter().flatten().collect();
    read_measures(&mut segments, content(extension::DISPLAY))?;
    let mut variables = join_segments(segments, content(extension::LONG_WIDTHS).rest);
    if variables.is_empty() {
        return Err(invalid("it has no variables"));
    }
    let long_names = pairs(content(extension::LONG_NAMES).rest);
    for variable in &mut variables {
        variable.name = long_names.get(variable.name).copied().unwrap_or(variable.name);
    }
    // Some writers get these two records wrong, and the answers can be read without them.
    read_long_text_labels(&mut variables, content(extension::LONG_TEXT_LABELS)).ok();
    read_long_text_missing(&mut variables, content(extension::LONG_TEXT_MISSING)).ok();
    let encoding = encoding(content(extension::ENCODING).rest, content(extension::MACHINE));
    Ok(Dictionary { variables, encoding, is_compressed, bias, rows })
}

/// Reads `SHORT=value` pairs with tabs between them.
fn pairs(content: &[u8]) -> FxHashMap<&[u8], &[u8]> {
    let pairs = content.split(|&byte| byte == b'\t' || byte == 0).filter_map(|pair| {
        let sign = pair.iter().position(|&byte| byte == b'=')?;
        Some((&pair[..sign], &pair[sign + 1..]))
    });
    pairs.collect()
}

fn read_measures(segments: &mut [Variable], mut content: Cursor) -> io::Result<()> {
    let bytes_each = content.rest.len() / segments.len().max(1);
    if bytes_each < 4 {
        return Ok(());
    }
    for segment in segments {
        let measure = content.integer()?;
        segment.is_nominal = measure == NOMINAL_MEASURE;
        segment.is_ordinal = measure == ORDINAL_MEASURE;
        content.take(bytes_each - 4)?;
    }
    Ok(())
}

fn join_segments<'a>(segments: Vec<Variable<'a>>, long_widths: &[u8]) -> Vec<Variable<'a>> {
    let long_widths = pairs(long_widths);
    let mut segments = segments.into_iter();
    let mut variables = Vec::new();
    while let Some(mut variable) = segments.next() {
        let stated = long_widths.get(variable.name).and_then(|digits| str::from_utf8(digits).ok()?.parse::<u16>().ok());
        if let Some(width) = stated.filter(|&width| usize::from(width) > layout::SEGMENT_BYTES) {
            variable.width = width.into();
            segments.nth(layout::segment_widths(variable.width).count() - 2);
        }
        variables.push(variable);
    }
    variables
}

fn read_long_text_labels<'a>(variables: &mut [Variable<'a>], mut content: Cursor<'a>) -> io::Result<()> {
    while !content.rest.is_empty() {
        let name = content.counted_bytes()?;
        let _width = content.integer()?;
        let count = content.count()?;
        let labels = (0..count).map(|_| Ok((content.counted_bytes()?, content.counted_bytes()?)));
        let labels = labels.collect::<io::Result<_>>()?;
        if let Some(variable) = variables.iter_mut().find(|variable| variable.name == name) {
            variable.value_labels = labels;
        }
    }
    Ok(())
}

fn read_long_text_missing<'a>(variables: &mut [Variable<'a>], mut content: Cursor<'a>) -> io::Result<()> {
    while !content.rest.is_empty() {
        let name = content.counted_bytes()?;
        let count = content.take(1)?[0];
        let length = content.count()?;
        let values = (0..count).map(|_| content.take(length)).collect::<io::Result<_>>()?;
        if let Some(variable) = variables.iter_mut().find(|variable| variable.name == name) {
            variable.missing_values = values;
        }
    }
    Ok(())
}

/// Newer files name their encoding. Older ones give a Windows code page, as the last of eight integers.
fn encoding(name: &[u8], mut machine: Cursor) -> &'static Encoding {
    let code_page = machine.take(7 * 4).and_then(|_| machine.integer()).unwrap_or_default();
    let by_code_page = match code_page {
        65_001 => encoding_rs::UTF_8,
        932 => encoding_rs::SHIFT_JIS,
        936 => encoding_rs::GBK,
        949 => encoding_rs::EUC_KR,
        950 => encoding_rs::BIG5,
        _ => Encoding::for_label(format!("windows-{code_page}").as_bytes()).unwrap_or(encoding_rs::WINDOWS_1252),
    };
    Encoding::for_label_no_replacement(name).unwrap_or(by_code_page)
}
