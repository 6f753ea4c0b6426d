//! CoreNLP's `serialized` format: a protobuf `Document` after its length.

use bytes::Bytes;
use prost::{DecodeError, Message};

use super::input::{Input, Original};
use super::messages::{self, DependencyGraph, Document, Edge, Node, ParseTree};
use super::output::{Annotation, Dependency, Mention, Sentence, Token};
use crate::doc::{self, Layer, Step, Tree, TreeBuilder, Word};
use crate::engine::Content;
use crate::server::problem::{Code, Problem};

/// `UniversalEnglish`, by which CoreNLP's own client looks a relation up.
const RELATIONS: i32 = 9;

pub fn write(annotation: &Annotation, text: &str) -> Vec<u8> {
    let mut document = Document {
        text: text.to_owned(),
        doc_date: annotation.doc_date.map(str::to_owned),
        ..Document::default()
    };
    for sentence in &annotation.sentences {
        let mentions = (document.mentions.len()..).zip(sentence.entitymentions.iter().flatten());
        let mentions: Vec<_> = mentions.map(|(index, entity)| mention(entity, index, sentence)).collect();
        document.mentions.extend_from_slice(&mentions);
        document.has_entity_mentions = Some(sentence.entitymentions.is_some());
        document.sentences.push(write_sentence(sentence, mentions));
    }
    document.encode_length_delimited_to_vec()
}

fn bytes(message: impl Message) -> Bytes {
    message.encode_to_vec().into()
}

/// The limit on a body keeps every count and offset far below `u32::MAX`.
fn number(value: usize) -> u32 {
    value as u32
}

fn write_sentence(sentence: &Sentence, mentions: Vec<Bytes>) -> Bytes {
    let graph = |edges: &Option<Vec<Dependency>>| edges.as_ref().map(|edges| graph(edges, sentence));
    let enhanced = graph(&sentence.enhanced_dependencies);
    bytes(messages::Sentence {
        tokens: (sentence.earlier_words..).zip(&sentence.tokens).map(token).collect(),
        token_offset_begin: number(sentence.earlier_words),
        token_offset_end: number(sentence.earlier_words + sentence.tokens.len()),
        sentence_index: Some(number(sentence.index)),
        character_offset_begin: sentence
            .tokens
            .first()
            .map(|token| number(token.offsets.character_offset_begin)),
        character_offset_end: sentence.tokens.last().map(|token| number(token.offsets.character_offset_end)),
        parse_tree: sentence
            .analysis
            .constituents
            .is_some()
            .then(|| write_tree(&sentence.analysis.to_tree())),
        basic_dependencies: graph(&sentence.basic_dependencies),
        enhanced_dependencies: enhanced.clone(),
        enhanced_plus_plus_dependencies: enhanced,
        mentions,
        has_entity_mentions: Some(sentence.entitymentions.is_some()),
    })
}

fn token((index, token): (usize, &Token)) -> Bytes {
    bytes(messages::Token {
        word: Some(token.word.into()),
        pos: token.pos.map(Into::into),
        value: Some(token.word.into()),
        before: Some(token.before.into()),
        after: Some(token.after.into()),
        original_text: Some(token.original_text.into()),
        ner: token.ner.map(Into::into),
        lemma: token.lemma.map(Into::into),
        begin_char: Some(number(token.offsets.character_offset_begin)),
        end_char: Some(number(token.offsets.character_offset_end)),
        token_begin_index: Some(number(index)),
        token_end_index: Some(number(index + 1)),
        codepoint_offset_begin: token.offsets.codepoint_offset_begin.map(number),
        codepoint_offset_end: token.offsets.codepoint_offset_end.map(number),
    })
}

fn mention(mention: &Mention, index: usize, sentence: &Sentence) -> Bytes {
    bytes(messages::Mention {
        sentence_index: Some(number(sentence.index)),
        token_start_in_sentence_inclusive: number(mention.doc_token_begin),
        token_end_in_sentence_exclusive: number(mention.doc_token_end),
        ner: mention.ner.into(),
        entity_type: Some(mention.ner.into()),
        entity_mention_index: Some(number(index)),
        entity_mention_text: Some(mention.text.into()),
    })
}

fn graph(dependencies: &[Dependency], sentence: &Sentence) -> Bytes {
    let node = |index| Node { sentence_index: number(sentence.index), index: number(index) };
    let mut graph =
        DependencyGraph { nodes: (1..=sentence.tokens.len()).map(node).collect(), ..Default::default() };
    for &Dependency { dep, governor, dependent, .. } in dependencies {
        if governor == 0 {
            graph.roots.push(number(dependent));
            graph.root_nodes.push(number(dependent - 1));
        } else {
            graph.edges.push(Edge {
                source: number(governor),
                target: number(dependent),
                dep: Some(dep.into()),
                is_extra: Some(sentence.analysis.words[dependent - 1].head != Some(governor)),
                language: Some(RELATIONS),
            });
        }
    }
    bytes(graph)
}

fn write_tree(tree: &Tree) -> Bytes {
    let node = |value: &str, children| bytes(ParseTree { children, value: Some(value.into()) });
    // The children so far of each open node, under a list for the root itself.
    let mut open = vec![Vec::new()];
    tree.walk(|step| {
        let finished = match step {
            Step::Open(_) => return open.push(Vec::new()),
            Step::Word(word) => node(word, Vec::new()),
            Step::Close(phrase) => node(&phrase.label, open.pop().unwrap_or_default()),
        };
        open.last_mut().into_iter().for_each(|siblings| siblings.push(finished.clone()));
    });
    open.concat().pop().unwrap_or_default()
}

/// Its words with their tags and lemmas, and its phrase trees.
pub fn read(body: Bytes) -> Result<Input, Problem> {
    let unreadable = |error: DecodeError| {
        Code::MalformedBody.problem(format!("the body is no serialized `Document`: {error}"))
    };
    let document = Document::decode_length_delimited(body).map_err(unreadable)?;
    let mut given_layers = Vec::new();
    let mut sentences = Vec::new();
    let mut spans = Vec::new();
    let mut end = 0;
    for sentence in document.sentences {
        let sentence = read_sentence(sentence, &mut given_layers).map_err(unreadable)?;
        for (index, word) in sentence.words.iter().enumerate() {
            let found =
                document.text[end..].find(word.form.as_str()).filter(|_| !word.form.trim().is_empty());
            let start = end
                + found.ok_or_else(|| {
                    let place = format!("token {index} of sentence {}", sentences.len());
                    Code::InvalidInput
                        .problem(format!("{place} is blank, or is not in the document's `text`"))
                })?;
            end = start + word.form.len();
            spans.push(start..end);
        }
        if sentence.words.is_empty() {
            return Err(Code::InvalidInput.problem(format!("sentence {} has no tokens", sentences.len())));
        }
        sentences.push(sentence);
    }
    if sentences.is_empty() && !document.text.trim().is_empty() {
        return Err(Code::InvalidInput.problem("the document has no sentences; send its text as text"));
    }
    let original = Original::of_words(document.text, spans);
    Ok(Input { original, content: Content::Sentences(sentences), given_layers })
}

fn read_sentence(bytes: Bytes, layers: &mut Vec<Layer>) -> Result<doc::Sentence, DecodeError> {
    let given = messages::Sentence::decode(bytes)?;
    let mut note =
        |layer, is_given: bool| layers.extend((is_given && !layers.contains(&layer)).then_some(layer));
    note(Layer::Dependency, given.basic_dependencies.is_some());
    note(Layer::Constituency, given.parse_tree.is_some());
    let mut sentence =
        given.parse_tree.map(read_tree).transpose()?.map(|tree| tree.to_sentence()).unwrap_or_default();
    if sentence.words.len() != given.tokens.len() {
        sentence = doc::Sentence::default();
    }
    for (index, token) in given.tokens.into_iter().enumerate() {
        let token = messages::Token::decode(token)?;
        note(Layer::Xpos, token.pos.is_some());
        note(Layer::Lemma, token.lemma.is_some());
        note(Layer::Entities, token.ner.is_some());
        if index == sentence.words.len() {
            sentence.words.push(Word::default());
        }
        let word = &mut sentence.words[index];
        word.form = token.original_text.or(token.word).unwrap_or_default().into();
        word.xpos = word.xpos.take().or(token.pos.map(Into::into));
        word.lemma = token.lemma.map(Into::into);
        if word.form.is_empty() {
            // The caller refuses it, and two bytes of a body must not become a word each.
            break;
        }
    }
    sentence.rebuild_text();
    Ok(sentence)
}

fn read_tree(root: Bytes) -> Result<Tree, DecodeError> {
    let mut builder = TreeBuilder::default();
    let mut tree = None;
    let mut open = vec![vec![root].into_iter()];
    while let Some(children) = open.last_mut() {
        let Some(node) = children.next().map(ParseTree::decode).transpose()? else {
            open.pop();
            tree = tree.or_else(|| builder.close());
            continue;
        };
        if node.children.is_empty() {
            builder.word(node.value());
        } else {
            builder.open(node.value());
            open.push(node.children.into_iter());
        }
    }
    Ok(tree.unwrap_or_default())
}
