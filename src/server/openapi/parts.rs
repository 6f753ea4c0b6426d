//! Joins the schemas of the structs that share a request, and of the stages that add to a sentence.
//! Generated clients are simplest with no inheritance, so each becomes one plain object.

use clap::ValueEnum;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;
use utoipa::openapi::{RefOr, Schema};

use crate::engine::{GenerateOptions, GrammarOptions, HeadRules, Options, TextOptions};
use crate::format::{Format, FormatOptions};
use crate::search::Search;
use crate::server::grammars::GrammarChoice;
use crate::server::text_fields::TextInput;
use crate::stage::{Stage, Task};
use crate::syntax;

type Components = Vec<(String, RefOr<Schema>)>;
/// Gives a struct's fields, and adds the schemas that they refer to.
type Part = fn(&mut Components) -> Map<String, Value>;

const ANALYSIS_OPTIONS: [Part; 3] = [fields::<TextOptions>, fields::<Options>, fields::<Task>];
/// What each request takes beside the fields of its own struct.
const REQUESTS: &[(&str, &[Part])] = &[
    ("AnalysisRequest", &[fields::<TextInput>]),
    ("AnalysisRequest", &ANALYSIS_OPTIONS),
    (
        "GrammarRequest",
        &[fields::<TextInput>, fields::<TextOptions>, fields::<GrammarChoice>, fields::<GrammarOptions>],
    ),
    ("GenerateRequest", &[fields::<GrammarChoice>, fields::<GenerateOptions>]),
    ("ScoreRequest", &[fields::<TextInput>, fields::<TextOptions>]),
    ("SearchRequest", &[fields::<TextInput>, fields::<TextOptions>]),
];

fn fields<T: ToSchema>(components: &mut Components) -> Map<String, Value> {
    T::schemas(components);
    let mut fields = json!(T::schema())["properties"].as_object().cloned().unwrap_or_default();
    for field in fields.values_mut().filter_map(Value::as_object_mut) {
        // A generated client would send a default, and so override the query or the server's own.
        field.remove("default");
    }
    fields
}

/// A field that is `null` counts as left out.
fn nullable(mut field: Value) -> Value {
    if let Some(kind) = field["type"].as_str() {
        field["type"] = json!([kind, "null"]);
    } else if let Some(reference) = field.as_object_mut().and_then(|field| field.remove("$ref")) {
        field["oneOf"] = json!([{"type": "null"}, {"$ref": reference}]);
    }
    field
}

/// A field as a query parameter, which cannot be `null`, and in which a list is a string.
fn parameter((name, field): (String, Value)) -> Value {
    let present = |schema: &&Value| **schema != "null" && schema["type"] != "null";
    let mut schema =
        field["oneOf"].as_array().and_then(|choices| choices.iter().find(present)).unwrap_or(&field).clone();
    if let Some(kind) = schema["type"].as_array().and_then(|kinds| kinds.iter().find(present)) {
        schema["type"] = kind.clone();
    }
    let own = schema.as_object_mut().and_then(|schema| schema.remove("description"));
    let mut description =
        field["description"].as_str().or(own.as_ref().and_then(Value::as_str)).unwrap_or_default().to_owned();
    if schema["type"] == "array" {
        schema = json!({"type": "string"});
        description += " Separate the items by commas, or give the list as JSON.";
    }
    json!({"name": name, "in": "query", "description": description, "required": false, "schema": schema})
}

/// Turns the `allOf` that a flattened field makes into one object.
fn flatten(schema: &mut Value) {
    let Some(Value::Array(parts)) = schema.as_object_mut().and_then(|schema| schema.remove("allOf")) else {
        return;
    };
    let all = |key: &'static str| parts.iter().map(move |part| &part[key]);
    schema["type"] = "object".into();
    schema["required"] = all("required").filter_map(Value::as_array).flatten().cloned().collect();
    schema["properties"] =
        Value::Object(all("properties").filter_map(Value::as_object).flat_map(Map::clone).collect());
}

pub fn assemble(document: &mut Value) {
    let mut components = Components::new();
    let schemas = &mut document["components"]["schemas"];
    schemas.as_object_mut().into_iter().flat_map(Map::values_mut).for_each(flatten);
    for (request, parts) in REQUESTS {
        for (name, field) in parts.iter().flat_map(|part| part(&mut components)) {
            schemas[request]["properties"][name] = nullable(field);
        }
        schemas[request]["type"] = "object".into();
        schemas[request]["additionalProperties"] = false.into();
    }
    let search = Search::new(Vec::new());
    let derived = syntax::STAGES.iter().flat_map(|&stage| Some((stage.provides().first()?.name(), stage)));
    for (name, stage) in derived.chain([("projective", &HeadRules as &dyn Stage), ("matches", &search)]) {
        if let Some(schema) = stage.schema(&mut components) {
            schemas["Sentence"]["properties"][name] = json!(schema);
        }
    }
    let parts = [fields::<FormatOptions> as Part].into_iter().chain(ANALYSIS_OPTIONS);
    let mut query: Vec<Value> = parts.flat_map(|part| part(&mut components)).map(parameter).collect();
    for format in query.iter_mut().filter(|parameter| parameter["name"] == "format") {
        // Its reply is JSON but no `Analysis`, which is all that these operations can promise.
        let named = Format::value_variants().iter().filter(|&&format| format != Format::Spacy);
        format["schema"] = json!({"type": "string", "enum": named.collect::<Vec<_>>()});
        format["description"] =
            "By default `json`. `/v1/analyze/{format}` has `spacy` too, and suits generated clients.".into();
    }
    for (name, schema) in components {
        schemas[&name] = json!(schema);
        flatten(&mut schemas[&name]);
    }
    for item in document["paths"].as_object_mut().into_iter().flat_map(Map::values_mut) {
        let body = "/post/requestBody/content/application~1json/schema/$ref";
        if item.pointer(body).is_some_and(|schema| schema == "#/components/schemas/AnalysisRequest") {
            let own = item["post"]["parameters"].as_array().cloned().unwrap_or_default();
            let others =
                query.iter().filter(|parameter| own.iter().all(|own| own["name"] != parameter["name"]));
            item["post"]["parameters"] = own.iter().chain(others).cloned().collect();
        }
    }
}
