//===- SumTrials.cpp - Tries a loop as wide sums --------------------------===//

#include "lib/Transforms/Frontend/Evaluation/SumTrials.h"

#include "lib/Transforms/Frontend/Evaluation/Grouping.h"
#include "lib/Transforms/Frontend/Evaluation/Interchange.h"
#include "lib/Transforms/Frontend/Evaluation/LinearLoops.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// A loop may fail to be a sum and succeed later: under a better guess at a
/// loop around it, or between the seams of a fused array. But each try
/// evaluates the loops inside it again. So it gets so many tries, and more
/// while they are cheap.
constexpr unsigned kMostFailedSums = 8;
constexpr uint64_t kMostFailedSteps = 100'000;
/// A shorter loop unrolls inside one that is tried for an interchange, whose
/// formula cannot hold a loop that computes weights.
constexpr uint64_t kShortLoop = 8;

/// Whether a round reads a secret array that the loop makes.
static bool readsOwnArray(const Scope &body) {
  // It may carry one element by element, if the loops inside it have unrolled.
  if (body.parameters.size() > kShortLoop)
    return true;
  auto follow = [](const Term *term) {
    SmallVector<Term *, 2> next(term->operands);
    for (const Scope *inner : term->bodies)
      if (inner)
        next.append(inner->yields);
    return next;
  };
  return llvm::any_of(
      collectTerms(body, body.yields, follow), [&](const Term *term) {
        return (term->kind == Kind::Extract || term->kind == Kind::WideSum) &&
               llvm::any_of(term->operands, [&](const Term *array) {
                 return array->isArray() && array->secret &&
                        array->kind != Kind::Elements && array->isWithin(body);
               });
      });
}

/// Fuses a loop that only clears a stretch of a secret array, so that the sums
/// which start there see their constant.
static LogicalResult fuseClearing(RolledLoop &loop) {
  ArrayRef<Term *> yields = loop.getBody().yields;
  bool clears = yields.size() == 1 && yields[0]->kind == Kind::Insert &&
                yields[0]->operands[0]->kind == Kind::Parameter &&
                yields[0]->operands[2]->isConstant();
  return clears ? loop.fuse() : failure();
}

std::optional<Data> frontend::tryAsWideSums(Evaluator &evaluator, Operation *op,
                                            Term *count, const Data &state,
                                            Round round) {
  using enum Graph::Trial;
  Graph &graph = evaluator.graph;
  APInt most = count->range.getUnsignedMax();
  if (!evaluator.sums || most.ult(2) ||
      (count->isConstant() && most.ugt(limits::kTableBytes)))
    return std::nullopt;
  UnrollMeter meter(graph);
  auto trace = [&](Graph::Trial trial) {
    meter.discard();
    llvm::SaveAndRestore inTrial(graph.trial, std::max(graph.trial, trial));
    return RolledLoop::trace(evaluator, op, state, count, round);
  };

  std::optional<FailureOr<RolledLoop>> loop;
  if (graph.trial == Interchange && count->isConstant()) {
    loop = trace(Interchange);
    if (succeeded(*loop)) {
      (void)(*loop)->fuse();
      if (!(*loop)->getFills().empty())
        return (*loop)->finish();
    }
  }
  auto &failedSums = RollingHints::of(evaluator).failedSums;
  if (auto [tries, steps] = failedSums.lookup(op);
      isa<ModuleOp>(op) || evaluator.narrowSums.contains(op) ||
      (tries >= kMostFailedSums &&
       (steps >= kMostFailedSteps || graph.hasUsed(10)))) {
    meter.discard();
    return std::nullopt;
  }
  if (!loop)
    loop = trace(Sum);
  if (succeeded(*loop)) {
    bool mayInterchange = readsOwnArray((*loop)->getBody());
    if (graph.trial == Interchange && most.ule(kShortLoop) && !mayInterchange) {
      meter.discard();
      return std::nullopt;
    }
    if (std::optional<Data> after = finishAsWideSums(evaluator, op, **loop))
      return after;
    if (count->isConstant() && most.ugt(kShortLoop) &&
        succeeded(fuseClearing(**loop)))
      return (*loop)->finish();
    if (mayInterchange)
      loop = trace(Interchange);
    if (mayInterchange && succeeded(*loop))
      if (std::optional<Data> after = finishInterchanged(evaluator, op, **loop))
        return after;
  }
  meter.discard();
  ++failedSums[op].tries;
  failedSums[op].steps += meter.getSteps();
  return std::nullopt;
}
