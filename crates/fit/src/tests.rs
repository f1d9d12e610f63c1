//! The fit's fast paths, against slow and obvious ones.

use crate::cells::{BLOCK_ROWS, Cells};
use crate::expectation::{Sites, pass};
use crate::lanes::{LANES, Lanes, Rows, flat, flat_mut, packed, triangle, zeros};
use crate::maximisation;
use crate::parameters::Parameters;
use crate::products::Products;
use crate::quadrature::{GRIDS, Intervals, Moments, moments};
use crate::regressors::Regressors;
use askfew_engine::{Item, Likelihood, Normal, Posterior, SiteApproximation, Stream, stream, tilt};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;

/// Every fourth is Gaussian.
pub(crate) fn items(count: usize, size: usize, random: &mut Stream) -> Vec<Item> {
    let item = |index: usize| {
        let loadings = (0..size).map(|_| random.random_range(-2.0..2.0) / (size as f64).sqrt()).collect();
        let likelihood = match index % 4 {
            0 => Likelihood::Gaussian { intercept: 0.1, noise: 0.4 },
            _ => Likelihood::Ordinal { cutpoints: vec![random.random_range(-2.0..0.0), random.random_range(0.1..2.0)] },
        };
        Item::new(&format!("q{index}"), vec![1.0, 2.0, 3.0], loadings, likelihood)
    };
    (0..count).map(item).collect()
}

/// Random answers, in about this `share` of the cells.
pub(crate) fn cells(items: &[Item], rows: usize, share: f64, random: &mut Stream) -> Cells {
    let mut answer = |item| random.random_bool(share).then(|| (item, f64::from(random.random_range(1..=3))));
    let answers = |row| (row, (0..items.len()).filter_map(&mut answer).collect::<Vec<_>>().into_iter());
    Cells::new(items, (0..rows).map(answers))
}

fn rows_of(matrix: &DMatrix<f64>) -> Rows {
    let mut rows = Rows::new(matrix.nrows(), matrix.ncols());
    matrix.row_iter().enumerate().for_each(|(index, row)| rows.set(index, row.iter().copied()));
    rows
}

fn matrix_of(rows: &Rows, count: usize, length: usize) -> DMatrix<f64> {
    DMatrix::from_fn(count, length, |row, place| rows.row(row)[place].into())
}

#[test]
fn the_exponential_is_good_to_five_digits() {
    for x in (-800..=800).map(|step| step as f32 / 10.0) {
        assert!((Lanes::splat(x).exp().0[3] / x.exp() - 1.0).abs() < 1e-5, "{x}");
    }
}

#[test]
fn products_are_those_of_the_whole_table() {
    let mut random = stream(1, 0);
    let mut products = Products::default();
    for (share, length) in [0.2, 0.7, 1.0].into_iter().flat_map(|share| [3, 12, 45].map(|length| (share, length))) {
        let cells = cells(&items(19, 1, &mut random), 50, share, &mut random);
        let block = &cells.blocks(0..cells.len())[0];
        let mut matrix = |rows| DMatrix::from_fn(rows, length, |_, _| random.random_range(-1.0..1.0));
        let of_items = matrix(19);
        let of_respondents = matrix(block.len());
        let mut factors = zeros(block.cells.len());
        let mut table = DMatrix::zeros(block.len(), 19);
        let mut expected_dots = Vec::new();
        for (row, span) in block.spans().enumerate() {
            for (place, cell) in span.clone().zip(&block.cells[span]) {
                flat_mut(&mut factors)[place] = cell.value + 0.5;
                table[(row, cell.item.into())] = f64::from(cell.value + 0.5);
                expected_dots.push(of_items.row(cell.item.into()).dot(&of_respondents.row(row)));
            }
        }

        let mut sums = rows_of(&DMatrix::repeat(BLOCK_ROWS, length, 7.0));
        products.by_respondent(block, &factors, &rows_of(&of_items), &mut sums);
        assert!((matrix_of(&sums, block.len(), length) - &table * &of_items).amax() < 1e-4);
        let mut sums = rows_of(&of_items);
        products.add_by_item(block, &factors, &rows_of(&of_respondents), &mut sums);
        assert!((matrix_of(&sums, 19, length) - &of_items - table.transpose() * &of_respondents).amax() < 1e-4);
        products.dots(block, &rows_of(&of_items), &rows_of(&of_respondents), &mut factors);
        assert!(
            flat(&factors).iter().zip(expected_dots).all(|(&dot, expected)| (f64::from(dot) - expected).abs() < 1e-4)
        );
    }
}

#[test]
fn the_quadrature_agrees_with_the_engines() {
    let mut random = stream(2, 0);
    for _ in 0..3000 {
        let widest = 10f32.powf(random.random_range(-4.0..2.7));
        let reach = if random.random_bool(0.1) { 60.0 } else { 6.0 };
        let mut draw = |low: f32, high: f32| Lanes(std::array::from_fn(|_| random.random_range(low..high)));
        let mut lower = draw(-4.0, 4.0);
        let mut upper = lower + draw(0.01, 4.0);
        lower.0[0] = f32::NEG_INFINITY;
        upper.0[1] = f32::INFINITY;
        let intervals = Intervals { mean: draw(-reach, reach), variance: draw(0.0, widest), lower, upper };
        let mut found = Moments::default();
        moments(&intervals, &GRIDS, &mut found);
        for lane in 0..LANES {
            let of = |lanes: Lanes| f64::from(lanes.0[lane]);
            let belief = Normal { mean: of(intervals.mean), variance: of(intervals.variance) };
            let exact = tilt(belief, of(lower), of(upper));
            let gaps = [
                of(found.below) - exact.below,
                of(found.above) - exact.above,
                of(found.below_squared) - exact.below_squared,
                of(found.above_squared) - exact.above_squared,
                of(found.product) - exact.product,
            ];
            assert!(gaps.iter().all(|gap| gap.abs() < 1e-3), "{gaps:?} for {belief:?}, {} to {}", of(lower), of(upper));
        }
    }
}

/// The sums of the E step, from the engine's own posterior for each respondent in turn.
struct PlainSums {
    curvatures: Vec<DMatrix<f64>>,
    pulls: DMatrix<f64>,
    factor_squares: DMatrix<f64>,
}

fn plain_sums(items: &[Item], cells: &Cells, priors: &[Posterior], weights: &[f64]) -> PlainSums {
    let size = items[0].loadings.len();
    let mut sums = PlainSums {
        curvatures: vec![DMatrix::zeros(size, size); items.len()],
        pulls: DMatrix::zeros(items.len(), size),
        factor_squares: DMatrix::zeros(size, size),
    };
    for (row, &weight) in weights.iter().enumerate() {
        let answers: Vec<_> =
            cells.row(row).iter().map(|cell| (&items[cell.item as usize], f64::from(cell.value) + 2.0)).collect();
        let mut posterior = priors[row].clone();
        let sites = posterior.settle(&answers);
        let squares = (&posterior.covariance + &posterior.mean * posterior.mean.transpose()) * weight;
        for (cell, SiteApproximation { precision, shift }) in cells.row(row).iter().zip(sites) {
            sums.curvatures[cell.item as usize] += &squares * precision;
            // Once the sites have settled, `g + τ μ` is the site's shift.
            let mut pull = sums.pulls.row_mut(cell.item.into());
            pull += posterior.mean.transpose() * (weight * shift);
        }
        sums.factor_squares += squares;
    }
    sums
}

#[test]
fn passes_settle_where_the_engine_does_and_steps_find_the_loadings_covariance() {
    let mut random = stream(3, 0);
    for (rank, share, direct) in [(1, 1.0, false), (3, 0.3, true), (9, 0.8, true), (9, 0.3, false)] {
        let size = if direct { rank + 2 } else { rank };
        let mut items = items(14, size, &mut random);
        let cells = cells(&items, 150, share, &mut random);
        let values =
            DMatrix::from_fn(3, cells.len(), |row, _| if row == 0 { 1.0 } else { random.random_range(-1.0..1.0) });
        let shifts = DMatrix::from_fn(3, rank, |_, _| if direct { 0.0 } else { random.random_range(-0.5..0.5) });
        let weights: Vec<f64> = (0..cells.len()).map(|_| random.random_range(0.2..2.0)).collect();
        let prior = |row: usize| {
            let known = values.column(row).into_iter().skip(1).take(size - rank).copied();
            let mean = (shifts.transpose() * values.column(row)).iter().copied().chain(known).collect();
            Posterior {
                mean: DVector::from_vec(mean),
                covariance: DMatrix::from_fn(size, size, |a, b| f64::from(a == b && a < rank)),
            }
        };
        let plain = plain_sums(&items, &cells, &(0..cells.len()).map(prior).collect::<Vec<_>>(), &weights);

        let regressors = Regressors { values, blocks: Vec::new(), direct };
        let mut covariances = Rows::new(items.len(), packed(rank));
        let model = Parameters::new(&items, &covariances, &regressors, &shifts);
        let runs = [cells.blocks(0..cells.len())];
        let mut sites = Sites::first(&model, &runs);
        let sums = (0..15).map(|_| pass(&model, &runs[0], &mut sites[0], &weights)).reduce(|_, last| last).unwrap();
        let is_close = |found: f64, expected: f64| (found - expected).abs() < 0.03 + 2e-3 * expected.abs();
        assert!(
            triangle(rank).zip(&sums.factor_squares).all(|(place, &sum)| is_close(sum, plain.factor_squares[place]))
        );
        for (item, curvature) in plain.curvatures.iter().enumerate() {
            assert!(
                triangle(size)
                    .zip(sums.curvature.row(item))
                    .all(|(place, &sum)| is_close(sum.into(), curvature[place]))
            );
            assert!(
                plain.pulls.row(item).iter().zip(sums.pull.row(item)).all(|(&pull, &sum)| is_close(sum.into(), pull))
            );
        }

        let prior: Vec<f64> = triangle(rank).map(|(a, b)| f64::from(a == b)).collect();
        let first_edge = &model.first_edge.clone();
        let inputs =
            maximisation::Inputs { rank, prior: &prior, units: &[2.0; 14], first_edge, sums: &sums, fixed_noise: None };
        maximisation::step(&mut items[8..], 8, &inputs, &mut covariances.values[8 * covariances.width..]).unwrap();
        for (item, curvature) in plain.curvatures.iter().enumerate().skip(8) {
            let precision = curvature.view((0, 0), (rank, rank)) + DMatrix::identity(rank, rank) * 2.0;
            let expected = precision.try_inverse().unwrap();
            let gaps =
                triangle(rank).zip(covariances.row(item)).map(|(place, &found)| f64::from(found) - expected[place]);
            assert!(gaps.map(f64::abs).all(|gap| gap < 0.01 * expected.amax()));
        }
    }
}
