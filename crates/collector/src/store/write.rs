use super::erase::key_digest;
use super::{Store, settings};
use crate::error::Result;
use crate::sql::placeholders;
use askfew_study::incoming::Attribute;
use askfew_study::record::Record;
use sqlx::any::AnyArguments;
use sqlx::{Any, AssertSqlSafe};
use std::sync::atomic::{AtomicI64, Ordering};

/// Enough to spread a statement's cost, and few enough that every size stays prepared.
const ROWS_PER_STATEMENT: usize = 24;
/// Hexadecimal digits.
const DIGEST_LENGTH: usize = 16;

/// A record, ready to store.
#[derive(Debug, Clone)]
pub struct Row {
    id: String,
    /// Tells apart two contents under one id and revision.
    digest: String,
    version: String,
    body: String,
    finished: bool,
    revision: u32,
    received: i64,
    screened_out: bool,
    preview: bool,
    replayed: bool,
    answers: i64,
}

/// In the order that `Row::bind` gives them.
const COLUMNS: [&str; 11] = [
    "id",
    "digest",
    "version",
    "body",
    "finished",
    "revision",
    "received",
    "screened_out",
    "preview",
    "replayed",
    "answers",
];

type Query = sqlx::query::Query<'static, Any, AnyArguments>;

/// Microseconds since 1970, never the same twice, so that arrivals keep their order.
fn arrival() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let now = jiff::Timestamp::now().as_microsecond();
    LAST.fetch_max(now - 1, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

impl Row {
    /// The body is written afresh, so a record is the same record whichever endpoint it came through.
    pub fn new(mut record: Record) -> Self {
        record.parameters.sort_keys();
        let body = serde_json::to_string(&record).expect("a record has only string keys");
        Self {
            digest: askfew_engine::id_of(&body)[..DIGEST_LENGTH].into(),
            body,
            finished: record.finished,
            revision: record.revision,
            received: arrival(),
            screened_out: record.screened_out,
            preview: record.preview,
            replayed: record.replayed,
            answers: record.log.iter().filter(|entry| entry.answer.is_some()).count() as i64,
            id: record.id,
            version: record.version,
        }
    }

    /// Stamps the row as arriving now.
    pub fn arrive(&mut self) {
        self.received = arrival();
    }

    fn primary_key(&self) -> (&str, bool, u32, &str) {
        (&self.id, self.finished, self.revision, &self.digest)
    }

    fn bind(self, query: Query) -> Query {
        query
            .bind(self.id)
            .bind(self.digest)
            .bind(self.version)
            .bind(self.body)
            .bind(i64::from(self.finished))
            .bind(i64::from(self.revision))
            .bind(self.received)
            .bind(i64::from(self.screened_out))
            .bind(i64::from(self.preview))
            .bind(i64::from(self.replayed))
            .bind(self.answers)
    }
}

fn insertion(rows: usize, may_be_late: bool) -> Query {
    let columns = COLUMNS.join(", ");
    let values = placeholders(rows, COLUMNS.len());
    let late = format!("SELECT COUNT(*) FROM settings WHERE name = 'closed' AND value = 'true' AND {may_be_late}");
    sqlx::query(AssertSqlSafe(format!(
        "WITH incoming ({columns}) AS (VALUES {values}) INSERT INTO records ({columns}, late) \
         SELECT {columns}, ({late}) FROM incoming \
         WHERE NOT EXISTS (SELECT 1 FROM erased WHERE erased.id = incoming.id) ON CONFLICT DO NOTHING"
    )))
}

impl Store {
    /// Commits all of the rows or none, and returns how many were new. Repeats and erased interviews are
    /// passed over. If `may_be_late`, rows are marked when the study is closed.
    pub async fn insert(&self, mut rows: Vec<Row>, may_be_late: bool) -> Result<u64> {
        // One order of locks keeps two collectors from deadlocking.
        rows.sort_unstable_by(|a, b| a.primary_key().cmp(&b.primary_key()));
        let arrivals: Vec<_> =
            rows.iter().filter(|_| self.has_crowd).map(|row| (row.received, row.id.clone())).collect();
        let mut transaction = self.pool.begin().await?;
        let mut added = 0;
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let count = rows.len().min(ROWS_PER_STATEMENT);
            let query = rows.by_ref().take(count).fold(insertion(count, may_be_late), |query, row| row.bind(query));
            added += query.execute(&mut *transaction).await?.rows_affected();
        }
        crate::ledger::note_arrivals(&mut transaction, &arrivals).await?;
        transaction.commit().await?;
        Ok(added)
    }

    /// Sets outside tables' cells, and returns how many changed.
    pub async fn join(&self, attributes: &[Attribute]) -> Result<u64> {
        let last: std::collections::BTreeMap<_, _> =
            attributes.iter().map(|cell| ((&cell.key, &cell.id, &cell.name), cell)).collect();
        let mut transaction = self.pool.begin().await?;
        let mut changed = 0;
        for cells in last.into_values().collect::<Vec<_>>().chunks(2 * ROWS_PER_STATEMENT) {
            let sql = format!(
                "WITH incoming (variable, id, name, value, digest) AS (VALUES {}) \
                 INSERT INTO attributes (variable, id, name, value) \
                 SELECT variable, id, name, value FROM incoming \
                 WHERE NOT EXISTS (SELECT 1 FROM erased WHERE erased.id = incoming.digest) \
                 ON CONFLICT (variable, id, name) DO UPDATE SET value = excluded.value \
                 WHERE attributes.value <> excluded.value",
                placeholders(cells.len(), 5)
            );
            let mut query = sqlx::query(AssertSqlSafe(sql));
            for Attribute { key, id, name, value } in cells {
                query = query.bind(key).bind(id).bind(name).bind(value).bind(key_digest(key, id));
            }
            changed += query.execute(&mut *transaction).await?.rows_affected();
        }
        if changed > 0 {
            settings::set(&mut transaction, settings::JOINED_AT, &arrival().to_string()).await?;
        }
        transaction.commit().await?;
        Ok(changed)
    }
}
