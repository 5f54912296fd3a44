//===- TabulateIntrinsics.cpp - Real arithmetic on few bits as tables -----===//

#include "lib/Transforms/Frontend/DiagnosticCodes.h"
#include "lib/Transforms/Frontend/Reals/Cones.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Intrinsics/Intrinsics.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

#include <deque>
#include <map>

namespace scytale {
#define GEN_PASS_DEF_TABULATEINTRINSICS
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;
using namespace scytale::intrinsics;

/// A table with so few index bits compiles faster than any circuit on floats.
constexpr unsigned kSmallTableBits = 8;
/// One with more than this is compiled once, as a function, if it is read
/// often.
constexpr unsigned kSharedTableBits = 11;
/// The rows of all larger tables that could also have been circuits. Each 2^16
/// take about a second to compile.
constexpr uint64_t kOptionalRows = uint64_t{1} << 19;
/// The same for the steps that one such table takes to fill.
constexpr uint64_t kOptionalSteps = uint64_t{1} << 24;
/// The rows of all tables, past which compiling would take all memory.
constexpr uint64_t kMostRows = uint64_t{1} << 23;
/// A value with more readers is computed once, and not in a table for each.
constexpr unsigned kMostReaders = 8;

namespace {

struct Table {
  SmallVector<APInt, 0> rows;
  /// The bits that each operand of a read gives to the index.
  SmallVector<unsigned> widths;
  /// Each stands in for a read until all the tables are known.
  SmallVector<Operation *> reads;
};

class Tabulator {
public:
  explicit Tabulator(ModuleOp module)
      : module(module), cones(module), secrets(findSecrets(module)) {}

  /// Returns the number of tables.
  FailureOr<unsigned> run();

private:
  LogicalResult visit(Operation *op);
  bool isWorthwhile(const Cone &cone, bool isNew) const;
  Word read(WordBuilder &builder, const Table &table, ValueRange leaves) const;
  func::FuncOp makeFunction(const Table &table);
  void emit(const Table &table);

  ModuleOp module;
  ConeFinder cones;
  Secrets secrets;
  std::deque<Table> tables;
  std::map<std::vector<uintptr_t>, Table *> tablesByKey;
  uint64_t numRows = 0;
};

struct TabulateIntrinsicsPass
    : scytale::impl::TabulateIntrinsicsBase<TabulateIntrinsicsPass> {
  void runOnOperation() override {
    auto stop = [](core::IntrinsicOp) { return WalkResult::interrupt(); };
    if (!getOperation().walk(stop).wasInterrupted())
      return markAllAnalysesPreserved();
    FailureOr<unsigned> count = Tabulator(getOperation()).run();
    if (failed(count))
      return signalPassFailure();
    numTables += *count;
  }
};

} // namespace

static bool needsTable(Operation *op) {
  auto intrinsic = dyn_cast<core::IntrinsicOp>(op);
  return intrinsic && needsTable(getFunction(intrinsic));
}

/// For a cone whose root could also be a circuit, or integer ops on tables.
bool Tabulator::isWorthwhile(const Cone &cone, bool isNew) const {
  Value root = cone.steps.back();
  if (!secrets.contains(root))
    return false;
  unsigned bits = cone.countBits();
  if (bits <= kSmallTableBits)
    return true;
  // The mapper adds up the results of small tables for less.
  Operation *op = root.getDefiningOp();
  auto isConstant = [](Value value) {
    return value.getDefiningOp<arith::ConstantOp>() != nullptr;
  };
  if (isa<arith::AddIOp, arith::SubIOp>(op) &&
      llvm::none_of(op->getOperands(), isConstant))
    return false;

  DenseSet<Operation *> inside;
  for (Value step : cone.steps)
    if (!isConstant(step))
      inside.insert(step.getDefiningOp());
  auto isPopular = [&](Operation *step) {
    return step != op && llvm::count_if(step->getUsers(), [&](Operation *user) {
                           return !inside.contains(user);
                         }) > kMostReaders;
  };
  uint64_t rows = uint64_t{1} << bits;
  return !isNew || (numRows + rows <= kOptionalRows &&
                    rows * inside.size() <= kOptionalSteps &&
                    llvm::none_of(inside, isPopular));
}

LogicalResult Tabulator::visit(Operation *op) {
  if (op->use_empty()) {
    op->erase();
    return success();
  }
  std::optional<Cone> cone =
      op->getNumResults() == 1 ? cones.find(op->getResult(0)) : std::nullopt;
  if (!cone && needsTable(op))
    return emitError(op->getLoc())
           << stringifyIntrinsic(cast<core::IntrinsicOp>(op).getFunction())
           << " is exact only as a table, but here it depends on more than "
           << kTableBits << " bits that are unknown when compiling "
           << codes::kInexactFunction;
  if (!cone)
    return success();

  std::vector<uintptr_t> key = cone->getKey();
  for (const Cone::Leaf &leaf : cone->leaves)
    key.push_back(secrets.contains(leaf.value));
  if (!needsTable(op) && !isWorthwhile(*cone, !tablesByKey.contains(key)))
    return success();
  Table *&table = tablesByKey[key];
  if (!table) {
    if (cone->countBits() > kSmallTableBits)
      numRows += uint64_t{1} << cone->countBits();
    if (numRows > kMostRows)
      return emitError(op->getLoc())
             << "the program is too large: its tables have more than "
             << kMostRows << " rows; compute them from fewer bits";
    table = &tables.emplace_back(cone->tabulate());
    for (const Cone::Leaf &leaf : cone->leaves)
      table->widths.push_back(leaf.field.width);
  }

  OpBuilder builder(op);
  auto placeholder = UnrealizedConversionCastOp::create(
      builder, op->getLoc(), op->getResultTypes(),
      llvm::map_to_vector(cone->leaves,
                          [](const Cone::Leaf &leaf) { return leaf.value; }));
  table->reads.push_back(placeholder);
  secrets.erase(placeholder.getResult(0));
  if (secrets.contains(op->getResult(0)))
    secrets.insert(placeholder.getResult(0));
  op->replaceAllUsesWith(placeholder);
  op->erase();
  return success();
}

Word Tabulator::read(WordBuilder &builder, const Table &table,
                     ValueRange leaves) const {
  Word index;
  for (auto [leaf, width] : llvm::zip_equal(leaves, table.widths))
    index = concat({builder.read(leaf).resize(width), index});
  return lookUp(index, table.rows);
}

func::FuncOp Tabulator::makeFunction(const Table &table) {
  Operation *first = table.reads.front();
  Location loc = first->getLoc();
  OpBuilder builder(module.getContext());
  SmallVector<Type> inputs;
  for (auto [leaf, width] : llvm::zip(first->getOperands(), table.widths)) {
    Type type = builder.getIntegerType(width);
    inputs.push_back(secrets.contains(leaf) ? secret::SecretType::get(type)
                                            : type);
  }
  Type output = secret::SecretType::get(first->getResult(0).getType());
  auto function = func::FuncOp::create(loc, "table",
                                       builder.getFunctionType(inputs, output));
  function.setPrivate();
  SymbolTable(module).insert(function);

  builder.setInsertionPointToEnd(function.addEntryBlock());
  WordBuilder words(builder, loc, secrets);
  SmallVector<Value> leaves;
  for (Value argument : function.getArguments()) {
    secrets.erase(argument);
    auto type = dyn_cast<secret::SecretType>(argument.getType());
    leaves.push_back(
        type ? words.create<secret::RevealOp>(type.getValueType(), argument)
             : argument);
  }
  Value row = words.write(read(words, table, leaves));
  func::ReturnOp::create(builder, loc,
                         words.create<secret::ConcealOp>(output, row));
  return function;
}

void Tabulator::emit(const Table &table) {
  func::FuncOp function;
  if (table.reads.size() > 1 && table.rows.size() > 1 << kSharedTableBits &&
      secrets.contains(table.reads.front()->getResult(0)))
    function = makeFunction(table);
  for (Operation *op : table.reads) {
    WordBuilder words(OpBuilder(op), op->getLoc(), secrets);
    if (!function) {
      words.replace(op, read(words, table, op->getOperands()));
      continue;
    }
    SmallVector<Value> arguments;
    for (auto [leaf, width, type] : llvm::zip(op->getOperands(), table.widths,
                                              function.getArgumentTypes())) {
      Value narrow = words.write(words.read(leaf).resize(width));
      // The executor keeps the selectors of a word that is passed as it is.
      if (auto reveal = narrow.getDefiningOp<secret::RevealOp>())
        narrow = reveal.getInput();
      else if (isa<secret::SecretType>(type))
        narrow = words.create<secret::ConcealOp>(type, narrow);
      arguments.push_back(narrow);
    }
    Value row = words.create<func::CallOp>(function, arguments);
    words.replace(op, words.read(words.create<secret::RevealOp>(
                          op->getResult(0).getType(), row)));
  }
}

FailureOr<unsigned> Tabulator::run() {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (ConeFinder::canEvaluate(op))
      ops.push_back(op);
  });
  // Backward, so that each table takes in as much as it can.
  for (Operation *op : llvm::reverse(ops))
    if (failed(visit(op)))
      return failure();
  for (const Table &table : tables)
    emit(table);
  return tables.size();
}
