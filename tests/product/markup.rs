//! Markdown, HTML and the layout of plain text.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};
use treeline::Document;

use crate::support::{Server, column, failure, list, output, treeline};

const MARKDOWN: &str = "# The *Ré* notes\n\n**Micro**soft &amp; [Intel](https://example.org) sell `cargo run`. It\nworks.\n\n\
    ```\nhidden\n```\n\n- one item\n\n> A quote\n\n| Cell |\n|---|\n";
const HTML: &str = "<style>p { hidden: 1 }</style><h1>The <i>Ré</i> notes</h1><p><b>Micro</b>soft &amp; \
    <a href='x'>Intel</a> sell <code>cargo\nrun</code>. It\n\nworks.<script>hidden()</script><pre>hidden</pre>\
    <ul><li>one item</ul><blockquote><p>A quote</blockquote><!-- hidden --><table><tr><td>Cell</table>";

/// The words of each sentence as they were analysed, after checking that each `text` is its slice of the source.
fn analysed(source: &str, sentences: &Value) -> Vec<String> {
    let characters: Vec<char> = source.chars().collect();
    let norm = |item: &Value| {
        let [start, end] = ["start", "end"].map(|field| item[field].as_u64().unwrap() as usize);
        assert_eq!(item["text"], characters[start..end].iter().collect::<String>());
        item.get("norm").unwrap_or(&item["text"]).as_str().unwrap().to_owned()
    };
    let words = |sentence: &Value| {
        norm(sentence);
        list(&sentence["words"]).iter().map(norm).collect::<Vec<_>>().join("|")
    };
    list(sentences).iter().map(words).collect()
}

fn sentences_of(json_line: &str) -> Value {
    let reply: Value = serde_json::from_str(json_line).unwrap();
    reply.get("documents").map_or(&reply, |documents| &documents[0])["sentences"].clone()
}

#[test]
fn markup_gives_no_words_and_offsets_point_into_the_source() {
    let server = Server::start(&[]);
    let folder = tempfile::tempdir().unwrap();
    for (markup, ending, source) in [("markdown", "md", MARKDOWN), ("html", "HTML", HTML)] {
        let sentences = server.analyze(json!({"text": source, "markup": markup}));
        let words = [
            "The|Ré|notes",
            "Microsoft|&|Intel|sell|cargo run|.",
            "It|works|.",
            "one|item",
            "A|quote",
            "Cell",
        ];
        assert_eq!(analysed(source, &sentences), words);
        assert_eq!(
            column(&sentences, "block"),
            ["heading", "paragraph", "paragraph", "item", "quote", "cell"]
        );
        assert_eq!(column(&sentences, "paragraph"), ["0", "1", "1", "2", "3", "4"]);
        assert_eq!(sentences[1]["norm"], "Microsoft & Intel sell cargo run.");

        let media_type = format!("text/{markup}; charset=utf-8");
        assert_eq!(
            server.send("POST", "/v1/analyze", &[("content-type", &media_type)], source).sentences(),
            sentences
        );
        let file = folder.path().join(format!("page.{ending}"));
        std::fs::write(&file, source).unwrap();
        assert_eq!(sentences_of(&output(&["parse", file.to_str().unwrap()], "")), sentences);
        let written = output(&["parse", "--markup", markup, "--format", "conllu"], source);
        assert_eq!(
            Document::from_conllu(&written).unwrap().sentences[1].text,
            "Microsoft & Intel sell cargo run."
        );
    }
}

#[test]
fn inline_code_is_no_mark_and_a_forced_break_may_be_inside_a_sentence() {
    let server = Server::start(&[]);
    let text = "Use the `?` operator\\\nwith `if` here.\n\nAnna Lind\\\n12 Mill Road";
    let terms = json!([{"text": "if", "upos": "SCONJ"}]);
    let sentences = server.analyze(json!({"text": text, "markup": "markdown", "terms": terms}));
    assert_eq!(
        analysed(text, &sentences),
        ["Use|the|?|operator|with|if|here|.", "Anna|Lind", "12|Mill|Road"]
    );
    let tags = column(&sentences[0]["words"], "upos");
    assert!(tags[2] != "PUNCT" && tags[5] == "SCONJ", "{tags:?}");
}

#[test]
fn plain_text_is_mended_where_lines_divide_it() {
    let server = Server::start(&[]);
    let text =
        "Jo wrote:\r\n> The ﬁrm moved to Ger-\r\n> many with a well-\r\n> known name.\r\n>\r\n> It grew.";
    let sentences = server.analyze(json!({"text": text}));
    let words = ["Jo|wrote|:", "The|firm|moved|to|Germany|with|a|well|-|known|name|.", "It|grew|."];
    assert_eq!(analysed(text, &sentences), words);
    assert_eq!(column(&sentences, "paragraph"), ["0", "0", "1"]);
    assert!(sentences[0].get("block").is_none() && sentences[0].get("norm").is_none());
}

#[test]
fn options_say_where_sentences_may_end() {
    let server = Server::start(&[]);
    let text = "Notes\nThe boat left at dawn and sailed on towards the\nisland. It was calm.";
    let count = |field: &str, value: &str| list(&server.analyze(json!({"text": text, field: value}))).len();
    assert_eq!(
        [count("newlines", "auto"), count("newlines", "break"), count("sentences", "punctuated")],
        [3, 4, 2]
    );
    let wrapped = server.analyze(json!({"text": "We saw\n- a boat\n- a gull.", "newlines": "space"}));
    let unwrapped = server.analyze(json!({"text": "We saw - a boat - a gull."}));
    assert_eq!(column(&wrapped, "end"), column(&unwrapped, "end"));
    let lines = server.analyze(json!({"text": "One\nTwo\n\nThree", "sentences": "lines"}));
    assert_eq!(column(&lines, "paragraph"), ["0", "0", "1"]);
}

#[test]
fn deep_nesting_and_markup_on_tokens_are_refused() {
    let server = Server::start(&[]);
    for (markup, text) in [("html", "<div>".repeat(100_000)), ("markdown", "> ".repeat(100_000))] {
        server.post("/v1/analyze", json!({"text": text, "markup": markup})).assert_problem(
            422,
            "invalid_input",
            "512",
        );
        assert!(failure(&["parse", "--markup", markup], text).contains("512"));
    }
    let tokens = json!({"tokens": [["a"]], "markup": "html"});
    server.post("/v1/analyze", tokens).assert_problem(422, "invalid_input", "markup");
}

#[test]
fn a_long_page_is_streamed_with_the_same_result() {
    let server = Server::start(&[]);
    let code = "hidden\n\n".repeat(300);
    let markdown = format!("# Title\n\n```\n{code}```\n\n- An *item*\n\n  goes on.\n\n").repeat(250);
    let html = format!("<li><pre>{code}</pre>\n<p>An <i>item</i>\n\ngoes on.</p>\n").repeat(250);
    for (markup, source) in [("markdown", markdown), ("html", html)] {
        let whole = server.analyze(json!({"text": source, "markup": markup, "layers": ["tokens"]}));
        assert_eq!(
            sentences_of(&output(&["parse", "--markup", markup, "--layers", "tokens"], source)),
            whole
        );
    }
}

#[test]
fn a_block_is_answered_before_the_input_ends() {
    for (markup, block) in [("markdown", "Rex *barks*.\n\n"), ("html", "<body><p>Rex <i>barks</i>.</p>\n")] {
        let mut child = treeline(&["parse", "--markup", markup, "--format", "conllu"]).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(block.as_bytes()).unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "# text = Rex barks."));
        assert!(child.wait().unwrap().success());
    }
}
