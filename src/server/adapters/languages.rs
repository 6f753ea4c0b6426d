//! The names by which other servers' clients ask for a language.

use crate::engine::{DEFAULT_MODEL, EngineError, Registry};
use crate::server::Context;

/// Each ISO 639-1 code, with its three-letter codes and English names.
const LANGUAGES: [(&str, &[&str]); 20] = [
    ("cs", &["ces", "cze", "czech"]),
    ("da", &["dan", "danish"]),
    ("de", &["deu", "ger", "german"]),
    ("en", &["eng", "english"]),
    ("es", &["spa", "spanish"]),
    ("fi", &["fin", "finnish"]),
    ("fr", &["fra", "fre", "french"]),
    ("id", &["ind", "indonesian"]),
    ("it", &["ita", "italian"]),
    ("ja", &["jpn", "japanese"]),
    ("ko", &["kor", "korean"]),
    ("nl", &["nld", "dut", "dutch"]),
    ("no", &["nb", "nn", "nor", "nob", "nno", "norwegian"]),
    ("pt", &["por", "portuguese"]),
    ("ro", &["ron", "rum", "romanian"]),
    ("ru", &["rus", "russian"]),
    ("sv", &["swe", "swedish"]),
    ("tr", &["tur", "turkish"]),
    ("uk", &["ukr", "ukrainian"]),
    ("zh", &["zho", "chi", "chinese"]),
];

/// That of the server's `--language`. Neither protocol detects languages.
pub fn default_model<'a>(models: &'a Registry, language: &str) -> &'a str {
    models.language(language).ok().flatten().unwrap_or(DEFAULT_MODEL)
}

/// The model for a model's name, `default`, or a language in any letter case. As in UDPipe's `english-ewt-ud-2.15`
/// and `en_ewt`, a treebank may follow the language.
pub fn model_name<'a>(context: &'a Context, asked: &'a str) -> Result<&'a str, EngineError> {
    let models = &context.models;
    if models.contains(asked) {
        return Ok(asked);
    } else if asked.is_empty() || asked.eq_ignore_ascii_case("default") {
        return Ok(default_model(models, &context.settings.language));
    }
    let lower = asked.to_ascii_lowercase();
    let (name, rest) = lower.split_at(lower.find(['-', '_']).unwrap_or(lower.len()));
    let known = LANGUAGES.iter().find(|(code, names)| *code == name || names.contains(&name));
    match known {
        // `en-lagre` is a mistyped model, and must not give `en`.
        _ if name.len() == 2 && rest.starts_with('-') => Ok(asked),
        Some((code, _)) => models.for_language(code).ok_or_else(|| models.unsupported(format!("`{asked}`"))),
        None => Ok(models.for_language(&lower).unwrap_or(asked)),
    }
}
