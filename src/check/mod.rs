//! Finds a small row that a solution gets wrong, and grades many solutions alike.
//!
//! Start at `grade_file` below. A `Submission` is built into a `Candidate`, an `Exam` puts rows to
//! the candidate, and a `Report` shows the `Grade`. A new language is an entry in `languages.rs`, and
//! one file in `harness/`.
//!
//! The `Exam` holds the tests. The `Examiner` holds the problem and its limits, and runs and judges
//! one process in `trial.rs`.

mod canary;
mod candidate;
mod children;
mod diagnosis;
mod environment;
mod examiner;
mod excuses;
mod finding;
mod grade;
mod growth;
mod languages;
mod program;
mod report;
mod search;
mod shrink;
mod source;
mod submission;
pub(crate) mod tests_folder;
mod toolchain;
mod trial;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish};

use crate::formats::terminal::{print, progress_bar, warn};
use crate::puzzles::generate::Generator;
use crate::puzzles::suite::Suite;
use crate::system::signals::Signals;
use canary::Canaries;
use candidate::Candidate;
pub(crate) use candidate::Subjects;
use children::Orphans;
pub(crate) use examiner::Examiner;
use excuses::excuse;
use finding::{Fault, Finding};
use grade::Grade;
pub(crate) use report::Format;
use report::Report;
use search::Exam;
pub(crate) use search::ExamSettings;
use submission::Submission;
use toolchain::Toolchains;

/// The exit code when a solution is wrong.
const FOUND: u8 = 1;

/// Checks the subjects and prints the findings. Every process that they start is ended on return.
pub(crate) fn check(
    examiner: &Examiner,
    generator: &Generator,
    subjects: &Subjects,
    settings: ExamSettings,
    format: Format,
) -> Result<ExitCode, String> {
    // This may be slow, so it comes before signals are watched, while they still end the process.
    let mut suite = Suite::new(generator, &examiner.question);
    let prepared = suite.prepared();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| format!("cannot start threads: {error}"))?;
    let _orphans = Orphans::adopt();
    // A command is promised one game a run.
    let most_games = if subjects.files.is_empty() { 1 } else { examiner.layout.most_games() };
    let work = async {
        let exam =
            Exam::new(examiner, generator.bounds, suite, prepared, most_games, settings).await?;
        let report = Report { exam: &exam, subjects, format };
        match subjects.files.len() {
            0 | 1 => check_one(&report, generator).await,
            _ => check_all(&report, generator.threads).await,
        }
    };
    let outcome = runtime.block_on(async {
        // The programs are in process groups of their own, where Ctrl-C does not reach them.
        let signals = Signals::new().and_then(Signals::with_hangup_and_quit);
        let mut signals = signals.map_err(|error| format!("cannot watch for signals: {error}"))?;
        tokio::select! {
            outcome = work => outcome,
            signal = signals.next() => Ok(ExitCode::from(128 + signal as u8)),
        }
    });
    runtime.shutdown_background();
    outcome
}

async fn check_one(report: &Report<'_>, generator: &Generator) -> Result<ExitCode, String> {
    let Report { exam, subjects, .. } = report;
    let started = Instant::now();
    let spinner = progress_bar(None, "{spinner} {msg}").with_finish(ProgressFinish::AndClear);
    let grader = Grader::new(exam, generator.threads, spinner);
    let grade = match subjects.files.first() {
        Some(file) => grader.grade_file(file).await?,
        None => grader.grade_command(&Candidate::of_command(subjects.command)).await?,
    };
    drop(grader);
    report.alone(&grade, started.elapsed(), generator.chosen_seed())?;
    match grade.fault() {
        None => Ok(ExitCode::SUCCESS),
        Some(Fault::NotChecked) => Err("the file could not be checked".into()),
        Some(_) => Ok(FOUND.into()),
    }
}

/// Grades `threads` files at a time. Their records come in the order of the files.
async fn check_all(report: &Report<'_>, threads: usize) -> Result<ExitCode, String> {
    let files = report.subjects.files;
    let bar = progress_bar(Some(files.len() as u64), "{bar} {pos}/{len} files")
        .with_finish(ProgressFinish::AndClear);
    let grader = Grader::new(report.exam, 1, ProgressBar::hidden());
    let grades = files.iter().enumerate().map(async |(index, file)| {
        let not_checked = |why| Grade::of(Finding::new(Fault::NotChecked, why));
        (index, grader.grade_file(file).await.unwrap_or_else(not_checked))
    });
    let mut grades = stream::iter(grades).buffer_unordered(threads);
    let mut waiting = BTreeMap::new();
    let mut faults = Vec::new();
    bar.suspend(|| print(&report.header()))?;
    while let Some((index, grade)) = grades.next().await {
        bar.inc(1);
        waiting.insert(index, grade);
        while let Some(grade) = waiting.remove(&faults.len()) {
            bar.suspend(|| print(&report.record(faults.len(), &grade)))?;
            faults.push(grade.fault());
        }
    }
    drop(bar);
    if let Some(note) = report.blind_spot() {
        warn(&note);
    }
    let unchecked = faults.iter().filter(|&&fault| fault == Some(Fault::NotChecked)).count();
    if unchecked > 0 {
        return Err(format!("{unchecked} of {} files could not be checked", files.len()));
    }
    Ok(if faults.iter().all(Option::is_none) { ExitCode::SUCCESS } else { FOUND.into() })
}

struct Grader<'a> {
    exam: &'a Exam<'a>,
    toolchains: Toolchains,
    canaries: Canaries,
    /// How many programs run at once for one candidate.
    threads: usize,
    spinner: ProgressBar,
}

impl<'a> Grader<'a> {
    fn new(exam: &'a Exam<'a>, threads: usize, spinner: ProgressBar) -> Self {
        Self {
            exam,
            toolchains: Toolchains::default(),
            canaries: Canaries::default(),
            threads,
            spinner,
        }
    }

    /// An error means that the file could not be checked.
    async fn grade_file(&self, path: &Path) -> Result<Grade, String> {
        let examiner = self.exam.examiner;
        let submission = Submission::read(path)?;
        children::raise_stack_limit();
        let built = Candidate::build(&submission, examiner, &self.toolchains).await?;
        self.spinner.set_message("trying rows");
        let grade = match &built {
            Ok(candidate) => self.exam.grade(candidate, self.threads).await?,
            Err(finding) => Grade::of(finding.clone()),
        };
        if let Some(excused) = excused(&submission, &grade) {
            return Ok(Grade::of(excused));
        }
        if grade.finding().is_some() && grade.passed() == 0 {
            self.canaries.check(submission.language, examiner, &self.toolchains).await?;
        }
        match &built {
            Ok(candidate) => self.complete(candidate, grade).await,
            Err(_) => Ok(grade),
        }
    }

    async fn grade_command(&self, candidate: &Candidate) -> Result<Grade, String> {
        self.spinner.set_message("trying rows");
        self.complete(candidate, self.exam.grade(candidate, self.threads).await?).await
    }

    /// Shrinks the first finding. If there is none, it measures the growth.
    async fn complete(&self, candidate: &Candidate, mut grade: Grade) -> Result<Grade, String> {
        let has_passes = grade.passed() > 0;
        // Only the first is shown, and the rest may hold long rows.
        grade.findings.truncate(1);
        match grade.findings.pop() {
            Some(finding) => {
                self.spinner.set_message("found a fault; shrinking its row");
                let shrunk = diagnosis::diagnose(self.exam, candidate, finding, has_passes).await;
                grade.findings.push(shrunk);
            }
            None => grade.growth = growth::growth(self.exam, candidate).await?,
        }
        Ok(grade)
    }
}

/// The reason why the submission was not checked, if each of its failures has an excuse.
fn excused(submission: &Submission, grade: &Grade) -> Option<Finding> {
    let first = grade.finding()?;
    let reason = excuse(submission, first)?;
    let is_all = grade.findings.iter().all(|finding| excuse(submission, finding).is_some());
    is_all.then(|| Finding {
        stderr: first.stderr.clone(),
        ..Finding::new(Fault::NotChecked, reason)
    })
}
