//! Seeded keys for every shipped parameter set.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use scytale_kernel::{
    Accumulator, Bootstrap, Digit, Evaluator, Parameters, SecretKey, Selector, ServerKey, phase,
};

fn parameter_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../params")
}

pub fn default_json() -> String {
    std::fs::read_to_string(parameter_folder().join("default.json")).unwrap()
}

pub fn default_parameters() -> Parameters {
    Parameters::from_json(&default_json()).unwrap()
}

/// The default set, with some keys replaced.
pub fn edited_json(changes: serde_json::Value) -> String {
    let mut file: serde_json::Value = serde_json::from_str(&default_json()).unwrap();
    file.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    file.to_string()
}

/// Every set in `params/`, once.
pub fn shipped_sets() -> Vec<Parameters> {
    let mut sets: Vec<_> = std::fs::read_dir(parameter_folder())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        })
        .map(|path| Parameters::from_json(&std::fs::read_to_string(path).unwrap()).unwrap())
        .collect();
    sets.sort_by(|a, b| a.name().cmp(b.name()));
    sets.dedup();
    assert!(!sets.is_empty());
    sets
}

pub struct Keys {
    pub parameters: Parameters,
    pub server: Arc<ServerKey>,
}

const SEED: u128 = 1;

static SHIPPED: LazyLock<Vec<Keys>> =
    LazyLock::new(|| shipped_sets().into_iter().map(Keys::new).collect());

impl Keys {
    pub fn new(parameters: Parameters) -> Self {
        let server = Arc::new(ServerKey::expand(
            &SecretKey::insecure_from_seed(&parameters, SEED).seeded_server_key(),
        ));
        Self { parameters, server }
    }

    /// Each test gets a client key of its own, so that what it encrypts does not
    /// depend on the tests that run beside it.
    pub fn bench(&self) -> Bench {
        Bench {
            parameters: self.parameters.clone(),
            client: SecretKey::insecure_from_seed(&self.parameters, SEED),
            evaluator: Evaluator::with_salt(Arc::clone(&self.server), 0),
        }
    }
}

pub fn shipped_keys() -> &'static [Keys] {
    &SHIPPED
}

pub fn default_keys() -> &'static Keys {
    let default = default_parameters();
    SHIPPED
        .iter()
        .find(|keys| keys.parameters == default)
        .unwrap()
}

/// Both sides of a computation.
pub struct Bench {
    pub parameters: Parameters,
    pub client: SecretKey,
    pub evaluator: Evaluator,
}

/// The bits of any width, ascending.
pub const BITS: [u8; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

/// What a bootstrap reads from the phase `numerator` / 2^`width`: the top bit,
/// and each other XOR the top bit. It is its own inverse.
pub fn fold(numerator: u8, width: u8) -> u8 {
    let top = 1 << (width - 1);
    if numerator & top == 0 {
        numerator
    } else {
        numerator ^ (top - 1)
    }
}

impl Bench {
    pub fn digit_width(&self) -> u8 {
        self.parameters.digit_width() as u8
    }

    /// A digit whose selectors are the bits of `value`.
    pub fn encrypt(&self, value: u8, width: u8) -> Digit {
        self.client
            .encrypt(phase(fold(value, width).into(), width.into()))
    }

    /// All the selectors of each digit.
    pub fn bootstrap_all(&mut self, digits: &[Digit], width: u8) -> Vec<Vec<Selector>> {
        let bits = &BITS[..width.into()];
        let requests: Vec<_> = digits
            .iter()
            .map(|digit| Bootstrap { digit, width, bits })
            .collect();
        self.evaluator.bootstrap(&requests)
    }

    /// Selectors of 0 and of 1.
    pub fn constants(&mut self) -> [Selector; 2] {
        let digit = self.encrypt(0b10, 2);
        self.bootstrap_all(&[digit], 2)
            .remove(0)
            .try_into()
            .unwrap_or_else(|_| panic!("a digit of two bits has two selectors"))
    }

    /// The number that `selectors` spell, lowest first.
    pub fn read(&mut self, selectors: &[Selector]) -> u8 {
        selectors.iter().rev().fold(0, |number, selector| {
            // A mask makes every row and level of the selector take part.
            let mut chosen = Accumulator::embed(&self.parameters, &self.client.encrypt(0));
            let one = Accumulator::embed(&self.parameters, &self.client.encrypt(phase(1, 4)));
            self.evaluator.cmux(selector, &mut chosen, &one);
            let bit = self.client.decrypt(&chosen.extract(0), 4) >> 60;
            assert!(bit <= 1, "a selector chose neither accumulator");
            number << 1 | bit as u8
        })
    }
}
