//! A dataset from files of records, for a study that has no database.

use super::{Arrival, DatasetBuilder, Project};
use crate::counts::Keep;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::incoming::{self, Incoming, Join};
use crate::notice::{Notice, Subject};
use indexmap::IndexSet;
use std::io::Cursor;
use std::path::Path;

impl Project {
    /// Takes each file's name, its bytes in any form that `import` takes, and how to join it if it is a table. Records
    /// count as arriving in their order.
    pub fn dataset(&self, files: &[(&str, &[u8], &Join)], keep: Keep) -> Result<(Dataset, Vec<Notice>)> {
        let mut arrivals = Vec::new();
        let mut attributes = Vec::new();
        let mut faults = Vec::new();
        for &(name, bytes, join) in files {
            let fault = |cause: String| Notice::warning(Subject::Study, cause);
            incoming::read(Cursor::new(bytes), Path::new(name), &self.survey, join, &mut |item| {
                match item {
                    Incoming::Record(found) => match found.parse() {
                        Ok(record) => arrivals.push(Arrival { record, received: arrivals.len() as i64, late: false }),
                        Err(cause) => faults.push(fault(format!("{}: {cause}", found.place))),
                    },
                    Incoming::Attribute(attribute) => attributes.push(attribute),
                    Incoming::Unreadable(error) | Incoming::PassedOver(error) => faults.push(fault(error.to_string())),
                    Incoming::Notice(notice) => faults.push(notice),
                }
                Ok(())
            })?;
        }
        let oldest_first: IndexSet<_> = arrivals.iter().map(|arrival| &arrival.record.version).collect();
        let named: Vec<_> = oldest_first.into_iter().rev().cloned().collect();
        let mut builder = DatasetBuilder::new(self, &named)?;
        builder.add(arrivals);
        attributes.into_iter().for_each(|attribute| builder.join(attribute));
        let (dataset, mut notices) = builder.finish(keep);
        notices.extend(faults);
        Ok((dataset, notices))
    }
}
