//! UDPipe's and CoreNLP's protocols. `tests/clients` calls them through real clients too.

use serde_json::json;

use crate::support::{PLAIN, Reply, Server, column, list, shipped_models};

fn form(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

fn process(server: &Server, fields: &[(&str, &str)]) -> Reply {
    server.send(
        "POST",
        "/udpipe/process",
        &[("content-type", "application/x-www-form-urlencoded")],
        form(fields),
    )
}

fn result(reply: Reply) -> String {
    reply.ok()["result"].as_str().unwrap().to_owned()
}

#[test]
fn udpipe_runs_only_the_steps_asked_for() {
    let server = Server::start(&[]);
    let listed = server.get("/udpipe/models").ok();
    assert_eq!(
        [&listed["models"]["en"], &listed["default_model"]],
        [&json!(["tokenizer", "tagger", "parser"]), &json!("en")]
    );
    assert!(listed["models"].get("en-lm").is_none());
    let tokens = result(server.get("/udpipe/process?tokenizer&data=We+left."));
    assert!(
        tokens.starts_with(
            "# newdoc\n# newpar\n# sent_id = 1\n# text = We left.\n1\tWe\t_\t_\t_\t_\t_\t_\t_\t_\n"
        ),
        "{tokens}"
    );
    let parsed = result(process(&server, &[("data", &tokens.replace("We\t_", "We\tgiven")), ("parser", "")]));
    assert!(parsed.contains("1\tWe\tgiven\t_\t_\t_\t2\tnsubj"), "{parsed}");

    let part = |name: &str, value: &str| {
        format!(
            "--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\nContent-Transfer-Encoding: 8bit\r\n\r\n{value}\r\n"
        )
    };
    let body = [
        part("input", "conllu"),
        part("tokenizer", ""),
        part("tagger", ""),
        part("data", "We left."),
        "--b--\r\n".into(),
    ]
    .concat();
    let tagged = result(server.send(
        "POST",
        "/udpipe//process",
        &[("content-type", "multipart/form-data; boundary=\"b\"")],
        body,
    ));
    assert!(tagged.contains("2\tleft\tleave\tVERB\tVBD"), "{tagged}");
}

#[test]
fn udpipe_converts_between_its_formats() {
    let server = Server::start(&[]);
    let text = " 🦊 can't\tstay.\n\nGo.\n";
    let convert = |step: (&str, &str), data: &str, output: &str| {
        result(process(&server, &[step, ("data", data), ("output", output)]))
    };
    assert_eq!(convert(("tokenizer", ""), text, "plaintext"), text);
    let typeset = "The ﬁrst soft\u{ad}ware \u{200b} of Ger-\nmany\n\n> Go";
    assert_eq!(convert(("tokenizer", ""), typeset, "plaintext"), typeset);
    assert_eq!(convert(("tokenizer", ""), text, "horizontal=paragraphs"), "🦊 ca n't stay .\n\nGo .\n");
    assert!(
        convert(("tokenizer", "ranges"), text, "conllu")
            .contains("2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\tSpacesAfter=\\t|TokenRange=3:8")
    );
    assert_eq!(
        convert(("input", "horizontal"), "New\u{a0}York sleeps\r\n", "vertical"),
        "New York\nsleeps\n\n"
    );
    assert_eq!(
        convert(("input", "vertical"), "New York\tX\nsleeps\n\nGo", "horizontal"),
        "New\u{a0}York sleeps\nGo\n"
    );
    let epe = result(process(
        &server,
        &[("tokenizer", "ranges"), ("parser", ""), ("data", "We left"), ("output", "epe")],
    ));
    let root = json!({"id": 2, "form": "left", "start": 3, "end": 7, "top": true, "properties": {}, "edges": [{"label": "nsubj", "target": 1}]});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&epe).unwrap()["nodes"][1], root);
}

#[test]
fn udpipe_keeps_paragraphs() {
    let server = Server::start(&[]);
    for (step, data) in [
        (("input", "horizontal"), "\r\nA\r\nB\r\n \r\nC\r\n"),
        (("input", "vertical"), "A\n\nB\n\n\nC\n\n"),
        (("tokenizer", "presegmented"), "A\nB\n\n\nC"),
    ] {
        let convert = |output| result(process(&server, &[step, ("data", data), ("output", output)]));
        assert_eq!(convert("horizontal=paragraphs"), "A\nB\n\nC\n", "{step:?}");
        let conllu = convert("conllu");
        let comments: Vec<_> =
            conllu.lines().filter(|line| line.starts_with("# new") || line.starts_with("# text")).collect();
        assert_eq!(comments, ["# newdoc", "# newpar", "# text = A", "# text = B", "# newpar", "# text = C"]);
    }
}

#[test]
fn both_take_a_language_by_name() {
    let server = Server::start(&["--models", &shipped_models()]);
    for (name, model) in [
        ("english", "en"),
        ("eng", "en"),
        ("EN", "en"),
        ("default", "en"),
        ("english-ewt-ud-2.15", "en"),
        ("French", "fr"),
        ("pt_bosque", "pt"),
    ] {
        assert_eq!(process(&server, &[("data", ""), ("model", name)]).ok()["model"], model);
    }
    for (properties, text) in [
        ("{pipelineLanguage: french}", "Nous mangeons le pain."),
        ("{tokenize.language: pt}", "Nós comemos o pão."),
    ] {
        let sentence = &annotate(&server, properties, text).ok()["sentences"][0];
        assert_eq!(column(&sentence["tokens"], "pos"), ["PRON", "VERB", "DET", "NOUN", "PUNCT"]);
        assert_eq!(
            column(&sentence["enhancedDependencies"], "dep"),
            ["ROOT", "nsubj", "det", "obj", "punct"]
        );
    }
}

#[test]
fn corenlp_divides_as_its_properties_say() {
    let server = Server::start(&[]);
    let cases: [(&str, &[&str]); 5] = [
        ("ssplit.isOneSentence: true", &["We left . Go on now Stop"]),
        ("ssplit.isOneSentence: true, ssplit.eolonly: true", &["We left . Go", "on now", "Stop"]),
        ("preTokenized: true, enforceRequirements: false", &["We left. Go", "on now", "Stop"]),
        (
            "tokenize.language: Whitespace, ssplit.newlineIsSentenceBreak: two",
            &["We left.", "Go on now", "Stop"],
        ),
        ("ssplit.newlineIsSentenceBreak: always", &["We left .", "Go", "on now", "Stop"]),
    ];
    for (properties, expected) in cases {
        let reply = annotate(
            &server,
            &format!("{{annotators: ssplit, {properties}}}"),
            " We left.  Go\r\non\tnow\n\nStop",
        );
        let words = |sentence: &serde_json::Value| column(&sentence["tokens"], "originalText").join(" ");
        assert_eq!(
            list(&reply.ok()["sentences"]).iter().map(words).collect::<Vec<_>>(),
            expected,
            "{properties}"
        );
    }
    assert!(!annotate(&server, "{prettyPrint: false}", "Go.").text().contains('\n'));
    let latin =
        server.send("POST", "/corenlp", &[("content-type", "text/plain; charset=ISO-8859-1")], b"Caf\xe9");
    assert_eq!(latin.ok()["sentences"][0]["tokens"][0]["word"], "Café");
}

#[test]
fn corenlp_searches_either_graph_and_bounds_its_reply() {
    let server = Server::start(&[]);
    let search = |path: &str, fields: &[(&str, &str)], text: &str| {
        server.send("POST", &format!("/corenlp/{path}?{}", form(fields)), &[PLAIN], text)
    };
    let count = |option| {
        let reply = search("semgrex", &[("pattern", "{} <nsubj {}"), option], "Mary bought and sold boats.");
        reply.ok()["sentences"][0]["length"].take()
    };
    assert_eq!([("filter", "False"), ("unique", ""), ("dependenciesType", "basic")].map(count), [2, 1, 1]);
    let every_word = &search("semgrex", &[("pattern", "{}")], "We left").ok()["sentences"][0];
    assert_eq!([&every_word["0"]["text"], &every_word["1"]["text"]], ["left", "We"]);
    let nested = "the lid of ".repeat(20) + "the box";
    let refused = search("tregex", &[("pattern", "NP=a << NP=b")], &nested);
    assert!(refused.status >= 400 && refused.text().contains("more narrowly"), "{}", refused.text());
}

#[test]
fn a_key_is_also_the_password_of_basic_auth() {
    let server = Server::start(&["--api-keys", "a:b"]);
    let status =
        |credentials| server.send("POST", "/corenlp", &[("authorization", credentials)], "Go.").status;
    // `me:a:b`, `:a:b`, `a:b` and `me:`.
    assert_eq!(
        ["Basic bWU6YTpi", "basic OmE6Yg==", "Basic YTpi", "Basic bWU6"].map(status),
        [200, 200, 401, 401]
    );
}

fn annotate(server: &Server, properties: &str, text: &str) -> Reply {
    server.send("POST", &format!("/corenlp/?{}", form(&[("properties", properties)])), &[PLAIN], text)
}

#[test]
fn corenlp_counts_in_utf16_and_keeps_the_spacing() {
    let server = Server::start(&[]);
    let reply =
        annotate(&server, "{'annotators': 'depparse', 'tokenize.codepoint': True}", "🦊\n\nWe  didn't go.")
            .ok();
    let tokens = list(&reply["sentences"]).iter().flat_map(|sentence| list(&sentence["tokens"]));
    let expected = json!({"word": "did", "characterOffsetBegin": 8, "codepointOffsetBegin": 7, "pos": "VBD", "before": "  ", "after": ""});
    let token = tokens.clone().nth(2).unwrap();
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(field, value)| assert_eq!(&token[field], value, "{field}"));
    assert_eq!(column(&reply["sentences"][0]["basicDependencies"], "dep")[0], "ROOT");

    let reply = annotate(
        &server,
        "{annotators: ssplit, tokenize.whitespace: true, ssplit.eolonly: true}",
        "Go.  Stop.\n\ndon't",
    )
    .ok();
    let offsets: Vec<_> = list(&reply["sentences"])
        .iter()
        .map(|sentence| column(&sentence["tokens"], "characterOffsetEnd"))
        .collect();
    assert_eq!(offsets, [vec!["3", "10"], vec!["17"]]);
    let tree = &annotate(&server, "{annotators: parse}", "We left.").ok()["sentences"][0]["parse"];
    assert_eq!(tree, "(ROOT\n  (S\n    (NP (PRP We))\n    (VP (VBD left))\n    (. .)))");
}

#[test]
fn what_we_lack_is_refused_by_name_in_plain_text() {
    let server = Server::start(&[]);
    for (reply, named) in [
        (annotate(&server, "{annotators: 'pos,coref'}", "Go."), "`coref`"),
        (annotate(&server, "{outputFormat: xml}", "Go."), "xml"),
        (annotate(&server, "{pos.model: other}", "Go."), "`pos.model`"),
        (server.send("POST", "/corenlp/tokensregex", &[PLAIN], "Go."), "`tokensregex`"),
        (server.send("POST", "/corenlp/tregex", &[PLAIN], "Go."), "`pattern`"),
        (server.send("POST", "/corenlp/tregex?pattern=NP+%3C", &[PLAIN], "Go."), "column 5"),
        (server.send("POST", "/corenlp", &[("content-type", "text/plain; charset=x")], "Go."), "`x`"),
        (annotate(&server, "{inputFormat: serialized}", "Go."), "`Document`"),
        (process(&server, &[("data", ""), ("model", "en-lagre")]), "`en-lagre`"),
        (process(&server, &[("data", ""), ("output", "matxin")]), "`matxin`"),
        (process(&server, &[("data", ""), ("tokenizer", "joint_with_parsing")]), "`joint_with_parsing`"),
        (process(&server, &[("data", ""), ("model", "klingon")]), "`klingon`"),
        (process(&server, &[]), "`data`"),
    ] {
        assert!(reply.status == 400 && reply.text().contains(named), "{}", reply.text());
        assert_eq!(reply.headers["content-type"], "text/plain; charset=utf-8");
    }
}
