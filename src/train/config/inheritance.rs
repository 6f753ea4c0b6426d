//! How recipes share what they have in common: `base` files, and the `corpora` that a corpus can be `like`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use toml::{Table, Value};

/// Enough for any real family of recipes. A longer chain is a circle.
const MAX_BASES: usize = 16;

pub fn overlay(base: &mut Table, changes: Table) {
    for (key, value) in changes {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(changes)) => overlay(base, changes),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// The recipe's keys, over those of its bases.
pub fn read(path: &Path) -> Result<Table> {
    let mut recipe = Table::new();
    let mut path = path.to_owned();
    for depth in 0..=MAX_BASES {
        let text =
            std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut table: Table = text.parse().with_context(|| format!("in {}", path.display()))?;
        ensure!(depth == 0 || !table.contains_key("warm_start"), "a `base` cannot have a `warm_start`");
        let base = table.remove("base");
        overlay(&mut table, recipe);
        recipe = table;
        match base {
            None => return Ok(recipe),
            Some(Value::String(base)) => path = path.with_file_name(base),
            Some(_) => bail!("in {}: `base` must be a recipe's path", path.display()),
        }
    }
    bail!("the `base` of {} leads back to it", path.display())
}

/// Gives each corpus the keys of the one that it is `like`, with the recipe's language for `{language}`.
pub fn expand_corpora(recipe: &mut Table) -> Result<()> {
    let templates = recipe.remove("corpora").unwrap_or(Table::new().into());
    let language = recipe.get("language").and_then(Value::as_str).unwrap_or_default().to_owned();
    let lists = recipe.iter_mut().filter(|(key, _)| ["train", "dev", "test"].contains(&key.as_str()));
    for corpus in lists.filter_map(|(_, list)| list.as_array_mut()).flatten().filter_map(Value::as_table_mut)
    {
        let Some(like) = corpus.remove("like") else { continue };
        let template = like.as_str().and_then(|name| templates.get(name)?.as_table());
        let mut expanded =
            template.with_context(|| format!("`like` is {like}, which is not in `corpora`"))?.clone();
        for (_, value) in &mut expanded {
            if let Value::String(text) = value {
                *text = text.replace("{language}", &language);
            }
        }
        overlay(&mut expanded, std::mem::take(corpus));
        *corpus = expanded;
    }
    Ok(())
}
