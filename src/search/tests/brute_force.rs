//! Random patterns, written out and parsed, against a matcher that tries every node for every part.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::relations::{dependency_world, phrase_world};
use super::*;

/// Random numbers, which are zero once they run out.
pub struct Choices(std::vec::IntoIter<u16>);

impl Choices {
    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(self.0.next().unwrap_or(0)) % limit
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }
}

pub struct World {
    pub language: Language,
    pub sentence: Sentence,
    pub nodes: Vec<(&'static str, Node)>,
    pub relations: Vec<(&'static str, Vec<Vec<bool>>)>,
}

type Accepts = fn(&str) -> bool;

type Bindings = BTreeMap<String, Bound>;

/// Every way in which a node meets a part of a pattern, given the bindings so far.
type Meaning<'w> = Box<dyn Fn(usize, &Bindings) -> Vec<Bindings> + 'w>;

/// Writes a pattern's text and its meaning together.
struct Writer<'w> {
    world: &'w World,
    choices: Choices,
    names: usize,
    /// Whether new nodes may be named here.
    naming: bool,
    relations_left: usize,
}

fn bind(bindings: &Bindings, name: &str, value: Bound) -> Vec<Bindings> {
    let mut bindings = bindings.clone();
    (*bindings.entry(name.into()).or_insert(value.clone()) == value).then_some(bindings).into_iter().collect()
}

fn only_if(holds: bool, bindings: &Bindings) -> Vec<Bindings> {
    holds.then(|| bindings.clone()).into_iter().collect()
}

fn both<'w>(first: Meaning<'w>, second: Meaning<'w>) -> Meaning<'w> {
    Box::new(move |node, bindings| {
        first(node, bindings).iter().flat_map(|bindings| second(node, bindings)).collect()
    })
}

impl<'w> Writer<'w> {
    fn description(&mut self) -> (String, Meaning<'w>) {
        let nodes = &self.world.nodes;
        let tregex = self.world.language == Language::Tregex;
        if self.names > 0 && self.choices.below(4) == 0 {
            let name = format!("n{}", self.choices.below(self.names));
            // Semgrex binds a name that an alternative left free, and Tregex does not.
            let text = if tregex { format!("={name}") } else { format!("{{}}={name}") };
            let free = move |name: &str, bindings: &Bindings| tregex && !bindings.contains_key(name);
            let same = move |node: usize, bindings: &Bindings| match free(&name, bindings) {
                true => Vec::new(),
                false => bind(bindings, &name, Bound::Node(nodes[node].1)),
            };
            return (text, Box::new(same));
        }
        let tests: [(&str, &str, Accepts); 7] = [
            ("__", "{}", |_| true),
            ("__", "{word:__}", |_| true),
            ("a", "{word:a}", |label| label == "a"),
            ("@a", "{word:/a.*/}", |label| label.starts_with('a')),
            ("!b|c", "{word!:b}", |label| label != "b" && label != "c"),
            ("/1|b/", "[{word:b} | !{word:/[ab]/}]", |label| label.ends_with(['1', 'b'])),
            ("/^([ab])/#1%v", "{word:/([ab]).*/#1%v}", |label| label.starts_with(['a', 'b'])),
        ];
        let (in_tregex, in_semgrex, test) = self.choices.pick(&tests);
        let mut text = String::from(if tregex { in_tregex } else { in_semgrex });
        let mut meaning: Meaning = Box::new(move |node, bindings| match nodes[node].0 {
            label if test(label) && in_tregex.ends_with("%v") => {
                bind(bindings, "v", Bound::Text(label[..1].into()))
            }
            label => only_if(test(label), bindings),
        });
        if self.naming && self.choices.below(2) == 0 {
            let name = format!("n{}", self.names);
            self.names += 1;
            text = format!("{text}={name}");
            meaning = both(
                meaning,
                Box::new(move |node, bindings| bind(bindings, &name, Bound::Node(nodes[node].1))),
            );
        }
        (text, meaning)
    }

    fn node(&mut self, with_relations: bool) -> (String, Meaning<'w>) {
        let (text, meaning) = self.description();
        if !with_relations || self.relations_left == 0 {
            return (text, meaning);
        }
        let (relations, related) = self.relations();
        (format!("({text} {relations})"), both(meaning, related))
    }

    fn conjunction(&mut self) -> (String, Meaning<'w>) {
        let (first, second) = (self.relations(), self.relations());
        (format!("[{} {} {}]", first.0, self.choices.pick(&["", "&"]), second.0), both(first.1, second.1))
    }

    fn relations(&mut self) -> (String, Meaning<'w>) {
        self.relations_left = self.relations_left.saturating_sub(1);
        match if self.relations_left == 0 { 0 } else { self.choices.below(8) } {
            4 => self.conjunction(),
            5 => {
                // One alternative cannot refer to the names of another.
                let naming = std::mem::replace(&mut self.naming, false);
                let (first_text, first) = self.relations();
                self.naming = naming;
                let (second_text, second) = self.relations();
                let either =
                    move |node, bindings: &_| [first(node, bindings), second(node, bindings)].concat();
                (format!("[{first_text} | {second_text}]"), Box::new(either))
            }
            6 => {
                let naming = std::mem::replace(&mut self.naming, false);
                let (text, inner) = self.relations();
                self.naming = naming;
                let absent = move |node, bindings: &_| only_if(inner(node, bindings).is_empty(), bindings);
                (format!("![{text}]"), Box::new(absent))
            }
            7 => {
                let (text, inner) = self.conjunction();
                let optional = move |node, bindings: &_| {
                    let ways = inner(node, bindings);
                    if ways.is_empty() { only_if(true, bindings) } else { ways }
                };
                (format!("?{text}"), Box::new(optional))
            }
            _ => {
                let (symbol, table) = &self.world.relations[self.choices.below(self.world.relations.len())];
                let with_relations = self.choices.below(2) == 0;
                let (text, target) = self.node(with_relations);
                let related = move |node: usize, bindings: &_| {
                    let others = (0..table.len()).filter(|&other| table[node][other]);
                    others.flat_map(|other| target(other, bindings)).collect()
                };
                (format!("{symbol} {text}"), Box::new(related))
            }
        }
    }
}

/// A random pattern finds what brute force does, as often.
fn check(world: fn(&mut Choices) -> World, choices: Vec<u16>) {
    let mut choices = Choices(choices.into_iter());
    let world = world(&mut choices);
    let mut writer = Writer { world: &world, choices, names: 0, naming: true, relations_left: 0 };
    for _ in 0..8 {
        writer.names = 0;
        writer.relations_left = 1 + writer.choices.below(5);
        let (text, meaning) = writer.node(true);
        let ways = |(index, (_, node)): (usize, &(_, Node))| {
            meaning(index, &Bindings::new())
                .iter()
                .map(|bindings| format!("{node:?} {bindings:?}"))
                .collect::<Vec<_>>()
        };
        let mut expected: Vec<_> = world.nodes.iter().enumerate().flat_map(ways).collect();
        expected.sort();
        let pattern = Pattern::parse(world.language, &text, Graph::Enhanced).expect(&text);
        let mut search = Search { effort: 1 << 20, ..Search::new(vec![pattern]) };
        for ways in [Ways::Every, Ways::Distinct, Ways::First] {
            search.ways = ways;
            if ways == Ways::First {
                expected.iter_mut().for_each(|way| way.replace_range(way.find("} {").unwrap().., "} {}"));
            }
            if ways != Ways::Every {
                expected.dedup();
            }
            let show = |hit: &Hit| {
                let bound = |(slot, name, _): (usize, &str, _)| {
                    Some((name.to_owned(), hit.bound.get(slot)?.clone()?))
                };
                format!(
                    "{:?} {:?}",
                    hit.node,
                    search.patterns[0].names().filter_map(bound).collect::<Bindings>()
                )
            };
            let mut found: Vec<_> = search.find(&world.sentence).unwrap().iter().map(show).collect();
            found.sort();
            assert!(
                found == expected,
                "{text} ({ways:?}) gives {found:?}, not {expected:?}, in {:?}",
                world.sentence
            );
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn tregex_agrees_with_brute_force(choices in proptest::collection::vec(any::<u16>(), 400)) {
        check(phrase_world, choices);
    }

    #[test]
    fn semgrex_agrees_with_brute_force(choices in proptest::collection::vec(any::<u16>(), 400)) {
        check(dependency_world, choices);
    }
}
