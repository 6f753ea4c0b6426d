//! Compares the planned cost of each decoder, grammar query and sampling with the time and memory that it takes.
//!
//! Run from the repository's root. An argument keeps only the cases whose names have it. It prints a Markdown
//! table, and fails if anything takes more than four times its plan.

use std::alloc::{GlobalAlloc, Layout};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mimalloc::MiMalloc;
use treeline::internals::decode::spans::Spans;
use treeline::internals::decode::tags::Chain;
use treeline::internals::decode::trees::{self, Rules};
use treeline::internals::decode::{Scores, cost};
use treeline::internals::grammar::{Grammar, Query, Sampling};
use treeline::internals::stage::{Cost, Size};

const TOLERANCE: f64 = 4.0;
/// A plan counts as at least this many microseconds and bytes.
const NOTICEABLE: (f64, f64) = (300.0, 1e5);

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: both methods pass their arguments on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // There is one thread, and a locked addition would be timed.
        HELD.store(HELD.load(Relaxed) + layout.size(), Relaxed);
        PEAK.store(PEAK.load(Relaxed).max(HELD.load(Relaxed)), Relaxed);
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.store(HELD.load(Relaxed) - layout.size(), Relaxed);
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// This thread's time on a processor, as Linux counts it.
fn microseconds() -> f64 {
    std::thread::yield_now();
    let figures = std::fs::read_to_string("/proc/thread-self/schedstat").expect("this is Linux");
    figures.split(' ').next().and_then(|nanoseconds| nanoseconds.parse::<f64>().ok()).expect("a number") / 1e3
}

struct Bench {
    only: String,
    faults: Vec<String>,
}

impl Bench {
    fn measure<T>(&mut self, name: &str, plan: Cost, work: impl FnOnce() -> T) {
        if !name.contains(&self.only) {
            return;
        }
        let before = HELD.load(Relaxed);
        PEAK.store(before, Relaxed);
        let started = microseconds();
        drop(black_box(work()));
        let time = microseconds() - started;
        let bytes = (PEAK.load(Relaxed) - before) as f64;
        let over_time = time / (6.0 * plan.time as f64).max(NOTICEABLE.0);
        let over_bytes = bytes / ((plan.scratch + plan.output) as f64).max(NOTICEABLE.1);
        println!("| {name} | {:.1} | {over_time:.2} | {:.1} | {over_bytes:.2} |", time / 1e3, bytes / 1e6);
        self.faults.extend((over_time.max(over_bytes) > TOLERANCE).then(|| name.to_owned()));
    }

    fn decoders(&mut self, words: usize) {
        let noise = |row: usize, col: usize| ((row * 7919 + col * 104_729) as f64).sin();
        let scores = Scores::from_fn(words + 1, noise);
        for projective in [false, true] {
            let rules = Rules::one_root(projective);
            let name = |what: &str| format!("{what}, {words} words, projective {projective}");
            self.measure(&name("tree"), cost::best_tree(words, projective), || trees::best(&scores, rules));
            let plan = cost::tree_marginals(words, projective);
            self.measure(&name("arc marginals"), plan, || trees::marginals(&scores, rules));
        }
        let spans = Spans::flat(scores.clone());
        let name = |what: &str| format!("{what}, {words} words");
        self.measure(&name("100 phrase trees"), cost::ranked_spans(words, 0, 100), || spans.ranked(100));
        self.measure(&name("span marginals"), cost::span_marginals(words, 0), || spans.marginals());
        for (words, tags) in [(100 * words, 2), (100 * words, 24), (words / 10, 1000)] {
            let emissions: Vec<f64> = (0..words * tags).map(|index| noise(index, 1)).collect();
            let transitions = Scores::from_fn(tags, noise);
            let chain = || Chain::new(&emissions, &transitions);
            let name = |what: &str| format!("{what}, {words} words, {tags} tags");
            self.measure(&name("tags"), cost::best_tags(words, tags), || chain().best());
            self.measure(&name("tag marginals"), cost::tag_marginals(words, tags), || chain().marginals());
        }
    }

    fn queries(&mut self, name: &str, grammar: &Grammar, words: &[&str]) {
        let size = Size { words: words.len(), bytes: words.join(" ").len(), ..Size::default() };
        let best = Query { parses: 1, ..Query::default() };
        for (asked, query) in [
            ("best", best),
            ("100 best", Query { parses: 100, log_prob: true, ..best }),
            ("marginals", Query { marginals: true, ..best }),
            ("chart", Query { chart: true, ..best }),
            ("count", Query { count: true, ..best }),
        ] {
            if let Ok(plan) = grammar.plan(size, query) {
                let name = format!("{name}, {} words, {asked}", words.len());
                self.measure(&name, plan, || grammar.parse(words, words, query));
            }
        }
    }

    fn grammar(&mut self, name: &str, text: &str, lengths: &[usize]) -> anyhow::Result<()> {
        let plan = Grammar::plan_reading(text).map_err(anyhow::Error::msg)?;
        self.measure(&format!("{name}, reading"), plan, || Grammar::from_text(text));
        let grammar = Grammar::from_text(text)?;
        self.measure(&format!("{name}, checking"), grammar.plan_check(), || grammar.check());
        let sentence = "a".repeat(20_000);
        self.measure(
            &format!("{name}, splitting"),
            grammar.plan_split(sentence.len()).unwrap_or_default(),
            || grammar.split(&sentence, true),
        );
        lengths.iter().for_each(|&words| self.queries(name, &grammar, &vec!["a"; words]));
        self.sampling(name, &grammar)
    }

    fn sampling(&mut self, name: &str, grammar: &Grammar) -> anyhow::Result<()> {
        for (sentences, max_words) in [(1, 100), (10_000, 20), (1, 1_000_000)] {
            let sampling = Sampling { sentences, max_words, seed: 1 };
            let name = format!("{name}, {sentences} samples of {max_words} words");
            self.measure(&name, grammar.plan_sampling(sampling)?, || grammar.generate(sampling, drop));
        }
        Ok(())
    }
}

/// Each symbol's alternatives are equally likely.
fn pcfg(symbols: usize, alternatives: impl Fn(usize) -> Vec<String>) -> String {
    let line = |symbol| {
        let rights = alternatives(symbol);
        let weighted: Vec<_> =
            rights.iter().map(|right| format!("{right} [{}]", 1.0 / rights.len() as f64)).collect();
        format!("S{symbol} -> {}\n", weighted.join(" | "))
    };
    (0..symbols).map(line).collect()
}

fn main() -> anyhow::Result<()> {
    let only = std::env::args().skip(1).find(|argument| argument != "--bench").unwrap_or_default();
    let mut bench = Bench { only, faults: Vec::new() };
    println!("| | ms | Over the plan | MB | Over the plan |\n|---|---|---|---|---|");
    [30, 250, 600].into_iter().for_each(|words| bench.decoders(words));

    let word = || "'a'".to_owned();
    bench.grammar("binary", "S -> S S [0.5] | 'a' [0.5]", &[10, 200, 700])?;
    let pairs = |_| (0..400).map(|pair| format!("S{} S{}", pair / 20, pair % 20)).chain([word()]).collect();
    bench.grammar("dense", &pcfg(20, pairs), &[3, 25])?;
    let long = "N".repeat(256);
    let empty =
        format!("S -> S S | 'a' {}\nX -> {}\n{long} ->", "X ".repeat(30), format!("{long} ").repeat(15));
    bench.grammar("empty names", &empty, &[10, 60])?;
    let cycle =
        |symbol: usize| vec![format!("S{} S{}", (symbol + 1) % 150, symbol / 2), word(), String::new()];
    bench.grammar("empty cycle", &pcfg(150, cycle), &[2, 12])?;
    let next = |symbol: usize| match symbol {
        0 => vec!["S0 S0".into(), "S1".into()],
        400.. => vec![word()],
        _ => vec![format!("S{}", symbol + 1), format!("S{}", symbol + 2)],
    };
    bench.grammar("unary ladder", &pcfg(402, next), &[3, 25])?;
    let tags = |symbol| {
        if symbol > 0 {
            vec![word()]
        } else {
            (1..20_000).map(|tag| format!("S{tag}")).chain(["S0 S0".into()]).collect()
        }
    };
    bench.grammar("many tags", &pcfg(20_000, tags), &[2, 15])?;
    let symbols: String = (0..200_000).map(|place| [" S", " 'a'"][place % 2]).collect();
    bench.grammar("long rule", &format!("S -> 'a' |{symbols}"), &[4])?;
    let prefixes = |_| (1..=256).map(|length| format!("'{}'", "a".repeat(length))).collect();
    bench.grammar("prefixes", &pcfg(1, prefixes), &[1])?;

    let tensors =
        treeline::internals::nn::Tensors::parse(&std::fs::read("grammars/en-masc.grammar")?.into())?;
    let latent = Grammar::from_tensors(&tensors, Default::default())?;
    let plain =
        "the board , which met on Monday , said that it would review the terms of the offer and".split(' ');
    for words in [3, 10, 25, 60] {
        bench.queries("en-masc", &latent, &plain.clone().cycle().take(words).collect::<Vec<_>>());
        bench.queries("en-masc, unknown words", &latent, &vec!["zorbing"; words]);
    }
    bench.sampling("en-masc", &latent)?;
    anyhow::ensure!(bench.faults.is_empty(), "planned too low: {}", bench.faults.join("; "));
    Ok(())
}
