//! Runs the code that HEIR emits, on the sets of the Scytale paper's Table II.

use tfhe::core_crypto::commons::noise_formulas::secure_noise::minimal_lwe_variance_for_132_bits_security_gaussian;
use tfhe::shortint::parameters::*;
use tfhe::shortint::server_key::LookupTableOwned;
use tfhe::shortint::{self, Ciphertext, ClientKey, CompressedServerKey};

/// An integer as HEIR has it: a ciphertext for each bit, lowest first.
pub type Word = Vec<Ciphertext>;

/// Stands in for shortint's key in HEIR's code, to give that code its fair form.
///
/// The methods are never inlined, so tfhe-rs stays optimized although the
/// emitted code, which takes too long to optimize, is not.
pub struct ServerKey(shortint::ServerKey);

impl ServerKey {
    /// Unchecked: the method that HEIR names would bootstrap, for no reason.
    #[inline(never)]
    pub fn scalar_left_shift(&self, bit: &Ciphertext, shift: u8) -> Ciphertext {
        self.0.unchecked_scalar_left_shift(bit, shift)
    }

    #[inline(never)]
    pub fn unchecked_add(&self, left: &Ciphertext, right: &Ciphertext) -> Ciphertext {
        self.0.unchecked_add(left, right)
    }

    #[inline(never)]
    pub fn create_trivial(&self, value: u64) -> Ciphertext {
        self.0.create_trivial(value)
    }

    #[inline(never)]
    pub fn generate_lookup_table(&self, table: fn(u64) -> u64) -> LookupTableOwned {
        self.0.generate_lookup_table(table)
    }

    #[inline(never)]
    pub fn apply_lookup_table(&self, index: &Ciphertext, table: &LookupTableOwned) -> Ciphertext {
        self.0.apply_lookup_table(index, table)
    }
}

/// Serves one emitted function, on the set that the process's argument names.
pub fn serve(function: fn(&ServerKey, &[Word]) -> Vec<Word>) {
    let set = std::env::args().nth(1).expect("a set, 1 or 2");
    let client = ClientKey::new(parameters(&set));
    let compressed = CompressedServerKey::new(&client);
    let server = ServerKey(compressed.decompress());
    crate::serve(compressed, |job, pool| {
        let encrypt = |word: &u64| {
            (0..job.width)
                .map(|i| client.encrypt(word >> i & 1))
                .collect()
        };
        let decrypt = |word: &Word| {
            word.iter()
                .rfold(0, |high, bit| high << 1 | client.decrypt(bit))
        };
        let arguments: Vec<Word> = job.words.iter().map(encrypt).collect();
        crate::measure_tfhe(
            &pool,
            || function(&server, &arguments),
            |results| results.iter().map(decrypt).collect(),
        )
    });
}

fn parameters(set: &str) -> ClassicPBSParameters {
    let (lwe_dimension, ks_level, ks_base_log, log2_p_fail) = match set {
        "1" => (768, 7, 2, -43.13),
        "2" => (953, 5, 3, -134.34),
        _ => panic!("the paper has no set {set}"),
    };
    ClassicPBSParameters {
        lwe_dimension: LweDimension(lwe_dimension),
        glwe_dimension: GlweDimension(2),
        polynomial_size: PolynomialSize(1024),
        lwe_noise_distribution: secure_noise(lwe_dimension),
        glwe_noise_distribution: secure_noise(2 * 1024),
        pbs_base_log: DecompositionBaseLog(23),
        pbs_level: DecompositionLevelCount(1),
        ks_base_log: DecompositionBaseLog(ks_base_log),
        ks_level: DecompositionLevelCount(ks_level),
        // A table has three inputs, whose weights add up to 7.
        message_modulus: MessageModulus(8),
        carry_modulus: CarryModulus(1),
        max_noise_level: MaxNoiseLevel::new(7),
        log2_p_fail,
        ciphertext_modulus: CiphertextModulus::new_native(),
        encryption_key_choice: EncryptionKeyChoice::Big,
        modulus_switch_noise_reduction_params: ModulusSwitchType::CenteredMeanNoiseReduction,
    }
}

/// The paper gives no widths, so these are the least that tfhe-rs calls secure.
fn secure_noise(dimension: usize) -> DynamicDistribution<u64> {
    DynamicDistribution::new_gaussian(minimal_lwe_variance_for_132_bits_security_gaussian(
        LweDimension(dimension),
        2f64.powi(64),
    ))
}
