//! Merges a call's own status with those that came with its arguments.
//!
//! The first that is not 0 wins: the arguments' in their order, then the call's own. The
//! result counts in the union of their lists of checks, so a chain of calls stops growing
//! once it has met each check. Only how many statuses there are steers the work, and
//! never their values.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::task::Work;
use super::{ResultBound, ResultNoise, Run, Selector, Word};
use crate::digit::split_int;
use crate::digit::{MAX_SCALE, canonical_digits};
use crate::network::{Node, cmux, output};
use crate::status::{Status, check_status, status_width};
use crate::{Check, Error, Int, Parameters, Result};

/// The statuses of one call.
#[derive(Default)]
pub(super) struct Statuses {
    received: Vec<Arc<Status>>,
    addresses: HashSet<*const Status>,
    own: Option<Code>,
}

/// A [`Status`] inside a run.
pub(crate) struct Code {
    word: Word,
    checks: Arc<[Check]>,
    longest_path: u32,
    bound: ResultBound,
}

/// The status that a call's results will carry.
pub(crate) enum PromisedStatus {
    /// The only one that the arguments had, or none. It costs nothing.
    Unchanged(Option<Arc<Status>>),
    Computed(Code),
}

impl Statuses {
    pub fn receive(&mut self, status: &Arc<Status>) {
        if self.addresses.insert(Arc::as_ptr(status)) {
            self.received.push(Arc::clone(status));
        }
    }
}

impl Code {
    fn width(&self) -> u32 {
        status_width(self.checks.len())
    }
}

impl Run<'_> {
    /// Gives the call a status of its own, before any result is taken. `word` is 0, or k
    /// if the k-th of `checks` failed first. `longest_path` is how many CMUXes a digit of
    /// the parameter set can pass and still be bootstrapped.
    pub fn set_status(&self, word: &Word, checks: &[Check], longest_path: u32, noise: ResultNoise) {
        self.set_shared_status(word, checks.into(), longest_path, noise);
    }

    pub(crate) fn set_shared_status(
        &self,
        word: &Word,
        checks: Arc<[Check]>,
        longest_path: u32,
        noise: ResultNoise,
    ) {
        if self.passes(check_status(word.width(), checks.len())) {
            // A status is always held as digits.
            let word = Word::new(word.digits().iter().cloned(), word.bound());
            self.statuses.borrow_mut().own = Some(Code {
                word,
                checks,
                longest_path,
                bound: ResultBound::Fixed(noise),
            });
        }
    }

    /// Ends a call whose results need no status.
    pub(crate) fn drop_statuses(&self) {
        self.statuses.take();
    }

    /// Ends a call, and submits the work of merging its statuses.
    pub(crate) fn promise_status(&self) -> Result<PromisedStatus> {
        let Statuses {
            mut received, own, ..
        } = self.statuses.take();
        let own = match own {
            None if received.len() <= 1 => return Ok(PromisedStatus::Unchanged(received.pop())),
            Some(own) if received.is_empty() => {
                return Ok(PromisedStatus::Computed(Code {
                    word: self.sanitize(&own.word),
                    bound: self.sanitized_bound(own.bound),
                    ..own
                }));
            }
            own => own.map(|own| Code {
                word: own
                    .word
                    .digits()
                    .iter()
                    .map(|digit| self.randomize(digit))
                    .collect(),
                ..own
            }),
        };
        let import = |status: &Arc<Status>| Code {
            word: self.import_as_it_is(&status.code),
            checks: Arc::clone(&status.checks),
            longest_path: status.longest_path,
            bound: ResultBound::Fixed(ResultNoise::UNKNOWN),
        };
        let codes = received.iter().map(import).chain(own).collect();
        self.merge_all(codes).map(PromisedStatus::Computed)
    }

    /// Takes a status out of the run, once it has been computed.
    pub(crate) fn export_status(&self, status: PromisedStatus) -> Result<Option<Arc<Status>>> {
        Ok(match status {
            PromisedStatus::Unchanged(status) => status,
            PromisedStatus::Computed(code) => Some(Arc::new(Status {
                code: self.export(&[code.word], code.bound, None)?.swap_remove(0),
                checks: code.checks,
                longest_path: code.longest_path,
            })),
        })
    }

    /// The status of a run that makes one call. Asking again costs nothing.
    pub(crate) fn sole_status(&self) -> Result<Option<Arc<Status>>> {
        let status = self.export_status(self.promise_status()?)?;
        if let Some(status) = &status {
            self.statuses.borrow_mut().receive(status);
        }
        Ok(status)
    }

    /// A merge adds one CMUX a bit to its result's path. So each pass merges as many
    /// neighbours as the noise allows, and the next pass bootstraps what it made.
    fn merge_all(&self, mut codes: Vec<Code>) -> Result<Code> {
        let limit = codes
            .iter()
            .map(|code| code.longest_path)
            .min()
            .unwrap_or(0);
        while codes.len() > 1 {
            let before = codes.len();
            let (mut groups, mut path) = (vec![Vec::new()], 0);
            for code in codes {
                path += code.width();
                match groups.last_mut() {
                    Some(group) if path <= limit || group.is_empty() => group.push(code),
                    _ => {
                        path = code.width();
                        groups.push(vec![code]);
                    }
                }
            }
            if groups.len() == before {
                return Err(Error::Argument(format!(
                    "the parameter set allows {limit} CMUXes in a row, which is too few to \
                     merge the statuses of so many checks"
                )));
            }
            codes = groups
                .into_iter()
                .map(|group| self.merge(group, limit))
                .collect();
        }
        Ok(codes.swap_remove(0))
    }

    /// One decision diagram, whose accumulators hold all digits of the merged code.
    fn merge(&self, mut codes: Vec<Code>, longest_path: u32) -> Code {
        if codes.len() == 1 {
            return codes.swap_remove(0);
        }
        let (mut checks, mut numbers) = (Vec::new(), HashMap::new());
        for check in codes.iter().flat_map(|code| &*code.checks) {
            numbers.entry(check).or_insert_with(|| {
                checks.push(check.clone());
                checks.len() as u32
            });
        }
        let (parameters, width) = (self.key.parameters(), status_width(checks.len()));

        // Node k is the constant k.
        let constants = (0..=checks.len() as u64).map(|code| Int::new(width, code));
        let mut nodes: Vec<_> = constants.map(|code| constant(&code, parameters)).collect();
        let (mut selectors, mut root) = (Vec::new(), 0);
        for code in codes.iter().rev() {
            let failures = code.checks.iter().map(|check| numbers[check]);
            let leaves = std::iter::once(root).chain(failures).collect();
            root = decision_tree(&mut nodes, leaves, selectors.len() as u32);
            selectors.extend(self.selectors_of(&code.word).take(code.width() as usize));
        }

        let types: Vec<_> = canonical_digits(width, parameters).collect();
        let outputs = (0..).zip(&types).map(|(at, &ty)| output(root, at, ty));
        let work = Work::Network(Cow::Owned(nodes), outputs.collect());
        let digits = self.submit_leveled(work, &selectors.iter().collect::<Vec<_>>(), &[], &types);
        Code {
            word: digits.into_iter().collect(),
            checks: checks.into(),
            longest_path,
            // A status is only ever bootstrapped or decrypted, so nothing reads its bound.
            bound: ResultBound::Fixed(ResultNoise::UNKNOWN),
        }
    }

    fn selectors_of(&self, word: &Word) -> impl Iterator<Item = Selector> {
        let digits = word.digits().iter();
        digits.flat_map(|digit| self.defer_bootstrap(digit, (0..digit.ty.width).collect(), None))
    }
}

/// A polynomial whose first coefficients are the digits of `value`.
fn constant(value: &Int, parameters: &Parameters) -> Node {
    let digits = split_int(value, parameters);
    let numerators = digits.map(|(ty, bits)| ty.encode(bits).numerator(MAX_SCALE));
    Node::Polynomial(numerators.collect(), MAX_SCALE)
}

/// Adds the CMUXes that choose the leaf whose position the selectors from `selector` on
/// spell, lowest first. Gives their root.
fn decision_tree(nodes: &mut Vec<Node>, mut leaves: Vec<u32>, mut selector: u32) -> u32 {
    while leaves.len() > 1 {
        let choose = |pair: &[u32]| match *pair {
            [if_false, if_true] => {
                nodes.push(cmux(selector, if_false, if_true));
                nodes.len() as u32 - 1
            }
            _ => pair[0],
        };
        leaves = leaves.chunks(2).map(choose).collect();
        selector += 1;
    }
    leaves[0]
}
