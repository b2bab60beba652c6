//! Who holds how much of a budget, and which waiting lease is served next.
//!
//! Leased memory cannot be taken back, so fairness is an order of service. Each caller's oldest
//! lease stands in line first, then each caller's second, and so on. So a newcomer goes before the
//! further requests of callers that already hold memory. A caller's places in line go to its
//! connections by the same rule. A waiter is served as soon as three things hold:
//!
//! 1. **It fits.** Large leases together leave a reserve, so small leases never wait for large
//!    ones. A connection that already holds its quota also leaves headroom for those that hold
//!    less.
//! 2. **Nobody can deadlock.** A lease may grow up to its *claim*, as an upload does, so growing
//!    leases could fill the budget and all wait for each other. There must be an order in which
//!    each could reach its claim and finish. This is Dijkstra's banker's algorithm.
//! 3. **It starves nobody.** A new lease passes the first blocked waiter only if that waiter will
//!    still fit beside all the leases that have passed.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Add, Sub};
use std::task::Waker;

use super::owner::Caller;

/// A connection's quota of small leases is the reserve divided by this. Its quota of large leases
/// is one.
const PARTS_OF_THE_RESERVE: u64 = 4;
/// The headroom is the whole reserve, plus the rest of the budget divided by this.
const PARTS_FOR_HEADROOM: u64 = 8;

/// Numbers the leases in the order in which they came.
pub(super) type Ticket = u64;

/// The record of one lease.
///
/// A lease opens holding nothing. Whenever it wants more, it is also listed in [`Ledger::waiters`]
/// until it is served. It may shrink at any time, and closing it frees what it holds.
#[derive(Debug, Default)]
pub(super) struct Holder {
    caller: Caller,
    pub(super) held: u64,
    /// The most that the lease may ever hold.
    pub(super) claim: u64,
    pub(super) is_stalled: bool,
    /// Whether the lease was served while a waiter ahead of it in line was blocked.
    has_passed: bool,
    among_callers: Place,
    /// Among the connections of its own caller.
    among_connections: Place,
}

/// Where a lease stands in line. The least goes first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// How many leases of the same caller, or connection, are older. Zero once it is served.
    older_leases: usize,
    /// When the lease opened or last moved up. The ticket counter serves as the clock.
    since: Ticket,
}

impl Place {
    /// Moves up one rank because an older lease has ended, behind the leases already in that rank.
    fn move_up(&mut self, now: Ticket) {
        if let Some(older_leases) = self.older_leases.checked_sub(1) {
            *self = Self { older_leases, since: now };
        }
    }
}

/// All the leases of one caller, or of one connection.
#[derive(Debug, Default)]
struct Account {
    leases: usize,
    /// Kept only for a connection.
    held: Load,
}

#[derive(Debug, Default)]
struct Accounts(HashMap<u64, Account>);

impl Accounts {
    /// Returns how many leases the account had before.
    fn open_lease(&mut self, id: u64) -> usize {
        let account = self.0.entry(id).or_default();
        account.leases += 1;
        account.leases - 1
    }

    fn close_lease(&mut self, id: u64) {
        let account = self.0.entry(id).or_default();
        account.leases -= 1;
        if account.leases == 0 {
            self.0.remove(&id);
        }
    }
}

/// Some bytes, and how many of them are in large leases.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    pub(super) all: u64,
    pub(super) large: u64,
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { all: self.all + other.all, large: self.large + other.large }
    }
}

impl Sub for Load {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { all: self.all - other.all, large: self.large - other.large }
    }
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// `all - large` is the reserve, which only small leases may use.
    pub(super) capacity: Load,
    /// A lease of up to this size is small.
    small_lease: u64,
    pub(super) lent: Load,
    pub(super) holders: BTreeMap<Ticket, Holder>,
    /// The size that each waiter wants to reach.
    pub(super) waiters: BTreeMap<Ticket, (u64, Waker)>,
    callers: Accounts,
    connections: Accounts,
    /// Counts up whenever a lease opens or closes.
    tickets: Ticket,
    /// How many calls the stalled leases belong to.
    pub(super) stalled_calls: u64,
}

impl Ledger {
    pub(super) fn new(capacity: Load, small_lease: u64) -> Self {
        Self { capacity, small_lease, ..Self::default() }
    }

    /// Begins a lease that holds nothing yet.
    pub(super) fn open(&mut self, caller: Caller, claim: u64) -> Ticket {
        self.tickets += 1;
        let ticket = self.tickets;
        let older_of_caller = self.callers.open_lease(caller.name);
        let older_of_connection = self.connections.open_lease(caller.connection);
        let holder = Holder {
            caller,
            claim: claim.min(self.capacity.large),
            among_callers: Place { older_leases: older_of_caller, since: ticket },
            among_connections: Place { older_leases: older_of_connection, since: ticket },
            ..Holder::default()
        };
        self.holders.insert(ticket, holder);
        ticket
    }

    /// Ends a lease, and moves its caller's later waiters up the line.
    pub(super) fn close(&mut self, ticket: Ticket) {
        self.resize(ticket, 0);
        self.waiters.remove(&ticket);
        let Some(Holder { caller, .. }) = self.holders.remove(&ticket) else { return };
        self.callers.close_lease(caller.name);
        self.connections.close_lease(caller.connection);
        self.tickets += 1;
        for (later, _) in self.waiters.range(ticket..) {
            let Some(waiter) = self.holders.get_mut(later) else { continue };
            if waiter.caller.name == caller.name {
                waiter.among_callers.move_up(self.tickets);
            }
            if waiter.caller.connection == caller.connection {
                waiter.among_connections.move_up(self.tickets);
            }
        }
    }

    /// The load of one lease of this many bytes.
    fn load(&self, lease: u64) -> Load {
        Load { all: lease, large: if lease > self.small_lease { lease } else { 0 } }
    }

    fn sum<'a>(&self, holders: impl Iterator<Item = (&'a Ticket, &'a Holder)>) -> Load {
        holders.fold(Load::default(), |sum, (_, holder)| sum + self.load(holder.held))
    }

    /// Whether a lease of this size fits beside the others.
    fn fits(&self, lease: u64, others: Load) -> bool {
        let Load { all, large } = others + self.load(lease);
        // `others` may include what a blocked waiter wants, and so pass the capacity for large
        // leases. That excess is never lent, so it must not count against the reserve.
        let excess = large.saturating_sub(self.capacity.large);
        all - excess <= self.capacity.all && (lease <= self.small_lease || excess == 0)
    }

    /// Records that a lease now holds `bytes`. It checks none of the rules.
    pub(super) fn resize(&mut self, ticket: Ticket, bytes: u64) {
        let holder = self.holders.entry(ticket).or_default();
        let caller = holder.caller;
        let old_bytes = std::mem::replace(&mut holder.held, bytes);
        let before = self.load(old_bytes);
        let after = self.load(bytes);
        self.lent = self.lent + after - before;
        let account = self.connections.0.entry(caller.connection).or_default();
        account.held = account.held + after - before;
    }

    /// The waiters in their order, each with the size that it wants.
    fn line(&self) -> Vec<(Ticket, u64)> {
        let mut places = Vec::with_capacity(self.waiters.len());
        let mut waiters = Vec::with_capacity(self.waiters.len());
        for (&ticket, &(wanted, _)) in &self.waiters {
            let Holder { caller, among_callers, among_connections, .. } = self.holders[&ticket];
            places.push((caller.name, among_callers));
            waiters.push((caller.name, among_connections, ticket, wanted));
        }
        // Sorting groups both lists by caller. Zipping them then gives a caller's best place to the
        // waiter that stands first among the caller's connections.
        places.sort_unstable();
        waiters.sort_unstable();
        let mut line = Vec::from_iter(places.into_iter().zip(waiters));
        line.sort_by_key(|&((_, place), _)| place);
        line.into_iter().map(|(_, (_, _, ticket, wanted))| (ticket, wanted)).collect()
    }

    /// Serves every waiter that the three rules allow. Call this after any change.
    pub(super) fn serve(&mut self) {
        // Set aside for the first blocked waiter: what it wants, plus what passing leases hold.
        let mut set_aside: Option<Load> = None;
        for (ticket, wanted) in self.line() {
            let Holder { caller, held, .. } = self.holders[&ticket];
            // A growing lease must not be held back: others may be waiting for it to finish.
            let is_growing = held > 0;
            if !is_growing && self.would_crowd(caller, wanted) {
                continue;
            }
            let is_fair = is_growing || set_aside.is_none_or(|load| self.fits(wanted, load));
            if is_fair && self.can_grow(ticket, wanted, self.lent, |_, _| true) {
                set_aside = set_aside.map(|load| load + self.load(wanted) - self.load(held));
                let is_passing = set_aside.is_some();
                self.grant(ticket, wanted, is_passing);
            } else if set_aside.is_none() {
                set_aside = Some(self.load(wanted) + self.held_by_passing_leases(ticket));
            }
        }
    }

    /// What the leases that have passed a blocked waiter hold, leaving out the lease `except`.
    fn held_by_passing_leases(&self, except: Ticket) -> Load {
        let others = self.holders.iter().filter(|&(&ticket, _)| ticket != except);
        self.sum(others.filter(|(_, holder)| holder.has_passed))
    }

    fn grant(&mut self, ticket: Ticket, bytes: u64, is_passing: bool) {
        self.resize(ticket, bytes);
        let holder = self.holders.entry(ticket).or_default();
        holder.has_passed |= is_passing;
        holder.among_callers.older_leases = 0;
        holder.among_connections.older_leases = 0;
        if let Some((_, waiter)) = self.waiters.remove(&ticket) {
            waiter.wake();
        }
    }

    /// Whether a new lease would take headroom that its connection must leave.
    fn would_crowd(&self, caller: Caller, wanted: u64) -> bool {
        let own = self.connections.0[&caller.connection].held;
        let reserve = self.capacity.all - self.capacity.large;
        let headroom = self.capacity.large / PARTS_FOR_HEADROOM;
        let must_leave_headroom = if wanted <= self.small_lease {
            own.all - own.large > reserve / PARTS_OF_THE_RESERVE
        } else {
            // Leases larger than the headroom are exempt. So few of them fit at once that holding
            // one back would leave a thread idle.
            own.large > 0 && wanted <= headroom
        };
        must_leave_headroom && self.lent.all + wanted > self.capacity.large - headroom
    }

    /// Whether the lease `ticket` may grow to `wanted` bytes by the first two rules.
    ///
    /// Only the holders for which `counts` is true are considered, and `lent` is what they hold.
    fn can_grow(
        &self,
        ticket: Ticket,
        wanted: u64,
        lent: Load,
        counts: impl Fn(&Ticket, &Holder) -> bool,
    ) -> bool {
        let own = &self.holders[&ticket];
        let others = lent - self.load(own.held);
        if !self.fits(wanted, others) {
            return false;
        }
        if self.fits(own.claim, others) {
            return true;
        }
        let holders = self.holders.iter().filter(|(ticket, holder)| counts(ticket, holder));
        let sizes = holders.map(|(&other, holder)| {
            let held = if other == ticket { wanted } else { holder.held };
            (held, holder.claim)
        });
        // A lease that holds its whole claim ends by itself, and an empty lease can go last.
        let growing = sizes.filter(|&(held, claim)| 0 < held && held < claim);
        self.can_all_finish(growing.collect())
    }

    /// The banker's safety check: whether these leases, each given as `(held, claim)`, can reach
    /// their claims one after another, each freeing its memory for the next.
    fn can_all_finish(&self, mut growing: Vec<(u64, u64)>) -> bool {
        let mut lent =
            growing.iter().fold(Load::default(), |sum, &(held, _)| sum + self.load(held));
        while let Some(next_to_finish) =
            growing.iter().position(|&(held, claim)| self.fits(claim, lent - self.load(held)))
        {
            let (held, _) = growing.swap_remove(next_to_finish);
            lent = lent - self.load(held);
        }
        growing.is_empty()
    }

    pub(super) fn stalled_bytes(&self) -> u64 {
        self.sum(self.holders.iter().filter(|(_, holder)| holder.is_stalled)).all
    }

    /// Whether stalled leases keep a waiter waiting: they either hold over half of the memory for
    /// large leases, or would block the line even after every active lease had ended.
    pub(super) fn is_held_up(&self) -> bool {
        // Stalled and waiting leases are the ones that do not end by themselves.
        let stays = |ticket: &Ticket, holder: &Holder| {
            holder.is_stalled || self.waiters.contains_key(ticket)
        };
        let lent = self.sum(self.holders.iter().filter(|(ticket, holder)| stays(ticket, holder)));
        let could_move = self.line().into_iter().enumerate().any(|(place, (ticket, wanted))| {
            let is_first_or_growing = place == 0 || self.holders[&ticket].held > 0;
            is_first_or_growing && self.can_grow(ticket, wanted, lent, stays)
        });
        !self.waiters.is_empty() && (self.stalled_bytes() > self.capacity.large / 2 || !could_move)
    }
}

/// Each rule at its edge. The tests in `budget.rs` show the rules at work together.
#[cfg(test)]
mod tests {
    use super::*;

    fn without_reserve(capacity: u64) -> Ledger {
        Ledger::new(Load { all: capacity, large: capacity }, 0)
    }

    /// The reserve is 40, so a connection's quota of small leases is 10. The headroom begins at 140.
    fn with_reserve() -> Ledger {
        Ledger::new(Load { all: 200, large: 160 }, 10)
    }

    fn hold(ledger: &mut Ledger, caller: Caller, held: u64, claim: u64) -> Ticket {
        let ticket = ledger.open(caller, claim);
        ledger.resize(ticket, held);
        ticket
    }

    fn hold_stalled(ledger: &mut Ledger, held: u64) {
        let ticket = hold(ledger, Caller::unique(), held, held);
        ledger.holders.get_mut(&ticket).unwrap().is_stalled = true;
    }

    /// A lease that holds `held`, and waits for `wanted`.
    fn wait(ledger: &mut Ledger, caller: Caller, held: u64, wanted: u64) -> Ticket {
        let ticket = hold(ledger, caller, held, wanted);
        ledger.waiters.insert(ticket, (wanted, Waker::noop().clone()));
        ticket
    }

    #[test]
    fn a_waiter_moves_up_only_when_a_lease_of_its_own_caller_or_connection_ends() {
        let mut ledger = without_reserve(100);
        let own = Caller::unique().named("team");
        let oldest = hold(&mut ledger, own, 1, 1);
        let teammates = hold(&mut ledger, Caller::unique().named("team"), 1, 1);
        let strangers = hold(&mut ledger, Caller::unique(), 1, 1);
        let waiter = wait(&mut ledger, own, 0, 100);
        let older_leases = |ledger: &Ledger| {
            let holder = &ledger.holders[&waiter];
            [holder.among_callers.older_leases, holder.among_connections.older_leases]
        };
        assert_eq!(older_leases(&ledger), [2, 1]);
        for (ended, wanted) in [(strangers, [2, 1]), (teammates, [1, 1]), (oldest, [0, 0])] {
            ledger.close(ended);
            assert_eq!(older_leases(&ledger), wanted);
        }
    }

    #[test]
    fn an_account_follows_its_leases_and_ends_with_the_last() {
        let mut ledger = with_reserve();
        let caller = Caller::unique();
        let shrinking = hold(&mut ledger, caller, 50, 50);
        let steady = hold(&mut ledger, caller, 20, 20);
        ledger.resize(shrinking, 5);
        let held = ledger.connections.0[&caller.connection].held;
        assert_eq!([held.all, held.large], [25, 20]);
        ledger.close(shrinking);
        assert_eq!(ledger.callers.0[&caller.name].leases, 1);
        ledger.close(steady);
        assert!(ledger.callers.0.is_empty() && ledger.connections.0.is_empty());
    }

    #[test]
    fn what_large_leases_want_beyond_their_capacity_leaves_the_reserve_whole() {
        let ledger = with_reserve();
        assert!(ledger.fits(10, Load { all: 330, large: 300 }));
        assert!(!ledger.fits(10, Load { all: 331, large: 300 }));
    }

    #[test]
    fn a_passing_lease_that_grows_is_counted_once() {
        for (wanted, is_served) in [(10, true), (11, false)] {
            let mut ledger = without_reserve(100);
            hold(&mut ledger, Caller::unique(), 40, 40);
            wait(&mut ledger, Caller::unique(), 0, 70);
            let growing = wait(&mut ledger, Caller::unique(), 10, 20);
            ledger.holders.get_mut(&growing).unwrap().has_passed = true;
            let last = wait(&mut ledger, Caller::unique(), 0, wanted);
            ledger.serve();
            assert_eq!(ledger.holders[&growing].held, 20);
            assert_eq!(ledger.holders[&last].held > 0, is_served, "{wanted}");
        }
    }

    #[test]
    fn only_small_leases_past_the_quota_keep_a_connection_from_the_headroom() {
        for (small_leases, would_crowd) in [([5, 5], false), ([5, 6], true)] {
            let mut ledger = with_reserve();
            let caller = Caller::unique();
            hold(&mut ledger, caller, 140, 140);
            for bytes in small_leases {
                hold(&mut ledger, caller, bytes, bytes);
            }
            assert_eq!(ledger.would_crowd(caller, 1), would_crowd, "{small_leases:?}");
        }
    }

    #[test]
    fn behind_a_blocked_waiter_only_a_growing_lease_counts_as_able_to_move() {
        for (held, is_held_up) in [(0, true), (5, false)] {
            let mut ledger = without_reserve(100);
            hold_stalled(&mut ledger, 20);
            wait(&mut ledger, Caller::unique(), 0, 90);
            wait(&mut ledger, Caller::unique(), held, 10);
            assert_eq!(ledger.is_held_up(), is_held_up, "{held}");
        }
    }

    #[test]
    fn stalled_leases_may_hold_half_while_the_line_moves() {
        for (stalled, is_held_up) in [(50, false), (51, true)] {
            let mut ledger = without_reserve(100);
            hold_stalled(&mut ledger, stalled);
            wait(&mut ledger, Caller::unique(), 0, 10);
            assert_eq!(ledger.is_held_up(), is_held_up, "{stalled}");
        }
    }
}
