//! Takes the samples for `./dev noise`, which compares them with the compiler's
//! model. It reads one [`Request`] as JSON, and prints a line of JSON a key.

mod bench;
mod failures;
mod stages;

use std::error::Error;

use scytale_kernel::Parameters;
use serde::Deserialize;
use serde_json::Value;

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
    Stages(stages::Plan),
    BootstrapFailures(failures::BootstrapPlan),
    DecryptionFailures(failures::DecryptionPlan),
}

fn main() -> Result<(), Box<dyn Error>> {
    let request: Request = serde_json::from_reader(std::io::stdin())?;
    let parameters = Parameters::insecure_from_json(&request.parameters.to_string())?;
    for seed in request.seeds {
        let bench = &mut Bench::new(&parameters, seed);
        let line = match &request.experiment {
            Experiment::Stages(plan) => serde_json::to_string(&plan.run(bench)),
            Experiment::BootstrapFailures(plan) => serde_json::to_string(&plan.run(bench)),
            Experiment::DecryptionFailures(plan) => serde_json::to_string(&plan.run(bench)),
        };
        println!("{}", line?);
    }
    Ok(())
}
