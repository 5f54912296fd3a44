//! The steps that the [`Evaluator`](crate::Evaluator) is made of.
//!
//! A circuit bootstrap runs `keyswitch`, `modulus_switch` and `blind_rotation`
//! once a digit, and then `conversion` (`bit_extraction`, `trace` and
//! `scheme_switch`) on its wanted bits. An expansion of fresh bits is only a conversion.

pub(crate) mod bit_extraction;
pub(crate) mod blind_rotation;
pub(crate) mod cmux;
pub(crate) mod conversion;
pub(crate) mod gadget_product;
pub(crate) mod keyswitch;
pub(crate) mod modulus_switch;
pub(crate) mod packing;
pub(crate) mod scheme_switch;
pub(crate) mod trace;
pub(crate) mod vertical_packing;
pub(crate) mod wide;

#[cfg(test)]
mod reference_tests;
