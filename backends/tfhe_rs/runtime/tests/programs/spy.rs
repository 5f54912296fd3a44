//! The clear back end, wrapped to count what the executor does with it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use scytale_runtime::backend::{
    AnyWorker, Backend, Bootstrap, Choice, ClearBackend, Extracted, Handle, Worker, hide, reveal,
};
use scytale_runtime::ciphertext::PortableDigit;
use scytale_runtime::digit::Phase;
use scytale_runtime::network::{Network, Table};
use scytale_runtime::{ClientKey, Evaluator, Result};

use crate::{Bench, parameters};

/// Runs before each batch of bootstraps, with the number of earlier batches.
type Hook = dyn Fn(usize) -> Result<()> + Send + Sync;

#[derive(Default)]
pub struct Log {
    pub live_selectors: AtomicUsize,
    pub peak_selectors: AtomicUsize,
    pub batch_widths: Mutex<Vec<usize>>,
    pub threads: Mutex<HashSet<ThreadId>>,
}

/// A bench on this back end, and its log.
pub fn spy(
    threads: usize,
    hook: impl Fn(usize) -> Result<()> + Send + Sync + 'static,
) -> (Bench, Arc<Log>) {
    let log = Arc::<Log>::default();
    let spy = Spy {
        inner: ClearBackend::new(&parameters()),
        log: Arc::clone(&log),
        hook: Arc::new(hook),
    };
    let client = ClientKey::simulated(&parameters()).unwrap();
    let evaluator = Evaluator::new(&client.server_key().unwrap().with_backend(spy));
    let evaluator = evaluator.with_threads(threads).unwrap();
    (Bench { client, evaluator }, log)
}

struct Spy<T> {
    inner: T,
    log: Arc<Log>,
    hook: Arc<Hook>,
}

struct CountedSelector(Handle, Arc<Log>);

impl Drop for CountedSelector {
    fn drop(&mut self) {
        self.1.live_selectors.fetch_sub(1, SeqCst);
    }
}

impl Backend for Spy<ClearBackend> {
    fn import(&self, digit: &PortableDigit) -> Result<Handle> {
        self.inner.import(digit)
    }

    fn export(&self, digit: &Handle) -> Result<PortableDigit> {
        self.inner.export(digit)
    }

    fn max_batch(&self) -> usize {
        8
    }

    fn worker(&self) -> AnyWorker<'_> {
        let thread = thread::current().id();
        self.log.threads.lock().unwrap().insert(thread);
        Box::new(Spy {
            inner: self.inner.worker(),
            log: Arc::clone(&self.log),
            hook: Arc::clone(&self.hook),
        })
    }
}

impl Log {
    fn count(self: &Arc<Self>, bits: Vec<Handle>) -> Vec<Handle> {
        let live = self.live_selectors.fetch_add(bits.len(), SeqCst) + bits.len();
        self.peak_selectors.fetch_max(live, SeqCst);
        let count = |bit| CountedSelector(bit, Arc::clone(self));
        hide(bits.into_iter().map(count))
    }
}

impl Worker for Spy<AnyWorker<'_>> {
    fn blind_rotate(&mut self, batch: &[Bootstrap]) -> Result<Vec<Handle>> {
        let mut widths = self.log.batch_widths.lock().unwrap();
        let earlier = widths.len();
        widths.push(batch.len());
        drop(widths);
        (self.hook)(earlier)?;
        self.inner.blind_rotate(batch)
    }

    fn convert(&mut self, rotation: &Handle, width: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        Ok(self.log.count(self.inner.convert(rotation, width, bits)?))
    }

    fn expand(&mut self, digit: &PortableDigit, width: u8, bits: &[u8]) -> Result<Vec<Handle>> {
        Ok(self.log.count(self.inner.expand(digit, width, bits)?))
    }

    fn linear(&mut self, terms: &[(i32, &Handle)], constant: Phase) -> Result<Handle> {
        self.inner.linear(terms, constant)
    }

    fn vertical_packing(&mut self, table: Table, selectors: &[Choice]) -> Result<Extracted> {
        self.inner.vertical_packing(table, &bits(selectors)?)
    }

    fn network(
        &mut self,
        network: Network,
        selectors: &[Choice],
        digits: &[Handle],
    ) -> Result<Extracted> {
        self.inner.network(network, &bits(selectors)?, digits)
    }
}

fn bits(selectors: &[Choice]) -> Result<Vec<Choice>> {
    Choice::map_all(selectors, |selector| {
        Ok(Arc::clone(&reveal::<CountedSelector>(selector)?.0))
    })
}
