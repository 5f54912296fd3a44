//===- Tally.cpp - What a piece of a program runs -------------------------===//

#include "Tally.h"

#include <algorithm>

namespace scytale {

static Work worse(const Work &lhs, const Work &rhs) {
  return {std::max(lhs.blindRotations, rhs.blindRotations),
          std::max(lhs.selectors, rhs.selectors),
          std::max(lhs.externalProducts, rhs.externalProducts)};
}

void Tally::record(mlir::Location location, const Work &more) {
  if (more == Work())
    return;
  work += more;
  workByLocation[location] += more;
}

void Tally::deduct(mlir::Location location, const Work &less) {
  for (Work *each : {&work, &workByLocation[location]}) {
    each->blindRotations -= std::min(each->blindRotations, less.blindRotations);
    each->selectors -= std::min(each->selectors, less.selectors);
  }
}

void Tally::recordFailure(double probability) {
  failure += probability;
  worstFailure = std::max(worstFailure, probability);
}

void Tally::recordRunTimeLoop(mlir::Operation *loop,
                              const RunTimeRound &round) {
  RunTimeRound &worst = runTimeLoops[loop];
  worst = {worse(worst.work, round.work), std::max(worst.depth, round.depth),
           std::max(worst.failure, round.failure)};
  isExact = false;
}

void Tally::add(const Tally &part, uint64_t times) {
  work += part.work * times;
  for (const auto &[location, more] : part.workByLocation)
    workByLocation[location] += more * times;
  failure += part.failure * static_cast<double>(times);
  addRemarks(part);
}

void Tally::addEither(const Tally &lhs, const Tally &rhs,
                      const CostModel &costs) {
  work += worse(lhs.work, rhs.work);
  bool isLeftSlower = costs.seconds(lhs.work) >= costs.seconds(rhs.work);
  for (const auto &[location, more] : (isLeftSlower ? lhs : rhs).workByLocation)
    workByLocation[location] += more;
  failure += std::max(lhs.failure, rhs.failure);
  isExact = isExact && lhs.work == rhs.work;
  addRemarks(lhs);
  addRemarks(rhs);
}

void Tally::addRemarks(const Tally &part) {
  for (const auto &[loop, round] : part.runTimeLoops)
    recordRunTimeLoop(loop, round);
  worstFailure = std::max(worstFailure, part.worstFailure);
  isExact = isExact && part.isExact;
  varies = varies || part.varies;
}

} // namespace scytale
