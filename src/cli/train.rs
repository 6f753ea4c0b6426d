//! `treeline train`

use std::num::NonZeroUsize;
#[cfg(feature = "train")]
use std::path::Path;
use std::path::PathBuf;

use anyhow::Result;

use crate::nn::Precision;

#[derive(clap::Args)]
pub struct Arguments {
    /// The recipe, a TOML file; or the folder of a Universal Dependencies treebank
    // A build that cannot train says so before it asks for a recipe.
    #[cfg_attr(not(feature = "train"), arg(default_value = "-", hide_default_value = true))]
    config: PathBuf,
    /// A model file that labels the recipe's raw text, and the layers that its corpora lack
    #[arg(long, value_name = "FILE")]
    teacher: Option<PathBuf>,
    /// Then serve the models in the output's folder, with the settings of any TREELINE_* variables
    #[arg(long)]
    serve: bool,
    #[command(flatten)]
    training: Training,
}

#[derive(clap::Args)]
pub struct Training {
    /// The file to write [default: the recipe's path, ending in .model, .grammar or .pcfg; or the treebank's name]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The folder that the recipe's paths start from [default: the recipe's folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where to keep checkpoints. Running the same command again resumes from them
    #[arg(long, value_name = "DIR", default_value = "checkpoints")]
    checkpoints: PathBuf,
    /// Replaces the recipe's seed
    #[arg(long)]
    seed: Option<u64>,
    /// How the model file stores its weights. f32 is for measuring what int8 loses
    #[arg(long, value_enum, default_value_t)]
    precision: Precision,
    #[arg(long, value_name = "N", default_value_t = crate::engine::all_threads())]
    threads: NonZeroUsize,
}

#[cfg(not(feature = "train"))]
pub fn run(_: Arguments) -> Result<()> {
    Err(super::needs_training("train"))
}

#[cfg(feature = "train")]
pub fn run(Arguments { config: path, teacher, serve, mut training }: Arguments) -> Result<()> {
    use crate::train::Config;

    let config = if path.is_dir() {
        anyhow::ensure!(training.data.is_none(), "`--data` goes with a recipe, not with a treebank's folder");
        let (config, name) = Config::for_treebank(&path)?;
        training.output.get_or_insert(format!("{name}.model").into());
        training.data = Some(path.clone());
        config
    } else {
        Config::read(&path)?
    };
    let written = training.run(config, &path, teacher.as_deref())?;
    if serve { super::serve::run_beside(&written) } else { Ok(()) }
}

#[cfg(feature = "train")]
impl Training {
    /// Returns the file that it wrote.
    pub fn run(
        self,
        mut config: crate::train::Config,
        recipe: &Path,
        teacher: Option<&Path>,
    ) -> Result<PathBuf> {
        use indicatif::{ProgressBar, ProgressStyle};

        let Self { output, data, checkpoints, seed, precision, threads } = self;
        config.seed = seed.unwrap_or(config.seed);
        let data = data.unwrap_or_else(|| recipe.with_file_name(""));
        // Hours of training must not end at a folder that is not there.
        let folder = output.as_deref().and_then(Path::parent).filter(|folder| *folder != "");
        anyhow::ensure!(folder.is_none_or(Path::is_dir), "the folder for `--output` does not exist");
        let bar = ProgressBar::new(STEPS)
            .with_style(ProgressStyle::with_template("{prefix} {wide_bar} {percent}%, {eta} left")?);
        let run = crate::train::Run {
            config: &config,
            data: &data,
            checkpoints: &checkpoints,
            teacher,
            threads,
            precision,
            progress: &bar,
        };
        let trained = crate::train::train(&run);
        bar.finish_and_clear();
        let trained = trained?;
        let output = output.unwrap_or_else(|| recipe.with_extension(trained.extension));
        super::save(&output, &trained.file).map(|()| output)
    }
}

#[cfg(feature = "train")]
const STEPS: u64 = 100_000;

#[cfg(feature = "train")]
impl crate::train::Progress for indicatif::ProgressBar {
    fn advance(&self, network: &str, done: f32) {
        // Seeds take turns at the bar while they run side by side, so only a fresh start resets it.
        let position = (done * STEPS as f32) as u64;
        if position + STEPS / 2 < self.position() {
            self.reset();
        }
        if position >= self.position() {
            self.set_prefix(network.to_owned());
            self.set_position(position);
        }
    }

    fn report(&self, line: &str) {
        self.suspend(|| eprintln!("{line}"));
    }
}
