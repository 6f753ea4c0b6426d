//! UDPipe's and CoreNLP's protocols. `tests/clients` calls them through real clients too.

use serde_json::json;

use crate::support::{PLAIN, Reply, Server, column, list};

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
    assert_eq!(
        server.get("/udpipe/models").ok(),
        json!({"models": {"en": ["tokenizer", "tagger", "parser"]}, "default_model": "en"})
    );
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
        (annotate(&server, "{outputFormat: serialized}", "Go."), "serialized"),
        (annotate(&server, "{pos.model: other}", "Go."), "`pos.model`"),
        (server.send("POST", "/corenlp/tregex", &[PLAIN], "Go."), "`tregex`"),
        (process(&server, &[("data", ""), ("output", "matxin")]), "`matxin`"),
        (process(&server, &[("data", ""), ("tokenizer", "joint_with_parsing")]), "`joint_with_parsing`"),
        (process(&server, &[("data", ""), ("model", "czech")]), "`czech`"),
        (process(&server, &[]), "`data`"),
    ] {
        assert!(reply.status == 400 && reply.text().contains(named), "{}", reply.text());
        assert_eq!(reply.headers["content-type"], "text/plain; charset=utf-8");
    }
}
