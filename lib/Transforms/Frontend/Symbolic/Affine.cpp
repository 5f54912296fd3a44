//===- Affine.cpp - Public integers as weighted sums ----------------------===//

#include "lib/Transforms/Frontend/Symbolic/Affine.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace scytale::frontend;

/// How many ops of one term are taken apart.
constexpr unsigned kMostOps = 64;
/// The signed bits of a number that is past any position, yet small enough that
/// products of two can be added up without overflow.
constexpr unsigned kSmallBits = 28;

static bool isSmall(int64_t number) { return llvm::isIntN(kSmallBits, number); }

/// Whether `sum | bits` is `sum + bits`, as C compilers write `2 * i + 1`.
static bool hasRoomFor(const Affine &sum, int64_t bits) {
  auto isClear = [&](int64_t number) {
    return llvm::countr_zero<uint64_t>(number) >=
           llvm::bit_width<uint64_t>(bits);
  };
  return isClear(sum.offset) && llvm::all_of(sum.parts, [&](Affine::Part part) {
           return isClear(part.weight);
         });
}

static Affine decompose(Term *term, unsigned &budget);

/// What `term` would be if its op could not wrap.
static std::optional<Affine> expand(Term *term, unsigned &budget) {
  using enum Kind;
  if (!isCast(term->kind) &&
      !llvm::is_contained({Add, Sub, Mul, Shl, Or}, term->kind))
    return std::nullopt;
  Term *first = term->operands.front();
  if (term->kind == ExtendU && !first->range.isAllNonNegative())
    return std::nullopt;
  Affine lhs = decompose(first, budget);
  if (isCast(term->kind))
    return lhs;

  Affine rhs = decompose(term->operands.back(), budget);
  if (term->kind == Add || term->kind == Sub)
    return term->kind == Add ? lhs + rhs : lhs - rhs;
  if (!rhs.parts.empty())
    return std::nullopt;
  if (term->kind == Mul)
    return lhs * rhs.offset;
  if (term->kind == Shl && rhs.isWithin(std::min(kSmallBits, term->width)))
    return lhs * (int64_t{1} << rhs.offset);
  if (term->kind == Or && hasRoomFor(lhs, rhs.offset))
    return lhs + rhs;
  return std::nullopt;
}

static Affine decompose(Term *term, unsigned &budget) {
  if (term->isConstant() && term->getValue().isSignedIntN(kSmallBits))
    return {term->getValue().getSExtValue()};
  Affine whole{0, {{term, 1}}};
  if (budget == 0)
    return whole;
  --budget;
  std::optional<Affine> sum = expand(term, budget);
  std::optional<Bounds> bounds = sum ? sum->getBounds() : std::nullopt;
  // Within the term's range the sum cannot wrap, and hides nothing that is
  // known.
  bool isExact = bounds && term->range.getSignedMin().sle(bounds->least) &&
                 term->range.getSignedMax().sge(bounds->most);
  return isExact ? *sum : whole;
}

Affine Affine::of(Term *term) {
  unsigned budget = kMostOps;
  return decompose(term, budget);
}

Affine Affine::operator+(const Affine &other) const {
  Affine sum{offset + other.offset, parts};
  for (auto [term, weight] : other.parts)
    if (int64_t total = sum.take(term) + weight)
      sum.parts.push_back({term, total});
  llvm::sort(sum.parts,
             [](Part lhs, Part rhs) { return lhs.term->id < rhs.term->id; });
  return sum;
}

Affine Affine::operator*(int64_t factor) const {
  Affine product{offset * factor};
  if (factor != 0)
    for (auto [term, weight] : parts)
      product.parts.push_back({term, weight * factor});
  return product;
}

std::optional<Bounds> Affine::getBounds() const {
  if (!isSmall(offset))
    return std::nullopt;
  Bounds bounds{offset, offset};
  for (auto [term, weight] : parts) {
    if (!isSmall(weight) || term->range.getMinSignedBits() > kSmallBits)
      return std::nullopt;
    auto [low, high] =
        std::minmax({weight * term->range.getSignedMin().getSExtValue(),
                     weight * term->range.getSignedMax().getSExtValue()});
    bounds = {bounds.least + low, bounds.most + high};
    if (!isSmall(bounds.least) || !isSmall(bounds.most))
      return std::nullopt;
  }
  return bounds;
}

bool Affine::isWithin(int64_t size) const {
  std::optional<Bounds> bounds = getBounds();
  return bounds && bounds->least >= 0 && bounds->most < size;
}

bool Affine::isOutside(int64_t size) const {
  std::optional<Bounds> bounds = getBounds();
  return bounds && (bounds->most < 0 || bounds->least >= size);
}

int64_t Affine::take(const Term *term) {
  auto *found =
      llvm::find_if(parts, [&](Part part) { return part.term == term; });
  if (found == parts.end())
    return 0;
  int64_t weight = found->weight;
  parts.erase(found);
  return weight;
}

std::optional<std::pair<Affine, Affine>> Affine::divide(int64_t divisor) const {
  Affine quotient;
  for (auto [term, weight] : parts)
    if (weight / divisor != 0)
      quotient.parts.push_back({term, weight / divisor});
  std::optional<Bounds> rest = (*this - quotient * divisor).getBounds();
  if (!rest)
    return std::nullopt;
  quotient.offset = llvm::divideFloorSigned(rest->least, divisor);
  Affine remainder = *this - quotient * divisor;
  if (!remainder.isWithin(divisor))
    return std::nullopt;
  return std::pair(quotient, remainder);
}

Term *Affine::build(Graph &graph, Arithmetic &math) const {
  // Older terms come first, so that outer loops compute their part of the sum.
  Term *sum = graph.index(0);
  for (auto [term, weight] : parts)
    sum = math.add(sum, math.mul(math.resize(Sign::Signed, term, kIndexWidth),
                                 graph.index(weight)));
  return math.add(sum, graph.index(offset));
}
