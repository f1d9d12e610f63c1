//! The counts on the researcher's page. They follow the rules of the results, and read no record's body.

use super::Store;
use crate::error::Result;
use crate::sql::placeholders;
use askfew_study::counts::{Keep, Marks, Standing};
use askfew_study::project::Exclusions;
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use std::collections::BTreeMap;

const MICROSECONDS_PER_DAY: i64 = 86_400_000_000;
const RECENT_INTERVIEWS: usize = 20;
const IDS_PER_STATEMENT: usize = 500;
/// The columns that `State::read` takes.
const STATE: &str = "finished, screened_out, preview, replayed, late, \
    CAST(CASE WHEN version IN (SELECT id FROM versions) THEN 0 ELSE 1 END AS BIGINT) AS unknown_version";

#[derive(Debug, Default, Serialize)]
pub struct Progress {
    /// This and the next two hold only the interviews that count.
    started: i64,
    finished: i64,
    screened_out: i64,
    /// This and the next three are left out.
    previews: i64,
    excluded: i64,
    replayed: i64,
    unknown_version: i64,
    /// Those that are late, or of an unknown version.
    flagged: i64,
    days: Vec<Day>,
    recent: Vec<Recent>,
}

#[derive(Debug, Default, Serialize)]
struct Day {
    day: String,
    started: i64,
    finished: i64,
}

#[derive(Debug, Serialize)]
struct Recent {
    id: String,
    received: String,
    finished: bool,
    screened_out: bool,
    answers: i64,
    flag: &'static str,
}

/// What the columns say of an interview.
#[derive(Clone, Copy)]
struct State {
    finished: bool,
    screened_out: bool,
    late: bool,
    marks: Marks,
}

impl State {
    fn read(row: &AnyRow) -> Result<Self> {
        let flag = |column: &str| row.try_get::<i64, _>(column).map(|value| value != 0);
        let marks = Marks {
            preview: flag("preview")?,
            replayed: flag("replayed")?,
            unknown_version: flag("unknown_version")?,
            ..Marks::default()
        };
        Ok(Self { finished: flag("finished")?, screened_out: flag("screened_out")?, late: flag("late")?, marks })
    }

    fn flag(&self) -> &'static str {
        match self.marks.standing() {
            Standing::Excluded => "excluded",
            Standing::Preview => "preview",
            Standing::Replayed => "replayed",
            Standing::UnknownVersion => "unknown version",
            _ if self.late => "late",
            _ => "",
        }
    }
}

/// The number of interviews in one state whose last record came on one day.
struct Group {
    /// Since 1970.
    day: i64,
    state: State,
    interviews: i64,
}

pub(super) fn time(microseconds: i64) -> String {
    jiff::Timestamp::from_second(microseconds / 1_000_000).unwrap_or_default().to_string()
}

impl Store {
    pub async fn progress(&self, exclusions: &Exclusions) -> Result<Progress> {
        let mut progress = Progress { recent: self.recent(exclusions).await?, ..Progress::default() };
        let mut groups = self.groups(&[]).await?;
        for ids in exclusions.iter().collect::<Vec<_>>().chunks(IDS_PER_STATEMENT) {
            for group in self.groups(ids).await? {
                progress.excluded += group.interviews;
                groups.push(Group { interviews: -group.interviews, ..group });
            }
        }
        let real = groups.iter().filter(|group| group.state.marks.standing() == Standing::Real);
        let has_real_interviews = real.map(|group| group.interviews).sum::<i64>() > 0;

        let mut days = BTreeMap::<i64, Day>::new();
        for Group { day, state, interviews } in groups {
            let count_if = |holds: bool| if holds { interviews } else { 0 };
            let standing = state.marks.standing();
            progress.flagged += count_if(state.late || state.marks.unknown_version);
            if !Keep::default().keeps(standing, has_real_interviews) {
                progress.previews += count_if(standing == Standing::Preview);
                progress.replayed += count_if(standing == Standing::Replayed);
                progress.unknown_version += count_if(standing == Standing::UnknownVersion);
                continue;
            }
            let finished = count_if(state.finished && !state.screened_out);
            progress.started += interviews;
            progress.finished += finished;
            progress.screened_out += count_if(state.screened_out);
            let totals = days.entry(day).or_default();
            totals.day = time(day * MICROSECONDS_PER_DAY)[.."2000-01-01".len()].into();
            totals.started += interviews;
            totals.finished += finished;
        }
        progress.days = days.into_values().filter(|day| day.started > 0).collect();
        Ok(progress)
    }

    /// Of these interviews, or of all if none is named.
    async fn groups(&self, ids: &[&String]) -> Result<Vec<Group>> {
        let choice = if ids.is_empty() { String::new() } else { format!("WHERE id IN {}", placeholders(1, ids.len())) };
        let sql = format!(
            "SELECT received / {MICROSECONDS_PER_DAY} AS arrival_day, {STATE}, COUNT(*) AS interviews \
             FROM latest {choice} GROUP BY 1, 2, 3, 4, 5, 6, 7"
        );
        let query = ids.iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, id| query.bind(*id));
        let group = |row: &AnyRow| {
            Ok(Group {
                day: row.try_get("arrival_day")?,
                state: State::read(row)?,
                interviews: row.try_get("interviews")?,
            })
        };
        query.fetch_all(&self.pool).await?.iter().map(group).collect()
    }

    async fn recent(&self, exclusions: &Exclusions) -> Result<Vec<Recent>> {
        let sql = format!(
            "SELECT id, received, answers, {STATE} FROM latest ORDER BY received DESC LIMIT {RECENT_INTERVIEWS}"
        );
        let recent = |row: &AnyRow| {
            let id: String = row.try_get("id")?;
            let mut state = State::read(row)?;
            state.marks.excluded = exclusions.contains(&id);
            Ok(Recent {
                id,
                received: time(row.try_get("received")?),
                finished: state.finished,
                screened_out: state.screened_out,
                answers: row.try_get("answers")?,
                flag: state.flag(),
            })
        };
        sqlx::query(AssertSqlSafe(sql)).fetch_all(&self.pool).await?.iter().map(recent).collect()
    }
}
