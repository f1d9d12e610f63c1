//! The order of a shared set of labels that makes their columns correlate most.

const MOST_COLUMNS: usize = 16;

/// How often each pair of labels goes together in two columns, as shares of the rows that answered both.
struct Crosstab {
    labels: usize,
    shares: Vec<f64>,
}

impl Crosstab {
    fn new(first: &[Option<usize>], second: &[Option<usize>], labels: usize) -> Self {
        let mut counts = vec![0.0; labels * labels];
        first.iter().zip(second).filter_map(|(a, b)| a.zip(*b)).for_each(|(a, b)| counts[a * labels + b] += 1.0);
        let total = counts.iter().sum::<f64>().max(1.0);
        Self { labels, shares: counts.iter().map(|count| count / total).collect() }
    }

    /// Of the two columns, with each label scored by its rank.
    fn correlation(&self, ranks: &[f64]) -> f64 {
        let mean = |term: fn(f64, f64) -> f64| {
            let rows = self.shares.chunks(self.labels).zip(ranks);
            rows.map(|(row, &x)| row.iter().zip(ranks).map(|(share, &y)| share * term(x, y)).sum::<f64>()).sum::<f64>()
        };
        let mean_x = mean(|x, _| x);
        let mean_y = mean(|_, y| y);
        let variance_x = mean(|x, _| x * x) - mean_x * mean_x;
        let variance_y = mean(|_, y| y * y) - mean_y * mean_y;
        (mean(|x, y| x * y) - mean_x * mean_y) / (variance_x * variance_y).max(1e-9).sqrt()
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

fn ranks(order: &[usize]) -> Vec<f64> {
    let mut ranks = vec![0.0; order.len()];
    order.iter().enumerate().for_each(|(rank, &label)| ranks[label] = rank as f64);
    ranks
}

/// The best order that climbing finds, by a measure of the columns' correlations.
fn search(tables: &[Crosstab], labels: usize, measure: impl Fn(Vec<f64>) -> f64) -> Vec<usize> {
    let scored = |order: Vec<usize>| {
        let ranks = ranks(&order);
        (measure(tables.iter().map(|table| table.correlation(&ranks)).collect()), order)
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

/// `columns` holds each row's label, numbered below `labels`. The order may run either way.
pub(super) fn order(columns: &[&[Option<usize>]], labels: usize) -> Vec<usize> {
    let pairs = (0..columns.len().min(MOST_COLUMNS)).flat_map(|a| (0..a).map(move |b| (a, b)));
    let tables: Vec<_> = pairs.map(|(a, b)| Crosstab::new(columns[a], columns[b], labels)).collect();
    let strongest = search(&tables, labels, |all| all.iter().map(|one| one.powi(4)).sum());
    // Some people favour the ends of any scale. That ties all pairs alike, and can fold the scale so that
    // its ends meet. Subject matter ties some pairs more than others.
    let most_varied = search(&tables, labels, |all| {
        let mean = all.iter().sum::<f64>() / all.len() as f64;
        all.iter().map(|one| (one - mean).powi(4)).sum()
    });
    let places = ranks(&most_varied);
    let middle = (labels - 1) as f64 / 2.0;
    let reaches: Vec<_> = strongest.iter().map(|&label| (places[label] - middle).abs()).collect();
    let ends_meet = |first: usize| reaches[first..first + 2] == [middle; 2];
    if labels > 3 && tables.len() > 1 && (ends_meet(0) || ends_meet(labels - 2)) { most_varied } else { strongest }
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
