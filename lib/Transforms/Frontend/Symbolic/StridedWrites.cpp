//===- StridedWrites.cpp - Array writes at a constant stride --------------===//

#include "lib/Transforms/Frontend/Symbolic/StridedWrites.h"

#include "llvm/ADT/DenseSet.h"

using namespace scytale;
using namespace scytale::frontend;

/// How many writes and loops `findOrigin` looks past.
constexpr unsigned kLongestPath = 256;

namespace {
/// A position as `base + counter * stride`, plus from `least` to `most`.
struct Line {
  Invariant base;
  int64_t stride, least, most;
};
} // namespace

static std::optional<Line> fitLine(Term *position, const Term *counter) {
  Affine sum = Affine::of(position);
  Line line{{}, sum.take(counter)};
  Affine rest{sum.offset};
  for (Affine::Part part : sum.parts)
    (part.term->isWithin(*counter->scope) ? rest.parts : line.base)
        .push_back(part);
  std::optional<Bounds> bounds = rest.getBounds();
  if (!bounds)
    return std::nullopt;
  line.least = bounds->least;
  line.most = bounds->most;
  return line;
}

Term *frontend::findOrigin(Term *array) {
  for (unsigned length = 0; length < kLongestPath; ++length) {
    Term *earlier = array->getEarlierArray();
    if (!earlier)
      break;
    array = earlier;
  }
  return array;
}

/// Fails if `after` is not `before` with some elements replaced.
static std::optional<SmallVector<Term *>> findWrites(Term *before,
                                                     Term *after) {
  SmallVector<Term *> positions;
  SmallVector<Term *> pending{after};
  llvm::DenseSet<Term *> seen{before};
  while (!pending.empty()) {
    Term *array = pending.pop_back_val();
    if (!seen.insert(array).second)
      continue;
    if (array->kind == Kind::Insert) {
      positions.push_back(array->operands[1]);
      pending.push_back(array->operands[0]);
      continue;
    }
    if (array->kind == Kind::Select) {
      llvm::append_range(pending, array->operands.drop_front());
      continue;
    }
    if (array->kind != Kind::Result || array->operands[0]->kind == Kind::Call)
      return std::nullopt;
    const Term *control = array->operands[0];
    auto [body, otherSide] = control->bodies;
    pending.push_back(body->yields[array->slot]);
    if (otherSide) {
      pending.push_back(otherSide->yields[array->slot]);
    } else {
      seen.insert(body->parameters[array->slot]);
      pending.push_back(control->operands[array->slot]);
    }
  }
  return positions;
}

std::optional<StridedWrites> StridedWrites::find(Term *before, Term *after,
                                                 const Term *counter) {
  std::optional<SmallVector<Term *>> positions = findWrites(before, after);
  if (!positions)
    return std::nullopt;
  std::optional<StridedWrites> strided;
  for (Term *position : *positions) {
    std::optional<Line> line = fitLine(position, counter);
    if (!line || line->stride == 0 ||
        (strided &&
         (strided->stride != line->stride || strided->base != line->base)))
      return std::nullopt;
    bool isRising = line->stride > 0;
    int64_t end = isRising ? line->most : line->least;
    if (!strided || (end > strided->furthest) == isRising)
      strided = {line->base, line->stride, end};
  }
  return strided;
}

bool StridedWrites::hasYetToReach(Graph &graph, Term *parameter, Term *array,
                                  Term *position) const {
  auto fit = [&](Term *term) {
    ++graph.steps;
    std::optional<Line> line = fitLine(term, parameter->scope->counter);
    return line && line->stride == stride && line->base == base ? line
                                                                : std::nullopt;
  };
  std::optional<Line> read = fit(position);
  if (!read || (stride > 0 ? read->least <= furthest - stride
                           : read->most >= furthest - stride))
    return false;
  std::optional<SmallVector<Term *>> thisRound = findWrites(parameter, array);
  return thisRound && llvm::all_of(*thisRound, [&](Term *written) {
           std::optional<Line> write = fit(written);
           return write &&
                  (write->most < read->least || write->least > read->most);
         });
}
