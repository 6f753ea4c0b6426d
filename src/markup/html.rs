//! HTML. It is tokenised as browsers do it, and of the tree only the elements that shape text are followed.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Token, Tokenizer};

use super::TooDeep;
use super::blocks::{Blocks, Role};
use crate::doc::Block;
use crate::interrupt;

const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];
/// No entity's name is longer.
const MAX_ENTITY_BYTES: usize = 34;

macro_rules! elements {
    ($($role:expr => $($name:literal)*;)*) => {
        /// Other elements, such as `b` and `a`, change nothing.
        fn element(name: &[u8]) -> Option<(&'static str, Role)> {
            match std::str::from_utf8(name).ok()? {
                $($($name => Some(($name, $role)),)*)*
                _ => None,
            }
        }
    };
}

elements! {
    Role::Block(Some(Block::Heading)) => "h1" "h2" "h3" "h4" "h5" "h6" "title";
    Role::Block(Some(Block::Item)) => "li" "dt" "dd";
    Role::Block(Some(Block::Cell)) => "td" "th";
    Role::Block(Some(Block::Quote)) => "blockquote";
    Role::Block(None) => "p" "div" "html" "body" "main" "article" "section" "aside" "nav" "header" "footer" "hgroup"
        "address" "figure" "figcaption" "details" "summary" "dialog" "form" "fieldset" "legend" "center" "search"
        "ul" "ol" "dl" "menu" "table" "caption" "tr" "button" "option" "select" "hr" "br";
    Role::HiddenBlock => "pre" "xmp" "listing" "textarea";
    Role::HiddenInline => "script" "style" "template" "noscript" "noembed" "iframe" "svg" "math" "rt" "rp" "ruby";
    Role::Code => "code" "kbd" "samp" "tt";
}

enum Event {
    Start { name: &'static str, role: Role, self_closing: bool },
    End { name: &'static str, role: Role },
    Text,
}

fn events(html: &str) -> impl Iterator<Item = (Event, Range<usize>)> {
    let mut starting = None;
    let mut emitter = CallbackEmitter::new(move |event: CallbackEvent<'_>, span: Span<usize>| {
        interrupt::check();
        let event = match event {
            CallbackEvent::OpenStartTag { name } => {
                starting = element(name);
                return None;
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                starting.take().map(|(name, role)| Event::Start { name, role, self_closing })?
            }
            CallbackEvent::EndTag { name } => element(name).map(|(name, role)| Event::End { name, role })?,
            CallbackEvent::String { .. } => Event::Text,
            _ => return None,
        };
        Some((event, span.start..span.end))
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

/// The length of the longest start of `html` that ends with the tag of a block, where a paragraph ends.
pub fn complete_length(html: &str) -> usize {
    let mut hidden = 0usize;
    let mut length = 0;
    for (event, span) in events(html) {
        match event {
            Event::Start { name: "rt" | "rp", .. } | Event::End { name: "rt" | "rp", .. } => {}
            Event::Start { role: Role::HiddenInline, self_closing: false, .. } => hidden += 1,
            Event::End { role: Role::HiddenInline, .. } => hidden = hidden.saturating_sub(1),
            // The tokeniser reads what follows `<title>` by other rules.
            Event::Start { name: "title" | "br", .. } | Event::End { name: "br", .. } => {}
            Event::Start { role: Role::Block(_), .. } | Event::End { role: Role::Block(_), .. }
                if hidden == 0 =>
            {
                length = span.end;
            }
            _ => {}
        }
    }
    length
}

/// Reads `html`, which the source has at `origin`.
pub fn read(html: &str, origin: usize, blocks: &mut Blocks) -> Result<(), TooDeep> {
    let text = crate::format::without_bom(html);
    let origin = origin + html.len() - text.len();
    for (event, span) in events(text) {
        let source = origin + span.start..origin + span.end;
        match event {
            Event::Text if blocks.is_hidden() => {}
            Event::Text => push_text(&text[span], source.start, blocks),
            Event::Start { name: "br", .. } | Event::End { name: "br", .. } => blocks.forced_break(source),
            Event::Start { name: "ruby", .. } => {}
            Event::End { name: "ruby", .. } => drop(blocks.close(&["rt", "rp"], &[""])),
            Event::Start { name: "hr", .. } => blocks.end_paragraph(),
            Event::Start { role: Role::Block(_), self_closing: true, .. } => blocks.end_paragraph(),
            Event::Start { self_closing: true, .. } => {}
            Event::Start { name, role, .. } => {
                close_implied(name, role, blocks);
                blocks.open(name, role)?;
            }
            Event::End { name, role } => {
                let names = if HEADINGS.contains(&name) { HEADINGS } else { &[name] };
                if !blocks.close(names, &[""]) && matches!(role, Role::Block(_)) {
                    blocks.end_paragraph();
                }
            }
        }
    }
    Ok(())
}

/// Some end tags may be left out.
fn close_implied(name: &str, role: Role, blocks: &mut Blocks) {
    if matches!(role, Role::Block(_) | Role::HiddenBlock) && !blocks.is_hidden() {
        blocks.close(&["p"], &[""]);
    }
    match name {
        "li" => blocks.close(&["li"], &["", "ul", "ol", "menu"]),
        "dt" | "dd" => blocks.close(&["dt", "dd"], &["", "dl"]),
        "td" | "th" => blocks.close(&["td", "th"], &["", "table"]),
        "tr" => blocks.close(&["tr"], &["", "table"]),
        "option" | "button" | "form" | "body" | "html" => blocks.close(&[name], &[""]),
        "rt" | "rp" => blocks.close(&["rt", "rp"], &[""]),
        _ => HEADINGS.contains(&name) && blocks.close(HEADINGS, &[""]),
    };
}

/// The tokeniser gives decoded text without offsets inside it, so each entity is decoded alone.
fn push_text(raw: &str, origin: usize, blocks: &mut Blocks) {
    let mut done = 0;
    for at in memchr::memchr_iter(b'&', raw.as_bytes()) {
        let name = raw[at + 1..].bytes().take(MAX_ENTITY_BYTES);
        let end = at + 1 + name.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
        let entity = &raw[at..end + usize::from(raw[end..].starts_with(';'))];
        let mut tokens = Tokenizer::new(entity).flatten().filter(|token| !matches!(token, Token::Error(_)));
        let Some(Token::String(decoded)) = tokens.next() else { continue };
        let decoded = String::from_utf8_lossy(&decoded);
        if decoded == entity {
            continue;
        }
        // An old entity needs no semicolon, and letters may follow it.
        let same =
            decoded.bytes().skip(1).rev().zip(entity.bytes().rev()).take_while(|(a, b)| a == b).count();
        blocks.copy(&raw[done..at], origin + done);
        done = at + entity.len() - same;
        blocks.replace(&decoded[..decoded.len() - same], origin + at..origin + done);
    }
    blocks.copy(&raw[done..], origin + done);
}
