//! Shares of a whole as stacked bars, under a legend that names each colour.

use super::{Title, percent};
use serde::Serialize;

type Rgb = [u8; 3];

const PALE_BLUE: Rgb = [0xd3, 0xe0, 0xfa];
const DEEP_BLUE: Rgb = [0x17, 0x3f, 0xa3];
const PALE_ORANGE: Rgb = [0xfb, 0xd9, 0xb0];
const DEEP_ORANGE: Rgb = [0xb0, 0x4e, 0x00];
const GREY: Rgb = [0xdd, 0xdf, 0xe4];
/// Those of the charts, and then lighter ones.
const DISTINCT: [Rgb; 12] = [
    [0x24, 0x57, 0xd6],
    [0xf0, 0x9a, 0x2e],
    [0x00, 0x7a, 0x58],
    [0xdd, 0x93, 0xc2],
    [0x7a, 0x5c, 0x2e],
    [0x8f, 0xcf, 0xf2],
    [0xc4, 0x33, 0x2b],
    [0xc9, 0xcd, 0xd6],
    [0x5b, 0x3a, 0x9b],
    [0xf0, 0xe4, 0x42],
    [0x33, 0x39, 0x47],
    [0x9f, 0xdb, 0xb0],
];
/// Below this brightness, from 0 to 255, a colour takes white figures.
const DARK: f64 = 128.0;
/// A narrower part, as a share of the whole track, has no room for its figure.
const MIN_LABELLED_WIDTH: f64 = 0.055;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Palette {
    /// Orange through grey to blue. The bars line up on the middle of the scale.
    Diverging,
    /// Pale to deep.
    Sequential,
    Distinct,
}

impl Palette {
    pub const MAX_DISTINCT: usize = DISTINCT.len();

    fn colour(self, place: usize, count: usize) -> Rgb {
        let side = count / 2;
        // A side with one answer is not given the darkest shade.
        let depth = |step: usize| if side == 1 { 0.75 } else { step as f64 / (side - 1) as f64 };
        match self {
            Self::Distinct => DISTINCT[place % DISTINCT.len()],
            Self::Sequential => mixed(PALE_BLUE, DEEP_BLUE, place as f64 / (count - 1).max(1) as f64),
            Self::Diverging if place < side => mixed(PALE_ORANGE, DEEP_ORANGE, depth(side - 1 - place)),
            Self::Diverging if place >= count - side => mixed(PALE_BLUE, DEEP_BLUE, depth(place + side - count)),
            Self::Diverging => GREY,
        }
    }
}

fn mixed(from: Rgb, to: Rgb, part: f64) -> Rgb {
    [0, 1, 2].map(|channel| ((1.0 - part) * f64::from(from[channel]) + part * f64::from(to[channel])).round() as u8)
}

/// What one bar shows.
pub struct Shares {
    pub title: Title,
    /// One for each label, or none if there is no estimate.
    pub values: Vec<f64>,
    /// Words to go under the bar.
    pub summary: String,
}

#[derive(Debug, Serialize)]
pub struct Bars {
    title: Title,
    pub flag: &'static str,
    legend: Vec<Swatch>,
    /// Where the two sides meet, from 0 to 1 along the track.
    centre: Option<f64>,
    bars: Vec<Bar>,
}

#[derive(Debug, Serialize)]
struct Swatch {
    label: String,
    colour: String,
    is_dark: bool,
}

#[derive(Debug, Serialize)]
struct Bar {
    title: Title,
    /// From 0 to 1 along the track, like the parts' widths.
    start: f64,
    parts: Vec<Part>,
    summary: String,
}

#[derive(Debug, Serialize)]
struct Part {
    width: f64,
    share: String,
    has_room: bool,
}

impl Bars {
    pub fn new(title: Title, labels: Vec<String>, palette: Palette, rows: Vec<Shares>) -> Self {
        let below_centre = |row: &Shares| match palette {
            Palette::Diverging => below_middle(&row.values),
            _ => 0.0,
        };
        let left = rows.iter().map(below_centre).fold(0.0, f64::max);
        let right = rows.iter().map(|row| row.values.iter().sum::<f64>() - below_centre(row)).fold(0.0, f64::max);
        let track = (left + right).max(1.0);
        let bar = |row: Shares| {
            let part = |&share: &f64| {
                let width = share / track;
                Part { width, share: percent(share), has_room: width >= MIN_LABELLED_WIDTH }
            };
            let start = (left - below_centre(&row)) / track;
            Bar { start, parts: row.values.iter().map(part).collect(), title: row.title, summary: row.summary }
        };
        let count = labels.len();
        let swatch = |(place, label)| {
            let [red, green, blue] = palette.colour(place, count);
            let brightness = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
            Swatch { label, colour: format!("#{red:02x}{green:02x}{blue:02x}"), is_dark: brightness < DARK }
        };
        Self {
            title,
            flag: "",
            legend: labels.into_iter().enumerate().map(swatch).collect(),
            centre: (palette == Palette::Diverging).then_some(left / track),
            bars: rows.into_iter().map(bar).collect(),
        }
    }
}

/// The first side's shares, and half of a neutral answer's.
fn below_middle(shares: &[f64]) -> f64 {
    let side = shares.len() / 2;
    let neutral = if shares.len() % 2 == 1 { shares[side] } else { 0.0 };
    shares[..side].iter().sum::<f64>() + neutral / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diverging_bars_meet_at_one_centre_and_stay_on_the_track() {
        let row = |values: [f64; 3]| Shares { title: Title::default(), values: values.into(), summary: String::new() };
        let rows = vec![row([0.6, 0.2, 0.2]), row([0.1, 0.0, 0.9])];
        let bars = Bars::new(Title::default(), vec![String::new(); 3], Palette::Diverging, rows);
        for Bar { start, parts, .. } in &bars.bars {
            assert!((start + parts[0].width + parts[1].width / 2.0 - bars.centre.unwrap()).abs() < 1e-12);
            assert!(*start >= 0.0 && start + parts.iter().map(|part| part.width).sum::<f64>() < 1.0 + 1e-12);
        }
    }
}
