"""Builds emitted crates, and runs them encrypted."""

import re
import subprocess

from conftest import ROOT
from scytale.compiler.crate import write_crate

EVERY_OP_MAIN = """
use every_op::scytale_runtime::{ClientKey, Evaluator, Parameters, Result, Unsigned};

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let client = ClientKey::generate(&Parameters::from_json(every_op::PARAMETERS)?)?;
    let server = Evaluator::new(&client.server_key()?);
    let row = |a, b| -> Result<_> { Ok([Unsigned::<2>::new(a)?, Unsigned::new(b)?]) };
    let votes = client.encrypt(&[row(1, 3)?, row(1, 2)?])?;
    for (limit, flip) in [(3, false), (200, true)] {
        let (total, sums, bits) = every_op::tally(&server, &votes, &limit, &flip)?;
        let sums = client.decrypt(&sums)?.map(|row| row.map(|sum| sum.value().clone()));
        println!("{} {sums:?} {bits}", client.decrypt(&total)?.value());
    }
    Ok(())
}
"""

CHECKS_MAIN = """
use checks::scytale_runtime::{ClientKey, Error, Evaluator, Parameters, Unsigned};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = ClientKey::generate(&Parameters::from_json(checks::PARAMETERS)?)?;
    let server = Evaluator::new(&client.server_key()?);
    let mut x = client.encrypt(&Unsigned::<2>::new(1)?)?;
    println!("{}", checks::step(&server, &x, &false).unwrap_err());
    for _ in 0..4 {
        x = checks::step(&server, &x, &true)?;
        match client.decrypt(&x) {
            Err(Error::Check(check)) => println!("{check}"),
            other => println!("{}", other?),
        }
    }
    Ok(())
}
"""


def run_crate(crate, main):
    (crate / "src" / "main.rs").write_text(main)
    # ./dev sets CARGO_TARGET_DIR to where tfhe is already built.
    command = ["cargo", "run", "--release", "--offline"]
    done = subprocess.run(command, cwd=crate, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr
    return done.stdout


def test_documented_main_runs_each_mappers_crate(shell):
    """The second crate replaces the first, and is long enough to be split into parts."""
    source = ROOT / "examples" / "auction.mlir"
    (main,) = re.findall(
        r"(?s)```rust\n(.*?)```", (ROOT / "docs" / "reference" / "cli.md").read_text()
    )
    for mapper in ("auto", "lut"):
        shell.succeeds("compile", source, "--mapper", mapper, "--emit", "rust", "-o", "auction")
        assert run_crate(shell.folder / "auction", main) == "bidder 1 pays 750\n"


def run_compiled_form(folder, name, main):
    source = ROOT / "tests" / "Target" / "Inputs" / f"{name}.mlir"
    checked = subprocess.check_output(
        ["scytale-opt", source, "--attach-parameters", "--check-noise", "--mlir-print-debuginfo"]
    )
    rust = subprocess.check_output(["scytale-translate", "--emit-tfhe-rust"], input=checked)
    write_crate(folder / name, rust)
    return run_crate(folder / name, main)


def test_every_op(tmp_path):
    printed = run_compiled_form(tmp_path, "every-op", EVERY_OP_MAIN)
    assert printed == "1 [[1, 0], [1, 2]] 2\n1 [[1, 0], [1, 3]] 8\n"


def test_checks_fail_and_the_first_failure_stays(tmp_path):
    assert run_compiled_form(tmp_path, "checks", CHECKS_MAIN).splitlines() == [
        "step.py:3: check failed (index): i < 7",
        "2",
        *['step.py:4: check failed (loop bound): x is "two"'] * 3,
    ]


SALES_MAIN = """
use sales::scytale_runtime::{Bytes, ClientKey, Evaluator, F16, Parameters, Rows, Str};
use sales::{Sale, Tier};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = ClientKey::generate(&Parameters::from_json(sales::PARAMETERS)?)?;
    let server = Evaluator::new(&client.server_key()?);
    let (item, day, price) = (Str::new("té")?, "2024-02-29".parse()?, "-1.3".parse()?);
    let sale = Sale { item, day, price, tier: Tier::Basic };
    let weight = client.encrypt(&F16::new(0.5)?)?;
    for rows in [vec![sale], vec![]] {
        let table = client.encrypt(&Rows::new(rows.clone())?)?;
        let (back, half, tag) = sales::sales(&server, &table, &weight, &Bytes::new(*b"a")?)?;
        assert_eq!(*client.decrypt(&back)?, rows);
        let prices: Vec<_> = rows.iter().map(|row| row.price.to_f64()).collect();
        println!("{prices:?} {} {:?}", client.decrypt(&half)?.to_f64(), &*tag);
    }
    println!("{}", Str::<4>::new("abcde").unwrap_err());
    Ok(())
}
"""


def test_records_and_text_cross_as_themselves(shell):
    source = ROOT / "tests" / "python" / "samples" / "sales.mlir"
    assert shell.run("compile", source, "--emit", "rust", "-o", "sales").returncode == 0
    assert run_crate(shell.folder / "sales", SALES_MAIN).splitlines() == [
        "[-1.25] 0.5 [97]",
        "[] 0.5 [97]",
        '"abcde" has 5 bytes, but there is room for 4',
    ]


SHOP = """
import numpy as np
from scytale import I8, I32, U8, U16, Secret, Tensor


def shop(
    x: Secret[Tensor[[64], I8]],
    w: Tensor[[2, 64], I8],
    i: Secret[U8],
    prices: Tensor[[256, 2], U16],
    stock: Secret[Tensor[[256], U8]],
):
    scores = w.astype(np.int32) @ x
    for k in range(64):
        scores[0] += I32(x[k * k % 64]) * (k % 3)
    stock[i] = 7
    return scores[0], scores[1] < 0, prices[i], stock
"""

SHOP_MAIN = """
use shop::scytale_runtime::{ClientKey, Evaluator, Parameters, Prepared};
use std::array::from_fn;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = ClientKey::generate(&Parameters::from_json(shop::PARAMETERS)?)?;
    let server = Evaluator::new(&client.server_key()?);
    let x = client.encrypt(&from_fn::<i8, 64, _>(|n| n as i8 - 40))?;
    let (i, stock) = (client.encrypt(&200u8)?, client.encrypt(&[1u8; 256])?);
    let prices = Prepared::from_rows(&from_fn::<_, 256, _>(|n| [n as u16, 250 * n as u16]))?;
    let (score, below, price, stock) =
        shop::shop(&server, &x, &[[-3; 64], [5; 64]], &i, &prices, &stock)?;
    println!("{} {}", client.decrypt(&score)?, client.decrypt(&below)?);
    println!("{:?} {:?}", client.decrypt(&price)?, &client.decrypt(&stock)?[199..202]);
    Ok(())
}
"""


def test_lookups_stores_and_wide_sums(shell):
    (shell.folder / "shop.py").write_text(SHOP)
    shell.succeeds("compile", "shop.py", "--emit", "rust", "-o", "shop")
    text = (shell.folder / "shop" / "src" / "lib.rs").read_text()
    assert all(f"rt.{op}(" in text for op in ("packed_lookup", "packed_store", "wide_sum"))
    assert "ValueBase::Among" in text
    score = 1632 + sum((k * k % 64 - 40) * (k % 3) for k in range(64))
    assert run_crate(shell.folder / "shop", SHOP_MAIN) == f"{score} true\n[200, 50000] [1, 7, 1]\n"
