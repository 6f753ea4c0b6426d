//! Sets of universal relations, and which of them a word's tags permit.

use std::ops::{BitAnd, BitOr, Not};

use crate::decode::transitions::lifting;

/// Those of Universal Dependencies version 2. A name's place is its bit.
const NAMES: &str = "root nsubj csubj obj iobj ccomp xcomp obl vocative expl dislocated advcl advmod discourse aux \
    cop mark nmod appos nummod acl amod det clf case conj cc fixed flat compound list parataxis orphan goeswith \
    reparandum punct dep";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Relations(u64);

impl Relations {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(!0);
    pub const ROOT: Self = Self::named("root");
    pub const PUNCT: Self = Self::named("punct");
    pub const FIXED: Self = Self::named("fixed");
    pub const GOESWITH: Self = Self::named("goeswith");
    pub const OBJECT: Self = Self::named("obj");
    pub const SUBJECT: Self = Self::named("nsubj csubj");
    /// The subject of a clause that is itself a predicate. It may stand beside another.
    pub const OUTER_SUBJECT: Self = Self(1 << 62);
    /// Of another scheme.
    const FOREIGN: Self = Self(1 << 63);

    /// The names are parted by spaces. It is for constants, where a misspelt name stops the build.
    pub const fn named(names: &str) -> Self {
        match Self::find(names) {
            Some(relations) => relations,
            None => panic!("no such universal relation"),
        }
    }

    const fn find(names: &str) -> Option<Self> {
        let mut set = 0;
        let mut names = names.as_bytes();
        while !names.is_empty() {
            let (name, rest) = first_name(names);
            let mut known = NAMES.as_bytes();
            let mut bit = 1;
            while !first_name(known).0.eq_ignore_ascii_case(name) {
                if known.is_empty() {
                    return None;
                }
                known = first_name(known).1;
                bit <<= 1;
            }
            set |= bit;
            names = rest;
        }
        Some(Self(set))
    }

    /// The one that a label such as `nsubj:pass` is a subtype of.
    pub fn of_label(label: &str) -> Self {
        let label = lifting::plain(label);
        match label.split_once(':').unwrap_or((label, "")) {
            ("nsubj" | "csubj", "outer") => Self::OUTER_SUBJECT,
            ("nsubjpass" | "csubjpass", _) => Self::named("nsubj") | Self::FOREIGN,
            ("dobj", _) => Self::OBJECT | Self::FOREIGN,
            (base, _) => Self::find(base).filter(|set| set.0.count_ones() == 1).unwrap_or(Self::FOREIGN),
        }
    }

    pub fn is_universal(self) -> bool {
        !self.meets(Self::FOREIGN)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// Those that the validator accepts for a word with this UPOS. `None` if it is not one of UD's.
    pub fn fitting(upos: &str) -> Option<Self> {
        const RESTRICTED: Relations =
            Relations::named("det nummod advmod expl aux cop case mark cc goeswith punct");
        let permitted = match upos {
            "PUNCT" => return Some(Self::PUNCT | Self::ROOT),
            "PROPN" => return Some(!(RESTRICTED | Self::FIXED)),
            "ADJ" => const { Self::named("advmod") },
            "ADP" | "SCONJ" => const { Self::named("case mark cc") },
            "ADV" | "CCONJ" => const { Self::named("advmod case mark cc") },
            "AUX" => const { Self::named("aux cop") },
            "DET" => const { Self::named("det advmod expl cop") },
            "INTJ" => const { Self::named("case") },
            "NOUN" => const { Self::named("nummod case") },
            "NUM" => const { Self::named("nummod") },
            "PART" => const { Self::named("advmod expl case mark cc") },
            "PRON" => const { Self::named("det expl cop") },
            "SYM" => const { Self::named("nummod advmod cop case mark cc") },
            "VERB" => const { Self::named("case mark") },
            "X" => const { Self::named("case mark cc goeswith") },
            _ => return None,
        };
        Some(!RESTRICTED | permitted)
    }
}

const fn first_name(names: &[u8]) -> (&[u8], &[u8]) {
    let mut length = 0;
    while length < names.len() && names[length] != b' ' {
        length += 1;
    }
    match names.split_at(length) {
        (name, [_, rest @ ..]) => (name, rest),
        last => last,
    }
}

impl BitOr for Relations {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Relations {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Relations {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
