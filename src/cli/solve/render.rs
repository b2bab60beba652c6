//! Writes results as a table, JSON Lines, CSV or bare answers.

use std::borrow::Cow;
use std::io::Write;

use super::args::{Args, OutputFormat};
use super::block::Block;
use crate::batch::Outcome;
use crate::cli::game::GameArgs;
use crate::cli::terminal::printable;
use crate::error::ErrorKind;
use crate::games::{Answer, Include, Solution, Variant};

pub(super) struct Rendered {
    pub(super) text: Vec<u8>,
    pub(super) games: u64,
    pub(super) failed: u64,
}

pub(super) struct Renderer {
    format: OutputFormat,
    game: GameArgs,
    /// The analysis that CSV has columns for.
    include: Include,
    /// Line numbers alone do not tell the games of several files apart.
    names_files: bool,
}

/// One game's result, ready to write.
struct Entry<'a> {
    id: &'a str,
    file: Option<&'a str>,
    variant: Option<Variant>,
    include: Include,
    /// A solution with its answer, or an error with its place.
    outcome: Result<(&'a Solution, &'a str), (ErrorKind, String)>,
}

impl Renderer {
    pub(super) fn new(format: OutputFormat, args: &Args) -> Self {
        Self {
            format,
            game: args.game.clone(),
            include: args.include(),
            names_files: args.files.len() > 1,
        }
    }

    pub(super) fn header(&self) -> Vec<u8> {
        let mut text = Vec::new();
        match self.format {
            OutputFormat::Table => {
                table_row(
                    &mut text,
                    ["id", "variant", "verdict", "first", "second", "margin", "answer"],
                );
            }
            OutputFormat::Csv => {
                let mut columns =
                    vec!["id,variant,verdict,first_score,second_score,margin,answer,error"];
                columns.extend(analysis(self.include, &Solution::default()).map(|(name, _)| name));
                columns.extend(self.names_files.then_some("file"));
                text = (columns.join(",") + "\n").into_bytes();
            }
            OutputFormat::Jsonl | OutputFormat::Answer => {}
        }
        text
    }

    pub(super) fn block(&self, block: &Block, outcomes: Vec<Outcome>) -> Rendered {
        let mut text = Vec::with_capacity(144 * outcomes.len());
        let (mut line, mut answer) = (itoa::Buffer::new(), itoa::Buffer::new());
        for (label, outcome) in block.labels.iter().zip(&outcomes) {
            let spelled = match (outcome, label.variant) {
                (Ok(solution), Some(variant)) => {
                    Answer::new(variant, solution.scores, self.game.players())
                }
                _ => Answer::Word(""),
            };
            let entry = Entry {
                id: if label.id.is_empty() {
                    line.format(label.line)
                } else {
                    &block.ids[label.id.clone()]
                },
                file: self.names_files.then_some(&block.source),
                variant: label.variant,
                include: label.include,
                outcome: match outcome {
                    Ok(solution) => Ok((solution, spelled.as_str(&mut answer))),
                    Err(error) => {
                        Err((error.kind(), format!("{}:{}: {error}", block.source, label.line)))
                    }
                },
            };
            match self.format {
                OutputFormat::Table => entry.table(&mut text),
                OutputFormat::Jsonl => entry.json(&mut text),
                OutputFormat::Csv => entry.csv(&mut text, self.include),
                OutputFormat::Answer => entry.answer(&mut text),
            }
        }
        let failed = outcomes.iter().filter(|outcome| outcome.is_err()).count();
        Rendered { text, games: outcomes.len() as u64, failed: failed as u64 }
    }
}

// Writes to a `Vec` cannot fail, so their results are dropped throughout.
impl Entry<'_> {
    fn answer(&self, to: &mut Vec<u8>) {
        let _ = match &self.outcome {
            Ok((_, answer)) => writeln!(to, "{answer}"),
            Err((_, message)) => writeln!(to, "error: {}", printable(message)),
        };
    }

    fn table(&self, to: &mut Vec<u8>) {
        let id = printable(&self.file.map_or(self.id.into(), |file| format!("{file}:{}", self.id)));
        let variant = self.variant.map_or("-", Variant::name);
        match &self.outcome {
            Err((_, message)) => {
                drop(writeln!(to, "{id:<8} {variant:<18} error: {}", printable(message)))
            }
            Ok((solution, answer)) => {
                let [first, second, margin] =
                    numbers(solution).map(|(_, number)| number.to_string());
                let verdict = solution.scores.verdict().name().replace('_', " ");
                table_row(to, [&id, variant, &verdict, &first, &second, &margin, answer]);
                for (name, text) in analysis(self.include, solution) {
                    let legend = if name == "moves" { " (move:margin:loss)" } else { "" };
                    let _ = writeln!(to, "{:8} {name}{legend}: {text}", "");
                }
            }
        }
    }

    fn json(&self, to: &mut Vec<u8>) {
        let key = |to: &mut Vec<u8>, key: &str| {
            [",\"", key, "\":"].iter().for_each(|part| to.extend(part.as_bytes()))
        };
        let string = |to: &mut Vec<u8>, text: &str| drop(serde_json::to_writer(to, text));
        to.extend(b"{\"id\":");
        string(to, self.id);
        let verdict =
            self.outcome.as_ref().ok().map(|(solution, _)| solution.scores.verdict().name());
        for (name, text) in [
            ("file", self.file),
            ("variant", self.variant.map(Variant::name)),
            ("verdict", verdict),
        ] {
            if let Some(text) = text {
                key(to, name);
                string(to, text);
            }
        }
        match &self.outcome {
            Err((kind, message)) => {
                let _ = write!(to, r#","error":{{"code":"{}","message":"#, kind.name());
                string(to, message);
                to.push(b'}');
            }
            Ok((solution, answer)) => {
                for (name, number) in numbers(solution) {
                    key(to, name);
                    to.extend(itoa::Buffer::new().format(number).as_bytes());
                }
                key(to, "answer");
                string(to, answer);
                if self.include.line {
                    key(to, "line");
                    let _ = serde_json::to_writer(&mut *to, &solution.line);
                }
                if self.include.moves {
                    let moves = solution.moves.iter().map(|open| {
                        format!(
                            r#"{{"move":{},"margin":{},"loss":{}}}"#,
                            open.choice, open.margin, open.loss
                        )
                    });
                    let _ = write!(to, r#","moves":[{}]"#, joined(moves, ","));
                }
                if self.include.losses {
                    key(to, "losses");
                    let _ = serde_json::to_writer(&mut *to, &solution.losses);
                }
            }
        }
        to.extend(b"}\n");
    }

    fn csv(&self, to: &mut Vec<u8>, columns: Include) {
        let _ = write!(to, "{},{},", csv_text(self.id), self.variant.map_or("", Variant::name));
        let blank = Solution::default();
        let solution = match &self.outcome {
            Ok((solution, answer)) => {
                let [first, second, margin] = numbers(solution).map(|(_, number)| number);
                let verdict = solution.scores.verdict().name();
                let _ = write!(to, "{verdict},{first},{second},{margin},{},", csv_text(answer));
                solution
            }
            Err((_, message)) => {
                let _ = write!(to, ",,,,,{}", csv_text(message));
                &blank
            }
        };
        for cell in
            analysis(columns, solution).map(|(_, text)| text.into()).chain(self.file.map(csv_text))
        {
            let _ = write!(to, ",{cell}");
        }
        to.push(b'\n');
    }
}

fn numbers(solution: &Solution) -> [(&'static str, i64); 3] {
    let scores = solution.scores;
    [("first_score", scores.first), ("second_score", scores.second), ("margin", scores.margin())]
}

fn table_row(to: &mut Vec<u8>, [id, variant, verdict, first, second, margin, answer]: [&str; 7]) {
    let _ = writeln!(
        to,
        "{id:<8} {variant:<18} {verdict:<11} {first:>9} {second:>9} {margin:>9}  {answer}"
    );
}

fn joined(items: impl Iterator<Item = impl std::fmt::Display>, separator: &str) -> String {
    use std::fmt::Write;
    items.enumerate().fold(String::new(), |mut text, (index, item)| {
        let _ = write!(text, "{}{item}", if index > 0 { separator } else { "" });
        text
    })
}

/// The name and the text of each included part.
fn analysis(
    include: Include,
    solution: &Solution,
) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let moves =
        solution.moves.iter().map(|open| format!("{}:{}:{}", open.choice, open.margin, open.loss));
    let parts = [
        include.line.then(|| ("line", joined(solution.line.iter(), " "))),
        include.moves.then(|| ("moves", joined(moves, " "))),
        include.losses.then(|| ("losses", joined(solution.losses.iter(), " "))),
    ];
    parts.into_iter().flatten()
}

/// A CSV cell that a spreadsheet shows as text: an apostrophe disarms what would be a formula.
fn csv_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i64>().is_err();
    let text: Cow<str> = if is_formula { format!("'{text}").into() } else { text.into() };
    // Semicolons and tabs too, which some spreadsheets take for separators.
    if text.contains([',', '"', '\n', '\r', ';', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}
