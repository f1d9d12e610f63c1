//! The preview, the site, and ways to reach it.

use crate::archive::pack;
use crate::call::{Context, Nothing};
use crate::failure::{Failure, Result};
use crate::paths::THEME_FILE;
use crate::workspace::current_or_unfitted;
use askfew_study::project::{Outcome, Project, SiteSettings};
use askfew_study::record::{self, Record};
use askfew_study::site::{Host, IMAGES, with_pictures_inline};
use askfew_study::version::format::{self, Endpoint};
use qrcode::QrCode;
use qrcode::render::svg;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const FRAME_SNIPPET: &str = r#"<iframe id="survey" src="{url}" title="Survey" style="width: 100%; height: 640px; border: 0"></iframe>
<script>
  addEventListener('message', ({ source, origin, data }) => {
    const frame = document.getElementById('survey');
    if (source !== frame.contentWindow || origin !== new URL(frame.src).origin) return;
    if (data.type === 'askfew:height') frame.style.height = data.height + 'px';
    if (data.redirect) location.href = data.redirect;
  });
</script>
"#;
const SCRIPT_SNIPPET: &str = r#"<script type="module" src="{url}askfew.js"></script>
<askfew-survey src="{url}survey.json"></askfew-survey>
"#;

#[derive(Debug, Serialize, TS)]
pub(crate) struct Preview {
    /// The text of survey.json. Pictures in the study are in it as data URLs.
    survey_json: String,
    /// False if bank questions come at random, for want of a model that matches.
    is_adaptive: bool,
    theme_css: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Site {
    form: SiteForm,
    url: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
enum SiteForm {
    Zip,
    SingleFile,
}

#[derive(Debug, Serialize, TS)]
pub(crate) struct Published {
    version: String,
    /// Opens the kiosk's staff screen.
    pin: String,
}

#[derive(Debug, Deserialize, TS)]
pub(crate) struct Share {
    url: String,
}

#[derive(Debug, Serialize, TS)]
pub(crate) struct Sharing {
    link: String,
    kiosk_link: String,
    qr_svg: String,
    iframe: String,
    script: String,
    qualtrics: String,
}

#[derive(Serialize, TS)]
pub(crate) struct EndpointSetup {
    /// As `routeFor` takes it.
    endpoint: Endpoint,
    scripts: EndpointScripts,
    /// A new preview, which counts in no result. Send it with `postRecord`.
    test_record: Record,
}

/// What to paste into Apps Script or Supabase.
#[derive(Serialize, TS)]
#[serde(rename_all = "kebab-case")]
struct EndpointScripts {
    apps_script: String,
    supabase: String,
}

pub(crate) fn preview(context: &mut Context, _: Nothing) -> Result<Preview> {
    let project = context.files.bare_project()?;
    let version = current_or_unfitted(&project)?;
    let mut survey_json = version.survey_json(&project.identity.id);
    if survey_json.contains(IMAGES) {
        survey_json = with_pictures_inline(survey_json, &context.files.site_files()?);
    }
    Ok(Preview { survey_json, is_adaptive: version.is_fitted(), theme_css: context.files.text(THEME_FILE)? })
}

/// With a slash at its end.
fn folder_address(url: &str) -> Result<String> {
    let url = url.trim();
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://")).unwrap_or_default();
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || "\"'<>\\`?#".contains(c);
    if rest.is_empty() || rest.starts_with('/') || rest.contains(is_odd) {
        return Err(Failure::bad_request("Write the site's address in full, such as https://example.org/survey/."));
    }
    Ok(format!("{}/", url.trim_end_matches("/index.html").trim_end_matches('/')))
}

fn make_site(
    context: &Context,
    project: &mut Project,
    host: Host,
    pin: &str,
    url: Option<String>,
) -> Result<Outcome<'static>> {
    let mut study_files = context.files.site_files()?;
    let snapshot = context.call.collector.as_ref().and_then(|collector| collector.crowd_snapshot.clone());
    study_files.extend(snapshot.map(|json| ("crowd.json".into(), json.into())));
    Ok(project.site(SiteSettings { bundle: context.call.bundle, host, pin: pin.into(), study_files, url })?)
}

pub(crate) fn site(context: &mut Context, Site { form, url }: Site) -> Result<Published> {
    context.files.model()?;
    let mut project = context.files.project()?;
    if project.survey.crowd.is_some() && context.call.collector.is_none() {
        return Err(Failure::needs_collector("A survey with crowd questions"));
    }
    let url = url.as_deref().filter(|url| !url.trim().is_empty()).map(folder_address).transpose()?;
    let version = project.current()?;
    let pin = context.kiosk_pin(&project.survey)?;
    let host = match form {
        SiteForm::Zip => Host::Static,
        SiteForm::SingleFile => Host::SingleFile,
    };
    let outcome = make_site(context, &mut project, host, &pin, url)?;
    let files: Vec<_> = outcome.outputs.iter().map(|file| Ok((&file.name, file.to_bytes()?))).collect::<Result<_>>()?;
    match form {
        SiteForm::Zip => {
            context.download("site.zip", &pack(files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])))?)?
        }
        SiteForm::SingleFile => context.download("kiosk.html", &files[0].1)?,
    }
    context.files.archive(&project, &version);
    context.notices.extend(outcome.notices);
    Ok(Published { version: version.id, pin })
}

/// Checks that the study can be published. The collector then publishes it.
pub(crate) fn publish(context: &mut Context, _: Nothing) -> Result<Published> {
    if context.call.collector.is_none() {
        return Err(Failure::needs_collector("Collecting the records yourself"));
    }
    context.files.model()?;
    let project = context.files.bare_project()?;
    let pin = context.kiosk_pin(&project.survey)?;
    Ok(Published { version: project.current()?.id, pin })
}

pub(crate) fn share(context: &mut Context, Share { url }: Share) -> Result<Sharing> {
    let link = folder_address(&url)?;
    let code = QrCode::new(&link).map_err(|_| Failure::bad_request("This address is too long for a QR code."))?;
    let mut project = context.files.bare_project()?;
    project.model = project
        .model
        .take()
        .filter(|model| askfew_study::project::current_version(&project.survey, Some(model)).is_ok());
    let is_own_site = context.call.collector.is_some();
    let site = make_site(
        context,
        &mut project,
        if is_own_site { Host::Collector } else { Host::Static },
        "",
        Some(link.clone()),
    )?;
    let qualtrics =
        site.outputs.iter().find(|file| file.name == "qualtrics.js").map(|file| file.to_bytes()).transpose()?;
    let in_html = link.replace('&', "&amp;");
    Ok(Sharing {
        kiosk_link: format!("{link}kiosk.html"),
        qr_svg: code.render::<svg::Color>().build(),
        iframe: FRAME_SNIPPET.replace("{url}", &in_html),
        script: SCRIPT_SNIPPET.replace("{url}", &in_html),
        qualtrics: String::from_utf8_lossy(&qualtrics.unwrap_or_default()).into(),
        link,
    })
}

pub(crate) fn endpoint(context: &mut Context, _: Nothing) -> Result<EndpointSetup> {
    let project = context.files.bare_project()?;
    let script = |name: &str| {
        let found = context.call.bundle.folder("endpoints/").find(|(file, _)| *file == name);
        String::from_utf8_lossy(found.map_or(&[], |(_, bytes)| bytes)).into_owned()
    };
    let key = context.random_id();
    Ok(EndpointSetup {
        endpoint: format::Survey::from(&project.survey).endpoint,
        scripts: EndpointScripts { apps_script: script("apps-script.gs"), supabase: script("supabase.sql") },
        test_record: Record {
            format: record::FORMAT,
            id: askfew_engine::id_of(&key),
            key,
            revision: 1,
            version: current_or_unfitted(&project)?.id,
            study: project.identity.id,
            finished: true,
            preview: true,
            ..Record::default()
        },
    })
}
