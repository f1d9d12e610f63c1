//! The files of a new study.

use super::{MODEL_FILE, ModelFile, Output, SURVEY_FILE};
use crate::error::Result;
use crate::fit::Provenance;
use crate::survey::Survey;
use askfew_engine::Model;
use std::path::Path;

pub const SCHEMA_FILE: &str = "survey.schema.json";
pub const IGNORE_FILE: &str = ".gitignore";

/// Each one's name and survey.toml.
pub const TEMPLATES: [(&str, &str); 3] = [
    ("blank", include_str!("../../../../examples/blank/survey.toml")),
    ("issues", include_str!("../../../../examples/issues/survey.toml")),
    ("opinions", include_str!("../../../../examples/opinions/survey.toml")),
];

const IGNORED: &str = "# Respondents' data and the researcher's token stay out of version control.\n\
    responses.db*\ntoken\nkiosk-pin\npilot/\nrecords/\n*.csv\n*.tsv\n*.jsonl\n*.xlsx\n*.sav\n*.dta\nreport.html\n\
    !exclude.csv\n";

/// A template comes with no pilot, so one that has a bank learns its model in the field.
pub fn template(name: &str) -> Option<String> {
    let (_, text) = TEMPLATES.iter().find(|(own, _)| *own == name)?;
    let mut document: toml_edit::DocumentMut = text.parse().ok()?;
    if document.contains_key("question") {
        document["adaptive"]["learn"] = toml_edit::value(true);
    }
    Some(document.to_string())
}

/// All but the study's id, which takes randomness. `published` is a model from published parameters, and `ignored`
/// what the folder's .gitignore holds already.
pub fn init(source: &str, published: Option<Model>, ignored: &str) -> Result<Vec<Output<'static>>> {
    let survey = Survey::parse(source, Path::new("the drafted survey.toml"))?;
    let mut files =
        vec![Output::bytes(SURVEY_FILE, source), Output::bytes(SCHEMA_FILE, format!("{:#}\n", Survey::schema()))];
    if !ignored.contains(IGNORED) {
        files.push(Output::bytes(IGNORE_FILE, format!("{ignored}\n{IGNORED}").trim_start()));
    }
    if let Some(model) = published {
        let source = "The item parameters were taken from a published graded response model.".into();
        let file = ModelFile::new(&survey, model, Provenance { source, ..Provenance::default() });
        files.push(Output::bytes(MODEL_FILE, file.json()));
    }
    Ok(files)
}
