//! The chart against known answers, and against trees listed one by one.

use proptest::prelude::*;

use super::*;
use crate::format::brackets::tree_to_string;

const ALL: Query = Query { parses: 8, log_prob: true, marginals: true, count: true, chart: true };

fn parse(grammar: &str, sentence: &str) -> Answer {
    let words: Vec<_> = sentence.split_whitespace().collect();
    Grammar::from_text(grammar).unwrap().parse(&words, &words, ALL).unwrap()
}

fn exactly(count: usize) -> Option<Count> {
    Some(Count::Exactly(count.into()))
}

#[track_caller]
fn assert_near(log_prob: Option<f64>, probability: f64, tolerance: f64) {
    assert!(
        (log_prob.unwrap() - probability.ln()).abs() < tolerance,
        "{} against {probability}",
        log_prob.unwrap().exp()
    );
}

#[test]
fn the_telescope_grammar_gives_the_textbook_answers() {
    for (ending, count, best, total) in [
        ("telescope", 2, 2.73e-4, 4.10e-4),
        ("collar", 2, 1.37e-4, 2.05e-4),
        ("collar in the park", 5, 1.22e-6, 3.06e-6),
    ] {
        let answer = parse(
            include_str!("../../grammars/telescope.pcfg"),
            &format!("the man saw the dog with the {ending}"),
        );
        assert_eq!((answer.parses.len(), answer.count), (count, exactly(count)));
        assert_near(answer.parses[0].log_prob, best, 0.005);
        assert_near(answer.log_prob, total, 0.005);
        assert!(!tree_to_string(&answer.parses[0].tree).contains("(NP (NP"));
    }
}

#[test]
fn two_hundred_words_neither_underflow_nor_overflow() {
    let catalan = (1..200u32).fold(num_bigint::BigUint::from(1u8), |count, n| count * (4 * n - 2) / (n + 1));
    let answer = parse("S -> S S [1e-3] | 'a' [1e-3] | 'b' [0.998]", &"a ".repeat(200));
    let expected = catalan.to_string().parse::<f64>().unwrap().ln() + 399.0 * 1e-3f64.ln();
    assert!((answer.log_prob.unwrap() - expected).abs() < 1e-9);
    assert_eq!(answer.count, Some(Count::Exactly(catalan)));
}

#[test]
fn cycles_are_summed_exactly() {
    let unary = parse("S -> T [0.5] | 'a' [0.5]\nT -> S [0.5] | 'b' [0.5]", "a");
    assert_near(unary.log_prob, 0.5 / 0.75, 1e-12);
    assert_eq!(
        (unary.count, tree_to_string(&unary.parses[1].tree)),
        (Some(Count::Infinite), "(S (T (S a)))".into())
    );
    // The probability of no words is the least root of e = 0.6e² + 0.4.
    assert_near(parse("S -> 'a' E [1]\nE -> E E [0.6] | [0.4]", "a").log_prob, 2.0 / 3.0, 1e-9);
    assert_near(parse("S -> 'a' E [1]\nE -> E E [0.5] | [0.5]", "a").log_prob, 1.0, 1e-6);
    assert_eq!(parse("S -> 'a' | 'b' L\nL -> L | ", "a").count, exactly(1));
    assert_eq!(parse("S -> 'a' | 'b' L\nL -> L | ", "b").parses.len(), 8);
}

#[test]
fn empty_rules_and_start_symbols() {
    let answer = parse("S -> Mod 'go' [1.0]\nMod -> 'now' [0.3] | [0.7] | '' [0]", "go");
    assert_eq!((tree_to_string(&answer.parses[0].tree), answer.count), ("(S (Mod ) go)".into(), exactly(1)));
    assert_near(answer.log_prob, 0.7, 1e-12);

    let owls = "N -> 'owls'\nS -> N 'hoot'";
    let reason = parse(owls, "owls hoot").reason.unwrap();
    assert!(reason.contains("start symbol `N`") && reason.contains("`S` over words 1 to 2"), "{reason}");
    assert!(parse(owls, "owls sing").reason.unwrap().contains("`sing`"));
    assert_eq!(
        parse(
            &format!("\u{feff}% start S\r\n\r\n\u{feff}{}", owls.replace("S -> ", "S->\\\r\n")),
            "owls hoot"
        )
        .parses
        .len(),
        1
    );
}

#[test]
fn a_mistake_gets_its_line_and_cause() {
    for (text, expected) in [
        ("# none\n", "line 1: the grammar has no rule"),
        ("S -> 'a'\nS = 'b'", "line 2: expected `->`"),
        ("S -> 'a", "line 1: the quote"),
        ("S -> ‘a’", "line 1: expected a nonterminal, or a word in straight quotes"),
        ("S -> 'a' [1.5]", "line 1: expected a probability"),
        ("S -> A [1]\n\nA -> 'a' [0.5]", "line 3: the probabilities for `A` add up to 0.5"),
        ("S -> A [1]\nA -> 'a'", "line 2: an alternative has no probability"),
        ("S -> 'a'\n%start T", "line 2: the start symbol `T`"),
        ("S -> A [1]\nA -> A [1] | 'a' [0.005]", "line 2: `A` is in a cycle"),
    ] {
        let error = Grammar::from_text(text).and_then(|grammar| grammar.check()).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

/// A tree's text and probability, the rules that it uses, and its nodes' symbols and spans.
#[derive(Clone, Default)]
struct Listed {
    text: String,
    probability: f64,
    rules: Vec<usize>,
    spans: Vec<(u32, usize, usize)>,
}

/// Every tree over `words[start..end]`; `None` if a symbol could be its own descendant there.
fn list(
    rules: &Rules,
    words: &[&str],
    item: (u32, usize, usize),
    above: &[(u32, usize, usize)],
) -> Option<Vec<Listed>> {
    let (symbol, start, end) = item;
    let mut trees = Vec::new();
    if above.contains(&item) {
        return None;
    }
    for (number, rule) in rules.list.iter().enumerate().filter(|(_, rule)| rule.left == symbol) {
        let text = format!("({}", rules.name(symbol));
        let mut partial = vec![(
            start,
            Listed { text, probability: rule.probability, rules: vec![number], spans: vec![item] },
        )];
        for (place, &child) in rule.right.iter().enumerate() {
            let room =
                rule.right[place + 1..].iter().filter(|later| matches!(later, Symbol::Terminal(_))).count();
            for (at, before) in std::mem::take(&mut partial) {
                match child {
                    Symbol::Terminal(word)
                        if at < end && words[at] == rules.terminals.list[word as usize] =>
                    {
                        partial.push((
                            at + 1,
                            Listed { text: format!("{} {}", before.text, words[at]), ..before },
                        ));
                    }
                    Symbol::Terminal(_) => {}
                    Symbol::Nonterminal(child) => {
                        for stop in (at..=end).filter(|stop| stop + room <= end) {
                            partial.extend(
                                list(rules, words, (child, at, stop), &[above, &[item]].concat())?
                                    .into_iter()
                                    .map(|tree| {
                                        let rules = [&before.rules[..], &tree.rules].concat();
                                        let spans = [&before.spans[..], &tree.spans].concat();
                                        (
                                            stop,
                                            Listed {
                                                text: format!("{} {}", before.text, tree.text),
                                                probability: before.probability * tree.probability,
                                                rules,
                                                spans,
                                            },
                                        )
                                    }),
                            );
                        }
                    }
                }
            }
        }
        let close = if rule.right.is_empty() { " )" } else { ")" };
        trees.extend(
            partial
                .into_iter()
                .filter(|(at, _)| *at == end)
                .map(|(_, tree)| Listed { text: tree.text + close, ..tree }),
        );
    }
    Some(trees)
}

/// Long, mixed, unary and empty rules. A rule without a word uses only later symbols, which rules out cycles.
fn grammars() -> impl Strategy<Value = String> {
    let alternatives = prop::collection::vec((prop::collection::vec(0..5usize, 0..4), 1..5u8), 2..5);
    prop::collection::vec(alternatives, 3).prop_map(|symbols| {
        let mut text = String::new();
        for (left, alternatives) in symbols.iter().enumerate() {
            let total: u8 = alternatives.iter().map(|alternative| alternative.1).sum();
            for (right, weight) in alternatives {
                let allowed = |&symbol: &usize| {
                    if symbol <= left && right.iter().all(|&other| other < 3) {
                        symbol % 2 + 3
                    } else {
                        symbol
                    }
                };
                let right: Vec<_> =
                    right.iter().map(allowed).map(|symbol| ["A", "B", "C", "'x'", "'y'"][symbol]).collect();
                text += &format!(
                    "{} -> {} [{}]\n",
                    ["A", "B", "C"][left],
                    right.join(" "),
                    f64::from(*weight) / f64::from(total)
                );
            }
        }
        text
    })
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 2000, ..crate::seeded() })]

    #[test]
    fn random_grammars_agree_with_listing_every_tree(text in grammars(), words in prop::collection::vec(prop::sample::select(&["x", "y"][..]), 1..4)) {
        let grammar = Grammar::from_text(&text).unwrap();
        let mut trees = list(&grammar.rules, &words, (0, 0, words.len()), &[]).unwrap();
        let answer = grammar.parse(&words, &words, ALL).unwrap();
        trees.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        prop_assert_eq!((answer.count, answer.parses.len(), answer.reason.is_some()), (exactly(trees.len()), trees.len().min(8), trees.is_empty()));
        for (index, (parse, ranked)) in answer.parses.iter().zip(&trees).enumerate() {
            let text = tree_to_string(&parse.tree);
            prop_assert!(answer.parses[..index].iter().all(|earlier| earlier.tree != parse.tree));
            for probability in [ranked.probability, trees.iter().find(|tree| tree.text == text).unwrap().probability] {
                assert_near(parse.log_prob, probability, 1e-9);
                assert_near(grammar.score_tree(&parse.tree).ok(), probability, 1e-9);
            }
        }
        if let Some(spans) = answer.spans {
            let total: f64 = trees.iter().map(|tree| tree.probability).sum();
            let expected = |count: &dyn Fn(&Listed) -> usize| trees.iter().map(|tree| count(tree) as f64 * tree.probability / total).sum::<f64>();
            assert_near(answer.log_prob, total, 1e-9);
            for &item in trees.iter().flat_map(|tree| &tree.spans).filter(|item| item.1 < item.2) {
                let found = spans.iter().find(|span| (span.label.as_str(), span.start, span.end) == (grammar.rules.name(item.0), item.1, item.2));
                let share = expected(&|tree| usize::from(tree.spans.contains(&item)));
                prop_assert!(found.map_or(share < 1.1e-4, |span| (span.expected - share).abs() < 1e-9));
            }
            let mut counts = vec![0.0; grammar.rules.list.len()];
            if grammar.add_expected_counts(&words, &mut counts).is_ok() {
                for (rule, count) in counts.into_iter().enumerate() {
                    prop_assert!((count - expected(&|tree| tree.rules.iter().filter(|&&used| used == rule).count())).abs() < 1e-9);
                }
            }
        }
    }
}

#[test]
fn samples_follow_the_probabilities_and_the_seed() {
    let grammar = Grammar::from_text("S -> 'a' S [0.25] | 'b' [0.75]").unwrap();
    let lengths = |seed, max_words| {
        let mut lengths = Vec::new();
        let sampling = Sampling { sentences: 4000, max_words, seed };
        grammar.generate(sampling, |sample| lengths.push(sample.words.len())).unwrap();
        lengths
    };
    assert!((2900..3100).contains(&lengths(1, 50).iter().filter(|&&length| length == 1).count()));
    assert!(
        lengths(1, 50) == lengths(1, 50)
            && lengths(1, 50) != lengths(2, 50)
            && lengths(1, 2).iter().all(|&length| length <= 2)
    );
    assert!(
        Grammar::from_text("S -> 'a' S")
            .unwrap()
            .generate(Sampling { sentences: 1, max_words: 9, seed: 1 }, drop)
            .is_err()
    );
}
