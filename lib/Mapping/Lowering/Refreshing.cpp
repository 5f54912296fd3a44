//===- Refreshing.cpp - Digits that are quiet enough ----------------------===//
//
// The part of `DigitBuilder` that looks at noise. Each digit is first built in
// the cheapest way. If that is too noisy, its bits are bootstrapped and it is
// rebuilt from their selectors. A narrower digit takes far more noise, so bits
// that cannot be bootstrapped together can still be bootstrapped apart. A digit
// that was only moved is left to the executor, which knows its real noise.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Lowering/DigitBuilder.h"

#include "llvm/ADT/STLExtras.h"

using scytale::noise::NoiseClass;

namespace scytale::mapping {

/// Whether a digit that misses `Boundary` would meet it with quieter inputs.
static bool dependsOnInputs(const noise::TrackedNoise &noise,
                            const noise::NoiseModel &model) {
  const std::optional<noise::DataPath> &path = noise.getDataPath();
  if (!path)
    return false;
  noise::Growth growth = model.growthOf(*path);
  return std::max(growth.own, model.refreshedVariance() + growth.added) <=
         model.assumed(NoiseClass::Boundary).variance;
}

bool DigitBuilder::fits(Digit digit, NoiseClass noiseClass) {
  return model.fits(graph.noiseOf(digit.value), digit.width, noiseClass);
}

Digit DigitBuilder::digitOf(llvm::ArrayRef<Signal> bits,
                            NoiseClass noiseClass) {
  Digit digit{build(DigitFunction::ofBits(bits)),
              static_cast<unsigned>(bits.size())};
  if (fits(digit, noiseClass))
    return digit;
  if (noiseClass == NoiseClass::Boundary && !isBootstrappedAnyway(bits) &&
      fits(digit, NoiseClass::Result) &&
      dependsOnInputs(graph.trackedNoiseOf(digit.value), model))
    return digit;
  digit.value = refresh(bits);
  failed |= !fits(digit, noiseClass);
  return digit;
}

Value DigitBuilder::refresh(llvm::ArrayRef<Signal> bits) {
  DigitFunction function = DigitFunction::ofBits(bits);
  llvm::SmallVector<WireId> wires;
  llvm::SmallVector<Phase> rows;
  for (Atom atom : function.atoms())
    wires.push_back(atom.id);
  for (unsigned row = 0; row < 1U << wires.size(); ++row)
    rows.push_back(function[row]);
  bootstrap(wires);
  return lookUp(wires, rows);
}

void DigitBuilder::bootstrap(llvm::ArrayRef<WireId> wires) {
  llvm::SmallVector<Signal, DigitFunction::maxAtoms> waiting;
  for (WireId id : wires) {
    if (selectors.canBranchOn(id))
      continue;
    const Plan::Wire &wire = plan[id];
    if (!wire.isData()) {
      waiting.emplace_back(id);
      continue;
    }
    // Building a very noisy select bootstraps it.
    Value digit = dataDigit(wire.digitStart);
    if (!selectors.canBranchOn(id))
      addBootstrap(wire.digitBits(), digit);
  }

  for (llvm::ArrayRef<Signal> rest = waiting; !rest.empty();) {
    llvm::ArrayRef<Signal> bits = rest.take_front(model.digitWidth());
    Value digit = build(DigitFunction::ofBits(bits));
    while (bits.size() > 1 && !fits({digit, static_cast<unsigned>(bits.size())},
                                    NoiseClass::Result)) {
      bits = bits.drop_back();
      digit = build(DigitFunction::ofBits(bits));
    }
    addBootstrap(bits, digit);
    rest = rest.drop_front(bits.size());
  }
}

void DigitBuilder::addBootstrap(llvm::ArrayRef<Signal> bits, Value value) {
  Digit digit{value, static_cast<unsigned>(bits.size())};
  failed |= !fits(digit, NoiseClass::Result);
  SelectorId selector =
      graph.addBootstrap(digit, plan.sourceOf(bits.front().wire()));
  for (Signal bit : bits)
    selectors.set(bit.wire(), selector++);
}

Value DigitBuilder::dataDigit(WireId digitStart) {
  if (dataDigits.contains(digitStart))
    return dataDigits.at(digitStart);
  const Plan::Wire &wire = plan[digitStart];
  Value digit;
  if (wire.isInput)
    digit = graph.addInputDigit({wire.owner, wire.bit / model.digitWidth(),
                                 contract.inputs[wire.owner]});
  else if (plan.formOf<SelectForm>(digitStart) != nullptr)
    digit = buildSelect(digitStart);
  else
    digit = buildParity(digitStart);
  return dataDigits[digitStart] = digit;
}

bool DigitBuilder::isBootstrappedAnyway(llvm::ArrayRef<Signal> bits) const {
  return llvm::all_of(bits, [&](Signal bit) {
    const Plan::Wire &wire = plan[bit.wire()];
    for (unsigned part = 0; part < wire.digitWidth; ++part)
      if (plan[wire.digitStart + part].needsSelector)
        return true;
    return bit.isConstant() || selectors.canBranchOn(bit.wire());
  });
}

Value DigitBuilder::buildSelect(WireId digitStart) {
  const Word &index = plan.formOf<SelectForm>(digitStart)->index;
  unsigned width = plan[digitStart].digitWidth;
  std::vector<Word> choices = plan.operandsOfDigit(digitStart);
  std::vector<Value> leaves;
  leaves.reserve(choices.size());
  // A digit that is moved keeps its noise, and so may miss a class that it had.
  // Selectors that are made anyway give it afresh for a CMUX a bit.
  for (const Word &choice : choices)
    leaves.push_back(hasStrictOutputs && isBootstrappedAnyway(choice)
                         ? refresh(choice)
                         : build(DigitFunction::ofBits(choice)));

  auto tree = [&] {
    return buildSelectTree(
        leaves.size(), index.size(), [&](size_t leaf) { return leaves[leaf]; },
        [&](size_t bit, Value ifFalse, Value ifTrue) {
          return choose(index[bit], ifFalse, ifTrue);
        });
  };
  Value digit = tree();
  if (fits({digit, width}, NoiseClass::Result))
    return digit;

  for (auto [leaf, choice] : llvm::zip_equal(leaves, choices))
    if (!model.fits(model.afterPath(graph.noiseOf(leaf), index.size()), width))
      leaf = refresh(choice);
  digit = tree();
  if (fits({digit, width}, NoiseClass::Result))
    return digit;

  // The tree alone is too noisy for a digit this wide.
  Word bits = plan[digitStart].digitBits();
  for (auto [position, bit] : llvm::enumerate(bits)) {
    for (auto [leaf, choice] : llvm::zip_equal(leaves, choices))
      leaf = refresh(choice[position]);
    addBootstrap(bit, tree());
  }
  return refresh(bits);
}

Value DigitBuilder::buildParity(WireId wire) {
  const Word &inputs = plan.formOf<ParityForm>(wire)->inputs;
  std::vector<Value> terms;
  std::vector<std::pair<double, size_t>> noisiestLast;
  for (auto [position, input] : llvm::enumerate(inputs)) {
    terms.push_back(isBootstrappedAnyway(input)
                        ? refresh(input)
                        : build(DigitFunction::ofBits(input)));
    noisiestLast.emplace_back(graph.noiseOf(terms.back()).variance, position);
  }
  llvm::sort(noisiestLast);

  Value sum = graph.addParity(terms);
  for (auto [variance, position] : llvm::reverse(noisiestLast)) {
    if (fits({sum, 1}, NoiseClass::Result))
      break;
    terms[position] = refresh(inputs[position]);
    sum = graph.addParity(terms);
  }
  return sum;
}

} // namespace scytale::mapping
