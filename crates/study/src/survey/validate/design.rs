//! What the engine and the fit are given.

use super::questions::condition;
use super::{Checked, Ids, new_id, under};
use crate::error::quoted;
use crate::survey::{LikelihoodName, MAX_QUESTIONS, Method, Survey, Usage};
use askfew_engine::{MAX_RANK, Target};
use std::collections::HashSet;

pub(super) fn quotas(survey: &Survey) -> Checked {
    for (index, quota) in survey.quotas.iter().enumerate() {
        let is_new = survey.quotas[..index].iter().all(|other| other.id != quota.id);
        let is_name = !quota.id.trim().is_empty() && quota.id.len() <= 100;
        require!(is_new && is_name, ["quota", index, "id"], "give each quota its own id, of 1 to 100 characters");
        under(condition(survey, &quota.when, None), &[&"quota", &index, &"when"])?;
        for id in quota.when.questions() {
            require!(
                survey.before.iter().any(|question| question.id == id),
                ["quota", index, "when"],
                "a quota turns people away before the bank, so make {} a [[before]] question",
                quoted(id)
            );
        }
    }
    Ok(())
}

pub(super) fn scales_and_covariates(survey: &Survey, ids: &mut Ids) -> Checked {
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
                survey.bank.iter().all(|question| question.id != *id || question.kind.coding().is_direct()),
                ["scale", index, key],
                "{} is no rating or number, so it cannot be added up; take it out of the scale",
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
        require!(
            scale.stop_at_se.is_none_or(|se| se > 0.0 && se.is_finite()),
            ["scale", index, "stop_at_se"],
            "choose a standard error above 0; `askfew simulate` shows what each length gives"
        );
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
                let usable = opening.is_single() || (opening.is_numeric() && covariate.usage != Usage::Subgroup);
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

/// Marks the questions of the short form as always asked.
pub(super) fn short_form(survey: &mut Survey) -> Checked {
    for id in survey.adaptive.short_form.clone() {
        let place = survey.bank.iter().position(|question| question.id == id);
        require!(
            place.is_some(),
            ["adaptive", "short_form"],
            "the bank has no question {}; correct the id",
            quoted(&id)
        );
        let place = place.unwrap_or_default();
        require!(
            survey.parent_of(&survey.bank[place]).is_none(),
            ["adaptive", "short_form"],
            "{} is a follow-up, which comes with the question that it follows; take it off the list",
            quoted(&id)
        );
        survey.bank[place].always = true;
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
    require!(
        adaptive.minutes.is_none_or(|minutes| (0.1..=600.0).contains(&minutes)),
        ["adaptive", "minutes"],
        "choose from 0.1 to 600 minutes"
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
    require!(
        !adaptive.learn || adaptive.checks > 0,
        ["adaptive", "learn"],
        "a model is judged by the checks, so set `checks` to 1 or more"
    );
    require!(
        !adaptive.learn || survey.model.method == Method::Marginal,
        ["adaptive", "learn"],
        "only method = \"marginal\" can learn from an adaptive survey's interviews; remove this line"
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
