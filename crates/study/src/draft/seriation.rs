//! The order of a shared set of labels that makes their columns correlate most.

/// How often each pair of labels goes together in two columns, as shares of the rows that answered both.
struct Crosstab(Vec<(usize, usize, f64)>);

impl Crosstab {
    fn new(first: &[Option<usize>], second: &[Option<usize>], labels: usize) -> Self {
        let mut counts = vec![0.0; labels * labels];
        first.iter().zip(second).filter_map(|(a, b)| a.zip(*b)).for_each(|(a, b)| counts[a * labels + b] += 1.0);
        let total = counts.iter().sum::<f64>().max(1.0);
        Self(counts.iter().enumerate().map(|(cell, count)| (cell / labels, cell % labels, count / total)).collect())
    }

    fn squared_correlation(&self, ranks: &[f64]) -> f64 {
        let [x, y, xx, yy, xy] = self.0.iter().fold([0.0; 5], |[x, y, xx, yy, xy], &(a, b, share)| {
            let (a, b) = (ranks[a], ranks[b]);
            [x + share * a, y + share * b, xx + share * a * a, yy + share * b * b, xy + share * a * b]
        });
        (xy - x * y).powi(2) / ((xx - x * x) * (yy - y * y)).max(1e-9)
    }
}

/// Every order that turning a stretch round, or moving one label, leads to.
fn neighbours(order: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let stretches = (0..order.len()).flat_map(|start| (start + 2..=order.len()).map(move |end| start..end));
    stretches.flat_map(|stretch| {
        let mut changed = [order.to_vec(), order.to_vec(), order.to_vec()];
        changed[0][stretch.clone()].reverse();
        changed[1][stretch.clone()].rotate_left(1);
        changed[2][stretch].rotate_right(1);
        changed
    })
}

/// `columns` holds each row's label, numbered below `labels`. The order may run either way.
pub(super) fn order(columns: &[&[Option<usize>]], labels: usize) -> Vec<usize> {
    const MOST_COLUMNS: usize = 20;
    let pairs = (0..columns.len().min(MOST_COLUMNS)).flat_map(|a| (0..a).map(move |b| (a, b)));
    let tables: Vec<_> = pairs.map(|(a, b)| Crosstab::new(columns[a], columns[b], labels)).collect();
    // Some people favour the ends of any scale, which ties every pair weakly and would put both ends
    // together. The fourth power lets the few pairs that share a subject outweigh that.
    let scored = |order: Vec<usize>| {
        let mut ranks = vec![0.0; labels];
        order.iter().enumerate().for_each(|(rank, &label)| ranks[label] = rank as f64);
        (tables.iter().map(|table| table.squared_correlation(&ranks).powi(2)).sum::<f64>(), order)
    };
    let better = |a: &(f64, Vec<usize>), b: &(f64, Vec<usize>)| a.0.total_cmp(&b.0);
    let climb = |start: usize| {
        let mut best = scored((start..labels).chain(0..start).collect());
        while let Some(next) = neighbours(&best.1).map(scored).max_by(better).filter(|next| next.0 > best.0 + 1e-12) {
            best = next;
        }
        best
    };
    (0..labels).map(climb).max_by(better).map_or(Vec::new(), |(_, order)| order)
}

#[cfg(test)]
#[test]
fn a_taste_for_extreme_answers_does_not_fold_the_scale() {
    use rand::RngExt;
    let (random, truth) = (&mut askfew_engine::stream(1, 0), [3, 0, 5, 1, 4, 2]);
    let mut normal = || random.sample::<f64, _>(rand_distr::StandardNormal);
    let mut columns = vec![Vec::new(); 12];
    for _ in 0..600 {
        let (boldness, traits) = ((0.6 * normal()).exp(), [(); 6].map(|()| normal()));
        for (index, column) in columns.iter_mut().enumerate() {
            let opinion = boldness * (traits[index / 2] + normal());
            column.push(Some(truth[(opinion + 3.0).clamp(0.0, 5.0) as usize]));
        }
    }
    let found = order(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), 6);
    assert!(found == truth || found.iter().rev().eq(&truth), "{found:?}");
}
