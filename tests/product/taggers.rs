//! The HMM and the CRF.

use serde_json::json;

use crate::support::{Server, column, list, number, output, shipped_models};

#[cfg(feature = "train")]
#[test]
fn each_learns_tags_and_entities_with_or_without_a_segmenter() {
    use crate::training::{f1, train_tiny};

    for settings in [
        "kind = 'hmm'",
        "kind = 'crf'\nown_segmenter = false\ncrf.schedule = { batch_words = 40, learning_rate = 0.1 }",
    ] {
        let folder = train_tiny(
            settings,
            "{ conllu = 'tiny.conllu', repeat = 10 }, { entities = 'tiny.iob', repeat = 10 }",
        );
        for (gold, metric) in [("tiny.conllu", "UPOS"), ("tiny.conllu", "XPOS"), ("tiny.iob", "Entities")] {
            assert!(f1(folder.path(), gold, metric) > 0.9, "{metric} with {settings}");
        }
    }
}

#[test]
fn both_tag_unknown_words_and_say_how_sure_they_are() {
    let server = Server::start(&["--models", &shipped_models()]);
    for model in ["en-hmm", "en-crf"] {
        let request = json!({"model": model, "text": "She glorped the wugs in London.", "confidence": true});
        let sentence = &server.post("/v1/tag", request).sentences()[0];
        assert_eq!(
            column(&sentence["words"], "upos"),
            ["PRON", "VERB", "DET", "NOUN", "ADP", "PROPN", "PUNCT"]
        );
        assert_eq!(column(&sentence["entities"], "text"), ["London"]);
        let sureness = |word: usize| number(&sentence["words"][word]["upos_prob"]);
        assert!(0.5 < sureness(3) && sureness(3) < sureness(2) && sureness(2) <= 1.0, "{sentence}");
        server.post("/v1/parse/dependency", json!({"model": model, "text": "Go."})).assert_problem(
            422,
            "missing_layer",
            "`dependency`",
        );
    }
}

#[test]
fn a_kept_tag_settles_its_word() {
    let given = "1\tWe\t_\tPRON\t_\t_\t_\t_\t_\t_\n2\twork\t_\tNOUN\t_\t_\t_\t_\t_\t_\n";
    let models = shipped_models();
    let arguments =
        ["parse", "--models", &models, "--model", "en-hmm", "--input", "conllu", "--format", "conllu"];
    assert!(output(&arguments, given).contains("work\t_\tVERB\tVB"));
    assert!(output(&[&arguments[..], &["--keep", "upos"]].concat(), given).contains("work\t_\tNOUN\tNN"));
}

#[test]
fn only_the_generative_one_scores_sentences() {
    let server = Server::start(&["--models", &shipped_models()]);
    let score = |model| {
        server.post("/v1/score", json!({"model": model, "text": "The dog barked.\n\nThe barked dog the"}))
    };
    let sentences = score("en-hmm").sentences();
    assert!(number(&sentences[0]["log_prob"]) > number(&sentences[1]["log_prob"]) + 3.0);
    let surprisals: Vec<f64> =
        list(&sentences[0]["words"]).iter().map(|word| number(&word["surprisal"])).collect();
    assert!(surprisals.iter().all(|&surprisal| surprisal > 0.0) && surprisals[2] > surprisals[0]);
    score("en-crf").assert_problem(422, "invalid_input", "no probabilities of sentences");
}
