//===- SumBounds.cpp - The range of a sum, from its weights ---------------===//

#include "lib/Transforms/Frontend/Symbolic/SumBounds.h"

#include "lib/Transforms/Frontend/Symbolic/LinearForms.h"

using namespace scytale;
using namespace scytale::frontend;

/// The most weights that are looked at, for all the values of a base together.
constexpr uint64_t kMostWeightsRead = uint64_t{1} << 21;

/// The values that `base` can take, if there are at most `most`.
static std::optional<std::vector<int64_t>> listValues(const Affine &base,
                                                      uint64_t most) {
  if (!base.getBounds())
    return std::nullopt;
  std::vector<int64_t> values{base.offset};
  for (auto [term, weight] : base.parts) {
    int64_t least = term->range.getSignedMin().getSExtValue();
    int64_t count = term->range.getSignedMax().getSExtValue() - least + 1;
    if (values.size() * count > most)
      return std::nullopt;
    for (int64_t &value : values)
      value += least * weight;
    spreadOffsets(values, count, weight);
  }
  return values;
}

std::optional<Bounds> frontend::boundPart(const SumLayout::Part &part,
                                          const Term *values,
                                          const Term *weights,
                                          const Affine &weightBase) {
  std::optional<Bounds> value = getBounds(values->range, part.valueSign);
  uint64_t terms = part.countTerms();
  auto count = static_cast<int64_t>(std::min<uint64_t>(terms, INT64_MAX));
  std::optional<Bounds> byRanges =
      value * getBounds(weights->range, part.weightSign) * Bounds{count, count};
  if (!value || weights->kind != Kind::Elements || terms > kMostWeightsRead)
    return byRanges;
  std::optional<std::vector<int64_t>> bases =
      listValues(weightBase, kMostWeightsRead / terms);
  if (!bases)
    return byRanges;

  std::vector<int64_t> offsets = part.weightOffsets;
  for (SumLayout::Axis axis : part.axes)
    spreadOffsets(offsets, axis.count, axis.weightStride);
  // Most weights are one of a few constants.
  llvm::SmallDenseMap<const Term *, std::optional<Bounds>, 64> products;
  Bounds all{INT64_MAX, INT64_MIN};
  for (int64_t base : *bases) {
    std::optional<Bounds> sum = Bounds{0, 0};
    for (int64_t offset : offsets) {
      // The ranges of the base's terms allow more than they take together.
      if (base + offset < 0 || base + offset >= weights->length)
        return byRanges;
      const Term *weight = weights->operands[base + offset];
      auto [product, isNew] = products.try_emplace(weight);
      if (isNew)
        product->second = value * getBounds(weight->range, part.weightSign);
      sum = sum + product->second;
    }
    if (!sum)
      return byRanges;
    all = {std::min(all.least, sum->least), std::max(all.most, sum->most)};
  }
  return all;
}
