//! What is estimated of a question. Each outcome is a number read from one answer, and its topline is the mean of
//! that number over those who would answer. A new figure, such as a net of several codes, is a new case here.

use crate::record::Answer;
use crate::survey::{Kind, Question};
use askfew_engine::Prediction;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// The code or the number itself.
    Value,
    /// 1 if the option at this place, which has this code, was chosen.
    Chosen { option: usize, code: f64 },
}

impl Outcome {
    /// A question's outcomes, with those that are not shares first.
    pub fn all(question: &Question) -> Vec<Self> {
        let shares = question.codes().iter().enumerate().map(|(option, &code)| Self::Chosen { option, code });
        match question.kind {
            Kind::Text { .. } => Vec::new(),
            Kind::Multiple(_) => shares.collect(),
            _ => [Self::Value].into_iter().chain(shares).collect(),
        }
    }

    pub fn is_share(self) -> bool {
        matches!(self, Self::Chosen { .. })
    }

    #[inline]
    pub fn observed(self, answer: &Answer) -> f64 {
        match (self, answer) {
            (Self::Value, _) => answer.code().unwrap_or(0.0),
            (Self::Chosen { code, .. }, Answer::Codes(codes)) => codes.contains(&code).into(),
            (Self::Chosen { code, .. }, _) => (answer.code() == Some(code)).into(),
        }
    }

    pub fn predicted(self, prediction: &Prediction) -> f64 {
        match self {
            Self::Value => prediction.mean,
            Self::Chosen { option, .. } => prediction.shares[option],
        }
    }
}
