//! Reads files of each kind of input as blocks of sources, for [`super::analyze_stream`].

use std::io::Read;

use serde::Deserialize;

use super::{Content, Job, SentenceMode, Source};
use crate::format::{Lines, ReadError, conllu, read_line};

/// A block ends at the first natural boundary after this, or sooner if the input pauses.
const BLOCK_BYTES: usize = 1 << 18;
/// A paragraph that grows past this is divided between two sentences.
const PARAGRAPH_BYTES: usize = 1 << 20;
/// What cannot be divided, since the caller called it one sentence, is refused past this.
const UNDIVIDED_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Input {
    /// Running text. A blank line always ends a sentence, and a single line break is a space
    Text,
    /// A raw sentence on each line
    Lines,
    /// A sentence on each line, with spaces between its words
    Tokens,
    /// CoNLL-U, whose sentences, words, comments and MISC are kept
    Conllu,
    /// A JSON object on each line, with `text` and optionally `id`
    Jsonl,
}

/// The kinds of [`Input`] that raw text for training can be.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum TextKind {
    /// Running text
    #[default]
    Text,
    /// A raw sentence on each line
    Lines,
    /// A sentence on each line, with spaces between its words
    Tokens,
}

#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    id: serde_json::Value,
    text: String,
}

pub struct BlockReader<'a, R> {
    lines: Lines<R>,
    input: Input,
    job: &'a Job,
    id: Option<String>,
    /// Text that was read, and belongs to the next block.
    carried: String,
    mid_paragraph: bool,
    ended: bool,
}

impl<'a, R: Read> BlockReader<'a, R> {
    /// Unless it is JSON lines, the input is one document, which gets `id`.
    pub fn new(reader: R, input: Input, job: &'a Job, id: Option<String>) -> Self {
        Self {
            lines: Lines::new(reader),
            input,
            job,
            id,
            carried: String::new(),
            mid_paragraph: false,
            ended: false,
        }
    }

    /// A bad JSON record goes to `skip`, and reading goes on. After any other error it cannot.
    pub fn next_block(&mut self, skip: impl FnMut(ReadError)) -> Result<Option<Vec<Source>>, ReadError> {
        if self.ended {
            return Ok(None);
        }
        let mid_paragraph = self.mid_paragraph;
        let content = match self.input {
            Input::Jsonl => return self.records(skip).map(Some),
            Input::Text | Input::Lines => Content::Text(self.text()?),
            Input::Tokens => {
                let words = |line: &str| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
                Content::Tokens(
                    self.text()?.split(['\r', '\n']).map(words).filter(|words| !words.is_empty()).collect(),
                )
            }
            Input::Conllu => Content::Sentences(self.sentences()?),
        };
        Ok(Some(vec![Source { id: self.id.clone(), content, mid_paragraph, closes: self.ended }]))
    }

    fn is_full(&self, bytes: usize) -> bool {
        bytes >= BLOCK_BYTES || self.lines.drained()
    }

    fn text(&mut self) -> Result<String, ReadError> {
        let mut text = std::mem::take(&mut self.carried);
        let divisible = self.job.sentences != Some(SentenceMode::Single);
        let by_line = self.input == Input::Tokens || self.job.sentences == Some(SentenceMode::Lines);
        self.mid_paragraph = false;
        while self.lines.advance()? {
            text.push_str(self.lines.line());
            if divisible && (by_line || self.lines.line().trim().is_empty()) && self.is_full(text.len()) {
                return Ok(text);
            } else if divisible && text.len() > PARAGRAPH_BYTES {
                self.carried = text.split_off(self.job.late_sentence_start(&text));
                self.mid_paragraph = !self.carried.is_empty();
                return Ok(text);
            } else if text.len() > UNDIVIDED_BYTES {
                return Err(self.lines.error("the single sentence is longer than 1 GiB"));
            }
        }
        self.ended = true;
        Ok(text)
    }

    fn sentences(&mut self) -> Result<Vec<crate::doc::Sentence>, ReadError> {
        let mut sentences = Vec::new();
        let mut bytes = 0;
        while let Some(sentence) = conllu::next_sentence(&mut self.lines)? {
            bytes += sentence.text.len();
            sentences.push(sentence);
            if self.is_full(bytes) {
                return Ok(sentences);
            }
        }
        self.ended = true;
        Ok(sentences)
    }

    fn records(&mut self, mut skip: impl FnMut(ReadError)) -> Result<Vec<Source>, ReadError> {
        let mut sources = Vec::new();
        let mut bytes = 0;
        loop {
            match self.lines.advance() {
                Ok(true) if self.lines.record().is_empty() => {}
                Ok(true) => match read_record(self.lines.record()) {
                    Ok((id, text)) => sources.push(Source::whole(id, Content::Text(text))),
                    Err(cause) => skip(self.lines.error(cause)),
                },
                Ok(false) => self.ended = true,
                Err(error) if self.lines.broken() => return Err(error),
                Err(error) => skip(error),
            }
            bytes += self.lines.line().len();
            if self.ended || self.is_full(bytes) {
                return Ok(sources);
            }
        }
    }
}

/// The id and the text on a line of JSON.
pub fn read_record(line: &str) -> Result<(Option<String>, String), String> {
    let Record { id, text } = read_line(line, "`text`")?;
    let id = match id {
        serde_json::Value::Null => None,
        serde_json::Value::String(id) => Some(id),
        serde_json::Value::Number(id) => Some(id.to_string()),
        _ => return Err("`id` must be a string or a number".into()),
    };
    Ok((id, text))
}
