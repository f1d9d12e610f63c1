//! The whole pipeline in memory, with nothing stored.

use crate::bank::Bank;
use crate::readers::Readers;
use crate::regrouping::regrouping_is_due;
use crate::{Outage, Pipeline};
use askfew_study::crowd::{Item, Submission, TextTheme, TextThemes, Verdict};
use askfew_study::survey::{self, Crowd, OpenQuestion, Survey};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// What became of one text.
#[derive(Debug)]
pub struct Rehearsed {
    pub verdict: Verdict,
    pub reason: String,
    /// The wordings of the items that it became or joined, the main one first.
    pub items: Vec<String>,
}

impl Pipeline {
    /// What an import of these texts would leave. `done` is called after each.
    pub fn rehearse(&self, texts: &[String], question: &str, items: Vec<Item>, done: impl Fn()) -> Vec<Rehearsed> {
        let mut known: HashSet<_> = items.iter().filter(|item| item.is_listed()).map(|item| item.id.clone()).collect();
        let (bank, answers) = self.run(texts, question, items, &done);
        let rehearsed = |answer: Submission| {
            let listed = answer.mentions.iter().filter_map(|mention| bank.current(&mention.item));
            let items: Vec<_> = listed.filter(|_| answer.wording.is_some()).collect();
            // A regrouping can make any answer the first of its theme.
            let (verdict, reason) = match items.first() {
                None => (answer.verdict, answer.reason),
                Some(item) if known.insert(item.id.clone()) => match item.reason.as_str() {
                    "" => (Verdict::New, "it passed every filter".into()),
                    reason => (Verdict::Held, reason.into()),
                },
                Some(_) if answer.verdict == Verdict::Same => (Verdict::Same, answer.reason),
                Some(_) => (Verdict::Same, "it is on the same subject".into()),
            };
            Rehearsed { verdict, reason, items: items.iter().map(|item| item.text.clone()).collect() }
        };
        answers.into_iter().map(rehearsed).collect()
    }

    fn run(&self, texts: &[String], question: &str, items: Vec<Item>, done: &dyn Fn()) -> (Bank, Vec<Submission>) {
        let reviewed = items.iter().filter(|item| item.is_listed()).map(|item| item.id.clone()).collect();
        let mut bank = Bank::default();
        self.update(&mut bank, items);
        let mut answers = Vec::new();
        let mut since_regrouping = 0;
        for text in texts {
            let outcome = self.place(&self.draft(text, question, None, &bank), &bank);
            self.update(&mut bank, outcome.new_items);
            answers.push(Submission {
                text: text.clone(),
                verdict: outcome.verdict,
                reason: outcome.reason,
                wording: outcome.wording,
                mentions: outcome.mentions,
                ..Submission::default()
            });
            since_regrouping += 1;
            if answers.len() == texts.len() || regrouping_is_due(since_regrouping, answers.len()) {
                // If the model is out of reach, the answers stay where they are, and their items say why.
                let regrouping = self.regroup(&bank, &answers, &reviewed).unwrap_or_default();
                self.update(&mut bank, regrouping.items);
                for (index, mentions) in regrouping.moves {
                    answers[index].mentions = mentions;
                }
                since_regrouping = 0;
            }
            done();
        }
        (bank, answers)
    }
}

/// Fills in the themes of ordinary text questions. If the model cannot be had, they go by words alone, and this says why.
/// Nothing goes to a server, since respondents were told of none for these questions.
pub fn text_themes(
    survey: &Survey,
    study: &Path,
    questions: Vec<TextThemes>,
    done: impl Fn(),
) -> (Vec<TextThemes>, Option<Outage>) {
    if questions.is_empty() {
        return (questions, None);
    }
    let own = survey.crowd.as_ref().map(|crowd| &crowd.pipeline).filter(|own| own.embedding_model.is_none());
    let is_english = survey.languages.iter().all(|code| code.starts_with("en"));
    let pipeline = survey::Pipeline {
        embeddings: own.map_or(if is_english { "english" } else { "multilingual" }, |own| &own.embeddings).into(),
        similarity: own.and_then(|own| own.similarity),
        theme_similarity: own.and_then(|own| own.theme_similarity),
        toxicity: "none".into(),
        ..survey::Pipeline::default()
    };
    let crowd = Crowd { pipeline, ..Crowd::default() };
    let (readers, outage) = Readers::load(&crowd, study, Box::new(|| false)).without_failed_embedder();
    let readers = Arc::new(readers);
    let grouped = |mut found: TextThemes| {
        let open = OpenQuestion {
            id: found.question.clone(),
            text: found.wording.clone(),
            hint: None,
            variables: Default::default(),
        };
        let crowd = Crowd { open: vec![open], ..crowd.clone() };
        let pipeline = Pipeline::with_readers(&crowd, &survey.languages, readers.clone());
        let texts: Vec<_> = found.answers.iter().map(|answer| answer.text.clone()).collect();
        let (bank, answers) = pipeline.run(&texts, &found.question, Vec::new(), &done);
        let mut members = BTreeMap::<&str, Vec<_>>::new();
        for (index, answer) in answers.iter().enumerate().filter(|(_, answer)| answer.wording.is_some()) {
            for (item, fit) in answer.mentions.iter().filter_map(|one| Some((bank.current(&one.item)?, one.fit))) {
                members.entry(&item.text).or_default().push((index, fit));
            }
        }
        for (name, mut members) in members {
            members.sort_by(|a: &(usize, f32), b| b.1.total_cmp(&a.1));
            found
                .themes
                .push(TextTheme { name: name.into(), members: members.iter().map(|&(index, _)| index).collect() });
        }
        found.declined = (0..answers.len()).filter(|&index| answers[index].verdict == Verdict::Rejected).collect();
        found
    };
    (questions.into_iter().map(grouped).collect(), outage)
}
