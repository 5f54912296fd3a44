//! Flat arrays with value semantics.

use rpds::VectorSync;

use crate::executor::Word;
use crate::{Int, PublicArray};

/// A one-dimensional tensor. A clone is free, and a changed copy shares nearly all
/// with the original, so nobody needs to know which use of an array is the last.
#[derive(Clone)]
pub struct Array<T: ArrayElement>(pub(crate) T::Storage);

/// [`Int`] or [`Word`], with the way that an array holds it.
pub trait ArrayElement: Clone + Default {
    /// The elements.
    type Storage: Clone;

    /// Holds these elements.
    fn store(elements: Vec<Self>) -> Self::Storage;

    /// Holds so many copies of this one.
    fn repeat(&self, length: usize) -> Self::Storage {
        Self::store(vec![self.clone(); length])
    }

    /// The number of elements.
    fn count(storage: &Self::Storage) -> usize;

    /// `None` past the end.
    fn read(storage: &Self::Storage, position: usize) -> Option<Self>;

    /// Puts this element at `position`, and returns whether there is one.
    fn write(&self, storage: &mut Self::Storage, position: usize) -> bool;
}

impl ArrayElement for Int {
    type Storage = PublicArray;

    fn store(elements: Vec<Self>) -> PublicArray {
        PublicArray::from_ints(elements.first().map_or(1, Int::width), &elements)
    }

    fn repeat(&self, length: usize) -> PublicArray {
        PublicArray::splat(self, length)
    }

    fn count(storage: &PublicArray) -> usize {
        storage.len()
    }

    fn read(storage: &PublicArray, position: usize) -> Option<Self> {
        storage.get(position)
    }

    fn write(&self, storage: &mut PublicArray, position: usize) -> bool {
        storage.set(position, self).is_ok()
    }
}

impl ArrayElement for Word {
    type Storage = VectorSync<Self>;

    fn store(elements: Vec<Self>) -> Self::Storage {
        elements.into_iter().collect()
    }

    fn count(storage: &Self::Storage) -> usize {
        storage.len()
    }

    fn read(storage: &Self::Storage, position: usize) -> Option<Self> {
        storage.get(position).cloned()
    }

    fn write(&self, storage: &mut Self::Storage, position: usize) -> bool {
        storage.set_mut(position, self.clone())
    }
}

impl<T: ArrayElement> Array<T> {
    /// `tensor.from_elements`.
    pub fn from_elements(elements: &[&T]) -> Self {
        elements.iter().copied().cloned().collect()
    }

    /// `tensor.splat`.
    pub fn splat(element: &T, length: usize) -> Self {
        Self(element.repeat(length))
    }

    pub(crate) fn len(&self) -> usize {
        T::count(&self.0)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = T> {
        (0..).map_while(|position| T::read(&self.0, position))
    }

    pub(crate) fn get(&self, index: &Int) -> Option<T> {
        T::read(&self.0, index.unsigned().try_into().ok()?)
    }

    /// Returns whether the index is in range. It copies only what a clone still shares.
    pub(crate) fn set(&mut self, index: &Int, element: &T) -> bool {
        (index.unsigned().try_into()).is_ok_and(|position| element.write(&mut self.0, position))
    }
}

impl Array<Int> {
    /// A dense constant, with ⌈`width`/8⌉ little-endian bytes an element.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        Self(PublicArray::from_le_bytes(width, bytes))
    }
}

impl<T: ArrayElement> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(T::store(elements.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_is_read_from_its_bytes_and_can_be_changed() {
        let constant = Array::from_le_bytes(12, &[1, 0, 2, 1, 3, 2]);
        let index = |position| Int::new(8, position);
        assert_eq!(constant.get(&index(2)), Some(Int::new(12, 0x203)));
        assert_eq!(constant.get(&index(3)), None);
        assert_eq!(constant.get(&Int::new(64, u64::MAX)), None);
        let mut changed = constant.clone();
        assert!(changed.set(&index(0), &Int::new(12, 7)));
        let values = |array: &Array<Int>| Vec::from_iter(array.iter().map(|int| int.low_signed()));
        assert_eq!(values(&changed), [7, 0x102, 0x203]);
        assert_eq!(values(&constant), [1, 0x102, 0x203]);
    }
}
