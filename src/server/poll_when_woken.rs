//! A future that is polled only when it has been woken.
//!
//! A task polls all its futures whenever any of them wakes it. Futures that wait for a deadline or
//! a shutdown would take their locks again for every game of a stream.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

/// The inner future must wake its task whenever it can go on, which a `poll_fn` over a counter
/// does not.
pub(crate) struct PollWhenWoken<F> {
    future: Pin<Box<F>>,
    /// The waker of the last poll, if that poll was pending.
    alarm: Option<Arc<Alarm>>,
}

/// A waker that notes the wake-up, and passes it on to the task.
struct Alarm {
    has_rung: AtomicBool,
    task: Waker,
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.has_rung.store(true, Ordering::Release);
        self.task.wake_by_ref();
    }
}

impl<F> PollWhenWoken<F> {
    pub(crate) fn new(future: F) -> Self {
        Self { future: Box::pin(future), alarm: None }
    }
}

impl<F: Future> Future for PollWhenWoken<F> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let is_waiting = self.alarm.as_ref().is_some_and(|alarm| {
            !alarm.has_rung.load(Ordering::Acquire) && alarm.task.will_wake(cx.waker())
        });
        if is_waiting {
            return Poll::Pending;
        }
        let alarm = Arc::new(Alarm { has_rung: false.into(), task: cx.waker().clone() });
        let poll = self.future.as_mut().poll(&mut Context::from_waker(&alarm.clone().into()));
        self.alarm = poll.is_pending().then_some(alarm);
        poll
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::future::poll_fn;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn it_is_polled_when_woken_or_moved_and_not_otherwise() {
        let (sender, mut receiver) = tokio::sync::oneshot::channel();
        let polls = Cell::new(0);
        let mut future = PollWhenWoken::new(poll_fn(|cx| {
            polls.set(polls.get() + 1);
            receiver.poll_unpin(cx)
        }));
        assert!((&mut future).now_or_never().is_none());
        for _ in 0..10 {
            assert!(poll_fn(|cx| Poll::Ready(future.poll_unpin(cx))).await.is_pending());
        }
        assert!((2..5).contains(&polls.get()), "{polls:?}");
        let (received, ()) = tokio::join!(future, async { sender.send(7).unwrap() });
        assert_eq!(received, Ok(7));
    }
}
