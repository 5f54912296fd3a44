//===- Encoding.h - What the integers of a port stand for -------*- C++ -*-===//
//
// The compiler only declares and checks an encoding. The client crate converts
// values by it. docs/reference/types.md has the layouts.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_DIALECT_SCYTALE_ENCODING_H
#define SCYTALE_DIALECT_SCYTALE_ENCODING_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

namespace scytale {

/// The value of `scytale.encoding`, such as `{kind = "fixed", fraction = 7}`.
class Encoding {
public:
  enum class Kind : uint8_t {
    Float,
    Fixed,
    Text,
    Bytes,
    Date,
    Enum,
    Rows,
    Quantized
  };
  using Complain = llvm::function_ref<mlir::InFlightDiagnostic()>;

  /// Checks what can be checked without the port's type.
  static mlir::LogicalResult verify(mlir::Attribute value, Complain complain);
  /// That of a port with these attributes, which have been verified.
  static std::optional<Encoding> of(mlir::DictionaryAttr attributes);
  static mlir::DictionaryAttr getFloat(mlir::MLIRContext *context);

  /// Checks that a port of this element type and shape can hold such values.
  mlir::LogicalResult verifyPort(mlir::Type element,
                                 llvm::ArrayRef<int64_t> shape,
                                 Complain complain) const;

  Kind getKind() const { return kind; }
  mlir::DictionaryAttr getFields() const { return fields; }
  /// Whether the port's last dimension holds the bytes of one value.
  bool isString() const { return kind == Kind::Text || kind == Kind::Bytes; }

  int64_t getFraction() const;
  int64_t getCapacity() const;
  llvm::StringRef getEnumName() const;
  /// The name and the code of each member of an enum.
  llvm::SmallVector<std::pair<llvm::StringRef, int64_t>> getMembers() const;

private:
  Encoding(Kind kind, mlir::DictionaryAttr fields)
      : kind(kind), fields(fields) {}

  Kind kind;
  mlir::DictionaryAttr fields;
};

} // namespace scytale

#endif // SCYTALE_DIALECT_SCYTALE_ENCODING_H
