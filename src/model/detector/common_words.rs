//! Languages that the classifier has no text for. They are named by their commonest words, which takes a paragraph.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Language;
use super::words::Sample;

/// A text must have this many different words of a list.
const DIFFERENT_WORDS: usize = 4;
/// And one in this many of its words must be on it.
const WORDS_FOR_A_HIT: usize = 8;

/// Each one's code, its name, and common words that the classifier's languages mostly lack.
const LISTS: [(&str, &str, &str); 18] = [
    ("af", "Afrikaans", "nie vir hulle baie sal jy ek hierdie gesê sy hy ná sê julle"),
    ("az", "Azerbaijani", "və ilə üçün də isə edir olub görə çox həm ildə edib deyil mən"),
    ("be", "Belarusian", "ў што гэта ад быў яго яны ён пра калі таксама якія пасля былі або"),
    (
        "bg",
        "Bulgarian",
        "се са ще че това като този тази които който която със във беше към има няма също може след",
    ),
    ("cy", "Welsh", "yn yr mae ac ar wedi bod gyda oedd hefyd fod gan sydd ond hyn iawn mewn"),
    ("et", "Estonian", "ning kui aga või mis ka seda selle kes veel pärast väga kõik üle välja juba sest"),
    ("eu", "Basque", "eta ez dira izan zen bere dute ere baina zuen behar egin dago hau beste ditu oso bat"),
    (
        "hu",
        "Hungarian",
        "az és hogy nem egy meg volt csak már még vagy mint ez azt után szerint nagyon között pedig amely",
    ),
    ("kk", "Kazakh", "және бұл үшін мен бір деп бойынша оның жылы еді болып осы ол бар жоқ туралы"),
    ("lt", "Lithuanian", "ir yra kad į iš buvo taip tai apie kaip nuo savo bet su dėl labai arba kuris prie"),
    ("lv", "Latvian", "ir un uz ar par kas bija arī ka lai vai pēc kā tā ļoti līdz nav viņš"),
    (
        "sk",
        "Slovak",
        "sa sú ako aj pre alebo ktorý ktoré ktorá bol bola bolo som sme veľmi keď ich pri ešte iba",
    ),
    ("sl", "Slovenian", "ki tudi kot bo lahko pa zelo vendar zato še že če ker in ni"),
    ("sq", "Albanian", "të në dhe për që është një më së nga janë duke edhe nuk ishte shumë"),
    ("sr", "Serbian", "је су који која које није од што као са био али ће или због након се"),
    ("sw", "Swahili", "ya wa kwa katika kuwa ni cha hiyo kama lakini baada sana hii kwamba pia watu yake"),
    ("tl", "Tagalog", "ang ng mga ay ito hindi siya niya kung naman lang nang ako ko kanyang dahil"),
    ("ur", "Urdu", "کے ہے میں کی سے نے کو ہیں اور کا یہ تھا نہیں بھی کہ لیے"),
];

static LISTS_BY_WORD: LazyLock<FxHashMap<Vec<char>, Vec<usize>>> = LazyLock::new(|| {
    let mut lists = FxHashMap::<_, Vec<_>>::default();
    for (list, (.., words)) in LISTS.iter().enumerate() {
        words.split(' ').for_each(|word| lists.entry(word.chars().collect()).or_default().push(list));
    }
    lists
});

pub fn language(sample: &Sample) -> Option<Language> {
    let mut hits = Vec::new();
    for letters in sample.words.iter().filter(|word| !word.quoted).map(|word| sample.letters(word)) {
        hits.extend(LISTS_BY_WORD.get(letters).into_iter().flatten().map(|&list| (list, letters)));
    }
    hits.sort_unstable();
    let is_enough = |hits: &&[_]| {
        hits.len() * WORDS_FOR_A_HIT >= sample.words.len()
            && hits.chunk_by(PartialEq::eq).count() >= DIFFERENT_WORDS
    };
    let most = hits.chunk_by(|a, b| a.0 == b.0).filter(is_enough).max_by_key(|hits| hits.len())?;
    let (code, name, _) = LISTS[most[0].0];
    Some(Language { code, name })
}
