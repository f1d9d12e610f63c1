//! From a survey to its published form. How the pilot is read and fitted, how text is processed, and the kiosk's PIN
//! stay at home.

use super::format;
use crate::survey::{Adaptive, Closing, Crowd, Question, Screen, Survey};

impl From<&Survey> for format::Survey {
    fn from(survey: &Survey) -> Self {
        let questions = |block: &[Question]| block.iter().map(format::Question::from).collect();
        let endpoint = survey.endpoint.clone();
        Self {
            title: survey.title.clone(),
            languages: survey.languages.clone(),
            url_parameters: survey.url_parameters.clone(),
            participant_id: survey.participant_id.clone(),
            back: survey.back,
            auto_advance: survey.auto_advance,
            welcome: survey.welcome.clone().map(Into::into),
            consent: survey.consent.clone().map(Into::into),
            closing: survey.closing.clone().into(),
            screened_out: survey.screened_out.clone().into(),
            declined: survey.declined.clone().into(),
            over_quota: survey.over_quota.clone().into(),
            interface: survey.interface_words(),
            endpoint: format::Endpoint {
                kind: endpoint.kind,
                url: endpoint.url,
                headers: endpoint.headers,
                experiment: endpoint.experiment,
            },
            kiosk: format::Kiosk {
                idle_seconds: survey.kiosk.idle_seconds,
                closing_seconds: survey.kiosk.closing_seconds,
            },
            adaptive: (&survey.adaptive).into(),
            before: questions(&survey.before),
            question: questions(&survey.bank),
            after: questions(&survey.after),
            quota: (survey.quotas.iter().cloned())
                .map(|quota| format::Quota { id: quota.id, limit: quota.limit, when: quota.when })
                .collect(),
            covariate: (survey.covariates.iter())
                .map(|covariate| format::Covariate { id: covariate.id.clone(), usage: covariate.usage })
                .collect(),
            scale: (survey.scales.iter().cloned())
                .map(|scale| format::Scale {
                    id: scale.id,
                    questions: scale.questions,
                    reversed: scale.reversed,
                    average: scale.average,
                    stop_at_se: scale.stop_at_se,
                })
                .collect(),
            crowd: survey.crowd.clone().map(Into::into),
        }
    }
}

impl From<&Question> for format::Question {
    fn from(question: &Question) -> Self {
        let question = question.clone();
        Self {
            id: question.id,
            text: question.text,
            hint: question.hint,
            kind: (&question.kind).into(),
            labels: question.labels,
            formerly: question.formerly,
            image: question.image.map(|image| format::Image { src: image.src, alt: image.alt }),
            grid: question.grid.map(|grid| format::Grid { id: grid.id, text: grid.text }),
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
        }
    }
}

impl From<Screen> for format::Screen {
    fn from(screen: Screen) -> Self {
        Self { title: screen.title, text: Some(screen.text), ..Self::default() }
    }
}

impl From<Closing> for format::Screen {
    fn from(Closing { title, text, redirect, show_predictions }: Closing) -> Self {
        Self { title, text, redirect, show_predictions }
    }
}

impl From<&Adaptive> for format::Adaptive {
    fn from(adaptive: &Adaptive) -> Self {
        Self {
            length: adaptive.length,
            minutes: adaptive.minutes,
            checks: adaptive.checks,
            rule: adaptive.rule,
            arms: adaptive.arms.clone(),
            stop_at: adaptive.stop_at,
            min_length: adaptive.min_length,
            epsilon: adaptive.epsilon,
            page_size: adaptive.page_size,
            target: adaptive.target,
            skip_rates: adaptive.skip_rates,
            same_order: adaptive.same_order,
            learn: adaptive.learn,
        }
    }
}

impl From<Crowd> for format::Crowd {
    fn from(crowd: Crowd) -> Self {
        let open =
            crowd.open.into_iter().map(|open| format::OpenQuestion { id: open.id, text: open.text, hint: open.hint });
        Self {
            mode: crowd.mode,
            open: open.collect(),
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
        }
    }
}
