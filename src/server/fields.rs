//! A request's fields, from its JSON body and its query. Several structs each take those that they declare.
//!
//! serde's own `flatten` cannot refuse unknown fields, and copies all the text first.

use std::borrow::Cow;
use std::cell::Cell;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::Error;
use serde_json::value::RawValue;

use super::problem::{Code, Problem};
use crate::format::without_place;

/// No request has nearly this many.
const MAX_FIELDS: usize = 200;

#[derive(Default)]
pub struct Fields<'a> {
    json: Vec<(String, &'a RawValue)>,
    query: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// Those of the structs so far.
    known: Cell<Vec<&'static str>>,
    /// The OpenAPI document calls a list in the query a string, so a mistake inside one fits the document.
    in_query_list: Cell<bool>,
}

impl<'a> Fields<'a> {
    pub fn from_json(text: &'a str) -> Result<Self, Problem> {
        if !text.trim_start().starts_with('{') {
            return Err(Code::MalformedBody.problem("line 1: the body must be a JSON object"));
        }
        let mut reader = serde_json::Deserializer::from_str(text);
        let json = reader.deserialize_map(Entries).and_then(|json| reader.end().map(|()| json));
        let json = json.map_err(|error| match error.is_data() {
            true => Code::InvalidRequest.problem(error.to_string()),
            false => Code::MalformedBody.problem(format!("the body is not JSON: {error}")),
        })?;
        Ok(Self { json, ..Self::default() })
    }

    /// The body takes precedence.
    pub fn add_query(&mut self, query: &'a str) {
        let in_body = |name: &str| self.json.iter().any(|(own, value)| own == name && value.get() != "null");
        self.query = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| !in_body(name)).collect();
    }

    /// A field that is `null` counts as left out.
    pub fn take<T: Deserialize<'a>>(&self) -> Result<T, Problem> {
        // Tracking the path is slow, so only faulty fields are read that way.
        T::deserialize(self).or_else(|_| serde_path_to_error::deserialize(self)).map_err(|error| {
            let code = if self.in_query_list.get() { Code::InvalidInput } else { Code::InvalidRequest };
            let cause = without_place(error.inner());
            code.problem(match error.path().iter().next() {
                Some(_) => format!("`{}`: {cause}", error.path()),
                None => cause,
            })
        })
    }

    /// Refuses a field that no struct has declared.
    pub fn finish(&self) -> Result<(), Problem> {
        let mut known = self.known.take();
        let mut names =
            self.json.iter().map(|(name, _)| &name[..]).chain(self.query.iter().map(|(name, _)| &name[..]));
        let Some(name) = names.find(|name| !known.contains(name)) else { return Ok(()) };
        known.sort_unstable();
        known.dedup();
        let known = known.join("`, `");
        Err(Code::InvalidRequest
            .problem(format!("`{name}`: unknown field `{name}`, expected one of `{known}`")))
    }

    /// For a request that is one struct.
    pub fn only<T: Deserialize<'a>>(&self) -> Result<T, Problem> {
        let request = self.take();
        self.finish().and(request)
    }
}

struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
            if entries.len() > MAX_FIELDS {
                return Err(serde::de::Error::custom(format!("the body has more than {MAX_FIELDS} fields")));
            }
        }
        Ok(entries)
    }
}

impl<'a> Deserializer<'a> for &Fields<'a> {
    type Error = Error;

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        declared: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut known = self.known.take();
        known.extend(declared);
        self.known.set(known);
        let json = self.json.iter().filter(|(_, value)| value.get() != "null");
        let json = json.map(|(name, value)| (&name[..], Value::Json(value)));
        let query =
            self.query.iter().map(|(name, value)| (&name[..], Value::Query(value, &self.in_query_list)));
        visitor.visit_map(MapDeserializer::new(json.chain(query).filter(|(name, _)| declared.contains(name))))
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", &[], visitor)
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

enum Value<'a, 'f> {
    Json(&'a RawValue),
    /// Text that is read as whatever its field wants. A list has commas, or is JSON.
    Query(&'f str, &'f Cell<bool>),
}

impl<'a> IntoDeserializer<'a, Error> for Value<'a, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Value<'a, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Json(json) => json.deserialize_any(visitor),
            Self::Query(text, _) => match (text.parse(), text.parse()) {
                (Ok(flag), _) => visitor.visit_bool(flag),
                (_, Ok(number)) => visitor.visit_u64(number),
                _ => visitor.visit_str(text),
            },
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Json(json) => json.deserialize_string(visitor),
            Self::Query(text, _) => visitor.visit_str(text),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Self::Json(json) => json.deserialize_enum(name, variants, visitor),
            Self::Query(text, _) => visitor.visit_enum(text.into_deserializer()),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let (text, in_list) = match self {
            Self::Json(json) => return json.deserialize_seq(visitor),
            Self::Query(text, in_list) => (text, in_list),
        };
        let list = if text.starts_with('[') {
            serde_json::from_str::<serde_json::Value>(text).and_then(|json| json.deserialize_seq(visitor))
        } else {
            let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
            visitor.visit_seq(SeqDeserializer::new(items.map(|item| Self::Query(item, in_list))))
        };
        in_list.set(list.is_err());
        list
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct map struct identifier ignored_any
    }
}
