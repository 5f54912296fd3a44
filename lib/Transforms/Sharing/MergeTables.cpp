//===- MergeTables.cpp - Merge tables with the same inputs ----------------===//
//
// Shokri and Tsoutsos, "Scytale: A Compiler Framework for Accelerating TFHE
// with Circuit Bootstrapping", Algorithm 2.
//
//===----------------------------------------------------------------------===//

#include "scytale/Dialect/Lut/LutOps.h"
#include "scytale/Transforms/Sharing/Passes.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/SetVector.h"

#include <map>
#include <set>

namespace scytale {
#define GEN_PASS_DEF_LUTMERGETABLES
#include "scytale/Transforms/Sharing/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

static SmallVector<APInt> getColumns(Operation *table) {
  if (auto single = dyn_cast<lut::TableOp>(table))
    return {single.getColumn()};
  return llvm::to_vector(cast<lut::MultiTableOp>(table)
                             .getColumns()
                             .getAsValueRange<IntegerAttr>());
}

/// The same function as `column` of `oldInputs`, as a column of `newInputs`.
static APInt reorder(const APInt &column, ValueRange oldInputs,
                     ArrayRef<Value> newInputs) {
  if (llvm::equal(oldInputs, newInputs))
    return column;
  // oldRows[r] is the row of `column` that the new row r means.
  std::vector<unsigned> oldRows = {0};
  for (Value input : newInputs) {
    unsigned weight = 0;
    for (auto [position, oldInput] : llvm::enumerate(oldInputs))
      if (oldInput == input)
        weight |= 1U << position;
    for (size_t row = 0, end = oldRows.size(); row < end; ++row)
      oldRows.push_back(oldRows[row] | weight);
  }
  APInt result(oldRows.size(), 0);
  for (auto [row, oldRow] : llvm::enumerate(oldRows))
    result.setBitVal(row, column[oldRow]);
  return result;
}

static void merge(ArrayRef<Operation *> tables) {
  Operation *first = tables.front();
  SetVector<Value> inputs(first->operand_begin(), first->operand_end());
  OpBuilder builder(first);
  Type columnType = builder.getIntegerType(1U << inputs.size());
  SmallVector<Attribute> columns;
  for (Operation *table : tables)
    for (const APInt &column : getColumns(table))
      columns.push_back(builder.getIntegerAttr(
          columnType,
          reorder(column, table->getOperands(), inputs.getArrayRef())));

  SmallVector<Type> types(columns.size(), builder.getI1Type());
  ValueRange outputs = builder
                           .create<lut::MultiTableOp>(
                               first->getLoc(), types, inputs.getArrayRef(),
                               builder.getArrayAttr(columns))
                           .getOutputs();
  for (Operation *table : tables) {
    table->replaceAllUsesWith(outputs.take_front(table->getNumResults()));
    outputs = outputs.drop_front(table->getNumResults());
    table->erase();
  }
}

/// The block's tables by their set of inputs, all in program order.
static std::vector<SmallVector<Operation *>> groupTables(Block &block) {
  std::vector<SmallVector<Operation *>> groups;
  std::map<std::set<const void *>, size_t> groupOfInputs;
  for (Operation &op : block) {
    if (!isa<lut::TableOp, lut::MultiTableOp>(op))
      continue;
    std::set<const void *> inputs;
    for (Value input : op.getOperands())
      inputs.insert(input.getAsOpaquePointer());
    auto [entry, isNew] = groupOfInputs.try_emplace(inputs, groups.size());
    if (isNew)
      groups.emplace_back();
    groups[entry->second].push_back(&op);
  }
  return groups;
}

namespace {
struct MergeTablesPass : scytale::impl::LutMergeTablesBase<MergeTablesPass> {
  void runOnOperation() override {
    getOperation()->walk([&](Block *block) {
      for (ArrayRef<Operation *> tables : groupTables(*block)) {
        numMerged += tables.size() - 1;
        if (tables.size() > 1)
          merge(tables);
      }
    });
  }
};
} // namespace
