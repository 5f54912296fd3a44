//! The executor's promises about batches, threads, memory and failure.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Barrier;
use std::sync::atomic::Ordering::SeqCst;

use scytale_runtime::{Error, Program};
use serde_json::json;

use crate::builder::{digit, int, program, word};
use crate::spy::spy;
use crate::{Bench, assert_fails};

/// Increments each element of an array: all the work is independent.
fn increment_each(length: u64) -> (Program, Vec<u64>, Vec<u64>) {
    let array = json!({"words": [2, length]});
    let program = program([array.clone()], |f, [crumbs]| {
        let length = f.constant(64, length);
        vec![f.repeat(length, crumbs, |f, index, crumbs| {
            let old = f.one("extract", &[crumbs, index], word(2));
            let new = f.increment(old);
            f.one("insert", &[new, crumbs, index], array)
        })]
    });
    let values = |offset| (0..length).map(|i| (i * i / 3 + offset) % 4).collect();
    (program, values(0), values(1))
}

/// Increments one value again and again: none of the work is independent.
fn chain() -> Program {
    program([word(2), int(64)], |f, [x, count]| {
        vec![f.repeat(count, x, |f, _, x| f.increment(x))]
    })
}

fn with_lookahead(bench: Bench, selectors: usize) -> Bench {
    Bench {
        evaluator: bench.evaluator.with_lookahead(selectors),
        ..bench
    }
}

#[test]
fn one_thread_is_the_callers_own_and_fills_its_batches() {
    let (program, before, after) = increment_each(20);
    let (bench, log) = spy(1, |_| Ok(()));
    assert_eq!(bench.call(&program, &[&before]).unwrap(), after);
    assert_eq!(*log.batch_widths.lock().unwrap(), [8, 8, 4]);
    assert_eq!(bench.evaluator.statistics().batches, 3);
    let caller = HashSet::from([std::thread::current().id()]);
    assert_eq!(*log.threads.lock().unwrap(), caller);
    // Each batch's selectors are read and freed before the next is made.
    assert_eq!(log.peak_selectors.load(SeqCst), 16);
}

#[test]
fn every_thread_gets_an_equal_share_at_the_same_time() {
    let (program, before, after) = increment_each(12);
    let all_inside = Barrier::new(4);
    let (bench, log) = spy(4, move |_| {
        all_inside.wait();
        Ok(())
    });
    assert_eq!(bench.call(&program, &[&before]).unwrap(), after);
    assert_eq!(*log.batch_widths.lock().unwrap(), [3; 4]);
    assert_eq!(log.threads.lock().unwrap().len(), 4);
}

#[test]
fn rows_share_batches() {
    let (program, (bench, log)) = (chain(), spy(1, |_| Ok(())));
    let rows: Vec<_> = (0..4)
        .map(|x| bench.encode(&program, &[&[x], &[5]]))
        .collect();
    let results = program.call_rows(&bench.evaluator, &rows, |_| ControlFlow::Continue(()));
    let results = results.unwrap().into_iter();
    let results: Vec<_> = results.flat_map(|row| bench.decode(row).unwrap()).collect();
    assert_eq!(results, [1, 2, 3, 0]);
    assert_eq!(*log.batch_widths.lock().unwrap(), [4; 5]);
}

#[test]
fn the_lookahead_bounds_live_selectors_even_if_every_bootstrap_comes_first() {
    const LENGTH: usize = 300;
    // A serial sum, which reads one element's selectors a step.
    let sum = program([(); LENGTH].map(|_| word(2)), |f, crumbs| {
        let selectors = crumbs.map(|crumb| f.selectors(crumb));
        let add = |sum, term: &[usize; 2]| {
            let sum = f.selectors(sum);
            f.table(&[sum, *term].concat(), |row| (row + row / 4) % 4)
        };
        vec![selectors[1..].iter().fold(crumbs[0], add)]
    });
    for threads in [1, 3] {
        for lookahead in [0, 1, 40] {
            let (bench, log) = spy(threads, |_| Ok(()));
            let bench = with_lookahead(bench, lookahead);
            let total = bench.call(&sum, &[&[3][..]; LENGTH]).unwrap();
            assert_eq!(total, [3 * LENGTH as u64 % 4]);
            // Beyond the window, one table's selectors may await their reader,
            // and the walk may still hold those of another.
            assert!(log.peak_selectors.load(SeqCst) <= lookahead + 2 * 4);
            assert_eq!(log.live_selectors.load(SeqCst), 0);
        }
    }
}

#[test]
fn more_selectors_may_be_needed_at_once_than_the_lookahead() {
    let parity = program([(); 50].map(|_| word(2)), |f, crumbs| {
        let selectors = crumbs.map(|crumb| f.selectors(crumb)).concat();
        let mut nodes = vec![json!({"polynomial": [[1], 2]})];
        nodes.extend((0..100).map(|step| json!({"rotate_if": [step, step, 1024]})));
        let sign = f.one(
            json!({"network": [nodes, [[100, 0]]]}),
            &selectors,
            digit(2),
        );
        vec![f.one("join", &[sign], word(2))]
    });
    let bench = with_lookahead(spy(2, |_| Ok(())).0, 4);
    let mut crumbs = [&[3][..]; 50];
    assert_eq!(bench.call(&parity, &crumbs).unwrap(), [1]);
    crumbs[17] = &[2];
    assert_eq!(bench.call(&parity, &crumbs).unwrap(), [2]);
}

#[test]
fn memory_does_not_grow_with_a_loop() {
    let (program, bench) = (chain(), with_lookahead(Bench::simulated(), 200));
    let peak = |rounds: u64| {
        let measured = allocation_counter::measure(|| {
            let result = bench.call(&program, &[&[1], &[rounds]]).unwrap();
            assert_eq!(result, [(1 + rounds) % 4]);
        });
        measured.bytes_max
    };
    let (short, long) = (peak(5_001), peak(100_002));
    assert!(long <= short + short / 10, "{short} bytes, then {long}");
}

#[test]
fn an_insert_does_not_copy_its_array() {
    let allocated = |length| {
        let (program, before, after) = increment_each(length);
        let measured = allocation_counter::measure(|| {
            assert_eq!(
                Bench::simulated().call(&program, &[&before]).unwrap(),
                after
            );
        });
        measured.bytes_total
    };
    let (short, long) = (allocated(2_000), allocated(20_000));
    assert!(long <= 15 * short, "{short} bytes, then {long}");
}

#[test]
fn a_network_frees_each_accumulator_at_its_last_use() {
    let peak = |length: usize| {
        let doubling = program([], |f, []| {
            let mut nodes = vec![json!({"polynomial": [[1], 2]})];
            nodes.extend((0..length).map(|node| json!({"combine": [[2, node], [-1, node]]})));
            let last = f.one(json!({"network": [nodes, [[length, 0]]]}), &[], digit(2));
            vec![f.one("join", &[last], word(2))]
        });
        let bench = Bench::simulated();
        let run = || assert_eq!(bench.call(&doubling, &[]).unwrap(), [1]);
        allocation_counter::measure(run).bytes_max
    };
    // A simulated accumulator takes 2,048 bytes.
    assert!(peak(1010) - peak(10) < 1000 * 64);
}

#[test]
fn any_number_of_threads_gives_the_same_results_and_counts() {
    let (program, before, after) = increment_each(3000);
    for (threads, lookahead) in [(2, 2000), (3, 16), (16, 100)] {
        let bench = with_lookahead(spy(threads, |_| Ok(())).0, lookahead);
        assert_eq!(bench.call(&program, &[&before]).unwrap(), after);
        assert_eq!(bench.call(&chain(), &[&[2], &[501]]).unwrap(), [3]);
        assert_eq!(bench.counts(), (3501, 7002));
    }
}

#[test]
fn a_network_that_is_split_among_threads_gives_the_same_results_and_counts() {
    // Output i is digit i, negated 65 times if the low bit of digit i + 1 is set.
    let negations = program([(); 3].map(|_| word(2)), |f, crumbs| {
        let selectors = crumbs.map(|crumb| f.selectors(crumb)[0]);
        let digits = crumbs.map(|crumb| f.one("split", &[crumb], digit(2)));
        let mut nodes: Vec<_> = (0..3).map(|at| json!({"embed": at})).collect();
        nodes.extend((0..3 * 65).map(|at| json!({"rotate_if": [(at + 1) % 3, at, 1024]})));
        let op = json!({"network": [nodes, [[197, 0], [195, 0], [196, 0]]]});
        let outputs = f.op(op, &[selectors, digits].concat(), [(); 3].map(|_| digit(2)));
        outputs.map(|each| f.one("join", &[each], word(2))).into()
    });
    for threads in [1, 2] {
        let bench = spy(threads, |_| Ok(())).0;
        assert_eq!(
            bench.call(&negations, &[&[1], &[2], &[1]]).unwrap(),
            [2, 1, 1]
        );
        assert_eq!(bench.counts(), (3, 195));
    }
}

#[test]
fn a_failure_or_a_panic_on_any_thread_ends_an_endless_run() {
    for threads in [1, 4] {
        let (bench, log) = spy(threads, |batch| match batch {
            5 => Err(Error::Backend("the device is gone".into())),
            9 => panic!("batch {batch}"),
            _ => Ok(()),
        });
        let endless = || bench.call(&chain(), &[&[0], &[i64::MAX as u64]]);
        assert_fails(endless(), "the device is gone");
        assert_fails(endless(), "the back end panicked: batch 9");
        assert_eq!(log.live_selectors.load(SeqCst), 0);
        assert_eq!(bench.call(&chain(), &[&[0], &[3]]).unwrap(), [3]);
    }
}

#[test]
fn the_monitor_sees_progress_and_can_stop_an_endless_run() {
    let (program, (bench, _)) = (chain(), spy(2, |_| Ok(())));
    let rows = [bench.encode(&program, &[&[0], &[i64::MAX as u64]])];
    let mut seen = Vec::new();
    let outcome = program.call_rows(&bench.evaluator, &rows, |progress| {
        seen.push(progress.blind_rotations);
        seen.dedup();
        match seen.len() {
            3 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    });
    assert!(matches!(outcome, Err(Error::Stopped)));
    assert!(seen.is_sorted() && seen[2] <= bench.counts().0);
}

#[test]
fn the_number_of_threads_has_limits() {
    for threads in [0, 4097] {
        let outcome = Bench::simulated().evaluator.with_threads(threads);
        assert_fails(outcome, &format!("from 1 to 4096, not {threads}"));
    }
}
