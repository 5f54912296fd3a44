//! Each version of each format is frozen. The stored files never change.
//!
//! A server key is too large to store. It follows from a seed, so its stored
//! header, with the checksum, pins every byte of it.

use std::fs;

use scytale_runtime::emitted::{Table, folded};
use scytale_runtime::{
    Bundle, Ciphertext, ClientKey, Encrypted, Encryptor, Error, Evaluator, Int, Interface, Part,
    Persist, Port, Program, PublicKey, Result, Role, Scalar, ServerKey, Signedness, Unsigned,
};

use crate::{HEADER_BYTES, assert_fails, client, sample, tally};

const SEED: u128 = 1;

fn seeded_client() -> ClientKey {
    ClientKey::insecure_from_seed(tally().parameters(), SEED)
}

fn secret(part: &Part) -> &Ciphertext {
    match &part.elements[0] {
        Scalar::Secret(ciphertext) => ciphertext,
        _ => panic!("{} is public", part.label()),
    }
}

#[test]
fn each_stored_file_is_written_back_byte_for_byte() -> Result<()> {
    fn check<T: Persist>(name: &str) -> Result<()> {
        let stored = fs::read(sample(name))?;
        assert!(*T::from_bytes(&stored)?.to_bytes()? == stored, "{name}");
        Ok(())
    }
    check::<ClientKey>("version1-client.key")?;
    check::<PublicKey>("version1-public.key")?;
    check::<Interface>("version1.sig")?;
    check::<Bundle>("version1-arguments.ct")?;
    check::<Bundle>("version1-results.ct")?;
    check::<Bundle>("version2-overdrawn.ct")?;
    check::<Bundle>("version2-fresh.ct")?;
    check::<Bundle>("version2-failure.ct")
}

/// `spend(balance: secret i4, amount: i4) -> secret i4`.
fn spend(evaluator: &Evaluator, balance: Scalar, amount: u64) -> Result<Bundle> {
    let program = Program::load(sample("version2.scy"))?;
    let amount = Scalar::Public(Int::new(4, amount));
    match program.call(evaluator, vec![vec![balance], vec![amount]]) {
        Ok(results) => Bundle::of_results(evaluator.identity(), program.signature(), results),
        Err(Error::Check(check)) => Ok(Bundle::of_failure(evaluator.identity(), check)),
        Err(error) => Err(error),
    }
}

#[test]
fn stored_checks_and_statuses_still_fail() -> Result<()> {
    let client = client();
    let evaluator = Evaluator::new(&client.server_key()?);
    let verdict = |bundle: &Bundle| match client.decrypt_bundle(bundle) {
        Ok(values) => values[0][0].unsigned().to_string(),
        Err(error) => error.to_string(),
    };
    let nine = Scalar::Secret(client.encrypt_int(&Int::new(4, 9))?);
    for (amount, expected) in [
        (2, "7"),
        (0, "version2.mlir:5: check failed (value): nothing to spend"),
        (10, "version2.mlir:7: check failed (assertion): overdrawn"),
    ] {
        assert_eq!(verdict(&spend(&evaluator, nine.clone(), amount)?), expected);
    }

    let failure = Bundle::load(sample("version2-failure.ct"))?;
    assert_eq!(verdict(&failure), "check failed (value): nothing to spend");
    assert_fails(
        tally().signature().join(&[("a file", &failure)], &[]),
        "nothing to spend",
    );
    let overdrawn = Bundle::load(sample("version2-overdrawn.ct"))?;
    let later = spend(&evaluator, overdrawn.parts()[0].elements[0].clone(), 1)?;
    for bundle in [overdrawn, later] {
        assert_eq!(verdict(&bundle), "check failed (assertion): overdrawn");
    }
    Ok(())
}

#[test]
#[ignore = "shows how the samples were made"]
fn write_the_samples_of_version_2() -> Result<()> {
    let (client, server) = (client(), client().server_key()?);
    let nine = Scalar::Secret(client.encrypt_int(&Int::new(4, 9))?);
    for (amount, name) in [(0, "version2-failure.ct"), (10, "version2-overdrawn.ct")] {
        let results = spend(&Evaluator::new(&server), nine.clone(), amount)?;
        results.compressed(&server)?.save(sample(name))?;
    }
    Ok(())
}

#[test]
#[ignore = "shows how the sample was made"]
fn write_the_sample_of_fresh_bits() -> Result<()> {
    let (client, interface) = (client(), tally().interface());
    let public = PublicKey::load(sample("version1-public.key"))?;
    let first = interface.encrypt(&public, &[("counts", &[0], &[Int::new(4, 9)])])?;
    let second = interface.encrypt(&client, &[("counts", &[1], &[Int::new(4, 5)])])?;
    let parts = [first.parts(), second.parts()].concat();
    Bundle::new(client.identity(), Role::Arguments, parts)?.save(sample("version2-fresh.ct"))
}

#[test]
fn stored_fresh_bits_serve_a_program_of_version_1() -> Result<()> {
    let (program, client) = (tally(), client());
    let (evaluator, signature) = (Evaluator::new(&client.server_key()?), program.signature());
    let fresh = Bundle::load(sample("version2-fresh.ct"))?;
    let own = [
        signature.part("weight", &[], vec![Scalar::Public(Int::new(4, 1))])?,
        signature.part("rounds", &[], vec![Scalar::Public(Int::new(8, 1))])?,
    ];
    let results = program.call(&evaluator, signature.join(&[("fresh", &fresh)], &own)?)?;
    let results = Bundle::of_results(client.identity(), signature, results)?;
    assert_eq!(client.decrypt_bundle(&results)?, [[Int::new(4, 9 + 5)]]);
    assert_eq!(evaluator.statistics().expansions, 4);
    Ok(())
}

#[test]
fn every_stored_form_of_a_value_decrypts() -> Result<()> {
    let client = client();
    let results = Bundle::load(sample("version1-results.ct"))?;
    let mut found = Vec::new();
    for part in results.parts() {
        for element in &part.elements {
            let int = match element {
                Scalar::Public(int) => int.clone(),
                Scalar::Secret(ciphertext) => client.decrypt_int(ciphertext)?,
                Scalar::Array(_) => unreachable!("no file holds a whole array"),
            };
            found.push(format!("{}={}", part.label(), int.unsigned()));
        }
    }
    assert_eq!(
        found.join(" "),
        "seeded=93 selectors=1 compact=6 packed=7 whole=2 public=4095 public=300"
    );
    Ok(())
}

#[test]
fn the_stored_files_serve_a_call() -> Result<()> {
    let file = seeded_client().server_key()?.to_bytes()?;
    assert_eq!(
        file[..HEADER_BYTES],
        fs::read(sample("version1-server.header"))?
    );
    let server = ServerKey::from_bytes(&file)?;
    let (program, client, evaluator) = (tally(), client(), Evaluator::new(&server));

    let interface = Interface::load(sample("version1.sig"))?;
    let public = PublicKey::load(sample("version1-public.key"))?;
    let first = interface.encrypt(&public, &[("counts", &[0], &[Int::new(4, 3)])])?;
    let second = Bundle::load(sample("version1-arguments.ct"))?;
    let signature = program.signature();
    let own = [
        signature.part("weight", &[], vec![Scalar::Public(Int::new(4, 3))])?,
        signature.part("rounds", &[], vec![Scalar::Public(Int::new(8, 1))])?,
    ];
    let arguments = signature.join(&[("first", &first), ("second", &second)], &own)?;
    let results = program.call(&evaluator, arguments)?;
    let results = Bundle::of_results(server.identity(), signature, results)?.compressed(&server)?;
    assert_eq!(
        client.decrypt_int(secret(&results.parts()[0]))?,
        Int::new(4, (3 + 2) * 3)
    );

    let stored = Bundle::load(sample("version1-results.ct"))?;
    let bit = Encrypted::<bool>::try_from(secret(&stored.parts()[1]).clone())?;
    let before = evaluator.statistics().blind_rotations;
    let table = Table {
        digit: folded(2, 2),
        rows: &[1, 3],
    };
    let entry: Encrypted<Unsigned<2>> = evaluator.run(&program.parameters().to_json(), |rt| {
        let [digit] = rt.split(&rt.argument(&bit)?);
        let selector = rt.circuit_bootstrap(&digit);
        rt.result(&rt.join(&[&rt.vertical_packing(&table, &[&selector])]))
    })?;
    assert_eq!(client.decrypt(&entry)?, Unsigned::new(3)?);
    assert_eq!(evaluator.statistics().blind_rotations, before);
    Ok(())
}

#[test]
#[ignore = "shows how the samples were made"]
fn write_the_samples_of_version_1() -> Result<()> {
    let server = seeded_client().server_key()?;
    fs::write(
        sample("version1-server.header"),
        &server.to_bytes()?[..HEADER_BYTES],
    )?;
    seeded_client().save(sample("version1-client.key"))?;
    let (client, interface) = (client(), tally().interface());
    let public = client.public_key()?;
    public.save(sample("version1-public.key"))?;
    interface.save(sample("version1.sig"))?;
    let digits = client.with_digits();
    let arguments = interface.encrypt(&digits, &[("counts", &[1], &[Int::new(4, 2)])])?;
    arguments.save(sample("version1-arguments.ct"))?;

    let fresh = |key: &dyn Encryptor, width, value| key.encrypt_ints(&[Int::new(width, value)]);
    let two = client.encrypt(&Unsigned::<2>::new(2)?)?;
    let whole: Encrypted<Unsigned<2>> = Evaluator::new(&server)
        .run(&client.parameters().to_json(), |rt| {
            rt.result(&rt.argument(&two)?)
        })?;
    let secrets = [
        ("seeded", fresh(&digits, 7, 93)?),
        ("selectors", fresh(&client.with_selectors(), 1, 1)?),
        ("compact", fresh(&public.with_digits(), 4, 6)?),
        ("packed", server.compress(&fresh(&client, 4, 7)?)?),
        ("whole", vec![whole.into()]),
    ];
    let mut parts = Vec::from(secrets.map(|(name, values)| Part {
        port: Port::new(name, values[0].width(), Signedness::Unsigned, &[], true),
        index: Vec::new(),
        elements: values.into_iter().map(Scalar::Secret).collect(),
    }));
    parts.push(Part {
        port: Port::new("public", 12, Signedness::Signed, &[2], false),
        index: Vec::new(),
        elements: [4095, 300]
            .map(|bits| Scalar::Public(Int::new(12, bits)))
            .into(),
    });
    Bundle::new(client.identity(), Role::Results, parts)?.save(sample("version1-results.ct"))
}
