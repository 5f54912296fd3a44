//===- SumPlans.cpp - The windows of a module's wide sums -----------------===//

#include "scytale/Analysis/SumPlans.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace scytale {

const std::optional<SumPlans> &SumPlanner::plan(bulk::WideSumOp sum,
                                                bool isReturned) {
  WideSumShape shape{.width = sum.getType().getWidth(),
                     .isReturned = isReturned};
  std::vector<uint64_t> key{shape.width, isReturned};
  for (auto [terms, addends, weights] :
       llvm::zip_equal(sum.getParts().getAsRange<bulk::TermsAttr>(),
                       sum.getAddends().getTypes(), sum.getWeights())) {
    const WideSumShape::Part &part = shape.parts.emplace_back(
        terms.countTerms(), cast<bulk::AddendsType>(addends).getWidth(),
        getElementTypeOrSelf(weights).getIntOrFloatBitWidth(),
        terms.getSignedValues(), terms.getSignedWeights());
    key.insert(key.end(), {part.numTerms, part.valueWidth, part.weightWidth,
                           part.signedValues, part.signedWeights});
  }
  auto [entry, isNew] = plansByShape.try_emplace(std::move(key));
  if (isNew)
    if (auto digits = planWideSum(*set, model, shape, /*isFresh=*/false))
      entry->second = {planWideSum(*set, model, shape, /*isFresh=*/true),
                       std::move(*digits)};
  return entry->second;
}

} // namespace scytale
