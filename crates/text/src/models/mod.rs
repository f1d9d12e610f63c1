//! Models that run in this process.

mod encoder;
mod fetch;

pub use fetch::{ENGLISH, ENTAILMENT, MULTILINGUAL, agent};

use crate::Outage;
use candle_core::{IndexOp, Module};
use candle_nn::Linear;
use encoder::{Config, Encoder, Weights};
use fetch::{Kind, POOLING_FILE};
use std::collections::BTreeMap;
use std::path::Path;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{Tokenizer, TruncationParams};

/// BERT has 512 positions, and RoBERTa spends two of them.
const MOST_TOKENS: usize = 510;
/// Bounds the memory of one forward pass.
const TOKENS_IN_A_BATCH: usize = 512;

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
    tokenizer
        .with_padding(None)
        .with_truncation(Some(TruncationParams { max_length: MOST_TOKENS, ..Default::default() }))?;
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

/// How a sentence model makes one vector of its tokens' vectors.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Pooling {
    Mean,
    FirstToken,
    Max,
}

impl Pooling {
    /// From the file in which sentence-transformers says so. Its default is the mean.
    fn read(folder: &Path) -> Result<Self, Failure> {
        let Ok(json) = std::fs::read(folder.join(POOLING_FILE)) else { return Ok(Self::Mean) };
        let settings: BTreeMap<String, serde_json::Value> = serde_json::from_slice(&json)?;
        let switched_on = settings.iter().filter(|(_, value)| value.as_bool() == Some(true));
        let mut modes: Vec<_> = switched_on.filter_map(|(name, _)| name.strip_prefix("pooling_mode_")).collect();
        modes.extend(settings.get("pooling_mode").and_then(|mode| mode.as_str()));
        match modes[..] {
            [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Self::Mean),
            ["cls" | "cls_token"] => Ok(Self::FirstToken),
            ["max" | "max_tokens"] => Ok(Self::Max),
            _ => Err(format!("it pools by {}, and askfew knows mean, cls and max", modes.join(" and ")).into()),
        }
    }
}

pub struct Embedder {
    encoder: Encoder,
    tokenizer: Tokenizer,
    pooling: Pooling,
}

impl Embedder {
    pub fn load(name: &str, study: &Path) -> Result<Self, Outage> {
        let load = |folder: &Path| -> Result<_, Failure> {
            let (config, weights, tokenizer) = read(folder)?;
            Ok(Self { encoder: Encoder::new(&config, &weights)?, tokenizer, pooling: Pooling::read(folder)? })
        };
        load(&fetch::folder(name, study, Kind::Embedder)?).map_err(outage)
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Outage> {
        let embed = || -> Result<_, Failure> {
            let encoded = texts.iter().map(|text| self.tokenizer.encode(*text, true)).collect::<Result<Vec<_>, _>>()?;
            let mut order: Vec<_> = (0..texts.len()).collect();
            order.sort_by_key(|&at| encoded[at].len());
            let same_length = order.chunk_by(|&a, &b| encoded[a].len() == encoded[b].len());
            let batches =
                same_length.flat_map(|all| all.chunks((TOKENS_IN_A_BATCH / encoded[all[0]].len().max(1)).max(1)));
            let mut vectors = vec![Vec::new(); texts.len()];
            for batch in batches {
                let states = self.encoder.forward(&batch.iter().map(|&at| &encoded[at]).collect::<Vec<_>>())?;
                let pooled = match self.pooling {
                    Pooling::Mean => states.mean(1)?,
                    Pooling::FirstToken => states.i((.., 0))?,
                    Pooling::Max => states.max(1)?,
                };
                batch.iter().zip(pooled.to_vec2()?).for_each(|(&at, vector)| vectors[at] = vector);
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
        load(&fetch::folder(name, study, Kind::Classifier)?).map_err(outage)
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

#[cfg(test)]
#[test]
fn a_model_is_pooled_as_its_file_says() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(Pooling::read(folder.path()).unwrap(), Pooling::Mean);
    std::fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    let read = |json: &str| {
        std::fs::write(folder.path().join(POOLING_FILE), json).unwrap();
        Pooling::read(folder.path()).ok()
    };
    let first_token = r#"{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false, "include_prompt": true}"#;
    assert_eq!(read(first_token), Some(Pooling::FirstToken));
    assert_eq!(read(r#"{"pooling_mode_lasttoken": true}"#), None);
}
