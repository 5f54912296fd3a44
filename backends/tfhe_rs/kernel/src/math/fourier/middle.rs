//! The passes between the head and the tail, in place. All lanes of a vector
//! belong to one factor, and so share their roots.

use bytemuck::Zeroable;

use super::plan::Pass;
use super::tail::Tile;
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
    plan.middle
        .iter()
        .map(|pass| plan.tile_steps() / pass.radix)
        .sum()
}

#[inline(always)]
fn run<V: Vector<L>, const L: usize, const FORWARD: bool>(
    pass: &Pass,
    spectrum: &mut [Complex<V, L>],
    prefetcher: &mut Prefetcher,
) {
    match pass.radix {
        2 => butterflies::<V, L, FORWARD, 2>(pass, spectrum.as_chunks_mut().0, prefetcher),
        _ => butterflies::<V, L, FORWARD, 4>(pass, spectrum.as_chunks_mut().0, prefetcher),
    }
}

#[inline(always)]
#[allow(unsafe_code)]
fn butterflies<V: Vector<L>, const L: usize, const FORWARD: bool, const R: usize>(
    pass: &Pass,
    mut tiles: &mut [Tile<V, L>],
    prefetcher: &mut Prefetcher,
) {
    let stride = pass.stride;
    for powers in pass.powers.chunks_exact(R - 1) {
        let factor;
        (factor, tiles) = tiles.split_at_mut(R * stride);
        let powers = Complex::splat_all(powers);
        for first in 0..stride {
            for vector in 0..L {
                let mut points = [Complex::zeroed(); R];
                for (index, point) in points.iter_mut().enumerate() {
                    // SAFETY: `index` < R and `first` < `stride`.
                    *point = unsafe { factor.get_unchecked(index * stride + first)[vector] };
                }
                points = match FORWARD {
                    true => Complex::evaluate(points, powers),
                    false => Complex::interpolate(points, powers),
                };
                for (index, &point) in points.iter().enumerate() {
                    // SAFETY: as above.
                    unsafe { factor.get_unchecked_mut(index * stride + first)[vector] = point };
                }
            }
            prefetcher.keep_up_with(L * L);
        }
    }
}
