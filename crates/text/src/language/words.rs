//! Words, stems and the closed classes.

use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};
use std::collections::HashSet;
use std::sync::LazyLock;

pub type List = LazyLock<HashSet<&'static str>>;

pub fn list(words: &'static str) -> HashSet<&'static str> {
    words.split_whitespace().collect()
}

/// Grammar, with apostrophes dropped. English, then Spanish, Portuguese, French and German.
static FUNCTION: List = LazyLock::new(|| {
    list(
        "a an the this that these those my our your his her its their i me we us you he she it they them him one \
         im ive id were weve youre theyre theres thats whats hes shes myself ourselves themselves itself \
         am is are was be been being do does did doing done have has had having will would shall should can could \
         may might must cannot cant dont doesnt didnt isnt arent wasnt werent wont wouldnt shouldnt couldnt hasnt \
         havent hadnt not no nor never and or but so because if then than as while when where why how what which \
         who whom whose whether though although since until unless of in on at to for from with without by about \
         into onto over under between among through during before after against around across along within near \
         toward towards up down out off there here now all any some each every both either other others another \
         such more most less much many few very too also just only even still really quite rather like etc \
         el la los las un una unos unas de del al en con por para y o que es son está están mi mis su sus se lo le \
         nos muy más pero hay yo os um uma da das dos na em com e é não são muito mais eu \
         les une des du et est sont dans pour sur avec je nous ce cette qui ne pas très trop il \
         der die den dem ein eine einen und ist sind im mit für von zu ich wir nicht sehr über um auf",
    )
});

static NEGATION: List = LazyLock::new(|| {
    list(
        "no not never none nobody nothing neither nor without cannot cant dont doesnt didnt isnt arent wasnt werent \
         wont wouldnt shouldnt couldnt hasnt havent hadnt aint false falsely untrue anti non \
         nunca jamás nadie sin não pas jamais aucun sans nicht nie kein keine keinen ohne",
    )
});

/// Embeddings put opposites close together, since they turn up in the same places.
const OPPOSITES: &[(&str, &str)] = &[
    (
        "more high higher raise raised rise rising rose increase up expand grow growing grew hike doubled",
        "less fewer low lower lowered cut fall falling fell decrease reduce down shrink drop halved",
    ),
    ("for pro support allow legalize legalise approve fund", "against anti oppose ban block reject defund"),
    ("men man male boy father mens", "women woman female girl mother womens"),
    ("left liberal democrat democratic", "right conservative republican"),
    ("public", "private"),
    ("young youth child children", "old elderly elder senior adult"),
    ("rich wealthy", "poor"),
    ("urban", "rural"),
    ("black", "white"),
    ("before", "after"),
    ("last", "next"),
    ("won win", "lost lose"),
    ("open", "close"),
    ("minimum", "maximum"),
    ("import", "export"),
    ("inflation", "deflation"),
    ("immigration", "emigration"),
];

/// So are places and faiths that share the news. No two of these are the same.
static RIVALS: List = LazyLock::new(|| {
    list(
        "afghanistan africa asia australia bangladesh belarus brazil canada china colombia cuba egypt europe france \
         germany greece haiti india iran iraq ireland israel italy japan korea lebanon libya mexico nigeria pakistan \
         palestine poland russia scotland serbia somalia spain sudan syria taiwan turkey ukraine venezuela wales yemen \
         israelis palestinians russians ukrainians christians hindus jews muslims catholics protestants",
    )
});

/// A word and where it is in its text.
#[derive(Debug, Clone)]
pub struct Word {
    /// In lower case, without apostrophes.
    pub plain: String,
    pub start: usize,
    pub end: usize,
}

pub fn words(text: &str) -> Vec<Word> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\d+(?:[.,]\d+)+|[\w--_]+(?:['’&][\w--_]+)*").expect("the pattern is constant"));
    let word = |found: regex::Match| Word {
        plain: found.as_str().to_lowercase().replace(['\'', '’', ','], ""),
        start: found.start(),
        end: found.end(),
    };
    WORD.find_iter(text).map(word).collect()
}

impl Word {
    pub fn is_function(&self) -> bool {
        FUNCTION.contains(self.plain.as_str())
    }

    pub fn is_negation(&self) -> bool {
        NEGATION.contains(self.plain.as_str())
    }

    pub fn stem(&self) -> String {
        stem(&self.plain)
    }
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Whether one text has a word whose opposite the other has instead.
pub fn opposed(a: &[Word], b: &[Word]) -> bool {
    let one_way = |a: &[Word], b: &[Word]| {
        let stems = |words: &[Word]| words.iter().map(Word::stem).collect::<HashSet<_>>();
        let (own, others) = (stems(a), stems(b));
        let only = |here: &HashSet<String>, there: &HashSet<String>, word: &str| {
            let stem = stem(word);
            here.contains(&stem) && !there.contains(&stem)
        };
        let paired = |(up, down): &(&str, &str)| {
            up.split(' ').any(|word| only(&own, &others, word)) && down.split(' ').any(|word| only(&others, &own, word))
        };
        let negated = |word: &Word| {
            let roots =
                ["un", "in", "im", "il", "ir", "dis", "non", "anti"].map(|prefix| word.plain.strip_prefix(prefix));
            roots.into_iter().flatten().any(|root| root.len() > 3 && only(&others, &own, root))
        };
        let rival = |words: &[Word], here, there| {
            words.iter().any(|word| RIVALS.contains(word.plain.as_str()) && only(here, there, &word.plain))
        };
        OPPOSITES.iter().any(paired) || (rival(a, &own, &others) && rival(b, &others, &own)) || a.iter().any(negated)
    };
    one_way(a, b) || one_way(b, a)
}

/// One line, free of control characters and of those that hide or reorder text.
pub fn tidy(text: &str) -> String {
    let hidden = |c: &char| matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let lines = text.lines().map(|line| {
        let shown: String = line.chars().filter(|c| !hidden(c)).map(|c| if c.is_control() { ' ' } else { c }).collect();
        shown.split_whitespace().collect::<Vec<_>>().join(" ")
    });
    lines.filter(|line| !line.is_empty()).fold(String::new(), |all, line| match all.chars().last() {
        None => line,
        Some(last) => format!("{all}{} {line}", if last.is_alphanumeric() { "." } else { "" }),
    })
}

/// Starts with a capital, and stops shouting. Short words in capitals are taken for acronyms.
pub fn sentence_case(text: &str) -> String {
    let shouts = !text.contains(char::is_lowercase) && text.chars().filter(|c| c.is_uppercase()).count() > 5;
    let text = if shouts { text.to_lowercase() } else { text.into() };
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        None => text.into(),
        Some((end, _)) => format!("{}…", text[..end].rsplit_once(' ').map_or(&text[..end], |(whole, _)| whole)),
    }
}
