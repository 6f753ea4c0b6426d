//! Takes the word-piece vectors of a pretrained BERT model, and narrows them to their principal components.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;

use super::hub::{Arrays, fetch};
use crate::model::vocabulary::{Pieces, Spelling};
use crate::nn::{Matrix, PIECE_TABLE, Tensors, principal_components};
use crate::train::config::Pretrained;
use crate::train::corpus::Corpus;
use crate::train::counts::Counts;

pub fn load(source: &Pretrained, data: &Path, corpora: &[Corpus]) -> Result<Tensors> {
    let context = || format!("cannot use the pretrained model `{}`", source.model);
    narrow(source, data, corpora).with_context(context)
}

fn narrow(source: &Pretrained, data: &Path, corpora: &[Corpus]) -> Result<Tensors> {
    let vocabulary = String::from_utf8(fetch(&source.model, data, "vocab.txt")?)?;
    let vectors = Arrays::fetch(&source.model, data)?.get("word_embeddings", "weight")?;
    let rows = vectors.rows();
    let width = vectors.cols();
    ensure!((1..=width).contains(&source.width), "`pretrained.width` must be from 1 to {width}");

    let mut kept = folded(vocabulary.lines().take(rows));
    if let Some(limit) = source.pieces {
        prune(&mut kept, limit, corpora);
    }
    ensure!(!kept.is_empty(), "none of its pieces is left");
    let vectors: Vec<f32> = kept.iter().flat_map(|(_, row)| vectors.row(*row)).copied().collect();
    let table = principal_components(Matrix::from_slice(kept.len(), width, &vectors), source.width);
    let mut tensors = Tensors::default();
    Pieces::store(&kept.iter().map(|(piece, _)| piece.as_str()).collect::<Vec<_>>(), &mut tensors);
    tensors.insert(PIECE_TABLE, &[kept.len(), source.width], table.data());
    Ok(tensors)
}

/// Each piece as it is looked up, with its row. Of the pieces that fold alike, a lower-case one is kept.
fn folded<'a>(vocabulary: impl Iterator<Item = &'a str>) -> Vec<(String, usize)> {
    let special = |piece: &str| piece.len() > 2 && piece.starts_with('[') && piece.ends_with(']');
    let mut pieces: Vec<_> = vocabulary.zip(0..).filter(|(piece, _)| !special(piece)).collect();
    pieces.sort_by_key(|(piece, _)| piece.chars().any(char::is_uppercase));
    let mut seen = FxHashSet::default();
    let folded = pieces.into_iter().map(|(piece, row)| (Pieces::fold(piece), row));
    let mut kept: Vec<_> = folded.filter(|(piece, _)| seen.insert(piece.clone())).collect();
    kept.sort_by_key(|&(_, row)| row);
    kept
}

/// Keeps the pieces that the corpora use most, and then the earliest of those in the corpora's own letters.
fn prune(kept: &mut Vec<(String, usize)>, limit: usize, corpora: &[Corpus]) {
    let pieces = Pieces::of(&kept.iter().map(|(piece, _)| piece.as_str()).collect::<Vec<_>>());
    let words = corpora.iter().flat_map(|corpus| &corpus.sentences).flat_map(|sentence| &sentence.words);
    let forms: Counts<&str> = words.map(|word| word.form.as_str()).collect();
    let mut uses = vec![0; kept.len()];
    let mut letters = FxHashSet::from_iter(['#']);
    let mut spelling = Spelling::default();
    for (form, count) in forms.ranked() {
        spelling.set(form);
        pieces.split(&mut spelling, |piece| uses[piece as usize] += count);
        letters.extend(Pieces::fold(form).chars());
    }
    let mut ranked: Vec<_> = kept.drain(..).zip(uses).collect();
    ranked.retain(|((piece, _), _)| piece.chars().all(|letter| letters.contains(&letter)));
    ranked.sort_by_key(|&(_, uses)| std::cmp::Reverse(uses));
    kept.extend(ranked.into_iter().take(limit).map(|(piece, _)| piece));
}
