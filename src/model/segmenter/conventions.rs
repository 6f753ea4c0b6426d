//! What each language's writers do that a treebank has too few examples of. The lists are in `conventions.txt`.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// Each line has a language, the name of a list, and words for it.
const LISTS: &str = include_str!("conventions.txt");

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Abbreviation {
    /// Stands before what it belongs to, as `Dr.` and `e.g.` do.
    Leading,
    /// `St.` stands before a saint and after a street.
    TitleOrStreet,
    /// Stands before a number, and may otherwise be a word: `No.`
    Numbering,
    /// Stands after what it belongs to, and so often ends a sentence: `Ltd.`
    Trailing,
    Other,
}

/// What the treebanks make of a clitic.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Clitics {
    #[default]
    None,
    /// A token, with its hyphen.
    Tokens,
    /// A word of a multiword token, without its hyphen.
    Words,
    /// A word of a multiword token, with its apostrophe.
    Contractions,
}

type Words = FxHashSet<&'static str>;

#[derive(Default)]
pub struct Conventions {
    abbreviations: FxHashMap<&'static str, Abbreviation>,
    /// Function words, which have a capital only at the start of a sentence.
    pub(super) starters: Words,
    /// Words with a capital that go on from an abbreviation, as in `U.S. Army` and `5 p.m. Monday`.
    pub(super) followers: Words,
    /// Words that a line seldom ends with, unless its sentence goes on.
    pub(super) unfinished: Words,
    pub(super) prepositions: Words,
    pub(super) speech_verbs: Words,
    /// Whether an end without a mark is doubted in text that has marks. Many treebanks run headlines into their text.
    pub(super) marks_its_ends: bool,
    pub(super) clitics: Clitics,
    clitic_forms: Words,
}

impl Conventions {
    /// A language without lists is left to its network.
    pub fn of(language: &str) -> &'static Self {
        static ALL: LazyLock<FxHashMap<&str, Conventions>> = LazyLock::new(|| {
            let mut all = FxHashMap::from_iter([("", Conventions::default())]);
            for line in LISTS.lines() {
                let mut words = line.split_whitespace();
                if let (Some(language), Some(list)) = (words.next(), words.next()) {
                    all.entry(language).or_default().add(list, words);
                }
            }
            all
        });
        ALL.get(language).unwrap_or(&ALL[""])
    }

    fn add(&mut self, list: &str, words: impl Iterator<Item = &'static str>) {
        let abbreviation = match list {
            "leading" => Abbreviation::Leading,
            "title-or-street" => Abbreviation::TitleOrStreet,
            "numbering" => Abbreviation::Numbering,
            "trailing" => Abbreviation::Trailing,
            "other" => Abbreviation::Other,
            "starters" => return self.starters.extend(words),
            "followers" => return self.followers.extend(words),
            "unfinished" => return self.unfinished.extend(words),
            "prepositions" => return self.prepositions.extend(words),
            "speech-verbs" => return self.speech_verbs.extend(words),
            "marks-its-ends" => return self.marks_its_ends = true,
            "clitic-tokens" => return self.add_clitics(Clitics::Tokens, words),
            "clitic-words" => return self.add_clitics(Clitics::Words, words),
            "contractions" => return self.add_clitics(Clitics::Contractions, words),
            _ => unreachable!("`{list}` is no list of conventions"),
        };
        self.abbreviations.extend(words.map(|word| (word, abbreviation)));
    }

    fn add_clitics(&mut self, clitics: Clitics, words: impl Iterator<Item = &'static str>) {
        self.clitics = clitics;
        self.clitic_forms.extend(words);
    }

    pub(super) fn has_abbreviations(&self) -> bool {
        !self.abbreviations.is_empty()
    }

    /// One that is listed in lower case may have capitals. `Wed` is listed with its own, so `wed` is a word.
    pub(super) fn abbreviation(&self, word: &str) -> Option<Abbreviation> {
        let in_lower_case =
            || word.starts_with(char::is_uppercase).then(|| self.abbreviations.get(&*word.to_lowercase()));
        self.abbreviations.get(word).or_else(|| in_lower_case().flatten()).copied()
    }

    pub(super) fn is_clitic(&self, word: &str) -> bool {
        self.clitic_forms.contains(word)
    }
}
