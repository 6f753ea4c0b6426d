//! Learns a vocabulary by byte-pair encoding, and writes it as a `tokenizer.json`. The `tokenizers` library
//! reads that, and has no trainer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde_json::json;

type Pair = [usize; 2];

/// The printable character that stands for each byte, as in GPT-2.
fn byte_names() -> Vec<String> {
    let mut spare = '\u{100}'..;
    let name = |byte: u8| {
        if matches!(byte, 33..=126 | 161..=172 | 174..) { Some(char::from(byte)) } else { spare.next() }
    };
    (0..=255).filter_map(name).map(String::from).collect()
}

/// Returns the file and how many pieces it has: `limit`, or fewer if no pair is left that repeats.
pub fn learn(words: impl Iterator<Item = (String, usize)>, limit: usize) -> (Vec<u8>, usize) {
    let mut words: Vec<(Vec<usize>, usize)> =
        words.map(|(word, count)| (word.bytes().map(usize::from).collect(), count)).collect();
    // Each pair's count, and the words that have had it.
    let mut pairs: FxHashMap<Pair, (usize, Vec<usize>)> = FxHashMap::default();
    let add = |pairs: &mut FxHashMap<Pair, (usize, Vec<usize>)>,
               index: usize,
               (word, count): &(Vec<usize>, usize),
               fresh: Option<usize>| {
        for pair in word.array_windows() {
            let (total, holders) = pairs.entry(*pair).or_default();
            *total += count;
            holders.extend(fresh.is_none_or(|piece| pair.contains(&piece)).then_some(index));
        }
    };
    words.iter().enumerate().for_each(|(index, word)| add(&mut pairs, index, word, None));
    let mut queue: BinaryHeap<_> = pairs.iter().map(|(&pair, entry)| (entry.0, Reverse(pair))).collect();
    let mut names = byte_names();
    let mut merges = Vec::new();
    while let Some((count, Reverse(pair))) =
        queue.pop().filter(|&(count, _)| count > 1 && names.len() < limit)
    {
        let name = names[pair[0]].clone() + &names[pair[1]];
        let piece = names.len();
        if pairs[&pair].0 != count {
            queue.push((pairs[&pair].0, Reverse(pair)));
            continue;
        } else if names.contains(&name) {
            continue;
        }
        let mut made = Vec::new();
        for index in pairs.get_mut(&pair).map(|entry| std::mem::take(&mut entry.1)).unwrap_or_default() {
            let (word, count) = &mut words[index];
            word.array_windows().for_each(|old| pairs.entry(*old).or_default().0 -= *count);
            word.dedup_by(|next, kept| [*kept, *next] == pair && std::mem::replace(kept, piece) == pair[0]);
            made.extend(word.array_windows().filter(|new: &&Pair| new.contains(&piece)));
            add(&mut pairs, index, &words[index], Some(piece));
        }
        made.sort_unstable();
        made.dedup();
        queue.extend(made.into_iter().map(|new: Pair| (pairs[&new].0, Reverse(new))));
        merges.push(format!("{} {}", names[pair[0]], names[pair[1]]));
        names.push(name);
    }
    let vocabulary: serde_json::Map<_, _> =
        names.into_iter().zip(0..).map(|(name, id)| (name, json!(id))).collect();
    let count = vocabulary.len();
    let bytes =
        json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false});
    let model = json!({"type": "BPE", "vocab": vocabulary, "merges": merges});
    let file = json!({"version": "1.0", "added_tokens": [], "pre_tokenizer": bytes, "decoder": bytes, "model": model});
    (file.to_string().into_bytes(), count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_pairs_are_merged_and_any_text_can_be_split() {
        let words = [(" low", 5), (" lower", 2), (" newest", 6), (" widest", 3), (" aaa", 1)];
        let (file, count) = learn(words.into_iter().map(|(word, count)| (word.into(), count)), 261);
        let tokenizer = tokenizers::from_bytes(file).unwrap();
        let split = |text: &str| {
            let encoded = tokenizer.encode(text, &Default::default()).wait().unwrap();
            encoded[0].ids().iter().map(|&id| tokenizer.id_to_token(id).unwrap()).collect::<Vec<_>>()
        };
        assert_eq!((count, split(" lowest"), split("é").len()), (261, vec!["Ġlow".into(), "est".into()], 2));
    }
}
