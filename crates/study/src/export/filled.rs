//! An interview with what a model predicts for it.

use super::{Filling, Predictions, Predictor};
use crate::dataset::{Applies, Case, Dataset, Predicted, Seen};
use crate::record::{Answer, Status};
use crate::sheet::Cell;
use crate::survey::Kind;
use askfew_engine::{Coding, Prediction, Score, ScoringKey};

pub(super) const STATUSES: &str = "asked (the respondent's own answer), predicted (never shown; the model's expected \
    value), skipped or broke_off (shown but not answered; the expected value where there is a model), dont_know \
    (blank), not_applicable (blank) or not_shown (blank)";

pub(super) struct Filled<'a> {
    dataset: &'a Dataset,
    case: &'a Case,
    predicted: Option<Predicted>,
}

/// One question of one interview.
pub(super) struct State<'a, 'p> {
    pub status: &'static str,
    pub seen: Option<&'a Seen>,
    /// How its version codes it, and a prediction for each of its items. Only where there is no answer.
    predicted: Option<(&'p Coding, &'p [Prediction])>,
}

impl<'a> Filled<'a> {
    pub fn new(dataset: &'a Dataset, case: &'a Case, filling: Filling) -> Self {
        let predicted = match filling.predictor {
            _ if filling.predictions == Predictions::Omitted => None,
            Predictor::Own => dataset.predict_whole(case),
            Predictor::Newest => dataset.predict_by_newest(case),
        };
        Self { dataset, case, predicted }
    }

    pub fn question(&self, question: usize) -> State<'a, '_> {
        let seen = self.case.seen(question);
        let place_in = |version: usize| Some((version, self.dataset.bank_place(version, question)?));
        let in_model = self.predicted.as_ref().and_then(|predicted| place_in(predicted.version));
        // Whom it applies to is for the respondent's own version to say, if that had it.
        let in_bank = self.case.version.and_then(place_in).or(in_model);
        let applies = match in_bank {
            Some((version, place)) if seen.is_none() => self.dataset.applies(self.case, version, place),
            _ => Applies::Yes,
        };
        let is_gap = seen.is_none_or(|seen| seen.answer.is_none() && seen.status != Status::DontKnow);
        let wanted = in_model.filter(|_| is_gap && applies == Applies::Yes);
        let predicted = self.predicted.as_ref().zip(wanted).map(|(predicted, (version, place))| {
            let bank = &self.dataset.versions[version].bank;
            (bank.coding(place), &predicted.items[bank.items_of(place)])
        });
        // Someone who left early may not have reached the question that decides.
        let is_settled = self.case.bank_log().next().is_some();
        let status = match seen {
            Some(seen) => seen.status.name(),
            None if predicted.is_some() => "predicted",
            None if applies == Applies::No && is_settled => "not_applicable",
            None => "not_shown",
        };
        State { status, seen, predicted }
    }

    pub fn scale_score(&self, scale: &ScoringKey) -> Option<Score> {
        self.dataset.scale_score(self.case, self.predicted.as_ref(), scale)
    }

    pub fn factor_scores(&self) -> Vec<Score> {
        let Some(Predicted { version, posterior, items }) = &self.predicted else { return Vec::new() };
        self.dataset.versions[*version].bank.scores(posterior, items).0
    }

    /// The words of the opt-out that was chosen, as the respondent's version had them.
    pub fn opt_out(&self, seen: &Seen) -> Option<&'a str> {
        let form = self.dataset.form(self.case.version?, seen.question as usize)?;
        Some(form.opt_outs.get(seen.details.as_ref()?.opt_out? as usize)?.first())
    }
}

impl<'a> State<'a, '_> {
    pub fn answer(&self) -> Cell<'a> {
        match self.seen.and_then(|seen| seen.answer.as_ref()) {
            None => Cell::Blank,
            Some(Answer::Code(code)) => Cell::Number(*code),
            Some(Answer::Text(text)) => (**text).into(),
            Some(codes) => codes.to_string().into(),
        }
    }

    /// Of a rating or a number. The codes of an unordered choice have no mean.
    pub fn prediction(&self, kind: &Kind) -> Option<&Prediction> {
        let (coding, items) = self.predicted?;
        (coding.is_direct() && !matches!(kind, Kind::Nominal(_))).then(|| &items[0])
    }

    /// For each option, the chance that it would be chosen or ticked, or its expected place.
    pub fn expected_by_option(&self) -> Option<Vec<f64>> {
        Some(match self.predicted? {
            (Coding::Direct, items) => items[0].shares.clone(),
            (_, items) => items.iter().map(|item| item.mean).collect(),
        })
    }

    pub fn other(&self) -> Option<&'a str> {
        self.seen?.details.as_ref()?.other.as_deref()
    }

    pub fn order_shown(&self) -> Option<String> {
        Some(super::joined(self.seen?.details.as_ref()?.order.as_ref()?))
    }
}
