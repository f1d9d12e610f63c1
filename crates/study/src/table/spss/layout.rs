//! What the reader and the writer of SPSS files share.
//!
//! A file is a header, a dictionary of records, and the rows. A row is a run of 8-byte slots. A number takes one
//! slot, and a text as many as its width needs. A text wider than 255 bytes is stored as several variables,
//! called segments. GNU PSPP's developer's guide describes the format in full.

pub const SLOT: usize = 8;
pub const SYSTEM_MISSING: f64 = f64::MIN;
/// Compression stores a small whole number in one byte, as the number plus this.
pub const BIAS: f64 = 100.0;
/// The width in a variable record that only holds a further slot of the text before it.
pub const CONTINUATION: i32 = -1;
pub const SEGMENT_BYTES: usize = 255;
/// SPSS counts segments as if each held only this much, and leaves the spare room at the end.
const COUNTED_SEGMENT_BYTES: usize = 252;

/// The kinds of record in the dictionary.
pub mod record {
    pub const VARIABLE: i32 = 2;
    pub const VALUE_LABELS: i32 = 3;
    pub const LABELLED_VARIABLES: i32 = 4;
    pub const DOCUMENT: i32 = 6;
    pub const EXTENSION: i32 = 7;
    pub const END: i32 = 999;
}

/// The kinds of extension record.
pub mod extension {
    pub const MACHINE: i32 = 3;
    pub const SPECIAL_NUMBERS: i32 = 4;
    pub const DISPLAY: i32 = 11;
    pub const LONG_NAMES: i32 = 13;
    pub const LONG_WIDTHS: i32 = 14;
    pub const ENCODING: i32 = 20;
    pub const LONG_TEXT_LABELS: i32 = 21;
    pub const LONG_TEXT_MISSING: i32 = 22;
}

/// The bytes of compressed rows that stand for something other than a number.
pub mod code {
    pub const PADDING: u8 = 0;
    pub const END: u8 = 252;
    pub const LITERAL: u8 = 253;
    pub const SPACES: u8 = 254;
    pub const MISSING: u8 = 255;
}

/// The slots that a number, whose width is 0, or one segment of a text takes.
pub fn slots(width: usize) -> usize {
    width.div_ceil(SLOT).max(1)
}

pub fn segment_widths(width: usize) -> impl Iterator<Item = usize> {
    let full = if width > SEGMENT_BYTES { width.div_ceil(COUNTED_SEGMENT_BYTES) - 1 } else { 0 };
    std::iter::repeat_n(SEGMENT_BYTES, full).chain([width - full * COUNTED_SEGMENT_BYTES])
}
