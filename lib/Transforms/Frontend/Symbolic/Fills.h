//===- Fills.h - Arrays whose elements are computed where read --*- C++ -*-===//
//
// A loop is a *fill* if each round writes elements of its own, and reads
// nothing that another round made. Its array is then a formula of the position.
// Fusing the loop into its readers is substituting their positions there, and
// the loop itself is dead once no reader needs it.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FILLS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FILLS_H

#include "lib/Transforms/Frontend/Symbolic/Affine.h"
#include "lib/Transforms/Frontend/Symbolic/Arrays.h"

namespace scytale::frontend {

/// What one write does over all the rounds of a nest of loops.
struct FillPattern {
  struct Dimension {
    Term *counter;
    int64_t count, stride;
  };
  /// Largest stride first. No two rounds have the same position.
  SmallVector<Dimension, 2> dimensions;
  /// The position when every counter is 0.
  Affine origin;
  Term *value;
  /// The terms of the nest that `value` needs, operands first.
  std::vector<Term *> formula;
};

/// The writes of a loop to one array.
using Fill = SmallVector<FillPattern, 1>;

class Fills {
public:
  Fills(Graph &graph, Arithmetic &math, Arrays &arrays)
      : graph(graph), math(math), arrays(arrays) {}

  /// What a loop of `count` rounds does to an array that it carries, if that is
  /// a fill. The loops inside that write the array must be fused already.
  std::optional<Fill> describe(const Scope &body, uint32_t slot,
                               int64_t count) const;
  /// Has reads of a loop's result go by `fill`.
  void fuse(const Term *result, Fill fill);

  bool isFused(const Term *array) const { return fused.contains(array); }
  /// The writes that make a fused array.
  const Fill &getFill(const Term *array) const { return fused.at(array); }

  /// The value of `pattern`, with `copies` in place of some terms.
  Term *substitute(const FillPattern &pattern,
                   llvm::DenseMap<Term *, Term *> copies);

  /// The formula's value for a read of a fused array, where it is clear which
  /// write made the element. Otherwise `read` itself.
  Term *resolve(Term *read);

  /// Whether some fused array is in parts, as after a concatenation.
  bool hasSeams() const { return hasParts; }
  /// The first round, if any, at which reads by the loop with this counter pass
  /// from one part to another. Cut there, the loop can fuse each part.
  std::optional<uint64_t> findSeam(const Term *counter) const;

private:
  /// The rounds of a pattern that write a position.
  struct Match {
    enum class Verdict : uint8_t { Inside, Outside, Unknown } verdict;
    SmallVector<Affine, 2> counters;
  };
  Match match(const FillPattern &pattern, const Affine &position);
  /// Notes where `position` enters or leaves the range from 0 to `size - 1`.
  void noteSeam(Affine position, int64_t size);
  /// One step of `resolve`. Gives null if it is not clear.
  Term *lookThrough(const Fill &fill, Term *array, Term *position);

  /// The like of `term`, on other operands.
  Term *rebuild(const Term *term, ArrayRef<Term *> operands);

  Graph &graph;
  Arithmetic &math;
  Arrays &arrays;
  llvm::DenseMap<const Term *, Fill> fused;
  llvm::DenseMap<const Term *, Term *> resolved;
  llvm::DenseMap<const Term *, int64_t> seams;
  bool hasParts = false;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FILLS_H
