//! What CoNLL-U has no column for: a phrase tree in a comment, and entities in MISC.

use crate::doc::{Entity, Sentence};
use crate::format::{ReadError, brackets, iob};

/// The comment in which Stanza too keeps a phrase tree.
pub(super) const PHRASE_TREE: &str = "# constituency = ";
/// A word outside any entity has no such item.
pub(super) const ENTITY: &str = "NER=";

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
