//! Models that run in this process.

mod encoder;
mod fetch;

pub use fetch::agent;

use super::Outage;
use candle_core::{IndexOp, Module};
use candle_nn::Linear;
use encoder::{Config, Encoder, Weights};
use std::path::Path;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{Tokenizer, TruncationParams};

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn outage(error: Failure) -> Outage {
    Outage::Model(error.to_string().lines().next().unwrap_or_default().into())
}

fn tokenizer(folder: &Path) -> Result<Tokenizer, Failure> {
    let mut tokenizer = if folder.join("tokenizer.json").exists() {
        Tokenizer::from_file(folder.join("tokenizer.json"))?
    } else {
        let mut tokenizer = Tokenizer::new(WordPiece::from_file(&folder.join("vocab.txt").to_string_lossy()).build()?);
        let special =
            |token: &str| tokenizer.token_to_id(token).map(|id| (token.into(), id)).ok_or("vocab.txt is not BERT's");
        let (marks, uncased) = (BertProcessing::new(special("[SEP]")?, special("[CLS]")?), special("The").is_err());
        tokenizer.with_normalizer(Some(BertNormalizer::new(true, true, None, uncased)))?;
        tokenizer.with_pre_tokenizer(Some(BertPreTokenizer)).with_post_processor(Some(marks));
        tokenizer
    };
    tokenizer.with_padding(None).with_truncation(Some(TruncationParams { max_length: 510, ..Default::default() }))?;
    Ok(tokenizer)
}

fn read(folder: &Path) -> Result<(Config, Weights, Tokenizer), Failure> {
    let config = std::fs::read(folder.join("config.json")).map_err(|_| "its folder has no config.json")?;
    let config: Config = serde_json::from_slice(&config).map_err(|_| "it is not a BERT or RoBERTa model")?;
    if !["bert", "roberta", "xlm-roberta"].contains(&config.model_type.as_str()) {
        return Err("it is not a BERT or RoBERTa model".into());
    }
    Ok((config, Weights::read(&folder.join("model.safetensors"))?, tokenizer(folder)?))
}

/// A sentence model with mean pooling.
pub struct Embedder {
    encoder: Encoder,
    tokenizer: Tokenizer,
}

impl Embedder {
    pub fn load(name: &str, study: &Path) -> Result<Self, Outage> {
        let (config, weights, tokenizer) = read(&fetch::folder(name, study)?).map_err(outage)?;
        Ok(Self { encoder: Encoder::new(&config, &weights).map_err(|error| outage(error.into()))?, tokenizer })
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Outage> {
        let embed = || -> Result<_, Failure> {
            let encoded = texts.iter().map(|text| self.tokenizer.encode(*text, true)).collect::<Result<Vec<_>, _>>()?;
            let (mut order, mut vectors): (Vec<_>, _) = ((0..texts.len()).collect(), vec![Vec::new(); texts.len()]);
            order.sort_by_key(|&at| encoded[at].len());
            for batch in order.chunk_by(|&a, &b| encoded[a].len() == encoded[b].len()) {
                let states = self.encoder.forward(&batch.iter().map(|&at| &encoded[at]).collect::<Vec<_>>())?;
                batch.iter().zip(states.mean(1)?.to_vec2()?).for_each(|(&at, vector)| vectors[at] = vector);
            }
            Ok(vectors)
        };
        embed().map_err(outage)
    }

    /// The number of tokens in a word. The vocabulary serves as a dictionary: a common word is one.
    pub fn pieces(&self, word: &str) -> usize {
        self.tokenizer.encode(word, false).map_or(usize::MAX, |encoded| encoded.len())
    }
}

/// A classifier of a text, or of a pair of texts.
pub struct Classifier {
    encoder: Encoder,
    tokenizer: Tokenizer,
    pool: Linear,
    head: Linear,
    labels: Vec<String>,
}

impl Classifier {
    pub fn load(name: &str, study: &Path) -> Result<Self, Outage> {
        let load = |folder: &Path| -> Result<_, Failure> {
            let (config, weights, tokenizer) = read(folder)?;
            let bert = config.model_type == "bert";
            Ok(Self {
                encoder: Encoder::new(&config, &weights)?,
                tokenizer,
                pool: weights.linear(if bert { "pooler.dense" } else { "classifier.dense" })?,
                head: weights.linear(if bert { "classifier" } else { "classifier.out_proj" })?,
                labels: config.id2label.values().map(|label| label.to_lowercase()).collect(),
            })
        };
        load(&fetch::folder(name, study)?).map_err(outage)
    }

    /// Each label with its logit.
    pub fn logits<'a>(&self, input: impl Into<tokenizers::EncodeInput<'a>>) -> Result<Vec<(&str, f32)>, Outage> {
        let run = || -> Result<Vec<f32>, Failure> {
            let first = self.encoder.forward(&[&self.tokenizer.encode(input, true)?])?.i((.., 0))?.contiguous()?;
            Ok(self.head.forward(&self.pool.forward(&first)?.tanh()?)?.i(0)?.to_vec1()?)
        };
        Ok(self.labels.iter().map(String::as_str).zip(run().map_err(outage)?).collect())
    }
}
