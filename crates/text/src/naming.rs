//! Picking the topics that cover a set of answers, as a coder draws up a code frame.
//!
//! The candidates are the answers' own noun phrases. A greedy set cover takes the one that adds most, again and
//! again, until none adds more than one answer's worth. So a theme is defined by its name, and each answer in
//! it was matched against that name.

use crate::bank::{Bank, Subject};
use crate::draft::Worded;
use crate::language::statements::list_entries;
use crate::language::topic::noun_phrases;
use crate::matching::{CLEAR_MATCH, Evidence, Match, cosine};
use crate::{Outage, Pipeline};
use askfew_study::crowd::{Item, Origin, State};
use std::collections::{BTreeMap, HashMap, HashSet};

/// Bounds the work. The commonest phrases are kept.
const MOST_CANDIDATES: usize = 1200;
/// A word that is a noun phrase less often than this mostly describes other things.
const LEAST_SHARE_AS_NOUN: f32 = 0.3;
/// A phrase gives way to a longer one that makes up this share of its uses: "rail" to "light rail".
const SHARE_OF_LONGER_PHRASE: f32 = 0.6;
/// A word is incidental, and no subject, if the statements that have it are on average less like it than this.
const LEAST_MEAN_COSINE: f32 = 0.47;
/// A statement that lacks a topic's words is close to it if their cosine passes the threshold by this.
const CLOSE_MARGIN: f32 = 0.13;
/// Two topics as alike as this would divide one subject between them.
const RIVAL_ALLOWANCE: f32 = 0.1;
/// A phrase as like a name as this is taken for it.
const SYNONYM_ALLOWANCE: f32 = 0.13;
/// A statement leaves one topic for another only if the match is stronger by this.
const CLEARLY_STRONGER: f32 = 0.2;
/// What a topic must add, in answers.
const LEAST_GAIN: f32 = 1.3;
/// A topic that only ever comes up beside others is kept if it comes up this often.
const FEWEST_ANSWERS_OF_A_SIDE_ISSUE: usize = 5;
/// The worth of an answer that has a theme already, and names this topic too.
const WORTH_OF_A_FURTHER_MENTION: f32 = 0.34;
/// The worth of an answer that names a narrower topic, such as "Gun laws" for "Guns".
const WORTH_OF_A_NARROWER_TOPIC: f32 = 0.5;

/// A theme's name.
pub(crate) struct Name {
    pub text: String,
    /// The candidates that it beat, and that mean nearly the same. Whoever names one of them means this theme.
    pub synonyms: Vec<String>,
}

/// A topic or a statement, with the answer that it is in.
struct Part<'a> {
    answer: usize,
    subject: &'a Subject,
}

/// The parts that match one candidate.
type Supporters = Vec<(usize, Match)>;

/// What the topics chosen so far have covered.
struct Cover {
    /// For each part, the strength of its best match.
    strengths: Vec<f32>,
    has_theme: Vec<bool>,
}

impl Cover {
    fn takes(&self, part: usize, found: &Match) -> bool {
        found.strength() >= self.strengths[part] + CLEARLY_STRONGER
    }

    /// The worth of the answers that a topic would add, and the same weighted by how well they match.
    fn gain(&self, supporters: &Supporters, parts: &[Part]) -> Gain {
        let mut by_answer = BTreeMap::<usize, Gain>::new();
        for (part, found) in supporters.iter().filter(|(part, found)| self.takes(*part, found)) {
            let Part { answer, subject } = parts[*part];
            let answers = match &found.evidence {
                Evidence::Meaning if self.has_theme[answer] => 0.0,
                _ if self.has_theme[answer] => WORTH_OF_A_FURTHER_MENTION,
                Evidence::Names(_) if subject.is_topic => WORTH_OF_A_NARROWER_TOPIC,
                _ => 1.0,
            };
            let best = by_answer.entry(answer).or_default();
            best.answers = best.answers.max(answers);
            best.weighted = best.weighted.max(answers * found.strength().powi(2));
        }
        let add =
            |sum: Gain, one: Gain| Gain { answers: sum.answers + one.answers, weighted: sum.weighted + one.weighted };
        by_answer.into_values().fold(Gain::default(), add)
    }

    fn add(&mut self, supporters: &Supporters, parts: &[Part]) {
        for (part, found) in supporters {
            self.strengths[*part] = self.strengths[*part].max(found.strength());
            self.has_theme[parts[*part].answer] = true;
        }
    }
}

#[derive(Default, Clone, Copy)]
struct Gain {
    answers: f32,
    weighted: f32,
}

impl Pipeline {
    /// Topics to add to `settled`, the largest first.
    pub(crate) fn name_themes(&self, answers: &[Worded], settled: &Bank) -> Result<Vec<Name>, Outage> {
        let mut parts = Vec::new();
        for (answer, worded) in answers.iter().enumerate() {
            parts.extend(worded.topics.iter().chain(&worded.statements).map(|subject| Part { answer, subject }));
        }
        let candidates = self.candidates(&parts)?;
        let mut supporters = vec![Supporters::new(); candidates.entries.len()];
        let mut cover = Cover { strengths: vec![0.0; parts.len()], has_theme: vec![false; answers.len()] };
        for (index, part) in parts.iter().enumerate() {
            for found in self.matching_topics(part.subject, &candidates) {
                supporters[found.place].push((index, found));
            }
            let best = self.matching_topics(part.subject, settled).into_iter().next();
            cover.add(&Vec::from_iter(best.map(|found| (index, found))), &parts);
        }
        let subject = |place: usize| &*candidates.entries[place].subject;
        let close = self.readers.thresholds().same_subject + CLOSE_MARGIN;
        let mut open: Vec<_> = (0..supporters.len()).filter(|&place| is_coherent(&supporters[place], close)).collect();
        open.retain(|&place| cover.gain(&supporters[place], &parts).answers >= LEAST_GAIN);
        open.retain(|&place| self.matching_topics(subject(place), settled).is_empty());

        let has_settled_theme = cover.has_theme.clone();
        let mut chosen = Vec::new();
        loop {
            let gains = open.iter().map(|&place| (place, cover.gain(&supporters[place], &parts)));
            let worthwhile: Vec<_> = gains.filter(|(_, gain)| gain.answers >= LEAST_GAIN).collect();
            let Some(&(best, _)) = worthwhile.iter().rev().max_by(|a, b| a.1.weighted.total_cmp(&b.1.weighted)) else {
                break;
            };
            cover.add(&supporters[best], &parts);
            chosen.push(best);
            open = worthwhile.iter().map(|&(place, _)| place).collect();
            open.retain(|&place| place != best && !self.are_rivals(subject(place), subject(best)));
        }
        prune(&mut chosen, &supporters, &parts, &has_settled_theme);
        let mut names: Vec<_> =
            chosen.iter().map(|&place| Name { text: subject(place).text.clone(), synonyms: Vec::new() }).collect();
        // Someone who names a topic outright has it matched by the stricter rule for topics.
        let is_named_outright =
            |place: usize| parts.iter().any(|part| part.subject.is_topic && part.subject.text == subject(place).text);
        for place in (0..supporters.len()).filter(|place| !chosen.contains(place) && !is_named_outright(*place)) {
            // A single word has many senses, so it gets no allowance.
            let allowance = if subject(place).phrase.content().len() > 1 { SYNONYM_ALLOWANCE } else { 0.0 };
            let least = self.readers.thresholds().same_topic - allowance;
            let cosines = chosen.iter().map(|&name| cosine(subject(place), subject(name)).unwrap_or(0.0));
            let nearest = cosines.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((index, _)) = nearest.filter(|&(index, cosine)| {
                cosine >= least && !subject(place).phrase.opposes(&subject(chosen[index]).phrase)
            }) {
                names[index].synonyms.push(subject(place).text.clone());
            }
        }
        Ok(names)
    }

    fn are_rivals(&self, a: &Subject, b: &Subject) -> bool {
        let holds = |long: &Subject, short: &Subject| short.phrase.apart(&long.phrase).is_empty();
        let Some(cosine) = cosine(a, b) else {
            return holds(a, b) || holds(b, a);
        };
        let threshold = self.readers.thresholds();
        let is_nested = (holds(a, b) || holds(b, a)) && cosine >= threshold.same_subject;
        (is_nested || cosine >= threshold.same_topic - RIVAL_ALLOWANCE) && !a.phrase.opposes(&b.phrase)
    }

    /// The noun phrases that could name a theme, as a bank to match against.
    fn candidates(&self, parts: &[Part]) -> Result<Bank, Outage> {
        let mut uses = HashMap::<String, f32>::new();
        let mut phrases = BTreeMap::<String, Vec<Subject>>::new();
        for Part { subject, .. } in parts {
            for key in subject.phrase.runs().map(|(key, _)| key).collect::<HashSet<_>>() {
                *uses.entry(key).or_default() += 1.0;
            }
            let mut texts = noun_phrases(&subject.text, subject.phrase.lexicon);
            texts.extend(subject.is_topic.then(|| subject.text.clone()));
            texts.sort();
            texts.dedup();
            for found in texts.iter().map(|text| self.subject(text)).filter(|found| self.may_name_a_theme(found)) {
                phrases.entry(found.phrase.key()).or_default().push(found);
            }
        }
        let used = |key: &str| uses.get(key).copied().unwrap_or(0.0);
        phrases.retain(|key, found| found.len() as f32 >= LEAST_SHARE_AS_NOUN * used(key));
        let mut outgrown = HashSet::new();
        for (key, found) in phrases.iter().filter(|(key, _)| used(key) > 1.0) {
            let shorter = found[0].phrase.runs().map(|(shorter, _)| shorter).filter(|shorter| shorter != key);
            outgrown.extend(shorter.filter(|shorter| used(key) >= SHARE_OF_LONGER_PHRASE * used(shorter)));
        }
        let mut kept: Vec<_> = phrases.into_iter().filter(|(key, _)| !outgrown.contains(key)).collect();
        kept.sort_by(|a, b| used(&b.0).total_cmp(&used(&a.0)));
        let mut subjects: Vec<_> =
            kept.iter().take(MOST_CANDIDATES).map(|(_, found)| commonest(found).clone()).collect();
        self.embed(&mut subjects)?;
        let mut bank = Bank::default();
        for subject in subjects {
            bank.add(Item::new(&subject.text, State::Pending, Origin::Respondent), subject);
        }
        Ok(bank)
    }

    fn may_name_a_theme(&self, found: &Subject) -> bool {
        let own: Vec<_> = found.phrase.content().iter().filter(|word| !self.is_question_word(word)).collect();
        // Vague words can make a topic between them, as in "cost of living".
        let is_compound = own.len() > 1 && found.text.split(' ').count() > found.phrase.content().len();
        // "Law and order" is one subject, but a longer phrase with "and" is mostly two.
        let is_pair = found.phrase.content().len() > 2 && list_entries(&found.text, found.phrase.lexicon).len() > 1;
        found.is_topic && !is_pair && (is_compound || own.iter().any(|word| found.phrase.lexicon.names_something(word)))
    }
}

/// The way that a phrase is most often written.
fn commonest(forms: &[Subject]) -> &Subject {
    let mut counts = HashMap::<&str, usize>::new();
    forms.iter().for_each(|form| *counts.entry(&form.text).or_default() += 1);
    forms.iter().rev().max_by_key(|form| counts[form.text.as_str()]).expect("a phrase was found at least once")
}

/// Whether a phrase is a subject in its own right: the answers that have its words are mostly about it, and it is
/// not one person's turn of phrase that others happen to resemble.
fn is_coherent(supporters: &Supporters, close_cosine: f32) -> bool {
    let naming = supporters.iter().filter(|(_, found)| found.evidence != Evidence::Meaning);
    let cosines: Vec<_> = naming.map(|(_, found)| found.cosine).collect();
    let close = supporters
        .iter()
        .filter(|(_, found)| found.evidence != Evidence::Meaning || found.cosine >= close_cosine)
        .count();
    !cosines.is_empty() && close >= 2 && cosines.iter().sum::<f32>() / cosines.len() as f32 >= LEAST_MEAN_COSINE
}

/// Drops, from the smallest up, each small topic whose answers have other themes. The cover took it before those.
fn prune(chosen: &mut Vec<usize>, supporters: &[Supporters], parts: &[Part], has_settled_theme: &[bool]) {
    let answers_of =
        |place: usize| -> HashSet<_> { supporters[place].iter().map(|&(part, _)| parts[part].answer).collect() };
    let mut themes_of: Vec<usize> = has_settled_theme.iter().map(|&has| usize::from(has)).collect();
    chosen.iter().flat_map(|&place| answers_of(place)).for_each(|answer| themes_of[answer] += 1);
    for index in (0..chosen.len()).rev() {
        let answers = answers_of(chosen[index]);
        let only_here = answers.iter().filter(|&&answer| themes_of[answer] == 1).count();
        let naming = supporters[chosen[index]].iter().filter(|(_, found)| found.strength() >= CLEAR_MATCH).count();
        if only_here < 2 && naming < FEWEST_ANSWERS_OF_A_SIDE_ISSUE {
            answers.iter().for_each(|&answer| themes_of[answer] -= 1);
            chosen.remove(index);
        }
    }
}
