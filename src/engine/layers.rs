//! The names of the layers, which include those of the stages of rules.

use std::sync::LazyLock;

use clap::builder::PossibleValue;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use crate::doc::Layer;
use crate::syntax;

static LAYERS: LazyLock<Vec<Layer>> = LazyLock::new(|| {
    let derived = syntax::STAGES.iter().flat_map(|stage| stage.provides());
    [Layer::Tokens].into_iter().chain(Layer::PREDICTED).chain(derived).collect()
});
static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| LAYERS.iter().map(|layer| layer.name()).collect());

impl<'de> Deserialize<'de> for Layer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let found = LAYERS.iter().find(|layer| layer.name() == name);
        found.copied().ok_or_else(|| D::Error::unknown_variant(&name, &NAMES))
    }
}

impl clap::ValueEnum for Layer {
    fn value_variants<'a>() -> &'a [Self] {
        &LAYERS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl utoipa::PartialSchema for Layer {
    fn schema() -> RefOr<Schema> {
        let description = "A kind of annotation. Sentences and words (`tokens`) come with every other.";
        let schema = ObjectBuilder::new().schema_type(Type::String).description(Some(description));
        schema.enum_values(Some(NAMES.iter().copied())).into()
    }
}

impl utoipa::ToSchema for Layer {}
