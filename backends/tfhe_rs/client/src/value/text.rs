//! The layout of text and bytes: the bytes, zeros up to the capacity, and then the length.

/// How many bytes the length takes. The lowest comes first.
pub(crate) fn length_bytes(capacity: usize) -> usize {
    (usize::BITS - capacity.leading_zeros()).div_ceil(8) as usize
}

/// `bytes` must be within the capacity.
pub(crate) fn pack_bytes(bytes: &[u8], capacity: usize) -> Vec<u8> {
    let mut packed = bytes.to_vec();
    packed.resize(capacity, 0);
    packed.extend(&bytes.len().to_le_bytes()[..length_bytes(capacity)]);
    packed
}

/// The inverse of [`pack_bytes`]. The error says what is wrong with the value.
pub(crate) fn unpack_bytes(mut packed: Vec<u8>, capacity: usize) -> Result<Vec<u8>, String> {
    let length = packed[capacity..].iter().rev();
    let length = length.fold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > capacity {
        return Err(format!("has a length of {length}, but room for {capacity}"));
    }
    packed.truncate(length);
    Ok(packed)
}
