//! The questions of all of a study's versions. One whose answers were changed in mid-field is two questions,
//! so that no table mixes codes that meant different things.

use crate::meaning::{LabelChange, changed_label};
use crate::sheet::unique;
use crate::survey::{Kind, Question};
use crate::version::Version;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::mem::discriminant;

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
    /// For each question that is an older form, how it differs from the newest.
    pub changes: Vec<Option<FormChange>>,
}

/// Why the answers to two forms of a question cannot be pooled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FormChange {
    /// Its type, its codes or a slider's ends.
    Scale,
    Label(LabelChange),
}

pub fn form_change(old: &Question, new: &Question, formerly: &IndexMap<String, String>) -> Option<FormChange> {
    // A slider's ends are its scale, whereas a number's only catch slips.
    let has_other_ends = matches!(old.kind, Kind::Slider(_)) && old.span() != new.span();
    // Whether its options have an order changes how a choice is summed up, and not what an answer meant.
    let is_same_kind = discriminant(&old.kind) == discriminant(&new.kind) || (old.is_single() && new.is_single());
    if !is_same_kind || old.codes() != new.codes() || has_other_ends {
        return Some(FormChange::Scale);
    }
    changed_label(&old.labels, &new.labels, formerly).map(FormChange::Label)
}

/// `versions` has the newest first. An older form of a question gets its version's name after its id.
pub(crate) fn catalogue(versions: &[Version]) -> (Vec<Question>, Catalogue) {
    let mut questions = Vec::<Question>::new();
    let mut found = Catalogue::default();
    let mut forms_by_id = FxHashMap::<&str, Vec<usize>>::default();
    for version in versions {
        let mut indices = Vec::new();
        for question in &version.questions {
            let forms = forms_by_id.entry(&question.id).or_default();
            // Only the newest form's `formerly` counts, so that the author can take one back.
            let change_from = |&form: &usize| form_change(question, &questions[form], &questions[forms[0]].formerly);
            if let Some(&same) = forms.iter().find(|form| change_from(form).is_none()) {
                indices.push(same);
                continue;
            }
            let index = questions.len();
            let suffix = if forms.is_empty() { String::new() } else { format!("_{:.6}", version.id) };
            let id = unique(&(question.id.clone() + &suffix), |id| found.ids.contains_key(id));
            found.changes.push(forms.first().and_then(change_from));
            forms.push(index);
            found.newest.push(forms[0]);
            found.ids.insert(id.clone(), index);
            indices.push(index);
            questions.push(Question { id, ..question.clone() });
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
