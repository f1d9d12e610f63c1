//! A dataset that is kept between requests, and brought up to date by reading only the records that are new.

use super::Store;
use super::read::damage_notice;
use super::settings::JOINED_AT;
use crate::error::Result;
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::notice::Notice;
use askfew_study::project::{DatasetBuilder, ModelFile, Project, Remainder};
use askfew_study::survey::Survey;
use std::collections::BTreeSet;

/// A record is stamped before it is committed, and perhaps by another machine's clock, so one may turn up with a time
/// that has passed. Reading goes back to the first of these, in microseconds, before which none has turned up.
const LAGS: [i64; 3] = [0, 2_000_000, 120_000_000];

/// Changes when the database does, in any way that bears on the interviews but for new records.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Revisions {
    erasures: i64,
    versions: i64,
    joined_at: Option<String>,
}

/// All that a dataset is made from, but for the records and the exclusions.
#[derive(Clone, PartialEq)]
pub(crate) struct Sources {
    pub revisions: Revisions,
    study_id: String,
    survey: Survey,
    model: Option<String>,
    versions: Vec<String>,
}

/// How many records had a time up to this one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Checkpoint {
    time: i64,
    records: i64,
}

pub(crate) struct KeptDataset {
    pub dataset: Dataset,
    pub notices: Vec<Notice>,
    pub sources: Sources,
    remainder: Remainder,
    /// The versions that its records name.
    named: Vec<String>,
    damaged: BTreeSet<String>,
    /// The latest first. Each was counted before the records were read, so it counts none that the dataset lacks.
    checkpoints: Vec<Checkpoint>,
}

impl Store {
    pub(crate) async fn revisions(&self) -> Result<Revisions> {
        let counts = "SELECT (SELECT COUNT(*) FROM erased), (SELECT COUNT(*) FROM versions)";
        let (erasures, versions) = sqlx::query_as(counts).fetch_one(&self.pool).await?;
        Ok(Revisions { erasures, versions, joined_at: self.setting(JOINED_AT).await? })
    }

    pub(crate) async fn sources(&self, project: &Project) -> Result<Sources> {
        Ok(Sources {
            revisions: self.revisions().await?,
            study_id: project.identity.id.clone(),
            survey: project.survey.clone(),
            model: project.model.as_ref().map(ModelFile::json),
            versions: project.versions.keys().cloned().collect(),
        })
    }

    /// What `dataset` would give now. Of `earlier`, as much is used as still holds.
    pub(crate) async fn kept_dataset(
        &self,
        earlier: Option<KeptDataset>,
        project: &mut Project,
        keep: Keep,
    ) -> Result<KeptDataset> {
        let sources = self.sources(project).await?;
        let now = crate::ledger::now();
        let checkpoints = self.checkpoints(LAGS.map(|lag| now - lag)).await?;
        let earlier = earlier.filter(|earlier| earlier.sources == sources);
        let read_until = match &earlier {
            Some(earlier) => self.read_until(earlier).await?,
            None => None,
        };
        let (builder, named, damaged) = match earlier.zip(read_until) {
            Some((KeptDataset { dataset, remainder, named, mut damaged, .. }, time)) => {
                let mut builder = DatasetBuilder::resume(project, dataset, remainder);
                let changed = "SELECT id, received, late, body FROM latest \
                    WHERE id IN (SELECT id FROM records WHERE received > $1)";
                damaged.extend(self.add_records(&mut builder, sqlx::query_as(changed).bind(time)).await?);
                (builder, named, damaged)
            }
            None => {
                let named = self.named_versions(project).await?;
                let mut builder = DatasetBuilder::new(project, &named)?;
                let damaged = self.add_all(&mut builder).await?;
                (builder, named, damaged)
            }
        };
        let (mut dataset, mut notices, remainder) = builder.pause(keep);
        dataset.is_lasting = true;
        notices.extend(damage_notice(&damaged));
        self.add_crowd(&mut dataset, project).await?;
        Ok(KeptDataset { dataset, notices, sources, remainder, named, damaged, checkpoints })
    }

    async fn checkpoints(&self, times: [i64; LAGS.len()]) -> Result<Vec<Checkpoint>> {
        // Counting the few that are later is quicker than testing them all.
        let count = "SELECT (SELECT COUNT(*) FROM records), (SELECT COUNT(*) FROM records WHERE received > $1), \
            (SELECT COUNT(*) FROM records WHERE received > $2), (SELECT COUNT(*) FROM records WHERE received > $3)";
        let select = times.iter().fold(sqlx::query_as(count), |select, time| select.bind(*time));
        let (all, first, second, third): (i64, i64, i64, i64) = select.fetch_one(&self.pool).await?;
        let checkpoint = |(time, later): (i64, i64)| Checkpoint { time, records: all - later };
        Ok(times.into_iter().zip([first, second, third]).map(checkpoint).collect())
    }

    /// A time up to which the dataset has every record. None if it must be read afresh.
    async fn read_until(&self, kept: &KeptDataset) -> Result<Option<i64>> {
        let now = self.checkpoints(std::array::from_fn(|index| kept.checkpoints[index].time)).await?;
        let Some(Checkpoint { time, .. }) = now.into_iter().find(|point| kept.checkpoints.contains(point)) else {
            return Ok(None);
        };
        let select = sqlx::query_scalar("SELECT DISTINCT version FROM records WHERE received > $1");
        let named: Vec<String> = select.bind(time).fetch_all(&self.pool).await?;
        let is_read = |id: &String| kept.named.contains(id) || *id == kept.dataset.versions[0].id;
        Ok(named.iter().all(is_read).then_some(time))
    }
}
