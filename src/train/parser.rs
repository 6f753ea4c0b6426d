//! What the parser learns from.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::RngExt;

use super::config::{Kind, ParserConfig, Schedule, TransitionConfig};
use super::corpus::Corpus;
use super::counts::{Counts, store_features};
use super::fit::{Example, Objective};
use super::heads::{Encoded, Heads};
use super::labels::{self, LabelIndex};
use super::noise;
use super::parent::Parent;
use super::pretrained::Start;
use super::run::{Random, Run};
use crate::doc::Sentence;
use crate::model::parser::{Header, NAME, Network, RelationKind, positions};
use crate::model::vocabulary::{Pieces, Vocabulary};
use crate::nn::{Encoder, Layout, Origin, PIECE_TABLE, Role, Tape, Tensors};

pub struct ParserObjective<'a> {
    config: &'a ParserConfig,
    exploration: Option<f32>,
    kinds: Vec<RelationKind>,
    description: Tensors,
    start: Start,
    network: Network,
    index: LabelIndex,
    sentences: Vec<(&'a Corpus, &'a Sentence)>,
}

impl<'a> ParserObjective<'a> {
    pub fn new(run: &Run<'a>, corpora: &'a [Corpus], pieces: Option<Arc<Pieces>>) -> Result<Self> {
        let config = &run.config.parser;
        let mut description = Tensors::default();
        let seen = Corpus::each_sentence(corpora).flat_map(|(_, sentence)| positions(&sentence.words));
        let own = run.config.treebank.as_deref();
        let treebanks = corpora.iter().filter_map(|corpus| corpus.treebank.as_deref()).chain(own);
        store_features(
            NAME,
            seen,
            config.features,
            &treebanks.collect::<Counts<_>>().all(),
            &mut description,
        );
        own.inspect(|treebank| Vocabulary::store_treebank(NAME, treebank, &mut description));
        Network::store_language(&run.config.language, &mut description);
        let transition = (run.config.kind == Kind::Transition).then_some(&run.config.transition);
        let transitions = transition.map(TransitionConfig::shape);
        let labels = labels::collect(corpora, transitions, &mut description);
        ensure!(
            transitions.is_none() || !labels.relations.is_empty(),
            "a transition parser needs dependency trees in `train`"
        );
        description.insert_json(
            NAME,
            &Header { encoder: config.encoder, head_width: config.head_width, labels, transitions },
        );
        let start = Start::new(NAME, config.transformer.as_ref(), run.data, corpora, &mut description)?;
        let mut network = Network::load(&description, pieces)?;
        start.mark_origins(&mut network.layout);
        let exploration = transition.and_then(TransitionConfig::exploration);
        Ok(Self { exploration, ..Self::of_network(config, corpora, description, network, start)? })
    }

    /// Goes on training `parent`. `description` is that model with any new labels and features.
    pub fn continuing(
        run: &Run<'a>,
        corpora: &'a [Corpus],
        parent: &Parent,
        description: Tensors,
    ) -> Result<Self> {
        let mut network = Network::load(&description, Pieces::load(&description)?.map(Arc::new))?;
        let mut start = Start::default();
        start.mark_origins(&mut network.layout);
        let transformer = Encoder::transformer_name(NAME);
        for spec in network.layout.specs.iter_mut().filter(|spec| spec.name.starts_with(&transformer)) {
            spec.origin = if spec.role == Role::Table { Origin::Frozen } else { Origin::Pretrained };
        }
        start.values = parent.values(NAME, &description, &network.layout, true)?;
        if let Some(table) = parent.floats(PIECE_TABLE, Role::Table)? {
            start.values.insert(PIECE_TABLE, &[table.rows(), table.cols()], table.data());
        }
        Self::of_network(&run.config.parser, corpora, description, network, start)
    }

    fn of_network(
        config: &'a ParserConfig,
        corpora: &'a [Corpus],
        description: Tensors,
        network: Network,
        start: Start,
    ) -> Result<Self> {
        Ok(Self {
            config,
            exploration: None,
            kinds: network.labels.relation_kinds(),
            index: LabelIndex::new(&network.labels, description.json::<Header>(NAME)?.transitions),
            sentences: Corpus::each_sentence(corpora).collect(),
            description,
            start,
            network,
        })
    }
}

impl Objective for ParserObjective<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schedule(&self) -> Schedule {
        self.config.schedule
    }

    fn variant(&self) -> String {
        let ParserConfig { arc_loss, span_loss, noise, transformer, .. } = self.config;
        format!("{arc_loss:?} {span_loss:?} {noise} {transformer:?} {:?}", self.exploration)
    }

    fn description(&self) -> &Tensors {
        &self.description
    }

    fn layout(&self) -> &Layout {
        &self.network.layout
    }

    fn start(&self) -> Tensors {
        self.start.values.clone()
    }

    fn examples(&self) -> Vec<Example<'_>> {
        self.sentences.iter().copied().map(Example::of_sentence).collect()
    }

    fn loss(&self, tape: &mut Tape, examples: &[usize], random: &mut Random) -> f32 {
        let shown = examples.iter().map(|&example| {
            let (corpus, sentence) = self.sentences[example];
            let noisy = random.random::<f32>() < self.config.noise;
            let sentence =
                if noisy { Cow::Owned(noise::retype(sentence, random)) } else { Cow::Borrowed(sentence) };
            (self.index.targets(corpus, &sentence), sentence)
        });
        let (targets, sentences): (Vec<_>, Vec<_>) = shown.unzip();
        let words = sentences.iter().map(|sentence| &sentence.words[..]);
        let treebanks = examples.iter().map(|&example| self.sentences[example].0.treebank.as_deref());
        let hide = || self.config.schedule.hide(random);
        let input = self.network.vocabulary.input_by_treebank(self.network.passage(words), treebanks, hide);
        let rows = self.network.encoder.encode(tape, &input);
        let sequences = input.sequences;
        let targets = sequences.iter().map(|rows| rows.start).zip(targets).collect();
        let Self { config, network, kinds, exploration, .. } = self;
        Heads { config, network, kinds, exploration: *exploration }.loss(
            tape,
            &Encoded { rows, sequences, targets },
            random,
        )
    }
}
