//===- Tally.cpp - What a piece of a program runs -------------------------===//

#include "Tally.h"

#include <algorithm>

namespace scytale {

static Work worse(Work lhs, const Work &rhs) {
  for (auto count : Work::allCounts)
    lhs.*count = std::max(lhs.*count, rhs.*count);
  return lhs;
}

uint64_t Tally::rotationsFor(Site::Purpose purpose) const {
  Work total;
  for (const auto &[site, part] : workBySite)
    if (site.purpose == purpose)
      total += part;
  return total.blindRotations;
}

void Tally::record(const OpWork &op, uint64_t times) {
  if (times == 0)
    return;
  work += op.work * times;
  workBySite[op.site] += op.work * times;
  failure += op.failure * static_cast<double>(times);
  worstFailure = std::max(worstFailure, op.worstFailure);
  isExact = isExact && op.isExact;
}

void Tally::deduct(const OpWork &op, uint64_t times) {
  if (times == 0)
    return;
  Work less = op.work * times;
  for (Work *each : {&work, &workBySite[op.site]})
    for (auto count : Work::allCounts)
      // A count that has overflowed is unknown, and stays so.
      if (each->*count != UINT64_MAX)
        each->*count -= std::min(each->*count, less.*count);
}

void Tally::recordRounds(mlir::Operation *loop, uint64_t count) {
  rounds[loop] = llvm::SaturatingAdd(rounds.lookup(loop), count);
}

void Tally::recordRunTimeLoop(mlir::Operation *loop,
                              const RunTimeRound &round) {
  RunTimeRound &worst = runTimeLoops[loop];
  worst = {worse(worst.work, round.work), std::max(worst.depth, round.depth),
           std::max(worst.failure, round.failure),
           std::max(worst.crossings, round.crossings),
           std::max(worst.refreshes, round.refreshes)};
  isExact = false;
}

void Tally::add(const Tally &part, uint64_t times) {
  work += part.work * times;
  addPlaces(part, times);
  failure += part.failure * static_cast<double>(times);
  addRemarks(part);
}

void Tally::addEither(const Tally &lhs, const Tally &rhs,
                      const CostModel &costs) {
  work += worse(lhs.work, rhs.work);
  bool isLeftSlower = costs.seconds(lhs.work) >= costs.seconds(rhs.work);
  addPlaces(isLeftSlower ? lhs : rhs, 1);
  failure += std::max(lhs.failure, rhs.failure);
  isExact = isExact && lhs.work == rhs.work;
  addRemarks(lhs);
  addRemarks(rhs);
}

void Tally::addPlaces(const Tally &part, uint64_t times) {
  for (const auto &[site, more] : part.workBySite)
    workBySite[site] += more * times;
  for (auto [loop, count] : part.rounds)
    recordRounds(loop, llvm::SaturatingMultiply(count, times));
}

void Tally::addRemarks(const Tally &part) {
  for (const auto &[loop, round] : part.runTimeLoops)
    recordRunTimeLoop(loop, round);
  worstFailure = std::max(worstFailure, part.worstFailure);
  isExact = isExact && part.isExact;
  varies = varies || part.varies;
}

} // namespace scytale
