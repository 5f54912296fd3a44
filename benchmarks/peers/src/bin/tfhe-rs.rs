//! The benchmarks on tfhe-rs's integer API, with its default parameters.

use rayon::ThreadPool;
use rayon::prelude::*;
use scytale_peers::{Answer, Job, measure_tfhe, serve};
use tfhe::integer::prelude::*;
use tfhe::integer::server_key::{KVStore, MatchValues};
use tfhe::integer::{ClientKey, CompressedServerKey, RadixCiphertext, ServerKey};
use tfhe::shortint;
use tfhe::shortint::parameters::PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128;
use tfhe::transciphering::Transcipherer;
use tfhe::transciphering::ciphers::aes::{AesFheRoundKeys, AesFheState, AesPlainKey};

const BITS_PER_BLOCK: usize = 2;

fn main() {
    let client = ClientKey::new(PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128);
    let compressed = CompressedServerKey::new_radix_compressed_server_key(&client);
    let server = compressed.decompress();
    serve(compressed, |job, pool| {
        if job.family == "aes" {
            return aes(client.as_ref(), server.as_ref(), job, &pool);
        }
        if let Some(answer) = sample(&client, &server, job, &pool) {
            return answer;
        }
        let encrypt = |&word: &u64| client.encrypt_radix(word, job.width / BITS_PER_BLOCK);
        let arguments = job.words.iter().map(encrypt).collect();
        measure_tfhe(
            &pool,
            || evaluate(&server, &job.family, arguments),
            |results| {
                results
                    .iter()
                    .map(|word| client.decrypt_radix(word))
                    .collect()
            },
        )
    });
}

fn evaluate(key: &ServerKey, family: &str, words: Vec<RadixCiphertext>) -> Vec<RadixCiphertext> {
    match (family, words.as_slice()) {
        ("add", [a, b]) => vec![key.add_parallelized(a, b)],
        ("multiply", [a, b]) => vec![key.mul_parallelized(a, b)],
        ("divide", [a, b]) => vec![key.div_parallelized(a, b)],
        ("greater_than", [a, b]) => vec![key.gt_parallelized(a, b).into_radix(1, key)],
        ("population_count", [word]) => vec![key.count_ones_parallelized(word)],
        ("compare_and_swap" | "sort2" | "sort5", _) => bubble_sort(key, words),
        ("auction", bids) => auction(key, bids),
        ("member", [database @ .., query]) => {
            vec![
                key.contains_parallelized(database, query)
                    .into_radix(1, key),
            ]
        }
        _ => panic!("there is no {family} of {} words", words.len()),
    }
}

/// The families that stand for a part of a workload, and have public words too.
fn sample(client: &ClientKey, key: &ServerKey, job: &Job, pool: &ThreadPool) -> Option<Answer> {
    /// What the whole workload's index, sum and scores need.
    const INDEX_BITS: usize = 9;
    const TOTAL_BITS: usize = 30;
    const SCORE_BITS: usize = 23;

    let blocks = |bits: usize| bits.div_ceil(BITS_PER_BLOCK);
    let encrypt = |word: u64, bits| client.encrypt_radix(word, blocks(bits));
    let widened = |words: &[u64], bits| -> Vec<_> {
        let more = blocks(bits) - blocks(job.width);
        let widen =
            |&word| key.extend_radix_with_trivial_zero_blocks_msb(&encrypt(word, job.width), more);
        words.iter().map(widen).collect()
    };
    let sum = |terms| {
        key.unchecked_sum_ciphertexts_vec_parallelized(terms)
            .expect("there are terms")
    };
    let decrypt = |word: RadixCiphertext| vec![client.decrypt_radix(&word)];
    Some(match (job.family.as_str(), job.words.as_slice()) {
        ("read", [words @ .., index]) => {
            let mut store = KVStore::new();
            for (position, &word) in (0u16..).zip(words) {
                store.insert(position, encrypt(word, job.width));
            }
            let index = encrypt(*index, INDEX_BITS);
            measure_tfhe(pool, || key.kv_store_get(&store, &index).0, decrypt)
        }
        ("total", words) => {
            let terms = widened(words, TOTAL_BITS);
            measure_tfhe(pool, || sum(terms), decrypt)
        }
        ("dot", words) => {
            let (values, weights) = words.split_at(words.len() / 2);
            let values = widened(values, SCORE_BITS);
            let product = |(value, &weight)| key.scalar_mul_parallelized(value, weight);
            measure_tfhe(
                pool,
                || sum(values.par_iter().zip(weights).map(product).collect()),
                decrypt,
            )
        }
        ("match", &[bits, halves, wanted, ref rows @ ..]) => {
            let join = |value: &[u64]| {
                value
                    .iter()
                    .rfold(0, |high, &low| high << 16 | u128::from(low))
            };
            let rows = rows
                .chunks(1 + halves as usize)
                .map(|row| (row[0].into(), join(&row[1..])));
            let rows = MatchValues::new(rows.collect()).expect("the keys are distinct");
            let wanted = encrypt(wanted, bits as usize);
            let split = |word: RadixCiphertext| {
                let value: u128 = client.decrypt_radix(&word);
                (0..halves)
                    .map(|half| u64::from((value >> (16 * half)) as u16))
                    .collect()
            };
            measure_tfhe(
                pool,
                || key.match_value_parallelized(&wanted, &rows).0,
                split,
            )
        }
        _ => return None,
    })
}

fn bubble_sort(key: &ServerKey, mut words: Vec<RadixCiphertext>) -> Vec<RadixCiphertext> {
    for unsorted in (1..words.len()).rev() {
        for i in 0..unsorted {
            let swap = key.gt_parallelized(&words[i], &words[i + 1]);
            (words[i], words[i + 1]) = key.flip_parallelized(&swap, &words[i], &words[i + 1]);
        }
    }
    words
}

/// The highest bid and its index. A tie goes to the later bid.
fn auction(key: &ServerKey, bids: &[RadixCiphertext]) -> Vec<RadixCiphertext> {
    let index_blocks = (bids.len().next_power_of_two().ilog2() as usize).div_ceil(BITS_PER_BLOCK);
    let mut best = bids[0].clone();
    let mut winner: RadixCiphertext = key.create_trivial_zero_radix(index_blocks);
    for (index, bid) in (1u64..).zip(&bids[1..]) {
        let wins = key.ge_parallelized(bid, &best);
        (best, winner) = rayon::join(
            || key.if_then_else_parallelized(&wins, bid, &best),
            || key.if_then_else_parallelized(&wins, index, &winner),
        );
    }
    vec![best, winner]
}

/// tfhe-rs's own AES. It is for counter mode, so its plaintext is public.
fn aes(
    client: &shortint::ClientKey,
    key: &shortint::ServerKey,
    job: &Job,
    pool: &ThreadPool,
) -> Answer {
    let block = |bytes: &[u64]| {
        bytes
            .iter()
            .fold(0, |high, &byte| high << 8 | u128::from(byte))
    };
    let (first_round_key, plaintext) = (&job.words[..16], &job.words[job.words.len() - 16..]);
    let cipher_key = AesPlainKey::from(block(first_round_key)).encrypt(client);
    let mut cipher = AesFheState::new(AesFheRoundKeys::new(key, &cipher_key), block(plaintext));
    let decrypt = |byte: &[_]| {
        byte.iter()
            .rfold(0, |high, bit| high << 1 | client.decrypt(bit) & 1)
    };
    measure_tfhe(
        pool,
        || {
            cipher
                .next_keystream_bits(key, 128)
                .expect("the counter is at its start")
        },
        |bits| bits.into_raw_parts().chunks(8).map(decrypt).collect(),
    )
}
