//! The fields by which any request gives its text.

use serde::Deserialize;
use utoipa::ToSchema;

use super::Context;
use super::problem::{Code, Problem};
use crate::engine::{Content, Source};
use crate::format::Id;

#[derive(Default, Deserialize, ToSchema)]
pub struct TextInput {
    /// One document. A blank line always ends a sentence.
    text: Option<String>,
    /// Several documents. The reply keeps their order.
    texts: Option<Vec<String>>,
    /// One id for each document, which the reply echoes. A number is echoed as a string of the same digits.
    #[schema(schema_with = ids_schema)]
    ids: Option<Vec<Id>>,
    /// One document as sentences of words, which are kept as they are. Offsets refer to the words joined by single
    /// spaces.
    tokens: Option<Vec<Vec<String>>>,
}

fn ids_schema() -> utoipa::openapi::Array {
    use utoipa::openapi::schema::{ArrayBuilder, ObjectBuilder, SchemaType, Type};
    let id = ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::String, Type::Number]));
    let description = "One id for each document, which the reply echoes as a string.";
    ArrayBuilder::new().items(id).description(Some(description)).build()
}

impl TextInput {
    /// Whether the documents came as a list.
    pub fn is_list(&self) -> bool {
        self.texts.is_some()
    }

    /// `other` is a document that the request gives in another way.
    pub fn sources(self, context: &Context, other: Option<Content>) -> Result<Vec<Source>, Problem> {
        let documents = self.texts.as_ref().map_or(1, Vec::len);
        let limit = context.settings.max_documents;
        if documents > limit {
            let detail = format!("`texts` has {documents} documents and the limit is {limit}; send fewer");
            return Err(Code::TooManyDocuments.problem(detail));
        }
        let contents = match (other, self.text, self.texts, self.tokens) {
            (Some(content), None, None, None) => vec![content],
            (None, Some(text), None, None) => vec![Content::Text(text)],
            (None, None, Some(texts), None) => texts.into_iter().map(Content::Text).collect(),
            (None, None, None, Some(tokens)) => vec![Content::Tokens(tokens)],
            (None, ..) => {
                return Err(Code::InvalidRequest.problem("give exactly one of `text`, `texts` and `tokens`"));
            }
            _ => return Err(Code::InvalidRequest.problem("give trees or text, not both")),
        };
        if let Some(ids) = self.ids.as_ref().map(Vec::len).filter(|&ids| ids != documents) {
            let detail = format!("`ids`: there are {ids} for {documents} documents; give one for each");
            return Err(Code::InvalidInput.problem(detail));
        }
        let mut ids = self.ids.into_iter().flatten().map(|id| id.0);
        Ok(contents.into_iter().map(|content| Source::whole(ids.next(), content)).collect())
    }
}
