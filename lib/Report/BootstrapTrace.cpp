//===- BootstrapTrace.cpp - Follows which digits one call bootstraps ------===//
//
// Runs the program's public control flow, and knows each encrypted word only by
// a number. Whatever a public argument steers is skipped, and leaves a gap in
// the trace.
//
//===----------------------------------------------------------------------===//

#include "scytale/Report/BootstrapTrace.h"

#include "Interpreter.h"

#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/ImmutableMap.h"

#include <list>

using namespace mlir;

namespace scytale {
namespace {

using WordId = uint64_t;
using Writes = llvm::ImmutableMap<uint64_t, WordId>;

/// A word or an array of words. Element `i` of an array is `word + i * stride`,
/// unless it has been written.
struct Words {
  WordId word = 0;
  uint64_t stride = 0;
  Writes writes{nullptr};
};

bool isBootstrap(Operation *op) {
  return isa<cggi::CircuitBootstrapOp, cggi::BatchedCircuitBootstrapOp>(op);
}

class Tracer : public Interpreter<Words> {
public:
  /// The factory must outlive the arrays that the interpreter holds.
  Tracer(func::FuncOp entry, const OpSet &splits, Writes::Factory &factory)
      : Interpreter(entry), splits(splits), factory(factory) {}

  BootstrapTrace run(func::FuncOp entry) {
    visit(entry.getBody(), distinctValues(entry.getArgumentTypes()));
    return std::move(trace);
  }

private:
  bool isRelevant(Operation *op) const override {
    if (isBootstrap(op))
      return splits.contains(op->getOperand(0).getDefiningOp());
    return !isa_and_nonnull<cggi::CGGIDialect>(op->getDialect()) ||
           isa<cggi::JoinOp, cggi::PublicWordOp>(op);
  }
  void visitSecretOp(Operation *op) override;

  Values visitCall(func::CallOp call) override {
    if (steps > stepBudget)
      return skip(call);
    std::optional<Values> results =
        visitCallee(call, lookUp(call.getOperands()));
    return results ? std::move(*results) : skip(call);
  }
  Values visitUnknownBranch(scf::IfOp branch, PublicValue::Kind) override {
    return skip(branch);
  }
  Values visitCountedLoop(scf::ForOp loop, uint64_t rounds) override {
    std::optional<Values> results = followRounds(loop, rounds, stepBudget);
    return results ? std::move(*results) : skip(loop);
  }
  Values visitUncountedLoop(scf::ForOp loop, PublicValue::Kind) override {
    return skip(loop);
  }
  Values visitWhileLoop(scf::WhileOp loop, LoopTest first) override {
    LoopTest last = followRounds(loop, std::move(first));
    return last.ends() ? std::move(last.values) : skip(loop);
  }

  Values skip(Operation *op);
  void visitBootstrap(Operation *op);
  std::optional<Words> moveWords(Operation *op);
  /// Words that differ from all others.
  Words distinctWords(Type type);
  Values distinctValues(TypeRange types);

  const OpSet &splits;
  Writes::Factory &factory;
  DenseMap<std::pair<WordId, unsigned>, uint32_t> digits;
  BootstrapTrace trace;
  WordId numWords = 0;
  uint32_t circuit = 0;
  bool isAfterGap = false;
};

Words Tracer::distinctWords(Type type) {
  auto array = dyn_cast<ShapedType>(type);
  uint64_t count = array ? array.getNumElements() : 1;
  return {std::exchange(numWords, numWords + count), 1};
}

Tracer::Values Tracer::distinctValues(TypeRange types) {
  Values values = unknownValues(types.size());
  for (auto [words, type] : llvm::zip_equal(values.secrets, types))
    words = distinctWords(type);
  return values;
}

Tracer::Values Tracer::skip(Operation *op) {
  if (llvm::any_of(op->getResultTypes(), isEncrypted)) {
    trace.isComplete = false;
    isAfterGap = true;
  }
  return distinctValues(op->getResultTypes());
}

void Tracer::visitSecretOp(Operation *op) {
  if (isBootstrap(op))
    return visitBootstrap(op);
  circuit += isa<cggi::JoinOp>(op);
  std::optional<Words> moved;
  if (!isa<cggi::JoinOp, cggi::PublicWordOp>(op)) {
    moved = moveWords(op);
    trace.isComplete = trace.isComplete && moved;
  }
  Value result = op->getResult(0);
  secrets[result] = moved ? std::move(*moved) : distinctWords(result.getType());
}

void Tracer::visitBootstrap(Operation *op) {
  auto digit = cast<OpResult>(op->getOperand(0));
  std::pair key(secrets.at(digit.getOwner()->getOperand(0)).word,
                digit.getResultNumber());
  uint32_t number = digits.try_emplace(key, digits.size()).first->second;
  trace.numDigits = digits.size();
  uint8_t bitMask = 0;
  for (int32_t bit : cggi::getBootstrappedBits(op))
    bitMask |= 1U << bit;
  trace.requests.push_back(
      {op, number, circuit, bitMask, std::exchange(isAfterGap, false)});
}

std::optional<Words> Tracer::moveWords(Operation *op) {
  auto operand = [&](unsigned number) -> const Words & {
    return secrets.at(op->getOperand(number));
  };
  if (isa<tensor::SplatOp>(op))
    return Words{operand(0).word, 0};
  if (isa<tensor::FromElementsOp>(op)) {
    Words array;
    for (unsigned position : llvm::seq(op->getNumOperands()))
      array.writes =
          factory.add(array.writes, position, operand(position).word);
    steps += op->getNumOperands();
    return array;
  }

  PublicValue control = publics.lookup(
      isa<arith::SelectOp>(op) ? op->getOperand(0) : op->getOperands().back());
  if (!control.isKnown())
    return std::nullopt;
  uint64_t position = control.bits.getLimitedValue();
  if (isa<arith::SelectOp>(op))
    return operand(position == 1 ? 1 : 2);
  if (isa<tensor::InsertOp>(op)) {
    Words array = operand(1);
    array.writes = factory.add(array.writes, position, operand(0).word);
    return array;
  }
  const Words &array = operand(0);
  const WordId *written = array.writes.lookup(position);
  return Words{written ? *written : array.word + position * array.stride};
}

} // namespace

BootstrapTrace traceBootstraps(func::FuncOp entry, const OpSet &splits) {
  if (splits.empty())
    return {};
  Writes::Factory factory(/*canonicalize=*/false);
  return Tracer(entry, splits, factory).run(entry);
}

Savings countSavings(const BootstrapTrace &trace, uint32_t capacity) {
  // The request that last used each kept digit, most recent last.
  using Kept = std::list<BootstrapTrace::Request>;
  Kept kept;
  std::vector<std::optional<Kept::iterator>> places(trace.numDigits);
  auto shrinkTo = [&](size_t size) {
    for (; kept.size() > size; kept.pop_front())
      places[kept.front().digit].reset();
  };

  Savings savings;
  for (BootstrapTrace::Request request : trace.requests) {
    if (request.followsGap)
      shrinkTo(0);
    std::optional<Kept::iterator> &place = places[request.digit];
    if (place) {
      const BootstrapTrace::Request &last = **place;
      if (last.circuit == request.circuit)
        continue;
      if ((request.bitMask & ~last.bitMask) == 0) {
        request.bitMask = last.bitMask;
        ++savings.total;
        ++savings.byBootstrap[request.bootstrap];
        savings.involved.insert(last.bootstrap);
        savings.involved.insert(request.bootstrap);
      }
      kept.erase(*place);
    }
    place = kept.insert(kept.end(), request);
    shrinkTo(capacity);
  }
  return savings;
}

} // namespace scytale
