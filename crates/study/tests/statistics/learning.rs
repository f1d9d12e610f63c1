//! A survey that learns, against known models.

use crate::support::{all, collect, column, mean, pushed, respondents, rows, survey, truth};
use askfew_engine::{Likelihood, Model};
use askfew_study::dataset::{Dataset, Plan};
use askfew_study::estimate::{Request, Toplines};
use askfew_study::export::{self, Filling, Predictor};
use askfew_study::identity::Identity;
use askfew_study::learn::{FIRST_REFIT, Refit, Verdict};
use askfew_study::project::{FitSettings, Project};
use askfew_study::replay::{play, row_seed};
use askfew_study::sample::Sample;
use askfew_study::survey::Survey;
use askfew_study::version::Version;
use rayon::prelude::*;

pub const LEARN: &str = "[adaptive]\nlearn = true\n";

/// A study in the field, which refits when a collector would.
pub struct Field {
    pub project: Project,
    pub dataset: Dataset,
    pub refits: Vec<Refit>,
}

impl Field {
    pub fn new(survey: Survey) -> Self {
        let project = Project::new(Identity::new("0".repeat(32)), survey);
        let mut field = Self { dataset: Dataset::new(vec![project.current().unwrap()]), project, refits: Vec::new() };
        field.dataset.plan = Plan::of(&field.project.survey);
        field
    }

    pub fn with_pilot(survey: Survey, pilot: Sample) -> Self {
        let mut field = Self::new(survey);
        field.project.fit(FitSettings { pilot: Some(pilot), interviews: None, rank: None, seed: 1 }, &|_| {}).unwrap();
        field.publish();
        field
    }

    /// Questions may be added only at the end of the bank, so that the earlier cases keep their indices.
    pub fn publish(&mut self) {
        let earlier = std::mem::take(&mut self.dataset.versions);
        let mut cases = std::mem::take(&mut self.dataset.cases);
        cases.iter_mut().for_each(|case| case.version = case.version.map(|version| version + 1));
        self.dataset = Dataset::new([self.project.current().unwrap()].into_iter().chain(earlier).collect());
        self.dataset.plan = Plan::of(&self.project.survey);
        self.dataset.cases = cases;
    }

    pub fn interview(&mut self, people: &Sample) {
        let mut waiting = &all(people)[..];
        while !waiting.is_empty() {
            let due = self.refits.last().map_or(FIRST_REFIT, |last| last.interviews + last.wait);
            let batch = waiting.split_off(..waiting.len().min(due - self.dataset.cases.len())).unwrap();
            collect(&mut self.dataset, 0, people, batch, |_, _| {});
            if self.dataset.cases.len() == due {
                self.refit();
            }
        }
    }

    pub fn refit(&mut self) -> Refit {
        let (outcome, refit) = self.project.learn(&self.dataset, 1, &|_| {}).unwrap();
        self.refits.push(refit);
        if !outcome.outputs.is_empty() {
            self.publish();
        }
        refit
    }

    pub fn live(&self) -> &Version {
        &self.dataset.versions[0]
    }
}

/// The mean squared error on [-1, 1] over all of these people's answers, when each takes this version.
pub fn error(version: &Version, people: &Sample) -> f64 {
    let bank = &version.bank;
    let errors = |row: usize| {
        let predictions = play(bank, row_seed(1, row), &[], people.row(row), &|_| true).predictions();
        let error =
            |(item, code): (usize, f64)| ((predictions[item].mean - code) / bank.items()[item].half_range()).powi(2);
        people.answered(row).map(error).collect::<Vec<_>>()
    };
    mean((0..people.len()).into_par_iter().flat_map(errors).collect::<Vec<_>>().into_iter())
}

fn without_last(model: &Model) -> Model {
    Model::standard(model.items[..model.items.len() - 1].to_vec())
}

#[test]
fn with_no_pilot_it_nears_the_true_model_and_its_first_respondents_gain() {
    let truth = truth(20, 2);
    let people = respondents(&truth, 800, 1);
    let mut field = Field::new(survey(&truth, LEARN));
    field.interview(&people);
    let lengths: Vec<_> = field.dataset.versions.iter().rev().map(|version| version.bank.design().length).collect();
    assert!(lengths.is_sorted() && lengths[..2] == [0, 1] && lengths.ends_with(&[8]), "{lengths:?}");
    assert!(field.dataset.cases.iter().all(|case| case.log.len() == 10));
    let fresh = respondents(&truth, 1000, 2);
    let ideal = error(&Version::new(&survey(&truth, ""), Some(&truth)).unwrap(), &fresh);
    let learned = error(field.live(), &fresh);
    assert!(learned < 1.15 * ideal, "{learned} against {ideal}");

    let export = |predictor| rows(&export::wide(&field.dataset, Filling { predictor, ..Filling::default() }, None));
    let own = export(Predictor::Own);
    let newest = export(Predictor::Newest);
    let mut errors = Vec::new();
    let mut spread = Vec::new();
    for row in 0..FIRST_REFIT {
        assert_eq!(own[row]["version"], newest[row]["version"]);
        for (item, id) in truth.items.iter().map(|item| &item.id).enumerate() {
            let status = format!("{id}_status");
            if own[row][&status] == "asked" {
                assert_eq!(own[row][id], newest[row][id]);
                continue;
            }
            assert_eq!([&own[row][&status], &newest[row][&status]], ["not_shown", "predicted"]);
            errors.push((newest[row][id].parse::<f64>().unwrap() - people.row(row)[item]).powi(2));
            spread.push((mean(column(&people, item)) - people.row(row)[item]).powi(2));
        }
    }
    assert!(mean(errors.into_iter()) < 0.8 * mean(spread.into_iter()));
}

#[test]
fn the_same_interviews_teach_nothing_twice() {
    let truth = truth(20, 2);
    let mut field = Field::new(survey(&truth, LEARN));
    assert_eq!(field.refit().verdict, Verdict::TooFew);
    collect(&mut field.dataset, 0, &respondents(&truth, 200, 1), &(0..200).collect::<Vec<_>>(), |_, _| {});
    assert_eq!(field.refit().verdict, Verdict::Better);
    assert_eq!(field.refit().verdict, Verdict::TooFew);
}

#[test]
fn a_pilot_is_kept_until_the_field_shows_it_wrong() {
    let truth = truth(20, 2);
    let piloted = || Field::with_pilot(survey(&truth, LEARN), respondents(&truth, 1500, 1));
    let mut steady = piloted();
    steady.interview(&respondents(&truth, 300, 2));
    assert!(steady.refits.iter().all(|refit| refit.verdict == Verdict::NoBetter), "{:?}", steady.refits);

    let mut changed = piloted();
    changed.interview(&pushed(
        &truth,
        300,
        2,
        |_, item| if item % 3 == 0 { 2.5 } else { -2.0 * (item % 5 == 0) as u8 as f64 },
    ));
    assert!(changed.refits.iter().any(|refit| refit.verdict == Verdict::Better), "{:?}", changed.refits);
}

#[test]
fn a_new_question_is_asked_more_and_then_joins_a_pilots_model() {
    for likelihood in [None, Some(Likelihood::Gaussian { intercept: 0.2, noise: 0.05 })] {
        let mut truth = truth(31, 2);
        let mut settings = survey(&truth, LEARN);
        if let Some(likelihood) = likelihood {
            truth.items[30] = askfew_engine::Item {
                continuous: true,
                loadings: vec![0.3, 0.0],
                likelihood,
                codes: vec![0.0, 10.0],
                ..truth.items[30].clone()
            };
            settings.bank[30] = askfew_study::survey::Question::number("q30", 0.0, 10.0);
        }
        let earlier = without_last(&truth);
        let mut field = Field::with_pilot(survey(&earlier, LEARN), respondents(&earlier, 1500, 1));
        let before = field.live().bank.model().clone();
        field.project.survey = settings;
        field.publish();

        let people = respondents(&truth, 700, 2);
        field.interview(&people);
        let asked = field.dataset.cases[..FIRST_REFIT * 2].iter().filter(|case| case.seen(30).is_some()).count();
        assert!(asked >= 20, "two checks among 23 would give it about 9, and it had {asked}");

        let bank = &field.live().bank;
        assert_eq!(bank.items()[..30], before.items[..], "{:?}", field.refits);
        assert_eq!(bank.design().questions[30].boost, None, "{:?}", field.refits);
        let fresh = respondents(&truth, 1000, 3);
        let error_under = |bank: &askfew_engine::Bank| {
            mean((0..fresh.len()).map(|row| {
                let posterior = bank.posterior(&[], fresh.answered(row).take(30));
                (bank.predict_question(30, &posterior)[0].mean - fresh.row(row)[30]).powi(2)
            }))
        };
        let ideal = error_under(&askfew_engine::Bank::new(truth.clone(), Default::default()).unwrap());
        assert!(error_under(bank) < 1.15 * ideal, "{} against {ideal}", error_under(bank));

        let topline = Toplines::new(&field.dataset, &Request::default()).unwrap().groups[0].toplines[30].mean.unwrap();
        assert!((topline.value - mean(column(&people, 30))).abs() < 3.0 * topline.se);
    }
}

#[test]
fn any_edit_to_the_bank_needs_no_refit() {
    let truth = truth(12, 2);
    let source = |labels: &str, last: &str| {
        format!("{LEARN}[[question]]\nid = 'party'\ntext = 'Q'\nordered = false\nlabels = [{labels}]\n{last}")
    };
    let mut field = Field::new(survey(&truth, &source("'a', 'b', 'c', 'd'", "")));
    let mut pilot = respondents(&truth, 300, 1);
    let party = |row: usize| (0..4).map(move |option| f64::from([3, 3, 3, 2, 2, 1, 0][row % 7] == option));
    pilot.answers = (0..300).flat_map(|row| party(row).chain(pilot.row(row).to_vec())).collect();
    pilot.width += 4;
    field.project.fit(FitSettings { pilot: Some(pilot), interviews: None, rank: None, seed: 1 }, &|_| {}).unwrap();

    let follow_up =
        "[[question]]\nid = 'why'\ntext = 'Q'\ncodes = [1, 2]\nshow_if = { question = 'party', is = [1] }\n";
    for (model, settings, boosted) in [
        (without_last(&truth), source("'a', 'b', 'c', 'd'", ""), vec![]),
        (truth.clone(), source("'a', 'b', 'c'", ""), vec![0]),
        (truth.clone(), source("'a', 'b', 'c', 'd', 'e'", ""), vec![0]),
        (truth.clone(), source("'b', 'a', 'c', 'd'", ""), vec![0]),
        (truth.clone(), source("'a', 'b', 'c', 'd'", follow_up), vec![0, 1]),
    ] {
        field.project.survey = survey(&model, &settings);
        let version = Version::parse(field.project.current().unwrap().json).unwrap();
        let questions = &version.bank.design().questions;
        let found: Vec<_> = (0..questions.len()).filter(|&question| questions[question].boost.is_some()).collect();
        assert_eq!(found, boosted, "{settings}");
    }
}
