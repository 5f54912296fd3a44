//! The benchmarks on tfhe-rs's integer API, with its default parameters.

use rayon::ThreadPool;
use scytale_peers::{Answer, Job, measure_tfhe, serve};
use tfhe::integer::prelude::*;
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
