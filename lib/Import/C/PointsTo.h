//===- PointsTo.h - Where each pointer can point ----------------*- C++ -*-===//
//
// An inclusion-based analysis that ignores control flow. Every call has been
// inlined, so each variable is one object.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_IMPORT_C_POINTSTO_H
#define SCYTALE_IMPORT_C_POINTSTO_H

#include "lib/Import/C/Support.h"

#include "llvm/IR/Operator.h"

namespace scytale::c {

/// A variable. At run time, a pointer is an object's address plus an offset.
struct Object {
  llvm::Value *variable;
  int64_t size;
};

/// Each object lies in the middle of its own 2^44 addresses, so that no `int`
/// index takes a pointer from one object into another.
constexpr unsigned kOffsetBits = 44;
/// Null, its fields and the functions lie below this.
constexpr int64_t kLeastAddress = int64_t{1} << kOffsetBits;
constexpr int64_t getAddress(unsigned object) {
  return (int64_t{object + 1} << kOffsetBits) +
         (int64_t{1} << (kOffsetBits - 1));
}

/// The offsets `start + k * stride` of an object, for any integer k, that are
/// between `begin` and `end`. A stride of 0 leaves only `start`, wherever it
/// is.
struct Target {
  unsigned object;
  int64_t start, stride;
  int64_t begin, end;
  bool operator==(const Target &) const = default;
};
using Targets = llvm::SmallVector<Target, 1>;

/// A GEP's offset in bytes: a constant, and multiples of indices.
struct Displacement {
  explicit Displacement(const llvm::GEPOperator &gep,
                        const llvm::DataLayout &layout);

  struct Term {
    llvm::Value *index;
    int64_t stride;
    /// The length of the array that it subscripts; 0 for pointer arithmetic.
    int64_t extent;
  };
  int64_t constant = 0;
  llvm::SmallVector<Term, 2> terms;
  /// Every index into an array, whether it is among the terms or is constant.
  llvm::SmallVector<Term, 2> subscripts;
  /// Whether it only selects a part of what its operand points to.
  bool staysInside = true;
};

class PointsTo {
public:
  static llvm::Expected<PointsTo> analyze(llvm::Function &function,
                                          llvm::ArrayRef<llvm::Value *> roots);

  /// An object has a few exact targets in the list, or one with a stride.
  Targets lookup(llvm::Value *value) const;
  /// The same for a GEP or a field marker, given one target of its operand.
  Target advance(const llvm::User &step, Target target) const;

  const std::vector<Object> &getObjects() const { return objects; }
  unsigned getNumber(llvm::Value *variable) const {
    return numbers.at(variable);
  }
  /// The run-time value of a constant integer or pointer.
  llvm::APInt evaluate(llvm::Constant *constant) const;
  /// An object's first bytes. The rest are zero.
  std::vector<uint8_t> getInitialBytes(unsigned object) const;

private:
  /// The pointers that may have been stored in some bytes of an object.
  struct Content {
    int64_t begin, end;
    Targets targets;
  };

  explicit PointsTo(const llvm::DataLayout &layout) : layout(&layout) {}
  llvm::Error addObjects(llvm::Value *value, const llvm::Instruction &user);
  void forEachScalar(
      llvm::Constant *constant, int64_t offset,
      llvm::function_ref<void(llvm::Constant *, int64_t)> visit) const;
  bool store(const Target &place, int64_t size, const Targets &stored);
  Targets transfer(llvm::Instruction &instruction) const;

  const llvm::DataLayout *layout;
  std::vector<Object> objects;
  std::vector<std::vector<Content>> contents;
  llvm::DenseMap<llvm::Value *, unsigned> numbers;
  llvm::DenseMap<llvm::Value *, Targets> known;
};

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_POINTSTO_H
