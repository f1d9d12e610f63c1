/// Why a model gave no answer. The messages are safe to store and show: none holds a key or a reply.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Outage {
    #[error("{0}")]
    Model(String),
    #[error("the server could not be reached")]
    Unreachable,
    #[error("the server did not answer in time")]
    Timeout,
    #[error("the server answered with status {0}")]
    Status(u16),
    #[error("the model used up its tokens before it answered")]
    Unfinished,
    #[error("the server says that the key's quota is used up")]
    Quota,
    #[error("the server's reply was not in the form asked for")]
    Malformed,
    #[error("the study has made its `max_calls` to the server")]
    Cap,
}
