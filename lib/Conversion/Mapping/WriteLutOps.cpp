//===- WriteLutOps.cpp - A mapped network as lut ops ----------------------===//

#include "Steps.h"

#include "scytale/Conversion/Circuits.h"
#include "scytale/Dialect/Lut/LutOps.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::mapping;

static SmallVector<int32_t> flatten(const Diagram &diagram) {
  SmallVector<int32_t> numbers;
  for (const Diagram::Decision &decision : diagram.decisions)
    for (uint32_t number :
         {decision.input, decision.ifFalse.code(), decision.ifTrue.code()})
      numbers.push_back(static_cast<int32_t>(number));
  return numbers;
}

namespace {
class LutWriter {
public:
  LutWriter(const LutNetwork &network, const SourceTable &sources, Block &body)
      : network(network), sources(sources), body(body),
        builder(body.getTerminator()), loc(body.getParentOp()->getLoc()),
        plain(network.numWires), inverted(network.numWires) {}

  void write() {
    plain[0] =
        builder.create<arith::ConstantOp>(loc, builder.getBoolAttr(false));
    inverted[0] =
        builder.create<arith::ConstantOp>(loc, builder.getBoolAttr(true));
    for (auto [input, argument] :
         llvm::zip_equal(network.inputs, body.getArguments()))
      bind(input.firstWire, builder.create<netlist::UnpackOp>(loc, argument));

    for (const LutNetwork::Cell &cell : network.cells) {
      loc = sources.lookup(cell.source);
      SmallVector<Type> types(cell.width, builder.getI1Type());
      bind(cell.firstWire,
           std::visit([&](const auto &form) { return writeForm(form, types); },
                      cell.function));
    }

    SmallVector<Value> outputs;
    for (const Word &output : network.outputs)
      outputs.push_back(builder.create<netlist::PackOp>(loc, valuesOf(output)));
    body.getTerminator()->setOperands(outputs);
  }

private:
  Operation *writeForm(const TableForm &form, TypeRange types) {
    ArrayAttr columns = getColumnsAttr(form.columns);
    if (columns.size() == 1)
      return builder.create<lut::TableOp>(loc, types, valuesOf(form.inputs),
                                          cast<IntegerAttr>(columns[0]));
    return builder.create<lut::MultiTableOp>(loc, types, valuesOf(form.inputs),
                                             columns);
  }

  Operation *writeForm(const DiagramForm &form, TypeRange types) {
    SmallVector<int32_t> roots;
    for (Edge root : form.roots)
      roots.push_back(static_cast<int32_t>(root.code()));
    return builder.create<lut::DiagramOp>(loc, types,
                                          valuesOf(form.diagram.inputs),
                                          flatten(form.diagram), roots);
  }

  Operation *writeForm(const WeightedSumForm &form, TypeRange types) {
    SmallVector<int32_t> terms;
    for (const WeightedSumForm::Term &term : form.terms)
      terms.append({term.weight, static_cast<int32_t>(term.lhs.code()),
                    static_cast<int32_t>(term.rhs.code())});
    SmallVector<Value> amounts;
    SmallVector<int32_t> amountEdges;
    for (auto [amount, edge] : form.publicTerms) {
      amounts.push_back(body.getArgument(amount));
      amountEdges.push_back(static_cast<int32_t>(edge.code()));
    }
    return builder.create<lut::WeightedSumOp>(
        loc, types, valuesOf(form.diagram.inputs), flatten(form.diagram), terms,
        amounts, amountEdges, form.offset, getColumnsAttr(form.columns));
  }

  Operation *writeForm(const SelectForm &form, TypeRange types) {
    SmallVector<Value> choices;
    for (const Word &choice : form.choices)
      llvm::append_range(choices, valuesOf(choice));
    return builder.create<lut::SelectOp>(loc, types, valuesOf(form.index),
                                         choices, form.copiesIndex);
  }

  Operation *writeForm(const ParityForm &form, TypeRange types) {
    return builder.create<lut::ParityOp>(loc, types.front(),
                                         valuesOf(form.inputs));
  }

  ArrayAttr getColumnsAttr(ArrayRef<APInt> columns) {
    SmallVector<Attribute> attributes;
    for (const APInt &column : columns)
      attributes.push_back(builder.getIntegerAttr(
          builder.getIntegerType(column.getBitWidth()), column));
    return builder.getArrayAttr(attributes);
  }

  void bind(WireId firstWire, Operation *driver) {
    llvm::copy(driver->getResults(), plain.begin() + firstWire);
  }

  SmallVector<Value> valuesOf(const Word &word) {
    return llvm::map_to_vector(word, [&](Signal signal) {
      WireId wire = signal.wire();
      if (signal.isInverted() && !inverted[wire])
        inverted[wire] =
            builder.create<arith::XOrIOp>(loc, plain[wire], inverted[0]);
      return signal.isInverted() ? inverted[wire] : plain[wire];
    });
  }

  const LutNetwork &network;
  const SourceTable &sources;
  Block &body;
  OpBuilder builder;
  Location loc;
  std::vector<Value> plain, inverted; ///< By wire.
};
} // namespace

void scytale::writeLutOps(const LutNetwork &network, const SourceTable &sources,
                          secret::GenericOp circuit) {
  Block &body = circuit->getRegion(0).front();
  LutWriter(network, sources, body).write();
  eraseUnusedOps(body);
}
