//! Says what respondents will get, and what is allowed but probably not meant.

use super::Project;
use crate::dataset::Dataset;
use crate::error::{Result, listed};
use crate::estimate::level_sizes;
use crate::notice::{Notice, Subject};
use crate::page::counted;
use crate::survey::{Question, Survey};
use crate::version::Version;

impl Project {
    /// An error if the survey and the model do not agree.
    pub fn check(&self) -> Result<Vec<Notice>> {
        let version = self.current()?;
        let mut notices = summary(&self.survey, &version);
        notices.extend(unfinished_questions(&self.survey));
        notices.extend(doubtful_settings(&self.survey, &version));
        if !self.survey.weighting.targets.is_empty() {
            notices.extend(unknown_targets(&self.survey, &Dataset::new(vec![version])));
        }
        Ok(notices)
    }
}

/// Only a warning, since the variable may be joined later.
fn unknown_targets(survey: &Survey, empty: &Dataset) -> Vec<Notice> {
    let faults = survey.weighting.targets.keys().filter_map(|name| level_sizes(empty, name).err());
    let warning = |fault| {
        let text = format!("raking will stop unless a column is joined for it, as {fault}");
        Notice::warning(Subject::Setting("weighting.targets".into()), text)
    };
    faults.map(warning).collect()
}

fn summary(survey: &Survey, version: &Version) -> Vec<Notice> {
    let design = version.bank.design();
    let fixed = counted(survey.fixed().count(), "fixed question");
    let bank = survey.bank.len();
    let always = survey.bank.iter().filter(|question| question.always).count();
    let open = bank - always;
    let mut sentences = vec![
        format!("The survey is sound. Its version is {}.", version.id),
        format!("It has {fixed} and a bank of {bank}, with {always} always asked."),
    ];
    if version.is_fitted() {
        let factors = counted(version.bank.model().rank(), "factor");
        let adaptive = counted(design.length.min(open), "adaptive question");
        let checks = counted(design.checks.min(open.saturating_sub(design.length)), "check");
        sentences.push(format!("The model has {factors}. Respondents get up to {adaptive} and {checks}."));
    } else if bank > 0 {
        let drawn = design.checks.min(open);
        sentences.push(format!("There is no model yet, so respondents get up to {drawn} bank questions at random."));
    }
    if survey.adaptive.learn {
        sentences.push("A collector refits the model as interviews come in.".into());
    }
    let unknown = survey.bank.iter().zip(&design.questions).filter(|(_, settings)| settings.boost.is_some());
    let unknown: Vec<_> = unknown.map(|(question, _)| &question.id).collect();
    if !unknown.is_empty() {
        sentences.push(format!("These are asked more often until the model knows them: {}.", listed(unknown)));
    }
    if let Some(crowd) = &survey.crowd {
        let ratings = crowd.ratings;
        sentences.push(format!(
            "In the crowd block they make their own suggestions, and rate up to {ratings} of other people's."
        ));
    }
    sentences.into_iter().map(|sentence| Notice::info(Subject::Study, sentence)).collect()
}

/// What a draft leaves for the researcher to do.
fn unfinished_questions(survey: &Survey) -> Vec<Notice> {
    let about = |what: &str, applies: fn(&Question) -> bool| {
        let ids: Vec<_> =
            survey.bank.iter().filter(|question| applies(question)).map(|question| &question.id).collect();
        (!ids.is_empty()).then(|| Notice::warning(Subject::questions(&ids), format!("{what}: {}", listed(&ids))))
    };
    let notices = [
        about("these questions show their id in place of wording", |question| question.text.first() == question.id),
        about("these questions show codes in place of labels", |question| {
            question.is_choice() && question.labels.is_empty()
        }),
        about("the order of these questions' answers is unconfirmed", |question| question.pilot.unconfirmed),
    ];
    notices.into_iter().flatten().collect()
}

fn doubtful_settings(survey: &Survey, version: &Version) -> Vec<Notice> {
    let mut notices = Vec::new();
    let design = version.bank.design();
    if design.checks == 0 && design.length < survey.bank.len() {
        let text = "with checks = 0 there are no toplines, except for questions that everyone is asked";
        notices.push(Notice::warning(Subject::Setting("adaptive.checks".into()), text));
    }
    for covariate in survey.covariates.iter().filter(|_| version.is_fitted()) {
        let id = &covariate.id;
        if !version.bank.model().covariates.iter().any(|fitted| fitted.id == *id) {
            let text = format!("the model does not use the covariate {id}; fit it on a pilot with that column");
            notices.push(Notice::warning(Subject::Variable(id.clone()), text));
        }
    }
    for (language, keys) in survey.untranslated() {
        let keys = listed(keys);
        let text =
            format!("in {language}, these of the page's own words are in English until [interface] gives them: {keys}");
        notices.push(Notice::warning(Subject::Setting("interface".into()), text));
    }
    notices
}
