use crate::log::Via;

/// Says whether a question applies to the respondent, given their answers so far.
pub type Applies<'a> = &'a dyn Fn(usize) -> bool;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response {
    Waiting,
    Skipped,
    Answered,
}

/// One showing of a bank question.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub question: usize,
    pub via: Via,
    /// For a check, its chance of being among the checks. For a random pick, its chance at that turn.
    pub chance: Option<f64>,
    pub response: Response,
}

impl Step {
    pub(crate) fn shown(question: usize, via: Via, chance: Option<f64>) -> Self {
        Self { question, via, chance, response: Response::Waiting }
    }
}
