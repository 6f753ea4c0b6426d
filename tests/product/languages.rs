//! Each document goes to the model of its language.

use serde_json::json;

use crate::support::{Server, column, list, shipped_models};

const ENGLISH: &str = "The ferry leaves at noon if the wind drops.";
const FRENCH: &str = "Le bac part à midi si le vent tombe.";
const POLISH: &str = "Prom odpływa w południe, jeśli wiatr ucichnie, i wraca wieczorem.";

#[test]
fn a_mixed_batch_keeps_its_order_and_answers_what_it_can() {
    let server = Server::start(&["--models", &shipped_models()]);
    let texts = [FRENCH, ENGLISH, "風がやめば船は正午に出ます。", POLISH, "x = 42; 👍", FRENCH];
    let documents = &server.post("/v1/analyze", json!({"texts": texts})).ok()["documents"];
    assert_eq!(column(documents, "language"), ["fr", "en", "ja", "pl", "en", "fr"]);
    let error = &documents[3]["error"];
    assert_eq!(error["code"], "unsupported_language");
    assert!(
        ["Polish", "train"].iter().all(|word| error["detail"].as_str().unwrap().contains(word)),
        "{error}"
    );
    for (document, text) in list(documents).iter().zip(texts).filter(|&(_, text)| text != POLISH) {
        assert_eq!(
            document["sentences"],
            server.analyze(json!({"model": document["language"], "text": text}))
        );
    }
}

#[test]
fn naming_a_model_or_a_language_turns_detection_off() {
    let server = Server::start(&["--models", &shipped_models()]);
    for (request, model) in [
        (json!({"model": "en", "text": POLISH}), "en"),
        (json!({"language": "fr", "text": ENGLISH}), "fr"),
        (json!({"language": "auto", "text": FRENCH}), "fr"),
    ] {
        assert_eq!(server.post("/v1/analyze", request).ok()["documents"][0]["model"], model);
    }
}
