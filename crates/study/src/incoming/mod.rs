//! What `import` finds in a file: records, however an endpoint wrapped them, and columns to join.

mod json;
mod tables;

use crate::error::{Error, InFile, Result};
use crate::notice::Notice;
use crate::record::Record;
use crate::survey::Survey;
use crate::table::{self, MAX_FILE_BYTES};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;
use zip::ZipArchive;

const CHUNK_BYTES: usize = 1 << 18;
/// A host's "download all" is a zip of DataPipe's zips. Nothing real goes deeper than one more.
const MAX_ZIP_NESTING: usize = 3;

pub enum Incoming {
    Record(IncomingRecord),
    Attribute(Attribute),
    /// A record, or a file in a zip, that cannot be read. The others still can.
    Unreadable(Error),
    /// A file that holds neither records nor anything to join, and why.
    PassedOver(Error),
    Notice(Notice),
}

pub struct IncomingRecord {
    /// The file and the place in it, for messages.
    pub place: String,
    pub json: Vec<u8>,
    /// Whether the tool that stored the record calls it a preview or a test.
    pub is_preview: bool,
}

impl IncomingRecord {
    pub fn parse(&self) -> std::result::Result<Record, String> {
        let record = Record::parse(&self.json)?;
        Ok(Record { preview: record.preview || self.is_preview, ..record })
    }
}

/// One cell of an outside table, for the interviews whose variable `key` is `id`.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    pub key: String,
    pub id: String,
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Join {
    /// The variable to join on.
    pub key: Option<String>,
    /// The table's column for that variable, if it has another name.
    pub key_column: Option<String>,
    /// The columns to keep. All of an outside table if empty, and none of a table of records.
    pub columns: Vec<String>,
}

/// Hands `take` all that the file holds, in order. `name` is only for messages.
pub fn read(
    file: impl Read + Seek,
    name: &Path,
    survey: &Survey,
    join: &Join,
    take: &mut dyn FnMut(Incoming) -> Result<()>,
) -> Result<()> {
    Reader { survey, join, take }.file(file, name, 0)
}

/// Whether a file in a folder or a zip is the operating system's own.
pub fn is_hidden(name: &str) -> bool {
    name.split(['/', '\\']).any(|part| (part.starts_with('.') && part != "." && part != "..") || part == "__MACOSX")
}

struct Reader<'a> {
    survey: &'a Survey,
    join: &'a Join,
    take: &'a mut dyn FnMut(Incoming) -> Result<()>,
}

impl Reader<'_> {
    fn file(&mut self, mut file: impl Read + Seek, name: &Path, zip_nesting: usize) -> Result<()> {
        let mut start = Vec::new();
        file.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut start).in_file(name)?;
        if start.starts_with(b"PK") && zip_nesting < MAX_ZIP_NESTING {
            if let Some(zip) = ZipArchive::new(&mut file).ok().filter(table::is_archive) {
                return self.archive(zip, name, zip_nesting);
            }
            file.seek(std::io::SeekFrom::Start(start.len() as u64)).in_file(name)?;
        }
        let is_json = is_json(&encoding_rs::UTF_8.decode(&start).0);
        let whole = start.as_slice().chain(file);
        if is_json {
            let text = DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(whole);
            return self.json(BufReader::with_capacity(CHUNK_BYTES, text), name);
        }
        self.table(&read_within_limit(whole, name)?, name)
    }

    fn archive(&mut self, mut zip: ZipArchive<impl Read + Seek>, name: &Path, zip_nesting: usize) -> Result<()> {
        for index in 0..zip.len() {
            let outcome = zip.by_index(index).in_file(name).and_then(|entry| {
                let inner = String::from_utf8_lossy(entry.name_raw()).into_owned();
                if entry.is_dir() || is_hidden(&inner) {
                    return Ok(());
                }
                let inner = name.join(inner.trim_start_matches('/'));
                if entry.size() > MAX_FILE_BYTES {
                    return Err(table::too_large(&inner));
                }
                self.file(Cursor::new(read_within_limit(entry, &inner)?), &inner, zip_nesting + 1)
            });
            if let Err(error) = outcome {
                (self.take)(Incoming::Unreadable(error))?;
            }
        }
        Ok(())
    }

    fn json(&mut self, mut text: impl BufRead, name: &Path) -> Result<()> {
        let mut scanner = json::Scanner::default();
        let mut count = 0;
        let mut last_line = 0;
        let mut is_empty = true;
        let mut pass_on = |found: json::Found| {
            count += 1;
            // An array often stands on one line.
            let shares_line = std::mem::replace(&mut last_line, found.line) == found.line;
            let place = if shares_line { format!("record {count}") } else { format!("line {}", found.line) };
            (self.take)(incoming(found, name, &place, false))
        };
        loop {
            let chunk = text.fill_buf().in_file(name)?;
            if chunk.is_empty() {
                break;
            }
            is_empty = is_empty && chunk.iter().all(|byte| b"[] \t\r\n".contains(byte));
            scanner.feed(chunk).into_iter().try_for_each(&mut pass_on)?;
            let length = chunk.len();
            text.consume(length);
        }
        scanner.finish().into_iter().try_for_each(&mut pass_on)?;
        if count == 0 && !is_empty {
            (self.take)(Incoming::PassedOver(Error::file(name, "this JSON holds no askfew record")))?;
        }
        Ok(())
    }
}

fn incoming(found: json::Found, name: &Path, place: &str, is_preview: bool) -> Incoming {
    match found.json {
        Ok(json) => {
            Incoming::Record(IncomingRecord { place: format!("{}, {place}", name.display()), json, is_preview })
        }
        Err(cause) => Incoming::Unreadable(Error::place(name, place, cause)),
    }
}

/// JSON starts with a bracket. If its first line is cut, a later line is a whole record.
fn is_json(start: &str) -> bool {
    let is_record_line =
        |line: &str| line.starts_with('{') && line.trim_end().ends_with('}') && json::mentions_record(line.as_bytes());
    let mut characters = start.chars().filter(|character| !character.is_whitespace());
    match characters.next() {
        None | Some('{') => true,
        // A table's first heading may be in brackets too.
        Some('[') if characters.next().is_none_or(|second| "{[]\"".contains(second)) => true,
        _ => start.lines().any(is_record_line),
    }
}

fn read_within_limit(file: impl Read, name: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).in_file(name)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(table::too_large(name)) } else { Ok(bytes) }
}
