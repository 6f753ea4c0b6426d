//! The words inside multiword tokens.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::doc::{Sentence, Text, plain_quote};

/// Keys are folded, a character for a character.
#[derive(Default, Serialize, Deserialize)]
pub struct Expansions {
    /// Tokens that the affixes below would get wrong.
    tokens: BTreeMap<Text, Vec<Text>>,
    /// Words that attach to many others, the longest first.
    suffixes: Vec<Text>,
    prefixes: Vec<Text>,
}

fn fold(text: &str) -> Text {
    text.chars().map(|c| plain_quote(c.to_lowercase().next().unwrap_or(c))).collect()
}

impl Expansions {
    pub fn learn<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let mut counts: BTreeMap<(Text, Vec<Text>), usize> = BTreeMap::new();
        for sentence in sentences {
            for token in &sentence.multiword_tokens {
                let words = sentence.words[token.first - 1..token.last].iter().map(|word| fold(&word.form));
                *counts.entry((fold(&token.form), words.collect())).or_default() += 1;
            }
        }
        let affixes = |side: usize| {
            let mut hosts: BTreeMap<&Text, usize> = BTreeMap::new();
            for (_, words) in
                counts.keys().filter(|(token, words)| words.len() == 2 && words.concat() == *token)
            {
                *hosts.entry(&words[side]).or_default() += 1;
            }
            let mut affixes: Vec<Text> =
                hosts.into_iter().filter(|&(_, hosts)| hosts > 2).map(|(affix, _)| affix.clone()).collect();
            affixes.sort_by_key(|affix| std::cmp::Reverse(affix.len()));
            affixes
        };
        let mut expansions = Self { tokens: BTreeMap::new(), suffixes: affixes(1), prefixes: affixes(0) };
        let mut by_count: Vec<_> = counts.into_iter().collect();
        by_count.sort_by_key(|&(_, count)| count);
        let mut commonest: BTreeMap<_, _> = BTreeMap::new();
        commonest.extend(by_count.into_iter().map(|(expansion, _)| expansion));
        commonest.retain(|token: &Text, words| expansions.by_affix(token).as_ref() != Some(words));
        expansions.tokens = commonest;
        expansions
    }

    fn by_affix(&self, token: &str) -> Option<Vec<Text>> {
        let inner = |cut: &usize| (1..token.len()).contains(cut);
        let suffixes =
            self.suffixes.iter().filter_map(|suffix| token.strip_suffix(suffix.as_str()).map(str::len));
        let prefixes = self
            .prefixes
            .iter()
            .filter(|prefix| token.starts_with(prefix.as_str()))
            .map(|prefix| prefix.len());
        let (first, second) = token.split_at(suffixes.chain(prefixes).find(inner)?);
        Some(vec![first.into(), second.into()])
    }

    fn lookup(&self, token: &str) -> Option<Vec<Text>> {
        self.tokens.get(token).cloned().or_else(|| self.at_hyphen(token)).or_else(|| self.by_affix(token))
    }

    /// For a clitic that the treebank writes without its hyphen, as in Portuguese `conheço-as`.
    fn at_hyphen(&self, token: &str) -> Option<Vec<Text>> {
        let (host, clitic) = token.rsplit_once('-')?;
        let drops_hyphen =
            |(token, words): (&Text, &Vec<Text>)| token.contains('-') && words.join("-") == token;
        (clitic.chars().all(char::is_alphabetic) && self.tokens.iter().any(drops_hyphen))
            .then(|| vec![host.into(), clitic.into()])
    }

    /// The token's words. Where they spell it, they are slices of it, whatever its case and quotes.
    pub fn expand(&self, token: &str) -> Option<Vec<Text>> {
        let folded = fold(token);
        let mut words = self.lookup(&folded)?;
        // `shouldn't've`
        if matches!(&words[..], [host, clitic] if host.contains('\'') && clitic.starts_with('\'') && clitic != "'s")
            && let Some(inner) = self.lookup(&words[0])
        {
            words.splice(..1, inner);
        }
        if words.len() < 2 || words.iter().any(|word| word.is_empty()) {
            return None;
        }
        let mut characters = token.chars();
        if words.concat() == folded {
            words
                .iter_mut()
                .for_each(|word| *word = characters.by_ref().take(word.chars().count()).collect());
        } else if token.chars().nth(1).is_some() && characters.all(char::is_uppercase) {
            words.iter_mut().for_each(|word| *word = word.to_uppercase());
        } else if token.starts_with(char::is_uppercase) {
            let mut letters = words[0].chars();
            words[0] = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        }
        Some(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doc::{MultiwordToken, Word};

    #[test]
    fn learns_affixes_and_whole_tokens() {
        let seen =
            [("cat's", ["cat", "'s"]), ("it's", ["it", "'s"]), ("Jo's", ["Jo", "'s"]), ("do", ["de", "o"])];
        let sentences = seen.map(|(token, words)| Sentence {
            multiword_tokens: vec![MultiwordToken {
                first: 1,
                last: 2,
                form: token.into(),
                ..Default::default()
            }],
            ..Sentence::from_words(words.map(Word::new).into())
        });
        let expansions = Expansions::learn(sentences.iter());
        assert_eq!(expansions.expand("Smørrebrød’S").unwrap(), ["Smørrebrød", "’S"]);
        assert_eq!(expansions.expand("Do").unwrap(), ["De", "o"]);
        assert_eq!(expansions.expand("DO").unwrap(), ["DE", "O"]);
        assert_eq!(expansions.expand("'s"), None);
    }
}
