//===- ProgramReport.cpp - A program's counts and failure rates -----------===//

#include "scytale/Analysis/ProgramReport.h"

#include "WorkCounter.h"

#include "scytale/Analysis/NoiseAnalysis.h"
#include "scytale/Analysis/Parameters.h"
#include "scytale/Noise/NoiseModel.h"
#include "scytale/Noise/Security.h"
#include "scytale/Transforms/Frontend/Attributes.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace scytale::noise;
namespace json = llvm::json;

namespace scytale {
namespace {

using SourceLine = std::pair<StringRef, unsigned>;

SourceLine lineOf(Location location) {
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    return {place.getFilename(), place.getLine()};
  return {"", 0};
}

json::Object describe(const Work &work, const CostModel &costs) {
  return json::Object{{"blind_rotations", work.blindRotations},
                      {"selectors", work.selectors},
                      {"external_products", work.externalProducts},
                      {"estimated_seconds", costs.seconds(work)}};
}

json::Object describe(SourceLine line, const Work &work,
                      const CostModel &costs) {
  json::Object object = describe(work, costs);
  // A file's name need not be UTF-8.
  StringRef file = line.first;
  object["file"] = json::isUTF8(file) ? file.str() : json::fixUTF8(file);
  object["line"] = line.second;
  return object;
}

json::Array describeLines(const Tally &tally, const CostModel &costs) {
  std::map<SourceLine, Work> byLine;
  for (const auto &[location, work] : tally.workByLocation)
    byLine[lineOf(location)] += work;
  SmallVector<std::pair<SourceLine, Work>, 0> lines(byLine.begin(),
                                                    byLine.end());
  llvm::stable_sort(lines, [&](const auto &lhs, const auto &rhs) {
    return costs.seconds(lhs.second) > costs.seconds(rhs.second);
  });
  json::Array array;
  for (const auto &[line, work] : lines)
    array.push_back(describe(line, work, costs));
  return array;
}

/// Loops over groups of rounds come just before the loop of single rounds that
/// they belong to.
json::Array describeLoops(const Tally &tally, const CostModel &costs) {
  json::Array array;
  json::Array groups;
  for (const auto &[loop, round] : tally.runTimeLoops) {
    json::Object object = describe(lineOf(loop->getLoc()), round.work, costs);
    object["depth"] = round.depth;
    object["log2_failure"] = log2Bounded(round.failure);
    if (auto rounds = loop->getAttrOfType<IntegerAttr>(attributes::kRounds)) {
      object["rounds"] = rounds.getValue().getLimitedValue();
      groups.push_back(std::move(object));
      continue;
    }
    object["groups"] = std::exchange(groups, {});
    array.push_back(std::move(object));
  }
  return array;
}

json::Object describeCosts(const CostModel &costs) {
  double rotation = costs.batchSeconds(2) - costs.batchSeconds(1);
  return json::Object{
      {"batch_seconds", costs.batchSeconds(1) - rotation},
      {"rotation_seconds", rotation},
      {"selector_seconds", costs.selectorSeconds()},
      {"external_product_seconds", costs.externalProductSeconds()}};
}

void addFailures(json::Object &report, const ProgramNoise &program,
                 const Tally &tally) {
  // Leaving the loops out would make the whole look safer than its parts.
  double failure = tally.failure;
  for (const auto &[loop, round] : tally.runTimeLoops)
    failure += round.failure;
  json::Array results;
  for (const std::optional<Prediction> &result : program.results) {
    if (!result) {
      results.push_back(nullptr);
      continue;
    }
    failure += std::exp2(result->log2Failure);
    results.push_back(json::Object{
        {"log2_failure", result->log2Failure},
        {"log2_variance",
         result->log2FloodedVariance.value_or(result->log2Variance)}});
  }

  report["results"] = std::move(results);
  report["log2_failure"] = log2Bounded(failure);
  report["log2_failure_per_bootstrap"] = log2Bounded(tally.worstFailure);
  report["argument_log2_variance"] = program.argumentLog2Variance;
}

} // namespace

FailureOr<json::Object> buildProgramReport(ModuleOp module) {
  FailureOr<ParameterSet> set = getParameters(module);
  if (failed(set))
    return failure();
  FailureOr<ProgramNoise> program = analyzeNoise(module, *set);
  if (failed(program))
    return failure();
  if (!program->entry)
    return emitError(module.getLoc())
           << "no function has the attribute " << attributes::kEntry;
  CostModel costs(*set);
  FailureOr<ProgramWork> counts = countProgram(*program, costs);
  if (failed(counts))
    return failure();

  const Tally &tally = counts->tally;
  json::Object report = describe(tally.work, costs);
  report["params"] = (*set)->name;
  report["log2_failure_target"] = set->log2FailureTarget();
  report["security_bits"] = securityBits(**set);
  report["switching_log2_variance"] =
      std::log2(NoiseModel(*set).switchingVariance());
  report["cost_model"] = describeCosts(costs);
  report["depth"] = counts->depth;
  report["kept_digits"] = counts->keptDigits;
  report["exact"] = tally.isExact;
  report["by_line"] = describeLines(tally, costs);
  report["run_time_loops"] = describeLoops(tally, costs);
  addFailures(report, *program, tally);
  return report;
}

} // namespace scytale
