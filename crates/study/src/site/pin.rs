//! The PIN of a kiosk's staff screen. A kiosk checks it with no network, so its page must hold a digest, and anyone
//! who downloads the page can try PINs against that. Length and a slow digest put the search out of reach.

use askfew_engine::id_of;

/// With `ROUNDS`, trying every PIN takes 2 × 10²⁰ hashes.
pub const SAFE_LENGTH: usize = 16;
/// An old tablet does these in about a second. The page is told the number.
pub const ROUNDS: u32 = 20_000;

/// A PIN of the safe length, from a random number.
pub fn from_random(random: u64) -> String {
    format!("{:0SAFE_LENGTH$}", random % 10u64.pow(SAFE_LENGTH as u32))
}

/// The study's id is the salt. www/kiosk/lock.js does the same.
pub fn digest(pin: &str, study_id: &str) -> String {
    (0..ROUNDS).fold(study_id.into(), |digest, _| id_of(&format!("{digest}{pin}")))
}
