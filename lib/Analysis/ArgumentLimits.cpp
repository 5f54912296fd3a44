//===- ArgumentLimits.cpp - How noisy an argument may be ------------------===//

#include "ArgumentLimits.h"

#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/IR/Iterators.h"

#include <cmath>

using namespace mlir;
using namespace scytale::noise;

namespace scytale {

/// No ciphertext has a greater bound.
constexpr double anyVariance = 1;

void ArgumentLimits::require(Value digit, unsigned width,
                             const TrackedNoise &noise, NoiseClass noiseClass) {
  if (!noise.holdsInput())
    return;
  double usual = model.assumed(NoiseClass::Argument).variance;
  const std::optional<DataPath> &path = noise.getDataPath();
  if (!path)
    return lower(digit, usual);

  const Noise &cmuxes = path->cmuxes;

  auto [entry, isNew] =
      limitsByPath.try_emplace({cmuxes.variance, cmuxes.largestSource,
                                cmuxes.sourceSquares, width, noiseClass});
  if (isNew)
    entry->second =
        std::max(usual, model.noisiestArgument(cmuxes, width, noiseClass));
  lower(digit, entry->second);
}

void ArgumentLimits::lower(Value value, double limit) {
  double &least = limits.try_emplace(value, limit).first->second;
  least = std::min(least, limit);
}

SmallVector<std::optional<double>>
ArgumentLimits::solve(func::FuncOp entry, const WordFlow &flow,
                      const DenseSet<Value> &fixed) {
  auto passBack = [&](Value from, Value to) {
    if (auto found = limits.find(to); found != limits.end())
      lower(from, found->second);
  };
  entry->getParentOp()->walk<WalkOrder::PostOrder, ReverseIterator>(
      [&](Operation *op) {
        forEachDataMove(op, passBack);
        if (auto split = dyn_cast<cggi::SplitOp>(op))
          for (Value digit : split.getDigits())
            passBack(split.getWord(), digit);
      });

  double usual = model.assumed(NoiseClass::Argument).variance;
  SmallVector<std::optional<double>> log2Limits(entry.getNumArguments());
  for (BlockArgument argument : entry.getArguments()) {
    if (!isEncrypted(argument.getType()))
      continue;
    double limit = fixed.contains(argument) ? usual : anyVariance;
    for (Value word : flow.reachedFrom({argument}))
      limit = std::min(limit, limits.lookup_or(word, anyVariance));
    log2Limits[argument.getArgNumber()] = std::log2(limit);
  }
  return log2Limits;
}

} // namespace scytale
