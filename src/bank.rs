use crate::covariate::CovariateValue;
use crate::design::{Design, QuestionSettings};
use crate::error::Error;
use crate::likelihood::Normal;
use crate::model::{Item, Model};
use crate::posterior::{Posterior, SiteApproximation};
use crate::prediction::{Prediction, Score};
use crate::selection::{Layout, Outlook};

/// A checked model and design, with all that interviews share worked out once.
#[derive(Debug, Clone)]
pub struct Bank {
    model: Model,
    design: Design,
    pub(crate) layout: Layout,
    pub(crate) opening: Outlook,
    pub(crate) always: Vec<usize>,
}

impl Bank {
    pub fn new(model: Model, mut design: Design) -> Result<Self, Error> {
        if design.terms.is_empty() {
            design.terms = vec![QuestionSettings::default(); model.items.len()];
        }
        let prior = model.validate()?;
        design.validate(model.items.len())?;
        let layout = Layout::new(&model, &design);
        let opening = Outlook::new(&layout, prior);
        let always = (0..model.items.len()).filter(|&item| design.terms[item].always).collect();
        Ok(Self { model, design, layout, opening, always })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn design(&self) -> &Design {
        &self.design
    }

    pub fn items(&self) -> &[Item] {
        &self.model.items
    }

    /// The belief about a respondent with these covariates (in the model's order) and these answers
    /// (item and code), whatever order they came in.
    pub fn posterior(&self, covariates: &[CovariateValue], answers: impl Iterator<Item = (usize, f64)>) -> Posterior {
        self.settle(covariates, answers).0
    }

    /// For each answer, what all the others say of its `η`.
    pub fn without_each(&self, covariates: &[CovariateValue], answers: &[(usize, f64)]) -> Vec<Normal> {
        let (posterior, sites) = self.settle(covariates, answers.iter().copied());
        let cavity = |(&(item, _), site): (&(usize, f64), &SiteApproximation)| {
            site.cavity(posterior.belief(&self.items()[item].loadings))
        };
        answers.iter().zip(&sites[sites.len() - answers.len()..]).map(cavity).collect()
    }

    fn settle(
        &self,
        covariates: &[CovariateValue],
        answers: impl Iterator<Item = (usize, f64)>,
    ) -> (Posterior, Vec<SiteApproximation>) {
        let mut posterior = self.opening.posterior.clone();
        let known = || self.model.covariates.iter().zip(covariates);
        known().for_each(|(covariate, given)| covariate.shift(given, &mut posterior));
        let mut all: Vec<_> = known().filter_map(|(covariate, given)| covariate.answer(given)).collect();
        all.extend(answers.map(|(item, code)| (&self.model.items[item], code)));
        let sites = posterior.settle(&all);
        (posterior, sites)
    }

    /// The posterior, and every question's distribution under it. Answered questions are certain.
    pub fn predict(&self, covariates: &[CovariateValue], answers: &[(usize, f64)]) -> (Posterior, Vec<Prediction>) {
        let posterior = self.posterior(covariates, answers.iter().copied());
        let mut known = vec![None; self.items().len()];
        answers.iter().for_each(|&(item, code)| known[item] = Some(code));
        let predict = |(item, known): (&Item, Option<f64>)| match known {
            Some(code) => item.certain(code),
            None => item.predict(posterior.belief(&item.loadings)),
        };
        let predictions = self.items().iter().zip(known).map(predict).collect();
        (posterior, predictions)
    }

    /// The factor scores, and the score on each of the design's scales.
    pub fn scores(&self, posterior: &Posterior, predictions: &[Prediction]) -> (Vec<Score>, Vec<Score>) {
        let factor = |f: usize| Score { value: posterior.mean[f], se: posterior.covariance[(f, f)].max(0.0).sqrt() };
        let scales = self.design.scales.iter().map(|scale| scale.score(self.items(), posterior, predictions));
        ((0..self.model.rank()).map(factor).collect(), scales.collect())
    }
}
