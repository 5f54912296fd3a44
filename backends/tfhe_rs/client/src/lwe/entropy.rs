//! Where seeds come from.

use std::sync::Mutex;

use tfhe::core_crypto::commons::generators::DeterministicSeeder;
use tfhe::core_crypto::commons::math::random::{RandomGenerator, Seed};
use tfhe::core_crypto::prelude::{DefaultRandomGenerator, Seeder};

/// tfhe's AES counter mode, which stretches a seed.
pub type Generator = RandomGenerator<DefaultRandomGenerator>;

/// Adds Gaussian noise to each of `points`. `std_dev` is on the unit torus.
pub fn add_noise(generator: &mut Generator, points: &mut [u64], std_dev: f64) {
    generator.unsigned_torus_slice_wrapping_add_random_gaussian_assign(points, 0.0, std_dev);
}

/// A source of seeds.
pub enum Entropy {
    /// Every seed is asked of the operating system. With no state in between,
    /// a forked process cannot repeat its parent's masks and noise.
    System,
    /// For tests that must repeat.
    Repeatable(Box<Mutex<DeterministicSeeder<DefaultRandomGenerator>>>),
}

impl Entropy {
    /// Seeds that all follow from one.
    pub fn repeatable(seed: u128) -> Self {
        Self::Repeatable(Box::new(Mutex::new(DeterministicSeeder::new(Seed(seed)))))
    }

    /// The next seed.
    pub fn draw(&self) -> Seed {
        match self {
            Self::System => {
                let mut bytes = [0; 16];
                getrandom::fill(&mut bytes).expect("the operating system gave no randomness");
                Seed(u128::from_le_bytes(bytes))
            }
            Self::Repeatable(seeder) => seeder.lock().expect("drawing never panics").seed(),
        }
    }

    /// A generator on the next seed.
    pub fn generator(&self) -> Generator {
        Generator::new(self.draw())
    }
}

impl Seeder for &Entropy {
    fn seed(&mut self) -> Seed {
        self.draw()
    }

    fn is_available() -> bool {
        true
    }
}
