//! English clitics.

use crate::doc::{Text, Word};

/// As `n't`, `'s` and `'ve` are.
pub fn is_clitic(form: &str) -> bool {
    let rest = form.strip_prefix(['n', 'N']).unwrap_or(form).strip_prefix(['\'', '’']);
    rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

/// Whether these are the Penn Treebank's tags, and not a mixture of several languages'.
pub fn are_penn_tags(tags: &[Text]) -> bool {
    tags.len() <= 64 && ["VBZ", "VBN", "NNS"].iter().all(|penn| tags.iter().any(|tag| tag == penn))
}

/// The lemma of the auxiliary `'s` or `'d`, where the verb that follows decides it. `tags` gives a word's three.
pub fn auxiliary_lemma<'a>(
    words: &[Word],
    index: usize,
    tags: impl Fn(usize) -> [&'a str; 3],
) -> Option<&'static str> {
    /// The verb comes within this many words.
    const REACH: usize = 6;
    let letter = words[index].form.strip_prefix(['\'', '’']).unwrap_or(&words[index].form);
    let is_s = letter.eq_ignore_ascii_case("s") && tags(index)[1] == "VBZ";
    let is_d = letter.eq_ignore_ascii_case("d") && matches!(tags(index)[1], "MD" | "VBD");
    if !is_s && !is_d {
        return None;
    }
    // In "Where's the dog gone?" the subject comes between.
    let inverted = index.checked_sub(1).is_some_and(|before| matches!(tags(before)[1], "WP" | "WRB"));
    let is_passed_over = |&next: &usize| match tags(next) {
        [_, "RB", _] => true,
        [upos, ..] => inverted && matches!(upos, "PRON" | "DET" | "ADJ" | "NOUN" | "PROPN"),
    };
    let next = (index + 1..words.len()).take(REACH).find(|next| !is_passed_over(next));
    let is_perfect = |next: usize| {
        let [_, xpos, features] = tags(next);
        let always = ["been", "got", "had"].iter().any(|form| words[next].form.eq_ignore_ascii_case(form));
        always || (xpos == "VBN" && !(is_s && features.contains("Voice=Pass")))
    };
    match next {
        Some(next) if is_perfect(next) => Some("have"),
        Some(next) if inverted && is_s && next > index + 1 && tags(next)[1] == "VB" => Some("do"),
        _ => is_s.then_some("be"),
    }
}
