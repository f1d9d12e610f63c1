//! Every table and page that can be made from the interviews. A new one is a `ResultKind`, and an arm of
//! `Analysis::content`. The server and the browser then offer it by its name.

use super::{Content, Outcome, Output, Project};
use crate::counts::Keep;
use crate::crowd::{self, Weighting};
use crate::dataset::Dataset;
use crate::error::{Error, Result, listed};
use crate::estimate::{self, Group, MAX_PAIRED_GROUPS, Pairs, Request, Toplines, Weighted};
use crate::export::{Filling, Predictions, Predictor, Weights};
use crate::fit::{Progress, Provenance};
use crate::impute::Imputations;
use crate::notice::{Notice, Subject};
use crate::sheet::Sheet;
use crate::tables::Tables;
use crate::{export, report};
use serde::Deserialize;
use std::cell::{OnceCell, RefCell};
use strum::{EnumIter, EnumString, IntoStaticStr};

/// Its name, as in `crowd-answers`, is that of its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ResultKind {
    /// Each question's mean.
    Toplines,
    /// Each answer's share.
    Shares,
    /// Between the groups.
    Differences,
    /// The workbook of banner tables.
    Tables,
    /// A row for each interview.
    Wide,
    /// A row for each interview and question.
    Long,
    Imputations,
    Codebook,
    Report,
    Suspects,
    /// The ranking of crowd items.
    Crowd,
    /// The same for ratings on a scale that has since been changed.
    CrowdEarlier,
    CrowdAnswers,
    CrowdPredicted,
}

impl ResultKind {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn file_name(self) -> String {
        let extension = match self {
            Self::Report => "html",
            Self::Tables => "xlsx",
            _ => "csv",
        };
        format!("{}.{extension}", self.name())
    }

    /// The result that a file's name asks for. A table may end in .xlsx or .sav too.
    pub fn of_file(name: &str) -> Option<Self> {
        let (stem, extension) = name.split_once('.')?;
        let kind: Self = stem.parse().ok()?;
        let is_table = kind.file_name().ends_with(".csv");
        (kind.file_name() == name || (is_table && ["xlsx", "sav"].contains(&extension))).then_some(kind)
    }

    /// For a sentence such as "Wrote the codebook".
    pub fn description(self) -> &'static str {
        match self {
            Self::Toplines => "the toplines",
            Self::Shares => "the shares",
            Self::Differences => "the differences between groups",
            Self::Tables => "the banner tables",
            Self::Wide | Self::Long => "the interviews",
            Self::Imputations => "the imputations",
            Self::Codebook => "the codebook",
            Self::Report => "the report",
            Self::Suspects => "the suspect interviews",
            Self::Crowd => "the ranking of crowd items",
            Self::CrowdEarlier => "the ranking on earlier scales",
            Self::CrowdAnswers => "the suggestions",
            Self::CrowdPredicted => "predicted ratings",
        }
    }

    pub fn needs_crowd(self) -> bool {
        matches!(self, Self::Crowd | Self::CrowdEarlier | Self::CrowdAnswers | Self::CrowdPredicted)
    }

    /// Which interviews its dataset should hold.
    pub fn keep(self, previews: bool) -> Keep {
        Keep { previews, unknown_versions: matches!(self, Self::Wide | Self::Long) }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResultSettings {
    /// Whether the dataset is to hold previews.
    pub previews: bool,
    /// The variables to split by, one at a time.
    pub by: Vec<String>,
    pub weight: Option<String>,
    /// Whether the survey's own weighting is set aside.
    pub unweighted: bool,
    /// Where the command line finds an earlier wave. No request to a server can name a file.
    #[serde(skip)]
    pub since: Option<std::path::PathBuf>,
    /// Where it finds a table whose rows count as respondents.
    #[serde(skip)]
    pub pool: Option<std::path::PathBuf>,
    /// Whether the differences are between shares, and not between means.
    pub shares: bool,
    /// Whether the differences are between each two groups, however many there are.
    pub all_pairs: bool,
    /// Whether ratings of crowd items are weighted by the plain inverse of their probability.
    pub inverse_probability: bool,
    /// Whether the codebook is that of the long table.
    pub long: bool,
    /// Whether the interviews come with no predictions.
    pub answers_only: bool,
    /// Whether every interview is predicted under the newest model, and not under its own version's.
    pub newest_model: bool,
    /// Whether the interviews or the imputations are laid out for SPSS. Front ends set it from the file's name.
    pub spss: bool,
    /// The number of completed tables. If it is set, the codebook is theirs.
    pub imputations: Option<u16>,
    /// The variables that the imputations condition on.
    pub with: Vec<String>,
    /// Whether the front end is to group the answers to text questions for the report.
    pub themes: bool,
    pub seed: u64,
}

impl Default for ResultSettings {
    fn default() -> Self {
        Self {
            previews: false,
            by: Vec::new(),
            weight: None,
            unweighted: false,
            since: None,
            pool: None,
            shares: false,
            all_pairs: false,
            inverse_probability: false,
            long: false,
            answers_only: false,
            newest_model: false,
            spss: false,
            imputations: None,
            with: Vec::new(),
            themes: true,
            seed: 1,
        }
    }
}

/// The usual number in the literature on multiple imputation.
const DEFAULT_IMPUTATIONS: u16 = 20;

/// The results of one dataset under one set of settings. What several of them share is worked out once.
pub struct Analysis<'a> {
    dataset: &'a Dataset,
    settings: &'a ResultSettings,
    progress: Progress<'a>,
    provenance: Provenance,
    toplines: OnceCell<Toplines>,
    imputations: OnceCell<Imputations<'a>>,
    crowd: OnceCell<Vec<crowd::Results<'a>>>,
    /// Those that no outcome has carried yet.
    notices: RefCell<Vec<Notice>>,
}

impl Project {
    pub fn results<'a>(
        &self,
        dataset: &'a Dataset,
        settings: &'a ResultSettings,
        progress: Progress<'a>,
    ) -> Analysis<'a> {
        Analysis {
            dataset,
            settings,
            progress,
            provenance: self.model.as_ref().map(|model| model.provenance()).unwrap_or_default(),
            toplines: OnceCell::new(),
            imputations: OnceCell::new(),
            crowd: OnceCell::new(),
            notices: RefCell::default(),
        }
    }
}

impl<'a> Analysis<'a> {
    /// One output, or none where there is no such result: differences need groups, and a ranking needs a crowd.
    pub fn make(&self, kind: ResultKind) -> Result<Outcome<'_>> {
        let output = self.content(kind)?.map(|content| Output { name: kind.file_name(), content });
        Ok(Outcome { outputs: output.into_iter().collect(), notices: self.notices.take() })
    }

    fn content(&self, kind: ResultKind) -> Result<Option<Content<'_>>> {
        let dataset = self.dataset;
        Ok(match kind {
            ResultKind::Toplines => Some(Content::table(estimate::table(dataset, self.toplines()?, false))),
            ResultKind::Shares => Some(Content::table(estimate::table(dataset, self.toplines()?, true))),
            ResultKind::Differences => self.differences()?.map(Content::table),
            ResultKind::Tables => Some(Content::Bytes(self.tables()?)),
            ResultKind::Wide => Some(Content::table(self.wide()?)),
            ResultKind::Long => Some(Content::table(export::long(dataset, self.filling()))),
            ResultKind::Imputations => Some(Content::table(self.imputed()?)),
            ResultKind::Codebook => Some(Content::table(self.codebook()?)),
            ResultKind::Report => Some(Content::Bytes(self.report()?.into())),
            ResultKind::Suspects => Some(Content::table(self.suspects())),
            ResultKind::Crowd => self.ranking(self.crowd().get(..1).unwrap_or_default())?.map(Content::table),
            ResultKind::CrowdEarlier => self.ranking(self.crowd().get(1..).unwrap_or_default())?.map(Content::table),
            ResultKind::CrowdAnswers => self.crowd().first().map(crowd::submissions_sheet).map(Content::table),
            ResultKind::CrowdPredicted if self.settings.answers_only => None,
            ResultKind::CrowdPredicted => {
                self.crowd().first().map(crowd::predictions_sheet).transpose()?.flatten().map(Content::table)
            }
        })
    }

    fn report(&self) -> Result<String> {
        report::html(self.dataset, &self.provenance, &self.request(), self.settings.seed)
    }

    fn tell(&self, notices: impl IntoIterator<Item = Notice>) {
        self.notices.borrow_mut().extend(notices);
    }

    fn request(&self) -> Request {
        Request {
            by: self.settings.by.clone(),
            weight: self.settings.weight.clone(),
            unweighted: self.settings.unweighted,
        }
    }

    fn toplines(&self) -> Result<&Toplines> {
        if let Some(toplines) = self.toplines.get() {
            return Ok(toplines);
        }
        let toplines = Toplines::new(self.dataset, &self.request())?;
        self.tell(toplines.notes.clone());
        self.tell(toplines.gaps(self.dataset));
        Ok(self.toplines.get_or_init(|| toplines))
    }

    fn differences(&self) -> Result<Option<Sheet<'_>>> {
        let toplines = self.toplines()?;
        // The first group is everyone.
        if toplines.groups.len() <= 2 {
            return Ok(None);
        }
        let pairs = if self.settings.all_pairs { Pairs::All } else { Pairs::Usual };
        for groups in
            toplines.by_variable().filter(|groups| !self.settings.all_pairs && groups.len() > MAX_PAIRED_GROUPS)
        {
            let variable = &groups[0].variable;
            let text = format!(
                "Since {variable} has more than {MAX_PAIRED_GROUPS} groups, each is compared only with the largest, \
                 unless all pairs are asked for (--all-pairs)."
            );
            self.tell([Notice::info(Subject::Variable(variable.clone()), text)]);
        }
        Ok(Some(estimate::differences(self.dataset, toplines, self.settings.shares, pairs)))
    }

    fn imputations(&self) -> Result<&Imputations<'a>> {
        if let Some(tables) = self.imputations.get() {
            return Ok(tables);
        }
        let ResultSettings { imputations, with, seed, .. } = self.settings;
        if self.dataset.cases.is_empty() {
            return Err(Error::NoInterviews);
        }
        let count = imputations.unwrap_or(DEFAULT_IMPUTATIONS).max(1).into();
        let tables = Imputations::new(self.dataset, with, count, *seed, self.progress)?;
        let interviews = tables.interviews();
        let variables = Some(listed(tables.variables())).filter(|names| !names.is_empty());
        let variables = variables.as_deref().unwrap_or("no other variable");
        let text =
            format!("Imputing the {interviews} interviews that answered a bank question, conditioning on {variables}.");
        self.tell([Notice::info(Subject::Study, text)]);
        if !tables.left_out.is_empty() {
            let left_out = listed(&tables.left_out);
            let text = format!("there was no room for {left_out}; name the variables of your analysis (--with)");
            self.tell([Notice::warning(Subject::Study, text)]);
        }
        Ok(self.imputations.get_or_init(|| tables))
    }

    fn tables(&self) -> Result<Vec<u8>> {
        if self.dataset.cases.is_empty() {
            return Err(Error::NoInterviews);
        }
        Tables::new(self.dataset, self.toplines()?, self.crowd()).workbook()
    }

    fn filling(&self) -> Filling {
        let predictions = match self.settings {
            ResultSettings { answers_only: true, .. } => Predictions::Omitted,
            ResultSettings { spss: true, .. } => Predictions::Apart,
            _ => Predictions::InPlace,
        };
        Filling { predictions, predictor: if self.settings.newest_model { Predictor::Newest } else { Predictor::Own } }
    }

    fn wide(&self) -> Result<Sheet<'_>> {
        Ok(export::wide(self.dataset, self.filling(), self.weights()?))
    }

    fn imputed(&self) -> Result<Sheet<'_>> {
        let weights = self.weights()?;
        Ok(self.imputations()?.sheet(self.settings.spss, weights))
    }

    /// Those that the toplines use, if any. The interviews can be exported while raking still fails.
    fn weights(&self) -> Result<Option<Weights>> {
        let weighting = &self.dataset.plan.weighting;
        let has_own = !self.settings.unweighted && (weighting.base.is_some() || !weighting.targets.is_empty());
        if self.settings.weight.is_none() && !has_own {
            return Ok(None);
        }
        match (Weighted::new(self.dataset, &self.request()), &self.settings.weight) {
            (Ok(Weighted { cases, notes, .. }), _) => {
                self.tell(notes);
                Ok(Some(Weights::new(self.dataset, cases)))
            }
            (Err(error), Some(_)) => Err(error),
            (Err(error), None) => {
                let text = format!("the export has no weights, because {error}");
                self.tell([Notice::warning(Subject::Setting("weighting".into()), text)]);
                Ok(None)
            }
        }
    }

    fn codebook(&self) -> Result<Sheet<'static>> {
        let described = match self.settings {
            ResultSettings { imputations: Some(_), .. } => self.imputed()?,
            ResultSettings { long: true, .. } => export::long(self.dataset, self.filling()),
            _ => self.wide()?,
        };
        Ok(export::codebook(self.dataset, &described))
    }

    fn suspects(&self) -> Sheet<'a> {
        let suspects = report::suspects(self.dataset);
        let ids = suspects.iter().map(|(case, _)| self.dataset.cases[*case].id.to_string()).collect();
        self.tell([Notice::info(Subject::Interviews(ids), format!("Suspect interviews: {}.", suspects.len()))]);
        report::suspects_sheet(self.dataset, &suspects)
    }

    /// The ratings on the current scale, and then on earlier ones.
    fn crowd(&self) -> &[crowd::Results<'a>] {
        self.crowd.get_or_init(|| {
            let scales = crowd::Results::on_each_scale(self.dataset);
            self.tell(crowd::Results::notices(&scales));
            scales
        })
    }

    fn ranking(&self, scales: &[crowd::Results]) -> Result<Option<Sheet<'static>>> {
        if scales.is_empty() {
            return Ok(None);
        }
        let weighting =
            if self.settings.inverse_probability { Weighting::InverseProbability } else { Weighting::Stabilised };
        // An export needs no toplines, and should not wait for them.
        let everyone =
            [Group { cases: (0..self.dataset.cases.len()).map(|case| (case, 1.0)).collect(), ..Group::default() }];
        let is_plain = self.settings.by.is_empty()
            && self.settings.weight.is_none()
            && self.dataset.plan.weighting == Default::default();
        Ok(Some(crowd::ranking_sheet(scales, if is_plain { &everyone } else { &self.toplines()?.groups }, weighting)))
    }
}
