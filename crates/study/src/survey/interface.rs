//! The page's own words. A version carries only those of its languages.

use super::{Survey, Text};
use indexmap::IndexMap;
use std::sync::LazyLock;

/// By language, then by name.
static WORDS: LazyLock<IndexMap<String, IndexMap<String, String>>> =
    LazyLock::new(|| toml::from_str(include_str!("interface.toml")).expect("interface.toml is valid"));

pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    WORDS["en"].keys().map(String::as_str)
}

fn lookup<'a>(survey: &'a Survey, key: &str, tag: &str) -> Option<&'a str> {
    let own = match survey.interface.get(key) {
        Some(Text::Plain(text)) => Some(text),
        Some(Text::Translated(texts)) => texts.get(tag),
        None => None,
    };
    own.or_else(|| WORDS.get(tag.split('-').next()?)?.get(key)).map(String::as_str)
}

impl Survey {
    /// Each of the page's own words, in each of the survey's languages.
    pub fn interface_words(&self) -> IndexMap<String, Text> {
        let words = |key: &str| {
            let in_language = |tag: &String| (tag.clone(), lookup(self, key, tag).unwrap_or(&WORDS["en"][key]).into());
            Text::Translated(self.languages.iter().map(in_language).collect())
        };
        keys().map(|key| (key.into(), words(key))).collect()
    }

    /// The languages in which some of the page's own words would appear in English, with their names.
    pub fn untranslated(&self) -> Vec<(&str, Vec<&str>)> {
        let missing = |tag| keys().filter(|key| lookup(self, key, tag).is_none()).collect::<Vec<_>>();
        self.languages.iter().map(|tag| (tag.as_str(), missing(tag))).filter(|(_, keys)| !keys.is_empty()).collect()
    }
}
