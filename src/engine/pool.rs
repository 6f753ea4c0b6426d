//! A fixed set of blocking threads, which async code hands short tasks to.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_channel::{Sender, select};
use futures::channel::oneshot;
use futures::{Stream, StreamExt, stream};

use super::EngineError;

/// Follows a container's CPU limit as well as the number of cores.
pub fn all_threads() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

type Work = Box<dyn FnOnce() + Send>;

/// A job's first tasks have a queue of their own, so a job of a few tasks does not wait behind long ones.
const FIRST_TASKS: usize = 8;

/// Tasks run in the order of their arrival. A caller keeps only [`Self::window`] of them waiting, so
/// callers take turns, however large their jobs.
pub struct WorkerPool {
    /// For first tasks and for later ones. The threads choose between them at random.
    queues: Option<[Sender<Work>; 2]>,
    threads: usize,
    first_tasks_left: AtomicUsize,
}

impl WorkerPool {
    /// Runs each task at once on the caller's thread: for a job that is one small task already.
    pub fn inline() -> Self {
        Self { queues: None, threads: 1, first_tasks_left: 0.into() }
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
        Ok(Self { queues: Some([first, later]), threads: threads.get(), first_tasks_left: 0.into() })
    }

    /// A handle on the same threads, for one new job among others.
    pub fn for_job(&self) -> Self {
        Self { queues: self.queues.clone(), threads: self.threads, first_tasks_left: FIRST_TASKS.into() }
    }

    /// How many tasks one caller needs in flight to keep every thread busy.
    pub fn window(&self) -> usize {
        4 * self.threads
    }

    /// Dropping the future withdraws a task that has not started. A panic costs only this task.
    pub fn run<T, F>(&self, task: F) -> impl Future<Output = Result<T, EngineError>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let work = move || {
            if !sender.is_canceled()
                && let Ok(result) = catch_unwind(AssertUnwindSafe(task))
            {
                // The caller may have left meanwhile.
                let _ = sender.send(result);
            }
        };
        let later = self.first_tasks_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err();
        match &self.queues {
            Some(queues) => {
                queues[usize::from(later)].send(Box::new(work)).expect("the threads outlive the queue")
            }
            None => work(),
        }
        async { receiver.await.map_err(|_| EngineError::Panicked) }
    }

    /// The results of `task` for each item, in order.
    pub fn map<I, T, F>(&self, items: Vec<I>, task: F) -> impl Stream<Item = Result<T, EngineError>> + Send
    where
        I: Send + 'static,
        T: Send + 'static,
        F: Fn(I) -> T + Clone + Send + 'static,
    {
        let start = move |item| {
            let task = task.clone();
            self.run(move || task(item))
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
}
