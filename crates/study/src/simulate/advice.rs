//! The design report's recommendation, in words.

use super::Simulation;
use crate::error::listed;
use crate::page::{counted, decimal, grouped, percent};
use crate::survey::Survey;

/// A margin of error, in points of a scale from 0 to 100.
pub(super) fn points(margin: f64) -> String {
    format!("±{}", decimal(100.0 * margin, 1))
}

impl Simulation {
    /// The advice in plain sentences, the main one first.
    pub fn recommendation(&self, survey: &Survey) -> Vec<String> {
        let chosen = &self.chosen;
        let advice = &self.advice;
        let respondents = self.settings.respondents;
        let always = survey.bank.iter().filter(|question| question.always && question.show_if.is_none()).count();
        let besides =
            if always > 0 { format!(", besides the {always} that everyone is asked,") } else { String::new() };
        let mut said = vec![format!(
            "{}{besides} keep {} of the information in all {}. As many at random keep {}.",
            counted(chosen.length, "adaptive question"),
            percent(chosen.share),
            grouped(survey.bank.len()),
            percent(chosen.share_at_random)
        )];
        if let Some(keep) = self.settings.keep.filter(|&keep| chosen.share < keep) {
            said.push(format!("No length that was tried keeps {}.", percent(keep)));
        }
        if let Some(margin) = self.settings.margin.filter(|&margin| margin < advice.best_margin) {
            said.push(format!(
                "No length gives a margin of {} points with {} respondents. Even the whole questionnaire gives {}, and needs {} respondents.",
                points(margin),
                grouped(respondents),
                points(advice.best_margin),
                grouped((respondents as f64 * (advice.best_margin / margin).powi(2)).ceil() as usize)
            ));
        }
        said.push(format!(
            "Add {} for the toplines. With {} respondents, nine in ten then have a margin of error within {} points, where a question's scale runs from 0 to 100.",
            counted(advice.checks, "check"),
            grouped(respondents),
            points(advice.precision.margin)
        ));
        let routed = survey.bank.iter().filter(|question| question.show_if.is_some()).count();
        if routed > 0 {
            said.push(format!(
                "That leaves aside the {} with a show_if, whose smaller bases widen their margins. Follow-ups come on top of the length.",
                counted(routed, "question")
            ));
        }
        let total = chosen.length + advice.checks;
        said.push(if advice.split_length < total {
            format!(
                "If toplines are all you need, a random split serves better: it {} with {} in place of {total}. Set length = 0 and checks = {}. It says much less about each respondent.",
                if self.settings.margin.is_some_and(|margin| margin >= advice.best_margin) { "meets your margin" } else { "is as precise" },
                counted(advice.split_length, "question"),
                advice.split_length
            )
        } else {
            "A random split would need as many questions for such toplines, and would say less about each respondent.".into()
        });
        let flagged = survey
            .bank
            .iter()
            .zip(&self.questions)
            .filter(|(one, result)| !one.always && survey.parent_of(one).is_none() && result.must_be_asked());
        let flagged: Vec<_> = flagged.map(|(question, _)| &question.id).collect();
        if !flagged.is_empty() {
            said.push(format!(
                "Other answers say little about {}. Where you need each respondent's own answer, give the question always = true.",
                listed(flagged)
            ));
        }
        said
    }
}
