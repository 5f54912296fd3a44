//===- WordBuilder.cpp - Between words and SSA values ---------------------===//

#include "scytale/Intrinsics/Word.h"

#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::intrinsics;

static unsigned widthOf(Value value) {
  return value.getType().getIntOrFloatBitWidth();
}

static void noteSecrets(Operation *op, Secrets &secrets) {
  if (isa<secret::RevealOp>(op) ||
      (!isa<secret::ConcealOp>(op) &&
       llvm::any_of(op->getOperands(),
                    [&](Value operand) { return secrets.contains(operand); })))
    secrets.insert_range(op->getResults());
}

Secrets intrinsics::findSecrets(Operation *root) {
  Secrets secrets;
  root->walk([&](Operation *op) { noteSecrets(op, secrets); });
  return secrets;
}

Value WordBuilder::track(Operation *op) {
  // A new value may have the address of one that was erased.
  for (Value result : op->getResults())
    secrets.erase(result);
  noteSecrets(op, secrets);
  return op->getResult(0);
}

bool WordBuilder::isSecret(const Word &word) const {
  return llvm::any_of(word.wires, [&](Word::Wire wire) {
    return wire.word && secrets.contains(wire.word);
  });
}

Word WordBuilder::read(Value value) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return constant;
  if (auto extension = value.getDefiningOp<arith::ExtUIOp>())
    return read(extension.getIn()).resize(widthOf(value));
  SmallVector<Word::Wire, 0> wires;
  for (unsigned position : llvm::seq(widthOf(value)))
    wires.push_back({value, position});
  return {this, std::move(wires)};
}

Value WordBuilder::writeConstant(const APInt &value) {
  Value &known = constants[value];
  if (!known)
    known = create<arith::ConstantOp>(builder.getIntegerAttr(
        builder.getIntegerType(value.getBitWidth()), value));
  return known;
}

Value WordBuilder::writeRun(Word::Wire first, unsigned count) {
  Value &known = runs[{first.word, first.position, count}];
  if (known)
    return known;
  Value run = first.word;
  if (first.position != 0)
    run = create<core::ShRUIOp>(
        run, writeConstant(APInt(widthOf(run), first.position)));
  if (count != widthOf(run))
    run = create<arith::TruncIOp>(builder.getIntegerType(count), run);
  return known = run;
}

Value WordBuilder::writeBit(Word::Wire wire) {
  if (!wire.word)
    return writeConstant(APInt(1, wire.position));
  if (!secrets.contains(wire.word) || widthOf(wire.word) == 1)
    return writeRun(wire, 1);
  Operation *&bits = unpacked[wire.word];
  if (!bits)
    bits = create<netlist::UnpackOp>(wire.word).getDefiningOp();
  return bits->getResult(wire.position);
}

/// Only a circuit may pack bits, so a public word is an OR of its runs.
Value WordBuilder::writePublic(const Word &word) {
  ArrayRef<Word::Wire> wires = word.wires;
  Type type = builder.getIntegerType(word.width());
  unsigned end = word.getLargest().getActiveBits();
  if (end < word.width())
    return create<arith::ExtUIOp>(type, write(word.resize(end)));
  while (end > 1 && wires[end - 1].word && wires[end - 1] == wires[end - 2])
    --end;
  if (end < word.width())
    return create<arith::ExtSIOp>(type, write(word.resize(end)));

  Value whole = word.value.isZero() ? Value() : writeConstant(word.value);
  for (unsigned low = 0, count = 0; low < end; low += count) {
    auto [source, first] = wires[low];
    count = 1;
    if (!source)
      continue;
    while (low + count < end &&
           wires[low + count] == Word::Wire{source, first + count})
      ++count;
    Value run = writeRun(wires[low], count);
    if (count != end)
      run = create<arith::ExtUIOp>(type, run);
    if (low != 0)
      run = create<core::ShLIOp>(run, writeConstant(APInt(end, low)));
    whole = whole ? create<arith::OrIOp>(whole, run) : run;
  }
  return whole;
}

Value WordBuilder::write(const Word &word) {
  if (word.isConstant())
    return writeConstant(word.value);
  if (!isSecret(word))
    return writePublic(word);
  if (word.width() == 1)
    return writeBit(word.wires.front());
  Value source = word.wires.front().word;
  if (source && widthOf(source) == word.width() &&
      word.wires == read(source).wires)
    return source;
  return create<netlist::PackOp>(llvm::map_to_vector(
      word.wires, [&](Word::Wire wire) { return writeBit(wire); }));
}

void WordBuilder::replace(Operation *op, const Word &word) {
  Value result = write(word);
  if (secrets.erase(op->getResult(0)) && !isSecret(word)) {
    Value secret = *llvm::find_if(op->getOperands(), [&](Value operand) {
      return secrets.contains(operand);
    });
    result = create<arith::SelectOp>(writeBit({secret, 0}), result, result);
  }
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

/// There are more rows than half of what the index can reach.
Word WordBuilder::readTable(const Word &index, ArrayRef<APInt> rows) {
  if (isSecret(index)) {
    Type type = builder.getIntegerType(rows.front().getBitWidth());
    SmallVector<Value> operands{write(index)};
    for (const APInt &row : rows)
      operands.push_back(writeConstant(row));
    return read(create<netlist::SelectOp>(type, operands));
  }
  SmallVector<APInt> all(rows);
  all.resize(size_t{1} << index.width(), rows.back());
  auto type = RankedTensorType::get(
      all.size(), builder.getIntegerType(rows.front().getBitWidth()));
  Value table = create<arith::ConstantOp>(DenseElementsAttr::get(type, all));
  Value position = create<arith::IndexCastOp>(builder.getIndexType(),
                                              write(index.resize(64)));
  return read(create<tensor::ExtractOp>(table, position));
}
