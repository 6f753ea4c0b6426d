//! The changes that a recipe makes to a corpus as it is read: to its labels, its spelling and its spacing.

use super::config::Source;
use crate::doc::{Sentence, Text};

impl Source {
    pub(super) fn adapt(&self, sentence: &mut Sentence) {
        self.relabel(sentence);
        if let (Some(entities), Some(types)) = (&mut sentence.entities, &self.entity_types) {
            entities.retain(|entity| types.contains(&entity.label));
        }
        self.ignore.iter().for_each(|&layer| sentence.take_layer(layer, &mut Sentence::default()));
        if self.simplify || !self.respell.is_empty() {
            self.respell(sentence);
        }
        if self.unspaced {
            sentence.remove_spaces();
        }
    }

    fn relabel(&self, sentence: &mut Sentence) {
        if self.relabel.is_empty() {
            return;
        }
        let rename = |xpos: &str, label: &mut Text| {
            let new =
                self.relabel.get(&format!("{xpos} {label}")).or_else(|| self.relabel.get(label.as_str()));
            new.into_iter().for_each(|new| *label = new.into());
        };
        for word in &mut sentence.words {
            let xpos = word.xpos.clone().unwrap_or_default();
            let labels = [&mut word.upos, &mut word.xpos, &mut word.deprel];
            labels.into_iter().flatten().for_each(|label| rename(&xpos, label));
        }
        sentence.constituents.iter_mut().flatten().for_each(|phrase| rename("", &mut phrase.label));
        if let Some(entities) = &mut sentence.entities {
            entities.iter_mut().for_each(|entity| rename("", &mut entity.label));
            entities.retain(|entity| entity.label != "O");
        }
    }

    fn respell(&self, sentence: &mut Sentence) {
        let words = sentence.words.iter_mut().flat_map(|word| [Some(&mut word.form), word.lemma.as_mut()]);
        for form in words.flatten().chain(sentence.multiword_tokens.iter_mut().map(|token| &mut token.form)) {
            match self.respell.get(form.as_str()) {
                Some(new) => *form = new.into(),
                None if self.simplify => *form = hanconv::tw2s(form.as_str()).into(),
                None => {}
            }
        }
        sentence.rebuild_text();
    }
}

#[cfg(test)]
mod tests {
    use crate::format::conllu;

    #[test]
    fn old_chinese_becomes_new() {
        let file = "1\t寫\t_\tVERB\tVV\t_\t3\tacl:relcl\t_\t_\n2\t的\t_\tPART\tDEC\t_\t1\tacl:relcl\t_\t_\n\
                    3\t書\t_\tNOUN\tNN\t_\t0\troot\t_\tGloss=book\n4\t.\t_\tPUNCT\t.\t_\t3\tp\t_\t_\n";
        let settings = "unspaced = true\nsimplify = true\nrespell = { '.' = '。' }\n\
                        relabel = { p = 'punct', 'DEC acl:relcl' = 'mark:rel' }";
        let mut sentence = conllu::read(file.as_bytes()).unwrap().remove(0);
        toml::from_str::<super::Source>(settings).unwrap().adapt(&mut sentence);
        assert_eq!(sentence.text, "写的书。");
        let relations: Vec<_> = sentence.words.iter().map(|word| word.deprel.as_deref().unwrap()).collect();
        assert_eq!(relations, ["acl:relcl", "mark:rel", "root", "punct"]);
    }
}
