//! Reading JSON as people and their clients write it.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Reads a line of JSON that must be an object with these `fields`. The error names the field at fault.
pub fn read_line<'a, T: Deserialize<'a>>(line: &'a str, fields: &str) -> Result<T, String> {
    if !line.starts_with('{') {
        return Err(format!("expected a JSON object with {fields}"));
    }
    let mut reader = serde_json::Deserializer::from_str(line);
    let record = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| error.to_string().replace(" at line 1 ", " at "))?;
    reader.end().map_err(|_| "more follows the object; put each on a line of its own")?;
    Ok(record)
}

/// A count or an index. To JSON Schema `2.0` is an integer too, and some clients send it so.
fn whole<E: Error>(number: serde_json::Number) -> Result<usize, E> {
    let float = number.as_f64().filter(|float| *float >= 0.0 && float.fract() == 0.0);
    let found = number.as_u64().or(float.map(|float| float as u64)).and_then(|whole| whole.try_into().ok());
    found.ok_or_else(|| E::custom(format!("expected a whole number from 0, found {number}")))
}

pub fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    Option::deserialize(deserializer)?.map(whole).transpose()
}

pub fn whole_numbers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<usize>>, D::Error> {
    Option::<Vec<_>>::deserialize(deserializer)?.map(|list| list.into_iter().map(whole).collect()).transpose()
}

/// A document's id: a string, or a number with its digits as they were written.
#[derive(Clone)]
pub struct Id(pub String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = <&serde_json::value::RawValue>::deserialize(deserializer)?.get();
        match written.as_bytes().first() {
            Some(b'"') => serde_json::from_str(written).map(Self).map_err(D::Error::custom),
            Some(b'-' | b'0'..=b'9') => Ok(Self(written.into())),
            _ => Err(D::Error::custom("an id must be a string or a number")),
        }
    }
}

/// The message of an error in one field that was read alone, where its place would count from the field's start.
pub fn without_place(error: &serde_json::Error) -> String {
    error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "")
}
