//! CommonMark, with GitHub's tables, task lists, footnotes and alerts, and front matter.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};
use rustc_hash::FxHashSet;

use super::blocks::{Blocks, Role};
use super::{TooDeep, html};
use crate::doc::Block;
use crate::format::without_bom;
use crate::interrupt;

/// The older footnotes need no definition, which may be in another stretch.
const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_OLD_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

const SHORT_BYTES: usize = 1 << 15;

/// What a stretch needs to know of those before it.
#[derive(Clone, Default)]
pub struct State {
    started: bool,
    link_labels: Arc<FxHashSet<String>>,
}

/// The length of the YAML or TOML that starts a page, or `None` if it has not ended.
fn front_matter(source: &str) -> Option<usize> {
    let mut lines = source.split_inclusive(if source.contains('\n') { '\n' } else { '\r' });
    let fence = lines.next().unwrap_or_default();
    let has_key = |line: &str| line.contains([':', '=']) || line.starts_with(['#', '[']);
    if !matches!(fence.trim_end(), "---" | "+++") || !lines.clone().next().is_none_or(has_key) {
        return Some(0);
    }
    let mut length = fence.len();
    lines.find_map(|line| {
        length += line.len();
        (line.trim_end() == fence.trim_end()).then_some(length)
    })
}

fn role(tag: TagEnd) -> Option<Role> {
    Some(match tag {
        TagEnd::Paragraph | TagEnd::FootnoteDefinition | TagEnd::List(_) => Role::Block(None),
        TagEnd::Heading(_) => Role::Block(Some(Block::Heading)),
        TagEnd::Item => Role::Block(Some(Block::Item)),
        TagEnd::TableCell => Role::Block(Some(Block::Cell)),
        TagEnd::BlockQuote(_) => Role::Block(Some(Block::Quote)),
        TagEnd::CodeBlock => Role::HiddenBlock,
        TagEnd::Image => Role::HiddenInline,
        _ => return None,
    })
}

impl State {
    /// Where the Markdown itself starts, or `None` inside front matter.
    fn body_start(&self, source: &str) -> Option<usize> {
        let text = without_bom(source);
        let skipped = if self.started { 0 } else { front_matter(text)? };
        Some(source.len() - text.len() + skipped)
    }

    /// Up to the last block or item at the top level, which the next line may go on with.
    pub fn complete_length(&mut self, source: &str) -> usize {
        let Some(origin) = self.body_start(source) else { return 0 };
        let body = &source[origin..];
        let mut depth = 0;
        let mut length = 0;
        let events = Parser::new_ext(body, EXTENSIONS).into_offset_iter();
        Arc::make_mut(&mut self.link_labels)
            .extend(events.reference_definitions().iter().map(|(label, _)| label.to_lowercase()));
        for (event, span) in events {
            match event {
                Event::Start(tag) => {
                    let line_start = || body[..span.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
                    if depth == 0 || (depth == 1 && tag == Tag::Item) {
                        length = line_start();
                    }
                    let is_leaf = matches!(tag, Tag::Paragraph | Tag::Heading { .. });
                    let after = &body[span.end..];
                    if depth == 0 && is_leaf && after.ends_with('\n') && after.trim_start().is_empty() {
                        return source.len();
                    }
                    depth += 1;
                }
                Event::End(_) => depth -= 1,
                _ => {}
            }
        }
        if length == 0 { 0 } else { origin + length }
    }

    pub fn read(&mut self, source: &str, blocks: &mut Blocks, is_last: bool) -> Result<(), TooDeep> {
        let origin = self.body_start(source).unwrap_or(source.len() - without_bom(source).len());
        let body = &source[origin..];
        // In a long document a definition may be in a later stretch, so `[text][label]` is taken for a link.
        let is_whole = is_last || source.len() < SHORT_BYTES;
        let defined_elsewhere = |link: BrokenLink| {
            let is_index = body[..link.span.start].ends_with(char::is_alphanumeric);
            let is_link = self.link_labels.contains(&link.reference.to_lowercase())
                || !(is_whole || is_index || link.link_type == LinkType::Shortcut);
            is_link.then_some((CowStr::Borrowed(""), CowStr::Borrowed("")))
        };
        let mut events = Parser::new_with_broken_link_callback(body, EXTENSIONS, Some(defined_elsewhere))
            .into_offset_iter();
        while let Some((event, span)) = events.next() {
            interrupt::check();
            let raw = &body[span.clone()];
            let span = origin + span.start..origin + span.end;
            match event {
                Event::Start(Tag::HtmlBlock) => {
                    let lines = events.by_ref().take_while(|(event, _)| !matches!(event, Event::End(_)));
                    let lines = lines.map(|(_, line)| origin + line.start..origin + line.end);
                    html::read(&only_lines(source, span.start, lines), span.start, blocks)?;
                    blocks.end_paragraph();
                }
                Event::Start(tag) => role(tag.to_end()).map_or(Ok(()), |role| blocks.open("", role))?,
                Event::End(tag) if role(tag).is_some() => drop(blocks.close(&[""], &[])),
                Event::Text(text) if *text == *raw => blocks.copy(raw, span.start),
                Event::Text(text) => blocks.replace(&text, span),
                Event::Code(code) => push_code(&code, raw, span.start, blocks)?,
                Event::InlineHtml(_) => html::read(raw, span.start, blocks)?,
                Event::SoftBreak => blocks.soft_break(span),
                Event::HardBreak => blocks.forced_break(span),
                Event::Rule => blocks.end_paragraph(),
                _ => {}
            }
        }
        self.started = true;
        Ok(())
    }
}

/// The source from `start`, with spaces for what lies between these lines, such as the marks of a quotation.
fn only_lines(source: &str, start: usize, lines: impl Iterator<Item = Range<usize>>) -> String {
    let mut text = String::new();
    for line in lines {
        let done = start + text.len();
        text.extend(std::iter::repeat_n(' ', line.start.saturating_sub(done)));
        text.push_str(&source[line.start.max(done)..line.end.max(done)]);
    }
    text
}

/// `raw` has the backticks, and perhaps a line break where `code` has a space.
fn push_code(code: &str, raw: &str, start: usize, blocks: &mut Blocks) -> Result<(), TooDeep> {
    let inner = raw.trim_start_matches('`').trim_start();
    let start = start + raw.len() - inner.len();
    let inner = inner.trim_end_matches('`').trim_end();
    blocks.open("code", Role::Code)?;
    match code.trim() {
        code if code == inner => blocks.copy(code, start),
        code => blocks.replace(code, start..start + inner.len()),
    }
    blocks.close(&["code"], &[]);
    Ok(())
}
