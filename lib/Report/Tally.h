//===- Tally.h - What a piece of a program runs -----------------*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_TALLY_H
#define SCYTALE_LIB_REPORT_TALLY_H

#include "scytale/Cost/CostModel.h"

#include "mlir/IR/Location.h"
#include "llvm/ADT/MapVector.h"

namespace scytale {

/// Where work is done, and what for.
struct Site {
  enum Purpose : uint8_t {
    Circuit,
    Crossing, ///< A bootstrap of a word that another circuit has made.
    Refresh,  ///< The executor runs it only where the noise asks for it.
  };

  mlir::Location location;
  /// The innermost loop, or null.
  mlir::Operation *loop = nullptr;
  Purpose purpose = Circuit;

  bool operator==(const Site &) const = default;

  struct KeyInfo {
    using Base = llvm::DenseMapInfo<mlir::Location>;
    static Site getEmptyKey() { return {Base::getEmptyKey()}; }
    static Site getTombstoneKey() { return {Base::getTombstoneKey()}; }
    static unsigned getHashValue(const Site &site) {
      return llvm::hash_combine(site.location, site.loop, site.purpose);
    }
    static bool isEqual(const Site &lhs, const Site &rhs) { return lhs == rhs; }
  };
};

/// One run of an op.
struct OpWork {
  Site site;
  Work work;
  /// The sum of its bootstraps' failure probabilities, and the greatest.
  double failure = 0, worstFailure = 0;
  /// How many of its rotations, if it has any, run one after the other.
  uint64_t serialRotations = 1;
  /// Whether it runs just this work, and not perhaps less.
  bool isExact = true;
};

/// One round of a loop whose rounds cannot be counted when compiling.
struct RunTimeRound {
  Work work;
  uint64_t depth = 0;
  double failure = 0;
  /// The rotations for `Site::Crossing`, and for `Site::Refresh`.
  uint64_t crossings = 0, refreshes = 0;
};

struct Tally {
  Work work;
  llvm::MapVector<Site, Work, llvm::DenseMap<Site, unsigned, Site::KeyInfo>>
      workBySite;
  /// How often the body of each counted loop runs.
  llvm::MapVector<mlir::Operation *, uint64_t> rounds;
  /// The sum of the bootstraps' failure probabilities.
  double failure = 0;
  /// These are in none of the above.
  llvm::MapVector<mlir::Operation *, RunTimeRound> runTimeLoops;
  /// The greatest failure probability of a bootstrap, in those loops too.
  double worstFailure = 0;
  /// Whether every run does just this work, whatever its public arguments.
  bool isExact = true;
  /// Whether a `Varying` value steers any of it.
  bool varies = false;

  uint64_t rotationsFor(Site::Purpose purpose) const;

  void record(const OpWork &op, uint64_t times = 1);
  /// Takes back work that was recorded, but not its chance of failure.
  void deduct(const OpWork &op, uint64_t times);
  void recordRounds(mlir::Operation *loop, uint64_t count);
  void recordRunTimeLoop(mlir::Operation *loop, const RunTimeRound &round);
  void add(const Tally &part, uint64_t times = 1);
  /// Adds each count at its worse, and the lines of the slower alternative.
  void addEither(const Tally &lhs, const Tally &rhs, const CostModel &costs);
  /// Adds what `part` says besides its counts.
  void addRemarks(const Tally &part);

private:
  void addPlaces(const Tally &part, uint64_t times);
};

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_TALLY_H
