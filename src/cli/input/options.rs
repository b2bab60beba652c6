//! What the user has said about the input.

/// How a file lays out its games.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum InputFormat {
    /// One row a line, bare or in brackets
    Rows,
    /// JSON rows or records, one after another
    Jsonl,
    /// A JSON array of rows or records
    Json,
    /// Cells split by commas or semicolons, under a header with a "values" column
    Csv,
    /// Cells split by tabs, under a header with a "values" column
    Tsv,
    /// A count, then that many values
    Judge,
    /// The number of games, then a count and the values of each
    JudgeMulti,
}
