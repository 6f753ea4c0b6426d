//! The settings for the CRF tagger and the transition parser.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Schedule;
use crate::doc::TransitionSystem;
use crate::model::parser::transitions::TransitionShape;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CrfConfig {
    pub features: usize,
    pub schedule: Schedule,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Oracle {
    Static,
    Dynamic,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransitionConfig {
    system: TransitionSystem,
    /// By default, wherever the system cannot swap.
    pseudo_projective: Option<bool>,
    hidden: usize,
    beam: usize,
    oracle: Oracle,
    exploration: f32,
}

impl TransitionConfig {
    pub fn shape(&self) -> TransitionShape {
        let Self { system, hidden, beam, .. } = *self;
        let pseudo_projective = self.pseudo_projective.unwrap_or(system != TransitionSystem::Swap);
        TransitionShape { system, pseudo_projective, hidden, beam }
    }

    /// With a dynamic oracle, how often the parser follows its own choice.
    pub fn exploration(&self) -> Option<f32> {
        (self.oracle == Oracle::Dynamic).then_some(self.exploration)
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.oracle == Oracle::Static || self.system == TransitionSystem::ArcHybrid,
            "the dynamic oracle needs `system = \"arc_hybrid\"`"
        );
        ensure!((0.0..=1.0).contains(&self.exploration), "`exploration` must be from 0 to 1");
        self.shape().check().map_err(anyhow::Error::msg)
    }
}
