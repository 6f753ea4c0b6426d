//! What the parser learns from.

use std::sync::Arc;

use anyhow::Result;

use super::config::{Config, Loss, Schedule};
use super::corpus::Corpus;
use super::counts::Counts;
use super::fit::{Course, Example, Random};
use super::labels::{self, LabelIndex, Targets};
use super::loss;
use crate::decode::spans::Spans;
use crate::decode::trees::{self, Rules};
use crate::doc::Word;
use crate::model::parser::{Header, NAME, Network, square, word_features};
use crate::model::vocabulary::{Pieces, Spelling, Vocabulary};
use crate::nn::{Classifier, Layout, Node, Sequences, Tape, Tensors};

pub struct ParserCourse<'a> {
    schedule: Schedule,
    arc_loss: Loss,
    span_loss: Loss,
    description: Tensors,
    network: Network,
    lessons: Vec<Lesson<'a>>,
}

struct Lesson<'a> {
    corpus: &'a Corpus,
    words: &'a [Word],
    targets: Targets,
}

/// Encoded sentences, with the first row and the targets of each.
struct Encoded<'a> {
    rows: Node,
    sequences: Sequences,
    targets: Vec<(usize, &'a Targets)>,
}

impl<'a> ParserCourse<'a> {
    pub fn new(config: &Config, corpora: &'a [Corpus], pieces: Option<Arc<Pieces>>) -> Result<Self> {
        let (config, mut description) = (&config.parser, Tensors::default());
        let sentences = || {
            corpora.iter().flat_map(|corpus| corpus.sentences.iter().map(move |sentence| (corpus, sentence)))
        };
        let (mut features, mut spelling) = (Counts::default(), Spelling::default());
        for (form, context) in sentences().flat_map(|(_, sentence)| word_features(&sentence.words)) {
            spelling.set(form);
            features.extend(spelling.keys(context));
        }
        Vocabulary::store(NAME, &features.repeated(config.features), &mut description);
        let labels = labels::collect(corpora, &mut description);
        description
            .insert_json(NAME, &Header { encoder: config.encoder, head_width: config.head_width, labels });
        let network = Network::load(&description, pieces)?;
        let index = LabelIndex::new(&network.labels);
        let lessons = sentences().map(|(corpus, sentence)| Lesson {
            corpus,
            words: &sentence.words,
            targets: index.targets(corpus, sentence),
        });
        Ok(Self {
            schedule: config.schedule,
            arc_loss: config.arc_loss,
            span_loss: config.span_loss,
            description,
            lessons: lessons.collect(),
            network,
        })
    }

    fn word_loss(&self, tape: &mut Tape, encoded: &Encoded) -> f32 {
        let Some(node) = self.network.score_words(tape, &encoded.rows) else { return 0.0 };
        let ((scores, slope), columns, mut total) =
            (tape.scores(&node), self.network.labels.word_columns(), 0.0);
        for (row, golds) in
            encoded.targets.iter().flat_map(|(root, targets)| (root + 1..).zip(&targets.words))
        {
            for (columns, gold) in
                columns.iter().zip(golds).filter_map(|(columns, gold)| Some((columns, (*gold)?)))
            {
                total += loss::choice(
                    &scores.row(row)[columns.clone()],
                    &mut slope.row_mut(row)[columns.clone()],
                    gold,
                );
            }
        }
        total
    }

    fn dependency_loss(&self, tape: &mut Tape, encoded: &Encoded) -> f32 {
        let mut trees = encoded
            .targets
            .iter()
            .filter_map(|(root, targets)| Some((*root, targets.arcs.as_ref()?)))
            .peekable();
        let (Some(heads), Some(_)) = (&self.network.dependencies, trees.peek()) else { return 0.0 };
        let node = heads.arcs.score(tape, &encoded.rows, &encoded.sequences);
        let ((scores, slope), mut total, mut labelled) = (tape.scores(&node), 0.0, Vec::new());
        for (root, arcs) in trees {
            if self.arc_loss == Loss::TreeCrf {
                let (square, gold) = (
                    square(scores, root..root + arcs.len() + 1, 1.0),
                    (1..).zip(arcs).map(|(word, arc)| [word, arc.0]),
                );
                total +=
                    loss::tree(&square, trees::marginals(&square, Rules::one_root(false)), gold, slope, root);
            }
            for (row, &(head, relation)) in (root + 1..).zip(arcs) {
                if self.arc_loss == Loss::Local {
                    total += loss::choice(
                        &scores.row(row)[..=arcs.len()],
                        &mut slope.row_mut(row)[..=arcs.len()],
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
        let ((scores, slope), mut total, mut labelled) = (tape.scores(&node), 0.0, Vec::new());
        for (root, words, spans) in trees {
            if self.span_loss == Loss::TreeCrf {
                // Every tree that is served has the whole span, even where the corpus's lacks it.
                let gold =
                    spans.iter().map(|span| span.0).filter(|&span| span != [0, words]).chain([[0, words]]);
                let all = Spans::flat(square(scores, root..root + words + 1, 1.0));
                total += loss::tree(&all.phrases, all.marginals(), gold, slope, root);
            }
            for start in (0..words).filter(|_| self.span_loss == Loss::Local) {
                let (row, ends) = (root + start, start + 1..words + 1);
                let gold =
                    spans.iter().filter(|(span, _)| span[0] == start).map(|(span, _)| span[1] - ends.start);
                total += loss::decisions(
                    &scores.row(row)[ends.clone()],
                    &mut slope.row_mut(row)[ends.clone()],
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
    let (scores, slope) = tape.scores(&node);
    golds
        .into_iter()
        .enumerate()
        .map(|(row, gold)| loss::choice(scores.row(row), slope.row_mut(row), gold))
        .sum()
}

impl Course for ParserCourse<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }

    fn variant(&self) -> String {
        format!("{:?} {:?}", self.arc_loss, self.span_loss)
    }

    fn description(&self) -> &Tensors {
        &self.description
    }

    fn layout(&self) -> &Layout {
        &self.network.layout
    }

    fn examples(&self) -> Vec<Example<'_>> {
        self.lessons
            .iter()
            .map(|lesson| Example { corpus: lesson.corpus, words: lesson.words.len() })
            .collect()
    }

    fn loss(&self, tape: &mut Tape, examples: &[usize], random: &mut Random) -> f32 {
        let lessons = examples.iter().map(|&example| &self.lessons[example]);
        let (rows, sequences) = self
            .network
            .encode(tape, lessons.clone().map(|lesson| lesson.words), || self.schedule.hide(random));
        let targets =
            sequences.iter().zip(lessons).map(|(rows, lesson)| (rows.start, &lesson.targets)).collect();
        let encoded = Encoded { rows, sequences, targets };
        self.word_loss(tape, &encoded)
            + self.dependency_loss(tape, &encoded)
            + self.phrase_loss(tape, &encoded)
    }
}
