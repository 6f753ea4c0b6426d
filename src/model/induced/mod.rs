//! A grammar that was induced from raw text: one seed's, or several that vote on each tree.

mod network;
mod seed;
pub mod words;

use std::sync::Arc;

pub use network::{Form, Network, Shape};
pub use seed::Seed;
use serde::{Deserialize, Serialize};
use words::{Bias, Lexicon, Seen};

use super::Annotator;
use crate::decode::spans::{Span, Spans, crosses};
use crate::decode::{FORBIDDEN, Scores, log_sum};
use crate::doc::{Constituent, Layer, Likelihood, Sentence, SentenceError, Text, link_parents};
use crate::grammar::dense::{Chart, Derivation};
use crate::nn::{TensorError, Tensors};
use crate::simd;
use crate::stage::{Ability, Cost, Decoder, Size, Stage, Task, limit_words};

pub const NAME: &str = "induced";
pub const KINDS: [&str; 2] = ["induced_pcfg", "compound_pcfg"];
/// Its charts are cubic, with a far larger constant than a parser's.
const MAX_WORDS: usize = 250;
const PUNCTUATION_TAG: &str = "PUNCT";

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub shape: Shape,
    pub seeds: usize,
    /// The vocabulary, and how often each entry was seen.
    pub words: Vec<Text>,
    pub counts: Vec<usize>,
    /// The probability that a sentence is one word, which no tree of the grammar is.
    pub lone_share: f64,
    pub bias: Bias,
    /// What punctuation adds to a span's share of the votes, in the tree of minimum risk.
    pub votes: Bias,
    /// The draws that estimate a compound grammar's probabilities.
    pub samples: usize,
}

#[derive(Clone)]
pub struct Induced {
    header: Arc<Header>,
    lexicon: Arc<Lexicon>,
    /// The likeliest first. It alone names the symbols, since those of two seeds have nothing in common.
    seeds: Vec<Arc<Seed>>,
}

impl Induced {
    pub fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let header: Header = tensors.json(NAME)?;
        header.shape.check().map_err(|cause| TensorError::invalid(NAME, cause))?;
        let sizes = [header.seeds, header.samples, header.words.len()];
        if sizes.contains(&0)
            || header.counts.len() != header.words.len()
            || !(0.0..1.0).contains(&header.lone_share)
        {
            return Err(TensorError::invalid(NAME, "it needs a seed, a sample, and a count for each word"));
        }
        let seeds = (0..header.seeds)
            .map(|index| Seed::load(&header, index, tensors).map(Arc::new))
            .collect::<Result<_, _>>()?;
        Ok(Self { lexicon: Arc::new(Lexicon::new(&header.words)), header: Arc::new(header), seeds })
    }

    /// The tree of one word or more, with each span's probability unless one seed's Viterbi tree is all that is wanted.
    pub fn parse(&self, seen: &Seen, decoder: Decoder, confidence: bool) -> (Derivation, Scores) {
        let words = &seen.words[..];
        let bias = seen.bias(self.header.bias);
        let share = (self.seeds.len() as f64).recip();
        let mut votes = Scores::filled(bias.size(), 0.0);
        let mut marginals = Scores::filled(bias.size(), 0.0);
        if let [word] = words {
            return (self.seeds[0].grammar(words).lone_word(*word), Scores::filled(2, 1.0));
        } else if let ([seed], Decoder::Viterbi, false) = (&self.seeds[..], decoder, confidence) {
            return (seed.grammar(words).viterbi(words, &bias), marginals);
        }
        let best = |scores| {
            Spans::binary(scores)
                .best()
                .unwrap_or_default()
                .into_iter()
                .filter(|(start, end)| end - start > 1)
        };
        let posteriors = self.seeds.iter().map(|seed| {
            let pcfg = seed.grammar(words);
            let posterior = Chart::inside(&pcfg, words, Some(&bias), false).outside(None);
            let spans = posterior.spans();
            let derivation = (decoder == Decoder::Viterbi).then(|| pcfg.viterbi(words, &bias));
            marginals = Scores::from_fn(bias.size(), |start, end| {
                marginals[[start, end]] + share * spans[[start, end]]
            });
            let tree: Vec<Span> = match &derivation {
                _ if self.seeds.len() == 1 => Vec::new(),
                Some(derivation) => derivation.phrases.iter().map(|phrase| phrase.0).collect(),
                None => best(spans).collect(),
            };
            tree.into_iter().for_each(|span| votes[span.into()] += share);
            (posterior, derivation)
        });
        let (first, derivation) = posteriors.collect::<Vec<_>>().swap_remove(0);
        let average = || {
            // A lone seed votes with its probabilities. Among several, those only break ties.
            let extra = seen.bias(self.header.votes);
            let weight = if self.seeds.len() == 1 { 1.0 } else { 1e-3 };
            let scores = Scores::from_fn(bias.size(), |start, end| {
                (1.0 - weight) * votes[[start, end]] + weight * marginals[[start, end]] + extra[[start, end]]
            });
            let symbol = |span| simd::argmax(first.of(span));
            Derivation {
                phrases: best(scores).map(|span| (span, symbol(span))).collect(),
                tags: (0..words.len()).map(|at| symbol((at, at + 1))).collect(),
            }
        };
        (derivation.filter(|_| self.seeds.len() == 1).unwrap_or_else(average), marginals)
    }

    /// Punctuation joins the lowest phrase that has the words on both its sides, or else the top one.
    fn add_tree(&self, sentence: &mut Sentence, seen: &Seen, task: &Task) {
        let (Derivation { phrases, tags }, marginals) = match seen.words.is_empty() {
            true => (Derivation { phrases: vec![((0, 0), 0)], tags: Vec::new() }, Scores::filled(1, 1.0)),
            false => self.parse(seen, task.decoder.unwrap_or_default(), task.confidence),
        };
        sentence.words.iter_mut().for_each(|word| word.xpos = Some(PUNCTUATION_TAG.into()));
        seen.ids
            .iter()
            .zip(tags)
            .for_each(|(id, tag)| sentence.words[id - 1].xpos = Some(format!("T-{}", tag + 1).into()));
        let phrase = |((start, end), symbol): (Span, usize)| {
            let (first, last) = if end - start == seen.ids.len() {
                (1, sentence.words.len())
            } else {
                (seen.ids[start], seen.ids[end - 1])
            };
            let prob = task.confidence.then(|| marginals[[start, end]].min(1.0) as f32);
            Constituent {
                label: format!("NT-{}", symbol + 1).into(),
                first,
                last,
                prob,
                ..Constituent::default()
            }
        };
        let mut phrases: Vec<_> = phrases.into_iter().map(phrase).collect();
        link_parents(&mut phrases);
        sentence.constituents = task.wants(Layer::Constituency).then_some(phrases);
    }

    /// Several seeds are an even mixture. A lone word has the probability of its entry in the training text.
    fn log_prob(&self, seen: &Seen, allowed: Option<&Scores>) -> Result<f64, String> {
        let Header { counts, lone_share, samples, .. } = &*self.header;
        let log_prob = match seen.words[..] {
            [] => return Err("the sentence has only punctuation, which the grammar does not see".into()),
            [word] => (lone_share * (counts[word as usize] as f64 + 1.0)
                / counts.iter().map(|&count| count as f64 + 1.0).sum::<f64>())
            .ln(),
            _ => {
                let each: Vec<f64> =
                    self.seeds.iter().map(|seed| seed.log_prob(&seen.words, allowed, *samples)).collect();
                log_sum(each.into_iter()) + ((1.0 - lone_share) / self.seeds.len() as f64).ln()
            }
        };
        if log_prob > FORBIDDEN {
            Ok(log_prob.min(0.0))
        } else {
            Err("its probability is too small to work out".into())
        }
    }

    /// Of the words with any tree, however labelled, that crosses none of the sentence's phrases.
    fn score_tree(&self, sentence: &Sentence) -> Result<f64, String> {
        let seen = self.lexicon.see(sentence);
        let gap = |id: usize| seen.ids.partition_point(|&kept| kept < id);
        let given: std::collections::BTreeSet<Span> = sentence
            .constituents
            .iter()
            .flatten()
            .map(|phrase| (gap(phrase.first), gap(phrase.last + 1)))
            .collect();
        let allowed =
            |start, end| if given.iter().any(|&span| crosses(span, (start, end))) { FORBIDDEN } else { 0.0 };
        self.log_prob(&seen, Some(&Scores::from_fn(seen.ids.len() + 1, allowed)))
    }
}

impl Annotator for Induced {
    fn kind(&self) -> &'static str {
        KINDS[usize::from(self.header.shape.form == Form::Compound)]
    }

    fn members(&self) -> Vec<Arc<dyn Annotator>> {
        let alone = |seed: &Arc<Seed>| {
            Arc::new(Self { seeds: vec![seed.clone()], ..self.clone() }) as Arc<dyn Annotator>
        };
        self.seeds.iter().filter(|_| self.seeds.len() > 1).map(alone).collect()
    }
}

impl Stage for Induced {
    fn provides(&self) -> Vec<Layer> {
        vec![Layer::Xpos, Layer::Constituency]
    }

    fn abilities(&self) -> Vec<Ability> {
        let latent = (self.header.shape.form == Form::Compound).then_some(Ability::Latent);
        [Ability::Confidence, Ability::Decoder, Ability::SentenceScores, Ability::TreeScores]
            .into_iter()
            .chain(latent)
            .collect()
    }

    fn run(&self, sentences: &mut [&mut Sentence], task: &Task) {
        for sentence in sentences {
            let seen = self.lexicon.see(sentence);
            if task.wants(Layer::Xpos) {
                self.add_tree(sentence, &seen, task);
            }
            if task.tree_score {
                sentence.inference_mut().tree_log_prob = Some(self.score_tree(sentence));
            }
            if task.likelihood {
                sentence.inference_mut().likelihood = Some(Likelihood {
                    log_prob: self.log_prob(&seen, None),
                    words: seen.words.len(),
                    surprisals: None,
                });
            }
            // Without words, the posterior is the prior.
            let mean = || {
                if seen.words.is_empty() {
                    vec![0.0; self.header.shape.latent]
                } else {
                    std::mem::take(&mut self.seeds[0].posterior(&seen.words)[0])
                }
            };
            if task.latent {
                sentence.inference_mut().latent = Some(mean());
            }
        }
    }

    fn plan(&self, Size { words, .. }: Size, task: &Task) -> Result<Cost, SentenceError> {
        limit_words(words, MAX_WORDS, " for this model")?;
        let Shape { form, nonterminals, preterminals, .. } = self.header.shape;
        let chart = words * words * nonterminals.pow(2) * (nonterminals + 2 * preterminals + words) / 400_000;
        let draws = if task.likelihood || task.tree_score { self.header.samples } else { 1 };
        let time =
            words + self.seeds.len() * if form == Form::Compound { draws * (chart + 400) } else { chart };
        let symbols = nonterminals + preterminals;
        let rules = nonterminals * symbols.pow(2) + preterminals * self.header.words.len();
        let scratch = 16 * (rules + (self.seeds.len() + 1) * words * words * symbols);
        Ok(Cost { time, scratch, output: 0 })
    }
}
