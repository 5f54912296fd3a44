//===- BootstrapTrace.cpp - Follows which digits one call bootstraps ------===//

#include "scytale/Report/BootstrapTrace.h"

#include "RecentUses.h"

#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Interpreter/Interpreter.h"

using namespace mlir;
using namespace scytale::bytecode;

namespace scytale {
namespace {

// A word's cell has a serial number in its high half. Its low half has a flag
// for each fresh digit, of which the last stands for all further digits.
constexpr unsigned numFlags = 32;
constexpr Cell allFresh = llvm::maskTrailingOnes<Cell>(numFlags);

Cell flagOf(unsigned digit) { return Cell{1} << std::min(digit, numFlags - 1); }

struct Request {
  Operation *bootstrap, *split;
  uint32_t digit;
  uint8_t bitMask;
  bool keeps, mayBeFresh;
  /// Whether its selectors were ever found, or it found another's.
  bool isInvolved = false;
};

/// The fresh flags that a join takes from one word, each with its new flag.
using FlagMoves = SmallVector<std::pair<Cell, Cell>>;

class Tracer : Interpreter {
public:
  Tracer(const OpSet &splits, uint32_t capacity, const OpSet &maybeFresh)
      : splits(splits), maybeFresh(maybeFresh), kept(capacity) {
    trace.hitsByCapacity.resize(capacity + 1);
  }

  BootstrapTrace traceCall(func::FuncOp entry) {
    load(entry);
    trace.isComplete = call();
    for (auto [index, request] : llvm::enumerate(requests)) {
      trace.byBootstrap[request.bootstrap] = {counts[2 * index],
                                              counts[2 * index + 1]};
      if (request.isInvolved)
        trace.involved.insert(request.split);
    }
    return std::move(trace);
  }

private:
  struct Use {
    uint32_t request, circuit;
    uint8_t bitMask;
  };

  void addEvents(Operation *op, bytecode::Builder &builder) override {
    if (isa<cggi::CircuitBootstrapOp, cggi::BatchedCircuitBootstrapOp>(op))
      return addRequest(op, builder);
    if (!isa<cggi::JoinOp, cggi::PublicWordOp, bulk::PackedLookupOp,
             bulk::PackedStoreOp, bulk::WideWordOp>(op))
      return;
    if (isa<cggi::JoinOp>(op) && openCircuits.erase(op->getBlock()))
      builder.notify([this] { ++circuit; });
    Register flags = addFlags(op, builder);
    if (splits.empty())
      builder.define(op->getResult(0), flags);
    else
      builder.defineEach(
          op->getResult(0), [this](Cell given, Cell) { return newWord(given); },
          flags);
  }

  void addRequest(Operation *op, bytecode::Builder &builder) {
    auto digit = cast<OpResult>(op->getOperand(0));
    Operation *split = digit.getOwner();
    bool keeps = splits.contains(split);
    if (!keeps && !maybeFresh.contains(op))
      return;
    uint8_t bitMask = 0;
    for (int32_t bit : cggi::getBootstrappedBits(op))
      bitMask |= 1U << bit;
    auto request = [this, index = requests.size()](Cell word, Cell) {
      if (requests[index].keeps && findKept(index, word))
        ++counts[2 * index];
      else if (requests[index].mayBeFresh &&
               (word & flagOf(requests[index].digit)) != 0)
        ++counts[2 * index + 1];
      return word;
    };
    builder.report(request, builder.registerOf(split->getOperand(0)));
    requests.push_back({op, split, digit.getResultNumber(), bitMask, keeps,
                        maybeFresh.contains(op)});
    counts.resize(2 * requests.size());
    if (keeps)
      openCircuits.insert(op->getBlock());
  }

  /// A joined digit is fresh if it is a fresh digit of another word.
  Register addFlags(Operation *op, bytecode::Builder &builder) {
    if (maybeFresh.empty() || !isa<cggi::JoinOp>(op))
      return builder.constant(0);
    llvm::MapVector<Value, FlagMoves> movesByWord;
    Cell flags = allFresh;
    for (auto [position, digit] : llvm::enumerate(op->getOperands())) {
      if (auto split = digit.getDefiningOp<cggi::SplitOp>())
        movesByWord[split.getWord()].emplace_back(
            flagOf(cast<OpResult>(digit).getResultNumber()), flagOf(position));
      else
        flags &= ~flagOf(position);
    }
    Register word = builder.constant(flags);
    for (const auto &[source, moves] : movesByWord) {
      auto move = [moves](Cell joined, Cell read) {
        for (auto [from, to] : moves)
          if ((read & from) == 0)
            joined &= ~to;
        return joined;
      };
      word = builder.compute(move, word, builder.registerOf(source));
    }
    if (movesByWord.empty() || op->getNumOperands() <= numFlags)
      return word;
    auto guess = [this](Cell joined, Cell) {
      // Some of the digits that share the last flag may be fresh.
      isComplete &= (joined & flagOf(numFlags)) != 0;
      return joined;
    };
    return builder.compute(guess, word);
  }

  bool findKept(uint32_t index, Cell word) {
    ++trace.requests;
    Request &request = requests[index];
    uint64_t key = (word & ~allFresh) | request.digit;
    auto found = kept.find(key);
    if (found && found->use.circuit == circuit)
      return false;
    bool isHit = found && (request.bitMask & ~found->use.bitMask) == 0;
    kept.use(key,
             {index, circuit, isHit ? found->use.bitMask : request.bitMask});
    if (isHit) {
      ++trace.hitsByCapacity[found->distance];
      request.isInvolved = requests[found->use.request].isInvolved = true;
    }
    return isHit;
  }

  /// With nothing kept all words are alike, so that rounds can repeat.
  Cell newWord(Cell flags) {
    return splits.empty() ? flags : ++numWords << numFlags | flags;
  }

  Cell argumentWord(unsigned, uint64_t) override { return newWord(allFresh); }
  Cell unknownWord() override { return newWord(0); }
  void noteGap() override { kept.clear(); }
  bool onlyCounts() const override { return splits.empty(); }

  const OpSet &splits, &maybeFresh;
  std::vector<Request> requests;
  /// The blocks with a keeping bootstrap since their last join.
  DenseSet<Block *> openCircuits;

  RecentUses<Use> kept;
  uint32_t circuit = 0;
  uint64_t numWords = 0;
  BootstrapTrace trace;
};

} // namespace

BootstrapTrace traceBootstraps(func::FuncOp entry, const OpSet &splits,
                               uint32_t capacity, const OpSet &maybeFresh) {
  if (splits.empty() && maybeFresh.empty())
    return {};
  return Tracer(splits, capacity, maybeFresh).traceCall(entry);
}

} // namespace scytale
