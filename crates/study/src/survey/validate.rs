//! What survey.toml must satisfy beyond its types. Each fault says how to mend it.

use super::{
    Condition, Crowd, EndpointKind, FORMAT, Kind, LikelihoodName, MAX_QUESTIONS, Method, Question, Survey, Text,
};
use super::{Usage, Value, interface};
use crate::error::{listed, quoted};
use askfew_engine::{MAX_RANK, Target};
use std::collections::HashSet;

const MAX_CODES: usize = 300;
const MAX_TEXT_LENGTH: usize = 20_000;

pub(super) struct Fault {
    /// The way from the top of the file to the setting.
    pub keys: Vec<String>,
    pub cause: String,
}

type Checked = Result<(), Fault>;

/// `require!(test, [key, ...], "cause", ...)` returns a fault at that setting unless the test holds.
macro_rules! require {
    ($test:expr, [$($key:expr),*], $($cause:tt)+) => {
        let holds: bool = $test;
        if !holds {
            return Err(Fault { keys: vec![$($key.to_string()),*], cause: format!($($cause)+) });
        }
    };
}

fn under(checked: Checked, keys: &[&dyn ToString]) -> Checked {
    checked.map_err(|fault| Fault { keys: keys.iter().map(|key| key.to_string()).chain(fault.keys).collect(), ..fault })
}

pub(super) fn validate(survey: &Survey) -> Checked {
    require!(
        survey.format == FORMAT,
        ["format"],
        "this askfew reads format {FORMAT}; upgrade askfew, or correct the number"
    );
    require!(!survey.languages.is_empty(), ["languages"], "list at least one language, such as \"en\"");
    for tag in &survey.languages {
        let sound =
            tag.split('-').all(|part| (2..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric()));
        require!(
            sound && tag.split('-').next().is_some_and(|base| base.len() <= 3),
            ["languages"],
            "{} is not a language tag; write one such as \"en\" or \"pt-BR\"",
            quoted(tag)
        );
    }
    let count = survey.bank.len() + survey.fixed().count();
    require!(count > 0 || survey.crowd.is_some(), [], "the survey has no questions; add a [[question]]");
    require!(count <= MAX_QUESTIONS, ["question", MAX_QUESTIONS], "a survey holds at most {MAX_QUESTIONS} questions");
    screens(survey)?;
    let mut ids = HashSet::new();
    let mut earlier = Vec::new();
    for (block, questions) in [("before", &survey.before), ("question", &survey.bank), ("after", &survey.after)] {
        for (index, one) in questions.iter().enumerate() {
            let role =
                if block == "question" { bank_question(survey, one) } else { fixed_question(survey, one, &earlier) };
            under(new_id(&one.id, &mut ids).and(question(survey, one)).and(role), &[&block, &index])?;
            earlier.push(one);
        }
    }
    if let Some(block) = &survey.crowd {
        under(crowd(survey, block, &mut ids), &[&"crowd"])?;
    }
    scales_and_covariates(survey, &mut ids)?;
    adaptive(survey)?;
    under(model(survey), &[&"model"])?;
    under(endpoint(survey), &[&"endpoint"])
}

fn new_id<'a>(id: &'a str, ids: &mut HashSet<&'a str>) -> Checked {
    let sound = !id.trim().is_empty() && id.len() <= 200 && !id.contains(char::is_control);
    require!(sound, ["id"], "an id needs 1 to 200 characters on one line");
    require!(
        !crate::export::RESERVED.contains(&id),
        ["id"],
        "exports have a column of their own named {id}; choose another id, and set column = {} if the pilot uses that name",
        quoted(id)
    );
    require!(ids.insert(id), ["id"], "the id {} is used twice; give each question and scale its own", quoted(id));
    Ok(())
}

fn translated(survey: &Survey, text: Option<&Text>, keys: &[&dyn ToString]) -> Checked {
    let check = || {
        let Some(Text::Translated(texts)) = text else { return Ok(()) };
        for tag in texts.keys() {
            require!(
                survey.languages.contains(tag),
                [],
                "this text is in {}; add that to `languages` at the top",
                quoted(tag)
            );
        }
        for tag in &survey.languages {
            require!(texts.contains_key(tag), [], "this text has no translation; add {tag} = \"…\"");
        }
        Ok(())
    };
    under(check(), keys)
}

fn is_web_address(url: &str) -> bool {
    ["https://", "http://"].iter().any(|scheme| url.strip_prefix(scheme).is_some_and(|rest| !rest.is_empty()))
        && !url.contains(' ')
}

fn screens(survey: &Survey) -> Checked {
    translated(survey, Some(&survey.title), &[&"title"])?;
    for (name, screen) in [("welcome", &survey.welcome), ("consent", &survey.consent)] {
        translated(survey, screen.as_ref().and_then(|screen| screen.title.as_ref()), &[&name, &"title"])?;
        translated(survey, screen.as_ref().map(|screen| &screen.text), &[&name, &"text"])?;
    }
    for (name, screen) in
        [("closing", &survey.closing), ("screened_out", &survey.screened_out), ("declined", &survey.declined)]
    {
        translated(survey, screen.title.as_ref(), &[&name, &"title"])?;
        translated(survey, screen.text.as_ref(), &[&name, &"text"])?;
        let Some(url) = &screen.redirect else { continue };
        require!(is_web_address(url), [name, "redirect"], "a redirect is a full address that starts with https://");
        for mark in url.split('{').skip(1).filter_map(|rest| rest.split_once('}')).map(|(mark, _)| mark) {
            let known = mark == "interview_id" || survey.url_parameters.iter().any(|parameter| parameter == mark);
            require!(known, [name, "redirect"], "{{{mark}}} is not captured; add {} to `url_parameters`", quoted(mark));
        }
    }
    for key in survey.interface.keys() {
        require!(
            interface::keys().any(|known| known == key),
            ["interface", key],
            "the page has no words named {key}; choose from {}",
            interface::keys().collect::<Vec<_>>().join(", ")
        );
    }
    if let Some(id) = &survey.participant_id {
        let known = survey.url_parameters.contains(id) || survey.fixed().any(|question| question.id == *id);
        require!(known, ["participant_id"], "{} is not captured; add it to `url_parameters`", quoted(id));
    }
    require!(survey.kiosk.idle_seconds > 0, ["kiosk", "idle_seconds"], "give respondents at least a second");
    let pin_sound =
        survey.kiosk.pin.as_ref().is_none_or(|pin| pin.len() >= 4 && pin.chars().all(|c| c.is_ascii_digit()));
    require!(pin_sound, ["kiosk", "pin"], "a PIN is four or more digits");
    Ok(())
}

fn choices(survey: &Survey, codes: &[f64], labels: &[Text], least: usize) -> Checked {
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

fn rising(codes: &[f64]) -> Checked {
    require!(
        codes.windows(2).all(|pair| pair[1] - pair[0] > 1e-6),
        ["codes"],
        "list the codes of a scale in rising order, with the labels to match"
    );
    Ok(())
}

fn question(survey: &Survey, question: &Question) -> Checked {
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

fn bank_question(survey: &Survey, question: &Question) -> Checked {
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

fn fixed_question(survey: &Survey, question: &Question, earlier: &[&Question]) -> Checked {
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

fn scales_and_covariates<'a>(survey: &'a Survey, ids: &mut HashSet<&'a str>) -> Checked {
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

fn adaptive(survey: &Survey) -> Checked {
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

fn model(survey: &Survey) -> Checked {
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

fn endpoint(survey: &Survey) -> Checked {
    let endpoint = &survey.endpoint;
    let needs_url = matches!(endpoint.kind, EndpointKind::Json | EndpointKind::AppsScript | EndpointKind::Supabase);
    require!(!needs_url || endpoint.url.is_some(), ["kind"], "this kind of endpoint needs a `url`");
    require!(
        endpoint.url.as_ref().is_none_or(|url| is_web_address(url) || url.starts_with(['/', '.'])),
        ["url"],
        "write a full address that starts with https://, or a path that starts with / or ./"
    );
    require!(
        endpoint.kind != EndpointKind::Datapipe || endpoint.experiment.is_some(),
        ["kind"],
        "DataPipe needs `experiment`, the id on its dashboard"
    );
    let has_key = endpoint.headers.keys().any(|name| name.eq_ignore_ascii_case("apikey"));
    require!(
        endpoint.kind != EndpointKind::Supabase || has_key,
        ["kind"],
        "Supabase needs headers = {{ apikey = \"…\" }}, with the project's publishable key"
    );
    require!(
        endpoint.kind != EndpointKind::AppsScript || endpoint.headers.is_empty(),
        ["headers"],
        "Apps Script cannot take headers; remove them"
    );
    for (name, value) in &endpoint.headers {
        let sound = !name.is_empty()
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            && value.chars().all(|c| (' '..='~').contains(&c));
        require!(
            sound,
            ["headers", name],
            "a header's name is letters, digits and dashes, and its value is one line of ASCII"
        );
        require!(
            !value.contains("sb_secret_"),
            ["headers", name],
            "this is a secret key, and every respondent could read it; use the publishable key"
        );
    }
    Ok(())
}

fn crowd<'a>(survey: &Survey, crowd: &'a Crowd, ids: &mut HashSet<&'a str>) -> Checked {
    require!(!crowd.text.first().trim().is_empty(), ["text"], "write the question to ask about each item, as `text`");
    translated(survey, Some(&crowd.text), &[&"text"])?;
    choices(survey, &crowd.codes, &crowd.labels, 2)?;
    rising(&crowd.codes)?;
    require!(crowd.ratings <= 100, ["ratings"], "ask for at most 100 ratings");
    require!(crowd.top > 0, ["top"], "look for at least one item");
    require!((0.0..=60.0).contains(&crowd.wait_seconds), ["wait_seconds"], "choose from 0 to 60 seconds");
    require!(
        crowd.open.len() + crowd.seeds.len() + crowd.fixed.len() > 0,
        [],
        "add a [[crowd.open]] question, or `seeds` to rate"
    );
    for (key, items) in [("seeds", &crowd.seeds), ("fixed", &crowd.fixed)] {
        require!(items.iter().all(|item| !item.trim().is_empty()), [key], "remove the empty item");
    }
    for (index, open) in crowd.open.iter().enumerate() {
        under(new_id(&open.id, ids).and(question(survey, &open.question())), &[&"open", &index])?;
    }
    let pipeline = &crowd.pipeline;
    let uses_server =
        pipeline.model.is_some() || pipeline.embedding_model.is_some() || pipeline.moderation_model.is_some();
    require!(
        pipeline.server.is_some() == uses_server,
        ["pipeline", "server"],
        "give both the `server` and the `model` to use there"
    );
    require!(
        pipeline.server.as_deref().is_none_or(is_web_address),
        ["pipeline", "server"],
        "write a full address, such as \"https://api.openai.com/v1\""
    );
    require!(
        pipeline.similarity.is_none_or(|cosine| (0.0..=1.0).contains(&cosine)),
        ["pipeline", "similarity"],
        "choose a cosine from 0 to 1"
    );
    require!(
        (0.01..=600.0).contains(&pipeline.timeout_seconds),
        ["pipeline", "timeout_seconds"],
        "choose up to 600 seconds"
    );
    let variable = &pipeline.key_variable;
    require!(
        variable.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        ["pipeline"],
        "`key_variable` is the name of an environment variable, never the key itself"
    );
    Ok(())
}
