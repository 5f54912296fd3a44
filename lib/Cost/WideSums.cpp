//===- WideSums.cpp - The windows of a wide sum ---------------------------===//
//
// A digit is read from its window times a power of two, less the digits below
// it. That multiplies the window's error, which limits how many bits a window
// can serve. Each takes as many as it can, from the lowest bit up.
//
//===----------------------------------------------------------------------===//

#include "scytale/Cost/WideSums.h"

#include "scytale/Noise/Formulas.h"
#include "scytale/Noise/Windows.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

using namespace scytale::noise;

namespace scytale {
namespace {

// As in the client's `lwe/wide.rs` and the kernel's `algorithms/wide`.
constexpr unsigned maxWidth = 128;
constexpr uint64_t minShareTerms = 256;
constexpr unsigned readerWordDigits = 3;

/// A returned window may be compressed so many times.
constexpr double spareTransports = 2;
/// The flood takes this much of the room that is left. The rest is for a reader
/// with a tighter target.
constexpr double floodShare = 0.7;
/// A returned window serves more than one digit only while its flood is this
/// far above what the weights contribute. Less would take more windows.
constexpr double wantedWeightShare = 1.0 / 256;

// The kernel's other work, as so many multiply-adds of a ciphertext. These are
// fitted to its `costs` example.
constexpr double additionsPerMask = 35;
constexpr double additionsPerWindow = 26;
constexpr double additionsToHide = 110;
constexpr double additionsPerMultiplier = 0.045;

struct Window {
  unsigned top;
  double variance, flood, weightShare, log2Failure;
};

class Planner {
public:
  Planner(const Parameters &parameters, const NoiseModel &model,
          const WideSumShape &shape, bool isFresh)
      : parameters(parameters), model(model), shape(shape), isFresh(isFresh) {
    for (const WideSumShape::Part &part : shape.parts)
      numShares += static_cast<double>(part.numTerms) / minShareTerms;
    numShares = std::floor(numShares);
  }

  /// The window of the bits from `low` up to `top`, if they can all be read.
  std::optional<Window> tryWindow(unsigned low, unsigned top) const {
    unsigned tau = parameters.digitWidth;
    double gain = std::exp2(2.0 * (top - std::min(low + tau, top)));
    AddendVariance fresh = total(freshAddendVariance, top);
    AddendVariance rotated =
        isFresh ? AddendVariance{} : total(rotatedAddendVariance, top);
    double rounding = std::max(fresh.rounding, rotated.rounding);
    double ofWeights = rounding + std::max(fresh.noise, rotated.noise);
    double effective =
        rounding + fresh.noise * freshTailFactor() + fixedVariance();
    if (!isFresh)
      effective += rotated.noise * rotatedTailFactor(rotated.noise, gain);

    Noise lowerDigits = model.afterPath({}, (top - 1) / tau * tau);
    double flood = 0;
    if (shape.isReturned) {
      effective += spareTransports * transportVariance(parameters);
      double room = model.budget(tau) - model.effectiveVariance(lowerDigits);
      flood = floodShare * (room / gain - effective);
      if (!(flood > ofWeights))
        return std::nullopt;
    }
    Noise noise = Noise::independentSum(
        lowerDigits, {.variance = gain * (effective + flood)});
    if (!model.fits(noise, tau))
      return std::nullopt;
    return Window{top, ofWeights + fixedVariance(), flood,
                  shape.isReturned ? ofWeights / flood : 0,
                  model.log2BootstrapFailure(noise, tau)};
  }

  double countAdditions(const Window &window) const {
    double additions =
        additionsPerWindow + (shape.isReturned ? additionsToHide : 0);
    for (const WideSumShape::Part &part : shape.parts) {
      auto terms = static_cast<double>(part.numTerms);
      double bits = terms * part.valueWidth;
      // Neighbouring addends are taken to share their masks, at two positions
      // a bit.
      double masks = std::ceil(2 * bits / parameters.polynomialSize);
      additions += bits * additionsPerMultiplier;
      additions += isFresh
                       ? masks * additionsPerMask
                       : terms * countRotatedLevels(parameters, part.valueWidth,
                                                    window.top);
    }
    return additions;
  }

private:
  template <typename Formula>
  AddendVariance total(Formula formula, unsigned top) const {
    AddendVariance sum;
    for (const WideSumShape::Part &part : shape.parts) {
      AddendVariance each = formula(parameters, part.valueWidth, top);
      sum.rounding += static_cast<double>(part.numTerms) * each.rounding;
      sum.noise += static_cast<double>(part.numTerms) * each.noise;
    }
    return sum;
  }

  /// Each share gets a fresh zero and is rounded, and so is a returned sum. The
  /// zeros of one thread are correlated.
  double fixedVariance() const {
    return (numShares + 1) * (numShares + 1) *
           (freshZeroVariance(parameters) + halfWordVariance(parameters));
  }

  /// The errors of fresh bits may all be one. This bounds each square, but for
  /// a probability that is far below the target.
  double freshTailFactor() const {
    constexpr double spareBits = 40;
    return 2 * std::numbers::ln2 * (spareBits - model.log2FailureTarget());
  }

  /// A rotation's errors are drawn once, and each share may multiply them. This
  /// is the cumulant function of such products over that of a Gaussian, at the
  /// greatest tilt that a bootstrap's bound can use.
  double rotatedTailFactor(double variance, double gain) const {
    unsigned tau = parameters.digitWidth;
    double source = rotatedAddendVariance(parameters, tau, maxWidth).noise;
    double tilt = std::exp2(-1.0 - tau) / model.switchingVariance();
    double load = tilt * tilt * gain * std::min(variance, numShares * source);
    if (load >= 1)
      return std::numeric_limits<double>::infinity();
    return load > 0 ? -std::log1p(-load) / load : 1;
  }

  const Parameters &parameters;
  const NoiseModel &model;
  const WideSumShape &shape;
  bool isFresh;
  /// The most pieces that threads may cut the sum into.
  double numShares = 1;
};

/// Whether the kernel can build such a sum and take it apart, noise aside.
bool isSupported(const Parameters &parameters, unsigned width) {
  if (width == 0 || width > maxWidth)
    return false;
  uint64_t row =
      readerWordDigits + llvm::divideCeil(width, parameters.digitWidth);
  return row <= parameters.polynomialSize >> parameters.digitWidth &&
         supportsWindows(parameters);
}

} // namespace

Work WideSumPlan::workToRead(unsigned lowBits) const {
  uint64_t digits = llvm::divideCeil(std::min(lowBits, width), digitWidth);
  return refreshWork(digits, std::min<uint64_t>(digits * digitWidth, width));
}

std::optional<WideSumPlan> planWideSum(const Parameters &parameters,
                                       const NoiseModel &model,
                                       const WideSumShape &shape,
                                       bool isFresh) {
  if (!isSupported(parameters, shape.width))
    return std::nullopt;
  unsigned tau = parameters.digitWidth;
  Planner planner(parameters, model, shape, isFresh);
  WideSumPlan plan{.encoded = {model.cmuxVariance(tau, 0)},
                   .width = shape.width,
                   .digitWidth = tau};
  for (unsigned low = 0; low < shape.width;) {
    auto above = [&](unsigned top) { return std::min(top + tau, shape.width); };
    std::optional<Window> window = planner.tryWindow(low, above(low));
    if (!window)
      return std::nullopt;
    while (window->top < shape.width) {
      std::optional<Window> wider = planner.tryWindow(low, above(window->top));
      if (!wider || wider->weightShare > wantedWeightShare)
        break;
      window = wider;
    }
    plan.encoded.insert(plan.encoded.end(), {static_cast<double>(window->top),
                                             window->variance, window->flood});
    plan.work.additions += std::llround(planner.countAdditions(*window));
    plan.log2Failure = std::max(plan.log2Failure, window->log2Failure);
    plan.weightShare = std::max(plan.weightShare, window->weightShare);
    low = window->top;
  }
  return plan;
}

} // namespace scytale
