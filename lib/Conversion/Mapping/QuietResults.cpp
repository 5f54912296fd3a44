//===- QuietResults.cpp - Words that the next circuit only XORs -----------===//

#include "Steps.h"

#include "../ReadNetwork.h"

#include "scytale/Analysis/NoiseClasses.h"
#include "scytale/Analysis/WordFlow.h"
#include "scytale/Mapping/XorPaths.h"

using namespace mlir;
using namespace scytale;

LogicalResult
scytale::promiseQuietResults(ModuleOp module,
                             ArrayRef<secret::GenericOp> circuits) {

  NoiseClasses classes(module);
  SmallVector<Value> added;
  SmallVector<OpResult> fresh;
  for (secret::GenericOp circuit : circuits) {
    SourceTable sources;
    FailureOr<mapping::Netlist> netlist = readNetlist(circuit, sources);
    if (failed(netlist))
      return failure();
    mapping::XorPaths paths(*netlist);
    bool passesOn = false;
    for (OpResult result : circuit->getResults()) {
      if (!paths.carriesInput[result.getResultNumber()])
        fresh.push_back(result);
      else if (classes.ofResult(result) != noise::NoiseClass::Result)
        passesOn = true;
    }
    for (OpOperand &operand : circuit->getOpOperands())
      if (passesOn && paths.isAdded[operand.getOperandNumber()])
        added.push_back(operand.get());
  }

  DenseSet<Value> wanted = WordFlow(module).reaching(std::move(added));
  for (OpResult result : fresh)
    if (wanted.contains(result))
      promiseQuiet(result);
  return success();
}
