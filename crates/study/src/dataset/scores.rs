//! What an interview's own version makes of all its answers.

use super::{Applies, Case, Dataset, Seen};
use crate::version::Version;
use askfew_engine::{Posterior, Prediction, Score, ScoringKey};

pub(crate) struct Predicted {
    pub version: usize,
    pub posterior: Posterior,
    pub items: Vec<Prediction>,
}

impl Dataset {
    /// None if its version had no model, or it never reached the bank.
    pub(crate) fn predict_whole(&self, case: &Case) -> Option<Predicted> {
        let version = case.version.filter(|&version| self.versions[version].is_fitted())?;
        case.bank_log().next()?;
        let (posterior, items) = self.predict(case, version, &case.log);
        Some(Predicted { version, posterior, items })
    }

    /// As `predict_whole`, under the current version's model, whichever version the interview had.
    pub(crate) fn predict_by_newest(&self, case: &Case) -> Option<Predicted> {
        let Version { survey, .. } = &self.versions[0];
        case.version.filter(|_| self.versions[0].is_fitted())?;
        case.bank_log().next()?;
        // A question may have left the bank since.
        let is_offered = |seen: &&Seen| {
            let question = survey.bank.get(seen.question as usize);
            question.is_some_and(|question| seen.is_offered_by(question))
        };
        let log: Vec<_> = case.bank_log().filter(is_offered).cloned().collect();
        let (posterior, items) = self.predict(case, 0, &log);
        Some(Predicted { version: 0, posterior, items })
    }

    /// The score on one of today's `scales`, so that a corrected key reaches every interview. A scale needs no model
    /// if each of its questions was answered.
    pub(crate) fn scale_score(&self, case: &Case, predicted: Option<&Predicted>, scale: &ScoringKey) -> Option<Score> {
        let from_model = |Predicted { version, posterior, items }: &Predicted| {
            let bank = &self.versions[*version].bank;
            let on_item = |&(question, key): &(usize, f64)| {
                let place = self.bank_place(*version, question)?;
                let is_known = bank.coding(place).is_direct() && self.applies(case, *version, place) == Applies::Yes;
                is_known.then(|| (bank.items_of(place).start, key))
            };
            let keys = scale.keys.iter().map(on_item).collect::<Option<_>>()?;
            Some(ScoringKey { id: String::new(), offset: scale.offset, keys }.score(bank.items(), posterior, items))
        };
        let from_answers = || {
            case.version?;
            let terms = scale.keys.iter().map(|&(question, key)| Some(key * case.seen(question)?.code()?));
            Some(Score { value: scale.offset + terms.sum::<Option<f64>>()?, se: 0.0 })
        };
        predicted.and_then(from_model).or_else(from_answers)
    }
}
