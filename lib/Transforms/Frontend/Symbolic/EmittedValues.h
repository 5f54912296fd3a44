//===- EmittedValues.h - Maps terms to SSA values ---------------*- C++ -*-===//
//
// One term may be needed in several forms: at its full width in a circuit, as
// the bits that an array or a loop stores, or as an index. Each form is emitted
// once, when it is first asked for.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_EMITTEDVALUES_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_EMITTEDVALUES_H

#include "lib/Transforms/Frontend/Symbolic/BulkEmitter.h"
#include "lib/Transforms/Frontend/Symbolic/Storage.h"

namespace scytale::frontend {

/// How an array or control holds a value.
struct Stored {
  BitField field;
  uint32_t length;
  bool secret;

  static Stored of(const Storage &storage, const Term *term) {
    return {storage.get(term), term->length, term->secret};
  }
  Stored getElement() const { return {field, 0, secret}; }
  mlir::Type getType(mlir::MLIRContext *context) const;
};

class EmittedValues : public BulkEmitter::Values {
public:
  EmittedValues(const Storage &storage, BulkEmitter &bulk,
                mlir::OpBuilder &builder)
      : storage(storage), bulk(bulk), builder(builder) {}

  void set(const Term *term, mlir::Value value) { values[term] = value; }
  /// Gives a term its value, from the `field` of it that was stored.
  void define(const Term *term, mlir::Value value, BitField field);
  /// For a wide sum that is only returned. It becomes a word where stored.
  void defineReturnedSum(const Term *term, mlir::Value sum) {
    returnedSums[term] = sum;
  }

  /// The term under its own type, or a secret scalar under its clear type.
  mlir::Value getValue(const Term *term) override;
  /// The same, as an operand of secret work.
  mlir::Value getNarrowed(const Term *term);
  mlir::Value getPosition(const Term *term);
  mlir::Value getAs(const Term *term, Stored stored);
  mlir::Value getWords(const Term *term, BitField field) override {
    return getAs(term, {field, term->length, true});
  }
  /// Emits an `Elements` term.
  mlir::Value listElements(const Term *term, Stored stored);

  /// Constants go before this op, at the top of the function.
  mlir::Operation *prologueEnd = nullptr;

private:
  mlir::Value conceal(const Term *term, Stored stored);
  mlir::Value emitLiteral(const Term *term);
  /// Takes `field` out of a clear value, and puts it back.
  mlir::Value compress(mlir::Location loc, mlir::Value value, BitField field);
  mlir::Value expand(mlir::Location loc, mlir::Value value, BitField field,
                     unsigned width);

  const Storage &storage;
  BulkEmitter &bulk;
  mlir::OpBuilder &builder;
  llvm::DenseMap<const Term *, mlir::Value> values, narrowed, positions,
      returnedSums;
  /// By term, and by the type and the shift of what is stored.
  llvm::DenseMap<std::tuple<const Term *, mlir::Type, unsigned>, mlir::Value>
      storedValues;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_EMITTEDVALUES_H
