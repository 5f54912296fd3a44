//===- ProgramReport.cpp - A program's counts and failure rates -----------===//

#include "scytale/Report/ProgramReport.h"

#include "WorkCounter.h"

#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Noise/NoiseModel.h"

#include <cmath>
#include <map>

using namespace mlir;
using scytale::noise::log2Bounded;

namespace scytale {

static ProgramReport::Line lineOf(Location location, const Work &work) {
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    return {place.getFilename(), place.getLine(), work};
  return {.work = work};
}

static std::vector<ProgramReport::Line> listLines(const Tally &tally,
                                                  const CostModel &costs) {
  std::map<std::pair<StringRef, unsigned>, Work> byLine;
  for (const auto &[location, work] : tally.workByLocation) {
    ProgramReport::Line line = lineOf(location, work);
    byLine[{line.file, line.number}] += work;
  }
  std::vector<ProgramReport::Line> lines;
  lines.reserve(byLine.size());
  for (const auto &[line, work] : byLine)
    lines.push_back({line.first, line.second, work});
  llvm::stable_sort(lines, [&](const auto &lhs, const auto &rhs) {
    return costs.seconds(lhs.work) > costs.seconds(rhs.work);
  });
  return lines;
}

/// Loops over groups of rounds come just before the loop of single rounds that
/// they belong to.
static std::vector<ProgramReport::RunTimeLoop> listLoops(const Tally &tally) {
  std::vector<ProgramReport::RunTimeLoop> loops;
  std::vector<ProgramReport::LoopBody> groups;
  for (const auto &[loop, round] : tally.runTimeLoops) {
    ProgramReport::LoopBody body{lineOf(loop->getLoc(), round.work),
                                 round.depth, log2Bounded(round.failure)};
    if (auto rounds = loop->getAttrOfType<IntegerAttr>(attributes::kRounds)) {
      body.rounds = rounds.getValue().getLimitedValue();
      groups.push_back(body);
    } else {
      loops.push_back({body, std::exchange(groups, {})});
    }
  }
  return loops;
}

static double failureOfCall(const ProgramNoise &program, const Tally &tally) {
  // Leaving the loops out would make the whole look safer than its parts.
  double failure = tally.failure;
  for (const auto &[loop, round] : tally.runTimeLoops)
    failure += round.failure;
  for (const std::optional<Prediction> &result : program.results)
    if (result)
      failure += std::exp2(result->log2Failure);
  return failure;
}

FailureOr<ProgramReport> buildProgramReport(ModuleOp module) {
  FailureOr<ParameterSet> set = getParameters(module);
  if (failed(set))
    return failure();
  FailureOr<ProgramNoise> program = analyzeNoise(module, *set);
  if (failed(program))
    return failure();
  if (!program->entry)
    return emitError(module.getLoc())
           << "no function has the attribute " << attributes::kEntry;
  CostModel costs(**set);
  FailureOr<ProgramWork> counts = countProgram(*program, costs);
  if (failed(counts))
    return failure();

  const Tally &tally = counts->tally;
  return ProgramReport{.parameters = *set,
                       .work = tally.work,
                       .depth = counts->depth,
                       .isExact = tally.isExact,
                       .keptDigits = counts->keptDigits,
                       .lines = listLines(tally, costs),
                       .runTimeLoops = listLoops(tally),
                       .log2Failure =
                           log2Bounded(failureOfCall(*program, tally)),
                       .log2WorstBootstrap = log2Bounded(tally.worstFailure),
                       .argumentLog2Variance = program->argumentLog2Variance,
                       .results = program->results};
}

} // namespace scytale
