//! The models that a study's settings ask for, here or on a server, behind one set of questions.

use super::Outage;
use super::chat::{Allowance, Client};
use super::models::{Classifier, Embedder};
use askfew_study::survey::{Crowd, Mode, Pipeline};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

const ENGLISH: &str = "sentence-transformers/all-MiniLM-L6-v2";
const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const ENTAILMENT: &str = "cross-encoder/nli-MiniLM2-L6-H768";
const MOST_REMEMBERED: usize = 30_000;

pub type Vector = Arc<[f32]>;

pub fn cosine(a: &Vector, b: &Vector) -> f32 {
    a.iter().zip(b.iter()).map(|(a, b)| a * b).sum()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Civil,
    /// Often only a sensitive subject, such as "Sexual assault".
    Doubtful,
    Abusive,
}

/// A model that the author turned off is `Ok(None)`.
type Loaded<T> = Result<Option<T>, Outage>;

/// What a model said of recent texts, since many people give the same answer.
struct Memory<T>(Mutex<HashMap<String, T>>);

impl<T: Clone> Memory<T> {
    fn get(&self, text: &str) -> Option<T> {
        self.0.lock().expect("no holder panics").get(text).cloned()
    }

    fn keep(&self, text: &str, value: T) -> T {
        let mut known = self.0.lock().expect("no holder panics");
        if known.len() > MOST_REMEMBERED {
            known.clear();
        }
        known.insert(text.into(), value.clone());
        value
    }
}

pub struct Readers {
    settings: Pipeline,
    pub client: Option<Client>,
    embedder: Loaded<Embedder>,
    toxicity: Loaded<Classifier>,
    entailment: Loaded<Classifier>,
    vectors: Memory<Vector>,
    tones: Memory<Tone>,
}

impl Readers {
    /// Fetches what is missing. A model that cannot be had becomes an outage of its filter.
    pub fn load(crowd: &Crowd, study: &Path, allowance: Allowance) -> Self {
        fn load<T>(name: &str, wanted: bool, read: impl Fn(&str) -> Result<T, Outage>) -> Loaded<T> {
            let named = |outage| Outage::Model(format!("the model {name} is not available: {outage}"));
            (wanted && name != "none").then(|| read(name).map_err(named)).transpose()
        }
        let settings = crowd.pipeline.clone();
        let (embeddings, entailment) = match settings.embeddings.as_str() {
            "english" => (ENGLISH, ENTAILMENT),
            "multilingual" => (MULTILINGUAL, "none"),
            "none" => ("none", "none"),
            other => (other, ENTAILMENT),
        };
        let classifier = |name: &str| Classifier::load(name, study);
        Self {
            client: settings.server.as_ref().map(|base| Client::new(base, &settings, allowance)),
            embedder: load(embeddings, settings.embedding_model.is_none(), |name| Embedder::load(name, study)),
            toxicity: load(&settings.toxicity, settings.moderation_model.is_none(), classifier),
            entailment: load(
                settings.entailment.as_deref().unwrap_or(entailment),
                crowd.mode == Mode::Claim,
                classifier,
            ),
            vectors: Memory(Mutex::default()),
            tones: Memory(Mutex::default()),
            settings,
        }
    }

    pub fn outages(&self) -> Vec<String> {
        let outages = [self.embedder.as_ref().err(), self.toxicity.as_ref().err(), self.entailment.as_ref().err()];
        outages.into_iter().flatten().map(Outage::to_string).collect()
    }

    /// The cosine at which two topics are one.
    pub fn threshold(&self) -> f32 {
        self.settings.similarity.unwrap_or(match self.settings.embeddings.as_str() {
            _ if self.settings.embedding_model.is_some() => 0.9,
            "english" | ENGLISH => 0.75,
            "multilingual" | MULTILINGUAL => 0.85,
            _ => 0.9,
        })
    }

    pub fn pieces(&self, word: &str) -> Option<usize> {
        Some(self.embedder.as_ref().ok()?.as_ref()?.pieces(word))
    }

    /// Unit vectors, or none if embeddings are turned off.
    pub fn embed(&self, texts: &[&str]) -> Result<Option<Vec<Vector>>, Outage> {
        let remote = self.client.as_ref().zip(self.settings.embedding_model.as_deref());
        let local = self.embedder.as_ref().map_err(Outage::clone)?;
        let mut vectors: Vec<_> = texts.iter().map(|text| self.vectors.get(text)).collect();
        let missing: Vec<_> = (0..texts.len()).filter(|&at| vectors[at].is_none()).collect();
        for batch in missing.chunks(128) {
            let inputs: Vec<_> = batch.iter().map(|&at| texts[at]).collect();
            let found = match (remote, local) {
                (Some((client, model)), _) => client.embed(model, &inputs)?,
                (None, Some(embedder)) => embedder.embed(&inputs)?,
                (None, None) => return Ok(None),
            };
            for (&at, vector) in batch.iter().zip(found) {
                let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-12);
                vectors[at] = Some(self.vectors.keep(texts[at], vector.iter().map(|x| x / length).collect()));
            }
        }
        Ok(vectors.into_iter().collect())
    }

    /// The cosine of one text with each of the others.
    pub fn likeness(&self, text: &str, others: &[&str]) -> Result<Option<Vec<f32>>, Outage> {
        let vectors = self.embed(&[&[text], others].concat())?;
        Ok(vectors.map(|vectors| vectors[1..].iter().map(|other| cosine(&vectors[0], other)).collect()))
    }

    pub fn tone(&self, text: &str) -> Result<Tone, Outage> {
        self.tones.get(text).map_or_else(|| Ok(self.tones.keep(text, self.read_tone(text)?)), Ok)
    }

    fn read_tone(&self, text: &str) -> Result<Tone, Outage> {
        if let Some((client, model)) = self.client.as_ref().zip(self.settings.moderation_model.as_deref()) {
            return Ok(if client.flags(model, text)? { Tone::Doubtful } else { Tone::Civil });
        }
        let Some(classifier) = self.toxicity.as_ref().map_err(Outage::clone)? else { return Ok(Tone::Civil) };
        let logits = classifier.logits(text)?;
        let harmless = |label: &str| label.starts_with("no") || matches!(label, "neutral" | "ok" | "label_0");
        let baseline = logits.iter().find(|(label, _)| harmless(label)).map_or(0.0, |&(_, logit)| logit);
        let worst = |counts: &dyn Fn(&str) -> bool| {
            let chances = logits
                .iter()
                .filter(|(label, _)| counts(label))
                .map(|(_, logit)| 1.0 / (1.0 + (baseline - logit).exp()));
            chances.fold(0.0, f32::max)
        };
        // Holding costs the researcher a key press, and a miss reaches respondents, so the bar is low.
        Ok(match () {
            _ if worst(&|label| matches!(label, "insult" | "threat")) > 0.6 => Tone::Abusive,
            _ if worst(&|label| !harmless(label)) > 0.2 => Tone::Doubtful,
            _ => Tone::Civil,
        })
    }

    /// Whether each claim follows from the other, at these odds. Without a model to say so, they do not.
    pub fn equivalent(&self, a: &str, b: &str, least_odds: f32) -> Result<bool, Outage> {
        let Some(classifier) = self.entailment.as_ref().map_err(Outage::clone)? else { return Ok(false) };
        let follows = |premise: &str, conclusion: &str| {
            let sentence = |claim: &str| format!("{}.", claim.trim_end_matches('.'));
            let logits = classifier.logits((sentence(premise), sentence(conclusion)))?;
            let odds = |entails: bool| {
                logits
                    .iter()
                    .filter(|(label, _)| (*label == "entailment") == entails)
                    .map(|(_, logit)| logit.exp())
                    .sum::<f32>()
            };
            Ok(odds(true) > least_odds * odds(false))
        };
        Ok(follows(a, b)? && follows(b, a)?)
    }
}
