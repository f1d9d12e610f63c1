/// Why the engine refused a model, a design or a step.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the model's entry for \"{id}\" is damaged: {cause}")]
    Item { id: String, cause: &'static str },
    #[error("the model's prior is damaged: it needs a mean and a positive definite covariance of the same rank")]
    Prior,
    #[error("the design does not fit the model: {0}")]
    Design(&'static str),
    #[error(transparent)]
    Log(#[from] Malformed),
    #[error("there is no such question")]
    NoSuchQuestion,
    #[error("question \"{0}\" was shown twice")]
    Repeated(String),
    #[error("question \"{0}\" is not waiting for an answer")]
    NotWaiting(String),
    #[error("question \"{0}\" does not offer this reply")]
    NotOffered(String),
    #[error("question \"{0}\" is required, so it cannot be skipped")]
    Required(String),
    #[error("question \"{0}\" follows a check, and checks must come last")]
    AfterCheck(String),
    #[error("this interview cannot go back from here")]
    CannotGoBack,
    #[error("this interview does not need {0}")]
    NotNeeded(&'static str),
}

/// Why a log cannot be read by this version at all.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("question \"{question}\" {cause}")]
pub struct Malformed {
    pub question: String,
    pub cause: &'static str,
}
