//! The parsers of Tregex and Semgrex, and matching with what they accept.
#![no_main]

use treeline::internals::format::{brackets, conllu};
use treeline::internals::search::{Graph, Language, Pattern, Search, Ways};

const PHRASES: &str = "(S (NP-SBJ-1 (DT The) (NN cat)) (VP (VBD sat) (NP (-NONE- *-1)) (-LRB- -LRB-)) (. .))";
const WORDS: &str = "1\tZoë\tZoë\tPROPN\tNNP\tNumber=Sing\t2\tnsubj\t2:nsubj|3:nsubj\t_\n\
                     2\tsat\tsit\tVERB\tVBD\tTense=Past\t0\troot\t0:root|3:dep\t_\n\
                     3\tate\teat\tVERB\tVBD\t_\t2\tconj\t2:conj:and\tSpaceAfter=No\n";

libfuzzer_sys::fuzz_target!(|source: &str| {
    let phrases = brackets::read(PHRASES.as_bytes()).unwrap().remove(0);
    let words = conllu::read(WORDS.as_bytes()).unwrap().remove(0);
    for (language, graph, sentence) in [
        (Language::Tregex, Graph::Basic, &phrases),
        (Language::Semgrex, Graph::Basic, &words),
        (Language::Semgrex, Graph::Enhanced, &words),
    ] {
        let mut search = match Pattern::parse(language, source, graph) {
            Ok(pattern) => Search::new(vec![pattern]),
            Err(error) => {
                assert!((1..=source.chars().count() + 1).contains(&error.column));
                assert_eq!(error.excerpt.matches('\n').count(), 1);
                continue;
            }
        };
        // However the ways of matching are counted, the same nodes match.
        let nodes = [Ways::First, Ways::Distinct, Ways::Every].map(|ways| {
            search.ways = ways;
            let mut nodes: Vec<_> = search.find(sentence).ok()?.iter().map(|hit| hit.node).collect();
            nodes.dedup();
            Some(nodes)
        });
        let finished: Vec<_> = nodes.iter().flatten().collect();
        assert!(finished.windows(2).all(|pair| pair[0] == pair[1]), "{finished:?}");
    }
});
