//===- CostModel.cpp - Estimated run time ---------------------------------===//

#include "scytale/Noise/CostModel.h"

#include "scytale/Noise/ParameterSet.h"

#include "llvm/Support/MathExtras.h"

#include <cassert>

namespace scytale::noise {
namespace {

constexpr double flopsPerSecond = 17e9;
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

} // namespace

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

CostModel::CostModel(const ParameterSet &set)
    : rotation(rotationFlops(*set) / flopsPerSecond),
      selector(selectorFlops(*set) / flopsPerSecond),
      externalProduct(externalProductFlops(*set, set->selector) /
                      flopsPerSecond),
      log2PolynomialSize(set->log2PolynomialSize()) {}

double CostModel::seconds(const Work &work) const {
  return rotation * static_cast<double>(work.blindRotations) +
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
