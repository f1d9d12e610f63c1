//! What `import` finds in a file: records, however an endpoint wrapped them, and columns to join.

use crate::error::{Error, InFile, Result, listed, quoted};
use crate::record::Record;
use crate::survey::Survey;
use crate::table::{Column, Table};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

pub enum Incoming {
    /// Where it stands in the file, and its JSON.
    Record(String, Vec<u8>),
    Attribute(Attribute),
}

/// One cell of an outside table, for the interviews whose variable `key` is `id`.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    pub key: String,
    pub id: String,
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Join<'a> {
    /// The variable to join on, and the table's column for it if that has another name.
    pub key: Option<&'a str>,
    pub key_column: Option<&'a str>,
    /// The columns to keep. All of an outside table if empty, and none of a table of records.
    pub columns: &'a [String],
}

type Take<'a> = &'a mut dyn FnMut(Incoming) -> Result<()>;

pub fn read(path: &Path, survey: &Survey, join: Join, take: Take) -> Result<()> {
    let file = std::fs::File::open(path).in_file(path)?;
    let mut text = BufReader::with_capacity(
        1 << 16,
        DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file),
    );
    let start = text.fill_buf().in_file(path)?.trim_ascii_start();
    match start {
        [] => Ok(()),
        [b'{', ..] if start.split(|&byte| byte == b'\n').next().is_some_and(|line| line.trim_ascii().len() > 1) => {
            lines(text, path, take)
        }
        [b'{' | b'[', ..] => {
            let values = serde_json::Deserializer::from_reader(text.take(crate::table::MAX_FILE_BYTES)).into_iter();
            let (values, mut found) = (values.collect::<serde_json::Result<Vec<Value>>>().in_file(path)?, Vec::new());
            values.iter().for_each(|value| nested(value, &mut found));
            if found.is_empty() && values != [Value::Array(Vec::new())] {
                return Err(Error::file(path, "this JSON holds no askfew record"));
            }
            found
                .into_iter()
                .enumerate()
                .try_for_each(|(index, json)| take(Incoming::Record(format!("record {}", index + 1), json)))
        }
        _ => table(&Table::read(path)?, survey, join, take),
    }
}

fn lines(text: impl BufRead, path: &Path, take: Take) -> Result<()> {
    for (index, line) in text.split(b'\n').enumerate() {
        let (line, mut found) = (line.in_file(path)?, Vec::new());
        // Our own records start this way, and need no search.
        if !line.starts_with(b"{\"format\"") {
            serde_json::from_slice(&line).iter().for_each(|value| nested(value, &mut found));
        }
        if found.is_empty() && !line.trim_ascii().is_empty() {
            found.push(line);
        }
        found.into_iter().try_for_each(|json| take(Incoming::Record(format!("line {}", index + 1), json)))?;
    }
    Ok(())
}

/// Collects records at any depth, including those stored as text.
fn nested(value: &Value, found: &mut Vec<Vec<u8>>) {
    match value {
        Value::Object(fields) if fields.contains_key("log") && fields.contains_key("key") => {
            found.push(value.to_string().into())
        }
        Value::Object(fields) => fields.values().for_each(|value| nested(value, found)),
        Value::Array(values) => values.iter().for_each(|value| nested(value, found)),
        Value::String(text) if looks_like_record(text) => {
            serde_json::from_str(text).iter().for_each(|value| nested(value, found))
        }
        _ => {}
    }
}

fn looks_like_record(text: &str) -> bool {
    text.starts_with(['{', '[']) && text.contains("\"log\"") && text.contains("\"key\"")
}

fn table(table: &Table, survey: &Survey, join: Join, take: Take) -> Result<()> {
    let part = |number: usize| {
        table.column(&format!("askfew_{number}")).or_else(|| table.column(&format!("__js_askfew_{number}")))
    };
    let mut parts: Vec<_> = (1..).map_while(part).collect();
    if parts.is_empty() {
        parts.extend(
            table.columns.iter().find(|column| column.levels.iter().any(|level| looks_like_record(&level.text))),
        );
    }
    let find = |name: &str| {
        let names = || listed(table.columns.iter().map(|column| &column.name));
        table
            .column(name)
            .ok_or_else(|| Error::file(&table.path, format!("there is no column {}; it has {}", quoted(name), names())))
    };
    let chosen: Vec<_> = join.columns.iter().map(|name| find(name)).collect::<Result<_>>()?;
    if parts.is_empty() {
        if chosen.is_empty() && ["interview_id", "version", "finished"].iter().all(|name| table.column(name).is_some())
        {
            return Err(Error::file(&table.path, "this is an export; name the columns that you added with --columns"));
        }
        let mut keys = ["interview_id"].into_iter().chain(survey.participant_id.as_deref());
        let key = join.key.or_else(|| keys.find(|key| table.column(key).is_some())).unwrap_or("interview_id");
        if key != "interview_id"
            && !survey.url_parameters.iter().any(|name| name == key)
            && !survey.fixed().any(|question| question.id == key)
        {
            return Err(Error::Refused(format!(
                "{} is not in the records; --key takes interview_id, a URL parameter or a fixed question",
                quoted(key)
            )));
        }
        let ids = find(join.key_column.unwrap_or(key)).map_err(|error| {
            Error::Refused(format!("{error}. The file holds no records, so name what to join on with --key"))
        })?;
        let others = table.columns.iter().filter(|column| column.id != ids.id);
        return outside(table, key, ids, &if chosen.is_empty() { others.collect() } else { chosen }, take);
    }
    for row in 0..table.rows.len() {
        let json: String = parts.iter().map(|part| &*part.cell(row).text).collect();
        let mut found = Vec::new();
        nested(&Value::String(json.clone()), &mut found);
        if found.is_empty() && !json.is_empty() {
            found.push(json.into());
        }
        for json in found {
            if let Ok(record) = Record::parse(&json) {
                attributes(row, "interview_id", &record.id, &chosen, take)?;
            }
            take(Incoming::Record(format!("row {}", table.rows[row]), json))?;
        }
    }
    Ok(())
}

fn outside(table: &Table, key: &str, ids: &Column, columns: &[&Column], take: Take) -> Result<()> {
    let mut first = vec![None; ids.levels.len()];
    let rows = || (0..table.rows.len()).filter(|&row| ids.cells[row] != 0);
    for row in rows() {
        let earlier = *first[ids.cells[row] as usize].get_or_insert(row);
        if columns.iter().any(|column| column.cells[row] != column.cells[earlier]) {
            return Err(table.fault(
                row,
                ids,
                format!(
                    "{} is also in row {}, with other values; keep one",
                    quoted(&ids.cell(row).text),
                    table.rows[earlier]
                ),
            ));
        }
    }
    rows().try_for_each(|row| attributes(row, key, &ids.cell(row).text, columns, take))
}

fn attributes(row: usize, key: &str, id: &str, columns: &[&Column], take: Take) -> Result<()> {
    for column in columns {
        let cell = column.cell(row);
        let value = match cell.number {
            _ if matches!(&*cell.text, "NA" | "NaN" | "." | "#N/A") => String::new(),
            Some(number) => column.label(number).map_or_else(
                || if cell.text.contains(['.', ',']) { number.to_string() } else { cell.text.to_string() },
                String::from,
            ),
            None => cell.text.replace('\0', ""),
        };
        take(Incoming::Attribute(Attribute { key: key.into(), id: id.into(), name: column.id.clone(), value }))?;
    }
    Ok(())
}
