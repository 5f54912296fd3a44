//! Checks in the clear, and the status of secret ones.

use std::ops::ControlFlow;

use scytale_runtime::{CheckKind, Error, Program, Result};
use serde_json::{Value, json};

use crate::builder::{Builder, int, seal, word};
use crate::{Bench, assert_fails, parameters};

/// `f(x, code, ok)` returns x, has `code` as its status, and asserts `ok`.
fn payload() -> Value {
    let mut old = Builder::default().entry([word(2), word(2), int(1)], |f, [x, code, ok]| {
        let [] = f.op(json!({"assert": 0}), &[ok], []);
        vec![x, code]
    });
    old[1][2].as_array_mut().unwrap().pop();
    json!({
        "parameters": old[0], "signature": old[1], "report": old[2],
        "types": old[3], "functions": old[4], "entry": old[5],
        "checks": [{"kind": "index", "message": "no", "location": ["f.c", 7]}],
        "status": {
            "width": 2, "prediction": [-200.0, -20.0], "longest_path": 4,
            "checks": [{"kind": "abort", "message": ""}, {"kind": "value", "message": "two"}],
        },
    })
}

fn read(payload: &Value) -> Result<Program> {
    let payload = rmp_serde::to_vec(payload).unwrap();
    Program::from_bytes(&seal(b"PROG", 2, parameters().content_hash(), &payload))
}

#[test]
fn a_row_that_fails_stops_no_other() -> Result<()> {
    let (bench, program) = (Bench::simulated(), read(&payload())?);
    let rows = [(0, 0), (1, 1), (0, 1), (3, 1)];
    let rows = rows.map(|(code, ok)| bench.encode(&program, &[&[3], &[code], &[ok]]));
    let go_on = |_: &_| ControlFlow::Continue(());
    let outcomes = program.try_rows(&bench.evaluator, &rows, go_on)?;
    let texts = outcomes.into_iter().map(|outcome| {
        match outcome
            .map_err(Error::from)
            .and_then(|row| bench.decode(row))
        {
            Ok(values) => format!("{values:?}"),
            Err(error) => error.to_string(),
        }
    });
    assert_eq!(
        texts.collect::<Vec<_>>(),
        [
            "f.c:7: check failed (index): no",
            "check failed (abort)",
            "[3]",
            "the status is 3, but there are only 2 checks",
        ]
    );
    let all = program.call_rows(&bench.evaluator, &rows, go_on);
    assert!(matches!(all, Err(Error::Check(check)) if check.kind == CheckKind::Index));
    Ok(())
}

#[test]
fn statuses_are_merged_within_the_longest_path() -> Result<()> {
    let bench = Bench::simulated();
    let call_twice = |longest_path: u32| {
        let mut payload = payload();
        payload["status"]["longest_path"] = longest_path.into();
        let program = read(&payload)?;
        let call = |code| {
            program.call(
                &bench.evaluator,
                bench.encode(&program, &[&[0], &[code], &[1]]),
            )
        };
        let mut row = bench.encode(&program, &[&[0], &[0], &[1]]);
        (row[0], row[1]) = (call(0)?.remove(0), call(2)?.remove(0));
        let before = bench.counts().0;
        let results = program.call(&bench.evaluator, row)?;
        let rotations = bench.counts().0 - before;
        assert_fails(bench.decode(results), "two");
        Ok(rotations)
    };
    // Two arguments are refreshed, and three statuses take six CMUXes.
    assert_eq!(call_twice(6)?, 2 + 3);
    assert_eq!(call_twice(4)?, 2 + 3 + 1);
    assert_fails(call_twice(3), "allows 3 CMUXes in a row");
    Ok(())
}

#[test]
fn the_reader_checks_checks() {
    let cases: [(fn(&mut Value), _); 5] = [
        (|file| file["checks"] = json!([]), "it is check 0 of 0"),
        (|file| file["checks"][0]["kind"] = "oops".into(), "oops"),
        (
            |file| file["status"]["width"] = 1.into(),
            "1 bits cannot stand for 2 checks",
        ),
        (|file| file["status"] = Value::Null, "the signature says"),
        (|file| file["later"] = 1.into(), "unknown field `later`"),
    ];
    for (damage, message) in cases {
        let mut payload = payload();
        damage(&mut payload);
        assert_fails(read(&payload).map(drop), message);
    }
}
