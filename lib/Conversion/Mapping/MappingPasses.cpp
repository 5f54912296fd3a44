//===- MappingPasses.cpp - The mapping library as passes ------------------===//

#include "../PublicRounds.h"
#include "../ReadNetwork.h"
#include "../SelfCheck.h"
#include "Steps.h"

#include "scytale/Analysis/NoiseClasses.h"
#include "scytale/Conversion/Circuits.h"
#include "scytale/Conversion/Passes.h"
#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Lut/LutOps.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Mapping/Mapper.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include <map>

namespace scytale {
#define GEN_PASS_DEF_MAPFORBOOTSTRAPS
#define GEN_PASS_DEF_LUTTOCGGI
#include "scytale/Conversion/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

/// The noise that a circuit may assume, and must ensure.
static mapping::NoiseContract findContract(secret::GenericOp circuit,
                                           const NoiseClasses &classes) {
  mapping::NoiseContract contract;
  for (Value operand : circuit->getOperands())
    contract.inputs.push_back(isa<secret::SecretType>(operand.getType())
                                  ? classes.ofOperand(operand)
                                  : noise::NoiseClass::Noiseless);
  for (Value result : circuit->getResults())
    contract.outputs.push_back(classes.ofResult(result));
  return contract;
}

/// Calls `convert` with the module's parameters and its circuits.
template <typename Convert>
static LogicalResult withCircuits(ModuleOp module, Convert convert) {
  FailureOr<ParameterSet> parameters = getParameters(module);
  if (failed(parameters))
    return failure();
  FailureOr<SmallVector<secret::GenericOp>> circuits = findCircuits(module);
  return failed(circuits) ? failure() : convert(*parameters, *circuits);
}

/// Every op that carries a secret takes it as a word just the same, so the
/// types can change in place.
static void turnSecretsIntoWords(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](secret::SecretType type) -> std::optional<Type> {
    auto integer = dyn_cast<IntegerType>(type.getValueType());
    if (!integer)
      return std::nullopt;
    return cggi::WordType::get(type.getContext(), integer.getWidth());
  });
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                               /*replaceTypes=*/true);
    return isa<secret::GenericOp>(op) ? WalkResult::skip()
                                      : WalkResult::advance();
  });
}

namespace {

struct MapForBootstrapsPass
    : scytale::impl::MapForBootstrapsBase<MapForBootstrapsPass> {
  using Base::Base;

  void runOnOperation() override {
    auto mapAll = [&](const ParameterSet &parameters,
                      ArrayRef<secret::GenericOp> circuits) {
      if (parameters->digitWidth == 1 && circuits.size() > 1 &&
          failed(promiseQuietResults(getOperation(), circuits)))
        return failure();
      NoiseClasses classes(getOperation());
      Mappings earlier;
      return success(llvm::all_of(circuits, [&](secret::GenericOp circuit) {
        return succeeded(
            map(circuit, parameters, findContract(circuit, classes), earlier));
      }));
    };
    if (failed(withCircuits(getOperation(), mapAll)))
      signalPassFailure();
  }

private:
  /// Those that hold for any values of the public operands.
  using Mappings = std::map<std::pair<mapping::Netlist, mapping::NoiseContract>,
                            mapping::MappedNetlist>;

  LogicalResult map(secret::GenericOp circuit, const ParameterSet &parameters,
                    const mapping::NoiseContract &contract, Mappings &earlier) {
    // With a table of their own, like circuits from other lines read the same.
    SourceTable sources;
    sources.intern(circuit.getLoc());
    FailureOr<mapping::Netlist> netlist = readNetlist(circuit, sources);
    if (failed(netlist))
      return failure();
    Mappings::key_type key(std::move(*netlist), contract);
    auto write = [&](const mapping::MappedNetlist &mapped, bool usesRounds) {
      writeAmounts(mapped.amounts, circuit);
      writeLutOps(mapped.network, sources, circuit);
      return checkMapping(key.first, circuit, checkVectors,
                          /*inRounds=*/usesRounds ||
                              !mapped.amounts.results.empty());
    };
    if (auto found = earlier.find(key); found != earlier.end()) {
      ++numRepeats;
      return write(found->second, /*usesRounds=*/false);
    }

    bool usesRounds = false;
    auto find = [&](ArrayRef<unsigned> inputs) {
      mapping::Rounds rounds = findRounds(circuit, inputs);
      usesRounds = llvm::any_of(
          rounds, [](const auto &values) { return !values.empty(); });
      return rounds;
    };
    mapping::MapperStatistics statistics;
    llvm::Expected<mapping::MappedNetlist> mapped = mapping::mapForBootstraps(
        key.first, parameters, contract,
        {.effort = effort, .cores = cores, .findRounds = find}, &statistics);
    if (!mapped)
      return emitError(circuit.getLoc(), llvm::toString(mapped.takeError()));
    numAttempts += statistics.attempts;
    LogicalResult result = write(*mapped, usesRounds);
    if (!usesRounds)
      earlier.emplace(std::move(key), std::move(*mapped));
    return result;
  }
};

struct LutToCGGIPass : scytale::impl::LutToCGGIBase<LutToCGGIPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(withCircuits(getOperation(),
                            std::bind_front(&LutToCGGIPass::lower, this))))
      signalPassFailure();
  }

  LogicalResult lower(const ParameterSet &parameters,
                      ArrayRef<secret::GenericOp> circuits) {
    NoiseClasses classes(getOperation());
    SourceTable sources;
    std::vector<mapping::Circuit> lowerings;
    for (secret::GenericOp circuit : circuits) {
      // The library gives source 0 to work that has none of its own.
      sources.intern(circuit.getLoc());
      FailureOr<mapping::LutNetwork> network = readLutNetwork(circuit, sources);
      if (failed(network))
        return failure();
      llvm::Expected<mapping::Circuit> lowered =
          mapping::lower(*network, parameters, findContract(circuit, classes));
      if (!lowered)
        return emitError(circuit.getLoc(), llvm::toString(lowered.takeError()));
      if (failed(checkLowering(*network, *lowered, parameters->polynomialSize,
                               circuit, checkVectors)))
        return failure();
      lowerings.push_back(std::move(*lowered));
    }

    turnSecretsIntoWords(getOperation());
    for (auto [circuit, lowered] : llvm::zip_equal(circuits, lowerings))
      writeCGGIOps(lowered, sources, circuit);
    lowerBulkOps(getOperation(), parameters);
    return success();
  }
};

} // namespace
