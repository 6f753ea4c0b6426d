//! The words that a language is known to have: from a treebank, raw text and a word list.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use super::bloom::Bloom;
use super::{Lexicon, hash, normalised};
use crate::doc::{Sentence, Text};
use crate::model::parser::tags_of;
use crate::model::vocabulary::Index;
use crate::nn::{TensorError, Tensors};

const ATTESTED: &str = "parser.dictionary.attested";
const INFLECTED: &str = "parser.dictionary.inflected";
const IRREGULAR_KEYS: &str = "parser.dictionary.irregular.keys";
const IRREGULAR_LEMMAS: &str = "parser.dictionary.irregular.lemmas";
const AUXILIARIES: &str = "parser.dictionary.auxiliaries";

/// The rarer words of a large text are often misspelt.
const WORDS_OF_TEXT: usize = 80_000;

/// What a model's decoding tables are learned from.
pub struct Evidence<'a> {
    /// Sentences whose trees or lemmas are gold.
    pub treebank: &'a [&'a Sentence],
    /// Raw paragraphs.
    pub text: &'a [&'a str],
    /// Lines of a form, its lemma and its UPOS, parted by tabs.
    pub word_list: &'a str,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Auxiliaries {
    /// The lemmas that the treebank tags `AUX`.
    pub all: BTreeSet<Text>,
    pub copulas: BTreeSet<Text>,
}

pub struct Dictionary {
    /// Lemmas with their UPOS, and words of the text, all in lower case.
    attested: Bloom,
    /// The bundles of tags whose words mostly differ from their lemmas.
    inflected: Index,
    /// The word list's forms with their UPOS, as places in `irregular_lemmas`.
    irregular: Index,
    irregular_lemmas: Vec<Text>,
    pub auxiliaries: Auxiliaries,
}

impl Dictionary {
    pub fn store(evidence: &Evidence, tensors: &mut Tensors) -> Result<(), TensorError> {
        let words = count_words(evidence.text);
        let mut listed = read_word_list(evidence.word_list)?;
        let listed_lemmas: FxHashSet<&str> = listed.iter().map(|row| row[1]).collect();
        // Treebanks have some lemmas that a program made up, such as "flead".
        let is_invented = |form: &str, lemma: &str| {
            let lemma = normalised(lemma);
            let is_known =
                lemma == normalised(form) || listed_lemmas.contains(&*lemma) || words.contains_key(&lemma);
            !listed.is_empty() && !is_known && lemma.chars().all(char::is_alphabetic)
        };
        let mut invented = FxHashSet::default();
        let mut lemmas = FxHashMap::<[&str; 2], usize>::default();
        let mut types = BTreeSet::new();
        let mut auxiliaries = Auxiliaries::default();
        for word in evidence.treebank.iter().flat_map(|sentence| &sentence.words) {
            let Some(lemma) = &word.lemma else { continue };
            let tags = tags_of(word);
            if is_invented(&word.form, lemma) {
                invented.insert(Lexicon::key(&word.form, tags));
                continue;
            }
            *lemmas.entry([lemma, tags[0]]).or_default() += 1;
            types.insert((hash(&tags), normalised(&word.form), normalised(lemma)));
            if tags[0] == "AUX" {
                auxiliaries.all.insert(lemma.clone());
                auxiliaries.copulas.extend((word.deprel.as_deref() == Some("cop")).then(|| lemma.clone()));
            }
        }
        let mut balances = BTreeMap::<u64, i64>::new();
        for (tags, form, lemma) in types {
            *balances.entry(tags).or_default() += if form == lemma { -1 } else { 1 };
        }
        let inflected: Vec<u64> =
            balances.into_iter().filter(|entry| entry.1 > 0).map(|entry| entry.0).collect();

        // Of a form's lemmas, the commonest comes last and replaces the others.
        listed.sort_by_cached_key(|&[_, lemma, upos]| (lemmas.get(&[lemma, upos]), words.get(lemma)));
        let irregular: BTreeMap<u64, &str> = listed
            .iter()
            .filter(|[form, lemma, _]| form != lemma)
            .map(|&[form, lemma, upos]| (hash(&[&normalised(form), upos]), lemma))
            .collect();

        let mut words: Vec<_> =
            words.into_iter().map(|(word, count)| (Reverse(count), hash(&[&word]))).collect();
        words.sort_unstable();
        let lemmas = lemmas.into_keys().chain(listed.iter().map(|&[_, lemma, upos]| [lemma, upos]));
        let attested: BTreeSet<u64> = lemmas
            .map(|[lemma, upos]| hash(&[&normalised(lemma), upos]))
            .chain(words.iter().take(WORDS_OF_TEXT).map(|word| word.1))
            .collect();
        tensors.insert_list(ATTESTED, &Bloom::new(attested.into_iter()).0);
        tensors.insert_list(INFLECTED, &inflected);
        tensors.insert_list(IRREGULAR_KEYS, &Vec::from_iter(irregular.keys().copied()));
        tensors.insert_json(IRREGULAR_LEMMAS, &Vec::from_iter(irregular.values()));
        tensors.insert_json(AUXILIARIES, &auxiliaries);
        Lexicon::remove(&invented, tensors)
    }

    /// `None` for a file that has none.
    pub fn load(tensors: &Tensors) -> Result<Option<Self>, TensorError> {
        let Some(_) = tensors.shape(ATTESTED) else { return Ok(None) };
        let keys = tensors.list(IRREGULAR_KEYS)?;
        let irregular_lemmas: Vec<Text> = tensors.json(IRREGULAR_LEMMAS)?;
        if keys.len() != irregular_lemmas.len() {
            return Err(TensorError::invalid(IRREGULAR_LEMMAS, "it needs one lemma for each key"));
        }
        Ok(Some(Self {
            attested: Bloom(tensors.bytes::<u8>(ATTESTED, None)?),
            inflected: Index::new(&tensors.list(INFLECTED)?),
            irregular: Index::new(&keys),
            irregular_lemmas,
            auxiliaries: tensors.json(AUXILIARIES)?,
        }))
    }

    pub fn has_lemma(&self, lemma: &str, upos: &str) -> bool {
        self.has_normalised_lemma(&normalised(lemma), upos)
    }

    pub(super) fn has_normalised_lemma(&self, lemma: &str, upos: &str) -> bool {
        self.attested.contains(hash(&[lemma, upos]))
    }

    /// `word` is normalised.
    pub(super) fn has_word(&self, word: &str) -> bool {
        self.attested.contains(hash(&[word]))
    }

    pub fn is_inflected(&self, tags: [&str; 3]) -> bool {
        self.inflected.get(hash(&tags)).is_some()
    }

    /// `form` is normalised.
    pub fn irregular_lemma(&self, form: &str, upos: &str) -> Option<&Text> {
        self.irregular.get(hash(&[form, upos])).map(|place| &self.irregular_lemmas[place as usize])
    }
}

fn count_words(paragraphs: &[&str]) -> FxHashMap<Text, usize> {
    let mut counts = FxHashMap::default();
    // Unicode's word boundaries keep an elided article with its noun.
    let words =
        paragraphs.iter().flat_map(|text| text.unicode_words()).flat_map(|word| word.split(['\'', '’']));
    for word in words.filter(|word| !word.contains(char::is_numeric)) {
        *counts.entry(normalised(word)).or_default() += 1;
    }
    counts
}

fn read_word_list(text: &str) -> Result<Vec<[&str; 3]>, TensorError> {
    let lines =
        (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
    let row = |(number, line): (usize, _)| {
        let fields: Vec<&str> =
            str::trim(line).split('\t').map(str::trim).filter(|field| !field.is_empty()).collect();
        let cause = || format!("line {number} needs a form, a lemma and a UPOS, parted by tabs");
        fields.try_into().map_err(|_| TensorError::invalid("word_list", cause()))
    };
    lines.map(row).collect()
}
