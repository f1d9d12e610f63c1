//! Banner tables: every question against the same columns of subgroups, as a workbook to hand to a client.
//!
//! | File | Job |
//! |---|---|
//! | `banner` | The columns, their letters, and which of them are compared |
//! | `crosstab` | One question's figures, bases and tests |
//! | `crowd` | The crowd's ranking, in the same form |
//! | `notes` | The notes on method |
//! | `workbook`, `sheet`, `paging`, `styles` | How it all looks, on screen and on paper |

mod banner;
mod crosstab;
mod crowd;
mod notes;
mod paging;
mod sheet;
mod styles;
mod workbook;

pub use banner::{Banner, Column};
pub use crosstab::{BaseRow, BaseSize, Cell, Crosstab, Row, RowKind};

use crate::crowd::Results;
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::estimate::Toplines;
use notes::Note;

pub struct Tables {
    pub title: String,
    /// The number of respondents, and how they are weighted.
    pub summary: String,
    pub banner: Banner,
    /// One for each question with figures, then each scale, then the crowd's.
    pub crosstabs: Vec<Crosstab>,
    /// What the change is measured from, if anything.
    pub earlier: Option<String>,
    notes: Vec<Note>,
}

impl Tables {
    pub fn new(dataset: &Dataset, toplines: &Toplines, crowd_scales: &[Results]) -> Self {
        let banner = Banner::new(dataset, toplines);
        let mut crosstabs = Crosstab::all(dataset, toplines, &banner);
        crosstabs.extend(crowd_scales.iter().filter_map(|scale| crowd::crosstab(scale, &toplines.groups)));
        Self {
            title: dataset.versions[0].survey.title.first().into(),
            summary: notes::summary(dataset, toplines),
            notes: notes::all(dataset, toplines, crowd_scales),
            earlier: toplines.earlier_name.clone(),
            banner,
            crosstabs,
        }
    }

    /// The bytes of an .xlsx file.
    pub fn workbook(&self) -> Result<Vec<u8>> {
        workbook::write(self).map_err(|error| Error::file("tables.xlsx".as_ref(), crate::sheet::explain(error)))
    }
}
