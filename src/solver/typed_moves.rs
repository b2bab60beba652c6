//! Moves as a person or a model types them. Every front end reads them here.
//!
//! Commas, semicolons and line ends separate the moves. Spaces separate numbers and shorthands too,
//! but not a move's words. Only two things are ignored: brackets around the whole text, and a final
//! full stop. Whatever stands in quotes is exactly one move, which is how a list becomes text.

use std::str::SplitWhitespace;

use super::{Error, Include, Pace, Position, Query, reserve};

/// Adds an element of a list to `text`, in a form that is read as exactly one move.
pub(crate) fn push_one_move(text: &mut String, element: &str) {
    // No legal move has quotes, so replacing a quote cannot change whether a move is legal.
    text.extend(["\"", &element.replace('"', "'"), "\","]);
}

/// At least as many moves as are read from `text`, for a row of this many stones.
pub(crate) fn most_typed_moves(text: &str, stones: usize) -> usize {
    // Each move takes a stone, so at the latest move `stones + 1` is illegal and ends the reading.
    text.len().div_ceil(2).min(stones + 1)
}

impl Position {
    /// Makes the moves of `text` in place, up to the first illegal one.
    pub(crate) fn advance_typed(&mut self, text: &str) -> Result<(), Error> {
        for typed in TypedMoves::of(text) {
            self.advance(self.read(typed)?);
        }
        Ok(())
    }
}

impl<'a> Query<'a> {
    /// The same game after the moves of `text`. `numbers` holds the moves for the query.
    ///
    /// If losses are asked for, the error of an illegal move has the losses of the earlier moves.
    /// Finding them solves the game, so the caller must have the memory for solving.
    pub(crate) fn after_typed(
        self,
        text: &str,
        numbers: &'a mut Vec<u32>,
        pace: &mut Pace,
    ) -> Result<Self, Error> {
        let moves = TypedMoves::of(text).take(self.values.len() + 1);
        numbers.clear();
        reserve(numbers, most_typed_moves(text, self.values.len()))?;
        // The solver checks numbers by itself.
        if moves.clone().all(|typed| typed.parse::<u32>().is_ok()) {
            numbers.extend(moves.filter_map(|typed| typed.parse::<u32>().ok()));
            return Ok(self.played(numbers));
        }
        let mut position = self.opening(pace)?;
        let outcome = TypedMoves::of(text).try_for_each(|typed| {
            let chosen = position.read(typed)?;
            position.advance_unrecorded(chosen);
            numbers.push(chosen);
            pace.spend(64)
        });
        drop(position);
        let legal = self.played(numbers);
        match outcome {
            Ok(()) => Ok(legal),
            Err(error) if self.include.losses && error.illegal_index().is_some() => {
                let include = Include { losses: true, ..Include::default() };
                Err(error.with_losses(Query { include, ..legal }.solve_paced(pace)?.losses))
            }
            Err(error) => Err(error),
        }
    }
}

/// The text of each move. Two commas in a row give an empty move, which is illegal.
#[derive(Clone)]
struct TypedMoves<'a> {
    /// What is left of a run of moves with only spaces between them.
    spaced: SplitWhitespace<'a>,
    /// The text after that run.
    rest: &'a str,
}

impl<'a> TypedMoves<'a> {
    fn of(text: &'a str) -> Self {
        let text = without_full_stop(text);
        let inside = [('[', ']'), ('(', ')'), ('{', '}')]
            .into_iter()
            .find_map(|(opener, closer)| text.strip_prefix(opener)?.strip_suffix(closer));
        Self { spaced: "".split_whitespace(), rest: inside.map_or(text, without_full_stop) }
    }

    fn go_on_from(&mut self, rest: &'a str) {
        let rest = rest.trim_start();
        self.rest = rest.strip_prefix([',', ';']).unwrap_or(rest).trim_start();
    }
}

impl<'a> Iterator for TypedMoves<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if let Some(typed) = self.spaced.next() {
            return Some(typed);
        }
        if self.rest.is_empty() {
            return None;
        }
        if let Some((typed, rest)) = split_quoted(self.rest) {
            self.go_on_from(rest);
            return Some(typed);
        }
        let end = self.rest.find([',', ';', '\n', '\r']).unwrap_or(self.rest.len());
        let (piece, rest) = self.rest.split_at(end);
        self.go_on_from(rest);
        if piece.is_empty() || has_a_word(piece) {
            return Some(piece.trim_end());
        }
        self.spaced = piece.split_whitespace();
        self.spaced.next()
    }
}

fn without_full_stop(text: &str) -> &str {
    let text = text.trim();
    text.strip_suffix('.').unwrap_or(text).trim_end()
}

/// What stands in the quotes that open `text`, and what follows them.
fn split_quoted(text: &str) -> Option<(&str, &str)> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote))
}

/// A shorthand has one letter, so two letters in a row make a word.
fn has_a_word(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::Variant;

    const ROW: [i64; 4] = [1, 5, 233, 7];

    fn split(text: &str) -> Vec<&str> {
        TypedMoves::of(text).collect()
    }

    #[test]
    fn every_usual_form_gives_the_same_moves() {
        let forms = [
            "3,R",
            "3, R",
            "3;R",
            "3 R",
            "3\tR",
            "3\r\n\r\nR\n",
            "3,\nR,",
            "[3, R]",
            "(3 R).",
            "{3; R.}",
            " 3, R. ",
            "['3', 'R']",
            "['3' 'R']",
            "[\"3\",R]",
        ];
        for form in forms {
            assert_eq!(split(form), ["3", "R"], "{form:?}");
        }
        assert_eq!(split("take 3 stones, 1"), ["take 3 stones", "1"]);
        assert_eq!(split("take 2 stones at the back (R2)."), ["take 2 stones at the back (R2)"]);
        assert_eq!(split(" [ ] "), [""; 0]);
    }

    #[test]
    fn no_other_text_is_passed_over() {
        assert_eq!(split("3,,1"), ["3", "", "1"]);
        assert_eq!(split("3 then 1"), ["3 then 1"]);
        assert_eq!(split("1. 3\n2. 1"), ["1.", "3", "2.", "1"]);
        assert_eq!(split("[3, 1"), ["[3", "1"]);
        assert_eq!(split("3 -> 1.."), ["3", "->", "1."]);
        assert_eq!(split("'3, 1"), ["'3", "1"]);
    }

    #[test]
    fn a_position_stops_at_the_first_illegal_move() {
        let pace = &mut Pace::unchecked();
        let mut position = Query::new(Variant::PredictTheWinner, &ROW).opening(pace).unwrap();
        let error = position.advance_typed("R, R, X, L").unwrap_err();
        assert_eq!(error.illegal_index(), Some(2));
        assert_eq!(position.played(), [3, 2]);
    }

    #[test]
    fn an_illegal_move_has_the_earlier_losses_only_if_they_were_asked_for() {
        let plain = Query::new(Variant::PredictTheWinner, &ROW);
        for (query, losses) in [(plain, &[][..]), (plain.include_losses(), &[444])] {
            let mut numbers = Vec::new();
            let read = query.after_typed("R, X", &mut numbers, &mut Pace::unchecked());
            assert_eq!(read.unwrap_err().losses(), losses);
        }
    }

    #[test]
    fn the_count_leaves_room_for_one_move_after_the_end() {
        assert_eq!(most_typed_moves("1 1 1 1 1 1", 3), 4);
    }

    #[test]
    fn any_element_stays_one_move_and_the_count_is_bounded() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let letters = Vec::from_iter("Ra1 ,;\n.[]()'\"é\u{a0}".chars());
        for _ in 0..5000 {
            let mut element = || {
                String::from_iter((0..rng.usize(..5)).map(|_| letters[rng.usize(..letters.len())]))
            };
            let elements = [element(), element(), element()];
            let mut text = String::new();
            elements.iter().for_each(|element| push_one_move(&mut text, element));
            assert_eq!(
                split(&text),
                elements.each_ref().map(|one| one.replace('"', "'")),
                "{text:?}"
            );

            let loose = elements.concat();
            let read = split(&loose).into_iter().take_while(|typed| !typed.is_empty());
            assert!(read.count() <= most_typed_moves(&loose, 100), "{loose:?}");
        }
    }
}
