//! The files that a browser loads: those that the build made, the study's own, and the pages that name them.

mod opening;
pub mod pin;
mod qualtrics;

use crate::error::{Error, InFile, Result};
use crate::survey::{EndpointKind, Survey};
use crate::version::Version;
use base64::prelude::*;
use minijinja::{AutoEscape, Environment, Value, context};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// By path.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Marks the pages that `site` may write over.
pub const GENERATOR: &str = r#"<meta name="generator" content="askfew">"#;
/// The folder of a study, and of its site, that holds the questions' pictures.
pub const IMAGES: &str = "images/";
/// What the Qualtrics snippet holds until someone names the site.
const UNKNOWN_SITE: &str = "https://YOUR-SITE/";

/// The pages, scripts, styles and wasm that the build made, which are the same for every study.
#[derive(Clone, Copy)]
pub struct Bundle {
    /// Tells one build from another.
    pub build: &'static str,
    /// By path.
    pub files: &'static [(&'static str, &'static [u8])],
}

impl Bundle {
    /// The files directly in `folder`, which is empty or ends in a slash.
    pub fn folder(self, folder: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
        self.files.iter().filter_map(move |(path, bytes)| {
            let name = path.strip_prefix(folder).filter(|name| !name.contains('/'))?;
            Some((name, *bytes))
        })
    }
}

/// One version of a study, as a browser gets it.
pub(crate) struct Site<'a> {
    pub bundle: Bundle,
    pub study_id: &'a str,
    pub version: &'a Version,
    /// The ids of the study's earlier versions.
    pub earlier_versions: Vec<String>,
    /// Opens the kiosk's staff screen.
    pub pin: String,
    /// theme.css, images/, crowd.json and versions/, as far as the study has them.
    pub study_files: Files,
    /// Where the site will be, for the snippets that other sites load.
    pub url: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Static,
    /// It takes the records, and serves `versions/` itself.
    Collector,
    /// There is none: the kiosk's page holds all that it loads.
    SingleFile,
}

impl Site<'_> {
    pub fn files(&self, host: Host) -> Result<Files> {
        if host == Host::SingleFile {
            let kiosk = self.render("kiosk.html", self.context(&self.assets(host), host))?;
            return Ok(Files::from([("index.html".into(), kiosk)]));
        }
        let mut files = self.assets(host);
        let context = self.context(&files, host);
        for (name, _) in self.bundle.folder("pages/") {
            files.insert(name.into(), self.render(name, context.clone())?);
        }
        Ok(files)
    }

    /// Everything but the pages.
    fn assets(&self, host: Host) -> Files {
        let mut assets: Files = self.bundle.folder("").map(|(name, bytes)| (name.into(), bytes.into())).collect();
        assets.extend(self.study_files.clone());
        let mut survey = self.version.survey_json(self.study_id);
        if host == Host::SingleFile {
            survey = with_pictures_inline(survey, &self.study_files);
        }
        assets.insert("opening.json".into(), opening::of(&survey).into());
        assets.insert("survey.json".into(), survey.into());
        assets
    }

    fn images(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.study_files.iter().filter(|(path, _)| path.starts_with(IMAGES))
    }

    /// What the templates in www/pages may use.
    fn context(&self, assets: &Files, host: Host) -> Value {
        let survey = &self.version.survey;
        let addresses: BTreeMap<_, _> = assets
            .iter()
            .map(|(name, bytes)| (name.clone(), Value::from_safe_string(self.address(name, bytes, host))))
            .collect();
        let pin_digest = pin::digest(&self.pin, self.study_id);
        let images: Vec<_> = self.images().collect();
        let reaches_endpoint = host == Host::Collector || !posts_to_own_host(survey);
        context! {
            asset => addresses,
            images => images.iter().map(|(path, _)| path.to_string()).collect::<Vec<_>>(),
            single_file => host == Host::SingleFile,
            opening => String::from_utf8_lossy(&assets["opening.json"]),
            opens_on_question => survey.welcome.is_none() && survey.consent.is_none(),
            build => self.bundle.build,
            version => &self.version.id,
            versions => self.earlier_versions.iter().chain([&self.version.id]).cloned().collect::<Vec<_>>(),
            stamp => fingerprint((self.bundle.build, &self.version.id, &pin_digest, assets.get("theme.css"), images)),
            title => survey.title.first(),
            language => &survey.languages[0],
            saved => survey.interface.get("sent").map(|phrase| phrase.first()),
            pin_digest,
            pin_rounds => pin::ROUNDS,
            url => self.url.as_deref().unwrap_or(UNKNOWN_SITE),
            delivers => survey.endpoint.kind != EndpointKind::None && reaches_endpoint,
            parameters => survey.url_parameters.clone(),
            parts => qualtrics::fields_needed(self.version),
        }
    }

    /// How a page names a file. The address changes with the content, so that no cache gives a new page an old file.
    fn address(&self, name: &str, bytes: &[u8], host: Host) -> String {
        if host == Host::SingleFile {
            data_url(name, bytes)
        } else if self.bundle.folder("").any(|(built, _)| built == name) {
            format!("{name}?v={}", self.bundle.build)
        } else {
            format!("{name}?v={}", fingerprint(bytes))
        }
    }

    fn render(&self, name: &str, context: Value) -> Result<Vec<u8>> {
        let path = Path::new(name);
        let (_, template) = self
            .bundle
            .folder("pages/")
            .find(|(page, _)| *page == name)
            .ok_or_else(|| Error::file(path, "the build has no such page"))?;
        let mut pages = Environment::new();
        pages
            .set_auto_escape_callback(|name| if name.ends_with(".html") { AutoEscape::Html } else { AutoEscape::None });
        pages.add_filter("quoted", between_quotes);
        pages.add_filter("piped", |field: &str| format!("${{e://Field/{field}}}"));
        Ok((pages.render_named_str(name, &String::from_utf8_lossy(template), context).in_file(path)? + "\n").into())
    }
}

/// survey.json with a data URL for each of the study's own pictures.
pub fn with_pictures_inline(mut survey: String, study_files: &Files) -> String {
    let setting = |src: &str| format!("\"src\":{}", serde_json::Value::from(src));
    for (path, bytes) in study_files.iter().filter(|(path, _)| path.starts_with(IMAGES)) {
        survey = survey.replace(&setting(path), &setting(&data_url(path, bytes)));
    }
    survey
}

fn fingerprint(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

/// Whether records go to a collector beside the page, which a static host does not have.
pub(crate) fn posts_to_own_host(survey: &Survey) -> bool {
    survey.endpoint.kind == EndpointKind::Collector && survey.endpoint.url.is_none()
}

/// Text as it goes between double quotes, in JSON or a script. Qualtrics would read `${` as piped text.
fn between_quotes(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json[1..json.len() - 1].replace('$', "\\u0024").replace('<', "\\u003c")
}

pub fn data_url(name: &str, bytes: &[u8]) -> String {
    format!("data:{};base64,{}", mime_guess::from_path(name).first_or_octet_stream(), BASE64_STANDARD.encode(bytes))
}
