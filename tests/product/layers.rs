//! The layers that rules make from a tree. Most cases give the tree, so that they do not depend on a model.

use serde_json::{Value, json};

use crate::support::{Server, column, list, output, shipped_models};

/// CoNLL-U from words written `form/UPOS/head/deprel`, then optionally `/lemma` and `/feats`.
fn conllu(tree: &str) -> String {
    let row = |(id, word): (usize, &str)| {
        let cells: Vec<_> = word.split('/').collect();
        let lemma = cells.get(4).map_or(cells[0].to_lowercase(), |lemma| lemma.to_string());
        let feats = cells.get(5).unwrap_or(&"_");
        format!("{id}\t{}\t{lemma}\t{}\t_\t{feats}\t{}\t{}\t_\t_\n", cells[0], cells[1], cells[2], cells[3])
    };
    (1..).zip(tree.split_whitespace()).map(row).collect::<String>() + "\n"
}

fn derive(server: &Server, language: &str, layer: &str, tree: &str) -> Value {
    derive_all(server, language, layer, &conllu(tree))[0].take()
}

fn derive_all(server: &Server, language: &str, layer: &str, conllu: &str) -> Value {
    let path = format!("/v1/analyze?language={language}&layers={layer}&keep=head,deprel,upos,lemma,feats");
    server.send("POST", &path, &[("content-type", "text/x-conllu")], conllu).sentences()
}

/// Each word's `deps`, as CoNLL-U writes them.
fn graph(sentence: &Value) -> String {
    let arc = |arc: &Value| format!("{}:{}", arc["head"], arc["deprel"].as_str().unwrap());
    let deps = |word: &Value| list(&word["deps"]).iter().map(arc).collect::<Vec<_>>().join("|");
    list(&sentence["words"]).iter().map(deps).collect::<Vec<_>>().join(" ")
}

/// Such as `not sign: subject Tom, object the lease, on Monday`.
fn clauses(sentence: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
    let describe = |clause: &Value| {
        let roles = ["subject", "object", "indirect_object", "complement"].into_iter();
        let parts = roles.filter_map(|role| Some(format!("{role} {}", text(&clause.get(role)?["text"]))));
        let obliques =
            list(&clause["obliques"]).iter().map(|part| text(&part["marker"]) + " " + &text(&part["text"]));
        let not = if clause["negated"] == true { "not " } else { "" };
        let passive = if clause["passive"] == true { " (passive)" } else { "" };
        format!(
            "{not}{}{passive}: {}",
            text(&clause["lemma"]),
            parts.chain(obliques).collect::<Vec<_>>().join(", ")
        )
    };
    list(&sentence["clauses"]).iter().map(describe).collect()
}

#[test]
fn the_enhanced_graph_has_each_enhancement() {
    let server = Server::start(&[]);
    for (tree, expected) in [
        (
            "Ann/PROPN/2/nsubj sails/VERB/0/root to/ADP/4/case Oslo/PROPN/2/obl Bergen/PROPN/4/conj or/CCONJ/7/cc Leith/PROPN/4/conj",
            "2:nsubj 0:root 4:case 2:obl:to 2:obl:to|4:conj:or 7:cc 2:obl:to|4:conj:or",
        ),
        (
            "Ann/PROPN/2/nsubj bought/VERB/0/root and/CCONJ/4/cc sold/VERB/2/conj boats/NOUN/2/obj",
            "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and 2:obj|4:obj",
        ),
        (
            "Ann/PROPN/2/nsubj left/VERB/0/root and/CCONJ/5/cc was/AUX/5/aux:pass seen/VERB/2/conj",
            "2:nsubj|5:nsubj:pass 0:root 5:cc 5:aux:pass 2:conj:and",
        ),
        (
            "Ann/PROPN/2/nsubj asked/VERB/0/root Tom/PROPN/2/iobj to/PART/5/mark go/VERB/2/xcomp",
            "2:nsubj 0:root 2:iobj|5:nsubj:xsubj 5:mark 2:xcomp",
        ),
        (
            "boats/NOUN/0/root that/PRON/3/nsubj began/VERB/1/acl:relcl sinking/VERB/3/xcomp",
            "0:root|3:nsubj|4:nsubj:xsubj 1:ref 1:acl:relcl 3:xcomp",
        ),
        (
            "all/DET/0/root of/ADP/3/case what/PRON/1/nmod sank/VERB/3/acl:relcl",
            "0:root 3:case 1:nmod:of|4:nsubj 3:acl:relcl",
        ),
        ("boats/NOUN/0/root Ann/PROPN/3/nsubj built/VERB/1/acl:relcl", "0:root|3:obj 3:nsubj 1:acl:relcl"),
        (
            "left/VERB/0/root because/ADP/4/case of/ADP/2/fixed rain/NOUN/1/obl betwixt/ADP/6/case us/PRON/1/obl",
            "0:root 4:case 2:fixed 1:obl:because_of 6:case 1:obl",
        ),
    ] {
        assert_eq!(graph(&derive(&server, "en", "enhanced", tree)), expected, "{tree}");
    }
}

#[test]
fn clauses_say_who_did_what_to_whom_in_text() {
    let server = Server::start(&[]);
    let cases: [(&str, &[&str]); 7] = [
        (
            "Mara resigned and sold the boat.",
            &["resign: subject Mara", "sell: subject Mara, object the boat"],
        ),
        ("The roof was damaged by the storm.", &["damage (passive): subject the storm, object The roof"]),
        (
            "The club plans to buy a bus.",
            &["plan: subject The club, complement to buy a bus", "buy: subject The club, object a bus"],
        ),
        ("the lease that Tom did not sign", &["not sign: subject Tom, object the lease"]),
        ("Mara is not a doctor.", &["not be: subject Mara, complement a doctor"]),
        (
            "Tom was given a book by Mara.",
            &["give (passive): subject Mara, object a book, indirect_object Tom"],
        ),
        ("She no longer works for the city.", &["not work: subject She, for the city"]),
    ];
    for (text, expected) in cases {
        assert_eq!(clauses(&server.analyze(json!({"text": text, "layers": ["clauses"]}))[0]), expected);
    }
}

#[test]
fn clauses_resolve_what_is_shared_or_understood() {
    let server = Server::start(&[]);
    let cases: [(&str, &[&str]); 10] = [
        (
            "Ann/PROPN/4/nsubj or/CCONJ/3/cc Tom/PROPN/1/conj gave/VERB/0/root/give up/ADP/4/compound:prt",
            &["give up: subject Ann", "give up: subject Tom"],
        ),
        (
            "ran/VERB/0/root/run between/ADP/3/case Oslo/PROPN/1/obl and/CCONJ/5/cc Leith/PROPN/3/conj",
            &["run: between Oslo and Leith"],
        ),
        (
            "Ann/PROPN/4/nsubj did/AUX/4/aux not/PART/4/advmod sign/VERB/0/root or/CCONJ/6/cc send/VERB/4/conj it/PRON/4/obj",
            &["not sign: subject Ann, object it", "not send: subject Ann, object it"],
        ),
        (
            "Ann/PROPN/4/nsubj not/PART/4/advmod only/ADV/4/advmod ran/VERB/0/root/run but/CCONJ/6/cc won/VERB/4/conj/win",
            &["run: subject Ann", "win: subject Ann"],
        ),
        ("Neither/DET/2/det party/NOUN/3/nsubj pays/VERB/0/root/pay", &["not pay: subject Neither party"]),
        (
            "It/PRON/3/nsubj is/AUX/3/cop/be old/ADJ/0/root and/CCONJ/5/cc slow/ADJ/3/conj",
            &["be: subject It, complement old", "be: subject It, complement slow"],
        ),
        (
            "Snag/NOUN/4/nsubj:outer is/AUX/4/cop/be nobody/PRON/4/nsubj came/VERB/0/root/come",
            &["be: subject Snag, complement nobody came", "not come: subject nobody"],
        ),
        (
            "rooms/NOUN/0/root we/PRON/3/nsubj slept/VERB/1/acl:relcl/sleep in/ADP/3/obl",
            &["sleep: subject we, in rooms"],
        ),
        (
            "boats/NOUN/0/root built/VERB/1/acl/build/VerbForm=Part by/ADP/4/case Ann/PROPN/2/obl:agent",
            &["build (passive): subject Ann, object boats"],
        ),
        (
            "Ann/PROPN/2/nsubj left/VERB/0/root/leave without/SCONJ/4/mark paying/VERB/2/advcl/pay",
            &["leave: subject Ann", "not pay: subject Ann"],
        ),
    ];
    for (tree, expected) in cases {
        assert_eq!(clauses(&derive(&server, "en", "clauses", tree)), expected);
    }
}

#[test]
fn chunks_have_no_preposition_clause_or_second_conjunct() {
    let server = Server::start(&[]);
    let tree = "Ann/PROPN/4/nmod:poss 's/PART/1/case old/ADJ/4/amod boat/NOUN/8/nsubj and/CCONJ/7/cc a/DET/7/det \
        raft/NOUN/4/conj left/VERB/0/root for/ADP/10/case New/PROPN/8/obl York/PROPN/10/flat today/NOUN/8/obl:unmarked";
    let chunks = &derive(&server, "en", "noun_chunks", tree)["noun_chunks"];
    assert_eq!(column(chunks, "text"), ["Ann 's old boat", "a raft", "New York"]);
    assert_eq!(
        chunks[1],
        json!({"text": "a raft", "first": 6, "last": 7, "start": 20, "end": 26, "head": 7})
    );
}

#[test]
fn rules_follow_the_language() {
    let server = Server::start(&["--models", &shipped_models()]);
    let tree = "Le/DET/2/det bail/NOUN/0/root annuel/ADJ/2/amod de/ADP/5/case Tom/PROPN/2/nmod que/PRON/9/obj \
        Ann/PROPN/9/nsubj ne/ADV/9/advmod signe/VERB/2/acl:relcl/signer pas/ADV/9/advmod";
    assert_eq!(
        column(&derive(&server, "fr", "noun_chunks", tree)["noun_chunks"], "text"),
        ["Le bail annuel", "Tom", "que", "Ann"]
    );
    assert_eq!(
        clauses(&derive(&server, "fr", "clauses", tree)),
        ["not signer: subject Ann, object Le bail annuel de Tom"]
    );
    assert!(graph(&derive(&server, "fr", "enhanced", tree)).contains(" 2:nmod:de 2:ref "));
}

#[test]
fn they_come_only_when_named_and_count_in_the_chosen_unit() {
    let server = Server::start(&[]);
    let plain = &server.analyze(json!({"text": "We sold the boat."}))[0];
    assert!(
        [&plain["clauses"], &plain["noun_chunks"], &plain["words"][0]["deps"]]
            .iter()
            .all(|layer| layer.is_null())
    );
    let text = "Hi 🦊.\n\nWe sold the boat.";
    let sentences =
        server.analyze(json!({"text": text, "layers": ["clauses", "noun_chunks"], "offsets": "utf16"}));
    let last = list(&sentences).last().unwrap();
    assert_eq!([&last["clauses"][0]["object"]["start"], &last["noun_chunks"][1]["start"]], [16, 16]);
}

#[test]
fn a_new_graph_replaces_the_given_one_with_its_empty_nodes() {
    let given = "1\tAnn\tAnn\tPROPN\t_\t_\t2\tnsubj\t2.1:nsubj\t_\n2\tran\trun\tVERB\t_\t_\t0\troot\t0:root\t_\n\
        2.1\tran\t_\t_\t_\t_\t_\t_\t2:conj\t_\n\n";
    let flags = "parse --input conllu --format conllu --keep head,deprel --layers enhanced --language en";
    let written = output(&flags.split(' ').collect::<Vec<_>>(), given);
    let deps: Vec<_> = written.lines().filter_map(|line| line.split('\t').nth(8)).collect();
    assert_eq!(deps, ["2:nsubj", "0:root"]);
}

#[test]
fn a_tree_with_quadratic_output_fails_alone() {
    let server = Server::start(&[]);
    let nested: String = (0..1500)
        .map(|head| format!("says/VERB/{head}/{} ", if head == 0 { "root" } else { "ccomp" }))
        .collect();
    let both = conllu(&nested) + &conllu("Go/VERB/0/root");
    let sentences = derive_all(&server, "en", "clauses", &both);
    assert_eq!(sentences[0]["error"]["code"], "result_too_large");
    assert_eq!(clauses(&sentences[1]), ["go: "]);
}
