//===- NoiseAnalysis.cpp - The noise of a whole program -------------------===//
//
// Inside a circuit this follows the noise op by op. Between circuits it relies
// on an invariant, and checks it: a word that may be read again has at most the
// `Boundary` noise. So no loop is iterated, and no call is inlined. Nor is it
// followed which selectors made such a word: they may be any of its reader's.
// Where a circuit only moves a digit, the executor upholds the invariant, by a
// bound that it tracks on each word.
//
//===----------------------------------------------------------------------===//

#include "scytale/Analysis/NoiseAnalysis.h"

#include "ArgumentLimits.h"
#include "ProgramLimits.h"

#include "scytale/Analysis/NoiseClasses.h"
#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Noise/NoiseModel.h"
#include "scytale/Noise/TrackedNoise.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace scytale::noise;

namespace scytale {
namespace {

unsigned widthOf(Value digit) {
  return cast<cggi::DigitType>(digit.getType()).getWidth();
}

std::string powerOfTwo(double exponent) {
  return llvm::formatv("2^{0:f2}", exponent);
}

/// What decrypting a word risks, as plain numbers rather than logarithms.
struct WordRisk {
  double failure = 0;
  double variance = 0;
  /// Whether the executor decides when to refresh it.
  bool hasLimit = false;
  /// Its bits, if it stays a wide sum.
  unsigned wideBits = 0;
};

class NoisePropagator {
public:
  NoisePropagator(ModuleOp module, const ParameterSet &set, bool floodsResults)
      : module(module), model(set.noiseModel()), classes(module), flow(module),
        dataFlow(module, WordFlow::Reach::Data), argumentLimits(model),
        sumPlanner(set), floodsResults(floodsResults) {}

  FailureOr<ProgramNoise> run();

private:
  LogicalResult findEntry();
  void chooseTrackedResults();
  void visit(Operation *op);
  void visitBootstrap(Operation *op);
  void visitJoin(cggi::JoinOp join);
  void visitPackedOp(Operation *op, ValueRange indices);
  void requireOfArguments(Value source, unsigned width,
                          const TrackedNoise &noise, const JoinNoise &joined,
                          Value word);
  void visitOperand(Operation *op, Value words);
  void visitSum(bulk::WideSumOp sum);
  void refuseDigit(cggi::JoinOp join, size_t position, NoiseClass required);
  void addRefresh(JoinNoise &joined, Value digit) const;
  void dropUnreadBounds();
  TrackedNoise noiseOfNode(Operation *op);
  TrackedNoise weightedSum(ArrayRef<int32_t> weights, ValueRange terms);
  const TrackedNoise &noiseOf(Value value) const;
  void release(ValueRange operands);
  double boundOf(const Noise &digit, unsigned width) const;
  WordRisk riskOfWord(Type type, const Noise &digits) const;
  Prediction predictResult(Type type, WordRisk risk) const;
  void predictResults();
  InFlightDiagnostic refuse(Operation *op);

  ModuleOp module;
  NoiseModel model;
  NoiseClasses classes;
  WordFlow flow, dataFlow;
  ArgumentLimits argumentLimits;
  SumPlanner sumPlanner;
  bool floodsResults;

  /// The digits that hold a word's digit as data.
  DenseSet<Value> moved;
  DenseSet<Value> trackedResults;
  /// The words that can become a result whose bound is fixed.
  DenseSet<Value> toFixedResult;

  struct Live {
    TrackedNoise noise;
    size_t readsLeft;
  };
  DenseMap<Value, Live> ciphertexts;
  DenseMap<Value, SelectorNoise> selectors; ///< The secret ones.
  DenseMap<Value, NoiseSource> sources;     ///< By bootstrapped digit.
  DenseMap<Value, WordRisk> risks;          ///< By the word's origin.
  ProgramNoise program;
  bool refused = false;
};

FailureOr<ProgramNoise> NoisePropagator::run() {
  if (failed(findEntry()))
    return failure();
  if (program.entry)
    chooseTrackedResults();
  // A noisier row would use up much of what the whole table can bear.
  program.rowLimit = std::max(model.assumed(NoiseClass::Argument).variance / 2,
                              model.refreshedVariance());
  // Digits and selectors are never block arguments, so one pass in program
  // order sees each before its readers.
  module.walk([&](Operation *op) {
    visit(op);
    release(op->getOperands());
  });
  if (refused)
    return failure();

  dropUnreadBounds();
  program.argumentLog2Variance =
      std::log2(model.assumed(NoiseClass::Argument).variance);
  if (program.entry) {
    predictResults();
    program.argumentLimits =
        argumentLimits.solve(program.entry, flow, toFixedResult);
  }
  return std::move(program);
}

LogicalResult NoisePropagator::findEntry() {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function->hasAttr(attributes::kEntry))
      continue;
    if (program.entry)
      return function.emitOpError("is a second entry");
    program.entry = function;
  }
  return success();
}

/// A tracked bound, and the lighter flooding that goes with it, would tell the
/// client of public arguments. So only a program with none has them.
void NoisePropagator::chooseTrackedResults() {
  func::FuncOp entry = program.entry;
  DenseSet<Value> holdingArguments;
  if (llvm::all_of(entry.getArgumentTypes(), isEncrypted))
    holdingArguments =
        dataFlow.reachedFrom(llvm::to_vector_of<Value>(entry.getArguments()));
  SmallVector<Value> fixed;
  for (OpOperand &result : entry.front().getTerminator()->getOpOperands()) {
    if (holdingArguments.contains(result.get()) &&
        !entry.getResultAttr(result.getOperandNumber(), attributes::kStatus))
      trackedResults.insert(result.get());
    else
      fixed.push_back(result.get());
  }
  for (Value result : fixed)
    trackedResults.erase(result);
  toFixedResult = flow.reaching(std::move(fixed));
}

void NoisePropagator::dropUnreadBounds() {
  SmallVector<Value> read(trackedResults.begin(), trackedResults.end());
  for (const auto &[join, joined] : program.joins)
    if (auto store = dyn_cast<bulk::PackedStoreOp>(join))
      read.append({store.getRow(), store.getResult()});
    else if (joined.limit || isa<bulk::PackedLookupOp>(join))
      read.push_back(join->getResult(0));
  DenseSet<Value> needed = dataFlow.reaching(std::move(read));
  program.joins.remove_if([&](const auto &entry) {
    return !needed.contains(entry.first->getResult(0));
  });
}

void NoisePropagator::visit(Operation *op) {
  auto define = [&](Value value, TrackedNoise noise) {
    ciphertexts[value] = {std::move(noise), value.getNumUses()};
  };
  forEachDataMove(op, [&](Value from, Value to) {
    if (moved.contains(from))
      moved.insert(to);
  });
  TypeSwitch<Operation *>(op)
      .Case([&](cggi::SplitOp split) {
        moved.insert_range(split.getDigits());
        Noise assumed = model.assumed(classes.ofOperand(split.getWord()));
        for (Value digit : split.getDigits())
          define(digit, TrackedNoise::input(assumed));
      })
      .Case([&](cggi::JoinOp join) { visitJoin(join); })
      .Case<cggi::CircuitBootstrapOp, cggi::BatchedCircuitBootstrapOp>(
          [&](Operation *bootstrap) { visitBootstrap(bootstrap); })
      .Case<bulk::PackedLookupOp, bulk::PackedStoreOp>(
          [&](auto packed) { visitPackedOp(op, packed.getIndices()); })
      .Case([&](bulk::AddendsOp addends) {
        visitOperand(op, addends.getWords());
      })
      .Case([&](bulk::WideSumOp sum) { visitSum(sum); })
      .Case([&](cggi::VerticalPackingOp table) {
        TrackedNoise noise;
        for (Value selector : table.getSelectors())
          noise.rotateIf(selectors.lookup(selector));
        define(table.getDigit(), std::move(noise));
      })
      .Case([&](cggi::LinearOp sum) {
        define(sum.getDigit(), weightedSum(sum.getWeights(), sum.getDigits()));
      })
      .Case([&](cggi::ExtractOp extract) {
        for (auto [digit, accumulator] : llvm::zip_equal(
                 op->getParentOp()->getResults(), extract.getAccumulators()))
          define(digit, noiseOf(accumulator));
      })
      .Default([&](Operation *) {
        if (isa_and_nonnull<cggi::NetworkOp>(op->getParentOp()))
          define(op->getResult(0), noiseOfNode(op));
      });
}

TrackedNoise NoisePropagator::noiseOfNode(Operation *op) {
  return TypeSwitch<Operation *, TrackedNoise>(op)
      .Case<cggi::EmbedOp, cggi::RotateOp>(
          [&](Operation *) { return noiseOf(op->getOperand(0)); })
      .Case([&](cggi::CmuxOp cmux) {
        return TrackedNoise::cmux(selectors.lookup(cmux.getSelector()),
                                  noiseOf(cmux.getIfFalse()),
                                  noiseOf(cmux.getIfTrue()));
      })
      .Case([&](cggi::RotateIfOp rotate) {
        TrackedNoise noise = noiseOf(rotate.getAccumulator());
        noise.rotateIf(selectors.lookup(rotate.getSelector()));
        return noise;
      })
      .Case([&](cggi::CombineOp sum) {
        return weightedSum(sum.getWeights(), sum.getAccumulators());
      })
      .Case([](cggi::PolynomialOp) { return TrackedNoise(); });
}

void NoisePropagator::visitBootstrap(Operation *op) {
  Value digit = op->getOperand(0);
  unsigned width = widthOf(digit);
  Noise noise = noiseOf(digit).bound();
  // To refresh an argument first would only be to bootstrap it twice.
  if (!digit.getDefiningOp<cggi::SplitOp>())
    argumentLimits.require(digit, width, noiseOf(digit), NoiseClass::Result);
  double log2Failure = model.log2BootstrapFailure(noise, width);
  program.bootstraps[op] = {
      log2Failure, std::log2(noise.variance + model.switchingVariance())};
  if (!model.fits(noise, width))
    refuse(op) << "a bootstrap fails with probability "
               << powerOfTwo(log2Failure) << ", above the target of "
               << powerOfTwo(model.log2FailureTarget());

  // Two bootstraps of one digit may be merged, so they count as one source.
  NoiseSource source = sources.try_emplace(digit, sources.size()).first->second;
  for (auto [selector, bit] :
       llvm::zip_equal(op->getResults(), cggi::getBootstrappedBits(op)))
    selectors[selector] = {source, model.cmuxVariance(width, bit)};
}

void NoisePropagator::visitJoin(cggi::JoinOp join) {
  NoiseClass required = classes.ofResult(join.getWord());
  WordRisk &risk = risks[join.getWord()];
  JoinNoise &joined = program.joins[join];
  for (auto [position, digit] : llvm::enumerate(join.getDigits())) {
    unsigned width = widthOf(digit);
    const std::optional<DataPath> &path = noiseOf(digit).getDataPath();
    Noise noise = noiseOf(digit).bound();
    double bound = boundOf(noise, width);
    Growth growth = path ? model.growthOf(*path) : Growth{.own = bound};
    joined.growth = {std::max(joined.growth.own, std::min(growth.own, bound)),
                     std::max(joined.growth.added, growth.added)};

    if (!model.fits(noise, width, required)) {
      if (required != NoiseClass::Boundary || !path ||
          !model.fits(noise, width))
        return refuseDigit(join, position, required);
      noise = model.assumed(required);
      bound = noise.variance;
      joined.limit = bound;
      risk.hasLimit = true;
    }
    risk.failure += std::exp2(model.log2DecryptionFailure(noise, width));
    risk.variance = std::max(risk.variance, bound);
  }

  for (Value digit : join.getDigits()) {
    if (joined.limit && moved.contains(digit))
      addRefresh(joined, digit);
    requireOfArguments(digit, widthOf(digit), noiseOf(digit), joined,
                       join.getWord());
  }
}

/// Each digit of a lookup's row, or of a table after a store, is one of the
/// table's after some CMUXes under each selector. It is tracked as in a join.
void NoisePropagator::visitPackedOp(Operation *op, ValueRange indices) {
  auto pass = [&](TrackedNoise &noise) {
    for (Value selector : indices)
      noise.rotateIf(selectors.lookup(selector));
  };
  Value table = bulk::getTable(op);
  auto words = cast<TypedValue<RankedTensorType>>(op->getResult(0));
  unsigned bits = bulk::getWordWidth(words.getType().getElementType());
  unsigned width = std::min(bits, model.digitWidth());
  TrackedNoise path;
  if (isEncrypted(table.getType()))
    path = TrackedNoise::input(model.assumed(classes.ofOperand(table)));
  pass(path);
  // One more CMUX stands for the traces of a packing, which add far less.
  if (table != op->getOperand(0))
    path.rotateIf(selectors.lookup(indices.front()));
  // A store packs too. A clamp, or the edge of a mask, may feed an accumulator
  // twice at each of its levels.
  auto passStore = [&](TrackedNoise &noise) {
    pass(noise);
    noise.rotateIf(selectors.lookup(indices.front()));
  };
  if (isa<bulk::PackedStoreOp>(op))
    passStore(path);
  Noise noise = path.bound();
  JoinNoise &joined = program.joins[op];
  joined.growth = path.getDataPath() ? model.growthOf(*path.getDataPath())
                                     : Growth{.own = boundOf(noise, width)};
  if (auto store = dyn_cast<bulk::PackedStoreOp>(op)) {
    visitOperand(op, store.getRow());
    // A stored digit has the error of the old one's way out as well, and may
    // have been made under the same selectors.
    Noise stored = model.assumed(program.rowLimit);
    stored.hasDependentInput = true;
    TrackedNoise row = TrackedNoise::input(stored);
    pass(row);
    pass(row);
    passStore(row);
    noise = Noise::either(noise, row.bound());
    joined.growth.own =
        std::max(joined.growth.own, boundOf(row.bound(), width));
  }

  NoiseClass required = classes.ofResult(words);
  if (!model.fits(noise, width, required)) {
    if (!model.fits(noise, width) ||
        joined.growth.own > model.assumed(NoiseClass::Boundary).variance) {
      refuse(op) << "a table's digits would have the variance "
                 << powerOfTwo(std::log2(noise.variance));
      return;
    }
    int64_t length = words.getType().getNumElements();
    joined.movedDigits = length * llvm::divideCeil(bits, width);
    joined.movedBits = length * bits;
    joined.worstRefreshFailure =
        std::exp2(model.log2BootstrapFailure(noise, width));
    joined.refreshFailure = joined.movedDigits * joined.worstRefreshFailure;
    noise = model.assumed(required);
    joined.limit = noise.variance;
  }
  risks[words] = riskOfWord(words.getType(), noise);
  risks[words].hasLimit = joined.limit.has_value();
  requireOfArguments(table, width, path, joined, words);
}

/// A fixed bound was worked out for arguments of the usual class.
void NoisePropagator::requireOfArguments(Value source, unsigned width,
                                         const TrackedNoise &noise,
                                         const JoinNoise &joined, Value word) {
  argumentLimits.require(source, width, noise,
                         joined.limit ? NoiseClass::Result
                         : toFixedResult.contains(word)
                             ? NoiseClass::Argument
                             : classes.ofResult(word));
}

/// For words that `op` may bootstrap as they are.
void NoisePropagator::visitOperand(Operation *op, Value words) {
  program.operandFailures[op] = model.log2BootstrapFailure(
      model.assumed(classes.ofOperand(words)),
      std::min(model.digitWidth(),
               bulk::getWordWidth(getElementTypeOrSelf(words))));
}

void NoisePropagator::visitSum(bulk::WideSumOp sum) {
  auto isReturned = [](Operation *user) {
    return cast<bulk::WideWordOp>(user).getReturned();
  };
  const std::optional<SumPlans> &plans =
      sumPlanner.plan(sum, llvm::any_of(sum->getUsers(), isReturned));
  if (!plans) {
    refuse(sum) << "this wide sum has too many terms for the parameter set";
    return;
  }
  program.sums[sum] = *plans;
  unsigned width = sum.getType().getWidth();
  for (Operation *user : sum->getUsers()) {
    Value word = user->getResult(0);
    // Taking it apart rebuilds each digit, as a refresh does.
    WordRisk &risk = risks[word] =
        riskOfWord(word.getType(), model.assumed(model.refreshedVariance()));
    if (!isReturned(user))
      continue;
    if (bulk::getWordWidth(word.getType()) < width) {
      refused = true;
      user->emitOpError("would return more bits than its word has");
    }
    risk.failure += std::exp2(plans->log2Failure()) *
                    llvm::divideCeil(width, model.digitWidth());
    risk.wideBits = width;
  }
}

void NoisePropagator::addRefresh(JoinNoise &joined, Value digit) const {
  double failure = std::exp2(
      model.log2BootstrapFailure(noiseOf(digit).bound(), widthOf(digit)));
  ++joined.movedDigits;
  joined.movedBits += widthOf(digit);
  joined.refreshFailure += failure;
  joined.worstRefreshFailure = std::max(joined.worstRefreshFailure, failure);
}

void NoisePropagator::refuseDigit(cggi::JoinOp join, size_t position,
                                  NoiseClass required) {
  Value digit = join.getDigits()[position];
  Noise noise = noiseOf(digit).bound();
  InFlightDiagnostic error = refuse(join) << "digit " << position;
  if (required == NoiseClass::Result)
    error << " of a result would fail its next bootstrap with probability "
          << powerOfTwo(model.log2BootstrapFailure(noise, widthOf(digit)))
          << ", above the target of " << powerOfTwo(model.log2FailureTarget());
  else
    error << " of a word that is read again has the variance "
          << powerOfTwo(std::log2(model.effectiveVariance(noise)))
          << ", above the limit of "
          << powerOfTwo(std::log2(model.assumed(required).variance));
}

TrackedNoise NoisePropagator::weightedSum(ArrayRef<int32_t> weights,
                                          ValueRange terms) {
  TrackedNoise sum;
  for (auto [weight, term] : llvm::zip_equal(weights, terms))
    sum.add(weight, noiseOf(term));
  return sum;
}

const TrackedNoise &NoisePropagator::noiseOf(Value value) const {
  return ciphertexts.at(value).noise;
}

/// Dropping each value at its last read keeps memory to the program's width.
void NoisePropagator::release(ValueRange operands) {
  for (Value operand : operands)
    if (auto live = ciphertexts.find(operand);
        live != ciphertexts.end() && --live->second.readsLeft == 0)
      ciphertexts.erase(live);
}

/// A narrow digit can be bootstrapped with tails that no effective variance
/// covers. It is then no worse than a Gaussian that fills its budget.
double NoisePropagator::boundOf(const Noise &digit, unsigned width) const {
  return std::min(model.effectiveVariance(digit), model.budget(width));
}

WordRisk NoisePropagator::riskOfWord(Type type, const Noise &digits) const {
  WordRisk risk;
  unsigned width = cast<cggi::WordType>(getElementTypeOrSelf(type)).getWidth();
  for (unsigned low = 0; low < width; low += model.digitWidth()) {
    unsigned scale = std::min(model.digitWidth(), width - low);
    risk.failure += std::exp2(model.log2DecryptionFailure(digits, scale));
    risk.variance = std::max(risk.variance, boundOf(digits, scale));
  }
  return risk;
}

Prediction NoisePropagator::predictResult(Type type, WordRisk risk) const {
  Prediction prediction{.log2Variance = log2Bounded(risk.variance)};
  std::optional<double> flooded = model.floodedVariance(risk.variance);
  if (risk.hasLimit &&
      risk.variance <= model.assumed(NoiseClass::Boundary).variance)
    flooded = model.floodedBoundaryVariance();
  if (flooded && floodsResults) {
    prediction.log2FloodedVariance = std::log2(*flooded);
    Noise digits = Noise::independentSum(
        model.assumed(risk.variance), {.variance = *flooded - risk.variance});
    risk.failure = std::max(risk.failure, riskOfWord(type, digits).failure);
  }
  if (auto tensor = dyn_cast<ShapedType>(type))
    risk.failure *= static_cast<double>(tensor.getNumElements());
  prediction.log2Failure = log2Bounded(risk.failure);
  return prediction;
}

void NoisePropagator::predictResults() {
  for (Value argument : program.entry.getArguments())
    if (isEncrypted(argument.getType()))
      risks[argument] =
          riskOfWord(argument.getType(), model.assumed(NoiseClass::Argument));

  for (Value result : program.entry.front().getTerminator()->getOperands()) {
    std::optional<Prediction> &prediction = program.results.emplace_back();
    if (!isEncrypted(result.getType()))
      continue;
    WordRisk worst;
    for (Value origin : flow.reaching({result})) {
      WordRisk risk = risks.lookup(origin);
      worst = {std::max(worst.failure, risk.failure),
               std::max(worst.variance, risk.variance),
               worst.hasLimit || risk.hasLimit,
               std::max(worst.wideBits, risk.wideBits)};
    }
    prediction = predictResult(result.getType(), worst);
    prediction->wideBits = worst.wideBits;
    prediction->isTracked = trackedResults.contains(result);
  }
}

InFlightDiagnostic NoisePropagator::refuse(Operation *op) {
  refused = true;
  return emitError(op->getLoc()) << "too much noise: ";
}

} // namespace

FailureOr<ProgramNoise> analyzeNoise(ModuleOp module, const ParameterSet &set,
                                     bool floodsResults) {
  if (failed(checkProgramLimits(module, *set)))
    return failure();
  return NoisePropagator(module, set, floodsResults).run();
}

} // namespace scytale
