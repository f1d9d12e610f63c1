//! The notes on method, for a reader who has only the workbook.

use super::crosstab::{SMALL_BASE, VERY_SMALL_BASE};
use crate::crowd::Results;
use crate::dataset::Dataset;
use crate::estimate::Toplines;
use crate::page::counted;

pub(super) struct Note {
    pub heading: &'static str,
    pub text: String,
}

/// "1,204 respondents, raked to sex and age".
pub(super) fn summary(dataset: &Dataset, toplines: &Toplines) -> String {
    let respondents = toplines.groups[0].toplines.iter().map(|topline| topline.interviews).max().unwrap_or(0);
    // A rehearsal's workbook must not pass for fieldwork.
    let origin = if dataset.counts.kept_replayed > 0 { " replayed from a table" } else { "" };
    format!("{}{origin}, {}", counted(respondents, "respondent"), toplines.weighting.as_deref().unwrap_or("unweighted"))
}

pub(super) fn all(dataset: &Dataset, toplines: &Toplines, crowd_scales: &[Results]) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut add = |heading, text: &str| notes.push(Note { heading, text: text.into() });
    add("Sample", &format!("{}.", summary(dataset, toplines)));
    add("Interviews", &format!("The study has {}.", dataset.counts));
    if (0..dataset.questions.len()).any(|question| dataset.is_in_bank(question)) {
        add(
            "Estimates",
            "Respondents could be asked only some of the questions, of which some were drawn at random. Each figure \
             estimates the result of asking everyone. Answers that were not asked for are predicted, and the \
             predictions are corrected by their errors on the questions drawn at random. So the figures do not depend \
             on the predictions being right.",
        );
    }
    add(
        "Percentages",
        "Percentages run down each column, among those who give an answer. They may not add to 100 because of \
         rounding, or where several answers could be chosen. A net joins several answers. \"Don't know\" is given \
         apart, as a share of those who answer or say so. A dash means that there is no estimate.",
    );
    add(
        "Bases",
        "Respondents are the interviews that count towards a column. The unweighted base is the number of them who \
         were asked the question and answered it. The effective base is the size of a simple random sample, with \
         everyone asked, that would be as precise. It can be above the unweighted base, since other answers help.",
    );
    add(
        "Small bases",
        &format!(
            "One asterisk marks an effective base under {SMALL_BASE}: read those figures with caution. Two mark one \
             under {VERY_SMALL_BASE}, or too few answers to judge the error. Those figures are grey and are not \
             tested. Do not quote them."
        ),
    );
    if toplines.groups.len() > 1 {
        add(
            "Letters",
            "A letter under a figure names a column, of the same variable, that the figure is significantly above. \
             Each pair has a two-sided test at the 5% level, with no correction for the number of tests. So where \
             groups do not differ, about one pair in twenty still gets a letter. Columns that share respondents are \
             not compared.",
        );
    }
    if let Some(earlier) = &toplines.earlier_name {
        add(
            "Change",
            &format!(
                "The change is this figure less the same one in {earlier}, in percentage points or in a mean's own \
                 units. ▲ and ▼ mark a rise or a fall that is significant at the 5% level, allowing for the error of \
                 both figures. The sheet named Change has it for every column."
            ),
        );
    }
    if !crowd_scales.is_empty() {
        add(
            "Crowd items",
            &format!(
                "Respondents suggested items, and later respondents rated them. Ranks hold back an item with few \
                 ratings, so they need not follow the means. A mean of under {VERY_SMALL_BASE} ratings is grey."
            ),
        );
    }
    let notices = [dataset.notices(), toplines.notes.clone(), Results::notices(crowd_scales)].concat();
    notices.iter().for_each(|notice| add("About the data", &notice.text));
    add("Software", concat!("askfew ", env!("CARGO_PKG_VERSION")));
    notes
}
