//! The design report's recommendation, in words.

use super::precision::COVERED;
use super::{Aim, Simulation, Trade};
use crate::error::listed;
use crate::page::{counted, decimal, grouped, percent};

/// The pairs that the recommendation names.
const PAIRS_NAMED: usize = 3;

/// A margin of error, in percentage points.
pub(super) fn points(margin: f64) -> String {
    if margin.is_finite() { format!("±{}", decimal(100.0 * margin, 1)) } else { "–".into() }
}

pub(super) fn whole(count: f64) -> String {
    if count.is_finite() { grouped(count.round() as usize) } else { "–".into() }
}

impl Simulation {
    /// The advice in plain sentences, the main one first.
    pub fn recommendation(&self) -> Vec<String> {
        let mut said = vec![self.headline()];
        if let Some(keep) = self.settings.keep.filter(|&keep| self.chosen.share < keep) {
            said.push(format!("No length that was tried keeps {}.", percent(keep)));
        }
        said.push(self.on_toplines());
        said.extend(self.on_shortfalls());
        said.extend(self.on_scales());
        said.push(self.on_peers());
        said.extend(self.on_questions());
        said
    }

    fn headline(&self) -> String {
        let Trade { length, checks, kept, minutes, .. } = self.advised;
        let always = self.survey.bank.iter().filter(|question| question.always && question.show_if.is_none()).count();
        let aim = match self.settings.aim {
            Aim::Toplines => "For toplines",
            Aim::Individuals => "For individuals",
            Aim::Scales => "For scales",
            Aim::Balance => "For both individuals and toplines",
        };
        let asked = match length {
            0 => format!("{} and no adaptive question", counted(checks, "check")),
            _ => format!("{} and {}", counted(length, "adaptive question"), counted(checks, "check")),
        };
        let besides = if always > 0 { format!(", besides the {always} that everyone is asked") } else { String::new() };
        format!(
            "{aim}, ask {asked}{besides}. They keep {} of the information in all {} questions, and an interview takes about {} minutes.",
            percent(kept),
            grouped(self.survey.bank.len()),
            decimal(minutes, 1)
        )
    }

    fn on_toplines(&self) -> String {
        let all = self.precision();
        let subgroup = self.advised.toplines.at(self.subgroup());
        let mut text = format!(
            "With {} respondents, the shares of nine questions in ten have a margin of error within {} points. In a subgroup of {} it is {}",
            grouped(self.settings.respondents),
            points(all.margin),
            grouped(self.subgroup()),
            points(subgroup.margin)
        );
        if subgroup.with_interval < COVERED {
            text += &format!(", and {} of the questions get an interval there", percent(subgroup.with_interval));
        }
        text += &format!(". For toplines, the survey is worth {} full interviews.", whole(all.full_interviews));
        let routed = self.survey.bank.iter().filter(|question| question.show_if.is_some()).count();
        if routed > 0 {
            text += &format!(
                " That leaves aside the {} with a show_if, whose smaller bases widen their margins. Follow-ups come on top of the length.",
                counted(routed, "question")
            );
        }
        text
    }

    fn on_shortfalls(&self) -> Vec<String> {
        let mut said = Vec::new();
        let found = self.precision();
        if found.with_interval < COVERED {
            said.push(format!(
                "Only {} of the questions get enough checks for an interval. Ask more checks, or more respondents.",
                percent(found.with_interval)
            ));
        }
        if let Some(wanted) = self.settings.margin.filter(|&wanted| wanted < found.margin) {
            let needed = |margin: f64| whole((self.settings.respondents as f64 * (margin / wanted).powi(2)).ceil());
            let best = self.margin_of_whole_questionnaire();
            said.push(format!(
                "{} gives a margin of {} points with {} respondents. This design needs {} respondents for it, and the whole questionnaire needs {}.",
                if wanted < best { "No length" } else { "No design within your budget" },
                points(wanted),
                grouped(self.settings.respondents),
                needed(found.margin),
                needed(best)
            ));
        }
        said
    }

    fn on_scales(&self) -> Option<String> {
        let scored = self.survey.scales.iter().zip(&self.advised.scales);
        let scored: Vec<_> = scored.filter(|(_, quality)| quality.correlation.is_finite()).collect();
        let (weakest, quality) = scored.iter().min_by(|a, b| a.1.correlation.total_cmp(&b.1.correlation))?;
        let figures = format!(
            "a reliability of {} and a correlation of {} with the full scale",
            decimal(quality.reliability, 2),
            decimal(quality.correlation, 2)
        );
        Some(match scored.len() {
            1 => format!("Scores on {} have {figures}.", weakest.id),
            _ => format!(
                "Scale scores correlate {} with the full scales on average. The weakest is {}, with {figures}.",
                decimal(self.advised.scale_correlation(), 2),
                weakest.id
            ),
        })
    }

    fn on_peers(&self) -> String {
        let split = self.advised.random_split.at(self.settings.respondents);
        let mut text = format!(
            "Plain means from a random split of {} have a margin of {} points, and are worth {} full interviews.",
            counted(self.advised.total(), "question"),
            points(split.margin),
            whole(split.full_interviews)
        );
        if let Some(length) = self.short_form.length_to_keep(self.advised.kept) {
            text += &format!(
                " The best fixed short form keeps as much information with {} questions, but measures no toplines of the others.",
                decimal(length, 1)
            );
        }
        text
    }

    fn on_questions(&self) -> Vec<String> {
        let survey = &self.survey;
        let mut said = Vec::new();
        let flagged = super::questions::unpredictable(survey, &self.questions);
        if !flagged.is_empty() {
            said.push(format!(
                "Other answers say little about {}. Where you need each respondent's own answer, give the question always = true.",
                listed(flagged)
            ));
        }
        if !self.pairs.is_empty() {
            let worst = self.pairs.iter().take(PAIRS_NAMED);
            let worst = worst.map(|pair| pair.questions.map(|question| &*survey.bank[question].id).join(" with "));
            said.push(format!(
                "Imputed answers would understate the correlation of {} of questions: {}{}.",
                counted(self.pairs.len(), "pair"),
                worst.collect::<Vec<_>>().join(", "),
                if self.pairs.len() > PAIRS_NAMED { " and others" } else { "" }
            ));
        }
        said
    }

    /// The headings of the table of trades, and then its rows.
    pub(super) fn trade_table(&self) -> Vec<Vec<String>> {
        let has_scales = !self.survey.scales.is_empty();
        let mut headings = vec!["Adaptive + checks".to_string(), "Kept".into()];
        headings.extend(has_scales.then(|| "Scales".into()));
        headings.extend(["Margin".into(), format!("In {}", grouped(self.subgroup())), "Worth".into(), "Width".into()]);
        let row = |trade: &Trade| {
            let all = trade.toplines.at(self.settings.respondents);
            let mut row = vec![format!("{} + {}", trade.length, trade.checks), percent(trade.kept)];
            row.extend(has_scales.then(|| decimal(trade.scale_correlation(), 2)));
            row.extend([points(all.margin), points(trade.toplines.at(self.subgroup()).margin)]);
            row.extend([whole(all.full_interviews), decimal(trade.relative_width(), 2)]);
            row
        };
        [headings].into_iter().chain(self.trades.iter().map(row)).collect()
    }

    /// What the columns of `trade_table` hold.
    pub(super) fn trade_key(&self) -> String {
        let scales =
            if self.survey.scales.is_empty() { "" } else { " Scales is their mean correlation with the full scales." };
        format!(
            "Kept is the information about individuals.{scales} Margins are on shares, for all and in a subgroup. \
             Worth is in full interviews. Width is that of the intervals over a plain random split's."
        )
    }

    /// The table of trades in aligned lines, for a terminal.
    pub fn trade_lines(&self) -> Vec<String> {
        let table = self.trade_table();
        let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0) + 2;
        let line = |row: &Vec<String>| -> String {
            row.iter().enumerate().map(|(column, cell)| format!("{cell:>0$}", width(column))).collect()
        };
        let mut lines: Vec<String> = table.iter().map(line).collect();
        if let Some(place) = self.trades.iter().position(|trade| trade.checks == self.advised.checks) {
            lines[place + 1] += "  recommended";
        }
        lines.push(self.trade_key());
        lines
    }
}
