//! Reads a transformer in the form that the `transformers` library saves.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rand::SeedableRng;
use serde::Deserialize;

use super::hub::{Arrays, fetch};
use crate::model::subwords::Subwords;
use crate::nn::{Encoder, Gelu, Init, Layout, Matrix, Spec, Tensors, Transformer, TransformerShape, Weights};
use crate::train::optimizer::initial;
use crate::train::run::Random;

/// `config.json`. Each family has its own names for the same things.
#[derive(Deserialize)]
struct Settings {
    model_type: String,
    vocab_size: usize,
    #[serde(alias = "dim", alias = "n_embd")]
    hidden_size: usize,
    #[serde(alias = "n_layers", alias = "n_layer")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads", alias = "n_head")]
    num_attention_heads: usize,
    #[serde(alias = "hidden_dim", alias = "n_inner")]
    intermediate_size: Option<usize>,
    #[serde(alias = "n_positions")]
    max_position_embeddings: usize,
    #[serde(alias = "activation", alias = "activation_function")]
    hidden_act: String,
    #[serde(alias = "layer_norm_epsilon")]
    layer_norm_eps: Option<f32>,
    position_embedding_type: Option<String>,
    pad_token_id: Option<usize>,
    bos_token_id: Option<u32>,
    #[serde(default)]
    scale_attn_by_inverse_layer_idx: bool,
    scale_attn_weights: Option<bool>,
}

/// A family's names for its arrays.
struct Family {
    tables: [&'static str; 2],
    /// Before the first layer where the residual path is normalised, and otherwise after the last.
    outer_norm: &'static str,
    layer: &'static str,
    /// For attention and then the feed-forward network: the norm, the inputs side by side, and the output.
    sublayers: [(&'static str, &'static [&'static str], &'static str); 2],
}

const BERT: Family = Family {
    tables: ["word_embeddings", "position_embeddings"],
    outer_norm: "embeddings.LayerNorm",
    layer: "encoder.layer",
    sublayers: [
        (
            "attention.output.LayerNorm",
            &["attention.self.query", "attention.self.key", "attention.self.value"],
            "attention.output.dense",
        ),
        ("output.LayerNorm", &["intermediate.dense"], "output.dense"),
    ],
};
const DISTILBERT: Family = Family {
    layer: "transformer.layer",
    sublayers: [
        ("sa_layer_norm", &["attention.q_lin", "attention.k_lin", "attention.v_lin"], "attention.out_lin"),
        ("output_layer_norm", &["ffn.lin1"], "ffn.lin2"),
    ],
    ..BERT
};
const GPT2: Family = Family {
    tables: ["wte", "wpe"],
    outer_norm: "ln_f",
    layer: "h",
    sublayers: [("ln_1", &["attn.c_attn"], "attn.c_proj"), ("ln_2", &["mlp.c_fc"], "mlp.c_proj")],
};

impl Settings {
    /// Also how many rows of the table of positions come before the first position.
    fn family(&self) -> Result<(&'static Family, usize)> {
        Ok(match self.model_type.as_str() {
            "bert" => (&BERT, 0),
            "distilbert" => (&DISTILBERT, 0),
            "roberta" | "xlm-roberta" | "camembert" => (&BERT, self.pad_token_id.unwrap_or(1) + 1),
            "gpt2" => (&GPT2, 0),
            other => bail!(
                "its type is `{other}`, and only bert, distilbert, roberta, xlm-roberta, camembert and gpt2 are known"
            ),
        })
    }

    fn shape(&self, layers: Option<usize>) -> Result<TransformerShape> {
        let all = self.num_hidden_layers;
        let causal = self.model_type == "gpt2";
        ensure!(layers.is_none_or(|layers| (1..=all).contains(&layers)), "`layers` must be from 1 to {all}");
        ensure!(
            self.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute"),
            "its positions are not absolute"
        );
        ensure!(
            !self.scale_attn_by_inverse_layer_idx && self.scale_attn_weights != Some(false),
            "it scales attention in a way of its own"
        );
        Ok(TransformerShape {
            pieces: self.vocab_size,
            width: self.hidden_size,
            layers: layers.unwrap_or(all),
            hidden: self.intermediate_size.unwrap_or(4 * self.hidden_size),
            heads: self.num_attention_heads,
            window: self.max_position_embeddings.saturating_sub(self.family()?.1),
            absolute_positions: true,
            causal,
            post_norm: !causal,
            gelu: match self.hidden_act.as_str() {
                "gelu" => Some(Gelu::Exact),
                "gelu_new" | "gelu_pytorch_tanh" => Some(Gelu::Tanh),
                "relu" => None,
                other => bail!("its activation `{other}` is not known"),
            },
            epsilon: self.layer_norm_eps.unwrap_or(if causal { 1e-5 } else { 1e-12 }),
        })
    }
}

pub struct Imported {
    /// The shape and the tokenizer.
    pub description: Tensors,
    pub subwords: Subwords,
    /// The piece that a causal model is given before a text.
    pub first_piece: Option<u32>,
    pub layout: Layout,
    pub transformer: Transformer,
    pub weights: Weights,
    pub arrays: Arrays,
}

impl Imported {
    /// Keeps only the first `layers`.
    pub fn fetch(model: &str, data: &Path, network: &str, layers: Option<usize>) -> Result<Self> {
        let settings: Settings =
            serde_json::from_slice(&fetch(model, data, "config.json")?).context("in config.json")?;
        let shape = settings.shape(layers)?;
        let (family, skipped) = settings.family()?;
        let mut description = Tensors::default();
        Subwords::store(network, shape, &fetch(model, data, "tokenizer.json")?, &mut description);
        let subwords = Subwords::load(network, &description)?.context("it was just stored")?;
        let mut layout = Layout::default();
        let name = Encoder::transformer_name(network);
        let transformer = Transformer::new(&mut layout, &name, shape);
        let arrays = Arrays::fetch(model, data)?;
        let values = |spec: &Spec| -> Result<Matrix> {
            let parts: Vec<&str> = spec.name[name.len() + 1..].split('.').collect();
            let values = match (spec.init, &parts[..]) {
                (Init::Attention { .. }, _) => {
                    initial(spec, &Tensors::default(), &mut Random::seed_from_u64(0))?
                }
                (_, ["pieces"]) => arrays.get(family.tables[0], "weight")?,
                (_, ["positions"]) => positions(&arrays, family, skipped)?,
                _ => family.layer_values(&arrays, shape, &parts)?,
            };
            ensure!(
                [values.rows(), values.cols()] == spec.shape,
                "its arrays do not have the shapes that config.json gives"
            );
            Ok(values)
        };
        let weights = Weights::from_floats(layout.specs.iter().map(values).collect::<Result<Vec<_>>>()?);
        Ok(Self {
            description,
            subwords,
            first_piece: settings.bos_token_id,
            layout,
            transformer,
            weights,
            arrays,
        })
    }

    /// The pretrained parameters, by name.
    pub fn tensors(&self) -> Tensors {
        let mut tensors = Tensors::default();
        let pretrained = self
            .layout
            .specs
            .iter()
            .zip(&self.weights.0)
            .filter(|(spec, _)| !matches!(spec.init, Init::Attention { .. }));
        pretrained.for_each(|(spec, values)| tensors.insert(&spec.name, &spec.shape, values.floats.data()));
        tensors
    }
}

/// Every piece is of the first segment, so that segment's vector is added here once.
fn positions(arrays: &Arrays, family: &Family, skipped: usize) -> Result<Matrix> {
    let table = arrays.get(family.tables[1], "weight")?;
    let kept = table.data().get(skipped * table.cols()..).unwrap_or_default();
    let mut table = Matrix::from_slice(kept.len() / table.cols(), table.cols(), kept);
    if let Ok(segments) = arrays.get("token_type_embeddings", "weight") {
        (0..table.rows()).for_each(|row| crate::simd::add_to(table.row_mut(row), segments.row(0)));
    }
    Ok(table)
}

impl Family {
    /// `parts` are those of our own name for the parameter.
    fn layer_values(&self, arrays: &Arrays, shape: TransformerShape, parts: &[&str]) -> Result<Matrix> {
        let (sublayer, part, kind) = match *parts {
            [layer, sublayer, part, kind] => {
                (2 * layer.parse::<usize>()? + usize::from(sublayer != "attention"), part, kind)
            }
            _ => (2 * shape.layers, "norm", parts[parts.len() - 1]),
        };
        let named = |sublayer: usize, name: &str| format!("{}.{}.{name}", self.layer, sublayer / 2);
        let (_, inputs, output) = self.sublayers[sublayer % 2];
        if !matches!(part, "input" | "output") {
            // What BERT normalises at the end of one sublayer, we normalise at the start of the next.
            let own = sublayer
                .checked_sub(usize::from(shape.post_norm))
                .filter(|&sublayer| sublayer < 2 * shape.layers);
            let name = own
                .map_or(self.outer_norm.into(), |sublayer| named(sublayer, self.sublayers[sublayer % 2].0));
            let [new, old] = if kind == "gain" { ["weight", "gamma"] } else { ["bias", "beta"] };
            return arrays.get(&name, old).or_else(|_| arrays.get(&name, new));
        }
        let names = if part == "input" { inputs } else { &[output] };
        let pieces =
            names.iter().map(|name| arrays.get(&named(sublayer, name), kind)).collect::<Result<Vec<_>>>()?;
        let values: Vec<f32> = pieces.iter().flat_map(Matrix::data).copied().collect();
        let cols = if kind == "bias" { values.len() } else { pieces[0].cols() };
        ensure!(values.len().is_multiple_of(cols), "its attention's arrays differ in width");
        // Only GPT-2 stores a weight as inputs by outputs.
        let stacked = Matrix::from_slice(values.len() / cols, cols, &values);
        Ok(if kind == "bias" || shape.causal { stacked } else { stacked.transposed() })
    }
}
