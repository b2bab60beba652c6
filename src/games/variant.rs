//! A variant's names.

use std::fmt;
use std::str::FromStr;

use super::{Answer, DEFAULT_PLAYERS, Scores, Variant};
use crate::error::{Error, ErrorKind, quoted};

impl Variant {
    /// The name on the command line, such as `stone-game-iii`.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// The rules in a sentence or two.
    pub fn summary(self) -> &'static str {
        self.facts().summary
    }

    /// The answer as the original problem spells it, such as `Bimal`, `10` or `true`.
    pub fn answer(self, scores: Scores) -> String {
        Answer::new(self, scores, DEFAULT_PLAYERS).to_string()
    }

    /// The variant with this number in the schema.
    pub(crate) fn from_number(number: i32) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|&&variant| variant as i32 == number);
        found.copied().ok_or_else(|| match number {
            0 => Self::unknown("no variant was given"),
            _ => Self::unknown(&format!("unknown variant {number}")),
        })
    }

    pub(crate) fn unknown(problem: &str) -> Error {
        let names: Vec<_> = Self::ALL.iter().map(|variant| variant.name()).collect();
        let message = format!("{problem}; choose one of {}", names.join(", "));
        Error::new(ErrorKind::UnknownVariant, message)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Takes a name, a title, a LeetCode number or the schema's enum name, in any letter case.
impl FromStr for Variant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = letters_and_digits(text);
        let bare = ["variant", "leetcode"].iter().find_map(|prefix| wanted.strip_prefix(prefix));
        let wanted = bare.unwrap_or(&wanted);
        let is_wanted = |variant: &&Self| {
            let facts = variant.facts();
            let mut names = std::iter::once(&facts.name).chain(facts.aliases);
            names.any(|name| letters_and_digits(name) == wanted)
        };
        let found = Self::ALL.iter().find(is_wanted).copied();
        found.ok_or_else(|| Self::unknown(&format!("unknown variant {}", quoted(text))))
    }
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
