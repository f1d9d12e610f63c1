//! The workbook's type and colours, and how much room text takes.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder};

const NAVY: u32 = 0x1f_3352;
const INK: u32 = 0x1b_2130;
pub(super) const MUTED: u32 = 0x55_5c6b;
pub(super) const FAINT: u32 = 0x8b_919e;
pub(super) const ACCENT: u32 = 0x24_57d6;
pub(super) const RISE: u32 = 0x00_7a58;
pub(super) const FALL: u32 = 0xc4_332b;
pub(super) const BASE_FILL: u32 = 0xf4_f5f8;
pub(super) const NET_FILL: u32 = 0xe8_eefb;
const RULE: u32 = 0xd9_dde5;

/// Sizes of type, in points.
pub(super) const BODY: f64 = 9.0;
pub(super) const SMALL: f64 = 8.0;
pub(super) const TITLE: f64 = 11.0;

/// Excel refuses a taller row.
const MAX_ROW_POINTS: f64 = 409.0;
/// A generous width for a Latin letter in pixels, and a line's height in points, for each point of type.
const LETTER_PIXELS: f64 = 0.72;
const LINE_POINTS: f64 = 1.3;
const PADDING_POINTS: f64 = 3.0;
const PADDING_PIXELS: f64 = 8.0;
/// From here on letters are as wide as two, as in Chinese.
const FIRST_WIDE_LETTER: char = '\u{2e80}';

pub(super) fn text(size: f64) -> Format {
    let format = Format::new().set_font_name("Arial").set_font_size(size).set_font_color(INK);
    format.set_align(FormatAlign::VerticalCenter).set_text_wrap()
}

pub(super) fn heading(size: f64) -> Format {
    text(size).set_bold().set_font_color(NAVY)
}

/// White on navy, for the heads of columns.
pub(super) fn head() -> Format {
    text(BODY).set_bold().set_font_color(0xff_ffff).set_background_color(NAVY)
}

pub(super) fn centred(format: Format) -> Format {
    format.set_align(FormatAlign::Center)
}

pub(super) fn ruled_below(format: Format) -> Format {
    format.set_border_bottom(FormatBorder::Thin).set_border_bottom_color(RULE)
}

pub(super) fn ruled_left(format: Format) -> Format {
    format.set_border_left(FormatBorder::Thin).set_border_left_color(FAINT)
}

/// The height in points of a row that shows all of `words`. Excel does not fit merged cells by itself.
pub(super) fn height(words: &str, size: f64, pixels: u32) -> f64 {
    let room = ((f64::from(pixels) - PADDING_PIXELS) / (LETTER_PIXELS * size)).max(1.0) as usize;
    let mut lines = 0;
    for paragraph in words.split('\n') {
        lines += 1;
        let mut used = 0;
        for word in paragraph.split(' ') {
            let width: usize = word.chars().map(|letter| 1 + usize::from(letter >= FIRST_WIDE_LETTER)).sum();
            if used > 0 && used + width > room {
                lines += 1;
                used = 0;
            }
            let extra_lines = width.saturating_sub(1) / room;
            lines += extra_lines;
            used += width - extra_lines * room + 1;
        }
    }
    (lines as f64 * LINE_POINTS * size + PADDING_POINTS).ceil().min(MAX_ROW_POINTS)
}
