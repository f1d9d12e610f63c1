//! Questions, their answers and their conditions.

use super::{Checked, translated, under};
use crate::error::{listed, quoted};
use crate::survey::{Condition, Kind, LikelihoodName, Method, Question, Survey, Text, Value};

const MAX_CODES: usize = 300;
const MAX_TEXT_LENGTH: usize = 20_000;

pub(super) fn choices(survey: &Survey, codes: &[f64], labels: &[Text], least: usize) -> Checked {
    require!(
        (least..=MAX_CODES).contains(&codes.len()),
        ["codes"],
        "a choice needs {least} to {MAX_CODES} answers; give `labels`, `codes` or `options`"
    );
    require!(
        labels.is_empty() || labels.len() == codes.len(),
        ["labels"],
        "there are {} labels for {} codes; give one for each",
        labels.len(),
        codes.len()
    );
    for (place, code) in codes.iter().enumerate() {
        require!(
            code.abs() < 1e15 && !codes[..place].contains(code),
            ["codes"],
            "give each answer its own ordinary number as a code"
        );
    }
    labels.iter().try_for_each(|label| translated(survey, Some(label), &[&"labels"]))
}

pub(super) fn rising(codes: &[f64]) -> Checked {
    require!(
        codes.windows(2).all(|pair| pair[1] - pair[0] > 1e-6),
        ["codes"],
        "list the codes of a scale in rising order, with the labels to match"
    );
    Ok(())
}

pub(super) fn question(survey: &Survey, question: &Question) -> Checked {
    require!(question.text.all().iter().all(|text| !text.trim().is_empty()), ["text"], "write the question's text");
    translated(survey, Some(&question.text), &[&"text"])?;
    translated(survey, question.hint.as_ref(), &[&"hint"])?;
    if let Some(name) = &question.options {
        require!(
            survey.options.contains_key(name),
            ["options"],
            "there is no [options.{name}]; add one, or choose from: {}",
            listed(survey.options.keys())
        );
    }
    if question.is_choice() {
        choices(survey, &question.codes, &question.labels, 1)?;
    } else {
        require!(
            question.codes.is_empty(),
            ["codes"],
            "only single and multiple choice have codes; remove them, or change `type`"
        );
        let ends = question.kind == Kind::Slider && question.labels.len() == 2;
        require!(
            question.labels.is_empty() || ends,
            ["labels"],
            "a slider takes two labels, for its ends, and numbers and text take none"
        );
        question.labels.iter().try_for_each(|label| translated(survey, Some(label), &[&"labels"]))?;
    }
    let recodes = &question.pilot_codes;
    let distinct = (0..recodes.len()).all(|place| !recodes[..place].contains(&recodes[place]));
    require!(
        recodes.is_empty() || (distinct && recodes.len() == question.codes.len()),
        ["pilot_codes"],
        "give each of the {} answers its own number in `pilot_codes`",
        question.codes.len()
    );
    for (key, value) in [("min", question.min), ("max", question.max), ("step", question.step)] {
        require!(
            value.is_none_or(|value| question.is_numeric() && value.abs() < 1e15),
            [key],
            "`{key}` is an ordinary number, for type = \"number\" or \"slider\""
        );
    }
    require!(
        question.kind != Kind::Slider || question.min.and(question.max).is_some(),
        ["type"],
        "a slider needs `min` and `max`"
    );
    require!(
        question.min.zip(question.max).is_none_or(|(min, max)| max - min > 1e-6),
        ["max"],
        "make `max` larger than `min`"
    );
    require!(question.step.is_none_or(|step| step > 0.0), ["step"], "make `step` larger than 0");
    require!(
        (1..=MAX_TEXT_LENGTH).contains(&question.text_limit()),
        ["max_length"],
        "choose from 1 to {MAX_TEXT_LENGTH}"
    );
    Ok(())
}

pub(super) fn bank_question(survey: &Survey, question: &Question) -> Checked {
    const MOVE: &str = "make this a [[before]] or [[after]] question";
    require!(
        !matches!(question.kind, Kind::Multiple | Kind::Text),
        ["type"],
        "the model cannot predict this type; {MOVE}"
    );
    let fixed_only = [
        ("show_if", question.show_if.is_some()),
        ("screen_out_if", question.screen_out_if.is_some()),
        ("expect", question.expect.is_some()),
    ];
    for (key, used) in fixed_only {
        require!(!used, [key], "the engine decides who sees a bank question, so it takes no `{key}`; {MOVE}");
    }
    if question.is_choice() {
        choices(survey, &question.codes, &question.labels, 2)?;
        rising(&question.codes)?;
    } else {
        require!(question.min.and(question.max).is_some(), ["type"], "a number in the bank needs `min` and `max`");
        require!(
            question.likelihood != Some(LikelihoodName::Ordinal),
            ["likelihood"],
            "a number is Gaussian; remove this line"
        );
    }
    let ordinal = question.likelihood == Some(LikelihoodName::Ordinal);
    require!(
        !ordinal || survey.model.method == Method::Marginal,
        ["likelihood"],
        "only method = \"marginal\" fits ordinal questions; remove this line"
    );
    require!(
        question.importance.is_none_or(|weight| (0.0..=1e6).contains(&weight)),
        ["importance"],
        "choose an importance from 0 to 1,000,000"
    );
    Ok(())
}

pub(super) fn fixed_question(survey: &Survey, question: &Question, earlier: &[&Question]) -> Checked {
    let bank_only = [
        ("likelihood", question.likelihood.is_some()),
        ("importance", question.importance.is_some()),
        ("topic", question.topic.is_some()),
        ("always", question.always),
    ];
    for (key, used) in bank_only {
        require!(!used, [key], "only bank questions take `{key}`; remove it, or make this a [[question]]");
    }
    require!(
        question.expect.is_none_or(|code| question.accepts(code)),
        ["expect"],
        "no respondent can give this answer; choose one of the question's codes"
    );
    if let Some(test) = &question.show_if {
        under(condition(survey, test, earlier), &[&"show_if"])?;
    }
    if let Some(test) = &question.screen_out_if {
        under(condition(survey, test, &[earlier, &[question]].concat()), &[&"screen_out_if"])?;
    }
    Ok(())
}

fn condition(survey: &Survey, test: &Condition, earlier: &[&Question]) -> Checked {
    test.all.iter().chain(&test.any).try_for_each(|part| condition(survey, part, earlier))?;
    let compares = !test.is.is_empty() || !test.is_not.is_empty() || test.at_least.or(test.at_most).is_some();
    match (&test.question, &test.parameter) {
        (None, None) => {
            require!(
                !compares && test.all.len() + test.any.len() > 0,
                [],
                "name a `question` or a `parameter` to test"
            );
            return Ok(());
        }
        (None, Some(name)) => {
            require!(
                survey.url_parameters.contains(name),
                ["parameter"],
                "{} is not captured; add it to `url_parameters`",
                quoted(name)
            );
        }
        (Some(id), parameter) => {
            require!(
                parameter.is_none(),
                ["parameter"],
                "test a question or a parameter, and join two tests with `all`"
            );
            let subject = earlier.iter().find(|question| question.id == *id);
            require!(
                subject.is_some(),
                ["question"],
                "no question {} comes before this one; correct the id, or move the question",
                quoted(id)
            );
            let in_bank = survey.bank.iter().any(|question| question.id == *id && !question.always);
            require!(!in_bank, ["question"], "not everyone is asked {}; give it always = true", quoted(id));
            for value in test.is.iter().chain(&test.is_not) {
                let possible = subject.is_some_and(|subject| match value {
                    Value::Number(code) => subject.accepts(*code),
                    Value::Text(_) => subject.kind == Kind::Text,
                });
                require!(
                    possible,
                    ["is"],
                    "{} cannot have one of these answers; list its codes, not its labels",
                    quoted(id)
                );
            }
        }
    }
    require!(compares, [], "say what to test with `is`, `is_not`, `at_least` or `at_most`");
    Ok(())
}
