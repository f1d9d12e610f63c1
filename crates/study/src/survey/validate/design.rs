//! What the engine and the fit are given.

use super::{Checked, new_id, under};
use crate::error::quoted;
use crate::survey::{Kind, LikelihoodName, MAX_QUESTIONS, Method, Survey, Usage};
use askfew_engine::{MAX_RANK, Target};
use std::collections::HashSet;

pub(super) fn scales_and_covariates<'a>(survey: &'a Survey, ids: &mut HashSet<&'a str>) -> Checked {
    for (index, scale) in survey.scales.iter().enumerate() {
        under(new_id(&scale.id, ids), &[&"scale", &index])?;
        let mut members = HashSet::new();
        for (key, id) in
            scale.questions.iter().map(|id| ("questions", id)).chain(scale.reversed.iter().map(|id| ("reversed", id)))
        {
            require!(
                survey.bank.iter().any(|question| question.id == *id),
                ["scale", index, key],
                "the bank has no question {}; correct the id",
                quoted(id)
            );
            require!(
                members.insert(id),
                ["scale", index, key],
                "{} is listed twice; put it under `questions` or `reversed`, once",
                quoted(id)
            );
        }
        require!(!members.is_empty(), ["scale", index], "list the scale's `questions`");
    }
    for (index, covariate) in survey.covariates.iter().enumerate() {
        let id = &covariate.id;
        require!(
            !survey.covariates[..index].iter().any(|other| other.id == *id),
            ["covariate", index, "id"],
            "this covariate is listed twice; keep one"
        );
        match survey.before.iter().find(|question| question.id == *id) {
            Some(opening) => {
                let usable =
                    opening.kind == Kind::Single || (opening.is_numeric() && covariate.usage != Usage::Subgroup);
                require!(
                    usable,
                    ["covariate", index, "use"],
                    "a covariate's question is a single choice, or a number with use = \"regression\" or \"answer\""
                );
            }
            None => {
                require!(
                    survey.url_parameters.contains(id),
                    ["covariate", index, "id"],
                    "nothing supplies {}; add it to `url_parameters`, or ask it as a [[before]] question",
                    quoted(id)
                );
            }
        }
    }
    Ok(())
}

pub(super) fn adaptive(survey: &Survey) -> Checked {
    let adaptive = &survey.adaptive;
    require!(
        adaptive.length <= MAX_QUESTIONS && adaptive.checks <= MAX_QUESTIONS,
        ["adaptive", "length"],
        "ask at most {MAX_QUESTIONS} questions"
    );
    require!((0.0..=1.0).contains(&adaptive.epsilon), ["adaptive", "epsilon"], "choose a chance from 0 to 1");
    require!(
        (0.0..=1.0).contains(&adaptive.stop_at),
        ["adaptive", "stop_at"],
        "choose a squared error from 0 to 1; `askfew simulate` shows what each length gives"
    );
    require!(
        adaptive.stop_at == 0.0 || adaptive.min_length <= adaptive.length,
        ["adaptive", "min_length"],
        "make `min_length` no larger than `length`"
    );
    require!(adaptive.page_size > 0, ["adaptive", "page_size"], "a page holds at least one question");
    require!(
        adaptive.target != Target::Scales || !survey.scales.is_empty(),
        ["adaptive", "target"],
        "there are no scales to target; add a [[scale]]"
    );
    let mut owed = 0;
    for (name, topic) in &survey.topics {
        let members = || survey.bank.iter().filter(|question| question.topic.as_ref() == Some(name));
        let (count, always) = (members().count(), members().filter(|question| question.always).count());
        require!(count > 0, ["topics", name], "no question has topic = {}; correct the name", quoted(name));
        require!(topic.min <= count, ["topics", name, "min"], "this topic has only {count} questions; lower `min`");
        require!(topic.max.is_none_or(|max| max >= topic.min), ["topics", name, "max"], "make `max` at least `min`");
        owed += topic.min.saturating_sub(always);
        require!(
            owed <= adaptive.length,
            ["topics", name, "min"],
            "the topics' minimums need more than the {} adaptive questions; lower them, or raise `length`",
            adaptive.length
        );
    }
    Ok(())
}

pub(super) fn model(survey: &Survey) -> Checked {
    let model = &survey.model;
    require!(
        model.rank.is_none_or(|rank| (1..=MAX_RANK).contains(&rank)),
        ["rank"],
        "choose a rank from 1 to {MAX_RANK}, or leave it out"
    );
    require!(
        model.noise.is_none_or(|noise| (1e-4..=100.0).contains(&noise)),
        ["noise"],
        "choose a variance from 0.0001 to 100"
    );
    let ordinal = model.likelihood == Some(LikelihoodName::Ordinal);
    require!(
        !ordinal || model.method == Method::Marginal,
        ["likelihood"],
        "only method = \"marginal\" fits ordinal questions; remove this line"
    );
    Ok(())
}
