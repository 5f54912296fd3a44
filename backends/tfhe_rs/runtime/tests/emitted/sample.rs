//! `tally`, in the form that `scytale-translate --emit-tfhe-rust` prints.
//!
//! ```text
//! tally(votes: secret [u2; 4], limit: u8, flip: i1) -> (secret u2, secret [u2; 4], u8)
//!   total = 0
//!   for i in 0..4:
//!     if i < limit: total += votes[i]; votes[i] = total
//!   bits = 0
//!   while limit != 0: limit >>= 1; bits += 1
//!   return total ^ flip, votes, bits
//! ```

use scytale_runtime::emitted::*;

/// The parameter set that this program was compiled for, as JSON.
pub const PARAMETERS: &str = include_str!("../../../../../params/default.json");

/// Runs `tally` on encrypted arguments.
pub fn tally(
    evaluator: &Evaluator,
    votes: &[Encrypted<Unsigned<2>>; 4],
    limit: &u8,
    flip: &bool,
) -> Result<(Encrypted<Unsigned<2>>, [Encrypted<Unsigned<2>>; 4], u8)> {
    evaluator.run(PARAMETERS, |rt| {
        let (r0, r1, r2) = f_tally(
            rt,
            &rt.argument(votes)?,
            &rt.argument(limit)?,
            &rt.argument(flip)?,
        );
        Ok((rt.result(&r0)?, rt.result(&r1)?, rt.result(&r2)?))
    })
}

fn f_tally(rt: &Run, v0: &Array<Word>, v1: &Int, v2: &Int) -> (Word, Array<Word>, Int) {
    // A long body is split into parts. Values cross between them in a frame.
    let mut frame = Frame::new();
    frame.put(0, v0);
    frame.put(1, v1);
    frame.put(2, v2);
    f_tally_part0(rt, &mut frame);
    f_tally_part1(rt, &mut frame);
    (frame.take(5), frame.take(4), frame.take(6))
}

fn f_tally_part0(rt: &Run, frame: &mut Frame) {
    let v0: Array<Word> = frame.take(0);
    let v1: Int = frame.get(1);
    let v3 = Int::new(64, 0);
    let v4 = Int::new(64, 4);
    let v5 = Int::new(64, 1);
    let v6 = rt.public_word(&Int::new(2, 0));
    let (mut v7, mut v8) = (v6.clone(), v0.clone());
    for v9 in rt.range(&v3, &v4, &v5) {
        let v10 = v9.cmpi(Predicate::Ult, &v1.extui(64));
        (v7, v8) = if rt.holds(&v10) {
            let v11 = rt.extract(&v8, &v9);
            let v12 = f_add(rt, &v7, &v11);
            let v13 = rt.insert(&v12, &v8, &v9);
            (v12.clone(), v13.clone())
        } else {
            (v7.clone(), v8.clone())
        };
    }
    frame.put(3, &v7);
    frame.put(4, &v8);
}

fn f_tally_part1(rt: &Run, frame: &mut Frame) {
    let v1: Int = frame.take(1);
    let v2: Int = frame.take(2);
    let v7: Word = frame.take(3);
    let v14 = Int::new(8, 0);
    let v15 = Int::new(8, 1);
    let (mut v16, mut v17) = (v1.clone(), v14.clone());
    let v18 = loop {
        let v19 = v16.cmpi(Predicate::Ne, &v14);
        if !rt.holds(&v19) {
            break v17.clone();
        }
        (v16, v17) = (v16.shrui(&v15), v17.addi(&v15));
    };
    let [v20] = rt.split(&v7);
    let [v21, v22] = rt.batched_circuit_bootstrap(&v20, [0, 1]);
    let v23 = rt.public_selector(&v2, 0);
    let v24 = rt.vertical_packing(&TABLE_0, &[&v21, &v23]);
    let v25 = rt.linear(&[(1, &v24)], 1, folded(1, 1));
    let v26 = rt.circuit_bootstrap(&v25);
    let v27 = rt.vertical_packing(&TABLE_1, &[&v26, &v22]);
    let v28 = rt.join(&[&v27]);
    frame.put(5, &v28);
    frame.put(6, &v18);
}

fn f_add(rt: &Run, v0: &Word, v1: &Word) -> Word {
    let [v2] = rt.split(v0);
    let [v3] = rt.split(v1);
    let [v4, v5] = rt.batched_circuit_bootstrap(&v2, [0, 1]);
    let [v6, v7] = rt.batched_circuit_bootstrap(&v3, [0, 1]);
    let [v8] = rt.network(&NETWORK_0, &[&v4, &v5, &v6, &v7], &[]);
    rt.join(&[&v8])
}

static TABLE_0: Table = Table {
    digit: folded(1, 1),
    rows: &[0, 1, 1, 0],
};

static TABLE_1: Table = Table {
    digit: folded(2, 2),
    rows: &[1, 0, 3, 2],
};

static NETWORK_0: Network = Network {
    nodes: &[
        polynomial(&[0, 1, 3, 2, 0, 1, 3], 2),
        rotate_if(0, 0, 1),
        rotate_if(1, 1, 2),
        rotate_if(2, 2, 1),
        rotate(3, 2),
        cmux(3, 3, 4),
    ],
    outputs: &[output(5, 0, folded(2, 2))],
};
