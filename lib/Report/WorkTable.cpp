//===- WorkTable.cpp - What one run of each op takes ----------------------===//

#include "WorkTable.h"

#include "Traces.h"

#include "scytale/Analysis/NoiseClasses.h"
#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

#include <cmath>

using namespace mlir;

namespace scytale {
namespace {

bool isSecretSelector(Value value) {
  return isa<cggi::SelectorType>(value.getType()) &&
         !value.getDefiningOp<cggi::PublicSelectorOp>();
}

/// Finds the innermost loop that runs an op. A function that has none of its
/// own belongs to its first caller's.
class EnclosingLoops {
public:
  explicit EnclosingLoops(ModuleOp module) {
    module.walk([&](func::CallOp call) {
      firstCalls.try_emplace(call.getCallee(), call);
    });
  }

  Operation *of(Operation *op) const {
    // Recursion is refused later, and must not hang this.
    for (size_t calls = 0; op != nullptr && calls <= firstCalls.size();
         ++calls) {
      if (auto loop = op->getParentOfType<LoopLikeOpInterface>())
        return loop;
      op = firstCalls.lookup(op->getParentOfType<func::FuncOp>().getName());
    }
    return nullptr;
  }

private:
  DenseMap<StringRef, Operation *> firstCalls;
};

} // namespace

FreshBootstraps FreshBootstraps::find(const ProgramNoise &program) {
  func::FuncOp entry = program.entry;
  auto module = entry->getParentOfType<ModuleOp>();
  SmallVector<Value> made;
  module.walk([&](Operation *op) {
    if (isa<cggi::VerticalPackingOp, cggi::LinearOp, cggi::NetworkOp,
            bulk::PackedLookupOp, bulk::PackedStoreOp, bulk::WideWordOp>(op))
      llvm::append_range(made, op->getResults());
  });
  WordFlow flow(module, WordFlow::Reach::Digits);
  // A public word among addends only joins the bias.
  DenseSet<Value> maybeComputed = flow.reachedFrom(made);
  module.walk([&](cggi::PublicWordOp word) { made.push_back(word); });
  DenseSet<Value> maybeMade = flow.reachedFrom(std::move(made));
  DenseSet<Value> maybeFresh =
      flow.reachedFrom(llvm::to_vector_of<Value>(entry.getArguments()));

  FreshBootstraps fresh;
  for (Operation *bootstrap : llvm::make_first_range(program.bootstraps))
    if (Value digit = bootstrap->getOperand(0); maybeFresh.contains(digit))
      (maybeMade.contains(digit) ? fresh.sometimes : fresh.always)
          .insert(bootstrap);
  module.walk([&](Operation *op) {
    if (isa<bulk::PackedLookupOp, bulk::PackedStoreOp, bulk::AddendsOp>(op) &&
        maybeFresh.contains(op->getOperand(0)) &&
        !(isa<bulk::AddendsOp>(op) ? maybeComputed : maybeMade)
             .contains(op->getOperand(0)))
      fresh.always.insert(op);
  });
  return fresh;
}

Work expansionWork(Operation *bootstrap) {
  return {.expansions = 1, .expandedBits = bootstrap->getNumResults()};
}

WorkTable::WorkTable(const ProgramNoise &program,
                     const noise::Parameters &parameters, const OpSet &fresh) {
  CostModel costs(parameters);
  auto module = program.entry->getParentOfType<ModuleOp>();
  EnclosingLoops loops(module);
  NoiseClasses classes(module);
  auto readsCircuit = [&](Value digit) {
    auto split = digit.getDefiningOp<cggi::SplitOp>();
    return split &&
           classes.ofOperand(split.getWord()) > noise::NoiseClass::Argument;
  };

  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    OpWork counts{{op->getLoc()}};
    if (const auto *bootstrap = program.bootstraps.find(op);
        bootstrap != program.bootstraps.end()) {
      counts.work = fresh.contains(op) ? expansionWork(op)
                                       : Work{.blindRotations = 1,
                                              .selectors = op->getNumResults()};
      counts.failure = std::exp2(bootstrap->second.log2Failure);
      counts.worstFailure = counts.failure;
      if (readsCircuit(op->getOperand(0)))
        counts.site.purpose = Site::Crossing;
    } else if (isa<cggi::VerticalPackingOp>(op)) {
      counts.work.externalProducts = costs.verticalPackingProducts(
          llvm::count_if(op->getOperands(), isSecretSelector));
    } else if (auto network = dyn_cast<cggi::NetworkOp>(op)) {
      counts.work.externalProducts =
          llvm::count_if(*network.getBody(), isProduct);
    } else if (isa_and_nonnull<bulk::BulkDialect>(op->getDialect())) {
      counts = countBulkOp(op, program, parameters, fresh);
    } else if (isa<cggi::JoinOp>(op)) {
      JoinNoise join = program.joins.lookup(op);
      counts.work = refreshWork(join.movedDigits, join.movedBits);
      counts.failure = join.refreshFailure;
      counts.worstFailure = join.worstRefreshFailure;
      counts.site.purpose = Site::Refresh;
    }
    if (counts.work != Work()) {
      counts.site.loop = loops.of(op);
      ops.insert({op, counts});
    }
    return isa<cggi::NetworkOp>(op) ? WalkResult::skip()
                                    : WalkResult::advance();
  });
}

const OpWork *WorkTable::find(Operation *op) const {
  auto entry = ops.find(op);
  return entry == ops.end() ? nullptr : &entry->second;
}

} // namespace scytale
