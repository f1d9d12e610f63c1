//! The interviews that a study has collected, as every analysis sees them.

mod case;
mod catalogue;
mod plan;
mod routing;
mod scores;
mod variable;

pub use case::{Case, Details, Seen};
pub use catalogue::{FormChange, form_change};
pub use plan::{Net, Plan};
pub use variable::{Joined, Variable};

pub(crate) use routing::Applies;
pub(crate) use scores::Predicted;

use crate::counts::Counts;
use crate::ledger::Ledger;
use crate::record::{Answer, Entry, Record, Status};
use crate::sample::Sample;
use crate::sheet::unique;
use crate::spread::quantile;
use crate::survey::{Kind, Question};
use crate::version::Version;
use askfew_engine::{CovariateValue, Model, Posterior, Prediction, Respondent, ScoringKey};
use catalogue::{Catalogue, catalogue};
use indexmap::{IndexMap, IndexSet};

/// How long one question takes those who reply to it.
pub struct Timing {
    pub count: usize,
    /// NaN if nobody was timed.
    pub median_ms: f64,
}

#[derive(Debug)]
pub struct Dataset {
    /// The current one first.
    pub versions: Vec<Version>,
    /// Every version's questions, each as the newest version that has it words it. The current version's come first,
    /// in its own order.
    pub questions: Vec<Question>,
    /// In order of arrival.
    pub cases: Vec<Case>,
    pub joined: IndexMap<String, Joined>,
    pub counts: Counts,
    pub crowd: Ledger,
    pub plan: Plan,
    /// What change is measured from.
    pub earlier: Option<Box<Wave>>,
    /// Set if it will serve many analyses, and its plan and logs will not change. Its cases then keep what each costs most.
    pub is_lasting: bool,
    /// More respondents of the same fieldwork, who count in the toplines.
    pub pooled: Option<Box<Wave>>,
    /// The earlier versions whose interviews were all left out, as a rehearsal's are.
    pub(crate) unused_versions: Vec<usize>,
    catalogue: Catalogue,
}

/// Another sample that was asked the same questions.
#[derive(Debug)]
pub struct Wave {
    /// For headings and messages.
    pub name: String,
    pub dataset: Dataset,
    /// The ids of the questions that its table lacks, or offered other answers to.
    pub unlike: Vec<String>,
}

impl Wave {
    pub fn new(name: impl Into<String>, dataset: Dataset) -> Self {
        Self { name: name.into(), dataset, unlike: Vec::new() }
    }
}

impl Dataset {
    /// `versions` has the current one first, and then those that interviews name.
    pub fn new(versions: Vec<Version>) -> Self {
        let (questions, catalogue) = catalogue(&versions);
        let counts = Counts::default();
        let crowd = Ledger::default();
        Self {
            versions,
            questions,
            cases: Vec::new(),
            joined: IndexMap::new(),
            counts,
            crowd,
            plan: Plan::default(),
            earlier: None,
            pooled: None,
            is_lasting: false,
            unused_versions: Vec::new(),
            catalogue,
        }
    }

    /// Adds outside columns. One that is named as a question or a scale is numbered, so that it hides nothing.
    pub fn join(&mut self, columns: impl IntoIterator<Item = (String, Joined)>) {
        for (name, column) in columns {
            let is_taken = |name: &str| {
                let is_scale = self.versions[0].survey.scales.iter().any(|scale| scale.id == name);
                is_scale || self.catalogue.ids.contains_key(name) || self.joined.contains_key(name)
            };
            self.joined.insert(unique(&name, is_taken), column);
        }
    }

    /// The older forms of questions whose answers were changed: each one's id, the id that it had, and the change.
    pub(crate) fn superseded(&self) -> impl Iterator<Item = (&str, &str, &FormChange)> {
        self.questions.iter().enumerate().filter_map(|(index, question)| {
            let newest = &self.questions[self.catalogue.newest[index]];
            Some((&*question.id, &*newest.id, self.catalogue.changes[index].as_ref()?))
        })
    }

    /// One of the dataset's questions, as each version in use that has it asks it.
    pub(crate) fn forms(&self, question: usize) -> impl Iterator<Item = &Question> {
        self.versions_in_use().filter_map(move |version| self.form(version, question))
    }

    /// A choice's codes, or the widest limits that a number has had.
    pub(crate) fn span(&self, question: usize) -> Vec<f64> {
        let newest = &self.questions[question];
        if newest.is_choice() {
            return newest.span();
        }
        let ends = || self.forms(question).chain([newest]).flat_map(Question::span);
        vec![ends().fold(f64::INFINITY, f64::min), ends().fold(f64::NEG_INFINITY, f64::max)]
    }

    /// Whether it was added or removed after interviews began.
    pub(crate) fn ran_part_time(&self, question: usize) -> bool {
        self.forms(question).count() < self.versions_in_use().count()
    }

    fn versions_in_use(&self) -> impl Iterator<Item = usize> {
        (0..self.versions.len()).filter(|version| !self.unused_versions.contains(version))
    }

    pub(crate) fn form(&self, version: usize, question: usize) -> Option<&Question> {
        Some(&self.versions[version].questions[self.place(version, question)?])
    }

    /// The interviews whose version is known, and could have made them.
    pub(crate) fn readable(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.version.is_some())
    }

    fn index(&self, version: Option<usize>, id: &str) -> Option<usize> {
        match version {
            Some(version) => Some(self.catalogue.indices[version][self.versions[version].place(id)?]),
            None => self.catalogue.ids.get(id).copied(),
        }
    }

    /// A record that its version could not have given is read as if the version were unknown.
    pub fn case(&self, mut record: Record, received: i64, late: bool) -> Case {
        let named = self.versions.iter().position(|version| version.id == record.version);
        let fault = named.map(|version| &self.versions[version]).and_then(|version| {
            record.check(version).err().or_else(|| record.flaw(version).map(|flaw| flaw.to_string()))
        });
        let version = named.filter(|_| fault.is_none());
        if let Some(version) = version {
            record.reclaim_displaced(&self.versions[version]);
        }
        let (ratings, log): (Vec<_>, Vec<_>) = record.log.into_iter().partition(|entry| entry.via.is_rating());
        let seen = |Entry { question, via, status, page, ms, answer, other, opt_out, order, .. }| {
            let question = self.index(version, &question)?;
            // No version vouches for such a record, and text among numbers would turn a whole column to text.
            let fits = answer.as_ref().is_none_or(|answer| has_form_for(answer, &self.questions[question]));
            let details = Some(Details { other, opt_out, order }).filter(|details| *details != Details::default());
            fits.then_some(Seen {
                question: question as u32,
                via,
                status,
                page,
                ms,
                answer,
                details: details.map(Box::new),
            })
        };
        Case {
            id: record.id.into(),
            unknown_version: if version.is_some() { Box::default() } else { record.version.into() },
            version,
            fault: fault.map(Into::into),
            received,
            late,
            finished: record.finished,
            screened_out: record.screened_out,
            over_quota: record.over_quota.into(),
            preview: record.preview,
            replayed: record.replayed,
            started: record.started.into(),
            language: record.language.into(),
            device: record.device.into(),
            arm: record.arm.into(),
            parameters: record.parameters.into_iter().collect(),
            // A fresh allocation, since collecting in place would keep the larger entries' space.
            log: log.into_iter().filter_map(seen).collect::<Vec<_>>().drain(..).collect(),
            ratings: ratings.into(),
            forecasts: Default::default(),
        }
    }

    /// Where one of the dataset's questions stands in a version.
    pub fn place(&self, version: usize, question: usize) -> Option<usize> {
        self.catalogue.places[version][question]
    }

    /// As `place`, for a question in the version's bank.
    pub(crate) fn bank_place(&self, version: usize, question: usize) -> Option<usize> {
        self.place(version, question).filter(|&place| place < self.versions[version].survey.bank.len())
    }

    /// Which of the dataset's questions stands at a place in a version.
    pub(crate) fn question_at(&self, version: usize, place: usize) -> usize {
        self.catalogue.indices[version][place]
    }

    /// Whether any version has the question in its bank.
    pub(crate) fn is_in_bank(&self, question: usize) -> bool {
        (0..self.versions.len()).any(|version| self.bank_place(version, question).is_some())
    }

    pub(crate) fn offers_opt_out(&self, question: usize) -> bool {
        self.forms(question).any(|form| form.dont_know || !form.opt_outs.is_empty())
    }

    /// Today's scales, with their keys on the dataset's questions and not on the model's items.
    pub(crate) fn scales(&self) -> Vec<ScoringKey> {
        let bank = &self.versions[0].bank;
        let mut scales = bank.design().scales.clone();
        for (index, _) in scales.iter_mut().flat_map(|scale| &mut scale.keys) {
            *index = bank.question_of(*index);
        }
        scales
    }

    /// One for each question.
    pub fn timings(&self) -> Vec<Timing> {
        let mut times = vec![Vec::new(); self.questions.len()];
        for seen in self.readable().flat_map(|case| &case.log).filter(|seen| seen.status != Status::Shown) {
            times[seen.question as usize].extend(seen.ms.map(f64::from));
        }
        times.iter_mut().map(|times| Timing { count: times.len(), median_ms: quantile(times, 0.5) }).collect()
    }

    pub fn version_name<'a>(&'a self, case: &'a Case) -> &'a str {
        case.version.map_or(&case.unknown_version, |version| &self.versions[version].id)
    }

    /// The URL parameters that any version captures.
    pub fn parameters(&self) -> IndexSet<&str> {
        self.versions.iter().flat_map(|version| &version.survey.url_parameters).map(String::as_str).collect()
    }

    /// A covariate as the page read it.
    pub(crate) fn covariate(&self, case: &Case, id: &str) -> CovariateValue {
        self.versions[case.version.unwrap_or(0)].questionnaire.covariate(id, &self.respondent(case))
    }

    /// An interview as conditions and covariates see it.
    pub fn respondent<'a>(&'a self, case: &'a Case) -> impl Respondent + 'a {
        CaseRespondent { dataset: self, case }
    }

    /// An interview's covariates in the order that a model wants them.
    pub fn covariates(&self, case: &Case, model: &Model) -> Vec<CovariateValue> {
        model.covariates.iter().map(|covariate| self.covariate(case, &covariate.id)).collect()
    }

    /// The posterior, and a prediction for each item of the interview's `version`, from this much of its log.
    pub fn predict(&self, case: &Case, version: usize, log: &[Seen]) -> (Posterior, Vec<Prediction>) {
        let bank = &self.versions[version].bank;
        let covariates = self.covariates(case, bank.model());
        let mut answers = Vec::new();
        for seen in log.iter().filter(|seen| seen.via.in_bank()) {
            let Some(question) = self.place(version, seen.question as usize) else { continue };
            answers.extend(bank.item_answers(question, seen.answer.as_ref()));
        }
        bank.predict(&covariates, &answers)
    }

    /// Each interview's answers to the current bank's items, and its covariates.
    pub fn sample(&self) -> Sample {
        let Version { survey, bank, .. } = &self.versions[0];
        let width = bank.items().len();
        let mut answers = vec![f64::NAN; self.cases.len() * width];
        for (row, case) in self.cases.iter().enumerate().filter(|(_, case)| case.version.is_some()) {
            for seen in case.log.iter().filter(|seen| (seen.question as usize) < survey.bank.len()) {
                let question = seen.question as usize;
                let is_offered = seen.is_offered_by(&survey.bank[question]);
                let codes = &mut answers[row * width..][bank.items_of(question)];
                bank.coding(question).encode(seen.answer.as_ref().filter(|_| is_offered), codes);
            }
        }
        let covariates = |case| survey.covariates.iter().map(|covariate| self.covariate(case, &covariate.id)).collect();
        Sample { width, answers, covariates: self.cases.iter().map(covariates).collect() }
    }
}

struct CaseRespondent<'a> {
    dataset: &'a Dataset,
    case: &'a Case,
}

impl Respondent for CaseRespondent<'_> {
    fn answer(&self, question: &str) -> Option<&Answer> {
        self.case.seen(self.dataset.index(self.case.version, question)?)?.answer.as_ref()
    }

    fn parameter(&self, name: &str) -> Option<&str> {
        self.case.parameters.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

fn has_form_for(answer: &Answer, question: &Question) -> bool {
    match answer {
        Answer::Code(_) => question.is_single() || question.is_numeric(),
        Answer::Codes(_) => matches!(question.kind, Kind::Multiple(_) | Kind::Ranking(_)),
        Answer::Text(_) => question.is_text(),
    }
}
