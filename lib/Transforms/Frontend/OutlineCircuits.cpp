//===- OutlineCircuits.cpp - Gathers secret work into circuits ------------===//
//
// A block is cut into stages. Each holds some ops that stay outside, and then
// one circuit. Outside ops take the earliest stage that their operands allow,
// which gives the fewest circuits. Secret ops then take the latest that their
// users allow, so that few values have to cross between circuits.
//
//===----------------------------------------------------------------------===//

#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"

#include <map>

namespace scytale {
#define GEN_PASS_DEF_OUTLINECIRCUITS
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

namespace {

enum class Role : uint8_t {
  /// Public work, control, and ops on arrays.
  Outside,
  /// A `secret.reveal`, or mere rewiring of one: copied to wherever it is read.
  Input,
  /// An extension of a computed secret: copied too, so that fewer bits cross.
  Extension,
  /// Secret work, which belongs to one circuit.
  Gate,
  /// A `secret.conceal`: a result of a circuit.
  Output,
};

struct Placement {
  Role role = Role::Outside;
  /// The first circuit of the op's block that can read its results.
  unsigned stage = 0;
};

struct Circuit {
  Block body;
  SmallVector<Value> inputs;
  SmallVector<secret::ConcealOp> outputs;
  /// The body's own name for each value from elsewhere.
  IRMapping imported;
};

/// Finds the ops that may stop a call.
class AssertionFinder {
public:
  bool mayStop(Operation *op);

private:
  SymbolTableCollection symbols;
  DenseMap<Operation *, bool> callees;
};

class Outliner {
public:
  explicit Outliner(AssertionFinder &assertions) : assertions(assertions) {}

  /// Returns the number of circuits.
  FailureOr<unsigned> run(func::FuncOp function);

private:
  Role getRole(Value value) const {
    return placements.lookup(value.getDefiningOp()).role;
  }
  LogicalResult classify(Operation *op);
  void placeEarly(Block &block);
  void placeLate(Block &block);
  Circuit &getCircuit(Operation *op);
  Value import(Circuit &circuit, Value value);
  Value exportValue(Value value);
  void assemble(Block &block);

  AssertionFinder &assertions;
  DenseMap<Operation *, Placement> placements;
  /// The circuit of each gate, once the gate has left its block.
  DenseMap<Operation *, Circuit *> homes;
  DenseMap<Block *, std::map<unsigned, Circuit>> circuits;
  DenseMap<Value, Value> exported;
  SmallVector<std::pair<secret::ConcealOp, Value>> replacements;
};

struct OutlineCircuitsPass
    : scytale::impl::OutlineCircuitsBase<OutlineCircuitsPass> {
  void runOnOperation() override {
    AssertionFinder assertions;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      FailureOr<unsigned> count = Outliner(assertions).run(function);
      if (failed(count))
        return signalPassFailure();
      numCircuits += *count;
    }
  }
};

} // namespace

bool AssertionFinder::mayStop(Operation *op) {
  auto stops = [&](Operation *nested) {
    auto call = dyn_cast<func::CallOp>(nested);
    if (!call)
      return isa<cf::AssertOp>(nested);
    Operation *callee =
        symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr());
    if (!callees.contains(callee)) {
      bool found = mayStop(callee);
      callees[callee] = found;
    }
    return callees.at(callee);
  };
  return op
      ->walk([&](Operation *nested) {
        return stops(nested) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool isExtension(Operation *op) {
  return isa<arith::ExtUIOp, arith::ExtSIOp>(op);
}

/// Whether each bit of the result is a constant, or a bit of the first operand
/// or its inverse.
static bool isRewiring(Operation *op) {
  if (isa<core::ShLIOp, core::ShRUIOp, core::ShRSIOp, arith::AndIOp,
          arith::OrIOp, arith::XOrIOp>(op))
    return op->getOperand(1).getDefiningOp<arith::ConstantOp>();
  return isExtension(op) || isa<arith::TruncIOp, netlist::UnpackOp>(op);
}

LogicalResult Outliner::classify(Operation *op) {
  // Copying recurses, so a very long run of rewiring is left as gates.
  constexpr unsigned kLongestCopied = 16;
  auto isShortRun = [&] {
    Operation *source = op;
    for (unsigned length = 0; length < kLongestCopied; ++length) {
      source = source->getOperand(0).getDefiningOp();
      if (isa<secret::RevealOp>(source))
        return true;
    }
    return false;
  };

  Role &role = placements[op].role;
  if (isa<secret::RevealOp, secret::ConcealOp>(op)) {
    role = isa<secret::RevealOp>(op) ? Role::Input : Role::Output;
    return success();
  }
  if (llvm::all_of(op->getOperands(), [&](Value operand) {
        return getRole(operand) == Role::Outside ||
               getRole(operand) == Role::Output;
      }))
    return success();
  if (!isa_and_nonnull<arith::ArithDialect, core::ScytaleDialect,
                       netlist::NetlistDialect>(op->getDialect()))
    return op->emitOpError("cannot be part of a circuit, but reads a secret");

  if (isRewiring(op) && getRole(op->getOperand(0)) == Role::Input &&
      isShortRun())
    role = Role::Input;
  else
    role = isExtension(op) && getRole(op->getOperand(0)) == Role::Gate
               ? Role::Extension
               : Role::Gate;
  return success();
}

/// Calls `visit` on the op behind each value of `op`'s block that `op` reads,
/// in its regions too.
static void forEachSource(Operation *op,
                          function_ref<void(Operation *)> visit) {
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (Operation *source = operand.getDefiningOp())
        if (source->getBlock() == op->getBlock())
          visit(source);
  });
}

void Outliner::placeEarly(Block &block) {
  // Assertions keep their order, and stay ahead of the loops that they guard.
  unsigned assertionStage = 0;
  for (Operation &op : block) {
    Placement placement = placements.at(&op);
    bool isOutside =
        placement.role == Role::Outside || isa<secret::RevealOp>(op);
    forEachSource(&op, [&](Operation *source) {
      auto [role, stage] = placements.at(source);
      bool waitsForCircuit = isOutside && role > Role::Input;
      placement.stage = std::max(placement.stage, stage + waitsForCircuit);
    });
    if (op.getNumRegions() != 0 || isa<cf::AssertOp, func::CallOp>(op)) {
      placement.stage = std::max(placement.stage, assertionStage);
      if (assertions.mayStop(&op))
        assertionStage = placement.stage;
    }
    placements[&op] = placement;
  }
}

void Outliner::placeLate(Block &block) {
  DenseMap<Operation *, unsigned> deadlines;
  for (Operation &op : llvm::reverse(block)) {
    Placement &placement = placements[&op];
    if (placement.role == Role::Input)
      continue;
    if (placement.role == Role::Gate || placement.role == Role::Extension)
      placement.stage = deadlines.lookup_or(&op, placement.stage);
    forEachSource(&op, [&](Operation *source) {
      unsigned deadline = placement.stage - (placement.role == Role::Outside);
      unsigned &earliest =
          deadlines.try_emplace(source, deadline).first->second;
      earliest = std::min(earliest, deadline);
    });
  }
}

Circuit &Outliner::getCircuit(Operation *op) {
  return circuits[op->getBlock()][placements.at(op).stage];
}

/// Makes the result of a gate a result of its circuit.
Value Outliner::exportValue(Value value) {
  Value &concealed = exported[value];
  if (!concealed) {
    OpBuilder detached(value.getContext());
    auto output = secret::ConcealOp::create(
        detached, value.getLoc(), secret::SecretType::get(value.getType()),
        value);
    homes.at(value.getDefiningOp())->outputs.push_back(output);
    concealed = output;
  }
  return concealed;
}

Value Outliner::import(Circuit &circuit, Value value) {
  if (Value known = circuit.imported.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  Role role = getRole(value);
  if (role == Role::Gate && homes.at(op) == &circuit)
    return value;

  Value input = value;
  if (role == Role::Gate) {
    input = exportValue(value);
  } else if (auto reveal = dyn_cast_or_null<secret::RevealOp>(op)) {
    input = reveal.getInput();
  } else if (role != Role::Outside ||
             (op && (isa<arith::ConstantOp>(op) || isExtension(op)))) {
    for (Value operand : op->getOperands())
      circuit.imported.map(operand, import(circuit, operand));
    circuit.body.push_back(op->clone(circuit.imported));
    return circuit.imported.lookup(value);
  }
  circuit.inputs.push_back(input);
  Value argument = circuit.body.addArgument(value.getType(), value.getLoc());
  circuit.imported.map(value, argument);
  return argument;
}

/// Sorts the outside ops by stage, with each stage's circuit after them.
void Outliner::assemble(Block &block) {
  std::map<unsigned, SmallVector<Operation *>> stages;
  for (Operation &op : block.without_terminator())
    if (placements.at(&op).role == Role::Outside)
      stages[placements.at(&op).stage].push_back(&op);

  OpBuilder builder = OpBuilder::atBlockTerminator(&block);
  for (auto &[stage, circuit] : circuits[&block]) {
    SmallVector<Type> types;
    SmallVector<Value> yields;
    for (secret::ConcealOp output : circuit.outputs) {
      types.push_back(output.getType());
      yields.push_back(output.getInput());
    }
    Location loc = circuit.body.empty() ? block.back().getLoc()
                                        : circuit.body.back().getLoc();
    auto generic =
        secret::GenericOp::create(builder, loc, types, circuit.inputs);
    Block *body = generic.getBody();
    OpBuilder inner = OpBuilder::atBlockEnd(body);
    secret::YieldOp::create(inner, loc, yields);
    body->getOperations().splice(body->begin(), circuit.body.getOperations());
    for (auto [old, argument] :
         llvm::zip(circuit.body.getArguments(), body->getArguments()))
      old.replaceAllUsesWith(argument);
    for (auto [output, result] :
         llvm::zip(circuit.outputs, generic.getResults()))
      replacements.emplace_back(output, result);
    stages[stage].push_back(generic);
  }
  for (const auto &[stage, ops] : stages)
    for (Operation *op : ops)
      op->moveBefore(block.getTerminator());
}

FailureOr<unsigned> Outliner::run(func::FuncOp function) {
  SmallVector<Operation *> ops;
  SmallVector<Block *> blocks;
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    if (op == &op->getBlock()->front())
      blocks.push_back(op->getBlock());
    return isa<secret::GenericOp>(op) ? WalkResult::skip()
                                      : WalkResult::advance();
  });
  for (Operation *op : ops)
    if (failed(classify(op)))
      return failure();
  for (Block *block : blocks) {
    placeEarly(*block);
    placeLate(*block);
    circuits.try_emplace(block);
  }

  for (Operation *op : ops) {
    Role role = placements.at(op).role;
    if (role != Role::Gate && role != Role::Output)
      continue;
    Circuit &circuit = getCircuit(op);
    for (OpOperand &operand : op->getOpOperands())
      operand.set(import(circuit, operand.get()));
    if (auto output = dyn_cast<secret::ConcealOp>(op)) {
      circuit.outputs.push_back(output);
      if (homes.contains(output.getInput().getDefiningOp()))
        exported.try_emplace(output.getInput(), output);
      continue;
    }
    op->moveBefore(&circuit.body, circuit.body.end());
    homes[op] = &circuit;
  }

  unsigned numCircuits = 0;
  for (Block *block : blocks) {
    assemble(*block);
    numCircuits += circuits.at(block).size();
  }
  for (auto [output, result] : replacements)
    output.replaceAllUsesWith(result);
  for (Operation *op : llvm::reverse(ops)) {
    Role role = placements.at(op).role;
    if (role == Role::Input || role == Role::Extension ||
        (role == Role::Outside && op->use_empty() &&
         (isa<arith::ConstantOp>(op) || isExtension(op))))
      op->erase();
  }
  for (auto [output, result] : replacements)
    output.erase();
  return numCircuits;
}
