//! The engine for JavaScript. These only convert: www/engine/ gives them their public names.

use crate::{Answer, Bank, Error, Flow, Need, Prediction, Questionnaire, Reply, Respondent};
use js_sys::{RangeError, Reflect};
use serde::Serialize;
use serde_wasm_bindgen::{from_value, to_value};
use std::sync::Arc;
use wasm_bindgen::prelude::*;

// A fifth of the size of the standard allocator.
#[global_allocator]
static ALLOCATOR: rlsf::SmallGlobalTlsf = rlsf::SmallGlobalTlsf::new();

type Thrown<T> = Result<T, JsValue>;

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        RangeError::new(&error.to_string()).into()
    }
}

#[wasm_bindgen(js_name = Questionnaire)]
pub struct JsQuestionnaire(Arc<Questionnaire>);

#[wasm_bindgen(js_class = Questionnaire)]
impl JsQuestionnaire {
    #[wasm_bindgen(constructor)]
    pub fn new(outline: JsValue, model: JsValue, design: JsValue) -> Thrown<JsQuestionnaire> {
        let bank = Bank::new(from_value(model)?, from_value(design)?)?;
        Ok(Self(Questionnaire::new(from_value(outline)?, bank.into())?.into()))
    }

    /// `parameters` are pairs of a name and a value. `record` is the interview to resume, if any.
    pub fn start(&self, seed: u32, parameters: JsValue, record: JsValue) -> Thrown<JsFlow> {
        let parameters = from_value::<Option<_>>(parameters)?.unwrap_or_default();
        Ok(JsFlow(Flow::new(self.0.clone(), seed, parameters, from_value(record)?)?))
    }
}

/// Questions are named by their index, and by their place on the page, so that a step copies no text.
#[wasm_bindgen(js_name = Flow)]
pub struct JsFlow(Flow);

#[wasm_bindgen(js_class = Flow)]
impl JsFlow {
    /// The index of the question at this place on the page, or -1 beyond its end.
    #[wasm_bindgen(js_name = questionAt)]
    pub fn question_at(&self, place: usize) -> i32 {
        let question = self.0.page().get(place).and_then(|entry| self.0.questionnaire().question_of(entry));
        question.map_or(-1, |question| question as i32)
    }

    #[wasm_bindgen(js_name = entryAt)]
    pub fn entry_at(&self, place: usize) -> Thrown<JsValue> {
        Ok(to_value(&self.0.page().get(place))?)
    }

    #[wasm_bindgen(js_name = earlierReply)]
    pub fn earlier_reply(&self, place: usize) -> Thrown<JsValue> {
        Ok(to_value(&self.0.earlier_reply(place))?)
    }

    pub fn answer(&self, question: &str) -> Thrown<JsValue> {
        Ok(to_value(&self.0.respondent().answer(question))?)
    }

    /// The index of the open question that needs a wording, -1 for a snapshot, or nothing.
    pub fn need(&self) -> Option<i32> {
        self.0.need().map(|need| match need {
            Need::Wording { question } => question as i32,
            Need::Snapshot => -1,
        })
    }

    pub fn finished(&self) -> bool {
        self.0.state().finished
    }

    pub fn done(&self) -> usize {
        self.0.progress().done
    }

    pub fn total(&self) -> usize {
        self.0.progress().total
    }

    #[wasm_bindgen(js_name = canGoBack)]
    pub fn can_go_back(&self) -> bool {
        self.0.can_go_back()
    }

    pub fn state(&self) -> Thrown<JsValue> {
        Ok(to_value(self.0.state())?)
    }

    pub fn touch(&mut self) {
        self.0.touch();
    }

    /// The usual reply, without the cost of reading an object.
    #[wasm_bindgen(js_name = respondWithCode)]
    pub fn respond_with_code(&mut self, place: usize, code: f64, ms: Option<f64>) -> Thrown<()> {
        Ok(self.0.respond(place, Reply::answered(Answer::Code(code)), whole(ms))?)
    }

    /// What cannot be read as a reply is refused as one that the question does not offer.
    pub fn respond(&mut self, place: usize, reply: JsValue, ms: Option<f64>) -> Thrown<()> {
        Ok(self.0.respond(place, from_value(reply).unwrap_or_default(), whole(ms))?)
    }

    pub fn back(&mut self) -> Thrown<()> {
        Ok(self.0.back()?)
    }

    #[wasm_bindgen(js_name = supplyWording)]
    pub fn supply_wording(&mut self, wording: Option<String>) -> Thrown<()> {
        Ok(self.0.supply_wording(wording)?)
    }

    #[wasm_bindgen(js_name = supplySnapshot)]
    pub fn supply_snapshot(&mut self, snapshot: JsValue) -> Thrown<()> {
        Ok(self.0.supply_snapshot(&from_value(snapshot)?)?)
    }

    #[wasm_bindgen(js_name = setFullQuotas)]
    pub fn set_full_quotas(&mut self, ids: JsValue) -> Thrown<()> {
        self.0.set_full_quotas(from_value(ids)?);
        Ok(())
    }

    pub fn arm(&self) -> Thrown<String> {
        Ok(self.0.with_pass(|pass| pass.arm().name().into())?)
    }

    /// One for each bank question.
    pub fn predictions(&self) -> Thrown<JsValue> {
        let bank = self.0.questionnaire().bank();
        let items = self.0.with_pass(|pass| pass.predictions())?;
        let predict = |question: usize| bank.coding(question).predict(&items[bank.items_of(question)]);
        Ok(to_value(&(0..bank.question_count()).map(predict).collect::<Vec<Prediction>>())?)
    }

    pub fn scores(&self) -> Thrown<JsValue> {
        #[derive(Serialize)]
        struct Scores {
            factors: Vec<crate::Score>,
            scales: Vec<crate::Score>,
        }
        let (factors, scales) = self.0.with_pass(|pass| pass.scores())?;
        Ok(to_value(&Scores { factors, scales })?)
    }
}

/// Rounds a time. The cast takes a negative one or NaN to zero.
fn whole(ms: Option<f64>) -> Option<u32> {
    ms.map(|ms| (ms + 0.5) as u32)
}

fn no_randomness(_: getrandom::Error) -> JsError {
    JsError::new("this browser has no source of random numbers")
}

/// A new 128-bit secret.
#[wasm_bindgen(js_name = newKey)]
pub fn new_key() -> Result<String, JsError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(no_randomness)?;
    Ok(crate::hex(&bytes))
}

#[wasm_bindgen(js_name = newSeed)]
pub fn new_seed() -> Result<u32, JsError> {
    getrandom::u32().map_err(no_randomness)
}

#[wasm_bindgen(js_name = idOf)]
pub fn id_of(key: &str) -> String {
    crate::id_of(key)
}

thread_local! {
    // Node and workers have `performance` but no `window`.
    static CLOCK: web_sys::Performance =
        Reflect::get(&js_sys::global(), &"performance".into()).unwrap_or_default().unchecked_into();
}

/// Milliseconds on a clock that never goes back.
#[wasm_bindgen]
pub fn now() -> f64 {
    CLOCK.with(web_sys::Performance::now)
}
