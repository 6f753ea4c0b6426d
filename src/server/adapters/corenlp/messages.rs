//! The fields of CoreNLP's protobuf messages that treeline reads or writes, with the numbers of `CoreNLP.proto`.

use bytes::Bytes;
use prost::Message;

#[derive(Message)]
pub struct Document {
    #[prost(string, required, tag = 1)]
    pub text: String,
    /// Each is a [`Sentence`], so that only one at a time need be held as data.
    #[prost(bytes = "bytes", repeated, tag = 2)]
    pub sentences: Vec<Bytes>,
    #[prost(string, optional, tag = 7)]
    pub doc_date: Option<String>,
    /// Each is a [`Mention`].
    #[prost(bytes = "bytes", repeated, tag = 9)]
    pub mentions: Vec<Bytes>,
    #[prost(bool, optional, tag = 13)]
    pub has_entity_mentions: Option<bool>,
}

#[derive(Message)]
pub struct Sentence {
    /// Each is a [`Token`].
    #[prost(bytes = "bytes", repeated, tag = 1)]
    pub tokens: Vec<Bytes>,
    #[prost(uint32, required, tag = 2)]
    pub token_offset_begin: u32,
    #[prost(uint32, required, tag = 3)]
    pub token_offset_end: u32,
    #[prost(uint32, optional, tag = 4)]
    pub sentence_index: Option<u32>,
    #[prost(uint32, optional, tag = 5)]
    pub character_offset_begin: Option<u32>,
    #[prost(uint32, optional, tag = 6)]
    pub character_offset_end: Option<u32>,
    /// A [`ParseTree`].
    #[prost(bytes = "bytes", optional, tag = 7)]
    pub parse_tree: Option<Bytes>,
    /// These three are each a [`DependencyGraph`].
    #[prost(bytes = "bytes", optional, tag = 8)]
    pub basic_dependencies: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = 17)]
    pub enhanced_dependencies: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = 18)]
    pub enhanced_plus_plus_dependencies: Option<Bytes>,
    /// Each is a [`Mention`].
    #[prost(bytes = "bytes", repeated, tag = 55)]
    pub mentions: Vec<Bytes>,
    #[prost(bool, optional, tag = 65)]
    pub has_entity_mentions: Option<bool>,
}

#[derive(Message)]
pub struct Token {
    #[prost(string, optional, tag = 1)]
    pub word: Option<String>,
    #[prost(string, optional, tag = 2)]
    pub pos: Option<String>,
    #[prost(string, optional, tag = 3)]
    pub value: Option<String>,
    #[prost(string, optional, tag = 5)]
    pub before: Option<String>,
    #[prost(string, optional, tag = 6)]
    pub after: Option<String>,
    #[prost(string, optional, tag = 7)]
    pub original_text: Option<String>,
    #[prost(string, optional, tag = 8)]
    pub ner: Option<String>,
    #[prost(string, optional, tag = 10)]
    pub lemma: Option<String>,
    #[prost(uint32, optional, tag = 11)]
    pub begin_char: Option<u32>,
    #[prost(uint32, optional, tag = 12)]
    pub end_char: Option<u32>,
    #[prost(uint32, optional, tag = 17)]
    pub token_begin_index: Option<u32>,
    #[prost(uint32, optional, tag = 18)]
    pub token_end_index: Option<u32>,
    #[prost(uint32, optional, tag = 74)]
    pub codepoint_offset_begin: Option<u32>,
    #[prost(uint32, optional, tag = 75)]
    pub codepoint_offset_end: Option<u32>,
}

#[derive(Message)]
pub struct ParseTree {
    /// Each is a `ParseTree`. As bytes they take no recursion to read, write or drop.
    #[prost(bytes = "bytes", repeated, tag = 1)]
    pub children: Vec<Bytes>,
    #[prost(string, optional, tag = 2)]
    pub value: Option<String>,
}

#[derive(Message)]
pub struct DependencyGraph {
    #[prost(message, repeated, tag = 1)]
    pub nodes: Vec<Node>,
    #[prost(message, repeated, tag = 2)]
    pub edges: Vec<Edge>,
    /// Word numbers, from 1.
    #[prost(uint32, repeated, tag = 3)]
    pub roots: Vec<u32>,
    /// Indices into `nodes`.
    #[prost(uint32, repeated, tag = 5)]
    pub root_nodes: Vec<u32>,
}

#[derive(Message)]
pub struct Node {
    #[prost(uint32, required, tag = 1)]
    pub sentence_index: u32,
    #[prost(uint32, required, tag = 2)]
    pub index: u32,
}

#[derive(Message)]
pub struct Edge {
    #[prost(uint32, required, tag = 1)]
    pub source: u32,
    #[prost(uint32, required, tag = 2)]
    pub target: u32,
    #[prost(string, optional, tag = 3)]
    pub dep: Option<String>,
    /// Whether the basic tree lacks it.
    #[prost(bool, optional, tag = 4)]
    pub is_extra: Option<bool>,
    #[prost(int32, optional, tag = 7)]
    pub language: Option<i32>,
}

/// Its tokens are counted over the whole document, despite their names.
#[derive(Message)]
pub struct Mention {
    #[prost(uint32, optional, tag = 1)]
    pub sentence_index: Option<u32>,
    #[prost(uint32, required, tag = 2)]
    pub token_start_in_sentence_inclusive: u32,
    #[prost(uint32, required, tag = 3)]
    pub token_end_in_sentence_exclusive: u32,
    #[prost(string, required, tag = 4)]
    pub ner: String,
    #[prost(string, optional, tag = 6)]
    pub entity_type: Option<String>,
    #[prost(uint32, optional, tag = 10)]
    pub entity_mention_index: Option<u32>,
    #[prost(string, optional, tag = 12)]
    pub entity_mention_text: Option<String>,
}
