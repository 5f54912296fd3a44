//===- NoisePasses.cpp - Passes on parameters and noise -------------------===//

#include "scytale/Analysis/NoiseAnalysis.h"
#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Report/ProgramReport.h"
#include "scytale/Transforms/Noise/Passes.h"

#include "mlir/IR/Builders.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace scytale {

#define GEN_PASS_DEF_ATTACHPARAMETERS
#define GEN_PASS_DEF_CHECKNOISE
#define GEN_PASS_DEF_PRINTPROGRAMREPORT
#include "scytale/Transforms/Noise/Passes.h.inc"

namespace {

struct AttachParametersPass : impl::AttachParametersBase<AttachParametersPass> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<ParameterSet> set = ParameterSet::load(
        params, allowInsecure ? Security::Waived : Security::Required);
    if (!set) {
      // The fault is not in the source, so no line of it is blamed.
      emitError(UnknownLoc::get(&getContext())) << toString(set.takeError());
      return signalPassFailure();
    }
    setParameters(getOperation(), *set);
  }
};

struct CheckNoisePass : impl::CheckNoiseBase<CheckNoisePass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<ParameterSet> set = getParameters(getOperation());
    if (failed(set))
      return signalPassFailure();
    FailureOr<ProgramNoise> program = analyzeNoise(getOperation(), *set, flood);
    if (failed(program))
      return signalPassFailure();

    for (const auto &[bootstrap, prediction] : program->bootstraps) {
      bootstrap->setAttr(kLog2Failure, number(prediction.log2Failure));
      bootstrap->setAttr(kLog2Variance, number(prediction.log2Variance));
    }
    numBootstraps += program->bootstraps.size();
    annotateJoins(*program);
    annotateBulkOps(*program);
    if (program->entry)
      annotateEntry(*program);
  }

  void annotateJoins(const ProgramNoise &program) {
    getOperation().walk([](cggi::JoinOp join) {
      for (StringRef name : {kOwnVariance, kAddedVariance, kRefreshAbove})
        join->removeAttr(name);
    });
    for (const auto &[join, noise] : program.joins) {
      if (!isa<cggi::JoinOp>(join))
        continue;
      join->setAttr(kOwnVariance, number(noise.growth.own));
      join->setAttr(kAddedVariance, number(noise.growth.added));
      if (noise.limit)
        join->setAttr(kRefreshAbove, number(*noise.limit));
    }
  }

  void annotateBulkOps(const ProgramNoise &program) {
    for (const auto &[op, noise] : program.joins) {
      if (isa<cggi::JoinOp>(op))
        continue;
      op->setAttr(bulk::kOwnVariance, number(noise.growth.own));
      op->setAttr(bulk::kAddedVariance, number(noise.growth.added));
      op->removeAttr(bulk::kRefreshAbove);
      if (noise.limit)
        op->setAttr(bulk::kRefreshAbove, number(*noise.limit));
      if (isa<bulk::PackedStoreOp>(op))
        op->setAttr(bulk::kRowLimit, number(program.rowLimit));
    }
    for (const auto &[sum, plans] : program.sums) {
      sum->setAttr(bulk::kFreshPlan,
                   DenseF64ArrayAttr::get(&getContext(),
                                          plans.fresh ? plans.fresh->encoded
                                                      : std::vector<double>()));
      sum->setAttr(bulk::kDigitPlan,
                   DenseF64ArrayAttr::get(&getContext(), plans.digits.encoded));
    }
  }

  void annotateEntry(const ProgramNoise &program) {
    func::FuncOp entry = program.entry;
    for (auto [index, limit] : llvm::enumerate(program.argumentLimits))
      if (limit)
        entry.setArgAttr(index, kLog2Variance, number(*limit));
    for (auto [index, result] : llvm::enumerate(program.results)) {
      if (!result)
        continue;
      entry.setResultAttr(index, kLog2Failure, number(result->log2Failure));
      entry.setResultAttr(index, kLog2Variance, number(result->log2Variance));
      // A null attribute removes an earlier one.
      std::optional<double> flooded = result->log2FloodedVariance;
      entry.setResultAttr(index, kLog2FloodedVariance,
                          flooded ? number(*flooded) : nullptr);
      entry.setResultAttr(index, kTracked,
                          result->isTracked ? UnitAttr::get(&getContext())
                                            : nullptr);
    }
  }

  FloatAttr number(double value) {
    return Builder(&getContext()).getF64FloatAttr(value);
  }
};

struct PrintProgramReportPass
    : impl::PrintProgramReportBase<PrintProgramReportPass> {
  void runOnOperation() override {
    FailureOr<ProgramReport> report = buildProgramReport(getOperation());
    if (failed(report))
      return signalPassFailure();
    llvm::outs() << llvm::formatv("{0:2}\n", toJSON(*report));
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace scytale
