//! Checks a program's structure, so that the interpreter can trust it: types,
//! registers, scopes and the signature. `typing` has the rule of each op.

use super::calls::check_calls;
use super::format::{Block, Function, Instruction, MAX_BLOCK_DEPTH, Payload, Register, Type};
use super::typing::{Shape, Typing};
use scytale_client::ensure;

use crate::status::check_status;
use crate::{Parameters, Port};
use scytale_client::check_size;
use scytale_client::public_array::check_public_size;

pub(super) fn check_program(payload: &Payload, parameters: &Parameters) -> Result<(), String> {
    payload.types.iter().try_for_each(|&ty| check_type(ty))?;

    // A public result leaves element by element, as a secret one does.
    (payload.signature.results.iter())
        .try_for_each(|port| check_size(port.width, port.length()))?;

    let within = |function: &Function, reason| format!("in '{}': {reason}", function.name);
    let mut functions = Vec::with_capacity(payload.functions.len());
    for function in &payload.functions {
        functions.push(function_shape(payload, function).map_err(|why| within(function, why))?);
    }
    let typing = Typing {
        parameters,
        functions: &functions,
        checks: payload.checks.len(),
    };
    for function in &payload.functions {
        let mut checker = FunctionChecker {
            payload,
            function,
            typing: &typing,
            states: vec![State::Unassigned; function.registers.len()],
        };
        let checked = checker.check_block(&function.body, 0);
        checked.map_err(|why| within(function, why))?;
    }
    check_calls(&payload.functions)?;

    let (index, count) = (payload.entry, functions.len());
    let entry = functions.get(index);
    let entry = entry.ok_or_else(|| format!("the entry is function {index} of {count}"))?;
    let types = |ports: &[Port]| ports.iter().map(Type::of_port).collect();
    let mut declared = Shape {
        inputs: types(&payload.signature.arguments),
        outputs: types(&payload.signature.results),
    };
    if let Some(status) = &payload.status {
        check_status(status.width, status.checks.len())?;
        ensure!(
            payload.signature.has_secret_results(),
            "it has secret checks, but no secret result to carry their status"
        );
        declared.outputs.push(Type::Word(status.width));
    }
    ensure!(
        declared == *entry,
        "the signature says {declared}, but the entry function is {entry}"
    );
    Ok(())
}

fn check_type(ty: Type) -> Result<(), String> {
    match ty {
        Type::Selector => Ok(()),
        Type::Digit(digit) => digit.check(),
        Type::Int(width) | Type::Word(width) | Type::Wide(width) => check_size(width, 1),
        Type::Ints(width, length) => check_public_size(width, length),
        Type::Words(width, length) | Type::Addends(width, length) => check_size(width, length),
    }
}

fn function_shape(payload: &Payload, function: &Function) -> Result<Shape, String> {
    let count = payload.types.len();
    for &index in &function.registers {
        ensure!(
            (index as usize) < count,
            "a register has type {index} of {count}"
        );
    }
    Ok(Shape {
        inputs: types_of(payload, function, &function.body.parameters)?,
        outputs: types_of(payload, function, &function.body.yields)?,
    })
}

fn types_of(
    payload: &Payload,
    function: &Function,
    registers: &[Register],
) -> Result<Vec<Type>, String> {
    let count = function.registers.len();
    let types = registers.iter().map(|&register| {
        ensure!(
            (register as usize) < count,
            "there is no register {register} among {count}"
        );
        Ok(payload.type_of(function, register))
    });
    types.collect()
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unassigned,
    InScope,
    OutOfScope,
}

struct FunctionChecker<'a> {
    payload: &'a Payload,
    function: &'a Function,
    typing: &'a Typing<'a>,
    states: Vec<State>,
}

impl FunctionChecker<'_> {
    fn check_block(&mut self, block: &Block, depth: usize) -> Result<Shape, String> {
        ensure!(
            depth <= MAX_BLOCK_DEPTH,
            "blocks nest more than {MAX_BLOCK_DEPTH} deep"
        );
        let inputs = self.assign(&block.parameters)?;
        for (index, instruction) in block.instructions.iter().enumerate() {
            let checked = self.check_instruction(instruction, depth);
            checked.map_err(|why| match why.strip_prefix("instruction ") {
                Some(nested) => format!("instruction {index}.{nested}"),
                None => format!("instruction {index}: {why}"),
            })?;
        }
        let outputs = self.read(&block.yields)?;

        let results = block.instructions.iter().flat_map(|each| &each.results);
        for &register in block.parameters.iter().chain(results) {
            self.states[register as usize] = State::OutOfScope;
        }
        Ok(Shape { inputs, outputs })
    }

    fn check_instruction(&mut self, instruction: &Instruction, depth: usize) -> Result<(), String> {
        let inputs = self.read(&instruction.operands)?;
        let blocks = instruction.op.blocks().iter();
        let blocks = blocks.map(|block| self.check_block(block, depth + 1));
        let blocks = blocks.collect::<Result<Vec<_>, _>>()?;
        let outputs = self.assign(&instruction.results)?;
        self.typing
            .check(&instruction.op, &Shape { inputs, outputs }, &blocks)
    }

    fn read(&self, registers: &[Register]) -> Result<Vec<Type>, String> {
        let types = types_of(self.payload, self.function, registers)?;
        for &register in registers {
            ensure!(
                self.states[register as usize] == State::InScope,
                "register {register} is read where it has no value"
            );
        }
        Ok(types)
    }

    fn assign(&mut self, registers: &[Register]) -> Result<Vec<Type>, String> {
        let types = types_of(self.payload, self.function, registers)?;
        for &register in registers {
            let state = &mut self.states[register as usize];
            ensure!(
                *state == State::Unassigned,
                "register {register} is assigned twice"
            );
            *state = State::InScope;
        }
        Ok(types)
    }
}
