//! `treeline train`

use std::num::NonZeroUsize;
#[cfg(feature = "train")]
use std::path::Path;
use std::path::PathBuf;

use anyhow::Result;

use crate::nn::Precision;

#[derive(clap::Args)]
pub struct Arguments {
    /// The recipe, a TOML file; or the folder of a Universal Dependencies treebank. With --from: files of CoNLL-U,
    /// brackets, IOB, or JSON lines of `text` and `spans`
    // A build that cannot train says so before it asks for a recipe.
    #[arg(value_name = "INPUT", required = cfg!(feature = "train"))]
    inputs: Vec<PathBuf>,
    /// A model file that labels the recipe's raw text, and the layers that its corpora lack
    #[arg(long, value_name = "FILE")]
    teacher: Option<PathBuf>,
    /// Keep the networks of this model file, which the recipe made, and redo only its decoding tables, calibration and card
    #[arg(long, value_name = "FILE", conflicts_with = "teacher")]
    refresh: Option<PathBuf>,
    /// Fine-tune this model on the inputs: a built-in model's name, or a file
    #[arg(long, value_name = "MODEL", requires = "output", conflicts_with_all = ["teacher", "refresh", "data"])]
    from: Option<PathBuf>,
    /// With --from: a file to score before and after [default: a tenth of each input, which is then not learned]
    #[arg(long, value_name = "FILE", requires = "from")]
    dev: Vec<PathBuf>,
    /// With --from: passes over the data [default: 20, or fewer for more than 30,000 words]
    #[arg(long, value_name = "N", requires = "from")]
    epochs: Option<NonZeroUsize>,
    /// With --from: a higher rate learns more, and forgets more [default: 0.0004]
    #[arg(long, value_name = "RATE", requires = "from")]
    learning_rate: Option<f32>,
    /// With --from: the share of the change in the weights to keep [default: 0.63, or 1 if there are new labels]
    #[arg(long, value_name = "SHARE", requires = "from")]
    blend: Option<f32>,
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
pub fn run(arguments: Arguments) -> Result<()> {
    use crate::train::Config;

    let Arguments { inputs, teacher, refresh, from, dev, epochs, learning_rate, blend, serve, mut training } =
        arguments;
    let path = inputs[0].clone();
    anyhow::ensure!(
        from.is_some() || inputs.len() == 1,
        "give one recipe or folder, or `--from` to fine-tune a model"
    );
    let mut config = if let Some(model) = from {
        let mut config = Config::for_fine_tuning(model, &inputs, &dev)?;
        let schedule = &mut config.parser.schedule;
        if let Some(epochs) = epochs {
            schedule.epochs = epochs.get();
            schedule.most_words = None;
        }
        schedule.learning_rate = learning_rate.unwrap_or(schedule.learning_rate);
        anyhow::ensure!(
            (0.0..1.0).contains(&schedule.learning_rate),
            "`--learning-rate` must be from 0 to below 1"
        );
        anyhow::ensure!(
            blend.is_none_or(|share| (0.0..=1.0).contains(&share)),
            "`--blend` must be from 0 to 1"
        );
        config.blend = blend;
        training.data = Some(PathBuf::new());
        config
    } else if path.is_dir() {
        anyhow::ensure!(training.data.is_none(), "`--data` goes with a recipe, not with a treebank's folder");
        let (config, name) = Config::for_treebank(&path)?;
        training.output.get_or_insert(format!("{name}.model").into());
        training.data = Some(path.clone());
        config
    } else {
        Config::read(&path)?
    };
    config.refresh = refresh;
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

        use crate::format::refuse_overwriting;

        let Self { output, data, checkpoints, seed, precision, threads } = self;
        config.seed = seed.unwrap_or(config.seed);
        let data = data.unwrap_or_else(|| recipe.with_file_name(""));
        // Hours of training must not end at a folder that is not there.
        let folder = output.as_deref().and_then(Path::parent).filter(|folder| *folder != "");
        anyhow::ensure!(folder.is_none_or(Path::is_dir), "the folder for `--output` does not exist");
        let mut inputs = config.inputs(&data);
        inputs.extend(teacher.into_iter().chain([recipe]).map(Into::into));
        output.iter().try_for_each(|output| refuse_overwriting(output, &inputs))?;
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
        refuse_overwriting(&output, &inputs)?;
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
