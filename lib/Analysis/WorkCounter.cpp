//===- WorkCounter.cpp - Counts what one call of a program runs -----------===//
//
// An abstract interpreter that knows constants, and the depth of each encrypted
// value. It visits a counted loop's body once and multiplies, and a function
// once for each list of constant arguments. Only a loop whose rounds differ in
// their work, such as a triangular nest, is followed round by round.
//
//===----------------------------------------------------------------------===//

#include "WorkCounter.h"

#include "Depth.h"
#include "PublicValue.h"

#include "scytale/Analysis/KeptSelectors.h"
#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace scytale {
namespace {

using Kind = PublicValue::Kind;

/// The ops that may be visited before loops are no longer followed: about a
/// second's work.
constexpr uint64_t visitBudget = 4'000'000;

/// What is known of a list of values.
struct Values {
  SmallVector<PublicValue> publics;
  std::vector<Depth> depths;
};

/// What a network reads from outside and runs, which is the same on each visit.
struct NetworkSummary {
  SetVector<Value> inputs;
  uint64_t products = 0;
  bool hasPublicChoice = false;
};

/// A call's results, in terms of unknown depths for its arguments.
struct CallSummary {
  Tally tally;
  Values results;
  Depth::Unknown firstArgument = 0;
};

bool isSecretSelector(Value value) {
  return isa<cggi::SelectorType>(value.getType()) &&
         !value.getDefiningOp<cggi::PublicSelectorOp>();
}

NetworkSummary summarize(cggi::NetworkOp network) {
  NetworkSummary summary;
  for (Operation &node : *network.getBody()) {
    for (Value operand : node.getOperands())
      if (!isa<cggi::AccumulatorType>(operand.getType()))
        summary.inputs.insert(operand);
    if (!isa<cggi::CmuxOp, cggi::RotateIfOp>(node))
      continue;
    if (isSecretSelector(node.getOperand(0)))
      ++summary.products;
    else if (isa<cggi::CmuxOp>(node))
      summary.hasPublicChoice = true;
  }
  return summary;
}

class WorkCounter {
public:
  WorkCounter(const ProgramNoise &program, const noise::CostModel &costs)
      : program(program), costs(costs),
        functions(program.entry->getParentOp()) {}

  FailureOr<ProgramWork> run();

private:
  /// Visits a block's ops, and returns its terminator's operands.
  Values visit(Block &block, const Values &arguments, Tally &tally);
  Values visit(func::CallOp call, Tally &tally);
  Values visit(scf::IfOp branch, Tally &tally);
  Values visit(scf::ForOp loop, Tally &tally);
  Values visit(scf::WhileOp loop, Tally &tally);
  void visitPlainOp(Operation *op, Tally &tally);
  Values visitRound(scf::ForOp loop, PublicValue counter, Values carried,
                    Tally &tally);
  Values visitRunTimeLoop(Operation *loop, Kind control, Values results,
                          Tally &tally);

  Values lookUp(ValueRange values) const;
  void bind(ValueRange values, const Values &states);
  Depth deepest(ValueRange values) const;
  Depth::Unknown reserveUnknowns(size_t count) {
    return std::exchange(numUnknowns, numUnknowns + count);
  }

  const ProgramNoise &program;
  const noise::CostModel &costs;
  SymbolTable functions;

  // Without recursion, no value is needed in two states at once.
  DenseMap<Value, PublicValue> publics;
  DenseMap<Value, Depth> depths;
  DenseMap<Operation *, NetworkSummary> networks;
  DenseMap<std::pair<Operation *, Attribute>, CallSummary> calls;
  DenseSet<Operation *> activeCallees;
  Depth::Unknown numUnknowns = 0;
  uint64_t visits = 0;
  func::CallOp recursiveCall;
};

Values unknownValues(size_t count, Kind kind = Kind::RunTime) {
  return {SmallVector<PublicValue>(count, {kind}), std::vector<Depth>(count)};
}

uint64_t greatestDepth(const Values &values) {
  uint64_t greatest = 0;
  for (const Depth &depth : values.depths)
    greatest = std::max(greatest, depth.least());
  return greatest;
}

FailureOr<ProgramWork> WorkCounter::run() {
  func::FuncOp entry = program.entry;
  ProgramWork result;
  result.depth = greatestDepth(visit(
      entry.front(), unknownValues(entry.getNumArguments()), result.tally));
  if (recursiveCall)
    return recursiveCall.emitOpError("is recursive, so it cannot be counted");
  return result;
}

Values WorkCounter::visit(Block &block, const Values &arguments, Tally &tally) {
  bind(block.getArguments(), arguments);
  ++visits;
  for (Operation &op : block.without_terminator()) {
    ++visits;
    TypeSwitch<Operation *>(&op)
        .Case<func::CallOp, scf::IfOp, scf::ForOp, scf::WhileOp>(
            [&](auto typed) { bind(op.getResults(), visit(typed, tally)); })
        .Default([&](Operation *) { visitPlainOp(&op, tally); });
  }
  return lookUp(block.getTerminator()->getOperands());
}

void WorkCounter::visitPlainOp(Operation *op, Tally &tally) {
  if (op->getNumResults() == 1 && !isEncrypted(op->getResult(0).getType())) {
    publics[op->getResult(0)] =
        evaluatePublicOp(op, lookUp(op->getOperands()).publics);
    return;
  }

  Depth depth = deepest(op->getOperands());
  if (const auto *bootstrap = program.bootstraps.find(op);
      bootstrap != program.bootstraps.end()) {
    tally.record(op->getLoc(),
                 {.blindRotations = 1, .selectors = op->getNumResults()});
    tally.recordFailure(std::exp2(bootstrap->second.log2Failure));
    depth.raiseTo(Depth(depth), 1);
  } else if (isa<cggi::VerticalPackingOp>(op)) {
    tally.record(op->getLoc(),
                 {.externalProducts = costs.verticalPackingProducts(
                      llvm::count_if(op->getOperands(), isSecretSelector))});
  } else if (auto network = dyn_cast<cggi::NetworkOp>(op)) {
    auto [entry, isNew] = networks.try_emplace(op);
    NetworkSummary &summary = entry->second;
    if (isNew)
      summary = summarize(network);
    tally.record(op->getLoc(), {.externalProducts = summary.products});
    // The executor skips what only the side not chosen needs.
    if (summary.hasPublicChoice && summary.products > 0)
      tally.isExact = false;
    depth = deepest(summary.inputs.getArrayRef());
  }
  for (Value result : op->getResults())
    depths[result] = depth;
}

Values WorkCounter::visit(func::CallOp call, Tally &tally) {
  auto callee = functions.lookup<func::FuncOp>(call.getCallee());
  Values arguments = lookUp(call.getOperands());
  Builder builder(call);
  SmallVector<Attribute> signature;
  for (auto [argument, type] :
       llvm::zip_equal(arguments.publics, call.getOperandTypes())) {
    // Calls with ever new constants would multiply with their nesting.
    if (visits > visitBudget)
      argument = {};
    if (argument.isKnown())
      signature.push_back(builder.getIntegerAttr(type, argument.bits));
    else
      signature.push_back(argument.kind == Kind::Varying
                              ? Attribute(builder.getUnitAttr())
                              : TypeAttr::get(type));
  }

  std::pair<Operation *, Attribute> key(callee,
                                        builder.getArrayAttr(signature));
  if (!calls.contains(key)) {
    if (!activeCallees.insert(callee).second) {
      recursiveCall = call;
      return unknownValues(call.getNumResults());
    }
    CallSummary summary;
    summary.firstArgument = reserveUnknowns(call.getNumOperands());
    summary.results =
        visit(callee.front(),
              {arguments.publics,
               Depth::unknowns(summary.firstArgument, call.getNumOperands())},
              summary.tally);
    calls[key] = std::move(summary);
    activeCallees.erase(callee);
  }

  const CallSummary &summary = calls.at(key);
  tally.add(summary.tally);
  return {summary.results.publics,
          Depth::substitute(summary.results.depths, summary.firstArgument,
                            arguments.depths)};
}

Values WorkCounter::visit(scf::IfOp branch, Tally &tally) {
  auto visitArm = [&](Region &arm, Tally &armTally) {
    return arm.empty() ? Values() : visit(arm.front(), {}, armTally);
  };
  PublicValue condition = publics.lookup(branch.getCondition());
  if (condition.isKnown())
    return visitArm(condition.bits.isOne() ? branch.getThenRegion()
                                           : branch.getElseRegion(),
                    tally);

  Tally thenTally;
  Tally elseTally;
  Values ifTrue = visitArm(branch.getThenRegion(), thenTally);
  Values ifFalse = visitArm(branch.getElseRegion(), elseTally);
  tally.addEither(thenTally, elseTally, costs);
  tally.varies = tally.varies || condition.kind == Kind::Varying;
  Values results = unknownValues(branch.getNumResults(), condition.kind);
  for (auto [index, depth] : llvm::enumerate(results.depths)) {
    depth = ifTrue.depths[index];
    depth.raiseTo(ifFalse.depths[index]);
  }
  return results;
}

Values WorkCounter::visitRound(scf::ForOp loop, PublicValue counter,
                               Values carried, Tally &tally) {
  carried.publics.insert(carried.publics.begin(), std::move(counter));
  carried.depths.insert(carried.depths.begin(), Depth());
  return visit(*loop.getBody(), carried, tally);
}

Values WorkCounter::visit(scf::ForOp loop, Tally &tally) {
  PublicValue counter = publics.lookup(loop.getLowerBound());
  PublicValue upper = publics.lookup(loop.getUpperBound());
  PublicValue step = publics.lookup(loop.getStep());
  Values carried = lookUp(loop.getInitArgs());
  Kind control = std::max({counter.kind, upper.kind, step.kind});
  std::optional<uint64_t> rounds;
  if (control == Kind::Known)
    rounds = countRounds(counter.bits, upper.bits, step.bits);
  if (!rounds)
    return visitRunTimeLoop(loop, control, std::move(carried), tally);
  if (*rounds == 0)
    return carried;

  // One round stands for all, unless its work depends on which it is.
  size_t count = loop.getNumResults();
  Depth::Unknown first = reserveUnknowns(count);
  Values anyRound{carried.publics, Depth::unknowns(first, count)};
  for (PublicValue &value : anyRound.publics)
    value.kind = std::max(value.kind, Kind::Varying);
  uint64_t visitsBefore = visits;
  Tally round;
  Values next = visitRound(loop, {Kind::Varying}, std::move(anyRound), round);

  bool hasComputableResult = false;
  for (auto [result, value] : llvm::zip_equal(loop.getResults(), next.publics))
    if (!result.use_empty() && !isEncrypted(result.getType()) &&
        value.kind != Kind::RunTime)
      hasComputableResult = true;
  bool isAffordable = llvm::SaturatingMultiplyAdd(
                          *rounds, visits - visitsBefore, visits) < visitBudget;
  if ((round.varies || hasComputableResult) && isAffordable) {
    for (uint64_t done = 0; done < *rounds; ++done, counter.bits += step.bits)
      carried = visitRound(loop, counter, std::move(carried), tally);
    return carried;
  }

  tally.add(round, *rounds);
  return {SmallVector<PublicValue>(count),
          Depth::repeat(std::move(next.depths), first, *rounds,
                        std::move(carried.depths))};
}

Values WorkCounter::visit(scf::WhileOp loop, Tally &tally) {
  auto test = [&](const Values &carried, Tally &into) {
    Values values = visit(*loop.getBeforeBody(), carried, into);
    PublicValue condition = values.publics.front();
    values.publics.erase(values.publics.begin());
    values.depths.erase(values.depths.begin());
    return std::pair(condition, values);
  };
  // The test runs once more than the body does.
  const auto [firstCondition, firstValues] =
      test(lookUp(loop.getInits()), tally);

  PublicValue condition = firstCondition;
  Values values = firstValues;
  Tally rounds;
  while (condition.isKnown() && condition.bits.isOne() && visits < visitBudget)
    std::tie(condition, values) =
        test(visit(*loop.getAfterBody(), values, rounds), rounds);
  if (!condition.isKnown() || condition.bits.isOne())
    return visitRunTimeLoop(loop, condition.kind, firstValues, tally);
  tally.add(rounds);
  return values;
}

/// Records one round apart, and goes on as if the loop ran none.
Values WorkCounter::visitRunTimeLoop(Operation *loop, Kind control,
                                     Values results, Tally &tally) {
  // The round's depth counts from its own start.
  DenseMap<Value, Depth> outerDepths;
  depths.swap(outerDepths);
  Tally round;
  Block &body = loop->getRegions().back().front();
  Values next = visit(body, unknownValues(body.getNumArguments()), round);
  if (auto whileLoop = dyn_cast<scf::WhileOp>(loop))
    next = visit(*whileLoop.getBeforeBody(), next, round);
  depths.swap(outerDepths);

  if (round.work != noise::Work() || !round.runTimeLoops.empty())
    tally.recordRunTimeLoop(loop,
                            {round.work, greatestDepth(next), round.failure});
  tally.addRemarks(round);
  bool varies = control == Kind::Varying;
  tally.varies = tally.varies || varies;
  for (PublicValue &value : results.publics)
    value = {varies ? Kind::Varying : Kind::RunTime};
  return results;
}

Values WorkCounter::lookUp(ValueRange values) const {
  Values states;
  for (Value value : values) {
    states.publics.push_back(publics.lookup(value));
    states.depths.push_back(depths.lookup(value));
  }
  return states;
}

void WorkCounter::bind(ValueRange values, const Values &states) {
  for (auto [index, value] : llvm::enumerate(values)) {
    if (isEncrypted(value.getType()))
      depths[value] = states.depths[index];
    else
      publics[value] = states.publics[index];
  }
}

Depth WorkCounter::deepest(ValueRange values) const {
  Depth depth;
  for (Value value : values)
    if (auto found = depths.find(value); found != depths.end())
      depth.raiseTo(found->second);
  return depth;
}

/// Takes out the bootstraps that find their selectors kept.
void deductKept(func::FuncOp entry, ProgramWork &counts) {
  OpSet splits;
  entry->getParentOp()->walk([&](cggi::SplitOp split) {
    if (uint32_t kept = getKeptDigits(split)) {
      splits.insert(split);
      counts.keptDigits = kept;
    }
  });
  BootstrapTrace trace = traceBootstraps(entry, splits);
  Tally &tally = counts.tally;
  tally.isExact = tally.isExact && trace.isComplete;
  // The trace may have followed a loop that the totals leave out.
  auto mayBeListedApart = [&](Operation *op) {
    return llvm::any_of(tally.runTimeLoops, [&](const auto &listed) {
      return listed.first->isAncestor(op) || !entry->isAncestor(op);
    });
  };
  for (auto [op, times] : countSavings(trace, counts.keptDigits).byBootstrap)
    if (!mayBeListedApart(op))
      tally.deduct(op->getLoc(), {.blindRotations = times,
                                  .selectors = times * op->getNumResults()});
}

} // namespace

FailureOr<ProgramWork> countProgram(const ProgramNoise &program,
                                    const noise::CostModel &costs) {
  FailureOr<ProgramWork> counts = WorkCounter(program, costs).run();
  if (succeeded(counts))
    deductKept(program.entry, *counts);
  return counts;
}

} // namespace scytale
