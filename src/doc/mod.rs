//! Plain data: sentences, words and trees. Knows no format and no model.

mod dependency;
mod layer;
mod offsets;
mod part;
mod phrases;
mod sentence;

pub use dependency::{TreeFault, check_tree, depths, is_projective};
pub use layer::{Column, Layer};
pub use offsets::OffsetUnit;
pub use part::{Part, Place};
pub use phrases::{Constituent, base_label, link_parents, nested};
pub use sentence::{
    Document, EmptyNode, MultiwordToken, NO_SPACE_AFTER, Sentence, SentenceError, Span, Text, Token, Word,
};
