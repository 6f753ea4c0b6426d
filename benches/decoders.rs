//! Times one decoder on scores from a file. `benches/algorithms.py` runs it beside the peers.
//!
//! Arguments: the decoder, the side of each square of scores, and a file of such squares as f64.
//! Prints sentences per second, and the mean result so that the peers' can be checked against it.

use std::hint::black_box;
use std::time::Instant;

use treeline::internals::decode::spans::Spans;
use treeline::internals::decode::trees::{self, Rules};
use treeline::internals::decode::{Scores, eisner};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [decoder, size, file] = &arguments[..] else { anyhow::bail!("run benches/algorithms.py") };
    let size: usize = size.parse()?;
    let values: Vec<f64> = bytemuck::pod_collect_to_vec(&std::fs::read(file)?);
    let square = |values: &[f64]| Scores::from_fn(size, |row, col| values[row * size + col]);
    let squares: Vec<Scores> = values.chunks_exact(size * size).map(square).collect();
    let decode: fn(&Scores) -> Option<f64> = match decoder.as_str() {
        "chu-liu-edmonds" => {
            |scores| Some(trees::score(scores, &trees::best(scores, Rules::one_root(false))?))
        }
        "eisner" => |scores| Some(trees::score(scores, &eisner(scores, true)?)),
        "cky" => |scores| Some(Spans::binary(scores.clone()).ranked(1).pop()?.0),
        _ => anyhow::bail!("there is no decoder `{decoder}`"),
    };
    let started = Instant::now();
    let mut done = 0.0;
    let mut total = 0.0;
    while started.elapsed().as_secs() < 1 {
        total += squares.iter().filter_map(|scores| decode(black_box(scores))).sum::<f64>();
        done += squares.len() as f64;
    }
    println!("{} {}", done / started.elapsed().as_secs_f64(), total / done);
    Ok(())
}
