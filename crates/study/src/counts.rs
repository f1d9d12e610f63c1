//! Which of the stored interviews count, and how many were left out for each reason.

use crate::page::counted;

/// Why an interview does or does not count. The first that applies is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    OtherStudy,
    /// On the exclusion list.
    Excluded,
    Preview,
    /// Played from a table. It counts only until there is a real one.
    Replayed,
    /// The study lacks the version that it names, so nothing says what its answers meant.
    UnknownVersion,
    Real,
}

/// What an interview's standing depends on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Marks {
    pub other_study: bool,
    pub excluded: bool,
    pub preview: bool,
    pub replayed: bool,
    pub unknown_version: bool,
}

impl Marks {
    pub fn standing(self) -> Standing {
        match self {
            Self { other_study: true, .. } => Standing::OtherStudy,
            Self { excluded: true, .. } => Standing::Excluded,
            Self { preview: true, .. } => Standing::Preview,
            Self { replayed: true, .. } => Standing::Replayed,
            Self { unknown_version: true, .. } => Standing::UnknownVersion,
            _ => Standing::Real,
        }
    }
}

/// The interviews to keep besides those that count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Keep {
    pub previews: bool,
    /// An export shows them, with a flag.
    pub unknown_versions: bool,
}

impl Keep {
    pub fn keeps(self, standing: Standing, has_real_interviews: bool) -> bool {
        match standing {
            Standing::OtherStudy | Standing::Excluded => false,
            Standing::Preview => self.previews,
            Standing::Replayed => !has_real_interviews,
            Standing::UnknownVersion => self.unknown_versions,
            Standing::Real => true,
        }
    }
}

/// Every command that reads the interviews prints this, and so does the report.
#[derive(Debug, Clone, Default)]
pub struct Counts {
    pub kept: usize,
    /// Of those kept, the number that arrived after the study closed.
    pub late: usize,
    /// Of those kept, the number that were played from a table.
    pub kept_replayed: usize,
    pub previews: usize,
    pub excluded: usize,
    pub replayed: usize,
    pub unknown_versions: usize,
    pub other_studies: usize,
    /// Ids on the exclusion list that match no interview.
    pub unmatched: usize,
}

impl Counts {
    pub fn leave_out(&mut self, standing: Standing, interviews: usize) {
        match standing {
            Standing::OtherStudy => self.other_studies += interviews,
            Standing::Excluded => self.excluded += interviews,
            Standing::Preview => self.previews += interviews,
            Standing::Replayed => self.replayed += interviews,
            Standing::UnknownVersion => self.unknown_versions += interviews,
            Standing::Real => {}
        }
    }
}

/// "3 late" for each count above zero.
fn phrases<const N: usize>(counts: [(usize, &str); N]) -> Vec<String> {
    counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect()
}

impl std::fmt::Display for Counts {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", counted(self.kept, "interview"))?;
        let among = phrases([
            (self.kept_replayed, "replayed from a table"),
            (self.late, "late, having arrived after the study closed"),
        ]);
        if !among.is_empty() {
            write!(out, " ({})", among.join("; "))?;
        }
        let mut left_out = phrases([
            (self.other_studies, "of another study"),
            (self.unknown_versions, "of an unknown version"),
            (self.replayed, "replayed from a table"),
        ]);
        left_out.push(counted(self.previews, "preview"));
        write!(out, ", after leaving out {} and {} on the exclusion list", left_out.join(", "), self.excluded)?;
        if self.unmatched > 0 {
            write!(out, " (no interview matches {} on it)", counted(self.unmatched, "id"))?;
        }
        Ok(())
    }
}
