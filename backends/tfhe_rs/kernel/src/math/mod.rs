//! Arithmetic on slices, which knows nothing of keys or ciphertexts.

pub(crate) mod decomposition;
pub(crate) mod fourier;
pub(crate) mod memory;
pub(crate) mod polynomial;
pub(crate) mod torus;
pub(crate) mod vector;
