//===- FlatIndex.cpp - Finds the dimensions in a flat index ---------------===//

#include "lib/Transforms/Frontend/Symbolic/FlatIndex.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace scytale;
using namespace scytale::frontend;

/// How many ops deep an index is taken apart.
constexpr unsigned kDeepest = 8;
/// Past any position, and small enough to multiply.
constexpr int64_t kTooLarge = int64_t{1} << 30;

static int64_t getGreatest(const Term *term) {
  return static_cast<int64_t>(
      term->range.getUnsignedMax().getLimitedValue(kTooLarge));
}

namespace {
struct Part {
  Term *term;
  int64_t weight;
};
} // namespace

/// Appends parts whose weighted sum is `weight * term`, with no wrapping.
static void findParts(Term *term, int64_t weight, unsigned depth,
                      SmallVector<Part> &parts) {
  auto fits = [&](int64_t greatest) {
    return greatest < kTooLarge / weight &&
           llvm::isUIntN(std::min(term->width, 64U), greatest);
  };
  auto descend = [&](Term *operand, int64_t factor = 1) {
    findParts(operand, weight * factor, depth + 1, parts);
  };
  if (!term->secret || depth == kDeepest || term->operands.empty()) {
    parts.push_back({term, weight});
    return;
  }

  Term *first = term->operands.front();
  Term *last = term->operands.back();
  int64_t factor = 0;
  if (term->kind == Kind::ExtendU || term->kind == Kind::Truncate)
    factor = 1;
  else if (term->kind == Kind::Mul && last->isConstant())
    factor = getGreatest(last);
  else if (term->kind == Kind::Shl && last->isConstant())
    factor = int64_t{1} << std::min<int64_t>(getGreatest(last), 30);

  if (factor != 0 && fits(getGreatest(first) * factor)) {
    descend(first, factor);
  } else if (term->kind == Kind::Add &&
             fits(getGreatest(first) + getGreatest(last))) {
    descend(first);
    descend(last);
  } else {
    parts.push_back({term, weight});
  }
}

/// Whether the parts stay in range, and reach no position in two ways.
static bool arePartsBetter(ArrayRef<Part> parts, int64_t extent) {
  int64_t greatest = 0;
  SmallVector<Part> secrets;
  for (Part part : parts) {
    greatest += part.weight * getGreatest(part.term);
    if (greatest >= extent)
      return false;
    if (part.term->secret)
      secrets.push_back(part);
  }
  llvm::sort(secrets,
             [](Part lhs, Part rhs) { return lhs.weight < rhs.weight; });
  int64_t reach = 0;
  for (Part part : secrets) {
    if (part.weight <= reach)
      return false;
    reach += part.weight * getGreatest(part.term);
  }
  return parts.size() > 1 || parts.front().weight > 1;
}

Address frontend::separateAxes(Arithmetic &math, const Address &address) {
  Address result{address.offset};
  for (Address::Axis axis : address.axes) {
    SmallVector<Part> parts;
    if (axis.index->secret)
      findParts(axis.index, 1, 0, parts);
    if (parts.empty() || !arePartsBetter(parts, axis.extent)) {
      result.axes.push_back(axis);
      continue;
    }
    llvm::stable_sort(
        parts, [](Part lhs, Part rhs) { return lhs.weight > rhs.weight; });
    for (auto [term, weight] : parts)
      result.advance(math.resize(Sign::Unsigned, term, kIndexWidth),
                     getGreatest(term) + 1, weight * axis.stride);
  }
  return result;
}

std::optional<RowAndColumn> frontend::findRowAndColumn(Arithmetic &math,
                                                       const Address &address) {
  // A smaller array is read for less than the choice costs.
  constexpr int64_t kLeastExtent = 4096;
  if (address.axes.size() != 1 || address.axes[0].extent < kLeastExtent ||
      !address.axes[0].index->secret ||
      getGreatest(address.axes[0].index) < address.axes[0].extent)
    return std::nullopt;
  auto [index, extent, stride] = address.axes[0];
  // Only these bits of an index count, so it may wrap above them.
  unsigned bits = llvm::Log2_64_Ceil(extent);
  auto uncast = [&](Term *term) {
    while (isCast(term->kind) && term->operands[0]->width >= bits)
      term = term->operands[0];
    return term;
  };
  Term *start = uncast(index);
  Term *column = math.constantLike(start, 0);
  if (start->kind == Kind::Add &&
      start->operands[0]->secret != start->operands[1]->secret) {
    column = start->operands[start->operands[0]->secret];
    start = uncast(start->operands[start->operands[1]->secret]);
  }
  if ((start->kind != Kind::Mul && start->kind != Kind::Shl) ||
      !start->operands[1]->isConstant())
    return std::nullopt;
  int64_t length = getGreatest(start->operands[1]);
  if (start->kind == Kind::Shl)
    length = int64_t{1} << std::min<int64_t>(length, 30);
  if (!llvm::isPowerOf2_64(length) || length == 1 || length >= extent ||
      extent % length != 0 || getGreatest(column) >= length)
    return std::nullopt;

  Term *row = math.resize(Sign::Unsigned, start->operands[0],
                          bits - llvm::Log2_64(length));
  row = math.resize(Sign::Unsigned, row, kIndexWidth);
  RowAndColumn parts{
      math.less(Sign::Unsigned, row, math.constantLike(row, extent / length)),
      {address.offset},
      {address.offset + (extent - 1) * stride}};
  parts.address.advance(row, extent / length, length * stride);
  parts.address.advance(math.resize(Sign::Unsigned, column, kIndexWidth),
                        length, stride);
  return parts;
}
