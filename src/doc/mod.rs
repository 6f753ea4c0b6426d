//! Plain data: sentences, words and trees. Knows no format and no model.

mod card;
mod constraint;
mod dependency;
mod derived;
mod document;
mod inference;
mod layer;
mod likelihood;
mod offsets;
mod phrases;
mod sentence;
mod span;
mod tokens;
mod trace;
mod tree;

pub use card::Card;
pub use constraint::{Constraint, Target};
pub use dependency::{
    TreeFault, check_tree, crossings, dependents, depths, is_projective, unprojective_words,
};
pub use derived::Derived;
pub use document::{Document, Metadata, Part, Place};
pub use inference::{Alternatives, DependencyParse, Inference, PhraseParse};
pub use layer::{Column, Layer};
pub use likelihood::{Likelihood, perplexity};
pub use offsets::OffsetUnit;
pub use phrases::{Constituent, base_label, link_parents};
pub use sentence::{
    Block, EmptyNode, EnhancedArc, Entity, MultiwordToken, Sentence, SentenceError, Span, Text, Word,
    plain_quote,
};
pub use span::WordSpan;
pub use tokens::{NO_SPACE_AFTER, Token};
pub use trace::{Action, Trace, Transition, TransitionSystem};
pub use tree::{Child, Node, Step, Tree, TreeBuilder};
