//! The questions about who a respondent is. They are asked of everyone, and serve as covariates.

use crate::table::words::{pattern, plain, spaced};
use regex::Regex;
use std::sync::LazyLock;

#[derive(Debug)]
pub(super) struct Demographic {
    pub subject: Subject,
    /// What a heading calls it, in plain words.
    nouns: &'static str,
    /// Whole questions that do not use those nouns.
    questions: &'static str,
    /// For a pilot whose heading is only a name.
    pub wording: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Age,
    BirthYear,
    Education,
    Income,
    /// Its long lists of answers are lists that were on offer, and not typed.
    Place,
    Sex,
    Other,
}

const DEMOGRAPHICS: [Demographic; 14] = [
    Demographic {
        subject: Subject::Age,
        nouns: "age|agecat|agegroup|agegrp|agea|alter|edad|âge|idade|leeftijd|faixa etária|grupo de edad|tranche dâge|العمر",
        questions: "how old are you( in years| now)?|wie alt sind sie|cuántos años tienes?|quel âge avez vous",
        wording: "How old are you?",
    },
    Demographic {
        subject: Subject::BirthYear,
        nouns: "birth ?(year|yr)|year of birth|yob|yrbrn|geburtsjahr",
        questions: "(in )?(what|which) year were you born( in)?",
        wording: "In what year were you born?",
    },
    Demographic {
        subject: Subject::Sex,
        nouns: "gender|sex|gndr|sexo|g[éê]nero|sexe|geschlecht|الجنس",
        questions: "are you (male or female|a man or a woman)|what sex were you assigned at birth.*",
        wording: "What is your gender?",
    },
    Demographic {
        subject: Subject::Education,
        nouns: "(highest )?(level of )?(edu|educ|education|educational attainment|qualification)|escolaridade?\
            |educación|nivel educativo|niveau détudes|schulabschluss|bildung",
        questions: "(what is )?(the |your )?highest (level|degree|grade|qualification) .*(school|education|complete).*",
        wording: "What is the highest level of education that you have completed?",
    },
    Demographic {
        subject: Subject::Income,
        nouns: "((total|annual|yearly|monthly|gross|household|family|hh) ?)*income|faminc|hhinc|renda( familiar)?\
            |ingresos?|revenus?|(haushalts)?einkommen",
        questions: "what (is|was) your ((total|annual|yearly|household|households|family) )+income .*",
        wording: "What is your income?",
    },
    Demographic {
        subject: Subject::Other,
        nouns: "race|ethnicity|ethnic (group|background|origin)|race (or |and )?ethnicity|race ?eth|racethn|ethm|raça|etnia",
        questions: "are you (of )?(hispanic|latino).*",
        wording: "What is your race or ethnicity?",
    },
    Demographic {
        subject: Subject::Other,
        nouns: "marital|marstat|estado civil|familienstand",
        questions: "are you (currently )?married.*",
        wording: "What is your marital status?",
    },
    Demographic {
        subject: Subject::Other,
        nouns: "employment|employ|work status|wrkstat",
        questions: "are you (currently )?employed",
        wording: "What is your employment status?",
    },
    Demographic {
        subject: Subject::Other,
        nouns: "occupation|industry|sector|department",
        questions: "(what|which) (industry|sector|department) do you work in",
        wording: "",
    },
    Demographic {
        subject: Subject::Other,
        nouns: "religion|relig|denomination|religious affiliation",
        questions: "what is your present religion.*",
        wording: "What is your religion?",
    },
    Demographic {
        subject: Subject::Place,
        nouns: "country|cntry|país|pays",
        questions: "where are you from",
        wording: "In which country do you live?",
    },
    Demographic {
        subject: Subject::Place,
        nouns: "region|state|inputstate|province|county|district|city|región|região|région|bundesland",
        questions: "where do you live|(in )?(what|which) (part of the country|area) do you live( in)?",
        wording: "Where do you live?",
    },
    Demographic {
        subject: Subject::Place,
        nouns: "nationality|citizenship",
        questions: "",
        wording: "What is your nationality?",
    },
    Demographic {
        subject: Subject::Place,
        nouns: "(first |native |main )?language",
        questions: "",
        wording: "What is your main language?",
    },
];

/// Patterns for each of `DEMOGRAPHICS`: its noun as a heading, and a question that asks for it.
struct Patterns {
    name: Regex,
    question: Regex,
}

static PATTERNS: LazyLock<Vec<Patterns>> = LazyLock::new(|| {
    let prefix = "(q ?\\d+ |pp ?|f |dem[a-z]* |resp[a-z]* |r |census |home |your )?";
    let suffix = "( ?(\\d+|code|cat|category|group|band|range|bracket|level|status|id|name|of residence|identity|in years|years))*";
    let asking = "((in |from )?(what|which|whats)( is| of (these|the following)( best describes)?| best describes)?\
        |please (select|indicate|enter|state)|qual [ée] (a sua|o seu|sua|seu)|cuál es (su|tu)|quel(le)? est votre)\
        ( your)?( current)?";
    let patterns = |demographic: &Demographic| {
        let Demographic { nouns, questions, .. } = demographic;
        Patterns {
            name: pattern(&format!("^{prefix}({nouns}){suffix}$")),
            question: pattern(&format!(
                "^({asking} ({nouns}){suffix}( (do|are|were) you (currently )?(live|reside|from|in|identify|belong|fall|born).*)?|{questions})$"
            )),
        }
    };
    DEMOGRAPHICS.iter().map(patterns).collect()
});

impl Demographic {
    /// By a column's heading or a question's id, or by its wording. Wording that asks something else outranks a name.
    pub fn of(name: &str, wording: Option<&str>) -> Option<&'static Self> {
        /// Wording longer than this is a question in its own right, and no label of a variable.
        const MAX_LABEL_WORDS: usize = 12;
        let find = |text: String| {
            let is_match = |patterns: &Patterns| patterns.name.is_match(&text) || patterns.question.is_match(&text);
            PATTERNS.iter().position(is_match).filter(|_| !text.is_empty()).map(|place| &DEMOGRAPHICS[place])
        };
        let by_name = || find(plain(name)).or_else(|| find(spaced(name)));
        match wording {
            Some(wording) => {
                find(plain(wording)).or_else(|| by_name().filter(|_| wording.split(' ').count() <= MAX_LABEL_WORDS))
            }
            None => by_name(),
        }
    }

    /// By answers that are men and women.
    pub fn of_labels(labels: &[&str]) -> Option<&'static Self> {
        let has = |words: [&str; 2]| labels.iter().any(|label| words.contains(&plain(label).as_str()));
        let is_sex = has(["male", "man"]) && has(["female", "woman"]);
        DEMOGRAPHICS.iter().find(|demographic| is_sex && demographic.subject == Subject::Sex)
    }

    /// The usual wording is English, and must not stand in a questionnaire of another language.
    pub fn is_named_in_english(&self, name: &str) -> bool {
        const FOREIGN: &str = "alter edad idade leeftijd geburtsjahr sexo sexe geschlecht escolaridad escolaridade bildung \
            schulabschluss renda ingreso ingresos revenu revenus einkommen etnia familienstand pays bundesland";
        !plain(name).split(' ').any(|word| FOREIGN.split(' ').any(|foreign| foreign == word))
    }

    pub fn has_order(&self) -> bool {
        matches!(self.subject, Subject::Age | Subject::BirthYear | Subject::Education | Subject::Income)
    }

    /// Whether a column of this name could as well be an issue that people rate.
    pub fn could_be_rated(&self) -> bool {
        !matches!(self.subject, Subject::Age | Subject::BirthYear | Subject::Sex)
    }
}

/// A rank for each level of education, if all are known.
pub(super) fn education_ranks(labels: &[&str]) -> Option<Vec<usize>> {
    // The first pattern that matches gives the rank, so the more particular come first.
    static LEVELS: LazyLock<[(Regex, usize); 10]> = LazyLock::new(|| {
        [
            ("^(none|no (formal|qualif|school))", 0),
            ("primary|elementary|8th grade", 1),
            ("(less than|some|not.*) (high school|hs|secondary)|no (high school|hs|diploma)", 2),
            ("some (college|university)", 4),
            ("associate|2 year|vocational|trade|technical", 5),
            ("doctor|phd", 9),
            ("high school|\\bhs\\b|ged|secondary", 3),
            ("bachelor|4 year|undergrad|college|university", 6),
            ("professional", 8),
            ("master|grad", 7),
        ]
        .map(|(source, rank)| (pattern(source), rank))
    });
    let rank = |label: &&str| LEVELS.iter().find(|(level, _)| level.is_match(&plain(label))).map(|(_, rank)| *rank);
    let ranks: Vec<_> = labels.iter().map(rank).collect::<Option<_>>()?;
    (0..ranks.len()).all(|place| !ranks[..place].contains(&ranks[place])).then_some(ranks)
}
