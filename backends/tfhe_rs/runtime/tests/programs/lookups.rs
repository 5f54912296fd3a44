//! Packed lookups, with the same results and counts simulated and encrypted.

use std::ops::ControlFlow;

use scytale_runtime::ciphertext::PortableDigit;
use scytale_runtime::{Bundle, Encryptor, Int, Persist, Program, PublicArray, Row, Scalar};
use serde_json::{Value, json};

use crate::builder::{Builder, file, int, program, word};
use crate::cluster::{COSTS, spread};
use crate::{Bench, assert_fails, encrypted};

/// The bits, extent and stride.
type Axis = (u32, u64, i64);

#[derive(Clone)]
struct Case {
    is_secret: bool,
    width: u32,
    length: usize,
    base: i64,
    axes: Vec<Axis>,
    offsets: Vec<i64>,
    limit: Option<f64>,
}

impl Case {
    /// One of `count` rows that lie one after another.
    fn rows(bits: u32, count: usize, columns: usize, width: u32) -> Self {
        Self {
            is_secret: false,
            width,
            length: count * columns,
            base: 0,
            axes: vec![(bits, count as u64, columns as i64)],
            offsets: (0..columns as i64).collect(),
            limit: None,
        }
    }

    fn secret(self) -> Self {
        let is_secret = true;
        Self { is_secret, ..self }
    }

    fn element(&self, at: i64) -> u64 {
        (at as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.width)
    }

    /// Takes the indices' bits two at a time, the table and the base.
    fn payload(&self) -> Value {
        let bits: u32 = self.axes.iter().map(|axis| axis.0).sum();
        let kind = if self.is_secret { "words" } else { "ints" };
        let index = json!({"words": [2, bits.div_ceil(2)]});
        let types = [index, json!({kind: [self.width, self.length]}), int(64)];
        let mut payload = Builder::default().entry(types, |f, [index, table, base]| {
            let mut selectors = Vec::new();
            for at in 0..bits.div_ceil(2) {
                let at = f.constant(8, at.into());
                let crumb = f.one("extract", &[index, at], word(2));
                selectors.extend(f.selectors(crumb));
            }
            let operands = [&[table, base], &selectors[..bits as usize]].concat();
            let op = json!({"axes": self.axes, "offsets": self.offsets, "variance": 1e-6, "adds": 1e-7, "limit": self.limit});
            let row = json!({"words": [self.width, self.offsets.len()]});
            vec![f.one(json!({"packed_lookup": op}), &operands, row)]
        });
        // A row is quiet enough to be fed back.
        payload[1][1][1][5] = json!([-140.0, -18.0]);
        payload[1][2][0][5] = json!([-140.0, -20.0]);
        payload
    }

    fn program(&self) -> Program {
        Program::from_bytes(&file(&self.payload())).unwrap()
    }

    fn arguments(&self, key: &dyn Encryptor, index: u64) -> Row {
        let secrets = |ints: Vec<Int>| {
            let ciphertexts = key.encrypt_ints(&ints).unwrap();
            ciphertexts.into_iter().map(Scalar::Secret).collect()
        };
        let crumbs = self.axes.iter().map(|axis| axis.0).sum::<u32>().div_ceil(2);
        let crumbs = (0..crumbs).map(|at| Int::new(2, index >> (2 * at)));
        let table = (0..self.length as i64).map(|at| Int::new(self.width, self.element(at)));
        let table = match self.is_secret {
            true => secrets(table.collect()),
            false => {
                let array = PublicArray::from_ints(self.width, &table.collect::<Vec<_>>());
                vec![Scalar::Array(array)]
            }
        };
        let base = Scalar::Public(Int::new(64, self.base as u64));
        vec![secrets(crumbs.collect()), table, vec![base]]
    }

    fn expected(&self, mut index: u64) -> Vec<u64> {
        let mut address = self.base;
        for &(bits, extent, stride) in &self.axes {
            address += (index % (1 << bits)).min(extent - 1) as i64 * stride;
            index >>= bits;
        }
        let element = |offset| self.element(address + offset);
        self.offsets.iter().map(element).collect()
    }

    /// Checks one call, and gives its external products.
    #[track_caller]
    fn run(&self, bench: &Bench, key: &dyn Encryptor, index: u64) -> u64 {
        let before = bench.counts().1;
        let results = self
            .program()
            .call(&bench.evaluator, self.arguments(key, index));
        assert_eq!(
            bench.decode(results.unwrap()).unwrap(),
            self.expected(index)
        );
        bench.counts().1 - before
    }

    #[track_caller]
    fn check(&self, indices: &[u64], products: u64) {
        for bench in [&Bench::simulated(), &*encrypted()] {
            for &index in indices {
                assert_eq!(self.run(bench, &bench.client, index), products);
            }
        }
    }
}

#[test]
fn a_public_table_takes_a_product_for_each_accumulator() {
    // Eight rows share one, and 4,999 come before the last: 625 leaves, and 6 past the extent.
    Case::rows(13, 5000, 32, 8).check(&[0, 2741, 4999, 8191], 630 + 3);
    // The whole table fits one accumulator.
    Case::rows(5, 30, 1, 13).check(&[17, 31], 5);
    // A row of 1,400 digits takes two trees, and an element lies in both.
    Case::rows(2, 3, 200, 13).check(&[1, 3], 2 * 2);
}

#[test]
fn axes_may_run_backwards_and_offsets_may_have_gaps() {
    let case = Case {
        base: 75,
        axes: vec![(3, 6, -10), (0, 1, 7), (4, 9, 100)],
        offsets: vec![-20, -19, 0, 4],
        ..Case::rows(0, 900, 1, 64)
    };
    let bench = Bench::simulated();
    for case in [case.clone(), case.secret()] {
        for index in 0..128 {
            case.run(&bench, &bench.client, index);
        }
        let bench = encrypted();
        case.run(&bench, &bench.client, 6 | 7 << 3);
    }
}

#[test]
fn fresh_words_move_whole_and_any_others_a_digit_at_a_time() {
    Case::rows(9, 500, 1, 32)
        .secret()
        .check(&[0, 20, 21, 499, 511], 187);
    let (case, bench) = (Case::rows(3, 8, 2, 5).secret(), encrypted());
    let (digits, public) = (
        bench.client.with_digits(),
        bench.client.public_key().unwrap(),
    );
    assert_eq!(case.run(&bench, &bench.client, 5), 3);
    assert_eq!(case.run(&bench, &digits, 5), 7 * 6);
    assert_eq!(case.run(&bench, &public, 2), 7 * 6);
}

#[test]
fn a_row_that_is_louder_than_the_limit_is_refreshed() {
    let bench = Bench::simulated();
    // A word of the table has the bound 2^-18, which is 3.8e-6.
    for (limit, rotations) in [(4e-6, 0), (3.9e-6, 2 * 3)] {
        let (limit, before) = (Some(limit), bench.counts().0);
        let case = Case::rows(3, 8, 2, 5).secret();
        Case { limit, ..case }.run(&bench, &bench.client, 6);
        assert_eq!(bench.counts().0 - before, rotations);
    }
}

#[test]
fn a_row_leaves_under_one_new_mask_with_only_its_own_bodies() {
    let (case, bench) = (Case::rows(6, 64, 32, 8), encrypted());
    let (program, arguments) = (case.program(), case.arguments(&bench.client, 9));
    let files = [(); 2].map(|()| {
        let results = program.call(&bench.evaluator, arguments.clone()).unwrap();
        let bundle = Bundle::of_results(bench.client.identity(), program.signature(), results);
        bundle.unwrap().to_bytes().unwrap()
    });
    // One mask of 8 KiB and 128 bodies. The accumulator's other 896 would take 3.5 KiB more.
    assert!(files[0].len() < 12_000, "{}", files[0].len());
    let read = |file: &[u8]| {
        Bundle::from_bytes(file).unwrap().parts()[0]
            .elements
            .clone()
    };
    let digits = |row: &[Scalar]| -> Vec<PortableDigit> {
        let secret = |each: &Scalar| match each {
            Scalar::Secret(ciphertext) => ciphertext.digits().to_vec(),
            _ => unreachable!(),
        };
        row.iter().flat_map(secret).collect()
    };
    let rows = [read(&files[0]), read(&files[1])];
    let places: Vec<_> = (digits(&rows[0]).iter())
        .map(|digit| digit.place_under_mask().unwrap())
        .collect();
    assert!(
        places
            .iter()
            .copied()
            .eq((0..128).map(|at| (places[0].0, at)))
    );
    let parameters = bench.client.parameters();
    let [one, other] = (rows.each_ref()).map(|row| digits(row)[0].expand(parameters).unwrap());
    assert_ne!(one.mask(), other.mask());

    // Fed back as a table, the row is still one accumulator.
    let (second, before) = (Case::rows(5, 32, 1, 8).secret(), bench.counts().1);
    let mut arguments = second.arguments(&bench.client, 30);
    arguments[1] = rows[0].clone();
    let results = second.program().call(&bench.evaluator, arguments).unwrap();
    assert_eq!(bench.decode(results).unwrap(), [case.expected(9)[30]]);
    assert_eq!(bench.counts().1 - before, 5);
}

#[test]
fn threads_and_workers_share_a_large_table() {
    let (case, simulated) = (Case::rows(14, 1 << 14, 32, 8), Bench::simulated());
    let (program, arguments) = (case.program(), case.arguments(&simulated.client, 0));
    let seconds = [1, 2].map(|cores| {
        let monitor = |_: &_| ControlFlow::Continue(());
        let work = program.predict(cores, COSTS, arguments.clone(), monitor);
        work.unwrap().elapsed.as_secs_f64()
    });
    assert!(seconds[0] > 1.9 * seconds[1], "{seconds:?}");

    for bench in [&simulated, &*encrypted()] {
        let arguments = case.arguments(&bench.client, 12_345);
        let (results, pieces) = spread(&program, &bench.evaluator, arguments);
        assert_eq!(bench.decode(results).unwrap(), case.expected(12_345));
        // Each worker gets only its own quarter of the table.
        let largest = pieces.iter().max().unwrap();
        assert!(
            pieces.len() >= 4 && *largest < case.length / 3,
            "{pieces:?}"
        );

        let words = Case::rows(6, 50, 1, 32).secret();
        let arguments = words.arguments(&bench.client, 43);
        let (results, _) = spread(&words.program(), &bench.evaluator, arguments);
        assert_eq!(bench.decode(results).unwrap(), words.expected(43));
    }
}

#[test]
fn a_public_selector_is_a_clear_branch() {
    let lookup = program([word(2), int(2)], |f, [secret, public]| {
        let table = (0..=255u8).cycle().take(16 * 300).collect::<Vec<_>>();
        let table = f.one(json!({"constant": table}), &[], json!({"ints": [8, 4800]}));
        let [low, high] = f.selectors(secret);
        let [first, second] = [0, 1].map(|bit| {
            f.one(
                json!({"public_selector": bit}),
                &[public],
                "selector".into(),
            )
        });
        let offsets = Vec::from_iter(0..100);
        let op = json!({"packed_lookup": [[[4, 16, 300]], offsets, 0.0, 0.0, null]});
        let operands = [table, f.constant(8, 0), first, low, second, high];
        vec![f.one(op, &operands, json!({"words": [8, 100]}))]
    });
    for bench in [&Bench::simulated(), &*encrypted()] {
        let row = bench.call(&lookup, &[&[0b10], &[0b11]]).unwrap();
        assert!(
            row.into_iter()
                .eq((0..100).map(|at| (0b1101 * 300 + at) % 256))
        );
    }
}

#[test]
fn a_row_outside_its_table_is_a_trap() {
    let bench = Bench::simulated();
    for (base, message) in [
        (1, "index 40 is out of range"),
        (-1, "index -1 is out of range"),
    ] {
        let case = Case {
            base,
            ..Case::rows(4, 10, 4, 8)
        };
        let results = (case.program()).call(&bench.evaluator, case.arguments(&bench.client, 0));
        assert_fails(results, message);
    }
}

#[test]
fn the_reader_refuses_a_lookup_that_cannot_run() {
    let refuses = |axes: &[Axis], message| {
        let case = Case {
            axes: axes.into(),
            ..Case::rows(4, 10, 4, 8)
        };
        assert_fails(Program::from_bytes(&file(&case.payload())), message);
    };
    refuses(&[(4, 0, 1)], "has no row");
    refuses(&[(4, 9, i64::MIN)], "reaches further");
    refuses(&[(42, 2, 1)], "the limit is 40");
    refuses(
        &[(20, 1 << 20, 0), (20, 1 << 20, 0)],
        "past the limit of 1073741824",
    );
    let too_long = Case::rows(4, 1 << 28, 3, 16).payload();
    assert_fails(Program::from_bytes(&file(&too_long)), "1073741824 bytes");
}
