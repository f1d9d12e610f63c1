//! The design report's numbers as one long table.

use super::{Errors, ScaleQuality, Simulation, Trade};
use crate::cells;
use crate::sheet::{Cell, Sheet};

/// What a number is about. The parts that do not apply stay blank.
#[derive(Clone, Copy, Default)]
struct About<'a> {
    table: &'a str,
    strategy: Option<&'a str>,
    question: Option<&'a str>,
    length: Option<usize>,
    checks: Option<usize>,
    other_question: Option<&'a str>,
}

impl Simulation {
    pub fn sheet(&self) -> Sheet<'static> {
        let survey = &self.survey;
        let mut rows: Vec<Vec<Cell>> = Vec::new();
        let mut add = |About { table, strategy, question, length, checks, other_question }: About,
                       values: &[(&str, f64)]| {
            let row = |&(measure, value): &(&str, f64)| {
                cells![
                    table.to_string(),
                    strategy.map(String::from),
                    question.map(String::from),
                    length,
                    checks,
                    measure.to_string(),
                    value,
                    other_question.map(String::from)
                ]
                .into()
            };
            rows.extend(values.iter().map(row));
        };
        let of = |table| About { table, ..About::default() };
        let divided =
            |table, trade: &Trade| About { length: Some(trade.length), checks: Some(trade.checks), ..of(table) };
        let length = Some(self.chosen.length);
        let own = self.curves[0].strategy;
        add(divided("recommendation", &self.advised), &self.of_trade(&self.advised));
        add(divided("recommendation", &self.advised), &self.of_recommendation());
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
            add(divided("checks", trade), &self.of_trade(trade));
        }
        for (place, scale) in survey.scales.iter().enumerate() {
            let about = |strategy, length, checks| About {
                strategy: Some(strategy),
                question: Some(&scale.id),
                length: Some(length),
                checks: Some(checks),
                ..of("scale")
            };
            for at in &self.scales {
                add(about(own, at.length, 0), &of_scale(&at.scales[place]));
            }
            for trade in self.trades.iter().filter(|trade| trade.checks > 0) {
                add(about(own, trade.length, trade.checks), &of_scale(&trade.scales[place]));
            }
            for (length, correlations) in self.short_form.correlations.iter().enumerate().skip(1) {
                add(about("short_form", length, 0), &[("correlation_with_full_scale", correlations[place])]);
            }
        }
        for (&question, length) in self.short_form.questions.iter().zip(1..) {
            let about = About { question: Some(&survey.bank[question].id), length: Some(length), ..of("short_form") };
            add(about, &[("information_kept", self.short_form.kept[length])]);
        }
        for pair in &self.pairs {
            let [question, other_question] = pair.questions.map(|question| Some(&*survey.bank[question].id));
            let values = [("correlation_in_pilot", pair.in_pilot), ("correlation_by_model", pair.by_model)];
            add(About { question, other_question, ..of("pair") }, &values);
        }
        Sheet::of_rows(
            &["table", "strategy", "question", "length", "checks", "measure", "value", "other_question"],
            rows,
        )
    }

    fn of_trade(&self, trade: &Trade) -> [(&'static str, f64); 8] {
        let all = trade.toplines.at(self.settings.respondents);
        [
            ("information_kept", trade.kept),
            ("minutes", trade.minutes),
            ("margin", 100.0 * all.margin),
            ("margin_in_subgroup", 100.0 * trade.toplines.at(self.subgroup()).margin),
            ("margin_of_means", 100.0 * all.margin_of_means),
            ("share_with_interval", all.with_interval),
            ("full_interviews", all.full_interviews),
            ("width_against_random_split", trade.relative_width()),
        ]
    }

    fn of_recommendation(&self) -> [(&'static str, f64); 8] {
        let respondents = self.settings.respondents;
        let split = self.advised.random_split.at(respondents);
        let open = self.survey.bank.iter().filter(|one| !one.always && self.survey.parent_of(one).is_none()).count();
        let margin = self.precision().margin;
        let is_as_precise = |&length: &usize| {
            self.advised.toplines.of_random_split(length as f64 / open as f64).at(respondents).margin <= margin
        };
        [
            ("respondents", respondents as f64),
            ("subgroup", self.subgroup() as f64),
            ("margin_of_random_split", 100.0 * split.margin),
            ("full_interviews_of_random_split", split.full_interviews),
            ("length_of_random_split", (1..open).find(is_as_precise).unwrap_or(open) as f64),
            ("margin_of_whole_questionnaire", 100.0 * self.margin_of_whole_questionnaire()),
            ("length_of_short_form", self.short_form.length_to_keep(self.advised.kept).unwrap_or(f64::NAN)),
            ("calibration_error", self.calibration.error()),
        ]
    }
}

fn of_scale(quality: &ScaleQuality) -> [(&'static str, f64); 3] {
    [
        ("reliability", quality.reliability),
        ("correlation_with_full_scale", quality.correlation),
        ("standard_error", quality.standard_error),
    ]
}

fn named(errors: &Errors) -> Vec<(&'static str, f64)> {
    Errors::NAMES.iter().map(|name| name.0).zip(errors.all()).collect()
}
