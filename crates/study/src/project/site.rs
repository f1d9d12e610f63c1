//! The files that respondents load.

use super::{Outcome, Output, Project, version_file};
use crate::error::{Error, Result, listed};
use crate::notice::{Notice, Subject};
use crate::site::{Bundle, Files, Host, IMAGES, Site, pin, posts_to_own_host};
use crate::survey::{EndpointKind, Survey};
use crate::version::Version;

pub struct SiteSettings {
    pub bundle: Bundle,
    pub host: Host,
    /// Opens the kiosk's staff screen.
    pub pin: String,
    /// theme.css, images/ and crowd.json, as far as the study has them.
    pub study_files: Files,
    /// Where the site will be, for the snippets that other sites load.
    pub url: Option<String>,
}

impl Project {
    /// Publishes the current version, which joins `versions`. Keep it, since interviews will name it.
    pub fn site(&mut self, settings: SiteSettings) -> Result<Outcome<'static>> {
        let SiteSettings { bundle, host, pin, mut study_files, url } = settings;
        let version = self.current()?;
        check_pictures(&version, &study_files)?;
        self.archive(&version);
        if host == Host::Static {
            let whole = self.versions.iter().filter(|(_, json)| Version::parse(json.to_string()).is_ok());
            study_files.extend(whole.map(|(id, json)| (version_file(id), json.clone().into())));
        }
        let mut notices = Vec::new();
        if !version.is_fitted()
            && !self.survey.bank.is_empty()
            && !(self.survey.adaptive.learn && host == Host::Collector)
        {
            let text =
                "there is no model yet, so bank questions are drawn at random; fitting one makes the survey adaptive";
            notices.push(Notice::warning(Subject::Study, text));
        }
        notices.extend(guessable_pin(&self.survey, &pin));
        notices.extend(about_delivery(&self.survey, host));

        let earlier_versions = self.versions.keys().cloned().collect();
        let site =
            Site { bundle, study_id: &self.identity.id, version: &version, earlier_versions, pin, study_files, url };
        let outputs = site.files(host)?.into_iter().map(|(name, bytes)| Output::bytes(name, bytes)).collect();
        Ok(Outcome { outputs, notices })
    }
}

fn check_pictures(version: &Version, study_files: &Files) -> Result<()> {
    for question in version.survey.bank.iter().chain(version.survey.fixed()) {
        let own = question.image.as_ref().map(|image| &image.src).filter(|src| src.starts_with(IMAGES));
        if let Some(src) = own.filter(|src| !study_files.contains_key(*src)) {
            return Err(Error::MissingPicture { question: question.id.clone(), src: src.clone() });
        }
    }
    Ok(())
}

fn guessable_pin(survey: &Survey, pin: &str) -> Option<Notice> {
    let remedy = match survey.kiosk.pin {
        Some(_) => "remove `pin` under [kiosk] in survey.toml",
        None => "delete the study's file kiosk-pin",
    };
    let text = format!(
        "the kiosk's PIN is short enough to be worked out from its page; {remedy} to get a long one, and let staff \
         choose a short PIN on each device"
    );
    (pin.len() < pin::SAFE_LENGTH).then(|| Notice::warning(Subject::Setting("kiosk.pin".into()), text))
}

fn about_delivery(survey: &Survey, host: Host) -> Vec<Notice> {
    let endpoint = || Subject::Setting("endpoint".into());
    let mut notices = Vec::new();
    if host == Host::Static && posts_to_own_host(survey) {
        let text =
            "records go to api/interviews beside the page, which a static host lacks; set [endpoint] in survey.toml";
        notices.push(Notice::warning(endpoint(), text));
    }
    if host == Host::SingleFile && (posts_to_own_host(survey) || survey.endpoint.kind == EndpointKind::None) {
        notices.push(Notice::info(endpoint(), "Records stay in each computer's browser until staff export them."));
    }
    if !survey.endpoint.headers.is_empty() {
        let names = listed(survey.endpoint.headers.keys());
        let text = format!("these headers are now public, since the page must send them: {names}");
        notices.push(Notice::warning(Subject::Setting("endpoint.headers".into()), text));
    }
    notices
}
