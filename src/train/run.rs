//! What one training run is given.

use std::num::NonZeroUsize;
use std::path::Path;

use super::config::Config;
use crate::nn::Precision;

/// Its sequence is fixed, so a seed means the same in every release.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

pub trait Progress: Sync {
    /// `done` runs from 0 to 1 for each network.
    fn advance(&self, network: &str, done: f32);
    fn report(&self, line: &str);
}

pub struct Run<'a> {
    pub config: &'a Config,
    /// The folder that the config's paths start from.
    pub data: &'a Path,
    pub checkpoints: &'a Path,
    /// A model that labels raw text, and the layers that corpora lack.
    pub teacher: Option<&'a Path>,
    pub threads: NonZeroUsize,
    pub precision: Precision,
    pub progress: &'a dyn Progress,
}

pub struct Trained {
    /// What the file's name must end in.
    pub extension: &'static str,
    pub file: Vec<u8>,
}
