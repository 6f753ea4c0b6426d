//! The trained models that treeline embeds.

/// Each model's name, and its file. Features choose among them.
pub static MODELS: &[(&str, &[u8])] = &[
    #[cfg(feature = "english")]
    ("en", include_bytes!("en.model")),
    #[cfg(feature = "english")]
    ("en-lm", include_bytes!("en-lm.model")),
    #[cfg(feature = "languages")]
    ("cs", include_bytes!("cs.model")),
    #[cfg(feature = "languages")]
    ("da", include_bytes!("da.model")),
    #[cfg(feature = "languages")]
    ("de", include_bytes!("de.model")),
    #[cfg(feature = "languages")]
    ("es", include_bytes!("es.model")),
    #[cfg(feature = "languages")]
    ("fi", include_bytes!("fi.model")),
    #[cfg(feature = "languages")]
    ("fr", include_bytes!("fr.model")),
    #[cfg(feature = "languages")]
    ("id", include_bytes!("id.model")),
    #[cfg(feature = "languages")]
    ("it", include_bytes!("it.model")),
    #[cfg(feature = "languages")]
    ("ja", include_bytes!("ja.model")),
    #[cfg(feature = "languages")]
    ("ko", include_bytes!("ko.model")),
    #[cfg(feature = "languages")]
    ("nl", include_bytes!("nl.model")),
    #[cfg(feature = "languages")]
    ("no", include_bytes!("no.model")),
    #[cfg(feature = "languages")]
    ("pt", include_bytes!("pt.model")),
    #[cfg(feature = "languages")]
    ("ro", include_bytes!("ro.model")),
    #[cfg(feature = "languages")]
    ("ru", include_bytes!("ru.model")),
    #[cfg(feature = "languages")]
    ("sv", include_bytes!("sv.model")),
    #[cfg(feature = "languages")]
    ("tr", include_bytes!("tr.model")),
    #[cfg(feature = "languages")]
    ("uk", include_bytes!("uk.model")),
    #[cfg(feature = "languages")]
    ("zh", include_bytes!("zh.model")),
];
