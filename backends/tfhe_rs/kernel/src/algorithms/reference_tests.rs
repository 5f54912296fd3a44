//! Holds the kernel's arithmetic to tfhe's, wherever tfhe has the same step.

use std::sync::LazyLock;

use tfhe::core_crypto::prelude::*;

use super::blind_rotation::{blind_rotate, test_vector};
use super::cmux::Multiplexer;
use super::gadget_product::Multiplier;
use super::keyswitch::keyswitch;
use super::modulus_switch::switch_modulus;
use crate::math::{decomposition, torus};
use crate::{Accumulator, ClientKey, Gadget, InstructionSet, Parameters, ServerKey, SwitchedDigit};

fn client() -> ClientKey {
    let json = include_str!("../../../../../params/default.json");
    ClientKey::insecure_from_seed(&Parameters::from_json(json).unwrap(), 7)
}

static KEY: LazyLock<ServerKey> = LazyLock::new(|| client().server_key());

fn shape(gadget: Gadget) -> (DecompositionBaseLog, DecompositionLevelCount) {
    (
        DecompositionBaseLog(gadget.base_log as usize),
        DecompositionLevelCount(gadget.levels),
    )
}

fn lwe<T: UnsignedInteger, C: Container<Element = T>>(data: C) -> LweCiphertext<C> {
    LweCiphertext::from_container(data, CiphertextModulus::new_native())
}

fn glwe<C: Container<Element = u64>>(data: C) -> GlweCiphertext<C> {
    let size = PolynomialSize(KEY.parameters.polynomial_size());
    GlweCiphertext::from_container(data, size, CiphertextModulus::new_native())
}

fn keyswitched(client: &ClientKey, phase: u64) -> SwitchedDigit {
    let mut output = [SwitchedDigit::zero(&KEY.parameters)];
    keyswitch(
        &mut output,
        [client.encrypt(phase)].iter(),
        &KEY,
        InstructionSet::best(),
    );
    output[0].clone()
}

#[test]
fn decomposition_is_tfhes_term_for_term() {
    let random = client().encrypt(0);
    let ties = (0..512).map(|top| top << 55);
    for (levels, base_log) in [(1, 1), (2, 4), (7, 2), (3, 12), (1, 32), (3, 21)] {
        let gadget = Gadget { levels, base_log };
        let reference = SignedDecomposer::<u64>::new(shape(gadget).0, shape(gadget).1);
        for value in random
            .as_slice()
            .iter()
            .copied()
            .chain(ties.clone())
            .chain([u64::MAX])
        {
            let mut rest = decomposition::round(gadget, value);
            for term in reference.decompose(value) {
                assert_eq!(
                    decomposition::take_term(gadget, &mut rest),
                    term.value() as i64
                );
            }
        }
    }
}

#[test]
fn a_batched_keyswitch_is_tfhes_on_every_instruction_set() {
    let (client, parameters) = (client(), &KEY.parameters);
    let (base_log, levels) = shape(parameters.keyswitch());
    let size = LweSize(parameters.lwe_dimension() + 1);
    let modulus = CiphertextModulus::new_native();
    let key = LweKeyswitchKey::from_container(&KEY.keyswitch[..], base_log, levels, size, modulus);
    let digits = [0, 1 << 62, u64::MAX].map(|phase| client.encrypt(phase));

    for instructions in InstructionSet::available() {
        let mut outputs = vec![SwitchedDigit::zero(parameters); digits.len()];
        keyswitch(&mut outputs, digits.iter(), &KEY, instructions);
        for (digit, output) in digits.iter().zip(outputs) {
            let mut expected = lwe(vec![0; size.0]);
            keyswitch_lwe_ciphertext_with_scalar_change(
                &key,
                &lwe(digit.as_slice()),
                &mut expected,
            );
            assert!(
                output.data == expected.into_container(),
                "on {}",
                instructions.name()
            );
        }
    }
}

#[test]
fn the_modulus_switch_rounds_a_mask_as_tfhe_expects() {
    let mut digit = keyswitched(&client(), 0);
    let theta = KEY.parameters.theta();
    let precision = KEY.parameters.polynomial_size().ilog2() + 1 - theta;
    let reference = lwe_ciphertext_centered_binary_modulus_switch::<u32, u32, _>(
        lwe(digit.data.clone()),
        CiphertextModulusLog(precision as usize),
    );
    switch_modulus(&mut digit, 2, &KEY.parameters);
    assert!(
        reference
            .mask()
            .map(|element| element << theta)
            .eq(digit.mask().iter().copied())
    );
}

#[test]
fn an_external_product_is_tfhes_on_every_instruction_set() {
    let (client, parameters) = (client(), &KEY.parameters);
    let input = Accumulator::embed(parameters, &client.encrypt(0)).data;
    let matrix = &KEY.bootstrap[0].matrix;
    let (base_log, levels) = shape(matrix.gadget());
    let size = PolynomialSize(parameters.polynomial_size());
    let rows = GlweSize(matrix.rows());
    let ggsw =
        FourierGgswCiphertext::from_container(matrix.spectra(), rows, size, base_log, levels);
    let mut expected = glwe(vec![0; input.len()]);
    add_external_product_assign(&mut expected, &ggsw, &glwe(&input[..]));

    for instructions in InstructionSet::available() {
        let mut product = vec![0; input.len()];
        Multiplier::new(parameters, instructions).add_product(&mut product, &input, matrix);
        for (&ours, &theirs) in product.iter().zip(expected.as_ref()) {
            // The sums run in another order, so their rounding differs.
            let error = torus::distance(ours, theirs).abs();
            assert!(error < 1e-9, "{error:e} on {}", instructions.name());
        }
    }
}

#[test]
fn a_blind_rotation_turns_the_test_vector_by_the_switched_phase() {
    let (client, parameters) = (client(), &KEY.parameters);
    let mut digit = keyswitched(&client, torus::phase(3, 2));
    switch_modulus(&mut digit, 2, parameters);
    let landing = 7.0 / 8.0 + client.switched_noise(&digit, 2, torus::phase(3, 2));
    let half_step = f64::from(1 << parameters.theta()) / 2.0;
    let amount = landing * 2.0 * parameters.polynomial_size() as f64 - half_step;

    let (start, mut rotated) = (test_vector(parameters), [Accumulator::zero(parameters)]);
    let mut multiplexer = Multiplexer::new(parameters, InstructionSet::best());
    blind_rotate(&mut rotated, &[digit], &start, &KEY, &mut multiplexer);
    let noise = client.accumulator_noise(&rotated[0], &start.rotated(amount as i32));
    let smallest_weight = torus::distance(parameters.selector().weights().next().unwrap(), 0);
    assert!(
        noise
            .iter()
            .all(|error| error.abs() < smallest_weight / 16.0)
    );
}
