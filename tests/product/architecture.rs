//! The source against the architecture page.

use std::path::{Path, PathBuf};

fn files(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn each_module_imports_only_from_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2);
    let order: Vec<_> = table.map_while(|line| line.split('`').nth(1)).collect();
    for file in files(root.join("src")) {
        let top = file.strip_prefix(root.join("src")).unwrap().iter().next().unwrap().to_str().unwrap();
        if file.extension().is_some_and(|ending| ending == "rs") && !["lib.rs", "main.rs"].contains(&top) {
            let place = order.iter().position(|&module| module == top.trim_end_matches(".rs"));
            let above = &order[..place.expect(top)];
            let source = std::fs::read_to_string(&file).unwrap();
            // A group of imports would hide its modules from this check.
            for module in above.iter().chain(&["{"]) {
                assert!(!source.contains(&format!("crate::{module}")), "{} imports {module}", file.display());
            }
        }
    }
}
