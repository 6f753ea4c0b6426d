use proptest::prelude::*;

use super::*;

/// Each paragraph with its block, inline code in braces, and `|` for a certain end.
fn shown(prose: &Prose) -> Vec<String> {
    let show = |paragraph: &Paragraph| {
        let mut text = paragraph.block.map(|block| format!("{block:?}: ")).unwrap_or_default();
        for (at, character) in prose.text[paragraph.span.clone()].char_indices() {
            let at = paragraph.span.start + at;
            text.extend(
                prose.line_ends.iter().find(|end| end.at == at && end.cue == Cue::Certain).map(|_| '|'),
            );
            text.extend(prose.code.iter().find(|code| code.start == at).map(|_| '{'));
            text.push(character);
            text.extend(prose.code.iter().find(|code| code.end == at + character.len_utf8()).map(|_| '}'));
        }
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    prose.paragraphs.iter().map(show).collect()
}

fn read(markup: Markup, source: &str) -> Result<Prose, TooDeep> {
    match MarkupReader::new(markup) {
        Some(mut reader) => reader.finish(source.into()),
        None => Ok(read_plain(source.into(), Newlines::Auto, &|word| ["well", "known"].contains(&word))),
    }
}

#[test]
fn finds_the_blocks_of_each_kind_of_source() {
    let cases: [(_, _, &[&str]); 6] = [
        (
            Markup::Plain,
            "A well-\nknown ﬁrm in Ger-\r\nmany\n\n- a\n- b",
            &["A well-known firm in Germany", "- a| - b"],
        ),
        (Markup::Plain, "Jo wrote:\n> one\n> two\n>\n> > three", &["Jo wrote:| one two", "three"]),
        (
            Markup::Markdown,
            "---\nkey: x\n---\n# A *b*\n\n- `c d` ![e](f)&amp;\n\n```\ng\n```\n> h <kbd>i</kbd>",
            &["Heading: A b", "Item: {c d} &", "Quote: h {i}"],
        ),
        (
            Markup::Html,
            "<ul><li>a&ampb<li><p>c<script>1<2</script>d</ul><pre>e</pre>f<table><td>g<td>h",
            &["Item: a&b", "Item: cd", "Paragraph: f", "Cell: g", "Cell: h"],
        ),
        (Markup::Markdown, "---\rkey: x\r---\r# A\r", &["Heading: A"]),
        (Markup::Markdown, "The <pre> tag.\n\nNext", &["Paragraph: The", "Paragraph: Next"]),
    ];
    for (markup, source, paragraphs) in cases {
        assert_eq!(shown(&read(markup, source).unwrap()), paragraphs);
    }
}

#[test]
fn refuses_deep_nesting_but_not_omitted_end_tags() {
    assert!(read(Markup::Html, &"<div>".repeat(MAX_DEPTH + 1)).is_err());
    assert!(read(Markup::Markdown, &">".repeat(MAX_DEPTH + 1)).is_err());
    assert!(read(Markup::Html, &"<p><b>a<li>b<tr><td>c".repeat(MAX_DEPTH)).is_ok());
}

const PARTS: &[&str] = &[
    "a",
    "é",
    "東",
    "ﬁ",
    " ",
    "    ",
    "\t",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "-",
    "- ",
    "1. ",
    "> ",
    "# ",
    "*",
    "`",
    "```",
    "|",
    "\\",
    "&amp;",
    "&lt",
    "&#x1F98A;",
    "&",
    "<",
    ">",
    "<p>",
    "</p>",
    "<li>",
    "<br>",
    "<code>",
    "</code>",
    "<pre>",
    "</pre>",
    "<script>",
    "</script>",
    "<title>",
    "</title>",
    "<!--",
    "-->",
    "<b x='",
    "'>",
    "</",
    "\0",
    "[a](b)",
];

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 3000, ..crate::seeded() })]

    #[test]
    fn every_character_comes_from_its_place_in_the_source(parts in prop::collection::vec(prop::sample::select(PARTS), 0..14)) {
        let source = parts.concat();
        for markup in [Markup::Plain, Markup::Markdown, Markup::Html] {
            let prose = read(markup, &source).unwrap();
            let mut last = 0;
            for (at, character) in prose.text.char_indices().filter(|(_, character)| !character.is_whitespace()) {
                let span = prose.map.span(at..at + character.len_utf8());
                prop_assert!(source[span.clone()].contains([character, '&', 'ﬁ', '\0']), "{markup:?}");
                prop_assert!(last <= span.start && prose.paragraphs.iter().any(|paragraph| paragraph.span.contains(&at)));
                last = span.start;
            }
        }
    }

    #[test]
    fn reading_line_by_line_changes_nothing(parts in prop::collection::vec(prop::sample::select(PARTS), 0..14)) {
        let source = parts.concat();
        for markup in [Markup::Markdown, Markup::Html] {
            let mut reader = MarkupReader::new(markup).unwrap();
            let mut pending = String::new();
            let mut paragraphs = Vec::new();
            for line in source.split_inclusive('\n') {
                pending.push_str(line);
                paragraphs.extend(reader.take_complete(&mut pending).unwrap().iter().flat_map(shown));
            }
            paragraphs.extend(shown(&reader.finish(pending).unwrap()));
            prop_assert_eq!(paragraphs, shown(&read(markup, &source).unwrap()), "{:?}", markup);
        }
    }
}
