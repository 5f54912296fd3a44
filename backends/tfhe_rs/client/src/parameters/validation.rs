//! Whether the kernel can run a parameter set.

use std::ops::RangeInclusive;

use super::file::{KIND, ParameterFile, VERSION};

/// Why a parameter set was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ParameterError {
    /// The text is not JSON, or a key is missing, unknown or of the wrong type.
    #[error("malformed parameter set: {0}")]
    Malformed(#[from] serde_json::Error),
    /// A value is outside what the kernel supports.
    #[error("invalid parameter set: {key} is {value}, but must be {requirement}")]
    Invalid {
        /// The key, as the file spells it.
        key: String,
        /// Its value.
        value: String,
        /// What would have been accepted.
        requirement: String,
    },
    /// A noise width gives less than 128 bits of security.
    #[error(
        "insecure parameter set: {key} is {std_dev:e}, but 128-bit security in dimension \
         {dimension} needs at least {minimum:.4e}"
    )]
    Insecure {
        /// The key, as the file spells it.
        key: &'static str,
        /// Its value.
        std_dev: f64,
        /// The number of secret bits that this noise protects.
        dimension: usize,
        /// The smallest secure value.
        minimum: f64,
    },
}

pub(super) fn validate(file: &ParameterFile) -> Result<(), ParameterError> {
    require(
        file.kind == KIND,
        "kind",
        format!("{:?}", file.kind),
        format!("{KIND:?}"),
    )?;
    require(file.version == VERSION, "version", file.version, VERSION)?;
    let target = file.log2_failure_target;
    require(
        target.is_finite() && target < 0.0,
        "log2_failure_target",
        target,
        "negative",
    )?;
    check_dimensions(file)?;
    check_gadgets(file)?;
    check_noise("lwe_noise_std_dev", file.lwe_noise_std_dev)?;
    check_noise("glwe_noise_std_dev", file.glwe_noise_std_dev)
}

fn check_dimensions(file: &ParameterFile) -> Result<(), ParameterError> {
    let size = file.polynomial_size;
    require_within("digit_width", file.digit_width, 1..=8)?;
    require_within("lwe_dimension", file.lwe_dimension, 1..=4096)?;
    let block_size = file.lwe_block_size;
    require(
        matches!(block_size, 1 | 3),
        "lwe_block_size",
        block_size,
        "1 or 3",
    )?;
    require(
        file.lwe_dimension.is_multiple_of(block_size),
        "lwe_dimension",
        file.lwe_dimension,
        "a multiple of lwe_block_size",
    )?;
    require_within("glwe_dimension", file.glwe_dimension, 1..=8)?;
    require_within("polynomial_size", size, 256..=16384)?;
    require(
        size.is_power_of_two(),
        "polynomial_size",
        size,
        "a power of two",
    )?;
    require_within(
        "split_trace_steps",
        file.split_trace_steps,
        0..=size.ilog2(),
    )
}

fn check_gadgets(file: &ParameterFile) -> Result<(), ParameterError> {
    for (name, gadget) in file.gadgets() {
        require_within(&format!("{name}.levels"), gadget.levels, 1..=32)?;
        require_within(&format!("{name}.base_log"), gadget.base_log, 1..=32)?;
        // One bit must remain below the last level, to round by.
        let limit = if name == "keyswitch" {
            u32::BITS
        } else {
            u64::BITS
        };
        require_within(
            &format!("{name}.levels * {name}.base_log"),
            gadget.bits(),
            1..=limit - 1,
        )?;
    }
    // Each value of a digit owns this many coefficients of the test vector, and
    // every level of a selector needs one of them.
    let coefficients = file.polynomial_size >> (file.digit_width - 1);
    require_within("selector.levels", file.selector.levels, 1..=coefficients)
}

fn check_noise(key: &str, std_dev: f64) -> Result<(), ParameterError> {
    let holds = std_dev > 0.0 && std_dev < 1.0;
    require(holds, key, std_dev, "between 0 and 1")
}

fn require_within<T: PartialOrd + std::fmt::Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), ParameterError> {
    let requirement = format!("from {} to {}", range.start(), range.end());
    require(range.contains(&value), key, value, requirement)
}

fn require(
    holds: bool,
    key: &str,
    value: impl ToString,
    requirement: impl ToString,
) -> Result<(), ParameterError> {
    if holds {
        return Ok(());
    }
    Err(ParameterError::Invalid {
        key: key.to_owned(),
        value: value.to_string(),
        requirement: requirement.to_string(),
    })
}
