//! Solves any number of records and writes their results, in order and in bounded memory.
//!
//! Start at `solve_all` below. One thread cuts the input into blocks (`feed.rs`). Workers read, solve
//! and render each block (`work.rs`), in this process or through a server (`backend.rs`). The calling
//! thread writes the results.

mod admission;
mod backend;
mod feed;
mod labels;
mod warnings;
mod work;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar};
use tokio_util::sync::CancellationToken;

pub(crate) use backend::Backend;
pub(crate) use feed::Feed;
use feed::Job;
use warnings::Warnings;
use work::Rendered;

use crate::formats::destination::Destination;
use crate::formats::output::{Counts, KeptColumns, OutputFormat, Renderer, ResultFields};
use crate::formats::terminal::write_failed;
use crate::resolve::Resolver;
use crate::solver::{Error, Pace};
use crate::system::allowance::Allowance;
use crate::system::fan_out::FanOut;

/// How soon a run that has failed stops waiting for input.
const POLL: Duration = Duration::from_millis(50);

/// What one run does with its records.
pub(crate) struct RunSettings {
    pub(crate) resolver: Resolver,
    /// The moves of a record that has none of its own.
    pub(crate) played: String,
    /// Whether results repeat their records' columns.
    pub(crate) keep: bool,
    pub(crate) fields: ResultFields,
    /// `None` for a table on a terminal, and else JSON Lines.
    pub(crate) format: Option<OutputFormat>,
    pub(crate) output: Option<PathBuf>,
    /// Whether the output is one of the inputs.
    pub(crate) replaces_input: bool,
    /// Whether to warn of rows that the problem does not allow.
    pub(crate) checks_bounds: bool,
    pub(crate) backend: Backend,
}

/// What the threads of a run share.
struct Run {
    settings: RunSettings,
    renderer: Renderer,
    /// The input's columns that the output repeats. Set before the first block is sent, unless the
    /// input ends without showing any. `kept_columns` then sets it to none.
    kept: OnceLock<KeptColumns>,
    allowance: Arc<Allowance>,
    progress: ProgressBar,
}

impl Run {
    fn kept_columns(&self) -> &KeptColumns {
        self.kept.get_or_init(KeptColumns::default)
    }
}

/// Solves the games that `fill` adds, and writes their results. `progress` is told whether the results
/// go to a terminal. Returns `None` if the reader of the output left early.
pub(crate) fn solve_all(
    settings: RunSettings,
    progress: impl FnOnce(bool) -> ProgressBar,
    fill: impl FnOnce(&mut Feed, &ProgressBar) -> Result<(), String> + Send + 'static,
) -> Result<Option<Counts>, String> {
    let mut destination = Destination::open(settings.output.as_deref())?;
    let on_terminal = destination.is_terminal();
    let usual_format = if on_terminal { OutputFormat::Table } else { OutputFormat::Jsonl };
    let format = settings.format.unwrap_or(usual_format);
    let layout = settings.resolver.problem.map(|problem| problem.layout).unwrap_or_default();
    let renderer = Renderer { format, layout, fields: settings.fields, on_terminal };
    let kept = if settings.keep && format.has_columns() {
        OnceLock::new()
    } else {
        KeptColumns::default().into()
    };

    let progress = progress(on_terminal);
    let run = Arc::new(Run { settings, renderer, kept, allowance: Arc::default(), progress });
    let (sender, jobs) = sync_channel(1);
    let shared = run.clone();
    // This thread is not joined after a failure, since it may be blocked on a terminal or a pipe.
    let filler = std::thread::Builder::new().spawn(move || {
        let mut feed = Feed::new(&shared, sender);
        let outcome = fill(&mut feed, &shared.progress);
        feed.send_held();
        outcome
    });
    let filler = filler.map_err(|error| format!("cannot start a thread: {error}"))?;
    let written = write_all(jobs, &run, &mut destination).and_then(|counts| {
        filler.join().unwrap_or(Err("the reader failed unexpectedly".into())).map_err(Stop::Run)?;
        if counts.games == 0 {
            destination.write(&run.renderer.header(run.kept_columns()))?;
        }
        destination.write(run.renderer.footer())?;
        Ok(counts)
    });
    run.progress.finish_and_clear();
    match written {
        Ok(counts) => destination.finish().map(|()| Some(counts)),
        Err(Stop::Write(error)) => write_failed(error).map(|_| None),
        Err(Stop::Run(message)) => Err(message),
    }
}

/// Why a run ends early.
enum Stop {
    Run(String),
    Write(io::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Run(error.to_string())
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}

/// Hands the jobs to workers, and writes their results in the order of the jobs.
fn write_all(
    jobs: Receiver<Job>,
    run: &Run,
    destination: &mut Destination,
) -> Result<Counts, Stop> {
    let stop = &CancellationToken::new();
    let mut writer = Writer {
        run,
        destination,
        counts: Counts::default(),
        warnings: Warnings::default(),
        input: Arc::default(),
        games_before_input: 0,
    };
    let threads = run.settings.backend.blocks_at_once();
    FanOut { threads, ahead: 2 * threads }.run(
        std::iter::from_fn(move || next_job(&jobs, stop)),
        |job: Job, pace: &mut Pace| work::process(job, run, pace, stop),
        |rendered| {
            let written = writer.add(rendered);
            if written.is_err() {
                stop.cancel();
            }
            written
        },
        || false,
    )?;
    run.progress.suspend(|| writer.warnings.print_repeats());
    Ok(writer.counts)
}

/// Waits for a job. `None` once the input has ended, or the run has stopped.
fn next_job(jobs: &Receiver<Job>, stop: &CancellationToken) -> Option<Job> {
    loop {
        match jobs.recv_timeout(POLL) {
            Err(RecvTimeoutError::Timeout) if !stop.is_cancelled() => {}
            job => return job.ok(),
        }
    }
}

/// Writes each block's results and warnings, and keeps the totals.
struct Writer<'a> {
    run: &'a Run,
    destination: &'a mut Destination,
    counts: Counts,
    warnings: Warnings,
    /// The input that the last block came from, and how many games the earlier inputs had.
    input: Arc<str>,
    games_before_input: u64,
}

impl Writer<'_> {
    fn add(&mut self, rendered: Rendered) -> Result<(), Stop> {
        let Rendered { source, text, counts, warnings, failure } = rendered;
        if !Arc::ptr_eq(&self.input, &source) {
            self.input = source;
            self.games_before_input = self.counts.games;
        }
        let progress = &self.run.progress;
        let would_tear_bar = self.destination.is_terminal() || !warnings.is_empty();
        if would_tear_bar {
            progress.suspend(|| self.write(&text, counts.games, warnings))?;
        } else {
            self.write(&text, counts.games, warnings)?;
        }
        self.counts.add(counts);
        progress.set_message(format!("{} games", HumanCount(self.counts.games)));
        failure.map_or(Ok(()), |failure| Err(Stop::Run(failure)))
    }

    /// Writes the results of a block that has this many `games`, after the header if they are the first.
    fn write(&mut self, text: &[u8], games: u64, warnings: Warnings) -> io::Result<()> {
        let renderer = &self.run.renderer;
        self.warnings.merge_and_print(warnings);
        if self.counts.games == 0 && games > 0 {
            self.destination.write(&renderer.header(self.run.kept.wait()))?;
        }
        let games_in_input = self.counts.games - self.games_before_input;
        self.destination.write(&renderer.after(self.counts.games, games_in_input, text))
    }
}
