//! Tells which language a text is in.

mod script;

use script::Script;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language {
    /// Of ISO 639-1.
    pub code: &'static str,
    /// In English.
    pub name: &'static str,
}

/// `None` for doubt.
pub fn detect(text: &str) -> Option<Language> {
    let letters: Vec<Script> = text.chars().take(400).filter_map(Script::of).collect();
    let others: Vec<Script> = letters.iter().copied().filter(|&script| script != Script::Latin).collect();
    let (code, name) = match others.get(others.len() / 2).filter(|_| 2 * others.len() > letters.len())? {
        Script::Of(language) => return Some(*language),
        Script::Han | Script::Kana if others.contains(&Script::Kana) => ("ja", "Japanese"),
        Script::Han => ("zh", "Chinese"),
        Script::Arabic => ("ar", "Arabic"),
        _ => return None,
    };
    Some(Language { code, name })
}
