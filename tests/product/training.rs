//! `treeline train`, on a corpus small enough to learn by heart.

use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::Value;

use crate::support::{Server, column, failure, fixture, number, output, run, treeline};

const SMALL: &str = "language = 'en'
    segmenter.encoder = { width = 32, blocks = 1 }
    segmenter.schedule = { epochs = 30, batch_words = 60 }
    parser.head_width = 32
    parser.encoder = { width = 32, blocks = 1, hidden = 32, heads = 2 }
    parser.schedule = { epochs = 30, batch_words = 40, learning_rate = 0.01 }
";

/// The arguments that train `folder/tiny.model` on these corpora.
pub fn arguments(folder: &Path, corpora: &str) -> Vec<String> {
    let path = |name: &str| folder.join(name).display().to_string();
    std::fs::write(path("tiny.toml"), format!("{SMALL}train = [{corpora}]")).unwrap();
    [
        "train",
        &path("tiny.toml"),
        "--data",
        &fixture(""),
        "--checkpoints",
        &path("checkpoints"),
        "--threads",
        "2",
    ]
    .map(String::from)
    .into()
}

pub fn with_settings(folder: &Path, corpora: &str, settings: &str) -> Vec<String> {
    let arguments = arguments(folder, corpora);
    let recipe = folder.join("tiny.toml");
    std::fs::write(&recipe, std::fs::read_to_string(&recipe).unwrap() + "\n" + settings).unwrap();
    arguments
}

/// A folder with `tiny.model`.
pub fn train_tiny(settings: &str, corpora: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    output(&borrowed(&with_settings(folder.path(), corpora, settings)), "");
    folder
}

pub fn borrowed(arguments: &[String]) -> Vec<&str> {
    arguments.iter().map(String::as_str).collect()
}

/// Of `folder/tiny.model` on a fixture.
pub fn f1(folder: &Path, gold: &str, metric: &str) -> f64 {
    let scores = output(
        &["eval", "--json", &fixture(gold), "--models", folder.to_str().unwrap(), "--model", "tiny"],
        "",
    );
    number(&serde_json::from_str::<Value>(&scores).unwrap()["metrics"][metric]["f1"])
}

#[test]
fn each_corpus_teaches_the_layers_it_has() {
    let folder = tempfile::tempdir().unwrap();
    let models = folder.path().to_str().unwrap();
    output(
        &borrowed(&arguments(
            folder.path(),
            "{ conllu = 'tiny.conllu', repeat = 10 }, { trees = 'tiny.ptb', repeat = 10 }",
        )),
        "",
    );
    for (gold, metrics) in [
        ("tiny.conllu", &["Sentences", "Words", "AllTags", "Lemmas", "LAS"][..]),
        ("tiny.ptb", &["Brackets"]),
    ] {
        metrics.iter().for_each(|&metric| assert_eq!(f1(folder.path(), gold, metric), 1.0, "{metric}"));
    }
    output(&borrowed(&arguments(folder.path(), "{ trees = 'tiny.ptb' }")), "");
    let parse = ["parse", "--models", models, "--model", "tiny", "--layers"];
    assert!(output(&[&parse[..], &["constituency"]].concat(), "A cat barks").contains("(ROOT "));
    assert!(failure(&[&parse[..], &["dependency"]].concat(), "").contains("no `dependency` layer"));
}

#[test]
fn a_stopped_run_resumes_to_the_same_model() {
    let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let [whole, stopped, reseeded] = folders.each_ref().map(|folder| {
        arguments(folder.path(), "{ conllu = 'tiny.conllu', trees = 'tiny.ptb', repeat = 10 }")
    });
    let mut child = treeline(&borrowed(&stopped)).spawn().unwrap();
    assert!(
        BufReader::new(child.stderr.as_mut().unwrap())
            .lines()
            .any(|line| line.unwrap().starts_with("parser epoch 2/"))
    );
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(run(&borrowed(&stopped), "").errors.contains("parser: resuming after epoch"));
    output(&borrowed(&whole), "");
    output(&[borrowed(&reseeded), vec!["--seed", "2"]].concat(), "");
    let [whole, stopped, reseeded] =
        folders.map(|folder| std::fs::read(folder.path().join("tiny.model")).unwrap());
    assert!(whole == stopped && whole != reseeded);
}

#[test]
fn a_treebank_gives_a_grammar_that_parses_it() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = folder.path().join("tiny.toml");
    let grammars = folder.path().to_str().unwrap();
    for settings in ["", "parent = true, horizontal = 1, splits = true", "latent_rounds = 3"] {
        std::fs::write(
            &recipe,
            format!("language = 'en'\ntrain = [{{ trees = 'tiny.ptb' }}]\ngrammar = {{ {settings} }}"),
        )
        .unwrap();
        output(&["train", recipe.to_str().unwrap(), "--data", &fixture("")], "");
        let scores =
            output(&["eval", "--json", &fixture("tiny.ptb"), "--grammars", grammars, "--model", "tiny"], "");
        assert_eq!(
            serde_json::from_str::<Value>(&scores).unwrap()["metrics"]["Brackets"]["f1"],
            1.0,
            "{settings}"
        );
        assert!(
            output(&["parse", "--grammars", grammars, "--model", "tiny"], "The owl barks.")
                .contains("(NP (DT The) (NN owl))")
        );
    }
}

#[test]
fn em_raises_the_likelihood_of_plain_sentences() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("start.cfg"), "S -> A | B\nA -> 'a' | 'b'\nB -> 'a' 'a' | 'a'").unwrap();
    std::fs::write(path("words.txt"), "a\r\n\r\nb\nb\na a\n").unwrap();
    std::fs::write(
        path("fitted.toml"),
        "language = 'xx'\ngrammar = { start = 'start.cfg', sentences = 'words.txt' }",
    )
    .unwrap();
    let report = run(&["train", path("fitted.toml").to_str().unwrap()], "").errors;
    let likelihoods: Vec<f64> = report
        .lines()
        .filter_map(|line| line.split_once("likelihood ")?.1.split_once(';')?.0.parse().ok())
        .collect();
    assert!(
        likelihoods.len() == 30 && likelihoods.is_sorted() && likelihoods[0] < likelihoods[29],
        "{report}"
    );
    // The best that any model can do is each sentence's share of the corpus.
    assert!((likelihoods[29] - (0.25f64 * 0.5 * 0.5 * 0.25).ln()).abs() < 1e-3);
    let fitted =
        ["parse", "--grammars", folder.path().to_str().unwrap(), "--model", "fitted", "--format", "brackets"];
    assert_eq!(output(&fitted, "b"), "(ROOT (S (A b)))\n");
}

#[test]
fn one_command_takes_a_treebanks_folder_to_a_served_model() {
    let folder = tempfile::tempdir().unwrap();
    assert!(failure(&["train", folder.path().to_str().unwrap()], "").contains("xx_name-ud-train.conllu"));
    let trees = std::fs::read_to_string(fixture("tiny.conllu")).unwrap() + "\n";
    std::fs::write(folder.path().join("xx_pets-ud-train.conllu"), trees.repeat(10)).unwrap();
    std::fs::write(folder.path().join("xx_pets-ud-test.conllu"), &trees).unwrap();
    let mut command = treeline(&["train", ".", "--serve"]);
    let server =
        Server::spawn(command.current_dir(&folder).env("TREELINE_PORT", "0"), |line| !line.starts_with('{'));
    let words =
        &server.analyze(serde_json::json!({"model": "xx_pets", "text": "The dog barks."}))[0]["words"];
    assert_eq!(column(words, "deprel"), ["det", "nsubj", "root", "punct"]);
    let card = server.card("xx_pets");
    assert!(
        card["language"] == "xx" && number(&card["scores"]["xx_pets-ud-test.conllu"]["LAS"]) > 90.0,
        "{card}"
    );
}

#[test]
fn a_stray_xpos_does_not_become_every_words_tag() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = folder.path().join("stray.conllu");
    let sentence = |xpos: &str| {
        format!("1\tDogs\t_\tNOUN\t{xpos}\t_\t2\tnsubj\t_\t_\n2\tbark\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n")
    };
    std::fs::write(&corpus, sentence("NNS") + &sentence("_").repeat(20)).unwrap();
    let corpus = format!("{{ conllu = '{}' }}", corpus.display());
    let log = run(&borrowed(&with_settings(folder.path(), &corpus, &format!("dev = [{corpus}]"))), "").errors;
    assert!(log.contains("have an XPOS, so it is ignored"), "{log}");
    assert!(log.lines().any(|line| line.starts_with("final") && line.contains("UPOS 100.00")), "{log}");
}
