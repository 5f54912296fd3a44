//! No file makes a reader panic or take much memory, even with a right checksum.
//! `SCYTALE_FUZZ_SCALE` multiplies the number of rounds.

use scytale_client::lwe::WideLayout;
use scytale_client::wide::WideForm;
use scytale_runtime::{
    Bundle, Ciphertext, ClientKey, Encryptor, Evaluator, Int, Interface, Part, Persist, Port,
    PublicKey, Result, Role, Scalar, ServerKey, Signedness,
};

use crate::{HEADER_BYTES, assert_fails, reseal, tally, tiny_parameters};

/// MessagePack's markers of long lists, maps and strings, of wide numbers, and edge values.
const TELLING_BYTES: &[u8] =
    b"\xdd\xdf\xdb\xc6\xcf\xd3\xcb\xc0\xc2\xc3\x90\x91\x80\x00\x01\x7f\xff";

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    /// Structure lies near the ends, and the middle is mostly coefficients.
    fn mutate(&mut self, file: &mut Vec<u8>) {
        let length = file.len() - HEADER_BYTES;
        if length == 0 {
            return;
        }
        let at = HEADER_BYTES
            + match self.below(3) {
                0 => self.below(length.min(800)),
                1 => length - 1 - self.below(length.min(800)),
                _ => self.below(length),
            };
        let telling = TELLING_BYTES[self.below(TELLING_BYTES.len())];
        match self.below(8) {
            0 => file.truncate(at),
            1 => drop(file.remove(at)),
            2 => drop(file.splice(at..=at, [telling, 0xff, 0xff, 0xff, 0xff])),
            3 => drop(file.splice(at..=at, [0xcf].into_iter().chain([telling; 8]))),
            4 | 5 => file[at] = telling,
            _ => file[at] ^= 1 << self.below(8),
        }
    }
}

/// Reads mutations of `original`, and hands those that pass to `use_it`.
fn fuzz<T: Persist>(original: &T, rounds: usize, mut use_it: impl FnMut(T)) -> Result<()> {
    let scale = std::env::var("SCYTALE_FUZZ_SCALE").map_or(1, |text| text.parse().unwrap());
    let (original, mut random, mut accepted) = (original.to_bytes()?, Random(7), 0);
    for round in 0..rounds * scale {
        let mut file = original.to_vec();
        (0..=random.below(2)).for_each(|_| random.mutate(&mut file));
        assert!(
            file == *original || T::from_bytes(&file).is_err(),
            "round {round}"
        );

        reseal(&mut file);
        let mut outcome = None;
        let memory = allocation_counter::measure(|| outcome = T::from_bytes(&file).ok());
        // serde reserves up to a megabyte for each list that it has begun.
        assert!(memory.bytes_max < 8 << 20, "round {round}: {memory:?}");
        if let Some(value) = outcome {
            accepted += 1;
            use_it(value);
        }
    }
    assert!(0 < accepted && accepted < rounds * scale, "{accepted}");
    Ok(())
}

fn tiny_client() -> ClientKey {
    ClientKey::insecure_from_seed(&tiny_parameters(), 2)
}

#[test]
fn client_keys() -> Result<()> {
    fuzz(&tiny_client(), 10_000, |key| {
        key.decrypt_int(&key.encrypt_int(&Int::new(3, 5)).unwrap())
            .unwrap();
    })
}

#[test]
fn public_keys() -> Result<()> {
    fuzz(&tiny_client().public_key()?, 5_000, |key: PublicKey| {
        key.encrypt_ints(&[Int::new(3, 5)]).unwrap();
    })
}

#[test]
fn server_keys() -> Result<()> {
    fuzz(&tiny_client().server_key()?, 300, |key: ServerKey| {
        drop(Evaluator::new(&key))
    })
}

#[test]
fn signatures() -> Result<()> {
    fuzz(&tally().interface(), 10_000, |interface: Interface| {
        let _ = interface.signature.join(&[], &[]);
    })
}

/// A result that is one wide sum.
fn wide_result(client: &ClientKey) -> Result<Bundle> {
    let (layout, key) = (
        WideLayout::new(client.parameters(), vec![4, 10, 11]),
        client.secret()?,
    );
    let (layout, is_signed) = (layout.unwrap(), true);
    let windows = layout
        .encode(1234)
        .into_iter()
        .map(|phase| key.encrypt_seeded(phase).into());
    let sum = Ciphertext::from_digits(client.identity(), 16, windows.collect(), -30.0, None);
    let sum = sum.into_wide(WideForm { layout, is_signed });
    assert_eq!(client.decrypt_int(&sum)?.low_signed(), 1234 - 2048);
    let part = Part {
        port: Port::new("sum", 16, Signedness::Signed, &[], true),
        index: Vec::new(),
        elements: vec![Scalar::Secret(sum)],
    };
    Bundle::new(client.identity(), Role::Results, vec![part])
}

#[test]
fn ciphertexts() -> Result<()> {
    let (client, signature) = (tiny_client(), tally().interface().signature);
    let ints = [Int::new(4, 9), Int::new(4, 2)];
    let part = |key: &dyn Encryptor, ints: &[Int]| -> Result<Part> {
        Ok(Part {
            port: Port::new(
                "counts",
                ints[0].width(),
                Signedness::Signless,
                &[ints.len()],
                true,
            ),
            index: Vec::new(),
            elements: key
                .encrypt_ints(ints)?
                .into_iter()
                .map(Scalar::Secret)
                .collect(),
        })
    };
    let parts = vec![
        part(&client.with_selectors(), &[Int::new(1, 1)])?,
        part(&client.public_key()?.with_digits(), &ints)?,
        part(&client.with_digits(), &ints)?,
        signature.part("weight", &[], vec![Scalar::Public(Int::new(4, 3))])?,
    ];
    let tiny = Bundle::new(client.identity(), Role::Results, parts)?;
    let stored = |name| Bundle::load(crate::sample(name));

    for (bundle, client, rounds) in [
        (tiny, client, 20_000),
        (wide_result(&crate::client())?, crate::client(), 10_000),
        (stored("version2-fresh.ct")?, crate::client(), 10_000),
        (stored("version1-arguments.ct")?, crate::client(), 10_000),
        (stored("version1-results.ct")?, crate::client(), 2_000),
        (stored("version2-overdrawn.ct")?, crate::client(), 5_000),
        (stored("version2-failure.ct")?, crate::client(), 5_000),
    ] {
        fuzz(&bundle, rounds, |bundle| {
            let _ = signature.join(&[("fuzzed", &bundle)], &[]);
            for element in bundle.parts().iter().flat_map(|part| &part.elements) {
                if let Scalar::Secret(ciphertext) = element {
                    let _ = client.decrypt_int(ciphertext);
                }
            }
        })?;
    }
    Ok(())
}

#[test]
fn a_copied_identity_on_another_set_is_the_wrong_key() -> Result<()> {
    let impostor = ClientKey::insecure_from_seed(&tiny_parameters(), 1);
    assert_eq!(impostor.identity().id(), crate::client().identity().id());
    let ciphertext = impostor.encrypt_int(&Int::new(2, 1))?;
    assert_fails(
        crate::client().decrypt_int(&ciphertext),
        "belongs to another key",
    );
    Ok(())
}
