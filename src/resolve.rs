//! From what a user said to the [`Question`] that they meant. Every front end comes through here.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::puzzles::problems::{PROBLEMS, Problem};
use crate::solver::{
    AnswerKind, Error, ErrorKind, Include, Players, Question, Rules, Variant, bare_name, quoted,
};

/// What a user's name for a game stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct GameName {
    pub(crate) variant: Variant,
    /// The problem whose title or number the name is. The problem brings a rule and a kind of answer.
    problem: Option<&'static Problem>,
}

/// Every name, as [`bare_name`] gives it. Of two names that are spelt alike, the one added later counts.
pub(crate) static NAMES: LazyLock<BTreeMap<String, GameName>> = LazyLock::new(|| {
    let mut names = BTreeMap::new();
    for &variant in Variant::ALL {
        names
            .extend(variant.facts().aliases.iter().map(|alias| (bare_name(alias), variant.into())));
    }
    for problem in &PROBLEMS {
        names.extend(problem.bare_names().map(|name| (name, problem.into())));
    }
    names.extend(Variant::ALL.iter().map(|&variant| (bare_name(variant.name()), variant.into())));
    names
});

impl GameName {
    /// The game of a record that has both a `variant` and a `variant_name`.
    pub(crate) fn of_both(variant: Variant, variant_name: Self) -> Result<Self, Error> {
        let named = variant_name.variant;
        if variant == named {
            return Ok(variant_name);
        }
        let message = format!("variant is {variant}, but variant_name means {named}; set only one");
        Err(Error::new(ErrorKind::UnknownVariant, message))
    }
}

impl From<Variant> for GameName {
    fn from(variant: Variant) -> Self {
        Self { variant, problem: None }
    }
}

impl From<&'static Problem> for GameName {
    fn from(problem: &'static Problem) -> Self {
        Self { variant: problem.variant, problem: Some(problem) }
    }
}

impl FromStr for GameName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = bare_name(text);
        NAMES.get(&name).copied().ok_or_else(|| {
            let problem = Variant::namesake(&name)
                .unwrap_or_else(|| format!("unknown variant {}", quoted(text)));
            Variant::unknown(&problem, Variant::name)
        })
    }
}

/// Takes a name, a title, a LeetCode number or the schema's enum name, in any letter case, unless it
/// stands for other rules than the variant's default ones.
impl FromStr for Variant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let GameName { variant, problem } = text.parse()?;
        let Some((rule, value)) = problem.and_then(|problem| problem.rules.changed().next()) else {
            return Ok(variant);
        };
        let message = format!("{} is {variant} with {} {value}", quoted(text), rule.name());
        Err(Error::new(ErrorKind::UnknownVariant, message))
    }
}

/// What one source says about a game: the flags, a record or a message. Zero is no rule.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Choices {
    pub(crate) name: Option<GameName>,
    pub(crate) rules: Rules,
    pub(crate) answer: Option<AnswerKind>,
    pub(crate) players: Option<Players>,
    pub(crate) include: Include,
}

/// What holds for a whole run. A server has the default, which says nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Resolver {
    pub(crate) flags: Choices,
    /// `--problem`, which takes the place of the flags' name, and which no record may change.
    pub(crate) problem: Option<&'static Problem>,
}

impl Resolver {
    /// The question for a record or a message. Of these, the first that is set counts:
    ///
    /// | Part | Order |
    /// |---|---|
    /// | Name | The record's, then the flags' |
    /// | Each rule | The record's, the flags', the name's |
    /// | Kind of answer | `--answer`, `--problem`, the record's, the name's |
    /// | Players | `--players`, `--problem`, the record's, Amal and Bimal |
    #[inline(always)] // For a message, the empty flags then cost nothing.
    pub(crate) fn resolve(&self, own: &Choices) -> Result<Question, Error> {
        let Self { flags, problem } = self;
        let GameName { variant, problem: named } = self.name(own).ok_or_else(|| {
            Variant::unknown("neither the record nor --variant names a variant", Variant::name)
        })?;
        let rules_of_the_name = named.map(|named| named.rules).unwrap_or_default();
        let rules = own.rules.or(flags.rules).or(rules_of_the_name);
        if let Some(problem) = problem {
            check_is_of(problem, variant, rules)?;
        }
        rules.parameter(variant)?;
        let answer = flags.answer.or(problem.map(|problem| problem.answer)).or(own.answer);
        let players =
            flags.players.clone().or(problem.map(|problem| Players::BuiltIn(problem.players)));
        Ok(Question {
            variant,
            rules,
            include: own.include.or(flags.include),
            answer: answer.or(named.map(|named| named.answer)).unwrap_or(variant.facts().answer),
            players: players.or_else(|| own.players.clone()).unwrap_or_default(),
        })
    }

    /// A record that only repeats the plain name of the flags' game leaves their title in force.
    #[inline]
    pub(crate) fn name(&self, own: &Choices) -> Option<GameName> {
        match (own.name, self.problem.map(GameName::from).or(self.flags.name)) {
            (Some(GameName { variant, problem: None }), Some(flag)) if variant == flag.variant => {
                Some(flag)
            }
            (own, flag) => own.or(flag),
        }
    }
}

/// A judge's output is a bare answer, in which a record's own game would pass for the problem's.
fn check_is_of(problem: &Problem, variant: Variant, rules: Rules) -> Result<(), Error> {
    if variant == problem.variant && rules.parameter(variant) == problem.rules.parameter(variant) {
        return Ok(());
    }
    let message = format!(
        "the record's variant or rules are not those of {}; with --variant, a record may have its own",
        problem.name
    );
    Err(Error::new(ErrorKind::InvalidInput, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> Choices {
        Choices { name: Some(name.parse().unwrap()), ..Choices::default() }
    }

    fn with_flags(flags: Choices) -> Resolver {
        Resolver { flags, problem: None }
    }

    fn with_problem(name: &str) -> Resolver {
        Resolver { problem: Some(Problem::find(name).unwrap()), ..Resolver::default() }
    }

    fn taking(max_take: u32, choices: Choices) -> Choices {
        Choices { rules: Rules::default().max_take(max_take), ..choices }
    }

    #[test]
    fn a_records_name_counts_unless_it_only_repeats_the_flags_variant() {
        let resolver = with_flags(named("Deque"));
        for (own, variant, answer) in [
            (Choices::default(), Variant::PredictTheWinner, AnswerKind::Margin),
            (named("predict-the-winner"), Variant::PredictTheWinner, AnswerKind::Margin),
            (named("Removal Game"), Variant::PredictTheWinner, AnswerKind::FirstScore),
            (named("stone-game-iii"), Variant::StoneGameIii, AnswerKind::Winner),
        ] {
            let question = resolver.resolve(&own).unwrap();
            assert_eq!((question.variant, question.answer), (variant, answer), "{own:?}");
        }
        let nameless = Resolver::default().resolve(&Choices::default());
        assert_eq!(nameless.unwrap_err().kind(), ErrorKind::UnknownVariant);
    }

    #[test]
    fn a_rule_is_the_records_then_the_flags_then_the_names() {
        for (own, flag, wanted) in [(4, 5, 4), (0, 5, 5), (0, 0, 2)] {
            let resolver = with_flags(taking(flag, named("Coins in a Line II")));
            let question = resolver.resolve(&taking(own, Choices::default())).unwrap();
            assert_eq!(question.rules.max_take, wanted);
        }
    }

    #[test]
    fn under_a_problem_a_record_may_repeat_its_game_but_not_change_it() {
        let resolver = with_problem("leetcode-1406");
        assert!(resolver.resolve(&taking(3, named("stone-game-iii"))).is_ok());
        assert!(resolver.resolve(&taking(2, Choices::default())).is_err());
        // These two have no rule, so only the variant differs.
        assert!(with_problem("leetcode-486").resolve(&named("pizza")).is_err());
    }

    #[test]
    fn a_variant_and_a_name_must_agree() {
        let deque: GameName = "Deque".parse().unwrap();
        assert_eq!(GameName::of_both(Variant::PredictTheWinner, deque), Ok(deque));
        assert!(GameName::of_both(Variant::Pizza, deque).is_err());
        assert!("Coins in a Line II".parse::<Variant>().is_err());
    }
}
