//! What JavaScript calls, and the one function that it supplies.

// Naming an export and calling an import are unsafe.
#![allow(unsafe_code)]

use std::cell::RefCell;

use scytale_client::FileBytes;

thread_local! {
    /// The name and the operands of an operation, and after it the reply. They may be a secret
    /// key, and are wiped when dropped.
    static BUFFERS: RefCell<Vec<FileBytes>> = const { RefCell::new(Vec::new()) };
}

/// Adds a buffer for the caller to fill.
#[unsafe(no_mangle)]
extern "C" fn push(length: usize) -> *mut u8 {
    let mut buffer = FileBytes::new(vec![0; length]);
    let start = buffer.as_mut_ptr();
    BUFFERS.with_borrow_mut(|buffers| buffers.push(buffer));
    start
}

/// Replaces the buffers with the reply. Returns false if that describes an error.
#[unsafe(no_mangle)]
extern "C" fn perform() -> bool {
    let buffers = BUFFERS.take();
    let outcome = crate::perform(&buffers.iter().map(|each| &each[..]).collect::<Vec<_>>());
    let succeeded = outcome.is_ok();
    BUFFERS.set(vec![
        outcome.unwrap_or_else(|error| error.into_bytes().into()),
    ]);
    succeeded
}

#[unsafe(no_mangle)]
extern "C" fn reply() -> *const u8 {
    BUFFERS.with_borrow(|buffers| buffers[0].as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn reply_length() -> usize {
    BUFFERS.with_borrow(|buffers| buffers[0].len())
}

#[unsafe(no_mangle)]
extern "C" fn clear() {
    BUFFERS.take();
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The platform's `crypto.getRandomValues`. It throws if it fails.
    fn fill_random(start: *mut u8, length: usize);
}

#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    start: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    // SAFETY: getrandom passes a range that may be written.
    unsafe { fill_random(start, length) };
    Ok(())
}

fn fill_for_tfhe(bytes: &mut [u8]) -> Result<(), tfhe_getrandom::Error> {
    getrandom::fill(bytes).map_err(|_| tfhe_getrandom::Error::UNEXPECTED)
}

tfhe_getrandom::register_custom_getrandom!(fill_for_tfhe);
