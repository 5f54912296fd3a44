//===- CostModel.cpp - Estimated run time ---------------------------------===//

#include "scytale/Noise/CostModel.h"

#include "scytale/Noise/ParameterSet.h"

#include "llvm/Support/MathExtras.h"

#include <cassert>

namespace scytale::noise {
namespace {

constexpr double flopsPerSecond = 17e9;
constexpr double keyBytesPerSecond = 18e9;
/// The keyswitch is bound by memory: this is the price of a word of its key.
constexpr double flopsPerKeyswitchWord = 6;

/// One FFT of N/2 points, with the conversion and decomposition around it.
double transformFlops(const Parameters &parameters) {
  return parameters.polynomialSize *
         (2.5 * (parameters.log2PolynomialSize() - 1) + 10);
}

/// Decomposes `rows` polynomials and multiplies them into `columns`.
double gadgetProductFlops(const Parameters &parameters, Gadget gadget,
                          unsigned rows, unsigned columns) {
  double inputs = gadget.levels * rows;
  return (inputs + columns) * transformFlops(parameters) +
         inputs * columns * 4 * parameters.polynomialSize;
}

double externalProductFlops(const Parameters &parameters, Gadget gadget) {
  unsigned size = parameters.glweDimension + 1;
  return gadgetProductFlops(parameters, gadget, size, size);
}

double rotationFlops(const Parameters &parameters) {
  double keyswitchWords = (parameters.lweDimension + 1.0) *
                          parameters.digitDimension() *
                          parameters.keyswitch.levels;
  return flopsPerKeyswitchWord * keyswitchWords +
         parameters.lweDimension *
             externalProductFlops(parameters, parameters.bootstrap);
}

double selectorFlops(const Parameters &parameters) {
  unsigned masks = parameters.glweDimension;
  unsigned size = masks + 1;
  double flops = gadgetProductFlops(parameters, parameters.schemeSwitch, masks,
                                    masks * size) +
                 size * size * transformFlops(parameters);
  for (unsigned step = 0; step < parameters.log2PolynomialSize(); ++step) {
    unsigned columns = step < parameters.splitTraceSteps ? 2 * size : size;
    // An automorphism takes about as long as a transform.
    flops += size * transformFlops(parameters) +
             gadgetProductFlops(parameters, parameters.trace, masks, columns);
  }
  return parameters.selector.levels * flops;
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
  blindRotations = llvm::SaturatingAdd(blindRotations, other.blindRotations);
  selectors = llvm::SaturatingAdd(selectors, other.selectors);
  externalProducts =
      llvm::SaturatingAdd(externalProducts, other.externalProducts);
  return *this;
}

Work Work::operator*(uint64_t times) const {
  return {llvm::SaturatingMultiply(blindRotations, times),
          llvm::SaturatingMultiply(selectors, times),
          llvm::SaturatingMultiply(externalProducts, times)};
}

CostModel::CostModel(const ParameterSet &set) : CostModel(*set) {}

CostModel::CostModel(const Parameters &parameters)
    : keyPass(static_cast<double>(expandedServerKeyBytes(parameters)) /
              keyBytesPerSecond),
      rotation(rotationFlops(parameters) / flopsPerSecond -
               keyPass / fullBatch()),
      selector(selectorFlops(parameters) / flopsPerSecond),
      externalProduct(externalProductFlops(parameters, parameters.selector) /
                      flopsPerSecond),
      log2PolynomialSize(parameters.log2PolynomialSize()) {}

double CostModel::seconds(const Work &work) const {
  return rotationSeconds() * static_cast<double>(work.blindRotations) +
         selector * static_cast<double>(work.selectors) +
         externalProduct * static_cast<double>(work.externalProducts);
}

uint64_t CostModel::verticalPackingProducts(unsigned secretSelectors) const {
  assert(secretSelectors < 64 && "no table is so large");
  if (secretSelectors <= log2PolynomialSize)
    return secretSelectors;
  return log2PolynomialSize +
         (uint64_t{1} << (secretSelectors - log2PolynomialSize)) - 1;
}

} // namespace scytale::noise
