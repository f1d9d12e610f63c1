use crate::say;
use crate::terminal::warn;
use anyhow::{Result, ensure};
use askfew_folder::{Study, write_bytes};
use askfew_study::draft::{draft, published};
use askfew_study::survey::{Preset, Survey};
use std::path::{Path, PathBuf};

const TEMPLATES: [(&str, &str); 3] = [
    ("blank", include_str!("../../../../examples/blank/survey.toml")),
    ("issues", include_str!("../../../../examples/issues/survey.toml")),
    ("opinions", include_str!("../../../../examples/opinions/survey.toml")),
];

const GITIGNORE: &str = "# Respondents' data and the researcher's token stay out of version control.\n\
    responses.db*\ntoken\nkiosk-pin\n*.csv\n*.tsv\n*.jsonl\n*.xlsx\n*.sav\n*.dta\nreport.html\n!exclude.csv\n";

#[derive(clap::Args)]
pub struct Init {
    /// The pilot (CSV, Excel, SPSS or Stata), or a table of published item parameters
    #[arg(required_unless_present = "template", conflicts_with = "template")]
    pilot: Option<PathBuf>,
    /// The folder for the new study
    #[arg(long, value_name = "STUDY")]
    out: PathBuf,
    /// Start from a template, with no pilot
    #[arg(long, value_name = "NAME", value_parser = TEMPLATES.map(|(name, _)| name))]
    template: Option<String>,
    /// Wording and labels: REDCap's data dictionary, or a table of id, text and labels
    #[arg(long, value_name = "TABLE", requires = "pilot")]
    dictionary: Option<PathBuf>,
    /// Use the main method of Zhang et al.
    #[arg(long, value_parser = ["paper"], requires = "pilot")]
    preset: Option<String>,
    /// For published parameters, the code of each item's lowest answer
    #[arg(long, default_value_t = 1, allow_negative_numbers = true, value_parser = clap::value_parser!(i32).range(-1000..=1000))]
    first_code: i32,
    /// Replace the study's survey.toml
    #[arg(long)]
    force: bool,
}

impl Init {
    pub fn run(self) -> Result<()> {
        let (path, study) = (self.out.join("survey.toml"), self.out.display());
        ensure!(
            self.force || !path.exists(),
            "{} exists already; choose another --out, or replace it with --force",
            path.display()
        );
        let Some(pilot) = &self.pilot else {
            let template = TEMPLATES.iter().find(|(name, _)| Some(*name) == self.template.as_deref());
            self.write(template.map_or("", |(_, survey)| survey))?;
            say!("Wrote {}. Edit it, then run: askfew serve {study}", path.display());
            return Ok(());
        };
        let mut table = askfew_folder::read_table(pilot)?;
        crate::terminal::tell(&table.notices);
        let dictionary = self
            .dictionary
            .clone()
            .or_else(|| askfew_folder::find_dictionary(&table))
            .as_deref()
            .map(askfew_folder::read_table)
            .transpose()?;
        if published::is_parameters(&table) {
            let (survey, model) = published::import(&table, dictionary.as_ref(), "Survey", self.first_code)?;
            self.write(&survey)?.save_model(
                &model,
                askfew_study::fit::Provenance {
                    source: "The item parameters were taken from a published graded response model.".into(),
                    ..Default::default()
                },
            )?;
            say!(
                "Read {} items with {} factors. Answers are coded from {} (--first-code).",
                model.items.len(),
                model.rank(),
                self.first_code
            );
            say!("Wrote {} and model.json. Add the wording, then run: askfew serve {study}", path.display());
            return Ok(());
        }
        if let Some(dictionary) = &dictionary {
            table.describe(dictionary)?;
            say!("Took wording and labels from {}.", dictionary.path.display());
        }
        let draft = draft(&table, "Survey", self.preset.as_ref().map(|_| Preset::Paper))?;
        self.write(&draft.survey)?;
        let width = draft.columns.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40);
        for (name, fate) in &draft.columns {
            let shown: Vec<char> = name.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
            // A grid's headings differ only at the end.
            let shown: String = if shown.len() > width {
                ['…'].iter().chain(&shown[shown.len() + 1 - width..]).collect()
            } else {
                shown.iter().collect()
            };
            say!("  {shown:width$}  {fate}");
        }
        say!("Wrote {} with {} questions, from {} rows.", path.display(), draft.questions, table.rows.len());
        if draft.unconfirmed > 0 {
            warn(format!(
                "the order of the answers to {} questions is a guess; confirm it in survey.toml before fitting",
                draft.unconfirmed
            ));
        }
        say!("Next: check the wording in survey.toml. Then, to choose a length and fit the model:");
        say!("  askfew simulate {study} {0}\n  askfew fit {study} {0}", pilot.display());
        Ok(())
    }

    fn write(&self, source: &str) -> Result<Study> {
        Survey::parse(source, Path::new("the drafted survey.toml"))?;
        if !["survey.toml", "study-id"].iter().any(|name| self.out.join(name).exists()) {
            askfew_folder::give_new_id(&self.out)?;
        }
        write_bytes(&self.out.join("survey.toml"), source.as_bytes())?;
        let study = Study::open(&self.out)?;
        write_bytes(&study.path("survey.schema.json"), format!("{:#}\n", Survey::schema()).as_bytes())?;
        let ignored = askfew_folder::read_text(&study.path(".gitignore")).unwrap_or_default();
        if !ignored.contains(GITIGNORE) {
            write_bytes(&study.path(".gitignore"), format!("{ignored}\n{GITIGNORE}").trim_start().as_bytes())?;
        }
        Ok(study)
    }
}
