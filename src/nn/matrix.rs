//! Row-major matrices in aligned memory that each thread reuses.

use std::cell::RefCell;
use std::ops::Range;

use crate::simd::LANES;

/// One cache line. Vector loads that straddle two cost double.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LANES]);

/// A thread's freed buffers. The one freed last is still in the cache, and needs no clearing.
struct BufferPool {
    buffers: Vec<Vec<Line>>,
    /// How many more bytes it may keep. One long sentence is not to keep its memory.
    room: usize,
}

const SERVING_CAPACITY: usize = 6 << 20;

thread_local! {
    static POOL: RefCell<BufferPool> = const { RefCell::new(BufferPool { buffers: Vec::new(), room: SERVING_CAPACITY }) };
}

/// For a thread that will need the same many large buffers again and again.
#[cfg(feature = "train")]
pub(super) fn keep_large_buffers() {
    POOL.with_borrow_mut(|pool| {
        pool.room =
            (2usize << 30).saturating_sub(pool.buffers.iter().map(|lines| size_of_val(&lines[..])).sum());
    });
}

#[derive(Clone, Default)]
pub struct Matrix {
    lines: Vec<Line>,
    rows: usize,
    cols: usize,
}

impl Matrix {
    /// A matrix of leftover values, for a caller that writes all of them.
    pub fn scratch(rows: usize, cols: usize) -> Self {
        let needed = rows.checked_mul(cols).expect("a matrix fits in memory").div_ceil(LANES);
        let mut lines = POOL.with_borrow_mut(|pool| {
            let lines = pool.buffers.pop().unwrap_or_default();
            pool.room += size_of_val(&lines[..]);
            lines
        });
        if lines.len() < needed {
            // Some room to spare, or batches of nearly equal sizes would keep replacing it.
            lines = vec![Line::default(); needed + (needed / 8).min(1 << 15)];
        }
        Self { lines, rows, cols }
    }

    pub fn zeros(rows: usize, cols: usize) -> Self {
        let mut matrix = Self::scratch(rows, cols);
        matrix.data_mut().fill(0.0);
        matrix
    }

    pub fn from_slice(rows: usize, cols: usize, values: &[f32]) -> Self {
        let mut matrix = Self::scratch(rows, cols);
        matrix.data_mut().copy_from_slice(values);
        matrix
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn cols(&self) -> usize {
        self.cols
    }

    #[inline(always)]
    pub fn data(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.rows * self.cols]
    }

    #[inline(always)]
    pub fn data_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.rows * self.cols]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.data()[row * self.cols..][..self.cols]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let cols = self.cols;
        &mut self.data_mut()[row * cols..][..cols]
    }

    pub fn transposed(&self) -> Self {
        let mut out = Self::scratch(self.cols, self.rows);
        rten_tensor::MatrixMut::from_data([self.cols, self.rows], out.data_mut())
            .copy_from(&self.view().transposed());
        out
    }

    pub fn view(&self) -> rten_tensor::Matrix<'_> {
        rten_tensor::Matrix::from_data([self.rows, self.cols], self.data())
    }

    #[inline(always)]
    pub fn block(&self, rows: Range<usize>, cols: Range<usize>) -> Block<'_> {
        let data = &self.data()[rows.start * self.cols + cols.start..];
        Block { data, rows: rows.len(), cols: cols.len(), row_stride: self.cols, col_stride: 1 }
    }

    #[inline(always)]
    pub fn whole(&self) -> Block<'_> {
        self.block(0..self.rows, 0..self.cols)
    }

    /// The values from one cell on, with the distance between rows.
    #[inline(always)]
    pub fn corner_mut(&mut self, row: usize, col: usize) -> (&mut [f32], usize) {
        let cols = self.cols;
        (&mut self.data_mut()[row * cols + col..], cols)
    }
}

impl Drop for Matrix {
    fn drop(&mut self) {
        // A thread that is ending has no list left, and then the buffer is simply freed.
        let _ = POOL.try_with(|pool| {
            let mut pool = pool.borrow_mut();
            let bytes = size_of_val(&self.lines[..]);
            if (1..=pool.room).contains(&bytes) {
                pool.room -= bytes;
                pool.buffers.push(std::mem::take(&mut self.lines));
            }
        });
    }
}

/// A rectangle of a matrix.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub data: &'a [f32],
    pub rows: usize,
    pub cols: usize,
    pub row_stride: usize,
    pub col_stride: usize,
}

impl Block<'_> {
    /// Whether it has cells, and the last is in `data`. The fields are public, so any sum of them may overflow.
    #[inline(always)]
    pub(super) fn is_within_data(&self) -> bool {
        let reach = |count: usize, stride: usize| count.checked_sub(1)?.checked_mul(stride);
        let last = || reach(self.rows, self.row_stride)?.checked_add(reach(self.cols, self.col_stride)?);
        last().is_some_and(|last| last < self.data.len())
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self {
            rows: self.cols,
            cols: self.rows,
            row_stride: self.col_stride,
            col_stride: self.row_stride,
            ..self
        }
    }
}
