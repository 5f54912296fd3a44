//===- MemRefSlots.cpp - Memrefs through loops and branches ---------------===//

#include "lib/Transforms/Frontend/Evaluation/MemRefSlots.h"

#include "lib/Transforms/Frontend/Evaluation/Access.h"
#include "lib/Transforms/Frontend/Evaluation/Slots.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// Whether the two differ at most in their guards and their offsets.
static bool isAlike(const View &lhs, const View &rhs) {
  return lhs.buffer == rhs.buffer && lhs.width == rhs.width &&
         lhs.isOpaque == rhs.isOpaque && lhs.layout.sizes == rhs.layout.sizes &&
         lhs.layout.strides == rhs.layout.strides;
}

View MemRefSlots::getCarrier(size_t position, const View &local) {
  const Shape &shape = local.layout.sizes;
  auto [carrier, isNew] = carriers.try_emplace({position, shape});
  if (isNew) {
    Array blank = evaluator->arrays.splat(
        evaluator->graph.undefined(local.width), getNumElements(shape));
    carrier->second = evaluator->allocate(shape, {blank}).front();
  }
  View view = carrier->second;
  view.guard = local.guard;
  view.isOpaque = local.isOpaque || local.layout != view.layout;
  return view;
}

FailureOr<Memory::Changes> MemRefSlots::relocate(Data &data) {
  struct Move {
    size_t position;
    View from, to;
  };
  std::vector<Move> moves;
  Memory::Changes changes;
  for (auto [position, datum] : llvm::enumerate(data)) {
    auto *reference = std::get_if<Reference>(&datum);
    if (!reference)
      continue;
    for (View &view : *reference) {
      if (view.buffer < firstLocal)
        continue;
      auto same = llvm::find_if(
          moves, [&](const Move &move) { return move.from == view; });
      if (same != moves.end()) {
        view = same->to;
        continue;
      }
      // Each memref gets a copy, and two copies would not alias.
      if (llvm::any_of(moves, [&, at = position](const Move &move) {
            return move.from.buffer == view.buffer && move.position != at;
          }))
        return evaluator->refuse(
            op, "two different views of one buffer that is allocated inside "
                "leave this op; allocate the buffer before it");

      View carrier = getCarrier(position, view);
      Array contents =
          gather(*evaluator, evaluator->memory[view.buffer].contents,
                 view.layout, view.width);
      auto [held, isFirst] = changes.try_emplace(carrier.buffer, contents);
      if (!isFirst)
        held->second =
            evaluator->arrays.select(view.guard, contents, held->second);
      moves.push_back({position, view, carrier});
      view = carrier;
    }
  }
  return changes;
}

bool MemRefSlots::cover(std::vector<Place> &places,
                        const Reference &reference) {
  bool changed = false;
  for (const View &view : reference) {
    auto place = llvm::find_if(
        places, [&](const Place &known) { return isAlike(known.view, view); });
    if (place == places.end()) {
      places.push_back({view, view.layout.origin.axes.empty()});
      changed = true;
    } else if (place->view.layout.origin != view.layout.origin) {
      changed |= std::exchange(place->isOffsetFixed, false);
    }
  }
  return changed;
}

bool MemRefSlots::cover(const Data &lhs, const Data &rhs) {
  numValues = lhs.size();
  bool changed = false;
  for (auto [position, left, right] : llvm::enumerate(lhs, rhs)) {
    if (!std::holds_alternative<Reference>(left) || isSame(left, right))
      continue;
    auto [places, isNew] = placesOf.try_emplace(position);
    changed |= isNew;
    for (const Datum *side : {&left, &right})
      changed |= cover(places->second, std::get<Reference>(*side));
  }
  return changed;
}

Data MemRefSlots::pack(Data data) const {
  Arithmetic &math = evaluator->math;
  for (const auto &[position, places] : placesOf) {
    Reference reference =
        std::exchange(std::get<Reference>(data[position]), {});
    for (const Place &place : places) {
      Term *guard = evaluator->graph.constant(1, 0);
      Term *offset = evaluator->graph.undefined(kIndexWidth);
      for (const View &view : reference) {
        if (!isAlike(view, place.view))
          continue;
        guard = math.either(guard, view.guard);
        offset = math.select(
            view.guard, evaluator->arrays.flatten(view.layout.origin), offset);
      }
      data.push_back(guard);
      if (!place.isOffsetFixed)
        data.push_back(offset);
    }
  }
  return data;
}

Data MemRefSlots::unpack(Data data) const {
  if (placesOf.empty())
    return data;
  size_t next = numValues;
  for (const auto &[position, places] : placesOf) {
    for (auto [view, isOffsetFixed] : places) {
      view.guard = std::get<Term *>(data[next++]);
      // Only a view with no elements can fail to fit, and it is never read.
      if (!isOffsetFixed)
        (void)moveTo(*evaluator, view, std::get<Term *>(data[next++]));
      if (!view.guard->isZero())
        std::get<Reference>(data[position]).push_back(view);
    }
  }
  data.truncate(numValues);
  return data;
}
