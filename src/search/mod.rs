//! Patterns over trees: Tregex for phrases, and Semgrex for dependencies.
//!
//! Both compile to one kind of formula, which one matcher evaluates. A [`Search`] is a stage that gives each
//! sentence its [`Match`]es, and [`Search::find`] gives the same as bare [`Hit`]s.

mod arrangement;
mod attribute;
mod bindings;
mod budget;
mod condition;
mod graph;
mod matcher;
mod matches;
mod pattern;
mod phrase_relations;
mod phrase_tree;
mod regex;
mod stage;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use arrangement::Arranger;
pub use attribute::{Attribute, corenlp_entity_label};
pub use graph::subtree_extents;
pub use matches::{Bound, Hit, Match, Node, NodeKind};
pub use pattern::{Graph, Language, Pattern};
pub use stage::{Search, TOO_COSTLY, Ways};
pub use syntax::PatternError;
