//! CoNLL-U, as <https://universaldependencies.org/format.html> defines it.

mod extras;
mod plus;
mod read;
mod write;

pub use extras::{forget, read_extras};
pub use plus::declared_columns;
pub use read::{next_sentence, read, sentences};
pub use write::{write, write_with_ranges};

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "# sent_id = a\n# text = Vi o do #.\n\
        1\tVi\tver\tVERB\t_\tMood=Ind\t0\troot\t0:root\t_\n\
        1.1\tvi\t_\t_\t_\t_\t_\t_\t1:conj\t_\n\
        2\to\to\tPRON\t_\t_\t1\tobj\t1:obj\t_\n\
        3-4\tdo\t_\t_\t_\t_\t_\t_\t_\t_\n\
        3\tde\tde\tADP\t_\t_\t5\tcase\t5:case\t_\n\
        4\to\to\tDET\t_\t_\t5\tdet\t5:det\t_\n\
        5\t#\t#\tSYM\t_\t_\t2\tnmod\t2:nmod\tSpaceAfter=No\n\
        6\t.\t.\tPUNCT\t_\t_\t1\tpunct\t1:punct\t_\n\n";

    fn rewritten(text: &str) -> String {
        let mut out = String::new();
        for sentence in read(text.as_bytes()).unwrap() {
            write(&mut out, &sentence, 1);
        }
        out
    }

    #[test]
    fn keeps_comments_multiword_tokens_and_empty_nodes() {
        assert_eq!(rewritten(SAMPLE), SAMPLE);
        let sentence = &read(SAMPLE.as_bytes()).unwrap()[0];
        assert_eq!(sentence.text, "Vi o do #.");
        assert_eq!((sentence.words[2].span.clone(), sentence.words[3].span.clone()), (5..7, 5..7));
    }

    #[test]
    fn reads_files_as_people_save_them() {
        let saved = format!("\u{feff}\n \n{}", SAMPLE.trim_end().replace('\n', " \r\n"));
        assert_eq!(rewritten(&saved), SAMPLE);
        let typed = format!("# NewPar\n{}", SAMPLE.replace("SpaceAfter=No", "spaceafter=no"));
        let sentence = &read(typed.as_bytes()).unwrap()[0];
        assert!(sentence.starts_paragraph() && sentence.text == "Vi o do #.");
    }

    #[test]
    fn reads_the_columns_that_a_header_names() {
        let plus = "# global.columns = ID FORM upos HEAD MISC PARSEME:MWE\n\
            1\tGive\tVERB\t0\tA=b\t1:VPC\n2\tup\tADP\t1\t_\t1\n\n1\tNo\tINTJ\t0\t_\t*\n";
        let rows = rewritten(plus);
        let rows: Vec<_> =
            rows.lines().filter(|line| line.contains('\t') || line.contains("global")).collect();
        let expected = [
            "1\tGive\t_\tVERB\t_\t_\t0\t_\t_\tA=b|PARSEME:MWE=1:VPC",
            "2\tup\t_\tADP\t_\t_\t1\t_\t_\tPARSEME:MWE=1",
            "1\tNo\t_\tINTJ\t_\t_\t0\t_\t_\t_",
        ];
        assert_eq!(rows, expected);
        let error = |from, to| read(plus.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert!(error("\t*", "").starts_with("line 5: expected the 6 columns"));
        assert!(error("FORM", "WORD").starts_with("line 1: `global.columns` must name"));
    }

    #[test]
    fn names_the_line_and_cause_of_a_mistake() {
        for (from, to, expected) in [
            ("2\to\to\t", "2 o o ", "line 5: expected 10 columns"),
            ("2\to\to\t", "7\to\to\t", "line 5: expected word 2"),
            ("\t1\tobj", "\tx\tobj", "line 5: HEAD"),
            ("\t1\tobj", "\t17\tobj", "line 5: HEAD is 17"),
            ("3-4", "3-9", "line 6: the multiword token"),
            ("3-4", "4-3", "line 6: the multiword token"),
            ("1.1", "4.1", "line 4: the empty node"),
            ("2\to\to\t", "2\t\to\t", "line 5: FORM is empty"),
            ("6\t.", "# late\n6\t.", "line 10: a comment"),
        ] {
            let error = read(SAMPLE.replace(from, to).as_bytes()).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
