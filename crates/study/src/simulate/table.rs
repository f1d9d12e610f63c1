//! The design report's numbers as one long table.

use super::{Errors, Simulation};
use crate::cells;
use crate::sheet::{Cell, Sheet};
use crate::survey::Survey;

/// What a number is about. The parts that do not apply stay blank.
#[derive(Clone, Copy, Default)]
struct About<'a> {
    table: &'a str,
    strategy: Option<&'a str>,
    question: Option<&'a str>,
    length: Option<usize>,
    checks: Option<usize>,
}

impl Simulation {
    pub fn sheet(&self, survey: &Survey) -> Sheet<'static> {
        let mut rows: Vec<Vec<Cell>> = Vec::new();
        let mut add = |About { table, strategy, question, length, checks }: About, values: &[(&str, f64)]| {
            let row = |&(measure, value): &(&str, f64)| {
                cells![
                    table.to_string(),
                    strategy.map(String::from),
                    question.map(String::from),
                    length,
                    checks,
                    measure.to_string(),
                    value
                ]
                .into()
            };
            rows.extend(values.iter().map(row));
        };
        let of = |table| About { table, ..About::default() };
        let advice = &self.advice;
        let length = Some(self.chosen.length);
        let own = self.curves[0].strategy;
        add(
            About { length, checks: Some(advice.checks), ..of("recommendation") },
            &[
                ("information_kept", self.chosen.share),
                ("respondents", self.settings.respondents as f64),
                ("margin", 100.0 * advice.precision.margin),
                ("share_with_interval", advice.precision.with_interval),
                ("margin_of_random_split", 100.0 * advice.split_margin),
                ("length_of_random_split", advice.split_length as f64),
                ("margin_of_whole_questionnaire", 100.0 * advice.best_margin),
                ("calibration_error", self.calibration.error()),
            ],
        );
        for point in &self.kept {
            let under = |strategy| About { strategy: Some(strategy), length: Some(point.length), ..of("information") };
            add(under(own), &[("information_kept", point.share), ("squared_error", point.error)]);
            add(under("random"), &[("information_kept", point.share_at_random)]);
        }
        for curve in &self.curves {
            for (length, errors) in &curve.points {
                let subject = About { strategy: Some(curve.strategy), length: Some(*length), ..of("error") };
                add(subject, &named(errors));
                add(subject, &[("length_at_random", self.needed_at_random(errors.squared()).unwrap_or(f64::NAN))]);
            }
        }
        for (question, result) in survey.bank.iter().zip(&self.questions) {
            let about = |table| About { question: Some(&question.id), length, ..of(table) };
            for (strategy, errors) in
                [("no_answers", &result.given_none), (own, &result.given_survey), ("all_answers", &result.given_all)]
            {
                add(About { strategy: Some(strategy), ..about("question") }, &named(errors));
            }
            add(about("question"), &[("must_be_asked", result.must_be_asked().into())]);
            let [early, middle, late] = result.position();
            let [first, _, last] = result.position_over_refits();
            add(about("order"), &[("asked", result.asked)]);
            add(about("order"), &[("asked_least", result.asked_least), ("asked_most", result.asked_most)]);
            add(about("order"), &[("position_10", early), ("position_50", middle), ("position_90", late)]);
            add(about("order"), &[("position_earliest_refit", first), ("position_latest_refit", last)]);
        }
        for (item, loadings) in survey.items().iter().zip(&self.loadings) {
            for (loading, factor) in loadings.iter().zip(1..) {
                add(About { question: Some(&item.id), ..of("loading") }, &[(&format!("factor_{factor}"), *loading)]);
            }
        }
        for (number, bin) in self.calibration.bins() {
            let name = |what: &str| format!("{what}_in_bin_{number}");
            let values = [
                (&*name("count"), bin.count),
                (&name("predicted"), bin.predicted()),
                (&name("observed"), bin.observed()),
            ];
            add(About { length, ..of("calibration") }, &values);
        }
        for trade in &self.trades {
            let length = Some(self.chosen.length + advice.checks - trade.checks);
            let values = [("information_kept", trade.kept), ("margin", 100.0 * trade.precision.margin)];
            add(About { length, checks: Some(trade.checks), ..of("checks") }, &values);
        }
        Sheet::of_rows(&["table", "strategy", "question", "length", "checks", "measure", "value"], rows)
    }
}

fn named(errors: &Errors) -> Vec<(&'static str, f64)> {
    Errors::NAMES.iter().map(|name| name.0).zip(errors.all()).collect()
}
