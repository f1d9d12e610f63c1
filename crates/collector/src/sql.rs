//! What the store and the ledger both need to write SQL.

/// `($1, $2), ($3, $4)…`
pub(crate) fn placeholders(rows: usize, width: usize) -> String {
    let row = |row: usize| {
        format!("({})", (1..=width).map(|place| format!("${}", row * width + place)).collect::<Vec<_>>().join(","))
    };
    (0..rows).map(row).collect::<Vec<_>>().join(",")
}
