//===- WorkCounter.cpp - Counts what one call of a program runs -----------===//
//
// Runs the program's public control flow, and knows the depth of each encrypted
// value. It visits a counted loop's body once and multiplies, and a function
// once for each list of constant arguments. Only a loop whose rounds differ in
// their work, such as a triangular nest, is followed round by round.
//
//===----------------------------------------------------------------------===//

#include "WorkCounter.h"

#include "Depth.h"
#include "Interpreter.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace scytale {
namespace {

using Kind = PublicValue::Kind;

uint64_t greatestDepth(ArrayRef<Depth> depths) {
  uint64_t greatest = 0;
  for (const Depth &depth : depths)
    greatest = std::max(greatest, depth.least());
  return greatest;
}

class WorkCounter : public Interpreter<Depth> {
public:
  WorkCounter(func::FuncOp entry, const WorkTable &table,
              const CostModel &costs)
      : Interpreter(entry), table(table), costs(costs) {}

  FailureOr<ProgramWork> run(func::FuncOp entry);

private:
  /// A call's results, in terms of unknown depths for its arguments.
  struct CallSummary {
    Tally tally;
    Values results;
    Depth::Unknown firstArgument = 0;
  };

  void visitSecretOp(Operation *op) override;
  Values visitCall(func::CallOp call) override;
  Values visitUnknownBranch(scf::IfOp branch, Kind condition) override;
  Values visitCountedLoop(scf::ForOp loop, uint64_t rounds) override;
  Values visitUncountedLoop(scf::ForOp loop, Kind bounds) override {
    return visitRunTimeLoop(loop, bounds, lookUp(loop.getInitArgs()));
  }
  Values visitWhileLoop(scf::WhileOp loop, LoopTest first) override;
  Values visitRunTimeLoop(Operation *loop, Kind control, Values results);

  /// Calls `visit`, and counts its work in `part` alone.
  template <typename Visit>
  auto countIn(Tally &part, Visit visit) {
    llvm::SaveAndRestore restore(tally, &part);
    return visit();
  }
  Depth deepest(ValueRange values) const;
  Depth::Unknown reserveUnknowns(size_t count) {
    return std::exchange(numUnknowns, numUnknowns + count);
  }

  const WorkTable &table;
  const CostModel &costs;

  Tally *tally = nullptr;
  DenseMap<Operation *, SetVector<Value>> networkInputs;
  /// By the callee's name and what is known of the arguments.
  DenseMap<std::pair<Attribute, Attribute>, CallSummary> calls;
  Depth::Unknown numUnknowns = 0;
  func::CallOp recursiveCall;
};

FailureOr<ProgramWork> WorkCounter::run(func::FuncOp entry) {
  ProgramWork work;
  Values results = countIn(work.tally, [&] {
    return visit(entry.getBody(), unknownValues(entry.getNumArguments()));
  });
  if (recursiveCall)
    return recursiveCall.emitOpError("is recursive, so it cannot be counted");
  work.depth = greatestDepth(results.secrets);
  return work;
}

void WorkCounter::visitSecretOp(Operation *op) {
  Depth depth = deepest(op->getOperands());
  if (auto network = dyn_cast<cggi::NetworkOp>(op)) {
    auto [entry, isNew] = networkInputs.try_emplace(op);
    if (isNew)
      getUsedValuesDefinedAbove(network.getRegion(), network.getRegion(),
                                entry->second);
    depth = deepest(entry->second.getArrayRef());
  }
  if (const OpWork *counts = table.find(op)) {
    tally->record(*counts);
    if (counts->work.blindRotations != 0 &&
        counts->site.purpose != Site::Refresh)
      depth.raiseTo(Depth(depth), counts->serialRotations);
  }
  for (Value result : op->getResults())
    secrets[result] = depth;
}

WorkCounter::Values WorkCounter::visitCall(func::CallOp call) {
  Values arguments = lookUp(call.getOperands());
  Builder builder(call);
  SmallVector<Attribute> signature;
  for (auto [argument, type] :
       llvm::zip_equal(arguments.publics, call.getOperandTypes())) {
    // Calls with ever new constants would multiply with their nesting.
    if (steps > stepBudget)
      argument = {};
    if (argument.isKnown())
      signature.push_back(builder.getIntegerAttr(type, argument.bits));
    else
      signature.push_back(argument.kind == Kind::Varying
                              ? Attribute(builder.getUnitAttr())
                              : TypeAttr::get(type));
  }

  std::pair<Attribute, Attribute> key(call.getCalleeAttr(),
                                      builder.getArrayAttr(signature));
  if (!calls.contains(key)) {
    CallSummary summary;
    summary.firstArgument = reserveUnknowns(call.getNumOperands());
    std::optional<Values> results = countIn(summary.tally, [&] {
      return visitCallee(
          call, {arguments.publics, Depth::unknowns(summary.firstArgument,
                                                    call.getNumOperands())});
    });
    if (!results) {
      recursiveCall = call;
      return unknownValues(call.getNumResults());
    }
    summary.results = std::move(*results);
    calls[key] = std::move(summary);
  }

  const CallSummary &summary = calls.at(key);
  tally->add(summary.tally);
  return {summary.results.publics,
          Depth::substitute(summary.results.secrets, summary.firstArgument,
                            arguments.secrets)};
}

WorkCounter::Values WorkCounter::visitUnknownBranch(scf::IfOp branch,
                                                    Kind condition) {
  Tally thenTally;
  Tally elseTally;
  Values ifTrue =
      countIn(thenTally, [&] { return visit(branch.getThenRegion()); });
  Values ifFalse =
      countIn(elseTally, [&] { return visit(branch.getElseRegion()); });
  tally->addEither(thenTally, elseTally, costs);
  tally->varies = tally->varies || condition == Kind::Varying;
  Values results = unknownValues(branch.getNumResults(), condition);
  for (auto [index, depth] : llvm::enumerate(results.secrets)) {
    depth = ifTrue.secrets[index];
    depth.raiseTo(ifFalse.secrets[index]);
  }
  return results;
}

WorkCounter::Values WorkCounter::visitCountedLoop(scf::ForOp loop,
                                                  uint64_t rounds) {
  tally->recordRounds(loop, rounds);
  // One round stands for all, unless its work depends on which it is.
  Values initial = lookUp(loop.getInitArgs());
  size_t count = loop.getNumResults();
  Depth::Unknown first = reserveUnknowns(count);
  Values anyRound{initial.publics, Depth::unknowns(first, count)};
  for (PublicValue &value : anyRound.publics)
    value.kind = std::max(value.kind, Kind::Varying);
  uint64_t stepsBefore = steps;
  Tally round;
  Values next = countIn(round, [&] {
    return visitRound(loop, {Kind::Varying}, std::move(anyRound));
  });

  bool hasComputableResult = false;
  for (auto [result, value] : llvm::zip_equal(loop.getResults(), next.publics))
    if (!result.use_empty() && !isEncrypted(result.getType()) &&
        value.kind != Kind::RunTime)
      hasComputableResult = true;
  bool isAffordable = llvm::SaturatingMultiplyAdd(rounds, steps - stepsBefore,
                                                  steps) < stepBudget;
  if ((round.varies || hasComputableResult) && isAffordable)
    return followRounds(loop, rounds);

  tally->add(round, rounds);
  return {SmallVector<PublicValue>(count),
          Depth::repeat(std::move(next.secrets), first, rounds,
                        std::move(initial.secrets))};
}

WorkCounter::Values WorkCounter::visitWhileLoop(scf::WhileOp loop,
                                                LoopTest first) {
  Tally rounds;
  // Only the rounds that are sure to follow, within the budget.
  LoopTest last = first;
  while (last.goesOn() && steps <= stepBudget) {
    rounds.recordRounds(loop, 1);
    last = countIn(rounds, [&] {
      return visitTest(loop, visit(loop.getAfter(), last.values));
    });
  }
  if (!last.ends())
    return visitRunTimeLoop(loop, last.condition.kind, std::move(first.values));
  tally->add(rounds);
  return std::move(last.values);
}

/// Records one round apart, and goes on as if the loop ran none.
WorkCounter::Values WorkCounter::visitRunTimeLoop(Operation *loop, Kind control,
                                                  Values results) {
  // The round's depth counts from its own start.
  DenseMap<Value, Depth> outerDepths;
  secrets.swap(outerDepths);
  Tally round;
  Values next = countIn(round, [&] {
    Region &body = loop->getRegions().back();
    Values yielded = visit(body, unknownValues(body.getNumArguments()));
    auto whileLoop = dyn_cast<scf::WhileOp>(loop);
    return whileLoop ? visit(whileLoop.getBefore(), yielded) : yielded;
  });
  secrets.swap(outerDepths);

  if (round.work != Work() || !round.runTimeLoops.empty())
    tally->recordRunTimeLoop(loop,
                             {round.work, greatestDepth(next.secrets),
                              round.failure, round.rotationsFor(Site::Crossing),
                              round.rotationsFor(Site::Refresh)});
  tally->addRemarks(round);
  bool varies = control == Kind::Varying;
  tally->varies = tally->varies || varies;
  for (PublicValue &value : results.publics)
    value = {varies ? Kind::Varying : Kind::RunTime};
  return results;
}

Depth WorkCounter::deepest(ValueRange values) const {
  Depth depth;
  for (Value value : values)
    if (auto found = secrets.find(value); found != secrets.end())
      depth.raiseTo(found->second);
  return depth;
}

} // namespace

FailureOr<ProgramWork> countProgram(func::FuncOp entry, const WorkTable &table,
                                    const CostModel &costs) {
  FailureOr<ProgramWork> counts = WorkCounter(entry, table, costs).run(entry);
  // The faster machine follows what had too many different rounds for this one.
  if (succeeded(counts) && counts->tally.varies && !counts->tally.isExact)
    if (std::optional<Tally> followed = countByDryRun(entry, table))
      counts->tally = std::move(*followed);
  return counts;
}

} // namespace scytale
