/// Why the engine refused a model, a design or a step.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the model's entry for \"{id}\" is damaged: {cause}")]
    Item { id: String, cause: &'static str },
    #[error("the model's prior is damaged: it needs a mean and a positive definite covariance of the same rank")]
    Prior,
    #[error("the design does not fit the model: {0}")]
    Design(&'static str),
    #[error("the bank has no such question")]
    NoSuchItem,
    #[error("question \"{0}\" was shown twice")]
    Repeated(String),
    #[error("question \"{0}\" is not waiting for an answer")]
    NotWaiting(String),
    #[error("question \"{0}\" has no such answer")]
    OffScale(String),
    #[error("question \"{0}\" follows a check, and checks must come last")]
    AfterCheck(String),
}
