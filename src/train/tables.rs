//! The tables that decoding uses: the treebank's rules for trees, and the words that the language is known to have.

use anyhow::{Context, Result};

use super::corpus::Corpus;
use super::run::Run;
use crate::doc::Layer;
use crate::format;
use crate::model::parser::{Evidence, store_tables};
use crate::nn::Tensors;

/// `text` is the recipe's raw paragraphs.
pub fn store(run: &Run, corpora: &[Corpus], text: &[String], tensors: &mut Tensors) -> Result<()> {
    let gold =
        corpora.iter().filter(|corpus| corpus.has_gold(Layer::Dependency) || corpus.has_gold(Layer::Lemma));
    let treebank: Vec<_> = gold.flat_map(|corpus| &corpus.sentences).collect();
    // A teacher of several treebanks must not hold one to the rules of another.
    let several = run.config.treebank.is_none() && corpora.iter().any(|corpus| corpus.treebank.is_some());
    if treebank.is_empty() || several {
        return Ok(());
    }
    let read = |path: std::path::PathBuf| {
        std::io::read_to_string(format::open(&path)?)
            .with_context(|| format!("cannot read {}", path.display()))
    };
    let word_list = run.config.word_list.as_ref().map(|path| read(run.data.join(path))).transpose()?;
    let text: Vec<_> = text.iter().map(String::as_str).collect();
    let word_list = format::without_bom(word_list.as_deref().unwrap_or_default());
    Ok(store_tables(&Evidence { treebank: &treebank, text: &text, word_list }, tensors)?)
}
