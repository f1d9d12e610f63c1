//! Backups, and moves to another database.

use super::connect::tables;
use super::settings::{MOVED_TO, NOT_COPIED, RETIRED};
use super::{Address, IfMissing, Store};
use crate::error::Result;
use crate::sql::placeholders;
use futures_util::TryStreamExt;
use sqlx::any::{AnyRow, AnyTypeInfoKind};
use sqlx::{AnyConnection, AssertSqlSafe, Column, Row};
use std::path::Path;

const ROWS_PER_STATEMENT: usize = 32;

/// Most tables only grow. In these a row can change between one copy and the next.
fn on_conflict(table: &str) -> &'static str {
    match table {
        "attributes" => "(variable, id, name) DO UPDATE SET value = excluded.value",
        "settings" => "(name) DO UPDATE SET value = excluded.value",
        "crowd_ratings" => {
            "(interview, item) DO UPDATE SET scale = excluded.scale, value = excluded.value, chance = excluded.chance"
        }
        _ => "DO NOTHING",
    }
}

async fn insert(target: &mut AnyConnection, table: &str, rows: &[AnyRow]) -> Result<()> {
    let columns = rows[0].columns();
    let names = columns.iter().map(|column| format!("\"{}\"", column.name())).collect::<Vec<_>>().join(",");
    let values = placeholders(rows.len(), columns.len());
    let sql = format!("INSERT INTO {table} ({names}) VALUES {values} ON CONFLICT {}", on_conflict(table));
    let mut query = sqlx::query(AssertSqlSafe(sql));
    for row in rows {
        for (index, column) in columns.iter().enumerate() {
            query = match column.type_info().kind() {
                AnyTypeInfoKind::Text => query.bind(row.try_get::<Option<String>, _>(index)?),
                AnyTypeInfoKind::Double | AnyTypeInfoKind::Real => query.bind(row.try_get::<Option<f64>, _>(index)?),
                _ => query.bind(row.try_get::<Option<i64>, _>(index)?),
            };
        }
    }
    query.execute(target).await?;
    Ok(())
}

impl Store {
    /// Copies everything into `target`, and notes here where it went. Returns the number of records there.
    pub async fn move_to(&self, target: &Store) -> Result<i64> {
        self.copy_to(target).await?;
        let name = target.address.file.as_ref().map_or(target.address.name.clone(), |file| file.display().to_string());
        self.set(MOVED_TO, &name).await?;
        target.count().await
    }

    /// Copies everything into a new SQLite file. Returns the number of records there.
    pub async fn back_up(&self, path: &Path) -> Result<i64> {
        let address = Address::of_file(path)?;
        if !self.is_shared() {
            let file = std::path::absolute(path)?.display().to_string();
            sqlx::query("VACUUM INTO $1").bind(file).execute(&self.pool).await?;
        }
        let target = Self { pool: address.connect(IfMissing::Create).await?, address, has_crowd: false };
        let fill = async {
            target.address.migrate(&target.pool, i64::MAX).await?;
            if self.is_shared() {
                self.copy_to(&target).await?;
            }
            target.forget_moves().await?;
            // Closing would fold the log into the file too, but says nothing if the disk is full.
            sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&target.pool).await?;
            target.count().await
        };
        let count = fill.await;
        target.close().await;
        count
    }

    /// Copies everything as of one moment, while collectors go on writing. Nothing that `target` has already is
    /// doubled, so a copy can be repeated to catch up.
    async fn copy_to(&self, target: &Store) -> Result<()> {
        let mut from = self.pool.begin().await?;
        let mut to = target.pool.begin().await?;
        if self.is_shared() {
            sqlx::query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ").execute(&mut *from).await?;
        }
        for table in tables() {
            let choice = match &*table {
                "settings" => format!("WHERE name NOT IN ('{}')", NOT_COPIED.join("', '")),
                _ => String::new(),
            };
            let select = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table} {choice}")));
            let mut batches = select.fetch(&mut *from).try_chunks(ROWS_PER_STATEMENT);
            while let Some(rows) = batches.try_next().await.map_err(|error| error.1)? {
                insert(&mut to, &table, &rows).await?;
            }
        }
        to.commit().await?;
        from.commit().await?;
        target.forget_moves().await?;

        // An earlier copy may hold interviews that have been erased since.
        let erased_since =
            "SELECT id FROM erased WHERE id IN (SELECT id FROM records) OR id IN (SELECT interview FROM crowd_texts)";
        let ids: Vec<String> = sqlx::query_scalar(erased_since).fetch_all(&target.pool).await?;
        for id in &ids {
            target.erase(id).await?;
        }
        if !ids.is_empty() {
            target.purge().await?.into_iter().for_each(crate::error::log);
        }
        Ok(())
    }

    async fn forget_moves(&self) -> Result<()> {
        self.unset(MOVED_TO).await?;
        self.unset(RETIRED).await
    }

    pub(crate) async fn count(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT COUNT(*) FROM records").fetch_one(&self.pool).await?)
    }
}
