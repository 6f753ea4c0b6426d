//! The languages that share a script with others.

use super::Language;
use super::script::Script::{self, Arabic, Cyrillic, Latin};

pub struct Class {
    pub language: Language,
    pub script: Script,
    /// Whether a model for it ships. Naming one that has none needs more evidence, since the text is then refused.
    pub supported: bool,
}

const fn class(code: &'static str, name: &'static str, script: Script, supported: bool) -> Class {
    Class { language: Language { code, name }, script, supported }
}

pub const ENGLISH: usize = 0;

/// The classifier's, in the order of its weights.
pub const CLASSES: [Class; 26] = [
    class("en", "English", Latin, true),
    class("cs", "Czech", Latin, true),
    class("da", "Danish", Latin, true),
    class("de", "German", Latin, true),
    class("es", "Spanish", Latin, true),
    class("fi", "Finnish", Latin, true),
    class("fr", "French", Latin, true),
    class("id", "Indonesian", Latin, true),
    class("it", "Italian", Latin, true),
    class("nl", "Dutch", Latin, true),
    class("no", "Norwegian", Latin, true),
    class("pt", "Portuguese", Latin, true),
    class("ro", "Romanian", Latin, true),
    class("sv", "Swedish", Latin, true),
    class("tr", "Turkish", Latin, true),
    class("ru", "Russian", Cyrillic, true),
    class("uk", "Ukrainian", Cyrillic, true),
    class("ar", "Arabic", Arabic, false),
    class("fa", "Persian", Arabic, false),
    class("ca", "Catalan", Latin, false),
    class("ga", "Irish", Latin, false),
    class("gd", "Scottish Gaelic", Latin, false),
    class("hr", "Croatian or Serbian", Latin, false),
    class("is", "Icelandic", Latin, false),
    class("pl", "Polish", Latin, false),
    class("vi", "Vietnamese", Latin, false),
];
