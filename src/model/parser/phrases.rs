//! Chooses phrases: first the spans, then labels for those spans alone.

use super::{Encoded, Parser};
use crate::decode::{self, Square};
use crate::doc::{Constituent, Sentence, depths, link_parents};
use crate::simd;

impl Parser {
    pub(super) fn add_phrases(
        &self,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        heads: Option<&[Vec<usize>]>,
    ) {
        let (Some(network), nn) = (&self.network.phrases, &mut &self.weights) else { return };
        let gaps = network.gaps(nn, &encoded.rows, &encoded.sequences);
        let scores = network.spans.score(nn, &gaps, &encoded.sequences);
        let (mut trees, mut pairs) = (Vec::new(), Vec::new());
        for rows in encoded.sequences.iter() {
            let spans = decode::best_spans(Square::within(scores.data(), scores.cols(), rows.clone()));
            pairs.extend(spans.iter().map(|(start, end)| [rows.start + start, rows.start + end]));
            trees.push(spans);
        }
        let scores = network.labels.score(nn, &gaps, &pairs);
        let mut rows = scores.data().chunks_exact(scores.cols());
        for (index, (sentence, spans)) in sentences.iter_mut().zip(trees).enumerate() {
            let depths = heads.and_then(|heads| depths(&heads[index]));
            let mut phrases = Vec::with_capacity(spans.len() + 4);
            for ((start, last), scores) in spans.into_iter().zip(&mut rows) {
                let head =
                    depths.as_ref().and_then(|depths| (start + 1..=last).min_by_key(|word| depths[word - 1]));
                let chain = self.network.labels.phrases[simd::argmax(scores)].iter().cloned();
                phrases.extend(chain.map(|label| Constituent {
                    label,
                    first: start + 1,
                    last,
                    head,
                    parent: None,
                }));
            }
            link_parents(&mut phrases);
            sentence.constituents = Some(phrases);
        }
    }
}
