//! Patterns over trees: Tregex for phrases, and Semgrex for dependencies.
