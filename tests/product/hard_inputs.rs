//! Kinds of text that have broken other parsers.

use serde_json::{Value, json};
use treeline::{Document, check_tree, is_projective};

use crate::support::{PLAIN, Server, column, list, shipped_models};

fn heads(sentence: &Value) -> Vec<usize> {
    column(&sentence["words"], "head").iter().map(|head| head.parse().unwrap()).collect()
}

/// Checks all that holds for any text, and returns the sentences.
fn analysed(server: &Server, text: &str, mode: &str) -> Value {
    let sentences = server.analyze(json!({"text": text, "sentences": mode}));
    let characters: Vec<char> = text.chars().collect();
    let range =
        |item: &Value| item["start"].as_u64().unwrap() as usize..item["end"].as_u64().unwrap() as usize;
    let mut covered = vec![0; characters.len()];
    for sentence in list(&sentences) {
        for item in
            list(&sentence["words"]).iter().chain(list(&sentence["multiword_tokens"])).chain([sentence])
        {
            assert_eq!(item["text"], characters[range(item)].iter().collect::<String>());
        }
        list(&sentence["words"]).iter().flat_map(range).for_each(|at| covered[at] += 1);
        let heads = heads(sentence);
        let relations = column(&sentence["words"], "deprel");
        check_tree(&heads).unwrap();
        assert!(heads.iter().zip(&relations).all(|(&head, relation)| (head == 0) == (relation == "root")));
        let subjects: Vec<_> =
            heads.iter().zip(&relations).filter(|(_, relation)| *relation == "nsubj").collect();
        assert_eq!(subjects.iter().collect::<std::collections::HashSet<_>>().len(), subjects.len());
        let tree =
            Document::from_brackets(sentence["brackets"].as_str().unwrap()).unwrap().sentences.remove(0);
        assert!(tree.words.iter().map(|word| word.form.as_str()).eq(column(&sentence["words"], "text")));
        assert_eq!(tree.constituents.unwrap().len(), list(&sentence["constituents"]).len());
    }
    assert!(
        covered
            .iter()
            .zip(&characters)
            .all(|(&count, character)| count == usize::from(!character.is_whitespace()))
    );
    sentences
}

#[test]
fn words_are_the_callers_own() {
    let server = Server::start(&[]);
    for (text, words) in [
        ("The kettle\r\n  boiled\tdry.\r\n\r\n", "The kettle boiled dry ."),
        ("The smørrebrød's crust wasn't fresh.", "The smørrebrød 's crust was n't fresh ."),
        ("I don’t know.", "I do n’t know ."),
        ("The ferry (an old one) left.", "The ferry ( an old one ) left ."),
        ("See https://example.org/a-b?c=1 today.", "See https://example.org/a-b?c=1 today ."),
    ] {
        assert_eq!(column(&analysed(&server, text, "auto")[0]["words"], "text").join(" "), words);
    }
    for text in [
        "The gate\u{7} is\u{b}shut.",
        "Add 3 3/4\u{a0}cups of oats.",
        "\u{feff}a\u{1}b \u{200b} e\u{301} 東京 \\",
        ".",
    ] {
        analysed(&server, text, "auto");
    }
    let tree = &analysed(&server, "The ferry (an old one) left.", "auto")[0]["brackets"];
    assert!(tree.as_str().unwrap().contains("(-LRB- -LRB-)"));
}

#[test]
fn offsets_are_in_the_chosen_unit() {
    let server = Server::start(&[]);
    for (unit, start) in [("codepoint", 2), ("utf16", 3), ("utf8", 5)] {
        let sentences = server.analyze(json!({"text": "🦊 ran home.\n\n🦊 ran home.", "offsets": unit}));
        assert_eq!(
            [&sentences[0]["words"][1]["start"], &sentences[0]["words"][1]["end"]],
            [start, start + 3]
        );
        assert_eq!(sentences[1]["words"][1]["start"], 2 * start + 11);
    }
}

#[test]
fn a_plain_body_is_not_url_decoded() {
    let text = "Rent rose 7% and 2+2 is still %41.";
    assert_eq!(Server::start(&[]).send("POST", "/v1/tokenize", &[PLAIN], text).sentences()[0]["text"], text);
}

#[test]
fn empty_text_has_no_sentences() {
    let reply = Server::start(&[]).post("/v1/analyze", json!({"texts": ["Go.", "", " \n ", "Stop."]})).ok();
    let texts: Vec<_> =
        list(&reply["documents"]).iter().map(|document| column(&document["sentences"], "text")).collect();
    assert_eq!(texts, [vec!["Go."], vec![], vec![], vec!["Stop."]]);
}

#[test]
fn unbroken_and_endless_text_loses_no_word() {
    let server = Server::start(&[]);
    analysed(&server, &"v7.".repeat(2000), "auto");
    analysed(&server, &"z".repeat(50_000), "auto");
    let pieces = analysed(&server, &"and the river ran on past the mill ".repeat(3000), "auto");
    assert!(list(&pieces).iter().all(|piece| list(&piece["words"]).len() <= 1000));
}

#[test]
fn a_long_sentence_is_parsed_whole_or_refused_alone() {
    let server = Server::start(&[]);
    let packing = format!("We packed {}and a map. {}", "a rope, ".repeat(250), "Rain fell. ".repeat(60));
    assert_eq!(list(&analysed(&server, &packing, "auto")[0]["words"]).len(), 756);
    let words = |count: usize| vec!["rope"; count];
    let sentences = server.analyze(json!({"tokens": [words(2001), words(2000)], "projective": true}));
    assert_eq!(sentences[0]["error"]["code"], "sentence_too_long");
    assert_eq!(list(&sentences[0]["words"]).len(), 2001);
    assert!(check_tree(&heads(&sentences[1])).is_ok() && is_projective(&heads(&sentences[1])));
}

#[test]
fn one_sentence_in_gives_one_tree_out() {
    let server = Server::start(&[]);
    for text in [
        "the bell rang we all stood up Room Nine Second Floor",
        "The baker the village council fined last spring closed the shop.",
        "They moored at Pt . Clear before dusk .\n\nThen they slept.",
    ] {
        assert_eq!(list(&analysed(&server, text, "single")).len(), 1);
    }
}

#[test]
fn sentences_end_where_a_reader_would_end_them() {
    let server = Server::start(&[]);
    for (text, count) in [
        ("Snow fell. The long road to the harbour was closed all week. We stayed in.", 3),
        ("Is the pool open? No. Staff are cleaning it.", 3),
        ("Take bus No. 12 to the pier.", 1),
        ("Use the whse. Gate B is nearer.", 2),
        ("A heading\n\nand a line\nthat is wrapped", 2),
    ] {
        assert_eq!(list(&analysed(&server, text, "auto")).len(), count, "{text}");
    }
    let declared = server.analyze(json!({"text": "Send it to whse. B by noon.", "abbreviations": ["whse."]}));
    assert_eq!((list(&declared).len(), &declared[0]["words"][3]["text"]), (1, &json!("whse.")));

    let tokens = ["The", "oven", "is", "hot", ".", "Put", "the", "bread", "in", "."];
    let found = server.analyze(json!({"tokens": [tokens], "sentences": "auto"}));
    assert_eq!(
        [column(&found[0]["words"], "text"), column(&found[1]["words"], "text")],
        [&tokens[..5], &tokens[5..]]
    );
}

/// Each case has `|` where a sentence ends, in place of a space or before a line break.
fn assert_sentences(server: &Server, model: &str, cases: &[&str]) {
    let space = if matches!(model, "ja" | "zh") { "" } else { " " };
    for case in cases {
        let text = case.replace("|\n", "\n").replace('|', space);
        let sentences = server.analyze(json!({"text": text, "model": model, "layers": ["tokens"]}));
        assert_eq!(column(&sentences, "text"), case.split('|').map(str::trim).collect::<Vec<_>>());
    }
}

fn words(server: &Server, model: &str, text: &str) -> Vec<String> {
    let sentences = server.analyze(json!({"text": text, "model": model, "layers": ["tokens"]}));
    list(&sentences).iter().flat_map(|sentence| column(&sentence["words"], "text")).collect()
}

#[test]
fn line_breaks_end_headings_items_and_rows_but_not_wrapped_prose() {
    let server = Server::start(&["--models", &shipped_models()]);
    let cases = [
        "Hi Sam,|\nThanks for the file.|\nBest regards,|\nAnna Lind|\nHead of Sales|\nanna@example.com",
        "Shopping list|\neggs|\nmilk|\nbrown bread",
        "Name   Age|\nAnna   31|\nBen    45",
        "Title|\n=====|\nSome text here.",
        "1. Wash the rice and leave it to\n   drain|\n2. Boil the water|\n• serve",
        "Quarterly Results|\nSales rose in the north and fell in the south, where the weather\nwas bad.|Costs held.",
        "The talk was given by Satya\nNadella in Seattle.",
        "The old bridge over the river was rebuilt after the floods of\n1999.|Since then it has stood firm.",
    ];
    assert_sentences(&server, "en", &cases);
    assert_sentences(&server, "fr", &["Introduction|\nLe pont est fermé."]);
    assert_sentences(&server, "ja", &["買い物リスト|\n卵を買う|\n牛乳を買う"]);
}

#[test]
fn marks_and_abbreviations_end_sentences_as_the_language_has_it() {
    let server = Server::start(&["--models", &shipped_models()]);
    let english = [
        "She moved to Birch Ave.|Nobody followed her.",
        "The firm is now Tolson Inc.|Staff were told on Friday.",
        "It starts at 9 a.m. Monday in the hall.",
        "He works for the U.S. Navy in Maine.",
        "He grew up in the U.S.|Winters were cold there.",
        "The book is by J. R. Hartley and sells well.",
        "We lay in the sun.|Gulls circled above.",
        "Ask Prof. Lind about Fig. 3 today.",
        "\"Where is it?\" Captain Hale demanded.",
        "\"Help!\"|Anna ran to the door.",
        "If the list is empty, this call will return None and stop the loop.",
    ];
    assert_sentences(&server, "en", &english);
    assert_sentences(&server, "fr", &["Voir p. 12 et fig. 3.", "Il a dit : « Bonjour. »|Puis il est parti."]);
    assert_sentences(&server, "pt", &["O Dr. Silva mora na Av. Paulista."]);
    assert_sentences(&server, "ja", &["「おはよう。」と彼は言った。", "えっ？|本当？|すごい！"]);
    assert_sentences(&server, "zh", &["真的吗？|太好了！", "他写了《你是谁？》这首歌。"]);
}

#[test]
fn addresses_dates_and_emoji_are_one_token_in_every_language() {
    let server = Server::start(&["--models", &shipped_models()]);
    let tokens = "https://a-b.example/c_(d)?e=1 a-b.example.org jo.a-b@example.com ~/a-b/c.rs 1.2.0-rc.1 2031-11-05 👩‍🚀";
    let frames = [
        ("en", "See (", "), please."),
        ("fr", "Voir ", "."),
        ("ja", "これは", "です。"),
        ("zh", "请看", "，谢谢。"),
    ];
    for (model, before, after) in frames {
        for token in tokens.split(' ') {
            let words = words(&server, model, &[before, token, after].concat());
            assert!(words.iter().any(|word| word == token), "{words:?}");
        }
    }
}

#[test]
fn clitics_are_words() {
    let server = Server::start(&["--models", &shipped_models()]);
    for (model, text, expected) in [
        ("en", "He couldn't've known, and we’d’ve left.", "He could n't 've known , and we ’d ’ve left ."),
        ("pt", "Ela comprou-as e vende-se o guarda-chuva.", "Ela comprou as e vende se o guarda-chuva ."),
        ("fr", "Donne-le-moi, ce rendez-vous.", "Donne -le -moi , ce rendez-vous ."),
    ] {
        assert_eq!(words(&server, model, text).join(" "), expected);
    }
}

#[test]
fn a_sentence_gets_the_same_result_in_any_company() {
    let subjects =
        ["The keeper", "Nobody on the island", "Her brother's old friend", "Dr. Lind, who can't swim,"];
    let texts: Vec<String> = (0..600)
        .map(|index| format!("{} counted {index} {}boats.", subjects[index % 4], "small ".repeat(index % 7)))
        .collect();
    let [one, three] = ["1", "3"].map(|threads| Server::start(&["--threads", threads]));
    let together = three.post("/v1/analyze", json!({"texts": texts})).ok();
    assert_eq!(together, one.post("/v1/analyze", json!({"texts": texts})).ok());
    for (text, document) in texts.iter().zip(list(&together["documents"])).step_by(13) {
        assert_eq!(one.analyze(json!({"text": text})), document["sentences"]);
    }
}
