//! What can be told from the words alone, without a model. The word lists are fullest for English.

pub mod claim;
pub mod lexicon;
pub mod noise;
pub mod phrase;
pub mod screen;
pub mod statements;
pub mod topic;
pub mod words;
