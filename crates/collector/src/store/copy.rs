use super::Store;
use crate::error::Result;
use crate::sql::placeholders;
use futures_util::TryStreamExt;
use sqlx::any::AnyTypeInfoKind;
use sqlx::{AssertSqlSafe, Column, Row};
use std::path::Path;

const ROWS_PER_STATEMENT: usize = 32;

/// Most tables only grow. In these a row can change between one copy and the next.
fn on_conflict(table: &str) -> &'static str {
    match table {
        "attributes" => "(variable, id, name) DO UPDATE SET value = excluded.value",
        "settings" => "(name) DO UPDATE SET value = excluded.value",
        "crowd_ratings" => "(interview, item) DO UPDATE SET value = excluded.value, chance = excluded.chance",
        _ => "DO NOTHING",
    }
}

impl Store {
    /// Copies everything as of one moment, while collectors go on writing. Nothing that `target` has already
    /// is doubled, so a copy can be repeated to catch up. Returns the number of records there.
    pub async fn copy_to(&self, target: &Store) -> Result<i64> {
        let (mut from, mut to) = (self.pool.begin().await?, target.pool.begin().await?);
        if !self.is_sqlite {
            sqlx::query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ").execute(&mut *from).await?;
        }
        let tables = match self.is_sqlite {
            true => "SELECT name FROM sqlite_master WHERE type = 'table'",
            false => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
        };
        let tables: Vec<String> = sqlx::query_scalar(tables).fetch_all(&mut *from).await?;
        let schema = Store::schema();
        for table in tables.iter().filter(|table| schema.contains(&format!("CREATE TABLE {table} "))) {
            let mut batches = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}")))
                .fetch(&mut *from)
                .try_chunks(ROWS_PER_STATEMENT);
            while let Some(rows) = batches.try_next().await.map_err(|error| error.1)? {
                let columns = rows[0].columns();
                let names = columns.iter().map(|column| format!("\"{}\"", column.name())).collect::<Vec<_>>().join(",");
                let sql = format!(
                    "INSERT INTO {table} ({names}) VALUES {} ON CONFLICT {}",
                    placeholders(rows.len(), columns.len()),
                    on_conflict(table)
                );
                let mut query = sqlx::query(AssertSqlSafe(sql));
                for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
                    query = match column.type_info().kind() {
                        AnyTypeInfoKind::Text => query.bind(row.try_get::<Option<String>, _>(column.ordinal())?),
                        AnyTypeInfoKind::Double | AnyTypeInfoKind::Real => {
                            query.bind(row.try_get::<Option<f64>, _>(column.ordinal())?)
                        }
                        _ => query.bind(row.try_get::<Option<i64>, _>(column.ordinal())?),
                    };
                }
                query.execute(&mut *to).await?;
            }
        }
        to.commit().await?;
        // An earlier copy may hold interviews that have been erased since.
        let erased =
            "SELECT id FROM erased WHERE id IN (SELECT id FROM records) OR id IN (SELECT interview FROM crowd_texts)";
        for id in sqlx::query_scalar::<_, String>(erased).fetch_all(&target.pool).await? {
            target.erase(&id).await?;
        }
        target.count().await
    }

    /// As `copy_to`, into a new SQLite file.
    pub async fn back_up(&self, path: &Path) -> Result<i64> {
        if self.is_sqlite {
            sqlx::query("VACUUM INTO $1")
                .bind(std::path::absolute(path)?.display().to_string())
                .execute(&self.pool)
                .await?;
        }
        let target = Self::open_file(path).await?;
        let count = if self.is_sqlite { target.count().await } else { self.copy_to(&target).await };
        target.close().await;
        count
    }

    async fn count(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT COUNT(*) FROM records").fetch_one(&self.pool).await?)
    }

    /// The migrations' text, which tells our tables from others in a shared database.
    fn schema() -> String {
        sqlx::migrate!().iter().map(|migration| migration.sql.as_str().to_string()).collect()
    }
}
