//! Groups a window's tasks into units, so that no selector has to pass between workers.
//!
//! Tasks that read one bootstrap's selectors must share a worker, or else each worker
//! must make those selectors: by the whole bootstrap, or from its blind rotation, which
//! is small enough to send. A unit is a set of tasks that stay together.

/// Tasks and bootstraps, as plain costs and edges.
#[derive(Default)]
pub(super) struct Graph {
    /// In program order.
    pub jobs: Vec<Job>,
    pub bootstraps: Vec<Bootstrap>,
    /// The least work that uses a thread well.
    pub full_batch_seconds: f64,
}

/// What a job stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The task at this place in the window.
    Task(usize),
    /// The blind rotation of this bootstrap, apart from its readers.
    Rotation(usize),
}

pub(super) struct Job {
    pub origin: Origin,
    pub seconds: f64,
    /// The distinct bootstraps whose selectors it reads, ascending.
    pub bootstraps: Vec<usize>,
    /// The earlier jobs whose results it, or one of those bootstraps, reads.
    pub needs: Vec<usize>,
}

/// What a worker does to get one digit's selectors.
#[derive(Clone, Copy)]
pub(super) struct Bootstrap {
    pub rotation: Rotation,
    /// The time that it takes besides the rotation.
    pub selector_seconds: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Rotation {
    /// A fresh digit is expanded with none.
    Needless,
    /// Each piece that reads the selectors runs it, on the digit of the job `need`.
    Pending { seconds: f64, need: Option<usize> },
    /// It runs once, and is sent to the pieces that read the selectors.
    Sent,
}

impl Bootstrap {
    pub fn seconds(&self) -> f64 {
        match self.rotation {
            Rotation::Pending { seconds, .. } => seconds + self.selector_seconds,
            Rotation::Needless | Rotation::Sent => self.selector_seconds,
        }
    }
}

impl Job {
    /// Whether it reads more than half of the other's bootstraps.
    fn rereads(&self, other: &Self) -> bool {
        let is_read = |at: &&usize| self.bootstraps.binary_search(at).is_ok();
        2 * other.bootstraps.iter().filter(is_read).count() > other.bootstraps.len()
    }

    /// Whether it costs less than sending it would.
    fn is_local(&self) -> bool {
        matches!(self.origin, Origin::Task(_)) && self.bootstraps.is_empty()
    }
}

/// Which readers of a bootstrap stay together.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// A bootstrap with more readers than this ties none of them.
    pub max_readers: usize,
    /// Readers that are more waves apart than this are not tied.
    pub max_span: usize,
    /// Whether a job is also tied to those that it needs, if it reads most of their selectors.
    /// The stages of one sum then stay together, though other sums read the same terms.
    pub ties_stages: bool,
}

#[derive(Default)]
pub(super) struct Unit {
    /// Ascending.
    pub jobs: Vec<usize>,
    /// Its jobs' seconds, with each reader's share of each bootstrap.
    pub weight: f64,
    /// Whether it neither reads a selector nor rotates.
    pub is_local: bool,
    /// The units that read its results, which all come later.
    pub readers: Vec<usize>,
    pub unfinished_needs: usize,
    /// The units with bootstraps on the longest path from it to the end.
    pub height: usize,
}

impl Graph {
    /// The same work, where each blind rotation is a job of its own, unless its digit is
    /// made in the unit that reads it. `None` if there is no such rotation.
    pub fn with_rotations_apart(&self, rule: Rule) -> Option<Self> {
        let (unit_of, _) = self.components(rule, &self.readers());
        let mut graph = Self {
            jobs: Vec::new(),
            bootstraps: self.bootstraps.clone(),
            ..*self
        };
        let mut rotation_jobs = vec![None; self.bootstraps.len()];
        let mut renumbered: Vec<usize> = Vec::with_capacity(self.jobs.len());
        let mut is_apart = vec![false; self.bootstraps.len()];
        for (job, unit) in self.jobs.iter().zip(&unit_of) {
            for &at in &job.bootstraps {
                if let Rotation::Pending { need, .. } = self.bootstraps[at].rotation {
                    is_apart[at] |= need.is_none_or(|need| unit_of[need] != *unit);
                }
            }
        }
        for job in &self.jobs {
            let mut needs: Vec<_> = job.needs.iter().map(|&need| renumbered[need]).collect();
            for &at in job.bootstraps.iter().filter(|&&at| is_apart[at]) {
                let rotation =
                    std::mem::replace(&mut graph.bootstraps[at].rotation, Rotation::Sent);
                if let Rotation::Pending { seconds, need } = rotation {
                    rotation_jobs[at] = Some(graph.jobs.len());
                    graph.jobs.push(Job {
                        origin: Origin::Rotation(at),
                        seconds,
                        bootstraps: Vec::new(),
                        needs: Vec::from_iter(need.map(|need| renumbered[need])),
                    });
                }
                needs.extend(rotation_jobs[at]);
            }
            renumbered.push(graph.jobs.len());
            graph.jobs.push(Job {
                bootstraps: job.bootstraps.clone(),
                needs,
                ..*job
            });
        }
        for bootstrap in &mut graph.bootstraps {
            if let Rotation::Pending {
                need: Some(need), ..
            } = &mut bootstrap.rotation
            {
                *need = renumbered[*need];
            }
        }
        is_apart.contains(&true).then_some(graph)
    }

    /// The jobs that read each bootstrap.
    fn readers(&self) -> Vec<Vec<usize>> {
        let mut readers = vec![Vec::new(); self.bootstraps.len()];
        for (index, job) in self.jobs.iter().enumerate() {
            (job.bootstraps.iter()).for_each(|&bootstrap| readers[bootstrap].push(index));
        }
        readers
    }

    /// Each job's unit, and how many there are.
    fn components(&self, rule: Rule, readers: &[Vec<usize>]) -> (Vec<usize>, usize) {
        let mut successors = vec![Vec::new(); self.jobs.len()];
        let mut waves = Vec::with_capacity(self.jobs.len());
        for (index, job) in self.jobs.iter().enumerate() {
            (job.needs.iter()).for_each(|&need| successors[need].push(index));
            if rule.ties_stages {
                let stages = job
                    .needs
                    .iter()
                    .filter(|&&need| job.rereads(&self.jobs[need]));
                successors[index].extend(stages);
            }
            let before: Option<usize> = job.needs.iter().map(|&need| waves[need]).max();
            waves.push(before.unwrap_or(0) + usize::from(!job.bootstraps.is_empty()));
        }
        // A tie is an edge each way, so one search finds both ties and cycles.
        let (mut jobs, mut last_tie) = (Vec::new(), vec![None; self.jobs.len()]);
        for readers in readers.iter().filter(|all| all.len() <= rule.max_readers) {
            jobs.clone_from(readers);
            jobs.sort_by_key(|&job| waves[job]);
            for pair in jobs.windows(2) {
                // The terms of a sum all have much the same readers.
                let is_new = last_tie[pair[0]].replace(pair[1]) != Some(pair[1]);
                if is_new && waves[pair[1]] - waves[pair[0]] <= rule.max_span {
                    successors[pair[0]].push(pair[1]);
                    successors[pair[1]].push(pair[0]);
                }
            }
        }
        strong_components(&successors)
    }

    /// The smallest units that keep to the rule, and of which no two wait for each other.
    pub fn units(&self, rule: Rule) -> Vec<Unit> {
        let readers = self.readers();
        let (unit_of, count) = self.components(rule, &readers);
        let mut units: Vec<_> = (0..count).map(|_| Unit::default()).collect();
        for (index, job) in self.jobs.iter().enumerate() {
            let share = |&at: &usize| self.bootstraps[at].seconds() / readers[at].len() as f64;
            let unit = &mut units[unit_of[index]];
            unit.jobs.push(index);
            unit.weight += job.seconds + job.bootstraps.iter().map(share).sum::<f64>();
            for &need in job
                .needs
                .iter()
                .filter(|&&need| unit_of[need] != unit_of[index])
            {
                units[unit_of[need]].readers.push(unit_of[index]);
            }
        }
        for index in (0..count).rev() {
            let mut readers = std::mem::take(&mut units[index].readers);
            readers.sort_unstable();
            readers.dedup();
            (readers.iter()).for_each(|&reader| units[reader].unfinished_needs += 1);
            let after = readers.iter().map(|&reader| units[reader].height).max();
            let unit = &mut units[index];
            unit.is_local = (unit.jobs.iter()).all(|&job| self.jobs[job].is_local());
            unit.height = after.unwrap_or(0) + usize::from(!unit.is_local);
            unit.readers = readers;
        }
        units
    }
}

/// Each node's component, and how many there are. An edge never leads to an earlier
/// component. This is Kosaraju's algorithm, with explicit stacks.
fn strong_components(successors: &[Vec<usize>]) -> (Vec<usize>, usize) {
    let mut predecessors = vec![Vec::new(); successors.len()];
    let mut seen = vec![false; successors.len()];
    let (mut finished, mut path) = (Vec::with_capacity(successors.len()), Vec::new());
    for root in 0..successors.len() {
        if !std::mem::replace(&mut seen[root], true) {
            path.push((root, successors[root].iter()));
        }
        while let Some((node, edges)) = path.last_mut() {
            let node = *node;
            let Some(&next) = edges.next() else {
                finished.push(node);
                path.pop();
                continue;
            };
            predecessors[next].push(node);
            if !std::mem::replace(&mut seen[next], true) {
                path.push((next, successors[next].iter()));
            }
        }
    }

    let (mut components, mut count) = (vec![None; successors.len()], 0);
    for root in finished.into_iter().rev() {
        if components[root].is_some() {
            continue;
        }
        let mut reached = vec![root];
        while let Some(node) = reached.pop() {
            if components[node].is_none() {
                components[node] = Some(count);
                reached.extend(&predecessors[node]);
            }
        }
        count += 1;
    }
    (components.into_iter().flatten().collect(), count)
}
