//===- CostModel.cpp - Estimated run time ---------------------------------===//

#include "scytale/Cost/CostModel.h"

#include "llvm/Support/MathExtras.h"

#include <cassert>

using namespace scytale::noise;

namespace scytale {
namespace {

// Fitted to the kernel's `costs` example, as docs/reference/parameters.md
// shows. All but the last two are for one coefficient, and the FFT's for each
// of its stages.
constexpr double transformSeconds = 0.098e-9;
constexpr double multiplySeconds = 0.122e-9;
/// Outside a rotation, an accumulator is also permuted and copied.
constexpr double handlingSeconds = 0.5e-9;
/// A new selector, and the keys that make it, overflow the second-level cache.
constexpr double storeSeconds = 3.2e-9;
/// A multiply-add in a wide sum.
constexpr double additionSeconds = 0.11e-9;
constexpr double keyswitchWordSeconds = 0.068e-9;
constexpr double keyBytesPerSecond = 40e9;

/// The kernel's FFT has the fewest passes for its work at this size.
constexpr unsigned bestPolynomialSize = 1024;
constexpr double otherSizesFactor = 1.15;

double transformsSeconds(const Parameters &parameters, double polynomials) {
  return polynomials * transformSeconds * parameters.polynomialSize *
         (parameters.log2PolynomialSize() - 1);
}

/// Decomposes `rows` polynomials and multiplies them into `columns`, with
/// `moreProducts` further products of spectra for each column.
double gadgetProductSeconds(const Parameters &parameters, Gadget gadget,
                            unsigned rows, unsigned columns,
                            unsigned moreProducts = 0) {
  double inputs = gadget.levels * rows;
  double seconds = transformsSeconds(parameters, inputs + columns) +
                   (inputs + moreProducts) * columns * multiplySeconds *
                       parameters.polynomialSize;
  return parameters.polynomialSize == bestPolynomialSize
             ? seconds
             : otherSizesFactor * seconds;
}

double accumulatorSeconds(const Parameters &parameters) {
  return (parameters.glweDimension + 1) * parameters.polynomialSize *
         handlingSeconds;
}

double cmuxSeconds(const Parameters &parameters, Gadget gadget) {
  unsigned size = parameters.glweDimension + 1;
  return gadgetProductSeconds(parameters, gadget, size, size);
}

/// The difference of two packed constants has one term. Cutting their digits
/// from the table takes about as long as handling an accumulator.
double constantCmuxSeconds(const Parameters &parameters) {
  return gadgetProductSeconds(parameters, {.levels = 1}, 1,
                              parameters.glweDimension + 1) +
         2 * accumulatorSeconds(parameters);
}

/// Without the time that the key takes to come from memory.
double switchAndRotateSeconds(const Parameters &parameters) {
  double keyswitchWords = (parameters.lweDimension + 1.0) *
                          parameters.digitDimension() *
                          parameters.keyswitch.levels;
  // The bits of a block share their transforms. Each has its own sums, and
  // multiplies them by a power of X.
  unsigned block = parameters.lweBlockSize;
  unsigned size = parameters.glweDimension + 1;
  unsigned moreProducts =
      block == 1 ? 0 : (block - 1) * parameters.bootstrap.levels * size + block;
  unsigned steps = parameters.lweDimension / block;
  return keyswitchWords * keyswitchWordSeconds +
         steps * gadgetProductSeconds(parameters, parameters.bootstrap, size,
                                      size, moreProducts);
}

/// For one bit of a full digit.
double conversionSeconds(const Parameters &parameters,
                         const Conversion &conversion) {
  unsigned masks = parameters.glweDimension;
  unsigned size = masks + 1;
  double level = gadgetProductSeconds(parameters, parameters.schemeSwitch,
                                      masks, masks * size) +
                 transformsSeconds(parameters, size * size) +
                 size * size * parameters.polynomialSize * storeSeconds;
  auto automorphism = [&](unsigned columns) {
    return accumulatorSeconds(parameters) +
           gadgetProductSeconds(parameters, parameters.trace, masks, columns);
  };
  TraceWork trace = countTraceWork(parameters, conversion);
  double traces =
      trace.plain * automorphism(size) + trace.exact * automorphism(2 * size);
  return conversion.selector.levels * level + traces / parameters.digitWidth;
}

uint64_t keyswitchRows(const Parameters &parameters) {
  return uint64_t{parameters.digitDimension()} * parameters.keyswitch.levels;
}

/// The accumulators in the other keys, with so many for the trace's steps.
uint64_t ringRows(const Parameters &parameters, unsigned automorphisms) {
  uint64_t masks = parameters.glweDimension;
  return parameters.lweDimension * (masks + 1) * parameters.bootstrap.levels +
         automorphisms * masks * parameters.trace.levels +
         masks * masks * parameters.schemeSwitch.levels;
}

} // namespace

uint64_t serverKeyBytes(const Parameters &parameters) {
  return keyswitchRows(parameters) * sizeof(uint32_t) +
         ringRows(parameters, parameters.log2PolynomialSize()) *
             parameters.polynomialSize * sizeof(uint64_t);
}

uint64_t expandedServerKeyBytes(const Parameters &parameters) {
  unsigned automorphisms =
      parameters.log2PolynomialSize() + parameters.splitTraceSteps;
  return keyswitchRows(parameters) * (parameters.lweDimension + 1) *
             sizeof(uint32_t) +
         ringRows(parameters, automorphisms) * (parameters.glweDimension + 1) *
             parameters.polynomialSize * sizeof(double);
}

Work &Work::operator+=(const Work &other) {
  for (auto count : allCounts)
    this->*count = llvm::SaturatingAdd(this->*count, other.*count);
  return *this;
}

Work Work::operator*(uint64_t times) const {
  Work product;
  for (auto count : allCounts)
    product.*count = llvm::SaturatingMultiply(this->*count, times);
  return product;
}

CostModel::CostModel(const Parameters &parameters)
    : CostModel(parameters, chooseConversions(parameters)) {}

CostModel::CostModel(const Parameters &parameters,
                     const Conversions &conversions)
    : keyPass(static_cast<double>(expandedServerKeyBytes(parameters)) /
              keyBytesPerSecond),
      rotation(switchAndRotateSeconds(parameters)),
      selector(conversionSeconds(parameters, conversions.bootstrap)),
      expansion(conversions.expansion
                    ? conversionSeconds(parameters, *conversions.expansion)
                    : selector + rotationSeconds() / parameters.digitWidth),
      externalProduct(cmuxSeconds(parameters, parameters.selector) +
                      accumulatorSeconds(parameters)),
      addition(additionSeconds * parameters.digitDimension()),
      constantProduct(constantCmuxSeconds(parameters)),
      log2PolynomialSize(parameters.log2PolynomialSize()) {}

double CostModel::leveledSeconds(const Work &work) const {
  uint64_t constants = std::min(work.constantProducts, work.externalProducts);
  return externalProduct *
             static_cast<double>(work.externalProducts - constants) +
         constantProduct * static_cast<double>(constants) +
         addition * static_cast<double>(work.additions);
}

double CostModel::seconds(const Work &work) const {
  return rotationSeconds() * static_cast<double>(work.blindRotations) +
         selector * static_cast<double>(work.selectors) +
         expansion * static_cast<double>(work.expandedBits) +
         leveledSeconds(work);
}

double CostModel::seconds(const Work &work,
                          const Parallelism &parallelism) const {
  auto perCore = [&](uint64_t count) {
    return llvm::divideCeil(count, std::max(parallelism.cores, 1U));
  };
  auto waveSeconds = [&](uint64_t rotations) -> double {
    if (work.blindRotations == 0)
      return 0;
    uint64_t share = perCore(rotations);
    unsigned rest = share % fullBatch();
    return (share - rest) * rotationSeconds() +
           (rest > 0 ? batchSeconds(rest) : 0) +
           selector * work.selectors * share / work.blindRotations;
  };
  Work leveled{.externalProducts = perCore(work.externalProducts),
               .additions = perCore(work.additions),
               .constantProducts = perCore(work.constantProducts)};
  uint64_t waves = std::max<uint64_t>(parallelism.waves, 1);
  uint64_t narrow = work.blindRotations / waves;
  uint64_t numWider = work.blindRotations % waves;
  return (waves - numWider) * waveSeconds(narrow) +
         numWider * waveSeconds(narrow + 1) +
         expansion * perCore(work.expandedBits) +
         std::max(externalProduct * parallelism.longestChain,
                  leveledSeconds(leveled));
}

uint64_t CostModel::verticalPackingProducts(unsigned secretSelectors) const {
  assert(secretSelectors < 64 && "no table is so large");
  if (secretSelectors <= log2PolynomialSize)
    return secretSelectors;
  return log2PolynomialSize +
         (uint64_t{1} << (secretSelectors - log2PolynomialSize)) - 1;
}

} // namespace scytale
