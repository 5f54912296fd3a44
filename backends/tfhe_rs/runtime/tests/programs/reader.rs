//! Bad files get an error that says what is wrong, and never a panic.

use std::ops::ControlFlow;

use scytale_runtime::{Error, FileError, Program, Result, Signedness};
use serde_json::{Value, json};

use crate::builder::{Builder, Register, digit, file, int, load, seal, word};
use crate::{Bench, assert_fails, parameters};

/// A payload that has every kind of instruction with a rule of its own.
fn sample() -> Value {
    let mut builder = Builder::default();
    let increment = builder.function([word(2)], |f, [x]| vec![f.increment(x)]);
    let (words, ints) = (json!({"words": [2, 2]}), json!({"ints": [2, 2]}));
    builder.entry([word(2), int(64)], |f, [x, count]| {
        let y = f.repeat(count, x, |f, _, x| f.one(increment, &[x], word(2)));
        let odd = f.one("trunci", &[count], int(1));
        let table = f.one(json!({"constant": [1, 2]}), &[], ints);
        let entry = f.one("extract", &[table, odd], int(2));
        let entry = f.one("muli", &[entry, entry], int(2));
        let entry = f.one("public_word", &[entry], word(2));
        let branches = [x, entry].map(|yielded| f.block([], |_, []| vec![yielded]));
        let z = f.one(json!({"if": branches}), &[odd], word(2));
        let before = f.block([word(2)], |f, [z]| vec![f.constant(1, 0), z]);
        let after = f.block([word(2)], |_, [z]| vec![z]);
        let z = f.one(json!({"while": [before, after]}), &[z], word(2));

        let public = f.one(json!({"public_selector": 1}), &[count], "selector".into());
        let [secret, _] = f.selectors(y);
        let z = f.one("split", &[z], digit(2));
        let z = f.one(json!({"linear": [[1], 0]}), &[z], digit(2));
        let nodes = json!([
            {"embed": 0}, {"polynomial": [[0, 1], 2]}, {"rotate": [1, 1]},
            {"rotate_if": [1, 2, 1]}, {"combine": [[1, 3]]}, {"cmux": [0, 0, 4]},
        ]);
        let op = json!({"network": [nodes, [[5, 0]]]});
        let chosen = f.one(op, &[secret, public, z], digit(2));
        let chosen = f.one("join", &[chosen], word(2));
        let pair = f.one("from_elements", &[y, y], words.clone());
        vec![f.one("insert", &[chosen, pair, odd], words)]
    })
}

fn read(payload: &Value) -> Result<Program> {
    Program::from_bytes(&file(payload))
}

fn file_error(file: &[u8]) -> FileError {
    match Program::from_bytes(file) {
        Err(Error::File(error)) => error,
        other => panic!("expected a file error, not {:?}", other.err()),
    }
}

#[test]
fn the_sample_is_sound() {
    let program = load(&sample());
    let result = &program.signature().results[0];
    assert_eq!((result.width, &result.shape[..]), (2, &[2][..]));
    assert!(result.secret && result.signedness == Signedness::Signless);
    assert_eq!(program.report(), "{}");
    let results = Bench::simulated().call(&program, &[&[3], &[3]]);
    assert_eq!(results.unwrap(), [2, 3]);
}

#[test]
fn every_truncation_and_every_damaged_byte_is_noticed() {
    let whole = file(&sample());
    for position in 0..whole.len() {
        let error = file_error(&whole[..position]);
        assert!(matches!(error, FileError::Truncated { .. }), "{error}");

        let mut damaged = whole.clone();
        damaged[position] ^= 0x10;
        match (position, file_error(&damaged)) {
            (0..8, error) => assert_eq!(error, FileError::Foreign),
            (48..56, FileError::Truncated { .. } | FileError::Oversized(_)) => {}
            (_, error) => assert_eq!(error, FileError::Damaged),
        }
    }
    let longer = [&whole[..], b"\r\n"].concat();
    assert_eq!(file_error(&longer), FileError::Oversized(2));
}

#[test]
fn the_header_tells_other_files_apart() {
    let (hash, payload) = (parameters().content_hash(), &file(&sample())[88..]);
    for (file, message) in [
        (b"func.func @f()".to_vec(), "not a Scytale file"),
        (seal(b"SKEY", 1, hash, payload), "has the kind 'SKEY'"),
        (seal(b"PROG", 3, hash, payload), "it is newer, so upgrade"),
        (seal(b"PROG", 0, hash, payload), "make the file again"),
        (seal(b"PROG", 1, [0; 32], payload), "the hash in its header"),
        (seal(b"PROG", 1, hash, &[payload, &[0]].concat()), "1 bytes"),
        (seal(b"PROG", 1, hash, b"\xdd\xff\xff\xff\xff"), "decode"),
        (
            seal(b"PROG", 1, hash, b"\x96\xdb\xff\xff\xff\xff"),
            "decode",
        ),
    ] {
        assert_fails(Program::from_bytes(&file), message);
    }
}

#[test]
fn a_wrong_field_is_named() {
    let instruction = |index: usize, field: &str| format!("/4/1/2/1/{index}/{field}");
    let node = |field: &str| instruction(15, &format!("0/network/{field}"));
    for (pointer, value, message) in [
        ("/0".into(), json!("{}"), "missing field"),
        ("/5".into(), json!(2), "the entry is function 2 of 2"),
        ("/1/1/0/4".into(), json!(false), "signature says (i2, i64)"),
        ("/3/0".into(), word(0), "1 to 65536 bits, not 0"),
        (
            "/3/0".into(),
            json!({"words": [1, 1 << 25]}),
            "past the limit",
        ),
        ("/3/1".into(), json!({"digit": [3, 2, true]}), "and scale 2"),
        ("/3/1".into(), digit(1), "not the canonical digits"),
        (
            "/4/0/1/0".into(),
            json!(999),
            "'f0': a register has type 999",
        ),
        (
            "/4/0/2/1/1/0/bootstrap/0".into(),
            json!([1, 0]),
            "ascending",
        ),
        (
            "/4/0/2/1/2/0/vertical_packing".into(),
            json!([0]),
            "2^2 rows",
        ),
        (
            "/4/0/2/1/2/0/vertical_packing/1".into(),
            json!(4),
            "value 4",
        ),
        (
            instruction(2, "0/for/1/0/0/call"),
            json!(7),
            "instruction 2.0: it calls function 7",
        ),
        (
            instruction(2, "1/0"),
            json!(0),
            "with a block (i64, word<2>)",
        ),
        (
            instruction(3, "0"),
            json!("extui"),
            "the type (i64) -> (i1)",
        ),
        (instruction(3, "0"), json!("sqrt"), "unknown variant `sqrt`"),
        (
            instruction(3, "1/0"),
            json!(999),
            "there is no register 999",
        ),
        (
            instruction(3, "1/0"),
            json!(4),
            "4 is read where it has no value",
        ),
        (
            instruction(3, "1/0"),
            json!(20),
            "20 is read where it has no value",
        ),
        (instruction(3, "2/0"), json!(1), "1 is assigned twice"),
        (
            instruction(4, "0/constant"),
            json!([1, 1, 1]),
            "have 3 bytes",
        ),
        (
            instruction(4, "0/constant/1"),
            json!(4),
            "not fit in 2 bits",
        ),
        (
            instruction(10, "0/public_selector"),
            json!(64),
            "bit 64 of 64",
        ),
        (node("0/0/embed"), json!(1), "node 0 reads digit 1 of 1"),
        (
            node("0/1/polynomial/0"),
            json!(vec![0; 1025]),
            "1025 coefficients",
        ),
        (node("0/1/polynomial/1"), json!(9), "the scale 9"),
        (node("0/4/combine/0/1"), json!(4), "does not come before it"),
        (node("0/5/cmux/0"), json!(2), "reads selector 2 of 2"),
        (node("1/0/0"), json!(6), "reads node 6 of 6"),
        (node("1/0/1"), json!(1024), "coefficient 1024 of 1024"),
    ] {
        let mut payload = sample();
        *payload.pointer_mut(&pointer).expect(&pointer) = value;
        assert_fails(read(&payload), message);
    }
}

#[test]
fn recursion_is_refused() {
    let mut builder = Builder::default();
    let first = builder.function([], |f, []| f.op(json!({"call": 1}), &[], []).into());
    let payload = builder.entry([], |f, []| f.op(first, &[], []).into());
    assert_fails(read(&payload), "'f0' is recursive");
}

#[test]
fn nesting_works_up_to_its_limits() {
    fn nest(f: &mut Builder, condition: Register, depth: usize) -> Vec<Register> {
        if depth == 0 {
            return vec![condition];
        }
        let inner = f.block([], |f, []| nest(f, condition, depth - 1));
        let otherwise = f.block([], |_, []| vec![condition]);
        vec![f.one(json!({"if": [inner, otherwise]}), &[condition], int(1))]
    }
    let blocks = |depth| read(&Builder::default().entry([int(1)], |f, [c]| nest(f, c, depth)));
    let calls = |depth| {
        let mut builder = Builder::default();
        let mut callee = builder.function([int(1)], |_, [c]| vec![c]);
        for _ in 2..depth {
            callee = builder.function([int(1)], |f, [c]| vec![f.one(callee, &[c], int(1))]);
        }
        read(&builder.entry([int(1)], |f, [c]| vec![f.one(callee, &[c], int(1))]))
    };
    for deepest in [blocks(64), calls(256)] {
        let results = Bench::simulated().call(&deepest.unwrap(), &[&[1]]);
        assert_eq!(results.unwrap(), [1]);
    }
    assert_fails(blocks(65), "blocks nest more than 64 deep");
    assert_fails(calls(257), "nest more than 256 deep");
}

#[test]
fn endless_nesting_does_not_overflow_the_decoder() {
    // One function, whose block opens a `for` in its first instruction, for ever.
    let start = b"\x96\xa0\x93\xa0\x90\x90\xa0\x90\x91\x93\xa0\x90";
    let level = b"\x93\x90\x91\x93\x81\xa3for";
    let payload = [&start[..], &level.repeat(200_000)].concat();
    let outcome = Program::from_bytes(&seal(b"PROG", 1, [0; 32], &payload));
    assert_fails(outcome, "depth limit");
}

/// Looks a row up, stores it in a table of words, and sums that.
fn sample_of_whole_arrays() -> Value {
    Builder::default().entry([word(2), int(2)], |f, [secret, public]| {
        let (zero, selectors) = (f.constant(4, 0), f.selectors(secret));
        let ints = f.one("splat", &[public], json!({"ints": [2, 6]}));
        let words = f.one("splat", &[secret], json!({"words": [2, 6]}));
        let lookup = json!({"packed_lookup": [[[2, 3, 2]], [0, 1], 0.0, 0.0, 1.0]});
        let operands = [&[ints, zero][..], &selectors].concat();
        let row = f.one(lookup, &operands, json!({"words": [2, 2]}));
        let store = json!({"packed_store": [[[1, 2, 1], [1, 2, 2]], [0, 2], 0.0, 0.0, 1.0, 1.0]});
        let operands = [&[words, zero, row][..], &selectors].concat();
        let words = f.one(store, &operands, json!({"words": [2, 6]}));
        let words = f.one("pack", &[words], json!({"words": [2, 6]}));
        let addends = f.one("addends", &[words, zero], json!({"addends": [2, 5]}));
        let axes = json!([{"strided": [2, 1, 2]}, {"listed": [[0, 3], [1, 0]]}]);
        let plan = json!([0.0, 2, 0.0, 0.5, 4, 0.0, 0.5]);
        let sum = json!({"wide_sum": [[[axes, true, false]], true, [], plan]});
        let sum = f.one(
            sum,
            &[zero, addends, ints, zero, zero, zero],
            json!({"wide": 4}),
        );
        let to_word = |returned| f.one(json!({"wide_word": [returned]}), &[sum], word(5));
        [true, false].map(to_word).into()
    })
}

#[test]
fn whatever_the_reader_accepts_runs_without_a_panic() {
    change_each_value(&sample());
}

#[test]
fn so_does_whatever_it_accepts_of_lookups_stores_and_sums() {
    change_each_value(&sample_of_whole_arrays());
}

/// Changes each value in the payload in several ways, behind a right checksum.
fn change_each_value(sample: &Value) {
    fn pointers(value: &Value, path: String, all: &mut Vec<String>) {
        match value {
            Value::Array(items) => (items.iter().enumerate())
                .for_each(|(index, item)| pointers(item, format!("{path}/{index}"), all)),
            Value::Object(map) => {
                (map.iter()).for_each(|(key, item)| pointers(item, format!("{path}/{key}"), all))
            }
            _ => {}
        }
        all.push(path);
    }
    let (bench, mut all) = (Bench::simulated(), Vec::new());
    pointers(sample, String::new(), &mut all);
    let numbers = (-1..10).chain([
        16,
        255,
        i32::MIN.into(),
        u32::MAX.into(),
        i64::MAX,
        i64::MIN,
    ]);
    let mut replacements: Vec<_> = numbers.map(Value::from).collect();
    replacements.extend([json!([]), json!([0]), json!([0, 0]), int(2), word(2)]);
    replacements.extend(["selector", "select", "splat", "addi", "join"].map(Value::from));

    let (mut accepted, mut refused) = (0, 0);
    for (pointer, replacement) in all
        .iter()
        .flat_map(|p| replacements.iter().map(move |r| (p, r)))
    {
        let mut payload = sample.clone();
        *payload.pointer_mut(pointer).unwrap() = replacement.clone();
        let Ok(program) = read(&payload) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        let rows = [bench.encode(&program, &[&[3], &[3]])];
        // A changed loop may never end.
        let outcome = program.call_rows(&bench.evaluator, &rows, |_| ControlFlow::Break(()));
        assert!(!matches!(outcome, Err(Error::Backend(_))), "{pointer}");
    }
    assert!(accepted > 500 && refused > 5000, "{accepted}, {refused}");
}
