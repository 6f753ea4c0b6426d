//! The recipe for a folder that holds a Universal Dependencies treebank.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Config, Schedule, Source};
use crate::format::{self, conllu};

/// A large treebank gets fewer epochs, so that each network sees about this many words at most.
const MOST_WORDS: usize = 15_000_000;
/// Where few words have spaces between them, the segmenter has far more to learn.
const UNSPACED: &str = "segmenter.encoder = { width = 128, blocks = 4, hidden = 256, kernel = 5 }
    segmenter.schedule = { epochs = 30, dropout = 0.2, batch_words = 1000, word_dropout = 0.1 }";

impl Config {
    /// With the treebank's name: `ru_taiga` for `ru_taiga-ud-train.conllu`. Its paths start from the folder.
    pub fn for_treebank(folder: &Path) -> Result<(Self, String)> {
        let entries =
            folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut files: Vec<_> = entries.with_context(|| format!("cannot read {}", folder.display()))?;
        files.sort();
        let split = |name: &str| -> Vec<PathBuf> {
            let belongs = |file: &str| {
                let stem = file.trim_end_matches(".gz").strip_suffix(".conllu");
                !file.starts_with('.')
                    && stem.is_some_and(|stem| stem.split(['-', '_', '.']).any(|part| part == name))
            };
            files
                .iter()
                .filter(|file: &&std::ffi::OsString| belongs(&file.to_string_lossy().to_lowercase()))
                .map(Into::into)
                .collect()
        };
        let train = split("train");
        ensure!(
            !train.is_empty(),
            "{} has no file such as xx_name-ud-train.conllu; give a treebank's folder, or a recipe",
            folder.display()
        );

        let mut words = 0;
        let mut spaces = 0;
        for file in &train {
            for sentence in format::read_file(&folder.join(file), conllu::read)? {
                words += sentence.words.len();
                spaces += sentence.text.matches(' ').count();
            }
        }
        let sources = |files: &[PathBuf]| {
            files.iter().map(|file| Source { conllu: Some(file.clone()), ..Source::default() }).collect()
        };
        let settings = if 4 * spaces < words { UNSPACED } else { "" };
        let mut config = Self::parse_any_language(settings, sources(&train))?;
        for Schedule { epochs, .. } in [&mut config.segmenter.schedule, &mut config.parser.schedule] {
            *epochs = (MOST_WORDS / words.max(1)).clamp(2, *epochs);
        }
        let name = train[0].to_string_lossy().split(['-', '.']).next().unwrap_or_default().to_owned();
        (config.dev, config.test) = (sources(&split("dev")), sources(&split("test")));
        config.language = name.split_once('_').map_or("", |(language, _)| language).to_owned();
        Ok((config, name))
    }
}
