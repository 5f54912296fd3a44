//! Carries values between the parts of a long emitted function.

use std::any::Any;
use std::collections::HashMap;

/// Numbered slots for values of any type.
///
/// Reading a slot that is empty, or that holds another type, panics: the code
/// was then not what the compiler emitted.
#[derive(Default)]
pub struct Frame(HashMap<usize, Box<dyn Any>>);

impl Frame {
    /// A frame with every slot empty.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores a value for a later part.
    pub fn put<T: Clone + 'static>(&mut self, slot: usize, value: &T) {
        self.0.insert(slot, Box::new(value.clone()));
    }

    /// Reads a value that a later part reads too.
    pub fn get<T: Clone + 'static>(&self, slot: usize) -> T {
        let value = self.0.get(&slot).and_then(|value| value.downcast_ref());
        T::clone(value.unwrap_or_else(|| panic!("slot {slot} holds no value of this type")))
    }

    /// Reads a value for the last time, and frees its slot.
    pub fn take<T: Clone + 'static>(&mut self, slot: usize) -> T {
        let value = self.get(slot);
        self.0.remove(&slot);
        value
    }
}
