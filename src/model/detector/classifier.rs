//! A linear classifier over hashed words and character n-grams.

/// A row of weights has room for this many classes.
pub const LANES: usize = 32;
pub const ROWS: usize = 56 * 1024;
/// A weight of 1 is stored as this.
pub const SCALE: f32 = 40.0;

/// Read in place, so that nothing is loaded.
static WEIGHTS: &[u8; ROWS * LANES] = include_bytes!("weights.bin");

pub type Scores = [f32; LANES];

const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

fn row(hash: u64) -> usize {
    (((hash.wrapping_mul(MIXER) >> 32) * ROWS as u64) >> 32) as usize
}

/// Visits the row of the whole word, and with `ngrams` those of its runs of two to four letters and ends.
pub fn features(letters: &[char], ngrams: bool, mut visit: impl FnMut(usize)) {
    const END: char = ' ';
    visit(row(letters
        .iter()
        .fold(1, |hash: u64, &letter| (hash.rotate_left(23) ^ letter as u64).wrapping_mul(MIXER))));
    let mut latest = END as u64;
    for (count, &letter) in (2..).zip(letters.iter().chain(&[END])).filter(|_| ngrams) {
        latest = latest << 16 | u64::from(letter as u16);
        for length in 2..=count.min(4) {
            let ngram = latest & u64::MAX >> (64 - 16 * length);
            visit(row(ngram ^ ngram >> 29));
        }
    }
}

pub fn score<'a>(words: impl Iterator<Item = (&'a [char], f32)>, ngrams: bool) -> Scores {
    let mut scores = [0.0; LANES];
    for (letters, weight) in words {
        let mut sums = [0i32; LANES];
        features(letters, ngrams, |row| {
            let weights = &WEIGHTS.as_chunks::<LANES>().0[row];
            sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += i32::from(weight as i8));
        });
        scores.iter_mut().zip(sums).for_each(|(score, sum)| *score += sum as f32 * (weight / SCALE));
    }
    scores
}
