//! From prose to units, with all that its markup and layout have settled.

use std::ops::Range;

use super::units::{Kind, Prior};
use super::{Abbreviations, Breaks, Conventions, Cut, Gap, Unit, Units};
use crate::markup::{Cue, Prose};

impl Units {
    /// Adds a text, and returns where its bytes now start. With [`Breaks::BlankLines`], its layout is heeded.
    pub fn push_prose(
        &mut self,
        prose: &Prose,
        breaks: Breaks,
        abbreviations: &Abbreviations,
        conventions: &Conventions,
    ) -> usize {
        let first = self.list.len();
        let origin = self.append(&prose.text).start;
        // The paragraphs are known, and a blank line in HTML is not one.
        let inner_breaks = if breaks == Breaks::Lines { Breaks::Lines } else { Breaks::Never };
        let push = |units: &mut Self, bytes: Range<usize>| {
            units.push_units(&prose.text[bytes.clone()], origin + bytes.start, inner_breaks, abbreviations);
        };
        let mut code = prose.code.iter().peekable();
        for paragraph in &prose.paragraphs {
            let mut done = paragraph.span.start;
            while let Some(code) = code.next_if(|code| code.start < paragraph.span.end) {
                push(self, done..code.start);
                let mut unit = Unit::new(origin + code.start..origin + code.end);
                unit.kind = Kind::Code;
                self.list.push(unit);
                self.join(self.list.len() - 1..self.list.len(), Cut::Word);
                done = code.end;
            }
            push(self, done..paragraph.span.end);
            self.set_last_gap(if breaks == Breaks::Never { Gap::Space } else { Gap::Break });
        }
        self.set_last_gap(Gap::Break);
        if breaks == Breaks::BlankLines {
            self.mark_layout(prose, origin, first);
        }
        self.constrain_tokens(first, conventions);
        origin
    }

    fn mark_layout(&mut self, prose: &Prose, origin: usize, first: usize) {
        let units = &mut self.list[first..];
        let before =
            |units: &[Unit], byte: usize| units.partition_point(|unit| unit.span().end <= origin + byte);
        for line_end in &prose.line_ends {
            let Some(last) = before(units, line_end.at).checked_sub(1) else { continue };
            match line_end.cue {
                _ if units[last].gap != Gap::Space => {}
                Cue::Certain => units[last].gap = Gap::Break,
                Cue::Odds(odds) => units[last].prior = Prior::LineEnd(odds),
            }
        }
        for marker in &prose.list_markers {
            let inside = before(units, marker.start)..before(units, marker.end);
            units[inside].iter_mut().for_each(|unit| unit.prior = Prior::Never);
        }
    }
}
