//! The columns or questions that the user asked for.

use crate::error::{Error, Result, quoted};
use crate::table::words;
use std::path::Path;

/// Each item is a name, a pattern such as `Q2_*`, or a run such as `Q5:Q9`.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Everything, if this is empty.
    pub take: Vec<String>,
    pub leave: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    Leave,
    /// Taken if it looks like a question.
    Consider,
    /// Asked for by its own name, so taken whatever it looks like.
    Take,
}

impl Selection {
    /// `names` has the names that each column or question goes by.
    pub(super) fn wishes(&self, names: &[Vec<&str>], file: &Path) -> Result<Vec<Wish>> {
        let mut wishes = vec![if self.take.is_empty() { Wish::Consider } else { Wish::Leave }; names.len()];
        for item in &self.take {
            let wish = if named(item, names).is_empty() { Wish::Consider } else { Wish::Take };
            for place in find(item, names, file)? {
                if wishes[place] != Wish::Take {
                    wishes[place] = wish;
                }
            }
        }
        for item in &self.leave {
            find(item, names, file)?.into_iter().for_each(|place| wishes[place] = Wish::Leave);
        }
        Ok(wishes)
    }
}

fn matching(names: &[Vec<&str>], is_match: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..names.len()).filter(|&place| names[place].iter().any(|name| is_match(name))).collect()
}

fn named(item: &str, names: &[Vec<&str>]) -> Vec<usize> {
    let exact = matching(names, |name| name == item.trim());
    if exact.is_empty() { matching(names, |name| words::folded(name) == words::folded(item)) } else { exact }
}

fn find(item: &str, names: &[Vec<&str>], file: &Path) -> Result<Vec<usize>> {
    let mut found = named(item, names);
    if let (true, Some((first, last))) = (found.is_empty(), item.split_once(':'))
        && let (Some(&first), Some(&last)) = (named(first, names).first(), named(last, names).last())
    {
        found = (first.min(last)..=first.max(last)).collect();
    }
    if found.is_empty() && item.contains('*') {
        let parts: Vec<_> = item.trim().split('*').map(regex::escape).collect();
        if let Ok(pattern) = regex::Regex::new(&format!("(?is)^{}$", parts.join(".*"))) {
            found = matching(names, |name| pattern.is_match(name));
        }
    }
    if found.is_empty() {
        let cause = format!(
            "nothing here is named {}; give a name, a pattern such as Q2_*, or a run such as Q5:Q9",
            quoted(item)
        );
        return Err(Error::file(file, cause));
    }
    Ok(found)
}
