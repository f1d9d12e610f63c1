//! Whether an edit to a question's labels leaves its answers meaning what they did. In doubt, it does not.

use crate::error::quoted;
use crate::survey::Text;
use indexmap::IndexMap;

/// Shorter words are often one letter apart and unrelated, as "car" and "cart" are.
const MIN_LETTERS_TO_DROP_ONE: usize = 5;
/// As "better" and "bitter" are one vowel apart.
const MIN_LETTERS_TO_MISSPELL: usize = 7;

/// The first label that no longer means what it did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LabelChange {
    /// The label is still offered, under another code.
    Moved { label: String },
    /// Other words stand in its place.
    Replaced { old: String, new: String },
}

impl LabelChange {
    /// What the author can do if no change of meaning was intended.
    pub fn remedy(&self) -> String {
        match self {
            Self::Moved { .. } => "To go on adding to the earlier answers, give each label the code that it had".into(),
            Self::Replaced { old, new } => {
                let [old, new] = [old, new].map(|label| serde_json::Value::from(label.as_str()));
                format!("If the two mean the same, join them with formerly = {{ {old} = {new} }} in survey.toml")
            }
        }
    }
}

impl std::fmt::Display for LabelChange {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Moved { label } => write!(out, "{} now has another code", quoted(label)),
            Self::Replaced { old, new } => write!(out, "{} became {}", quoted(old), quoted(new)),
        }
    }
}

/// Compares two forms' labels, place by place and language by language. `formerly` maps an old label to the new one
/// that the author says means the same. A label that one form leaves blank agrees with any.
pub fn changed_label(old: &[Text], new: &[Text], formerly: &IndexMap<String, String>) -> Option<LabelChange> {
    let all_new: Vec<&str> = new.iter().flat_map(Text::all).collect();
    let change = |(was, is): (&str, &str)| {
        let names = later_names(was, formerly);
        let is_named = |label: &str| names.iter().any(|name| is_same_text(name, label));
        if was.trim().is_empty() || is_named(is) {
            None
        } else if all_new.iter().any(|label| is_named(label)) {
            Some(LabelChange::Moved { label: was.into() })
        } else if is.trim().is_empty() || is_typo(was, is) {
            None
        } else {
            Some(LabelChange::Replaced { old: was.into(), new: is.into() })
        }
    };
    old.iter().zip(new).flat_map(|(old, new)| translations(old, new)).find_map(change)
}

/// Whether two texts differ by no more than case, spacing, punctuation and typos, in every language that they share.
pub(crate) fn is_same_wording(old: &Text, new: &Text) -> bool {
    translations(old, new).into_iter().all(|(was, is)| is_same_text(was, is) || is_typo(was, is))
}

/// The two texts side by side, in each language that both have.
fn translations<'a>(old: &'a Text, new: &'a Text) -> Vec<(&'a str, &'a str)> {
    let pairs: Vec<_> = match (old, new) {
        (Text::Translated(old), Text::Translated(new)) => {
            old.iter().filter_map(|(language, was)| Some((was.as_str(), new.get(language)?.as_str()))).collect()
        }
        // A plain text names no language, so it is paired with the translation that repeats it.
        _ => {
            let all = old.all().into_iter().flat_map(|was| new.all().into_iter().map(move |is| (was, is)));
            all.filter(|(was, is)| is_same_text(was, is)).collect()
        }
    };
    if pairs.is_empty() { vec![(old.first(), new.first())] } else { pairs }
}

/// The label, and each that it has since been renamed to.
pub(crate) fn later_names<'a>(label: &'a str, formerly: &'a IndexMap<String, String>) -> Vec<&'a str> {
    let renamed = |name: &&str| formerly.iter().find(|(old, _)| is_same_text(old, name)).map(|(_, new)| new.as_str());
    std::iter::successors(Some(label), renamed).take(formerly.len() + 1).collect()
}

/// The words in lower case. Beside digits, punctuation may be a sign or a decimal point, and so is kept.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['–', '—', '−'], "-").replace(['\'', '’'], "");
    let has_digits = text.contains(char::is_numeric);
    let is_break = |c: char| c.is_whitespace() || (!has_digits && ".,;:!?¡¿-/()\"“”".contains(c));
    let words: Vec<_> = text.split(is_break).filter(|word| !word.is_empty()).map(String::from).collect();
    if words.is_empty() { vec![text] } else { words }
}

pub(crate) fn is_same_text(a: &str, b: &str) -> bool {
    a == b || words(a).concat() == words(b).concat()
}

/// Whether the texts have the same words, but for a slip in some of them.
fn is_typo(old: &str, new: &str) -> bool {
    let old = words(old);
    let new = words(new);
    old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| old == new || is_slip(old, new))
}

/// Two neighbouring letters swapped, one dropped or added, or a wrong vowel inside a long word. Any wider rule joins
/// real words: "Iran" and "Iraq", "employer" and "employee", "typical" and "atypical".
fn is_slip(a: &str, b: &str) -> bool {
    let mut pair: [Vec<char>; 2] = [a, b].map(|word| word.chars().collect());
    pair.sort_by_key(Vec::len);
    let [short, long] = pair;
    // In a script with no case, such as Chinese, one character can be the word "not".
    if !short.iter().chain(&long).all(|letter| letter.is_lowercase()) {
        return false;
    }
    let start = short.iter().zip(&long).take_while(|(a, b)| a == b).count();
    let is_vowel = |letter: &char| "aeiouáàâäéèêëíìîïóòôöúùûü".contains(*letter);
    match (&short[start..], &long[start..]) {
        _ if start == 0 => false,
        (rest, [_, after @ ..]) if rest == after => long.len() >= MIN_LETTERS_TO_DROP_ONE,
        ([a, b, rest @ ..], [c, d, after @ ..]) if a == d && b == c && rest == after => true,
        ([a, rest @ ..], [b, after @ ..]) if rest == after && !rest.is_empty() => {
            is_vowel(a) && is_vowel(b) && long.len() >= MIN_LETTERS_TO_MISSPELL
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(old: &[&str], new: &[&str], formerly: &[(&str, &str)]) -> Option<LabelChange> {
        let texts = |labels: &[&str]| labels.iter().map(|&label| Text::from(label)).collect::<Vec<_>>();
        let formerly = formerly.iter().map(|&(old, new)| (old.into(), new.into())).collect();
        changed_label(&texts(old), &texts(new), &formerly)
    }

    #[test]
    fn only_plain_typos_keep_the_meaning() {
        let typos = "Nroth>North|Strongly agre>Strongly agree|Independant>Independent|YES>Yes.|18-24>18 – 24|\
                     Dont know>Don’t know|Some what>Somewhat|Disaggree>Disagree|>Middle";
        let changes = "Green>Purple|Agree>Disagree|Likely>Unlikely|Iran>Iraq|Iceland>Ireland|Employer>Employee|\
                       Typical>Atypical|Plan A>Plan B|18-24>18-25|-1>1|1.5>15|Never>Ever|非常同意>非常不同意|👍>👎|\
                       Satisfied>Not satisfied|Male>Female|Under $500>Under $5000|+>-";
        for (pairs, is_kept) in [(typos, true), (changes, false)] {
            for (old, new) in pairs.split('|').map(|pair| pair.split_once('>').unwrap()) {
                assert_eq!(change(&[old], &[new], &[]).is_none(), is_kept, "{old} to {new}");
            }
        }
    }

    #[test]
    fn the_author_can_join_labels_but_not_move_them() {
        let moved = Some(LabelChange::Moved { label: "Yes".into() });
        assert_eq!(change(&["Yes", "No"], &["NO", "YES"], &[]), moved);
        assert_eq!(change(&["Yes", "No"], &["Nay", "Aye"], &[("Yes", "Aye"), ("No", "Nay")]), moved);
        assert_eq!(change(&["Yes", "No"], &["Aye", "No"], &[("Yes", "Yea"), ("Yea", "Aye")]), None);
    }

    #[test]
    fn each_language_is_compared() {
        let text = |en: &str, es: &str| Text::Translated([("es".into(), es.into()), ("en".into(), en.into())].into());
        let both = [text("Yes", "Sí"), text("No", "No")];
        assert_eq!(changed_label(&["Yes".into(), "No".into()], &both, &IndexMap::new()), None);
        assert!(changed_label(&both, &[text("Yes", "No"), text("No", "Sí")], &IndexMap::new()).is_some());
    }
}
