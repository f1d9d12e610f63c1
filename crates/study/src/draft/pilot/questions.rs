//! Turns settled plans into an outline's questions.

use super::{Plan, Role, headings};
use crate::draft::outline::{Block, Grid, Kind, MAX_OPT_OUTS, OptOut, Options, Outline, Question, ScoredScale};
use crate::draft::vocabulary::is_other;
use crate::survey::{Text, Value};
use crate::table::{Column, Table, Unfit, words};
use rustc_hash::FxHashMap;

pub(super) fn outline(plans: &mut [Plan], table: &Table) -> Outline {
    let mut outline = Outline::default();
    // A question keeps its column's id, so the ids that are made up for groups come second.
    let is_named_by_column =
        |plan: &&Plan| !matches!(plan.role, Role::Group(_) | Role::InGroup | Role::LeftOut(_) | Role::Parameter);
    let ids: FxHashMap<_, _> = plans
        .iter()
        .filter(is_named_by_column)
        .map(|plan| (plan.column.id.clone(), outline.new_id(&plan.column.id)))
        .collect();
    let mut sources = Vec::new();
    for plan in plans {
        let column = plan.column;
        match &plan.role {
            Role::Parameter => {
                outline.url_parameters.push(column.id.clone());
                outline.subgroup_parameters.push(column.id.clone());
            }
            Role::Total(scale) => {
                let renamed = |columns: &[String]| columns.iter().map(|column| ids[column].clone()).collect();
                let id = ids[&column.id].clone();
                outline.scales.push(ScoredScale {
                    id,
                    questions: renamed(&scale.questions),
                    reversed: renamed(&scale.reversed),
                    ..*scale
                });
            }
            Role::LeftOut(Unfit::FreeText) => {
                if outline.questions.last_mut().is_some_and(|question| adopt_other_text(question, column, table)) {
                    plan.role = Role::LeftOut(Unfit::OtherText);
                }
            }
            Role::Group(group) => {
                let id = outline.new_id(&group.id);
                outline.questions.push(Question { id, ..(**group).clone() });
                sources.push(column);
            }
            _ => {
                let Some(question) = question(plan) else { continue };
                outline.questions.push(Question { id: ids[&column.id].clone(), ..question });
                sources.push(column);
            }
        }
    }
    find_grids(&mut outline.questions, &sources);
    outline.questions.iter_mut().filter_map(single_options).for_each(Options::promote_undecided);
    if let Some(column) = table.participant_column().filter(|column| !ids.contains_key(&column.id)) {
        outline.identify_by(column, table);
    }
    outline
}

fn single_options(question: &mut Question) -> Option<&mut Options> {
    if let Kind::Single(options) = &mut question.kind { Some(options) } else { None }
}

fn question(plan: &Plan) -> Option<Question> {
    let column = plan.column;
    let kind = match &plan.role {
        Role::Choice(options) => {
            let mut options = options.clone();
            add_opt_outs(&mut options, opt_outs(column));
            Kind::Single(options)
        }
        Role::Slider(bounds) => Kind::Slider(*bounds, Vec::new()),
        Role::Number(bounds) => Kind::Number(*bounds),
        Role::Text => Kind::Text,
        _ => return None,
    };
    let own_wording = column.wording.as_deref().filter(|wording| plan.demographic.is_none() || wording.contains(' '));
    let is_english = column.names().all(str::is_ascii)
        && plan.demographic.is_some_and(|demographic| demographic.is_named_in_english(&column.name));
    let usual_wording =
        plan.demographic.map(|demographic| demographic.wording).filter(|wording| is_english && !wording.is_empty());
    let mut missing = plan.missing.clone();
    missing.sort_by(f64::total_cmp);
    missing.dedup();
    let is_demographic = plan.demographic.is_some() && kind != Kind::Text;
    Some(Question {
        text: own_wording.or(usual_wording).or(column.wording.as_deref()).unwrap_or(&column.name).into(),
        kind,
        block: if is_demographic { Block::Before } else { Block::Bank },
        is_covariate: is_demographic,
        columns: vec![column.id.clone()],
        missing: missing.into_iter().map(Value::Number).collect(),
        ..Question::default()
    })
}

/// The answers such as "Don't know" that the file lists, or that somebody gave.
fn opt_outs(column: &Column) -> Vec<OptOut> {
    let labelled =
        column.labels.iter().chain(&column.missing_labels).map(|(code, label)| (label.as_str(), Some(*code)));
    let mut worded: Vec<_> =
        column.values().filter(|level| level.number.is_none() && column.is_missing(level)).collect();
    worded.sort_by_key(|level| std::cmp::Reverse(level.count));
    let worded = worded.into_iter().filter_map(|level| Some((column.words_for(level)?, None)));
    let offered = labelled.chain(worded).filter(|(label, _)| words::is_opt_out(label));
    offered.map(|(label, code)| OptOut { label: label.into(), pilot_code: code.map(Value::Number) }).collect()
}

fn add_opt_outs(options: &mut Options, more: impl IntoIterator<Item = OptOut>) {
    let plain = |label: &Text| words::plain(label.first());
    for opt_out in more {
        let is_same = |other: &OptOut| {
            plain(&other.label) == plain(&opt_out.label)
                || (other.pilot_code.is_some() && other.pilot_code == opt_out.pilot_code)
        };
        let is_point = matches!(opt_out.pilot_code, Some(Value::Number(code)) if options.scale.pilot_codes.is_empty() && options.scale.codes.contains(&code));
        if !options.opt_outs.iter().any(is_same) && !is_point && options.opt_outs.len() < MAX_OPT_OUTS {
            options.opt_outs.push(opt_out);
        }
    }
}

/// If the column holds what was typed beside the question's "Other", the question asks for that too.
fn adopt_other_text(question: &mut Question, typed: &Column, table: &Table) -> bool {
    let Some(first) = question.columns.first().and_then(|id| table.column(id)) else { return false };
    let is_named_after = typed.name.starts_with(headings::family(first))
        && words::spaced(&typed.name).split(' ').any(|word| ["other", "text", "specify"].contains(&word));
    let (Kind::Single(options) | Kind::Multiple(options)) = &mut question.kind else { return false };
    let other = options.scale.words().iter().position(|label| is_other(label)).filter(|_| is_named_after);
    if let Some(place) = other {
        options.other = vec![options.scale.codes[place]];
    }
    other.is_some()
}

/// Neighbours on one scale, whose headings and wording share a stem, are the rows of a grid.
fn find_grids(questions: &mut [Question], columns: &[&Column]) {
    let scale_of = |place: usize| match &questions[place].kind {
        Kind::Single(options) if questions[place].block == Block::Bank => Some(&options.scale),
        _ => None,
    };
    let are_kin = |&one: &usize, &next: &usize| {
        let shares_wording = || headings::shared_wording(&[columns[one], columns[next]]).is_some();
        scale_of(one).is_some()
            && scale_of(one) == scale_of(next)
            && headings::family(columns[one]) == headings::family(columns[next])
            && shares_wording()
    };
    let places: Vec<_> = (0..questions.len()).collect();
    let runs: Vec<_> =
        places.chunk_by(are_kin).filter(|run| run.len() > 1).map(|run| run[0]..run[0] + run.len()).collect();
    for run in runs {
        let Some(shared) = headings::shared_wording(&columns[run.clone()]) else { continue };
        let grid = Grid {
            id: headings::shared_id(&columns[run.clone()], &shared.question),
            text: shared.question.as_str().into(),
        };
        let rows = &mut questions[run];
        // A rare opt-out is seen in only some of the rows that offered it.
        let mut options = rows[0].options().cloned().unwrap_or_default();
        add_opt_outs(&mut options, rows.iter().filter_map(Question::options).flat_map(|row| row.opt_outs.clone()));
        for (row, wording) in rows.iter_mut().zip(&shared.rows) {
            row.grid = Some(grid.clone());
            row.text = wording.as_str().into();
            row.kind = Kind::Single(options.clone());
        }
    }
}
