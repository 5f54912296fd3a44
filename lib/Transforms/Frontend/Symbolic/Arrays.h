//===- Arrays.h - Builds reads and writes of arrays -------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_ARRAYS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_ARRAYS_H

#include "lib/Transforms/Frontend/Symbolic/Arithmetic.h"
#include "lib/Transforms/Frontend/Symbolic/StridedWrites.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/ImmutableMap.h"

#include <optional>

namespace scytale::frontend {

/// The contents of a tensor or a buffer, flat and immutable. Writes to constant
/// positions only go into `overlay`, so an array exists at run time only if a
/// run-time position, a rolled loop or the caller needs it.
struct Array {
  Term *base;
  llvm::ImmutableMap<uint32_t, Term *> overlay{nullptr};
  /// Set only on the value of a tensor whose type leaves its shape open.
  ArrayRef<int64_t> shape;

  uint32_t size() const { return base->length; }
  bool isSecret() const;
  /// Whether both are known, without a look at the elements, to be equal.
  bool isSameAs(const Array &other) const {
    return base == other.base && overlay.getRootWithoutRetain() ==
                                     other.overlay.getRootWithoutRetain();
  }
};

/// A position: `offset`, plus `index * stride` for each axis.
struct Address {
  /// An index that is not constant. Out of range, it wraps at the next power
  /// of two, and is then clamped to `extent - 1`.
  struct Axis {
    Term *index;
    int64_t extent, stride;
    bool operator==(const Axis &) const = default;
  };

  int64_t offset = 0;
  SmallVector<Axis, 2> axes;
  /// Whether some dimension has no elements, so that there is nothing here.
  bool isVoid = false;

  void advance(Term *index, int64_t extent, int64_t stride);
  bool operator==(const Address &) const = default;
};

/// Which accesses at secret indices may move packed digits.
struct Packing {
  /// The CMUXes that an argument can pass and still be read by a circuit. With
  /// none, nothing is packed.
  unsigned longestPath = 0;
  /// The secret arguments that are not to be packed, by position.
  llvm::DenseSet<uint32_t> unpackedArguments;
};

class Arrays {
public:
  Arrays(Graph &graph, Arithmetic &math) : graph(graph), math(math) {}

  /// An array has one element at least: an empty one is never read.
  Array splat(Term *element, int64_t size);
  Array list(ArrayRef<Term *> elements);

  Term *get(const Array &array, uint32_t position);
  Array set(const Array &array, uint32_t position, Term *element);
  Term *read(const Array &array, const Address &address);
  Array write(Array array, const Address &address, Term *element);

  /// The same on an array that is one term, at a public position in range.
  Term *extract(Term *array, Term *position);
  Term *insert(Term *array, Term *position, Term *element);
  /// Notes a read of `element` in the work estimate, and returns it.
  Term *countRead(Term *element);

  Array select(Term *condition, const Array &ifTrue, const Array &ifFalse);

  /// The whole array as one term.
  Term *materialize(const Array &array);

  /// Takes for granted that a loop changes `parameter` only by `strided`, so
  /// that reads ahead of that can go to `initial`.
  void assume(Term *parameter, StridedWrites strided, Term *initial) {
    stridedArrays[parameter] = {std::move(strided), initial};
  }

  /// The position that `address` stands for, as an index.
  Term *flatten(const Address &address);

  /// The same array, in the form that is quickest to read around `origin`.
  Array prepare(const Array &array, const Address &origin);

  /// The positions at which two arrays with one base differ.
  SmallVector<uint32_t> diffOverlays(const Array &lhs, const Array &rhs);

  Packing packing;

private:
  /// An address as a public position, and the secret indices left to add.
  struct Split {
    Term *position;
    SmallVector<Address::Axis, 2> secretAxes;
  };
  Split split(const Address &address);

  Term *applyOverlay(const Array &array);
  bool areDistinct(Term *lhs, Term *rhs);
  /// Reads at an address that is not constant.
  Term *search(const Array &array, const Address &address);
  /// The array as the table of a packed access along `axes`, or null.
  Term *findTable(const Array &array, ArrayRef<Address::Axis> axes,
                  bool isWrite);
  /// Whether the limits allow visiting all that secret indices can reach.
  bool canVisit(ArrayRef<Address::Axis> axes);
  Term *readSecretly(ArrayRef<Address::Axis> axes, int64_t offset,
                     llvm::function_ref<Term *(int64_t)> load);
  void writeSecretly(ArrayRef<Address::Axis> axes, int64_t offset, Term *hit,
                     llvm::function_ref<void(int64_t, Term *)> storeIf);
  std::optional<Array> selectWrites(Term *condition, Term *ifTrue,
                                    Term *ifFalse);

  Graph &graph;
  Arithmetic &math;
  llvm::DenseMap<Term *, std::pair<StridedWrites, Term *>> stridedArrays;
  llvm::ImmutableMap<uint32_t, Term *>::Factory overlays{
      /*canonicalize=*/false};
  /// By base and overlay. The copy keeps the overlay's address from being
  /// reused.
  llvm::DenseMap<std::pair<Term *, const void *>, std::pair<Array, Term *>>
      materialized;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_ARRAYS_H
