//! The fixed short form: one list of questions for everyone, with a ridge regression for each of the others.
//!
//! Each pick is the question that explains the most of what is left, for the time that it takes. Taking its items
//! out of the cross products is a step of Cholesky's factorisation, which gives the regressions at every length.

use super::centred::{Centred, cross_products};
use super::folds::{Folds, Subject};
use super::metrics::part_of_question;
use super::scales::{Correlation, full_score};
use crate::fit::item_ranges;
use crate::sample::Sample;
use crate::survey::Survey;
use crate::version::unfitted;
use askfew_engine::{Design, Item, Target};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

/// Slopes are shrunk as if this many more respondents had shown no relation.
const RIDGE: f64 = 10.0;
/// More rows than this hardly change an error.
const MAX_SCORED: usize = 4000;

pub struct ShortForm {
    /// The questions that everyone is asked in any case, then the picks in order.
    picks: Vec<Pick>,
    always: usize,
    items: Vec<Item>,
    means: Vec<f64>,
    /// For each item, the respondents over its answers. Blanks count as the mean, and this undoes what they dilute.
    inflation: Vec<f64>,
    /// For each item, its part of its question.
    parts: Vec<f64>,
}

struct Pick {
    question: usize,
    /// One for each item of the question and of its follow-ups.
    predictors: Vec<Predictor>,
}

struct Predictor {
    item: usize,
    /// The root of its sum of squares that earlier predictors leave.
    norm: f64,
    /// Its cross product with every item, once earlier predictors are taken out, over `norm`.
    column: DVector<f64>,
}

impl ShortForm {
    /// Picks up to `length` questions, besides those always asked.
    pub fn fit(survey: &Survey, design: &Design, pilot: &Sample, rows: &[usize], length: usize) -> Self {
        let items: Vec<Item> = survey.items().iter().map(unfitted).collect();
        let Centred { values, means, counts, .. } = Centred::new(&items, pilot, rows);
        let mut left = cross_products(&values);
        let ridges: Vec<f64> = (0..items.len()).map(|item| RIDGE * left[(item, item)] / counts[item] + 1e-9).collect();

        let mut items_brought = vec![Vec::new(); survey.bank.len()];
        let mut parts = Vec::new();
        let mut stakes = Vec::new();
        for (place, range) in item_ranges(survey).into_iter().enumerate() {
            let part = part_of_question(&design.questions[place].coding, range.len());
            parts.resize(range.end, part);
            stakes.resize(range.end, part * design.questions[place].importance);
            items_brought[survey.ancestors_of(&survey.bank[place]).last().copied().unwrap_or(place)].extend(range);
        }
        let inflation = counts.iter().map(|count| values.ncols() as f64 / count).collect();
        let mut form = Self { picks: Vec::new(), always: 0, items, means, inflation, parts };

        let pick = |left: &DMatrix<f64>, question: usize| Pick::new(question, &items_brought[question], left, &ridges);
        let questions = 0..survey.bank.len();
        for question in questions.clone().filter(|&question| design.questions[question].always) {
            form.take(pick(&left, question), &mut left);
            form.always += 1;
        }
        let mut open: Vec<usize> = questions.filter(|&question| design.questions[question].is_open()).collect();
        for _ in 0..length.min(open.len()) {
            let worth = |&question: &usize| {
                let gain = match items_brought[question][..] {
                    // The usual case, which needs no copy of its column.
                    [item] => {
                        let column = &left.as_slice()[item * left.nrows()..][..left.nrows()];
                        form.gain(item, column, design, &stakes) / (column[item].max(0.0) + ridges[item])
                    }
                    _ => {
                        let gain = |one: &Predictor| form.gain(one.item, one.column.as_slice(), design, &stakes);
                        pick(&left, question).predictors.iter().map(gain).sum()
                    }
                };
                gain / design.questions[question].seconds
            };
            let worths: Vec<f64> = open.iter().map(worth).collect();
            let best = (0..open.len()).rev().max_by(|&a, &b| worths[a].total_cmp(&worths[b])).unwrap_or(0);
            form.take(pick(&left, open.remove(best)), &mut left);
        }
        form
    }

    fn take(&mut self, pick: Pick, left: &mut DMatrix<f64>) {
        for Predictor { column, .. } in &pick.predictors {
            left.ger(-1.0, column, column, 1.0);
        }
        self.picks.push(pick);
    }

    /// The squared error that a predictor with this `column` removes, of the questions or of the scales.
    fn gain(&self, predictor: usize, column: &[f64], design: &Design, stakes: &[f64]) -> f64 {
        if design.target == Target::Questions {
            let weights = stakes.iter().zip(&self.inflation).map(|(stake, inflation)| stake * inflation);
            let all = weights.zip(column).map(|(weight, entry)| weight * entry * entry).fold(0.0, f64::algebraic_add);
            return all - stakes[predictor] * (self.inflation[predictor] - 1.0) * column[predictor].powi(2);
        }
        let inflation = |item: usize| if item == predictor { 1.0 } else { self.inflation[item] };
        let on_scale = |keys: &[(usize, f64)]| {
            let weights = keys.iter().map(|&(item, key)| (item, key * self.items[item].half_range()));
            let reach: f64 = weights.clone().map(|(_, weight)| weight.abs()).sum();
            weights.map(|(item, weight)| weight * inflation(item) * column[item]).sum::<f64>() / reach
        };
        design.scales.iter().map(|scale| on_scale(&scale.keys).powi(2)).sum()
    }

    /// In the order of asking, with those always asked first.
    pub fn questions(&self) -> impl Iterator<Item = usize> {
        self.picks.iter().map(|pick| pick.question)
    }

    /// The questions that were picked.
    pub fn picked(&self) -> impl Iterator<Item = usize> {
        self.questions().skip(self.always)
    }

    /// Calls `visit` before any question and after each, with their number and every item's answer or prediction on
    /// [-1, 1].
    fn play(&self, codes: &[f64], mut visit: impl FnMut(usize, &[f64])) {
        let mut fitted = DVector::<f64>::zeros(codes.len());
        let mut is_given = vec![false; codes.len()];
        let mut values = self.means.clone();
        visit(0, &values);
        for (pick, asked) in self.picks.iter().zip(1..) {
            for Predictor { item, norm, column } in pick.predictors.iter().filter(|one| !codes[one.item].is_nan()) {
                let surprise = self.items[*item].scaled(codes[*item]) - self.means[*item] - fitted[*item];
                fitted.axpy(surprise / norm, column, 1.0);
                is_given[*item] = true;
            }
            for (item, value) in values.iter_mut().enumerate() {
                *value = match is_given[item] {
                    true => self.items[item].scaled(codes[item]),
                    false => (self.means[item] + self.inflation[item] * fitted[item]).clamp(-1.0, 1.0),
                };
            }
            visit(asked, &values);
        }
    }

    fn squared_error(&self, codes: &[f64], values: &[f64]) -> f64 {
        let error = |item: usize| self.parts[item] * (self.items[item].scaled(codes[item]) - values[item]).powi(2);
        (0..codes.len()).filter(|&item| !codes[item].is_nan()).map(error).sum()
    }

    /// The share of these rows' squared error that is left after each question.
    pub fn error_left(&self, pilot: &Sample, rows: &[usize]) -> Vec<f64> {
        let mut errors = vec![0.0; self.picks.len() + 1];
        for codes in rows.iter().step_by(rows.len().div_ceil(MAX_SCORED).max(1)).map(|&row| pilot.row(row)) {
            self.play(codes, |asked, values| errors[asked] += self.squared_error(codes, values));
        }
        errors[1..].iter().map(|error| error / errors[0]).collect()
    }
}

impl Pick {
    fn new(question: usize, items: &[usize], left: &DMatrix<f64>, ridges: &[f64]) -> Self {
        let mut predictors: Vec<Predictor> = Vec::new();
        for &item in items {
            let mut column = left.column(item).into_owned();
            for earlier in &predictors {
                column.axpy(-earlier.column[item], &earlier.column, 1.0);
            }
            let norm = (column[item].max(0.0) + ridges[item]).sqrt();
            predictors.push(Predictor { item, norm, column: column / norm });
        }
        Self { question, predictors }
    }
}

/// How the short form does on respondents whom it was not fitted to. Each list has a place for every length from 0.
#[derive(Debug, Clone)]
pub struct ShortFormResults {
    /// The picks of the form that is fitted to the whole pilot.
    pub questions: Vec<usize>,
    /// The share of the information kept.
    pub kept: Vec<f64>,
    /// For each scale, the correlation with the full scale.
    pub correlations: Vec<Vec<f64>>,
}

impl ShortFormResults {
    pub(super) fn new(folds: &Folds, subjects: &[Subject], longest: usize) -> Self {
        let fit = |rows: &Vec<usize>| ShortForm::fit(folds.survey, &folds.design, folds.pilot, rows, longest);
        let forms: Vec<ShortForm> = folds.training.par_iter().map(fit).collect();
        let always = forms[0].always;
        let scales = &folds.design.scales;
        let mut errors = vec![0.0; forms[0].picks.len() + 1];
        let mut correlations = vec![vec![Correlation::default(); scales.len()]; errors.len()];
        for subject in subjects {
            let form = &forms[subject.fold];
            let codes = folds.pilot.row(subject.row);
            form.play(codes, |asked, values| {
                errors[asked] += form.squared_error(codes, values);
                for (scale, correlation) in scales.iter().zip(&mut correlations[asked]) {
                    let score = scale.keys.iter().map(|&(item, key)| key * form.items[item].unscaled(values[item]));
                    correlation.add(score.sum(), full_score(scale, codes));
                }
            });
        }
        Self {
            questions: fit(&folds.rows).picked().collect(),
            kept: errors[always..].iter().map(|error| 1.0 - error / errors[0]).collect(),
            correlations: correlations[always..]
                .iter()
                .map(|all| all.iter().map(Correlation::value).collect())
                .collect(),
        }
    }

    /// The length at which it keeps this share of the information, if it gets there.
    pub fn length_to_keep(&self, share: f64) -> Option<f64> {
        let reached = self.kept.iter().position(|&kept| kept >= share)?;
        let overshoot = |before: usize| (self.kept[reached] - share) / (self.kept[reached] - self.kept[before]);
        Some(reached as f64 - reached.checked_sub(1).map_or(0.0, overshoot))
    }
}
