//! What passes between a client and a server: some arguments, or all results.

use serde::{Deserialize, Serialize};

use crate::public_array::only_arguments_are_arrays;
use crate::{
    Check, Compressor, Encryptor, Error, Int, KeyIdentity, Parameters, Port, Result, Row, Scalar,
    Signature,
};

/// All that a client needs to know of a program, and nothing of its body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Interface {
    /// The set that the program was compiled for.
    pub parameters: Parameters,
    /// What it takes and returns.
    pub signature: Signature,
}

/// The contents of a ciphertext file. All of it belongs to one key.
#[derive(Clone, Debug)]
pub struct Bundle {
    key: KeyIdentity,
    role: Role,
    parts: Vec<Part>,
    failure: Option<Check>,
}

/// How a bundle's parts find their places in a call. See [`Signature::join`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// By name and index. Every part is secret.
    Arguments,
    /// In order.
    Results,
}

/// An argument or a result, or a piece of an argument such as `bids[3]`.
#[derive(Clone, Debug)]
pub struct Part {
    /// The name of the whole, and the type and shape of this piece.
    pub port: Port,
    /// The piece's leading indices in the whole.
    pub index: Vec<usize>,
    /// The elements, in row-major order.
    pub elements: Vec<Scalar>,
}

impl Part {
    /// Its name with its indices, such as `bids[3]`.
    pub fn label(&self) -> String {
        label(&self.port.name, &self.index)
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        self.port.check_size()?;
        self.port.check_argument(&self.elements)
    }
}

pub(crate) fn label(name: &str, index: &[usize]) -> String {
    let indices: String = index.iter().map(|at| format!("[{at}]")).collect();
    format!("{}{indices}", name.escape_debug())
}

impl Bundle {
    /// Checks that each part is as its port says, and belongs to `key`.
    pub fn new(key: &KeyIdentity, role: Role, parts: Vec<Part>) -> Result<Self> {
        for part in &parts {
            part.check().map_err(Error::Argument)?;
            // Public arguments are the server's to choose.
            if role == Role::Arguments && !part.port.secret {
                return Err(Error::Argument(format!(
                    "{} is not encrypted",
                    part.label()
                )));
            }
            for element in &part.elements {
                match element {
                    Scalar::Secret(ciphertext) => key.check_owns(ciphertext.identity())?,
                    Scalar::Public(_) => {}
                    Scalar::Array(_) => return Err(only_arguments_are_arrays()),
                }
            }
        }
        Ok(Self {
            key: key.clone(),
            role,
            parts,
            failure: None,
        })
    }

    /// What stands for the results of a call that failed a check in the clear. It has
    /// no parts, and decrypting or joining it gives the error again.
    pub fn of_failure(key: &KeyIdentity, check: Check) -> Self {
        Self {
            key: key.clone(),
            role: Role::Results,
            parts: Vec::new(),
            failure: Some(check),
        }
    }

    /// The results of one call of a program with this signature.
    pub fn of_results(key: &KeyIdentity, signature: &Signature, results: Row) -> Result<Self> {
        let (expected, found) = (signature.results.len(), results.len());
        if found != expected {
            return Err(Error::Argument(format!(
                "expected {expected} results, not {found}"
            )));
        }
        let part = |(port, elements): (&Port, _)| Part {
            port: port.without_prediction(),
            index: Vec::new(),
            elements,
        };
        Self::new(
            key,
            Role::Results,
            signature.results.iter().zip(results).map(part).collect(),
        )
    }

    /// The key that it belongs to.
    pub fn identity(&self) -> &KeyIdentity {
        &self.key
    }

    /// Whether it holds arguments or results.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Its values, in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The check that its call failed in the clear, if any.
    pub fn failure(&self) -> Option<&Check> {
        self.failure.as_ref()
    }

    pub(crate) fn check_succeeded(&self) -> Result<(), Check> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The same values, small enough to download. See [`Compressor::compress`].
    pub fn compressed(&self, key: &impl Compressor) -> Result<Self> {
        let mut bundle = self.clone();
        let elements = bundle.parts.iter_mut().flat_map(|part| &mut part.elements);
        let secrets = elements.filter_map(|element| match element {
            Scalar::Secret(ciphertext) => Some(ciphertext),
            Scalar::Public(_) | Scalar::Array(_) => None,
        });
        let secrets: Vec<_> = secrets.collect();
        let originals: Vec<_> = secrets.iter().map(|secret| (**secret).clone()).collect();
        for (secret, compressed) in secrets.into_iter().zip(key.compress(&originals)?) {
            *secret = compressed;
        }
        Ok(bundle)
    }
}

impl Interface {
    /// It leaves out the signature's noise predictions.
    pub fn new(parameters: &Parameters, signature: &Signature) -> Self {
        let mut signature = signature.clone();
        for port in signature.ports_mut() {
            *port = port.without_prediction();
        }
        Self {
            parameters: parameters.clone(),
            signature,
        }
    }

    /// Encrypts secret arguments, all or some. Each is a name, the leading
    /// indices of a piece if it is not the whole, and the elements.
    pub fn encrypt(
        &self,
        key: &dyn Encryptor,
        arguments: &[(&str, &[usize], &[Int])],
    ) -> Result<Bundle> {
        key.identity().check_serves(&self.parameters)?;
        let values = arguments
            .iter()
            .flat_map(|(_, _, values)| values.iter().cloned());
        let mut secrets = key.encrypt_ints(&values.collect::<Vec<_>>())?.into_iter();
        let parts = arguments.iter().map(|&(name, index, values)| {
            let elements = secrets.by_ref().take(values.len()).map(Scalar::Secret);
            self.signature.part(name, index, elements.collect())
        });
        Bundle::new(
            key.identity(),
            Role::Arguments,
            parts.collect::<Result<_>>()?,
        )
    }
}
