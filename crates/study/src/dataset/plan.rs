//! What survey.toml says of the analysis, and no version holds.

use crate::survey::{Kind, Question, Survey, Weighting};
use rustc_hash::FxHashMap;

/// The words on the two sides of scales that are usually summed up by side.
const SIDES: [[&str; 2]; 12] = [
    ["disagree", "agree"],
    ["dissatisfied", "satisfied"],
    ["unsatisfied", "satisfied"],
    ["disapprove", "approve"],
    ["oppose", "support"],
    ["oppose", "favor"],
    ["oppose", "favour"],
    ["unfavorable", "favorable"],
    ["unfavourable", "favourable"],
    ["unlikely", "likely"],
    ["unimportant", "important"],
    ["negative", "positive"],
];
/// A label with one of these is the middle of its scale, or turns its side round.
const HEDGES: [&str; 4] = ["neither", "nor", "or", "not"];

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub weighting: Weighting,
    /// By question id.
    nets: FxHashMap<String, Vec<Net>>,
}

/// Several answers counted as one.
#[derive(Debug, Clone, PartialEq)]
pub struct Net {
    pub name: String,
    pub codes: Vec<f64>,
    /// Whether the author asked for it. Otherwise it is the usual one for the question's scale.
    pub is_stated: bool,
}

impl Plan {
    pub fn of(survey: &Survey) -> Self {
        let nets = survey.bank.iter().chain(survey.fixed()).map(|question| (question.id.clone(), nets(question)));
        Self { weighting: survey.weighting.clone(), nets: nets.collect() }
    }

    pub fn nets(&self, question: &Question) -> &[Net] {
        self.nets.get(&question.id).map_or(&[], Vec::as_slice)
    }
}

fn nets(question: &Question) -> Vec<Net> {
    let stated =
        |(name, codes): (&String, &Vec<f64>)| Net { name: name.clone(), codes: codes.clone(), is_stated: true };
    match (&question.nets, &question.kind) {
        (Some(nets), _) => nets.iter().map(stated).collect(),
        (None, Kind::Ordinal(_)) => SIDES.iter().find_map(|sides| nets_by_side(question, sides)).unwrap_or_default(),
        (None, _) => Vec::new(),
    }
}

/// A net for each side, if each has two answers or more.
fn nets_by_side(question: &Question, sides: &[&str; 2]) -> Option<Vec<Net>> {
    let is_on = |code: f64, side: &str| {
        let label = question.label(code).to_lowercase();
        let words: Vec<_> = label.split(|c: char| !c.is_alphabetic()).collect();
        words.contains(&side) && !words.iter().any(|word| HEDGES.contains(word))
    };
    let net = |side: &&str| {
        let codes: Vec<f64> = question.codes().iter().copied().filter(|&code| is_on(code, side)).collect();
        let name = format!("Net: {side}");
        (codes.len() >= 2).then_some(Net { name, codes, is_stated: false })
    };
    sides.iter().rev().map(net).collect()
}
