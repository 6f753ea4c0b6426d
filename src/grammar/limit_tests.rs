//! Plans, limits and interruptions; and what a grammar says of a text that does not fit it.

use super::*;
use crate::format::brackets::tree_to_string;
use crate::interrupt::{self, Flag};
use crate::stage::Size;

const BEST: Query = Query { parses: 1, log_prob: false, marginals: false, count: false, chart: false };

fn read(text: &str) -> Grammar {
    Grammar::from_text(text).unwrap()
}

fn size(words: usize) -> Size {
    Size { words, bytes: 2 * words, ..Size::default() }
}

/// Each word brings 450 empty nodes of a long name.
fn padded() -> Grammar {
    let name = "N".repeat(256);
    read(&format!("S -> S S | 'a' {}\nX -> {}\n{name} ->", "X ".repeat(30), format!("{name} ").repeat(15)))
}

#[test]
fn trees_are_counted_while_they_are_built() {
    let doubling: String = (0..40).map(|level| format!("E{level} -> E{0} E{0}\n", level + 1)).collect();
    let vast = read(&format!("S -> 'a' E0\n{doubling}E40 ->")).parse(&["a"], &["a"], BEST);
    assert!(matches!(vast, Err(ParseError::Nodes(2000))));

    let words = ["a"; 10];
    let many = Query { parses: 100, ..BEST };
    assert!(matches!(padded().parse(&words, &words, many), Err(ParseError::Output)));
    let written = tree_to_string(&padded().parse(&words, &words, BEST).unwrap().parses[0].tree).len();
    assert!(written > 1_000_000 && padded().plan(size(10), BEST).unwrap().output > written);
}

#[test]
fn a_plan_refuses_what_is_past_a_limit() {
    let grammar = read("S -> S S [0.5] | 'a' [0.5]");
    let refusal = |size, query| grammar.plan(size, query).unwrap_err().detail;
    assert!(refusal(Size { bytes: 15_000_000, ..size(1) }, Query { parses: 100, ..BEST }).contains("64 MB"));
    assert!(refusal(size(4500), Query { marginals: true, ..BEST }).contains("500 MB"));
    assert!(refusal(size(1001), Query { count: true, ..BEST }).contains("`count`"));
    assert!(grammar.plan(size(4500), BEST).is_ok());
    assert!(Grammar::plan_reading(&"S ".repeat(3_000_000)).unwrap_err().contains("500 MB"));

    assert!(grammar.plan_check().time > 0 && grammar.check().is_ok() && grammar.plan_check().time == 0);
}

#[test]
fn samples_are_counted_and_stop_when_interrupted() {
    let sampling = Sampling { sentences: 55_000, max_words: 18, seed: 1 };
    let mut written = 0;
    let drawn = padded().generate(sampling, |sample| written += tree_to_string(&sample.tree).len());
    assert!(matches!(drawn, Err(SamplingError::TooLarge)) && (MAX_OUTPUT / 2..MAX_OUTPUT).contains(&written));

    let flag = Flag::default();
    let mut drawn = 0;
    let visit = |_| {
        drawn += 1;
        flag.raise()
    };
    assert!(interrupt::run(flag.clone(), || read("S -> 'a'").generate(sampling, visit)).is_none());
    assert_eq!(drawn, 1);
}

#[test]
fn a_chart_stops_when_interrupted_and_leaves_the_grammar_whole() {
    let grammar = read("S -> S S | 'a'");
    let tokens = grammar.lexicon.tokens(&grammar.rules, &["a"; 200]);
    let weights = grammar.weights(&grammar.best).unwrap();
    let interrupted = |work: &dyn Fn()| {
        let flag = Flag::default();
        interrupt::run(flag.clone(), || (flag.raise(), work())).is_none()
    };
    assert!(interrupted(&|| drop(forest::Inside::new(&grammar.normal, weights, &tokens))));
    let cyclic = read("S -> T | 'a'\nT -> S");
    assert!(interrupted(&|| drop(cyclic.check())));
    assert_eq!(cyclic.parse(&["a"], &["a"], BEST).unwrap().parses.len(), 1);
}

#[test]
fn text_is_split_by_the_terminals() {
    let grammar = read(
        "S -> '(' | ')' | '1' | '2' | '+' | \"don't\" | 'do' | 'New York' | 'New' | 'a' | 'b' | '猫' | '好き' | 'οδος'",
    );
    for (text, lowercase, expected) in [
        ("(1+2)*12", false, "(|1|+|2|)|*|1|2"),
        (" don't do New \r\n York New\t", false, "don't|do|New \r\n York|New"),
        ("abba, about Newt 13", false, "a|b|b|a|,|about|Newt|13"),
        ("猫が好き", false, "猫|が|好き"),
        ("İ DON'T ΟΔΟΣ", true, "İ|DON'T|ΟΔΟΣ"),
        ("a\u{301} ", false, "a\u{301}"),
        ("", false, ""),
    ] {
        let words: Vec<_> =
            grammar.split(text, lowercase).unwrap().into_iter().map(|bytes| &text[bytes]).collect();
        assert_eq!(words.join("|"), expected);
    }
    assert_eq!(grammar.parse(&["New\n York"], &["-"], BEST).unwrap().parses.len(), 1);
}

#[test]
fn a_symbol_without_a_rule_gets_a_hint_with_its_line() {
    let grammar = read("S -> NP VP\nNP -> 'he' | she\nVP -> 'runs' | Verb");
    let reason = |words: &[&str]| grammar.parse(words, words, BEST).unwrap().reason.unwrap();
    let unquoted = reason(&["she", "runs"]);
    assert!(
        unquoted.contains("line 2: `she` has no quotes") && unquoted.contains("write 'she'"),
        "{unquoted}"
    );
    assert!(reason(&["he"]).contains("line 3: the nonterminal `Verb` is never defined"));
    assert_eq!(grammar.hints().iter().map(|hint| hint.line).collect::<Vec<_>>(), [2, 3]);
    assert!(reason(&[&"é".repeat(100_000)]).len() < 1000);
}

#[test]
fn the_chart_has_each_filled_cell_even_without_a_parse() {
    let grammar = read("S -> A A 'c' [1]\nA -> 'a' [0.5] | A A [0.25] | 'a' 'a' [0.25]");
    let words = ["a", "a", "x"];
    let chart = grammar.parse(&words, &words, Query { chart: true, ..BEST }).unwrap().chart.unwrap();
    let cells: Vec<_> =
        chart.iter().map(|cell| (&*cell.label, cell.start, cell.end, cell.log_prob)).collect();
    let [half, quarter] = [0.5f64, 0.25].map(|probability| Some(probability.ln()));
    assert_eq!(cells, [("A", 0, 2, quarter), ("A", 0, 1, half), ("A", 1, 2, half)]);
}
