//! The reader of grammar text, and parsing with what it accepts.
#![no_main]

use treeline::internals::grammar::{Grammar, Query};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(grammar) = Grammar::from_text(text).ok().filter(|grammar| grammar.check().is_ok()) else {
        return;
    };
    Grammar::from_text(&grammar.to_text()).expect("a written grammar can be read");
    let words: Vec<&str> = text.split('\'').skip(1).step_by(2).take(4).collect();
    let query = Query { parses: 3, log_prob: true, count: true, marginals: true, chart: true };
    for lowercase in [false, true] {
        let split = grammar.split(text, lowercase).unwrap_or_default();
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        let kept: String = split.iter().map(|bytes| unspaced(&text[bytes.clone()])).collect();
        assert!(split.is_empty() || kept == unspaced(text));
    }
    for length in 0..=words.len() {
        let _ = grammar.parse(&words[..length], &words[..length], query);
    }
});
