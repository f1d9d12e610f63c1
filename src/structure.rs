use crate::coding::Coding;
use crate::design::Design;
use crate::error::Error;
use crate::model::Model;
use std::ops::Range;

/// How a bank's questions relate to each other and to the model's items.
#[derive(Debug, Clone, Default)]
pub(crate) struct Structure {
    /// For each question, its items.
    pub item_ranges: Vec<Range<usize>>,
    /// For each item, its question.
    pub question_of: Vec<usize>,
    /// For each unordered choice, its items in the order of their links.
    pub chains: Vec<Vec<usize>>,
    /// For each item, the chain that it is in.
    chain_of: Vec<Option<usize>>,
    /// For each question, those that follow it.
    pub follow_ups: Vec<Vec<usize>>,
    /// The questions that everyone is asked, if they apply.
    pub always: Vec<usize>,
    /// The mean time of a question that can be chosen or drawn.
    pub mean_seconds: f64,
}

impl Structure {
    pub fn new(model: &Model, design: &Design) -> Result<Self, Error> {
        let mut structure = Self { follow_ups: vec![Vec::new(); design.questions.len()], ..Self::default() };
        for (question, settings) in design.questions.iter().enumerate() {
            let first = structure.question_of.len();
            let items = first..first + settings.coding.width();
            let is_chain = matches!(settings.coding, Coding::Choice(_));
            structure.question_of.resize(items.end, question);
            structure.chain_of.resize(items.end, is_chain.then_some(structure.chains.len()));
            if is_chain {
                structure.chains.push(chain(model, items.clone())?);
            }
            structure.item_ranges.push(items);
            match settings.parent {
                Some(parent) => structure.follow_ups[parent].push(question),
                None if settings.always => structure.always.push(question),
                None => {}
            }
        }
        let open = || design.questions.iter().filter(|settings| settings.is_open());
        structure.mean_seconds = open().map(|settings| settings.seconds).sum::<f64>() / open().count().max(1) as f64;
        Ok(structure)
    }

    /// Whether an answer to the item's question puts this item. It always does, unless the item is the last link
    /// of a chain, or an earlier link was chosen.
    #[inline]
    pub fn is_reached(&self, item: usize, is_chosen: impl Fn(usize) -> bool) -> bool {
        let Some(chain) = self.chain_of[item] else { return true };
        let put = &self.chains[chain][..self.chains[chain].len() - 1];
        put.iter().find(|&&link| link == item || is_chosen(link)) == Some(&item)
    }
}

/// The items in the order of their links. An item that names no link keeps its own place.
fn chain(model: &Model, items: Range<usize>) -> Result<Vec<usize>, Error> {
    let link_of = |item: usize| model.items[item].link.unwrap_or(item - items.start);
    let item_at = |link: usize| items.clone().find(|&item| link_of(item) == link);
    let chain: Option<Vec<usize>> = (0..items.len()).map(item_at).collect();
    chain.ok_or(Error::Design("an unordered choice needs a link for each option"))
}
