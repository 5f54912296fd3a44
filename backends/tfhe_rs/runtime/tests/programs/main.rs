//! Program files, from their bytes to their results.

mod builder;
mod checks;
mod clear_ops;
mod cluster;
mod control_flow;
mod encrypted_ops;
#[path = "../common/failure.rs"]
mod failure;
mod fresh_bits;
mod kept_selectors;
mod lookups;
mod reader;
mod scheduling;
mod spy;
mod stores;
mod tracked_noise;
mod wide_sums;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use failure::assert_fails;
use scytale_runtime::{
    ClientKey, Encryptor, Evaluator, Int, Parameters, Port, Program, Result, Row, Scalar,
    Statistics,
};

const PARAMETERS: &str = include_str!("../../../../../params/default.json");

fn parameters() -> Parameters {
    Parameters::from_json(PARAMETERS).unwrap()
}

/// A bench with real keys, which tests take turns on, since keys take seconds to make.
fn encrypted() -> MutexGuard<'static, Bench> {
    static BENCH: LazyLock<Mutex<Bench>> =
        LazyLock::new(|| Bench::new(ClientKey::generate(&parameters()).unwrap(), 2).into());
    BENCH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Both sides of a deployment, for integers of up to 64 bits.
struct Bench {
    client: ClientKey,
    evaluator: Evaluator,
}

impl Bench {
    fn new(client: ClientKey, threads: usize) -> Self {
        let evaluator = Evaluator::new(&client.server_key().unwrap());
        let evaluator = evaluator.with_threads(threads).unwrap();
        Self { client, evaluator }
    }

    fn simulated() -> Self {
        Self::new(ClientKey::simulated(&parameters()).unwrap(), 1)
    }

    /// Secrets are digits, so each read of one is a bootstrap.
    fn encode(&self, program: &Program, arguments: &[&[u64]]) -> Row {
        Self::encode_with(&self.client.with_digits(), program, arguments)
    }

    fn encode_with(key: &dyn Encryptor, program: &Program, arguments: &[&[u64]]) -> Row {
        let scalar = |port: &Port, value: u64| match Int::new(port.width, value) {
            int if port.secret => Scalar::Secret(key.encrypt_ints(&[int]).unwrap().remove(0)),
            int => Scalar::Public(int),
        };
        let ports = program.signature().arguments.iter().zip(arguments);
        ports
            .map(|(port, values)| values.iter().map(|&value| scalar(port, value)).collect())
            .collect()
    }

    /// Every element of every result, in one list.
    fn decode(&self, results: Row) -> Result<Vec<u64>> {
        let ints = results.into_iter().flatten().map(|scalar| match scalar {
            Scalar::Public(int) => Ok(int),
            Scalar::Secret(ciphertext) => self.client.decrypt_int(&ciphertext),
            Scalar::Array(_) => unreachable!("no result is a whole array"),
        });
        ints.map(|int| Ok(int?.unsigned().try_into().unwrap()))
            .collect()
    }

    fn call(&self, program: &Program, arguments: &[&[u64]]) -> Result<Vec<u64>> {
        self.decode(program.call(&self.evaluator, self.encode(program, arguments))?)
    }

    /// The blind rotations and external products so far.
    fn counts(&self) -> (u64, u64) {
        let Statistics {
            blind_rotations,
            external_products,
            ..
        } = self.evaluator.statistics();
        (blind_rotations, external_products)
    }
}
