//===- CheckNoise.cpp - The compiler's noise check on a circuit -----------===//

#include "tests/Mapping/CheckNoise.h"

#include "lib/Conversion/Mapping/Steps.h"
#include "scytale/Analysis/NoiseAnalysis.h"
#include "scytale/Analysis/NoiseClasses.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

using namespace mlir;
using scytale::noise::NoiseClass;

namespace scytale::mapping {
namespace {

class ProgramBuilder : public ImplicitLocOpBuilder {
public:
  ProgramBuilder(ModuleOp module, unsigned digitWidth)
      : ImplicitLocOpBuilder(module.getLoc(), module.getBodyRegion()),
        digitWidth(digitWidth) {
    entry = create<func::FuncOp>("main", getFunctionType({}, {}));
    entry->setAttr(attributes::kEntry, getUnitAttr());
    setInsertionPointToStart(entry.addEntryBlock());
    setInsertionPoint(create<func::ReturnOp>());
  }

  /// An argument, which passes through a circuit if its class says so.
  Value addInput(unsigned width, NoiseClass noiseClass) {
    Type type = getType<cggi::WordType>(width);
    if (noiseClass == NoiseClass::Noiseless)
      type = getIntegerType(width);
    Value word = entry.front().addArgument(type, getLoc());
    entry.setType(getFunctionType(entry.front().getArgumentTypes(), {}));
    if (noiseClass <= NoiseClass::Argument)
      return word;
    auto join = create<cggi::JoinOp>(type, split(word));
    if (noiseClass == NoiseClass::Quiet)
      promiseQuiet(join->getResult(0));
    return join;
  }

  void requireClass(OpResult word, NoiseClass noiseClass) {
    if (noiseClass <= NoiseClass::Quiet)
      promiseQuiet(word);
    else if (noiseClass == NoiseClass::Boundary)
      split(word);
  }

private:
  ValueRange split(Value word) {
    unsigned width = cast<cggi::WordType>(word.getType()).getWidth();
    SmallVector<Type> digits;
    for (unsigned low = 0; low < width; low += digitWidth)
      digits.push_back(
          getType<cggi::DigitType>(std::min(digitWidth, width - low)));
    return create<cggi::SplitOp>(digits, word).getDigits();
  }

  func::FuncOp entry;
  unsigned digitWidth;
};

} // namespace

std::string checkNoise(const LutNetwork &network, const Circuit &lowered,
                       const ParameterSet &parameters,
                       const NoiseContract &contract) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect, cggi::CGGIDialect,
                      secret::SecretDialect>();
  OwningOpRef module = ModuleOp::create(UnknownLoc::get(&context));
  ProgramBuilder builder(*module, parameters->digitWidth);

  SmallVector<Value> inputs;
  for (auto [input, noiseClass] :
       llvm::zip_equal(network.inputs, contract.inputs))
    inputs.push_back(builder.addInput(input.width, noiseClass));
  SmallVector<Type> outputs;
  for (const Word &output : network.outputs)
    outputs.push_back(builder.getType<cggi::WordType>(output.size()));
  auto circuit = builder.create<secret::GenericOp>(outputs, inputs);
  for (auto [result, noiseClass] :
       llvm::zip_equal(circuit->getResults(), contract.outputs))
    builder.requireClass(result, noiseClass);

  SourceTable sources;
  for (const Circuit::Step &step : lowered.steps)
    while (sources.size() <= step.source)
      sources.intern(FileLineColLoc::get(&context, "", sources.size(), 0));
  writeCGGIOps(lowered, sources, circuit);

  std::string errors;
  ScopedDiagnosticHandler collect(&context, [&](Diagnostic &diagnostic) {
    errors += diagnostic.str() + "\n";
  });
  return failed(analyzeNoise(*module, parameters)) ? errors : "";
}

} // namespace scytale::mapping
