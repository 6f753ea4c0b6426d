//! Times patterns on trees that are in memory. `benches/search.py` runs it beside the peers.
//!
//! Each line of standard input has a language, a file and a pattern, with tabs between them. For each it prints
//! words per second, the sentences with a match, and the nodes that match. The time includes indexing each tree.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

use treeline::internals::format::{brackets, conllu, read_file};
use treeline::internals::search::{Graph, Language, Pattern, Search};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The quickest pass counts, since another process may have had the core during the others.
const PASSES: usize = 15;

fn main() -> anyhow::Result<()> {
    let mut treebanks = HashMap::new();
    for line in std::io::stdin().lines() {
        let line = line?;
        let [language, file, pattern] = line.split('\t').collect::<Vec<_>>()[..] else {
            anyhow::bail!("run benches/search.py")
        };
        let language = if language == "tregex" { Language::Tregex } else { Language::Semgrex };
        if !treebanks.contains_key(file) {
            let read = if language == Language::Tregex { brackets::read } else { conllu::read };
            treebanks.insert(file.to_owned(), read_file(file.as_ref(), read)?);
        }
        let sentences = &treebanks[file];
        let search = Search::new(vec![Pattern::parse(language, pattern, Graph::Basic)?]);
        let mut counts = [0; 2];
        for sentence in sentences {
            let mut hits = search.find(sentence).map_err(|error| anyhow::anyhow!(error.detail))?;
            hits.dedup_by_key(|hit| hit.node);
            counts = [counts[0] + usize::from(!hits.is_empty()), counts[1] + hits.len()];
        }
        let pass = |_| {
            let started = Instant::now();
            sentences.iter().for_each(|sentence| drop(black_box(search.find(sentence))));
            started.elapsed().as_secs_f64()
        };
        let seconds = (0..PASSES).map(pass).fold(f64::INFINITY, f64::min);
        let words: usize = sentences.iter().map(|sentence| sentence.words.len()).sum();
        println!("{} {} {}", words as f64 / seconds, counts[0], counts[1]);
    }
    Ok(())
}
