//===- Budget.cpp - What the search may spend -----------------------------===//

#include "lib/Mapping/Search/Budget.h"

#include "lib/Mapping/DiagramBuilder.h"
#include "scytale/Noise/CostModel.h"

#include <algorithm>

using scytale::noise::NoiseClass;

namespace scytale::mapping {

// Paths that a digit's width must allow to be worth aiming at.
constexpr unsigned shortPath = 24;
constexpr unsigned longPath = 128;

Budget::Budget(const noise::ParameterSet &parameters,
               const NoiseContract &contract, Strategy strategy)
    : digitWidth(parameters->digitWidth),
      polynomialSize(parameters->polynomialSize), strategy(strategy),
      model(parameters) {
  noise::CostModel costs(parameters);
  rotationCost = costs.rotationSeconds() / costs.externalProductSeconds();
  bitCost = rotationCost / digitWidth +
            costs.selectorSeconds() / costs.externalProductSeconds();
  summingWidth = widestFor(longPath);
  packingWidth = strategy.favorsDepth ? summingWidth : widestFor(shortPath);

  for (NoiseClass noiseClass : contract.outputs)
    outputClass = std::min(outputClass, noiseClass);
  NoiseClass inputClass = NoiseClass::Argument;
  for (NoiseClass noiseClass : contract.inputs)
    inputClass = std::max(inputClass, noiseClass);
  while (model.fits(model.assumed(inputClass).scaled(maxInputsInParity + 1), 1))
    ++maxInputsInParity;
}

unsigned Budget::longestPath(unsigned uses, unsigned width,
                             NoiseClass noiseClass) {
  auto [entry, isNew] =
      longest.try_emplace({uses, width, static_cast<unsigned>(noiseClass)});
  if (isNew)
    entry->second =
        std::min(model.longestPath({}, std::max(uses, 1U), width, noiseClass),
                 DiagramBuilder::maxHeight);
  return entry->second;
}

unsigned Budget::widestDigit(Path path) {
  unsigned width = digitWidth;
  while (width > 0 && !allows(path, width))
    --width;
  return width;
}

unsigned Budget::widestFor(unsigned length) {
  return std::max(widestDigit({length}), 1U);
}

} // namespace scytale::mapping
