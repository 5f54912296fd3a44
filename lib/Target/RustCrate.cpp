//===- RustCrate.cpp - A module as a Rust library -------------------------===//

#include "RustFunctions.h"
#include "RustSyntax.h"
#include "RustTypes.h"

#include "scytale/Target/Emitters.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;
using llvm::formatv;

static std::string printNoise(ResultNoise noise) {
  return formatv("ResultNoise {{ computed: {0}, flooded: {1} }",
                 floatLiteral(noise.computed), floatLiteral(noise.flooded));
}

static std::string printNoise(const Port &port) {
  Prediction prediction = port.prediction.value_or(Prediction{});
  double computed = prediction.log2Variance;
  return printNoise(
      {computed, prediction.log2FloodedVariance.value_or(computed)});
}

/// The call that brings `value` into a run or out of it, as `role` says. A
/// secret port's call has the bound on its noise.
static std::string printCrossing(StringRef role, StringRef value,
                                 const Port &port) {
  if (!port.prediction)
    return formatv("rt.{0}({1})?", role, value);
  if (port.prediction->isTracked)
    return formatv("rt.tracked_{0}({1}, {2})?", role, value, printNoise(port));
  if (port.prediction->log2FloodedVariance)
    return formatv("rt.flooded_{0}({1}, {2})?", role, value, printNoise(port));
  return formatv("rt.secret_{0}({1}, {2})?", role, value,
                 floatLiteral(port.prediction->log2Variance));
}

static int64_t countElements(const Port &port) {
  return ShapedType::getNumElements(port.shape);
}

/// The port at `position` of the `Columns` named `columns`, as a run takes it.
static std::string printColumn(StringRef columns, size_t position,
                               const Port &port) {
  if (port.shape.empty())
    return formatv("&{0}.scalar::<{1}>({2})?", columns, printElementType(port),
                   position);
  return formatv("&*{0}.array::<{1}, {2}>({3}, {4}, {5})?", columns,
                 printElementType(port), countElements(port), position,
                 port.element.getWidth(),
                 port.isSecret ? "Some(evaluator.identity())" : "None");
}

/// Makes one declared result of its ports. `valueOf` names each in the run.
static std::string
printResult(const Declaration &result,
            llvm::function_ref<std::string(const Port &)> valueOf) {
  if (result.isPlain)
    return printCrossing("result", valueOf(result.ports[0]), result.ports[0]);
  std::string text = "scytale_runtime::Columns::default()";
  for (const Port &port : result.ports) {
    std::string type = printElementType(port);
    if (!port.shape.empty())
      type = formatv("[{0}; {1}]", type, countElements(port));
    text += formatv("\n            .with::<{0}>(&{1})", type,
                    printCrossing("result", valueOf(port), port));
  }
  return text + "\n            .gather()?";
}

static void printTypedFunction(const Program &program,
                               const RustFunctions &functions,
                               raw_ostream &out) {
  Identifiers scope;
  for (StringRef reserved : {"evaluator", "rt", "results"})
    scope.claim(reserved);
  std::string name = Identifiers().claim(func::FuncOp(program.entry).getName());
  RustTypes types;
  std::vector<Declaration> inputs = types.declare(program.arguments);
  std::vector<Declaration> outputs = types.declare(program.results);
  std::string arguments, spreading;

  out << types.getDefinitions() << "/// Runs `" << name
      << "` on encrypted arguments.\n"
      << "pub fn " << name << "(\n    evaluator: &Evaluator,\n";
  for (const Declaration &input : inputs) {
    std::string argument = scope.claim(input.name);
    // Its caller may have prepared it.
    if (input.isPlain && !input.ports[0].isSecret &&
        !input.ports[0].shape.empty()) {
      out << formatv("    {0}: &impl scytale_runtime::Public<{1}>,\n", argument,
                     input.type);
      arguments += formatv(", &rt.public_array({0})?", argument);
      continue;
    }
    out << "    " << argument << ": &" << input.type << ",\n";
    if (!input.isPlain)
      spreading += formatv("    let {0} = scytale_runtime::Columns::of({0});\n",
                           argument);
    for (auto [position, port] : llvm::enumerate(input.ports)) {
      std::string value =
          input.isPlain ? argument : printColumn(argument, position, port);
      arguments += ", &" + printCrossing("argument", value, port);
    }
  }
  auto result = [&](size_t position) {
    bool isTuple = func::FuncOp(program.entry).getNumResults() > 1;
    return isTuple ? "&results." + std::to_string(position) : "&results";
  };
  out << ") -> Result<"
      << tuple(outputs, [](const Declaration &output) { return output.type; })
      << "> {\n"
      << spreading << "    evaluator.run(PARAMETERS, |rt| {\n"
      << "        rt.set_refreshed_noise(" << printNoise(program.refreshed)
      << ");\n"
      << "        let results = circuit::" << functions.entryName << "(rt"
      << arguments << ");\n";
  if (const std::optional<Status> &status = program.status)
    out << formatv("        rt.set_status({0}, circuit::{1}, {2}, {3});\n",
                   result(program.results.size()), functions.checksName,
                   status->longestPath, printNoise(status->port));
  std::string results = tuple(outputs, [&](const Declaration &output) {
    return printResult(output, [&](const Port &port) {
      return result(&port - program.results.data());
    });
  });
  out << "        Ok(" << results << ")\n    })\n}\n";
}

LogicalResult scytale::emitTfheRust(ModuleOp module, raw_ostream &out) {
  FailureOr<Program> program = Program::read(module);
  if (failed(program))
    return failure();
  RustFunctions functions = printRustFunctions(*program);

  out << "//! Compiled by Scytale. Edit the source, not this file.\n\n"
         "#![allow(unused, non_snake_case, clippy::all)]\n\n"
         "pub use scytale_runtime;\n"
         "use scytale_runtime::{Encrypted, Evaluator, Result, ResultNoise, "
         "Signed, "
         "Unsigned};\n\n"
         "/// The parameter set that this program was compiled for, as JSON.\n"
         "pub const PARAMETERS: &str = "
      << stringLiteral(formatv("{0:2}", program->parameters.toJSON()).str())
      << ";\n\n";
  printTypedFunction(*program, functions, out);
  out << "\n#[rustfmt::skip]\nmod circuit {\nuse scytale_runtime::emitted::*;\n"
      << functions.text << "} // mod circuit\n";
  return success();
}
