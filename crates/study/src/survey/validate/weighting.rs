//! The `[weighting]` table. Its variables may be joined later, so they are looked up only when results are made.

use super::Checked;
use crate::error::quoted;
use crate::survey::{Kind, Survey};

/// Published shares are rounded, and seldom sum to exactly one.
const ROUNDING: f64 = 0.03;

pub(super) fn weighting(survey: &Survey) -> Checked {
    let weighting = &survey.weighting;
    require!(
        (0.0..1.0).contains(&weighting.min_weight),
        ["min_weight"],
        "choose a multiple of the mean from 0 up to 1"
    );
    require!(weighting.max_weight > 1.0, ["max_weight"], "choose a multiple of the mean above 1, or inf for no limit");
    for (name, shares) in &weighting.targets {
        require!(shares.values().all(|&share| share > 0.0), ["targets", name], "give each value a share above 0");
        let sum: f64 = shares.values().sum();
        require!(
            [1.0, 100.0].iter().any(|whole| (sum / whole - 1.0).abs() <= ROUNDING),
            ["targets", name],
            "these sum to {}; give shares that sum to 1, or per cents that sum to 100",
            (sum * 1e4).round() / 1e4
        );
        let question = survey.fixed().chain(&survey.bank).find(|question| question.id == *name);
        require!(
            !question.is_some_and(|question| matches!(question.kind, Kind::Multiple(_) | Kind::Ranking(_))),
            ["targets", name],
            "{} takes several answers, and raking needs each respondent to have one",
            quoted(name)
        );
    }
    Ok(())
}
