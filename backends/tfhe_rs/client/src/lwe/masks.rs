//! Expands a public seed into the masks of ciphertexts. The stream is part of the file formats.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use aes::{Aes128, Block};
use bytemuck::Pod;

/// AES-128 in counter mode. It is the stream of tfhe's generator, which hands out
/// one byte at a time and so would take most of the time that a key needs.
pub struct Masks {
    cipher: Aes128,
    counter: u128,
}

impl Masks {
    /// The start of the stream.
    pub fn new(seed: u128) -> Self {
        Self {
            cipher: Aes128::new(&seed.to_le_bytes().into()),
            counter: 0,
        }
    }

    /// Draws the next words.
    ///
    /// # Panics
    /// Unless `words` make a whole number of 16-byte blocks.
    pub fn fill<T: Pod>(&mut self, words: &mut [T]) {
        const { assert!(cfg!(target_endian = "little")) };
        let (blocks, rest) = Block::slice_as_chunks_mut(bytemuck::cast_slice_mut(words));
        assert!(rest.is_empty(), "a mask ends within a block");
        for block in &mut *blocks {
            *block = self.counter.to_le_bytes().into();
            self.counter += 1;
        }
        self.cipher.encrypt_blocks(blocks);
    }
}

#[cfg(test)]
mod tests {
    use tfhe::core_crypto::commons::math::random::Seed;

    use super::*;
    use crate::lwe::entropy::Generator;

    #[test]
    fn the_stream_is_tfhes_however_it_is_cut() {
        let seed = 0x0123_4567_89ab_cdef_0011_2233_4455_6677;
        let (mut ours, mut theirs) = (vec![0u64; 1000], vec![0; 1000]);
        Generator::new(Seed(seed)).fill_slice_with_random_uniform(&mut theirs);
        let mut masks = Masks::new(seed);
        ours.chunks_mut(38).for_each(|words| masks.fill(words));
        assert_eq!(ours, theirs);
    }
}
