//! The request that the text endpoints share, from JSON or from a plain body and a query.

use axum::http::request::Parts;

use crate::engine::{Content, Options, Source};
use crate::format::{AnnotationFormat, FormatOptions};
use crate::markup::Markup;
use crate::server::Context;
use crate::server::annotations::{Annotations, lines};
use crate::server::fields::Fields;
use crate::server::http::upload;
use crate::server::problem::{Code, Problem};
use crate::server::text_fields::TextInput;

pub struct AnalysisRequest {
    pub sources: Vec<Source>,
    /// Whether the documents came as a list.
    pub many: bool,
    pub options: Options,
    pub format: FormatOptions,
}

fn options(fields: &Fields) -> Result<Options, Problem> {
    let options = Options { text: fields.take()?, task: fields.take()?, ..fields.take()? };
    Ok(options.check().map(|()| options)?)
}

pub fn read(context: &Context, head: &Parts, body: &[u8]) -> Result<AnalysisRequest, Problem> {
    // The query is read alone too, so that a mistake in it shows even where the body has the same field.
    let query = head.uri.query().unwrap_or_default();
    let mut in_query = Fields::default();
    in_query.add_query(query);
    let format = in_query.take()?;
    let mut from_query = options(&in_query)?;
    in_query.finish()?;

    let media_type = upload::media_type(head);
    from_query.text.markup = from_query.text.markup.or(match media_type.as_str() {
        "text/markdown" => Some(Markup::Markdown),
        "text/html" => Some(Markup::Html),
        _ => None,
    });
    let content = match media_type.as_str() {
        "application/json" => None,
        "text/plain" | "text/markdown" | "text/html" => Some(Content::Text(upload::text(body)?.to_owned())),
        "text/x-conllu" => {
            let sentences = AnnotationFormat::Conllu.sentences(lines(body));
            Some(Content::Sentences(Annotations::new(context).read("CoNLL-U", sentences)?))
        }
        _ => {
            let detail = "set `Content-Type` to `application/json`, `text/plain`, `text/markdown`, `text/html` or `text/x-conllu`";
            return Err(Code::UnsupportedMediaType.problem(detail));
        }
    };
    let (input, options) = if content.is_some() {
        (TextInput::default(), from_query)
    } else {
        let mut fields = Fields::from_json(upload::text(body)?)?;
        let input = fields.take()?;
        let from_body = options(&fields)?;
        fields.finish()?;
        fields.add_query(query);
        (input, if query.is_empty() { from_body } else { options(&fields)? })
    };
    Ok(AnalysisRequest { many: input.is_list(), sources: input.sources(context, content)?, options, format })
}
