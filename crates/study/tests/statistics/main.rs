//! The statistics against known truth. `real` measures them on public data sets, and runs only when asked.

mod banner_tables;
mod design_report;
mod edits;
mod fitting;
mod imputation;
mod kinds;
mod learning;
mod odd_records;
mod order_effects;
mod real;
mod support;
mod toplines;
mod weighting;
