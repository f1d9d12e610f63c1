//! Plays subjects under one rule at several lengths.

use super::folds::{Folds, Subject};
use super::metrics::{Errors, Scorer};
use crate::replay::{applied, covariates_for, row_seed};
use askfew_engine::{Bank, CovariateValue, Design, Interview, Model, Posterior, Response, Step, Via};
use std::sync::Arc;

pub(super) struct Player<'a> {
    folds: &'a Folds<'a>,
    pub lengths: Vec<usize>,
    /// For each fold, a bank for each length, or only for the longest if the others are its beginnings.
    banks: Vec<Vec<Arc<Bank>>>,
    /// Whether its interviews begin as the subjects' memos do, and so need not choose those questions again.
    shares_paths: bool,
}

impl<'a> Player<'a> {
    /// `lengths` rise.
    pub fn new(folds: &'a Folds, models: &[Model], design: &Design, lengths: Vec<usize>) -> Self {
        let plans_ahead = design.checks > 0 || design.topics.iter().any(|quota| quota.min > 0);
        let played = &lengths[if plans_ahead { 0 } else { lengths.len() - 1 }..];
        let banks = |model: &Model| {
            let mut model = model.clone();
            if !folds.survey.adaptive.skip_rates {
                model.items.iter_mut().for_each(|item| item.skip_rate = 0.0);
            }
            let bank = |&length: &usize| Bank::new(model.clone(), Design { length, ..design.clone() });
            played.iter().map(|length| Arc::new(bank(length).expect("the model was fitted to this survey"))).collect()
        };
        Self { folds, banks: models.iter().map(banks).collect(), lengths, shares_paths: false }
    }

    /// Under the survey's own rule and models.
    pub fn own(folds: &'a Folds, checks: usize, lengths: Vec<usize>) -> Self {
        let design = Design { checks, ..folds.under(folds.own_rule()) };
        // Topics' minimums make a pick depend on the length, and pages make it depend on where they break.
        let shares_paths = design.page_size == 1 && design.topics.iter().all(|limit| limit.min == 0);
        Self { shares_paths, ..Self::new(folds, &folds.models, &design, lengths) }
    }

    pub fn bank(&self, subject: Subject) -> &Bank {
        &self.banks[subject.fold][0]
    }

    pub fn covariates(&self, subject: Subject) -> Vec<CovariateValue> {
        covariates_for(self.bank(subject).model(), self.folds.survey, &self.folds.pilot.covariates[subject.row])
    }

    pub fn scorer(&self, subject: Subject) -> Scorer<'_> {
        Scorer::new(self.bank(subject), self.folds.pilot.row(subject.row))
    }

    /// Whether the question applied to the subject in the pilot.
    pub fn applied(&self, subject: Subject, question: usize) -> bool {
        applied(self.folds.survey, self.bank(subject), self.folds.pilot.row(subject.row), question)
    }

    /// The steps at each length. A `hidden` question is a skip that uses up its turn, and brings no follow-up.
    pub fn paths(&self, subject: Subject, hidden: &[usize]) -> Vec<Vec<Step>> {
        let mut codes = self.folds.pilot.row(subject.row).to_vec();
        hidden.iter().for_each(|&question| codes[self.bank(subject).items_of(question)].fill(f64::NAN));
        let applies = |question: usize| {
            let parent = self.folds.design.questions[question].parent;
            self.applied(subject, question) && parent.is_none_or(|parent| !hidden.contains(&parent))
        };
        let seed = row_seed(self.folds.seed, subject.row);
        let covariates = self.covariates(subject);
        let played = |bank: &Arc<Bank>| {
            let mut interview = Interview::new(bank.clone(), seed.into(), &covariates);
            let mut steps = self.known_steps(subject, bank.design().length, hidden);
            for &Step { question, via, .. } in &steps {
                interview.restore(question, via).expect("the same bank took these steps");
                interview.respond(question, &codes[bank.items_of(question)]).expect("it took these answers too");
            }
            while let Some(question) = interview.next_page_where(&applies).first().map(|step| step.question) {
                interview
                    .respond(question, &codes[bank.items_of(question)])
                    .expect("a sample holds the survey's codes");
            }
            steps.extend(&interview.steps()[steps.len()..]);
            if hidden.is_empty() {
                self.remember(subject, &steps);
            }
            steps
        };
        let paths: Vec<_> = self.banks[subject.fold].iter().map(played).collect();
        if paths.len() == self.lengths.len() {
            return paths;
        }
        self.lengths.iter().map(|&length| up_to(&paths[0], length).to_vec()).collect()
    }

    /// How the subject's interview is known to begin. It may take another turn once it meets a `hidden` question.
    fn known_steps(&self, subject: Subject, length: usize, hidden: &[usize]) -> Vec<Step> {
        if !self.shares_paths {
            return Vec::new();
        }
        let path = self.folds.memos[subject.place].path.lock().expect("no player panics");
        up_to(&path, length).iter().take_while(|step| !hidden.contains(&step.question)).copied().collect()
    }

    fn remember(&self, subject: Subject, steps: &[Step]) {
        let before_checks = steps.iter().take_while(|step| step.via != Via::Check).count();
        let mut path = self.folds.memos[subject.place].path.lock().expect("no player panics");
        if self.shares_paths && before_checks > path.len() {
            *path = steps[..before_checks].to_vec();
        }
    }

    /// The item and the code of each of the subject's answers to these questions.
    pub fn answers(&self, subject: Subject, questions: impl Iterator<Item = usize>) -> Vec<(usize, f64)> {
        let codes = self.folds.pilot.row(subject.row);
        let items = questions.flat_map(|question| self.bank(subject).items_of(question));
        items.map(|item| (item, codes[item])).filter(|(_, code)| !code.is_nan()).collect()
    }

    pub fn posterior(&self, subject: Subject, steps: &[Step]) -> Posterior {
        self.bank(subject).posterior(&self.covariates(subject), self.answers(subject, answered(steps)).into_iter())
    }

    /// Hides each mask in turn, and calls `visit` with the length's place, the hidden question and the errors on it.
    pub fn hide(&self, subject: Subject, mut masks: Vec<Vec<usize>>, mut visit: impl FnMut(usize, usize, Errors)) {
        if masks.len() > 1 {
            // Hiding what is never asked changes no path, so all such masks share one interview.
            let asked = self.asked(&self.paths(subject, &[]).concat());
            let unasked =
                masks.extract_if(.., |mask| !mask.iter().any(|&question| asked[question])).flatten().collect();
            masks.push(unasked);
        }
        let mut scorer = self.scorer(subject);
        for mask in masks.iter().filter(|mask| !mask.is_empty()) {
            for (place, steps) in self.paths(subject, mask).iter().enumerate() {
                let posterior = self.posterior(subject, steps);
                mask.iter().for_each(|&question| visit(place, question, scorer.errors(question, &posterior)));
            }
        }
    }

    /// For each of these answered questions, the errors of its prediction from the rest of them.
    pub fn leave_each_out(&self, subject: Subject, questions: &[usize]) -> Vec<Errors> {
        let bank = self.bank(subject);
        let covariates = self.covariates(subject);
        let answers = self.answers(subject, questions.iter().copied());
        let mut beliefs = vec![None; bank.items().len()];
        for (&(item, _), belief) in answers.iter().zip(bank.without_each(&covariates, &answers)) {
            beliefs[item] = Some(belief);
        }
        let mut scorer = self.scorer(subject);
        let errors = |&question: &usize| {
            let items = bank.items_of(question);
            match beliefs[items.start] {
                Some(belief) if items.len() == 1 => scorer.errors_of_rating(items.start, belief),
                // A question's options give each other away, so they are left out together.
                _ => {
                    let others = answers.iter().copied().filter(|(item, _)| !items.contains(item));
                    scorer.errors(question, &bank.posterior(&covariates, others))
                }
            }
        };
        questions.iter().map(errors).collect()
    }

    /// For each question, whether it is among these steps.
    pub fn asked(&self, steps: &[Step]) -> Vec<bool> {
        let mut asked = vec![false; self.folds.survey.bank.len()];
        steps.iter().for_each(|step| asked[step.question] = true);
        asked
    }

    /// The questions that the subject answered in the pilot, and that these steps did not ask.
    pub fn unasked(&self, subject: Subject, steps: &[Step]) -> impl Iterator<Item = usize> {
        let asked = self.asked(steps);
        self.folds.answered(subject.row).filter(move |&question| !asked[question])
    }

    /// The sum of squared errors over all of the subject's answers, after these steps.
    pub fn whole_error(&self, subject: Subject, steps: &[Step]) -> f64 {
        let posterior = self.posterior(subject, steps);
        let mut scorer = self.scorer(subject);
        self.unasked(subject, steps).map(|question| scorer.squared_error(question, &posterior)).sum()
    }
}

/// The steps before adaptive question `length`, counting from 0.
fn up_to(steps: &[Step], length: usize) -> &[Step] {
    let mut picks = (0..steps.len()).filter(|&place| steps[place].via.is_adaptive());
    &steps[..picks.nth(length).unwrap_or(steps.len())]
}

/// The questions that were answered at these steps.
pub(super) fn answered(steps: &[Step]) -> impl Iterator<Item = usize> {
    steps.iter().filter(|step| step.response == Response::Answered).map(|step| step.question)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sample::Sample;
    use crate::simulate::Settings;
    use crate::survey::Survey;
    use rand::RngExt;

    #[test]
    fn remembered_paths_are_those_of_a_fresh_interview() {
        let extra = |index| match index {
            2 => "always = true",
            5 => "show_if = { question = 'q4', is = [1] }",
            _ => "",
        };
        let question = |index| format!("[[question]]\nid = 'q{index}'\ntext = 'Q'\ncodes = [1, 2]\n{}\n", extra(index));
        let source = "[adaptive]\nlength = 3\nepsilon = 0.2\n".to_string() + &(0..12).map(question).collect::<String>();
        let survey = Survey::parse(&source, "survey.toml".as_ref()).unwrap();
        let mut random = askfew_engine::stream(1, 0);
        let mut answers = Vec::new();
        for lean in (0..100).map(|row| 0.1 + 0.2 * f64::from(row % 5)) {
            let mut codes: Vec<_> = (0..12).map(|_| 1.0 + f64::from(random.random_bool(lean))).collect();
            codes[random.random_range(0..12)] = f64::NAN;
            codes[5] = if codes[4] == 1.0 { codes[5] } else { f64::NAN };
            answers.extend(codes);
        }
        let pilot = Sample { width: 12, answers, covariates: vec![Vec::new(); 100] };
        let folds = Folds::new(&survey, &pilot, None, &Settings::default(), &|_| {}).unwrap();
        for (checks, lengths) in [(0, vec![1, 3]), (2, vec![6]), (3, vec![0]), (1, vec![4]), (0, vec![2, 10])] {
            let remembering = Player::own(&folds, checks, lengths.clone());
            let fresh = Player { shares_paths: false, ..Player::own(&folds, checks, lengths) };
            assert!(remembering.shares_paths);
            for (&subject, hidden) in folds.subjects.iter().zip(0..) {
                for hidden in [&[][..], &[hidden % 12]] {
                    assert_eq!(remembering.paths(subject, hidden), fresh.paths(subject, hidden));
                }
            }
        }
    }
}
