//! The words of a sample of a text, without what looks like code or an address.

use std::ops::Range;

use super::script::Script;

/// A longer text is read in this many windows, spread evenly.
const WINDOWS: usize = 8;
const WINDOW_BYTES: usize = 160;

pub struct Word {
    /// Its place among the sample's letters.
    letters: Range<usize>,
    pub script: Script,
    /// As a name is: with a capital, but not in capitals.
    pub capitalised: bool,
    /// Inside quotation marks or brackets.
    pub quoted: bool,
    /// The first of its window.
    pub first: bool,
}

#[derive(Default)]
pub struct Sample {
    /// In lower case.
    letters: Vec<char>,
    pub words: Vec<Word>,
}

/// Whether a run of characters between spaces is a number, an address, a name in a program or the like.
fn is_technical(token: &str) -> bool {
    let bytes = token.as_bytes();
    let is_sign = |&byte: &u8| {
        matches!(byte, b'0'..=b'9' | b'@' | b'#' | b'=' | b'\\' | b'{' | b'}' | b'$' | b'~' | b'|')
    };
    let joins = |three: &[u8]| match three[1] {
        b'.' | b'_' | b'/' | b'(' | b'[' | b':' => {
            three[0].is_ascii_alphabetic() && !matches!(three[2], b'.' | 128..)
        }
        b'A'..=b'Z' => three[0].is_ascii_lowercase(),
        _ => false,
    };
    bytes.iter().any(is_sign)
        || bytes.windows(3).any(joins)
        || token.starts_with("--")
        || token.contains("</")
}

/// Whether a line is mostly a program's. Its short names would look like words of any language.
fn is_code(line: &str) -> bool {
    let has_sign =
        |text: &str| text.bytes().any(|byte| matches!(byte, b'=' | b'{' | b'}' | b'_' | b';' | b'\\'));
    let calls = |token: &str| {
        token.as_bytes().windows(2).any(|two| two[0].is_ascii_alphabetic() && b"([".contains(&two[1]))
    };
    let tokens = line.split_ascii_whitespace();
    let signs = || tokens.clone().filter(|token| has_sign(token) || calls(token)).count();
    has_sign(line) && 4 * signs() >= tokens.clone().count().max(5)
}

impl Sample {
    pub fn of(text: &str) -> Self {
        let room = text.len().min(WINDOWS * WINDOW_BYTES);
        let mut sample = Self { letters: Vec::with_capacity(room), words: Vec::with_capacity(room / 4 + 1) };
        if text.len() == room {
            sample.read(text);
            return sample;
        }
        for start in (0..WINDOWS).map(|window| window * (text.len() - WINDOW_BYTES) / (WINDOWS - 1)) {
            let window =
                &text[text.ceil_char_boundary(start)..text.floor_char_boundary(start + WINDOW_BYTES)];
            // The words at its ends may be cut.
            let is_whole = |character: char| !character.is_ascii_graphic();
            sample.read(window.trim_matches(|character| !is_whole(character)));
        }
        sample
    }

    pub fn letters(&self, word: &Word) -> &[char] {
        &self.letters[word.letters.clone()]
    }

    fn read(&mut self, text: &str) {
        let first = self.words.len();
        let mut quoted = false;
        let lines = text.lines().map(|line| (line, is_code(line)));
        for (token, in_code) in
            lines.flat_map(|(line, code)| line.split_ascii_whitespace().map(move |token| (token, code)))
        {
            let is_plain = token.bytes().all(|byte| byte.is_ascii_lowercase());
            let skips_latin = in_code || (!is_plain && is_technical(token));
            let mut current = None;
            for (at, character) in token.char_indices() {
                let script = Script::of(character).filter(|&script| !skips_latin || script != Script::Latin);
                match script {
                    Some(script) => self.push(character, script, current != Some(script), quoted),
                    // A combining mark or an apostrophe goes on with a word.
                    None if current.is_some() && matches!(character, '\u{300}'..='\u{36f}' | '\'' | '’') => {
                        self.letters.push(if character == '’' { '\'' } else { character });
                        continue;
                    }
                    None if matches!(character, '"' | '“' | '”' | '„' | '«' | '»' | '(' | ')') => {
                        quoted = at == 0 && token.len() > character.len_utf8()
                    }
                    None => {}
                }
                current = script;
            }
        }
        self.words.get_mut(first).into_iter().for_each(|word| word.first = true);
    }

    fn push(&mut self, letter: char, script: Script, begins: bool, quoted: bool) {
        let start = self.letters.len();
        let capital = letter.is_uppercase();
        self.letters.push(match letter {
            _ if !capital => letter,
            'A'..='Z' => letter.to_ascii_lowercase(),
            _ => letter.to_lowercase().next().unwrap_or(letter),
        });
        match self.words.last_mut().filter(|_| !begins) {
            Some(word) => (word.letters.end, word.capitalised) = (start + 1, word.capitalised && !capital),
            None => self.words.push(Word {
                letters: start..start + 1,
                script,
                capitalised: capital,
                quoted,
                first: false,
            }),
        }
    }
}
