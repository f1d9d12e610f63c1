//! What the text of a cell means.

use regex::Regex;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Longer texts are neither numbers nor stock phrases, and are not searched.
const MAX_NUMBER_BYTES: usize = 40;
const MAX_PHRASE_BYTES: usize = 200;

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Lower case with single spaces and plain apostrophes. Punctuation stays.
pub fn folded(text: &str) -> String {
    text.to_lowercase().replace(['’', '`', '´'], "'").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lower-case words with single spaces, so that spelling slips in case, spacing and punctuation vanish.
pub fn plain(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\'', '’', '`', '´', '\u{fffd}'], "");
    let is_kept = |c: char| c.is_alphanumeric() || "<>+%$€£".contains(c);
    let words: Vec<_> = lower.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    // The minus of a mark such as "B-" or "-2" is no punctuation.
    let is_signed = lower.len() <= 3 && (lower.starts_with('-') || lower.ends_with('-'));
    if words.is_empty() || is_signed { lower.trim().into() } else { words.join(" ") }
}

/// As `plain`, with words that were run together, as in "WorkTime", taken apart.
pub fn spaced(text: &str) -> String {
    static JOINT: LazyLock<Regex> = LazyLock::new(|| pattern("([a-z])([A-Z])"));
    plain(&JOINT.replace_all(text, "$1 $2"))
}

/// Finds which label a text is. Punctuation counts only where two labels differ by nothing else.
pub struct Labels {
    by_folded: FxHashMap<String, usize>,
    /// None where several answers share the plain form.
    by_plain: FxHashMap<String, Option<usize>>,
}

impl Labels {
    pub fn new(labels: &[&str]) -> Self {
        Self::with_places(labels.iter().copied().zip(0..))
    }

    /// An answer may have several labels, such as one in each language.
    pub fn with_places<'a>(labels: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let mut found = Self { by_folded: FxHashMap::default(), by_plain: FxHashMap::default() };
        for (label, place) in labels.into_iter().filter(|(label, _)| !label.trim().is_empty()) {
            found.by_folded.entry(folded(label)).or_insert(place);
            let shared = found.by_plain.entry(plain(label)).or_insert(Some(place));
            *shared = shared.filter(|&first| first == place);
        }
        found
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        if self.by_folded.is_empty() {
            return None;
        }
        self.by_folded.get(&folded(text)).copied().or_else(|| *self.by_plain.get(&plain(text))?)
    }
}

/// The point or comma that groups a column's thousands. "54.500" alone may be a fraction, but not beside "1.254.500",
/// nor beside "667", which would have been written "667.000".
pub(super) fn thousands_mark<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Option<char> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    ['.', ','].into_iter().find(|&mark| {
        let is_grouped = |text: &str| {
            let mut groups = text.split(mark);
            let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
            leads && text.split(mark).all(is_digits) && groups.all(|group| group.len() == 3)
        };
        let numbers = || texts.clone().filter(|text| text.starts_with(|c: char| c.is_ascii_digit()));
        let marked = || numbers().filter(|text| text.contains(mark));
        let has_hundreds = || numbers().any(|text| text.len() == 3 && is_digits(text));
        let is_sure = |text: &str| text.matches(mark).count() > 1;
        marked().all(is_grouped)
            && (marked().any(is_sure) || (marked().any(|text| text.ends_with('0')) && has_hundreds()))
    })
}

/// A number as people and spreadsheets write it. A comma is a decimal mark unless it could group thousands
/// in a file that does not use `decimal_commas`.
pub fn number(text: &str, decimal_commas: bool) -> Option<f64> {
    // Spreadsheets keep a number as text with ="3" or '3.
    let text = text.strip_prefix("=\"").and_then(|text| text.strip_suffix('"')).unwrap_or(text);
    let text = text.trim_start_matches('\'');
    // East Asian keyboards type full-width digits.
    if text.starts_with(|c| ('０'..='９').contains(&c)) {
        let offset = '０' as u32 - '0' as u32;
        let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((c as u32 - offset) as u8) } else { c };
        return number(&text.chars().map(narrow).collect::<String>(), decimal_commas);
    }
    if text.len() > MAX_NUMBER_BYTES || !text.starts_with(|c: char| c.is_ascii_digit() || "+-−–.,".contains(c)) {
        return None;
    }
    let could_be_grouped = text
        .split_once(',')
        .is_some_and(|(whole, rest)| rest.len() == 3 && !whole.trim_start_matches(['0', '-']).is_empty());
    let text = text.strip_suffix('%').map_or(text, str::trim_end).replacen(['−', '–'], "-", 1);
    let text = if decimal_commas || !could_be_grouped { text.replacen(',', ".", 1) } else { text };
    // Adding zero turns -0 into 0.
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0)
}

/// What a program or a coder writes where the respondent gave no answer, in plain words.
const NO_ANSWER: &str = "n ?a|<na>|n ?k|nan|null|missing( values?| data)?|system missing|sysmis|unknown|blank\
    |skipped( on web)?|not (asked|answered|displayed|shown|ascertained)|(seen but )?unanswered|item nonresponse\
    |no (answer|response)|inapplicable|inap|iap|refused?|refusal|web blank|legitimate skip\
    |keine angabe|sin respuesta|sans réponse|sem resposta";

/// What a respondent picks so as not to answer, in plain words, in the languages of the page's own words.
const OPT_OUT: &str = "d ?k|no (opinion|basis to judge)|(i )?(dont|do not) know( enough.*)?\
    |(im |i am )?not sure|unsure|(i )?(havent|have not) heard( enough| of).*|never heard of.*\
    |(i )?(unable to|cant|cannot|can not|dont|do not) (say|choose|remember|recall|answer|tell|judge|rate|assess)\
    |not (applicable|relevant)( .*)?|(does not|doesnt) apply( .*)?\
    |(i )?declined?( to (answer|say|state))?|(i )?(dont|do not) (want|wish) to (say|answer)\
    |(i |id |i would |would )?(prefer|rather) not( to)?( (say|answer|respond|disclose))?\
    |no (lo )?s[eé]|no sabe|no contesta|no responde|ns nc|ns nr|no (se )?aplica|no corresponde|no estoy segur[oa]\
    |prefiero no (decir(lo)?|responder|contestar)\
    |(je )?ne sai[st] pas|nsp|sans (opinion|avis|objet)|non (concernée?|applicable)|ne se prononce pas\
    |(je )?(préfère ne pas|ne (souhaite|veux) pas) (répondre|le dire)\
    |(ich )?wei(ß|ss) (ich |es )?nicht|keine meinung|nicht zutreffend|kann ich nicht (sagen|beurteilen)\
    |(ich )?möchte (ich )?nicht (antworten|sagen)\
    |n[aã]o (sei|sabe|respondeu|se aplica|aplicável|tenho certeza)|prefiro n[aã]o (dizer|responder|informar)\
    |لا [أا]عرف|لا [أا]علم|لا ينطبق|غير متأكد|[أا]فضل عدم الإجابة";

/// Whether the text is one or more stock phrases, as "Don't know / Refused" is.
fn is_stock_phrase(text: &str) -> bool {
    static PHRASES: LazyLock<Regex> = LazyLock::new(|| {
        let phrase = format!("{NO_ANSWER}|{OPT_OUT}");
        pattern(&format!("^(vol )?({phrase})(( or)? ({phrase}|undecided))*( vol)?$"))
    });
    text.len() < MAX_PHRASE_BYTES && (is_marked_not_applicable(text) || PHRASES.is_match(&plain(text)))
}

/// As in "Never tried (N/A)" or "N/A - I have no car".
fn is_marked_not_applicable(text: &str) -> bool {
    static MARKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^n/a\W+\w|\(n/a\)$|\(not applicable\)$"));
    MARKED.is_match(text)
}

/// Whether the text is no point on any scale. That includes the opt-outs.
pub fn means_missing(text: &str) -> bool {
    let is_stata = matches!(text.as_bytes(), [b'.', b'a'..=b'z']);
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    let is_dashes = text.chars().all(|c| ".-–—?_ ".contains(c));
    is_dashes || is_stata || is_spreadsheet_error || text == "\\N" || is_stock_phrase(text)
}

/// Whether the text is an answer that was on offer, such as "Don't know", and not a coder's word for a blank.
pub fn is_opt_out(text: &str) -> bool {
    static STARTS_AS_OPT_OUT: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^({OPT_OUT})( |$)")));
    is_stock_phrase(text) && (is_marked_not_applicable(text) || STARTS_AS_OPT_OUT.is_match(&plain(text)))
}

/// Whether a word for no answer shows that the question was put, as "Refused" does and "Not asked" does not.
pub fn implies_asked(text: &str) -> bool {
    static DECLINED: LazyLock<Regex> =
        LazyLock::new(|| pattern("refus|skipped|unanswered|no (answer|response)|nonresponse|web blank|keine angabe"));
    static INAPPLICABLE: LazyLock<Regex> = LazyLock::new(|| pattern("appl|apl[iy]c|concern|zutreff|ينطبق"));
    let plain = plain(text);
    DECLINED.is_match(&plain) || (is_opt_out(text) && !INAPPLICABLE.is_match(&plain))
}

/// Whether the text is what a survey tool writes for a box that was not ticked.
pub fn means_unticked(text: &str) -> bool {
    static UNTICKED: LazyLock<Regex> = LazyLock::new(|| {
        pattern("^(no|n|false|off|un(checked|ticked|selected|marked)|not .+|no to .+|non|nein|n[aã]o|nicht .+|لا)$")
    });
    UNTICKED.is_match(&plain(text))
}

/// Codes such as -99 and 998, which by convention stand for no answer.
pub fn is_conventional_gap(code: f64) -> bool {
    let size = code.abs();
    let is_nines =
        [100.0, 1000.0, 10_000.0, 100_000.0].iter().any(|round| [1.0, 2.0, 3.0, 4.0].contains(&(round - size)));
    is_nines || [66.0, 77.0, 88.0, 777.0, 888.0, 7777.0, 8888.0].contains(&size)
}

/// The code inside a label such as "4 - Agree", "Agree (4)", "5+" or LimeSurvey's "AO04", and the words beside it.
pub fn embedded_code(text: &str) -> Option<(f64, &str)> {
    static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)^(?<words>(?<code>\d{1,3})(?: ?\+| (?:or|and) \p{L}+))$",
            r"^[(\[]?(?<code>[-+]?\d{1,3})(?:[)\].:=,]\s*|\s*[-–—=]\s*|\s+)\(?(?<words>\p{L}(?s:.*?))\)?$",
            r"^(?<words>\D+?)\s*(?:[(\[=:\n]|\s[-–—]\s)\s*(?<code>[-+]?\d{1,3})[)\]]?$",
            r"^(?:AO|A|L)(?<code>\d{1,3})(?<words>)$",
        ]
        .map(pattern)
    });
    if text.len() >= MAX_PHRASE_BYTES || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let found = FORMS.iter().find_map(|form| form.captures(text))?;
    let words = found.name("words")?.as_str();
    // In "2 nights" the number is an amount, and the words mean nothing without it.
    let has_unit = text.strip_suffix(words).is_some_and(|start| start.trim_end() == &found["code"])
        && words.starts_with(char::is_lowercase)
        && !means_missing(words);
    // "1 to 2 times" is a range, and its number is no code.
    if has_unit && words.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    Some((found["code"].parse().ok()?, if has_unit { text } else { words }))
}

/// Survey tools' editors save wording as HTML. This gives its text, on one line.
pub fn without_tags(html: &str) -> String {
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| pattern("(?is)<style.*?</style>|<script.*?</script>|<!--.*?-->"));
    static INLINE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)</?(a|b|em|font|i|s|span|strong|sub|sup|u|o:p)(\s[^<>]*)?/?>"));
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)</?(blockquote|br|center|div|h[1-6r]|iframe|img|li|ol|p|t(able|body|head|[dhr])|ul)(\s[^<>]*)?/?>",
        )
    });
    let text = HIDDEN.replace_all(html, " ");
    let text = INLINE.replace_all(&text, "");
    let text = BLOCK.replace_all(&text, " ");
    html_escape::decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" ")
}
