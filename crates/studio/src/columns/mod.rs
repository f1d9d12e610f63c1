//! The pilot's columns: what each is taken for, and corrections. survey.toml alone says what a column is, so a
//! correction is an edit of it.

mod answers;
mod correct;
mod correction;
mod entries;
mod usage;
mod view;

pub(crate) use correct::{Corrected, correct};
pub(crate) use correction::Correct;
pub(crate) use usage::columns_of;
pub(crate) use view::{Columns, columns};
