//! The commands that write files for browsers.

use super::{Stored, crowd};
use crate::bundle::BUNDLE;
use crate::say;
use crate::terminal::report;
use anyhow::{Context, Result, ensure};
use askfew_folder::save;
use askfew_folder::{Study, write_bytes};
use askfew_study::project::SiteSettings;
use askfew_study::site::{self, Host, data_url};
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
        let study = self.stored.study_to_publish()?;
        let version = study.current()?;
        self.ensure_safe_to_write(&study)?;
        let mut settings = SiteSettings {
            bundle: BUNDLE,
            host: if self.single_file { Host::SingleFile } else { Host::Static },
            pin: study.kiosk_pin()?,
            study_files: study.site_files()?,
            url: self.url.clone(),
        };
        study.archive(&version)?;
        if let Some(snapshot) = crowd::snapshot(&self.stored, &study)? {
            settings.study_files.insert("crowd.json".into(), snapshot.into());
        }
        let pin = settings.pin.clone();
        let site = study.project_with(study.model_file()?)?.site(settings)?;
        if self.single_file {
            site.outputs.iter().try_for_each(|page| save(page, &self.page()))?;
            say!("Wrote version {} to {}.", version.id, self.page().display());
        } else {
            site.outputs.iter().try_for_each(|file| save(file, &self.out.join(&file.name)))?;
            say!("Wrote version {} to {}.", version.id, self.out.display());
            say!("index.html is the survey, kiosk.html the offline kiosk, and qualtrics.js the Qualtrics snippet.");
        }
        if study.survey.kiosk.pin.is_none() {
            say!("The kiosk's staff PIN is {pin}.");
        }
        report(&site.notices);
        hand_over_endpoint_script(&study)
    }

    /// The survey's page, or the single file.
    fn page(&self) -> PathBuf {
        let is_file = self.out.extension().is_some_and(|end| end.eq_ignore_ascii_case("html") || end == "htm");
        if self.single_file && is_file { self.out.clone() } else { self.out.join("index.html") }
    }

    fn ensure_safe_to_write(&self, study: &Study) -> Result<()> {
        let home = study.path(".").canonicalize()?;
        ensure!(
            self.single_file || !self.out.canonicalize().is_ok_and(|out| home.starts_with(out)),
            "{} holds the study, and publishing it would publish the responses; write the site to a folder of its own",
            self.out.display()
        );
        ensure!(
            std::fs::read(self.page()).ok().is_none_or(|html| String::from_utf8_lossy(&html).contains(site::GENERATOR)),
            "{} is a page that askfew did not write; move it, or choose another --out",
            self.page().display()
        );
        Ok(())
    }
}

/// Writes what the endpoint needs to be set up, if it needs anything.
fn hand_over_endpoint_script(study: &Study) -> Result<()> {
    let name = match study.survey.endpoint.kind {
        EndpointKind::AppsScript => "apps-script.gs",
        EndpointKind::Supabase => "supabase.sql",
        _ => return Ok(()),
    };
    let path = study.path(name);
    if !path.exists() {
        write_bytes(&path, BUNDLE.folder("endpoints/").find(|(file, _)| *file == name).context(name)?.1)?;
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
        const ENTRIES: [&str; 3] = ["askfew.js", "interview.js", "jspsych.js"];
        const ASSETS: [&str; 2] = ["askfew.wasm", "askfew.css"];
        let assets: Vec<_> = BUNDLE.folder("").filter(|(name, _)| ASSETS.contains(name)).collect();
        for (name, bytes) in &assets {
            write_bytes(&self.out.join(name), bytes)?;
        }
        for (name, bytes) in BUNDLE.folder("").filter(|(name, _)| ENTRIES.contains(name) || name.starts_with("chunk-"))
        {
            write_bytes(&self.out.join(name), bytes)?;
            // Vite's development server moves a package's scripts away from the files beside them.
            let mut inline = String::from_utf8(bytes.into())?;
            for (asset, bytes) in &assets {
                inline = inline.replace(&format!("./{asset}"), &data_url(asset, bytes));
            }
            write_bytes(&self.out.join("inline").join(name), inline.as_bytes())?;
        }
        for (name, bytes) in BUNDLE.folder("package/") {
            let text = std::str::from_utf8(bytes)?.replace("{{ version }}", env!("CARGO_PKG_VERSION"));
            write_bytes(&self.out.join(name), text.as_bytes())?;
        }
        Ok(())
    }
}
