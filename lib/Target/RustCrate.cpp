//===- RustCrate.cpp - A module as a Rust library -------------------------===//

#include "RustFunctions.h"
#include "RustSyntax.h"

#include "scytale/Target/Emitters.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;
using llvm::formatv;

/// A signless integer is signed here, as it is when the command line prints it.
static std::string printScalarType(IntegerType type) {
  unsigned width = type.getWidth();
  if (type.isSignless() && width == 1)
    return "bool";
  if (llvm::isPowerOf2_32(width) && width >= 8 && width <= 128)
    return (type.isUnsigned() ? "u" : "i") + std::to_string(width);
  return formatv("{0}<{1}>", type.isUnsigned() ? "Unsigned" : "Signed", width);
}

static std::string printPortType(const Port &port) {
  std::string type = printScalarType(port.element);
  if (port.isSecret)
    type = "Encrypted<" + type + ">";
  for (int64_t size : llvm::reverse(port.shape))
    type = formatv("[{0}; {1}]", type, size);
  return type;
}

/// The call that brings `value` into a run or out of it, as `role` says. A
/// secret port's call has the bound on its noise.
static std::string printCrossing(StringRef role, StringRef value,
                                 const Port &port) {
  if (!port.prediction)
    return formatv("rt.{0}({1})?", role, value);
  // Seventeen digits give the very same double back.
  return formatv("rt.secret_{0}({1}, {2:e16})?", role, value,
                 port.prediction->log2Variance);
}

static void printTypedFunction(const Program &program, StringRef untypedName,
                               raw_ostream &out) {
  Identifiers scope;
  for (StringRef reserved : {"evaluator", "rt", "results"})
    scope.claim(reserved);
  std::string name = Identifiers().claim(func::FuncOp(program.entry).getName());
  std::string arguments;

  out << "/// Runs `" << name << "` on encrypted arguments.\n"
      << "pub fn " << name << "(\n    evaluator: &Evaluator,\n";
  for (const Port &port : program.arguments) {
    std::string argument = scope.claim(port.name);
    out << "    " << argument << ": &" << printPortType(port) << ",\n";
    arguments += ", &" + printCrossing("argument", argument, port);
  }
  std::string results =
      tuple(llvm::seq(program.results.size()), [&](size_t position) {
        std::string value = "&results";
        if (program.results.size() > 1)
          value += "." + std::to_string(position);
        return printCrossing("result", value, program.results[position]);
      });
  out << ") -> Result<" << tuple(program.results, printPortType) << "> {\n"
      << "    evaluator.run(PARAMETERS, |rt| {\n"
      << "        let results = circuit::" << untypedName << "(rt" << arguments
      << ");\n"
      << "        Ok(" << results << ")\n    })\n}\n";
}

LogicalResult scytale::emitTfheRust(ModuleOp module, raw_ostream &out) {
  FailureOr<Program> program = Program::read(module);
  if (failed(program))
    return failure();
  RustFunctions functions = printRustFunctions(*program);

  out << "//! Compiled by Scytale. Edit the source, not this file.\n\n"
         "#![allow(unused, non_snake_case, clippy::all)]\n\n"
         "pub use scytale_runtime;\n"
         "use scytale_runtime::{Encrypted, Evaluator, Result, Signed, "
         "Unsigned};\n\n"
         "/// The parameter set that this program was compiled for, as JSON.\n"
         "pub const PARAMETERS: &str = "
      << stringLiteral(formatv("{0:2}", program->parameters.toJSON()).str())
      << ";\n\n";
  printTypedFunction(*program, functions.entryName, out);
  out << "\n#[rustfmt::skip]\nmod circuit {\nuse scytale_runtime::emitted::*;\n"
      << functions.text << "} // mod circuit\n";
  return success();
}
