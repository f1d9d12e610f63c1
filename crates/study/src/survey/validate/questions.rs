//! What a question must satisfy in its block, and in relation to those before it. `survey` holds the earlier ones.

use super::entries::options;
use super::{Checked, under};
use crate::error::quoted;
use crate::survey::{LikelihoodName, Method, Question, Survey};
use askfew_engine::{Condition, Kind, Value};

/// Each option of an unordered choice or a select-all question is an item that every step must weigh.
const MAX_BANK_OPTIONS: usize = 300;
const MOVE: &str = "make this a [[before]] or [[after]] question";

pub(super) fn rising(codes: &[f64]) -> Checked {
    require!(
        codes.windows(2).all(|pair| pair[1] - pair[0] > 1e-6),
        ["codes"],
        "list the codes of a scale in rising order, with the labels to match; if it is no scale, write ordered = false"
    );
    Ok(())
}

pub(super) fn bank_question(survey: &Survey, question: &Question) -> Checked {
    let fixed_only = [
        ("screen_out_if", question.screen_out_if.is_some()),
        ("expect", question.expect.is_some()),
        ("same_screen", question.same_screen),
    ];
    for (key, is_used) in fixed_only {
        require!(!is_used, [key], "the engine decides who sees a bank question, so it takes no `{key}`; {MOVE}");
    }
    require!(
        question.codes().len() <= MAX_BANK_OPTIONS,
        ["labels"],
        "the bank takes at most {MAX_BANK_OPTIONS} options; {MOVE}"
    );
    let is_ordinal = question.likelihood == Some(LikelihoodName::Ordinal);
    let is_marginal = survey.model.method == Method::Marginal;
    require!(
        !is_ordinal || is_marginal,
        ["likelihood"],
        "only method = \"marginal\" fits ordinal questions; remove this line"
    );
    match &question.kind {
        Kind::Ordinal(choices) => {
            options(survey, &choices.codes, &question.labels, 2)?;
            rising(&choices.codes)?;
        }
        Kind::Nominal(choices) | Kind::Multiple(choices) | Kind::Ranking(choices) => {
            let least = if matches!(question.kind, Kind::Multiple(_)) { 1 } else { 2 };
            options(survey, &choices.codes, &question.labels, least)?;
            let is_gaussian = question.likelihood == Some(LikelihoodName::Gaussian);
            require!(!is_gaussian, ["likelihood"], "only a scale or a number can be Gaussian; remove this line");
        }
        Kind::Number(bounds) | Kind::Slider(bounds) => {
            require!(bounds.min.and(bounds.max).is_some(), ["type"], "a number in the bank needs `min` and `max`");
            require!(!is_ordinal, ["likelihood"], "a number is Gaussian; remove this line");
        }
        Kind::Text { .. } | Kind::Info => {
            require!(false, ["type"], "the model cannot predict this type; {MOVE}");
        }
    }
    require!(
        question.importance.is_none_or(|weight| (0.0..=1e6).contains(&weight)),
        ["importance"],
        "choose an importance from 0 to 1,000,000"
    );
    if let Some(test) = &question.show_if {
        under(condition(survey, test, None), &[&"show_if"])?;
        follow_up(survey, question)?;
    }
    Ok(())
}

/// A follow-up comes straight after its parent, so whatever else it tests must be known by then.
fn follow_up(survey: &Survey, question: &Question) -> Checked {
    let ancestors = survey.ancestors_of(question);
    let Some(&root) = ancestors.last() else { return Ok(()) };
    let parent = quoted(&survey.bank[ancestors[0]].id);
    let tested = question.tested();
    for (index, other) in survey.bank.iter().enumerate().filter(|(_, other)| tested.contains(&other.id.as_str())) {
        let is_asked_first =
            other.always && survey.parent_of(other).is_none() && (!survey.bank[root].always || index < root);
        require!(
            ancestors.contains(&index) || is_asked_first,
            ["show_if"],
            "this follows {parent}, and {} may not have been asked by then; give that one always = true",
            quoted(&other.id)
        );
    }
    require!(
        !question.always || survey.bank[root].always,
        ["always"],
        "this follows {parent}, which not everyone is asked; remove this line, or give that one always = true"
    );
    Ok(())
}

/// `screen` holds the earlier questions that this one shares a screen with.
pub(super) fn fixed_question(survey: &Survey, question: &Question, screen: &[Question]) -> Checked {
    let bank_only = [
        ("likelihood", question.likelihood.is_some()),
        ("importance", question.importance.is_some()),
        ("topic", question.topic.is_some()),
        ("always", question.always),
    ];
    for (key, is_used) in bank_only {
        require!(!is_used, [key], "only bank questions take `{key}`; remove it, or make this a [[question]]");
    }
    require!(
        question.expect.is_none_or(|code| question.accepts(code)),
        ["expect"],
        "no respondent can give this answer; choose one of the question's codes"
    );
    if let Some(test) = &question.show_if {
        under(condition(survey, test, None), &[&"show_if"])?;
        if let Some(beside) = screen.iter().find(|other| question.tested().contains(&other.id.as_str())) {
            require!(
                false,
                ["same_screen"],
                "this depends on {}, which is on the same screen; remove this line",
                quoted(&beside.id)
            );
        }
        // Words are not estimated, so it does no harm that only some are asked for them.
        if !matches!(question.kind, Kind::Text { .. } | Kind::Info) {
            under(tests_what_all_are_asked(survey, test), &[&"show_if"])?;
        }
    }
    if let Some(test) = &question.screen_out_if {
        under(condition(survey, test, Some(question)), &[&"screen_out_if"])?;
        under(tests_what_all_are_asked(survey, test), &[&"screen_out_if"])?;
    }
    Ok(())
}

fn tests_what_all_are_asked(survey: &Survey, test: &Condition) -> Checked {
    let tested = test.questions();
    for subject in survey.bank.iter().filter(|subject| tested.contains(&subject.id.as_str())) {
        require!(
            is_asked_of_all(survey, subject),
            ["question"],
            "not everyone is asked {}; give it always = true, or make this a [[question]], which then follows it",
            quoted(&subject.id)
        );
    }
    Ok(())
}

/// Whether a bank question is put to everyone to whom it applies.
fn is_asked_of_all(survey: &Survey, question: &Question) -> bool {
    survey.ancestors_of(question).last().map_or(question, |&root| &survey.bank[root]).always
}

/// Checks the answers piped into a question's wording. Braces around anything but a question's id are only text.
pub(super) fn piping(survey: &Survey, question: &Question, screen: &[Question]) -> Checked {
    let texts = [&question.text].into_iter().chain(&question.hint).chain(&question.labels);
    for mark in texts.chain(question.grid.as_ref().map(|grid| &grid.text)).flat_map(|text| text.marks()) {
        require!(
            screen.iter().all(|other| other.id != mark),
            ["text"],
            "{{{mark}}} is on the same screen, so it has no answer yet; remove `same_screen`"
        );
        let Some(source) = survey.bank.iter().position(|other| other.id == mark) else { continue };
        require!(
            is_asked_of_all(survey, &survey.bank[source]) || survey.ancestors_of(question).contains(&source),
            ["text"],
            "not everyone is asked {{{mark}}}; give it always = true, or make this its follow-up with `show_if`"
        );
    }
    Ok(())
}

/// A condition may test the questions so far, and `own` too if that is given.
pub(super) fn condition(survey: &Survey, test: &Condition, own: Option<&Question>) -> Checked {
    test.all.iter().chain(&test.any).try_for_each(|part| condition(survey, part, own))?;
    let has_range = test.at_least.or(test.at_most).is_some();
    let compares = !test.is.is_empty() || !test.is_not.is_empty() || has_range || test.answered.is_some();
    match (&test.question, &test.parameter) {
        (None, None) => {
            let is_group = test.all.len() + test.any.len() > 0;
            require!(!compares && is_group, [], "name a `question` or a `parameter` to test");
            return Ok(());
        }
        (Some(_), Some(_)) => {
            require!(false, ["parameter"], "test a question or a parameter, and join two tests with `all`");
        }
        (None, Some(name)) => {
            let is_captured = survey.url_parameters.contains(name);
            require!(is_captured, ["parameter"], "{} is not captured; add it to `url_parameters`", quoted(name));
        }
        (Some(id), None) => {
            let subject = survey.fixed().chain(&survey.bank).chain(own).find(|question| question.id == *id);
            require!(
                subject.is_some(),
                ["question"],
                "no question {} comes before this one; correct the id, or move the question",
                quoted(id)
            );
            for value in test.is.iter().chain(&test.is_not) {
                let is_possible = subject.is_some_and(|subject| match value {
                    Value::Number(code) => subject.accepts(*code),
                    Value::Text(_) => subject.is_text(),
                });
                require!(
                    is_possible,
                    ["is"],
                    "{} cannot have one of these answers; list its codes, not its labels",
                    quoted(id)
                );
            }
        }
    }
    let is_ordinary = test.at_least.iter().chain(&test.at_most).all(|end| end.is_finite());
    require!(is_ordinary, [], "`at_least` and `at_most` are ordinary numbers");
    require!(compares, [], "say what to test with `is`, `is_not`, `at_least`, `at_most` or `answered`");
    Ok(())
}
