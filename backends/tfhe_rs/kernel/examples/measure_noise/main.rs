//! Takes the samples for `./dev noise`, which compares them with the compiler's
//! model. It reads one [`Request`] as JSON, and prints a line of JSON a key.

mod bench;
mod failures;
mod stages;
mod whole_arrays;

use std::error::Error;

use scytale_kernel::{ConversionPlan, ConversionPlans, Parameters};
use serde::Deserialize;
use serde_json::{Value, json};

use bench::Bench;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// A parameter set, which need not be secure.
    parameters: Value,
    /// One for each key.
    seeds: Vec<u64>,
    experiment: Experiment,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Experiment {
    /// Only prints how the kernel makes selectors, and needs no key.
    Plans {},
    Stages(stages::Plan),
    BootstrapFailures(failures::BootstrapPlan),
    DecryptionFailures(failures::DecryptionPlan),
}

fn main() -> Result<(), Box<dyn Error>> {
    let request: Request = serde_json::from_reader(std::io::stdin())?;
    let parameters = Parameters::insecure_from_json(&request.parameters.to_string())?;
    for seed in request.seeds {
        let bench = || Bench::new(&parameters, seed);
        let line = match &request.experiment {
            Experiment::Plans {} => plans(&parameters),
            Experiment::Stages(plan) => json!(plan.run(&mut bench())),
            Experiment::BootstrapFailures(plan) => json!(plan.run(&mut bench())),
            Experiment::DecryptionFailures(plan) => json!(plan.run(&mut bench())),
        };
        println!("{line}");
    }
    Ok(())
}

/// As `scytale params show` has them under `conversions`.
fn plans(parameters: &Parameters) -> Value {
    let describe = |plan: ConversionPlan| {
        json!({
            "selector": plan.gadget,
            "block_size": plan.block_size,
            "exact_splits": plan.exact_splits,
        })
    };
    let plans = ConversionPlans::new(parameters);
    json!({"bootstrap": describe(plans.bootstrap), "expansion": plans.expansion.map(describe)})
}
