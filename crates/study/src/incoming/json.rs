//! Finds records in JSON of any size and shape: lines, arrays, wrappers, or text inside a string.
//!
//! A parser would give up at the first fault. This only follows quotes and brackets, and cuts out each object
//! that has a record's keys, so a damaged record costs no other. It holds about one record at a time.

use crate::record::MAX_BYTES;
use std::collections::VecDeque;

/// Escapes can make a record several times longer when it is stored as a string, and indents can too.
const MAX_HELD_BYTES: usize = 8 * MAX_BYTES;
/// Deeper brackets are forgotten, from the outside in.
const MAX_DEPTH: usize = 256;
/// How many times over a record may have been put into a string.
const MAX_STRING_NESTING: usize = 4;

const CUT_SHORT: &str = "this record is cut short or damaged";
const NOT_A_RECORD: &str = "this is not a record";

#[derive(Debug, PartialEq)]
pub(super) struct Found {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// The record, or why it cannot be read.
    pub json: Result<Vec<u8>, &'static str>,
}

/// A bracket that has not closed yet.
struct Open {
    closer: u8,
    offset: u64,
    line: usize,
    /// How many things had been found when it opened.
    found_before: usize,
    has_key: bool,
    has_log: bool,
    has_format: bool,
}

impl Open {
    fn is_record(&self) -> bool {
        self.has_key && self.has_log
    }

    fn looks_like_record(&self) -> bool {
        self.has_format || self.is_record()
    }
}

#[derive(Default)]
pub(super) struct Scanner {
    /// The latest bytes, and how many came before them.
    held: Vec<u8>,
    dropped: u64,
    line_breaks: usize,
    open: VecDeque<Open>,
    string_start: Option<u64>,
    is_escaped: bool,
    /// The string that ended last, which is a key if a colon follows.
    last_string: std::ops::Range<u64>,
    string_nesting: usize,
    /// A respondent may paste one record into another as an answer. So what is found inside an object waits
    /// here until that object proves to be no record.
    waiting: Vec<Found>,
    released: usize,
    last_fault_line: usize,
}

/// Everything in a short text, such as a cell.
pub(super) fn scan(text: &[u8]) -> Vec<Found> {
    scan_nested(text, 0)
}

fn scan_nested(text: &[u8], string_nesting: usize) -> Vec<Found> {
    let mut scanner = Scanner { string_nesting, ..Scanner::default() };
    let mut found = scanner.feed(text);
    found.extend(scanner.finish());
    found
}

pub(super) fn mentions_record(text: &[u8]) -> bool {
    let mentions = |key: &[u8]| text.windows(key.len()).any(|window| window == key);
    (mentions(b"\"log\"") && mentions(b"\"key\"")) || (mentions(b"\"log\\") && mentions(b"\"key\\"))
}

impl Scanner {
    /// Takes the next bytes, and returns what is now settled.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Found> {
        let start = self.dropped + self.held.len() as u64;
        self.held.extend_from_slice(bytes);
        for (offset, &byte) in (start..).zip(bytes) {
            match self.string_start {
                Some(_) if !matches!(byte, b'"' | b'\\' | b'\n') => self.is_escaped = false,
                Some(string_start) => self.in_string(byte, string_start..offset + 1),
                None => self.outside_string(byte, offset),
            }
        }
        self.release()
    }

    pub fn finish(mut self) -> Vec<Found> {
        self.abandon_open();
        self.waiting
    }

    fn line(&self) -> usize {
        self.line_breaks + 1
    }

    /// None if they are no longer held.
    fn bytes(&self, range: std::ops::Range<u64>) -> Option<&[u8]> {
        self.held.get(range.start.checked_sub(self.dropped)? as usize..(range.end - self.dropped) as usize)
    }

    fn in_string(&mut self, byte: u8, so_far: std::ops::Range<u64>) {
        let is_escaped = std::mem::take(&mut self.is_escaped);
        match byte {
            // JSON has no line breaks in its strings, so this line was cut.
            b'\n' => {
                self.abandon_open();
                self.line_breaks += 1;
            }
            _ if is_escaped => {}
            b'\\' => self.is_escaped = true,
            _ => {
                self.string_start = None;
                self.last_string = so_far;
                self.search_last_string();
            }
        }
    }

    fn outside_string(&mut self, byte: u8, offset: u64) {
        match byte {
            b'"' => self.string_start = Some(offset),
            b'\n' => self.line_breaks += 1,
            b'{' => self.open(b'}', offset),
            b'[' => self.open(b']', offset),
            b'}' | b']' => self.close(byte, offset),
            b':' => self.note_key(),
            b' ' | b'\t' | b'\r' | b',' => {}
            // A first line of plain words is a heading.
            _ if self.open.is_empty() && self.line() > 1 => self.fault(self.line(), NOT_A_RECORD),
            _ => {}
        }
    }

    fn open(&mut self, closer: u8, offset: u64) {
        if self.open.len() == MAX_DEPTH {
            self.forget_outermost();
        }
        self.open.push_back(Open {
            closer,
            offset,
            line: self.line(),
            found_before: self.released + self.waiting.len(),
            has_key: false,
            has_log: false,
            has_format: false,
        });
    }

    fn note_key(&mut self) {
        let key = self.bytes(self.last_string.clone()).unwrap_or_default();
        let is_key = key == b"\"key\"";
        let is_log = key == b"\"log\"";
        let is_format = key == b"\"format\"" || key == b"\"revision\"";
        if let Some(object) = self.open.back_mut() {
            object.has_key |= is_key;
            object.has_log |= is_log;
            object.has_format |= is_format;
        }
    }

    fn close(&mut self, closer: u8, offset: u64) {
        let Some(object) = self.open.pop_back() else { return self.fault(self.line(), CUT_SHORT) };
        let found_inside = self.released + self.waiting.len() - object.found_before;
        if object.closer != closer {
            self.fault(object.line, CUT_SHORT);
        } else if object.is_record() {
            self.waiting.truncate(self.waiting.len().saturating_sub(found_inside));
            let json = self.bytes(object.offset..offset + 1).map(Vec::from).ok_or("a record is at most 1 MB");
            self.waiting.push(Found { line: object.line, json });
        } else if found_inside == 0 && object.has_format && (object.has_key || object.has_log) {
            self.fault(object.line, CUT_SHORT);
        }
    }

    fn search_last_string(&mut self) {
        let Some(string) = self.bytes(self.last_string.clone()) else { return };
        let holds_json = matches!(string[1], b'{' | b'[') && mentions_record(string);
        if !holds_json || self.string_nesting == MAX_STRING_NESTING {
            return;
        }
        let line = self.line();
        match serde_json::from_slice::<String>(string) {
            Ok(text) => {
                let found = scan_nested(text.as_bytes(), self.string_nesting + 1);
                self.waiting.extend(found.into_iter().map(|found| Found { line, ..found }));
            }
            Err(_) => self.waiting.push(Found { line, json: Err(CUT_SHORT) }),
        }
    }

    /// A damaged line is named once, however many of its brackets fail to match.
    fn fault(&mut self, line: usize, cause: &'static str) {
        if std::mem::replace(&mut self.last_fault_line, line) != line {
            self.waiting.push(Found { line, json: Err(cause) });
        }
    }

    fn forget_outermost(&mut self) {
        if let Some(object) = self.open.pop_front().filter(Open::looks_like_record) {
            self.fault(object.line, CUT_SHORT);
        }
    }

    fn abandon_open(&mut self) {
        let was_in_string = self.string_start.take().is_some();
        let holds_record = self.open.iter().any(Open::looks_like_record);
        if !holds_record && (was_in_string || !self.open.is_empty()) {
            let line = if was_in_string { None } else { self.open.back().map(|object| object.line) };
            self.fault(line.unwrap_or(self.line()), CUT_SHORT);
        }
        while !self.open.is_empty() {
            self.forget_outermost();
        }
    }

    /// Lets go of the bytes and the finds that no open object can still claim.
    fn release(&mut self) -> Vec<Found> {
        let end = self.dropped + self.held.len() as u64;
        let is_in_reach = |offset: u64| end - offset <= MAX_HELD_BYTES as u64;
        let outermost = self.open.iter().find(|object| object.closer == b'}' && is_in_reach(object.offset));
        let strings = self.string_start.into_iter().chain([self.last_string.start]);
        let needed = strings.chain(outermost.map(|object| object.offset)).filter(|&offset| is_in_reach(offset)).min();
        let unneeded = needed.unwrap_or(end).saturating_sub(self.dropped);
        let settled = outermost.map_or(self.waiting.len(), |object| object.found_before.saturating_sub(self.released));
        self.held.drain(..unneeded as usize);
        self.dropped += unneeded;
        self.released += settled;
        self.waiting.drain(..settled).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn record(number: usize) -> String {
        format!(r#"{{"format":1,"key":"{number}","log":[{{"answer":"a \"}}\" \\"}}]}}"#)
    }

    fn records_in(text: &str, chunk: usize) -> Vec<String> {
        let mut scanner = Scanner::default();
        let mut found: Vec<_> = text.as_bytes().chunks(chunk).flat_map(|bytes| scanner.feed(bytes)).collect();
        found.extend(scanner.finish());
        found.into_iter().flat_map(|found| found.json).map(|json| String::from_utf8(json).unwrap()).collect()
    }

    proptest! {
        #[test]
        fn a_line_that_is_cut_anywhere_costs_no_other(start in 0..60usize, end in 0..60usize, chunk in 1..200usize) {
            let whole = record(1);
            let cut = &whole[start.min(end).min(whole.len())..start.max(end).min(whole.len())];
            let found = records_in(&format!("{cut}\n{}\n{cut}\n{}\n", record(2), record(3)), chunk);
            prop_assert!(found.contains(&record(2)) && found.contains(&record(3)), "{cut}");
        }

        #[test]
        fn nothing_panics(text in r#"([\[\]{}",:\\\n]|"key"|"log"|"format"|a){0,60}"#, chunk in 1..9usize) {
            prop_assert_eq!(records_in(&text, chunk), records_in(&text, 1000));
        }
    }

    #[test]
    fn a_record_pasted_into_an_answer_stays_text() {
        let outer = serde_json::json!({ "answers": [record(1)], "key": "2", "log": [] }).to_string();
        assert_eq!(records_in(&outer, 7), [outer]);
    }

    #[test]
    fn a_long_array_is_never_held_whole() {
        let mut scanner = Scanner::default();
        let mut found = scanner.feed(b"{\"rows\": [").len();
        let many = (record(1) + ",").repeat(1000);
        for _ in 0..400 {
            found += scanner.feed(many.as_bytes()).len();
            assert!(scanner.held.len() <= MAX_HELD_BYTES);
        }
        assert_eq!(found, 400_000);
    }
}
