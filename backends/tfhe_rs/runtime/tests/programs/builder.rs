//! Writes program files from docs/reference/program-file.md alone, with JSON values in
//! place of MessagePack ones. The reader takes an array of numbers as bytes.

use scytale_runtime::Program;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{PARAMETERS, parameters};

pub type Register = usize;

pub fn int(width: u32) -> Value {
    json!({"int": width})
}

pub fn word(width: u32) -> Value {
    json!({"word": width})
}

pub fn digit(width: u32) -> Value {
    json!({"digit": [width, width, true]})
}

/// Builds the functions of one program, callees first.
#[derive(Default)]
pub struct Builder {
    /// One for each register.
    types: Vec<Value>,
    functions: Vec<Value>,
    /// The current function's first type.
    first_type: usize,
    instructions: Vec<Value>,
}

impl Builder {
    pub fn op<const N: usize>(
        &mut self,
        op: impl Into<Value>,
        operands: &[Register],
        types: [Value; N],
    ) -> [Register; N] {
        let results = types.map(|ty| self.register(ty));
        self.instructions
            .push(json!([op.into(), operands, results[..]]));
        results
    }

    /// An op with one result.
    pub fn one(&mut self, op: impl Into<Value>, operands: &[Register], ty: Value) -> Register {
        self.op(op, operands, [ty])[0]
    }

    pub fn constant(&mut self, width: u32, value: u64) -> Register {
        let bytes = &value.to_le_bytes()[..width.div_ceil(8) as usize];
        self.one(json!({"constant": bytes}), &[], int(width))
    }

    /// The two selectors of a `word<2>`.
    pub fn selectors(&mut self, crumb: Register) -> [Register; 2] {
        let only = self.one("split", &[crumb], digit(2));
        let op = json!({"bootstrap": [[0, 1], [-140.0, -14.0]]});
        self.op(op, &[only], ["selector".into(), "selector".into()])
    }

    /// A `word<2>` from a table.
    pub fn table(&mut self, selectors: &[Register], row: impl Fn(u64) -> u64) -> Register {
        let rows: Vec<_> = (0..1 << selectors.len()).map(row).collect();
        let entry = self.one(json!({"vertical_packing": rows}), selectors, digit(2));
        self.one("join", &[entry], word(2))
    }

    /// A `word<2>` plus one, in one blind rotation.
    pub fn increment(&mut self, crumb: Register) -> Register {
        let selectors = self.selectors(crumb);
        self.table(&selectors, |row| (row + 1) % 4)
    }

    pub fn block<const N: usize>(
        &mut self,
        types: [Value; N],
        body: impl FnOnce(&mut Self, [Register; N]) -> Vec<Register>,
    ) -> Value {
        let parameters = types.map(|ty| self.register(ty));
        let outer = std::mem::take(&mut self.instructions);
        let yields = body(self, parameters);
        let instructions = std::mem::replace(&mut self.instructions, outer);
        json!([parameters[..], instructions, yields])
    }

    /// A loop from 0 to an `i64` that carries one value.
    pub fn repeat(
        &mut self,
        count: Register,
        initial: Register,
        body: impl FnOnce(&mut Self, Register, Register) -> Register,
    ) -> Register {
        let ty = self.types[self.first_type + initial].clone();
        let (zero, one) = (self.constant(64, 0), self.constant(64, 1));
        let block = self.block([int(64), ty.clone()], |f, [counter, carried]| {
            vec![body(f, counter, carried)]
        });
        self.one(json!({"for": block}), &[zero, count, one, initial], ty)
    }

    /// Adds a function, and gives the op that calls it.
    pub fn function<const N: usize>(
        &mut self,
        types: [Value; N],
        body: impl FnOnce(&mut Self, [Register; N]) -> Vec<Register>,
    ) -> Value {
        self.first_type = self.types.len();
        let block = self.block(types, body);
        let registers: Vec<_> = (self.first_type..self.types.len()).collect();
        let index = self.functions.len();
        self.functions
            .push(json!([format!("f{index}"), registers, block]));
        json!({"call": index})
    }

    /// Adds the entry function, and gives the payload.
    pub fn entry<const N: usize>(
        mut self,
        types: [Value; N],
        body: impl FnOnce(&mut Self, [Register; N]) -> Vec<Register>,
    ) -> Value {
        self.function(types, body);
        let entry = self.functions.len() - 1;
        let ports = |field: usize| -> Vec<_> {
            let registers = self.functions[entry][2][field].as_array().unwrap();
            let indices = registers.iter().map(|each| each.as_u64().unwrap() as usize);
            let types = indices.map(|index| self.types.get(self.first_type + index));
            types.flatten().enumerate().map(port).collect()
        };
        let signature = json!(["test", ports(0), ports(2)]);
        json!([
            PARAMETERS,
            signature,
            "{}",
            self.types,
            self.functions,
            entry
        ])
    }

    fn register(&mut self, ty: Value) -> Register {
        self.types.push(ty);
        self.types.len() - 1 - self.first_type
    }
}

fn port((position, ty): (usize, &Value)) -> Value {
    let (kind, size) = ty.as_object().unwrap().iter().next().unwrap();
    let (width, shape) = match size.as_array() {
        Some(array) => (&array[0], &array[1..]),
        None => (size, &[][..]),
    };
    let (name, secret) = (format!("p{position}"), kind.starts_with("word"));
    json!([name, width, "signless", shape, secret, null])
}

/// A file with any header fields and a right checksum.
pub fn seal(kind: &[u8; 4], version: u32, hash: [u8; 32], payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u64).to_le_bytes();
    let start = [
        b"SCYTALE\0",
        &kind[..],
        &version.to_le_bytes(),
        &hash,
        &length,
    ]
    .concat();
    let checksum = Sha256::digest([&start, payload].concat());
    [&start, &checksum[..], payload].concat()
}

pub fn file(payload: &Value) -> Vec<u8> {
    let payload = rmp_serde::to_vec(payload).unwrap();
    seal(b"PROG", 1, parameters().content_hash(), &payload)
}

pub fn load(payload: &Value) -> Program {
    Program::from_bytes(&file(payload)).unwrap()
}

/// A program of one function.
pub fn program<const N: usize>(
    types: [Value; N],
    body: impl FnOnce(&mut Builder, [Register; N]) -> Vec<Register>,
) -> Program {
    load(&Builder::default().entry(types, body))
}
