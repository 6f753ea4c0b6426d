//! Who did what to whom: each predicate with its arguments.

mod arguments;
mod frames;
mod negation;

use arguments::{Filler, Phrase};
use frames::Frame;
use serde::Serialize;
use utoipa::ToSchema;

use super::rules::{Output, Rules, TooLarge};
use super::tree::{Node, Relation, Tree, Words};
use crate::doc::{Layer, Text, WordSpan};

pub const RULES: Rules<Vec<Clause>> =
    Rules { layer: Layer::Derived("clauses"), bytes_per_word: 800, copies_of_text: 8, derive: clauses };

/// Where coordinated arguments would give one predicate more clauses than this, they stay whole.
const MAX_COMBINATIONS: usize = 16;

/// A predicate with its arguments. It has a clause for each combination of coordinated subjects and objects.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Clause {
    /// The verb or copula, with a particle that follows it.
    pub predicate: WordSpan,
    /// The predicate's lemma, with its particle.
    #[schema(value_type = String)]
    pub lemma: Text,
    /// In a passive, the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub subject: Option<Box<Argument>>,
    /// In a passive, the patient.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub object: Option<Box<Argument>>,
    /// The recipient.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub indirect_object: Option<Box<Argument>>,
    /// What follows a copula, or the clause or description that a verb takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub complement: Option<Box<Argument>>,
    /// Prepositional and adverbial noun phrases.
    pub obliques: Vec<Argument>,
    /// Whether a negation applies to the predicate.
    pub negated: bool,
    /// Whether it was written in the passive voice.
    pub passive: bool,
}

/// A part of a clause.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Argument {
    /// Its words.
    #[serde(flatten)]
    pub span: WordSpan,
    /// An oblique's preposition or postposition, in lower case. It is outside the span.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, nullable = false)]
    pub marker: Option<Text>,
    /// Where the argument is one conjunct of several, the word that joins them, in lower case.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, nullable = false)]
    pub conjunction: Option<Text>,
}

fn clauses(tree: &Tree, output: &mut Output) -> Result<Vec<Clause>, TooLarge> {
    let frames = frames::frames(tree, output)?;
    let write = |mut output: Output, divide: bool| {
        let mut phrases = Vec::new();
        let mut clauses = Vec::with_capacity(frames.len());
        frames
            .iter()
            .try_for_each(|frame| add_clauses(frame, divide, &mut phrases, &mut clauses, &mut output))?;
        Ok(clauses)
    };
    write(*output, true).or_else(|TooLarge| write(*output, false))
}

/// `phrases` is a buffer.
fn add_clauses<'t>(
    frame: &Frame<'t>,
    divide: bool,
    phrases: &mut Vec<Phrase<'t>>,
    clauses: &mut Vec<Clause>,
    output: &mut Output,
) -> Result<(), TooLarge> {
    phrases.clear();
    let mut roles = [0..0, 0..0, 0..0];
    for (role, filler) in roles.iter_mut().zip([frame.subject, frame.object, frame.indirect_object]) {
        let start = phrases.len();
        filler.iter().try_for_each(|filler| filler.add_phrases(divide, phrases, output))?;
        *role = start..phrases.len();
    }
    let counts = roles.each_ref().map(|role| role.len().max(1));
    let combinations = counts.iter().fold(1, |product: usize, &count| product.saturating_mul(count));
    if combinations > MAX_COMBINATIONS {
        return add_clauses(frame, false, phrases, clauses, output);
    }
    frame.obliques.iter().try_for_each(|oblique| oblique.add_phrases(divide, phrases, output))?;
    let obliques = &phrases[roles[2].end..];
    let choices = roles.map(|role| &phrases[role]);
    let complement = frame.complement.map(Filler::whole);

    for combination in 0..combinations {
        let picks = [
            combination / counts[2] / counts[1],
            combination / counts[2] % counts[1],
            combination % counts[2],
        ];
        let (words, lemma) = predicate(frame.verb);
        output.charge(size_of::<Clause>() + lemma.len())?;
        let mut part = |phrase: Option<&Phrase>| {
            phrase.map(|phrase| phrase.write(false, output).map(Box::new)).transpose()
        };
        clauses.push(Clause {
            subject: part(choices[0].get(picks[0]))?,
            object: part(choices[1].get(picks[1]))?,
            indirect_object: part(choices[2].get(picks[2]))?,
            complement: part(complement.as_ref())?,
            obliques: obliques.iter().map(|phrase| phrase.write(true, output)).collect::<Result<_, _>>()?,
            predicate: output.span(words, frame.verb)?,
            lemma,
            negated: frame.negated,
            passive: frame.passive,
        });
    }
    Ok(())
}

/// The verb's words and lemma, as `gave up` and `give up`.
fn predicate(verb: Node) -> (Words, Text) {
    let mut words = Words::only(verb.id);
    let mut lemma = Text::from(verb.lemma());
    if let Some(particle) = verb.last(Relation::Compound).filter(|word| word.subtype() == "prt") {
        words.last += usize::from(particle.id == verb.id + 1);
        let particle = Text::from(particle.form()).to_lowercase();
        match verb.tree.lexicon.language {
            "de" | "nl" if lemma.len() > particle.len() + 3 && lemma.starts_with(particle.as_str()) => {
                lemma.retain(|letter| letter != '_')
            }
            "de" | "nl" => lemma.insert_str(0, &particle),
            _ => lemma.extend([" ", &particle]),
        }
    }
    (words, lemma)
}
