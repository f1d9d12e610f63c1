//! One step of learning in the field.

use super::{FitSettings, MODEL_FILE, ModelFile, Outcome, Output, Project, version_file};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::fit::{FittedAnswers, Progress};
use crate::learn::{self, Candidate, Learned, Present, Refit, Trial, Verdict};
use crate::notice::{Notice, Subject};
use crate::version::Version;

/// The share of a step's time that goes to judging, and not to the last fit.
const JUDGING: f64 = 0.75;
const GRAFTED: &str = "Questions that were added in the field were then fitted with the others held fixed.";

impl Project {
    /// Replaces the model if one from these interviews predicts held-out checks better. The outputs are the
    /// study's files that have changed, in the order to write them. They also change once, with the same model, if it
    /// reaches maturity without being replaced. `dataset` is this project's, as it now stands.
    pub fn learn(&mut self, dataset: &Dataset, seed: u64, progress: Progress) -> Result<(Outcome<'static>, Refit)> {
        let current = self.current()?;
        let survey = self.survey.clone();
        let trial = Trial::new(&survey, dataset, self.present(&current), &self.unknown(&current));
        let best = trial.best(seed, &|done| progress(JUDGING * done))?;
        let interviews = dataset.cases.iter().filter(|case| case.bank_log().next().is_some()).count();
        let checks = trial.checks();

        let was_young = self.model.as_ref().is_none_or(|model| model.maturity.is_some());
        let maturity = trial.maturity().filter(|_| was_young);

        let verdict = match &best {
            None => Verdict::TooFew,
            Some(best) if best.is_better => Verdict::Better,
            Some(_) => Verdict::NoBetter,
        };
        let mut outcome = Outcome::default();
        let successor = match best.as_ref().filter(|best| best.is_better) {
            Some(best) => {
                let last_fit = |done| progress(JUDGING + (1.0 - JUDGING) * done);
                let mut model = match best.candidate {
                    Candidate::Refit => self.refitted(dataset, seed, &last_fit)?,
                    Candidate::Graft => self.grafted(&trial, &current),
                };
                model.interviews = dataset.cases.len();
                model.learned = Some(Learned { interviews, checks, gain: best.gain });
                Some(model)
            }
            // A young model that no refit beats is still good enough to choose the questions.
            None => self.model.clone().filter(|_| was_young && maturity.is_none()),
        };
        if let Some(mut model) = successor {
            model.maturity = maturity;
            // Interviews may still arrive for the version that this replaces.
            self.archive(&current);
            outcome.outputs.push(Output::bytes(version_file(&current.id), current.json));
            outcome.outputs.push(Output::bytes(MODEL_FILE, model.json()));
            self.model = Some(model);
        }
        let wait = learn::wait(dataset, verdict, self.unknown(&self.current()?).into_iter());
        let refit = Refit { verdict, interviews, checks, gain: best.map(|best| best.gain), wait };
        outcome.notices.push(Notice::info(Subject::Study, refit.to_string()));
        if was_young && maturity.is_none() && self.model.is_some() {
            outcome.notices.push(Notice::info(Subject::Study, "The model now chooses all of the adaptive questions."));
        }
        Ok((outcome, refit))
    }

    fn present(&self, current: &Version) -> Present {
        let Some(model) = &self.model else { return Present::default() };
        let provenance = model.provenance();
        let fitted = model.model.items.iter().filter(|item| current.bank.items().iter().any(|kept| kept.id == item.id));
        Present { interviews: model.interviews, answers: fitted.map(|item| provenance.answers_to(item)).sum() }
    }

    /// The places in the bank of the questions that the model is still to learn. A parent whose follow-up is new is
    /// boosted too, but is no less known for that.
    fn unknown(&self, current: &Version) -> Vec<usize> {
        let settings = &current.bank.design().questions;
        let boosted = || (0..settings.len()).filter(|&question| settings[question].boost.is_some());
        let is_new = |question| current.bank.items()[current.bank.items_of(question)].iter().all(has_no_loadings);
        let has_new_follow_up = |parent| boosted().any(|question| settings[question].parent == Some(parent));
        boosted().filter(|&question| is_new(question) || !has_new_follow_up(question)).collect()
    }

    /// It starts afresh, as the trial's fits do. Starting from a young model, a fit seldom finds the factors it lacks.
    fn refitted(&self, dataset: &Dataset, seed: u64, progress: Progress) -> Result<ModelFile> {
        let mut fitted = self.clone();
        fitted.fit_from(None, FitSettings { pilot: None, interviews: Some(dataset), rank: None, seed }, progress)?;
        Ok(fitted.model.expect("a fit leaves a model"))
    }

    fn grafted(&self, trial: &Trial, current: &Version) -> ModelFile {
        let mut provenance = self.model.as_ref().map(ModelFile::provenance).unwrap_or_default();
        if !provenance.source.contains(GRAFTED) {
            provenance.source = format!("{} {GRAFTED}", provenance.source).trim_start().into();
        }
        for question in self.unknown(current) {
            let items = &current.bank.items()[current.bank.items_of(question)];
            let count = match trial.joining.contains(&question) {
                true => trial.answers_to(question),
                false if items.iter().all(has_no_loadings) => 0,
                false => continue,
            };
            provenance.answers.extend(items.iter().map(|item| (item.id.clone(), FittedAnswers { count, mean: None })));
        }
        let mut model = ModelFile::new(&self.survey, trial.grafted(), provenance);
        self.model.iter().for_each(|old| model.remember_pilot_of(old));
        model
    }
}

fn has_no_loadings(item: &askfew_engine::Item) -> bool {
    item.loadings.iter().all(|&loading| loading == 0.0)
}
