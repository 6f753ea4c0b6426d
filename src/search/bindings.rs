//! The values of a pattern's names while it is matched.

use rustc_hash::FxHashSet;

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value<'s> {
    Node(usize),
    Arc(usize),
    Text(&'s str),
}

/// The bindings that a node has matched with. Most nodes match once, so the first are not hashed.
#[derive(Default)]
pub struct Seen<'s> {
    node: Option<usize>,
    first: Vec<Option<Value<'s>>>,
    later: FxHashSet<Vec<Option<Value<'s>>>>,
}

impl<'s> Seen<'s> {
    /// Whether they are new. The matches of a node come together.
    pub fn insert(&mut self, node: usize, bindings: &[Option<Value<'s>>]) -> bool {
        if self.node.replace(node) == Some(node) {
            return self.first != bindings && self.later.insert(bindings.to_vec());
        }
        bindings.clone_into(&mut self.first);
        self.later = FxHashSet::default();
        true
    }
}
