//! Each interview's survey weight.

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::notice::{Notice, Subject};
use crate::outliers::{are_few, plausible_weights};
use crate::page::counted;
use crate::set_aside::naming;

pub(super) struct Weighted {
    /// Indices into the dataset's cases, with their weights.
    pub cases: Vec<(usize, f64)>,
    /// Who was left out, and why.
    pub notes: Vec<Notice>,
}

impl Weighted {
    pub fn equally(dataset: &Dataset) -> Self {
        Self { cases: (0..dataset.cases.len()).map(|index| (index, 1.0)).collect(), notes: Vec::new() }
    }

    /// A few weights that are no number, or are out of all proportion, are left out. Many mean the wrong variable.
    pub fn by(dataset: &Dataset, name: &str) -> Result<Self> {
        let variable = dataset.variable(name)?;
        let text_of = |index: usize| dataset.value(variable, &dataset.cases[index]);
        let weight_of = |index: usize| Some((index, text_of(index)?.trim().parse().unwrap_or(f64::NAN)));
        let given: Vec<(usize, f64)> = (0..dataset.cases.len()).filter_map(weight_of).collect();

        let malformed: Vec<_> = given.iter().filter(|(_, weight)| !(0.0..f64::INFINITY).contains(weight)).collect();
        if let Some(&&(index, _)) = malformed.first().filter(|_| !are_few(malformed.len(), given.len())) {
            return Err(Error::BadWeight {
                variable: name.into(),
                interview: dataset.cases[index].id.to_string(),
                value: text_of(index).unwrap_or_default().into(),
            });
        }
        let plausible = plausible_weights(given.iter().map(|&(_, weight)| weight));
        let (cases, odd): (Vec<_>, Vec<_>) = given.iter().partition(|(_, weight)| plausible.contains(weight));
        if cases.iter().all(|&(_, weight)| weight == 0.0) {
            return Err(Error::NoWeights { variable: name.into() });
        }

        let mut notes = Vec::new();
        let unweighted = dataset.cases.len() - given.len();
        if unweighted > 0 {
            let text = format!("{} had no weight, and did not count.", counted(unweighted, "interview"));
            notes.push(Notice::info(Subject::Variable(name.into()), text));
        }
        let named = odd.iter().map(|&(index, _)| (&dataset.cases[index], text_of(index).unwrap_or_default().into()));
        notes.extend(naming(named, |list| {
            let interviews = counted(odd.len(), "interview");
            format!(
                "{interviews} had a {name} that is no weight or lies far beyond all others, and did not count: {list}."
            )
        }));
        Ok(Self { cases, notes })
    }
}
