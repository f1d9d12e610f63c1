//! A database belongs to the first study that uses it, and refuses any other.

use super::settings::STUDY_ID;
use super::{Address, Store};
use crate::error::{Error, Result};
use askfew_folder::Study;
use askfew_study::identity::{Identity, Likeness, derived_id, likeness};
use askfew_study::version::Version;

/// The migration that made the tables which are read here.
pub(super) const NEEDS_MIGRATION: i64 = 1;

/// What is known of a folder and a database that may be one study's.
struct Evidence {
    current: Version,
    /// The ids of the folder's versions, the current one included.
    in_folder: Vec<String>,
    /// The ids of the database's versions.
    in_database: Vec<String>,
    is_own_file: bool,
}

impl Evidence {
    fn version_ids(&self) -> impl Iterator<Item = &String> {
        self.in_folder.iter().chain(&self.in_database)
    }

    fn is_derived(&self, id: &str) -> bool {
        self.version_ids().any(|version_id| derived_id(version_id) == id)
    }
}

impl Store {
    /// Checks that the database is the study's, and gives the two one identity.
    pub(crate) async fn claim(&self, study: &mut Study) -> Result<()> {
        let current = study.current_or_unfitted()?;
        let mut evidence = Evidence {
            in_folder: study.version_ids()?.into_iter().chain([current.id.clone()]).collect(),
            in_database: self.version_ids().await?,
            is_own_file: self.address.is_same(&Address::of_study(study)?),
            current,
        };
        let database_id = match self.setting(STUDY_ID).await? {
            Some(id) => id,
            None => self.take_id(study, &evidence).await?,
        };
        evidence.in_database = self.version_ids().await?;
        self.check_owner(study, &database_id, &evidence).await?;

        let mut identity = if study.has_id_file() { study.identity() } else { Identity::new(database_id.clone()) };
        identity.aliases.push(database_id);
        identity.add_clones(evidence.version_ids());
        study.set_identity(identity);
        Ok(())
    }

    /// Gives an id to a database that is new, or is askfew 0.1's. Returns the id, or a rival's that came first.
    async fn take_id(&self, study: &Study, evidence: &Evidence) -> Result<String> {
        let mut id = study.id.clone();
        if let Some(version_id) = evidence.in_database.first().filter(|_| !evidence.is_own_file) {
            // It has been used, so it is the study's that published these versions.
            let derived = derived_id(version_id);
            self.check_owner(study, &derived, evidence).await?;
            if !study.has_id_file() {
                id = derived;
            }
        }
        // The version comes with the id, so that the study's other folders can be recognised by it.
        let mut transaction = self.pool.begin().await?;
        let insert = sqlx::query("INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        if insert.bind(STUDY_ID).bind(&id).execute(&mut *transaction).await?.rows_affected() > 0 {
            super::versions::keep(&mut transaction, &evidence.current).await?;
        }
        transaction.commit().await?;
        Ok(self.setting(STUDY_ID).await?.unwrap_or(id))
    }

    async fn check_owner(&self, study: &Study, database_id: &str, evidence: &Evidence) -> Result<()> {
        let has_same_id = study.identity().answers_to(database_id);
        // Ids that were derived, or not yet written down, may differ between the folders of one study.
        let may_differ = !study.has_id_file() || (evidence.is_derived(&study.id) && evidence.is_derived(database_id));
        let is_plausible = has_same_id || may_differ;
        if is_plausible && (evidence.is_own_file || evidence.in_database.contains(&evidence.current.id)) {
            return Ok(());
        }

        let published = self.versions().await?;
        let likeness = likeness(&evidence.current, &published);
        let shares_version = evidence.in_folder.iter().any(|id| evidence.in_database.contains(id));
        let name = self.address.name.clone();
        let title = published.first().map(|version| version.survey.title.first().into()).unwrap_or_default();
        if !is_plausible || !(has_same_id || shares_version || likeness == Likeness::Same) {
            return Err(Error::OtherStudy { name, title, id: database_id.into() });
        }
        if likeness == Likeness::Different && self.has_records().await? {
            return Err(Error::CopiedStudy { name, title });
        }
        Ok(())
    }

    async fn has_records(&self) -> Result<bool> {
        Ok(sqlx::query("SELECT 1 FROM records LIMIT 1").fetch_optional(&self.pool).await?.is_some())
    }
}
