//! Bindings that only convert. The JS layer in www/ gives them names and a log.

mod reader;

use crate::{Bank, CovariateValue, Design, Interview, Model, Via};
use js_sys::{Array, Reflect};
use reader::Reader;
use serde::Deserialize;
use serde_wasm_bindgen::to_value;
use std::sync::Arc;
use wasm_bindgen::prelude::*;

// A fifth of the size of the standard allocator.
#[global_allocator]
static ALLOCATOR: rlsf::SmallGlobalTlsf = rlsf::SmallGlobalTlsf::new();

const VIAS: [Via; 4] = [Via::Always, Via::Rule, Via::Random, Via::Check];

#[wasm_bindgen(js_name = Bank)]
pub struct JsBank(Arc<Bank>);

#[wasm_bindgen(js_class = Bank)]
impl JsBank {
    #[wasm_bindgen(constructor)]
    pub fn new(model: JsValue, design: JsValue) -> Result<JsBank, JsError> {
        Ok(Self(Bank::new(Model::deserialize(Reader(model))?, Design::deserialize(Reader(design))?)?.into()))
    }

    /// `covariates` holds a string for each of the model's, empty where it is unknown.
    pub fn start(&self, seed: u32, covariates: &Array) -> Pass {
        let given = |value: JsValue| {
            let text = value.as_string().unwrap_or_default();
            CovariateValue { number: (!text.is_empty()).then(|| value.unchecked_into_f64()), text }
        };
        Pass(Interview::new(self.0.clone(), seed.into(), &covariates.iter().map(given).collect::<Vec<_>>()))
    }
}

/// One pass through the bank. Steps are read by their index, so that a step allocates nothing in JS.
#[wasm_bindgen]
pub struct Pass(Interview);

#[wasm_bindgen]
impl Pass {
    /// Chooses the next page if none is waiting, and returns the number of steps so far.
    pub fn advance(&mut self) -> usize {
        self.0.next_page();
        self.0.steps().len()
    }

    pub fn item(&self, step: usize) -> i32 {
        self.0.steps().get(step).map_or(-1, |step| step.item as i32)
    }

    pub fn via(&self, step: usize) -> i32 {
        self.0.steps().get(step).map_or(-1, |step| step.via as i32)
    }

    /// Zero where the step was not drawn at random.
    pub fn chance(&self, step: usize) -> f64 {
        self.0.steps().get(step).and_then(|step| step.chance).unwrap_or(0.0)
    }

    pub fn respond(&mut self, item: usize, code: Option<f64>) -> Result<(), JsError> {
        Ok(self.0.respond(item, code)?)
    }

    pub fn restore(&mut self, item: usize, via: usize) -> Result<(), JsError> {
        Ok(self.0.restore(item, *VIAS.get(via).ok_or_else(|| JsError::new("no such way to show a question"))?)?)
    }

    pub fn arm(&self) -> String {
        self.0.arm().name().into()
    }

    pub fn predictions(&self) -> Result<JsValue, JsValue> {
        Ok(to_value(&self.0.predictions())?)
    }

    pub fn scores(&self) -> Result<JsValue, JsValue> {
        Ok(to_value(&self.0.scores())?)
    }
}

/// Draws indices so that each comes with its own chance.
#[wasm_bindgen]
pub fn draw(chances: &[f64], seed: u32, stream: u32) -> Vec<usize> {
    crate::draw_with_chances(chances, &mut crate::stream(seed.into(), u64::from(stream) << 32))
}

/// A new 128-bit secret.
#[wasm_bindgen(js_name = newKey)]
pub fn new_key() -> Result<String, JsError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|_| JsError::new("this browser has no source of random numbers"))?;
    Ok(crate::hex(&bytes))
}

#[wasm_bindgen(js_name = newSeed)]
pub fn new_seed() -> Result<u32, JsError> {
    getrandom::u32().map_err(|_| JsError::new("this browser has no source of random numbers"))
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
