//! Finds terms among units, in time that is linear in the text.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{TermMatch, Terms};
use crate::interrupt;
use crate::model::segmenter::units::Prior;
use crate::model::segmenter::{Cut, Gap, Units};

const WINDOW: usize = Terms::MAX_MATCH_BYTES;

/// The greatest is the longest, then the earliest, then the first that was listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    bytes: usize,
    /// Units, counted in the block.
    start: Reverse<usize>,
    list_and_term: Reverse<(usize, usize)>,
    end: usize,
}

/// The units between two breaks, with one space for any white space.
struct Haystack<'a> {
    units: &'a Units,
    first: usize,
    text: String,
    starts: Vec<u32>,
}

impl<'a> Haystack<'a> {
    fn new(units: &'a Units, range: Range<usize>) -> Self {
        let mut text = String::with_capacity(range.len() * 6);
        let mut starts = Vec::with_capacity(range.len());
        for index in range.clone() {
            starts.push(text.len() as u32);
            text.push_str(units.form(index));
            text.extend((units.list[index].gap == Gap::Space).then_some(' '));
        }
        Self { units, first: range.start, text, starts }
    }

    fn end_of(&self, unit: usize) -> usize {
        self.starts[unit] as usize + self.units.form(self.first + unit).len()
    }

    /// The match as a candidate, if it is of whole words.
    fn candidate(&self, bytes: Range<usize>, list: usize, term: usize) -> Option<Candidate> {
        let start = self.starts.binary_search(&(bytes.start as u32)).ok()?;
        let near = &self.starts[start..self.starts.len().min(start + WINDOW)];
        let end = start + near.partition_point(|&at| (at as usize) < bytes.end);
        let is_whole = end > start
            && self.end_of(end - 1) == bytes.end
            && (start == 0 || self.units.is_word_boundary(self.first + start - 1))
            && self.units.is_word_boundary(self.first + end - 1);
        let list_and_term = Reverse((list, term));
        is_whole.then_some(Candidate { bytes: bytes.len(), start: Reverse(start), list_and_term, end })
    }

    fn phrases(&self, terms: &Terms, list: usize, bytes: Range<usize>, mut found: impl FnMut(Candidate)) {
        let input = aho_corasick::Input::new(&self.text).span(bytes);
        for phrase in terms.phrases.find_overlapping_iter(input) {
            interrupt::check();
            self.candidate(phrase.range(), list, terms.phrase_terms[phrase.pattern()]).map(&mut found);
        }
    }

    /// One search is linear, but may read on to the end of the text, so each is shown only a window.
    fn regexes(&self, terms: &Terms, list: usize, mut found: impl FnMut(Candidate)) {
        let mut resume = vec![0; terms.regexes.len()];
        for from in (0..self.text.len()).step_by(WINDOW).take_while(|_| !terms.regexes.is_empty()) {
            let seen = &self.text[..self.text.ceil_char_boundary(from + 2 * WINDOW + 1)];
            let from = seen.ceil_char_boundary(from);
            interrupt::check();
            for index in terms.any_regex.matches_at(seen, from) {
                let (regex, term) = &terms.regexes[index];
                let mut at = resume[index].max(from);
                while at < seen.len()
                    && let Some(hit) = regex.find_at(seen, at).filter(|hit| hit.start() < from + WINDOW)
                {
                    interrupt::check();
                    let start = hit.end() - hit.as_str().trim_start().len();
                    let bytes = start..start + hit.as_str().trim().len();
                    let candidate = self.candidate(bytes, list, *term).filter(|_| hit.len() <= WINDOW);
                    at = if candidate.is_some() || hit.len() > WINDOW {
                        hit.end()
                    } else {
                        seen.ceil_char_boundary(hit.start() + 1)
                    };
                    candidate.map(&mut found);
                }
                resume[index] = at;
            }
        }
    }

    /// The matches that no longer one overlaps, in order.
    fn search(&self, lists: &[&Terms]) -> Vec<Candidate> {
        // Only the longest from each unit is held, so that memory does not grow with the number of terms.
        let mut longest = rustc_hash::FxHashMap::<usize, Candidate>::default();
        let mut found = |new: Candidate| {
            longest.entry(new.start.0).and_modify(|old| *old = new.max(*old)).or_insert(new);
        };
        for (list, terms) in lists.iter().enumerate() {
            self.phrases(terms, list, 0..self.text.len(), &mut found);
            self.regexes(terms, list, &mut found);
        }
        let mut queue: BinaryHeap<Candidate> = longest.into_values().collect();
        let mut taken = vec![false; if queue.is_empty() { 0 } else { self.starts.len() }];
        let mut chosen = Vec::new();
        while let Some(candidate) = queue.pop() {
            interrupt::check();
            let start = candidate.start.0;
            match taken[start..candidate.end].iter().position(|&taken| taken) {
                None => {
                    taken[start..candidate.end].fill(true);
                    chosen.push(candidate);
                }
                Some(0) => {}
                Some(free) => {
                    let mut shorter = None;
                    for (list, terms) in lists.iter().enumerate() {
                        let bytes = self.starts[start] as usize..self.end_of(start + free - 1);
                        self.phrases(terms, list, bytes, |new| {
                            shorter = shorter.max((new.start.0 == start).then_some(new))
                        });
                    }
                    queue.extend(shorter);
                }
            }
        }
        chosen.sort_by_key(|candidate| candidate.start.0);
        chosen
    }
}

impl Units {
    /// Finds the terms among the units in `range`, and keeps tokens and sentences from cutting across them. Words
    /// that the caller gave are never joined.
    pub fn find_terms(
        &mut self,
        range: Range<usize>,
        lists: &[impl AsRef<Terms>],
        may_join: bool,
    ) -> Vec<TermMatch> {
        let lists: Vec<&Terms> = lists.iter().map(AsRef::as_ref).collect();
        let mut matches = Vec::new();
        let mut first = range.start;
        while first < range.end && !lists.is_empty() {
            let end = (first..range.end)
                .find(|&index| self.list[index].gap == Gap::Break)
                .map_or(range.end, |last| last + 1);
            for candidate in Haystack::new(self, first..end).search(&lists) {
                let (list, term) = candidate.list_and_term.0;
                let units = first + candidate.start.0..first + candidate.end;
                self.protect(units.clone(), may_join && lists[list].terms[term].is_one_token());
                let bytes = self.list[units.start].span().start..self.list[units.end - 1].span().end;
                matches.push(TermMatch { bytes, list, term });
            }
            first = end;
        }
        matches
    }

    fn protect(&mut self, units: Range<usize>, is_one_token: bool) {
        let last = units.end - 1;
        self.list[units.start..last].iter_mut().for_each(|unit| unit.prior = Prior::Never);
        if is_one_token {
            return self.join(units, Cut::Word);
        }
        if self.gap_before(units.start) == Gap::None {
            self.cut_after(units.start - 1);
        }
        if self.touches_next(last) {
            self.cut_after(last);
        }
    }
}
