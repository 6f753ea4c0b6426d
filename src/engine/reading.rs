//! Reads files of each kind of input as blocks of sources, for [`super::analyze_stream`].

use std::io::Read;

use serde::Deserialize;

use super::group::late_sentence_start;
use super::job::Choice;
use super::{Content, Job, RecordFields, SentenceMode, Source, with_written_tree};
use crate::doc::Sentence;
use crate::format::{Lines, ReadError, brackets, conllu};
use crate::markup::{Markup, MarkupReader, Prose};

/// A block ends at the first natural boundary after this, or sooner if the input pauses.
const BLOCK_BYTES: usize = 1 << 18;
/// A paragraph that grows past this is divided between two sentences.
const PARAGRAPH_BYTES: usize = 1 << 20;
/// What cannot be divided, since the caller called it one sentence, is refused past this.
const UNDIVIDED_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Input {
    /// Running text, plain or with markup. A blank line always ends a sentence
    Text,
    /// A raw sentence on each line
    Lines,
    /// A sentence on each line, with spaces between its words
    Tokens,
    /// CoNLL-U, whose sentences, words, comments and MISC are kept
    Conllu,
    /// Bracketed trees, whose words and phrases are kept
    Brackets,
    /// A JSON object on each line, with `text` and optionally `id`, `language` and `model`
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

pub struct BlockReader<'a, R> {
    lines: Lines<R>,
    input: Input,
    job: &'a Job,
    fields: &'a RecordFields,
    id: Option<String>,
    /// The document's pipeline, once its language is known.
    choice: Option<Choice>,
    markup: Option<MarkupReader>,
    /// Text that was read, and belongs to the next block.
    carried: String,
    /// The bytes of the current line that follow the last tree.
    unread: usize,
    mid_paragraph: bool,
    ended: bool,
}

impl<'a, R: Read> BlockReader<'a, R> {
    /// Unless it is JSON lines, the input is one document, which gets `id`.
    pub fn new(reader: R, input: Input, job: &'a Job, fields: &'a RecordFields, id: Option<String>) -> Self {
        Self {
            lines: Lines::new(reader),
            input,
            job,
            fields,
            id,
            choice: None,
            markup: job.text.markup.and_then(MarkupReader::new),
            carried: String::new(),
            unread: 0,
            mid_paragraph: false,
            ended: false,
        }
    }

    /// Sets the markup, unless the job names one.
    pub fn or_markup(self, markup: Markup) -> Self {
        Self { markup: MarkupReader::new(self.job.text.markup.unwrap_or(markup)), ..self }
    }

    /// A bad JSON record goes to `skip`, and reading goes on. After any other error it cannot.
    pub fn next_block(&mut self, skip: impl FnMut(ReadError)) -> Result<Option<Vec<Source>>, ReadError> {
        if self.ended {
            return Ok(None);
        }
        let mid_paragraph = self.mid_paragraph;
        let content = match self.input {
            Input::Jsonl => return self.records(skip).map(Some),
            Input::Text | Input::Lines => match self.markup.take() {
                Some(mut reader) => {
                    let prose = self.prose(&mut reader)?;
                    self.markup = Some(reader);
                    Content::Prose(Box::new(prose))
                }
                None => Content::Text(self.text()?),
            },
            Input::Tokens => {
                let words = |line: &str| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
                Content::Tokens(
                    self.text()?.split(['\r', '\n']).map(words).filter(|words| !words.is_empty()).collect(),
                )
            }
            Input::Conllu | Input::Brackets => Content::Sentences(self.sentences()?),
        };
        let source = Source { mid_paragraph, closes: self.ended, ..Source::whole(self.id.clone(), content) };
        Ok(Some(vec![Source { choice: self.choose(&source), ..source }]))
    }

    /// After an error here the job meets the same one, and reports it.
    fn choose(&mut self, source: &Source) -> Option<Choice> {
        self.choice = self.choice.take().or_else(|| self.job.choose(source).ok());
        self.choice.clone()
    }

    fn is_full(&self, bytes: usize) -> bool {
        bytes >= BLOCK_BYTES || self.lines.drained()
    }

    fn text(&mut self) -> Result<String, ReadError> {
        let mut text = std::mem::take(&mut self.carried);
        let divisible = self.job.text.sentences != Some(SentenceMode::Single);
        let by_line = self.input == Input::Tokens || self.job.text.sentences == Some(SentenceMode::Lines);
        self.mid_paragraph = false;
        while self.lines.advance()? {
            text.push_str(self.lines.line());
            let at_boundary = divisible && (by_line || self.lines.line().trim().is_empty());
            // White space alone does not tell the language.
            if at_boundary && self.is_full(text.len()) && (self.choice.is_some() || !text.trim().is_empty()) {
                self.mid_paragraph = !self.lines.line().trim().is_empty();
                return Ok(text);
            } else if divisible && text.len() > PARAGRAPH_BYTES {
                let start = match self.choose(&Source::whole(None, Content::Text(text.clone()))) {
                    Some(Choice::Analysed(pipeline)) => late_sentence_start(&self.job.text, pipeline, &text),
                    _ => text.len(),
                };
                self.carried = text.split_off(start);
                self.mid_paragraph = !self.carried.is_empty();
                return Ok(text);
            } else if text.len() > UNDIVIDED_BYTES {
                return Err(self.lines.error("the single sentence is longer than 1 GiB"));
            }
        }
        self.ended = true;
        Ok(text)
    }

    fn prose(&mut self, reader: &mut MarkupReader) -> Result<Prose, ReadError> {
        let divisible = self.job.text.sentences != Some(SentenceMode::Single);
        let mut next_try = 0;
        while self.lines.advance()? {
            self.carried.push_str(self.lines.line());
            let bytes = self.carried.len();
            if divisible && bytes >= next_try && self.is_full(bytes) {
                if let Some(prose) = reader
                    .take_complete(&mut self.carried)
                    .map_err(|cause| self.lines.error(cause.to_string()))?
                {
                    return Ok(prose);
                }
                // A huge block is not read again for each line.
                next_try = if bytes < BLOCK_BYTES { 0 } else { bytes + bytes / 2 };
            } else if bytes > UNDIVIDED_BYTES {
                return Err(self.lines.error("a single sentence or block is longer than 1 GiB"));
            }
        }
        self.ended = true;
        reader.finish(std::mem::take(&mut self.carried)).map_err(|cause| self.lines.error(cause.to_string()))
    }

    fn sentences(&mut self) -> Result<Vec<Sentence>, ReadError> {
        let mut sentences = Vec::new();
        let mut bytes = 0;
        while let Some(sentence) = self.next_sentence()? {
            bytes += sentence.text.len();
            sentences.push(sentence);
            if self.is_full(bytes) {
                return Ok(sentences);
            }
        }
        self.ended = true;
        Ok(sentences)
    }

    fn next_sentence(&mut self) -> Result<Option<Sentence>, ReadError> {
        match self.input {
            Input::Brackets => {
                Ok(brackets::next_tree(&mut self.lines, &mut self.unread, false)?.map(with_written_tree))
            }
            _ => conllu::next_sentence(&mut self.lines),
        }
    }

    fn records(&mut self, mut skip: impl FnMut(ReadError)) -> Result<Vec<Source>, ReadError> {
        let mut sources = Vec::new();
        let mut bytes = 0;
        loop {
            match self.lines.advance() {
                Ok(true) if self.lines.record().is_empty() => {}
                Ok(true) => match self.fields.read(self.lines.record()) {
                    Ok(mut source) => match source.content.read_markup(self.job.text.markup) {
                        Ok(()) => sources.push(source),
                        Err(cause) => skip(self.lines.error(cause.to_string())),
                    },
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
