//! The networks that give an induced grammar its scores (Kim, Dyer and Rush 2019).

use serde::{Deserialize, Serialize};

use crate::nn::Activation::{Identity, Relu};
use crate::nn::{Backend, Bags, Init, Layout, Linear, Param, Role, Sequences};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Each score is a parameter of its own
    Scalar,
    /// The scores come from vectors for the symbols
    Neural,
    /// They depend on a vector for the sentence too
    Compound,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub form: Form,
    pub nonterminals: usize,
    pub preterminals: usize,
    /// Of a symbol's vector, of a sentence's, and of the LSTM that infers that.
    pub width: usize,
    pub latent: usize,
    pub lstm: usize,
}

impl Shape {
    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..=128).contains(&self.nonterminals) || !(1..=256).contains(&self.preterminals) {
            Err("there must be from 1 to 128 nonterminals, and from 1 to 256 preterminals")
        } else if [self.width, self.latent, self.lstm].iter().any(|width| !(1..=2048).contains(width)) {
            Err("width, latent and lstm must be from 1 to 2048")
        } else {
            Ok(())
        }
    }
}

/// Makes one of a grammar's three arrays of scores, with a row for each of some symbols.
struct Scorer {
    symbols: (Param, usize),
    /// Without this, the symbols' rows are the scores.
    first: Option<Linear>,
    /// The share of the first layer that reads the sentence's vector.
    latent: Option<Linear>,
    residuals: Vec<[Linear; 2]>,
    last: Option<Linear>,
}

/// A word's vector, and for each direction the layers that give the gates and then the posterior.
struct Inference(Param, [[Linear; 3]; 2]);

pub struct Network {
    pub layout: Layout,
    scorers: [Scorer; 3],
    inference: Option<Inference>,
}

/// Every matrix starts uniform, by Xavier's rule. Results are known to be far worse otherwise.
fn matrix(layout: &mut Layout, name: String, shape: [usize; 2], role: Role) -> Param {
    layout.param(name, shape, role, Init::Uniform { limit: (6.0 / (shape[0] + shape[1]) as f32).sqrt() })
}

fn linear(layout: &mut Layout, name: String, shape: [usize; 2]) -> Linear {
    let init = Init::Uniform { limit: (shape[0] as f32).sqrt().recip() };
    Linear {
        weight: matrix(layout, format!("{name}.weight"), shape, Role::Weight),
        bias: layout.param(format!("{name}.bias"), [1, shape[1]], Role::Small, init),
    }
}

impl Network {
    pub fn new(name: &str, shape: Shape, words: usize) -> Self {
        let Shape { form, nonterminals, preterminals, width, latent, lstm } = shape;
        let mut layout = Layout::default();
        let arrays = [
            ("root", 1, nonterminals),
            ("rules", nonterminals, (nonterminals + preterminals).pow(2)),
            ("words", preterminals, words),
        ];
        let scorers = arrays.map(|(array, rows, outputs)| {
            let neural = form != Form::Scalar;
            let deep = form != Form::Scalar && array != "rules";
            let symbols = matrix(
                &mut layout,
                format!("{name}.{array}"),
                [rows, if neural { width } else { outputs }],
                Role::Small,
            );
            let mut linear = |part: &str, shape| linear(&mut layout, format!("{name}.{array}.{part}"), shape);
            let inner = if deep { width } else { outputs };
            Scorer {
                symbols: (symbols, rows),
                first: neural.then(|| linear("first", [width, inner])),
                latent: (form == Form::Compound).then(|| linear("latent", [latent, inner])),
                residuals: (0..if deep { 2 } else { 0 })
                    .map(|block| [0, 1].map(|half| linear(&format!("{block}.{half}"), [width; 2])))
                    .collect(),
                last: deep.then(|| linear("last", [width, outputs])),
            }
        });
        let inference = (form == Form::Compound).then(|| {
            let vectors = matrix(&mut layout, format!("{name}.inference"), [words, lstm], Role::Table);
            let parts = [("input", 4 * lstm), ("state", 4 * lstm), ("belief", 2 * latent)];
            Inference(
                vectors,
                ["forward", "backward"].map(|way| {
                    parts.map(|(part, outputs)| {
                        linear(&mut layout, format!("{name}.{way}.{part}"), [lstm, outputs])
                    })
                }),
            )
        });
        Self { layout, scorers, inference }
    }

    /// For each sentence, the means and then the log-variances of its vector. Only a compound grammar has them.
    pub fn infer_posterior<'a, B: Backend>(
        &self,
        nn: &mut B,
        sentences: impl Iterator<Item = &'a [u32]>,
    ) -> Option<B::Rows> {
        let Inference(table, ways) = self.inference.as_ref()?;
        let mut words = Bags::default();
        let mut sequences = Sequences::default();
        for sentence in sentences {
            sequences.push(sentence.len());
            sentence.iter().for_each(|&word| words.push([word]));
        }
        let vectors = nn.embed(*table, &words);
        let [forward, backward] = [false, true].map(|reversed| {
            let [input, state, posterior] = ways[usize::from(reversed)];
            let gates = nn.linear(&vectors, input, Identity);
            let summary = nn.summarise(&gates, state, &sequences, reversed);
            nn.linear(&summary, posterior, Identity)
        });
        Some(nn.add(forward, backward))
    }

    /// The three arrays of scores. With some sentences' vectors and their number, each has every sentence's rows in turn.
    pub fn scores<B: Backend>(&self, nn: &mut B, vectors: Option<(&B::Rows, usize)>) -> [B::Rows; 3] {
        self.scorers.each_ref().map(|scorer| {
            let (table, count) = scorer.symbols;
            let mut rows = nn.embed(table, &Bags::each_of(count));
            if let Some(layer) = scorer.first {
                rows = nn.linear(&rows, layer, Identity);
            }
            if let Some((layer, (vectors, sentences))) = scorer.latent.zip(vectors) {
                let shares = nn.linear(vectors, layer, Identity);
                let cells = 0..sentences * count;
                let own = nn.gather(&rows, &cells.clone().map(|cell| cell % count).collect::<Vec<_>>(), 1);
                let shared = nn.gather(&shares, &cells.map(|cell| cell / count).collect::<Vec<_>>(), 1);
                rows = nn.add(own, shared);
            }
            for &[inner, outer] in &scorer.residuals {
                let mut change = nn.linear(&rows, inner, Relu);
                change = nn.linear(&change, outer, Relu);
                rows = nn.add(rows, change);
            }
            match scorer.last {
                Some(layer) => nn.linear(&rows, layer, Identity),
                None => rows,
            }
        })
    }
}
