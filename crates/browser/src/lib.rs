//! The studio's core for JavaScript, as www/studio/core.d.ts declares it. This only converts values.

#![cfg(target_arch = "wasm32")]

use askfew_studio::{Call, MemoryStudy, Upload, unpack_kit};
use askfew_study::site::Bundle;
use js_sys::{Array, Function, JSON, Map, Object, Reflect, Uint8Array};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, JsValue>;

/// Progress is reported in this many steps at most, since each costs a message.
const PROGRESS_STEPS: f64 = 200.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_at_random(bytes: &mut [u8]);
}

#[wasm_bindgen]
pub struct Core {
    study: MemoryStudy,
    bundle: Bundle,
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(kit: &[u8]) -> Result<Core> {
        // A kit is never freed, and every study has the same.
        static BUNDLE: OnceLock<askfew_studio::Result<Bundle>> = OnceLock::new();
        let bundle =
            BUNDLE.get_or_init(|| unpack_kit(kit)).as_ref().map_err(|failure| JsError::new(&failure.message))?;
        Ok(Self { study: MemoryStudy::default(), bundle: *bundle })
    }

    #[wasm_bindgen(js_name = setFile)]
    pub fn set_file(&mut self, path: &str, bytes: Vec<u8>) {
        self.study.set_file(path, Some(bytes));
    }

    #[wasm_bindgen(js_name = removeFile)]
    pub fn remove_file(&mut self, path: &str) {
        self.study.set_file(path, None);
    }

    pub fn call(&mut self, request: &JsValue, uploads: &Array, on_progress: &Function) -> Result<Object> {
        let request = String::from(JSON::stringify(request)?);
        let uploads = uploads.iter().map(|file| upload(&file)).collect::<Result<_>>()?;
        let mut random = [0; 16];
        fill_at_random(&mut random);
        let last_step = AtomicU32::new(0);
        let progress = |done: f64| {
            let step = (done * PROGRESS_STEPS) as u32;
            if last_step.swap(step, Ordering::Relaxed) != step {
                drop(on_progress.call1(&JsValue::NULL, &done.into()));
            }
        };
        let mut download = Vec::new();
        let bundle = self.bundle;
        let call = Call {
            request: &request,
            uploads,
            bundle,
            collector: None,
            random,
            progress: &progress,
            download: &mut download,
        };
        let response = match self.study.call(call) {
            Ok(response) => response,
            Err(failure) => return object([("failure", JSON::parse(&serde_json::json!(failure).to_string())?)]),
        };
        let files = Map::new();
        for change in &response.changes {
            files.set(&change.path.as_str().into(), &bytes_or_null(self.study.file(&change.path)));
        }
        object([
            ("answer", JSON::parse(&response.answer(download.len()))?),
            ("files", files.into()),
            ("download", bytes_or_null(response.download.as_ref().map(|_| &download[..]))),
        ])
    }
}

fn upload(file: &JsValue) -> Result<Upload> {
    let name = Reflect::get(file, &"name".into())?.as_string().unwrap_or_default();
    Ok(Upload { name, bytes: Reflect::get(file, &"bytes".into())?.dyn_into::<Uint8Array>()?.to_vec() })
}

fn bytes_or_null(bytes: Option<&[u8]>) -> JsValue {
    bytes.map_or(JsValue::NULL, |bytes| Uint8Array::from(bytes).into())
}

fn object<const N: usize>(fields: [(&str, JsValue); N]) -> Result<Object> {
    let object = Object::new();
    for (name, value) in fields {
        Reflect::set(&object, &name.into(), &value)?;
    }
    Ok(object)
}
