//! Walks a checked program, and makes the calls into the executor that an
//! emitted crate would.

use std::sync::Arc;

use super::format::{
    Block, Constant, Function, Instruction, Op, Payload, Register, Type, network_outputs,
};
use crate::digit::DigitType;
use crate::executor::{
    Addends, Digit, PromisedStatus, ResultBound, ResultNoise, Run, Selector, ValueBase, Wide, Word,
};
use crate::network::Table;
use crate::{Array, Error, Int, Outcome, Port, Result, Row, Scalar};

const CHECKED: &str = "the reader has checked every register's scope and type";

#[derive(Clone)]
enum Value {
    Int(Int),
    Word(Word),
    Ints(Array<Int>),
    Words(Array<Word>),
    Digit(Digit),
    Selector(Selector),
    Addends(Addends),
    Wide(Wide),
}

macro_rules! accessors {
    ($($name:ident: $variant:ident($ty:ty)),*) => {$(
        fn $name(&self) -> &$ty {
            match self {
                Self::$variant(value) => value,
                _ => unreachable!("{CHECKED}"),
            }
        }
    )*};
}

impl Value {
    accessors!(int: Int(Int), word: Word(Word), ints: Ints(Array<Int>), words: Words(Array<Word>));
    accessors!(digit: Digit(Digit), selector: Selector(Selector));
    accessors!(addends: Addends(Addends), wide: Wide(Wide));
}

/// What a check in the clear does when it fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Checking {
    /// It ends its row.
    Strict,
    /// Nothing, for calls on made-up arguments whose results nobody reads.
    Ignored,
}

/// Every row must match the signature.
pub(super) fn call_rows<'a>(
    payload: &'a Payload,
    run: &Run<'a>,
    rows: &[Row],
    checking: Checking,
) -> Result<Vec<Outcome>> {
    if let Some(noise) = payload.refreshed {
        run.set_refreshed_noise(noise);
    }
    let walk = Walk {
        payload,
        run,
        checking,
    };
    // All rows are walked before any result is awaited, so that they overlap.
    let mut promised = Vec::with_capacity(rows.len());
    for row in rows {
        promised.push(match walk.row(row) {
            Ok(results) => Ok(results),
            Err(Error::Check(check)) => Err(check),
            Err(error) => return Err(error),
        });
    }
    let export_row = |row| match row {
        Ok(results) => walk.export(results).map(Ok),
        Err(check) => Ok(Err(check)),
    };
    promised.into_iter().map(export_row).collect()
}

/// One call's results, before they are computed.
struct Promised {
    results: Vec<Value>,
    status: PromisedStatus,
    /// See [`Run::argument_excess`].
    argument_excess: f64,
}

/// What all rows and functions share.
#[derive(Clone, Copy)]
struct Walk<'a, 'r> {
    payload: &'a Payload,
    run: &'r Run<'a>,
    checking: Checking,
}

impl Walk<'_, '_> {
    fn row(self, row: &Row) -> Result<Promised> {
        let Self { payload, run, .. } = self;
        run.begin_call();
        let ports = payload.signature.arguments.iter().zip(row);
        let arguments = ports.map(|(port, elements)| import(run, port, elements));
        let mut results = self.call(payload.entry, arguments.collect::<Result<_>>()?)?;
        if let Some(status) = &payload.status {
            let (code, noise) = (results.pop().expect(CHECKED), status.prediction.into());
            run.set_shared_status(
                code.word(),
                Arc::clone(&status.checks),
                status.longest_path,
                noise,
            );
        }
        if !payload.signature.has_secret_results() {
            run.drop_statuses();
        }
        let sanitize = |value| match value {
            Value::Word(word) => Value::Word(run.sanitize(&word)),
            Value::Words(words) => {
                Value::Words(words.iter().map(|word| run.sanitize(&word)).collect())
            }
            public => public,
        };
        Ok(Promised {
            results: results.into_iter().map(sanitize).collect(),
            status: run.promise_status()?,
            argument_excess: run.argument_excess(),
        })
    }

    fn export(self, promised: Promised) -> Result<Row> {
        let Self { payload, run, .. } = self;
        let status = run.export_status(promised.status)?;
        let export = |(port, value): (&Port, Value)| {
            let words: Vec<_> = match value {
                Value::Int(int) => return Ok(vec![Scalar::Public(int)]),
                Value::Ints(ints) => return Ok(ints.iter().map(Scalar::Public).collect()),
                Value::Words(words) => words.iter().collect(),
                word => vec![word.word().clone()],
            };
            let noise = (port.prediction).map_or(ResultNoise::UNKNOWN, ResultNoise::from);
            let bound = match port.tracked {
                true => ResultBound::Tracked(noise, promised.argument_excess),
                false => ResultBound::Fixed(noise),
            };
            let secrets = run.export(&words, run.sanitized_bound(bound), status.as_ref())?;
            Ok(secrets.into_iter().map(Scalar::Secret).collect())
        };
        let ports = payload.signature.results.iter();
        ports.zip(promised.results).map(export).collect()
    }

    fn call(self, callee: usize, arguments: Vec<Value>) -> Result<Vec<Value>> {
        let function = &self.payload.functions[callee];
        let mut activation = Activation {
            walk: self,
            function,
            registers: vec![None; function.registers.len()],
        };
        self.run.step();
        activation.run_block(&function.body, arguments)
    }
}

fn import(run: &Run, port: &Port, elements: &[Scalar]) -> Result<Value> {
    let values = elements.iter().map(|element| match element {
        Scalar::Public(int) => Ok(Value::Int(int.clone())),
        Scalar::Array(array) if port.shape.is_empty() => {
            Ok(Value::Int(array.get(0).expect(CHECKED)))
        }
        Scalar::Array(array) => Ok(Value::Ints(Array(array.clone()))),
        Scalar::Secret(ciphertext) => run
            .import(
                ciphertext,
                port.prediction.map(|assumed| assumed.log2_variance),
            )
            .map(Value::Word),
    });
    let mut values = values.collect::<Result<Vec<_>>>()?;
    Ok(match Type::of_port(port) {
        Type::Int(_) | Type::Word(_) => values.swap_remove(0),
        _ if matches!(elements, [Scalar::Array(_)]) => values.swap_remove(0),
        array => gather(array, values.iter()),
    })
}

/// An array of this type from its elements.
fn gather<'v>(array: Type, elements: impl Iterator<Item = &'v Value>) -> Value {
    match array {
        Type::Ints(..) => Value::Ints(elements.map(Value::int).cloned().collect()),
        _ => Value::Words(elements.map(Value::word).cloned().collect()),
    }
}

/// One call of one function.
struct Activation<'a, 'r> {
    walk: Walk<'a, 'r>,
    function: &'a Function,
    registers: Vec<Option<Value>>,
}

impl<'a> Activation<'a, '_> {
    fn run_block(&mut self, block: &'a Block, arguments: Vec<Value>) -> Result<Vec<Value>> {
        self.assign(&block.parameters, arguments);
        for instruction in &block.instructions {
            self.execute(instruction)?;
            self.walk.run.check_running()?;
            self.free(&instruction.last_uses);
        }
        let yielded = self.values(&block.yields).cloned().collect();
        self.free(&block.last_uses);
        Ok(yielded)
    }

    fn execute(&mut self, instruction: &'a Instruction) -> Result<()> {
        let operands = &instruction.operands[..];
        let results = match &instruction.op {
            Op::Assert(check) => {
                if !self.value(operands[0]).int().bit(0) && self.walk.checking == Checking::Strict {
                    return Err(self.walk.payload.checks[*check].clone().into());
                }
                Vec::new()
            }
            Op::Call(callee) => {
                let arguments = self.values(operands).cloned().collect();
                // The callee alone then decides how long its arguments live.
                self.free(&instruction.last_uses);
                self.walk.call(*callee, arguments)?
            }
            Op::If(blocks) => {
                let holds = self.walk.run.holds(self.value(operands[0]).int());
                self.run_block(&blocks[usize::from(!holds)], Vec::new())?
            }
            Op::Insert => {
                let changed = self.insert(instruction);
                self.assign(&instruction.results, [changed]);
                return Ok(());
            }
            Op::For(body) => self.run_for(body, operands)?,
            Op::While(blocks) => self.run_while(blocks, operands)?,
            Op::Split | Op::KeepingSplit(_) | Op::Bootstrap(..) | Op::Network(..) => {
                self.several_results(instruction)
            }
            _ => {
                let result = self.one_result(instruction);
                self.assign(&instruction.results, [result]);
                return Ok(());
            }
        };
        self.assign(&instruction.results, results);
        Ok(())
    }

    fn run_for(&mut self, body: &'a Block, operands: &[Register]) -> Result<Vec<Value>> {
        let [lower, upper, step] = [0, 1, 2].map(|at| self.value(operands[at]).int().clone());
        let mut carried: Vec<_> = self.values(&operands[3..]).cloned().collect();
        for counter in self.walk.run.range(&lower, &upper, &step) {
            carried.insert(0, Value::Int(counter));
            carried = self.run_block(body, carried)?;
        }
        Ok(carried)
    }

    fn run_while(&mut self, blocks: &'a [Block; 2], operands: &[Register]) -> Result<Vec<Value>> {
        let [before, after] = blocks;
        let mut carried = self.values(operands).cloned().collect();
        loop {
            let mut forwarded = self.run_block(before, carried)?;
            if !self.walk.run.holds(forwarded.remove(0).int()) {
                return Ok(forwarded);
            }
            carried = self.run_block(after, forwarded)?;
        }
    }

    #[inline(never)]
    fn insert(&mut self, instruction: &Instruction) -> Value {
        let [element, array, index] = [0, 1, 2].map(|at| instruction.operands[at]);
        let array = match instruction.last_uses.contains(&array) {
            true => self.registers[array as usize].take().expect(CHECKED),
            false => self.value(array).clone(),
        };
        let (run, element, index) = (self.walk.run, self.value(element), self.value(index).int());
        match array {
            Value::Ints(array) => Value::Ints(run.insert_into(element.int(), array, index)),
            Value::Words(array) => Value::Words(run.insert_into(element.word(), array, index)),
            _ => unreachable!("{CHECKED}"),
        }
    }

    // Not inlined, to keep small the stack frames that nest.
    #[inline(never)]
    fn one_result(&self, instruction: &'a Instruction) -> Value {
        let (run, operands) = (self.walk.run, &instruction.operands[..]);
        let operand = |position: usize| self.value(operands[position]);
        let int = |position: usize| operand(position).int();
        let digits = || self.values(operands).map(Value::digit);
        let ty = self
            .walk
            .payload
            .type_of(self.function, instruction.results[0]);

        match (&instruction.op, ty) {
            (Op::Constant(constant), _) => decode_constant(constant, ty),
            (Op::Cmpi(predicate), _) => Value::Int(int(0).cmpi(*predicate, int(1))),
            (Op::Extui, Type::Int(width)) => Value::Int(int(0).extui(width)),
            (Op::Extsi, Type::Int(width)) => Value::Int(int(0).extsi(width)),
            (Op::Trunci, Type::Int(width)) => Value::Int(int(0).trunci(width)),
            (Op::Select, _) => int(0).select(operand(1), operand(2)),
            (Op::FromElements, _) => gather(ty, self.values(operands)),
            (Op::Splat, Type::Ints(_, length)) => Value::Ints(Array::splat(int(0), length)),
            (Op::Splat, Type::Words(_, length)) => {
                Value::Words(Array::splat(operand(0).word(), length))
            }
            (Op::Extract, _) => match operand(0) {
                Value::Ints(array) => Value::Int(run.extract(array, int(1))),
                Value::Words(array) => Value::Word(run.extract(array, int(1))),
                _ => unreachable!("{CHECKED}"),
            },
            (Op::Join, _) => Value::Word(run.join(&digits().collect::<Vec<_>>())),
            (&Op::TrackingJoin(own, adds, limit), _) => {
                Value::Word(run.tracking_join(&digits().collect::<Vec<_>>(), own, adds, limit))
            }
            (Op::PublicWord, _) => Value::Word(run.public_word(int(0))),
            (Op::PublicSelector(bit), _) => Value::Selector(run.public_selector(int(0), *bit)),
            (Op::VerticalPacking(rows), Type::Digit(digit)) => {
                let selectors: Vec<_> = self.values(operands).map(Value::selector).collect();
                Value::Digit(run.submit_table(Table { digit, rows }, &selectors))
            }
            (Op::Linear(weights, constant), Type::Digit(digit)) => {
                let terms: Vec<_> = weights.iter().copied().zip(digits()).collect();
                Value::Digit(run.linear(&terms, *constant, digit))
            }
            (Op::Pack, _) => Value::Words(run.pack(operand(0).words())),
            (Op::PackedLookup(record), _) => {
                let selectors: Vec<_> = self.values(&operands[2..]).map(Value::selector).collect();
                let lookup = &record.lookup();
                Value::Words(match operand(0) {
                    Value::Ints(table) => run.packed_lookup(lookup, table, int(1), &selectors),
                    table => run.packed_lookup(lookup, table.words(), int(1), &selectors),
                })
            }
            (Op::PackedStore(record), _) => {
                let selectors: Vec<_> = self.values(&operands[3..]).map(Value::selector).collect();
                let (table, values) = (operand(0).words(), operand(2).words());
                Value::Words(run.packed_store(&record.store(), table, int(1), values, &selectors))
            }
            (Op::Addends, Type::Addends(_, length)) => {
                Value::Addends(run.addends(operand(0).words(), int(1), length))
            }
            (Op::WideSum(record), _) => {
                let part = |at| {
                    let values = match operand(at + 2) {
                        Value::Ints(positions) => ValueBase::Among(positions),
                        _ => ValueBase::At(int(at + 2)),
                    };
                    let (addends, weights) = (operand(at).addends(), operand(at + 1).ints());
                    (addends, weights, values, int(at + 3), int(at + 4))
                };
                let parts: Vec<_> = (1..operands.len()).step_by(5).map(part).collect();
                Value::Wide(record.with_sum(|sum| run.wide_sum(sum, int(0), &parts)))
            }
            (&Op::WideWord { returned }, Type::Word(width)) => {
                Value::Word(run.wide_word(operand(0).wide(), width, returned))
            }
            (op, _) => Value::Int(op.arithmetic().expect(CHECKED)(int(0), int(1))),
        }
    }

    #[inline(never)]
    fn several_results(&self, instruction: &'a Instruction) -> Vec<Value> {
        let operands = &instruction.operands[..];
        let digits = match &instruction.op {
            Op::Bootstrap(bits, prediction) => {
                let digit = self.value(operands[0]).digit();
                let selectors =
                    self.walk
                        .run
                        .defer_bootstrap(digit, bits.clone(), Some(*prediction));
                return selectors.into_iter().map(Value::Selector).collect();
            }
            Op::Network(nodes, extractions) => {
                let (mut selectors, mut digits, mut amounts) = (Vec::new(), Vec::new(), Vec::new());
                for value in self.values(operands) {
                    match value {
                        Value::Selector(selector) => selectors.push(selector),
                        Value::Int(amount) => amounts.push(amount),
                        digit => digits.push(digit.digit()),
                    }
                }
                let outputs = network_outputs(extractions, self.digit_types(&instruction.results));
                (self.walk.run).checked_network(nodes, outputs, &selectors, &digits, &amounts)
            }
            Op::KeepingSplit(capacity) => self.value(operands[0]).word().keep(*capacity),
            _ => self.value(operands[0]).word().digits().to_vec(),
        };
        digits.into_iter().map(Value::Digit).collect()
    }

    fn digit_types(&self, registers: &[Register]) -> impl Iterator<Item = DigitType> {
        let type_of = |&register| self.walk.payload.type_of(self.function, register);
        registers.iter().map(type_of).filter_map(Type::digit)
    }

    fn value(&self, register: Register) -> &Value {
        self.registers[register as usize].as_ref().expect(CHECKED)
    }

    fn values(&self, registers: &[Register]) -> impl Iterator<Item = &Value> {
        registers.iter().map(|&register| self.value(register))
    }

    fn assign(&mut self, registers: &[Register], values: impl IntoIterator<Item = Value>) {
        for (&register, value) in registers.iter().zip(values) {
            self.registers[register as usize] = Some(value);
        }
    }

    fn free(&mut self, registers: &[Register]) {
        for &register in registers {
            self.registers[register as usize] = None;
        }
    }
}

fn decode_constant(constant: &Constant, ty: Type) -> Value {
    let bytes = &constant.bytes;
    match ty {
        Type::Int(width) => Value::Int(Int::from_le_bytes(width, bytes)),
        Type::Ints(width, length) => {
            let decode = || match bytes.len() == width.div_ceil(8) as usize {
                true => Array::splat(&Int::from_le_bytes(width, bytes), length),
                false => Array::from_le_bytes(width, bytes),
            };
            Value::Ints(constant.array.get_or_init(decode).clone())
        }
        _ => unreachable!("{CHECKED}"),
    }
}
