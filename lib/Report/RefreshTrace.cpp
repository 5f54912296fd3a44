//===- RefreshTrace.cpp - When the executor refreshes words ---------------===//
//
// Tracks the bound on each word's noise, by the same rules as the executor.
//
//===----------------------------------------------------------------------===//

#include "Traces.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Interpreter/Interpreter.h"
#include "scytale/Noise/NoiseModel.h"

#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace scytale::bytecode;

namespace scytale {
namespace {

/// The steady state is the mean of at most so many calls, or steps.
constexpr uint64_t mostCalls = 2000;
constexpr uint64_t mostSteps = Interpreter::stepBudget / 4;

/// Variances are not negative, so their bits are in the same order as they.
Cell toCell(double bound) { return llvm::bit_cast<Cell>(bound); }
double toBound(Cell cell) { return llvm::bit_cast<double>(cell); }

/// An argument that takes a result of the call before.
struct Feedback {
  unsigned argument, result;
};

/// Each result goes to the first free argument of its type, or better to one
/// whose digits it holds.
std::vector<Feedback> findFeedback(const ProgramNoise &program) {
  // Following each of many results would take quadratic time.
  constexpr unsigned mostResultsFollowed = 16;
  func::FuncOp entry = program.entry;
  WordFlow flow(entry->getParentOfType<ModuleOp>(), WordFlow::Reach::Data);
  DenseMap<Type, SmallVector<BlockArgument>> free;
  for (BlockArgument argument : entry.getArguments())
    free[argument.getType()].push_back(argument);

  std::vector<Feedback> feedback;
  for (OpOperand &result : entry.front().getTerminator()->getOpOperands()) {
    unsigned index = result.getOperandNumber();
    SmallVector<BlockArgument> &candidates = free[result.get().getType()];
    if (candidates.empty() || !program.results[index] ||
        entry.getResultAttr(index, attributes::kStatus))
      continue;
    DenseSet<Value> held;
    if (feedback.size() < mostResultsFollowed)
      held = flow.reaching({result.get()});
    auto *chosen = llvm::find_if(
        candidates, [&](Value argument) { return held.contains(argument); });
    if (chosen == candidates.end())
      chosen = candidates.begin();
    feedback.push_back({chosen->getArgNumber(), index});
    candidates.erase(chosen);
  }
  return feedback;
}

/// Refreshed digits and their bits. Differences and means need not be counts.
struct Refreshes {
  double digits = 0, bits = 0;
};

class Tracer : Interpreter {
public:
  Tracer(const ProgramNoise &program, const noise::NoiseModel &model)
      : program(program), digitWidth(model.digitWidth()),
        refreshed(model.refreshedVariance()), feedback(findFeedback(program)),
        arguments(program.argumentLimits.size()) {
    counts.resize(2 * program.joins.size());
  }

  RefreshTrace traceCalls() {
    SmallVector<unsigned> tracked;
    for (auto [argument, result] : feedback)
      if (program.results[result]->isTracked)
        tracked.push_back(result);
    load(program.entry, tracked);

    RefreshTrace trace;
    trace.isComplete = call() || llvm::none_of(program.joins, hasLimit);
    for (auto [index, join] : llvm::enumerate(program.joins))
      if (hasLimit(join))
        trace.spared[join.first] = counts[2 * index];
    if (!feedback.empty())
      trace.steadyState = findSteadyState();
    return trace;
  }

private:
  static bool hasLimit(const std::pair<Operation *, JoinNoise> &join) {
    return join.second.limit.has_value();
  }

  void addEvents(Operation *op, bytecode::Builder &builder) override {
    auto hold = [&](Value from, Value to) {
      auto source = held.find(from);
      if (source == held.end())
        return;
      Register bound = source->second;
      Register &noisiest = held.try_emplace(to, bound).first->second;
      noisiest = builder.max(noisiest, bound);
    };
    if (auto split = dyn_cast<cggi::SplitOp>(op)) {
      for (Value digit : split.getDigits())
        held[digit] = builder.registerOf(split.getWord());
    } else if (isa<cggi::LinearOp, cggi::NetworkOp>(op)) {
      op->walk([&](Operation *node) { forEachDataMove(node, hold); });
    } else if (isa<cggi::PublicWordOp>(op)) {
      builder.define(op->getResult(0), builder.constant(toCell(0)));
    } else if (isa<bulk::WideWordOp>(op)) {
      builder.define(op->getResult(0), builder.constant(toCell(refreshed)));
    } else if (const auto *join = program.joins.find(op);
               join != program.joins.end()) {
      Value word = op->getResult(0);
      if (isa<cggi::JoinOp>(op)) {
        for (Value digit : op->getOperands())
          hold(digit, word);
      } else if (Value table = bulk::getTable(op);
                 isEncrypted(table.getType())) {
        held[word] = builder.maxOf(table);
      }
      auto event = [this, index = join - program.joins.begin()](Cell noisiest,
                                                                Cell) {
        return runJoin(index, noisiest);
      };
      if (!held.contains(word))
        builder.define(word, builder.constant(toCell(join->second.growth.own)));
      else if (hasLimit(*join))
        builder.define(word, builder.report(event, held.at(word)));
      else
        builder.define(word, builder.compute(event, held.at(word)));
    }
  }

  Cell runJoin(ptrdiff_t index, Cell noisiest) {
    const JoinNoise &join = program.joins.begin()[index].second;
    double bound =
        std::max(join.growth.own, toBound(noisiest) + join.growth.added);
    if (!join.limit)
      return toCell(bound);
    bool refreshes = bound > *join.limit;
    ++counts[2 * index + (refreshes ? 1 : 0)];
    // A word of which nothing is known may not have been refreshed after all.
    if (refreshes && std::isfinite(bound))
      bound = std::max(join.growth.own, refreshed);
    return toCell(bound);
  }

  Cell argumentWord(unsigned index, uint64_t position) override {
    return toCell(arguments[index].empty() ? refreshed
                                           : arguments[index][position]);
  }

  Cell unknownWord() override {
    return toCell(std::numeric_limits<double>::infinity());
  }

  /// Those that the joins ran since this was last called.
  Refreshes takeJoinRefreshes() {
    Refreshes total;
    for (auto [index, join] : llvm::enumerate(program.joins)) {
      auto times = static_cast<double>(counts[2 * index + 1]);
      total.digits += times * join.second.movedDigits;
      total.bits += times * join.second.movedBits;
    }
    llvm::fill(counts, 0);
    return total;
  }

  /// Makes the last call's results the next one's arguments, and returns the
  /// refreshes that this takes.
  Refreshes feedBack() {
    double noisiest = refreshed;
    for (const std::vector<double> &bounds : arguments)
      for (double bound : bounds)
        noisiest = std::max(noisiest, bound);

    Refreshes total;
    for (auto [argument, result] : feedback) {
      const Prediction &prediction = *program.results[result];
      double computed = std::exp2(prediction.log2Variance);
      double flooded = std::exp2(
          prediction.log2FloodedVariance.value_or(prediction.log2Variance));
      double flood = std::max(0.0, flooded - computed - (noisiest - refreshed));
      double limit = std::exp2(*program.argumentLimits[argument]);

      Type type = func::FuncOp(program.entry).getArgumentTypes()[argument];
      unsigned bits = prediction.wideBits != 0
                          ? prediction.wideBits
                          : bulk::getWordWidth(getElementTypeOrSelf(type));
      auto array = dyn_cast<TensorType>(type);
      arguments[argument].resize(array ? array.getNumElements() : 1);
      for (auto [position, bound] : llvm::enumerate(arguments[argument])) {
        bound = prediction.isTracked
                    ? toBound(getResult(result)[position]) + flood
                    : flooded;
        bound = std::clamp(bound, refreshed, 1.0);
        // To take a wide sum apart costs what it does to refresh its digits.
        if (bound <= limit && prediction.wideBits == 0)
          continue;
        bound = refreshed;
        total.digits += llvm::divideCeil(bits, digitWidth);
        total.bits += bits;
      }
    }
    return total;
  }

  /// Calls again and again. Where the arguments' bounds come round, by Brent's
  /// search, the mean is that of one period.
  ProgramReport::SteadyState findSteadyState() {
    Refreshes first = takeJoinRefreshes();
    Refreshes sum;
    Refreshes sumAtSnapshot;
    std::vector<std::vector<double>> snapshot;
    uint64_t calls = 0;
    uint64_t callsAtSnapshot = 0;
    for (uint64_t spent = 0; calls < mostCalls && spent < mostSteps;) {
      Refreshes imported = feedBack();
      call();
      Refreshes joined = takeJoinRefreshes();
      sum.digits += imported.digits + joined.digits - first.digits;
      sum.bits += imported.bits + joined.bits - first.bits;
      ++calls;
      spent += steps + counts.size();
      for (const std::vector<double> &bounds : arguments)
        spent += bounds.size();

      if (arguments == snapshot) {
        sum = {sum.digits - sumAtSnapshot.digits,
               sum.bits - sumAtSnapshot.bits};
        calls -= callsAtSnapshot;
        break;
      }
      if (llvm::isPowerOf2_64(calls)) {
        snapshot = arguments;
        sumAtSnapshot = sum;
        callsAtSnapshot = calls;
      }
    }

    auto mean = [&](double total) {
      return static_cast<uint64_t>(
          std::ceil(std::max(total, 0.0) / static_cast<double>(calls)));
    };
    ProgramReport::SteadyState state{
        refreshWork(mean(sum.digits), mean(sum.bits)), calls};
    for (auto [argument, result] : feedback)
      state.arguments.push_back(argument);
    return state;
  }

  const ProgramNoise &program;
  unsigned digitWidth;
  double refreshed;
  std::vector<Feedback> feedback;
  /// The bound of the noisiest word whose digit a value holds as data.
  DenseMap<Value, Register> held;
  /// The bounds of each argument's words, or none if it was just encrypted.
  std::vector<std::vector<double>> arguments;
};

} // namespace

RefreshTrace traceRefreshes(const ProgramNoise &program,
                            const noise::NoiseModel &model) {
  return Tracer(program, model).traceCalls();
}

} // namespace scytale
