//! The askfew engine. It holds a factor model, updates a respondent's posterior after each answer
//! and picks the next question. It does no I/O, and is handed its seed.
//!
//! The method is that of Zhang, Taylor, Cobb and Sekhon, "Active matrix factorization for surveys".
//! It departs from the paper in three ways: an ordinal answer is absorbed by matching moments, the
//! default rule minimises the error of the predictions instead of the variance of the factors, and
//! the last questions are drawn at random so that toplines need not trust the model.
//!
//! ```
//! use askfew_engine::{Bank, Design, Interview, Item, Likelihood, Model};
//!
//! let item = |id: &str, loading| {
//!     Item::new(id, vec![1.0, 2.0], vec![loading], Likelihood::Ordinal { cutpoints: vec![0.0] })
//! };
//! let model = Model::standard(vec![item("tax", 2.5), item("rail", 2.0), item("parks", 0.3)]);
//! let bank = Bank::new(model, Design { length: 1, checks: 0, ..Design::default() })?;
//!
//! let mut interview = Interview::new(bank.into(), 7, &[]);
//! let first = interview.next_page()[0].question;
//! interview.respond(first, &[2.0])?;
//! assert!(interview.next_page().is_empty());
//! assert!(interview.predictions()[1].mean > 1.6);
//! # Ok::<(), askfew_engine::Error>(())
//! ```

mod answer;
mod bank;
#[cfg(feature = "bindings")]
mod bindings;
mod chain;
mod checks;
mod coding;
mod covariate;
mod design;
mod error;
mod forecast;
mod identity;
mod interview;
mod item;
mod likelihood;
mod log;
mod logistic;
mod model;
mod normal;
mod outlook;
mod posterior;
mod prediction;
mod questionnaire;
mod random;
mod scoring;
mod selection;
mod step;
mod structure;

pub use answer::{Answer, Value, number_in};
pub use bank::Bank;
pub use checks::check_chances;
pub use coding::Coding;
pub use covariate::{Covariate, CovariateValue, Effect};
pub use design::{Design, QuestionSettings, Rule, Target, TopicLimit};
pub use error::{Error, Malformed};
pub use identity::{hex, id_of};
pub use interview::Interview;
pub use item::{Item, Likelihood};
pub use log::{Entry, Reply, Status, Via};
pub use logistic::{Tilted, tilt};
pub use model::{MAX_RANK, Model, Prior};
pub use normal::{Evidence, Normal};
pub use posterior::{Posterior, SiteApproximation};
pub use prediction::Prediction;
pub use questionnaire::{
    Bounds, Choices, Condition, CrowdItem, CrowdLogic, DEFAULT_TEXT_LENGTH, Flaw, Flow, FlowState, Kind, KindFields,
    KindName, Logged, MAX_NUMBER, MAX_OTHER_LENGTH, Need, Outline, Progress, QuestionLogic, Questionnaire, QuotaLogic,
    Respondent, Snapshot,
};
pub use random::{Stream, draw_with_chances, inclusion_chances, stream};
pub use scoring::{Score, ScoringKey};
pub use step::{Applies, Response, Step};
