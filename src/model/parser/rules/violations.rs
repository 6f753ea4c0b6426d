//! Finds the arcs by which a tree breaks the rules.

use super::{Relations, Traits, TreeRules, punctuation};

/// That a word has one of some relations: to this head, or to any.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub word: usize,
    pub head: Option<usize>,
    pub relations: Relations,
}

/// Parts of a tree that may not all hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub parts: Vec<Part>,
    /// Whether it stands even against a caller's constraints.
    pub binding: bool,
}

const fn named(names: &str) -> Relations {
    Relations::named(names)
}

const RIGHTWARD: Relations = named("conj fixed flat goeswith appos");
const FUNCTIONAL: Relations = named("case mark cc aux cop det clf fixed goeswith punct");
const DET: Relations = named("det");
const ADVMOD: Relations = named("advmod");
const OBL: Relations = named("obl");
/// A noun with one of these relations is no predicate, unless it has a dependent of the next set.
const NOMINAL: Relations = named("nsubj obj iobj obl vocative dislocated expl nmod");
const CLAUSAL: Relations = named("cop nsubj csubj");
const UNDER_POSSESSIVE: Relations = named("appos acl nmod");

/// The relations of function words, and those of the dependents that they may have.
const LEAVES: [(Relations, Relations); 7] = [
    (named("mark case clf"), named("advmod obl goeswith fixed reparandum conj cc punct")),
    (named("aux cop"), named("goeswith fixed reparandum conj cc punct")),
    (
        DET,
        named(
            "det case advmod obl clf goeswith fixed flat compound reparandum discourse parataxis conj cc punct",
        ),
    ),
    (named("cc"), named("goeswith fixed reparandum conj punct")),
    (Relations::FIXED, named("goeswith reparandum conj punct")),
    (Relations::GOESWITH, Relations::NONE),
    (Relations::PUNCT, Relations::PUNCT),
];

/// Its lists are by word id less one, but `below` is by id.
struct Tree<'a> {
    traits: &'a [Traits],
    heads: &'a [usize],
    relations: &'a [Relations],
    /// The relations of each word's dependents.
    below: Vec<Relations>,
    found: Vec<Violation>,
}

impl TreeRules {
    /// `traits` are read only where UD's rules apply.
    pub fn violations(&self, traits: &[Traits], heads: &[usize], relations: &[Relations]) -> Vec<Violation> {
        let below = vec![Relations::NONE; heads.len() + 1];
        let mut tree = Tree { traits, heads, relations, below, found: Vec::new() };
        for (word, (&head, &relation)) in (1..).zip(heads.iter().zip(relations)) {
            for (applies, role) in
                [(self.one_subject, Relations::SUBJECT), (self.one_object, Relations::OBJECT)]
            {
                if applies && relation.meets(role) && tree.below[head].meets(role) {
                    tree.add_double(word, role);
                }
            }
            tree.below[head] = tree.below[head] | relation;
        }
        if self.universal {
            for word in 1..=heads.len() {
                tree.check_tags(word, self.has_features);
                tree.check_arc(word);
            }
            for words in punctuation::crossings(heads, |word| traits[word - 1].punctuation) {
                tree.add(&Vec::from_iter(words.into_iter().map(|word| tree.arc(word, Relations::ALL))));
            }
        }
        tree.found
    }
}

fn anywhere(word: usize, relations: Relations) -> Part {
    Part { word, head: None, relations }
}

impl Tree<'_> {
    fn arc(&self, word: usize, relations: Relations) -> Part {
        Part { word, head: Some(self.heads[word - 1]), relations }
    }

    fn add(&mut self, parts: &[Part]) {
        self.found.push(Violation { parts: parts.into(), binding: false });
    }

    fn add_double(&mut self, word: usize, role: Relations) {
        let is_twin = |&other: &usize| {
            self.heads[other - 1] == self.heads[word - 1] && self.relations[other - 1].meets(role)
        };
        // Calling a second subject an outer one is no way out.
        let role = if role == Relations::SUBJECT { role | Relations::OUTER_SUBJECT } else { role };
        let twins = (1..word).rfind(is_twin).into_iter().chain([word]);
        self.found.push(Violation { parts: twins.map(|word| self.arc(word, role)).collect(), binding: true });
    }

    fn check_tags(&mut self, word: usize, has_features: bool) {
        let traits = &self.traits[word - 1];
        let relation = self.relations[word - 1];
        if !relation.is_within(traits.permitted) {
            // `ExtPos` will say what a fixed expression acts as.
            let is_expression = has_features && self.below[word].meets(Relations::FIXED);
            if !is_expression || !relation.is_within(traits.possible()) {
                self.add(&[anywhere(word, relation)]);
            }
        }
    }

    fn check_arc(&mut self, word: usize) {
        let head = self.heads[word - 1];
        let relation = self.relations[word - 1];
        let Some(above) = head.checked_sub(1).map(|index| self.relations[index]) else { return };
        let traits = &self.traits[word - 1];
        let head_traits = &self.traits[head - 1];
        if word < head && relation.meets(RIGHTWARD) {
            self.add(&[self.arc(word, RIGHTWARD)]);
        } else if relation == Relations::FIXED && head_traits.proper {
            self.add(&[self.arc(word, relation)]);
        } else if relation == Relations::GOESWITH {
            let follows =
                head == word - 1 || (self.heads[word - 2], self.relations[word - 2]) == (head, relation);
            if traits.joined || !follows {
                self.add(&[self.arc(word, relation)]);
            }
        } else if relation == OBL
            && head_traits.nominal
            && above.meets(NOMINAL)
            && !self.below[head].meets(CLAUSAL | Relations::OUTER_SUBJECT)
        {
            self.add(&[self.arc(word, OBL), anywhere(head, NOMINAL)]);
        }
        if let Some(&(function, mut allowed)) =
            above.meets(FUNCTIONAL).then(|| LEAVES.iter().find(|leaf| leaf.0.meets(above))).flatten()
        {
            if traits.negative && traits.particle_or_adverb && function != Relations::PUNCT {
                allowed = allowed | ADVMOD;
            }
            if head_traits.possessive && function == DET {
                allowed = allowed | UNDER_POSSESSIVE;
            }
            if !relation.is_within(allowed) {
                self.add(&[self.arc(word, !allowed), anywhere(head, function)]);
            }
        }
    }
}
