//! Searches files of trees as they are, with no model.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use futures::channel::mpsc::channel;
use futures::executor::{block_on, block_on_stream};
use futures::{SinkExt, StreamExt};

use super::blocks::{Block, Blocks, Kind};
use super::rows::{Finder, Found};
use crate::cli::stream::{Inputs, Report, expand};
use crate::doc::Metadata;
use crate::engine::{Input, WorkerPool};
use crate::format::{self, FileError};

pub struct Treebanks {
    files: Vec<(PathBuf, Kind)>,
    /// Whether each document has its path as its id.
    named: bool,
}

fn kind_by_ending(path: &Path) -> Option<Kind> {
    let unpacked = if format::is_packed(path) { path.with_extension("") } else { path.into() };
    match unpacked.extension()?.to_ascii_lowercase().to_str()? {
        "conllu" | "conllup" => Some(Kind::Conllu),
        "ptb" | "mrg" => Some(Kind::Brackets),
        _ => None,
    }
}

/// `None` if the input is text. A treebank's folder has a README too, so one with trees gives only those.
pub fn among(inputs: &Inputs) -> Result<Option<Treebanks>> {
    let all = expand(&inputs.files)?;
    let named = all.len() > 1 || inputs.files.iter().any(|path| path.is_dir());
    let kind = |path: &Path| match inputs.input {
        Input::Conllu => Some(Kind::Conllu),
        Input::Brackets => Some(Kind::Brackets),
        Input::Text => kind_by_ending(path),
        _ => None,
    };
    let files: Vec<_> = all.iter().filter_map(|path| Some((path.clone(), kind(path)?))).collect();
    let Some((trees, _)) = files.first() else { return Ok(None) };
    if let Some(text) = inputs.files.iter().find(|path| !path.is_dir() && kind(path).is_none()) {
        bail!(
            "{} has trees, and {} is taken for text; search them apart, or give `--input`",
            trees.display(),
            text.display()
        );
    }
    Ok(Some(Treebanks { files, named }))
}

impl Treebanks {
    /// One thread cuts the files into blocks, the others read and search them, and `take` gets the results in order.
    pub fn search(
        self,
        finder: &Arc<Finder>,
        threads: NonZeroUsize,
        mut take: impl FnMut(Found) -> Result<()>,
    ) -> Result<()> {
        let pool = WorkerPool::new("search", threads)?;
        let paths: Vec<_> = self.files.iter().map(|(path, _)| path.clone()).collect();
        let bar = Report::new(&paths)?.bar.with_message("searching");
        let (mut sender, blocks) = channel::<Result<(PathBuf, Block)>>(0);
        let reader_bar = bar.clone();
        // Not joined: after an error it may be waiting for input that never comes.
        std::thread::spawn(move || {
            let read = |(path, kind): (PathBuf, Kind)| -> Result<()> {
                let mut blocks = Blocks::new(reader_bar.wrap_read(format::open(&path)?), kind);
                while let Some(block) =
                    blocks.next_block().map_err(|cause| FileError::Read(path.clone(), cause))?
                {
                    block_on(sender.send(Ok((path.clone(), block))))?;
                }
                Ok(())
            };
            if let Err(error) = self.files.into_iter().try_for_each(read) {
                let _ = block_on(sender.send(Err(error)));
            }
        });
        let named = self.named;
        let search = |block: Result<(PathBuf, Block)>| {
            let finder = finder.clone();
            let task = block.map(|(path, block)| {
                pool.run(move || {
                    let metadata =
                        Metadata { id: named.then(|| path.display().to_string()), ..Metadata::default() };
                    let sentences = block
                        .sentences()
                        .map(|read| read.map_err(|cause| FileError::Read(path.clone(), cause)));
                    finder.find(metadata, sentences, block.is_last)
                })
            });
            async move { anyhow::Ok(task?.await?) }
        };
        let outcome = block_on_stream(Box::pin(blocks.map(search).buffered(pool.window())))
            .try_for_each(|found| take(found?));
        bar.finish_and_clear();
        outcome
    }
}
