//! The questions of all of a study's versions. One whose answers were changed in mid-field is two questions,
//! so that no table mixes codes that meant different things.

use crate::sheet::unique;
use crate::survey::{Kind, Question};
use crate::version::Version;
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// Indices into the questions, by the name that tables give them.
    pub ids: FxHashMap<String, usize>,
    /// For each version, the index of each of its questions.
    pub indices: Vec<Vec<usize>>,
    /// For each version, where each question stands in it.
    pub places: Vec<Vec<Option<usize>>>,
    /// For each question, the newest form of it, which is usually itself.
    pub newest: Vec<usize>,
}

fn has_same_answers(old: &Question, new: &Question) -> bool {
    // A slider's ends are its scale, whereas a number's only catch slips.
    let same_scale = old.kind != Kind::Slider || old.span() == new.span();
    old.kind == new.kind && old.codes == new.codes && same_scale && new.moved_label(&old.code_labels()).is_none()
}

/// `versions` has the newest first. An older form of a question gets its version's name after its id.
pub(crate) fn catalogue(versions: &[Version]) -> (Vec<Question>, Catalogue) {
    let (mut questions, mut found) = (Vec::<Question>::new(), Catalogue::default());
    let mut forms = FxHashMap::<&str, Vec<usize>>::default();
    for version in versions {
        let mut indices = Vec::new();
        for question in &version.questions {
            let forms = forms.entry(&question.id).or_default();
            let known = forms.iter().copied().find(|&form| has_same_answers(question, &questions[form]));
            indices.push(known.unwrap_or(questions.len()));
            if known.is_none() {
                let suffix = if forms.is_empty() { String::new() } else { format!("_{:.6}", version.id) };
                let id = unique(&(question.id.clone() + &suffix), |id| found.ids.contains_key(id));
                forms.push(questions.len());
                found.newest.push(forms[0]);
                found.ids.insert(id.clone(), questions.len());
                questions.push(Question { id, ..question.clone() });
            }
        }
        found.indices.push(indices);
    }
    for indices in &found.indices {
        let mut places = vec![None; questions.len()];
        indices.iter().enumerate().for_each(|(place, &index)| places[index] = Some(place));
        found.places.push(places);
    }
    (questions, found)
}
