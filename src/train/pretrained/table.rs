//! Takes the word-piece vectors of a pretrained model, and narrows them to their principal components.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use unicode_segmentation::UnicodeSegmentation;

use super::hub::{Arrays, fetch};
use crate::model::subwords::{SPACE_MARK, is_unspaced};
use crate::model::vocabulary::{Pieces, Scheme, Spelling};
use crate::nn::{Matrix, PIECE_TABLE, Tensors, principal_components};
use crate::train::config::Pretrained;
use crate::train::corpus::Corpus;
use crate::train::counts::Counts;

/// The `corpora` and the paragraphs of `text` choose the pieces.
pub fn load(source: &Pretrained, data: &Path, corpora: &[Corpus], text: &[String]) -> Result<Tensors> {
    let context = || format!("cannot use the pretrained model `{}`", source.model);
    narrow(source, data, corpora, text).with_context(context)
}

/// As much of `tokenizer.json` as a unigram model needs.
#[derive(Deserialize)]
struct UnigramFile {
    model: Unigram,
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(String, f32)>,
}

/// The piece of each row, in BERT's notation. One that is not to be used is empty.
fn vocabulary(model: &str, data: &Path) -> Result<(Vec<String>, Scheme)> {
    let tokenizer = fetch(model, data, "tokenizer.json").ok();
    let Some(unigram) = tokenizer.and_then(|file| serde_json::from_slice::<UnigramFile>(&file).ok()) else {
        let lines = String::from_utf8(fetch(model, data, "vocab.txt")?)?;
        return Ok((lines.lines().map(Into::into).collect(), Scheme::WordPiece));
    };
    let notation = |(piece, _): (String, f32)| match piece.strip_prefix(SPACE_MARK) {
        // A script without spaces has the mark only where a sentence starts.
        Some(rest) if rest.starts_with(is_unspaced) => String::new(),
        Some(rest) => rest.into(),
        None => format!("##{piece}"),
    };
    Ok((unigram.model.vocab.into_iter().map(notation).collect(), Scheme::SentencePiece))
}

fn narrow(source: &Pretrained, data: &Path, corpora: &[Corpus], text: &[String]) -> Result<Tensors> {
    let (vocabulary, scheme) = vocabulary(&source.model, data)?;
    let vectors = Arrays::fetch(&source.model, data)?.get("word_embeddings", "weight")?;
    let rows = vectors.rows();
    let width = vectors.cols();
    ensure!((1..=width).contains(&source.width), "`pretrained.width` must be from 1 to {width}");

    let mut kept = folded(vocabulary.iter().map(String::as_str).take(rows), scheme);
    if let Some(limit) = source.pieces {
        prune(&mut kept, scheme, limit, corpora, text);
    }
    ensure!(!kept.is_empty(), "none of its pieces is left");
    let vectors: Vec<f32> = kept.iter().flat_map(|(_, row)| vectors.row(*row)).copied().collect();
    let table = principal_components(Matrix::from_slice(kept.len(), width, &vectors), source.width);
    let mut tensors = Tensors::default();
    Pieces::store(&kept.iter().map(|(piece, _)| piece.as_str()).collect::<Vec<_>>(), scheme, &mut tensors);
    tensors.insert(PIECE_TABLE, &[kept.len(), source.width], table.data());
    Ok(tensors)
}

/// Each piece as it is looked up, with its row. Of the pieces that fold alike, a lower-case one is kept.
fn folded<'a>(vocabulary: impl Iterator<Item = &'a str>, scheme: Scheme) -> Vec<(String, usize)> {
    let special =
        |piece: &str| piece.is_empty() || (piece.len() > 2 && piece.starts_with('[') && piece.ends_with(']'));
    let mut pieces: Vec<_> = vocabulary.zip(0..).filter(|(piece, _)| !special(piece)).collect();
    pieces.sort_by_key(|(piece, _)| piece.chars().any(char::is_uppercase));
    let mut seen = FxHashSet::default();
    let folded = pieces.into_iter().map(|(piece, row)| (scheme.fold(piece), row));
    let mut kept: Vec<_> = folded.filter(|(piece, _)| seen.insert(piece.clone())).collect();
    kept.sort_by_key(|&(_, row)| row);
    kept
}

/// Keeps the pieces that the corpora use most, and then the earliest of those in the corpora's own letters.
fn prune(kept: &mut Vec<(String, usize)>, scheme: Scheme, limit: usize, corpora: &[Corpus], text: &[String]) {
    let pieces = Pieces::of(&kept.iter().map(|(piece, _)| piece.as_str()).collect::<Vec<_>>(), scheme);
    let words = corpora.iter().flat_map(|corpus| &corpus.sentences).flat_map(|sentence| &sentence.words);
    // Unicode's rules make a word of each Chinese character, so those count on their own too.
    let raw = text.iter().flat_map(|paragraph| paragraph.split_word_bounds()).filter(|word| *word != " ");
    let forms: Counts<&str> = words.map(|word| word.form.as_str()).chain(raw).collect();
    let mut uses = vec![0; kept.len()];
    let mut letters = FxHashSet::from_iter(['#']);
    let mut spelling = Spelling::default();
    for (form, count) in forms.ranked() {
        spelling.set(form);
        pieces.split(&mut spelling, |piece| uses[piece as usize] += count);
        letters.extend(scheme.fold(form).chars());
    }
    let mut ranked: Vec<_> = kept.drain(..).zip(uses).collect();
    ranked.retain(|((piece, _), _)| piece.chars().all(|letter| letters.contains(&letter)));
    ranked.sort_by_key(|&(_, uses)| std::cmp::Reverse(uses));
    kept.extend(ranked.into_iter().take(limit).map(|(piece, _)| piece));
}
