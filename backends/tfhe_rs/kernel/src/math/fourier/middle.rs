//! The passes between the head and the tail, in place. All lanes of a vector
//! belong to one factor, and so share their roots.

use std::iter::zip;

use bytemuck::Zeroable;

use super::plan::Pass;
use super::{Complex, Plan};
use crate::math::memory::Prefetcher;
use crate::math::vector::Vector;

#[inline(always)]
pub(crate) fn forward<V: Vector<L>, const L: usize>(
    plan: &Plan,
    spectrum: &mut [Complex<V, L>],
    prefetcher: &mut Prefetcher,
) {
    for pass in &plan.middle {
        run::<V, L, true>(pass, spectrum, prefetcher);
    }
}

#[inline(always)]
pub(crate) fn backward<V: Vector<L>, const L: usize>(
    plan: &Plan,
    spectrum: &mut [Complex<V, L>],
    prefetcher: &mut Prefetcher,
) {
    for pass in plan.middle.iter().rev() {
        run::<V, L, false>(pass, spectrum, prefetcher);
    }
}

/// How often either direction steps its prefetcher.
pub(crate) fn steps(plan: &Plan) -> usize {
    plan.middle.len() * plan.size / (8 * plan.instructions.lanes())
}

#[inline(always)]
fn run<V: Vector<L>, const L: usize, const FORWARD: bool>(
    pass: &Pass,
    spectrum: &mut [Complex<V, L>],
    prefetcher: &mut Prefetcher,
) {
    match pass.radix {
        2 => butterflies::<V, L, FORWARD, 2>(pass, spectrum, prefetcher),
        4 => butterflies::<V, L, FORWARD, 4>(pass, spectrum, prefetcher),
        _ => butterflies::<V, L, FORWARD, 8>(pass, spectrum, prefetcher),
    }
}

#[inline(always)]
#[allow(unsafe_code)]
fn butterflies<V: Vector<L>, const L: usize, const FORWARD: bool, const R: usize>(
    pass: &Pass,
    spectrum: &mut [Complex<V, L>],
    prefetcher: &mut Prefetcher,
) {
    let stride = pass.stride;
    let mut rest = spectrum;
    for scalars in pass.powers.chunks_exact(R - 1) {
        let factor;
        (factor, rest) = rest.split_at_mut(R * stride);
        let mut powers = [Complex::zeroed(); R];
        for (power, &scalar) in zip(&mut powers, scalars) {
            *power = Complex::splat(scalar);
        }
        for first in 0..stride {
            let mut points = [Complex::zeroed(); R];
            for (index, point) in points.iter_mut().enumerate() {
                // SAFETY: `index` < R and `first` < `stride`.
                *point = unsafe { *factor.get_unchecked(index * stride + first) };
            }
            points = match FORWARD {
                true => Complex::evaluate(points, &powers),
                false => Complex::interpolate(points, &powers),
            };
            for (index, &point) in points.iter().enumerate() {
                // SAFETY: as above.
                unsafe { *factor.get_unchecked_mut(index * stride + first) = point };
            }
            for _ in 0..R / 4 {
                prefetcher.step();
            }
        }
    }
}
