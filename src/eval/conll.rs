//! The metrics of the CoNLL 2018 shared task.

use super::alignment::{Flat, align};
use super::{Mismatch, Report, Score};
use crate::doc::{Sentence, Word, check_tree};

#[rustfmt::skip]
const CONTENT_RELATIONS: &[&str] = &[
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep", "discourse",
    "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj", "nummod", "obj", "obl",
    "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
];
const FUNCTION_RELATIONS: &[&str] = &["aux", "case", "cc", "clf", "cop", "det", "mark"];
#[rustfmt::skip]
const UNIVERSAL_FEATURES: &[&str] = &[
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood", "NumType",
    "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice",
];

/// A treebank's text as a system gets it: the sentences joined by spaces, with a blank line at each paragraph.
pub fn raw_text(sentences: &[Sentence]) -> String {
    let mut text = String::new();
    for sentence in sentences {
        if !text.is_empty() {
            text.push_str(if sentence.starts_paragraph() { "\n\n" } else { " " });
        }
        text.push_str(&sentence.text);
    }
    text
}

fn relation(word: &Word) -> &str {
    word.deprel.as_deref().and_then(|relation| relation.split(':').next()).unwrap_or("_")
}

fn features(word: &Word) -> Vec<&str> {
    let all = word.feats.iter().flat_map(|feats| feats.split('|'));
    let universal =
        |feature: &&str| feature.split('=').next().is_some_and(|name| UNIVERSAL_FEATURES.contains(&name));
    let mut features: Vec<_> = all.filter(universal).collect();
    features.sort_unstable();
    features
}

/// Each word's dependents that are function words.
fn function_words(flat: &Flat) -> Vec<Vec<usize>> {
    let mut dependents = vec![Vec::new(); flat.words.len()];
    for (index, placed) in flat.words.iter().enumerate() {
        if let (Some(head @ 1..), true) =
            (placed.word.head, FUNCTION_RELATIONS.contains(&relation(placed.word)))
        {
            dependents[placed.first + head - 1].push(index);
        }
    }
    dependents
}

/// Scores some sentences of the gold file and the system's, which have the same text. `before` counts the earlier ones.
pub fn add(sides: [&[&Sentence]; 2], before: [usize; 2], report: &mut Report) -> Result<(), Mismatch> {
    for (side, name) in ["gold", "system"].into_iter().enumerate() {
        for (number, sentence) in (before[side] + 1..).zip(sides[side]) {
            let checked = sentence.heads().map_or(Ok(()), |heads| check_tree(&heads));
            checked.map_err(|fault| {
                Mismatch(format!("sentence {number} of the {name} file is no tree: {fault}"))
            })?;
        }
    }
    let [gold, system] = [0, 1].map(|side| Flat::new(sides[side], before[side]));
    let pairs = align(&gold, &system)?;
    let mut gold_of = vec![None; system.words.len()];
    pairs.iter().for_each(|&[g, s]| gold_of[s] = Some(g));
    let gold_function_words = function_words(&gold);
    let system_function_words = function_words(&system);

    type Agree<'a> = &'a dyn Fn(usize, usize) -> bool;
    let words = |g: usize, s: usize| (gold.words[g].word, system.words[s].word);
    let upos: Agree = &|g, s| words(g, s).0.upos == words(g, s).1.upos;
    let xpos: Agree = &|g, s| words(g, s).0.xpos == words(g, s).1.xpos;
    let feats: Agree = &|g, s| {
        words(g, s).0.feats == words(g, s).1.feats || features(words(g, s).0) == features(words(g, s).1)
    };
    let lemma: Agree = &|g, s| words(g, s).0.lemma.is_none() || words(g, s).0.lemma == words(g, s).1.lemma;
    let label: Agree = &|g, s| relation(words(g, s).0) == relation(words(g, s).1);
    let head: Agree = &|g, s| match (words(g, s).0.head, words(g, s).1.head) {
        (Some(0), Some(0)) => true,
        (Some(a @ 1..), Some(b @ 1..)) => {
            gold_of[system.words[s].first + b - 1] == Some(gold.words[g].first + a - 1)
        }
        _ => false,
    };
    let attached: Agree = &|g, s| {
        let gold = &gold_function_words[g];
        let system = &system_function_words[s];
        let same =
            |(&g, &s): (&usize, &usize)| gold_of[s] == Some(g) && label(g, s) && upos(g, s) && feats(g, s);
        gold.len() == system.len() && gold.iter().zip(system).all(same)
    };

    let score = |content_only: bool, tests: &[Agree]| {
        let counts = |word: &Word| !content_only || CONTENT_RELATIONS.contains(&relation(word));
        let total = |flat: &Flat| flat.words.iter().filter(|placed| counts(placed.word)).count();
        let right =
            |&&[g, s]: &&[usize; 2]| counts(gold.words[g].word) && tests.iter().all(|test| test(g, s));
        Score { gold: total(&gold), system: total(&system), correct: pairs.iter().filter(right).count() }
    };
    // A sentence is right if the system has the same sentence, the same words, and a right answer for each.
    let whole_sentences = |test: Agree| {
        let runs = pairs.chunk_by(|a, b| {
            gold.words[a[0]].first == gold.words[b[0]].first
                && system.words[a[1]].first == system.words[b[1]].first
        });
        let complete = |run: &&[[usize; 2]]| {
            gold.words[run[0][0]].words == run.len() && system.words[run[0][1]].words == run.len()
        };
        let correct = runs.filter(complete).filter(|run| run.iter().all(|&[g, s]| test(g, s))).count();
        Score { gold: gold.sentences.len(), system: system.sentences.len(), correct }
    };
    type Label = fn(&Word) -> &str;
    let labelled: [(&str, Label, Agree); 3] = [
        ("UPOS", |word| word.upos.as_deref().unwrap_or("_"), upos),
        ("XPOS", |word| word.xpos.as_deref().unwrap_or("_"), xpos),
        ("LAS", relation, &|g, s| head(g, s) && label(g, s)),
    ];
    for (metric, label, test) in labelled {
        gold.words.iter().for_each(|placed| {
            report.break_down(metric, label(placed.word), placed.words, Score { gold: 1, ..Score::default() })
        });
        for (s, placed) in system.words.iter().enumerate() {
            let (words, correct) =
                gold_of[s].map_or((placed.words, 0), |g| (gold.words[g].words, test(g, s).into()));
            report.break_down(metric, label(placed.word), words, Score { gold: 0, system: 1, correct });
        }
    }
    let metrics = [
        ("Tokens", Score::of_sets(&gold.tokens, &system.tokens)),
        ("Sentences", Score::of_sets(&gold.sentences, &system.sentences)),
        ("Words", score(false, &[])),
        ("UPOS", score(false, &[upos])),
        ("XPOS", score(false, &[xpos])),
        ("UFeats", score(false, &[feats])),
        ("AllTags", score(false, &[upos, xpos, feats])),
        ("Lemmas", score(false, &[lemma])),
        ("UAS", score(false, &[head])),
        ("LAS", score(false, &[head, label])),
        ("CLAS", score(true, &[head, label])),
        ("MLAS", score(true, &[head, label, upos, feats, attached])),
        ("BLEX", score(true, &[head, label, lemma])),
        ("UPOSExact", whole_sentences(upos)),
        ("XPOSExact", whole_sentences(xpos)),
        ("LASExact", whole_sentences(labelled[2].2)),
    ];
    metrics.into_iter().for_each(|(metric, score)| report.add(metric, score));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::score_conll;

    /// Rows are `id form head relation`, parted by commas.
    fn file(rows: &str) -> Vec<Sentence> {
        let line = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
            [id, form, head, relation] => format!("{id}\t{form}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n"),
            _ => "\n".to_owned(),
        };
        crate::format::conllu::read(rows.split(',').map(line).collect::<String>().as_bytes()).unwrap()
    }

    #[test]
    fn aligns_different_segmentations() {
        let gold =
            file("1 I 4 nsubj, 2-3 don't _ _, 2 do 4 aux, 3 n't 4 advmod, 4 know 0 root,, 1 Bye 0 root");
        let system =
            file("1 I 4 nsubj:pass, 2 do 4 cop, 3 n't 2 advmod, 4 know 0 root, 5 B 4 dep, 6 ye 4 dep");
        let metrics = score_conll(&gold, &system).unwrap().metrics;
        let counts =
            |name| metrics.iter().find(|metric| metric.0 == name).map(|(_, s)| [s.gold, s.system, s.correct]);
        assert_eq!(counts("Tokens"), Some([4, 6, 2]));
        assert_eq!(counts("Sentences"), Some([2, 1, 0]));
        assert_eq!(counts("Words"), Some([5, 6, 4]));
        assert_eq!(counts("UAS"), Some([5, 6, 3]));
        assert_eq!(counts("LAS"), Some([5, 6, 2]));
        assert_eq!(counts("CLAS"), Some([4, 5, 2]));
    }

    #[test]
    fn refuses_other_text_and_broken_trees() {
        let error =
            |system| score_conll(&file("1 a 0 root, 2 b 1 dep"), &file(system)).unwrap_err().to_string();
        assert!(error("1 a 0 root, 2 c 1 dep").contains("has `b` in sentence 1"));
        assert!(error("1 a 0 root, 2 b 0 root").contains("sentence 1 of the system file"));
    }
}
