//! From phrases to dependencies, by head rules for Penn Treebank labels after Collins (1999).
//!
//! The heads are syntactic: a preposition heads its phrase and an auxiliary its verb, unlike in Universal Dependencies.

use crate::doc::{Sentence, base_label};

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Left,
    Right,
}
use End::*;

/// The end to search from, and the labels to look for in order. Those joined by `|` count alike.
fn rule(label: &str) -> (End, &'static str) {
    match label {
        "ADJP" => (Left, "NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB"),
        "ADVP" => (Right, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN"),
        "CONJP" => (Right, "CC RB IN"),
        "FRAG" | "UCP" => (Right, ""),
        "LST" => (Right, "LS :"),
        "NAC" => (Left, "NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW"),
        "NP" | "NML" | "NX" => (Right, "NN|NNP|NNPS|NNS|NX|NML|POS|JJR NP $|ADJP|PRN CD JJ|JJS|RB|QP"),
        "PP" => (Right, "IN TO VBG VBN RP FW"),
        "PRT" => (Right, "RP"),
        "QP" => (Left, "$ IN NNS NN JJ RB DT CD QP JJR JJS"),
        "RRC" => (Right, "VP NP ADVP ADJP PP"),
        "S" => (Left, "TO IN VP S SBAR ADJP UCP NP"),
        "SBAR" => (Left, "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG"),
        "SBARQ" => (Left, "SQ S SINV SBARQ FRAG"),
        "SINV" => (Left, "VBZ VBD VBP VB MD VP S SINV ADJP NP"),
        "SQ" => (Left, "VBZ VBD VBP VB MD VP SQ"),
        "VP" => (Left, "TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP"),
        "WHADJP" => (Left, "CC WRB JJ ADJP"),
        "WHADVP" => (Right, "CC WRB"),
        "WHNP" => (Left, "WDT WP WP$ WHADJP WHPP WHNP"),
        "WHPP" => (Right, "IN TO FW"),
        _ => (Left, ""),
    }
}

fn is_punctuation(label: &str) -> bool {
    !label.contains(char::is_alphabetic) || matches!(label, "-LRB-" | "-RRB-" | "HYPH" | "NFP")
}

fn search(children: &[&str], from: End, wanted: impl Fn(&str) -> bool) -> Option<usize> {
    let mut labels = children.iter().copied();
    if from == Left { labels.position(wanted) } else { labels.rposition(wanted) }
}

/// The child that the rule for `label` prefers, or else the end from which it takes one.
pub fn listed_head(label: &str, children: &[&str]) -> Result<usize, End> {
    let (from, wanted) = rule(label);
    // Of several noun phrases in one, the first is the head.
    let end = |labels: &str| if labels == "NP" && matches!(label, "NP" | "NML" | "NX") { Left } else { from };
    let find =
        |labels: &str| search(children, end(labels), |child| labels.split('|').any(|label| label == child));
    wanted.split_whitespace().find_map(find).ok_or(from)
}

/// Which child is the head.
fn head_child(label: &str, children: &[(&str, usize)]) -> usize {
    let labels: Vec<_> = children.iter().map(|child| child.0).collect();
    listed_head(label, &labels)
        .unwrap_or_else(|end| search(&labels, end, |child| !is_punctuation(child)).unwrap_or(0))
}

/// Sets each phrase's head, and returns each word's.
pub fn add_heads(sentence: &mut Sentence) -> Vec<usize> {
    let tree = sentence.to_tree();
    let mut heads = Vec::new();
    let mut head_words = Vec::<usize>::new();
    let mut phrase_heads = Vec::new();
    for node in &tree.nodes {
        if node.word().is_some() {
            heads.push(0);
            head_words.push(heads.len());
            continue;
        }
        let children: Vec<_> = node
            .child_nodes()
            .map(|child| (base_label(&tree.nodes[child].label), head_words[child]))
            .collect();
        let head = children.get(head_child(base_label(&node.label), &children)).map_or(0, |child| child.1);
        children.iter().filter(|child| child.1 != head).for_each(|child| heads[child.1 - 1] = head);
        head_words.push(head);
        phrase_heads.push(head);
    }
    // The tree lists a phrase where it ends, after those inside it.
    let mut phrases: Vec<_> = sentence.constituents.iter_mut().flatten().rev().collect();
    phrases.sort_by_key(|phrase| phrase.last);
    phrases.into_iter().zip(phrase_heads).for_each(|(phrase, head)| phrase.head = Some(head));
    heads
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_heads_of_words_and_phrases() {
        let text = "(S (NP-SBJ (NP (DT The) (NN cat)) (PP (IN in) (NP (NN town)))) (VP (MD can) (VP (VB swim))) (. .))";
        let mut sentence = crate::format::brackets::read(text.as_bytes()).unwrap().remove(0);
        assert_eq!(add_heads(&mut sentence), [2, 5, 2, 3, 0, 5, 5]);
        assert_eq!(
            sentence.constituents.unwrap().iter().flat_map(|phrase| phrase.head).collect::<Vec<_>>(),
            [5, 2, 2, 3, 4, 5, 6]
        );
    }
}
