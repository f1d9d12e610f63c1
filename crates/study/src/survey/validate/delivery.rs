//! The screens around the questions, and where records go.

use super::{Checked, is_web_address, translated};
use crate::error::quoted;
use crate::survey::{EndpointKind, Survey, interface};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

const SECRET_KEY: &str = "this is a secret key, and every respondent could read it; use the publishable or anon key";

pub(super) fn screens(survey: &Survey) -> Checked {
    translated(survey, Some(&survey.title), &[&"title"])?;
    for (name, screen) in [("welcome", &survey.welcome), ("consent", &survey.consent)] {
        translated(survey, screen.as_ref().and_then(|screen| screen.title.as_ref()), &[&name, &"title"])?;
        translated(survey, screen.as_ref().map(|screen| &screen.text), &[&name, &"text"])?;
    }
    for (name, screen) in [
        ("closing", &survey.closing),
        ("screened_out", &survey.screened_out),
        ("declined", &survey.declined),
        ("over_quota", &survey.over_quota),
    ] {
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

pub(super) fn endpoint(survey: &Survey) -> Checked {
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
        require!(!holds_secret_key(value), ["headers", name], "{SECRET_KEY}");
    }
    require!(!endpoint.url.as_deref().is_some_and(holds_secret_key), ["url"], "{SECRET_KEY}");
    Ok(())
}

/// Supabase's secret keys bypass row security. The older kind is a JSON Web Token whose role is `service_role`.
fn holds_secret_key(text: &str) -> bool {
    let claims_service_role = |part: &str| {
        let claims = BASE64_URL_SAFE_NO_PAD.decode(part.trim_end_matches('=')).unwrap_or_default();
        serde_json::from_slice::<serde_json::Value>(&claims).is_ok_and(|claims| claims["role"] == "service_role")
    };
    text.contains("sb_secret_") || text.split('.').any(claims_service_role)
}
