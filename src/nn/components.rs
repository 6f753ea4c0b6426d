//! Principal components.

use super::{Matrix, dense_product};
use crate::simd;

/// The rows in a basis of their `count` leading principal directions, scaled to a mean square of one.
pub fn principal_components(mut vectors: Matrix, count: usize) -> Matrix {
    let rows = vectors.rows();
    let width = vectors.cols();
    let mut total = vec![0.0; width];
    (0..rows).for_each(|row| simd::add_to(&mut total, vectors.row(row)));
    for (value, total) in vectors.data_mut().iter_mut().zip(total.iter().cycle()) {
        *value -= total / rows as f32;
    }
    let mut covariance = Matrix::zeros(width, width);
    dense_product(&mut covariance, vectors.view().transposed(), vectors.view(), false);

    // Subspace iteration. Orthonormalising in order leaves the leading direction first.
    let mut basis = Matrix::zeros(count, width);
    basis.data_mut().fill(1e-3);
    (0..count).for_each(|row| basis.row_mut(row)[row] = 1.0);
    for _ in 0..100 {
        let previous = basis.clone();
        dense_product(&mut basis, previous.view(), covariance.view(), false);
        orthonormalise(&mut basis);
    }
    let mut projected = Matrix::zeros(rows, count);
    dense_product(&mut projected, vectors.view(), basis.view().transposed(), false);
    let size =
        (simd::dot(projected.data(), projected.data()) / (rows * count) as f32).sqrt().max(f32::MIN_POSITIVE);
    projected.data_mut().iter_mut().for_each(|value| *value /= size);
    projected
}

fn orthonormalise(basis: &mut Matrix) {
    let width = basis.cols();
    for row in 0..basis.rows() {
        let (earlier, rest) = basis.data_mut().split_at_mut(row * width);
        let vector = &mut rest[..width];
        for other in earlier.chunks_exact(width) {
            let overlap = simd::dot(vector, other);
            vector.iter_mut().zip(other).for_each(|(value, other)| *value -= overlap * other);
        }
        let length = simd::dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
        vector.iter_mut().for_each(|value| *value /= length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_leading_direction() {
        // The points lie along (1, 2), give or take a little across it.
        let points = [-2.0, -4.0, -0.8, -2.1, 0.8, 2.1, 2.0, 4.0].map(|value| value + 5.0);
        let projected = principal_components(Matrix::from_slice(4, 2, &points), 1);
        for (found, expected) in projected.data().iter().zip([-2.0, -1.0, 1.0, 2.0]) {
            assert!((found - expected / 2.5f32.sqrt()).abs() < 0.01, "{found}");
        }
    }
}
