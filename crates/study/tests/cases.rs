//! Runs the cases in tests/cases natively. A browser test runs the same ones in wasm.

use askfew_engine::{Flow, Model, Reply};
use askfew_study::survey::Survey;
use askfew_study::version::Version;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Deserialize)]
struct Case {
    name: String,
    parameters: BTreeMap<String, String>,
    steps: Vec<Step>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    respond: String,
    reply: Option<Reply>,
    refused: bool,
    back: bool,
    resume: bool,
    full: Option<Vec<String>>,
    page: Option<Vec<String>>,
    answers: Option<BTreeMap<String, askfew_engine::Answer>>,
    ending: Option<String>,
    factor: Option<f64>,
}

fn ending(flow: &Flow) -> Option<&str> {
    let state = flow.state();
    let plain = if state.screened_out { "screened_out" } else { "complete" };
    state.finished.then(|| state.over_quota.as_deref().unwrap_or(plain))
}

#[test]
fn every_case_holds() {
    let survey = Survey::parse(include_str!("../../../tests/cases/survey.toml"), Path::new("survey.toml")).unwrap();
    let model: Model = serde_json::from_str(include_str!("../../../tests/cases/model.json")).unwrap();
    let version = Version::parse(Version::new(&survey, Some(&model)).unwrap().json).unwrap();
    let questionnaire = &version.questionnaire;
    for case in serde_json::from_str::<Vec<Case>>(include_str!("../../../tests/cases/cases.json")).unwrap() {
        let start = |state| Flow::new(questionnaire.clone(), 1, case.parameters.clone().into_iter().collect(), state);
        let mut flow = start(None).unwrap();
        for step in &case.steps {
            let at = format!("{}: {step:?}", case.name);
            if let Some(reply) = &step.reply {
                let before = flow.state().clone();
                let place = flow.page().iter().position(|entry| entry.question == step.respond).expect(&at);
                assert_eq!(flow.respond(place, reply.clone(), None).is_err(), step.refused, "{at}");
                assert_eq!(*flow.state() == before, step.refused, "{at}");
            }
            if step.back {
                flow.back().expect(&at);
            }
            if step.resume {
                flow = start(Some(flow.into_state())).unwrap();
            }
            if let Some(ids) = &step.full {
                flow.set_full_quotas(ids.clone());
            }
            if let Some(page) = &step.page {
                assert!(flow.page().iter().map(|entry| &entry.question).eq(page), "{at}");
            }
            let state = flow.state();
            if let Some(answers) = &step.answers {
                let logged = state.log.iter().filter_map(|entry| Some((entry.question.clone(), entry.answer.clone()?)));
                assert_eq!(&logged.collect::<BTreeMap<_, _>>(), answers, "{at}");
            }
            if step.ending.is_some() {
                assert_eq!(ending(&flow), step.ending.as_deref(), "{at}");
            }
            if let Some(factor) = step.factor {
                assert!((flow.with_pass(|pass| pass.scores().0[0].value).unwrap() - factor).abs() < 1e-9, "{at}");
            }
            assert_eq!(questionnaire.check_log(&state.log), Ok(()), "{at}");
            assert_eq!(
                questionnaire.flaw(&state.log, &flow.respondent(), ending(&flow) == Some("complete")),
                None,
                "{at}"
            );
        }
    }
}
