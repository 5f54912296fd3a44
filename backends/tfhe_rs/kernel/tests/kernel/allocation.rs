use allocation_counter::measure;
use scytale_kernel::{Accumulator, Bootstrap};

use crate::fixture::default_keys;

#[test]
fn a_warm_evaluator_allocates_only_its_results() {
    let mut bench = default_keys().bench();
    let [_, one] = bench.constants();
    let digit = bench.encrypt(1, 2);
    let mut accumulator = Accumulator::embed(&bench.parameters, &digit);
    let other = accumulator.rotated(1);
    let evaluator = &mut bench.evaluator;

    let mut cmuxes = || {
        evaluator.cmux(&one, &mut accumulator, &other);
        evaluator.rotate_if(&one, &mut accumulator, 3);
    };
    cmuxes();
    assert_eq!(measure(cmuxes).count_total, 0);

    let mut look_up = || drop(evaluator.vertical_packing(&[&one; 13], |row| row as u64));
    look_up();
    assert_eq!(measure(look_up).count_total, 1);

    // The list of lists, and two lists. The selectors take the memory of earlier ones.
    let requests = [Bootstrap {
        digit: &digit,
        width: 2,
        bits: &[0, 1],
    }; 2];
    // Other tests share that memory, and may get to it first.
    let count = |_| measure(|| drop(evaluator.bootstrap(&requests))).count_total;
    assert_eq!(
        (0..100).map(count).find(|&count| count <= 1 + 2),
        Some(1 + 2)
    );
}
