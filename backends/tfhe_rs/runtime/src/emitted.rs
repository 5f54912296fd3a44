//! Everything that a crate from `scytale-translate --emit-tfhe-rust` imports.
//!
//! | In the IR | In Rust |
//! |---|---|
//! | `iN`, `index` | [`Int`] |
//! | `!cggi.word`, `!cggi.digit`, `!cggi.selector` | [`Word`], [`Digit`], [`Selector`] |
//! | `!bulk.addends`, `!bulk.wide` | [`Addends`], [`Wide`] |
//! | a public array argument | `&impl Public<[u8; 4]>`, and `rt.public_array(name)?` |
//! | `tensor` | `Array<Int>`, `Array<Word>` |
//! | `arith.constant` | `Int::new(8, 255)`, `Int::from_le_bytes(200, &[..])`, `constant_array!(8, &[..])` |
//! | `arith.addi` and its kin | `a.addi(&b)`, `a.cmpi(Predicate::Slt, &b)`, `a.extui(16)` |
//! | `arith.select` | `c.select(&a, &b)`, for any type |
//! | `tensor.from_elements`, `splat` | `Array::from_elements(&[&a, &b])`, `Array::splat(&a, 8)` |
//! | `tensor.extract`, `insert` | `rt.extract(&t, &i)`, `rt.insert(&a, &t, &i)` |
//! | `scf.for` | `for i in rt.range(&lower, &upper, &step)` |
//! | `scf.if`, `scf.while` | `if rt.holds(&c)`, in a `loop` for the latter |
//! | `cf.assert` | `rt.assert(&c, &CHECK)` |
//! | `cggi.network` with public amounts | `rt.network_by(&NETWORK, &[&s], &[&d], &[&amount])` |
//! | a `cggi` or `bulk` op | the method of [`Run`] with its name |
//!
//! Operands go by reference, and a clone is cheap for every type, so the
//! emitter needs no liveness analysis within a part of a function.

/// A dense constant, as [`Array::from_le_bytes`] takes it. It is made once, however often
/// its function runs.
#[doc(hidden)]
#[macro_export]
macro_rules! constant_array {
    ($width:expr, $bytes:expr) => {{
        static ARRAY: ::std::sync::LazyLock<$crate::Array<$crate::Int>> =
            ::std::sync::LazyLock::new(|| $crate::Array::from_le_bytes($width, $bytes));
        ARRAY.clone()
    }};
}

pub use crate::digit::{binary, folded};
pub use crate::executor::{Addends, Digit, Evaluator, Frame, Run, Selector, ValueBase, Wide, Word};
pub use crate::lookup::{Lookup, Store, axis};
pub use crate::network::{
    Network, Table, cmux, combine, embed, output, polynomial, rotate, rotate_by, rotate_if,
    rotate_if_by,
};
pub use crate::wide_sum::{Terms, WideSum, listed, strided};
pub use crate::{Array, Check, CheckKind, Encrypted, Int, Predicate, Result, Signed, Unsigned};
pub use crate::{Prepared, Public};
#[doc(inline)]
pub use constant_array;
