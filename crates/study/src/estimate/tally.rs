//! The estimator. With `a` for answered, `p` the prediction and `π` the chance of a check, an interview
//! scores `a·y` if it was asked, and otherwise `ρ(p + β) + [checked]·(a·y − ρ(p + β))/π`. The topline is the
//! sum of these over the same sum for `a`. The checks give the answer rate `ρ` and the model's drift `β`.
//! One pass finds the topline, and a second the variance of its linearisation.

use super::interval::{Estimate, Spread, Withheld};
use super::readings::{Estimator, Forecast, Role};
use crate::record::Answer;
use crate::survey::{Kind, Question};
use askfew_engine::ScoringKey;
use rayon::prelude::*;

/// Sums are always split this many ways, so that the number of threads changes nothing.
const PARTS: usize = 16;
const MIN_PART: usize = 256;
const MIN_CHECKS: f64 = 20.0;
const MIN_ANSWERS: f64 = 10.0;
const NEARLY_ALL: f64 = 0.9;

#[derive(Debug, Clone, Default)]
pub struct Topline {
    /// The interviews that count towards it.
    pub interviews: usize,
    /// Answers given before the checks, and as checks.
    pub asked: usize,
    pub checks: usize,
    pub withheld: Option<Withheld>,
    /// The estimated share who would give no answer.
    pub no_answer: Option<f64>,
    pub mean: Option<Estimate>,
    /// One for each code, if there is an estimate at all.
    pub shares: Vec<Estimate>,
}

// A question's sums. The first three are counts, and those of checks are weighted by 1/π too.
const INTERVIEWS: usize = 0;
const ANSWERS: usize = 1;
const CHECKS: usize = 2;
const WEIGHT: usize = 3;
const SQUARED_WEIGHT: usize = 4;
const ANSWERED: usize = 5;
const UNASKED: usize = 6;
const CHECKED: usize = 7;
const CHECKED_AND_ANSWERED: usize = 8;
const EXPECTED_CHECKS: usize = 9;
type QuestionSums = [f64; 10];
/// Of answers; of predictions; and over the checks, of predictions, answered ones' predictions, and answers.
type OutcomeSums = [f64; 5];

/// What the first pass finds for one outcome.
#[derive(Debug, Clone, Copy, Default)]
struct Centre {
    value: f64,
    drift: f64,
    rate: f64,
    /// The checks expected over those that came, by weight. Fewer checks each count for more.
    shortfall: f64,
    /// One over the weighted number of answers that the whole subset would have given.
    unit: f64,
}

/// The answer as each of its question's outcomes.
fn values(question: &Question, answer: &Answer) -> impl Iterator<Item = f64> {
    let chosen = move |code: &f64| match answer {
        Answer::Codes(codes) => codes.contains(code),
        _ => answer.code() == Some(*code),
    };
    [answer.code().unwrap_or(0.0)].into_iter().chain(question.codes.iter().map(move |code| chosen(code).into()))
}

fn add<const N: usize>(sums: &mut [f64; N], parts: [f64; N]) {
    sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
}

impl Estimator<'_> {
    /// A topline for each of the dataset's questions, then one for each scale, from interviews and their weights.
    pub fn toplines(&self, cases: &[(usize, f64)]) -> Vec<Topline> {
        let (sums, outcome_sums) = self.totals(cases);
        let mut centres = Vec::new();
        for (question, sums) in sums.iter().enumerate() {
            centres.extend(outcome_sums[self.outcomes(question)].iter().map(|outcome| centre(sums, outcome)));
        }
        let scales = &self.dataset.versions[0].bank.design().scales;
        let (spreads, scale_spreads) = self.spreads(cases, &centres, scales);
        let mut toplines: Vec<_> = (self.dataset.questions.iter().zip(&sums).enumerate())
            .map(|(index, (question, sums))| {
                topline(question, sums, &centres[self.outcomes(index)], &spreads[self.outcomes(index)])
            })
            .collect();
        for (scale, &[sample, model]) in scales.iter().zip(&scale_spreads) {
            toplines.push(scale_topline(scale, &toplines, &sums, [sample, model]));
        }
        toplines
    }

    /// Sums `visit`'s two lists of arrays over the interviews.
    fn fold<const A: usize, const B: usize>(
        &self,
        cases: &[(usize, f64)],
        sizes: (usize, usize),
        visit: impl Fn(f64, &[Role], &Forecast, &mut [[f64; A]], &mut [[f64; B]]) + Sync,
    ) -> (Vec<[f64; A]>, Vec<[f64; B]>) {
        let empty = || (vec![[0.0; A]; sizes.0], vec![[0.0; B]; sizes.1]);
        let part = |cases: &[(usize, f64)]| {
            let (mut sums, mut roles) = (empty(), vec![Role::Out; self.dataset.questions.len()]);
            for &(index, weight) in cases.iter().filter(|case| case.1 > 0.0) {
                let forecast = self.read(index, &mut roles);
                visit(weight, &roles, &forecast, &mut sums.0, &mut sums.1);
            }
            sums
        };
        let parts: Vec<_> = cases.par_chunks(cases.len().div_ceil(PARTS).max(MIN_PART)).map(part).collect();
        parts.into_iter().fold(empty(), |mut total, part| {
            total.0.iter_mut().zip(part.0).for_each(|(sums, parts)| add(sums, parts));
            total.1.iter_mut().zip(part.1).for_each(|(sums, parts)| add(sums, parts));
            total
        })
    }

    fn totals(&self, cases: &[(usize, f64)]) -> (Vec<QuestionSums>, Vec<OutcomeSums>) {
        let questions = &self.dataset.questions;
        self.fold(cases, (questions.len(), self.starts[questions.len()]), |weight, roles, forecast, sums, outcomes| {
            for (index, (role, sums)) in
                roles.iter().zip(sums).enumerate().filter(|(_, (role, _))| !matches!(role, Role::Out))
            {
                let (question, outcomes) = (&questions[index], &mut outcomes[self.outcomes(index)]);
                sums[INTERVIEWS] += 1.0;
                sums[WEIGHT] += weight;
                sums[SQUARED_WEIGHT] += weight * weight;
                if let Role::Asked(answer) = role {
                    if let Some(answer) = answer {
                        sums[ANSWERS] += 1.0;
                        sums[ANSWERED] += weight;
                        outcomes.iter_mut().zip(values(question, answer)).for_each(|(sums, y)| sums[0] += weight * y);
                    }
                    continue;
                }
                let predictions = || forecast.predictions(self.outcomes(index));
                sums[UNASKED] += weight;
                sums[EXPECTED_CHECKS] += forecast.chance(index);
                outcomes.iter_mut().zip(predictions()).for_each(|(sums, p)| sums[1] += weight * p);
                let Role::Checked(answer) = role else { continue };
                let weight = weight / forecast.chance(index);
                sums[CHECKED] += weight;
                outcomes.iter_mut().zip(predictions()).for_each(|(sums, p)| sums[2] += weight * p);
                let Some(answer) = answer else { continue };
                sums[CHECKS] += 1.0;
                sums[CHECKED_AND_ANSWERED] += weight;
                for ((sums, p), y) in outcomes.iter_mut().zip(predictions()).zip(values(question, answer)) {
                    add(sums, [0.0, 0.0, 0.0, weight * p, weight * y]);
                }
            }
        })
    }

    /// For each outcome and then for each scale, its variance by the sample and by the model.
    fn spreads(
        &self,
        cases: &[(usize, f64)],
        centres: &[Centre],
        scales: &[ScoringKey],
    ) -> (Vec<[f64; 2]>, Vec<[f64; 2]>) {
        let questions = &self.dataset.questions;
        self.fold(cases, (centres.len(), scales.len()), |weight, roles, forecast, spreads, scale_spreads| {
            // For each question's mean: the interview's pull on it, its expected pull, and the variance of that.
            let mut pulls = vec![[0.0; 3]; if scales.is_empty() { 0 } else { questions.len() }];
            for (index, role) in roles.iter().enumerate() {
                let (question, range) = (&questions[index], self.outcomes(index));
                let (centres, spreads) = (&centres[range.clone()], &mut spreads[range.clone()]);
                let (unit, rate) = (weight * centres[0].unit, centres[0].rate);
                let mut take = |place: usize, [pull, expected, noise]: [f64; 3]| {
                    add(&mut spreads[place], [pull * pull, expected * expected + noise]);
                    if place == 0 && !scales.is_empty() {
                        pulls[index] = [pull, expected, noise];
                    }
                };
                match role {
                    Role::Out | Role::Asked(None) => {}
                    Role::Asked(Some(answer)) => {
                        for (place, (y, centre)) in values(question, answer).zip(centres).enumerate() {
                            take(place, [unit * (y - centre.value), unit * (y - centre.value), 0.0]);
                        }
                    }
                    Role::Unasked | Role::Checked(_) => {
                        let (odds, variance) =
                            (centres[0].shortfall / forecast.chance(index), forecast.variance(index));
                        let answer = if let Role::Checked(answer) = role { Some(*answer) } else { None };
                        let mut given = answer.flatten().map(|answer| values(question, answer));
                        for (place, (p, centre)) in forecast.predictions(range).zip(centres).enumerate() {
                            let expected = rate * (p + centre.drift - centre.value);
                            let y = given.as_mut().and_then(Iterator::next);
                            let surprise = answer.map_or(0.0, |_| y.map_or(0.0, |y| y - centre.value) - expected);
                            let variance = if place == 0 || variance == 0.0 { variance } else { p * (1.0 - p) };
                            let noise = unit * unit * rate * variance * odds;
                            take(place, [unit * (expected + odds * surprise), unit * expected, noise]);
                        }
                    }
                }
            }
            for (scale, spread) in scales.iter().zip(scale_spreads) {
                let mut sums = [0.0; 3];
                for &(item, key) in &scale.keys {
                    add(&mut sums, [key * pulls[item][0], key * pulls[item][1], key * key * pulls[item][2]]);
                }
                add(spread, [sums[0] * sums[0], sums[1] * sums[1] + sums[2]]);
            }
        })
    }
}

fn centre(sums: &QuestionSums, &[answers, predicted, checked, answered, check_answers]: &OutcomeSums) -> Centre {
    let (rate, drift) = match sums[CHECKS] {
        0.0 => (sums[ANSWERED] / (sums[WEIGHT] - sums[UNASKED]), 0.0),
        _ => (sums[CHECKED_AND_ANSWERED] / sums[CHECKED], (check_answers - answered) / sums[CHECKED_AND_ANSWERED]),
    };
    let correction = if sums[CHECKS] > 0.0 { answered - rate * checked } else { 0.0 };
    let unit = 1.0 / (sums[ANSWERED] + rate * sums[UNASKED]);
    let value = unit * (answers + rate * (predicted + drift * sums[UNASKED]) + correction);
    let shortfall = if sums[CHECKS] > 0.0 { sums[UNASKED] / sums[CHECKED] } else { 1.0 };
    Centre { value, drift, rate, shortfall, unit }
}

/// How far a topline rests on its checks, from the share of respondents who were not asked outright.
fn reliance(unasked: f64) -> f64 {
    if unasked <= 1.0 - NEARLY_ALL { 0.0 } else { (2.0 * unasked).min(1.0) }
}

/// The checks that must be expected for an interval to be trusted.
pub(crate) fn checks_needed(unasked: f64) -> f64 {
    MIN_CHECKS * reliance(unasked)
}

fn withheld(sums: &QuestionSums, rate: f64) -> Option<Withheld> {
    // Unequal weights make interviews count for fewer.
    let efficiency = sums[WEIGHT] * sums[WEIGHT] / (sums[SQUARED_WEIGHT] * sums[INTERVIEWS]);
    let needed = checks_needed(sums[UNASKED] / sums[WEIGHT]);
    // Skips thin the checks, but a few of them should not decide whether there is an interval.
    let expected = efficiency * sums[EXPECTED_CHECKS] * (2.0 * rate).min(1.0);
    if sums[INTERVIEWS] == 0.0 {
        Some(Withheld::NoChance)
    } else if sums[ANSWERS] + sums[CHECKS] == 0.0 {
        Some(Withheld::NoAnswers)
    } else if needed > 0.0 && sums[CHECKS] == 0.0 {
        Some(Withheld::NoChecks)
    } else if needed > 0.0 && (expected < needed || sums[CHECKS] < 2.0) {
        Some(Withheld::FewChecks)
    } else {
        (efficiency * (sums[ANSWERS] + sums[CHECKS]) < MIN_ANSWERS).then_some(Withheld::FewAnswers)
    }
}

fn spread(sums: &QuestionSums, sample: f64, model: f64) -> Spread {
    Spread {
        sample: sample * sums[INTERVIEWS] / (sums[INTERVIEWS] - 1.0),
        model,
        answers: (sums[CHECKS] / reliance(sums[UNASKED] / sums[WEIGHT]).powi(2)).min(sums[ANSWERS] + sums[CHECKS]),
        most: sums[WEIGHT] * sums[WEIGHT] / sums[SQUARED_WEIGHT] * (sums[ANSWERS] + sums[CHECKS]) / sums[INTERVIEWS],
    }
}

fn topline(question: &Question, sums: &QuestionSums, centres: &[Centre], spreads: &[[f64; 2]]) -> Topline {
    let withheld = withheld(sums, centres[0].rate);
    let mut topline = Topline {
        interviews: sums[INTERVIEWS] as usize,
        asked: sums[ANSWERS] as usize,
        checks: sums[CHECKS] as usize,
        withheld,
        ..Topline::default()
    };
    if withheld.is_some_and(Withheld::has_no_estimate) {
        return topline;
    }
    topline.no_answer =
        Some((1.0 - 1.0 / (centres[0].unit * sums[WEIGHT])).max(0.0)).map(|share| (share * 1e9).round() / 1e9);
    let spread = |place: usize| withheld.is_none().then(|| spread(sums, spreads[place][0], spreads[place][1]));
    // The correction can carry a rare answer's share below zero.
    let kept: f64 = centres[1..].iter().map(|centre| centre.value.max(0.0)).sum();
    let total = if question.kind == Kind::Multiple { 1.0 } else { kept };
    let share = |place: usize| Estimate::share(centres[place].value.max(0.0) / total, spread(place));
    topline.shares = (1..centres.len()).map(share).collect();
    topline.mean = match question.codes[..] {
        _ if question.kind == Kind::Multiple => None,
        [first, second] if first < second => Some(topline.shares[1].rescaled(first, second - first)),
        _ => Some(Estimate::mean(centres[0].value, spread(0), &question.span())),
    };
    topline
}

/// The keyed sum of its questions' means. Their checks add up, so it can have an interval when they do not.
fn scale_topline(
    scale: &ScoringKey,
    toplines: &[Topline],
    sums: &[QuestionSums],
    [sample, model]: [f64; 2],
) -> Topline {
    let parts = || scale.keys.iter().map(|&(item, _)| &toplines[item]);
    let mut pooled = [0.0; 10];
    scale.keys.iter().for_each(|&(item, _)| add(&mut pooled, sums[item]));
    let fewest = parts().filter(|part| part.withheld.is_some()).map(|part| part.checks).min();
    let withheld = (parts().filter_map(|part| part.withheld).find(|reason| reason.has_no_estimate()))
        .or(fewest.filter(|&checks| (checks as f64) < MIN_ANSWERS).map(|_| Withheld::FewChecks));
    let value: Option<f64> = scale.keys.iter().map(|&(item, key)| Some(key * toplines[item].mean?.value)).sum();
    let interviews = parts().map(|part| part.interviews).max().unwrap_or(0);
    let spread =
        Spread { sample: sample * interviews as f64 / (interviews as f64 - 1.0), ..spread(&pooled, 0.0, model) };
    Topline {
        interviews,
        asked: pooled[ANSWERS] as usize,
        checks: pooled[CHECKS] as usize,
        withheld,
        mean: value.map(|value| Estimate::unbounded(scale.offset + value, withheld.is_none().then_some(spread))),
        ..Topline::default()
    }
}
