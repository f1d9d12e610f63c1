use crate::say;
use crate::terminal::tell;
use anyhow::{Result, ensure};
use askfew_engine::Model;
use askfew_folder::{find_dictionary, read_bytes, read_table, save};
use askfew_study::counted;
use askfew_study::draft::{Draft, Fate, Selection, Settings, Source, draft};
use askfew_study::project::{IGNORE_FILE, TEMPLATES, init, template};
use askfew_study::survey::Preset;
use std::path::{Path, PathBuf};

const MAX_NAME_WIDTH: usize = 40;

#[derive(clap::Args)]
pub struct Init {
    /// The pilot (CSV, Excel, SPSS or Stata), a Qualtrics .qsf, an XLSForm, or a table of published item parameters
    #[arg(required_unless_present = "template", conflicts_with = "template")]
    pilot: Option<PathBuf>,
    /// The folder for the new study
    #[arg(long, value_name = "STUDY")]
    out: PathBuf,
    /// Start from a template, with no pilot
    #[arg(long, value_name = "NAME", value_parser = TEMPLATES.map(|(name, _)| name))]
    template: Option<String>,
    /// The pilot's wording and labels: a Qualtrics .qsf, an XLSForm, REDCap's data dictionary, or a table of id, text and labels
    #[arg(long, value_name = "FILE", requires = "pilot")]
    dictionary: Option<PathBuf>,
    /// Take only these columns or questions: names, patterns such as Q2_*, or runs such as Q5:Q9
    #[arg(long, value_delimiter = ',', value_name = "A,B", requires = "pilot")]
    columns: Vec<String>,
    /// Leave out these columns or questions
    #[arg(long, value_delimiter = ',', value_name = "A,B", requires = "pilot")]
    except: Vec<String>,
    /// A table that says which questions make up each scale, and which are reversed
    #[arg(long, value_name = "TABLE", requires = "pilot")]
    scoring_key: Option<PathBuf>,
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
        let path = self.out.join("survey.toml");
        let study = self.out.display();
        ensure!(
            self.force || !path.exists(),
            "{} exists already; choose another --out, or replace it with --force",
            path.display()
        );
        let Some(pilot) = &self.pilot else {
            self.write(&self.template.as_deref().and_then(template).unwrap_or_default(), None)?;
            say!("Wrote {}. Edit it, then run: askfew serve {study}", path.display());
            return Ok(());
        };
        let draft = self.draft(pilot)?;
        self.write(&draft.survey, draft.model.clone())?;
        print_fates(&draft.fates);
        tell(&draft.notices);
        if let Some(model) = &draft.model {
            let items = counted(model.items.len(), "item");
            let factors = counted(model.rank(), "factor");
            say!("Read {items} with {factors}. Answers are coded from {} (--first-code).", self.first_code);
            say!("Wrote {} and model.json. Add the wording, then run: askfew serve {study}", path.display());
            return Ok(());
        }
        let questions = counted(draft.bank_questions, "question");
        let rows = draft.rows.map(|rows| format!(", from {}", counted(rows, "row"))).unwrap_or_default();
        let fixed =
            (draft.fixed_questions > 0).then(|| format!(", and {}", counted(draft.fixed_questions, "fixed question")));
        say!("Wrote {} with {questions}{rows}{}.", path.display(), fixed.unwrap_or_default());
        if draft.rows.is_some() {
            say!("Next: check the wording in survey.toml. Then, to choose a length and fit the model:");
            say!("  askfew simulate {study} {0}\n  askfew fit {study} {0}", pilot.display());
        } else {
            say!("Next: check survey.toml, and run: askfew serve {study}");
            say!(
                "If you have answers to this questionnaire, start from them: askfew init PILOT --dictionary {}",
                pilot.display()
            );
        }
        Ok(())
    }

    fn draft(&self, pilot: &Path) -> Result<Draft> {
        let read = |path: &Path| Source::parse(&read_bytes(path)?, path);
        let source = read(pilot)?;
        let dictionary = match &source {
            Source::Table(table) => self.dictionary.clone().or_else(|| find_dictionary(table)),
            Source::Definition(_) => self.dictionary.clone(),
        };
        let settings = Settings {
            dictionary: dictionary.as_deref().map(read).transpose()?,
            scoring_key: self.scoring_key.as_deref().map(read_table).transpose()?,
            selection: Selection { take: self.columns.clone(), leave: self.except.clone() },
            preset: self.preset.as_ref().map(|_| Preset::Paper),
            first_code: self.first_code,
        };
        let draft = draft(source, &settings)?;
        if let Some(dictionary) = dictionary {
            say!("Took wording and labels from {}.", dictionary.display());
        }
        Ok(draft)
    }

    fn write(&self, survey: &str, model: Option<Model>) -> Result<()> {
        let ignored = askfew_folder::read_text(&self.out.join(IGNORE_FILE)).unwrap_or_default();
        let files = init(survey, model, &ignored)?;
        if !["survey.toml", "study-id"].iter().any(|name| self.out.join(name).exists()) {
            askfew_folder::give_new_id(&self.out)?;
        }
        Ok(files.iter().try_for_each(|file| save(file, &self.out.join(&file.name)))?)
    }
}

fn print_fates(fates: &[Fate]) {
    let width = fates.iter().map(|fate| fate.name.chars().count()).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    for Fate { name, outcome, .. } in fates {
        let name = name.replace(char::is_control, " ");
        // A grid's headings differ only at the end.
        let shown = match name.chars().count() {
            length if length > width => format!("…{}", name.chars().skip(length + 1 - width).collect::<String>()),
            _ => name,
        };
        say!("  {shown:width$}  {outcome}");
    }
}
