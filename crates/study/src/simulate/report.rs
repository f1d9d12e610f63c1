//! The design report as a page.

use super::folds::FOLDS;
use super::questions::MIN_EXPLAINED;
use super::{Curve, Errors, Holdout, Simulation};
use crate::error::listed;
use crate::page::{Block, Chart, Entry, Mark, Page, Series, Table, counted, decimal, grouped, percent};
use crate::survey::{Kind, Survey};

const FACTORS_SHOWN: usize = 10;
/// A smaller bin's observed share is mostly noise.
const MIN_PLOTTED_BIN: f64 = 20.0;
/// A question that is asked of fewer would be shown as 0%.
const MIN_ASKED: f64 = 0.005;

fn title(curve: &Curve) -> &'static str {
    match curve.strategy {
        "adaptive" => "Adaptive",
        "a-optimal" => "A-optimal",
        "d-optimal" => "D-optimal",
        "e-optimal" => "E-optimal",
        "fisher" => "Fisher information",
        "random" => "Random order",
        "fixed" => "Questionnaire order",
        _ => "Zhang et al.'s method",
    }
}

fn by_question(table: Table) -> Block {
    Block::Table(table.folded_if_long())
}

impl Simulation {
    pub fn html(&self) -> String {
        let survey = &self.survey;
        let mut page = Page { kind: "Design report", title: survey.title.first().into(), ..Page::default() };
        page.add("Recommendation", self.opening());
        page.add("Individuals against toplines", self.trade_off());
        page.add("Scales", self.scale_scores());
        page.add("The fixed short form", self.fixed_form());
        page.add("Correlations that imputation would understate", self.understated_pairs());
        page.add("Error by length", self.errors());
        page.add("How well each question is predicted", self.predicted(survey));
        page.add("Question order", self.order(survey));
        page.add("Calibration", self.calibrated());
        page.add("Loadings", self.factors(survey));
        page.add("Method", vec![Block::Text(self.method())]);
        page.html()
    }

    fn errors(&self) -> Vec<Block> {
        let longest = self.curves[0].points.last().map_or(0, |point| point.0);
        let lines = |value: &dyn Fn(usize, &Errors) -> (f64, f64)| -> Vec<_> {
            let line = |curve: &Curve| {
                let shown = curve.points.iter().filter(|point| point.0 <= longest);
                Series::new(title(curve), shown.map(|(length, errors)| value(*length, errors)))
            };
            self.curves.iter().map(line).collect()
        };
        let kept = |name, share: fn(&super::Kept) -> f64| {
            Series::new(name, self.kept.iter().map(|point| (point.length as f64, 100.0 * share(point))))
        };
        let fixed = self.short_form.kept.iter().enumerate().map(|(length, share)| (length as f64, 100.0 * share));
        let kept = [
            kept(title(&self.curves[0]), |point| point.share),
            kept("Random order", |point| point.share_at_random),
            Series::new("Fixed short form", fixed),
        ];
        let needed =
            lines(&|length, errors| (length as f64, self.needed_at_random(errors.squared()).unwrap_or(f64::NAN)));
        let mut charts = vec![
            Chart::new("Information kept", ["Questions asked", "Per cent"], &kept, false),
            Chart::new("Questions that random order needs to match", ["Questions asked", "At random"], &needed, true),
        ];
        for (metric, (_, name)) in Errors::NAMES.into_iter().enumerate() {
            let series = lines(&|length, errors| (length as f64, errors.all()[metric]));
            charts.push(Chart::new(name, ["Questions asked", "On hidden answers"], &series, false));
        }
        let row = |curve: &Curve| {
            let errors = curve.points.iter().find(|point| point.0 == self.chosen.length)?.1;
            let mut row = vec![Entry::Name(title(curve).into(), String::new())];
            row.extend(errors.all().map(|value| Entry::decimal(value, 3)));
            Some(row)
        };
        let first = format!("After {}", counted(self.chosen.length, "question"));
        let headings: Vec<_> = [&*first].into_iter().chain(Errors::NAMES.map(|name| name.1)).collect();
        let hidden = match self.settings.holdout {
            Holdout::Sparse => "A random fifth of each respondent's answers is hidden",
            Holdout::Question => "Each question is hidden in turn",
            Holdout::Folds => "Each fifth of the questions is hidden in turn",
        };
        vec![
            Block::Text(format!(
                "Information kept is the share of the squared error over all answers that the survey removes, by asking or by predicting. \
                 The other plots test prediction alone. {hidden} and then predicted, with every scale running from −1 to 1."
            )),
            Block::Charts(charts),
            Block::Table(Table::new(&headings, self.curves.iter().filter_map(row).collect())),
        ]
    }

    fn predicted(&self, survey: &Survey) -> Vec<Block> {
        let worst = self.questions.iter().map(|result| result.given_none.squared()).fold(0.0, f64::max);
        let row = |(question, result): (_, &super::QuestionResult)| {
            let [none, short, all] =
                [result.given_none, result.given_survey, result.given_all].map(|errors| errors.squared());
            let [a, b, c] = [none, short, all].map(|error| decimal(error, 2));
            let title = format!("{a} with no answers, {b} after the survey, {c} with all other answers");
            vec![
                Entry::question(question),
                Entry::Marks(
                    vec![Mark::between((0.0, worst), [all.min(none), short, none.max(all)], title)],
                    Default::default(),
                ),
                Entry::percent(result.explained_by_survey()),
                Entry::percent(result.explained_by_all()),
                Entry::Flag(if result.must_be_asked() { "ask directly" } else { "" }.into()),
            ]
        };
        let rows = survey.bank.iter().zip(&self.questions).map(row).collect();
        vec![
            Block::Text(format!(
                "Each question is hidden in turn. The dot is its squared error after {}. The bar runs from its error given all other answers, \
                 on the left, to its error given none. A question is flagged if all the others explain less than {} of it.",
                counted(self.chosen.length, "adaptive question"),
                percent(MIN_EXPLAINED)
            )),
            by_question(Table::new(
                &["Question", "Squared error", "Explained by the survey", "By all others", ""],
                rows,
            )),
        ]
    }

    fn order(&self, survey: &Survey) -> Vec<Block> {
        let mut asked: Vec<_> =
            survey.bank.iter().zip(&self.questions).filter(|(_, result)| result.asked >= MIN_ASKED).collect();
        asked.sort_by(|(_, a), (_, b)| a.position()[1].total_cmp(&b.position()[1]).then(b.asked.total_cmp(&a.asked)));
        let last = asked.iter().map(|(_, result)| result.position()[2]).fold(2.0, f64::max);
        let row = |&(question, result): &(_, &super::QuestionResult)| {
            let mark = |(lane, values): (usize, [f64; 3])| {
                let [low, middle, high] = values.map(|position| decimal(position, 0));
                Mark {
                    lane,
                    colour: lane,
                    ..Mark::between((1.0, last), values, format!("position {middle}, from {low} to {high}"))
                }
            };
            let marks = [result.position(), result.position_over_refits()].into_iter().enumerate().map(mark).collect();
            let range = format!("{} to {}", percent(result.asked_least), percent(result.asked_most));
            let ends = ["first".into(), decimal(last, 0)];
            vec![
                Entry::question(question),
                Entry::Marks(marks, ends),
                Entry::percent(result.asked),
                Entry::Number(range),
            ]
        };
        let table = Table {
            legend: vec![
                "Over respondents: the middle 80%".into(),
                format!("Over {FOLDS} refits: the range of the median"),
            ],
            ..Table::new(&["Question", "Position", "Asked of", "Over refits"], asked.iter().map(row).collect())
        };
        let rare = counted(survey.bank.len() - asked.len(), "other question");
        vec![
            Block::Text(format!(
                "When each question comes, for those who are asked it. The rule all but never picks {rare}."
            )),
            by_question(table),
        ]
    }

    fn calibrated(&self) -> Vec<Block> {
        let bins = self.calibration.bins().filter(|(_, bin)| bin.count >= MIN_PLOTTED_BIN);
        let series = [Series::new("", bins.map(|(_, bin)| (bin.predicted(), bin.observed())))];
        if series[0].points.is_empty() {
            return Vec::new();
        }
        vec![
            Block::Text(format!(
                "Of the answers that the model gives a chance of 30%, three in ten should be the one given. On questions that were not asked, \
                 predicted and observed shares differ by {} on average (the expected calibration error).",
                decimal(self.calibration.error(), 3)
            )),
            Block::Charts(vec![Chart::new("Chances of answers", ["Predicted", "Observed"], &series, true)]),
        ]
    }

    fn factors(&self, survey: &Survey) -> Vec<Block> {
        let rank = self.loadings[0].len();
        let names: Vec<_> = (1..=rank.min(FACTORS_SHOWN)).map(|factor| factor.to_string()).collect();
        let headings: Vec<_> = ["Question"].into_iter().chain(names.iter().map(String::as_str)).collect();
        let row = |(question, loadings): (_, &Vec<f64>)| {
            let heat = loadings.iter().take(FACTORS_SHOWN).map(|&loading| Entry::Heat(decimal(loading, 2), loading));
            [Entry::question(question)].into_iter().chain(heat).collect()
        };
        let unordered = match survey.bank.iter().any(|question| matches!(question.kind, Kind::Nominal(_))) {
            true => " An option of an unordered choice is set against the rarer options, so the rarest has none.",
            false => "",
        };
        let more = if rank > FACTORS_SHOWN {
            format!(" The table beside this page has all {rank} factors.")
        } else {
            String::new()
        };
        vec![
            Block::Text(format!(
                "Each question's correlation with each factor, the strongest factor first.{more}{unordered}"
            )),
            by_question(Table::new(&headings, survey.items().iter().zip(&self.loadings).map(row).collect())),
        ]
    }

    fn method(&self) -> String {
        format!(
            "The pilot's {} respondents were split into {FOLDS} parts. For each part a model was fitted to {} of the others, \
             with {} factors. Up to {} respondents were then played as if they were taking the survey, each against the model \
             that had not seen them. A blank or hidden answer counts as a skip that uses up its turn. The seed was {}.",
            grouped(self.pilot_rows),
            grouped(self.training_rows),
            listed(&self.ranks),
            grouped(self.scored_rows),
            self.settings.seed
        )
    }
}
