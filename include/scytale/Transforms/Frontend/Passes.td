//===- Passes.td - From source MLIR to circuit form --------*- tablegen -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_PASSES_TD
#define SCYTALE_TRANSFORMS_FRONTEND_PASSES_TD

include "mlir/Pass/PassBase.td"

def SelectEntry : Pass<"select-entry", "::mlir::ModuleOp"> {
  let summary = "Choose the entry function and settle its arguments";
  let description = [{
    Marks the entry with `scytale.entry`, and drops the functions and globals
    that it cannot reach. Each argument gets `scytale.name`, and where the
    options ask, `secret.secret` or a fixed value in `scytale.bound`.

    With `secret=a bind=n=3`, the function `@f(%a: i8, %n: i8)` becomes

    ```mlir
    func.func @f(%a: i8 {scytale.name = "a", secret.secret},
                 %n: i8 {scytale.bound = dense<3> : tensor<i8>, scytale.name = "n"})
        attributes {scytale.entry}
    ```
  }];
  let options = [
    Option<"entry", "entry", "std::string", "",
           "The entry; by default the only public function, or else `main`">,
    ListOption<"secret", "secret", "std::string",
               "More secret arguments, by name or position">,
    ListOption<"bind", "bind", "std::string",
               "Public arguments to fix when compiling, each as ARG=VALUE">,
    Option<"bindFile", "bind-file", "std::string", "",
           "A file with more of those, one on each line">
  ];
}

def LowerTosa : Pass<"lower-tosa", "::mlir::ModuleOp"> {
  let summary = "Turn TOSA into `linalg`, `arith` and `tensor`";
  let description = [{
    Runs MLIR's own conversions on each function that has an op of TOSA.
  }];
}

def CheckSource : Pass<"check-source", "::mlir::ModuleOp"> {
  let summary = "Refuse what no encrypted program can do";
  let description = [{
    Reports unknown types, arguments of dynamic shape, recursion, unknown dialects, calls to
    functions without a body, types past the size limits, and attributes that
    look like misspellings of ours, each with what to write instead. It runs
    before any lowering, so that the errors speak of the user's own ops.
  }];
}

def LowerToLoops : Pass<"lower-to-loops", "::mlir::ModuleOp"> {
  let summary = "Rewrite whole-array ops and parallel loops as `scf.for`";
  let description = [{
    `linalg` ops, elementwise ops on tensors, `tensor.generate`, `pad`, `gather`
    and `scatter`, DMA, and every kind of counted loop become `scf.for` over
    single elements. Tensors stay tensors, and vectors become tensors. Reductions
    go innermost, so that each sum of products stays whole when the loops around
    it stay rolled. An indirect call becomes a switch between direct ones.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect", "::mlir::ub::UBDialect"
  ];
}

def LowerReals : Pass<"lower-reals", "::mlir::ModuleOp"> {
  let summary = "Replace each float by the integer that has its bits";
  let description = [{
    Comparisons, minima, maxima and ops on the sign become integer ops. Every
    other op on floats, and each fixed-point function, becomes a
    `scytale.intrinsic`. The ops must be on scalars, as `--lower-to-loops`
    leaves them.

    ```mlir
    %y = arith.addf %x, %x : f32
    // becomes
    %y = scytale.intrinsic addf(%x, %x) : (i32, i32) -> i32
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::scytale::core::ScytaleDialect"
  ];
}

def SinkLoopBodies : Pass<"sink-loop-bodies", "::mlir::ModuleOp"> {
  let summary = "Put the body of a loop made of `cf` branches after its test";
  let description = [{
    `--lift-cf-to-scf` turns a loop that tests at the top into an `scf.while`
    whose first region holds the body, under an `scf.if`. That branch would end a
    circuit in every round. This pass moves the body to the second region.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def PartiallyEvaluate : Pass<"partially-evaluate", "::mlir::ModuleOp"> {
  let summary = "Run the entry on unknown arguments, and keep what is left";
  let description = [{
    Interprets the entry with every scalar a constant, public or secret. Work on
    constants is done now. Short loops unroll and small functions inline; long
    loops and large repeated functions are kept once. Secret branches run both
    sides and select, and secret indices become `netlist.select`.

    A `cf.assert` stays if its condition and the branches around it are public.
    The others, and the bounds of loops with secret exits, become one more secret
    result, marked `scytale.status`, which says which of them failed first.

    What is left has intrinsics and the ops of circuit form, but no circuits yet:
    secret work lies between `secret.reveal` and `secret.conceal`.

    ```mlir
    func.func @main(%x: !secret.secret<i8>) -> !secret.secret<i8> {
      %0 = secret.reveal %x : !secret.secret<i8> -> i8
      %1 = arith.muli %0, %0 : i8
      %2 = secret.conceal %1 : i8 -> !secret.secret<i8>
      return %2 : !secret.secret<i8>
    }
    ```
  }];
  let options = [
    Option<"unchecked", "unchecked", "bool", "false", "Drop every check">,
    Option<"wholeArrays", "whole-arrays", "bool", "true",
           "Use packed digits and wide sums, if the module has parameters">,
    Option<"unrollLimit", "unroll-limit", "unsigned", "32000",
           "The estimated gates that one loop may unroll to">,
    Option<"maxIter", "max-iter", "unsigned", "0",
           "The most rounds of a loop with a secret exit and no other limit; 0 refuses such a loop">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
    "::scytale::bulk::BulkDialect",
    "::scytale::core::ScytaleDialect", "::scytale::netlist::NetlistDialect",
    "::scytale::secret::SecretDialect"
  ];
}

def TabulateIntrinsics : Pass<"tabulate-intrinsics", "::mlir::ModuleOp"> {
  let summary = "Make one table of real arithmetic on at most 16 bits";
  let description = [{
    Finds the largest computations that hold a `scytale.intrinsic` and depend on
    at most 16 run-time bits, and runs each on every value of those bits. A
    secret index gives a `netlist.select` among constants, and a public one a
    constant tensor. A large table that is read in several places becomes a
    function, so that it is compiled and stored once.

    A function of the C library that no table can hold is refused.
  }];
  let statistics = [Statistic<"numTables", "tables", "Distinct tables made">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect",
    "::scytale::netlist::NetlistDialect"
  ];
}

def ExpandIntrinsics : Pass<"expand-intrinsics", "::mlir::ModuleOp"> {
  let summary = "Spell out intrinsics, and divisions by constants";
  let description = [{
    Replaces each `scytale.intrinsic` by integer ops, and each quotient or
    remainder of a secret and a constant by weighted sums of the secret's bits.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect",
    "::scytale::netlist::NetlistDialect"
  ];
}

def OutlineCircuits : Pass<"outline-circuits", "::mlir::ModuleOp"> {
  let summary = "Gather secret work into as few circuits as possible";
  let description = [{
    Moves all that is computed from a `secret.reveal` into `secret.generic`s.
    A block gets a further circuit only where a secret must pass through a loop,
    a branch, a call or an array. Each op joins the last circuit that it can,
    and mere rewiring, such as an extension, is repeated in each circuit that
    reads it, so that few bits cross from one circuit to the next.
  }];
  let statistics = [Statistic<"numCircuits", "circuits", "Circuits made">];
}

def VerifyCircuitForm : Pass<"verify-circuit-form", "::mlir::ModuleOp"> {
  let summary = "Check the form that the mappers start from";
  let description = [{
    In circuit form, every value is a signless integer, a secret one, or a
    static one-dimensional tensor of either. An `index` is only ever a position
    in such a tensor, and is in range.

    A circuit is a `secret.generic` on scalars that reads nothing from around
    it. It holds constants, `netlist.select`, `pack` and `unpack`, and the core
    ops: `arith.addi`, `subi`, `muli`, `andi`, `ori`, `xori`, `cmpi`, `select`,
    `extui`, `extsi` and `trunci`, and the divisions and shifts of the `scytale`
    dialect. So every op is defined for all operands.

    Around the circuits are calls, `scf.for`, `scf.while` and `scf.if` under
    public control, `tensor.from_elements`, `splat`, `extract` and `insert`,
    constants, `cf.assert`, and core ops on public values.
  }];
}

#endif // SCYTALE_TRANSFORMS_FRONTEND_PASSES_TD
