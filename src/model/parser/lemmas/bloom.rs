//! A Bloom filter: a set of hashes in two bytes each, read in place. It takes about one absent key in 1,700 for present.

use bytes::Bytes;

const BYTES_FOR_A_KEY: usize = 2;
const PROBES: u32 = 8;

#[derive(Default)]
pub struct Bloom(pub Bytes);

/// Double hashing (Kirsch and Mitzenmacher, 2006).
fn probes(key: u64, bytes: usize) -> impl Iterator<Item = (usize, u8)> {
    (0..PROBES).map(move |probe| {
        let hash = (key as u32).wrapping_add(probe.wrapping_mul((key >> 32) as u32));
        let bit = ((u128::from(hash) * (8 * bytes) as u128) >> 32) as usize;
        (bit / 8, 1 << (bit % 8))
    })
}

impl Bloom {
    pub fn new(keys: impl ExactSizeIterator<Item = u64>) -> Self {
        let size = keys.len() * BYTES_FOR_A_KEY;
        let mut bytes = vec![0; size];
        keys.flat_map(|key| probes(key, size)).for_each(|(at, bit)| bytes[at] |= bit);
        Self(bytes.into())
    }

    pub fn contains(&self, key: u64) -> bool {
        !self.0.is_empty() && probes(key, self.0.len()).all(|(at, bit)| self.0[at] & bit != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_all_its_keys_and_few_others() {
        let key = |number: u32| xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes());
        let filter = Bloom::new((0..5000).map(key));
        assert!((0..5000).all(|number| filter.contains(key(number))));
        assert!((5000..25_000).filter(|&number| filter.contains(key(number))).count() < 30);
    }
}
