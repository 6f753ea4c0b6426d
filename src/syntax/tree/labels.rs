//! The universal labels that rules ask about, read once for each word.

/// A relation without its subtype.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Acl,
    Advcl,
    Advmod,
    Amod,
    Appos,
    Aux,
    Case,
    Cc,
    Ccomp,
    Clf,
    Compound,
    Conj,
    Cop,
    Csubj,
    Dep,
    Det,
    Discourse,
    Dislocated,
    Expl,
    Fixed,
    Flat,
    Goeswith,
    Iobj,
    List,
    Mark,
    Nmod,
    Nsubj,
    Nummod,
    Obj,
    Obl,
    Orphan,
    Parataxis,
    Punct,
    Reparandum,
    Root,
    Vocative,
    Xcomp,
}

impl Relation {
    pub fn parse(name: &str) -> Self {
        match name {
            "acl" => Self::Acl,
            "advcl" => Self::Advcl,
            "advmod" => Self::Advmod,
            "amod" => Self::Amod,
            "appos" => Self::Appos,
            "aux" => Self::Aux,
            "case" => Self::Case,
            "cc" => Self::Cc,
            "ccomp" => Self::Ccomp,
            "clf" => Self::Clf,
            "compound" => Self::Compound,
            "conj" => Self::Conj,
            "cop" => Self::Cop,
            "csubj" => Self::Csubj,
            "det" => Self::Det,
            "discourse" => Self::Discourse,
            "dislocated" => Self::Dislocated,
            "expl" => Self::Expl,
            "fixed" => Self::Fixed,
            "flat" => Self::Flat,
            "goeswith" => Self::Goeswith,
            "iobj" => Self::Iobj,
            "list" => Self::List,
            "mark" => Self::Mark,
            "nmod" => Self::Nmod,
            "nsubj" => Self::Nsubj,
            "nummod" => Self::Nummod,
            "obj" => Self::Obj,
            "obl" => Self::Obl,
            "orphan" => Self::Orphan,
            "parataxis" => Self::Parataxis,
            "punct" => Self::Punct,
            "reparandum" => Self::Reparandum,
            "root" => Self::Root,
            "vocative" => Self::Vocative,
            "xcomp" => Self::Xcomp,
            _ => Self::Dep,
        }
    }

    pub fn bit(self) -> u64 {
        1 << self as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Upos {
    Adj,
    Adp,
    Adv,
    Aux,
    Det,
    Noun,
    Num,
    Pron,
    Propn,
    Verb,
    Other,
}

impl Upos {
    pub fn parse(name: &str) -> Self {
        match name {
            "ADJ" => Self::Adj,
            "ADP" => Self::Adp,
            "ADV" => Self::Adv,
            "AUX" => Self::Aux,
            "DET" => Self::Det,
            "NOUN" => Self::Noun,
            "NUM" => Self::Num,
            "PRON" => Self::Pron,
            "PROPN" => Self::Propn,
            "VERB" => Self::Verb,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum VerbForm {
    #[default]
    Unknown,
    Finite,
    Infinitive,
    PastParticiple,
    /// A present participle, gerund or converb.
    Other,
}

/// The start of a feature's value, such as `Gen` or `Plu`.
type Value = Option<[u8; 3]>;

#[derive(Clone, Copy, Default)]
pub struct Features {
    pub case: Value,
    pub number: Value,
    pub person: Value,
    pub verb_form: VerbForm,
    pub active: bool,
    pub demonstrative: bool,
    pub imperative: bool,
    pub negative: bool,
    pub passive: bool,
    pub relative: bool,
}

impl Features {
    pub fn parse(feats: &str) -> Self {
        let mut features = Self::default();
        let mut present = false;
        for (name, value) in feats.split('|').filter_map(|feature| feature.split_once('=')) {
            let start = || Some([0, 1, 2].map(|at| value.as_bytes().get(at).copied().unwrap_or(0)));
            match name {
                "Case" if value.len() == 3 => features.case = start(),
                "Number" => features.number = start(),
                "Person" => features.person = start(),
                "Tense" => present = value == "Pres",
                "VerbForm" => {
                    features.verb_form = match value {
                        "Fin" => VerbForm::Finite,
                        "Inf" => VerbForm::Infinitive,
                        "Part" if !present => VerbForm::PastParticiple,
                        _ => VerbForm::Other,
                    }
                }
                "Mood" => features.imperative = value == "Imp",
                "Polarity" => features.negative |= value == "Neg",
                "Voice" => {
                    features.active = value == "Act";
                    features.passive = value.ends_with("Pass");
                }
                "PronType" => {
                    features.negative |= value == "Neg";
                    features.relative = value.contains("Rel");
                    features.demonstrative = value == "Dem";
                }
                _ => {}
            }
        }
        features
    }
}
