//! What CoNLL-U has no column for: a phrase tree in a comment, and entities in MISC.

use crate::doc::{Entity, Layer, NO_SPACE_AFTER, Sentence};
use crate::format::{ReadError, brackets, iob};

/// The comment in which Stanza too keeps a phrase tree.
pub(super) const PHRASE_TREE: &str = "# constituency = ";
/// A word outside any entity has no such item.
pub(super) const ENTITY: &str = "NER=";
/// The MISC items that belong to each layer.
const ITEMS: [(&str, Layer); 5] = [
    (UPOS_PROB, Layer::Upos),
    (HEAD_PROB, Layer::Dependency),
    (DEPREL_PROB, Layer::Dependency),
    (ENTITY, Layer::Entities),
    (ENTITY_PROB, Layer::Entities),
];
pub(super) const UPOS_PROB: &str = "UposProb=";
pub(super) const HEAD_PROB: &str = "HeadProb=";
pub(super) const DEPREL_PROB: &str = "DeprelProb=";
pub(super) const ENTITY_PROB: &str = "NERProb=";
pub(super) const ERROR: &str = "# error = ";
pub(super) const PROJECTIVE: &str = "# projective = ";

/// Removes what a sentence that was read carries of these layers outside their own columns.
pub fn forget(sentence: &mut Sentence, layers: &[Layer]) {
    if layers.is_empty() {
        return;
    }
    let comments = [(PHRASE_TREE, Layer::Constituency), (PROJECTIVE, Layer::Dependency)];
    let belongs = |text: &str, owners: &[(&str, Layer)]| {
        owners.iter().any(|(start, layer)| text.starts_with(start) && layers.contains(layer))
    };
    sentence.comments.retain(|comment| !belongs(comment, &comments) && !comment.starts_with(ERROR));
    let enhanced = layers.contains(&Layer::Enhanced);
    sentence.empty_nodes.retain(|_| !enhanced);
    for word in &mut sentence.words {
        word.deps.take_if(|_| enhanced);
        // Found words have this item or none, and there are many of them.
        if let Some(misc) = word.misc.take_if(|misc| misc != NO_SPACE_AFTER) {
            let kept: Vec<_> = misc.split('|').filter(|item| !belongs(item, &ITEMS)).collect();
            word.misc = (!kept.is_empty()).then(|| kept.join("|").into());
        }
    }
}

/// Gives a sentence that was read the phrase tree that it carries, and `with_entities` its entities.
pub fn read_extras(sentence: &mut Sentence, with_entities: bool) -> Result<(), ReadError> {
    if let Some(tree) = sentence.comments.iter().find_map(|comment| comment.strip_prefix(PHRASE_TREE)) {
        let tree =
            brackets::read(tree.as_bytes())?.pop().filter(|tree| tree.words.len() == sentence.words.len());
        sentence.constituents = tree.and_then(|tree| tree.constituents);
    }
    if with_entities {
        let mut entities = Vec::<Entity>::new();
        let mut open = false;
        for (id, word) in (1..).zip(&sentence.words) {
            let tag =
                word.misc.iter().flat_map(|misc| misc.split('|')).find_map(|item| item.strip_prefix(ENTITY));
            iob::add_tag(&mut entities, &mut open, id, tag.and_then(iob::split_tag).unwrap_or(('O', "")));
        }
        sentence.entities = Some(entities);
    }
    Ok(())
}
