//! The few words of each language that its treebanks do not always mark with a feature.

type Lemmas = &'static [&'static str];

pub struct Lexicon {
    pub language: &'static str,
    /// Relative pronouns and adverbs.
    pub relatives: Lemmas,
    /// Adverbs, auxiliaries, determiners, pronouns and conjunctions that negate a clause.
    pub negators: Lemmas,
    /// The words that undo a negation, as in "not only".
    pub only: Lemmas,
    /// The conjunctions that a negation does not reach across.
    pub but: Lemmas,
    /// The adpositions of a passive's agent, where treebanks do not always have `obl:agent`.
    pub by: Lemmas,
    /// Adpositions whose conjuncts belong together.
    pub between: Lemmas,
    /// Auxiliaries that make a passive, though their relation is not `aux:pass`.
    pub passive_auxiliaries: Lemmas,
    /// Verbs whose subject, and not their object, is the subject of their `xcomp`.
    pub promise: Lemmas,
    /// Whether a finite verb can go without a subject, so that its ending shows whether it shares one.
    pub drops_subjects: bool,
    /// Whether enhanced relations name a noun's case, as the language's treebanks have them do.
    pub names_case: bool,
}

impl Lexicon {
    pub fn of(language: &str) -> &'static Self {
        LEXICONS.iter().find(|lexicon| lexicon.language == language).unwrap_or(&OTHER)
    }

    pub fn is_english(&self) -> bool {
        self.language == "en"
    }
}

/// Any other language has its features and relations alone.
const OTHER: Lexicon = Lexicon {
    language: "",
    relatives: &[],
    negators: &[],
    only: &[],
    but: &[],
    by: &[],
    between: &[],
    passive_auxiliaries: &[],
    promise: &[],
    drops_subjects: false,
    names_case: false,
};

#[rustfmt::skip]
const LEXICONS: &[Lexicon] = &[
    Lexicon {
        language: "en",
        relatives: &["that", "which", "who", "whom", "whose", "where", "when", "why", "whereby", "wherein"],
        negators: &["not", "n't", "never", "no", "neither", "nor", "none", "nothing", "nobody", "without"],
        only: &["only", "just", "merely"], but: &["but", "yet", "so"],
        between: &["between", "among"], promise: &["promise", "vow", "swear", "strike"], ..OTHER
    },
    Lexicon {
        language: "cs", relatives: &["který", "jenž"], only: &["jen", "pouze"], but: &["ale", "nýbrž"],
        between: &["mezi"], promise: &["slíbit"], drops_subjects: true, names_case: true, ..OTHER
    },
    Lexicon {
        language: "da", relatives: &["som", "der", "hvilken", "hvor", "hvis"],
        negators: &["ikke", "aldrig", "ingen", "intet", "ingenting", "hverken", "ej", "uden"],
        only: &["kun", "blot", "bare", "alene"], but: &["men"], by: &["af"], between: &["mellem"],
        passive_auxiliaries: &["blive"], promise: &["love"], ..OTHER
    },
    Lexicon {
        language: "de", relatives: &["welcher", "wo"],
        negators: &["nicht", "nie", "niemals", "kein", "keiner", "nichts", "niemand", "weder", "keineswegs", "ohne"],
        only: &["nur", "bloß"], but: &["aber", "sondern", "doch"], by: &["von", "durch"],
        between: &["zwischen"], promise: &["versprechen", "drohen"], ..OTHER
    },
    Lexicon {
        language: "es", relatives: &["que", "quien", "cual", "cuyo", "donde"],
        negators: &["no", "nunca", "jamás", "tampoco", "ni", "nadie", "nada", "ninguno", "sin"],
        only: &["solo", "sólo", "solamente"], but: &["pero", "sino"], by: &["por"], between: &["entre"],
        promise: &["prometer"], drops_subjects: true, ..OTHER
    },
    Lexicon {
        language: "fi", relatives: &["joka"], negators: &["ei"], only: &["vain", "ainoastaan"],
        but: &["mutta", "vaan"], between: &["välillä"], promise: &["luvata"], drops_subjects: true, ..OTHER
    },
    Lexicon {
        language: "fr", relatives: &["qui", "que", "dont", "où", "lequel"],
        negators: &["ne", "pas", "ni", "aucun", "rien", "nul", "sans"], only: &["que", "seulement"],
        but: &["mais"], by: &["par"], between: &["entre"], promise: &["promettre"], ..OTHER
    },
    Lexicon {
        language: "id", relatives: &["yang"], negators: &["tidak", "tak", "bukan", "belum", "jangan"],
        only: &["hanya", "saja"], but: &["tetapi", "tapi", "namun"], by: &["oleh"], between: &["antara"],
        ..OTHER
    },
    Lexicon {
        language: "it", relatives: &["che", "cui", "quale", "dove"],
        negators: &["non", "né", "nessuno", "niente", "nulla", "senza"], only: &["solo", "soltanto"],
        but: &["ma"], by: &["da"], between: &["tra", "fra"], promise: &["promettere"], drops_subjects: true,
        ..OTHER
    },
    Lexicon {
        language: "ja", negators: &["ない", "ぬ", "ず", "無い", "まい"], by: &["によって", "により"],
        passive_auxiliaries: &["れる", "られる"], ..OTHER
    },
    Lexicon {
        language: "ko", negators: &["안", "못", "않", "못하", "아니"], ..OTHER
    },
    Lexicon {
        language: "nl",
        relatives: &["die", "dat", "wie", "welk", "waar", "waarin", "waarop", "waarvan", "waarbij"],
        negators: &["niet", "nooit", "geen", "niets", "niemand", "noch", "nergens", "zonder"],
        only: &["alleen"], but: &["maar"], by: &["door"], between: &["tussen"], promise: &["beloven"],
        ..OTHER
    },
    Lexicon {
        language: "no", relatives: &["som", "der", "hvor"],
        negators: &["ikke", "ikkje", "aldri", "ingen", "ingenting", "verken", "korkje", "uten", "utan"],
        only: &["bare", "berre", "kun"], but: &["men"], by: &["av"], between: &["mellom"],
        promise: &["love"], ..OTHER
    },
    Lexicon {
        language: "pt", relatives: &["que", "quem", "qual", "cujo", "onde"],
        negators: &["não", "nunca", "jamais", "nem", "ninguém", "nada", "nenhum", "sem"],
        only: &["só", "apenas", "somente"], but: &["mas"], by: &["por"], between: &["entre"],
        promise: &["prometer"], drops_subjects: true, ..OTHER
    },
    Lexicon {
        language: "ro", relatives: &["care"], negators: &["nu", "nici", "niciodată", "fără"],
        only: &["numai", "doar"], but: &["dar", "ci"], between: &["între"], promise: &["promite"],
        drops_subjects: true, ..OTHER
    },
    Lexicon {
        language: "ru", relatives: &["который", "что", "кто", "чей", "где", "куда"],
        negators: &["не", "ни", "нет"], only: &["только"], but: &["но", "а"], between: &["между"],
        promise: &["обещать", "пообещать"], drops_subjects: true, names_case: true, ..OTHER
    },
    Lexicon {
        language: "sv", relatives: &["som", "vilken", "vars", "där"],
        negators: &["inte", "ej", "icke", "aldrig", "ingen", "ingenting", "varken", "utan"],
        only: &["bara", "endast"], but: &["men", "utan"], by: &["av"], between: &["mellan"],
        promise: &["lova"], ..OTHER
    },
    Lexicon {
        language: "tr", negators: &["değil"], but: &["ama", "fakat"], by: &["tarafından", "taraf"],
        between: &["ara"], drops_subjects: true, ..OTHER
    },
    Lexicon {
        language: "uk", relatives: &["який", "що", "котрий", "де"], negators: &["не", "ні"],
        only: &["тільки", "лише"], but: &["але", "а"], between: &["між"], promise: &["обіцяти", "пообіцяти"],
        drops_subjects: true, names_case: true, ..OTHER
    },
    Lexicon {
        language: "zh", negators: &["不", "没", "沒", "没有", "沒有", "未", "别", "別", "无法", "無法", "并非", "並非"],
        but: &["但", "但是", "而"], by: &["被", "由"], passive_auxiliaries: &["被"], ..OTHER
    },
];
