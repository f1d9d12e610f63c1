//! From sums and variances to toplines, with an interval wherever one can be trusted.

use super::interval::{Estimate, Precision, Withheld};
use super::outcomes::Outcome;
use super::readings::Estimator;
use super::sampling::SamplingDesign;
use super::tally::{QuestionSums, Tally};
use super::variance::Variance;
use crate::survey::Kind;
use askfew_engine::ScoringKey;

/// With fewer checks expected, or fewer answers in all, intervals cover too seldom.
const MIN_CHECKS: f64 = 20.0;
const MIN_ANSWERS: f64 = 10.0;
/// Anything less is rounding error.
const MIN_VARIANCE: f64 = 1e-12;
/// A question that this share were asked outright needs no checks.
const NEARLY_ALL: f64 = 0.9;

#[derive(Debug, Clone, Default)]
pub struct Topline {
    /// The interviews that count towards it.
    pub interviews: usize,
    /// Answers given before the checks.
    pub asked: usize,
    /// Answers given as checks.
    pub checks: usize,
    pub withheld: Option<Withheld>,
    /// The estimated share of respondents to whom a bank question applies.
    pub base_share: Option<f64>,
    /// The estimated share of those who would give no answer.
    pub no_answer: Option<f64>,
    pub mean: Option<Estimate>,
    /// For each option, the share who choose it, tick it or rank it first. Empty if there is no estimate.
    pub shares: Vec<Estimate>,
    /// For each option of a ranking, its mean place.
    pub places: Vec<Estimate>,
    /// One for each of the question's nets.
    pub nets: Vec<Estimate>,
    /// Among those who answer or opt out, the share who opt out. The other figures leave them out.
    pub dont_know: Option<Estimate>,
    /// The size of a simple random sample that would be as precise. Zero if there is no interval.
    pub effective_base: f64,
    /// For a scale among everyone, the squared correlation of respondents' scores with the full scale's, by the model.
    pub reliability: Option<f64>,
}

impl Estimator<'_> {
    /// A topline for each of the dataset's questions, then one for each scale, from interviews and their weights.
    pub fn toplines(&self, cases: &[(usize, f64)]) -> Vec<Topline> {
        self.toplines_under(cases, None)
    }

    pub(super) fn toplines_under(&self, cases: &[(usize, f64)], design: Option<&SamplingDesign>) -> Vec<Topline> {
        let scales = &self.dataset.scales();
        let tally = self.tally(cases);
        let variances = self.variances(cases, &tally, scales, design);
        let of_measure = |measure| self.measure_topline(measure, &tally, &variances);
        let mut toplines: Vec<_> = (0..self.dataset.questions.len()).map(of_measure).collect();
        for of_opt_outs in toplines.len()..self.measures.len() {
            toplines[self.measures[of_opt_outs].question].dont_know = of_measure(of_opt_outs).dont_know;
        }
        for (scale, &variance) in scales.iter().zip(&variances[self.outcome_count()..]) {
            toplines.push(scale_topline(scale, &toplines, &tally, variance));
        }
        toplines
    }

    fn measure_topline(&self, index: usize, tally: &Tally, variances: &[Variance]) -> Topline {
        let measure = &self.measures[index];
        let question = &self.dataset.questions[measure.question];
        let sums = &tally.questions[index];
        let mut topline = Topline::counts(sums, sums.withheld());
        if topline.withheld.is_some_and(Withheld::has_no_estimate) {
            return topline;
        }
        topline.base_share = Some(without_rounding_error(sums.base() / sums.weight));
        topline.no_answer = Some(without_rounding_error(1.0 - sums.answering() / sums.base()));

        let outcomes = || measure.outcomes.iter().zip(measure.range.clone());
        // The correction can carry a rare answer's share below zero. The others then shrink to make room.
        let share_at = |at: usize| tally.estimates[at].value.clamp(0.0, 1.0);
        let is_option = |outcome: &Outcome| matches!(outcome, Outcome::Chosen { .. } | Outcome::First { .. });
        let sum_of_shares = outcomes().filter(|(outcome, _)| is_option(outcome)).map(|(_, at)| share_at(at)).sum();
        let whole: f64 = if matches!(question.kind, Kind::Multiple(_)) { 1.0 } else { sum_of_shares };
        for (outcome, at) in outcomes() {
            let precision = topline.withheld.is_none().then(|| sums.precision(variances[at], sums.interviews));
            match outcome {
                Outcome::Value => {
                    topline.mean = Some(Estimate::mean(
                        tally.estimates[at].value,
                        precision,
                        &self.dataset.span(measure.question),
                    ));
                }
                Outcome::Net { options, .. } => {
                    // Where one answer is chosen, a net is the sum of the shares that the table shows.
                    let sum: f64 = options.iter().map(|&option| topline.shares[option].value).sum();
                    let value = if question.is_single() { sum.min(1.0) } else { share_at(at) };
                    topline.nets.push(Estimate::share(value, precision));
                }
                Outcome::OptedOut => topline.dont_know = Some(Estimate::share(share_at(at), precision)),
                Outcome::Place { .. } => {
                    let places = [1.0, question.codes().len() as f64];
                    topline.places.push(Estimate::mean(tally.estimates[at].value, precision, &places));
                }
                Outcome::Chosen { .. } | Outcome::First { .. } => {
                    topline.shares.push(Estimate::share(share_at(at) / whole, precision))
                }
            }
        }
        if topline.withheld.is_none() {
            let size = effective_base(&topline.shares).unwrap_or(sums.weighting_efficiency() * sums.answers());
            // Raking, or chance, can make a figure more precise than its respondents alone would.
            topline.effective_base = size.min(sums.interviews as f64);
        }
        // The mean of two codes is a share in other units, and a share's interval covers better.
        if let (Some(mean), &[first, second]) = (&mut topline.mean, question.codes())
            && first < second
        {
            *mean = topline.shares[1].rescaled(first, second - first);
        }
        topline
    }
}

impl Topline {
    fn counts(sums: &QuestionSums, withheld: Option<Withheld>) -> Self {
        let QuestionSums { interviews, asked_answers, checked_answers, .. } = *sums;
        Self { interviews, asked: asked_answers, checks: checked_answers, withheld, ..Self::default() }
    }
}

/// A share `p` of `n` has the variance `p(1 − p)/(n − 1)`. None if the shares have no variance, as raked ones lack.
fn effective_base(shares: &[Estimate]) -> Option<f64> {
    let binomial: f64 = shares.iter().map(|share| share.value * (1.0 - share.value)).sum();
    let variance: f64 = shares.iter().map(|share| share.se * share.se).sum();
    (variance > MIN_VARIANCE && binomial > 0.0).then(|| 1.0 + binomial / variance)
}

/// So that a share of nobody is printed as 0.
fn without_rounding_error(share: f64) -> f64 {
    (share.max(0.0) * 1e9).round() / 1e9
}

/// How far a topline rests on its checks, from 0 to 1, given the share of respondents who were not asked outright.
fn reliance_on_checks(unasked: f64) -> f64 {
    if unasked <= 1.0 - NEARLY_ALL { 0.0 } else { (2.0 * unasked).min(1.0) }
}

/// The checks that must be expected for an interval to be trusted.
pub(crate) fn checks_needed(unasked: f64) -> f64 {
    MIN_CHECKS * reliance_on_checks(unasked)
}

impl QuestionSums {
    fn answers(&self) -> f64 {
        (self.asked_answers + self.checked_answers) as f64
    }

    /// Kish's effective sample size over the real one. Unequal weights make interviews count for fewer.
    fn weighting_efficiency(&self) -> f64 {
        self.weight * self.weight / (self.squared_weight * self.interviews as f64)
    }

    /// The share of the base that was not asked outright. Until checks show otherwise, it may apply to all the unasked.
    fn unasked_share(&self) -> f64 {
        let unasked = self.unasked * (self.applicable_checks + 1) as f64 / (self.checks + 1) as f64;
        unasked / (unasked + self.asked_applicable)
    }

    fn withheld(&self) -> Option<Withheld> {
        let needed = checks_needed(self.unasked_share());
        // Skips thin the checks, but a few of them should not decide whether there is an interval.
        let answered = (2.0 * self.answer_rate()).min(1.0);
        let expected = self.weighting_efficiency() * self.expected_checks * answered;
        if self.interviews == 0 {
            Some(Withheld::NoChance)
        } else if self.answers() == 0.0 {
            Some(Withheld::NoAnswers)
        } else if needed > 0.0 && !self.has_checks() {
            Some(Withheld::NoChecks)
        } else if needed > 0.0 && (expected < needed || self.checked_answers < 2) {
            Some(Withheld::FewChecks)
        } else {
            (self.weighting_efficiency() * self.answers() < MIN_ANSWERS).then_some(Withheld::FewAnswers)
        }
    }

    fn precision(&self, variance: Variance, interviews: usize) -> Precision {
        let bessel = interviews as f64 / (interviews as f64 - 1.0);
        let reliance = reliance_on_checks(self.unasked_share());
        let supporting_answers = (self.checked_answers as f64 / (reliance * reliance)).min(self.answers());
        let sample = bessel * variance.sample;
        // What the sample misses when its few checks happen to agree.
        let shortfall = (variance.model - sample).max(0.0);
        let design_freedom = variance.design.map_or(f64::INFINITY, |design| design.degrees_of_freedom);
        Precision {
            variance: variance.design.map_or(sample, |design| design.value) + shortfall,
            degrees_of_freedom: (supporting_answers - 1.0).min(design_freedom),
            effective_answers: self.weighting_efficiency() * self.answers(),
        }
    }
}

/// The keyed sum of its questions' means. Their checks add up, so it can have an interval when they do not.
fn scale_topline(scale: &ScoringKey, toplines: &[Topline], tally: &Tally, variance: Variance) -> Topline {
    let parts = || scale.keys.iter().map(|&(question, _)| &toplines[question]);
    let mut pooled = QuestionSums::default();
    scale.keys.iter().for_each(|&(question, _)| pooled += tally.questions[question]);
    let no_estimate = parts().filter_map(|part| part.withheld).find(|reason| reason.has_no_estimate());
    let has_thin_part = parts().any(|part| part.withheld.is_some() && (part.checks as f64) < MIN_ANSWERS);
    let withheld = no_estimate.or(has_thin_part.then_some(Withheld::FewChecks));

    let interviews = parts().map(|part| part.interviews).max().unwrap_or(0);
    let precision = withheld.is_none().then(|| pooled.precision(variance, interviews));
    let sum: Option<f64> = scale.keys.iter().map(|&(question, key)| Some(key * toplines[question].mean?.value)).sum();
    let mean = sum.map(|sum| Estimate::unbounded(scale.offset + sum, precision));
    Topline { interviews, mean, ..Topline::counts(&pooled, withheld) }
}
