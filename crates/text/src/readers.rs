//! The models that a study's settings ask for, here or on a server, behind one set of questions.

use crate::Outage;
use crate::chat::{Allowance, Client};
use crate::models::{Classifier, ENGLISH, ENTAILMENT, Embedder, MULTILINGUAL};
use askfew_study::survey::{Crowd, Mode, Pipeline};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

const MOST_REMEMBERED: usize = 30_000;
/// The chance of an insult or a threat above which a text is abuse.
const ABUSIVE_CHANCE: f32 = 0.6;
/// Holding costs the researcher a key press, and a miss reaches respondents, so the bar is low.
const DOUBTFUL_CHANCE: f32 = 0.2;

/// An embedding, of unit length.
#[derive(Clone)]
pub struct Vector(Arc<[f32]>);

impl Vector {
    fn new(values: &[f32]) -> Self {
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Self(values.iter().map(|value| value / length).collect())
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        // Separate sums let the compiler use vector instructions.
        const LANES: usize = 16;
        let (own, own_rest) = self.0.as_chunks::<LANES>();
        let (others, other_rest) = other.0.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for (a, b) in own.iter().zip(others) {
            (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
        }
        sums.iter().sum::<f32>() + own_rest.iter().zip(other_rest).map(|(a, b)| a * b).sum::<f32>()
    }
}

/// Cosines, which belong to one embedding model.
#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    /// Two topics are one.
    pub same_topic: f32,
    /// A statement is about a topic whose words it lacks.
    pub same_subject: f32,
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

    /// Goes on by words alone if the embedding model could not be had, and says why.
    pub fn without_failed_embedder(self) -> (Self, Option<Outage>) {
        match self.embedder {
            Ok(_) => (self, None),
            Err(outage) => (Self { embedder: Ok(None), ..self }, Some(outage)),
        }
    }

    pub fn thresholds(&self) -> Thresholds {
        // Some models put even unrelated texts at 0.8, so an unknown one is trusted only with near repeats.
        let unknown = Thresholds { same_topic: 0.9, same_subject: 0.9 };
        let usual = match self.settings.embeddings.as_str() {
            _ if self.settings.embedding_model.is_some() => unknown,
            "english" | ENGLISH => Thresholds { same_topic: 0.75, same_subject: 0.45 },
            "multilingual" | MULTILINGUAL => Thresholds { same_topic: 0.85, same_subject: 0.62 },
            _ => unknown,
        };
        Thresholds {
            same_topic: self.settings.similarity.unwrap_or(usual.same_topic),
            same_subject: self.settings.theme_similarity.unwrap_or(usual.same_subject),
        }
    }

    pub fn pieces(&self, word: &str) -> Option<usize> {
        Some(self.embedder.as_ref().ok()?.as_ref()?.pieces(word))
    }

    /// Unit vectors, or none if embeddings are turned off.
    pub fn embed(&self, texts: &[&str]) -> Result<Option<Vec<Vector>>, Outage> {
        let remote = self.client.as_ref().zip(self.settings.embedding_model.as_deref());
        let local = self.embedder.as_ref().map_err(Outage::clone)?;
        let mut vectors: HashMap<_, _> = texts.iter().map(|&text| (text, self.vectors.get(text))).collect();
        let mut missing: Vec<_> = vectors.iter().filter(|(_, known)| known.is_none()).map(|(&text, _)| text).collect();
        missing.sort_unstable();
        let found = match (remote, local) {
            (Some((client, model)), _) => client.embed(model, &missing)?,
            (None, Some(embedder)) => embedder.embed(&missing)?,
            (None, None) => return Ok(None),
        };
        for (text, values) in missing.into_iter().zip(found) {
            vectors.insert(text, Some(self.vectors.keep(text, Vector::new(&values))));
        }
        Ok(texts.iter().map(|text| vectors[text].clone()).collect())
    }

    /// The cosine of one text with each of the others.
    pub fn likeness(&self, text: &str, others: &[&str]) -> Result<Option<Vec<f32>>, Outage> {
        let vectors = self.embed(&[&[text], others].concat())?;
        Ok(vectors.map(|vectors| vectors[1..].iter().map(|other| vectors[0].cosine(other)).collect()))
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
        Ok(if worst(&|label| matches!(label, "insult" | "threat")) > ABUSIVE_CHANCE {
            Tone::Abusive
        } else if worst(&|label| !harmless(label)) > DOUBTFUL_CHANCE {
            Tone::Doubtful
        } else {
            Tone::Civil
        })
    }

    /// Whether each claim follows from the other, at these odds. Without a model to say so, they do not.
    pub fn equivalent(&self, a: &str, b: &str, least_odds: f32) -> Result<bool, Outage> {
        let Some(classifier) = self.entailment.as_ref().map_err(Outage::clone)? else { return Ok(false) };
        let follows = |premise: &str, conclusion: &str| -> Result<bool, Outage> {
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
