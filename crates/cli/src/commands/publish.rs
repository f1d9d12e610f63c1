//! The commands that write files for browsers.

use super::{Stored, crowd};
use crate::say;
use crate::site::{self, data_url, embedded, posts_to_own_host};
use crate::terminal::warn;
use anyhow::{Context, Result, ensure};
use askfew_study::folder::{Study, write_bytes};
use askfew_study::survey::EndpointKind;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Site {
    #[command(flatten)]
    stored: Stored,
    /// The folder to write. With --single-file it may be an .html file
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write the kiosk as one HTML file, which runs with no host
    #[arg(long)]
    single_file: bool,
    /// The address that the site will have, for the Qualtrics snippet
    #[arg(long, value_parser = folder_address, conflicts_with = "single_file")]
    url: Option<String>,
}

fn folder_address(url: &str) -> Result<String> {
    ensure!(
        url.starts_with("https://") || url.starts_with("http://"),
        "write a full address that starts with https://"
    );
    Ok(format!("{}/", url.trim_end_matches("/index.html").trim_end_matches('/')))
}

impl Site {
    pub fn run(self) -> Result<()> {
        let study = Study::open(&self.stored.study)?;
        let version = study.current()?;
        let home = study.path(".").canonicalize()?;
        ensure!(
            self.single_file || !self.out.canonicalize().is_ok_and(|out| home.starts_with(out)),
            "{} holds the study, and publishing it would publish the responses; write the site to a folder of its own",
            self.out.display()
        );
        let is_file = self.out.extension().is_some_and(|end| end.eq_ignore_ascii_case("html") || end == "htm");
        let page = if self.single_file && is_file { self.out.clone() } else { self.out.join("index.html") };
        ensure!(
            std::fs::read(&page).ok().is_none_or(|html| String::from_utf8_lossy(&html).contains(site::GENERATOR)),
            "{} is a page that askfew did not write; move it, or choose another --out",
            page.display()
        );
        study.archive(&version)?;
        super::warn_if_unfitted(&version);
        let mut site = site::Site::new(&study, &version)?;
        if let Some(snapshot) = crowd::snapshot(&self.stored, &study)? {
            site.add("crowd.json".into(), snapshot.into());
        }
        let pin = site.pin.clone();
        if self.single_file {
            write_bytes(&page, &site.single_file()?)?;
            say!("Wrote version {} to {}.", version.id, page.display());
            if posts_to_own_host(&study.survey) || study.survey.endpoint.kind == EndpointKind::None {
                say!("Records stay in each computer's browser until staff export them.");
            }
        } else {
            site.url = self.url;
            for older in study.versions()? {
                site.add(format!("versions/{}.json", older.id), older.json.into());
            }
            for (name, bytes) in site.files()? {
                write_bytes(&self.out.join(name), &bytes)?;
            }
            say!("Wrote version {} to {}.", version.id, self.out.display());
            say!("index.html is the survey, kiosk.html the offline kiosk, and qualtrics.js the Qualtrics snippet.");
            if posts_to_own_host(&study.survey) {
                warn(
                    "records go to api/interviews beside the page, which a static host lacks; set [endpoint] in survey.toml",
                );
            }
        }
        if study.survey.kiosk.pin.is_none() {
            say!("The kiosk's staff PIN is {pin}.");
        }
        describe_endpoint(&study)
    }
}

/// Says what the site makes public, and hands over what the endpoint needs to be set up.
fn describe_endpoint(study: &Study) -> Result<()> {
    let endpoint = &study.survey.endpoint;
    if !endpoint.headers.is_empty() {
        let names: Vec<_> = endpoint.headers.keys().map(String::as_str).collect();
        warn(format!("these headers are now public, since the page must send them: {}", names.join(", ")));
    }
    let name = match endpoint.kind {
        EndpointKind::AppsScript => "apps-script.gs",
        EndpointKind::Supabase => "supabase.sql",
        _ => return Ok(()),
    };
    let path = study.path(name);
    if !path.exists() {
        write_bytes(&path, embedded("endpoints/").find(|(file, _)| *file == name).context(name)?.1)?;
    }
    say!("To set up the endpoint, follow the steps at the top of {}.", path.display());
    Ok(())
}

#[derive(clap::Args)]
pub struct Package {
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Package {
    pub fn run(self) -> Result<()> {
        let named = |names: &'static [&str]| embedded("").filter(|(name, _)| names.contains(name));
        let assets = || named(&["askfew.wasm", "askfew.css"]);
        for (name, bytes) in assets() {
            write_bytes(&self.out.join(name), bytes)?;
        }
        for (name, bytes) in named(&["askfew.js", "interview.js", "jspsych.js"]) {
            write_bytes(&self.out.join(name), bytes)?;
            // Vite's development server moves a package's scripts away from the files beside them.
            let inline =
                |script: String, (asset, bytes)| script.replace(&format!("./{asset}"), &data_url(asset, bytes));
            write_bytes(
                &self.out.join("inline").join(name),
                assets().fold(String::from_utf8(bytes.into())?, inline).as_bytes(),
            )?;
        }
        for (name, bytes) in embedded("package/") {
            let text = std::str::from_utf8(bytes)?.replace("{{ version }}", env!("CARGO_PKG_VERSION"));
            write_bytes(&self.out.join(name), text.as_bytes())?;
        }
        Ok(())
    }
}
