//! Weights and subgroups.

use super::{Estimator, Topline, Usable, lines};
use crate::dataset::{Dataset, Variable};
use crate::error::{Error, Result, listed, quoted};
use indexmap::IndexMap;

pub const MAX_LEVELS: usize = 100;

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The variables to split by, one at a time.
    pub by: Vec<String>,
    pub weight: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Group {
    /// Both are empty for everyone.
    pub variable: String,
    pub level: String,
    /// Indices into the field's cases, with their weights.
    pub cases: Vec<(usize, f64)>,
    /// One for each of the dataset's questions, then one for each scale.
    pub toplines: Vec<Topline>,
}

#[derive(Debug, Clone)]
pub struct Toplines {
    /// Everyone first.
    pub groups: Vec<Group>,
    /// Who was left out, and why.
    pub notes: Vec<String>,
}

impl Group {
    /// The weight of each of the field's cases, which is zero outside the group.
    pub fn weights(&self, dataset: &Dataset) -> impl Fn(usize) -> f64 + use<> {
        let mut weights = vec![0.0; dataset.cases.len()];
        self.cases.iter().for_each(|&(index, weight)| weights[index] = weight);
        move |index| weights[index]
    }
}

impl Toplines {
    pub fn new(dataset: &Dataset, request: &Request) -> Result<Self> {
        let mut notes = Vec::new();
        let mut note = |count: usize, what: &str| {
            notes.extend((count > 0).then(|| format!("{} {what}.", crate::counted(count, "interview"))))
        };
        let count = |usable| dataset.cases.iter().filter(|case| Usable::of(case) == usable).count();
        if !dataset.versions[0].survey.bank.is_empty() {
            note(count(Usable::BrokeOff), "broke off before the first check, so only fixed questions count");
            note(count(Usable::Unchecked), "finished with no check, so only questions that all of them saw count");
        }
        note(count(Usable::ScreenedOut), "ended in a screen-out, and did not count");
        note(count(Usable::UnknownVersion), "named a version that this study lacks, and did not count");

        let everyone = weighted(dataset, request.weight.as_deref())?;
        note(dataset.cases.len() - everyone.len(), "had no weight, and did not count");
        let mut subsets = Vec::new();
        for name in &request.by {
            let levels = levels(dataset, name, &everyone)?;
            let known: usize = levels.iter().map(|(_, cases)| cases.len()).sum();
            note(everyone.len() - known, &format!("have no value for {name}, and are in none of its groups"));
            subsets.extend(levels.into_iter().map(|(level, cases)| (name.clone(), level, cases)));
        }
        subsets.insert(0, (String::new(), String::new(), everyone));
        let estimator = Estimator::new(dataset);
        let group = |(variable, level, cases): (_, _, Vec<_>)| Group {
            variable,
            level,
            toplines: estimator.toplines(&cases),
            cases,
        };
        Ok(Self { groups: subsets.into_iter().map(group).collect(), notes })
    }

    /// For each reason that something was withheld from everyone's toplines, a sentence naming the questions.
    pub fn gaps(&self, dataset: &Dataset) -> Vec<String> {
        let mut ids = IndexMap::<_, Vec<_>>::new();
        for line in lines(dataset, false) {
            let reason = self.groups[0].toplines[line.index].withheld.map(|why| why.reason());
            reason.into_iter().for_each(|reason| ids.entry(reason).or_default().push(line.id));
        }
        ids.into_iter().map(|(reason, ids)| format!("{reason} ({})", listed(ids))).collect()
    }
}

fn weighted(dataset: &Dataset, name: Option<&str>) -> Result<Vec<(usize, f64)>> {
    let Some(name) = name else { return Ok((0..dataset.cases.len()).map(|index| (index, 1.0)).collect()) };
    let (variable, mut cases) = (dataset.variable(name)?, Vec::new());
    for (index, case) in dataset.cases.iter().enumerate() {
        let Some(text) = dataset.value(variable, case) else { continue };
        let weight = text.trim().parse().ok().filter(|weight| (0.0..1e15).contains(weight)).ok_or_else(|| {
            let (id, text) = (&case.id, quoted(&text));
            Error::Refused(format!("interview {id} has the {name} {text}, and a weight is a number from 0 up"))
        })?;
        cases.push((index, weight));
    }
    if cases.iter().all(|case| case.1 == 0.0) {
        return Err(Error::Refused(format!("no interview has a {name} above 0; check what its table was joined on")));
    }
    Ok(cases)
}

type Level = (String, Vec<(usize, f64)>);

/// The interviews at each value of a variable: numbers in order, then text.
fn levels(dataset: &Dataset, name: &str, cases: &[(usize, f64)]) -> Result<Vec<Level>> {
    let (variable, mut levels) = (dataset.variable(name)?, IndexMap::<String, Vec<_>>::new());
    for &(index, weight) in cases {
        let Some(text) = dataset.value(variable, &dataset.cases[index]) else { continue };
        levels.entry(text.trim().into()).or_default().push((index, weight));
        if levels.len() > MAX_LEVELS {
            return Err(Error::Refused(format!(
                "{name} has more than {MAX_LEVELS} values; group them, and join the groups with `askfew import`"
            )));
        }
    }
    let number = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    levels.sort_by(|a, _, b, _| number(a).total_cmp(&number(b)).then_with(|| a.cmp(b)));
    let label = |level: String| match (variable, level.parse()) {
        (Variable::Question(question), Ok(code)) => dataset.questions[question].label(code),
        _ => level,
    };
    Ok(levels.into_iter().map(|(level, cases)| (label(level), cases)).collect())
}
