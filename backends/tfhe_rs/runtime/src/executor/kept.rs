//! Selectors that are kept for the next circuit that reads the same word.
//!
//! What is kept depends only on the order of the walk, never on threads or on
//! time. `countSavings` in the compiler predicts it, by the same rules.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use scytale_client::ensure;

use super::Selector;
use super::deferred::Deferred;
use super::task::Slot;

/// Bounds the memory that a program file can ask for.
const MAX_KEPT_DIGITS: u32 = 49_152;

/// Holds the selectors of one digit of one word, and frees them with the word.
type CacheSlot = RefCell<Option<Kept>>;

struct Kept {
    bits: Vec<u8>,
    held: Held,
    /// The circuit that had them last.
    circuit: u64,
    /// The slot's key in [`KeptSelectors::by_last_use`].
    last_use: u64,
}

/// What is kept of a digit. The choice changes no count.
pub(super) enum Held {
    /// One for each of its bits.
    Selectors(
        Vec<Selector>,
        #[expect(dead_code, reason = "dropping it frees the room")] Room,
    ),
    /// Its blind rotation, a twentieth of the size, and the bootstrap that makes that.
    Rotation(Slot, Rc<Deferred>),
    /// Its selectors need no bootstrap.
    Nothing,
}

/// Room for some selectors.
pub(super) struct Room {
    selectors: usize,
    free: Rc<Cell<usize>>,
}

impl Drop for Room {
    fn drop(&mut self) {
        self.free.update(|free| free + self.selectors);
    }
}

/// A word's cache slots, made when it is first split to be kept.
#[derive(Default)]
pub(super) struct CacheSlots(OnceCell<Vec<Rc<CacheSlot>>>);

/// Where a digit's selectors go, and how many digits may have theirs kept.
#[derive(Clone)]
pub(super) struct Keeping {
    slot: Rc<CacheSlot>,
    capacity: u32,
}

/// The filled cache slots of one run.
pub(super) struct KeptSelectors {
    /// A freed slot holds its place, so that no count depends on liveness.
    by_last_use: BTreeMap<u64, Weak<CacheSlot>>,
    uses: u64,
    circuit: u64,
    /// How many more selectors there is room for.
    free: Rc<Cell<usize>>,
}

pub(crate) fn check_kept_digits(capacity: u32) -> Result<(), String> {
    ensure!(
        (1..=MAX_KEPT_DIGITS).contains(&capacity),
        "a split keeps the selectors of 1 to {MAX_KEPT_DIGITS} digits, not {capacity}"
    );
    Ok(())
}

impl CacheSlots {
    pub fn keep(&self, digits: usize, capacity: u32) -> impl Iterator<Item = Keeping> {
        let empty = || (0..digits).map(|_| Rc::default()).collect();
        let cache_slots = self.0.get_or_init(empty).iter().cloned();
        cache_slots.map(move |slot| Keeping { slot, capacity })
    }
}

impl KeptSelectors {
    pub fn new(room: usize) -> Self {
        Self {
            by_last_use: BTreeMap::new(),
            uses: 0,
            circuit: 0,
            free: Rc::new(Cell::new(room)),
        }
    }

    pub fn end_circuit(&mut self) {
        self.circuit += 1;
    }

    /// If so, the circuit must make its own: the noise analysis takes a circuit's
    /// bootstraps for independent.
    pub fn was_read_by_this_circuit(&self, keeping: &Keeping) -> bool {
        (keeping.slot.borrow().as_ref()).is_some_and(|kept| kept.circuit == self.circuit)
    }

    /// The selectors of these bits, if all are kept. If not, it forgets the digit.
    pub fn reuse(
        &mut self,
        keeping: &Keeping,
        bits: &[u8],
        remake: impl FnOnce(&Held) -> Vec<Selector>,
    ) -> Option<Vec<Selector>> {
        let kept = keeping.slot.take()?;
        self.by_last_use.remove(&kept.last_use);
        let position = |wanted| kept.bits.iter().position(|bit| bit == wanted);
        let positions: Vec<_> = bits.iter().map(position).collect::<Option<_>>()?;
        let selectors = match &kept.held {
            Held::Selectors(all, _) => positions.iter().map(|&at| all[at].clone()).collect(),
            held => remake(held),
        };
        self.store(keeping, kept.bits, kept.held);
        Some(selectors)
    }

    /// Room goes to the first who ask, and so a cyclic scan keeps all that it can.
    pub fn reserve(&self, selectors: usize) -> Option<Room> {
        self.free.set(self.free.get().checked_sub(selectors)?);
        let free = Rc::clone(&self.free);
        Some(Room { selectors, free })
    }

    pub fn store(&mut self, Keeping { slot, capacity }: &Keeping, bits: Vec<u8>, held: Held) {
        self.uses += 1;
        self.by_last_use.insert(self.uses, Rc::downgrade(slot));
        slot.replace(Some(Kept {
            bits,
            held,
            circuit: self.circuit,
            last_use: self.uses,
        }));
        while self.by_last_use.len() > *capacity as usize
            && let Some((_, oldest)) = self.by_last_use.pop_first()
        {
            if let Some(oldest) = oldest.upgrade() {
                oldest.take();
            }
        }
    }
}
