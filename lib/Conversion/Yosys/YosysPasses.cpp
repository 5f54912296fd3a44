//===- YosysPasses.cpp - Circuits through Yosys and back ------------------===//

#include "../ReadNetwork.h"
#include "../SelfCheck.h"
#include "Yosys.h"

#include "scytale/Conversion/Circuits.h"
#include "scytale/Conversion/Passes.h"
#include "scytale/Dialect/Lut/LutOps.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"

namespace scytale {
#define GEN_PASS_DEF_YOSYSELABORATE
#define GEN_PASS_DEF_YOSYSMAPTABLES
#include "scytale/Conversion/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

static std::string getModuleName(size_t position) {
  return "circuit" + std::to_string(position);
}

/// Yosys joins the `src` of merged cells with `|`, and some cells have none.
static Location restoreLocation(Operation &op, const SourceTable &sources,
                                Location fallback) {
  auto src = dyn_cast<NameLoc>(op.getLoc());
  uint32_t number = 0;
  if (!src ||
      src.getName().strref().split('|').first.getAsInteger(10, number) ||
      number >= sources.size())
    return fallback;
  return sources.lookup(number);
}

static void replaceBody(secret::GenericOp circuit, func::FuncOp netlist,
                        const SourceTable &sources) {
  Block &cells = netlist.front();
  Block &body = circuit->getRegion(0).front();
  for (auto [port, argument] :
       llvm::zip_equal(cells.getArguments(), body.getArguments()))
    port.replaceAllUsesWith(argument);
  body.getTerminator()->setOperands(cells.getTerminator()->getOperands());
  cells.getTerminator()->erase();
  for (Operation &op : cells)
    op.setLoc(restoreLocation(op, sources, circuit.getLoc()));
  body.getOperations().splice(body.getTerminator()->getIterator(),
                              cells.getOperations());
  eraseUnusedOps(body);
}

/// Sends all circuits through one run of Yosys, which is slow to start.
static LogicalResult
rewriteCircuits(MutableArrayRef<secret::GenericOp> circuits,
                StringRef command) {
  if (circuits.empty())
    return success();
  Location loc = circuits.front()->getParentOp()->getLoc();

  SourceTable sources;
  std::string rtlil;
  llvm::raw_string_ostream out(rtlil);
  for (auto [position, circuit] : llvm::enumerate(circuits))
    if (failed(writeRtlil(circuit->getRegion(0).front(),
                          getModuleName(position), sources, out)))
      return failure();

  auto text = runYosys(rtlil, command);
  if (!text)
    return emitError(loc, llvm::toString(text.takeError()));
  OwningOpRef<ModuleOp> netlists = parseSourceString<ModuleOp>(
      (*text)->getBuffer(), loc.getContext(), "Yosys's netlist");
  if (!netlists)
    return failure();

  SymbolTable symbols(*netlists);
  for (auto [position, circuit] : llvm::enumerate(circuits)) {
    auto netlist = symbols.lookup<func::FuncOp>(getModuleName(position));
    if (!netlist)
      return emitError(circuit.getLoc(), "Yosys lost this circuit");
    replaceBody(circuit, netlist, sources);
  }
  return success();
}

namespace {

struct ElaboratePass : scytale::impl::YosysElaborateBase<ElaboratePass> {
  void runOnOperation() override {
    FailureOr<SmallVector<secret::GenericOp>> circuits =
        findCircuits(getOperation());
    if (failed(circuits) ||
        failed(rewriteCircuits(*circuits, "scytale_elaborate")))
      signalPassFailure();
  }
};

struct MapTablesPass : scytale::impl::YosysMapTablesBase<MapTablesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(map(getOperation())))
      signalPassFailure();
  }

  LogicalResult map(ModuleOp module) {
    unsigned widest = YosysMapTablesOptions().width;
    if (width < 2 || width > widest)
      return emitError(module.getLoc()) << "a table has 2 to " << widest
                                        << " inputs, not " << width.getValue();
    FailureOr<SmallVector<secret::GenericOp>> circuits = findCircuits(module);
    if (failed(circuits))
      return failure();
    SourceTable sources;
    std::vector<mapping::Netlist> netlists;
    for (secret::GenericOp circuit : *circuits) {
      FailureOr<mapping::Netlist> netlist = readNetlist(circuit, sources);
      if (failed(netlist))
        return failure();
      netlists.push_back(std::move(*netlist));
    }

    if (failed(rewriteCircuits(*circuits, "scytale_map_tables -width " +
                                              std::to_string(width))))
      return failure();
    for (auto [netlist, circuit] : llvm::zip_equal(netlists, *circuits))
      if (failed(checkMapping(netlist, circuit, checkVectors)))
        return failure();
    return success();
  }
};

} // namespace
