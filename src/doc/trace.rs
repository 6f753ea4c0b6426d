//! The steps by which a transition parser builds a tree.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// `arc_standard` joins the top two words of the stack. `swap` is that with an action that reorders them, so its
/// arcs can cross. In `arc_hybrid`, a left arc comes from the first word of the buffer. In `arc_eager`, both kinds of arc
/// join that word and the top of the stack, and `reduce` removes a word that has its head.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum, ToSchema)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum TransitionSystem {
    #[default]
    ArcStandard,
    Swap,
    ArcHybrid,
    ArcEager,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    LeftArc,
    RightArc,
    Shift,
    Swap,
    Reduce,
}

impl TransitionSystem {
    /// In the order of a classifier's outputs. Not every system ever allows the last.
    pub fn actions(self) -> [Action; 4] {
        [
            Action::LeftArc,
            Action::RightArc,
            Action::Shift,
            if self == Self::ArcEager { Action::Reduce } else { Action::Swap },
        ]
    }
}

/// Stacks and buffers list word ids. The root, 0, is at the bottom of the stack, and the top comes last.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Trace {
    pub system: TransitionSystem,
    pub steps: Vec<Transition>,
    /// After the last step. It is the root alone if the tree is complete.
    pub stack: Vec<usize>,
    pub buffer: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Transition {
    /// Before the action.
    pub stack: Vec<usize>,
    pub buffer: Vec<usize>,
    pub action: Action,
    /// Of the arc that the action makes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub head: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub dependent: Option<usize>,
    /// With the marks of the pseudo-projective transform, where that is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub deprel: Option<String>,
    /// What a model gave the action, among the legal ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub prob: Option<f32>,
}
