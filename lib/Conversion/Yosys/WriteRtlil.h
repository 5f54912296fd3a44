//===- WriteRtlil.h - Circuits as Yosys modules -----------------*- C++ -*-===//

#ifndef SCYTALE_LIB_CONVERSION_YOSYS_WRITERTLIL_H
#define SCYTALE_LIB_CONVERSION_YOSYS_WRITERTLIL_H

#include "mlir/IR/Block.h"

#include "scytale/Conversion/SourceTable.h"

namespace scytale {

/// Writes a circuit's body as the RTLIL module `name`, with a port for each
/// argument and then for each yielded value. A cell's `src` is its location's
/// number in `sources`, so that no text of the user's reaches Yosys.
mlir::LogicalResult writeRtlil(mlir::Block &body, llvm::StringRef name,
                               SourceTable &sources, llvm::raw_ostream &out);

} // namespace scytale

#endif // SCYTALE_LIB_CONVERSION_YOSYS_WRITERTLIL_H
