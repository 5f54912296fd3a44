//===- WideSums.h - Sums that take additions alone --------------*- C++ -*-===//
//
// A circuit takes a CMUX for each bit of each term of a sum. A `WideSum` takes
// an addition for each term, and then a bootstrap for each digit that is read.
// Whether any is read shows only later, so every sum that would gain if it were
// only returned is made wide, and `FormPlan` takes back those that lose.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_WIDESUMS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_WIDESUMS_H

#include "lib/Transforms/Frontend/Symbolic/LinearForms.h"

#include "llvm/ADT/DenseSet.h"

#include <functional>

namespace scytale::frontend {

/// The operands of one part of a `WideSum`, which follow its bias.
struct SumOperands {
  Term *values;
  /// A position, or an array of them that the value offsets pick from.
  Term *valueBase;
  Term *weights, *weightBase, *scale;

  static SumOperands of(const Term *sum, size_t part) {
    ArrayRef<Term *> five = sum->operands.slice(1 + 5 * part, 5);
    return {five[0], five[1], five[2], five[3], five[4]};
  }
};

Linearizer::Size measureWideSum(const Graph &graph, const Term *sum);

/// Whether the noise allows a wide sum of so many values of so many bits, with
/// a result of `width` bits.
using SumLimit =
    std::function<bool(uint64_t terms, unsigned valueWidth, unsigned width)>;

class WideSums {
public:
  WideSums(Graph &graph, Arithmetic &math, Arrays &arrays, SumLimit limit)
      : forms(graph, math, arrays), graph(graph), math(math), arrays(arrays),
        limit(std::move(limit)) {}

  /// For a term that is about to be read or stored by `origin`'s users: the
  /// same value as a wide sum if that may gain, and otherwise the term itself.
  Term *finish(Term *term, mlir::Operation *origin);

  /// The low `width` bits of a form. Null if it is too small to gain, or cannot
  /// be made wide.
  Term *build(LinearForm form, unsigned width);

  /// Whether `finish` has given this sum to a reader.
  bool isFinished(const Term *sum) const { return finished.contains(sum); }

  Linearizer forms;

private:
  bool isAddable(const Factor &value) const;
  bool fitsLimit(ArrayRef<Addend> addends, unsigned width) const;
  /// One wide sum, or several added up if one would be too noisy.
  Term *buildInPieces(LinearForm form, unsigned width);
  Term *buildOne(const LinearForm &form, unsigned width);

  Graph &graph;
  Arithmetic &math;
  Arrays &arrays;
  SumLimit limit;
  /// How often each finished sum has been opened again.
  llvm::DenseMap<const Term *, unsigned> finished;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_WIDESUMS_H
