//===- SumPlans.cpp - Plans each shape of wide sum once -------------------===//

#include "scytale/Analysis/SumPlans.h"

using namespace mlir;

namespace scytale {

const std::optional<SumPlans> &SumPlanner::plan(bulk::WideSumOp sum,
                                                bool isReturned) {
  WideSumShape shape{.width = sum.getType().getWidth(),
                     .isReturned = isReturned};
  for (auto [terms, addends] :
       llvm::zip_equal(sum.getParts().getAsRange<bulk::TermsAttr>(),
                       sum.getAddends().getTypes()))
    shape.parts.push_back(
        {terms.countTerms(), cast<bulk::AddendsType>(addends).getWidth()});
  auto [entry, isNew] = plansByShape.try_emplace(shape);
  if (isNew)
    if (auto digits = planWideSum(*set, model, shape, /*isFresh=*/false))
      entry->second = {planWideSum(*set, model, shape, /*isFresh=*/true),
                       std::move(*digits)};
  return entry->second;
}

} // namespace scytale
