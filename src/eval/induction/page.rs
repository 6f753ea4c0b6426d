//! One HTML page on what an induced grammar has learned.

use super::{Unlabelled, comparable, plots, symbols, vectors};
use crate::doc::{Card, Sentence};
use crate::eval::Mismatch;
use crate::format::svg::escape;

const STYLE: &str = "body{font:15px/1.4 system-ui,sans-serif;margin:2em auto;max-width:62em;padding:0 1em}table{border-collapse:collapse;margin:1em 0}\
    td,th{padding:.15em .6em;text-align:right;vertical-align:top}tr>:first-child,.words td{text-align:left}tr{border-bottom:1px solid #ddd}\
    .heat{font-size:11px}.heat td,.heat th{padding:0 .4em}";

fn lines(texts: &[&str]) -> String {
    texts.iter().map(|text| escape(text)).collect::<Vec<_>>().join("<br>")
}

fn measures(report: &Unlabelled) -> String {
    let mut html =
        "<table><tr><th>Sentence-level, by words<th>≤ 10<th>≤ 20<th>≤ 30<th>≤ 40<th>All<th>Corpus-level"
            .to_owned();
    for row in &report.rows {
        html += &format!("<tr><th>{}", row.name);
        html.extend(
            row.sentence_f1.iter().chain([&row.corpus_f1]).map(|share| format!("<td>{:.1}", 100.0 * share)),
        );
    }
    html += "</table><table>";
    html.extend(
        report.other_figures().map(|(name, figure)| format!("<tr><th>{}<td>{figure:.1}", escape(&name))),
    );
    html + "</table>"
}

impl Unlabelled {
    /// All but the rows of F1, with shares in percent.
    pub fn other_figures(&self) -> impl Iterator<Item = (String, f64)> {
        let recall =
            self.label_recall.iter().map(|(label, share)| (format!("Recall of {label}"), 100.0 * share));
        let others = [
            ("Self F1", self.self_f1.map(|share| 100.0 * share)),
            ("Many-to-one tags", Some(100.0 * self.many_to_one)),
            ("Perplexity", self.perplexity),
        ];
        recall.chain(others.into_iter().filter_map(|(name, figure)| Some((name.into(), figure?))))
    }
}

pub fn page(
    name: &str,
    card: &Card,
    gold: &[Sentence],
    system: &[Sentence],
    report: &Unlabelled,
) -> Result<String, Mismatch> {
    let system = comparable(gold, system)?;
    let gold = comparable(gold, gold)?;
    let name = escape(name);
    let vectors = vectors::of_sentences(&system);
    let vector = match system.iter().all(|tree| tree.latent().is_some()) {
        true => "A sentence's vector is the mean of its latent vector.",
        false => "This grammar has no latent vector, so a sentence's vector counts the symbols in its tree.",
    };
    let neighbours = vectors::neighbours(&system, &vectors)
        .into_iter()
        .map(|(own, nearest)| format!("<tr><td>{}<td>{}", escape(own), lines(&nearest)));
    let subtrees = vectors::subtrees(&system, &vectors).into_iter().map(|(shape, [low, high])| {
        format!("<tr><td><code>{}</code><td>{}<td>{}", escape(&shape), lines(&low), lines(&high))
    });
    let sections = [
        ("Unlabelled F1", "In percent, without punctuation or sentences of one word.", measures(report)),
        (
            "Training",
            "Held-out loss in nats for a word, with any bias of the spans. Each seed keeps its lowest.",
            if card.curves.is_empty() {
                "<p>The model has no curves.".into()
            } else {
                plots::curves(&card.curves)
            },
        ),
        (
            "Preterminals and gold tags",
            "Each symbol's share of all words, and the percentage of its own that have each tag.",
            plots::heat_map(&symbols::of_words(&gold, &system)),
        ),
        (
            "Nonterminals and gold labels",
            "Likewise for spans. All but the column <i>none</i> is a symbol's precision.",
            plots::heat_map(&symbols::of_phrases(&gold, &system)),
        ),
        (
            "Nearest sentences",
            vector,
            format!(
                "<table class=words><tr><td><b>Sentence</b><td><b>Nearest by cosine</b>{}</table>",
                neighbours.collect::<String>()
            ),
        ),
        (
            "Subtrees",
            "Phrases with the same subtree, at the two ends of the first principal component of their sentences' vectors.",
            format!("<table class=words>{}</table>", subtrees.collect::<String>()),
        ),
    ];
    let body: String = sections
        .iter()
        .map(|(title, about, html)| format!("<h2>{title}</h2><p>{about}</p>{html}\n"))
        .collect();
    Ok(format!(
        "<!doctype html><html lang=en><meta charset=utf-8><title>{name}</title><style>{STYLE}</style><h1>{name}</h1>\n{body}"
    ))
}
