//! The encrypted status that travels with results.

use std::sync::Arc;

use crate::ensure;
use crate::{Check, Ciphertext, Error, Int, Result};

/// The widest status.
const MAX_WIDTH: u32 = 32;

/// Which secret check failed first, in a call or in those that its arguments came from.
#[derive(Clone)]
pub struct Status {
    /// 0 if all is well, and k for the k-th of `checks`, from 1. It has no status itself.
    pub code: Ciphertext,
    /// What `code` counts in.
    pub checks: Arc<[Check]>,
    /// How many CMUXes a digit of its parameter set can pass and still be bootstrapped.
    /// The compiler works it out, and it travels here so that any program can merge statuses.
    pub longest_path: u32,
}

impl Status {
    /// The failure that a decrypted `code` stands for, if any.
    pub fn verdict(&self, code: &Int) -> Result<()> {
        let code = usize::try_from(code.unsigned()).unwrap_or(usize::MAX);
        match code.checked_sub(1).map(|index| self.checks.get(index)) {
            None => Ok(()),
            Some(Some(check)) => Err(check.clone().into()),
            Some(None) => Err(Error::Argument(format!(
                "the status is {code}, but there are only {} checks",
                self.checks.len()
            ))),
        }
    }
}

/// The fewest bits for the status of so many checks.
pub fn status_width(checks: usize) -> u32 {
    usize::BITS - checks.leading_zeros()
}

/// Checks that a status of this width can stand for so many checks.
pub fn check_status(width: u32, checks: usize) -> Result<(), String> {
    ensure!(
        checks > 0 && (status_width(checks)..=MAX_WIDTH).contains(&width),
        "a status of {width} bits cannot stand for {checks} checks"
    );
    Ok(())
}
