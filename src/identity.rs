use sha2::{Digest, Sha256};

/// The public id of the interview with this secret key. Knowing the id does not let anyone write to it.
pub fn id_of(key: &str) -> String {
    hex(&Sha256::digest(key.as_bytes())[..16])
}

/// Lower-case hexadecimal, as keys, ids and versions are written.
pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| b"0123456789abcdef"[digit as usize] as char)
        .collect()
}
