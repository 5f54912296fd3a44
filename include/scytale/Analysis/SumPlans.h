//===- SumPlans.h - Plans each shape of wide sum once -----------*- C++ -*-===//

#ifndef SCYTALE_ANALYSIS_SUMPLANS_H
#define SCYTALE_ANALYSIS_SUMPLANS_H

#include "scytale/Cost/WideSums.h"
#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Parameters/ParameterSet.h"

#include <map>

namespace scytale {

struct SumPlans {
  /// For addends that are all fresh, if there is such a plan; and for any.
  std::optional<WideSumPlan> fresh;
  WideSumPlan digits;

  double log2Failure() const {
    return std::max(digits.log2Failure, fresh.value_or(digits).log2Failure);
  }
};

class SumPlanner {
public:
  explicit SumPlanner(const ParameterSet &set)
      : set(set), model(set.noiseModel()) {}

  /// None, if the noise does not allow the sum.
  const std::optional<SumPlans> &plan(bulk::WideSumOp sum, bool isReturned);

private:
  ParameterSet set;
  noise::NoiseModel model;
  /// The sums of a layer all have one shape.
  std::map<WideSumShape, std::optional<SumPlans>> plansByShape;
};

} // namespace scytale

#endif // SCYTALE_ANALYSIS_SUMPLANS_H
