//! A fixed set of blocking threads, which async code hands short tasks to.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_channel::{Sender, select};
use futures::channel::oneshot;
use futures::{Stream, StreamExt, stream};
use tokio::sync::Semaphore;

use super::EngineError;
use crate::interrupt;

/// Follows a container's CPU limit as well as the number of cores.
pub fn all_threads() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

type Work = Box<dyn FnOnce() + Send>;

/// A job's first tasks have a queue of their own, so a job of a few tasks does not wait behind long ones.
const FIRST_TASKS: usize = 8;
/// Tasks that need no more than this have memory of their own, so they never wait for a large chart.
const SMALL_SCRATCH: usize = 8 << 20;

/// Tasks run in the order of their arrival. A caller keeps only [`Self::window`] of them waiting, so
/// callers take turns, however large their jobs.
#[derive(Clone)]
pub struct WorkerPool {
    /// For first tasks and for later ones. The threads choose between them at random.
    queues: Option<[Sender<Work>; 2]>,
    threads: usize,
    first_tasks_left: Arc<AtomicUsize>,
    scratch: Option<Arc<Scratch>>,
}

/// The memory that running tasks share. A permit is a kibibyte.
struct Scratch {
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
    largest: usize,
}

/// Interrupts a task once nobody waits for it.
struct Waiter(interrupt::Flag);

impl Drop for Waiter {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl WorkerPool {
    /// Runs each task at once on the caller's thread.
    pub fn inline() -> Self {
        Self { queues: None, threads: 1, first_tasks_left: Arc::default(), scratch: None }
    }

    /// The threads end when the last handle is dropped.
    pub fn new(name: &str, threads: NonZeroUsize) -> std::io::Result<Self> {
        let [(first, first_tasks), (later, later_tasks)] =
            [(); 2].map(|()| crossbeam_channel::unbounded::<Work>());
        for _ in 0..threads.get() {
            let first = first_tasks.clone();
            let later = later_tasks.clone();
            std::thread::Builder::new().name(name.to_owned()).spawn(move || {
                crate::nn::keep_products_on_this_thread();
                while let Ok(task) = select! { recv(first) -> task => task, recv(later) -> task => task } {
                    task();
                }
            })?;
        }
        Ok(Self { queues: Some([first, later]), threads: threads.get(), ..Self::inline() })
    }

    /// Lets the tasks of [`Self::run_within`] have this many bytes among them, however many threads there are.
    pub fn with_scratch(self, bytes: usize) -> Self {
        let small = (bytes / 6).max(SMALL_SCRATCH);
        let largest = bytes.saturating_sub(small).clamp(SMALL_SCRATCH, (u32::MAX as usize) << 9);
        let permits = |bytes: usize| Arc::new(Semaphore::new(bytes.div_ceil(1 << 10)));
        Self {
            scratch: Some(Arc::new(Scratch { small: permits(small), large: permits(largest), largest })),
            ..self
        }
    }

    /// The most scratch memory that one task may have.
    pub fn largest_scratch(&self) -> usize {
        self.scratch.as_ref().map_or(usize::MAX, |scratch| scratch.largest)
    }

    /// A handle on the same threads, for one new job among others.
    pub fn for_job(&self) -> Self {
        Self { first_tasks_left: Arc::new(FIRST_TASKS.into()), ..self.clone() }
    }

    /// How many tasks one caller needs in flight to keep every thread busy.
    pub fn window(&self) -> usize {
        4 * self.threads
    }

    /// How many tasks wait for each thread.
    pub fn backlog(&self) -> usize {
        self.queues.iter().flatten().map(Sender::len).sum::<usize>() / self.threads
    }

    /// Dropping the future withdraws a task that has not started, and interrupts one that has. A panic costs only
    /// this task.
    pub fn run<T, F>(&self, task: F) -> impl Future<Output = Result<T, EngineError>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let waiter = Waiter(interrupt::Flag::default());
        // A result that cannot be sent is one that nobody waits for.
        match &self.queues {
            Some(queues) => {
                let flag = waiter.0.clone();
                let work = move || drop(sender.send(interrupt::run(flag, task)));
                let later =
                    self.first_tasks_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err();
                queues[usize::from(later)].send(Box::new(work)).expect("the threads outlive the queue");
            }
            // It is part of the caller's own task, and is interrupted with that.
            None => drop(sender.send(catch_unwind(AssertUnwindSafe(task)).ok())),
        }
        async move {
            let _waiter = waiter;
            receiver.await.ok().flatten().ok_or(EngineError::Panicked)
        }
    }

    /// Waits until the task can have `bytes` of scratch memory, which it keeps until it has really ended.
    pub async fn run_within<T, F>(&self, bytes: usize, task: F) -> Result<T, EngineError>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        let permit = match self.scratch.as_deref() {
            None => None,
            Some(scratch) if bytes > scratch.largest => {
                return Err(EngineError::OutOfMemory(bytes, scratch.largest));
            }
            Some(Scratch { small, large, .. }) => {
                let share = if bytes <= SMALL_SCRATCH { small } else { large };
                share.clone().acquire_many_owned(bytes.div_ceil(1 << 10) as u32).await.ok()
            }
        };
        self.run(move || (task(), permit).0).await
    }

    /// The results of `task` for each item, in order. `scratch` gives the memory that an item needs.
    pub fn map<I, T, F>(
        &self,
        items: Vec<I>,
        scratch: fn(&I) -> usize,
        task: F,
    ) -> impl Stream<Item = Result<T, EngineError>> + Send
    where
        I: Send + 'static,
        T: Send + 'static,
        F: Fn(I) -> T + Clone + Send + 'static,
    {
        let start = move |item| {
            let task = task.clone();
            self.run_within(scratch(&item), move || task(item))
        };
        stream::iter(items).map(start).buffered(self.window())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use futures::executor::block_on;

    use super::*;

    #[test]
    fn a_panic_costs_one_task() {
        let pool = WorkerPool::new("test", NonZeroUsize::MIN).unwrap();
        assert!(matches!(block_on(pool.run(|| panic!("on purpose"))), Err(EngineError::Panicked)));
        assert_eq!(block_on(pool.run(|| 7)).unwrap(), 7);
    }

    #[test]
    fn a_dropped_task_never_runs() {
        let pool = WorkerPool::new("test", NonZeroUsize::MIN).unwrap();
        let (release, released) = channel();
        let (report, reports) = channel();
        let blocker = pool.run(move || released.recv());
        drop(pool.run(move || report.send("ran")));
        release.send(()).unwrap();
        block_on(blocker).unwrap().unwrap();
        assert!(reports.recv().is_err());
    }

    #[test]
    fn a_dropped_task_is_interrupted_and_gives_its_memory_back() {
        let pool = WorkerPool::new("test", NonZeroUsize::MIN).unwrap().with_scratch(60 << 20);
        let (report, reports) = channel();
        let mut endless = Box::pin(pool.run_within(50 << 20, move || {
            report.send("began").unwrap();
            loop {
                interrupt::check();
            }
        }));
        assert!(futures::FutureExt::now_or_never(&mut endless).is_none());
        reports.recv().unwrap();
        drop(endless);
        assert_eq!(block_on(pool.run_within(50 << 20, || 7)).unwrap(), 7);
        assert!(matches!(block_on(pool.run_within(51 << 20, || 7)), Err(EngineError::OutOfMemory(..))));
    }
}
