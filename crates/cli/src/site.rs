//! The files that a browser loads, from those that the build embedded.

use crate::commands::{Stored, crowd};
use crate::say;
use anyhow::{Context, Result};
use askfew_study::folder::{Study, write_bytes};
use askfew_study::version::Version;
use std::path::PathBuf;

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

type Files = Vec<(String, Vec<u8>)>;

fn render(name: &str, version: &Version) -> Result<(String, Vec<u8>)> {
    let (_, template) = FILES
        .iter()
        .find(|(path, _)| path.strip_prefix("pages/") == Some(name))
        .with_context(|| format!("no page {name}"))?;
    let context = minijinja::context! { title => version.survey.title.first(), language => version.survey.languages[0], build => BUILD };
    Ok((
        name.into(),
        minijinja::Environment::new().render_named_str(name, std::str::from_utf8(template)?, context)?.into(),
    ))
}

fn bundles() -> impl Iterator<Item = (String, Vec<u8>)> {
    FILES.iter().filter(|(name, _)| !name.contains('/')).map(|(name, bytes)| (name.to_string(), bytes.to_vec()))
}

fn site_files(version: &Version) -> Result<Files> {
    Ok(bundles().chain([("survey.json".into(), version.json.clone().into()), render("index.html", version)?]).collect())
}

/// The site, and the researcher's pages. The collector serves `versions/` itself.
pub fn served_files(_study: &Study, version: &Version) -> Result<Files> {
    site_files(version)
}

#[derive(clap::Args)]
pub struct Site {
    #[command(flatten)]
    stored: Stored,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Site {
    pub fn run(self) -> Result<()> {
        let study = Study::open(&self.stored.study)?;
        let version = study.current()?;
        study.archive(&version)?;
        let versions =
            study.versions()?.into_iter().map(|version| (format!("versions/{}.json", version.id), version.json.into()));
        let snapshot = crowd::snapshot(&self.stored, &study)?.map(|json| ("crowd.json".into(), json.into()));
        for (name, bytes) in site_files(&version)?.into_iter().chain(versions).chain(snapshot) {
            write_bytes(&self.out.join(name), &bytes)?;
        }
        say!("Wrote version {} to {}.", version.id, self.out.display());
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Package {
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Package {
    pub fn run(self) -> Result<()> {
        let own =
            FILES.iter().filter_map(|(name, bytes)| Some((name.strip_prefix("package/")?.to_string(), bytes.to_vec())));
        Ok(bundles().chain(own).try_for_each(|(name, bytes)| write_bytes(&self.out.join(name), &bytes))?)
    }
}
