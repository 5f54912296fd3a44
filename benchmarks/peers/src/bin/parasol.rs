//! The benchmarks on the circuits of Parasol's runtime. Arguments and results
//! are GLWE ciphertexts, as in its own benchmarks.

use std::sync::Arc;
use std::time::Instant;

use parasol_runtime::fluent::{FheCircuitCtx, UInt, UIntGraphNodes};
use parasol_runtime::{
    CircuitProcessor, ComputeKeyNonFft, DEFAULT_128, Encryption, Evaluation, FheOp,
    L1GgswCiphertext as Ggsw, L1GlweCiphertext as Glwe, SecretKey, TURBO_CHUNGUS_128,
};
use rayon::ThreadPool;
use scytale_peers::{Answer, Job, serve};

/// The most tasks in flight, as in Parasol's own benchmarks.
const TASKS: usize = 16_384;

struct Keys {
    secret: SecretKey,
    encryption: Encryption,
    evaluation: Evaluation,
}

fn main() {
    let parameters = match std::env::args().nth(1).as_deref() {
        Some("default") => DEFAULT_128,
        Some("turbo") => TURBO_CHUNGUS_128,
        _ => panic!("expected a set: default or turbo"),
    };
    let secret = SecretKey::generate(&parameters);
    let sent = ComputeKeyNonFft::generate(&secret, &parameters);
    let encryption = Encryption::new(&parameters);
    let evaluation = Evaluation::new(Arc::new(sent.fft(&parameters)), &parameters, &encryption);
    let keys = Keys {
        secret,
        encryption,
        evaluation,
    };
    serve(sent, |job, pool| match job.width {
        8 => run::<8>(&keys, job, pool),
        16 => run::<16>(&keys, job, pool),
        32 => run::<32>(&keys, job, pool),
        64 => run::<64>(&keys, job, pool),
        width => panic!("there is no benchmark of {width} bits"),
    })
}

fn run<const WIDTH: usize>(keys: &Keys, job: &Job, pool: Arc<ThreadPool>) -> Answer {
    let Keys {
        secret,
        encryption,
        evaluation,
    } = keys;
    let graph = FheCircuitCtx::new();
    let encrypt = |word: u64| UInt::<WIDTH, Glwe>::encrypt_secret(word.into(), encryption, secret);
    let [a, b]: [UIntGraphNodes<WIDTH, Glwe>; 2] =
        [0, 1].map(|i| encrypt(job.words[i]).graph_inputs(&graph).into());
    let [a_selectors, b_selectors] = [&a, &b].map(|word| word.convert::<Ggsw>(&graph));
    let greater = || a_selectors.gt::<Glwe>(&b_selectors, &graph);

    let mut flag = None;
    let words: Vec<UIntGraphNodes<WIDTH, Glwe>> = match job.family.as_str() {
        "add" => vec![a_selectors.add(&b_selectors, &graph).into()],
        "multiply" => vec![a_selectors.mul(&b_selectors, &graph).into()],
        "greater_than" => {
            flag = Some(greater().collect_output(&graph, encryption));
            vec![]
        }
        "compare_and_swap" | "sort2" => {
            let swap = greater().convert::<Ggsw>(&graph);
            vec![swap.select(&b, &a, &graph), swap.select(&a, &b, &graph)]
        }
        family => panic!("there is no {family}"),
    };
    let words: Vec<_> = words
        .iter()
        .map(|word| word.collect_outputs(&graph, encryption))
        .collect();

    let circuit = graph.circuit.borrow();
    let (mut processor, flow) = CircuitProcessor::new(TASKS, Some(pool), evaluation, encryption);
    let start = Instant::now();
    processor
        .run_graph_blocking(&circuit, &flow)
        .expect("the circuit runs");
    let seconds = start.elapsed().as_secs_f64();

    let words = words
        .iter()
        .map(|word| word.decrypt(encryption, secret) as u64);
    let bootstraps = circuit
        .node_weights()
        .filter(|op| matches!(op, FheOp::CircuitBootstrap));
    Answer {
        words: words
            .chain(flag.map(|bit| bit.decrypt(encryption, secret).into()))
            .collect(),
        seconds,
        blind_rotations: bootstraps.count() as u64,
    }
}
