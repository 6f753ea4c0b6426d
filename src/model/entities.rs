//! Entities as a chain of tags: 0 is outside any, and each kind has one tag that begins it and one that goes on.

use std::ops::Range;

use crate::decode::tags::Chain;
use crate::decode::{FORBIDDEN, Scores};
use crate::doc::{Entity, Sentence, Target, Text, Word};

/// An entity's probability is summed over this many words on each side. A chain forgets what lies further off.
const CONTEXT_WORDS: usize = 16;

/// In log-odds. A name that the model is all but sure of stays whole.
const COORDINATION_PENALTY: f64 = 6.0;

pub fn tag_count(kinds: &[Text]) -> usize {
    if kinds.is_empty() { 0 } else { 1 + 2 * kinds.len() }
}

fn goes_on(tag: usize) -> bool {
    tag > 0 && tag.is_multiple_of(2)
}

/// `None` if the sentence's entities are not marked.
pub fn entity_tags(sentence: &Sentence, kinds: &[Text]) -> Option<Vec<usize>> {
    let mut tags = vec![0; sentence.words.len()];
    for entity in sentence.entities.as_ref()? {
        let kind = kinds.iter().position(|kind| *kind == entity.label)?;
        tags[entity.first - 1..entity.last].fill(2 + 2 * kind);
        tags[entity.first - 1] -= 1;
    }
    Some(tags)
}

/// The entities that the sentence's constraints require, in order and without overlaps.
fn required(sentence: &Sentence) -> Vec<Entity> {
    let entity = |target: &Target| match target {
        Target::Entity { first, last, label, id } => {
            Some(Entity { label: label.clone(), first: *first, last: *last, prob: None, id: id.clone() })
        }
        _ => None,
    };
    let mut entities: Vec<_> =
        sentence.constraints.iter().filter_map(|constraint| entity(&constraint.target)).collect();
    entities.sort_by_key(|entity| (entity.first, std::cmp::Reverse(entity.last)));
    entities.dedup_by(|later, earlier| later.first <= earlier.last);
    entities
}

/// Adds the entities that the sentence's constraints require, and removes any that overlap them.
pub fn impose(sentence: &mut Sentence) {
    let required = required(sentence);
    if !required.is_empty() {
        let entities = sentence.entities.get_or_insert_default();
        entities.retain(|entity| {
            let next = required.get(required.partition_point(|term| term.last < entity.first));
            next.is_none_or(|term| term.first > entity.last)
        });
        entities.extend(required);
        entities.sort_by_key(|entity| entity.first);
    }
}

/// One sentence's scores, in which a tag that goes on with an entity can follow only that entity.
pub struct EntityScores {
    pub emissions: Vec<f64>,
    pub transitions: Scores,
}

impl EntityScores {
    pub fn new(mut emissions: Vec<f64>, mut transitions: Scores) -> Self {
        for to in (0..transitions.size()).filter(|&tag| goes_on(tag)) {
            emissions[to] = FORBIDDEN;
            (0..transitions.size())
                .filter(|&from| from != to && from != to - 1)
                .for_each(|from| transitions[[from, to]] = FORBIDDEN);
        }
        Self { emissions, transitions }
    }

    /// The tags that the best path may have, in order. A kind is out where at every word no transitions on either
    /// side could make up for its score.
    fn plausible_tags(&self) -> Vec<usize> {
        let size = self.transitions.size();
        let all = (0..size).flat_map(|from| self.transitions.row(from)).filter(|&&score| score > FORBIDDEN);
        let (low, high) =
            all.fold((f64::MAX, f64::MIN), |(low, high), &score| (low.min(score), high.max(score)));
        let is_plausible = |&begins: &usize| {
            let rivals =
                |scores: &[f64]| scores[begins].max(scores[begins + 1]) >= scores[0] - 2.0 * (high - low);
            self.emissions.chunks_exact(size).any(rivals)
        };
        std::iter::once(0)
            .chain((1..size).step_by(2).filter(is_plausible).flat_map(|tag| [tag, tag + 1]))
            .collect()
    }

    /// Those of some words, by index, and some tags.
    fn part(&self, words: Range<usize>, tags: &[usize]) -> Self {
        let size = self.transitions.size();
        Self {
            emissions: words
                .flat_map(|word| tags.iter().map(move |tag| self.emissions[word * size + tag]))
                .collect(),
            transitions: Scores::from_fn(tags.len(), |from, to| self.transitions[[tags[from], tags[to]]]),
        }
    }

    fn words(&self) -> usize {
        self.emissions.len() / self.transitions.size()
    }

    /// Gives the sentence the best entities that agree with its constraints. A required one is certain.
    pub fn add_to(mut self, sentence: &mut Sentence, kinds: &[Text], confidence: bool) {
        required(sentence).iter().for_each(|entity| self.require(entity, kinds));
        let mut entities = self.best(kinds);
        if self.penalise_coordinations(&entities, &sentence.words, kinds) {
            entities = self.best(kinds);
        }
        if confidence {
            self.add_probabilities(&mut entities, kinds);
        }
        sentence.entities = Some(entities);
        impose(sentence);
        for entity in sentence.entities.iter_mut().flatten().filter(|_| confidence) {
            entity.prob.get_or_insert(1.0);
        }
    }

    /// Three in four of the organisations that a model finds as "A and B" are two. Returns whether there was any.
    fn penalise_coordinations(&mut self, entities: &[Entity], words: &[Word], kinds: &[Text]) -> bool {
        let Some(begins) = kinds.iter().position(|kind| kind == "ORG").map(|kind| 1 + 2 * kind) else {
            return false;
        };
        let size = self.transitions.size();
        let mut any = false;
        for entity in entities.iter().filter(|entity| entity.label == "ORG") {
            if let [left, and, right] = &words[entity.first - 1..entity.last]
                && and.form == "and"
                && left.form != right.form
            {
                let inner = self.emissions[entity.first * size..][..size].iter_mut().skip(1);
                inner.for_each(|score| *score -= COORDINATION_PENALTY);
                // The second name is an organisation either way, and may as well begin one as go on with one.
                let second = &mut self.emissions[(entity.last - 1) * size..][..size];
                let score = second[begins + 1];
                second.fill(FORBIDDEN);
                second[begins..=begins + 1].fill(score);
                any = true;
            }
        }
        any
    }

    /// Leaves only the paths in which exactly these words are the entity. To the model, an unknown kind is none.
    fn require(&mut self, entity: &Entity, kinds: &[Text]) {
        let kind = kinds.iter().position(|kind| *kind == entity.label);
        let size = self.transitions.size();
        let rows = self.emissions[(entity.first - 1) * size..].chunks_exact_mut(size);
        for (id, scores) in (entity.first..=entity.last + 1).zip(rows) {
            let own = kind.map_or(0, |kind| 1 + 2 * kind + usize::from(id > entity.first));
            let is_ruled_out = |&tag: &usize| if id > entity.last { goes_on(tag) } else { tag != own };
            (0..size).filter(is_ruled_out).for_each(|tag| scores[tag] = FORBIDDEN);
        }
    }

    /// The best, with their probabilities if `confidence`.
    pub fn entities(&self, kinds: &[Text], confidence: bool) -> Vec<Entity> {
        let mut entities = self.best(kinds);
        if confidence {
            self.add_probabilities(&mut entities, kinds);
        }
        entities
    }

    fn best(&self, kinds: &[Text]) -> Vec<Entity> {
        let mut entities = Vec::<Entity>::new();
        let tags = self.plausible_tags();
        if tags.len() > 1 {
            let Self { emissions, transitions } = self.part(0..self.words(), &tags);
            let (_, path) = Chain::new(&emissions, &transitions).best().unwrap_or_default();
            for (id, tag) in (1..).zip(path.into_iter().map(|place| tags[place])).filter(|&(_, tag)| tag > 0)
            {
                match entities.last_mut().filter(|_| goes_on(tag)) {
                    Some(entity) => entity.last = id,
                    None => entities.push(Entity {
                        id: None,
                        label: kinds[tag / 2].clone(),
                        first: id,
                        last: id,
                        prob: None,
                    }),
                }
            }
        }
        entities
    }

    /// Gives each entity the probability that exactly its words are one entity of its kind.
    fn add_probabilities(&self, entities: &mut [Entity], kinds: &[Text]) {
        let total = |scores: &Self| Chain::new(&scores.emissions, &scores.transitions).log_partition();
        let tags = Vec::from_iter(0..self.transitions.size());
        for entity in entities {
            crate::interrupt::check();
            let start = entity.first.saturating_sub(CONTEXT_WORDS + 1);
            let mut scores = self.part(start..self.words().min(entity.last + CONTEXT_WORDS), &tags);
            let all = total(&scores);
            scores.require(
                &Entity { first: entity.first - start, last: entity.last - start, ..entity.clone() },
                kinds,
            );
            entity.prob = Some((total(&scores) - all).exp().min(1.0) as f32);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_required_entity_beats_the_models_and_the_rest_agrees() {
        // The model takes the first three words for one `A`.
        let emissions = [[0.0, 5.0, 0.0], [0.0, 2.0, 5.0], [0.0, 2.0, 5.0], [5.0, 0.0, 0.0]];
        let found = |first, last, label: &str| {
            let target = Target::Entity { first, last, label: label.into(), id: Some("7".into()) };
            let mut sentence = Sentence::from_words(vec![Word::new("a"); 4]);
            sentence.constraints.push(crate::doc::Constraint { target, forbid: false });
            EntityScores::new(emissions.concat(), Scores::filled(3, 0.0)).add_to(
                &mut sentence,
                &["A".into()],
                true,
            );
            let show = |entity: &Entity| {
                assert_eq!(entity.id.is_some(), entity.prob == Some(1.0));
                format!("{}{}{}", entity.label, entity.first, entity.last)
            };
            Vec::from_iter(sentence.entities.iter().flatten().map(show))
        };
        assert_eq!(found(1, 1, "A"), ["A11", "A23"]);
        assert_eq!(found(2, 2, "OWN"), ["A11", "OWN22", "A33"]);
    }

    #[test]
    fn a_doubtful_coordination_is_two_organisations() {
        let count = |text: &str, lead: f64| {
            let mut sentence = Sentence::from_words(text.split(' ').map(Word::new).collect());
            let emissions = vec![0.0, 5.0, 0.0, 0.0, 0.0, lead, 0.0, -1.0, 5.0];
            let transitions = Scores::from_fn(3, |from, to| if from > 0 && to == 1 { -1.0 } else { 0.0 });
            EntityScores::new(emissions, transitions).add_to(&mut sentence, &["ORG".into()], false);
            sentence.entities.unwrap().len()
        };
        assert_eq!(
            [count("Tern and Auk", 3.0), count("Tern and Auk", 9.0), count("Tern and Tern", 3.0)],
            [2, 1, 1]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 60, ..ProptestConfig::default() })]
        #[test]
        fn the_best_entities_and_their_probabilities_match_enumeration(
            mut emissions in prop::collection::vec(-3.0..3.0f64, 20),
            steps in prop::collection::vec(-1.0..1.0f64, 25),
            bonus in 0.0..12.0f64,
        ) {
            let kinds = ["A".into(), "B".into()];
            let mut transitions = Scores::filled(5, 0.0);
            (0..25).for_each(|cell| transitions[[cell / 5, cell % 5]] = steps[cell]);
            emissions.iter_mut().step_by(5).for_each(|outside| *outside += bonus);
            let legal = |tags: &[usize; 4]| (0..4).all(|at| !goes_on(tags[at]) || (at > 0 && tags[at - 1].div_ceil(2) == tags[at] / 2));
            let paths: Vec<_> = (0..625).map(|path| [1, 5, 25, 125].map(|unit| path / unit % 5)).filter(legal).collect();
            let weight = |tags: &[usize; 4]| {
                (0..4).map(|at| emissions[at * 5 + tags[at]] + if at > 0 { steps[tags[at - 1] * 5 + tags[at]] } else { 0.0 }).sum::<f64>().exp()
            };
            let scores = EntityScores::new(emissions.clone(), transitions);
            let found = scores.entities(&kinds, true);
            let sentence = Sentence { entities: Some(found.clone()), ..Sentence::from_words(vec![Word::new("a"); 4]) };
            let best = paths.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap();
            prop_assert_eq!(entity_tags(&sentence, &kinds).unwrap(), best);
            for Entity { first, last, prob, .. } in found {
                let same = |tags: &&[usize; 4]| tags[first - 1..last] == best[first - 1..last] && tags.get(last).is_none_or(|&next| !goes_on(next));
                let share = paths.iter().filter(same).map(weight).sum::<f64>() / paths.iter().map(weight).sum::<f64>();
                prop_assert!((f64::from(prob.unwrap()) - share).abs() < 1e-4);
            }
        }
    }
}
