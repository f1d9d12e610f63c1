//! `askfew crowd simulate`.

use crate::say;
use anyhow::{Result, ensure};
use askfew_folder::Study;
use askfew_study::cells;
use askfew_study::crowd::{Performance, Scenario, Truth, Weighting, simulate};
use askfew_study::sheet::Sheet;
use askfew_study::survey::Sampler;
use askfew_study::table::Column;
use clap::value_parser;
use std::path::{Path, PathBuf};

const SAMPLERS: [(Sampler, &str); 3] =
    [(Sampler::Top, "top"), (Sampler::Thompson, "thompson"), (Sampler::Uniform, "uniform")];
/// The fewest past ratings that can stand for an item's truth.
const MIN_PAST_RATINGS: usize = 100;
/// The number of simulated respondents who draw from one snapshot.
const REFRESH: usize = 10;

#[derive(clap::Args)]
pub struct Simulate {
    /// A study to take the scale, `ratings` and `top` from. Without one: a scale of 1 to 5, 8 and 10
    study: Option<PathBuf>,
    /// The study sizes to score
    #[arg(long, value_delimiter = ',', default_value = "200,400,600,820,1640", value_name = "N,N", value_parser = value_parser!(u32).range(1..=100_000))]
    respondents: Vec<u32>,
    /// The number of items that the bank grows to
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u16).range(2..=5000))]
    items: u16,
    /// The items arrive during this many respondents
    #[arg(long, default_value_t = 400, value_name = "N")]
    arrival: u32,
    /// The number of items that each respondent rates
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(1..=100))]
    ratings: Option<u16>,
    /// The number of best items to find
    #[arg(long, value_name = "M", value_parser = value_parser!(u16).range(1..))]
    top: Option<u16>,
    /// Past ratings to take the truth from, with a column for each item
    #[arg(long, value_name = "TABLE")]
    from: Option<PathBuf>,
    /// Score the paper's plain inverse-probability intervals
    #[arg(long)]
    inverse_probability: bool,
    /// The number of simulated studies for each sampler
    #[arg(long, default_value_t = 120, value_parser = value_parser!(u16).range(2..))]
    runs: u16,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also write the figures, with their standard errors
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
}

impl Simulate {
    pub fn run(self) -> Result<()> {
        let crowd = self.study.as_deref().map(Study::open).transpose()?.and_then(|study| study.survey.crowd);
        let (codes, slots, top) =
            crowd.map_or((vec![1.0, 2.0, 3.0, 4.0, 5.0], 8, 10), |it| (it.codes, it.ratings, it.top));
        let (mut truth, mut items) = (Truth::Invented { codes }, usize::from(self.items));
        if let Some(path) = &self.from {
            self.out.iter().try_for_each(|out| super::distinct(out, path))?;
            let past = past_ratings(path)?;
            items = items.min(past.len());
            truth = Truth::Observed(past);
        }
        let mut sizes: Vec<_> = self.respondents.iter().map(|&size| size as usize).collect();
        sizes.sort_unstable();
        sizes.dedup();
        let (slots, top) = (self.ratings.map_or(slots, usize::from), self.top.map_or(top, usize::from));
        ensure!(slots > 0, "this survey draws no items; give --ratings");
        let (arrival, runs, seed) = (self.arrival as usize, self.runs.into(), self.seed);
        let weighting = if self.inverse_probability { Weighting::InverseProbability } else { Weighting::Stabilised };
        let scenario = Scenario { truth, items, arrival, slots, top, sizes, refresh: REFRESH, runs, weighting, seed };

        say!(
            "{items} items arrive during the first {arrival} respondents, who rate {slots} each. Averages of {runs} \
             studies."
        );
        say!("A shortfall is the true mean rating of the best items, less that of the items ranked best.\n");
        say!("sampler   respondents  top {top:<3} found  shortfall  first's shortfall  margin  95% intervals cover");
        let mut rows = Vec::new();
        for (sampler, name) in SAMPLERS {
            for one in simulate(&scenario, sampler) {
                let Performance { respondents, top_shortfall, first_shortfall, top_margin, .. } = one;
                let (found, coverage) = (100.0 * one.top_found, 100.0 * one.coverage);
                say!(
                    "{name:8} {respondents:12} {found:13.0}% {top_shortfall:10.3} {first_shortfall:18.3} \
                     {top_margin:7.2} {coverage:19.1}%"
                );
                let top = cells![name, respondents, one.top_found, top_shortfall, one.top_shortfall_se];
                let rest = cells![first_shortfall, one.first_shortfall_se, top_margin, one.coverage, one.late_coverage];
                rows.push([top, rest].concat());
            }
        }
        let names = "sampler respondents top_found top_shortfall top_shortfall_se first_shortfall first_shortfall_se \
            top_margin coverage late_coverage";
        let sheet = Sheet::of_rows(&names.split(' ').collect::<Vec<_>>(), rows);
        Ok(self.out.map_or(Ok(()), |out| askfew_folder::save_table(&sheet, &out))?)
    }
}

fn past_ratings(path: &Path) -> Result<Vec<Vec<f64>>> {
    let ratings = |column: &Column| {
        let levels =
            column.answers().map(|level| Some(vec![level.number?; level.count])).collect::<Option<Vec<_>>>()?;
        // More values than any rating scale has mark an id or an age.
        Some(levels.concat()).filter(|ratings| levels.len() <= 11 && ratings.len() >= MIN_PAST_RATINGS)
    };
    let items: Vec<_> = askfew_folder::read_table(path)?.columns.iter().filter_map(ratings).collect();
    ensure!(
        items.len() >= 2,
        "{}: it takes two columns with {MIN_PAST_RATINGS} numeric ratings or more",
        path.display()
    );
    Ok(items)
}
