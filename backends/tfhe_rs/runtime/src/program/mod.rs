//! Program files: reading, checking and running them.

mod calls;
mod check;
mod compression;
mod format;
mod interpreter;
mod liveness;
mod packed;
mod sites;
mod typing;

pub(crate) use interpreter::Checking;

use std::ops::ControlFlow;
use std::path::Path;

use crate::{
    Check, ClientKey, Cluster, Costs, Encryptor, Error, Evaluator, FileKind, Int, Interface,
    Outcome, Parameters, Prediction, Result, Row, Scalar, Signature, Statistics, read_file,
};
use format::Payload;
use scytale_client::file::read_paths;

/// A compiled program that has passed every check.
pub struct Program {
    parameters: Parameters,
    payload: Payload,
}

impl Program {
    /// Reads the contents of a `.scy` file.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let (header, payload) = FileKind::Program.open(file)?;
        let payload = compression::decompress(payload).map_err(Error::InvalidProgram)?;
        let mut payload = Payload::decode(&payload).map_err(Error::InvalidProgram)?;
        read_paths(file, payload.signature.ports_mut()).map_err(Error::InvalidProgram)?;
        let parameters = Parameters::insecure_from_json(&payload.parameters)?;
        if parameters.content_hash() != header.parameters_hash() {
            return Err(Error::InvalidProgram(
                "its parameter set does not have the hash in its header".into(),
            ));
        }
        check::check_program(&payload, &parameters).map_err(Error::InvalidProgram)?;
        payload.functions.iter_mut().for_each(liveness::annotate);
        sites::number(&mut payload.functions);
        Ok(Self {
            parameters,
            payload,
        })
    }

    /// Reads a `.scy` file. One that is not sound is refused before it is in memory.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&read_file(FileKind::Program, path)?)
    }

    /// What a client needs to know. It leaves out the noise predictions, which
    /// would say something of the body.
    pub fn interface(&self) -> Interface {
        Interface::new(&self.parameters, self.signature())
    }

    /// The parameter set that it was compiled for.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// What it takes and returns.
    pub fn signature(&self) -> &Signature {
        &self.payload.signature
    }

    /// The compiler's report, as JSON text.
    pub fn report(&self) -> &str {
        &self.payload.report
    }

    /// The checks that the server makes in the clear.
    pub fn public_checks(&self) -> &[Check] {
        &self.payload.checks
    }

    /// The checks whose outcome only decryption shows.
    pub fn secret_checks(&self) -> &[Check] {
        (self.payload.status.as_ref()).map_or(&[], |status| &status.checks)
    }

    pub(crate) fn status_prediction(&self) -> Option<Prediction> {
        Some(self.payload.status.as_ref()?.prediction)
    }

    /// Calls the program once. A check that fails in the clear is [`Error::Check`].
    pub fn call(&self, evaluator: &Evaluator, arguments: Row) -> Result<Row> {
        let mut results = self.call_rows(evaluator, &[arguments], |_| ControlFlow::Continue(()))?;
        Ok(results.swap_remove(0))
    }

    /// As [`Self::try_rows`], but all or nothing: the first row that fails is the error.
    pub fn call_rows(
        &self,
        evaluator: &Evaluator,
        rows: &[Row],
        monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<Vec<Row>> {
        all_or_nothing(self.try_rows(evaluator, rows, monitor)?)
    }

    /// Calls the program once for each row. The calls share batches and threads, and
    /// one that fails a check does not stop the others.
    ///
    /// `monitor` gets the work done so far, on this thread and at most ten times
    /// a second. If it breaks, the result is [`Error::Stopped`].
    pub fn try_rows(
        &self,
        evaluator: &Evaluator,
        rows: &[Row],
        monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<Vec<Outcome>> {
        self.run_rows(evaluator, rows, Checking::Strict, monitor)
    }

    pub(crate) fn run_rows(
        &self,
        evaluator: &Evaluator,
        rows: &[Row],
        checking: Checking,
        monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<Vec<Outcome>> {
        self.check_rows(rows)?;
        evaluator.run_monitored(&self.parameters, Box::new(monitor), |run| {
            interpreter::call_rows(&self.payload, run, rows, checking)
        })
    }

    /// As [`Self::try_spread_rows`], but all or nothing.
    pub fn spread_rows(
        &self,
        evaluator: &Evaluator,
        cluster: &mut dyn Cluster,
        costs: Costs,
        rows: Vec<Row>,
        monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<Vec<Row>> {
        all_or_nothing(self.try_spread_rows(evaluator, cluster, costs, rows, monitor)?)
    }

    /// As [`Self::try_rows`], but cuts the calls into pieces for a cluster's workers.
    /// The evaluator's own thread runs only what reads no selector. Selectors that came
    /// with the arguments are not used, since they would have to travel.
    pub fn try_spread_rows(
        &self,
        evaluator: &Evaluator,
        cluster: &mut dyn Cluster,
        costs: Costs,
        mut rows: Vec<Row>,
        monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<Vec<Outcome>> {
        self.check_rows(&rows)?;
        for element in rows.iter_mut().flatten().flatten() {
            if let Scalar::Secret(ciphertext) = element {
                *ciphertext = ciphertext.without_selectors();
            }
        }
        evaluator.run_on_cluster(
            &self.parameters,
            (cluster, costs),
            Box::new(monitor),
            |run| interpreter::call_rows(&self.payload, run, &rows, Checking::Strict),
        )
    }

    /// Predicts the statistics of one call on so many cores, by running the scheduler
    /// on a simulated clock. `arguments` are in the clear, and only the public ones matter.
    /// The others are taken for fresh bits.
    /// The call goes on past any check that they fail.
    pub fn predict(
        &self,
        cores: usize,
        costs: Costs,
        mut arguments: Row,
        monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<Statistics> {
        if cores == 0 {
            return Err(Error::Argument("there must be at least one core".into()));
        }
        let client = ClientKey::simulated(&self.parameters)?;
        let ports = self.signature().arguments.iter().zip(&mut arguments);
        for (port, elements) in ports.filter(|(port, _)| port.secret) {
            let zeros = client.encrypt_ints(&vec![Int::new(port.width, 0); elements.len()])?;
            *elements = zeros.into_iter().map(Scalar::Secret).collect();
        }
        let rows = [arguments];
        self.check_rows(&rows)?;
        Evaluator::new(&client.server_key()?).replay((cores, costs), Box::new(monitor), |run| {
            interpreter::call_rows(&self.payload, run, &rows, Checking::Ignored).map(drop)
        })
    }

    fn check_rows(&self, rows: &[Row]) -> Result<()> {
        let check = |row| self.signature().check_arguments(row);
        rows.iter().try_for_each(check).map_err(Error::Argument)
    }
}

fn all_or_nothing(outcomes: Vec<Outcome>) -> Result<Vec<Row>> {
    outcomes.into_iter().map(|outcome| Ok(outcome?)).collect()
}
