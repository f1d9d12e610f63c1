//! Whether a wording is already in the bank.

use super::Outage;
use super::language::claim;
use super::language::topic::Phrase;
use super::readers::Readers;
use askfew_study::survey::Mode;

const NEAREST: usize = 5;
/// Words that share a stem are one topic at a lower cosine than others.
const STEM_ALLOWANCE: f32 = 0.15;
/// Single words are less alike than the phrases that hold them.
const LEFTOVER_ALLOWANCE: f32 = 0.15;
/// Claims further apart than this are not worth the entailment model's time.
const CLAIM_COSINE: f32 = 0.7;
/// The odds of entailment at which claims merge.
const ODDS: f32 = 9.0;
/// Where the words differ, the model takes "fines" for "fees" at lower odds than these.
const REWORDED_ODDS: f32 = 100.0;

/// The closest items with their cosines, best first. Without embeddings, closeness is shared letters.
pub fn nearest(readers: &Readers, text: &str, bank: &[&str]) -> Result<Vec<(usize, Option<f32>)>, Outage> {
    let cosines = if bank.is_empty() { None } else { readers.likeness(text, bank)? };
    let closeness = |at: usize| match &cosines {
        Some(cosines) => f64::from(cosines[at]),
        None => strsim::sorensen_dice(&text.to_lowercase(), &bank[at].to_lowercase()),
    };
    let mut order: Vec<_> = (0..bank.len()).map(|at| (at, closeness(at))).collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(order.iter().take(NEAREST).map(|&(at, _)| (at, cosines.as_ref().map(|cosines| cosines[at]))).collect())
}

/// The item that says the same, and how that is known.
pub fn twin(readers: &Readers, mode: Mode, wording: &str, bank: &[&str]) -> Result<Option<(usize, String)>, Outage> {
    match mode {
        _ if bank.is_empty() => Ok(None),
        Mode::Topic => same_topic(readers, wording, bank),
        Mode::Claim => same_claim(readers, wording, bank),
    }
}

/// Shared words inflate a model's score, so what differs must be alike too: "cost" and "price" are, and
/// "medical" and "recreational" are not.
fn leftovers_agree(readers: &Readers, a: &Phrase, b: &Phrase) -> Result<bool, Outage> {
    let Some((a, b)) = a.leftovers(b) else { return Ok(true) };
    Ok(readers.likeness(&a, &[&b])?.is_some_and(|cosines| cosines[0] >= readers.threshold() - LEFTOVER_ALLOWANCE))
}

fn same_topic(readers: &Readers, wording: &str, bank: &[&str]) -> Result<Option<(usize, String)>, Outage> {
    let (own, others): (_, Vec<_>) = (Phrase::new(wording), bank.iter().map(|text| Phrase::new(text)).collect());
    let is_word = |word: &str| readers.pieces(word).map(|pieces| pieces == 1);
    let find =
        |alike: &dyn Fn(&Phrase) -> bool| others.iter().position(|other| alike(other) && !own.contradicts(other));
    if let Some(at) = find(&|other| own.reads_as(other)) {
        return Ok(Some((at, "it has the same words".into())));
    }
    if let Some(at) = find(&|other| own.misspells(other, &is_word)) {
        return Ok(Some((at, "only the spelling differs".into())));
    }
    for (at, cosine) in nearest(readers, wording, bank)? {
        let allowance = if own.shares_stems(&others[at]) { STEM_ALLOWANCE } else { 0.0 };
        let Some(cosine) = cosine.filter(|&cosine| cosine >= readers.threshold() - allowance) else { continue };
        if leftovers_agree(readers, &own, &others[at])? && !own.contradicts(&others[at]) {
            return Ok(Some((at, format!("it means the same (cosine {cosine:.2})"))));
        }
    }
    Ok(None)
}

fn same_claim(readers: &Readers, wording: &str, bank: &[&str]) -> Result<Option<(usize, String)>, Outage> {
    if let Some(at) = bank.iter().position(|other| claim::reads_as(wording, other)) {
        return Ok(Some((at, "it has the same words".into())));
    }
    for (at, cosine) in nearest(readers, wording, bank)? {
        let near = cosine.is_none_or(|cosine| cosine >= CLAIM_COSINE);
        let odds = if Phrase::new(wording).shares_stems(&Phrase::new(bank[at])) { ODDS } else { REWORDED_ODDS };
        if near && !claim::differ(wording, bank[at]) && readers.equivalent(wording, bank[at], odds)? {
            return Ok(Some((at, "each follows from the other".into())));
        }
    }
    Ok(None)
}
