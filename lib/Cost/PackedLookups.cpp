//===- PackedLookups.cpp - The work of a packed lookup --------------------===//
//
// These count the products of the runtime's walks.
//
//===----------------------------------------------------------------------===//

#include "scytale/Cost/PackedLookups.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

using llvm::SaturatingAdd;
using llvm::SaturatingMultiply;

namespace scytale {
namespace {

/// One merge of a packing, as multiply-adds of a ciphertext.
constexpr uint64_t additionsPerMerge = 80;

/// The tree of CMUXes over some of an index's bits.
struct Tree {
  uint64_t leaves = 1;
  /// The CMUXes between two leaves.
  uint64_t twigs = 0;
};

/// The tree over an axis's bits from `low` up. A subtree whose rows are all the
/// last one is a leaf.
Tree treeOf(LookupAxis axis, unsigned low) {
  Tree tree;
  // How many rows come before the last, in the subtree that holds it.
  uint64_t before = axis.extent - 1;
  for (unsigned bit = axis.bits; bit-- > low && before > 0;) {
    bool hasFullHalf = bit < 64 && before >> bit != 0;
    uint64_t leaves = hasFullHalf ? uint64_t{1} << (bit - low) : 1;
    tree.leaves = SaturatingAdd(tree.leaves, leaves);
    tree.twigs += bit == low ? 1 : leaves / 2;
    if (hasFullHalf)
      before -= uint64_t{1} << bit;
  }
  return tree;
}

/// The tree over all selectors but the lowest `numRotations`.
Tree treeOf(llvm::ArrayRef<LookupAxis> axes, unsigned numRotations) {
  Tree whole;
  for (LookupAxis axis : axes) {
    unsigned low = std::min(numRotations, axis.bits);
    numRotations -= low;
    Tree tree = treeOf(axis, low);
    whole = {SaturatingMultiply(whole.leaves, tree.leaves),
             whole.leaves == 1 ? tree.twigs
                               : SaturatingMultiply(whole.twigs, tree.leaves)};
  }
  return whole;
}

} // namespace

Work countPackedLookup(const noise::Parameters &parameters,
                       llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
                       unsigned elementWidth) {
  uint64_t digits = SaturatingMultiply<uint64_t>(
      numOffsets, llvm::divideCeil(elementWidth, parameters.digitWidth));
  if (digits == 0)
    return {};
  unsigned numSelectors = 0;
  for (LookupAxis axis : axes)
    numSelectors += axis.bits;
  uint64_t rows = std::max<uint64_t>(parameters.polynomialSize / digits, 1);
  unsigned numRotations = std::min(numSelectors, llvm::Log2_64(rows));
  uint64_t chunks = llvm::divideCeil(digits, parameters.polynomialSize);
  Tree tree = treeOf(axes, numRotations);
  return Work{.externalProducts =
                  SaturatingAdd<uint64_t>(tree.leaves - 1, numRotations),
              .constantProducts = tree.twigs} *
         chunks;
}

uint64_t boundWordLookup(const noise::Parameters &parameters,
                         llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
                         unsigned elementWidth, bool isFresh) {
  uint64_t digits = llvm::divideCeil(elementWidth, parameters.digitWidth);
  // A fresh digit takes a position, and so does each of its bits.
  uint64_t digitsPerMask =
      parameters.polynomialSize / (1 + parameters.digitWidth);
  uint64_t pieces = isFresh ? llvm::divideCeil(digits, digitsPerMask) : digits;
  uint64_t products = treeOf(axes, 0).leaves - 1;
  if (auto [bits, extent, stride] = axes.front();
      isFresh && axes.size() == 1 && stride != 0 && pieces == 1) {
    // At each level, the subtrees inside one accumulator share a product. Any
    // other crosses an edge, or the last row.
    uint64_t numEdges =
        llvm::divideCeil(extent * stride, digitsPerMask / digits);
    uint64_t shared = 0;
    for (uint64_t subtrees = extent; bits-- > 0;) {
      subtrees = llvm::divideCeil(subtrees, 2);
      shared += std::min(subtrees, 2 * numEdges + 2);
    }
    products = std::min(products, shared);
  }
  return SaturatingMultiply(SaturatingMultiply(numOffsets, pieces), products);
}

Work countPacking(const noise::Parameters &parameters, uint64_t numWords,
                  unsigned elementWidth) {
  return Work{.additions = additionsPerMerge} *
         llvm::divideCeil(elementWidth, parameters.digitWidth) * numWords;
}

Work boundWordStore(const noise::Parameters &parameters,
                    llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
                    unsigned elementWidth, uint64_t tableLength,
                    bool isPacked) {
  // The old row is read, and the change goes back down the same tree.
  Work work =
      Work{.externalProducts = boundWordLookup(
               parameters, axes, numOffsets, elementWidth, /*isFresh=*/true)} *
      2;
  work += countPacking(parameters, numOffsets, elementWidth) *
          parameters.log2PolynomialSize();
  work += countPacking(parameters, isPacked ? 0 : tableLength, elementWidth);
  return work;
}

} // namespace scytale
