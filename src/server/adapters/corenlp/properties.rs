//! CoreNLP's lenient map syntax: NLTK sends JSON, and Stanza a printed Python dict.

use crate::server::problem::{Code, Problem};

/// Java's `URLDecoder`: `None` if an escape is malformed.
pub fn url_decode(text: &str) -> Option<String> {
    let well_formed =
        text.split('%').skip(1).all(|rest| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2);
    let spaced = well_formed.then(|| text.replace('+', " "))?;
    Some(percent_encoding::percent_decode_str(&spaced).decode_utf8().ok()?.into_owned())
}

pub fn parse(map: &str) -> Result<Vec<(String, String)>, Problem> {
    let map = map.trim();
    let inner = [('{', '}'), ('[', ']'), ('(', ')')]
        .iter()
        .find_map(|&(open, close)| map.strip_prefix(open)?.strip_suffix(close));
    let unreadable =
        |cause: &str| Code::InvalidRequest.problem(format!("`properties` cannot be read: {cause}"));
    let mut pairs = Vec::new();
    let mut key = None::<String>;
    let mut text = String::new();
    let mut quote = None;
    let mut characters = inner.unwrap_or(map).chars().chain([',']).peekable();
    while let Some(character) = characters.next() {
        match character {
            _ if quote == Some(character) => quote = None,
            _ if quote.is_some() => text.push(character),
            '"' | '\'' => quote = Some(character),
            '\\' => text.extend(characters.next()),
            ':' | '-' | '='
                if key.is_none() && (character == ':' || characters.next_if_eq(&'>').is_some()) =>
            {
                key = Some(std::mem::take(&mut text).trim().to_owned());
            }
            ',' | ';' | '\t' | '\n' => match (key.take(), std::mem::take(&mut text).trim()) {
                (Some(key), value) => pairs.push((key, value.to_owned())),
                (None, "") => {}
                (None, stray) => return Err(unreadable(&format!("`{stray}` has no value"))),
            },
            _ => text.push(character),
        }
    }
    if quote.is_some() { Err(unreadable("a quote is never closed")) } else { Ok(pairs) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_json_python_and_bare_maps() {
        let expected = [("annotators", "pos,lemma"), ("ssplit.eolonly", "True")]
            .map(|(key, value)| (key.to_owned(), value.to_owned()));
        for map in [
            r#"{"annotators": "pos,lemma", "ssplit.eolonly": "True"}"#,
            "{'annotators': 'pos,lemma', 'ssplit.eolonly': True}",
            r"annotators -> pos\,lemma; ssplit.eolonly => True",
        ] {
            assert_eq!(parse(map).unwrap(), expected);
        }
        assert!(parse("{'annotators: pos}").is_err());
    }

    #[test]
    fn a_stray_percent_sign_stops_decoding() {
        assert_eq!(url_decode("a+b%21").as_deref(), Some("a b!"));
        assert_eq!(url_decode("7% more"), None);
    }
}
