//! Edits survey.toml by path. Whatever an edit does not touch keeps its comments and its layout.

use super::values::{has_heading, item_of, json_of, table_of, value_of};
use crate::failure::{Failure, Result};
use crate::json::Json;
use serde::{Deserialize, Serialize};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};
use ts_rs::TS;

/// No setting lies deeper, even in a condition.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Key {
    Place(usize),
    Name(String),
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<usize> for Key {
    fn from(place: usize) -> Self {
        Self::Place(place)
    }
}

/// The way from the top of survey.toml to a setting, such as `['question', 3, 'labels', 0]`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(type = "Array<string | number>")]
pub(crate) struct Path(pub Vec<Key>);

impl Path {
    pub fn of(name: &str) -> Self {
        Self(vec![name.into()])
    }

    pub fn join(&self, key: impl Into<Key>) -> Self {
        Self([&self.0[..], &[key.into()]].concat())
    }

    /// Its first key.
    pub fn block(&self) -> Option<&str> {
        names(&self.0).first().copied()
    }

    /// The place after this one in its list.
    pub fn next(mut self) -> Self {
        if let Some(Key::Place(place)) = self.0.last_mut() {
            *place += 1;
        }
        self
    }
}

/// `set` makes any tables on its way, and with null it removes. The paths of `insert` and `move` end in a place in a
/// list. `to` is the place that the item has afterwards, which may be in another block.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum Edit {
    Set { path: Path, value: Json },
    Remove { path: Path },
    Insert { path: Path, value: Json },
    Move { path: Path, to: Path },
}

pub(crate) struct Document {
    toml: DocumentMut,
    has_carriage_returns: bool,
}

fn no_such_place() -> Failure {
    Failure::bad_request("This edit names a place that the survey does not have.")
}

/// A place in a list stands as an empty name.
fn names(keys: &[Key]) -> Vec<&str> {
    keys.iter().map(|key| if let Key::Name(name) = key { name.as_str() } else { "" }).collect()
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        let not_toml = |_| Failure::new("BadSurvey", "The text of survey.toml has an error to mend first.");
        Ok(Self { toml: text.parse().map_err(not_toml)?, has_carriage_returns: text.contains("\r\n") })
    }

    pub fn json(&self) -> Json {
        json_of(self.toml.as_item())
    }

    pub fn text(&self) -> String {
        let text = self.toml.to_string();
        if self.has_carriage_returns { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }

    pub fn item(&self, path: &Path) -> Option<&Item> {
        path.0.iter().try_fold(self.toml.as_item(), |item, key| match key {
            Key::Name(name) => item.get(name),
            Key::Place(place) => item.get(place),
        })
    }

    /// Null if there is no such setting.
    pub fn get(&self, path: &Path) -> Json {
        self.item(path).map_or(Json::Null, json_of)
    }

    pub fn len(&self, list: &Path) -> usize {
        self.item(list).and_then(length).unwrap_or(0)
    }

    pub fn apply(&mut self, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Set { path, value } => self.set(path, value.clone()),
            Edit::Remove { path } => self.remove(path),
            Edit::Insert { path, value } => self.insert(path, value),
            Edit::Move { path, to } => self.shift(path, to),
        }
    }

    pub fn set(&mut self, path: &Path, value: impl Into<Json>) -> Result<()> {
        let value = value.into();
        if value == Json::Null {
            return self.remove(path);
        }
        let (last, parent) = path.0.split_last().ok_or_else(no_such_place)?;
        if let Key::Place(place) = last
            && *place == self.len(&Path(parent.into()))
        {
            return self.insert(path, &value);
        }
        let is_new = self.item(path).is_none();
        let (item, is_inline) = self.reach(&path.0)?;
        let keys = names(&path.0);
        assign(item, &value, (!is_inline).then_some(&keys));
        if is_new {
            self.tidy(parent);
        }
        Ok(())
    }

    /// It is no fault if there is no such setting.
    pub fn remove(&mut self, path: &Path) -> Result<()> {
        if self.item(path).is_some() { self.take(path).map(drop) } else { Ok(()) }
    }

    pub fn insert(&mut self, path: &Path, value: &Json) -> Result<()> {
        let item =
            if let Json::Object(object) = value { Item::Table(table_of(object)) } else { value_of(value).into() };
        self.put(path, item)
    }

    pub fn push(&mut self, list: &Path, value: &Json) -> Result<()> {
        self.insert(&list.join(self.len(list)), value)
    }

    pub fn shift(&mut self, from: &Path, to: &Path) -> Result<()> {
        let item = self.take(from)?;
        self.put(to, item)
    }

    /// The item at a path, which is `Item::None` if it is new, and whether it stands inside a line.
    fn reach(&mut self, keys: &[Key]) -> Result<(&mut Item, bool)> {
        if keys.len() > MAX_DEPTH {
            return Err(no_such_place());
        }
        let mut item = self.toml.as_item_mut();
        let mut is_inline = false;
        for (depth, key) in keys.iter().enumerate() {
            if item.is_none() && !is_inline && has_heading(&names(&keys[..depth])) {
                let mut table = Table::new();
                table.set_implicit(true);
                *item = Item::Table(table);
            } else if item.is_none() {
                *item = InlineTable::new().into();
            }
            is_inline = item.is_value();
            item = match key {
                Key::Name(name) => item.get_mut(name),
                Key::Place(place) => item.get_mut(place),
            }
            .ok_or_else(no_such_place)?;
        }
        Ok((item, is_inline))
    }

    /// The last value in braces carries the space before the brace, so a change of keys calls for fresh spacing.
    fn tidy(&mut self, keys: &[Key]) {
        if let Ok((Item::Value(Value::InlineTable(table)), _)) = self.reach(keys) {
            table.fmt();
        }
    }

    fn take(&mut self, path: &Path) -> Result<Item> {
        self.item(path).ok_or_else(no_such_place)?;
        let (last, parent) = path.0.split_last().ok_or_else(no_such_place)?;
        let taken = match (self.reach(parent)?.0, last) {
            (Item::ArrayOfTables(tables), Key::Place(place)) => Some(Item::Table(tables.remove(*place))),
            (Item::Value(Value::Array(list)), Key::Place(place)) => {
                let taken = list.remove(*place);
                respace(list);
                Some(Item::Value(taken))
            }
            (holder, Key::Name(name)) => holder.as_table_like_mut().and_then(|table| table.remove(name)),
            _ => None,
        };
        self.tidy(parent);
        taken.ok_or_else(no_such_place)
    }

    fn put(&mut self, path: &Path, item: Item) -> Result<()> {
        let Some((&Key::Place(place), parent)) = path.0.split_last() else { return Err(no_such_place()) };
        // A first fixed question reads best above the bank.
        let bank_start = self.item(&Path::of("question").join(0)).and_then(Item::as_table).and_then(Table::position);
        let usual_start = bank_start.filter(|_| names(parent) == ["before"]).map(|position| position - 1);
        let (list, is_inline) = self.reach(parent)?;
        if list.is_none() || list.as_array().is_some_and(Array::is_empty) {
            let is_headed = item.is_table_like() && !is_inline && has_heading(&names(parent));
            *list = if is_headed { ArrayOfTables::new().into() } else { Array::new().into() };
        }
        if length(list).is_none_or(|length| place > length) {
            return Err(no_such_place());
        }
        match list {
            Item::ArrayOfTables(tables) => {
                let mut table = item.into_table().map_err(|_| no_such_place())?;
                unplace(&mut table);
                // A table with no position follows the one before it.
                if place == 0 {
                    table.set_position(tables.get(0).map_or(usual_start, Table::position));
                }
                let mut all: Vec<_> = std::mem::take(tables).into_iter().collect();
                all.insert(place, table);
                *tables = all.into_iter().collect();
            }
            Item::Value(Value::Array(list)) => {
                let mut value = item.into_value().map_err(|_| no_such_place())?;
                let own_line = list.iter().find_map(|item| Some(prefix(item).rsplit_once('\n')?.1.to_string()));
                if !prefix(&value).contains('#') {
                    value = value.decorated(own_line.map_or(" ".into(), |indent| format!("\n{indent}")), "");
                }
                list.insert_formatted(place, value);
                respace(list);
            }
            _ => {}
        }
        Ok(())
    }
}

fn length(list: &Item) -> Option<usize> {
    list.as_array().map(Array::len).or_else(|| list.as_array_of_tables().map(ArrayOfTables::len))
}

fn prefix(value: &Value) -> &str {
    value.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}

/// Evens out the spaces of a list that stands on one line.
fn respace(list: &mut Array) {
    if !list.to_string().trim().contains('\n') {
        list.fmt();
    }
}

/// Forgets where a table and those under it stood in the file.
fn unplace(table: &mut Table) {
    table.set_position(None);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => unplace(inner),
            Item::ArrayOfTables(inner) => inner.iter_mut().for_each(unplace),
            _ => {}
        }
    }
}

/// Changes no more than differs. `keys` lead to the item, unless it stands inside a line.
fn assign(item: &mut Item, json: &Json, keys: Option<&[&str]>) {
    if json_of(item) == *json {
        return;
    }
    let inner_keys = keys.filter(|_| !item.is_value());
    let under = |key| inner_keys.map(|keys| [keys, &[key]].concat());
    match (json, &mut *item) {
        (Json::Object(object), Item::Table(table)) => {
            table.retain(|key, _| object.get(key).is_some_and(|json| *json != Json::Null));
            for (key, json) in object {
                assign(&mut table[key.as_str()], json, under(key).as_deref());
            }
            table.retain(|_, item| !item.is_none());
            table.set_implicit(table.is_implicit() && !table.is_empty());
        }
        (Json::List(items), list @ (Item::ArrayOfTables(_) | Item::Value(Value::Array(_))))
            if length(list) == Some(items.len())
                && items
                    .iter()
                    .all(|json| *json != Json::Null && (list.is_value() || matches!(json, Json::Object(_)))) =>
        {
            for (place, json) in items.iter().enumerate() {
                assign(&mut list[place], json, under("").as_deref());
            }
        }
        (_, Item::Value(old)) => {
            let mut value = value_of(json);
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        _ => *item = keys.map_or_else(|| value_of(json).into(), |keys| item_of(json, keys)),
    }
}
