//! Fits the model to a pilot, to the interviews collected so far, or to both.

use super::{MODEL_FILE, ModelFile, Outcome, Output, Project, version_file};
use crate::crowd::{self, MIN_MODELLED_RATINGS};
use crate::dataset::Dataset;
use crate::error::{Error, Result, listed};
use crate::fit::{self, Fit, Progress, Provenance};
use crate::notice::{Notice, Subject};
use crate::page::counted;
use crate::sample::Sample;
use crate::survey::Method;
use askfew_engine::Model;

pub struct FitSettings<'a> {
    /// From `read_pilot`.
    pub pilot: Option<Sample>,
    pub interviews: Option<&'a Dataset>,
    /// The number of factors. It is chosen from the data if this is none.
    pub rank: Option<usize>,
    pub seed: u64,
}

impl Project {
    /// Replaces the model. The outputs are the study's files that have changed, in the order to write them.
    pub fn fit(&mut self, settings: FitSettings, progress: Progress) -> Result<Outcome<'static>> {
        let start = settings.interviews.and_then(newest_model_in_the_field);
        self.fit_from(start, settings, progress)
    }

    /// As `fit`, starting from the model that chose the interviews' questions, or else afresh.
    pub(super) fn fit_from(
        &mut self,
        collected_with: Option<&Model>,
        settings: FitSettings,
        progress: Progress,
    ) -> Result<Outcome<'static>> {
        let FitSettings { pilot, interviews, rank, seed } = settings;
        let mut outcome = Outcome::default();
        let mut survey = self.survey.clone();
        let has_pilot = pilot.is_some();
        let mut sources: Vec<_> = pilot.iter().map(|pilot| format!("a pilot of {} respondents", pilot.len())).collect();
        let mut sample = pilot.unwrap_or_else(|| Sample { width: survey.items().len(), ..Sample::default() });
        if let Some(dataset) = interviews {
            if dataset.cases.is_empty() {
                return Err(Error::NoInterviews);
            }
            sample.append(dataset.sample());
            sources.push(format!("{} interviews from the field", dataset.cases.len()));
            if let Some(results) = crowd::Results::of(dataset) {
                let added = crowd::widen(&mut survey, &mut sample, &results);
                let text =
                    format!("{added} crowd items have {MIN_MODELLED_RATINGS} ratings or more, and join the model.");
                outcome.notices.push(Notice::info(Subject::Study, text));
            }
        }
        let fitted =
            fit::fit(&survey, &sample, fit::Options { rank, seed, collected_with, field: interviews, progress })?;
        let method = method_name(survey.model.method);
        outcome.notices.extend(describe(&fitted, method));

        // Interviews may still arrive for the model that this one replaces.
        if let Some(old) = self.current().ok().filter(|old| old.is_fitted()) {
            self.archive(&old);
            outcome.outputs.push(Output::bytes(version_file(&old.id), old.json));
        }
        let source = format!("The model was fitted by {method} to {}.", sources.join(" and "));
        let mut model = ModelFile::new(&self.survey, fitted.model, Provenance { source, answers: fitted.answers });
        model.interviews = interviews.map_or(0, |dataset| dataset.cases.len());
        match &self.model {
            Some(old) if !has_pilot => model.remember_pilot_of(old),
            _ => model.remember_pilot(&self.survey),
        }
        outcome.outputs.push(Output::bytes(MODEL_FILE, model.json()));
        self.model = Some(model);
        Ok(outcome)
    }
}

fn newest_model_in_the_field(dataset: &Dataset) -> Option<&Model> {
    let used = dataset.cases.iter().filter_map(|case| case.version);
    let newest = used.filter(|&version| dataset.versions[version].is_fitted()).min()?;
    Some(dataset.versions[newest].bank.model())
}

fn method_name(method: Method) -> &'static str {
    match method {
        Method::Marginal => "marginal likelihood",
        Method::SoftImpute => "SoftImpute",
        Method::Frobenius => "Frobenius-penalised least squares",
    }
}

fn describe(fitted: &Fit, method: &str) -> Vec<Notice> {
    let Fit { rows, iterations, uninformative, .. } = fitted;
    let mut notices = fitted.notices.clone();
    if !uninformative.is_empty() {
        let text = format!(
            "nobody answered these, or everyone gave the same answer, so they say nothing of other questions: {}",
            listed(uninformative)
        );
        notices.push(Notice::warning(Subject::questions(uninformative), text));
    }
    let factors = counted(fitted.model.rank(), "factor");
    notices.push(Notice::info(Subject::Study, format!("Fitted {factors} to {rows} respondents by {method}.")));
    notices.push(if fitted.converged {
        Notice::info(Subject::Study, format!("It converged in {iterations} iterations."))
    } else {
        let text = format!("the fit did not converge in {iterations} iterations; try a lower rank or more respondents");
        Notice::warning(Subject::Setting("model.rank".into()), text)
    });
    notices
}
