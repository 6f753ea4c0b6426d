//! The trained models that treeline embeds.

/// Each model's name, and its file. Features choose among them.
pub static MODELS: &[(&str, &[u8])] = &[
    #[cfg(feature = "english")]
    ("en", include_bytes!("en.model")),
    #[cfg(feature = "english")]
    ("en-lm", include_bytes!("en-lm.model")),
];
