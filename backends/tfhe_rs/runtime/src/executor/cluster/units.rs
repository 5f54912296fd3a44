//! Where a window of tasks can be cut, so that only digits cross.
//!
//! Tasks that read one bootstrap's selectors must share a worker, or else each
//! worker must repeat that bootstrap. A unit is a set of tasks that stay together.

/// Tasks and bootstraps, as plain costs and edges.
#[derive(Default)]
pub(super) struct Graph {
    /// In program order.
    pub jobs: Vec<Job>,
    pub bootstrap_seconds: Vec<f64>,
    /// The least work that uses a thread well.
    pub full_batch_seconds: f64,
}

/// A task that is not a bootstrap.
#[derive(Default)]
pub(super) struct Job {
    pub seconds: f64,
    /// The distinct bootstraps whose selectors it reads.
    pub bootstraps: Vec<usize>,
    /// The earlier jobs whose digits it, or one of those bootstraps, reads.
    pub needs: Vec<usize>,
}

/// Which readers of a bootstrap stay together.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// A bootstrap with more readers than this ties none of them.
    pub max_readers: usize,
    /// Readers that are more waves apart than this are not tied.
    pub max_span: usize,
}

#[derive(Default)]
pub(super) struct Unit {
    /// Ascending.
    pub jobs: Vec<usize>,
    /// Its jobs' seconds, with each reader's share of each bootstrap.
    pub weight: f64,
    /// Whether it reads no selector.
    pub is_local: bool,
    /// The units that read its digits, which all come later.
    pub readers: Vec<usize>,
    pub unfinished_needs: usize,
    /// The units with bootstraps on the longest path from it to the end.
    pub height: usize,
}

impl Graph {
    /// The smallest units that keep to the rule, and of which no two wait for each other.
    pub fn units(&self, rule: Rule) -> Vec<Unit> {
        let mut readers = vec![Vec::new(); self.bootstrap_seconds.len()];
        let mut successors = vec![Vec::new(); self.jobs.len()];
        let mut waves = Vec::with_capacity(self.jobs.len());
        for (index, job) in self.jobs.iter().enumerate() {
            (job.bootstraps.iter()).for_each(|&bootstrap| readers[bootstrap].push(index));
            (job.needs.iter()).for_each(|&need| successors[need].push(index));
            let before: Option<usize> = job.needs.iter().map(|&need| waves[need]).max();
            waves.push(before.unwrap_or(0) + usize::from(!job.bootstraps.is_empty()));
        }
        // A tie is an edge each way, so one search finds both ties and cycles.
        for jobs in &mut readers {
            if jobs.len() > rule.max_readers {
                continue;
            }
            jobs.sort_by_key(|&job| waves[job]);
            for pair in jobs.windows(2) {
                if waves[pair[1]] - waves[pair[0]] <= rule.max_span {
                    successors[pair[0]].push(pair[1]);
                    successors[pair[1]].push(pair[0]);
                }
            }
        }

        let (unit_of, count) = strong_components(&successors);
        let mut units: Vec<_> = (0..count).map(|_| Unit::default()).collect();
        for (index, job) in self.jobs.iter().enumerate() {
            let share = |&at: &usize| self.bootstrap_seconds[at] / readers[at].len() as f64;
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
            unit.is_local = (unit.jobs.iter()).all(|&job| self.jobs[job].bootstraps.is_empty());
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
