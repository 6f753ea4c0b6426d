//! What a transition parser tracks of a head's dependents, to give it no second subject or object.

use super::rules::{Relations, TreeRules};

pub const ROOT: &str = "root";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RelationKind {
    Subject,
    Object,
    Other,
}

impl From<&str> for RelationKind {
    fn from(label: &str) -> Self {
        match Relations::of_label(label) {
            relation if relation.meets(Relations::SUBJECT) => Self::Subject,
            relation if relation.meets(Relations::OBJECT) => Self::Object,
            _ => Self::Other,
        }
    }
}

impl RelationKind {
    /// A role that a head may have twice is like any other relation.
    pub(super) fn under(self, rules: &TreeRules) -> Self {
        match self {
            Self::Subject if rules.one_subject => self,
            Self::Object if rules.one_object => self,
            _ => Self::Other,
        }
    }
}
