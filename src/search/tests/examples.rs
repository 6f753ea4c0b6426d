//! What random patterns do not reach: attributes, head rules, Java's expressions and the rarer spellings.

use super::*;
use crate::doc::Entity;
use crate::stage::{Stage, Task};

/// Each match as its text and then its names, parted by ` | `.
fn shown(search: &Search, sentence: &Sentence) -> String {
    let mut sentence = sentence.clone();
    search.run(&mut [&mut sentence], &Task::default());
    let show = |found: &Match| {
        let nodes = found.nodes.iter().map(|(name, node)| format!(" {name}={}", node.span.text));
        let texts =
            found.relations.iter().chain(&found.variables).map(|(name, text)| format!(" {name}={text}"));
        found.matched.span.text.to_string() + &nodes.chain(texts).collect::<String>()
    };
    sentence.derived.get::<Vec<Match>>().unwrap().iter().map(show).collect::<Vec<_>>().join(" | ")
}

fn check(language: Language, sentence: &Sentence, cases: &[(&str, &str)]) {
    for (pattern, expected) in cases {
        assert_eq!(shown(&search(language, pattern), sentence), *expected, "{pattern}");
    }
}

#[test]
fn tregex() {
    let tree = phrase_tree(
        "(S (NP-SBJ-1 (NN tea) (CC and) (NNS buns)) (VP (VBD were) (VP (VBN sold) (NP (-NONE- *-1)) \
         (PRN (-LRB- -LRB-) (RB cheaply)) (ADVP (RB today)))) (. .))",
    );
    let cases = [
        ("@NP <# __=head", "tea and buns head=tea | *-1 head=*-1"),
        ("S <<# (__=head !< __)", "tea and buns were sold *-1 ( cheaply today . head=were"),
        (r"/^NP.*-(\d+)$/#1%i .. /^\*-(\d+)$/#1%i=trace", "tea and buns trace=*-1 i=1"),
        ("@NP <... { NN ; CC ; (NNS < buns) }", "tea and buns"),
        ("@NP <... {NN;CC}", ""),
        ("__ > (S > _ROOT_) <: /\\./", "."),
        ("VBN ?$++ __=last", "sold last=today"),
        ("VBN ?$-- __=none", "sold"),
        ("RB=a .. ~a", "cheaply a=cheaply"),
        ("@NP=a .. @~a", "tea and buns a=tea and buns"),
        ("NN | NNS $- CC | VBD", "tea | buns | were"),
        ("NN=n $+ CC | NNS=n", "tea n=tea | buns n=buns"),
        ("(VBN|VBD $+ VP) . VBN", "were"),
        ("RB (> PRN | > NP)", "cheaply"),
        ("-LRB- < -LRB-", "("),
        ("@-NONE- >+[@/P$/] S", "*-1"),
        ("NN\n\t$+ CC", "tea"),
        ("/^(?!t|c|b)\\p{Lower}+$/ >` __ !>> VP", "and"),
    ];
    check(Language::Tregex, &tree, &cases);
}

fn sale() -> Sentence {
    let words = "Zoë/Zoë/PROPN/2/nsubj/Number=Sing sold/sell/VERB/0/root/Mood=Ind|Tense=Past \
                 her/her/PRON/5/nmod:poss/Person=3|Poss=Yes old/old/ADJ/5/amod e-mail/e-mail/NOUN/2/obj/Number=Sing \
                 old/old/ADJ/5/amod";
    let person = Entity { label: "PER".into(), first: 1, last: 1, ..Entity::default() };
    Sentence { entities: Some(vec![person]), ..dependency_tree(words) }
}

#[test]
fn semgrex() {
    let cases = [
        ("{$;lemma:sell} >nsubj {ner:PERSON}=s >obj {ner:O}=o", "sold o=e-mail s=Zoë"),
        ("{ner:PER} <>nsubj {}", "Zoë"),
        ("{idx:5} <> {pos:VERB|PRON}=w", "e-mail w=her | e-mail w=sold"),
        ("{word:e-mail} >nmod:poss {}", "e-mail"),
        ("{pos:/N/}", ""),
        ("{morphofeatures:{Number:Sing;Person!:3}}", "Zoë | e-mail"),
        ("{morphofeatures:{/P.*/:Yes}}", "her"),
        ("{morphofeatures:{Tense?:__#0%t}} >% {}", "sold t=Past | e-mail"),
        ("{morphofeatures:/.*Past/}", "sold"),
        ("{} >~r {}=a >~r ({} !== {}=a)", "e-mail a=old r=amod | e-mail a=old r=amod"),
        ("{} >=e {idx:4} >=e {idx:6}", ""),
        ("{$} 2>>~r {word:her}", "sold r=nmod:poss"),
        ("{$} ?>> {upos:ADJ}=first", "sold first=old"),
        ("{word:__#1%w} .. {word:__#1%w}", "old w=old"),
        ("{upos:ADJ}=a : {}=a . {}=b", "old a=old b=e-mail"),
        ("{upos:ADJ}=a < ({} >amod !{}=a)", "old a=old | old a=old"),
        ("(?i:{word:ZOË} <NSUBJ {word:/S.*/})", "Zoë"),
        ("![{upos:ADJ} | {upos:/.*N/}]", "sold"),
        ("{after://}", "old"),
        ("{#}", ""),
        (r"{word:/\w+/} <nsubj {}", ""),
        (r"{word:/(?U)\w+/} <nsubj {}", "Zoë"),
        (r"{word:/\Qe-\E\p{javaLowerCase}+|\<a\>/}", "e-mail"),
        ("{upos:/ADJ|PRON/}=w :: uniq w", "her w=her | old w=old"),
        ("{$} > {}=w :: rsort w", "sold w=e-mail | sold w=Zoë"),
    ];
    check(Language::Semgrex, &sale(), &cases);
}

#[test]
fn a_word_comes_with_its_subtree() {
    let mut sentence = sale();
    search(Language::Semgrex, "{} <obj {}").run(&mut [&mut sentence], &Task::default());
    let found = serde_json::to_value(&sentence.derived).unwrap();
    let phrase = serde_json::json!({"text": "her old e-mail old", "first": 3, "last": 6, "start": 9, "end": 27, "head": 5});
    let word = serde_json::json!({"text": "e-mail", "first": 5, "last": 5, "start": 17, "end": 23, "head": 5, "phrase": phrase});
    assert_eq!(found, serde_json::json!({"matches": [{"pattern": 0, "match": word, "nodes": {}}]}));
}

#[test]
fn the_enhanced_graph_is_read_from_the_deps_column() {
    let mut sentence = dependency_tree("Al/Al/X/2/nsubj ate/eat/X/0/root left/leave/X/2/conj");
    let columns = ["2:nsubj|3:nsubj|3.1:nsubj|9:dep", "0:root", "2:conj:and"];
    sentence.words.iter_mut().zip(columns).for_each(|(word, deps)| word.deps = Some(deps.into()));
    let pattern =
        Pattern::parse(Language::Semgrex, "{$} >conj:and ({}=v >nsubj {}=s)", Graph::Enhanced).unwrap();
    assert_eq!(shown(&Search::new(vec![pattern]), &sentence), "ate s=Al v=left");
}

#[test]
fn a_deep_tree_does_not_overflow_the_stack() {
    let tree = phrase_tree(&format!("{}(A b){}", "(S ".repeat(100_000), ")".repeat(100_000)));
    let search = search(Language::Tregex, "_ROOT_ <<# (b >>: (S > _ROOT_))");
    assert_eq!(search.find(&tree).unwrap().len(), 1);
}
