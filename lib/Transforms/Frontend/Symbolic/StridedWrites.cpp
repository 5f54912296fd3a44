//===- StridedWrites.cpp - Writes that move along an array ----------------===//

#include "lib/Transforms/Frontend/Symbolic/StridedWrites.h"

#include "llvm/ADT/DenseSet.h"

using namespace scytale;
using namespace scytale::frontend;

/// How many ops deep a position is taken apart.
constexpr unsigned kDeepest = 12;
/// Numbers below this can be multiplied and added without overflow.
constexpr int64_t kLargest = int64_t{1} << 30;

/// How many writes and loops `findOrigin` looks past.
constexpr unsigned kLongestPath = 256;

namespace {
/// A position as `base + counter * stride`, plus from `least` to `most`.
struct Line {
  Invariant base;
  int64_t stride, least, most;

  Line operator*(int64_t factor) const {
    auto [low, high] = std::minmax({least * factor, most * factor});
    Line product{base, stride * factor, low, high};
    for (auto &[term, weight] : product.base)
      weight *= factor;
    return product;
  }
  Line operator+(const Line &other) const {
    Line sum{base, stride + other.stride, least + other.least,
             most + other.most};
    sum.base.append(other.base);
    llvm::sort(sum.base, [](auto lhs, auto rhs) {
      return std::pair(lhs.first->id, lhs.second) <
             std::pair(rhs.first->id, rhs.second);
    });
    return sum;
  }
  bool isSmall() const {
    return std::max({std::abs(stride), -least, most}) < kLargest &&
           base.size() <= kDeepest &&
           llvm::all_of(
               base,
               [](auto part) { return std::abs(part.second) < kLargest; });
  }
};
} // namespace

static std::optional<Line> fitLine(const Term *term, const Term *counter,
                                   unsigned depth = 0) {
  if (term == counter)
    return Line{{}, 1, 0, 0};
  if (depth < kDeepest && term->kind >= Kind::Add && term->kind <= Kind::Mul) {
    std::optional<Line> lhs = fitLine(term->operands[0], counter, depth + 1);
    std::optional<Line> rhs = fitLine(term->operands[1], counter, depth + 1);
    if (lhs && rhs &&
        (term->kind != Kind::Mul || term->operands[1]->isConstant())) {
      Line line = term->kind == Kind::Mul
                      ? *lhs * rhs->least
                      : *lhs + *rhs * (term->kind == Kind::Add ? 1 : -1);
      if (line.isSmall())
        return line;
    }
  }
  if (term->scope && term->scope->resolve()->depth < counter->scope->depth)
    return Line{{{term, 1}}, 0, 0, 0};
  if (term->range.getMinSignedBits() > llvm::Log2_64(kLargest))
    return std::nullopt;
  return Line{{},
              0,
              term->range.getSignedMin().getSExtValue(),
              term->range.getSignedMax().getSExtValue()};
}

Term *frontend::findOrigin(Term *array) {
  for (unsigned length = 0; length < kLongestPath; ++length) {
    const Term *control =
        array->kind == Kind::Result ? array->operands[0] : nullptr;
    if (array->kind == Kind::Insert)
      array = array->operands[0];
    else if (control && control->kind == Kind::For)
      array = control->operands[array->slot];
    else
      break;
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
                                  const Term *position) const {
  auto fit = [&](const Term *term) {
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
  return thisRound && llvm::all_of(*thisRound, [&](const Term *written) {
           std::optional<Line> write = fit(written);
           return write &&
                  (write->most < read->least || write->least > read->most);
         });
}
