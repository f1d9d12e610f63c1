//! What a collector reads to keep its quotas up to date.

use super::Store;
use crate::error::Result;
use crate::sql::placeholders;
use askfew_study::record::Record;
use sqlx::AssertSqlSafe;

/// That a finished record of an interview came.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finish {
    pub interview: String,
    /// Microseconds since 1970.
    pub received: i64,
}

impl Store {
    pub(crate) async fn finishes_since(&self, received: i64) -> Result<Vec<Finish>> {
        let select = sqlx::query_as("SELECT id, received FROM records WHERE received > $1 AND finished = 1");
        let rows = select.bind(received).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(interview, received)| Finish { interview, received }).collect())
    }

    /// Each of these interviews at its last revision, if it can be read.
    pub(crate) async fn last_records(&self, ids: &[&String]) -> Result<Vec<Record>> {
        let sql = format!("SELECT body FROM latest WHERE id IN {}", placeholders(1, ids.len()));
        let select = ids.iter().fold(sqlx::query_scalar(AssertSqlSafe(sql)), |query, id| query.bind(*id));
        let bodies: Vec<String> = select.fetch_all(&self.pool).await?;
        Ok(bodies.iter().filter_map(|body| serde_json::from_str(body).ok()).collect())
    }

    pub(crate) async fn erased_ids(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT id FROM erased").fetch_all(&self.pool).await?)
    }
}
