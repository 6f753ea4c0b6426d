//! Split-merge EM. Each round splits every subcategory in two, fits the halves to the treebank, and merges
//! back the half of the splits that helped least.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::grammar::latent::{Entry, Graph, Insides, Level, MAX_SUBCATEGORIES, Vector, ZEROS, add_scaled};
use crate::grammar::{Grammar, Rule, Symbol};
use crate::train::config::GrammarConfig;
use crate::train::run::Random;
use crate::train::run::Run;

/// What breaks the symmetry between the halves of a split.
const NOISE: f32 = 0.03;
/// How far a subcategory's rules, and its words, are moved towards the mean over its symbol.
const SMOOTHING: [f32; 2] = [0.01, 0.1];
/// A combination of children that is expected less often than this is dropped.
const LEAST_COUNT: f32 = 2e-3;
/// The round whose grammar is kept, to prune for the last.
const PRUNING_ROUND: usize = 2;
/// A fixed number, so that the result does not depend on the threads.
const SHARES: usize = 4;

struct Learner<'a> {
    grammar: &'a Grammar,
    graphs: &'a [Graph],
    pool: &'a ThreadPool,
    /// For each rule, whether it is for a word that occurs once, and so teaches its class too.
    teaches_class: Vec<bool>,
}

fn children(rule: &Rule) -> [Option<usize>; 2] {
    [0, 1].map(|side| {
        if let Some(&Symbol::Nonterminal(child)) = rule.right.get(side) { Some(child as usize) } else { None }
    })
}

fn product(a: &Vector, b: &Vector) -> Vector {
    std::array::from_fn(|pool| a[pool] * b[pool])
}

pub fn learn(
    run: &Run,
    pool: &ThreadPool,
    grammar: &Grammar,
    graphs: &[Graph],
    config: &GrammarConfig,
) -> Vec<Level> {
    let (rules, mut uses) = (&grammar.rules.list, BTreeMap::<u32, usize>::new());
    let word = |rule: &Rule| if let [Symbol::Terminal(word)] = rule.right[..] { Some(word) } else { None };
    let used = graphs.iter().flat_map(|graph| &graph.edges).filter_map(|edge| word(&rules[edge.parts[0]?.0]));
    used.for_each(|word| *uses.entry(word).or_default() += 1);
    let teaches_class =
        rules.iter().map(|rule| word(rule).is_some_and(|word| uses.get(&word) == Some(&1))).collect();
    let learner = Learner { grammar, graphs, pool, teaches_class };
    let mut random = Random::seed_from_u64(run.config.seed);

    let whole = |rule: &Rule| {
        vec![Entry {
            children: [0; 2],
            weights: std::array::from_fn(|pool| if pool == 0 { rule.probability as f32 } else { 0.0 }),
        }]
    };
    let mut level = Level {
        sizes: vec![1; grammar.rules.nonterminals.list.len()],
        entries: rules.iter().map(whole).collect(),
    };
    let mut kept = Vec::new();
    for round in 1..=config.latent_rounds {
        let before = level.sizes.clone();
        level = learner.split(&level, &mut random);
        let steps = config.iterations + config.iterations.div_ceil(2);
        let mut log_likelihood = 0.0;
        for step in 1..=steps {
            let mut counts;
            (counts, log_likelihood) = learner.expect(&level);
            if step == config.iterations {
                counts = learner.merge(&level, counts, &before);
            }
            level = learner.maximise(counts);
            run.progress.advance(
                "grammar",
                ((round - 1) * steps + step) as f32 / (config.latent_rounds * steps) as f32,
            );
        }
        let subcategories = level.sizes.iter().map(|&size| usize::from(size)).sum::<usize>();
        let entries = level.entries.iter().flatten().count();
        run.progress.report(&format!("round {round}: {subcategories} subcategories, {entries} entries, log-likelihood {log_likelihood:.0}"));
        kept.extend((round == PRUNING_ROUND || round == config.latent_rounds).then(|| level.clone()));
    }
    kept
}

impl Learner<'_> {
    fn split(&self, level: &Level, random: &mut Random) -> Level {
        let splits = |symbol: usize| {
            symbol != self.grammar.rules.start as usize
                && 2 * usize::from(level.sizes[symbol]) <= MAX_SUBCATEGORIES
        };
        let ways = |symbol: Option<usize>| if symbol.is_some_and(splits) { 2 } else { 1 };
        let split_rule = |(rule, entries): (&Rule, &Vec<Entry>)| {
            let [left, right] = children(rule).map(ways);
            let parent = ways(Some(rule.left as usize));
            let mut split = Vec::new();
            for (entry, halves) in
                entries.iter().flat_map(|entry| (0..left * right).map(move |halves| (entry, halves)))
            {
                let weight = |pool| {
                    entry.weights[pool / usize::from(parent)] / f32::from(left * right)
                        * (1.0 + random.random_range(-NOISE..NOISE))
                };
                let children =
                    [entry.children[0] * left + halves / right, entry.children[1] * right + halves % right];
                split.push(Entry { children, weights: std::array::from_fn(weight) });
            }
            split
        };
        let entries = self.grammar.rules.list.iter().zip(&level.entries).map(split_rule).collect();
        Level {
            sizes: level.sizes.iter().enumerate().map(|(symbol, size)| size * ways(Some(symbol))).collect(),
            entries,
        }
    }

    /// Runs `visit` on each tree that has some probability, with a state for each share of the trees.
    fn over_trees<S: Send>(
        &self,
        level: &Level,
        start: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Graph, &Insides) + Sync,
    ) -> Vec<S> {
        let share = |graphs: &[Graph]| {
            let mut state = start();
            let insides = graphs
                .iter()
                .map(|graph| (graph, level.inside(graph)))
                .filter(|(_, insides)| insides.log_prob().is_finite());
            insides.for_each(|(graph, insides)| visit(&mut state, graph, &insides));
            state
        };
        self.pool.install(|| self.graphs.par_chunks(self.graphs.len().div_ceil(SHARES)).map(share).collect())
    }

    /// The expected counts, in the place of a level's weights, and the treebank's log-likelihood.
    fn expect(&self, level: &Level) -> (Level, f64) {
        let start =
            || (level.entries.iter().map(|entries| vec![ZEROS; entries.len()]).collect::<Vec<_>>(), 0.0);
        let shares = self.over_trees(level, start, |(counts, log_likelihood), graph, insides| {
            *log_likelihood += insides.log_prob();
            level.outside(
                graph,
                insides,
                #[inline(always)]
                |visit| {
                    let edge = &graph.edges[visit.edge];
                    let [left, right] = visit.below;
                    let Some((rule, _)) = edge.parts[0] else { return };
                    if edge.children[0].is_none() {
                        let posterior = product(visit.above, &level.word_weights(edge));
                        for (rule, _) in
                            edge.parts.iter().flatten().take(1 + usize::from(self.teaches_class[rule]))
                        {
                            add_scaled(&mut counts[*rule][0], &posterior, 1.0);
                        }
                        return;
                    }
                    for (count, entry) in counts[rule].iter_mut().zip(&level.entries[rule]) {
                        let [b, c] = entry.children.map(|child| usize::from(child) % MAX_SUBCATEGORIES);
                        add_scaled(count, &product(visit.above, &entry.weights), left[b] * right[c]);
                    }
                },
            );
        });
        let mut counts = level.clone();
        for (rule, entries) in counts.entries.iter_mut().enumerate() {
            for (index, entry) in entries.iter_mut().enumerate() {
                entry.weights = ZEROS;
                shares.iter().for_each(|share| add_scaled(&mut entry.weights, &share.0[rule][index], 1.0));
            }
        }
        (counts, shares.iter().map(|share| share.1).sum())
    }

    /// How often each subcategory occurs.
    fn totals(&self, counts: &Level) -> Vec<Vector> {
        let mut totals = vec![ZEROS; counts.sizes.len()];
        for (rule, entries) in self.grammar.rules.list.iter().zip(&counts.entries) {
            entries.iter().for_each(|entry| add_scaled(&mut totals[rule.left as usize], &entry.weights, 1.0));
        }
        totals
    }

    fn maximise(&self, mut level: Level) -> Level {
        let totals = self.totals(&level);
        for (rule, entries) in self.grammar.rules.list.iter().zip(&mut level.entries) {
            let size = usize::from(level.sizes[rule.left as usize]);
            let is_word = children(rule)[0].is_none();
            entries.retain(|entry| is_word || entry.weights.iter().sum::<f32>() > LEAST_COUNT);
            for entry in entries {
                let weights = &mut entry.weights[..size];
                weights
                    .iter_mut()
                    .zip(totals[rule.left as usize])
                    .for_each(|(weight, total)| *weight /= total.max(1e-9));
                let mean = weights.iter().sum::<f32>() / size as f32;
                let smoothing = SMOOTHING[usize::from(is_word)];
                // The class of all words may have no counts, and then keeps its first probability.
                let smoothed = |weight: f32| {
                    if mean > 0.0 { weight + smoothing * (mean - weight) } else { rule.probability as f32 }
                };
                weights.iter_mut().for_each(|weight| *weight = smoothed(*weight));
            }
        }
        level
    }

    /// For each symbol's pairs of subcategories, about how much log-likelihood merging them would lose.
    fn merging_losses(&self, level: &Level, totals: &[Vector]) -> Vec<[f64; MAX_SUBCATEGORIES / 2]> {
        let start = || vec![[0.0; MAX_SUBCATEGORIES / 2]; level.sizes.len()];
        let shares = self.over_trees(level, start, |losses, graph, insides| {
            for ((node, inside), outside) in
                graph.nodes.iter().zip(&insides.vectors).zip(level.outside(graph, insides, |_| ()))
            {
                let symbol = node.symbol as usize;
                let total = &totals[node.symbol as usize];
                for (pair, loss) in
                    losses[symbol].iter_mut().enumerate().take(usize::from(level.sizes[symbol]) / 2)
                {
                    let a = 2 * pair;
                    let b = 2 * pair + 1;
                    let merged = (total[a] * inside[a] + total[b] * inside[b])
                        / (total[a] + total[b]).max(1e-9)
                        * (outside[a] + outside[b]);
                    *loss -=
                        f64::from((1.0 - inside[a] * outside[a] - inside[b] * outside[b] + merged).max(1e-9))
                            .ln();
                }
            }
        });
        (0..level.sizes.len())
            .map(|symbol| std::array::from_fn(|pair| shares.iter().map(|share| share[symbol][pair]).sum()))
            .collect()
    }

    fn merge(&self, level: &Level, counts: Level, before: &[u8]) -> Level {
        let losses = self.merging_losses(level, &self.totals(&counts));
        let split = (0..before.len()).filter(|&symbol| level.sizes[symbol] > before[symbol]);
        let mut pairs: Vec<_> = split
            .flat_map(|symbol| (0..usize::from(before[symbol])).map(move |pair| (symbol, pair)))
            .collect();
        pairs.sort_by(|a, b| losses[a.0][a.1].total_cmp(&losses[b.0][b.1]));
        let mut renumbered: Vec<[u8; MAX_SUBCATEGORIES]> =
            vec![std::array::from_fn(|pool| pool as u8); before.len()];
        let mut sizes = counts.sizes;
        for &(symbol, pair) in &pairs[..pairs.len() / 2] {
            renumbered[symbol][2 * pair + 1..].iter_mut().for_each(|number| *number -= 1);
            sizes[symbol] -= 1;
        }
        let merge_rule = |(rule, entries): (&Rule, Vec<Entry>)| {
            let mut merged = BTreeMap::new();
            for entry in entries {
                let child = |side: usize| {
                    children(rule)[side]
                        .map_or(0, |symbol| renumbered[symbol][usize::from(entry.children[side])])
                };
                let weights = merged.entry([child(0), child(1)]).or_insert(ZEROS);
                renumbered[rule.left as usize]
                    .iter()
                    .zip(entry.weights)
                    .for_each(|(&number, count)| weights[usize::from(number)] += count);
            }
            merged.into_iter().map(|(children, weights)| Entry { children, weights }).collect()
        };
        Level { sizes, entries: self.grammar.rules.list.iter().zip(counts.entries).map(merge_rule).collect() }
    }
}
