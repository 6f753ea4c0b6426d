//! Plain data: sentences, words and trees. Knows no format and no model.

mod card;
mod dependency;
mod layer;
mod likelihood;
mod offsets;
mod part;
mod phrases;
mod readings;
mod sentence;
mod trace;
mod tree;

pub use card::Card;
pub use dependency::{
    TreeFault, check_tree, crossings, dependents, depths, is_projective, unprojective_words,
};
pub use layer::{Column, Layer};
pub use likelihood::{Likelihood, perplexity};
pub use offsets::OffsetUnit;
pub use part::{Part, Place};
pub use phrases::{Constituent, base_label, link_parents};
pub use readings::{Alternatives, Constraint, DependencyParse, PhraseParse, Target};
pub use sentence::{
    Document, EmptyNode, Entity, MultiwordToken, NO_SPACE_AFTER, Sentence, SentenceError, Span, Text, Token,
    Word, plain_quote,
};
pub use trace::{Action, Trace, Transition, TransitionSystem};
pub use tree::{Child, Node, Step, Tree, TreeBuilder};
