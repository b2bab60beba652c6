//! What a worker does with one block: it reads the block, solves its games and renders the results.

use std::mem::take;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Run;
use super::admission::Admission;
use super::feed::Job;
use super::labels::{Labels, StoredLabel};
use super::warnings::Warnings;
use crate::formats::input::{Block, Note, Notes, Record};
use crate::formats::output::{Counts, Keeper};
use crate::formats::{long_wait, terminal};
use crate::solver::{BatchBuilder, BatchSolutions, Error, Estimate, Pace, Question, reserve};

/// A row this long is moved into a batch of its own, not copied.
const LONG_ROW: usize = 1 << 16;

/// Guesses, by which buffers are reserved: the text of one value, and of one result.
const BYTES_PER_VALUE: usize = 4;
const BYTES_PER_RESULT: usize = 144;

/// The results of a block.
#[derive(Default)]
pub(super) struct Rendered {
    pub(super) source: Arc<str>,
    pub(super) text: Vec<u8>,
    pub(super) counts: Counts,
    pub(super) warnings: Warnings,
    /// Why the run ends after these results.
    pub(super) failure: Option<String>,
}

pub(super) fn process(job: Job, run: &Run, pace: &mut Pace, stop: &CancellationToken) -> Rendered {
    let Job { source, block, memory: _memory } = job;
    let mut worker = Worker {
        run,
        pace,
        stop,
        admission: Admission::default(),
        pending: Pending::for_block(&block, run),
        drops_text: false,
        has_lost_games: false,
        rendered: Rendered { source, ..Rendered::default() },
    };
    let notes = worker.read(&block);
    // Frees the text of a long row before the row is solved.
    drop(block);
    worker.solve_and_render();
    worker.add_notes(notes);
    worker.rendered
}

/// The games that have been read, and not yet solved.
struct Pending<'a> {
    batch: BatchBuilder,
    /// The cost of the whole batch.
    estimate: Estimate,
    labels: Labels<'a>,
}

impl<'a> Pending<'a> {
    fn for_block(block: &Block, run: &'a Run) -> Self {
        let games = block.games();
        let values = (block.bytes() / BYTES_PER_VALUE).min(LONG_ROW);
        Self {
            batch: BatchBuilder::with_capacity(games, values),
            estimate: Estimate::default(),
            labels: Labels::new(Keeper::new(&run.renderer, run.kept_columns()), games),
        }
    }

    #[inline]
    fn push(&mut self, question: Question, record: &mut Record, typed_moves: &[u32]) {
        let batch = &mut self.batch;
        let played = record.played().unwrap_or(typed_moves);
        if let Err(error) = reserve(&mut batch.played, played.len()) {
            return batch.fail(error);
        }
        batch.push(question, record.values.len(), played.len());
        batch.played.extend_from_slice(played);
        if record.values.len() >= LONG_ROW {
            // `must_solve_before` has seen to it that the batch holds no other row.
            batch.values = take(&mut record.values);
        } else {
            batch.values.extend_from_slice(&record.values);
        }
    }
}

/// Games gather in `pending` while the block is read. They are solved and rendered when the block
/// ends, and earlier whenever the next game would not fit in their batch.
struct Worker<'a, 'p> {
    run: &'a Run,
    pace: &'a mut Pace<'p>,
    stop: &'a CancellationToken,
    admission: Admission,
    pending: Pending<'a>,
    /// Whether `--keep` has failed to copy some record's columns.
    drops_text: bool,
    /// Whether a whole batch has failed, so that its games have no results.
    has_lost_games: bool,
    rendered: Rendered,
}

impl Worker<'_, '_> {
    /// Adds the block's records, up to the first failure that ends the run.
    fn read(&mut self, block: &Block) -> Notes {
        block.read(|record| {
            if self.rendered.failure.is_none()
                && let Err(message) = self.add(record)
            {
                self.fail(Note { line: record.line, message });
            }
        })
    }

    /// An error ends the run. A game that fails by itself gets its error as its result.
    fn add(&mut self, record: &mut Record) -> Result<(), String> {
        let mut admitted = self.admission.admit(record, self.run);
        let estimate = admitted.as_ref().map_or(Estimate::failed(), |(_, estimate)| *estimate);
        if self.must_solve_before(record, estimate) {
            self.solve_and_render();
        }
        self.warn_of_long_wait(record, estimate);

        let question = admitted.as_ref().ok().map(|(question, _)| question);
        if let Some(error) = self.pending.labels.push(record, question, &self.run.settings)? {
            admitted = Err(error);
            self.drops_text = true;
        }
        self.pending.estimate = self.pending.estimate.plus(estimate, 1);
        match admitted {
            Ok((question, _)) => {
                self.warn_of_broken_bound(record);
                self.pending.push(question, record, &self.admission.typed_moves);
            }
            Err(error) => self.pending.batch.fail(error),
        }
        Ok(())
    }

    /// Whether this record must start a new batch: the batch is full, the record's row is long, or
    /// the batch holds a long row. A long row is alone in its batch, so the mean length shows it.
    #[inline]
    fn must_solve_before(&self, record: &Record, estimate: Estimate) -> bool {
        let batch = &self.pending.batch;
        let mean_len = batch.values.len() / batch.len().max(1);
        record.values.len().max(mean_len) >= LONG_ROW
            || !self.run.settings.backend.cutter().has_room(self.pending.estimate, estimate, 1)
    }

    /// Prints at once, since the other warnings wait for the block's results.
    #[inline]
    fn warn_of_long_wait(&self, record: &Record, estimate: Estimate) {
        if let Some(message) = long_wait::notice(record.values.len(), estimate) {
            let note = Note { line: record.line, message };
            self.run.progress.suspend(|| terminal::warn(&note.in_file(&self.rendered.source)));
        }
    }

    #[inline]
    fn warn_of_broken_bound(&mut self, record: &Record) {
        let settings = &self.run.settings;
        if settings.checks_bounds
            && let Some(problem) = settings.resolver.problem
            && let Some(message) = problem.broken_bound(&record.values)
        {
            self.rendered.warnings.add(&self.rendered.source, Note { line: record.line, message });
        }
    }

    /// Empties `pending`. Blocks while the machine has no memory for its games.
    fn solve_and_render(&mut self) {
        // Later results would hide the gap that the lost games have left.
        if self.has_lost_games {
            return;
        }
        let batch = take(&mut self.pending.batch);
        let labels = self.pending.labels.take_stored();
        let estimate = take(&mut self.pending.estimate);
        let _memory = self.run.allowance.take(estimate.cost().bytes);
        match self.solve(&batch) {
            Ok(solutions) => self.render(batch, labels, &solutions),
            Err(failure) => {
                self.has_lost_games = true;
                self.rendered.failure = Some(failure);
            }
        }
    }

    fn solve(&mut self, batch: &BatchBuilder) -> Result<BatchSolutions, String> {
        let solutions = self.run.settings.backend.solve(batch, self.pace, self.stop)?;
        if self.pace.stopped() {
            return Err(Error::cancelled().to_string());
        }
        Ok(solutions)
    }

    fn render(
        &mut self,
        batch: BatchBuilder,
        stored: Vec<StoredLabel>,
        solutions: &BatchSolutions,
    ) {
        let Rendered { source, text, counts, .. } = &mut self.rendered;
        let labels = &mut self.pending.labels;
        let columns = self.run.kept_columns();
        _ = text.try_reserve(BYTES_PER_RESULT * stored.len() + labels.kept_bytes());
        let questions = batch.into_questions();
        for (index, (stored, question)) in stored.into_iter().zip(&questions).enumerate() {
            let label = labels.get(stored, source);
            let solved =
                question.as_ref().and_then(|question| Ok((question, solutions.result(index)?)));
            counts.add(self.run.renderer.render(label, solved, columns, text));
        }
        labels.clear_texts();
    }

    /// Adds what the reader noted about the block's text.
    fn add_notes(&mut self, notes: Notes) {
        if let Some(note) = notes.failure {
            self.fail(note);
        }
        let Rendered { source, warnings, failure, .. } = &mut self.rendered;
        if self.run.settings.replaces_input && (notes.drops_text || self.drops_text) {
            failure.get_or_insert(format!(
                "{source} has a title, a comment or a broken row that --keep cannot carry along, so it is \
                 left as it was; write to another file"
            ));
        }
        for note in notes.warnings {
            warnings.add(source, note);
        }
    }

    /// Ends the run after this block, unless an earlier failure already does.
    fn fail(&mut self, note: Note) {
        self.rendered.failure.get_or_insert(note.in_file(&self.rendered.source));
    }
}
