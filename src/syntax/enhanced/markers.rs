//! The adpositions and conjunctions that become a relation's subtype, as in `nmod:of` and `conj:and`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::doc::Text;
use crate::syntax::tree::{Node, Relation, Tree};

/// A longer marker is not a function word.
const MAX_MARKER_BYTES: usize = 48;

/// The markers that English treebanks may use, each with a bit for the relations that it may extend.
static ENGLISH: LazyLock<FxHashMap<&str, u64>> = LazyLock::new(|| {
    let mut markers = FxHashMap::default();
    for (relations, words) in include_str!("english.txt").lines().filter_map(|line| line.split_once(':')) {
        let bits = relations.split(' ').map(|name| Relation::parse(name).bit()).sum();
        markers.extend(words.split_whitespace().map(|word| (word, bits)));
    }
    markers
});

pub struct Markers<'t> {
    tree: &'t Tree<'t>,
    /// By word id.
    words: Vec<Marked>,
}

#[derive(Clone)]
struct Marked {
    /// That of its first conjunct, or its own.
    relation: Relation,
    /// Its adposition or subordinating conjunction, or else that of its first conjunct.
    subordinator: Text,
    coordinator: Text,
}

impl<'t> Markers<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let mut words = tree.table(Marked {
            relation: Relation::Root,
            subordinator: Text::default(),
            coordinator: Text::default(),
        });
        for node in tree.top_down() {
            let first = node.first_conjunct();
            let relation = first.map_or(node.relation(), |first| words[first.id].relation);
            words[node.id].relation = relation;
            if is_subordinate(relation) {
                let inherited = || first.map(|first| words[first.id].subordinator.clone());
                words[node.id].subordinator =
                    subordinator(node, relation).or_else(inherited).unwrap_or_default();
            }
            if !node.has(Relation::Conj) {
                continue;
            }
            // In "A, B and C", B takes the conjunction after it.
            let mut next = None;
            for conjunct in node.all(Relation::Conj).rev() {
                let own = conjunct.all(Relation::Cc).rfind(|word| word.subtype() != "preconj");
                next = own
                    .map(|word| spelling(word).filter(|marker| is_permitted(tree, marker, Relation::Conj)))
                    .unwrap_or(next);
                words[conjunct.id].coordinator = next.clone().unwrap_or_default();
            }
        }
        Self { tree, words }
    }

    /// `deprel` with the subtypes that `node` gives it.
    pub fn label(&self, deprel: &str, relation: Relation, node: Node) -> Text {
        let mut label = Text::from(deprel);
        let marker = match relation {
            Relation::Conj => &self.words[node.id].coordinator,
            _ if is_subordinate(relation) && takes_marker(deprel, self.tree) => {
                &self.words[node.id].subordinator
            }
            _ => return label,
        };
        if !marker.is_empty() {
            label.extend([":", marker]);
        }
        if self.tree.lexicon.names_case
            && matches!(relation, Relation::Nmod | Relation::Obl)
            && let Some(case) = node.features().case.filter(|case| case.iter().all(u8::is_ascii_alphabetic))
        {
            label.push(':');
            label.extend(case.map(|letter| char::from(letter.to_ascii_lowercase())));
        }
        label
    }
}

fn is_subordinate(relation: Relation) -> bool {
    matches!(relation, Relation::Nmod | Relation::Obl | Relation::Acl | Relation::Advcl)
}

fn takes_marker(deprel: &str, tree: &Tree) -> bool {
    match deprel.split_once(':') {
        None => true,
        Some((_, subtype)) => {
            !tree.lexicon.is_english()
                && !matches!(subtype, "relcl" | "poss" | "agent" | "cleft")
                && !subtype.contains(':')
        }
    }
}

/// `None` if the word has no marker, and empty if it has none that a relation may carry.
fn subordinator(node: Node, relation: Relation) -> Option<Text> {
    let english = node.tree.lexicon.is_english();
    let clausal = matches!(relation, Relation::Acl | Relation::Advcl);
    let is_marker = |word: &Node| match word.relation() {
        Relation::Case => !clausal || !node.has(Relation::Cop) && !node.has(Relation::Mark),
        Relation::Mark => clausal,
        Relation::Advmod => english && clausal && word.id < node.id && word.lemma_in(&["when", "where"]),
        _ => false,
    };
    let mut words = node.dependents().filter(is_marker);
    let first = spelling(words.next()?);
    // Of two English markers, the treebanks name the nearer.
    let nearer = words.next_back().filter(|_| english).and_then(spelling);
    Some(
        [nearer, first]
            .into_iter()
            .flatten()
            .find(|marker| is_permitted(node.tree, marker, relation))
            .unwrap_or_default(),
    )
}

fn is_permitted(tree: &Tree, marker: &str, relation: Relation) -> bool {
    !tree.lexicon.is_english() || ENGLISH.get(marker).is_some_and(|bits| bits & relation.bit() != 0)
}

/// A marker in lower case with the rest of its fixed expression, if the format allows it in a relation.
fn spelling(word: Node) -> Option<Text> {
    if word.lemma() == "and" && word.first(Relation::Conj).is_some_and(|next| next.lemma() == "or") {
        return Some("and_or".into());
    }
    let mut marker = Text::default();
    let fixed = word.all(Relation::Fixed);
    let english = word.tree.lexicon.is_english();
    for part in std::iter::once(word).chain(fixed) {
        // "according to" and "including" have the lemmas of verbs.
        let inflected = word.has(Relation::Fixed) || part.is_verb();
        let text = match if inflected { part.form() } else { part.lemma() } {
            "&" | "'n" | "n" if english => "and",
            "+" if english => "plus",
            "vs" | "vs." | "v." if english => "versus",
            text => text,
        };
        if marker.len() + text.len() > MAX_MARKER_BYTES {
            return None;
        }
        marker.extend((part != word).then_some('_'));
        marker.extend(text.chars().flat_map(char::to_lowercase));
    }
    marker.split('_').all(|part| !part.is_empty() && part.chars().all(is_lower_letter)).then_some(marker)
}

fn is_lower_letter(character: char) -> bool {
    use GeneralCategory::*;
    character.is_ascii_lowercase()
        || matches!(
            character.general_category(),
            LowercaseLetter | ModifierLetter | OtherLetter | NonspacingMark | SpacingMark
        )
}
