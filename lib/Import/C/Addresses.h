//===- Addresses.h - Pointers as indices and as integers --------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_ADDRESSES_H
#define SCYTALE_IMPORT_C_ADDRESSES_H

#include "lib/Import/C/Columns.h"
#include "lib/Import/C/PointsTo.h"

namespace scytale::c {

/// One place where a load or a store can land.
struct Access {
  /// Where the pointer's root points.
  Target root;
  Footprint footprint;
  /// Where the first axis is that of pointer arithmetic: the index on it when
  /// the root is at its start and every term is zero.
  std::optional<int64_t> firstIndex;
  /// Whether it lies beside the variable, or takes it for an array's element.
  bool isOutside = false, isStepped = false;
};

/// Refuses an access that takes a pointer with no `--shape` for an array.
llvm::Error requireShape(const llvm::Instruction &at, const Access &access,
                         const PointsTo &pointsTo, const Program &program);

/// What some GEPs add to a pointer.
struct Offset {
  int64_t constant = 0;
  /// A subscript stays within its array, as C demands. Other terms need not.
  llvm::SmallVector<Displacement::Term> subscripts, terms;
};

/// A struct's array that a pointer was made from, and where in it that points.
struct Field {
  Offset offset;
  int64_t size;
};

/// A pointer as a root, which is a variable, a phi or a load; and the GEPs
/// after it. The indices stay apart, so a secret one never goes through a byte
/// offset.
class Address {
public:
  Address(llvm::Value *pointer, const PointsTo &pointsTo,
          const llvm::DataLayout &layout);

  llvm::SmallVector<Access, 1> getAccesses(int64_t size) const;
  /// Whether this is the access that happens.
  llvm::Value *emitTest(Builder &builder, const Access &access) const;
  llvm::SmallVector<llvm::Value *> emitIndices(Builder &builder,
                                               const Access &access) const;
  llvm::Value *getRoot() const { return root; }
  const Offset &getOffset() const { return offset; }
  llvm::ArrayRef<Field> getFields() const { return fields; }

private:
  Access locate(const Target &target, int64_t size) const;

  const PointsTo &pointsTo;
  llvm::Value *root;
  /// Last first.
  llvm::SmallVector<llvm::User *> steps;
  Offset offset;
  llvm::SmallVector<Field, 0> fields;
};

/// Once no load or store is left, makes an integer of every pointer.
void removePointers(llvm::Function &function, const PointsTo &pointsTo);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_ADDRESSES_H
