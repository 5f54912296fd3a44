//! Arrays of clear integers, as plain bytes.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Error, Int, Result, check_size, ensure};

/// The most bytes in a public array.
pub const MAX_PUBLIC_BYTES: usize = 1 << 30;

/// A write copies a block. Larger ones save pointers, and so suit larger arrays.
const BLOCK_BYTES: (usize, usize) = (256, 4096);
/// The log2 of the number of branches in each node above the blocks.
const BRANCH_BITS: usize = 4;

/// A flat array of clear integers, each in ⌈width/8⌉ little-endian bytes.
///
/// A clone is free, and never sees a later write. The elements lie in a tree of blocks,
/// so a write copies only the blocks that it touches, and the paths to them.
#[derive(Clone)]
pub struct PublicArray {
    width: u32,
    length: usize,
    /// The log2 of the number of elements in a block.
    block_bits: u32,
    blocks: Blocks,
}

/// Some blocks of an array, by their first elements, for another process.
#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt(u32, usize, Vec<(usize, ByteBuf)>);

/// Checks a public array against the limits of a program.
pub fn check_public_size(width: u32, length: usize) -> Result<(), String> {
    check_size(width, 1)?;
    ensure!(
        length <= MAX_PUBLIC_BYTES / element_bytes(width),
        "a public array of {length} x i{width} is past the limit of {MAX_PUBLIC_BYTES} bytes"
    );
    Ok(())
}

pub(crate) fn only_arguments_are_arrays() -> Error {
    Error::Argument("a file holds a public array element by element".into())
}

fn element_bytes(width: u32) -> usize {
    width.div_ceil(8).max(1) as usize
}

impl PublicArray {
    /// So many copies of one integer. They take little memory until they are changed.
    pub fn splat(element: &Int, length: usize) -> Self {
        let (width, size) = (element.width(), element_bytes(element.width()));
        let block_bytes = (size * length).isqrt().clamp(BLOCK_BYTES.0, BLOCK_BYTES.1);
        let block_length = (block_bytes / size).min(length).next_power_of_two();
        let block = Arc::<[u8]>::from(to_bytes(element, size).repeat(block_length));
        Self {
            width,
            length,
            block_bits: block_length.ilog2(),
            blocks: Blocks::repeat(block, length.div_ceil(block_length)),
        }
    }

    /// The elements in `bytes`. Bits above `width`, and a last part of an element, are ignored.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        let length = bytes.len() / element_bytes(width);
        let mut array = Self::splat(&Int::new(width, 0), length);
        array.overwrite(0, &bytes[..length * element_bytes(width)]);
        array
    }

    /// The low `width` bits of each integer.
    pub fn from_ints<'a>(width: u32, elements: impl IntoIterator<Item = &'a Int>) -> Self {
        let bytes = (elements.into_iter()).flat_map(|int| to_bytes(int, element_bytes(width)));
        Self::from_le_bytes(width, &bytes.collect::<Vec<_>>())
    }

    /// The number of bits in each element.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no element.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// One element.
    pub fn get(&self, index: usize) -> Option<Int> {
        Some(Int::from_le_bytes(self.width, self.element(index)?))
    }

    /// Each element in turn.
    pub fn iter(&self) -> impl Iterator<Item = Int> {
        (0..).map_while(|index| self.get(index))
    }

    /// The bytes of one element.
    #[inline]
    pub fn element(&self, index: usize) -> Option<&[u8]> {
        (index < self.length).then(|| self.leading_bytes(index..index + 1))
    }

    /// The bytes of these elements, in pieces of whole elements.
    ///
    /// # Panics
    /// If the range passes the end.
    #[inline]
    pub fn bytes(&self, mut range: Range<usize>) -> impl Iterator<Item = &[u8]> {
        assert!(range.end <= self.length, "a range passes an array's end");
        std::iter::from_fn(move || {
            let piece = (!range.is_empty()).then(|| self.leading_bytes(range.clone()))?;
            range.start = self.end_of_block(range.start);
            Some(piece)
        })
    }

    /// Replaces one element with the low bits of `element`.
    pub fn set(&mut self, index: usize, element: &Int) -> Result<()> {
        self.write(index, &to_bytes(element, element_bytes(self.width)))
    }

    /// Replaces the elements from `start` on with those in `bytes`.
    pub fn write(&mut self, start: usize, bytes: &[u8]) -> Result<()> {
        let (size, found, length) = (element_bytes(self.width), bytes.len(), self.length);
        if !found.is_multiple_of(size) || start.saturating_add(found / size) > length {
            return Err(Error::Argument(format!(
                "{found} bytes from element {start} on do not fit an array of {length} x i{}",
                self.width
            )));
        }
        self.overwrite(start, bytes);
        Ok(())
    }

    /// The blocks that hold any of these ranges.
    pub fn excerpt(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> Excerpt {
        let mut is_wanted = vec![false; self.length.div_ceil(1 << self.block_bits)];
        for Range { start, end } in ranges {
            is_wanted[start >> self.block_bits..end.div_ceil(1 << self.block_bits)].fill(true);
        }
        let wanted = (0..is_wanted.len()).filter(|&number| is_wanted[number]);
        let blocks = wanted.map(|number| {
            let bytes = self.leading_bytes(number << self.block_bits..self.length);
            (number << self.block_bits, bytes.to_vec().into())
        });
        Excerpt(self.width, self.length, blocks.collect())
    }

    /// The array that an excerpt was taken from, with zeros for what it left out.
    pub fn from_excerpt(Excerpt(width, length, blocks): Excerpt) -> Result<Self> {
        check_public_size(width, length).map_err(Error::Argument)?;
        let mut array = Self::splat(&Int::new(width, 0), length);
        for (start, bytes) in blocks {
            array.write(start, &bytes)?;
        }
        Ok(array)
    }

    /// Tells it from every array with other elements that exists at the same time.
    pub fn address(&self) -> usize {
        match &self.blocks {
            Blocks::One(block) => Arc::as_ptr(block).addr(),
            Blocks::Many(_, branches) => Arc::as_ptr(branches).addr(),
        }
    }

    #[inline]
    fn end_of_block(&self, index: usize) -> usize {
        ((index >> self.block_bits) + 1) << self.block_bits
    }

    /// The part of the range that lies in its first block.
    #[inline]
    fn leading_bytes(&self, Range { start, end }: Range<usize>) -> &[u8] {
        let size = element_bytes(self.width);
        let count = end.min(self.end_of_block(start)) - start;
        let within = start & ((1 << self.block_bits) - 1);
        &self.blocks.get(start >> self.block_bits)[within * size..][..count * size]
    }

    fn overwrite(&mut self, mut start: usize, mut bytes: &[u8]) {
        let size = element_bytes(self.width);
        let top_mask = (0xffu16 >> (8 * size as u32 - self.width)) as u8;
        while !bytes.is_empty() {
            let within = start & ((1 << self.block_bits) - 1);
            let end = self.end_of_block(start);
            let (here, rest) = bytes.split_at(bytes.len().min((end - start) * size));
            let block = self.blocks.get_mut(start >> self.block_bits);
            let target = &mut block[within * size..][..here.len()];
            target.copy_from_slice(here);
            if top_mask != u8::MAX {
                (target.chunks_exact_mut(size)).for_each(|element| element[size - 1] &= top_mask);
            }
            (start, bytes) = (end, rest);
        }
    }
}

/// A list of blocks as a radix tree, whose clones share all that they have not changed.
#[derive(Clone)]
enum Blocks {
    One(Arc<[u8]>),
    /// The log2 of the number of blocks in each branch, and the branches.
    Many(u32, Arc<[Blocks]>),
}

impl Blocks {
    /// At least `count` copies.
    fn repeat(block: Arc<[u8]>, count: usize) -> Self {
        let levels = (0..count.next_power_of_two().ilog2()).step_by(BRANCH_BITS);
        levels.fold(Self::One(block), |branch, bits| {
            Self::Many(
                bits,
                vec![branch; count.div_ceil(1 << bits).min(1 << BRANCH_BITS)].into(),
            )
        })
    }

    #[inline]
    fn get(&self, number: usize) -> &[u8] {
        let mut node = self;
        loop {
            match node {
                Self::One(block) => return block,
                Self::Many(bits, branches) => {
                    node = &branches[(number >> bits) % (1 << BRANCH_BITS)]
                }
            }
        }
    }

    fn get_mut(&mut self, number: usize) -> &mut [u8] {
        match self {
            Self::One(block) => Arc::make_mut(block),
            Self::Many(bits, branches) => {
                Arc::make_mut(branches)[(number >> *bits) % (1 << BRANCH_BITS)].get_mut(number)
            }
        }
    }
}

fn to_bytes(int: &Int, size: usize) -> Vec<u8> {
    let mut bytes = int.unsigned().to_bytes_le();
    bytes.resize(size, 0);
    bytes
}

impl fmt::Debug for PublicArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicArray({} x i{})", self.length, self.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(array: &PublicArray) -> Vec<u64> {
        Vec::from_iter(array.iter().map(|int| int.unsigned().try_into().unwrap()))
    }

    fn counting(length: u16) -> PublicArray {
        PublicArray::from_le_bytes(12, &Vec::from_iter((0..length).flat_map(u16::to_le_bytes)))
    }

    #[test]
    fn a_write_across_blocks_leaves_clones_and_shares_the_rest() {
        let old = counting(5000);
        let mut new = old.clone();
        new.write(200, &[0xff; 800]).unwrap();
        let written = |at: u64| {
            if (200..600).contains(&at) {
                0xfff
            } else {
                at % 4096
            }
        };
        assert!(
            values(&old)
                .into_iter()
                .eq((0..5000u64).map(|at| at % 4096))
        );
        assert!(values(&new).into_iter().eq((0..5000).map(written)));
        let is_copied =
            |&number: &usize| !std::ptr::eq(old.blocks.get(number), new.blocks.get(number));
        assert_eq!((0..40).filter(is_copied).count(), 4);
        assert!(new.write(4999, &[0; 4]).is_err() && new.write(0, &[0; 3]).is_err());
        assert_eq!(new.bytes(100..700).flatten().count(), 1200);
    }

    #[test]
    fn an_excerpt_has_its_ranges_and_little_more() {
        let excerpt = counting(4000).excerpt([10..20, 3990..4000]);
        assert_eq!(excerpt.2.len(), 2);
        let found = values(&PublicArray::from_excerpt(excerpt).unwrap());
        assert_eq!([found[19], found[2000], found[3999]], [19, 0, 3999]);
    }

    #[test]
    fn an_empty_array_has_no_element() {
        let mut empty = PublicArray::from_ints(8, []);
        assert!(empty.get(0).is_none() && empty.set(0, &Int::new(8, 1)).is_err());
    }
}
