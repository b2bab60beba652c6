//! Picks the job that gets the next turn, or time slice, on a thread.
//!
//! Time is divided by a tree of shares. The root's members are the callers, a caller's members are
//! its connections, and a connection's members are its calls. A call's share holds the call's jobs,
//! which run in order.
//!
//! In every share, the next turn goes to the waiting member with the fewest running jobs, and among
//! those to the member with the most credit. A member pays for the time that it has used, and the
//! payment is split equally among all busy members. No member has more credit after a turn than a
//! newcomer starts with, so a newcomer is served at once. Waiting members go on earning credit, so
//! none starves.
//!
//! Beside k busy callers, a newcomer's job thus takes at most about 2(k+1) times as long as it
//! takes alone, plus 20 ms. `docs/performance.md` has the measurements.

use std::collections::BTreeMap;
use std::time::Duration;

/// How long a job runs before it yields to a waiting job. Each switch costs a cold cache.
pub(super) const TURN: Duration = Duration::from_millis(4);

/// In nanoseconds.
const NEWCOMERS_CREDIT: i64 = TURN.as_nanos() as i64;
/// Deeper debt is forgiven, since it comes only from using threads that nobody else wanted.
const DEEPEST_DEBT: i64 = -2 * NEWCOMERS_CREDIT;

/// One node of the tree: the root, a caller, a connection or a call.
pub(super) struct Share<Job> {
    id: u64,
    credit: i64,
    /// The jobs of this share and of all its members.
    running: usize,
    waiting: usize,
    members: Vec<Share<Job>>,
    /// A call's waiting jobs by number, so that a paused job resumes before a later job starts.
    jobs: BTreeMap<u64, Job>,
}

impl<Job> Share<Job> {
    /// The root of the tree.
    pub(super) fn whole() -> Self {
        Self::new(0)
    }

    fn new(id: u64) -> Self {
        Self {
            id,
            credit: NEWCOMERS_CREDIT,
            running: 0,
            waiting: 0,
            members: Vec::new(),
            jobs: BTreeMap::new(),
        }
    }

    pub(super) fn has_waiting(&self) -> bool {
        self.waiting > 0
    }

    fn is_busy(&self) -> bool {
        self.running + self.waiting > 0
    }

    /// Queues a job. `path` has one id for each level below this share, from the top down.
    pub(super) fn add(&mut self, path: &[u64], number: u64, job: Job) {
        self.waiting += 1;
        let Some((&id, rest)) = path.split_first() else {
            self.jobs.insert(number, job);
            return;
        };
        let place = self.place_of(id).unwrap_or_else(|| {
            self.members.push(Self::new(id));
            self.members.len() - 1
        });
        self.members[place].add(rest, number, job);
    }

    /// Takes out a job if it is waiting.
    pub(super) fn remove(&mut self, path: &[u64], number: u64) -> Option<Job> {
        let job = match path.split_first() {
            None => self.jobs.remove(&number)?,
            Some((&id, rest)) => {
                let place = self.place_of(id)?;
                self.members[place].remove(rest, number)?
            }
        };
        self.waiting -= 1;
        self.forget_idle_members();
        Some(job)
    }

    /// The job whose turn it is. It counts as running until [`Share::end_turn`].
    pub(super) fn begin_turn(&mut self) -> Option<Job> {
        let waiting = self.members.iter_mut().filter(|member| member.has_waiting());
        let job = match waiting.min_by_key(|member| (member.running, -member.credit)) {
            Some(member) => member.begin_turn()?,
            None => self.jobs.pop_first().map(|(_, job)| job)?,
        };
        self.waiting -= 1;
        self.running += 1;
        Some(job)
    }

    /// Charges a turn of length `time` to each share along `path`.
    pub(super) fn end_turn(&mut self, path: &[u64], time: Duration) {
        self.running -= 1;
        let Some((&id, rest)) = path.split_first() else { return };
        let Some(place) = self.place_of(id) else { return };
        let nanos = time.as_nanos() as i64;
        let busy_members = self.members.iter().filter(|member| member.is_busy()).count();
        for member in &mut self.members {
            member.credit += nanos / busy_members as i64;
        }
        let payer = &mut self.members[place];
        payer.credit = (payer.credit.min(NEWCOMERS_CREDIT) - nanos).max(DEEPEST_DEBT);
        payer.end_turn(rest, time);
        self.forget_idle_members();
    }

    fn place_of(&self, id: u64) -> Option<usize> {
        self.members.iter().position(|member| member.id == id)
    }

    /// An idle member is remembered until it has earned back what it used. Otherwise a short pause
    /// would make anyone a newcomer.
    fn forget_idle_members(&mut self) {
        let is_contested = self.is_busy();
        self.members
            .retain(|member| member.is_busy() || is_contested && member.credit < NEWCOMERS_CREDIT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A job of a simulated call. Another like it comes as soon as it ends.
    #[derive(Clone, Copy, Debug)]
    struct Job {
        path: [u64; 2],
        number: u64,
        length: Duration,
    }

    /// Runs the schedule on simulated threads.
    struct Simulation {
        whole: Share<Job>,
        threads: usize,
        running: Vec<(Duration, Job)>,
        now: Duration,
        jobs: u64,
    }

    impl Simulation {
        fn new(threads: usize) -> Self {
            let running = Vec::new();
            Self { whole: Share::whole(), threads, running, now: Duration::ZERO, jobs: 0 }
        }

        fn add(&mut self, path: [u64; 2], length: Duration) {
            self.jobs += 1;
            self.whole.add(&path, self.jobs, Job { path, number: self.jobs, length });
        }

        /// Runs until a turn ends. Gives its job, and how long it took.
        fn next_turn(&mut self) -> (Job, Duration) {
            while self.running.len() < self.threads
                && let Some(job) = self.whole.begin_turn()
            {
                self.running.push((self.now + job.length.min(TURN), job));
            }
            let first = (0..self.running.len()).min_by_key(|&place| self.running[place].0);
            let (end, mut job) = self.running.remove(first.unwrap());
            let time = job.length.min(TURN);
            self.now = end;
            job.length -= time;
            if !job.length.is_zero() {
                self.whole.add(&job.path, job.number, job);
            }
            self.whole.end_turn(&job.path, time);
            (job, time)
        }
    }

    /// Callers from 1 on, each with up to 20 calls, and the length of each caller's jobs.
    fn busy_callers(rng: &mut fastrand::Rng, callers: u64) -> (Simulation, Vec<Duration>) {
        let mut simulation = Simulation::new(rng.usize(1..=8));
        let lengths = Vec::from_iter((0..=callers).map(|_| random_length(rng)));
        for caller in 1..=callers {
            for call in 0..rng.u64(1..=20) {
                for _ in 0..=simulation.threads {
                    simulation.add([caller, call], lengths[caller as usize]);
                }
            }
        }
        (simulation, lengths)
    }

    fn random_length(rng: &mut fastrand::Rng) -> Duration {
        Duration::from_micros(rng.choice([100, 1000, 3000, 9000, 50_000]).unwrap())
    }

    #[test]
    fn callers_get_equal_time_whatever_their_calls_and_jobs() {
        for seed in 0..50 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let callers = rng.u64(2..=12);
            let (mut simulation, lengths) = busy_callers(rng, callers);
            let mut times = vec![Duration::ZERO; lengths.len()];
            while simulation.now < Duration::from_secs(2) {
                let (job, time) = simulation.next_turn();
                let caller = job.path[0] as usize;
                times[caller] += time;
                if job.length.is_zero() {
                    simulation.add(job.path, lengths[caller]);
                }
            }
            let least = times[1..].iter().min().unwrap();
            let most = times[1..].iter().max().unwrap();
            assert!(most.div_duration_f64(*least) < 1.3, "seed {seed}: {times:?}");
        }
    }

    #[test]
    fn a_newcomer_waits_no_longer_than_its_share_of_the_time_says() {
        for seed in 0..128 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let callers = 1 + seed % 64;
            let (mut simulation, lengths) = busy_callers(rng, callers);
            let alone = random_length(rng);
            let mut arrival = None;
            loop {
                let (job, _) = simulation.next_turn();
                match job.path[0] as usize {
                    _ if !job.length.is_zero() => {}
                    0 => break,
                    caller => simulation.add(job.path, lengths[caller]),
                }
                if arrival.is_none() && simulation.now > Duration::from_millis(600) {
                    arrival = Some(simulation.now);
                    simulation.add([0, 0], alone);
                }
            }
            let time = simulation.now - arrival.unwrap();
            let promised = alone * (callers as u32 + 1) + 2 * TURN;
            assert!(time <= promised, "seed {seed}: {time:?} for {alone:?}");
        }
    }

    #[test]
    fn endless_newcomers_starve_nobody_and_are_forgotten() {
        let mut simulation = Simulation::new(1);
        simulation.add([0, 0], 100 * TURN);
        simulation.add([1, 0], TURN / 4);
        for newcomer in 2.. {
            let (job, _) = simulation.next_turn();
            if job.path[0] != 0 {
                simulation.add([newcomer, 0], TURN / 4);
            } else if job.length.is_zero() {
                break;
            }
            assert!(simulation.now < 400 * TURN && simulation.whole.members.len() < 10);
        }
    }

    #[test]
    fn a_removed_job_gets_no_turn_and_leaves_nothing_behind() {
        let mut whole = Share::whole();
        whole.add(&[1, 1], 1, "removed");
        whole.add(&[2, 1], 2, "kept");
        assert_eq!(whole.remove(&[1, 1], 1), Some("removed"));
        assert_eq!(whole.members.len(), 1);
        assert!(whole.has_waiting());
        assert_eq!(whole.begin_turn(), Some("kept"));
        assert!(!whole.has_waiting());
        assert_eq!(whole.remove(&[2, 1], 2), None, "a running job stays");
        whole.end_turn(&[2, 1], TURN);
        assert!(whole.members.is_empty());
    }

    #[test]
    fn a_long_turn_is_paid_for_but_only_down_to_the_deepest_debt() {
        let mut whole = Share::whole();
        for number in 0..100 {
            whole.add(&[1], number, 1);
            whole.add(&[2], number, 2);
        }
        assert_eq!(whole.begin_turn(), Some(1));
        whole.end_turn(&[1], 1000 * TURN);
        let mut turns_of_the_other = 0;
        while whole.begin_turn() == Some(2) {
            whole.end_turn(&[2], TURN);
            turns_of_the_other += 1;
        }
        assert_eq!(turns_of_the_other, 3);
    }

    #[test]
    fn an_idle_caller_is_remembered_until_it_has_earned_back_its_turn() {
        let mut whole = Share::whole();
        whole.add(&[1], 0, 1);
        whole.add(&[2], 0, 2);
        assert_eq!(whole.begin_turn(), Some(1));
        whole.end_turn(&[1], TURN);
        for members in [2, 1] {
            assert_eq!(whole.begin_turn(), Some(2));
            whole.add(&[2], 0, 2);
            whole.end_turn(&[2], TURN / 2);
            assert_eq!(whole.members.len(), members);
        }
    }
}
