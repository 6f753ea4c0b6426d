//! Finds URLs, domains, mail addresses, paths, versions and ISO dates. Each byte is read a fixed number of times.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// `good.so` is more often a missing space than a domain, so codes that are words count only in longer names.
const DOMAINS: &str = "com|org|net|edu|gov|mil|int|info|biz|io|dev|app|ai|co|xyz|cloud|tech|online|site|blog|shop|wiki|\
    example|test|local|localhost|invalid|internal|eu|uk|fr|de|jp|cn|ru|br|pt|nl|ch|ca|au|nz|pl|cz|dk|fi|kr|tr|ua|tv|ly|gg";
const EXTENSIONS: &str = "txt|md|rst|pdf|docx?|xlsx?|pptx?|csv|tsv|jsonl?|xml|ya?ml|toml|ini|cfg|conf|lock|log|html?|css|\
    jsx?|tsx?|py|rs|rb|java|cpp|hpp|cs|php|sh|bat|exe|dll|sql|png|jpe?g|gif|svg|mp[34]|zip|tar|gz|tgz";
const FOLDERS: &str =
    "src|docs?|tests?|lib|bin|usr|etc|var|tmp|target|build|dist|scripts|config|node_modules";

/// Bytes past ASCII count as letters, since no other such character is in a chunk.
fn pattern(template: &str) -> Regex {
    let template = template
        .replace("HOST", r"(?:(?:LABEL\.)+(?:DOMAINS)|(?:LABEL\.)+(?:DOMAINS|ac|gouv)\.[a-z]{2}|(?:LABELLABEL\.){2,}[a-z]{2}|\d{1,3}(?:\.\d{1,3}){3})")
        .replace("LABELLABEL", r"[a-z][a-z0-9-]+")
        .replace("LABEL", r"[[:alnum:]\x80-\xff]+(?:-+[[:alnum:]\x80-\xff]+)*")
        .replace("NAME", r"[\w.+@%~$\x80-\xff-]+")
        .replace("DOMAINS", DOMAINS)
        .replace("EXTENSIONS", EXTENSIONS)
        .replace("FOLDERS", FOLDERS);
    Regex::new(&format!("(?x-u){template}")).expect("the pattern is valid")
}

/// What starts a URL, which then runs to the end of its chunk.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: [[:alpha:]][[:alnum:]+]*://[\w/\[\x80-\xff] | (?i:www)\.[\w\x80-\xff] | mailto:\w | (?:HOST|localhost)(?::\d+)?/[\w?\#~] )",
    )
});

static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:
          [\w\x80-\xff][\w.%+'\x80-\xff-]* @ LABEL (?:\.LABEL)+ (?::/?NAME(?:/NAME)+)?
        | HOST (?::\d+)? /? | localhost:\d+ /?
        | (?:\.\.?|~|\$[A-Z_]+) (?:/NAME)+ /? | /[[:alpha:]._]NAME (?:/NAME)* /?
        | (?:[[:alpha:]]:|\.\.?|\\|%\w+%) (?:\\NAME)+ \\? | [[:alpha:]]: (?:/NAME)+ /?
        | (?:NAME[/\\])* [\w.\x80-\xff][\w.+\x80-\xff-]* \.(?:EXTENSIONS) (?::\d+)*
        | (?:FOLDERS|\.\w+) (?:/NAME)+ (?:/|/NAME|\.\w+) | (?:[a-z_.-]+/){2,}
        | [vV]? \d+ (?:\.\d+)+ \.(?:\d+|x) (?:-?[[:alpha:]][[:alnum:]]*(?:[.-][[:alnum:]]+)*|-\d+)? (?:\+[[:alnum:].-]+)?
        | [vV] \d+ (?:\.(?:\d+|x))+ (?:-[[:alnum:].]+)?
        | \d+\.\d+ -?(?i:alpha|beta|rc|dev|pre|snapshot) \.?\d*
        | \d{4}-[01]\d-[0-3]\d (?:T\d\d:\d\d (?::\d\d(?:\.\d+)?)? (?:Z|[+-]\d\d(?::?\d\d)?)?)?
        )$",
    )
});

/// Scripts without spaces, and Korean, whose particles touch the word before, end an address.
fn is_in_chunk(character: char) -> bool {
    match character {
        '"' | '<' | '>' | '`' | '{' | '}' | '|' | '^' => false,
        '!'..='~' => true,
        '\u{e00}'..='\u{1dff}' | '\u{2000}'.. => false,
        _ => character.is_alphabetic() || matches!(character, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}'),
    }
}

/// The pieces of `text` between characters that `divides`, with where each starts.
fn pieces(text: &str, divides: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let origin = text.as_ptr() as usize;
    text.split(divides)
        .filter(|piece| piece.len() > 2)
        .map(move |piece| (piece.as_ptr() as usize - origin, piece))
}

/// Reports the bytes of each in `run`, which has no white space.
pub fn find(run: &str, mut found: impl FnMut(Range<usize>)) {
    let mut done = 0;
    for (start, chunk) in pieces(run, |character| !is_in_chunk(character)) {
        if start < done || !may_hold_one(chunk) {
            continue;
        }
        let url = URL.find(chunk.as_bytes()).map(|url| url.start());
        // The host of a mail address or a folder in a path may look like the start of a URL.
        let url = url.filter(|&at| {
            chunk.is_char_boundary(at)
                && (chunk[at..].contains("://") || !chunk[..at].ends_with(['@', '/', '.']))
        });
        for (at, piece) in pieces(&chunk[..url.unwrap_or(chunk.len())], |mark| "()[],;!?*=".contains(mark)) {
            find_whole(piece, start + at, &mut found);
        }
        if let Some(at) = url {
            // Between spaces, a path may be in any script.
            let is_open = start == 0 && chunk.ends_with(['/', '=', '#']) && !run.contains(['。', '，', '、']);
            let rest = if is_open {
                run.split(['"', '<', '>', '”', '）', '」']).next().unwrap_or(chunk)
            } else {
                chunk
            };
            done = start + at + url_length(&rest[at..]);
            found(start + at..done);
        }
    }
}

/// A quick look, which nearly every word fails.
fn may_hold_one(chunk: &str) -> bool {
    let has_sign = |[a, b]: &[u8; 2]| match a {
        b'/' | b'\\' | b'@' => true,
        b'.' => b.is_ascii_alphanumeric() || !b.is_ascii(),
        b'-' | b':' => b.is_ascii_digit(),
        _ => false,
    };
    chunk.as_bytes().array_windows().any(has_sign)
}

/// A URL ends before a bracket that it did not open, and before the punctuation of its sentence.
fn url_length(text: &str) -> usize {
    let mut depth = 0;
    let closes_outer = |character: char| {
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        depth < 0
    };
    let inside = &text[..text.find(closes_outer).unwrap_or(text.len())];
    inside.trim_end_matches(|mark| ".,;:!?'*([…’»".contains(mark)).len()
}

/// Tries the piece, and then its parts, as in `Mail:jo@example.org` or `2024-01-05/2024-02-01`.
fn find_whole(piece: &str, origin: usize, found: &mut impl FnMut(Range<usize>)) {
    let mut check = |text: &str, origin: usize| {
        let inner = text.trim_start_matches(['\'', '-', ':', '#']);
        let inner = if inner.starts_with("...") { inner.trim_start_matches('.') } else { inner };
        let start = origin + text.len() - inner.len();
        let inner = inner.strip_suffix("'s").unwrap_or(inner).trim_end_matches(['.', ':', '\'', '-']);
        let matches = WHOLE.is_match(inner.as_bytes());
        if matches {
            found(start..start + inner.len());
        }
        matches
    };
    if !check(piece, origin) {
        for (at, part) in
            pieces(piece, |mark| matches!(mark, ':' | '/' | '\'' | '~')).filter(|part| part.1 != piece)
        {
            check(part, origin + at);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_each_kind_without_the_punctuation_around_it() {
        let whole = "https://a.example/b_(c)?d=1,2 www.north-lake.se files.a-b.example.net:80 example.org/a-b \
            o'neil+x@a-b.co.uk git@example.com:a/b.git ./a-b/c.sh ~/.config /usr/bin/ C:\\a\\b.c src/a-b.rs read-me.md \
            1.2.3 v2.0 3.0.0-beta.1+7 10.0.0.1 2024-02-29 2024-02-29T10:15:00+01:00";
        for token in whole.split(' ') {
            for (before, after) in [("", ""), ("(", ")."), ("“", ",”"), ("见", "了解。"), ("", "...")]
            {
                let run = [before, token, after].concat();
                let mut found = Vec::new();
                super::find(&run, |bytes| found.push(&run[bytes]));
                assert_eq!(found, [token], "{run}");
            }
        }
        for run in [
            "and/or",
            "he/she/it",
            "good.so",
            "end.The",
            "e.g.",
            "1/2/2001",
            "3.5-inch",
            "well-known",
            "10-20",
        ] {
            super::find(run, |_| panic!("{run}"));
        }
    }
}
