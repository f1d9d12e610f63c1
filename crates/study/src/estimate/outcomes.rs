//! What is estimated of a question. Each outcome is a number read from one answer, and its topline is the mean of
//! that number over those who would answer. A new kind of figure is a new case here.

use crate::dataset::Net;
use crate::record::Answer;
use crate::survey::{Kind, Question};
use askfew_engine::{Coding, Prediction};

/// `option` is a place in the question's list, and `code` the code there.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Outcome {
    /// The code or the number itself.
    Value,
    /// The option's place in a ranking, from 1.
    Place { option: usize, code: f64 },
    /// 1 if the option was chosen or ticked.
    Chosen { option: usize, code: f64 },
    /// 1 if the option was ranked first.
    First { option: usize, code: f64 },
    /// 1 if any of these options was chosen or ticked.
    Net { options: Vec<usize>, codes: Vec<f64> },
    /// 1 for "Don't know" or another opt-out, which the model does not predict. Its base is not the answers' base.
    OptedOut,
}

impl Outcome {
    /// A question's outcomes, with those that are not shares first.
    pub fn all(question: &Question, nets: &[Net]) -> Vec<Self> {
        let net = |Net { codes, .. }: &Net| Self::Net {
            options: (0..question.codes().len()).filter(|&option| codes.contains(&question.codes()[option])).collect(),
            codes: codes.clone(),
        };
        Self::of_kind(question).into_iter().chain(nets.iter().map(net)).collect()
    }

    fn of_kind(question: &Question) -> Vec<Self> {
        let options = || question.codes().iter().copied().enumerate();
        let chosen = options().map(|(option, code)| Self::Chosen { option, code });
        match question.kind {
            Kind::Ordinal(_) | Kind::Number(_) | Kind::Slider(_) => [Self::Value].into_iter().chain(chosen).collect(),
            Kind::Nominal(_) | Kind::Multiple(_) => chosen.collect(),
            Kind::Ranking(_) => {
                let places = options().map(|(option, code)| Self::Place { option, code });
                places.chain(options().map(|(option, code)| Self::First { option, code })).collect()
            }
            Kind::Text { .. } | Kind::Info => Vec::new(),
        }
    }

    pub fn is_share(&self) -> bool {
        !matches!(self, Self::Value | Self::Place { .. })
    }

    #[inline]
    pub fn observed(&self, answer: &Answer) -> f64 {
        let given = answer.codes();
        match *self {
            Self::Value | Self::OptedOut => answer.code().unwrap_or(0.0),
            Self::Place { code, .. } => (1 + given.iter().take_while(|&&ranked| ranked != code).count()) as f64,
            Self::Chosen { code, .. } => given.contains(&code).into(),
            Self::Net { ref codes, .. } => given.iter().any(|code| codes.contains(code)).into(),
            Self::First { code, .. } => (given.first() == Some(&code)).into(),
        }
    }

    /// `items` are the predictions for the question's items, under the `coding` of the interview's own version. An
    /// author may have marked a choice as ordered or unordered since.
    pub fn predicted(&self, coding: &Coding, items: &[Prediction]) -> f64 {
        let chance = |option: usize| if coding.is_direct() { items[0].shares[option] } else { items[option].mean };
        match (self, coding) {
            (Self::Value, Coding::Choice(codes)) => codes.iter().zip(items).map(|(code, item)| code * item.mean).sum(),
            (Self::Value, _) => items[0].mean,
            (Self::Place { option, .. }, _) => items[*option].mean,
            (Self::Chosen { option, .. }, _) => chance(*option),
            (Self::First { option, .. }, _) => items[*option].shares[0],
            // As if the boxes were independent. The checks correct for that, as for any error of the model.
            (Self::Net { options, .. }, Coding::Boxes(_)) => {
                1.0 - options.iter().map(|&option| 1.0 - chance(option)).product::<f64>()
            }
            (Self::Net { options, .. }, _) => options.iter().map(|&option| chance(option)).sum(),
            (Self::OptedOut, _) => 0.0,
        }
    }

    /// The variance of that prediction, for an outcome that is not a share. A share's follows from its mean.
    pub fn predicted_variance(&self, coding: &Coding, items: &[Prediction]) -> Option<f64> {
        match (self, coding) {
            (Self::Value, Coding::Choice(codes)) => {
                let mean = self.predicted(coding, items);
                Some(codes.iter().zip(items).map(|(code, item)| (code - mean).powi(2) * item.mean).sum())
            }
            (Self::Value, _) => Some(items[0].variance),
            (Self::Place { option, .. }, _) => Some(items[*option].variance),
            (Self::Chosen { .. } | Self::First { .. } | Self::Net { .. } | Self::OptedOut, _) => None,
        }
    }
}
