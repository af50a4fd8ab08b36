//! The threads that the desktop's front ends lend to the renderer.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::render::{BUILD_STACK_BYTES, Task, Workers};

/// Some drivers compile in another process, so a small machine gains from more threads than it has cores.
const LEAST_THREADS: usize = 4;
const MOST_THREADS: usize = 16;

#[derive(Default)]
struct Queue {
    tasks: VecDeque<Task>,
    threads: usize,
}

/// Threads start when there is work, and end when there is none, so a scene that is not edited keeps none.
pub fn pipeline_workers() -> Workers {
    let queue = Arc::<Mutex<Queue>>::default();
    Arc::new(move |task| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut locked = queue.lock().unwrap();
        locked.tasks.push_back(task);
        if locked.threads < cores.clamp(LEAST_THREADS, MOST_THREADS) {
            locked.threads += 1;
            drop(locked);
            let (thread, shared) = (std::thread::Builder::new().name("pipelines".into()), queue.clone());
            if thread.stack_size(BUILD_STACK_BYTES).spawn(move || work(&shared)).is_err() {
                work(&queue);
            }
        }
    })
}

fn work(queue: &Mutex<Queue>) {
    let next = || {
        let mut locked = queue.lock().unwrap();
        let task = locked.tasks.pop_front();
        locked.threads -= usize::from(task.is_none());
        task
    };
    std::iter::from_fn(next).for_each(pollster::block_on);
}
