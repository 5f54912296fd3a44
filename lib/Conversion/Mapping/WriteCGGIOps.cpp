//===- WriteCGGIOps.cpp - A lowered circuit as cggi ops -------------------===//

#include "Steps.h"

#include "scytale/Analysis/NoiseClasses.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::mapping;

static SmallVector<int8_t> asSigned(ArrayRef<uint8_t> bytes) {
  return SmallVector<int8_t>(bytes);
}

namespace {
class CGGIWriter {
public:
  CGGIWriter(const Circuit &lowered, const SourceTable &sources,
             secret::GenericOp circuit)
      : lowered(lowered), sources(sources), circuit(circuit), builder(circuit),
        loc(circuit.getLoc()), digits(lowered.digits.size()),
        selectors(lowered.numSelectors) {}

  void write() {
    for (const Circuit::Step &step : lowered.steps) {
      loc = sources.lookup(step.source);
      std::visit([&](const auto &action) { writeStep(action); }, step.action);
    }
    for (auto [output, result] :
         llvm::zip_equal(lowered.outputs, circuit->getResults())) {
      SmallVector<Value> own = gather(digits, output);
      // A public word stays one, which a wide sum then adds in the clear.
      if (auto split = own.front().getDefiningOp<cggi::SplitOp>();
          split && split.getWord().getDefiningOp<cggi::PublicWordOp>() &&
          llvm::equal(own, split.getDigits())) {
        result.replaceAllUsesWith(split.getWord());
        continue;
      }
      auto join =
          builder.create<cggi::JoinOp>(circuit.getLoc(), result.getType(), own);
      if (isPromisedQuiet(result))
        promiseQuiet(join->getResult(0));
      result.replaceAllUsesWith(join);
    }
    circuit.erase();
  }

private:
  void writeStep(const SplitStep &step) {
    Value word = circuit->getOperand(step.input);
    if (auto type = dyn_cast<IntegerType>(word.getType()))
      word = builder.create<cggi::PublicWordOp>(
          loc, builder.getType<cggi::WordType>(type.getWidth()), word);
    scatter(digits, step.digits,
            builder.create<cggi::SplitOp>(loc, typesOf(step.digits), word));
  }

  void writeStep(const PublicSelectorStep &step) {
    selectors[step.selector] = builder.create<cggi::PublicSelectorOp>(
        loc, builder.getType<cggi::SelectorType>(),
        circuit->getOperand(step.input), step.bit);
  }

  void writeStep(const BootstrapStep &step) {
    scatter(selectors, step.selectors,
            cggi::createBootstrap(builder, loc, digits[step.digit],
                                  llvm::to_vector_of<int32_t>(step.bits)));
  }

  void writeStep(const VerticalPackingStep &step) {
    digits[step.digit] = builder.create<cggi::VerticalPackingOp>(
        loc, typeOf(step.digit), gather(selectors, step.selectors),
        asSigned(step.table));
  }

  void writeStep(const LinearStep &step) {
    SmallVector<Value> operands;
    SmallVector<int32_t> weights;
    for (LinearStep::Term term : step.terms) {
      operands.push_back(digits[term.digit]);
      weights.push_back(term.weight);
    }
    digits[step.digit] = builder.create<cggi::LinearOp>(
        loc, typeOf(step.digit), operands, weights, step.constant);
  }

  void writeStep(const NetworkStep &step) {
    SmallVector<DigitId> results;
    for (NetworkStep::Extraction extraction : step.extractions)
      results.push_back(extraction.digit);
    auto network = builder.create<cggi::NetworkOp>(loc, typesOf(results));
    scatter(digits, results, network);

    OpBuilder::InsertionGuard guard(builder);
    builder.createBlock(&network.getRegion());
    nodes.clear();
    for (const NetworkStep::Node &node : step.nodes)
      nodes.push_back(
          std::visit([&](const auto &kind) { return writeNode(kind); }, node));
    SmallVector<Value> accumulators;
    SmallVector<int32_t> coefficients;
    for (NetworkStep::Extraction extraction : step.extractions) {
      accumulators.push_back(nodes[extraction.accumulator]);
      coefficients.push_back(static_cast<int32_t>(extraction.coefficient));
    }
    builder.create<cggi::ExtractOp>(loc, accumulators, coefficients);
  }

  Value writeNode(const PolynomialNode &node) {
    return createNode<cggi::PolynomialOp>(asSigned(node.coefficients),
                                          node.scale);
  }

  Value writeNode(const EmbedNode &node) {
    return createNode<cggi::EmbedOp>(digits[node.digit]);
  }

  Value writeNode(const CmuxNode &node) {
    return createNode<cggi::CmuxOp>(selectors[node.selector],
                                    nodes[node.ifFalse], nodes[node.ifTrue]);
  }

  Value writeNode(const RotateNode &node) {
    return createRotation<cggi::RotateOp>(node.amount, nodes[node.accumulator]);
  }

  Value writeNode(const RotateIfNode &node) {
    return createRotation<cggi::RotateIfOp>(
        node.amount, selectors[node.selector], nodes[node.accumulator]);
  }

  Value writeNode(const CombineNode &node) {
    SmallVector<Value> operands;
    SmallVector<int32_t> weights;
    for (CombineNode::Term term : node.terms) {
      operands.push_back(nodes[term.accumulator]);
      weights.push_back(term.weight);
    }
    return createNode<cggi::CombineOp>(operands, weights);
  }

  template <typename Op, typename... Arguments>
  Value createNode(const Arguments &...arguments) {
    return builder.create<Op>(loc, builder.getType<cggi::AccumulatorType>(),
                              arguments...);
  }

  template <typename Op, typename... Operands>
  Value createRotation(Amount amount, Operands... operands) {
    if (amount.input)
      return createNode<Op>(operands..., circuit->getOperand(*amount.input),
                            IntegerAttr());
    return createNode<Op>(operands..., Value(),
                          builder.getSI32IntegerAttr(amount.constant));
  }

  Type typeOf(DigitId digit) {
    DigitFormat format = lowered.digits[digit];
    return builder.getType<cggi::DigitType>(format.width, format.scale,
                                            format.folded);
  }

  SmallVector<Type> typesOf(ArrayRef<DigitId> ids) {
    return llvm::map_to_vector(ids, [&](DigitId id) { return typeOf(id); });
  }

  static SmallVector<Value> gather(ArrayRef<Value> values,
                                   ArrayRef<uint32_t> ids) {
    return llvm::map_to_vector(ids, [&](uint32_t id) { return values[id]; });
  }

  static void scatter(MutableArrayRef<Value> values, ArrayRef<uint32_t> ids,
                      Operation *op) {
    for (auto [id, result] : llvm::zip_equal(ids, op->getResults()))
      values[id] = result;
  }

  const Circuit &lowered;
  const SourceTable &sources;
  secret::GenericOp circuit;
  OpBuilder builder;
  Location loc;
  std::vector<Value> digits, selectors;
  std::vector<Value> nodes; ///< Of the network being written.
};
} // namespace

void scytale::writeCGGIOps(const Circuit &lowered, const SourceTable &sources,
                           secret::GenericOp circuit) {
  CGGIWriter(lowered, sources, circuit).write();
}
