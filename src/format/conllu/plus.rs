//! CoNLL-U Plus, in which a comment names the columns: <https://universaldependencies.org/ext-format.html>.

use crate::format::excerpt;

const STANDARD: [&str; 10] =
    ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"];
const KEY: &str = "global.columns";
/// Each row may repeat all the names, in MISC.
const MAX_NAMES_BYTES: usize = 1000;

/// `None` for any other comment.
pub fn declared_columns(comment: &str) -> Option<Result<Vec<String>, String>> {
    let (key, rest) = comment.strip_prefix('#')?.trim_start().split_at_checked(KEY.len())?;
    let names = rest.trim_start().strip_prefix('=').filter(|_| key.eq_ignore_ascii_case(KEY))?;
    if names.len() > MAX_NAMES_BYTES {
        return Some(Err(format!("`{KEY}` is longer than {MAX_NAMES_BYTES} bytes")));
    }
    let standard = |name: &str| STANDARD.into_iter().find(|known| known.eq_ignore_ascii_case(name));
    let names: Vec<String> =
        names.split_whitespace().map(|name| standard(name).unwrap_or(name).into()).collect();
    let repeated = names.iter().enumerate().find(|&(index, name)| names[..index].contains(name));
    Some(match repeated {
        Some((_, name)) => Err(format!("`{KEY}` names `{}` twice", excerpt(name))),
        None if !names.iter().any(|name| name == "FORM") => Err(format!("`{KEY}` must name the column FORM")),
        None => Ok(names),
    })
}

/// The row in the ten standard columns. Each other column becomes an item of MISC, unless it is `_` or `*`.
pub fn standard_row(names: &[String], line: &str, next_id: usize) -> Result<String, String> {
    let count = line.split('\t').count();
    if count != names.len() {
        return Err(format!(
            "expected the {} columns of `{KEY}`, separated by tabs, found {count}",
            names.len()
        ));
    }
    let id = next_id.to_string();
    let mut columns = ["_"; 10];
    columns[0] = &id;
    let mut items = Vec::new();
    for (name, value) in names.iter().zip(line.split('\t').map(str::trim)) {
        match STANDARD.iter().position(|known| known == name) {
            Some(place) => columns[place] = value,
            None if matches!(value, "_" | "*" | "") => {}
            None => items.push(format!("{name}={}", value.replace('|', "\\p"))),
        }
    }
    items.splice(..0, Some(columns[9].to_owned()).filter(|misc| !matches!(&misc[..], "_" | "")));
    let misc = items.join("|");
    columns[9] = if misc.is_empty() { "_" } else { &misc };
    Ok(columns.join("\t"))
}
