//! Transition systems: a stack, a buffer, and the actions that turn them into a tree with one root.

pub mod lifting;
pub mod oracle;
#[cfg(test)]
mod tests;

use crate::doc::{Action, Trace, Transition, TransitionSystem};

/// The end of a list of items.
const END: u32 = u32::MAX;

/// A word on the stack or in the buffer, with what the caller notes of its dependents.
#[derive(Clone, Copy)]
pub struct Item<Note> {
    pub word: usize,
    pub note: Note,
    next: u32,
    /// On arc-eager's stack: whether it has its head, and whether it and all the words below it do.
    attached: bool,
    all_attached: bool,
}

/// States share their items, so one costs the same to copy and to advance however long the sentence is.
#[derive(Clone, Copy)]
pub struct State {
    stack: u32,
    buffer: u32,
}

/// Holds the items of all the states of one sentence.
pub struct Machine<Note = ()> {
    pub system: TransitionSystem,
    items: Vec<Item<Note>>,
}

impl<Note: Copy + Default> Machine<Note> {
    pub fn new(system: TransitionSystem, words: usize) -> (Self, State) {
        let after = |word: usize| if word < words { word as u32 + 1 } else { END };
        let mut items = Vec::with_capacity(3 * words + 1);
        let item = |word| Item {
            word,
            note: Note::default(),
            next: after(word),
            attached: false,
            all_attached: word == 0,
        };
        items.extend((0..=words).map(item));
        items[0].next = END;
        (Self { system, items }, State { stack: 0, buffer: after(0) })
    }

    fn list(&self, first: u32) -> impl Iterator<Item = &Item<Note>> {
        std::iter::successors(self.items.get(first as usize), |item| self.items.get(item.next as usize))
    }

    /// From the top down to the root.
    pub fn stack(&self, state: State) -> impl Iterator<Item = &Item<Note>> {
        self.list(state.stack)
    }

    pub fn buffer(&self, state: State) -> impl Iterator<Item = &Item<Note>> {
        self.list(state.buffer)
    }

    /// The top of the stack, the item below it, and the first of the buffer.
    pub fn front(&self, state: State) -> [Option<&Item<Note>>; 3] {
        let mut stack = self.stack(state);
        [stack.next(), stack.next(), self.buffer(state).next()]
    }

    pub fn is_finished(&self, state: State) -> bool {
        matches!(self.front(state), [_, None, None])
    }

    /// The dependent and the head that the action would join, if it is a legal arc.
    pub fn arc(&self, state: State, action: Action) -> Option<[&Item<Note>; 2]> {
        if self.system == TransitionSystem::ArcEager {
            return self.eager_arc(state, action);
        }
        let [Some(top), Some(below), first] = self.front(state) else { return None };
        match action {
            Action::LeftArc if self.system == TransitionSystem::ArcHybrid => Some([top, first?]),
            Action::LeftArc => (below.word > 0).then_some([below, top]),
            // The root takes its one dependent last.
            Action::RightArc => (below.word > 0 || first.is_none()).then_some([top, below]),
            _ => None,
        }
    }

    /// The last word is attached only once every other is, so that each run of actions ends in a tree.
    fn eager_arc(&self, state: State, action: Action) -> Option<[&Item<Note>; 2]> {
        let [Some(top), _, Some(first)] = self.front(state) else { return None };
        match action {
            Action::LeftArc => (top.word > 0 && !top.attached).then_some([top, first]),
            Action::RightArc => (first.next != END || top.all_attached).then_some([first, top]),
            _ => None,
        }
    }

    pub fn allows(&self, state: State, action: Action) -> bool {
        match (action, self.front(state)) {
            (Action::Shift, [.., first]) => {
                first.is_some_and(|first| self.system != TransitionSystem::ArcEager || first.next != END)
            }
            // The root's one dependent stays until the end, so that the root gets no other.
            (Action::Reduce, [Some(top), Some(below), first]) => {
                top.attached && (below.word > 0 || first.is_none())
            }
            // No two words are swapped twice, so every run of actions ends.
            (Action::Swap, [Some(top), Some(below), _]) => {
                self.system == TransitionSystem::Swap && (1..top.word).contains(&below.word)
            }
            _ => self.arc(state, action).is_some(),
        }
    }

    fn put(&mut self, item: Item<Note>, next: u32) -> u32 {
        self.items.push(Item { next, ..item });
        self.items.len() as u32 - 1
    }

    /// The action must be legal. For an arc, `attach` changes the head's note.
    pub fn apply(&mut self, state: State, action: Action, attach: impl FnOnce(&mut Note)) -> State {
        let item = |index: u32| self.items[index as usize];
        let noted = |mut head: Item<Note>| {
            attach(&mut head.note);
            head
        };
        let top = item(state.stack);
        match action {
            Action::Shift => {
                let first = item(state.buffer);
                State { stack: self.put(first, state.stack), buffer: first.next }
            }
            Action::Reduce => State { stack: top.next, ..state },
            Action::RightArc if self.system == TransitionSystem::ArcEager => {
                let first = Item { attached: true, all_attached: top.all_attached, ..item(state.buffer) };
                let head = self.put(noted(top), top.next);
                State { stack: self.put(first, head), buffer: first.next }
            }
            Action::LeftArc
                if matches!(self.system, TransitionSystem::ArcHybrid | TransitionSystem::ArcEager) =>
            {
                let head = noted(item(state.buffer));
                State { stack: top.next, buffer: self.put(head, head.next) }
            }
            Action::LeftArc | Action::RightArc => {
                let below = item(top.next);
                let head = noted(if action == Action::LeftArc { top } else { below });
                State { stack: self.put(head, below.next), ..state }
            }
            Action::Swap => {
                let below = item(top.next);
                State { stack: self.put(top, below.next), buffer: self.put(below, state.buffer) }
            }
        }
    }
}

/// Visits each of some legal actions with the state before it, and returns the last state.
fn replay(
    system: TransitionSystem,
    words: usize,
    actions: &[Action],
    mut visit: impl FnMut(&Machine, State, Action),
) -> (Machine, State) {
    let (mut machine, mut state) = Machine::new(system, words);
    for &action in actions {
        visit(&machine, state, action);
        state = machine.apply(state, action, |()| {});
    }
    (machine, state)
}

/// The head that the actions give each word.
pub fn heads(system: TransitionSystem, words: usize, actions: &[Action]) -> Vec<Option<usize>> {
    let mut heads = vec![None; words];
    replay(system, words, actions, |machine, state, action| {
        if let Some([dependent, head]) = machine.arc(state, action) {
            heads[dependent.word - 1] = Some(head.word);
        }
    });
    heads
}

/// `relation` names the arc to a word. The trace's size is the square of the sentence's, swaps aside.
pub fn trace(
    system: TransitionSystem,
    words: usize,
    actions: &[Action],
    relation: impl Fn(usize) -> Option<String>,
) -> Trace {
    let lists = |machine: &Machine, state| {
        let mut stack: Vec<_> = machine.stack(state).map(|item| item.word).collect();
        stack.reverse();
        (stack, machine.buffer(state).map(|item| item.word).collect())
    };
    let mut steps = Vec::with_capacity(actions.len());
    let (machine, last) = replay(system, words, actions, |machine, state, action| {
        let (stack, buffer) = lists(machine, state);
        let (dependent, head) = machine.arc(state, action).map(|[to, from]| (to.word, from.word)).unzip();
        let deprel = dependent.and_then(&relation);
        steps.push(Transition { stack, buffer, action, head, dependent, deprel, prob: None });
    });
    let (stack, buffer) = lists(&machine, last);
    Trace { system, steps, stack, buffer }
}
