//===- Yosys.h - Sends circuits to Yosys ------------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_CONVERSION_YOSYS_YOSYS_H
#define SCYTALE_LIB_CONVERSION_YOSYS_YOSYS_H

#include "scytale/Conversion/SourceTable.h"

#include "mlir/IR/Block.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace scytale {

/// Writes a circuit's body as the RTLIL module `name`, with a port for each
/// argument and then for each yielded value. A cell's `src` is its location's
/// number in `sources`, so that no text of the user's reaches Yosys.
mlir::LogicalResult writeRtlil(mlir::Block &body, llvm::StringRef name,
                               SourceTable &sources, llvm::raw_ostream &out);

/// Runs one of the plugin's commands on an RTLIL design, and returns the result
/// as MLIR text. Yosys ends its process on any error, so it gets one of its
/// own.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
runYosys(llvm::StringRef rtlil, llvm::StringRef command);

} // namespace scytale

#endif // SCYTALE_LIB_CONVERSION_YOSYS_YOSYS_H
