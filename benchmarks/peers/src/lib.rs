//! What the peers share: each is a process that makes its keys once, and then
//! answers the harness's jobs, a line of JSON each way.

pub mod heir;

use std::io::stdin;
use std::sync::Arc;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};
use serde_json::json;

// HEIR's code is compiled against this crate alone.
pub use {rayon, tfhe};

/// One call of one benchmark.
#[derive(Deserialize)]
pub struct Job {
    pub family: String,
    pub width: usize,
    /// The elements of all arguments, in order.
    pub words: Vec<u64>,
    threads: usize,
}

/// A job's decrypted results, and what their evaluation alone took.
#[derive(Serialize)]
pub struct Answer {
    pub words: Vec<u64>,
    pub seconds: f64,
    pub blind_rotations: u64,
}

/// Announces the size of the key that a server is sent, then answers jobs until
/// stdin ends. `run` is given the only threads that it may compute on.
pub fn serve(server_key: impl Serialize, mut run: impl FnMut(&Job, Arc<ThreadPool>) -> Answer) {
    let key_bytes = bincode::serialized_size(&server_key).expect("a key has a size");
    // A server would not keep this form, so it must not count as the peer's memory.
    drop(server_key);
    println!("{}", json!({ "key_bytes": key_bytes }));
    for line in stdin().lines() {
        let job: Job = serde_json::from_str(&line.expect("stdin is text")).expect("a job");
        let pool = ThreadPoolBuilder::new().num_threads(job.threads).build();
        println!(
            "{}",
            json!(run(&job, Arc::new(pool.expect("threads start"))))
        );
    }
}

/// Times work on tfhe-rs and counts its bootstraps, then decrypts its results.
pub fn measure_tfhe<T: Send>(
    pool: &ThreadPool,
    evaluate: impl FnOnce() -> T + Send,
    decrypt: impl FnOnce(T) -> Vec<u64>,
) -> Answer {
    tfhe::reset_pbs_count();
    let start = Instant::now();
    let results = pool.install(evaluate);
    Answer {
        seconds: start.elapsed().as_secs_f64(),
        blind_rotations: tfhe::get_pbs_count(),
        words: decrypt(results),
    }
}
