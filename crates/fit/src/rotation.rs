//! Eigendecompositions, and the varimax rotation.

use askfew_engine::Item;
use nalgebra::DMatrix;

/// The eigenvectors (as columns) and eigenvalues of a symmetric matrix, the largest first.
pub(crate) fn principal_axes(matrix: DMatrix<f64>) -> (DMatrix<f64>, Vec<f64>) {
    let eigen = matrix.symmetric_eigen();
    let mut order: Vec<_> = (0..eigen.eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    (eigen.eigenvectors.select_columns(&order), order.iter().map(|&axis| eigen.eigenvalues[axis]).collect())
}

/// A symmetric matrix with `change` applied to its eigenvalues.
pub(crate) fn spectral(matrix: DMatrix<f64>, change: impl Fn(f64) -> f64) -> DMatrix<f64> {
    let mut eigen = matrix.symmetric_eigen();
    eigen.eigenvalues.apply(|value| *value = change(*value));
    eigen.recompose()
}

/// Rotates so that each question leans on few factors and they can be read. The strongest comes first,
/// pointing the way of its largest loading. `shifts` has a column for each factor, and turns with them.
pub fn varimax(mut items: Vec<Item>, shifts: DMatrix<f64>) -> (Vec<Item>, DMatrix<f64>) {
    let rank = shifts.ncols();
    let loadings = DMatrix::from_fn(items.len(), rank, |item, factor| items[item].loadings[factor]);
    let mut scaled = loadings.clone();
    // Kaiser's normalisation, eased so that a question with no loadings stays small.
    scaled.row_iter_mut().for_each(|mut row| row /= (row.norm_squared() + 0.01).sqrt());
    let mut rotation = DMatrix::identity(rank, rank);
    let mut criterion = 0.0;
    for _ in 0..200 {
        let mut target = &scaled * &rotation;
        for mut column in target.column_iter_mut() {
            let mean_square = column.norm_squared() / items.len() as f64;
            column.apply(|value| *value *= *value * *value - mean_square);
        }
        let parts = (scaled.transpose() * target).svd(true, true);
        let (Some(left), Some(right)) = (parts.u, parts.v_t) else { break };
        rotation = left * right;
        if std::mem::replace(&mut criterion, parts.singular_values.sum()) > criterion * (1.0 - 1e-6) {
            break;
        }
    }
    let rotated = &loadings * &rotation;
    for (mut axis, column) in rotation.column_iter_mut().zip(rotated.column_iter()) {
        axis *= column[column.iamax()].signum();
    }
    let mut order: Vec<_> = (0..rank).collect();
    order.sort_by(|&a, &b| rotated.column(b).norm().total_cmp(&rotated.column(a).norm()));
    let rotation = rotation.select_columns(&order);
    items
        .iter_mut()
        .zip((loadings * &rotation).row_iter())
        .for_each(|(item, row)| item.loadings = row.iter().copied().collect());
    (items, shifts * rotation)
}
