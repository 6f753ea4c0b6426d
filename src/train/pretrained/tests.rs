//! Holds the transformer to the `transformers` library.

use std::path::{Path, PathBuf};

use super::import::Imported;
use crate::nn::Windows;

#[derive(serde::Deserialize)]
struct Expected {
    text: String,
    pieces: Vec<u32>,
    states: Vec<f32>,
}

/// `TREELINE_PRETRAINED` can name a folder of real models that `make.py` has been run on.
#[test]
fn pieces_and_hidden_states_match_before_and_after_smoothing() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/pretrained");
    let folders = std::env::var_os("TREELINE_PRETRAINED").map_or(fixtures, PathBuf::from).read_dir().unwrap();
    let folders: Vec<_> = folders
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.join("expected.json").exists())
        .collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let expected: Expected =
            serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let mut imported = Imported::fetch(folder.to_str().unwrap(), Path::new(""), "network", None).unwrap();
        let mut pieces = imported.subwords.split(&expected.text);
        if let Some([before, after]) = imported.subwords.marks() {
            pieces = [vec![before], pieces, vec![after]].concat();
        }
        assert_eq!(pieces, expected.pieces);
        let mut windows = Windows::default();
        windows.push(pieces);
        for _ in 0..2 {
            let states = imported.transformer.encode(&mut &imported.weights, &windows, |_| {});
            let worst = states
                .data()
                .iter()
                .zip(&expected.states)
                .map(|(a, b)| (a - b).abs() / b.abs().max(1.0))
                .fold(0.0, f32::max);
            println!("{}: {worst}", folder.display());
            assert!(
                worst < 1e-3 && states.data().len() == expected.states.len(),
                "{}: {worst}",
                folder.display()
            );
            imported.smooth(vec![(3..20).collect()]);
        }
    }
}
