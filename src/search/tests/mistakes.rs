//! Patterns that are wrong, too large or too costly.

use super::*;
use Language::{Semgrex, Tregex};

fn error(language: Language, source: &str) -> PatternError {
    Pattern::parse(language, source, Graph::Basic).expect_err(source)
}

#[test]
fn a_mistake_is_named_at_its_column() {
    for (language, source, expected) in [
        (Tregex, "", "column 1: expected a node, found the end"),
        (Tregex, "NP < (VP < NN", "column 14: expected `)` to close the `(` of column 6"),
        (Tregex, "NP < VP)", "column 8: this `)` closes nothing"),
        (Tregex, "NP VP", "column 4: expected a relation, found `V`"),
        (Tregex, "NP < PRP$", "column 10: expected a node, found the end; a label with a symbol"),
        (Tregex, "NP < NN|/V/", "column 9: expected a plain label on each side of `|`"),
        (Tregex, "NP <0 NN", "column 5: children are counted from 1"),
        (Tregex, "NP !< NN=n", "column 10: a node under `!` is never matched"),
        (Tregex, "NP=a < NN=a", "column 11: `a` names a node already"),
        (Tregex, "NP [< NN=a | < =a]", "column 17: no earlier node is named `a`"),
        (Tregex, "NP ?!< NN", "column 4: a relation cannot be both"),
        (Tregex, "é < /^NN", "column 5: this regular expression has no closing"),
        (Tregex, r"/\w\d)x/", "column 6: in the regular expression"),
        (Tregex, "/[z-a]/", "column 2: in the regular expression: invalid character class range"),
        (Tregex, "/(a)/#2%i", "column 7: the regular expression has no group 2"),
        (Semgrex, "{lema:go}", "column 2: `lema` is no attribute; a word has word, lemma"),
        (Semgrex, "{pos:NN.*}", "column 8: expected `;` or `}`, found `.`; a value with symbols"),
        (Semgrex, "{pos:NN", "column 8: expected `}` to close the `{` of column 1"),
        (Semgrex, "{pos:/a)|(b/}", "column 8: in the regular expression"),
        (Semgrex, "{} >nsubj", "column 10: expected a node such as {}"),
        (Semgrex, "{} 2> {}", "column 4: only `>>` and `<<` take a distance"),
        (Semgrex, "{} 3,2>> {}", "column 4: no distance is in this range"),
        (Semgrex, "{} >>=e {}", "column 6: only a single arc can be named"),
        (Semgrex, "{} @ {}", "column 4: `@` relates two aligned graphs"),
        (Semgrex, "{lemma:{a:b}}", "column 2: only `morphofeatures` and `misc` have keys"),
        (Semgrex, "{}=a :: uniq b", "column 14: nothing in the pattern is named `b`"),
    ] {
        let error = error(language, source).to_string();
        assert!(error.starts_with(expected), "{source}: {error}");
    }
}

#[test]
fn the_caret_stands_under_the_mistake() {
    assert_eq!(error(Tregex, "猫 <\n\u{1b} )").excerpt, "猫 <   )\n       ^");
}

#[test]
fn a_pattern_past_a_limit_is_refused() {
    for (source, cause) in [
        ("(".repeat(10_000), "nested over"),
        (format!("A {}< B", "!".repeat(10_000)), "nested over"),
        (format!("A{}", " < B".repeat(200)), "over 256 relations"),
        ("A|".repeat(10_000), "longer than"),
        (r"/\pL{1000}/".into(), "too large"),
    ] {
        assert!(error(Tregex, &source).cause.contains(cause), "{cause}");
    }
}

fn flat_sentence(words: usize) -> Sentence {
    dependency_tree(&format!("a/a/X/0/root {}", "a/a/X/1/dep ".repeat(words - 1)))
}

#[test]
fn without_back_references_no_pattern_needs_exponential_time() {
    let named: String = (0..20).map(|index| format!("({{}}=n{index} .. ")).collect();
    let nested = format!("{named}{{word:b}}{}", ")".repeat(20));
    for source in [nested, format!("{{}}{} > {{word:b}}", " > {}".repeat(50))] {
        assert_eq!(search(Semgrex, &source).find(&flat_sentence(60)), Ok(Vec::new()), "{source}");
    }
}

#[test]
fn an_exponential_search_is_stopped() {
    let names =
        |relation: &str| (0..12).map(|index| format!(" {relation} {{}}=n{index}")).collect::<String>();
    let many_matches = format!("{{}}{}", names(">"));
    let much_backtracking = format!("{{}}{}{}", names(">"), names("<"));
    for source in [many_matches, much_backtracking] {
        assert_eq!(
            search(Semgrex, &source).find(&flat_sentence(40)).unwrap_err().code,
            TOO_COSTLY,
            "{source}"
        );
    }
    let long_word = Sentence::from_words(vec![Word::new("a".repeat(50))]);
    let error = search(Semgrex, r"{word:/(a|aa)+\1(?=b)/}").find(&long_word).unwrap_err();
    assert_eq!(error.code, TOO_COSTLY);
}

#[test]
fn a_sentence_without_the_tree_is_an_error_and_not_a_miss() {
    assert_eq!(search(Tregex, "NP").find(&flat_sentence(2)).unwrap_err().code, "missing_tree");
    let tree = phrase_tree("(NP (NN tea))");
    assert_eq!(search(Semgrex, "{} > {}").find(&tree).unwrap_err().code, "missing_tree");
    assert_eq!(search(Semgrex, "{pos:NN}").find(&tree).unwrap().len(), 1);
}
