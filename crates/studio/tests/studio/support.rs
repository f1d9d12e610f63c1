use askfew_studio::{Call, Failure, MemoryStudy, Upload};
use askfew_study::site::Bundle;
use serde_json::{Value, json};

const BUNDLE: Bundle = Bundle { build: "test", files: &[("askfew.js", b""), ("pages/index.html", b"{{ title }}")] };

#[derive(Default)]
pub struct Study {
    pub memory: MemoryStudy,
    pub download: Vec<u8>,
    pub notices: String,
}

impl Study {
    pub fn with_survey(text: &str) -> Self {
        let mut study = Self::default();
        study.memory.set_file("survey.toml", Some(text.into()));
        study
    }

    pub fn from_pilot(csv: &str) -> Self {
        let mut study = Self::default();
        study.upload(json!({ "op": "start", "from": "file" }), &[("pilot.csv", csv.as_bytes())]).unwrap();
        study
    }

    pub fn upload(&mut self, request: Value, files: &[(&str, &[u8])]) -> Result<Value, Failure> {
        self.send(&request.to_string(), files)
    }

    pub fn send(&mut self, request: &str, files: &[(&str, &[u8])]) -> Result<Value, Failure> {
        self.download.clear();
        let uploads = files.iter().map(|&(name, bytes)| Upload { name: name.into(), bytes: bytes.into() }).collect();
        let download = &mut self.download;
        let call =
            Call { request, uploads, bundle: BUNDLE, collector: None, random: [7; 16], progress: &|_| {}, download };
        let response = self.memory.call(call)?;
        self.notices = response.notices.iter().map(|notice| format!("{notice}\n")).collect();
        Ok(serde_json::from_str(response.reply.get()).unwrap())
    }

    pub fn call(&mut self, request: Value) -> Value {
        self.upload(request, &[]).unwrap()
    }

    pub fn op(&mut self, op: &str) -> Value {
        self.call(json!({ "op": op }))
    }

    /// With the present revision as its base.
    pub fn change(&mut self, mut request: Value) -> Result<Value, Failure> {
        request["base"] = self.op("survey")["revision"].take();
        self.upload(request, &[])
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.memory.file(path).unwrap().into()).unwrap()
    }
}

pub fn with_id<'a>(list: &'a Value, id: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["id"] == id).unwrap_or_else(|| panic!("no {id} in {list}"))
}
