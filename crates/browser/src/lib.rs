//! A project for JavaScript. This only converts values: the work is `askfew_study::project`'s.
//!
//! Files go in and come out as a `Map` from name to `Uint8Array`. An operation returns `{ files, notices }`, or
//! throws an `Error` whose `name` says what went wrong, such as `PilotTooSmall`.

#![cfg(target_arch = "wasm32")]

use askfew_study::identity::{self, Identity};
use askfew_study::incoming::Join;
use askfew_study::project::{
    self, EXCLUSIONS_FILE, FitSettings, MODEL_FILE, ModelFile, Outcome, ResultKind, ResultSettings, SURVEY_FILE,
};
use askfew_study::sample::OffScale;
use askfew_study::survey::Survey;
use askfew_study::table::Table;
use askfew_study::version::Version;
use js_sys::{Map, Object, Reflect, Uint8Array};
use serde::Serialize;
use std::path::Path;
use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, JsValue>;

/// A panic would otherwise be a bare trap.
#[wasm_bindgen(start)]
fn show_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

#[wasm_bindgen]
pub struct Project(project::Project);

#[wasm_bindgen]
impl Project {
    /// Takes the text of `study-id` and of survey.toml.
    #[wasm_bindgen(constructor)]
    pub fn new(id: &str, survey: &str) -> Result<Project> {
        let identity = Identity::parse(id, Path::new(identity::FILE)).map_err(thrown)?;
        let survey = Survey::parse(survey, Path::new(SURVEY_FILE)).map_err(thrown)?;
        Ok(Self(project::Project::new(identity, survey)))
    }

    #[wasm_bindgen(js_name = setModel)]
    pub fn set_model(&mut self, json: &str) -> Result<()> {
        self.0.model = Some(ModelFile::parse(json, Path::new(MODEL_FILE)).map_err(thrown)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = setExclusions)]
    pub fn set_exclusions(&mut self, text: &str) -> Result<()> {
        self.0.exclusions = project::parse_exclusions(text, Path::new(EXCLUSIONS_FILE)).map_err(thrown)?;
        Ok(())
    }

    #[wasm_bindgen(js_name = addVersion)]
    pub fn add_version(&mut self, json: String) -> Result<()> {
        self.0.archive(&Version::parse(json).map_err(thrown)?);
        Ok(())
    }

    pub fn check(&self) -> Result<Object> {
        returned(Outcome { outputs: Vec::new(), notices: self.0.check().map_err(thrown)? })
    }

    /// Fits the model to a pilot, given as a file's name and bytes.
    pub fn fit(&mut self, name: &str, bytes: &[u8], rank: Option<usize>, seed: Option<u32>) -> Result<Object> {
        let table = Table::parse(bytes, Path::new(name)).map_err(thrown)?;
        let (pilot, notices) = self.0.read_pilot(&table, OffScale::Refuse).map_err(thrown)?;
        let settings = FitSettings { pilot: Some(pilot), interviews: None, rank, seed: seed.unwrap_or(1).into() };
        let mut outcome = self.0.fit(settings, &|_| {}).map_err(thrown)?;
        outcome.notices.splice(..0, notices);
        returned(outcome)
    }

    /// One result, such as `toplines.csv` or `wide.xlsx`, from files of records and tables to join.
    pub fn result(&self, name: &str, files: &Map, settings: JsValue) -> Result<Object> {
        let kind = ResultKind::of_file(name).ok_or_else(|| JsError::new("there is no such result"))?;
        let settings: Option<ResultSettings> = serde_wasm_bindgen::from_value(settings)?;
        let mut settings = settings.unwrap_or_default();
        settings.spss |= name.ends_with(".sav");
        let mut owned = Vec::new();
        files.for_each(&mut |bytes, name| {
            owned.push((name.as_string().unwrap_or_default(), Uint8Array::new(&bytes).to_vec()));
        });
        let files: Vec<_> = owned.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();

        let (dataset, notices) =
            self.0.dataset(&files, &Join::default(), kind.keep(settings.previews)).map_err(thrown)?;
        let analysis = self.0.results(&dataset, &settings, &|_| {});
        let mut outcome = analysis.make(kind).map_err(thrown)?;
        outcome.outputs.iter_mut().for_each(|output| output.name = name.into());
        outcome.notices.splice(..0, notices);
        returned(outcome)
    }
}

fn returned(outcome: Outcome) -> Result<Object> {
    let files = Map::new();
    for output in &outcome.outputs {
        files.set(&output.name.as_str().into(), &Uint8Array::from(&output.to_bytes().map_err(thrown)?[..]));
    }
    let notices = outcome.notices.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?;
    let returned = Object::new();
    Reflect::set(&returned, &"files".into(), &files)?;
    Reflect::set(&returned, &"notices".into(), &notices)?;
    Ok(returned)
}

fn thrown(error: askfew_study::Error) -> JsValue {
    let thrown = js_sys::Error::new(&error.to_string());
    thrown.set_name((&error).into());
    thrown.into()
}
