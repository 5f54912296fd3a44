//===- BulkWork.cpp - What lookups and wide sums take ---------------------===//

#include "WorkTable.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Cost/PackedLookups.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace scytale {

static SmallVector<LookupAxis> listAxes(bulk::RowsAttr rows) {
  SmallVector<LookupAxis> axes;
  ArrayRef<int64_t> row = rows.getOffsets();
  for (auto [bits, extent, stride] : llvm::zip_equal(
           rows.getBits().asArrayRef(), rows.getExtents().asArrayRef(),
           rows.getStrides().asArrayRef()))
    axes.push_back({static_cast<unsigned>(bits), static_cast<uint64_t>(extent),
                    static_cast<uint64_t>(
                        stride > row.back() - row.front() ? stride : 0)});
  return axes;
}

template <typename Op>
static void countAccess(OpWork &counts, Op op, const JoinNoise &noise,
                        const noise::Parameters &parameters, bool isFresh) {
  SmallVector<LookupAxis> axes = listAxes(op.getRows());
  uint64_t length = op.getRow().getType().getNumElements();
  unsigned width = bulk::getWordWidth(op.getType().getElementType());
  Value table = op.getTable();
  if (!isEncrypted(table.getType())) {
    counts.work = countPackedLookup(parameters, axes, length, width);
    return;
  }
  // How a secret table's digits lie under their masks shows only at run time.
  counts.isExact = false;
  counts.serialRotations = 0;
  bool isPacked = isFresh || isa_and_present<bulk::PackOp, bulk::PackedStoreOp>(
                                 table.getDefiningOp());
  if constexpr (std::is_same_v<Op, bulk::PackedLookupOp>) {
    counts.work.externalProducts =
        boundWordLookup(parameters, axes, length, width, isPacked);
  } else {
    counts.work = boundWordStore(parameters, axes, length, width,
                                 op.getType().getNumElements(), isPacked);
  }
  counts.work += refreshWork(noise.movedDigits, noise.movedBits);
  counts.failure = noise.refreshFailure;
  counts.worstFailure = noise.worstRefreshFailure;
}

/// The low bits of a word that its readers need, if they are all circuits.
static std::optional<unsigned> countReadBits(Value word) {
  unsigned most = 0;
  for (Operation *user : word.getUsers()) {
    if (!isa<cggi::SplitOp>(user))
      return std::nullopt;
    unsigned bits = 0;
    for (Value digit : user->getResults()) {
      bits += cast<cggi::DigitType>(digit.getType()).getWidth();
      if (!digit.use_empty())
        most = std::max(most, bits);
    }
  }
  return most;
}

static void addFailures(OpWork &counts, double log2Failure) {
  counts.worstFailure = std::exp2(log2Failure);
  counts.failure =
      counts.worstFailure * static_cast<double>(counts.work.blindRotations);
}

OpWork countBulkOp(Operation *op, const ProgramNoise &program,
                   const noise::Parameters &parameters, const OpSet &fresh) {
  OpWork counts{{op->getLoc()}};
  TypeSwitch<Operation *>(op)
      .Case([&](bulk::PackOp pack) {
        counts.work = countPacking(parameters, pack.getType().getLength(),
                                   pack.getType().getWidth());
      })
      .Case([&](bulk::PackedLookupOp lookup) {
        countAccess(counts, lookup, program.joins.lookup(op), parameters,
                    fresh.contains(op));
      })
      .Case([&](bulk::PackedStoreOp store) {
        countAccess(counts, store, program.joins.lookup(op), parameters,
                    fresh.contains(op));
        // Whether its row is refreshed first depends on the row's own bound.
        RankedTensorType row = store.getRow().getType();
        uint64_t bits = bulk::getWordWidth(row.getElementType());
        counts.work +=
            refreshWork(llvm::divideCeil(bits, parameters.digitWidth), bits) *
            row.getNumElements();
        addFailures(counts, std::max(program.operandFailures.lookup(op),
                                     noise::log2Bounded(counts.worstFailure)));
      })
      .Case([&](bulk::AddendsOp addends) {
        if (fresh.contains(op))
          return;
        counts.work.blindRotations =
            addends.getUsed() * llvm::divideCeil(addends.getType().getWidth(),
                                                 parameters.digitWidth);
        counts.isExact = false;
        addFailures(counts, program.operandFailures.lookup(op));
      })
      .Case([&](bulk::WideSumOp sum) {
        const SumPlans &plans = program.sums.find(op)->second;
        bool isFresh = llvm::all_of(sum.getAddends(), [&](Value addends) {
          return fresh.contains(addends.getDefiningOp());
        });
        counts.work =
            (isFresh && plans.fresh ? *plans.fresh : plans.digits).work;
      })
      .Case([&](bulk::WideWordOp word) {
        if (word.getReturned())
          return;
        const SumPlans &plans =
            program.sums.find(word.getSum().getDefiningOp())->second;
        std::optional<unsigned> bits = countReadBits(word);
        counts.work = plans.digits.workToRead(
            bits.value_or(bulk::getWordWidth(word.getType())));
        counts.isExact = bits.has_value();
        counts.serialRotations = counts.work.blindRotations;
        addFailures(counts, plans.log2Failure());
      });
  return counts;
}

} // namespace scytale
