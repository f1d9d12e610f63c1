//! Each interview's survey weight.

use super::raking::{Margin, rake};
use super::{Request, Usable};
use crate::dataset::Dataset;
use crate::error::{Error, Result, listed};
use crate::notice::{Notice, Subject};
use crate::outliers::{are_few, plausible_weights};
use crate::page::{counted, decimal, grouped};
use crate::set_aside::naming;

#[derive(Default)]
pub(crate) struct Weighted {
    /// Indices into the dataset's cases, with their weights.
    pub cases: Vec<(usize, f64)>,
    /// Who was left out, and why.
    pub notes: Vec<Notice>,
    /// As in "raked to sex and age". None if all count alike.
    pub description: Option<String>,
    pub(super) margins: Vec<Margin>,
}

impl Weighted {
    /// A weight that is asked for by name replaces the survey's own weighting.
    pub fn new(dataset: &Dataset, request: &Request) -> Result<Self> {
        let weighting = &dataset.plan.weighting;
        let name = request.weight.as_ref().or(weighting.base.as_ref()).filter(|_| !request.unweighted);
        let mut weighted = match name {
            Some(name) => Self::by(dataset, name)?,
            None => Self { cases: (0..dataset.cases.len()).map(|index| (index, 1.0)).collect(), ..Self::default() },
        };
        if !weighting.targets.is_empty() && request.weight.is_none() && !request.unweighted {
            weighted.rake(dataset)?;
        }
        Ok(weighted)
    }

    /// Only the interviews that count towards every topline are raked, so that each of those meets the targets.
    fn rake(&mut self, dataset: &Dataset) -> Result<()> {
        let weighting = &dataset.plan.weighting;
        let usable = |index: usize| Usable::of(&dataset.cases[index]);
        let broke_off = self.cases.iter().filter(|&&(index, _)| usable(index) == Usable::BrokeOff).count();
        self.cases
            .retain(|&(index, weight)| weight > 0.0 && matches!(usable(index), Usable::Checked | Usable::Unchecked));
        if self.cases.is_empty() {
            return Ok(());
        }
        let indices: Vec<_> = self.cases.iter().map(|&(index, _)| index).collect();
        for (name, targets) in &weighting.targets {
            self.margins.push(Margin::new(dataset, name, targets, &indices, &mut self.notes)?);
        }
        self.notes.extend(rake(&mut self.cases, &self.margins, weighting.min_weight, weighting.max_weight));

        let raked = format!("raked to {}", listed(weighting.targets.keys()));
        let description = self.description.take().map_or(raked.clone(), |base| format!("{base} and {raked}"));
        let weights = || self.cases.iter().map(|&(_, weight)| weight);
        // Kish's design effect, for weights with a mean of 1.
        let design_effect = weights().map(|weight| weight * weight).sum::<f64>() / self.cases.len() as f64;
        let mut text = format!(
            "{} were {description}, with weights from {} to {}. The design effect is {}, so they are worth {}.",
            counted(self.cases.len(), "interview"),
            decimal(weights().fold(f64::INFINITY, f64::min), 2),
            decimal(weights().fold(0.0, f64::max), 2),
            decimal(design_effect, 2),
            grouped((self.cases.len() as f64 / design_effect).round() as usize)
        );
        if broke_off > 0 {
            text += &format!(" The {} that broke off early had no weight, and did not count.", grouped(broke_off));
        }
        self.notes.push(Notice::info(Subject::Setting("weighting.targets".into()), text));
        self.description = Some(description);
        Ok(())
    }

    /// A few weights that are no number, or are out of all proportion, are left out. Many mean the wrong variable.
    fn by(dataset: &Dataset, name: &str) -> Result<Self> {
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
        Ok(Self { cases, notes, description: Some(format!("weighted by {name}")), margins: Vec::new() })
    }
}
