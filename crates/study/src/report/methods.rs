//! A methods paragraph for the researcher to adapt. It states only what the dataset shows.

use crate::dataset::Dataset;
use crate::estimate::Usable;
use crate::page::{Block, counted, grouped};
use crate::record::Via;
use crate::spread::quantile;

pub(super) fn paragraph(dataset: &Dataset, weighting: Option<&str>, source: &str) -> Vec<Block> {
    let version = &dataset.versions[0];
    let counts = &dataset.counts;
    let finished = || dataset.cases.iter().filter(|case| case.finished && !case.screened_out);
    let mut said = vec![format!(
        "We collected {} with askfew {}, not counting {} that we excluded; {} were completed.",
        counted(dataset.cases.len(), "interview"),
        env!("CARGO_PKG_VERSION"),
        grouped(counts.excluded),
        grouped(finished().count())
    )];
    let median = |vias: &[Via]| {
        let count =
            |case: &crate::dataset::Case| case.log.iter().filter(|seen| vias.contains(&seen.via)).count() as f64;
        quantile(&mut finished().map(count).collect::<Vec<_>>(), 0.5) as usize
    };
    let mut used: Vec<_> = dataset.cases.iter().filter_map(|case| case.version).collect();
    used.sort_unstable();
    used.dedup();
    let bank = counted(version.survey.bank.len(), "question");
    if let Some(&fitted) = used.iter().find(|&&index| dataset.versions[index].is_fitted()) {
        let design = dataset.versions[fitted].bank.design();
        let arms: Vec<_> = design.arms.iter().map(|rule| rule.name()).collect();
        said.push(format!(
            "From a bank of {bank}, the median respondent was asked {}, and then {} drawn at random with known probabilities.",
            median(&[Via::Always, Via::Rule, Via::Random]),
            median(&[Via::Check])
        ));
        said.push(format!(
            "{} {} rule, under a model with {} (after Zhang, Taylor, Cobb and Sekhon, \"Active matrix factorization for surveys\").",
            if arms.len() > 1 { "Respondents were randomised to the" } else { "Questions were chosen by the" },
            arms.join(" or the "),
            counted(dataset.versions[fitted].bank.model().rank(), "factor")
        ));
        said.extend((fitted == 0 && !source.is_empty()).then(|| source.into()));
    } else if !version.survey.bank.is_empty() {
        said.push(format!(
            "From a bank of {bank}, the median respondent was asked {} at random.",
            median(&[Via::Check])
        ));
    }
    if version.survey.bank.iter().any(|question| version.survey.parent_of(question).is_some()) {
        said.push(
            "A follow-up question came straight after its parent whenever it applied, and its results are among those to whom it applies."
                .into(),
        );
    }
    if version.survey.adaptive.learn && used.iter().any(|&index| dataset.versions[index].is_fitted()) {
        said.push(
            "The model was refitted as interviews came in, and replaced whenever the refit predicted held-out random questions better."
                .into(),
        );
    }
    if used.len() > 1 {
        said.push(format!("The study ran in {} versions, and each interview was analysed under its own.", used.len()));
    }
    let checked = dataset.cases.iter().filter(|case| Usable::of(case) == Usable::Checked).count();
    if checked > 0 {
        said.push(format!(
            "Means and shares rest on the {} that reached the randomly drawn questions. They use a difference estimator: answers that \
             were not asked are predicted, and the predictions are corrected by their errors on the randomly drawn questions, weighted by \
             the inverse of the probability of the draw. The estimates therefore do not depend on the model being right. Intervals are 95%, \
             from the larger of the sample's and the model's variance, and Wilson intervals for shares.",
            counted(checked, "interview")
        ));
    }
    said.push(weighting.map_or("The estimates are unweighted.".into(), |how| format!("They are {how}.")));
    if dataset.cases.iter().any(|case| !case.ratings.is_empty()) {
        said.push(
            "Respondents' own suggestions became items that later respondents rated (after Velez, \"Crowdsourced adaptive surveys\"). Items were \
             drawn adaptively with known probabilities and are ranked by posterior mean. Their means weight each rating by the inverse square \
             root of its probability, and leave out authors' ratings of their own items."
                .into(),
        );
    }
    vec![
        Block::Text("A starting point for a paper. Add how respondents were recruited.".into()),
        Block::Verbatim(said.join(" ")),
    ]
}
