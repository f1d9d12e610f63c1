//! The crowd block.

use super::entries::{has_words, options};
use super::questions::rising;
use super::{Checked, Ids, is_web_address, new_id, translated, under};
use crate::survey::{Crowd, Survey};

pub(super) fn crowd(survey: &Survey, crowd: &Crowd, ids: &mut Ids) -> Checked {
    require!(!crowd.text.first().trim().is_empty(), ["text"], "write the question to ask about each item, as `text`");
    translated(survey, Some(&crowd.text), &[&"text"])?;
    options(survey, &crowd.codes, &crowd.labels, 2)?;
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
        let (most, longest) = (Crowd::MAX_ITEMS, Crowd::MAX_ITEM_LENGTH);
        require!(items.len() <= most, [key], "list at most {most} items");
        let fits = |item: &String| item.chars().count() <= longest && !item.trim().contains(char::is_control);
        require!(items.iter().all(fits), [key], "an item is one line of at most {longest} characters");
    }
    for (index, open) in crowd.open.iter().enumerate() {
        let wording = has_words(survey, &open.text).and(translated(survey, open.hint.as_ref(), &[&"hint"]));
        under(new_id(&open.id, ids).and(wording), &[&"open", &index])?;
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
    for (key, cosine) in [("similarity", pipeline.similarity), ("theme_similarity", pipeline.theme_similarity)] {
        let is_cosine = cosine.is_none_or(|cosine| (0.0..=1.0).contains(&cosine));
        require!(is_cosine, ["pipeline", key], "choose a cosine from 0 to 1");
    }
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
