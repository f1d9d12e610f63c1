use askfew_study::error::printable;
use std::io::{self, Write};

/// Keeps control characters out of text on its way to a terminal. It passes on whole lines, so that no character is
/// split.
pub struct ForScreen<W> {
    out: W,
    unfinished_line: Vec<u8>,
}

impl<W: Write> ForScreen<W> {
    pub fn new(out: W) -> Self {
        Self { out, unfinished_line: Vec::new() }
    }
}

impl<W: Write> Write for ForScreen<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let end_of_lines = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |place| place + 1);
        let (lines, rest) = bytes.split_at(end_of_lines);
        if !lines.is_empty() {
            self.unfinished_line.extend_from_slice(lines);
            self.flush()?;
        }
        self.unfinished_line.extend_from_slice(rest);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let text = printable(&String::from_utf8_lossy(&self.unfinished_line));
        self.unfinished_line.clear();
        self.out.write_all(text.as_bytes())
    }
}
