//! Deleting a row leaves its bytes on the disk. This takes them off it, without holding up submissions for long.

use super::Store;
use super::connect::tables;
use super::settings::PURGE_DUE;
use crate::error::{Result, log};
use sqlx::AssertSqlSafe;
use std::time::Duration;
use tokio::time::sleep;

/// A reader that is still there after this many looks is taken to be staying.
const SQLITE_LOOKS: usize = 20;
/// Here any of the server's databases may be the cause, and looking holds up nobody.
const POSTGRES_LOOKS: usize = 80;
const BETWEEN_LOOKS: Duration = Duration::from_millis(150);
/// How often a collector checks whether a purge is due.
const POLL: Duration = Duration::from_secs(2);
/// Submissions wait while a checkpoint does.
const SQLITE_PATIENCE: &str = "PRAGMA busy_timeout = 50";
/// Submissions wait while a table is rewritten, and pages send them again if that takes too long.
const POSTGRES_PATIENCE: &str = "SET lock_timeout = '2s'; SET statement_timeout = '10s'";
/// Sessions that began before transaction $1, and so keep what it deleted.
const OLDER_SESSIONS: &str = "SELECT COUNT(*) FROM pg_stat_activity, AGE(CAST(CAST($1 AS TEXT) AS XID)) AS erasure \
    WHERE pid <> pg_backend_pid() \
    AND (AGE(backend_xid) > erasure OR (datname = current_database() AND AGE(backend_xmin) > erasure))";

/// Why erased text is still on the disk.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Leftover {
    #[error(
        "another program is reading the database, so the erased text is still in its files. A running collector \
         removes it once that program has finished. Otherwise close the program, and erase again"
    )]
    ReaderOpen,
    #[error(
        "the erased text is still in PostgreSQL's files, since the table {table} could not be rewritten ({cause}). \
         Run VACUUM FULL as the tables' owner, at a quiet time"
    )]
    NotRewritten { table: String, cause: String },
}

impl Store {
    /// Call it after erasing. Returns what keeps erased text on the disk, if anything does.
    pub async fn purge(&self) -> Result<Option<Leftover>> {
        let leftover = if self.is_shared() { self.rewrite_tables().await? } else { self.empty_log().await? };
        match leftover {
            Some(Leftover::ReaderOpen) => self.set(PURGE_DUE, "true").await?,
            _ => self.unset(PURGE_DUE).await?,
        }
        Ok(leftover)
    }

    /// Finishes the purges that a reader held up. It never returns.
    pub(crate) async fn purge_when_due(self) {
        loop {
            sleep(POLL).await;
            if self.setting(PURGE_DUE).await.is_ok_and(|due| due.is_some()) {
                match self.purge().await {
                    Ok(None | Some(Leftover::ReaderOpen)) => {}
                    Ok(Some(leftover)) => log(leftover),
                    Err(error) => log(error),
                }
            }
        }
    }

    /// SQLite overwrites what it frees, but its write-ahead log still holds the old pages.
    async fn empty_log(&self) -> Result<Option<Leftover>> {
        // The connection leaves the pool, and its setting with it.
        let mut connection = self.pool.acquire().await?.detach();
        sqlx::raw_sql(SQLITE_PATIENCE).execute(&mut connection).await?;
        let mut leftover = Some(Leftover::ReaderOpen);
        for _ in 0..SQLITE_LOOKS {
            let checkpoint = sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)");
            let was_blocked = checkpoint.fetch_all(&mut connection).await? != [0];
            if !was_blocked {
                leftover = None;
                break;
            }
            sleep(BETWEEN_LOOKS).await;
        }
        sqlx::Connection::close(connection).await?;
        Ok(leftover)
    }

    /// A plain VACUUM only marks the space as free. ANALYZE replaces the values that the planner has sampled.
    async fn rewrite_tables(&self) -> Result<Option<Leftover>> {
        if self.has_older_sessions().await? {
            return Ok(Some(Leftover::ReaderOpen));
        }
        let mut connection = self.pool.acquire().await?.detach();
        sqlx::raw_sql(POSTGRES_PATIENCE).execute(&mut connection).await?;
        for table in tables() {
            let file = sqlx::query_scalar::<_, i64>;
            let locate = "SELECT CAST(CAST(pg_relation_filenode(to_regclass($1)) AS TEXT) AS BIGINT)";
            let before = file(locate).bind(&table).fetch_one(&mut connection).await?;
            let vacuum = sqlx::raw_sql(AssertSqlSafe(format!("VACUUM (FULL, ANALYZE) {table}")));
            if let Err(error) = vacuum.execute(&mut connection).await {
                return Ok(Some(Leftover::NotRewritten { table, cause: error.to_string() }));
            }
            // PostgreSQL passes over a table that is someone else's, and gives no error.
            if file(locate).bind(&table).fetch_one(&mut connection).await? == before {
                return Ok(Some(Leftover::NotRewritten { table, cause: "it has another owner".into() }));
            }
        }
        Ok(None)
    }

    async fn has_older_sessions(&self) -> Result<bool> {
        let next_transaction = "SELECT txid_current() % 4294967296";
        let erasure: i64 = sqlx::query_scalar(next_transaction).fetch_one(&self.pool).await?;
        for _ in 0..POSTGRES_LOOKS {
            if sqlx::query_scalar::<_, i64>(OLDER_SESSIONS).bind(erasure).fetch_one(&self.pool).await? == 0 {
                return Ok(false);
            }
            sleep(BETWEEN_LOOKS).await;
        }
        Ok(true)
    }
}
