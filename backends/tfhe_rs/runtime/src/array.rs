//! Flat arrays with value semantics.

use rpds::VectorSync;

use crate::Int;

/// A one-dimensional tensor. A clone is free, and a changed copy shares all but
/// one path of a tree with the original, so nobody needs to know which use of
/// an array is the last.
#[derive(Clone, Debug)]
pub struct Array<T>(VectorSync<T>);

impl<T: Clone> Array<T> {
    /// `tensor.from_elements`.
    pub fn from_elements(elements: &[&T]) -> Self {
        elements.iter().copied().cloned().collect()
    }

    /// `tensor.splat`.
    pub fn splat(element: &T, length: usize) -> Self {
        std::iter::repeat_n(element, length).cloned().collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub(crate) fn get(&self, index: &Int) -> Option<&T> {
        self.0.get(index.unsigned().try_into().ok()?)
    }

    pub(crate) fn with(&self, index: &Int, element: T) -> Option<Self> {
        self.0
            .set(index.unsigned().try_into().ok()?, element)
            .map(Self)
    }
}

impl Array<Int> {
    /// A dense constant, with ⌈`width`/8⌉ little-endian bytes an element.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        let elements = bytes.chunks(width.div_ceil(8) as usize);
        elements
            .map(|element| Int::from_le_bytes(width, element))
            .collect()
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(elements.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn an_insert_leaves_the_original_and_copies_no_element() {
        let old = Rc::new("old");
        let before = Array::splat(&old, 5000);
        let index = Int::new(64, 4321);
        let after = before.with(&index, Rc::new("new")).unwrap();
        assert_eq!(**before.get(&index).unwrap(), "old");
        assert_eq!(**after.get(&index).unwrap(), "new");
        assert_eq!(Rc::strong_count(&old), 1 + 5000);
    }
}
