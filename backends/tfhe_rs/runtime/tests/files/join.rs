//! Putting a call together from several files.

use scytale_runtime::{
    Bundle, ClientKey, Int, Part, Port, PublicArray, Result, Role, Scalar, Signature, Signedness,
};

use crate::{assert_fails, tally};

struct Parties {
    client: ClientKey,
    /// `(grid: secret [[i4; 2]; 2], rate: i4, last: secret i4)`
    signature: Signature,
}

fn port(name: &str, shape: &[usize], secret: bool) -> Port {
    Port::new(name, 4, Signedness::Signless, shape, secret)
}

impl Parties {
    fn new() -> Result<Self> {
        let mut signature = tally().interface().signature;
        signature.arguments = vec![
            port("grid", &[2, 2], true),
            port("rate", &[], false),
            port("last", &[], true),
        ];
        let client = ClientKey::simulated(tally().parameters())?;
        Ok(Self { client, signature })
    }

    /// One value is a scalar, and more are a row.
    fn file(&self, role: Role, name: &str, index: &[usize], values: &[u64]) -> Bundle {
        let shape: &[usize] = if values.len() == 1 {
            &[]
        } else {
            &[values.len()]
        };
        let encrypt =
            |&value| Scalar::Secret(self.client.encrypt_int(&Int::new(4, value)).unwrap());
        let part = Part {
            port: port(name, shape, true),
            index: index.into(),
            elements: values.iter().map(encrypt).collect(),
        };
        Bundle::new(self.client.identity(), role, vec![part]).unwrap()
    }

    fn named(&self, name: &str, index: &[usize], values: &[u64]) -> Bundle {
        self.file(Role::Arguments, name, index, values)
    }

    fn result(&self, values: &[u64]) -> Bundle {
        self.file(Role::Results, "result0", &[], values)
    }

    fn rate(&self) -> Result<Part> {
        self.signature
            .part("rate", &[], vec![Scalar::Public(Int::new(4, 9))])
    }

    fn join(&self, files: &[Bundle]) -> Result<Vec<u64>> {
        let files: Vec<_> = ["a", "b", "c", "d"].into_iter().zip(files).collect();
        let row = self.signature.join(&files, &[self.rate()?])?;
        let ints = row.into_iter().flatten().map(|scalar| match scalar {
            Scalar::Public(int) => Ok(int),
            Scalar::Secret(ciphertext) => self.client.decrypt_int(&ciphertext),
            Scalar::Array(_) => unreachable!("no whole array was given"),
        });
        ints.map(|int| Ok(int?.unsigned().try_into().unwrap()))
            .collect()
    }
}

#[test]
fn arguments_go_by_name_and_results_fill_the_rest_in_order() -> Result<()> {
    let all = Parties::new()?;
    let files = [
        all.result(&[1]),
        all.result(&[3, 4]),
        all.named("grid", &[0, 1], &[2]),
        all.result(&[5]),
    ];
    assert_eq!(all.join(&files)?, [1, 2, 3, 4, 9, 5]);
    let files = [
        all.named("last", &[], &[5]),
        all.named("grid", &[1], &[3, 4]),
        all.named("grid", &[0], &[1, 2]),
    ];
    assert_eq!(all.join(&files)?, [1, 2, 3, 4, 9, 5]);
    Ok(())
}

#[test]
fn a_gap_an_overlap_or_a_misfit_is_named() -> Result<()> {
    let all = Parties::new()?;
    let (row, one) = (|| all.result(&[1, 2]), || all.result(&[1]));
    for (files, message) in [
        (vec![], "nothing gives the secret argument grid"),
        (vec![row(), one()], "the secret argument grid[1][1]"),
        (
            vec![row(), row(), one(), one()],
            "d: no secret argument is left",
        ),
        (
            vec![one(), row()],
            "b: grid[0][0] is given twice: a has it too",
        ),
        (
            vec![
                all.named("grid", &[1], &[1, 2]),
                all.named("grid", &[1, 1], &[1]),
            ],
            "b: grid[1][1] is given twice",
        ),
        (
            vec![all.named("grid", &[2], &[1, 2])],
            "there is no grid[2]",
        ),
        (
            vec![all.named("grid", &[1], &[1, 2, 3])],
            "is secret i4[3], but grid[1] must be secret i4[2]",
        ),
        (vec![all.named("other", &[], &[1])], "has no argument other"),
        (vec![all.named("rate", &[], &[1])], "rate must be public"),
    ] {
        assert_fails(all.join(&files), message);
    }
    Ok(())
}

#[test]
fn a_client_cannot_supply_a_public_argument() -> Result<()> {
    let all = Parties::new()?;
    let bundle = Bundle::new(all.client.identity(), Role::Arguments, vec![all.rate()?]);
    assert_fails(bundle, "rate is not encrypted");
    Ok(())
}

#[test]
fn a_whole_public_array_fills_its_argument_and_travels_once() -> Result<()> {
    let mut signature = crate::tally().interface().signature;
    signature.arguments = vec![Port::new(
        "table",
        8,
        Signedness::Unsigned,
        &[1 << 18, 4],
        false,
    )];
    let array = |length| vec![Scalar::Array(PublicArray::splat(&Int::new(8, 7), length))];
    let whole = signature.part("table", &[], array(1 << 20))?;
    let row = signature.join(&[], std::slice::from_ref(&whole))?;

    let key = crate::client();
    let message = key.identity().pack_rows(&vec![row; 5])?;
    assert!(message.len() < 1_100_000);
    let [Scalar::Array(table)] = &key.identity().unpack_rows(&message)?[4][0][..] else {
        unreachable!()
    };
    assert_eq!(table.get((1 << 20) - 1), Some(Int::new(8, 7)));

    let piece = signature.part("table", &[3], vec![Scalar::Public(Int::new(8, 0)); 4])?;
    assert_fails(
        signature.join(&[], &[whole.clone(), piece]),
        "no piece of it",
    );
    assert_fails(signature.join(&[], &[whole.clone(), whole]), "given twice");
    assert_fails(
        signature.join(&[], &[]),
        "nothing gives the public argument table",
    );
    assert_fails(signature.part("table", &[], array(5)), "but 5 were given");
    Ok(())
}
