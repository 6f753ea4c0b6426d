//! Annotated files as corpora ship them, through the command line.

use serde_json::Value;

use crate::support::{failure, output};

fn words(file: &str) -> String {
    output(&["eval", "-", "--print-text"], file)
}

#[test]
fn conll_2003_keeps_its_numbers() {
    let file = "-DOCSTART- -X- O O\n\n1 CD I-NP O\n2 CD I-NP O\nLeeds NNP I-NP I-ORG\n\nGroup NN I-NP O\n2 CD I-NP O\n";
    assert_eq!(words(file), "1 2 Leeds\nGroup 2\n");
}

#[test]
fn bilou_and_bioes_give_the_entities_of_iob2() {
    let folder = tempfile::tempdir().unwrap();
    let gold = folder.path().join("gold.iob");
    std::fs::write(&gold, "New B-LOC\nYork I-LOC\nOhio B-LOC\nIowa B-LOC\n").unwrap();
    for [last, unit] in [["L", "U"], ["E", "S"]] {
        let system = format!("New B-LOC\nYork {last}-LOC\nOhio {unit}-LOC\nIowa {unit}-LOC\n");
        let report = output(&["eval", gold.to_str().unwrap(), "-", "--json"], system);
        assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["metrics"]["Entities"]["correct"], 3);
    }
}

#[test]
fn conllu_plus_and_penn_files_are_recognised() {
    let plus = "# global.columns = ID FORM HEAD PARSEME:MWE\n1\tGive\t0\t1:VPC\n2\tup\t1\t1\n";
    assert!(output(&["convert"], plus).contains("1\tGive\t_\t_\t_\t_\t0\t_\t_\tPARSEME:MWE=1:VPC\n"));
    let penn = "*x*x*x*x*\n*x* Copyright (C) 1995 *x*\n*x*x*x*x*\n\n( (S\n  (NP-SBJ (PRP We) )\n  (VP (VBD left) )))\n";
    assert_eq!(words(penn), "We left\n");
}

#[test]
fn a_byte_that_is_not_utf8_is_named_by_its_line() {
    for file in [&b"(A b)\n(A caf\xe9)\n"[..], b"a O\ncaf\xe9 O\n", b"# sent_id = 1\n# text = caf\xe9\n"] {
        for command in [&["convert"][..], &["eval", "-", "--print-text"]] {
            let error = failure(command, file);
            assert!(error.contains("line 2: the text is not UTF-8"), "{error}");
        }
    }
}
