use super::Store;
use crate::crowd::ledger;
use crate::error::Result;
use askfew_study::record::Record;

/// What stands in the list of the erased for an outside table's row, without holding a participant's id.
pub(super) fn key_digest(variable: &str, value: &str) -> String {
    if variable == "interview_id" { value.into() } else { askfew_engine::id_of(&format!("{variable}\n{value}")) }
}

impl Store {
    /// Removes an interview and what was joined to it, and remembers its id so that a resend or a later
    /// import does not bring it back. Returns whether it was there.
    pub async fn erase(&self, id: &str) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let remember = "INSERT INTO erased (id) VALUES ($1) ON CONFLICT DO NOTHING";
        ledger::lock(&mut transaction).await?;
        if !self.is_sqlite {
            // Waits for inserts that began before the id was listed.
            sqlx::query("LOCK TABLE records IN SHARE ROW EXCLUSIVE MODE").execute(&mut *transaction).await?;
        }
        sqlx::query(remember).bind(id).execute(&mut *transaction).await?;
        let bodies: Vec<String> = sqlx::query_scalar("DELETE FROM records WHERE id = $1 RETURNING body")
            .bind(id)
            .fetch_all(&mut *transaction)
            .await?;
        let mut keys = std::collections::BTreeSet::from([("interview_id".to_string(), id.to_string())]);
        for record in bodies.iter().filter_map(|body| Record::parse(body.as_bytes()).ok()) {
            keys.extend(record.parameters);
            keys.extend(
                record
                    .log
                    .into_iter()
                    .filter(|entry| !entry.via.in_bank())
                    .filter_map(|entry| Some((entry.question, entry.answer?.to_string()))),
            );
        }
        for (variable, value) in
            keys.iter().filter(|(variable, value)| !variable.contains('\0') && !value.contains('\0'))
        {
            let delete =
                sqlx::query("DELETE FROM attributes WHERE variable = $1 AND id = $2").bind(variable).bind(value.trim());
            if delete.execute(&mut *transaction).await?.rows_affected() > 0 {
                sqlx::query(remember).bind(key_digest(variable, value.trim())).execute(&mut *transaction).await?;
            }
        }
        let suggested = ledger::erase(&mut transaction, id).await?;
        transaction.commit().await?;
        if self.is_sqlite {
            // The log still holds the old pages.
            sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.pool).await?;
        }
        Ok(suggested || !bodies.is_empty())
    }
}
