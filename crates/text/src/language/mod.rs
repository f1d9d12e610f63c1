//! What can be told from the words alone, without a model. The word lists are fullest for English.

pub mod claim;
pub mod screen;
pub mod topic;
pub mod words;
