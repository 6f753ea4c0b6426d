//! Minimal pairs as JSON lines, with the field names of BLiMP.

use std::io::Read;

use serde::Deserialize;

use super::{Lines, ReadError, read_line};

#[derive(Deserialize)]
pub struct Pair {
    #[serde(rename = "sentence_good", alias = "good")]
    pub good: String,
    #[serde(rename = "sentence_bad", alias = "bad")]
    pub bad: String,
    #[serde(default, rename = "UID")]
    pub paradigm: String,
    #[serde(default, rename = "linguistics_term")]
    pub phenomenon: String,
}

pub fn read(reader: impl Read) -> Result<Vec<Pair>, ReadError> {
    let mut lines = Lines::new(reader);
    let mut pairs = Vec::new();
    while lines.advance()? {
        if !lines.record().is_empty() {
            let pair: Pair = read_line(lines.record(), "`sentence_good` and `sentence_bad`")
                .map_err(|cause| lines.error(cause))?;
            if pair.good.trim().is_empty() || pair.bad.trim().is_empty() {
                return Err(lines.error("a sentence of the pair is blank"));
            }
            pairs.push(pair);
        }
    }
    if pairs.is_empty() { Err(lines.error("the file has no pairs")) } else { Ok(pairs) }
}
