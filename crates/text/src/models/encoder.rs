//! The forward pass of BERT and RoBERTa, which differ here only in where positions start.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{LayerNorm, Linear};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

#[derive(Deserialize)]
pub struct Config {
    pub model_type: String,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f64,
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
}

/// Tensors by name, without the prefixes and old spellings that checkpoints vary in.
pub struct Weights(HashMap<String, Tensor>);

impl Weights {
    pub fn read(path: &Path) -> Result<Self> {
        let plain = |(name, tensor): (String, Tensor)| {
            let name = name.trim_start_matches("bert.").trim_start_matches("roberta.");
            (name.replace(".gamma", ".weight").replace(".beta", ".bias"), tensor)
        };
        Ok(Self(candle_core::safetensors::load(path, &Device::Cpu)?.into_iter().map(plain).collect()))
    }

    fn get(&self, layer: &str, part: &str) -> Result<Tensor> {
        let name = format!("{layer}.{part}");
        self.0
            .get(&name)
            .ok_or_else(|| candle_core::Error::Msg(format!("its weights lack {name}")))?
            .to_dtype(DType::F32)
    }

    pub fn linear(&self, layer: &str) -> Result<Linear> {
        Ok(Linear::new(self.get(layer, "weight")?, Some(self.get(layer, "bias")?)))
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mix_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

pub struct Encoder {
    words: Tensor,
    positions: Tensor,
    segments: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
    first_position: usize,
}

impl Encoder {
    pub fn new(config: &Config, weights: &Weights) -> Result<Self> {
        let norm = |name: &str| -> Result<_> {
            Ok(LayerNorm::new(weights.get(name, "weight")?, weights.get(name, "bias")?, config.layer_norm_eps))
        };
        let layer = |number: usize| {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                query: weights.linear(&name("attention.self.query"))?,
                key: weights.linear(&name("attention.self.key"))?,
                value: weights.linear(&name("attention.self.value"))?,
                mix: weights.linear(&name("attention.output.dense"))?,
                mix_norm: norm(&name("attention.output.LayerNorm"))?,
                widen: weights.linear(&name("intermediate.dense"))?,
                narrow: weights.linear(&name("output.dense"))?,
                norm: norm(&name("output.LayerNorm"))?,
            })
        };
        Ok(Self {
            words: weights.get("embeddings.word_embeddings", "weight")?,
            positions: weights.get("embeddings.position_embeddings", "weight")?,
            segments: weights.get("embeddings.token_type_embeddings", "weight")?,
            norm: norm("embeddings.LayerNorm")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            heads: config.num_attention_heads,
            first_position: if config.model_type == "bert" { 0 } else { 2 },
        })
    }

    /// A vector for each token of each text. The texts have one length, so nothing is padded or masked.
    pub fn forward(&self, texts: &[&tokenizers::Encoding]) -> Result<Tensor> {
        let (count, length, width) = (texts.len(), texts[0].len(), self.words.dim(1)?);
        let look_up = |table: &Tensor, ids: Vec<u32>| table.index_select(&Tensor::new(ids, &Device::Cpu)?, 0);
        let last_segment = self.segments.dim(0)? as u32 - 1;
        let words = look_up(&self.words, texts.iter().flat_map(|text| text.get_ids()).copied().collect())?;
        let segments = texts.iter().flat_map(|text| text.get_type_ids()).map(|&id| id.min(last_segment));
        let positions = (0..count * length).map(|at| (self.first_position + at % length) as u32);
        let sum =
            ((words + look_up(&self.segments, segments.collect())?)? + look_up(&self.positions, positions.collect())?)?;
        let mut states = self.norm.forward(&sum)?;
        for layer in &self.layers {
            let heads = |linear: &Linear| {
                linear.forward(&states)?.reshape((count, length, self.heads, ()))?.transpose(1, 2)?.contiguous()
            };
            let scores =
                (heads(&layer.query)?.matmul(&heads(&layer.key)?.t()?)? / ((width / self.heads) as f64).sqrt())?;
            let attended = candle_nn::ops::softmax_last_dim(&scores)?.matmul(&heads(&layer.value)?)?;
            let attended = attended.transpose(1, 2)?.reshape((count * length, width))?;
            let mixed = layer.mix_norm.forward(&(layer.mix.forward(&attended)? + &states)?)?;
            states =
                layer.norm.forward(&(layer.narrow.forward(&layer.widen.forward(&mixed)?.gelu_erf()?)? + mixed)?)?;
        }
        states.reshape((count, length, width))
    }
}
