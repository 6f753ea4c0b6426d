//! A caller's rows of scores, read straight into one list.

use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};

use crate::decode::FORBIDDEN;
use crate::server::problem::{Code, Problem};

/// No sum of scores up to this can overflow.
const MAX_SCORE: f64 = 1e300;

pub fn invalid(field: &str, cause: String) -> Problem {
    Code::InvalidInput.problem(format!("`{field}`: {cause}"))
}

#[derive(Default)]
pub struct Table {
    values: Vec<f64>,
    lengths: Vec<usize>,
}

impl Table {
    pub fn push(&mut self, row: &[Option<f64>]) {
        self.values.extend(row.iter().map(|score| score.unwrap_or(FORBIDDEN)));
        self.lengths.push(row.len());
    }

    pub fn rows(&self) -> usize {
        self.lengths.len()
    }

    /// The rows end to end. Each must have `width` entries.
    pub fn flatten(self, field: &str, width: usize) -> Result<Vec<f64>, Problem> {
        let in_row = |row: usize, cause| Err(invalid(&format!("{field}[{row}]"), cause));
        if let Some(row) = self.lengths.iter().position(|&length| length != width) {
            return in_row(row, format!("it has {} entries, and must have {width}", self.lengths[row]));
        }
        match self.values.iter().position(|score| score.is_finite() && score.abs() > MAX_SCORE) {
            Some(at) => {
                in_row(at / width, format!("a score is beyond ±{MAX_SCORE:e}; `null` forbids an entry"))
            }
            None => Ok(self.values),
        }
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Self, A::Error> {
        while let Some(row) = rows.next_element::<Vec<Option<f64>>>()? {
            self.push(&row);
        }
        Ok(self)
    }
}
