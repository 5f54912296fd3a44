//===- SourceVariances.h - Variance by noise source -------------*- C++ -*-===//

#ifndef SCYTALE_NOISE_SOURCEVARIANCES_H
#define SCYTALE_NOISE_SOURCEVARIANCES_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <cstdint>
#include <vector>

namespace scytale::noise {

/// Names a bootstrap. Small, dense numbers are the fastest.
using NoiseSource = uint32_t;

/// A sparse vector of variances. Neighbours in a network differ in a few
/// sources of hundreds, so copies share immutable blocks, and a merge skips
/// those that both sides have.
class SourceVariances {
public:
  double get(NoiseSource source) const;
  void set(NoiseSource source, double variance);

  SourceVariances scaled(double factor) const;
  static SourceVariances maximum(const SourceVariances &lhs,
                                 const SourceVariances &rhs);
  /// The union, with `join` of the two variances wherever both have a source.
  static SourceVariances merge(const SourceVariances &lhs,
                               const SourceVariances &rhs,
                               llvm::function_ref<double(double, double)> join);

private:
  static constexpr unsigned blockSize = 32;
  struct Block : llvm::RefCountedBase<Block> {
    std::array<double, blockSize> variances{};
  };
  using BlockRef = llvm::IntrusiveRefCntPtr<const Block>;
  struct Entry {
    uint32_t index;
    BlockRef block;
  };

  template <typename JoinBlocks>
  static SourceVariances mergeBlocks(const SourceVariances &lhs,
                                     const SourceVariances &rhs,
                                     JoinBlocks joinBlocks);

  std::vector<Entry> entries; ///< By ascending index.
};

} // namespace scytale::noise

#endif // SCYTALE_NOISE_SOURCEVARIANCES_H
