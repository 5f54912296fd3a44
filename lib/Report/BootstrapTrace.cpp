//===- BootstrapTrace.cpp - Follows which digits one call bootstraps ------===//

#include "scytale/Report/BootstrapTrace.h"

#include "DryRun.h"
#include "RecentUses.h"

#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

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

class Tracer : public Observer {
public:
  Tracer(const OpSet &splits, uint32_t capacity, const OpSet &maybeFresh)
      : splits(splits), maybeFresh(maybeFresh), kept(capacity) {
    trace.hitsByCapacity.resize(capacity + 1);
  }

  BootstrapTrace run(func::FuncOp entry) {
    trace.isComplete = DryRun(entry, *this).call() && trace.isComplete;
    for (auto [index, request] : llvm::enumerate(requests)) {
      trace.byBootstrap[request.bootstrap] = {counts[2 * index],
                                              counts[2 * index + 1]};
      if (request.isInvolved)
        trace.involved.insert(request.split);
    }
    return std::move(trace);
  }

private:
  enum class Kind : uint8_t { Request, EndCircuit, NewWord, MoveFlags, Guess };
  struct Event {
    Kind kind;
    uint32_t index = 0; ///< Among the requests, or the moves.
  };
  struct Use {
    uint32_t request, circuit;
    uint8_t bitMask;
  };

  void translate(Operation *op, bytecode::Builder &builder) override {
    if (isa<cggi::CircuitBootstrapOp, cggi::BatchedCircuitBootstrapOp>(op))
      return translateBootstrap(op, builder);
    if (!isa<cggi::JoinOp, cggi::PublicWordOp, bulk::PackedLookupOp,
             bulk::PackedStoreOp, bulk::WideWordOp>(op))
      return;
    if (isa<cggi::JoinOp>(op) && openCircuits.erase(op->getBlock()))
      builder.report(addEvent(Kind::EndCircuit));
    Register flags = translateFlags(op, builder);
    if (splits.empty())
      builder.define(op->getResult(0), flags);
    else
      builder.defineEach(op->getResult(0), addEvent(Kind::NewWord), flags);
  }

  void translateBootstrap(Operation *op, bytecode::Builder &builder) {
    auto digit = cast<OpResult>(op->getOperand(0));
    Operation *split = digit.getOwner();
    bool keeps = splits.contains(split);
    if (!keeps && !maybeFresh.contains(op))
      return;
    uint8_t bitMask = 0;
    for (int32_t bit : cggi::getBootstrappedBits(op))
      bitMask |= 1U << bit;
    builder.report(addEvent(Kind::Request, requests.size()),
                   builder.registerOf(split->getOperand(0)));
    requests.push_back({op, split, digit.getResultNumber(), bitMask, keeps,
                        maybeFresh.contains(op)});
    counts.resize(2 * requests.size());
    if (keeps)
      openCircuits.insert(op->getBlock());
  }

  /// A joined digit is fresh if it is a fresh digit of another word.
  Register translateFlags(Operation *op, bytecode::Builder &builder) {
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
    for (auto &[source, moved] : movesByWord) {
      word = builder.compute(addEvent(Kind::MoveFlags, moves.size()), word,
                             builder.registerOf(source));
      moves.push_back(std::move(moved));
    }
    if (!movesByWord.empty() && op->getNumOperands() > numFlags)
      word = builder.compute(addEvent(Kind::Guess), word);
    return word;
  }

  uint32_t addEvent(Kind kind, uint32_t index = 0) {
    events.push_back({kind, index});
    return events.size() - 1;
  }

  Cell handle(uint32_t number, Cell word, Cell source) override {
    auto [kind, index] = events[number];
    switch (kind) {
    case Kind::Request:
      if (requests[index].keeps && findKept(index, word))
        ++counts[2 * index];
      else if (requests[index].mayBeFresh &&
               (word & flagOf(requests[index].digit)) != 0)
        ++counts[2 * index + 1];
      break;
    case Kind::EndCircuit:
      ++circuit;
      break;
    case Kind::NewWord:
      return newWord(word);
    case Kind::MoveFlags:
      for (auto [from, to] : moves[index])
        if ((source & from) == 0)
          word &= ~to;
      break;
    case Kind::Guess:
      // Some of the digits that share the last flag may be fresh.
      trace.isComplete &= (word & flagOf(numFlags)) != 0;
      break;
    }
    return word;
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

  Cell argument(unsigned, uint64_t) override { return newWord(allFresh); }
  Cell unknownWord() override { return newWord(0); }
  void noteGap() override { kept.clear(); }
  bool onlyCounts() const override { return splits.empty(); }

  const OpSet &splits, &maybeFresh;
  std::vector<Event> events;
  std::vector<Request> requests;
  std::vector<FlagMoves> moves;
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
  return Tracer(splits, capacity, maybeFresh).run(entry);
}

} // namespace scytale
