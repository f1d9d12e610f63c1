//! An unordered choice is a chain of yes/no items: "the first option?", "if not, the second?", and so on.
//! The last link is never put, since whoever reaches it has chosen it.

use crate::item::Item;
use crate::posterior::Posterior;

/// The chance that each link is the one chosen. Each "no" is taken in before the next link is predicted.
pub(crate) fn shares<'a>(links: impl ExactSizeIterator<Item = &'a Item>, posterior: &Posterior) -> Vec<f64> {
    let put = links.len().saturating_sub(1);
    let mut posterior = posterior.clone();
    let mut reach = 1.0;
    let mut shares = Vec::with_capacity(put + 1);
    for link in links.take(put) {
        let yes = link.predict(posterior.belief(&link.loadings)).mean.clamp(0.0, 1.0);
        shares.push(reach * yes);
        reach *= 1.0 - yes;
        posterior.update(link, 0.0);
    }
    shares.push(reach);
    shares
}
