//! The API of emitted crates, through a sample of one.

mod sample;

use sample::{PARAMETERS, tally};
use scytale_runtime::emitted::*;
use scytale_runtime::{BigInt, ClientKey, Error, Parameters, ResultNoise};

fn parameters() -> Parameters {
    Parameters::from_json(PARAMETERS).unwrap()
}

fn simulation() -> (ClientKey, Evaluator) {
    let client = ClientKey::simulated(&parameters()).unwrap();
    let evaluator = Evaluator::new(&client.server_key().unwrap());
    (client, evaluator)
}

fn crumbs(values: [u8; 4]) -> [Unsigned<2>; 4] {
    values.map(|value| Unsigned::new(value).unwrap())
}

fn expected(mut votes: [u8; 4], limit: u8, flip: bool) -> (Unsigned<2>, [Unsigned<2>; 4], u8) {
    let mut total = 0;
    for vote in votes.iter_mut().take(limit.into()) {
        total = (total + *vote) % 4;
        *vote = total;
    }
    let total = Unsigned::new(total ^ u8::from(flip)).unwrap();
    (total, crumbs(votes), 8 - limit.leading_zeros() as u8)
}

#[test]
fn the_sample_is_right_on_every_input() -> Result<()> {
    let (client, evaluator) = simulation();
    for packed in 0..=255u8 {
        let votes = [0, 2, 4, 6].map(|low| packed >> low & 3);
        let secret = client.encrypt(&crumbs(votes))?;
        for (limit, flip) in [(0, true), (1, false), (3, true), (200, false)] {
            let (total, sums, bits) = tally(&evaluator, &secret, &limit, &flip)?;
            let found = (client.decrypt(&total)?, client.decrypt(&sums)?, bits);
            assert_eq!(found, expected(votes, limit, flip));
        }
    }
    Ok(())
}

#[test]
fn the_sample_runs_encrypted_and_takes_its_own_results() -> Result<()> {
    let client = ClientKey::generate(&parameters())?;
    let evaluator = Evaluator::new(&client.server_key()?).with_threads(2)?;

    let votes = client.encrypt(&crumbs([3, 2, 2, 1]))?;
    let (total, sums, bits) = tally(&evaluator, &votes, &3, &true)?;
    let found = (client.decrypt(&total)?, client.decrypt(&sums)?, bits);
    assert_eq!(found, expected([3, 2, 2, 1], 3, true));
    assert_eq!(evaluator.statistics().digits_read(), 3 * 2 + 2);
    assert_eq!(evaluator.statistics().expansions, 3);
    assert_eq!(evaluator.statistics().external_products, 3 * 4 + 1 + 2);

    let (total, sums, bits) = tally(&evaluator, &sums, &4, &false)?;
    let found = (client.decrypt(&total)?, client.decrypt(&sums)?, bits);
    assert_eq!(found, expected([3, 1, 3, 1], 4, false));
    let refreshes = 4;
    let digits = evaluator.statistics().digits_read();
    assert_eq!(digits, 8 + refreshes + 4 * 2 + 2);
    Ok(())
}

#[test]
fn a_status_passes_through_code_that_knows_nothing_of_checks() -> Result<()> {
    static CHECKS: &[Check] = &[Check::at(CheckKind::Raise, "no", "votes.py", 2)];
    let (client, evaluator) = simulation();
    let (votes, failed) = (client.encrypt(&crumbs([1; 4]))?, client.encrypt(&true)?);
    let votes: [Encrypted<Unsigned<2>>; 4] = evaluator.run(PARAMETERS, |rt| {
        let noise = ResultNoise {
            computed: -30.0,
            flooded: -30.0,
        };
        rt.set_status(&rt.argument(&failed)?, CHECKS, 100, noise);
        rt.result(&rt.argument(&votes)?)
    })?;
    let (total, sums, _) = tally(&evaluator, &votes, &0, &false)?;
    for result in [&total, &sums[3]] {
        let error = client.decrypt(result).unwrap_err();
        assert_eq!(error.to_string(), "votes.py:2: check failed (raise): no");
    }
    Ok(())
}

#[test]
fn sanitizing_bootstraps_each_result_once() -> Result<()> {
    let (client, evaluator) = simulation();
    let (evaluator, votes) = (
        evaluator.with_sanitizing(),
        client.encrypt(&crumbs([3, 2, 2, 1]))?,
    );
    let (total, sums, bits) = tally(&evaluator, &votes, &3, &true)?;
    let found = (client.decrypt(&total)?, client.decrypt(&sums)?, bits);
    assert_eq!(found, expected([3, 2, 2, 1], 3, true));
    assert_eq!(evaluator.statistics().digits_read(), 8 + 5);
    Ok(())
}

#[test]
fn values_of_any_width_and_shape_pass_through() -> Result<()> {
    let (client, evaluator) = simulation();
    let wide = Signed::<201>::new(-(BigInt::from(1) << 200u32))?;
    let grid = [[-1i16, 2, i16::MIN], [4, -5, i16::MAX]];
    let secret = (client.encrypt(&wide)?, client.encrypt(&grid)?);

    type Results = (Encrypted<Signed<201>>, [[Encrypted<i16>; 3]; 2], [u128; 1]);
    let results: Results = evaluator.run(PARAMETERS, |rt| {
        Ok((
            rt.result(&rt.argument(&secret.0)?)?,
            rt.result(&rt.argument(&secret.1)?)?,
            rt.result(&rt.argument(&[u128::MAX])?)?,
        ))
    })?;
    assert_eq!(client.decrypt(&results.0)?, wide);
    assert_eq!(client.decrypt(&results.1)?, grid);
    assert_eq!(results.2, [u128::MAX]);
    Ok(())
}

#[test]
fn a_value_out_of_range_is_refused() {
    assert_eq!(
        Unsigned::<3>::new(8).unwrap_err().to_string(),
        "8 is out of range for an unsigned integer of 3 bits"
    );
    assert!(Unsigned::<3>::new(-1).is_err() && Unsigned::<3>::new(7).is_ok());
    assert!(Signed::<3>::new(4).is_err() && Signed::<3>::new(-5).is_err());
    assert!(Signed::<3>::new(3).is_ok() && Signed::<3>::new(-4).is_ok());
}

#[test]
fn another_key_or_parameter_set_is_refused() -> Result<()> {
    let ((client, _), (stranger, evaluator)) = (simulation(), simulation());
    let votes = client.encrypt(&crumbs([0; 4]))?;
    assert!(matches!(
        stranger.decrypt(&votes),
        Err(Error::WrongKey { .. })
    ));
    let outcome = tally(&evaluator, &votes, &1, &false);
    assert!(matches!(outcome, Err(Error::WrongKey { .. })));

    let paper = include_str!("../../../../../params/paper-1.json");
    let outcome = evaluator.run(paper, |_| Ok(()));
    assert!(matches!(outcome, Err(Error::WrongParameters { .. })));
    Ok(())
}

#[test]
fn a_failure_ends_an_endless_loop_and_keeps_its_cause() {
    let (_, evaluator) = simulation();
    let outcome = evaluator.run(PARAMETERS, |rt| {
        let table = scytale_runtime::emitted::constant_array!(8, &[1, 2, 3]);
        let mut index = Int::new(64, 0);
        while rt.holds(&Int::new(1, 1)) {
            rt.extract(&table, &index);
            index = index.addi(&Int::new(64, 1));
        }
        rt.result::<u64>(&index)
    });
    assert_eq!(
        outcome.unwrap_err().to_string(),
        "the program failed: the index 3 is out of range for an array of 3"
    );
}

#[test]
fn ops_check_their_operands() {
    static SHORT: Table = Table {
        digit: folded(1, 1),
        rows: &[0, 1, 1],
    };
    static FORWARD: Network = Network {
        nodes: &[rotate(0, 1)],
        outputs: &[output(0, 0, folded(1, 1))],
    };
    fn bit(rt: &Run) -> Digit {
        rt.linear(&[], 1, binary(1, 2))
    }
    let cases: [(fn(&Run), _); 6] = [
        (|rt| _ = rt.vertical_packing(&SHORT, &[]), "rows, not 3"),
        (|rt| _ = rt.network::<1>(&FORWARD, &[], &[]), "node 0 reads"),
        (|rt| _ = rt.circuit_bootstrap(&bit(rt)), "that scale, not 2"),
        (|rt| _ = rt.join(&[&bit(rt)]), "not the canonical digits"),
        (|rt| _ = rt.linear(&[], 0, folded(1, 9)), "scale 9"),
        (|rt| _ = rt.split::<2>(&Word::default()), "0 results, not 2"),
    ];
    let (_, evaluator) = simulation();
    for (walk, message) in cases {
        let outcome = evaluator.run(PARAMETERS, |rt| {
            walk(rt);
            Ok(())
        });
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_prepared_table_serves_in_place_of_an_array_and_can_be_changed() -> Result<()> {
    use scytale_runtime::emitted::{Lookup, Prepared, Public, axis};

    type Prices = [[u16; 2]; 3];
    static ROW: Lookup = Lookup {
        axes: &[axis(2, 3, 2)],
        offsets: &[0, 1],
        variance: 1e-6,
        adds: 0.0,
        limit: None,
    };
    fn row_2(client: &ClientKey, prices: &impl Public<Prices>) -> Result<[u16; 2]> {
        let item = client.encrypt(&Unsigned::<2>::new(2)?)?;
        let evaluator = Evaluator::new(&client.server_key()?);
        let row: [Encrypted<u16>; 2] = evaluator.run(&client.parameters().to_json(), |rt| {
            let [digit] = rt.split(&rt.argument(&item)?);
            let [low, high] = rt.batched_circuit_bootstrap(&digit, [0, 1]);
            let (table, base) = (rt.public_array(prices)?, scytale_runtime::Int::new(8, 0));
            rt.result(&rt.packed_lookup(&ROW, &table, &base, &[&low, &high]))
        })?;
        client.decrypt(&row)
    }

    let set = include_str!("../../../../../params/default.json");
    let client = ClientKey::simulated(&scytale_runtime::Parameters::from_json(set)?)?;
    assert_eq!(row_2(&client, &[[1, 2], [3, 4], [500, 6]])?, [500, 6]);
    let mut prices = Prepared::<Prices>::from_rows(&[[1, 2], [3, 4], [5, 6]])?;
    let old = prices.clone();
    prices.set_rows(2, &[[700, 800]])?;
    assert_eq!(
        [row_2(&client, &old)?, row_2(&client, &prices)?],
        [[5, 6], [700, 800]]
    );
    assert!(prices.set_rows(3, &[[0, 0]]).is_err() && Prepared::<Prices>::from_rows(&[]).is_err());
    Ok(())
}
