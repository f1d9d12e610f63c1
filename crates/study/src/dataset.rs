//! The interviews that a study has collected, as every analysis sees them.

use crate::catalogue::{Catalogue, FormChange, catalogue};
use crate::counts::Counts;
use crate::crowd::Ledger;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::record::{Answer, Entry, Record, Status, Via};
use crate::sample::Sample;
use crate::sheet::unique;
use crate::survey::{Kind, Question};
use crate::version::Version;
use crate::{edits, set_aside};
use askfew_engine::{CovariateValue, Model, Posterior, Prediction, Respondent};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// One interview, at its last revision.
#[derive(Debug, Clone, Default)]
pub struct Case {
    pub id: Box<str>,
    /// An index into the dataset's versions. If the study lacks it, `unknown_version` has its name.
    pub version: Option<usize>,
    pub unknown_version: Box<str>,
    /// Why the version that it names could not have made its log. `version` is then `None`.
    pub fault: Option<Box<str>>,
    /// Microseconds since 1970.
    pub received: i64,
    pub late: bool,
    pub finished: bool,
    pub screened_out: bool,
    pub preview: bool,
    pub replayed: bool,
    pub started: Box<str>,
    pub language: Box<str>,
    pub device: Box<str>,
    pub arm: Box<str>,
    pub parameters: Box<[(String, String)]>,
    pub log: Box<[Seen]>,
    /// The ratings of crowd items, the respondent's own included.
    pub ratings: Box<[Entry]>,
}

/// One showing of a question.
#[derive(Debug, Clone)]
pub struct Seen {
    /// An index into the dataset's questions.
    pub question: u32,
    pub via: Via,
    pub status: Status,
    pub page: u32,
    pub ms: Option<u32>,
    pub answer: Option<Answer>,
}

impl Seen {
    pub fn code(&self) -> Option<f64> {
        self.answer.as_ref()?.code()
    }
}

impl Case {
    pub fn seen(&self, question: usize) -> Option<&Seen> {
        self.log.iter().find(|seen| seen.question as usize == question)
    }

    pub fn bank_log(&self) -> impl Iterator<Item = &Seen> {
        self.log.iter().filter(|seen| seen.via.in_bank())
    }

    pub fn seconds(&self) -> Option<f64> {
        let times = self.log.iter().map(|seen| seen.ms).chain(self.ratings.iter().map(|entry| entry.ms));
        times.flatten().map(f64::from).reduce(|total, ms| total + ms).map(|ms| ms / 1000.0)
    }
}

/// A column of an outside table: its values by the interview id or other variable that it was joined on.
#[derive(Debug, Default)]
pub struct Joined {
    pub by_key: IndexMap<String, FxHashMap<Box<str>, Box<str>>>,
}

#[derive(Debug)]
pub struct Dataset {
    /// The current one first.
    pub versions: Vec<Version>,
    /// Every version's questions, each as the newest version that has it words it.
    pub questions: Vec<Question>,
    /// In order of arrival.
    pub cases: Vec<Case>,
    pub joined: IndexMap<String, Joined>,
    pub counts: Counts,
    pub crowd: Ledger,
    catalogue: Catalogue,
}

/// Something known of each interview, for subgroups, weights and imputation.
#[derive(Debug, Clone, Copy)]
pub enum Variable<'a> {
    Joined(&'a Joined),
    Question(usize),
    Parameter(&'a str),
    Own(for<'b> fn(&'b Dataset, &'b Case) -> &'b str),
}

impl Dataset {
    /// `versions` has the current one first, and then those that interviews name.
    pub fn new(versions: Vec<Version>) -> Self {
        let ((questions, catalogue), counts, crowd) = (catalogue(&versions), Counts::default(), Ledger::default());
        Self { versions, questions, cases: Vec::new(), joined: IndexMap::new(), counts, crowd, catalogue }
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

    /// One of the dataset's questions, as each version that has it asks it.
    pub(crate) fn forms(&self, question: usize) -> impl Iterator<Item = &Question> {
        (0..self.versions.len()).filter_map(move |at| Some(&self.versions[at].questions[self.place(at, question)?]))
    }

    /// The interviews whose version is known, and could have made them.
    pub(crate) fn readable(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.version.is_some())
    }

    /// What every command that reads the dataset must say: which questions were edited, and what was set aside.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = edits::changed_forms(self);
        notices.extend(edits::reworded(self));
        notices.extend(set_aside::impossible_logs(self));
        notices.extend(set_aside::outlying_covariates(self));
        notices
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
        let seen = |Entry { question, via, status, page, ms, answer, .. }| {
            let question = self.index(version, &question)?;
            // No version vouches for such a record, and text among numbers would turn a whole column to text.
            let fits = answer.as_ref().is_none_or(|answer| has_form_for(answer, &self.questions[question]));
            fits.then_some(Seen { question: question as u32, via, status, page, ms, answer })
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
        }
    }

    /// Where one of the dataset's questions stands in a version.
    pub fn place(&self, version: usize, question: usize) -> Option<usize> {
        self.catalogue.places[version][question]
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

    /// The posterior and the predictions for its version's bank, from the answers that `counted` lets in.
    pub fn predict(
        &self,
        case: &Case,
        version: usize,
        counted: impl Fn(&Seen) -> bool,
    ) -> (Posterior, Vec<Prediction>) {
        let bank = &self.versions[version].bank;
        let covariates = self.covariates(case, bank.model());
        let mut answers = Vec::new();
        let mut item_codes = Vec::new();
        for seen in case.bank_log().filter(|seen| counted(seen)) {
            let Some(question) = self.place(version, seen.question as usize) else { continue };
            item_codes.resize(bank.coding(question).width(), f64::NAN);
            bank.coding(question).encode(seen.answer.as_ref(), &mut item_codes);
            answers.extend(bank.items_of(question).zip(item_codes.iter().copied()).filter(|(_, code)| !code.is_nan()));
        }
        bank.predict(&covariates, &answers)
    }

    /// Each interview's answers to the current bank, and its covariates.
    pub fn sample(&self) -> Sample {
        let survey = &self.versions[0].survey;
        let mut sample = Sample {
            width: survey.bank.len(),
            answers: vec![f64::NAN; self.cases.len() * survey.bank.len()],
            covariates: Vec::new(),
        };
        for (row, case) in self.cases.iter().enumerate() {
            for seen in case.log.iter().filter(|seen| (seen.question as usize) < sample.width) {
                let question = seen.question as usize;
                let code = seen.code().filter(|&code| case.version.is_some() && survey.bank[question].accepts(code));
                sample.answers[row * sample.width + question] = code.unwrap_or(f64::NAN);
            }
            sample
                .covariates
                .push(survey.covariates.iter().map(|covariate| self.covariate(case, &covariate.id)).collect());
        }
        sample
    }

    pub fn variable<'a>(&'a self, name: &'a str) -> Result<Variable<'a>> {
        self.joined.get(name).map(Variable::Joined).or_else(|| self.recorded(name)).ok_or_else(|| {
            let fixed = self
                .questions
                .iter()
                .enumerate()
                .filter(|&(index, _)| self.is_put_to_all(index))
                .map(|(_, question)| question.id.as_str());
            let known = self
                .joined
                .keys()
                .map(String::as_str)
                .chain(fixed)
                .chain(self.parameters())
                .chain(["arm", "version", "language", "device"]);
            let known = known.map(String::from).collect();
            match self.catalogue.ids.contains_key(name) {
                true => Error::AdaptiveVariable { name: name.into(), known },
                false => Error::UnknownVariable { name: name.into(), known },
            }
        })
    }

    fn is_put_to_all(&self, question: usize) -> bool {
        let adaptive = |(index, version): (usize, &Version)| {
            self.place(index, question)
                .and_then(|place| version.survey.bank.get(place))
                .is_some_and(|question| !question.always)
        };
        !self.versions.iter().enumerate().any(adaptive)
    }

    /// A variable that the records themselves hold.
    pub fn recorded<'a>(&'a self, name: &'a str) -> Option<Variable<'a>> {
        Some(match (name, self.catalogue.ids.get(name)) {
            ("interview_id", _) => Variable::Own(|_, case| &case.id),
            (_, Some(&question)) if self.is_put_to_all(question) => Variable::Question(question),
            _ if self
                .versions
                .iter()
                .any(|version| version.survey.url_parameters.iter().any(|known| known == name)) =>
            {
                Variable::Parameter(name)
            }
            ("arm", None) => Variable::Own(|_, case| &case.arm),
            ("version", None) => Variable::Own(Dataset::version_name),
            ("language", None) => Variable::Own(|_, case| &case.language),
            ("device", None) => Variable::Own(|_, case| &case.device),
            _ => return None,
        })
    }

    /// An answer to an older form of the question counts too, if its label is still offered.
    fn answer<'a>(&self, case: &'a Case, question: usize) -> Option<Cow<'a, Answer>> {
        if let Some(seen) = case.seen(question) {
            return seen.answer.as_ref().map(Cow::Borrowed);
        }
        let seen = case.log.iter().find(|seen| self.catalogue.newest[seen.question as usize] == question)?;
        let (label, now) = (self.questions[seen.question as usize].label(seen.code()?), &self.questions[question]);
        now.codes().iter().find(|&&code| now.label(code) == label).map(|&code| Cow::Owned(Answer::Code(code)))
    }

    pub fn value<'a>(&'a self, variable: Variable<'a>, case: &'a Case) -> Option<Cow<'a, str>> {
        let text: Cow<str> = match variable {
            Variable::Joined(joined) => {
                let find = |(key, values): (&'a String, &'a FxHashMap<Box<str>, Box<str>>)| {
                    values.get(self.value(self.recorded(key)?, case)?.trim())
                };
                (**joined.by_key.iter().find_map(find)?).into()
            }
            Variable::Question(question) => self.answer(case, question)?.to_string().into(),
            Variable::Parameter(name) => case.parameters.iter().find(|(key, _)| key == name)?.1.as_str().into(),
            Variable::Own(read) => read(self, case).into(),
        };
        Some(text).filter(|text| !text.is_empty())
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
