//! Row numbers by hash.
//!
//! Most of a lookup's time is the wait for memory. Here it reads one line of cache and does not branch on what it
//! finds, so the waits of many lookups overlap. A general hash map reads two lines, and branches on both.

const SLOTS: usize = 8;

/// A key is known by its bucket and its low 32 bits, so about one absent key in a billion is taken for another.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket {
    tags: [u32; SLOTS],
    /// One more than the row; 0 in a free slot.
    rows: [u32; SLOTS],
}

pub struct Index(Vec<Bucket>);

impl Index {
    /// The keys must be hashes. One that comes twice keeps its highest row.
    pub fn new(keys: &[u64]) -> Self {
        Self::with_rows(keys, 0..)
    }

    pub fn with_rows(keys: &[u64], rows: impl IntoIterator<Item = u32>) -> Self {
        // About one bucket in fifty is then full, and spills into the next.
        let mut index = Self(vec![Bucket::default(); keys.len() * 3 / 10 + 1]);
        let mut used = vec![0u8; index.0.len()];
        for (row, &key) in rows.into_iter().zip(keys) {
            let mut at = index.home(key);
            while usize::from(used[at]) == SLOTS {
                at = (at + 1) % used.len();
            }
            let bucket = &mut index.0[at];
            let slot = usize::from(used[at]);
            (bucket.tags[slot], bucket.rows[slot], used[at]) = (key as u32, row + 1, used[at] + 1);
        }
        index
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        (((key >> 32) * self.0.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<u32> {
        let mut at = self.home(key);
        let mut found = 0;
        loop {
            let Bucket { tags, rows } = &self.0[at];
            for slot in 0..SLOTS {
                found = found.max(rows[slot] & u32::from(tags[slot] == key as u32).wrapping_neg());
            }
            if rows[SLOTS - 1] == 0 {
                return found.checked_sub(1);
            }
            at = (at + 1) % self.0.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        /// The keys share three buckets, the last among them, and some come twice.
        #[test]
        fn it_agrees_with_a_hash_map_even_where_buckets_spill(lows in prop::collection::vec(0..60u64, 0..50)) {
            let key = |low: u64| [0, 1 << 63, u64::MAX << 32][low as usize % 3] | low;
            let keys: Vec<u64> = lows.into_iter().map(key).collect();
            let index = Index::new(&keys);
            let map: HashMap<_, _> = keys.iter().copied().zip(0..).collect();
            for key in (0..60).map(key) {
                prop_assert_eq!(index.get(key), map.get(&key).copied());
            }
        }
    }
}
