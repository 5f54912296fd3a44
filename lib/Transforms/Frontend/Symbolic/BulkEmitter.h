//===- BulkEmitter.h - Writes lookups and wide sums as IR -------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_BULKEMITTER_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_BULKEMITTER_H

#include "lib/Transforms/Frontend/Symbolic/SumUses.h"

#include "mlir/IR/Builders.h"

namespace scytale::frontend {

class BulkEmitter {
public:
  /// What the emitter of the function around it gives.
  class Values {
  public:
    virtual ~Values() = default;
    /// A public scalar, or an array as it is stored.
    virtual mlir::Value getValue(const Term *term) = 0;
    /// The `field` of a scalar or of an array's elements, as secrets.
    virtual mlir::Value getWords(const Term *term, BitField field) = 0;
  };

  BulkEmitter(const Graph &graph, const Liveness &liveness,
              const Storage &storage, const SumUses &uses, Values &values,
              mlir::OpBuilder &builder)
      : graph(graph), liveness(liveness), storage(storage), uses(uses),
        values(values), builder(builder) {}

  /// One op serves all the lookups of a scope that differ only in their rows.
  /// Returns its result.
  mlir::Value emitLookup(const Term *lookup);
  /// Where in that result a position in one lookup's row is, as an index.
  mlir::Value locate(const Term *lookup, const Term *position);

  mlir::Value emitStore(const Term *store);

  mlir::Value emitSum(const Term *sum);
  /// The low bits or the extension of a sum that has been emitted.
  mlir::Value emitWord(mlir::Value sum, unsigned width);

private:
  struct Row {
    mlir::Value words;
    /// The place in `words` of each element.
    std::vector<int64_t> places;
  };

  mlir::Value constant(mlir::Location loc, int64_t value);
  mlir::Value add(mlir::Location loc, const Term *position, int64_t offset);
  mlir::Value emitTable(const Term *table);
  mlir::Value emitIndex(const Term *index);
  mlir::Attribute describeRows(const Term *access, ArrayRef<int64_t> offsets);
  SmallVector<mlir::Value> emitIndices(const Term *access);
  /// The addends that a part reads, and its base among them.
  std::pair<mlir::Value, mlir::Value> emitAddends(const Term *sum,
                                                  size_t number);

  const Graph &graph;
  const Liveness &liveness;
  const Storage &storage;
  const SumUses &uses;
  Values &values;
  mlir::OpBuilder &builder;
  llvm::DenseMap<const Term *, Row> rows;
  llvm::DenseMap<const Term *, mlir::Value> packedTables, sharedAddends;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_BULKEMITTER_H
