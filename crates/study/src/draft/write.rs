use super::numbers::tally;
use super::{Plan, Role, Scale};
use crate::error::{listed, quoted};
use crate::fit::MIN_SUBGROUP;
use crate::survey::{Preset, Usage};

fn quote(text: &str) -> String {
    // A file in an old encoding loses its accents here, and survey.toml refuses the mark that is left.
    toml::Value::from(text.replace(char::REPLACEMENT_CHARACTER, "?")).to_string()
}

fn list(values: impl Iterator<Item = String>) -> String {
    format!("[{}]", values.collect::<Vec<_>>().join(", "))
}

fn numbers(values: &[f64]) -> String {
    list(values.iter().map(f64::to_string))
}

/// What `init` prints beside a column's heading.
pub(super) fn summary(plan: &Plan) -> String {
    let fate = match &plan.role {
        Role::Choice(Scale { labels, unconfirmed: true, .. }) => {
            format!("question, in an UNCONFIRMED order: {}", labels.join(" < "))
        }
        Role::Choice(Scale { codes, labels, .. }) => {
            let end = |place: usize| match labels.get(place).filter(|label| !label.is_empty()) {
                Some(label) => format!("{} ({label})", codes[place]),
                None => codes[place].to_string(),
            };
            let chosen = tally(plan.column);
            let is_chosen = |code: f64| chosen.iter().any(|value| value.0 == code);
            let added: Vec<_> = codes.iter().filter(|&&code| labels.is_empty() && !is_chosen(code)).collect();
            let doubt =
                if added.is_empty() { String::new() } else { format!(", though nobody chose {}", listed(added)) };
            format!("question, {} to {}{doubt}", end(0), end(codes.len() - 1))
        }
        Role::Range { min, max, .. } => format!("question, any number from {min} to {max}"),
        Role::Covariate(Usage::Subgroup) => {
            let values =
                plan.column.answers().filter(|level| level.count >= MIN_SUBGROUP).map(|level| quoted(&level.text));
            format!("covariate, as unordered subgroups, which the site will list: {}", listed(values))
        }
        Role::Covariate(_) => "covariate, as a number".into(),
        Role::LeftOut(reason) => return format!("left out: {reason}"),
    };
    let damaged = plan
        .column
        .names()
        .chain(plan.column.answers().map(|level| &*level.text))
        .any(|text| text.contains(char::REPLACEMENT_CHARACTER));
    let missing =
        if plan.missing.is_empty() { String::new() } else { format!("; {} means no answer", listed(&plan.missing)) };
    fate + &missing + if damaged { "; some letters were unreadable, so save the file as UTF-8" } else { "" }
}

pub(super) fn survey(plans: &[Plan], title: &str, preset: Option<Preset>) -> String {
    let (mut scales, mut questions, mut covariates, mut parameters) =
        (Vec::<&Scale>::new(), Vec::new(), Vec::new(), Vec::new());
    for Plan { column, role, missing } in plans {
        let reserved = crate::export::RESERVED.contains(&column.id.as_str());
        let id = if reserved {
            format!("{}_question", column.id)
        } else {
            column.id.replace(char::REPLACEMENT_CHARACTER, "")
        };
        let mut source = if reserved { format!("column = {}\n", quote(&column.id)) } else { String::new() };
        if !missing.is_empty() {
            source += &format!("missing = {}\n", numbers(missing));
        }
        let answers = match role {
            Role::LeftOut(_) => continue,
            Role::Covariate(usage) => {
                let usage = if *usage == Usage::Subgroup { "subgroup" } else { "regression" };
                covariates.push(format!("[[covariate]]\nid = {}\nuse = \"{usage}\"\n{source}", quote(&id)));
                parameters.push(quote(&id));
                continue;
            }
            Role::Range { min, max, whole: true } => format!("type = \"slider\"\nmin = {min}\nmax = {max}\n"),
            Role::Range { min, max, whole: false } => format!("type = \"number\"\nmin = {min}\nmax = {max}\n"),
            Role::Choice(scale) => {
                let place = scales.iter().position(|other| *other == scale).unwrap_or_else(|| {
                    scales.push(scale);
                    scales.len() - 1
                });
                format!("options = \"scale{}\"\n", place + 1)
            }
        };
        let text = quote(column.wording.as_ref().unwrap_or(&column.name));
        questions.push(format!("[[question]]\nid = {}\ntext = {text}\n{answers}{source}", quote(&id)));
    }
    let options = scales.iter().enumerate().map(|(place, Scale { codes, labels, pilot_codes, unconfirmed })| {
        let recodes =
            if pilot_codes.is_empty() { String::new() } else { format!("pilot_codes = {}\n", numbers(pilot_codes)) };
        let labels = match labels.is_empty() {
            true => format!("# labels = {}\n", list(codes.iter().map(|_| quote("…")))),
            false => format!("labels = {}\n", list(labels.iter().map(|label| quote(label)))),
        };
        let doubt = if *unconfirmed {
            "# This order is a guess. Put the labels from low to high, then delete the next line.\nunconfirmed = true\n"
        } else {
            ""
        };
        format!("[options.scale{}]\ncodes = {}\n{labels}{recodes}{doubt}", place + 1, numbers(codes))
    });
    let checks = 2.min(questions.len() - 1);
    let length = 8.min(questions.len() - checks).min(questions.len().div_ceil(2));
    let (title, parameters) = (quote(title), list(parameters.into_iter()));
    let preset = if preset.is_some() { "preset = \"paper\"\n" } else { "" };
    let (options, questions) = (options.collect::<Vec<_>>().join("\n"), questions.join("\n"));
    let covariates = match covariates.is_empty() {
        true => String::new(),
        false => format!(
            "\n# Each value comes from the URL (?name=value), or from a [[before]] question with the same id.\n{}",
            covariates.join("\n")
        ),
    };
    format!(
        r#"#:schema survey.schema.json
# Mend the wording freely. Changing an id or a code needs another `askfew fit`.
format = 1
title = {title}
{preset}
# The URL parameters to store with each interview, such as "PROLIFIC_PID".
url_parameters = {parameters}

# [welcome]
# text = "This takes about two minutes."

# [consent]
# text = "What the study is for, and what happens to the answers."

# [closing]
# text = "Thank you for your time."

[adaptive]
# Questions chosen for each respondent. `askfew simulate` recommends a number.
length = {length}
# Questions drawn at random at the end. They keep the toplines right whatever the model gets wrong.
checks = {checks}

[endpoint]
# Where answers go. With no url, to the `askfew serve` that served the page.
kind = "collector"
# url = "https://survey.example.org/api/interviews"

# Answers that several questions share. Respondents see the labels, or the codes if there are none.
{options}
{questions}{covariates}"#
    )
}
