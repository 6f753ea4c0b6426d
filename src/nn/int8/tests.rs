//! Holds every kernel to the definition of a product.

use super::product::{Left, Product};
use super::*;

const SHAPES: [[usize; 3]; 8] =
    [[1, 1, 1], [3, 5, 65], [4, 8, 70], [11, 4, 128], [6, 16, 64], [7, 9, 50], [13, 130, 129], [200, 67, 70]];

fn wave(rows: usize, cols: usize, seed: f32) -> Matrix {
    let values: Vec<f32> =
        (0..rows * cols).map(|index| ((index as f32 + seed).powi(2) * 0.37).sin()).collect();
    Matrix::from_slice(rows, cols, &values)
}

#[test]
fn every_kernel_is_exact_even_at_the_extremes() {
    for ([rows, depth, cols], kernel) in
        SHAPES.iter().flat_map(|&shape| processors::kernels().map(move |kernel| (shape, kernel)))
    {
        let weights: Vec<i8> =
            (0..depth * cols).map(|index| [63, 63, -63, 5, -17][index * index % 7 % 5]).collect();
        let stride = depth.next_multiple_of(4);
        let codes: Vec<u8> = (0..rows * stride).map(|index| [255, 255, 0, 131][index * 3 % 11 % 4]).collect();
        let quads = bytemuck::pod_collect_to_vec(&codes);
        let bias = wave(1, cols, 0.0);
        let mut out = vec![1.0; rows * cols];
        let quantizations = vec![rows::Quantization { zero: 3.0, step: 0.5 }; rows];
        kernel(Product {
            left: Left { quads: &quads, quantizations: &quantizations, in_panels: false },
            right: &Packed::from_codes(&weights, vec![2.0; cols]),
            out: &mut out,
            epilogue: Epilogue { bias: bias.data(), floor: -100.0, accumulate: true },
        });
        for (row, col) in (0..rows * cols).map(|index| (index / cols, index % cols)) {
            let term =
                |k: usize| (i32::from(codes[row * stride + k]) - 3) * i32::from(weights[k * cols + col]);
            let sum = (0..depth).map(term).sum::<i32>() as f32;
            assert_eq!(out[row * cols + col], (sum + bias.data()[col]).max(-100.0) + 1.0);
        }
    }
}

#[cfg(feature = "train")]
#[test]
fn the_three_products_of_training_stay_close_to_floats() {
    let close = |found: &Matrix, left: rten_tensor::Matrix, right: rten_tensor::Matrix| {
        let mut exact = found.clone();
        crate::nn::dense_product(&mut exact, left, right, false);
        let error: f32 = found.data().iter().zip(exact.data()).map(|(a, b)| (a - b).powi(2)).sum();
        assert!(error < 0.0005 * simd::dot(exact.data(), exact.data()), "{error}");
    };
    for [rows, depth, cols] in SHAPES.into_iter().chain([[5, 200, 3]]) {
        let input = wave(rows, depth, 1.0);
        let weight = wave(depth, cols, 2.0);
        let grad = wave(rows, cols, 3.0);
        let mut out = grad.clone();
        let mut by_input = input.clone();
        let mut by_weight = Matrix::zeros(depth, cols);
        Packed::new(&weight).multiply::<false>(&input, &mut out, Epilogue::PLAIN);
        close(&out, input.view(), weight.view());
        Packed::transposed(&weight).multiply::<true>(&grad, &mut by_input, Epilogue::PLAIN);
        close(&by_input, grad.view(), weight.view().transposed());
        Packed::add_outer_products(&mut by_weight, &input, &grad);
        close(&by_weight, input.view().transposed(), grad.view());
    }
}
