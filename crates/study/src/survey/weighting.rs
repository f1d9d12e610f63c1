//! How results are weighted. None of this is published, so it can change at any time without making a new version.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// Pollsters commonly cap a weight at five times the mean, beyond which it adds more noise than it removes bias.
const USUAL_MAX_WEIGHT: f64 = 5.0;

/// How results are weighted, and how the sample was drawn.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Weighting {
    /// For each variable, the population's share at each value, as in sex = { Female = 0.52, Male = 0.48 }.
    pub targets: IndexMap<String, IndexMap<String, f64>>,
    /// The variable that holds each interview's weight before raking.
    pub base: Option<String>,
    /// Raking keeps every weight within these multiples of the mean.
    pub min_weight: f64,
    pub max_weight: f64,
    /// The variable within whose values the sample was drawn separately.
    pub strata: Option<String>,
    /// The variable whose values were drawn whole, such as schools or households.
    pub clusters: Option<String>,
}

impl Default for Weighting {
    fn default() -> Self {
        Self {
            targets: IndexMap::new(),
            base: None,
            min_weight: 0.0,
            max_weight: USUAL_MAX_WEIGHT,
            strata: None,
            clusters: None,
        }
    }
}
