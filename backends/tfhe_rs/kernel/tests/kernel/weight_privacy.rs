//! The key's owner tries to solve for a returned sum's weights. It sends only zeros, so the
//! sums themselves say nothing. Each attack is first shown to work on a server that lacks
//! the defence.

use std::array::from_fn;
use std::iter::zip;
use std::sync::Arc;

use scytale_client::digit::folded;
use scytale_kernel::{Addend, Digit, FreshDigit, Randomizer, Term, WideLayout};

use crate::fixture::{Bench, default_keys};

const COUNT: usize = 8;
const WEIGHTS: [i32; COUNT] = [3, -7, 5, 2, -4, 6, -2, 7];
/// One window of few bits has the greatest multipliers, which suits the attacker.
const WIDTH: u32 = 4;
/// About what the compiler gives such a window.
const FLOOD: f64 = 1.0 / (1 << 20) as f64;

#[derive(Clone, Copy)]
enum Server {
    /// Adds multiples of the ciphertexts.
    Plain,
    /// Adds a fresh zero too.
    Rerandomizing,
    /// The kernel's sum, with this flood.
    Real(f64),
}

struct Exchange {
    bench: Bench,
    randomizer: Randomizer,
}

impl Exchange {
    fn new() -> Self {
        Self {
            bench: default_keys().bench(),
            randomizer: Randomizer::new(Arc::clone(&default_keys().server)),
        }
    }

    /// The public key's errors are the greatest that an honest ciphertext has.
    fn queries(&self, count: usize) -> Vec<FreshDigit> {
        let key = self.bench.client.public_key().unwrap();
        key.encrypt_fresh(&vec![(folded(1, 1), 0); count * COUNT])
    }

    /// What a weight of 1 adds to the window.
    fn unit(&self, digit: &FreshDigit) -> Digit {
        let parameters = &self.bench.parameters;
        let mut unit = Digit::trivial(parameters, 0);
        let bit = digit.bit_ciphertexts(parameters, &[0]).next().unwrap();
        unit.add_multiple(1 << (parameters.fresh_scale() - WIDTH), &bit);
        unit
    }

    fn ask(&mut self, server: Server, query: &[FreshDigit]) -> Digit {
        let mut answer = match server {
            Server::Plain => Digit::trivial(&self.bench.parameters, 0),
            Server::Rerandomizing => self.randomizer.zero_for_result(0.0),
            Server::Real(flood) => self.randomizer.zero_for_result(flood),
        };
        if let Server::Real(_) = server {
            let term = |(digit, weight)| Term {
                addend: Addend::Fresh(digit),
                weight: weight as u128,
                is_signed: false,
            };
            let mut terms: Vec<_> = zip(query, WEIGHTS).map(term).collect();
            let layout = WideLayout::new(&self.bench.parameters, vec![WIDTH as u8]).unwrap();
            answer.add_multiple(1, &self.bench.evaluator.wide_sum(&layout, 0, &mut terms)[0]);
        } else {
            for (digit, weight) in zip(query, WEIGHTS) {
                answer.add_multiple(weight, &self.unit(digit));
            }
        }
        answer
    }

    /// Each word of the answer's mask is an equation. One bit of each gives the weights'
    /// lowest bits, so this guesses those and goes on upwards, as long as a guess fits.
    fn solve_masks(&mut self, server: Server) -> Option<[i32; COUNT]> {
        const EQUATIONS: usize = 64;
        let query = self.queries(1);
        let units: Vec<_> = query.iter().map(|digit| self.unit(digit)).collect();
        let mut rest = self.ask(server, &query);
        let lowest = self.bench.parameters.fresh_scale() - WIDTH;
        let mut weights = [0; COUNT];
        for bit in 0..WIDTH {
            let plane = |digit: &Digit| {
                let words = digit.mask()[..EQUATIONS].iter();
                words.fold(0u64, |plane, word| plane << 1 | word >> (lowest + bit) & 1)
            };
            let multiple = |unit| {
                let mut multiple = Digit::trivial(&self.bench.parameters, 0);
                multiple.add_multiple(1 << bit, unit);
                multiple
            };
            let multiples: Vec<_> = units.iter().map(multiple).collect();
            let chosen = |guess: u32| (0..COUNT).filter(move |index| guess >> index & 1 == 1);
            let fits = |guess: &u32| {
                chosen(*guess).fold(plane(&rest), |sum, index| sum ^ plane(&multiples[index])) == 0
            };
            for index in chosen((0..1 << COUNT).find(fits)?) {
                weights[index] |= 1 << bit;
                rest.add_multiple(-1, &multiples[index]);
            }
        }
        Some(weights.map(|weight| weight << (32 - WIDTH) >> (32 - WIDTH)))
    }

    /// The client knows the error of each bit that it sent, and fits the answers' errors to
    /// those by least squares.
    fn solve_noise(&mut self, server: Server) -> [f64; COUNT] {
        let (mut normal, mut moments) = ([[0.0; COUNT]; COUNT], [0.0; COUNT]);
        for query in self.queries(4096).chunks(COUNT) {
            let answer = self.ask(server, query);
            let noise = |digit: &Digit| self.bench.client.noise(digit, 0);
            let errors: [f64; COUNT] = from_fn(|index| noise(&self.unit(&query[index])));
            for (row, error) in errors.iter().enumerate() {
                moments[row] += error * noise(&answer);
                normal[row] = from_fn(|column| normal[row][column] + error * errors[column]);
            }
        }
        // Gauss-Seidel converges, since the matrix is positive definite.
        let mut fit = [0.0; COUNT];
        for row in (0..COUNT).cycle().take(10_000) {
            let predicted: f64 = zip(normal[row], fit)
                .map(|(entry, weight)| entry * weight)
                .sum();
            fit[row] += (moments[row] - predicted) / normal[row][row];
        }
        fit
    }
}

#[test]
fn a_mask_does_not_give_the_weights() {
    let mut exchange = Exchange::new();
    assert_eq!(exchange.solve_masks(Server::Plain), Some(WEIGHTS));
    assert_eq!(exchange.solve_masks(Server::Real(FLOOD)), None);
}

#[test]
fn the_noise_does_not_give_the_weights() {
    let mut exchange = Exchange::new();
    let rounded = |fit: [f64; COUNT]| fit.map(|weight| weight.round() as i32);
    assert_eq!(
        rounded(exchange.solve_noise(Server::Rerandomizing)),
        WEIGHTS
    );

    // With no flood the fit is sharp, and finds no trace of the weights.
    let fit = exchange.solve_noise(Server::Real(0.0));
    let along = |fit: [f64; COUNT]| -> f64 {
        zip(fit, WEIGHTS)
            .map(|(fit, weight)| fit * f64::from(weight))
            .sum()
    };
    assert!(
        along(fit).abs() < along(WEIGHTS.map(f64::from)) / 4.0,
        "{fit:?}"
    );
    let fit = rounded(exchange.solve_noise(Server::Real(FLOOD)));
    assert!(
        zip(fit, WEIGHTS)
            .filter(|(fit, weight)| fit == weight)
            .count()
            < 2,
        "{fit:?}"
    );
}
