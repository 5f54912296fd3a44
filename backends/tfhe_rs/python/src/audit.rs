//! The noise of real runs, under a key that never leaves the auditor.

use pyo3::prelude::*;
use scytale_runtime::Prediction;
use scytale_runtime::audit::{self, Encryption, Errors};

use crate::errors::to_python;
use crate::monitor::{Monitor, monitored};
use crate::program::Program;
use crate::rows::import_row;

#[pyclass(module = "scytale._runtime")]
pub struct Auditor(audit::Auditor);

#[pyclass(frozen, get_all, module = "scytale._runtime")]
#[derive(Clone)]
pub struct SiteNoise {
    site: usize,
    log2_failure: f64,
    log2_variance: f64,
    count: u64,
    mean_square: f64,
}

#[pyclass(frozen, get_all, module = "scytale._runtime")]
pub struct CallNoise {
    digits: Vec<SiteNoise>,
    switched: Vec<SiteNoise>,
    sums: Vec<SiteNoise>,
    results: Vec<SiteNoise>,
    digits_read: u64,
    correct: bool,
}

#[pymethods]
impl Auditor {
    #[new]
    #[pyo3(signature = (program, threads = None))]
    fn new(py: Python<'_>, program: &Program, threads: Option<usize>) -> PyResult<Self> {
        let auditor = py.detach(|| audit::Auditor::new(&program.0, threads));
        auditor.map(Self).map_err(to_python)
    }

    #[pyo3(signature = (program, arguments, progress, *, worst))]
    fn call(
        &mut self,
        py: Python<'_>,
        program: &Program,
        arguments: Vec<Vec<Bound<'_, PyAny>>>,
        progress: Py<PyAny>,
        worst: Option<f64>,
    ) -> PyResult<CallNoise> {
        let row = import_row(program.0.signature(), &arguments)?;
        let encryption = match worst {
            Some(log2_variance) => Encryption::Worst { log2_variance },
            None => Encryption::Fresh,
        };

        let call = |monitor: Monitor| self.0.call(&program.0, &row, encryption, monitor);
        monitored(py, Some(progress), call).map(export)
    }
}

fn export(noise: audit::CallNoise) -> CallNoise {
    let at_bootstraps = |errors: fn(&audit::BootstrapNoise) -> Errors| {
        let sites = noise.bootstraps.iter();
        sites
            .filter_map(|at| site_noise(at.prediction.site as usize, at.prediction, errors(at)))
            .collect()
    };
    let results = noise.results.iter().enumerate();
    CallNoise {
        digits: at_bootstraps(|at| at.digits),
        switched: at_bootstraps(|at| at.switched),
        sums: (noise.sums.iter())
            .filter_map(|at| site_noise(0, at.prediction, at.digits))
            .collect(),
        results: results
            .filter_map(|(index, &(prediction, errors))| site_noise(index, prediction?, errors))
            .collect(),
        digits_read: noise.digits_read,
        correct: noise.correct,
    }
}

fn site_noise(site: usize, prediction: Prediction, errors: Errors) -> Option<SiteNoise> {
    (errors.count > 0).then(|| SiteNoise {
        site,
        log2_failure: prediction.log2_failure,
        log2_variance: prediction.log2_variance,
        count: errors.count,
        mean_square: errors.squares / errors.count as f64,
    })
}
