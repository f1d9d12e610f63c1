//! The files that a browser loads, from those that the build embedded.

use anyhow::{Context, Result};
use askfew_engine::id_of;
use askfew_study::folder::{Study, read_text, write_bytes};
use askfew_study::survey::{EndpointKind, Kind, Question, Survey};
use askfew_study::version::Version;
use base64::prelude::*;
use minijinja::{AutoEscape, Environment, Value, context};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// By path.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Marks the pages that `site` may write over.
pub const GENERATOR: &str = r#"<meta name="generator" content="askfew">"#;
/// What the Qualtrics snippet holds until someone names the site.
const UNKNOWN_SITE: &str = "https://YOUR-SITE/";
/// The characters that the Qualtrics snippet puts in one field.
const QUALTRICS_PART: usize = 14_000;

/// The embedded files directly in `folder`, which is empty or ends in a slash.
pub fn embedded(folder: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES
        .iter()
        .filter_map(move |(path, bytes)| Some((path.strip_prefix(folder).filter(|name| !name.contains('/'))?, *bytes)))
}

fn needs_collector(name: &str) -> bool {
    name.starts_with("researcher") || name.starts_with("review")
}

/// One version of a study, as a browser gets it.
pub struct Site<'a> {
    version: &'a Version,
    /// Everything but the pages, which name these.
    assets: Files,
    pub pin: String,
    /// Where the site will be, for the snippets that other sites load.
    pub url: Option<String>,
}

impl<'a> Site<'a> {
    pub fn new(study: &Study, version: &'a Version) -> Result<Self> {
        let mut assets: Files = embedded("").map(|(name, bytes)| (name.into(), bytes.into())).collect();
        assets.insert("survey.json".into(), version.survey_json(&study.id).into());
        if study.path("theme.css").exists() {
            assets.insert("theme.css".into(), read_text(&study.path("theme.css"))?.into());
        }
        Ok(Self { version, assets, pin: kiosk_pin(study)?, url: None })
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.assets.insert(name, bytes);
    }

    /// For a static host.
    pub fn files(self) -> Result<Files> {
        let mut files = self.with_pages(false)?;
        files.retain(|name, _| !needs_collector(name));
        Ok(files)
    }

    /// The kiosk, with all that it loads inside it.
    pub fn single_file(&self) -> Result<Vec<u8>> {
        let context = self.context(data_url, false);
        render("kiosk.html", context! { single_file => true, ..context })
    }

    fn with_pages(self, served: bool) -> Result<Files> {
        let address = |name: &str, _: &[u8]| match embedded("").any(|(built, _)| built == name) {
            true => format!("{name}?v={BUILD}"),
            false => name.into(),
        };
        let context = self.context(address, served);
        let mut files = self.assets;
        for (name, _) in embedded("pages/") {
            files.insert(name.into(), render(name, context.clone())?);
        }
        Ok(files)
    }

    fn context(&self, address: impl Fn(&str, &[u8]) -> String, served: bool) -> Value {
        let survey = &self.version.survey;
        let asset: BTreeMap<_, _> =
            self.assets.iter().map(|(name, bytes)| (name, Value::from_safe_string(address(name, bytes)))).collect();
        let mut stamp = DefaultHasher::new();
        (BUILD, &self.version.id, &self.pin, self.assets.get("theme.css")).hash(&mut stamp);
        context! {
            asset,
            build => BUILD,
            version => self.version.id,
            title => survey.title.first(),
            language => survey.languages[0],
            pin => id_of(&self.pin),
            stamp => format!("{:x}", stamp.finish()),
            url => self.url.as_deref().unwrap_or(UNKNOWN_SITE),
            delivers => survey.endpoint.kind != EndpointKind::None && (served || !posts_to_own_host(survey)),
            parameters => survey.url_parameters.join(","),
            parts => longest_record(self.version).div_ceil(QUALTRICS_PART),
        }
    }
}

/// The site, and the researcher's pages. The collector serves `versions/` itself.
pub fn served_files(study: &Study, version: &Version) -> Result<Vec<(String, Vec<u8>)>> {
    Ok(Site::new(study, version)?.with_pages(true)?.into_iter().collect())
}

/// Whether records go to a collector beside the page, which a static host does not have.
pub fn posts_to_own_host(survey: &Survey) -> bool {
    survey.endpoint.kind == EndpointKind::Collector && survey.endpoint.url.is_none()
}

fn render(name: &str, context: Value) -> Result<Vec<u8>> {
    let (_, template) =
        embedded("pages/").find(|(page, _)| *page == name).with_context(|| format!("no page {name}"))?;
    let mut pages = Environment::new();
    pages.set_auto_escape_callback(|name| if name.ends_with(".html") { AutoEscape::Html } else { AutoEscape::None });
    // Text between double quotes, in JSON or a script. Qualtrics would read `${` as piped text.
    pages.add_filter("quoted", |text: &str| {
        let json = serde_json::Value::from(text).to_string();
        json[1..json.len() - 1].replace('$', "\\u0024").replace('<', "\\u003c")
    });
    Ok((pages.render_named_str(name, std::str::from_utf8(template)?, context)? + "\n").into())
}

pub fn data_url(name: &str, bytes: &[u8]) -> String {
    format!("data:{};base64,{}", mime_guess::from_path(name).first_or_octet_stream(), BASE64_STANDARD.encode(bytes))
}

pub fn fresh_pin() -> Result<String> {
    Ok(format!("{:06}", getrandom::u32()? % 1_000_000))
}

/// survey.toml's PIN, or one made once for the study. A kiosk with none would show anyone its records.
fn kiosk_pin(study: &Study) -> Result<String> {
    if let Some(pin) = &study.survey.kiosk.pin {
        return Ok(pin.clone());
    }
    let path = study.path("kiosk-pin");
    if !path.exists() {
        write_bytes(&path, format!("{}\n", fresh_pin()?).as_bytes())?;
    }
    Ok(read_text(&path)?.trim().into())
}

/// A generous length for a record's JSON, where one character of text may be escaped as six.
fn longest_record(version: &Version) -> usize {
    const ENTRY: usize = 160;
    const SHORT_TEXT: usize = 6 * 500;
    let entry = |question: &Question| {
        ENTRY
            + 6 * question.id.len()
            + if question.kind == Kind::Text { 6 * question.text_limit() } else { 8 * question.codes.len() }
    };
    let (survey, design) = (&version.survey, version.bank.design());
    let (bank, fixed) = version.questions.split_at(survey.bank.len());
    let asked = bank.iter().filter(|question| question.always).count() + design.length + design.checks;
    let rated = survey.crowd.as_ref().map_or(0, |crowd| crowd.open.len() + crowd.ratings + crowd.fixed.len());
    asked.min(bank.len()) * bank.iter().map(entry).max().unwrap_or(0)
        + fixed.iter().map(entry).sum::<usize>()
        + (1 + rated + survey.url_parameters.len()) * SHORT_TEXT
}
