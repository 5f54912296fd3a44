//! Decides what runs next. It knows no threads, clocks or ciphertexts, so it
//! can be replayed on any number of cores with any costs.
//!
//! This is list scheduling by height (Hu, "Parallel Sequencing and Assembly Line
//! Problems", 1961), where a task's height is the number of blind rotations on
//! the longest path from it to the end of the window.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

/// A task's position in the order of submission.
pub(super) type TaskId = u64;

/// A bootstrap `B`, which can share a batch, or cheap leveled work `L`.
pub(super) enum Task<B, L> {
    Bootstrap(B),
    Leveled(L),
}

pub(super) struct Submission<B, L> {
    pub task: Task<B, L>,
    /// The earlier tasks whose results it reads.
    pub needs: Vec<TaskId>,
    /// The memory of its results.
    pub size: usize,
}

/// What one thread does at once.
pub(super) enum Batch<B, L> {
    Bootstraps(Vec<B>),
    Leveled(L),
}

/// Names a batch that has been handed out.
pub(super) struct Ticket {
    tasks: Vec<TaskId>,
    /// When a batch of bootstraps should end, by [`Scheduler::clock`].
    due: Option<usize>,
}

struct Entry<B, L> {
    /// `None` once it has started.
    task: Option<Task<B, L>>,
    finished: bool,
    unfinished_needs: usize,
    readers: Vec<TaskId>,
    height: usize,
    size: usize,
}

/// Highest first, then oldest first.
type ReadySet = BTreeSet<(Reverse<usize>, TaskId)>;

pub(super) struct Scheduler<B, L> {
    threads: usize,
    max_batch: usize,
    /// The oldest unfinished task and every later one. The first can always
    /// run, so a window of any size makes progress.
    window: VecDeque<Entry<B, L>>,
    first: TaskId,
    size: usize,
    ready_bootstraps: ReadySet,
    ready_leveled: ReadySet,
    unstarted_bootstraps: usize,
    /// An estimate of the time, in blind rotations.
    clock: usize,
    /// When each running batch of bootstraps is due.
    running: Vec<usize>,
}

impl<B, L> Scheduler<B, L> {
    pub fn new(threads: usize, max_batch: usize) -> Self {
        Self {
            threads,
            max_batch,
            window: VecDeque::new(),
            first: 0,
            size: 0,
            ready_bootstraps: ReadySet::new(),
            ready_leveled: ReadySet::new(),
            unstarted_bootstraps: 0,
            clock: 0,
            running: Vec::new(),
        }
    }

    /// The summed sizes of the tasks in the window.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn has_ready(&self) -> bool {
        !self.ready_bootstraps.is_empty() || !self.ready_leveled.is_empty()
    }

    /// Appends tasks, which take the next ids. This visits the whole window, so
    /// pass many at once.
    pub fn admit(&mut self, submissions: impl Iterator<Item = Submission<B, L>>) {
        for Submission { task, needs, size } in submissions {
            let id = self.first + self.window.len() as TaskId;
            let mut unfinished_needs = 0;
            for position in needs.iter().filter_map(|need| need.checked_sub(self.first)) {
                if let Some(producer) = self.window.get_mut(position as usize)
                    && !producer.finished
                    && producer.readers.last() != Some(&id)
                {
                    producer.readers.push(id);
                    unfinished_needs += 1;
                }
            }
            self.size += size;
            self.unstarted_bootstraps += usize::from(matches!(task, Task::Bootstrap(_)));
            self.window.push_back(Entry {
                task: Some(task),
                finished: false,
                unfinished_needs,
                readers: Vec::new(),
                height: 0,
                size,
            });
        }
        self.update_heights();
    }

    /// Hands out the most urgent work that is ready.
    pub fn take(&mut self) -> Option<(Ticket, Batch<B, L>)> {
        // Leveled work goes first: it is cheap, frees selectors, and readies
        // more bootstraps to batch.
        if let Some((_, id)) = self.ready_leveled.pop_first() {
            let Some(Task::Leveled(task)) = self.entry(id).task.take() else {
                unreachable!("only unstarted leveled tasks are in their ready set");
            };
            let (tasks, due) = (vec![id], None);
            return Some((Ticket { tasks, due }, Batch::Leveled(task)));
        }

        let width = self.batch_width()?;
        let (mut tasks, mut batch) = (Vec::with_capacity(width), Vec::with_capacity(width));
        while tasks.len() < width
            && let Some((_, id)) = self.ready_bootstraps.pop_first()
        {
            let Some(Task::Bootstrap(task)) = self.entry(id).task.take() else {
                unreachable!("only unstarted bootstraps are in their ready set");
            };
            tasks.push(id);
            batch.push(task);
        }
        self.unstarted_bootstraps -= width;
        self.running.push(self.clock + width);
        let due = Some(self.clock + width);
        Some((Ticket { tasks, due }, Batch::Bootstraps(batch)))
    }

    /// Records that a batch has run.
    pub fn complete(&mut self, ticket: Ticket) {
        if let Some(position) = self.running.iter().position(|&due| Some(due) == ticket.due) {
            self.clock = self.clock.max(self.running.swap_remove(position));
        }
        for id in ticket.tasks {
            self.entry(id).finished = true;
            for reader in std::mem::take(&mut self.entry(id).readers) {
                self.entry(reader).unfinished_needs -= 1;
                self.offer(reader);
            }
        }
        while let Some(entry) = self.window.front()
            && entry.finished
        {
            self.size -= entry.size;
            self.first += 1;
            self.window.pop_front();
        }
    }

    /// How many bootstraps the next batch takes, if any is ready.
    ///
    /// A wide batch costs less a rotation, but nothing in it is done until all
    /// of it is. So it should neither leave threads idle nor hold up the
    /// critical path.
    fn batch_width(&self) -> Option<usize> {
        let &(Reverse(height), _) = self.ready_bootstraps.first()?;
        let free_threads = self.threads.saturating_sub(self.running.len()).max(1);
        let remaining = |due: &usize| due.saturating_sub(self.clock);
        let in_flight: usize = self.running.iter().map(remaining).sum();
        // This thread's part of `count` bootstraps, for all threads to end together.
        let share = |count: usize| {
            let level = (count + in_flight).div_ceil(self.threads);
            level.min(count.div_ceil(free_threads))
        };

        let widest = share(self.ready_bootstraps.len()).min(self.max_batch);
        if self.threads == 1 {
            return Some(widest);
        }
        // Take a share of those on the critical path, and enough others to
        // spread the window's work evenly over that path's steps.
        let ready = self.ready_bootstraps.iter();
        let critical = ready.take_while(|(rank, _)| rank.0 == height);
        let critical = critical.take(self.threads * self.max_batch).count();
        let per_step = (self.unstarted_bootstraps + in_flight).div_ceil(self.threads * height);
        Some(share(critical).max(per_step).min(widest))
    }

    fn update_heights(&mut self) {
        self.ready_bootstraps.clear();
        self.ready_leveled.clear();
        for position in (0..self.window.len()).rev() {
            let entry = &self.window[position];
            let Some(task) = &entry.task else { continue };
            let height_of = |reader: &TaskId| self.window[(reader - self.first) as usize].height;
            let after = entry.readers.iter().map(height_of).max().unwrap_or(0);
            self.window[position].height = after + usize::from(matches!(task, Task::Bootstrap(_)));
            self.offer(self.first + position as TaskId);
        }
    }

    /// Puts a task in its ready set if it can start.
    fn offer(&mut self, id: TaskId) {
        let entry = &self.window[(id - self.first) as usize];
        let ready = match entry.task {
            Some(Task::Bootstrap(_)) if entry.unfinished_needs == 0 => &mut self.ready_bootstraps,
            Some(Task::Leveled(_)) if entry.unfinished_needs == 0 => &mut self.ready_leveled,
            _ => return,
        };
        ready.insert((Reverse(entry.height), id));
    }

    fn entry(&mut self, id: TaskId) -> &mut Entry<B, L> {
        &mut self.window[(id - self.first) as usize]
    }
}

#[cfg(test)]
mod tests;
