//! From a published form back to a survey. What was never published takes its default.

use super::format;
use crate::survey::{
    Adaptive, Closing, Covariate, Crowd, Endpoint, Grid, Image, Kiosk, OpenQuestion, Question, Quota, Scale, Screen,
    Survey,
};

fn all<T, U: From<T>>(published: Vec<T>) -> Vec<U> {
    published.into_iter().map(U::from).collect()
}

impl From<format::Survey> for Survey {
    fn from(survey: format::Survey) -> Self {
        let format::Endpoint { kind, url, headers, experiment } = survey.endpoint;
        let format::Kiosk { idle_seconds, closing_seconds } = survey.kiosk;
        let quota = |format::Quota { id, limit, when }| Quota { id, limit, when };
        let covariate = |format::Covariate { id, usage }| Covariate { id, usage, column: None, missing: Vec::new() };
        let scale = |format::Scale { id, questions, reversed, average, stop_at_se }| Scale {
            id,
            questions,
            reversed,
            average,
            stop_at_se,
        };
        Self {
            title: survey.title,
            languages: survey.languages,
            url_parameters: survey.url_parameters,
            participant_id: survey.participant_id,
            back: survey.back,
            auto_advance: survey.auto_advance,
            welcome: survey.welcome.map(Into::into),
            consent: survey.consent.map(Into::into),
            closing: survey.closing.into(),
            screened_out: survey.screened_out.into(),
            declined: survey.declined.into(),
            over_quota: survey.over_quota.into(),
            interface: survey.interface,
            endpoint: Endpoint { kind, url, headers, experiment },
            kiosk: Kiosk { idle_seconds, closing_seconds, ..Kiosk::default() },
            adaptive: survey.adaptive.into(),
            before: all(survey.before),
            bank: all(survey.question),
            after: all(survey.after),
            quotas: survey.quota.into_iter().map(quota).collect(),
            covariates: survey.covariate.into_iter().map(covariate).collect(),
            scales: survey.scale.into_iter().map(scale).collect(),
            crowd: survey.crowd.map(Into::into),
            ..Self::default()
        }
    }
}

impl From<format::Question> for Question {
    fn from(question: format::Question) -> Self {
        Self {
            text: question.text,
            hint: question.hint,
            labels: question.labels,
            formerly: question.formerly,
            image: question.image.map(|image| Image { src: image.src, alt: image.alt }),
            grid: question.grid.map(|grid| Grid { id: grid.id, text: grid.text }),
            dont_know: question.dont_know,
            opt_outs: question.opt_outs,
            required: question.required,
            same_screen: question.same_screen,
            show_if: question.show_if,
            screen_out_if: question.screen_out_if,
            expect: question.expect,
            always: question.always,
            topic: question.topic,
            importance: question.importance,
            ..Self::new(&question.id, question.kind.into())
        }
    }
}

impl From<format::Screen> for Screen {
    fn from(screen: format::Screen) -> Self {
        Self { title: screen.title, text: screen.text.unwrap_or_default() }
    }
}

impl From<format::Screen> for Closing {
    fn from(format::Screen { title, text, redirect, show_predictions }: format::Screen) -> Self {
        Self { title, text, redirect, show_predictions }
    }
}

impl From<format::Adaptive> for Adaptive {
    fn from(adaptive: format::Adaptive) -> Self {
        Self {
            length: adaptive.length,
            minutes: adaptive.minutes,
            checks: adaptive.checks,
            rule: adaptive.rule,
            arms: adaptive.arms,
            stop_at: adaptive.stop_at,
            min_length: adaptive.min_length,
            epsilon: adaptive.epsilon,
            page_size: adaptive.page_size,
            target: adaptive.target,
            skip_rates: adaptive.skip_rates,
            same_order: adaptive.same_order,
            learn: adaptive.learn,
            // A published version marks these questions as always asked.
            short_form: Vec::new(),
        }
    }
}

impl From<format::Crowd> for Crowd {
    fn from(crowd: format::Crowd) -> Self {
        let open =
            |format::OpenQuestion { id, text, hint }| OpenQuestion { id, text, hint, variables: Default::default() };
        Self {
            mode: crowd.mode,
            open: crowd.open.into_iter().map(open).collect(),
            text: crowd.text,
            codes: crowd.codes,
            labels: crowd.labels,
            formerly: crowd.formerly,
            ratings: crowd.ratings,
            seeds: crowd.seeds,
            fixed: crowd.fixed,
            admit: crowd.admit,
            sampler: crowd.sampler,
            top: crowd.top,
            wait_seconds: crowd.wait_seconds,
            ..Self::default()
        }
    }
}
