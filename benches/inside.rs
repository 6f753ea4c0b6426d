//! Times the inside pass of a dense PCFG with its gradient. `benches/induction.py` runs it beside torch-struct.
//!
//! The argument is a file of f32 scores for 30 nonterminals, 60 preterminals and 320 words, which make 16 sentences
//! of 20. Prints sentences per second, and their mean log-probability.

use std::time::Instant;

use treeline::internals::grammar::dense::{Chart, Pcfg};
use treeline::internals::nn::Matrix;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let Some(file) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        anyhow::bail!("run benches/induction.py")
    };
    let values: Vec<f32> = bytemuck::pod_collect_to_vec(&std::fs::read(file)?);
    let mut rest = &values[..];
    let scores = [[1, 30], [30, 8100], [60, 320]].map(|[rows, cols]| {
        Matrix::from_slice(rows, cols, rest.split_off(..rows * cols).unwrap_or_default())
    });
    let words: Vec<u32> = (0..320).collect();
    let mut grads = scores.clone();
    let started = Instant::now();
    let mut done = 0.0;
    let mut total = 0.0;
    while started.elapsed().as_secs() < 2 {
        let pcfg = Pcfg::new(scores.clone());
        let mut counts = pcfg.no_counts();
        for sentence in words.chunks(20) {
            let chart = Chart::inside(&pcfg, sentence, None, true);
            chart.outside(Some(&mut counts));
            (done, total) = (done + 1.0, total + chart.log_total());
        }
        grads.iter_mut().enumerate().for_each(|(array, grad)| pcfg.grad(&counts, array, grad.data_mut()));
    }
    println!("{} {}", done / started.elapsed().as_secs_f64(), total / done);
    Ok(())
}
