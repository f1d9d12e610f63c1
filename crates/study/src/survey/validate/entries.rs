//! From an entry in survey.toml to the questions that it stands for: one, or one for each row of a grid.

use super::{Checked, Fault, is_web_address, translated, under};
use crate::error::{listed, quoted};
use crate::survey::entry::{Entry, TypeName, numbered};
use crate::survey::{Grid, PilotCoding, Question, Survey, Text};
use askfew_engine::{Bounds, Choices, Condition, DEFAULT_TEXT_LENGTH, Kind, MAX_NUMBER};

const MAX_CODES: usize = 1000;
/// Each place of each option is a parameter of the model, and nobody ranks more with care.
const MAX_RANKED: usize = 30;
const MAX_OPT_OUTS: usize = 10;
const MAX_TEXT_LENGTH: usize = 20_000;

pub(super) fn questions_of(survey: &Survey, mut entry: Entry) -> Result<Vec<Question>, Fault> {
    if let Some(name) = entry.options.clone() {
        let known = listed(survey.options.keys());
        require!(
            survey.options.contains_key(&name),
            ["options"],
            "there is no [options.{name}]; add one, or choose from: {known}"
        );
        entry.inherit(&survey.options[&name]);
    }
    wording(survey, &entry)?;
    keys_of_other_types(&entry)?;
    let kind = kind(survey, &entry)?;
    pilot_coding(&entry, &kind)?;
    if let Some(condition) = &mut entry.screen_out_if {
        test_by_default(condition, &entry.id);
    }
    let rows = entry.rows.clone();
    let whole = question(entry, kind);
    if rows.is_empty() {
        return Ok(vec![whole]);
    }
    let mut questions = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        under(has_words(survey, &row.text), &[&"rows", &index])?;
        questions.push(Question {
            id: row.id,
            text: row.text,
            grid: Some(Grid { id: whole.id.clone(), text: whole.text.clone() }),
            same_screen: whole.same_screen || index > 0,
            pilot: PilotCoding { column: row.column, ..whole.pilot.clone() },
            ..whole.clone()
        });
    }
    Ok(questions)
}

fn question(entry: Entry, kind: Kind) -> Question {
    Question {
        id: entry.id,
        kind,
        text: entry.text,
        hint: entry.hint,
        image: entry.image,
        grid: None,
        labels: entry.labels,
        formerly: entry.formerly,
        nets: entry.nets,
        dont_know: entry.dont_know,
        opt_outs: entry.opt_outs,
        required: entry.required,
        same_screen: entry.same_screen,
        show_if: entry.show_if,
        screen_out_if: entry.screen_out_if,
        expect: entry.expect,
        seconds: entry.seconds,
        always: entry.always,
        topic: entry.topic,
        importance: entry.importance,
        likelihood: entry.likelihood,
        pilot: PilotCoding {
            column: entry.column,
            columns: entry.columns,
            ticked: entry.ticked,
            codes: entry.pilot_codes,
            opt_out_codes: entry.opt_out_codes,
            missing: entry.missing,
            unconfirmed: entry.unconfirmed,
        },
    }
}

/// Points each part of a condition that names no subject at the question `id`.
fn test_by_default(condition: &mut Condition, id: &str) {
    let is_group = !condition.all.is_empty() || !condition.any.is_empty();
    if condition.question.is_none() && condition.parameter.is_none() && !is_group {
        condition.question = Some(id.into());
    }
    for part in condition.all.iter_mut().chain(&mut condition.any) {
        test_by_default(part, id);
    }
}

pub(super) fn has_words(survey: &Survey, text: &Text) -> Checked {
    require!(text.all().iter().all(|text| !text.trim().is_empty()), ["text"], "write the question's text");
    translated(survey, Some(text), &[&"text"])
}

fn wording(survey: &Survey, entry: &Entry) -> Checked {
    has_words(survey, &entry.text)?;
    translated(survey, entry.hint.as_ref(), &[&"hint"])?;
    require!(entry.opt_outs.len() <= MAX_OPT_OUTS, ["opt_outs"], "offer at most {MAX_OPT_OUTS} opt-outs");
    for opt_out in &entry.opt_outs {
        require!(!opt_out.first().trim().is_empty(), ["opt_outs"], "write the words of each opt-out");
        translated(survey, Some(opt_out), &[&"opt_outs"])?;
    }
    for present in entry.formerly.values() {
        let is_offered = entry.labels.iter().any(|label| label.all().contains(&present.as_str()));
        require!(
            is_offered,
            ["formerly"],
            "{} is not one of the labels; write \"old label\" = \"present label\"",
            quoted(present)
        );
    }
    require!(
        entry.seconds.is_none_or(|seconds| (0.1..=3600.0).contains(&seconds)),
        ["seconds"],
        "choose from 0.1 to 3,600 seconds"
    );
    let Some(image) = &entry.image else { return Ok(()) };
    let is_plain_name = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains(['\\', '?', '#']);
    let is_own_file = image.src.strip_prefix("images/").is_some_and(|path| path.split('/').all(is_plain_name));
    require!(
        is_own_file || is_web_address(&image.src),
        ["image", "src"],
        "write a full web address, or put the file in the study's images folder and write \"images/NAME\""
    );
    require!(
        !image.alt.first().trim().is_empty(),
        ["image", "alt"],
        "say what the picture shows, for those who cannot see it"
    );
    translated(survey, Some(&image.alt), &[&"image", &"alt"])
}

fn keys_of_other_types(entry: &Entry) -> Checked {
    use TypeName::{Grid, Info, Multiple, Number, Ranking, Single, Slider, Text};
    const CHOICES: &[TypeName] = &[Single, Multiple, Ranking, Grid];
    const NUMBERS: &[TypeName] = &[Number, Slider];
    const ASKED: &[TypeName] = &[Single, Multiple, Ranking, Grid, Number, Slider, Text];
    let keys: [(&str, bool, &[TypeName]); 18] = [
        ("codes", !entry.codes.is_empty(), CHOICES),
        ("labels", !entry.labels.is_empty(), &[Single, Multiple, Ranking, Grid, Slider]),
        ("rows", !entry.rows.is_empty(), &[Grid]),
        ("ordered", entry.ordered.is_some(), CHOICES),
        ("shuffle", entry.shuffle, CHOICES),
        ("anchored", !entry.anchored.is_empty(), CHOICES),
        ("other", !entry.other.is_empty(), &[Single, Multiple]),
        ("nets", entry.nets.is_some(), &[Single, Multiple, Grid]),
        ("exclusive", !entry.exclusive.is_empty(), &[Multiple]),
        ("columns", !entry.columns.is_empty(), &[Multiple, Ranking]),
        ("ticked", !entry.ticked.is_empty(), &[Multiple]),
        ("min", entry.min.is_some(), NUMBERS),
        ("max", entry.max.is_some(), NUMBERS),
        ("step", entry.step.is_some(), NUMBERS),
        ("required", entry.required, ASKED),
        ("dont_know", entry.dont_know, ASKED),
        ("opt_outs", !entry.opt_outs.is_empty(), ASKED),
        ("screen_out_if", entry.screen_out_if.is_some(), &[Single, Multiple, Ranking, Number, Slider, Text, Info]),
    ];
    for (key, is_used, types) in keys {
        let names = || listed(types.iter().map(|name| format!("{name:?}").to_lowercase()));
        require!(
            !is_used || types.contains(&entry.type_name),
            [key],
            "`{key}` is for these types: {}; remove it, or change `type`",
            names()
        );
    }
    require!(
        entry.type_name != Grid || !entry.rows.is_empty(),
        ["type"],
        "a grid needs `rows`, each with an id and a text"
    );
    require!(
        entry.type_name != Grid || entry.column.is_none(),
        ["column"],
        "give each of a grid's `rows` its own `column`"
    );
    Ok(())
}

fn kind(survey: &Survey, entry: &Entry) -> Result<Kind, Fault> {
    Ok(match entry.type_name {
        TypeName::Single | TypeName::Grid if entry.ordered == Some(false) => Kind::Nominal(choices(survey, entry)?),
        TypeName::Single | TypeName::Grid => Kind::Ordinal(choices(survey, entry)?),
        TypeName::Multiple => Kind::Multiple(choices(survey, entry)?),
        TypeName::Ranking => {
            let choices = choices(survey, entry)?;
            require!(
                (2..=MAX_RANKED).contains(&choices.codes.len()),
                ["labels"],
                "a ranking has 2 to {MAX_RANKED} options"
            );
            Kind::Ranking(choices)
        }
        TypeName::Number => Kind::Number(bounds(entry)?),
        TypeName::Slider => {
            require!(entry.min.and(entry.max).is_some(), ["type"], "a slider needs `min` and `max`");
            require!(matches!(entry.labels.len(), 0 | 2), ["labels"], "a slider takes two labels, for its ends");
            entry.labels.iter().try_for_each(|label| translated(survey, Some(label), &[&"labels"]))?;
            Kind::Slider(bounds(entry)?)
        }
        TypeName::Text => {
            let max_length = entry.max_length.unwrap_or(DEFAULT_TEXT_LENGTH);
            require!((1..=MAX_TEXT_LENGTH).contains(&max_length), ["max_length"], "choose from 1 to {MAX_TEXT_LENGTH}");
            Kind::Text { max_length }
        }
        TypeName::Info => Kind::Info,
    })
}

fn choices(survey: &Survey, entry: &Entry) -> Result<Choices, Fault> {
    let codes = numbered(&entry.codes, &entry.labels);
    options(survey, &codes, &entry.labels, 1)?;
    for (key, named) in [("anchored", &entry.anchored), ("other", &entry.other), ("exclusive", &entry.exclusive)] {
        require!(
            named.iter().all(|code| codes.contains(code)),
            [key],
            "list codes of this question, which are {}",
            listed(&codes)
        );
    }
    for (name, net) in entry.nets.iter().flatten() {
        let is_sound = !net.is_empty() && net.iter().all(|code| codes.contains(code));
        require!(is_sound, ["nets", name], "list codes of this question, which are {}", listed(&codes));
    }
    // "Other" and "None of these" make sense only after the options that they follow.
    let stays =
        |code: &&f64| [&entry.anchored, &entry.other, &entry.exclusive].iter().any(|named| named.contains(code));
    let anchored = codes.iter().filter(|_| entry.shuffle).filter(stays).copied().collect();
    Ok(Choices {
        codes,
        shuffle: entry.shuffle,
        anchored,
        other: entry.other.clone(),
        exclusive: entry.exclusive.clone(),
    })
}

/// Checks that there are at least `least` options, each with its own code and label.
pub(super) fn options(survey: &Survey, codes: &[f64], labels: &[Text], least: usize) -> Checked {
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
    let is_ordinary = codes.iter().all(|code| code.abs() < MAX_NUMBER);
    require!(is_ordinary && are_distinct(codes), ["codes"], "give each answer its own ordinary number as a code");
    labels.iter().try_for_each(|label| translated(survey, Some(label), &[&"labels"]))
}

fn are_distinct<T: PartialEq>(codes: &[T]) -> bool {
    codes.iter().enumerate().all(|(place, code)| !codes[..place].contains(code))
}

fn bounds(entry: &Entry) -> Result<Bounds, Fault> {
    for (key, value) in [("min", entry.min), ("max", entry.max), ("step", entry.step)] {
        require!(value.is_none_or(|value| value.abs() < MAX_NUMBER), [key], "`{key}` is an ordinary number");
    }
    require!(
        entry.min.zip(entry.max).is_none_or(|(min, max)| max - min > 1e-6),
        ["max"],
        "make `max` larger than `min`"
    );
    require!(entry.step.is_none_or(|step| step > 0.0), ["step"], "make `step` larger than 0");
    Ok(Bounds { min: entry.min, max: entry.max, step: entry.step })
}

fn pilot_coding(entry: &Entry, kind: &Kind) -> Checked {
    let options = kind.choices().map_or(0, |choices| choices.codes.len());
    require!(
        entry.pilot_codes.is_empty() || (are_distinct(&entry.pilot_codes) && entry.pilot_codes.len() == options),
        ["pilot_codes"],
        "give each of the {options} answers its own value in `pilot_codes`"
    );
    require!(
        entry.columns.is_empty() || entry.columns.len() == options,
        ["columns"],
        "name a column for each of the {options} options"
    );
    require!(
        entry.opt_out_codes.is_empty() || entry.opt_out_codes.len() == entry.opt_outs.len(),
        ["opt_out_codes"],
        "give a value for each of the {} `opt_outs`",
        entry.opt_outs.len()
    );
    Ok(())
}
