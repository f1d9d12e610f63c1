use crate::answer::Answer;
use crate::coding::Coding;
use crate::covariate::CovariateValue;
use crate::design::{Design, QuestionSettings};
use crate::error::Error;
use crate::item::Item;
use crate::model::Model;
use crate::normal::Normal;
use crate::outlook::{Layout, Outlook};
use crate::posterior::{Posterior, SiteApproximation};
use crate::prediction::Prediction;
use crate::scoring::Score;
use crate::structure::Structure;
use std::ops::Range;

/// A checked model and design, with all that interviews share worked out once.
///
/// Questions are chosen, counted and checked. Items are what the model predicts. Each has its own numbering.
#[derive(Debug, Clone)]
pub struct Bank {
    model: Model,
    design: Design,
    pub(crate) structure: Structure,
    pub(crate) layout: Layout,
    pub(crate) opening: Outlook,
}

impl Bank {
    pub fn new(model: Model, mut design: Design) -> Result<Self, Error> {
        if design.questions.is_empty() {
            design.questions = vec![QuestionSettings::default(); model.items.len()];
        }
        let prior = model.validate()?;
        design.validate(model.items.len())?;
        let structure = Structure::new(&model, &design)?;
        let layout = Layout::new(&model, &design, &structure, &prior);
        let opening = Outlook::new(&layout, prior);
        Ok(Self { model, design, structure, layout, opening })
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

    pub fn question_count(&self) -> usize {
        self.design.questions.len()
    }

    /// The items that stand for a question.
    pub fn items_of(&self, question: usize) -> Range<usize> {
        self.structure.item_ranges[question].clone()
    }

    pub fn question_of(&self, item: usize) -> usize {
        self.structure.question_of[item]
    }

    pub fn coding(&self, question: usize) -> &Coding {
        &self.design.questions[question].coding
    }

    /// The items that an answer to a question settles, each with its code.
    pub fn item_answers(&self, question: usize, answer: Option<&Answer>) -> impl Iterator<Item = (usize, f64)> {
        let mut codes = vec![f64::NAN; self.coding(question).width()];
        self.coding(question).encode(answer, &mut codes);
        self.items_of(question).zip(codes).filter(|(_, code)| !code.is_nan())
    }

    /// The question that must be chosen or drawn for this one to be asked: itself, unless it is a follow-up.
    pub fn root_of(&self, question: usize) -> usize {
        self.design.questions[question].parent.map_or(question, |parent| self.root_of(parent))
    }

    /// The belief about a respondent with these covariates (in the model's order) and these answers
    /// (item and code), whatever order they came in.
    pub fn posterior(&self, covariates: &[CovariateValue], answers: impl Iterator<Item = (usize, f64)>) -> Posterior {
        self.settle(covariates, &self.evidence_in(&answers.collect::<Vec<_>>())).0
    }

    /// For each answer, what all the others say of its `η`.
    pub fn without_each(&self, covariates: &[CovariateValue], answers: &[(usize, f64)]) -> Vec<Normal> {
        let evidence = self.evidence_in(answers);
        let (posterior, sites) = self.settle(covariates, &evidence);
        let mut sites = evidence.iter().zip(&sites[sites.len() - evidence.len()..]).peekable();
        let cavity = |&(item, _): &(usize, f64)| {
            let belief = posterior.belief(&self.items()[item].loadings);
            sites.next_if(|((counted, _), _)| *counted == item).map_or(belief, |(_, site)| site.cavity(belief))
        };
        answers.iter().map(cavity).collect()
    }

    /// The answers less the links of a chain that come after the chosen option, which say nothing more.
    fn evidence_in(&self, answers: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let is_chosen = |item: usize| answers.contains(&(item, 1.0));
        answers.iter().copied().filter(|&(item, _)| self.structure.is_reached(item, is_chosen)).collect()
    }

    fn settle(&self, covariates: &[CovariateValue], evidence: &[(usize, f64)]) -> (Posterior, Vec<SiteApproximation>) {
        let mut posterior = self.opening.posterior.clone();
        let mut answers = Vec::with_capacity(evidence.len());
        for (covariate, value) in self.model.covariates.iter().zip(covariates) {
            covariate.shift(value, &mut posterior);
            answers.extend(covariate.answer(value));
        }
        answers.extend(evidence.iter().map(|&(item, code)| (&self.model.items[item], code)));
        let sites = posterior.settle(&answers);
        (posterior, sites)
    }

    /// The posterior, and every item's distribution under it. Answered items are certain.
    pub fn predict(&self, covariates: &[CovariateValue], answers: &[(usize, f64)]) -> (Posterior, Vec<Prediction>) {
        let posterior = self.settle(covariates, &self.evidence_in(answers)).0;
        let mut predictions = self.predict_all(&posterior);
        for &(item, code) in answers {
            predictions[item] = self.items()[item].certain(code);
        }
        (posterior, predictions)
    }

    /// Every item's distribution, as if none were answered. The items of an unordered choice get the chance that
    /// their option is the one chosen, so their means sum to one.
    pub fn predict_all(&self, posterior: &Posterior) -> Vec<Prediction> {
        let predict = |item: &Item| item.predict(posterior.belief(&item.loadings));
        let mut predictions: Vec<_> = self.items().iter().map(predict).collect();
        for chain in &self.structure.chains {
            let shares = crate::chain::shares(chain.iter().map(|&item| &self.items()[item]), posterior);
            for (&item, share) in chain.iter().zip(shares) {
                predictions[item] = Prediction::of_chance(share);
            }
        }
        predictions
    }

    /// As `predict_all`, for the items of one question.
    pub fn predict_question(&self, question: usize, posterior: &Posterior) -> Vec<Prediction> {
        let range = self.items_of(question);
        let Some(chain) = self.structure.chains.iter().find(|chain| range.contains(&chain[0])) else {
            return self.items()[range].iter().map(|item| item.predict(posterior.belief(&item.loadings))).collect();
        };
        let shares = crate::chain::shares(chain.iter().map(|&item| &self.items()[item]), posterior);
        let mut predictions = vec![Prediction::default(); range.len()];
        chain
            .iter()
            .zip(shares)
            .for_each(|(&item, share)| predictions[item - range.start] = Prediction::of_chance(share));
        predictions
    }

    /// The factor scores, and the score on each of the design's scales.
    pub fn scores(&self, posterior: &Posterior, predictions: &[Prediction]) -> (Vec<Score>, Vec<Score>) {
        let factor = |index: usize| Score {
            value: posterior.mean[index],
            se: posterior.covariance[(index, index)].max(0.0).sqrt(),
        };
        let scales = self.design.scales.iter().map(|scale| scale.score(self.items(), posterior, predictions));
        ((0..self.model.rank()).map(factor).collect(), scales.collect())
    }
}
