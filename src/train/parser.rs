//! What the parser learns from.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::RngExt;

use super::config::{Kind, Loss, ParserConfig, Schedule, TransitionConfig};
use super::corpus::Corpus;
use super::counts::{Counts, store_features};
use super::fit::{Course, Example};
use super::labels::{self, LabelIndex, Targets};
use super::pretrained::Start;
use super::run::{Random, Run};
use super::{loss, noise, transitions};
use crate::decode::spans::Spans;
use crate::decode::trees::{self, Rules};
use crate::doc::Sentence;
use crate::model::parser::{Header, NAME, Network, RelationKind, positions, square};
use crate::model::vocabulary::{Pieces, Vocabulary};
use crate::nn::{Classifier, Layout, Node, Sequences, Tape, Tensors};

pub struct ParserCourse<'a> {
    config: &'a ParserConfig,
    /// With a dynamic oracle, how often a transition parser follows its own choice.
    exploration: Option<f32>,
    kinds: Vec<RelationKind>,
    description: Tensors,
    start: Start,
    network: Network,
    index: LabelIndex,
    lessons: Vec<(&'a Corpus, &'a Sentence)>,
}

/// Encoded sentences, with the first row and the targets of each.
struct Encoded {
    rows: Node,
    sequences: Sequences,
    targets: Vec<(usize, Targets)>,
}

impl<'a> ParserCourse<'a> {
    pub fn new(run: &Run<'a>, corpora: &'a [Corpus], pieces: Option<Arc<Pieces>>) -> Result<Self> {
        let config = &run.config.parser;
        let mut description = Tensors::default();
        let lessons: Vec<_> = Corpus::each_sentence(corpora).collect();
        let seen = lessons.iter().flat_map(|(_, sentence)| positions(&sentence.words));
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
        let index = LabelIndex::new(&network.labels, transitions);
        let exploration = transition.and_then(TransitionConfig::exploration);
        let kinds = network.labels.relation_kinds();
        Ok(Self { config, exploration, kinds, description, start, index, lessons, network })
    }

    fn word_loss(&self, tape: &mut Tape, encoded: &Encoded) -> f32 {
        let Some(node) = self.network.score_words(tape, &encoded.rows) else { return 0.0 };
        let mut total = self.entity_loss(tape, encoded, &node);
        let (scores, grad) = tape.scores(&node);
        let columns = self.network.labels.word_columns();
        for (row, golds) in
            encoded.targets.iter().flat_map(|(root, targets)| (root + 1..).zip(&targets.words))
        {
            for (columns, gold) in
                columns.iter().zip(golds).filter_map(|(columns, gold)| Some((columns, (*gold)?)))
            {
                total += loss::choice(
                    &scores.row(row)[columns.clone()],
                    &mut grad.row_mut(row)[columns.clone()],
                    gold,
                );
            }
        }
        total
    }

    fn entity_loss(&self, tape: &mut Tape, encoded: &Encoded, words: &Node) -> f32 {
        let Some(node) = self.network.entity_transitions(tape) else { return 0.0 };
        let transitions = tape.scores(&node).0.clone();
        let [.., columns] = self.network.labels.word_columns();
        let mut total = 0.0;
        for (root, gold) in
            encoded.targets.iter().filter_map(|(root, targets)| Some((root, targets.entities.as_ref()?)))
        {
            let scores = self.network.entity_scores(
                tape.values(words),
                root + 1..root + 1 + gold.len(),
                &transitions,
                1.0,
            );
            total += loss::chain(
                tape,
                [words, &node],
                [root + 1, columns.start],
                &scores.emissions,
                &scores.transitions,
                gold,
            );
        }
        total
    }

    fn dependency_loss(&self, tape: &mut Tape, encoded: &Encoded, random: &mut Random) -> f32 {
        let mut trees = encoded
            .targets
            .iter()
            .filter_map(|(root, targets)| Some((*root, targets.arcs.as_ref()?)))
            .peekable();
        if let (Some(head), Some(_)) = (&self.network.transitions, trees.peek()) {
            return transitions::loss(
                tape,
                (head, &self.kinds),
                &encoded.rows,
                trees,
                self.exploration,
                random,
            );
        }
        let (Some(heads), Some(_)) = (&self.network.dependencies, trees.peek()) else { return 0.0 };
        let node = heads.arcs.score(tape, &encoded.rows, &encoded.sequences);
        let (scores, grad) = tape.scores(&node);
        let mut total = 0.0;
        let mut labelled = Vec::new();
        for (root, arcs) in trees {
            if self.config.arc_loss == Loss::TreeCrf {
                let square = square(scores, root..root + arcs.len() + 1, 1.0);
                let gold = (1..).zip(arcs).map(|(word, arc)| [word, arc.0]);
                total +=
                    loss::tree(&square, trees::marginals(&square, Rules::one_root(false)), gold, grad, root);
            }
            for (row, &(head, relation)) in (root + 1..).zip(arcs) {
                if self.config.arc_loss == Loss::Local {
                    total += loss::choice(
                        &scores.row(row)[..=arcs.len()],
                        &mut grad.row_mut(row)[..=arcs.len()],
                        head,
                    );
                }
                labelled.extend(relation.map(|relation| ([row, root + head], relation)));
            }
        }
        total + label_loss(tape, &heads.relations, &encoded.rows, labelled)
    }

    fn phrase_loss(&self, tape: &mut Tape, encoded: &Encoded) -> f32 {
        let mut trees = encoded
            .targets
            .iter()
            .filter_map(|(root, targets)| Some((*root, targets.words.len(), targets.spans.as_ref()?)))
            .peekable();
        let (Some(heads), Some(_)) = (&self.network.phrases, trees.peek()) else { return 0.0 };
        let gaps = heads.gaps(tape, &encoded.rows, &encoded.sequences);
        let node = heads.spans.score(tape, &gaps, &encoded.sequences);
        let (scores, grad) = tape.scores(&node);
        let mut total = 0.0;
        let mut labelled = Vec::new();
        for (root, words, spans) in trees {
            if self.config.span_loss == Loss::TreeCrf {
                // Every tree that is served has the whole span, even where the corpus's lacks it.
                let gold =
                    spans.iter().map(|span| span.0).filter(|&span| span != [0, words]).chain([[0, words]]);
                let all = Spans::flat(square(scores, root..root + words + 1, 1.0));
                total += loss::tree(&all.phrases, all.marginals(), gold, grad, root);
            }
            for start in (0..words).filter(|_| self.config.span_loss == Loss::Local) {
                let row = root + start;
                let ends = start + 1..words + 1;
                let gold =
                    spans.iter().filter(|(span, _)| span[0] == start).map(|(span, _)| span[1] - ends.start);
                total += loss::decisions(
                    &scores.row(row)[ends.clone()],
                    &mut grad.row_mut(row)[ends.clone()],
                    gold,
                );
            }
            labelled
                .extend(spans.iter().filter_map(|&(span, label)| Some((span.map(|gap| root + gap), label?))));
        }
        total + label_loss(tape, &heads.labels, &gaps, labelled)
    }
}

fn label_loss(
    tape: &mut Tape,
    classifier: &Classifier,
    rows: &Node,
    labelled: Vec<([usize; 2], usize)>,
) -> f32 {
    let (pairs, golds): (Vec<_>, Vec<_>) = labelled.into_iter().unzip();
    let node = classifier.score(tape, rows, &pairs);
    let (scores, grad) = tape.scores(&node);
    golds
        .into_iter()
        .enumerate()
        .map(|(row, gold)| loss::choice(scores.row(row), grad.row_mut(row), gold))
        .sum()
}

impl Course for ParserCourse<'_> {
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
        self.lessons.iter().copied().map(Example::of_sentence).collect()
    }

    fn loss(&self, tape: &mut Tape, examples: &[usize], random: &mut Random) -> f32 {
        let shown = examples.iter().map(|&example| {
            let (corpus, sentence) = self.lessons[example];
            let noisy = random.random::<f32>() < self.config.noise;
            let sentence =
                if noisy { Cow::Owned(noise::retype(sentence, random)) } else { Cow::Borrowed(sentence) };
            (self.index.targets(corpus, &sentence), sentence)
        });
        let (targets, sentences): (Vec<_>, Vec<_>) = shown.unzip();
        let words = sentences.iter().map(|sentence| &sentence.words[..]);
        let treebanks = examples.iter().map(|&example| self.lessons[example].0.treebank.as_deref());
        let hide = || self.config.schedule.hide(random);
        let input = self.network.vocabulary.input_by_treebank(self.network.passage(words), treebanks, hide);
        let rows = self.network.encoder.encode(tape, &input);
        let sequences = input.sequences;
        let targets = sequences.iter().map(|rows| rows.start).zip(targets).collect();
        let encoded = Encoded { rows, sequences, targets };
        self.word_loss(tape, &encoded)
            + self.dependency_loss(tape, &encoded, random)
            + self.phrase_loss(tape, &encoded)
    }
}
