//! Packed stores, with the same results and counts simulated and encrypted.

use scytale_runtime::{Bundle, Encryptor, Persist, Program, Row, Scalar};
use serde_json::{Value, json};

use crate::builder::{Builder, file, word};
use crate::cluster::spread;
use crate::{Bench, assert_fails, encrypted};

/// The bits, extent and stride.
type Axis = (u32, u64, i64);

/// The bounds of an argument's word, and of what one store adds.
const QUIET: f64 = 1.0 / (1 << 22) as f64;
const ADDS: f64 = 1e-6;

#[derive(Clone)]
struct Case {
    length: usize,
    base: i64,
    axes: Vec<Axis>,
    offsets: Vec<i64>,
    limit: Option<f64>,
    value_limit: f64,
}

/// Each store has an index of 8 bits, and values that follow from its number.
const STORES: usize = 3;
const WIDTH: u32 = 31;

impl Case {
    fn new(length: usize, base: i64, axes: &[Axis], offsets: &[i64]) -> Self {
        Self {
            length,
            base,
            axes: axes.into(),
            offsets: offsets.into(),
            limit: None,
            value_limit: 1e-5,
        }
    }

    fn payload(&self) -> Value {
        let bits: u32 = self.axes.iter().map(|axis| axis.0).sum();
        let table = || json!({"words": [WIDTH, self.length]});
        let row = || json!({"words": [WIDTH, self.offsets.len()]});
        let types = [
            table(),
            json!({"words": [2, 4 * STORES]}),
            row(),
            row(),
            row(),
        ];
        let mut payload = Builder::default().entry(types, |f, [mut changed, crumbs, rows @ ..]| {
            let base = f.constant(64, self.base as u64);
            for (store, row) in (0..).zip(rows) {
                let mut selectors = Vec::new();
                for at in 0..4 {
                    let at = f.constant(8, 4 * store + at);
                    let crumb = f.one("extract", &[crumbs, at], word(2));
                    selectors.extend(f.selectors(crumb));
                }
                let operands = [&[changed, base, row], &selectors[..bits as usize]].concat();
                let op = json!([
                    self.axes,
                    self.offsets,
                    0.0,
                    ADDS,
                    self.limit,
                    self.value_limit
                ]);
                changed = f.one(json!({"packed_store": op}), &operands, table());
            }
            vec![changed]
        });
        for port in payload[1][1].as_array_mut().unwrap() {
            port[5] = json!([-140.0, QUIET.log2()]);
        }
        payload[1][2][0][5] = json!([-140.0, QUIET.log2()]);
        payload
    }

    /// The arguments, and the table that they lead to.
    fn call(
        &self,
        key: &dyn Encryptor,
        old: &[u64],
        indices: [u64; STORES],
    ) -> (Program, Row, Vec<u64>) {
        let mut table = old.to_vec();
        let mut arguments = vec![old.to_vec(), Vec::new()];
        for (store, mut index) in (1..).zip(indices) {
            arguments[1].extend((0..4).map(|at| index >> (2 * at) & 3));
            let mut address = self.base;
            for &(bits, extent, stride) in &self.axes {
                address += (index % (1 << bits)).min(extent - 1) as i64 * stride;
                index >>= bits;
            }
            let row = (0..self.offsets.len() as u64).map(|at| 0x2000_0000 * store + 77 * at + 3);
            arguments.push(row.collect());
            for (offset, &value) in self.offsets.iter().zip(arguments.last().unwrap()) {
                table[(address + offset) as usize] = value;
            }
        }
        let program = Program::from_bytes(&file(&self.payload())).unwrap();
        let ports = program.signature().arguments.iter().zip(&arguments);
        let row = ports.map(|(port, values)| {
            let ints = values
                .iter()
                .map(|&value| scytale_runtime::Int::new(port.width, value));
            let secrets = key.encrypt_ints(&ints.collect::<Vec<_>>()).unwrap();
            secrets.into_iter().map(Scalar::Secret).collect()
        });
        let row = row.collect();
        (program, row, table)
    }

    fn table(&self) -> Vec<u64> {
        Vec::from_iter((0..self.length as u64).map(|at| at * 0x0123_4567 % (1 << WIDTH)))
    }

    /// Checks one call, and gives its blind rotations and external products.
    #[track_caller]
    fn run(&self, bench: &Bench, key: &dyn Encryptor, indices: [u64; STORES]) -> (u64, u64) {
        let ((program, arguments, expected), before) =
            (self.call(key, &self.table(), indices), bench.counts());
        let results = program.call(&bench.evaluator, arguments).unwrap();
        assert_eq!(bench.decode(results).unwrap(), expected, "{indices:?}");
        (bench.counts().0 - before.0, bench.counts().1 - before.1)
    }
}

#[test]
fn a_store_takes_two_products_for_each_node_of_a_packed_lookup() {
    // 64 rows share an accumulator: four chains of six rotations, and a tree of three.
    let full = Case::new(256, 0, &[(8, 256, 1)], &[0]);
    for bench in [&Bench::simulated(), &*encrypted()] {
        assert_eq!(
            full.run(bench, &bench.client, [0, 255, 100]),
            (0, 3 * 2 * 27)
        );
    }
}

#[test]
fn every_index_of_every_shape_writes_just_its_row() {
    let cases = [
        Case::new(100, 0, &[(8, 100, 1)], &[0]),
        Case::new(1, 0, &[(2, 1, 1)], &[0]),
        Case::new(90, 27, &[(3, 5, -6), (2, 3, 30)], &[-3, 0, 2]),
        // Rows that overlap, and rows that are all one.
        Case::new(20, 0, &[(3, 7, 1), (3, 6, 2)], &[0, 1, 3]),
        Case::new(4, 1, &[(3, 8, 0)], &[0, 2]),
        // A row of more than one accumulator.
        Case::new(210, 0, &[(2, 3, 70)], &Vec::from_iter(0..70)),
    ];
    let (simulated, bench) = (Bench::simulated(), encrypted());
    for case in cases {
        for index in 0..64 {
            case.run(&simulated, &simulated.client, [index, 4 * index, index]);
        }
        case.run(&simulated, &simulated.client.with_digits(), [3, 250, 9]);
        let [clear, real] =
            [&simulated, &*bench].map(|each| case.run(each, &each.client, [37, 255, 2]));
        assert_eq!(clear, real);
    }
}

#[test]
fn loud_values_and_loud_tables_are_refreshed() {
    let (case, bench) = (Case::new(9, 0, &[(3, 8, 1)], &[0]), Bench::simulated());
    let rotations = |case: Case| case.run(&bench, &bench.client, [1, 2, 1]).0;
    let limited = |stores: f64| Case {
        limit: Some(QUIET + stores * ADDS),
        ..case.clone()
    };
    assert_eq!(rotations(limited(3.5)), 0);
    // The word that no store can reach stays as it is.
    assert_eq!(rotations(limited(2.5)), 8 * 16);
    let (program, mut arguments, _) = Case {
        value_limit: QUIET / 2.0,
        ..case.clone()
    }
    .call(&bench.client, &case.table(), [0; 3]);
    arguments[2] = bench.encode(&program, &[&[], &[], &[5]]).remove(2);
    let before = bench.counts().0;
    program.call(&bench.evaluator, arguments).unwrap();
    assert_eq!(bench.counts().0 - before, 16);
}

#[test]
fn a_stored_table_leaves_packed_and_comes_back_on_a_cluster() {
    let (case, bench) = (Case::new(100, 0, &[(7, 100, 1)], &[0]), encrypted());
    let (program, arguments, first) = case.call(&bench.client, &case.table(), [99, 5, 127]);
    let results = program.call(&bench.evaluator, arguments).unwrap();
    let bundle = Bundle::of_results(bench.client.identity(), program.signature(), results);
    let bytes = bundle.unwrap().to_bytes().unwrap();
    assert!(bytes.len() < 80_000, "{}", bytes.len());

    let (_, mut arguments, second) = case.call(&bench.client, &first, [64, 5, 0]);
    arguments[0] = Bundle::from_bytes(&bytes).unwrap().parts()[0]
        .elements
        .clone();
    let (results, _) = spread(&program, &bench.evaluator, arguments);
    assert_eq!(bench.decode(results).unwrap(), second);
}

#[test]
fn the_reader_refuses_offsets_that_repeat() {
    let payload = Case::new(9, 0, &[(3, 8, 1)], &[0, 0]).payload();
    assert_fails(Program::from_bytes(&file(&payload)), "must ascend");
}
