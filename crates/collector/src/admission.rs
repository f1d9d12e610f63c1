//! What becomes of a record that is offered to the study, over HTTP or in a file.

use crate::store::Row;
use askfew_study::identity::{Foreign, Identity};
use askfew_study::record::Record;
use askfew_study::version::Version;

pub(crate) enum Admission {
    Admitted {
        row: Row,
        is_version_known: bool,
    },
    Foreign(Foreign),
    /// With the cause.
    Faulty(String),
}

impl Admission {
    /// `named` is the version that the record names, if the study has it.
    pub fn of(record: Record, named: Option<&Version>, identity: &Identity, current: &Version) -> Self {
        if let Err(foreign) = identity.check(&record, named.is_some(), |id| current.place(id).is_some()) {
            return Self::Foreign(foreign);
        }
        match named.map_or(Ok(()), |version| record.check(version)) {
            Ok(()) => Self::Admitted { row: Row::new(record), is_version_known: named.is_some() },
            Err(cause) => Self::Faulty(cause),
        }
    }
}
