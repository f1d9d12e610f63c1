use crate::log::Entry;
use serde::{Deserialize, Serialize};

/// The part of a record that changes as the interview goes on. A flow can be rebuilt from it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS), ts(optional_fields))]
pub struct FlowState {
    /// Rises with every change, so that an id and a revision together name one content.
    pub revision: u32,
    #[serde(default)]
    pub finished: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "schema", ts(as = "Option<_>"))]
    pub screened_out: bool,
    /// The full quota for which the respondent was screened out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub over_quota: Option<String>,
    pub log: Vec<Entry>,
    /// The `page` that the respondent has gone back to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<u32>,
    /// Replies that a changed answer took out of the log. Each returns if its question comes up again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", ts(as = "Option<_>"))]
    pub displaced: Vec<Entry>,
    /// The crowd items drawn, kept until the interview ends so that it resumes on the same ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn: Option<Snapshot>,
}

/// The crowd's items, each with its chance of being drawn: `api/crowd` or crowd.json.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct Snapshot {
    pub snapshot: u32,
    pub items: Vec<CrowdItem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct CrowdItem {
    pub id: String,
    pub text: String,
    pub chance: f64,
}
