//===- ProgramReport.cpp - A program's counts and failure rates -----------===//
//
// Each op is first counted at its worst. What the traces show not to run is
// then taken back, so that the counts are bounds even where a trace has gaps.
//
//===----------------------------------------------------------------------===//

#include "scytale/Report/ProgramReport.h"

#include "Traces.h"
#include "WorkCounter.h"

#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Noise/Conversions.h"
#include "scytale/Noise/NoiseModel.h"
#include "scytale/Report/BootstrapTrace.h"

#include <cmath>
#include <map>

using namespace mlir;
using scytale::noise::log2Bounded;

namespace scytale {

static ProgramReport::Line lineOf(Location location, const Work &work = {}) {
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    return {place.getFilename(), place.getLine(), work};
  return {.work = work};
}

/// How many of the source's rounds a loop's body runs, if it runs several.
static std::optional<uint64_t> getRoundsAtOnce(Operation *loop) {
  if (auto rounds = loop->getAttrOfType<IntegerAttr>(attributes::kRounds))
    return rounds.getValue().getLimitedValue();
  return std::nullopt;
}

static std::vector<ProgramReport::Line> listLines(const Tally &tally,
                                                  const CostModel &costs) {
  std::map<std::pair<StringRef, unsigned>, Work> byLine;
  for (const auto &[site, work] : tally.workBySite) {
    ProgramReport::Line line = lineOf(site.location);
    if (work != Work())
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

static std::vector<ProgramReport::Loop>
listCountedLoops(const Tally &tally, const CostModel &costs) {
  llvm::MapVector<Operation *, ProgramReport::Loop> byOp;
  auto add = [&](Operation *op) {
    byOp.insert({op,
                 {lineOf(op->getLoc()),
                  llvm::SaturatingMultiply(tally.rounds.lookup(op),
                                           getRoundsAtOnce(op).value_or(1))}});
  };
  for (const auto &[site, work] : tally.workBySite) {
    if (!tally.rounds.contains(site.loop))
      continue;
    for (Operation *op = site.loop; op != nullptr; op = op->getParentOp())
      if (tally.rounds.contains(op))
        add(op);
    ProgramReport::Loop &loop = byOp[site.loop];
    loop.line.work += work;
    if (site.purpose != Site::Circuit)
      loop.boundaryRotations =
          llvm::SaturatingAdd(loop.boundaryRotations, work.blindRotations);
    if (site.purpose == Site::Refresh)
      loop.refreshes = llvm::SaturatingAdd(loop.refreshes, work.blindRotations);
  }
  std::vector<ProgramReport::Loop> loops;
  llvm::append_range(loops, llvm::make_second_range(byOp));
  llvm::stable_sort(loops, [&](const auto &lhs, const auto &rhs) {
    return costs.seconds(lhs.line.work) > costs.seconds(rhs.line.work);
  });
  return loops;
}

/// Loops over groups of rounds come just before the loop of single rounds that
/// they belong to.
static std::vector<ProgramReport::RunTimeLoop>
listRunTimeLoops(const Tally &tally) {
  std::vector<ProgramReport::RunTimeLoop> loops;
  std::vector<ProgramReport::LoopBody> groups;
  for (const auto &[loop, round] : tally.runTimeLoops) {
    std::optional<uint64_t> rounds = getRoundsAtOnce(loop);
    ProgramReport::LoopBody body{
        {lineOf(loop->getLoc(), round.work), rounds.value_or(1),
         llvm::SaturatingAdd(round.crossings, round.refreshes),
         round.refreshes},
        round.depth,
        log2Bounded(round.failure)};
    if (rounds)
      groups.push_back(body);
    else
      loops.push_back({body, std::exchange(groups, {})});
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

namespace {
struct Traces {
  BootstrapTrace bootstraps;
  RefreshTrace refreshes;
  ProductTrace products;
};
} // namespace

/// Takes back the work that the executor does not run.
static void applyTraces(Tally &tally, const ProgramNoise &program,
                        const WorkTable &table, const Traces &traces) {
  const auto &[bootstraps, refreshes, products] = traces;
  func::FuncOp entry = program.entry;
  tally.isExact = tally.isExact && bootstraps.isComplete &&
                  refreshes.isComplete && products.isComplete;
  // A trace may have followed a loop that the totals leave out.
  auto isInTotals = [&](Operation *op) {
    return llvm::none_of(tally.runTimeLoops, [&](const auto &listed) {
      return listed.first->isAncestor(op) || !entry->isAncestor(op);
    });
  };
  for (auto [op, counts] : bootstraps.byBootstrap) {
    if (!isInTotals(op))
      continue;
    const OpWork &work = *table.find(op);
    tally.deduct(work, counts.hits);
    if (work.work.blindRotations != 0) {
      tally.deduct(work, counts.expansions);
      tally.record({work.site, expansionWork(op)}, counts.expansions);
    }
  }
  for (auto [op, times] : refreshes.spared)
    if (isInTotals(op)) {
      JoinNoise join = program.joins.lookup(op);
      tally.deduct(
          {table.find(op)->site, refreshWork(join.movedDigits, join.movedBits)},
          times);
    }
  for (auto [op, count] : products.skipped)
    if (isInTotals(op))
      tally.deduct({table.find(op)->site, {.externalProducts = 1}}, count);
}

FailureOr<ProgramReport> buildProgramReport(ModuleOp module) {
  FailureOr<ParameterSet> set = getParameters(module);
  if (failed(set))
    return failure();
  FailureOr<ProgramNoise> program = analyzeNoise(module, *set);
  if (failed(program))
    return failure();
  func::FuncOp entry = program->entry;
  if (!entry)
    return emitError(module.getLoc())
           << "no function has the attribute " << attributes::kEntry;

  ProgramReport report{.parameters = *set,
                       .argumentLog2Variance = program->argumentLog2Variance,
                       .results = program->results};
  OpSet keeping;
  module.walk([&](cggi::SplitOp split) {
    if (uint32_t kept = getKeptDigits(split)) {
      keeping.insert(split);
      report.keptDigits = kept;
    }
  });
  CostModel costs(**set);
  Traces traces{traceBootstraps(entry, keeping, report.keptDigits),
                traceRefreshes(*program, set->noiseModel()),
                traceProducts(entry, (*set)->polynomialSize)};
  auto describe = [&](ProgramReport::Call &call, const OpSet &fresh) {
    WorkTable table(*program, **set, fresh);
    FailureOr<ProgramWork> counts = countProgram(entry, table, costs);
    if (failed(counts))
      return failure();
    Tally &tally = counts->tally;
    applyTraces(tally, *program, table, traces);
    call = {tally.work,
            counts->depth,
            tally.isExact,
            listLines(tally, costs),
            listCountedLoops(tally, costs),
            listRunTimeLoops(tally),
            log2Bounded(failureOfCall(*program, tally)),
            log2Bounded(tally.worstFailure)};
    return success();
  };

  if (failed(describe(report.fedBack, {})))
    return failure();
  FreshBootstraps fresh;
  if (noise::chooseConversions(**set).expansion)
    fresh = FreshBootstraps::find(*program);
  if (!fresh.sometimes.empty())
    traces.bootstraps =
        traceBootstraps(entry, keeping, report.keptDigits, fresh.sometimes);
  if (failed(describe(report.fresh, fresh.always)))
    return failure();
  report.steadyState = std::move(traces.refreshes.steadyState);
  report.steadyState.work += report.fedBack.work;
  return report;
}

} // namespace scytale
