//! The trade between time, margins and knowledge of individuals, from the shortest survey to a long one.

use super::folds::Folds;
use super::plan::{Planner, least_length, seconds};
use super::{MIN_COMPARED, Settings, Trade, aimed, choose, curves, questions};
use crate::error::Result;
use crate::fit::Progress;
use crate::sample::Sample;
use crate::survey::Survey;
use askfew_engine::Model;

/// A chart is clear with about this many lengths.
const SHOWN: usize = 12;

#[derive(Debug)]
pub struct Lengths {
    /// The same as the design report's.
    pub advised: Trade,
    /// From short to long, each divided as the aim says.
    pub lengths: Vec<Trade>,
    /// Ways to divide the advised number of questions, from the fewest checks up.
    pub divisions: Vec<Trade>,
    /// The time of an interview that asks every question.
    pub whole_minutes: f64,
    /// The ids of the questions that other answers say little about.
    pub unpredictable: Vec<String>,
}

impl Lengths {
    /// `model` is the study's own, for the times that it has from the field.
    pub fn run(
        survey: &Survey,
        pilot: &Sample,
        model: Option<&Model>,
        settings: &Settings,
        progress: Progress,
    ) -> Result<Self> {
        let survey = aimed(survey, settings.aim)?;
        let room = settings.room(&survey, pilot, model)?;
        let folds = Folds::new(&survey, pilot, model, settings, &|done| progress(0.6 * done))?;
        let knee = choose(&curves::kept(&folds, settings.length, settings.keep), folds.open(), settings).length;
        let mut planner = Planner::new(&folds, folds.for_each_question(2 * room.unwrap_or(knee)), settings);
        let advised = planner.recommend(room, knee);
        let divisions = planner.alternatives(&advised);
        progress(0.7);

        let longest = (2 * advised.total()).clamp(MIN_COMPARED, curves::MAX_LENGTH).min(folds.open());
        let spacing = longest.div_ceil(SHOWN).max(1);
        let is_shown =
            |total: &usize| (total.is_multiple_of(spacing) || *total == longest) && *total != advised.total();
        let mut lengths = vec![advised.clone()];
        for total in (least_length(&survey) + 2..=longest).filter(is_shown) {
            lengths.push(planner.recommend(Some(total), knee));
            progress(0.7 + 0.3 * (total as f64 / longest as f64).powi(2));
        }
        lengths.sort_by_key(Trade::total);
        let (of_everyone, each) = seconds(&survey, pilot, model);
        let whole_minutes = (of_everyone + each * folds.open() as f64) / 60.0;
        let studied = if advised.length > 0 { advised.length } else { advised.total() };
        let unpredictable = questions::unpredictable(&survey, &questions::results(&folds, studied).questions);
        Ok(Self { advised, lengths, divisions, whole_minutes, unpredictable })
    }
}
