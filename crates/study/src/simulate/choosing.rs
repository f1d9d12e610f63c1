//! The parts of the design report that help to choose a design.

use super::advice::{points, whole};
use super::pairs::{MIN_LOSS, Pair};
use super::scales::{ScaleQuality, ScalesAtLength};
use super::{Simulation, Trade};
use crate::page::{Block, Chart, Entry, Series, Table, counted, grouped, percent};
use askfew_engine::Target;

/// A chart has this many colours.
const SCALES_IN_A_CHART: usize = 8;
const PAIRS_SHOWN: usize = 40;

impl Simulation {
    pub(super) fn opening(&self) -> Vec<Block> {
        let Trade { length, checks, kept, .. } = self.advised;
        let precision = self.precision();
        let respondents = grouped(self.settings.respondents);
        let figures = [
            (format!("{length} + {checks}"), "adaptive questions and checks".into()),
            (percent(kept), "of the information about individuals kept".into()),
            (points(precision.margin), format!("points on shares, with {respondents} respondents")),
            (whole(precision.full_interviews), "full interviews would give such toplines".into()),
        ];
        let mut said = self.recommendation().into_iter();
        let mut blocks = vec![Block::Lead(said.next().unwrap_or_default()), Block::Figures(figures.into())];
        blocks.extend(said.map(Block::Text));
        let mut settings = format!("[adaptive]\nlength = {length}\nchecks = {checks}");
        if self.survey.adaptive.target == Target::Scales {
            settings += "\ntarget = \"scales\"";
        } else if length > 0 {
            settings += &format!(
                "\n# To let each interview stop at about this accuracy, raise length and add: stop_at = {:.3}",
                self.chosen.error
            );
        }
        blocks.push(Block::Verbatim(settings));
        blocks
    }

    pub(super) fn trade_off(&self) -> Vec<Block> {
        let respondents = self.settings.respondents;
        let series = |name: &str, value: &dyn Fn(&Trade) -> f64| {
            Series::new(name, self.trades.iter().map(|trade| (trade.checks as f64, 100.0 * value(trade))))
        };
        let kept = [series("", &|trade| trade.kept)];
        let margins = [
            series("This survey", &|trade| trade.toplines.at(respondents).margin),
            series("Plain random split", &|trade| trade.random_split.at(respondents).margin),
        ];
        let table = self.trade_table();
        let row = |(cells, trade): (&Vec<String>, &Trade)| {
            let mark = if trade.checks == self.advised.checks { " (recommended)" } else { "" };
            let name = Entry::Name(format!("{}{mark}", cells[0]), String::new());
            [name].into_iter().chain(cells[1..].iter().cloned().map(Entry::Number)).collect()
        };
        let headings: Vec<_> = table[0].iter().map(String::as_str).collect();
        vec![
            Block::Text(format!(
                "Adaptive questions buy knowledge of individuals, and checks buy precise toplines. Here {} are divided \
                 between the two. With no checks there are no toplines.",
                counted(self.advised.total(), "question")
            )),
            Block::Charts(vec![
                Chart::new("Information kept about individuals", ["Checks", "Per cent"], &kept, false),
                Chart::new("Margin of error on shares", ["Checks", "Points"], &margins, false),
            ]),
            Block::Table(Table::new(&headings, table[1..].iter().zip(&self.trades).map(row).collect())),
            Block::Text(self.trade_key()),
        ]
    }

    pub(super) fn scale_scores(&self) -> Vec<Block> {
        let scales = &self.survey.scales;
        if scales.is_empty() {
            return Vec::new();
        }
        let figures = |quality: &ScaleQuality, length: usize, scale: usize| {
            let fixed = self.short_form.correlations.get(length).map_or(f64::NAN, |all| all[scale]);
            [quality.reliability, quality.correlation, fixed, quality.standard_error].map(|one| Entry::decimal(one, 2))
        };
        let row = |name: String, figures: [Entry; 4]| {
            [Entry::Name(name, String::new())].into_iter().chain(figures).collect::<Vec<_>>()
        };
        let headings = |first| [first, "Reliability", "With full", "Fixed form", "SE"];
        let advised = scales.iter().zip(&self.advised.scales).enumerate();
        let advised = advised.map(|(at, (scale, one))| row(scale.id.clone(), figures(one, self.advised.total(), at)));
        let mut blocks = vec![
            Block::Text(format!(
                "Each respondent's score after the recommended {}, checks included. Reliability is by the model. The \
                 correlations are with the full scale as the pilot answered it, for this design and for a fixed short \
                 form as long. The standard error (SE) is in the scale's units: give a scale a stop_at_se to end interviews there.",
                counted(self.advised.total(), "question")
            )),
            Block::Table(Table::new(&headings("Scale"), advised.collect())),
        ];

        let mut charts = Vec::new();
        for first in (0..scales.len()).step_by(SCALES_IN_A_CHART) {
            let chart = |title: &str, axis: &'static str, value: fn(&ScaleQuality) -> f64| {
                let line = |scale: usize| {
                    let point = |at: &ScalesAtLength| (at.length as f64, value(&at.scales[scale]));
                    Series::new(&*scales[scale].id, self.scales.iter().map(point))
                };
                let lines: Vec<_> = (first..scales.len()).take(SCALES_IN_A_CHART).map(line).collect();
                Chart::new(title, ["Adaptive questions", axis], &lines, false)
            };
            charts.push(chart("Reliability", "Reliability", |quality| quality.reliability));
            charts.push(chart("Correlation with the full scale", "Correlation", |quality| quality.correlation));
        }
        blocks.push(Block::Charts(charts));
        for (place, scale) in scales.iter().enumerate() {
            let at_length =
                |at: &ScalesAtLength| row(at.length.to_string(), figures(&at.scales[place], at.length, place));
            let table = Table::new(&headings("Adaptive questions"), self.scales.iter().map(at_length).collect());
            blocks.push(Block::Table(table.folded(format!("{} at each length", scale.id))));
        }
        blocks
    }

    pub(super) fn fixed_form(&self) -> Vec<Block> {
        let form = &self.short_form;
        let total = self.advised.total();
        let row = |(&question, length): (&usize, usize)| {
            vec![Entry::question(&self.survey.bank[question]), Entry::count(length), Entry::percent(form.kept[length])]
        };
        let rows = form.questions.iter().zip(1..=total).map(row).collect();
        vec![
            Block::Text(format!(
                "The other way to shorten a questionnaire is to ask everyone the same few questions, and to predict the \
                 rest by regression. The best such form of {} keeps {} of the information, against {} for the \
                 recommended design. It works on paper, but needs checks of its own for toplines of the other questions.",
                counted(total, "question"),
                percent(form.kept.get(total).copied().unwrap_or(f64::NAN)),
                percent(self.advised.kept)
            )),
            Block::Table(Table::new(&["Question", "Length", "Information kept"], rows).folded_if_long()),
        ]
    }

    pub(super) fn understated_pairs(&self) -> Vec<Block> {
        if self.pairs.is_empty() {
            let text =
                format!("No two ratings are clearly more correlated than the model says, by {MIN_LOSS} or more.");
            return vec![Block::Text(text)];
        }
        let row = |pair: &Pair| {
            let [first, second] = pair.questions.map(|question| &self.survey.bank[question]);
            let ids = format!("{}, {}", first.id, second.id);
            let name = Entry::Name(ids, format!("“{}” with “{}”", first.wording(), second.wording()));
            vec![name, Entry::decimal(pair.in_pilot, 2), Entry::decimal(pair.by_model, 2)]
        };
        let more = match self.pairs.len() {
            all if all > PAIRS_SHOWN => format!(" The table beside this page has all {}.", grouped(all)),
            _ => String::new(),
        };
        let rows = self.pairs.iter().take(PAIRS_SHOWN).map(row).collect();
        vec![
            Block::Text(format!(
                "These pairs share something that the model's factors miss, so imputed answers pull their correlation \
                 towards the model's. If you will analyse such a pair, give both questions always = true, or try a \
                 higher rank. Toplines are not affected.{more}"
            )),
            Block::Table(Table::new(&["Questions", "In the pilot", "By the model"], rows)),
        ]
    }
}
