//===- Pieces.cpp - Long sums with public weights -------------------------===//
//
// A dot product is too long for a chain of groups. Its terms are added up in
// pieces that each fill a table, and the totals form a low heap. Narrow digits
// of the weights fit more terms in a table, but make more terms, so each width
// is tried.
//
// A piece may have twice the rows of a polynomial, since a rotation goes on
// through their negatives. Those are digits too, with their top bits inverted.
// The total's own top bit tells the reader where to invert them back.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/Sums.h"

#include "lib/Mapping/Search/ColumnSum.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <limits>

namespace scytale::mapping {
namespace {

/// Wider digits than this leave room for too few terms in a table.
constexpr unsigned widestDigit = 8;

/// Digits that are aligned all start at multiples of their width. They are
/// more, but in fewer columns, which fills tables better if the columns are
/// short.
std::vector<WeightedBit> cutIntoDigits(const BitHeap &heap, unsigned digitWidth,
                                       bool areAligned, ClearBuilder &clear) {
  std::vector<WeightedBit> digits;
  for (const WeightedBit &bit : heap.weighted) {
    unsigned end = bit.isAddend() ? 0 : std::min(bit.end, heap.width());
    for (unsigned low = bit.low, next = 0; low < end; low = next) {
      next = low + digitWidth - (areAligned ? low % digitWidth : 0);
      Clear digit = bit.digit(low, std::min(next, heap.width()), clear);
      if (!digit.isZero())
        digits.emplace_back(bit.bit, digit, low, clear);
    }
  }
  std::ranges::stable_sort(digits, {}, &WeightedBit::low);
  return digits;
}

class Packer {
public:
  Packer(unsigned heapWidth, NetworkBuilder &builder, Budget &budget)
      : heapWidth(heapWidth), builder(builder), budget(budget) {}

  /// Fills pieces of `maxRows`, quiet enough for digits of `width` bits.
  /// Gives up once they cost `limit`.
  Pieces pack(std::vector<WeightedBit> bits, unsigned maxRows, unsigned width,
              double limit) {
    Pieces pieces{0, std::move(bits), {}};
    for (llvm::ArrayRef<WeightedBit> rest = pieces.bits;
         !rest.empty() && pieces.cost < limit;) {
      size_t longest = std::max(budget.longestPath(1, width), 1U);
      auto [size, span] = fill(rest, maxRows, longest);
      SumEstimate estimate = estimateOf(rest.take_front(size));
      while (size > 1 && !budget.allows(estimate.path, width)) {
        longest = std::min<size_t>(longest, estimate.path.length) * 7 / 8;
        std::tie(size, span) = fill(rest, maxRows, longest);
        estimate = estimateOf(rest.take_front(size));
      }

      unsigned totalBits = std::min<unsigned>(std::bit_width<uint64_t>(span),
                                              heapWidth - rest.front().low);
      uint64_t digits = llvm::divideCeil(
          totalBits, std::max(budget.widestDigit(estimate.path), 1U));
      uint64_t tablesPerWalk =
          std::max<uint64_t>(budget.polynomialSize / (span + 1), 1);
      pieces.cost +=
          digits * budget.rotationCost +
          llvm::divideCeil(digits, tablesPerWalk) * estimate.products;
      pieces.sizes.push_back(size);
      rest = rest.drop_front(size);
    }
    return pieces;
  }

private:
  /// How many of the bits fit in a table and a path, and their span.
  std::pair<size_t, int64_t> fill(llvm::ArrayRef<WeightedBit> bits,
                                  unsigned maxRows, size_t longestPath) {
    SubsetSums sums(builder.clear);
    size_t size = 0;
    size_t length = 0;
    int64_t span = 0;
    for (const WeightedBit &bit : bits) {
      unsigned shift = bit.low - bits.front().low;
      if (shift >= llvm::Log2_32(maxRows))
        break;
      sums.add(bit.weight, int64_t{1} << shift, /*isOptional=*/true);
      length += builder.pathOf(bit.bit).length;
      int64_t nextSpan = sums.span();
      if (size > 0 && (nextSpan >= maxRows || length > longestPath))
        break;
      span = nextSpan;
      ++size;
    }
    return {size, span};
  }

  SumEstimate estimateOf(llvm::ArrayRef<WeightedBit> bits) {
    ColumnSum total;
    for (const WeightedBit &bit : bits)
      total.add({bit.bit}, 1);
    return total.estimate(/*assumesVariables=*/false, builder);
  }

  unsigned heapWidth;
  NetworkBuilder &builder;
  Budget &budget;
};

Edges lookUpTwiceTheRows(const ColumnSum &total, unsigned width,
                         unsigned digitWidth, NetworkBuilder &builder) {
  // A one-bit digit is its own negative.
  llvm::APInt topsOfDigits(width, 0);
  for (unsigned end = digitWidth; digitWidth > 1 && end < width;
       end += digitWidth)
    topsOfDigits.setBit(end - 1);
  Edges bits = total.lookUp(
      [&](int64_t value) {
        llvm::APInt bits(width, value);
        return bits.isNegative() ? bits ^ topsOfDigits : bits;
      },
      builder);
  for (auto [position, bit] : llvm::enumerate(bits)) {
    if (!topsOfDigits[position])
      continue;
    builder.placeTogether({bit, bits.back()});
    builder.diagrams.beginAttempt(1);
    bit =
        builder.diagrams.ifThenElse(bits.back(), !bit, bit, Composition::Chain);
  }
  return bits;
}

} // namespace

Pieces planPieces(const BitHeap &heap, NetworkBuilder &builder,
                  Budget &budget) {
  unsigned widest = 1;
  for (const WeightedBit &bit : heap.weighted)
    if (!bit.isAddend())
      widest = std::max(widest, bit.end - bit.low);
  widest =
      std::min({widest, widestDigit, llvm::Log2_32(budget.polynomialSize) - 1});

  Packer packer(heap.width(), builder, budget);
  Pieces best{std::numeric_limits<double>::infinity(), {}, {}};
  auto tryDigits = [&](const std::vector<WeightedBit> &digits) {
    for (unsigned width = budget.summingWidth; width > 0; --width)
      for (unsigned rows : {budget.polynomialSize, 2 * budget.polynomialSize})
        if (Pieces pieces = packer.pack(digits, rows, width, best.cost);
            pieces.cost < best.cost)
          best = std::move(pieces);
  };
  for (unsigned digitWidth = widest; digitWidth > 0; --digitWidth) {
    tryDigits(
        cutIntoDigits(heap, digitWidth, /*areAligned=*/false, builder.clear));
    if (digitWidth > 1)
      tryDigits(
          cutIntoDigits(heap, digitWidth, /*areAligned=*/true, builder.clear));
  }
  return best;
}

void addPieces(const Pieces &pieces, BitHeap &heap, NetworkBuilder &builder,
               const Budget &budget) {
  llvm::erase_if(heap.weighted,
                 [](const WeightedBit &bit) { return !bit.isAddend(); });
  llvm::ArrayRef<WeightedBit> rest = pieces.bits;
  for (size_t size : pieces.sizes) {
    unsigned low = rest.front().low;
    PublicGroup group = takeWhole(rest.take_front(size), low, builder.clear);
    rest = rest.drop_front(size);
    ColumnSum total;
    total.add(group);
    unsigned width =
        std::max<unsigned>(std::bit_width<uint64_t>(group.terms.max), 1);
    Edges bits =
        group.terms.max < budget.polynomialSize
            ? total.lookUp(llvm::APInt(std::min(width, heap.width() - low), 0),
                           builder)
            : lookUpTwiceTheRows(total, width, budget.digitWidth, builder);
    heap.add(low, llvm::ArrayRef(bits).take_front(heap.width() - low));
    heap.weighted.emplace_back(Edge::constant(true), group.carry, low,
                               builder.clear);
  }
  heap.weighted = mergeWeights(std::move(heap.weighted), builder.clear);
}

} // namespace scytale::mapping
