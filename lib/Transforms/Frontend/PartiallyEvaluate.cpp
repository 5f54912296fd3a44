//===- PartiallyEvaluate.cpp - The partial evaluation pass ----------------===//
//
// Some choices need facts that only a whole evaluation gives: how many checks
// are secret, how often each array is read, and which sums gain from being
// wide. Evaluating is quick beside mapping, so it is repeated with each fact.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/Entry.h"
#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace scytale {
#define GEN_PASS_DEF_PARTIALLYEVALUATE
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// How often a plan of fusion is corrected before it is taken as it is.
constexpr unsigned kMostCorrections = 3;
/// Each survey merges siblings one level deeper in a nest.
constexpr unsigned kMostSurveys = 4;

using Evaluation = std::unique_ptr<EntryEvaluator>;

/// Whether fusion has anything to gain: a secret array is read in a loop, or
/// is made and then read.
static bool mayGainFromFusion(const Liveness &program) {
  return llvm::any_of(program.getTerms(), [](const Term *term) {
    if (term->kind != Kind::Extract || !term->secret)
      return false;
    return term->operands[0]->kind != Kind::Parameter ||
           term->scope->resolve()->role != Scope::Role::Function;
  });
}

static bool hasSecret(const Liveness &program, Kind kind) {
  return llvm::any_of(program.getTerms(), [&](const Term *term) {
    return term->secret && term->kind == kind;
  });
}

namespace {

struct PartiallyEvaluatePass
    : scytale::impl::PartiallyEvaluateBase<PartiallyEvaluatePass> {
  using PartiallyEvaluateBase::PartiallyEvaluateBase;
  void runOnOperation() override;

  /// Fails unless `result` is set to an evaluation that succeeded.
  LogicalResult evaluate(func::FuncOp entry, Settings &settings,
                         Evaluation &result);
  /// Gives null if there is nothing to fuse, and else sets the plan.
  Evaluation evaluateFused(func::FuncOp entry, Settings &settings);
  /// Gives null if no sum gains from being wide.
  Evaluation evaluateWide(func::FuncOp entry, Settings settings);
};

} // namespace

LogicalResult PartiallyEvaluatePass::evaluate(func::FuncOp entry,
                                              Settings &settings,
                                              Evaluation &result) {
  // If the secret checks outnumber the values of the status, start again with a
  // wider one.
  while (true) {
    result = std::make_unique<EntryEvaluator>(getOperation(), entry, settings);
    if (failed(result->evaluate()))
      return failure();
    unsigned needed =
        llvm::bit_width(result->getLiveness().getSecretChecks().size());
    if (needed > settings.statusWidth.value_or(0))
      settings.statusWidth = needed;
    else if (!settings.forms.dropCostlyStores(result->getGraph(),
                                              result->getLiveness()))
      return success();
  }
}

Evaluation PartiallyEvaluatePass::evaluateFused(func::FuncOp entry,
                                                Settings &settings) {
  Evaluation result;
  unsigned numSurveys = 0;
  do {
    settings.plan = {.isSurvey = true};
    if (failed(evaluate(entry, settings, result)))
      return nullptr;
    settings.plan =
        FusionPlan::fromSurvey(result->getLiveness(), settings.budgets);
  } while (++numSurveys < kMostSurveys &&
           mergeSiblingLoops(settings.plan.siblings));
  if (numSurveys == 1 && settings.plan.fused.empty())
    return nullptr;

  for (unsigned corrections = 0;; ++corrections) {
    if (failed(evaluate(entry, settings, result)))
      return nullptr;
    if (corrections == kMostCorrections ||
        !settings.plan.dropNeededLoops(result->getLiveness()))
      return result;
  }
}

/// This comes after fusion, since a sum over an array that is never stored is
/// best added up in the circuit that computes its elements.
Evaluation PartiallyEvaluatePass::evaluateWide(func::FuncOp entry,
                                               Settings settings) {
  Evaluation result;
  for (unsigned corrections = 0; corrections <= kMostCorrections;
       ++corrections) {
    if (failed(evaluate(entry, settings, result)))
      return nullptr;
    const Liveness &program = result->getLiveness();
    if (!hasSecret(program, Kind::WideSum))
      return nullptr;
    bool hasNeededLoops = settings.plan.dropNeededLoops(program);
    if (!settings.forms.dropCostlySums(result->getGraph(), program) &&
        !hasNeededLoops)
      break;
  }
  return result;
}

void PartiallyEvaluatePass::runOnOperation() {
  ModuleOp module = getOperation();
  auto functions = module.getOps<func::FuncOp>();
  auto entry = llvm::find_if(functions, [](func::FuncOp function) {
    return function->hasAttr(attributes::kEntry) && !function.isExternal();
  });
  if (entry == functions.end()) {
    emitError(module.getLoc(), "there is no entry; run --select-entry first");
    return signalPassFailure();
  }

  if (maxIter != 0)
    module->setAttr(attributes::kMaxIter,
                    Builder(module).getI64IntegerAttr(maxIter));
  Settings settings{{unrollLimit},
                    unchecked ? std::nullopt : std::optional(1U)};
  std::optional<ParameterSet> set;
  if (wholeArrays && hasParameters(module)) {
    set = getParameters(module);
    if (!set)
      return signalPassFailure();
    settings.forms.packing = makePacking(*set);
  }
  Evaluation program;
  if (failed(evaluate(*entry, settings, program))) {
    program->reportRefusal();
    return signalPassFailure();
  }
  if (mayGainFromFusion(program->getLiveness())) {
    if (Evaluation fused = evaluateFused(*entry, settings))
      program = std::move(fused);
    else
      settings.plan = {};
  }
  if (set && (hasSecret(program->getLiveness(), Kind::Add) ||
              hasSecret(program->getLiveness(), Kind::Sub))) {
    settings.forms.sumLimit = makeSumLimit(*set);
    if (Evaluation wide = evaluateWide(*entry, settings))
      program = std::move(wide);
  }
  if (failed(program->emit()))
    signalPassFailure();
}
