//! A report as one self-contained HTML page, with no script. The template escapes all text.

mod bars;
mod chart;

pub use bars::{Bars, Palette, Shares};
pub use chart::{Chart, Series};

use crate::survey::Question;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use serde::Serialize;

/// A longer table is folded away.
const OPEN_ROWS: usize = 40;

#[derive(Debug, Default, Serialize)]
pub struct Page {
    /// What kind of report it is.
    pub kind: &'static str,
    pub title: String,
    pub sections: Vec<Section>,
}

#[derive(Debug, Serialize)]
pub struct Section {
    pub heading: String,
    pub blocks: Vec<Block>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "lowercase")]
pub enum Block {
    Lead(String),
    Text(String),
    /// Text to be copied.
    Verbatim(String),
    /// Large figures, each with its caption.
    Figures(Vec<(String, String)>),
    Charts(Vec<Chart>),
    /// Small figures, side by side where there is room.
    Bars(Vec<Bars>),
    /// One figure as wide as the page, with a bar for each of several questions.
    Battery(Bars),
    Table(Table),
}

#[derive(Debug, Default, Serialize)]
pub struct Table {
    /// If set, the table is folded away under these words.
    pub summary: Option<String>,
    /// The name of each colour that its plots use.
    pub legend: Vec<String>,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "lowercase")]
pub enum Entry {
    Text(String),
    Number(String),
    /// A number, with a note under it.
    Noted(String, &'static str),
    /// A name, and the words that go with it.
    Name(String, String),
    Title(Title),
    /// A row by itself, above the rows that are its parts.
    Heading(Title),
    Flag(String),
    /// A number, coloured by a strength from -1 to 1.
    Heat(String, f64),
    /// Marks along a line, and the words at its two ends.
    Marks(Vec<Mark>, [String; 2]),
}

/// What a row is about.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Title {
    pub text: String,
    pub id: String,
    /// In smaller type underneath.
    pub note: String,
    /// Whether it stands under a heading.
    pub is_part: bool,
}

impl Title {
    pub fn of(question: &Question) -> Self {
        Self { text: question.wording(), id: question.id.clone(), ..Self::default() }
    }
}

/// A point and a range, from 0 to 1 along their line. Either may be missing.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Mark {
    pub point: Option<f64>,
    pub range: Option<(f64, f64)>,
    pub colour: usize,
    /// Marks on one lane share a line.
    pub lane: usize,
    pub title: String,
}

impl Mark {
    /// Places `[low, point, high]` on a line between two `ends`. NaN leaves a part out.
    pub fn between((first, last): (f64, f64), values: [f64; 3], title: String) -> Self {
        let place = |value: f64| ((value - first) / (last - first)).clamp(0.0, 1.0);
        let [low, point, high] = values.map(|value| Some(place(value)).filter(|place| place.is_finite()));
        Self { point, range: low.zip(high), title, ..Self::default() }
    }
}

impl Table {
    pub fn new(headings: &[&str], rows: Vec<Vec<Entry>>) -> Self {
        Self { headings: headings.iter().map(|&heading| heading.into()).collect(), rows, ..Self::default() }
    }

    pub fn folded(self, summary: impl Into<String>) -> Self {
        Self { summary: Some(summary.into()), ..self }
    }

    pub fn folded_if_long(self) -> Self {
        let rows = self.rows.len();
        if rows > OPEN_ROWS { self.folded(format!("Show all {} rows", grouped(rows))) } else { self }
    }
}

impl Entry {
    pub fn question(question: &Question) -> Self {
        Self::Title(Title::of(question))
    }

    pub fn decimal(value: f64, places: usize) -> Self {
        Self::Number(decimal(value, places))
    }

    pub fn percent(share: f64) -> Self {
        Self::Number(percent(share))
    }

    pub fn count(count: usize) -> Self {
        Self::Number(grouped(count))
    }
}

impl Page {
    /// Leaves out a section with nothing in it.
    pub fn add(&mut self, heading: impl Into<String>, blocks: Vec<Block>) {
        self.sections.extend((!blocks.is_empty()).then(|| Section { heading: heading.into(), blocks }));
    }

    pub fn html(&self) -> String {
        let mut templates = minijinja::Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        templates.set_syntax(syntax.expect("the delimiters are the usual ones"));
        templates.add_filter("place", |share: f64| format!("{:.1}%", 100.0 * share));
        let context = minijinja::context! { page => Serde(self), style => include_str!("page.css") };
        templates.render_named_str("page.html", include_str!("page.html"), context).expect("the template is sound")
    }
}

pub fn decimal(value: f64, places: usize) -> String {
    let rounded = (value * 10f64.powi(places as i32)).round() / 10f64.powi(places as i32) + 0.0;
    if value.is_finite() { format!("{rounded:.places$}").replace('-', "−") } else { "–".into() }
}

pub fn percent(share: f64) -> String {
    if share.is_finite() { decimal(100.0 * share, 0) + "%" } else { "–".into() }
}

/// 12,345.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// "1 check", "2 checks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
