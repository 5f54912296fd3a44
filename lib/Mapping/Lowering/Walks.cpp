//===- Walks.cpp - A weighted sum as rotations ----------------------------===//
//
// Neighbouring terms with the same `rhs` are a row of a long multiplication. A
// copy of the accumulator is rotated under each `lhs`, and `rhs` then chooses
// between the copy and the original.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Lowering/Selectors.h"

namespace scytale::mapping {
namespace {

class WalkBuilder {
public:
  WalkBuilder(const Diagram &diagram, const Selectors &selectors,
              llvm::function_ref<void(WireId)> prepare)
      : diagram(diagram), selectors(selectors), prepare(prepare) {}

  std::vector<NetworkStep::Node> run(const WeightedSumForm &sum) {
    llvm::ArrayRef<WeightedSumForm::Term> terms = sum.terms;
    AccumulatorId current = add(PolynomialNode{});
    while (!terms.empty()) {
      Edge rhs = terms.front().rhs;
      AccumulatorId copy = current;
      for (; !terms.empty() && terms.front().rhs == rhs; terms.consume_front())
        copy = rotateUnder(terms.front().lhs, copy, {terms.front().weight});
      current = choose(rhs, current, copy);
    }
    for (auto [amount, edge] : sum.publicTerms)
      current = rotateUnder(edge, current, {.input = amount});
    if (current + 1 != nodes.size())
      add(RotateNode{current, {}});
    return std::move(nodes);
  }

private:
  AccumulatorId add(NetworkStep::Node node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }

  Signal prepared(Signal signal) {
    if (!signal.isConstant())
      prepare(signal.wire());
    return signal;
  }

  AccumulatorId choose(Edge root, AccumulatorId ifFalse, AccumulatorId ifTrue) {
    auto cmux = [&](SelectorId selector, AccumulatorId low,
                    AccumulatorId high) {
      return add(CmuxNode{selector, low, high});
    };
    return followDiagram(
        diagram, root, ifFalse, ifTrue,
        [&](const auto &node, AccumulatorId low, AccumulatorId high) {
          return selectors.choose(prepared(diagram.inputs[node.input]), low,
                                  high, cmux);
        });
  }

  /// The selector that equals the edge, if there is one.
  std::optional<SelectorId> selectorFor(Edge edge) {
    if (edge.isConstant())
      return std::nullopt;
    Signal signal = prepared(diagram.inputs[diagram[edge].input]);
    Edge isSet = Edge::constant(signal.isInverted() == edge.isInverted());
    if (diagram[edge].ifTrue != isSet || diagram[edge].ifFalse != !isSet)
      return std::nullopt;
    return selectors[signal.wire()];
  }

  AccumulatorId rotateUnder(Edge condition, AccumulatorId accumulator,
                            Amount amount) {
    if (std::optional<SelectorId> selector = selectorFor(condition))
      return add(RotateIfNode{*selector, accumulator, amount});
    return choose(condition, accumulator, add(RotateNode{accumulator, amount}));
  }

  const Diagram &diagram;
  const Selectors &selectors;
  llvm::function_ref<void(WireId)> prepare;
  std::vector<NetworkStep::Node> nodes;
};

} // namespace

ValueGraph::Walk walkTerms(const WeightedSumForm &sum,
                           const Selectors &selectors,
                           llvm::function_ref<void(WireId)> prepare) {
  return {WalkBuilder(sum.diagram, selectors, prepare).run(sum), sum.offset};
}

} // namespace scytale::mapping
