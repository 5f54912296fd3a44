//! The vectors of AVX2 and AVX-512.
//!
//! Both types are private, and reach a [`Job`] only through the two functions
//! that require their instructions. That is what makes every intrinsic safe.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};

use super::{Job, Vector};

pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

pub(super) fn has_avx512() -> bool {
    has_avx2() && is_x86_feature_detected!("avx512f")
}

#[target_feature(enable = "avx2,fma")]
pub(super) fn run_on_avx2(job: impl Job) {
    align_stack::<Avx2>();
    job.run::<Avx2, 4>();
}

#[target_feature(enable = "avx2,fma,avx512f")]
pub(super) fn run_on_avx512(job: impl Job) {
    align_stack::<Avx512>();
    job.run::<Avx512, 8>();
}

/// Without a vector in its frame, LLVM spills registers across cache lines.
#[inline(always)]
fn align_stack<V>() {
    black_box(&MaybeUninit::<V>::uninit());
}

const TO_NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;

/// Methods that are one intrinsic each.
macro_rules! intrinsics {
    ($($method:ident($($argument:ident),*) = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $argument: Self)*) -> Self {
            // SAFETY: the processor has the instructions of this type.
            cast(unsafe { $intrinsic(cast(self) $(, cast($argument))*) })
        }
    )*};
}

macro_rules! shifts {
    ($($method:ident = $intrinsic:ident;)*) => {$(
        #[inline(always)]
        fn $method(self, bits: u32) -> Self {
            // SAFETY: the processor has the instructions of this type.
            cast(unsafe { $intrinsic(cast(self), _mm_cvtsi32_si128(bits as i32)) })
        }
    )*};
}

macro_rules! vector_type {
    ($name:ident($register:ty), $add:ident, $sub:ident, $mul:ident) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        struct $name($register);

        // SAFETY: any bits are a valid register.
        unsafe impl Zeroable for $name {}
        // SAFETY: any bits are a valid register.
        unsafe impl Pod for $name {}

        impl Add for $name {
            type Output = Self;
            intrinsics! { add(other) = $add; }
        }

        impl Sub for $name {
            type Output = Self;
            intrinsics! { sub(other) = $sub; }
        }

        impl Mul for $name {
            type Output = Self;
            intrinsics! { mul(other) = $mul; }
        }
    };
}

vector_type!(Avx2(__m256d), _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd);
vector_type!(Avx512(__m512d), _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd);

impl Avx2 {
    intrinsics! {
        even_lanes(other) = _mm256_unpacklo_pd;
        odd_lanes(other) = _mm256_unpackhi_pd;
        low_halves(other) = _mm256_permute2f128_pd::<0x20>;
        high_halves(other) = _mm256_permute2f128_pd::<0x31>;
    }
}

impl Vector<4> for Avx2 {
    intrinsics! {
        mul_add(factor, term) = _mm256_fmadd_pd;
        mul_sub(factor, term) = _mm256_fmsub_pd;
        neg_mul_add(factor, term) = _mm256_fnmadd_pd;
        round() = _mm256_round_pd::<TO_NEAREST>;
        wrapping_add(other) = _mm256_add_epi64;
        xor(other) = _mm256_xor_si256;
    }

    shifts! {
        shift_left = _mm256_sll_epi64;
        shift_right = _mm256_srl_epi64;
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let (even, odd) = (self.even_lanes(other), self.odd_lanes(other));
        [even.low_halves(odd), even.high_halves(odd)]
    }

    /// Half the shuffles of the general way.
    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let (even_ab, odd_ab) = (a.even_lanes(b), a.odd_lanes(b));
        let (even_cd, odd_cd) = (c.even_lanes(d), c.odd_lanes(d));
        [
            even_ab.low_halves(even_cd),
            odd_ab.low_halves(odd_cd),
            even_ab.high_halves(even_cd),
            odd_ab.high_halves(odd_cd),
        ]
    }
}

impl Avx512 {
    intrinsics! {
        pick(lanes, other) = _mm512_permutex2var_pd;
        even_lanes(other) = _mm512_unpacklo_pd;
        odd_lanes(other) = _mm512_unpackhi_pd;
        even_quarters(other) = _mm512_shuffle_f64x2::<0b10_00_10_00>;
        odd_quarters(other) = _mm512_shuffle_f64x2::<0b11_01_11_01>;
    }
}

impl Vector<8> for Avx512 {
    intrinsics! {
        mul_add(factor, term) = _mm512_fmadd_pd;
        mul_sub(factor, term) = _mm512_fmsub_pd;
        neg_mul_add(factor, term) = _mm512_fnmadd_pd;
        round() = _mm512_roundscale_pd::<TO_NEAREST>;
        wrapping_add(other) = _mm512_add_epi64;
        xor(other) = _mm512_xor_si512;
    }

    shifts! {
        shift_left = _mm512_sll_epi64;
        shift_right = _mm512_srl_epi64;
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let low = Self::from_bits([0, 8, 1, 9, 2, 10, 3, 11]);
        let high = Self::from_bits([4, 12, 5, 13, 6, 14, 7, 15]);
        [self.pick(low, other), self.pick(high, other)]
    }

    /// Unlike `pick`, these shuffles need no register for their lanes, and spoil none.
    #[inline(always)]
    fn transpose(mut rows: [Self; 8]) -> [Self; 8] {
        for round in 0..3 {
            let before = rows;
            for pair in 0..4 {
                let (a, b) = (before[2 * pair], before[2 * pair + 1]);
                (rows[pair], rows[4 + pair]) = match round {
                    0 => (a.even_lanes(b), a.odd_lanes(b)),
                    _ => (a.even_quarters(b), a.odd_quarters(b)),
                };
            }
        }
        rows
    }
}
