//! From plain text, Markdown or HTML to blocks of text, with offsets into the source.
