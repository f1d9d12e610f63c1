//! What collectors share about learning, so that they make each refit once between them.

use super::Store;
use super::settings::REFIT_LEASE;
use crate::error::Result;
use crate::ledger::now;
use askfew_study::learn::Refit;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const PAUSED: &str = "learning_paused";
const LAST_REFIT: &str = "last_refit";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LastRefit {
    /// When its interviews were read, in microseconds since 1970.
    pub began: i64,
    /// The publication that was live when it ended.
    pub publication: i64,
    pub refit: Refit,
}

impl LastRefit {
    pub fn time(&self) -> String {
        super::progress::time(self.began)
    }
}

/// One collector's right to refit. It lapses unless it is renewed, so a collector that is killed holds up nobody.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lease {
    until: i64,
}

impl Store {
    pub(crate) async fn is_learning_paused(&self) -> Result<bool> {
        Ok(self.setting(PAUSED).await?.as_deref() == Some("true"))
    }

    pub(crate) async fn set_learning_paused(&self, paused: bool) -> Result<()> {
        self.set(PAUSED, &paused.to_string()).await
    }

    pub(crate) async fn last_refit(&self) -> Result<Option<LastRefit>> {
        Ok(self.setting(LAST_REFIT).await?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub(crate) async fn set_last_refit(&self, last: &LastRefit) -> Result<()> {
        self.set(LAST_REFIT, &serde_json::to_string(last).expect("it has only string keys")).await
    }

    /// The interviews that have finished since this time, counted no further than `most`.
    pub(crate) async fn finished_since(&self, time: i64, most: usize) -> Result<usize> {
        let count = "SELECT COUNT(*) FROM (SELECT 1 AS one FROM records \
            WHERE received > $1 AND finished = 1 AND preview = 0 AND screened_out = 0 LIMIT $2) AS finished";
        let count: i64 = sqlx::query_scalar(count).bind(time).bind(most as i64).fetch_one(&self.pool).await?;
        Ok(count as usize)
    }

    pub(crate) async fn is_refitting(&self) -> Result<bool> {
        Ok(self
            .setting(REFIT_LEASE)
            .await?
            .and_then(|until| until.parse().ok())
            .is_some_and(|until: i64| until > now()))
    }

    /// Takes the lease, or renews the one that is `held`. None if another collector has it.
    pub(crate) async fn lease(&self, held: Option<Lease>, term: Duration) -> Result<Option<Lease>> {
        let until = now() + term.as_micros() as i64;
        let upsert = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) \
            DO UPDATE SET value = excluded.value WHERE CAST(settings.value AS BIGINT) < $3 OR settings.value = $4";
        let take = sqlx::query(upsert)
            .bind(REFIT_LEASE)
            .bind(until.to_string())
            .bind(now())
            .bind(held.map(|lease| lease.until.to_string()).unwrap_or_default());
        Ok((take.execute(&self.pool).await?.rows_affected() > 0).then_some(Lease { until }))
    }

    pub(crate) async fn release(&self, lease: Lease) -> Result<()> {
        let delete = sqlx::query("DELETE FROM settings WHERE name = $1 AND value = $2");
        delete.bind(REFIT_LEASE).bind(lease.until.to_string()).execute(&self.pool).await?;
        Ok(())
    }
}
