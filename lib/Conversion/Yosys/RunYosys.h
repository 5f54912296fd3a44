//===- RunYosys.h - Yosys in a subprocess -----------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_CONVERSION_YOSYS_RUNYOSYS_H
#define SCYTALE_LIB_CONVERSION_YOSYS_RUNYOSYS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace scytale {

/// Runs one of the plugin's commands on an RTLIL design, and returns the result
/// as MLIR text. Yosys ends its process on any error, so it gets one of its
/// own.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
runYosys(llvm::StringRef rtlil, llvm::StringRef command);

} // namespace scytale

#endif // SCYTALE_LIB_CONVERSION_YOSYS_RUNYOSYS_H
