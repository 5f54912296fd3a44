//===- RustStatics.h - Tables and networks as Rust data ---------*- C++ -*-===//

#ifndef SCYTALE_LIB_TARGET_RUSTSTATICS_H
#define SCYTALE_LIB_TARGET_RUSTSTATICS_H

#include "Program.h"

#include "llvm/ADT/StringMap.h"

namespace scytale::target {

/// The runtime's expression for a digit's format.
std::string digitFormat(mlir::Type digit);
/// `&[(weight, print(value)), ...]`.
std::string weightedTerms(llvm::ArrayRef<int32_t> weights,
                          mlir::ValueRange values,
                          llvm::function_ref<std::string(mlir::Value)> print);

/// Collects the `static` items of a crate, each distinct one once.
class RustStatics {
public:
  /// Each returns the item's name.
  std::string addTable(cggi::VerticalPackingOp packing);
  std::string addNetwork(cggi::NetworkOp network, const NetworkLayout &layout);
  std::string addPackedOp(mlir::Operation *op, bulk::RowsAttr rows);
  std::string addSum(bulk::WideSumOp sum);
  std::string addCheck(const Check &check);
  /// This item is public, since the typed function reads it.
  std::string addStatus(const Status &status);

  llvm::StringRef getText() const { return text; }

private:
  std::string add(llvm::StringRef type, llvm::StringRef value);

  llvm::StringMap<std::string> namesByValue;
  std::string text;
};

} // namespace scytale::target

#endif // SCYTALE_LIB_TARGET_RUSTSTATICS_H
