//! Finding, splitting and removing the entries of survey.toml, and keeping true what refers to them.

use crate::editing::{Document, Path};
use crate::failure::{Failure, Result};
use crate::json::{Json, Object};
use askfew_study::error::quoted;
use askfew_study::notice::{Notice, Subject};
use askfew_study::survey::{Question, Text};

pub(super) const BLOCKS: [&str; 3] = ["before", "question", "after"];

impl Document {
    pub(super) fn places(&self, list: &Path) -> Vec<Path> {
        (0..self.len(list)).map(|place| list.join(place)).collect()
    }

    pub(super) fn entries(&self) -> Vec<Path> {
        BLOCKS.iter().flat_map(|block| self.places(&Path::of(block))).collect()
    }

    pub(super) fn text_at(&self, table: &Path, key: &str) -> Option<&str> {
        self.item(table)?.get(key)?.as_str()
    }

    /// The table in a list that has this id.
    pub(super) fn find(&self, list: &Path, id: &str) -> Option<Path> {
        let tables = self.item(list)?;
        let has_id = |&place: &usize| tables.get(place).and_then(|table| table.get("id")?.as_str()) == Some(id);
        Some(list.join((0..self.len(list)).find(has_id)?))
    }

    pub(super) fn entry(&self, id: &str) -> Result<Path> {
        let found = BLOCKS.iter().find_map(|block| self.find(&Path::of(block), id));
        found.ok_or_else(|| Failure::bad_request(format!("The survey has no question {}.", quoted(id))))
    }

    /// A list that is left empty is removed. Says whether it lost anything.
    pub(super) fn retain(&mut self, list: &Path, keep: impl Fn(&Json) -> bool) -> Result<bool> {
        let old = self.get(list);
        let kept: Json = old.items().iter().filter(|item| keep(item)).cloned().collect();
        let has_lost = kept.items().len() < old.items().len();
        if has_lost {
            self.set(list, if kept.items().is_empty() { Json::Null } else { kept })?;
        }
        Ok(has_lost)
    }

    pub(super) fn include(&mut self, list: &Path, item: Json) -> Result<()> {
        if self.get(list).items().contains(&item) { Ok(()) } else { self.push(list, &item) }
    }

    /// Makes a grid's row a question of its own, just after the grid.
    pub(super) fn detach_row(&mut self, question: &Question) -> Result<()> {
        let Some(grid) = &question.grid else { return Ok(()) };
        let path = self.entry(&grid.id)?;
        let Json::Object(mut entry) = self.get(&path) else { return Ok(()) };
        entry.retain(|key, _| !["rows", "type", "same_screen"].contains(&key.as_str()));
        entry.insert("id".into(), question.id.as_str().into());
        entry.insert("text".into(), joined(&grid.text, &question.text));
        entry.extend(question.pilot.column.as_deref().map(|column| ("column".into(), column.into())));
        self.insert(&path.next(), &Json::Object(entry))?;
        self.remove_question(question)
    }

    /// A grid goes with its last row.
    pub(super) fn remove_question(&mut self, question: &Question) -> Result<()> {
        let entry = self.entry(question.grid.as_ref().map_or(&question.id, |grid| &grid.id))?;
        let rows = entry.join("rows");
        match self.find(&rows, &question.id).filter(|_| self.len(&rows) > 1) {
            Some(row) => self.remove(&row),
            None => self.remove(&entry),
        }
    }

    /// Gives an entry its own copy of the options that it shares.
    pub(super) fn unshare_options(&mut self, entry: &Path) -> Result<()> {
        let Some(shared) = self.text_at(entry, "options").map(|name| Path::of("options").join(name)) else {
            return Ok(());
        };
        let Json::Object(settings) = self.get(&shared) else { return Ok(()) };
        let has_own_opt_outs = self.item(&entry.join("opt_outs")).is_some();
        for (key, value) in settings {
            let own = entry.join(key.as_str());
            if key == "missing" {
                value.items().iter().try_for_each(|item| self.include(&own, item.clone()))?;
            } else if self.item(&own).is_none() && !(key == "opt_out_codes" && has_own_opt_outs) {
                self.set(&own, value)?;
            }
        }
        self.remove(&entry.join("options"))
    }

    /// None takes the covariate away.
    pub(super) fn set_covariate(&mut self, id: &str, usage: Option<&str>) -> Result<()> {
        let list = Path::of("covariate");
        match (self.find(&list, id), usage) {
            (Some(path), None) => self.remove(&path),
            (Some(path), Some(usage)) => self.set(&path.join("use"), usage),
            (None, Some(usage)) => {
                self.push(&list, &Json::Object(Object::from([("id".into(), id.into()), ("use".into(), usage.into())])))
            }
            (None, None) => Ok(()),
        }
    }

    /// For a question that can no longer be added up. A scale that is left with none goes too.
    pub(super) fn remove_from_scales(&mut self, id: &str, notices: &mut Vec<Notice>) -> Result<()> {
        for scale in self.places(&Path::of("scale")).into_iter().rev() {
            let lists = [scale.join("questions"), scale.join("reversed")];
            for list in &lists {
                if self.retain(list, |member| member.text() != Some(id))? {
                    let name = self.text_at(&scale, "id").unwrap_or_default();
                    notices.push(Notice::warning(
                        Subject::questions([id]),
                        format!("{id} is no longer part of the scale {name}."),
                    ));
                }
            }
            if lists.iter().all(|list| self.len(list) == 0) {
                self.remove(&scale)?;
            }
        }
        Ok(())
    }

    /// Follows changes of code, each from old to new, in a table's own settings. Codes not among `offered` go.
    pub(super) fn recode_settings(&mut self, table: &Path, changes: &[(f64, f64)], offered: &[f64]) -> Result<()> {
        let nets = match self.get(&table.join("nets")) {
            Json::Object(nets) => nets.keys().map(|name| table.join("nets").join(name.as_str())).collect(),
            _ => Vec::new(),
        };
        for list in ["other", "anchored", "expect"].map(|key| table.join(key)).into_iter().chain(nets) {
            self.retain(&list, |code| matches!(code, Json::Number(code) if offered.contains(code)))?;
            self.set(&list, recoded(self.get(&list), changes))?;
        }
        Ok(())
    }

    /// The same in every condition that tests the question.
    pub(super) fn recode_conditions(&mut self, id: &str, changes: &[(f64, f64)]) -> Result<()> {
        for entry in self.entries() {
            self.recode_condition(&entry.join("show_if"), false, id, changes)?;
            let is_own = self.text_at(&entry, "id") == Some(id);
            self.recode_condition(&entry.join("screen_out_if"), is_own, id, changes)?;
        }
        let quotas = self.places(&Path::of("quota"));
        quotas.iter().try_for_each(|quota| self.recode_condition(&quota.join("when"), false, id, changes))
    }

    fn recode_condition(&mut self, path: &Path, is_default: bool, id: &str, changes: &[(f64, f64)]) -> Result<()> {
        if self.item(path).is_none() {
            return Ok(());
        }
        for part in [self.places(&path.join("all")), self.places(&path.join("any"))].concat() {
            self.recode_condition(&part, is_default, id, changes)?;
        }
        let has = |key: &str| self.item(&path.join(key)).is_some();
        if !self.text_at(path, "question").map_or(is_default && !has("parameter"), |tested| tested == id) {
            return Ok(());
        } else if has("at_least") || has("at_most") {
            let cause = format!("A condition tests a range of the answers to {id}. Change that condition first.");
            return Err(Failure::bad_request(cause));
        }
        ["is", "is_not"]
            .iter()
            .try_for_each(|&key| self.set(&path.join(key), recoded(self.get(&path.join(key)), changes)))
    }
}

fn recoded(json: Json, changes: &[(f64, f64)]) -> Json {
    match json {
        Json::List(items) => items.into_iter().map(|item| recoded(item, changes)).collect(),
        Json::Number(code) => changes.iter().find(|(old, _)| *old == code).map_or(code, |(_, new)| *new).into(),
        other => other,
    }
}

/// A grid's question and then its row's, in each language.
fn joined(grid: &Text, row: &Text) -> Json {
    let in_language = |text: &Text, tag: &str| match text {
        Text::Translated(texts) => texts.get(tag).cloned().unwrap_or_default(),
        Text::Plain(text) => text.clone(),
    };
    let whole = |tag: &str| Json::Text(format!("{} {}", in_language(grid, tag), in_language(row, tag)));
    match (grid, row) {
        (Text::Translated(texts), _) | (_, Text::Translated(texts)) => {
            Json::Object(texts.keys().map(|tag| (tag.clone(), whole(tag))).collect())
        }
        _ => whole(""),
    }
}
