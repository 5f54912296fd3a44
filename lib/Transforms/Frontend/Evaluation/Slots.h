//===- Slots.h - What loops, branches and calls pass along ------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SLOTS_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SLOTS_H

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

namespace scytale::frontend {

/// Says which parts of a scalar or an array must be an operand or a result of a
/// loop, a branch or a call: none, some elements, or the whole. The rest stays
/// known across it. Each slot is public or secret.
class Slots {
public:
  explicit Slots(Arrays &arrays) : arrays(&arrays) {}

  /// Adds slots wherever the two differ, and makes a slot secret if either is.
  /// Returns whether that changed anything.
  bool cover(const Datum &lhs, const Datum &rhs);
  /// Likewise, but keeps to single elements of a small array that `next` lists
  /// afresh, or to the one element that each round of `body` writes. The array
  /// in `current` must be visible after the loop.
  bool coverRound(const Datum &current, const Datum &next, const Scope &body);
  /// Uses one slot for all of `datum`.
  bool coverWhole(const Datum &datum);
  /// Has slots where `other` does, each as secret as `datum` is there.
  void coverLike(const Slots &other, const Datum &datum);

  bool isWhole() const { return whole; }
  bool isEmpty() const { return !whole && !cursor && elements.empty(); }

  /// Appends what `datum` has in each slot.
  void gather(const Datum &datum, SmallVector<Term *> &terms) const;
  /// `datum` with each slot's contents taken from the front of `terms`.
  Datum scatter(const Datum &datum, ArrayRef<Term *> &terms) const;
  /// `datum` with a new parameter of `scope` in each slot. `ranges` has one for
  /// each parameter of the scope.
  Datum parameterize(const Datum &datum, Graph &graph, Scope *scope,
                     ArrayRef<ConstantRange> ranges) const;

private:
  bool coverElement(uint32_t position, const Array &lhs, const Array &rhs);
  /// Gives none unless the round writes just one element, the same each time.
  std::optional<bool> coverCursor(const Array &current, const Array &next,
                                  const Scope &body);

  Arrays *arrays;
  bool whole = false;
  bool wholeIsSecret = false;
  /// Whether each position that has a slot is secret.
  std::map<uint32_t, bool> elements;
  /// In place of those: the position, known only at run time, of a single slot.
  /// A loop that adds into `sums[i]` thus carries a scalar.
  Term *cursor = nullptr;
  bool cursorIsSecret = false;
};

/// Whether any part of a scalar or an array is secret.
bool isSecret(const Datum &datum);

/// Whether both are known to be the same value.
bool isSame(const Datum &lhs, const Datum &rhs);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SLOTS_H
