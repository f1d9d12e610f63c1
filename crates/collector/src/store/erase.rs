use super::Store;
use crate::error::Result;
use crate::ledger;
use askfew_study::record::Record;
use futures_util::TryStreamExt;
use std::collections::BTreeSet;

/// What stands in the list of the erased for an outside table's row, without holding a participant's id.
pub(super) fn key_digest(variable: &str, value: &str) -> String {
    if variable == "interview_id" { value.into() } else { askfew_engine::id_of(&format!("{variable}\n{value}")) }
}

/// The URL parameters and fixed answers that an outside table could know a record by.
fn keys(body: &str) -> Vec<(String, String)> {
    let Record { parameters, log, .. } = serde_json::from_str(body).unwrap_or_default();
    let fixed = log.into_iter().filter(|entry| !entry.via.in_bank());
    let answers = fixed.filter_map(|entry| Some((entry.question, entry.answer?.to_string())));
    parameters.into_iter().chain(answers).map(|(variable, value)| (variable, value.trim().into())).collect()
}

impl Store {
    /// The outside tables' rows that belong to this interview alone. A row for a whole region stays.
    async fn own_keys(&self, id: &str) -> Result<BTreeSet<(String, String)>> {
        let bodies: Vec<String> =
            sqlx::query_scalar("SELECT body FROM records WHERE id = $1").bind(id).fetch_all(&self.pool).await?;
        let mut own = BTreeSet::new();
        for key in
            bodies.iter().flat_map(|body| keys(body)).filter(|key| !key.0.contains('\0') && !key.1.contains('\0'))
        {
            let joined = sqlx::query("SELECT 1 FROM attributes WHERE variable = $1 AND id = $2 LIMIT 1");
            if joined.bind(&key.0).bind(&key.1).fetch_optional(&self.pool).await?.is_some() {
                own.insert(key);
            }
        }
        let mut others =
            sqlx::query_scalar::<_, String>("SELECT body FROM records WHERE id <> $1").bind(id).fetch(&self.pool);
        while !own.is_empty()
            && let Some(body) = others.try_next().await?
        {
            for key in keys(&body) {
                own.remove(&key);
            }
        }
        Ok(own)
    }

    /// Removes an interview and what was joined to it, and remembers its id so that a resend or a later
    /// import does not bring it back. Returns whether it was there. `purge` then takes its bytes off the disk.
    pub async fn erase(&self, id: &str) -> Result<bool> {
        let own_keys = self.own_keys(id).await?;
        let mut transaction = self.pool.begin().await?;
        let remember = "INSERT INTO erased (id) VALUES ($1) ON CONFLICT DO NOTHING";
        ledger::lock(&mut transaction).await?;
        if self.is_shared() {
            // Waits for inserts that began before the id was listed.
            sqlx::query("LOCK TABLE records IN SHARE ROW EXCLUSIVE MODE").execute(&mut *transaction).await?;
        }
        sqlx::query(remember).bind(id).execute(&mut *transaction).await?;
        let deleted = sqlx::query("DELETE FROM records WHERE id = $1").bind(id).execute(&mut *transaction).await?;
        for (variable, value) in own_keys.iter().chain([&("interview_id".into(), id.into())]) {
            let delete = sqlx::query("DELETE FROM attributes WHERE variable = $1 AND id = $2");
            delete.bind(variable).bind(value).execute(&mut *transaction).await?;
            sqlx::query(remember).bind(key_digest(variable, value)).execute(&mut *transaction).await?;
        }
        let suggested = ledger::erase(&mut transaction, id).await?;
        transaction.commit().await?;
        Ok(suggested || deleted.rows_affected() > 0)
    }
}
