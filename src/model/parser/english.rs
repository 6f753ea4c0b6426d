//! English clitics.

/// As `n't`, `'s` and `'ve` are.
pub fn is_clitic(form: &str) -> bool {
    let rest = form.strip_prefix(['n', 'N']).unwrap_or(form).strip_prefix(['\'', '’']);
    rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}
