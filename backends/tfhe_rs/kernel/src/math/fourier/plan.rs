//! The passes of a transform, and their roots of unity.

use std::f64::consts::TAU;

use crate::math::memory::Buffer;
use crate::math::vector::InstructionSet;

/// How to transform polynomials of one size on one instruction set.
pub(crate) struct Plan {
    pub instructions: InstructionSet,
    pub size: usize,
    pub(super) middle: Vec<Pass>,
    /// For each tile, L − 1 complex vectors for either half of the tail.
    pub(super) tail_powers: Buffer<f64>,
}

/// One pass of the middle.
pub(super) struct Pass {
    pub radix: usize,
    /// How many vectors a factor has after the pass.
    pub stride: usize,
    /// For each factor before the pass, `radix` − 1 powers of its root.
    pub powers: Vec<[f64; 2]>,
}

impl Plan {
    pub fn new(size: usize, instructions: InstructionSet) -> Self {
        let lanes = instructions.lanes();
        assert!(size.is_power_of_two() && size >= 4 * lanes * lanes);
        // The ζ of each factor so far, in turns. These are what the head leaves.
        let mut factors = vec![1.0 / 8.0, 5.0 / 8.0];
        let mut stride = size / 4 / lanes;
        let mut middle = Vec::new();
        while stride > lanes {
            let radix = match (stride / lanes).ilog2() {
                1 => 2,
                3 => 8,
                _ => 4,
            };
            stride /= radix;
            let powers = factors.iter().flat_map(|&turns| powers(turns, radix));
            middle.push(Pass {
                radix,
                stride,
                powers: powers.collect(),
            });
            factors = factors.iter().flat_map(|&f| roots(f, radix)).collect();
        }
        Self {
            instructions,
            size,
            middle,
            tail_powers: tail_powers(&factors, lanes),
        }
    }

    /// The number of tiles in a spectrum.
    pub fn tiles(&self) -> usize {
        self.size / (2 * self.instructions.lanes().pow(2))
    }
}

fn tail_powers(tiles: &[f64], lanes: usize) -> Buffer<f64> {
    let half_len = (lanes - 1) * 2 * lanes;
    let mut table = Buffer::zeroed(tiles.len() * 2 * half_len);
    for (table, &tile) in table.chunks_exact_mut(2 * half_len).zip(tiles) {
        for (lane, root) in roots(tile, lanes).enumerate() {
            let both_halves = powers(tile, lanes).chain(powers(root, lanes));
            for (vector, [re, im]) in table.chunks_exact_mut(2 * lanes).zip(both_halves) {
                (vector[lane], vector[lanes + lane]) = (re, im);
            }
        }
    }
    table
}

/// The `radix`-th roots of a point of the unit circle. All are in turns, and exact.
fn roots(turns: f64, radix: usize) -> impl Iterator<Item = f64> {
    (0..radix).map(move |index| (turns + index as f64) / radix as f64)
}

/// w, w², …, w^(`radix` − 1), for the first of the [`roots`].
fn powers(turns: f64, radix: usize) -> impl Iterator<Item = [f64; 2]> {
    (1..radix).map(move |exponent| unit_circle(turns * exponent as f64 / radix as f64))
}

/// The cosine and the sine. Their errors are noise in every product, so the
/// angle is kept small, and what its rounding lost is put back.
fn unit_circle(turns: f64) -> [f64; 2] {
    /// 2π − `TAU`.
    const TAU_REST: f64 = 2.449_293_598_294_706_4e-16;

    let quarters = (4.0 * turns).round();
    let turns = turns - quarters / 4.0;
    let angle = turns * TAU;
    let lost = turns.mul_add(TAU, -angle) + turns * TAU_REST;
    let (sin, cos) = angle.sin_cos();
    let (sin, cos) = (sin + lost * cos, cos - lost * sin);
    [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][quarters as usize % 4]
}
