//===- MemRefSlots.h - Memrefs through loops and branches -------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_MEMREFSLOTS_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_MEMREFSLOTS_H

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

namespace scytale::frontend {

/// A compiled program has no memrefs. So where a loop or a public branch may
/// give one of several, this lists the places that it can be at, and passes it
/// as scalars: for each place a guard, and an offset if that varies too.
class MemRefSlots {
public:
  /// Buffers from `firstLocal` on exist only inside the loop or the branch.
  MemRefSlots(Evaluator &evaluator, mlir::Operation *op, BufferId firstLocal)
      : evaluator(&evaluator), op(op), firstLocal(firstLocal) {}

  /// Points the memrefs of `data` away from local buffers, at buffers that
  /// outlive them, and returns what those must hold.
  FailureOr<Memory::Changes> relocate(Data &data);
  /// Adds places for the memrefs in which the two differ, neither of which may
  /// be local. Returns whether any was missing.
  bool cover(const Data &lhs, const Data &rhs);

  /// `data` with the scalars appended, and with no memref that they stand for.
  Data pack(Data data) const;
  Data unpack(Data data) const;

private:
  struct Place {
    View view;
    bool isOffsetFixed;
  };
  bool cover(std::vector<Place> &places, const Reference &reference);
  View getCarrier(size_t position, const View &local);

  Evaluator *evaluator;
  mlir::Operation *op;
  BufferId firstLocal;
  size_t numValues = 0;
  /// By the position of each memref that varies.
  std::map<size_t, std::vector<Place>> placesOf;
  /// The buffer that takes over a memref's local contents of one shape.
  std::map<std::pair<size_t, Shape>, View> carriers;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_MEMREFSLOTS_H
