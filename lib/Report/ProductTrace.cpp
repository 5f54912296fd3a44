//===- ProductTrace.cpp - The products that public values save ------------===//
//
// The executor skips a rotation by the public amount 0, and whatever only the
// side that a public selector does not choose needs.
//
//===----------------------------------------------------------------------===//

#include "Traces.h"

#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Interpreter/Interpreter.h"

using namespace mlir;
using namespace scytale::bytecode;

namespace scytale {
namespace {

struct Node {
  enum Kind : uint8_t { Free, Product, PublicChoice, ProductByAmount };
  Kind kind = Free;
  /// The bit that chooses, or the width of the amount.
  uint32_t bit = 0;
  Register operand = 0; ///< That public integer.
  SmallVector<uint32_t, 2> sources;
};

/// Gives a node its kind, and returns the public integer that steers it.
Value classify(Operation &op, Node &node) {
  node.kind = isProduct(op) ? Node::Product : Node::Free;
  if (auto cmux = dyn_cast<cggi::CmuxOp>(op); cmux && node.kind == Node::Free) {
    auto selector = cmux.getSelector().getDefiningOp<cggi::PublicSelectorOp>();
    node = {Node::PublicChoice, selector.getBit()};
    return selector.getValue();
  }
  auto rotate = dyn_cast<cggi::RotateIfOp>(op);
  if (!rotate || node.kind == Node::Free || !rotate.getPublicAmount())
    return nullptr;
  node = {Node::ProductByAmount, rotate.getPublicAmount().getType().getWidth()};
  return rotate.getPublicAmount();
}

class Tracer : Interpreter {
public:
  explicit Tracer(unsigned polynomialSize) : period(2 * polynomialSize) {}

  ProductTrace trace(func::FuncOp entry) {
    load(entry);
    ProductTrace trace{.isComplete = call()};
    for (auto [network, skipped] : llvm::zip_equal(networks, counts))
      trace.skipped[network] = skipped;
    return trace;
  }

private:
  void addEvents(Operation *op, bytecode::Builder &builder) override {
    auto network = dyn_cast<cggi::NetworkOp>(op);
    if (!network || llvm::none_of(*network.getBody(), isProduct))
      return;
    std::vector<Node> nodes;
    DenseMap<Value, uint32_t> positions;
    SetVector<Register> operands;
    for (Operation &each : *network.getBody()) {
      Node &node = nodes.emplace_back();
      if (Value value = classify(each, node)) {
        // A wider integer's cell does not hold its bits.
        node.operand = widthOf(value) <= 64 ? builder.watch(value) : 0;
        operands.insert(node.operand);
      }
      for (Value operand : each.getOperands())
        if (isa<cggi::AccumulatorType>(operand.getType()))
          node.sources.push_back(positions.at(operand));
      for (Value result : each.getResults())
        positions[result] = nodes.size() - 1;
    }
    if (operands.empty())
      return;
    builder.notify([this, index = counts.size(), nodes = std::move(nodes),
                    operands = operands.takeVector()] {
      if (llvm::all_of(operands,
                       [&](Register at) { return isKnown(cells[at]); }))
        counts[index] += countSkipped(nodes);
      else
        isComplete = false;
    });
    networks.push_back(op);
    counts.push_back(0);
  }

  /// The last node is the `cggi.extract`.
  uint64_t countSkipped(ArrayRef<Node> nodes) {
    constexpr uint64_t stepsPerNode = 2;
    steps += stepsPerNode * nodes.size();
    isNeeded.assign(nodes.size(), false);
    isNeeded.back() = true;
    uint64_t skipped = 0;
    for (size_t position = nodes.size(); position-- > 0;) {
      const Node &node = nodes[position];
      if (!isNeeded[position]) {
        skipped += static_cast<uint64_t>(node.kind == Node::Product ||
                                         node.kind == Node::ProductByAmount);
        continue;
      }
      ArrayRef<uint32_t> sources = node.sources;
      if (node.kind == Node::PublicChoice)
        sources = sources.slice(cells[node.operand] >> node.bit & 1, 1);
      else if (node.kind == Node::ProductByAmount &&
               llvm::SignExtend64(cells[node.operand], node.bit) % period == 0)
        ++skipped;
      for (uint32_t source : sources)
        isNeeded[source] = true;
    }
    return skipped;
  }

  int64_t period;
  std::vector<Operation *> networks;
  SmallVector<bool, 0> isNeeded;
};

} // namespace

bool isProduct(Operation &node) {
  return isa<cggi::CmuxOp, cggi::RotateIfOp>(node) &&
         !node.getOperand(0).getDefiningOp<cggi::PublicSelectorOp>();
}

ProductTrace traceProducts(func::FuncOp entry, unsigned polynomialSize) {
  return Tracer(polynomialSize).trace(entry);
}

} // namespace scytale
