//===- Bytecode.cpp - Translates a program's public side ------------------===//

#include "Bytecode.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace scytale::bytecode {
namespace {

constexpr unsigned cellBits = 64;

bool isArray(Value value) { return isa<TensorType>(value.getType()); }

/// The bits of a clear integer or of an array's, or 0 if no cell holds them.
uint8_t widthOf(Value value) {
  Type type = getElementTypeOrSelf(value.getType());
  unsigned width = type.isIndex()     ? cellBits
                   : type.isInteger() ? type.getIntOrFloatBitWidth()
                                      : 0;
  return width <= cellBits ? width : 0;
}

/// Whether `user` surely runs before `op` or not at all, in one pass through
/// the block of the value that both read.
bool neverFollows(Operation *user, Operation *op, Block *home) {
  for (;; op = op->getParentOp()) {
    if (Operation *peer = op->getBlock()->findAncestorOpInBlock(*user))
      return peer == op || peer->isBeforeInBlock(op);
    if (op->getBlock() == home)
      return false;
  }
}

bool isLastUse(OpOperand &use) {
  Operation *op = use.getOwner();
  Block *home = use.get().getParentBlock();
  for (Operation *outer = op; outer->getBlock() != home;) {
    outer = outer->getParentOp();
    if (!isa<scf::IfOp>(outer))
      return false;
  }
  return llvm::all_of(use.get().getUses(), [&](OpOperand &other) {
    return &other == &use || (!op->isAncestor(other.getOwner()) &&
                              neverFollows(other.getOwner(), op, home));
  });
}

class Translator : Builder {
public:
  Translator(func::FuncOp entry, Observer &observer)
      : symbols(entry->getParentOp()), observer(observer) {
    code.blocks.emplace_back();
    constant(unknownInt);
  }

  Code run(func::FuncOp entry, ArrayRef<unsigned> results) {
    code.results = translateFunction(entry).results;
    code.arguments = variablesOf(entry.getArguments());
    slice(code, reports, llvm::map_to_vector(results, [&](unsigned index) {
            return code.results[index].place;
          }));
    return std::move(code);
  }

private:
  struct Function {
    uint32_t block = 0;
    std::vector<Variable> results;
  };

  Register registerOf(Value value) override {
    auto [entry, isNew] = registers.try_emplace(value);
    if (isNew)
      entry->second = constant(unknownInt);
    return entry->second;
  }

  void define(Value word, Register from) override {
    if (isArray(word))
      splat(from, word);
    else
      registers[word] = from;
  }

  void defineEach(Value words, uint32_t event, Register operand) override {
    if (!isArray(words))
      return define(words, compute(event, operand, 0));
    splat(operand, words);
    emit({.opcode = Opcode::EventOnEach,
          .result = registerOf(words),
          .detail = event});
  }

  Register maxOf(Value words) override {
    return emit({.opcode = Opcode::MaxOfArray,
                 .result = constant(0),
                 .operands = {registerOf(words)}});
  }

  Register constant(Cell cell) override {
    code.cells.push_back(cell);
    return code.cells.size() - 1;
  }

  Register max(Register lhs, Register rhs) override {
    if (lhs == rhs)
      return lhs;
    auto [entry, isNew] =
        maxima.try_emplace({block, std::min(lhs, rhs), std::max(lhs, rhs)});
    if (isNew)
      entry->second = emit({.opcode = Opcode::Max,
                            .result = constant(0),
                            .operands = {lhs, rhs}});
    return entry->second;
  }

  Register compute(uint32_t event, Register lhs, Register rhs) override {
    return emit({.opcode = Opcode::Event,
                 .result = constant(0),
                 .operands = {lhs, rhs},
                 .detail = event});
  }

  Register report(uint32_t event, Register operand) override {
    reports.emplace_back(block, code.blocks[block].size());
    return compute(event, operand, 0);
  }

  Register emit(const Instruction &instruction) {
    code.blocks[block].push_back(instruction);
    return instruction.result;
  }

  std::vector<Variable> variablesOf(ValueRange values) {
    std::vector<Variable> variables;
    for (Value value : values)
      variables.push_back({registerOf(value), value.getType()});
    return variables;
  }

  std::vector<Variable> temporariesFor(TypeRange types) {
    std::vector<Variable> variables;
    for (Type type : types)
      variables.push_back({constant(unknownInt), type});
    return variables;
  }

  void copy(Register from, const Variable &to, bool consumes) {
    emit({.opcode = isa<TensorType>(to.type) ? Opcode::CopyArray : Opcode::Copy,
          .consumes = consumes,
          .result = to.place,
          .operands = {from}});
  }

  /// A constant is set once for all calls, so nothing may take it away.
  static bool mayConsume(OpOperand &use) {
    return isArray(use.get()) &&
           !use.get().getDefiningOp<arith::ConstantOp>() && isLastUse(use);
  }

  void pass(MutableArrayRef<OpOperand> from, ArrayRef<Variable> to) {
    for (auto [use, variable] : llvm::zip_equal(from, to))
      copy(registerOf(use.get()), variable, mayConsume(use));
  }

  void move(ArrayRef<Variable> from, ArrayRef<Variable> to) {
    for (auto [source, target] : llvm::zip_equal(from, to))
      copy(source.place, target, /*consumes=*/true);
  }

  /// Translates a region, whose terminator's last operands go to `yields`.
  uint32_t translateRegion(Region &region, ArrayRef<Variable> yields) {
    if (region.empty())
      return 0;
    uint32_t number = code.blocks.size();
    code.blocks.emplace_back();
    llvm::SaveAndRestore outerBlock(block, number);
    for (Operation &op : region.front()) {
      observer.translate(&op, *this);
      translateOp(&op);
    }

    MutableArrayRef<OpOperand> yielded =
        region.front().back().getOpOperands().take_back(yields.size());
    if (isa<scf::ForOp>(region.getParentOp())) {
      // A round may permute the values that it carries.
      std::vector<Variable> next =
          temporariesFor(region.getParentOp()->getResultTypes());
      pass(yielded, next);
      releaseArrays(region.front());
      move(next, yields);
    } else {
      pass(yielded, yields);
      releaseArrays(region.front());
    }
    return number;
  }

  /// An array that a dead register still shared would be copied when written.
  void releaseArrays(Block &source) {
    SmallVector<Value> values(source.getArguments());
    for (Operation &op : source)
      if (!isa<arith::ConstantOp>(op))
        llvm::append_range(values, op.getResults());
    for (Value value : llvm::make_filter_range(values, isArray))
      emit({.opcode = Opcode::ReleaseArray, .result = registerOf(value)});
  }

  /// A recursive call finds block 0, and no results.
  Function translateFunction(func::FuncOp function) {
    if (functions.try_emplace(function).second) {
      std::vector<Variable> results = temporariesFor(function.getResultTypes());
      uint32_t body = translateRegion(function.getBody(), results);
      functions[function] = {body, std::move(results)};
    }
    return functions.at(function);
  }

  void emitConstruct(Instruction instruction, std::array<uint32_t, 2> blocks,
                     ArrayRef<Variable> outputs) {
    instruction.detail = code.constructs.size();
    code.constructs.push_back({blocks, SmallVector<Variable, 2>(outputs)});
    emit(instruction);
  }

  void translateOp(Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<func::CallOp, scf::IfOp, scf::ForOp, scf::WhileOp,
              arith::ConstantOp, arith::SelectOp, tensor::FromElementsOp,
              tensor::SplatOp, tensor::ExtractOp, tensor::InsertOp>(
            [&](auto known) { translate(known); })
        .Default([&](Operation *) { translateArithmetic(op); });
  }

  void translate(func::CallOp call) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    Function function = translateFunction(callee);
    std::vector<Variable> results = variablesOf(call.getResults());
    if (function.block == 0)
      return emitConstruct({Opcode::If}, {}, results);
    pass(call->getOpOperands(), variablesOf(callee.getArguments()));
    emitConstruct({Opcode::Call}, {function.block}, function.results);
    move(function.results, results);
  }

  void translate(scf::IfOp branch) {
    std::vector<Variable> results = variablesOf(branch.getResults());
    emitConstruct(
        {.opcode = Opcode::If, .operands = {registerOf(branch.getCondition())}},
        {translateRegion(branch.getElseRegion(), results),
         translateRegion(branch.getThenRegion(), results)},
        results);
  }

  void translate(scf::ForOp loop) {
    std::vector<Variable> carried = variablesOf(loop.getRegionIterArgs());
    pass(loop.getInitArgsMutable(), carried);
    emitConstruct({.opcode = Opcode::For,
                   .width = widthOf(loop.getInductionVar()),
                   .result = registerOf(loop.getInductionVar()),
                   .operands = {registerOf(loop.getLowerBound()),
                                registerOf(loop.getUpperBound()),
                                registerOf(loop.getStep())}},
                  {translateRegion(loop.getRegion(), carried)}, carried);
    move(carried, variablesOf(loop.getResults()));
  }

  void translate(scf::WhileOp loop) {
    std::vector<Variable> tested = variablesOf(loop.getBeforeArguments());
    std::vector<Variable> passed = variablesOf(loop.getAfterArguments());
    pass(loop.getInitsMutable(), tested);
    std::array blocks = {translateRegion(loop.getBefore(), passed),
                         translateRegion(loop.getAfter(), tested)};
    Register condition = registerOf(loop.getConditionOp().getCondition());
    emitConstruct({.opcode = Opcode::While, .operands = {condition}}, blocks,
                  passed);
    move(passed, variablesOf(loop.getResults()));
  }

  void translate(arith::ConstantOp op) {
    if (widthOf(op) == 0)
      return;
    Register place = registerOf(op);
    if (auto scalar = dyn_cast<IntegerAttr>(op.getValue())) {
      code.cells[place] = scalar.getValue().getZExtValue();
    } else if (auto table = dyn_cast<DenseIntElementsAttr>(op.getValue())) {
      code.tables.emplace_back(place, table);
    }
  }

  void translate(arith::SelectOp op) {
    if (isArray(op))
      return translateArraySelect(op);
    emit({.opcode = isEncrypted(op.getType()) ? Opcode::SelectWord
                                              : Opcode::SelectInt,
          .result = registerOf(op),
          .operands = {registerOf(op.getCondition()),
                       registerOf(op.getFalseValue()),
                       registerOf(op.getTrueValue())}});
  }

  void translateArraySelect(arith::SelectOp op) {
    std::vector<Variable> result = variablesOf(op.getResult());
    auto choose = [&](OpOperand &choice) {
      llvm::SaveAndRestore outerBlock(
          block, static_cast<uint32_t>(code.blocks.size()));
      code.blocks.emplace_back();
      pass(choice, result);
      return block;
    };
    emitConstruct(
        {.opcode = Opcode::If, .operands = {registerOf(op.getCondition())}},
        {choose(op.getFalseValueMutable()), choose(op.getTrueValueMutable())},
        result);
  }

  void splat(Register element, Value array) {
    emit({.opcode = Opcode::Splat,
          .result = registerOf(array),
          .operands = {element},
          .detail = static_cast<uint32_t>(
              cast<TensorType>(array.getType()).getNumElements())});
  }

  void insert(Register element, Register into, Register index, Value result,
              bool consumes) {
    emitConstruct({.opcode = Opcode::Insert,
                   .consumes = consumes,
                   .result = registerOf(result),
                   .operands = {into, index, element}},
                  {}, variablesOf(result));
  }

  Register indexOf(ValueRange indices) {
    return indices.size() == 1 ? registerOf(indices.front()) : 0;
  }

  void translate(tensor::SplatOp op) { splat(registerOf(op.getInput()), op); }

  void translate(tensor::FromElementsOp op) {
    splat(0, op);
    for (auto [position, element] : llvm::enumerate(op.getElements()))
      insert(registerOf(element), registerOf(op), constant(position), op,
             /*consumes=*/true);
  }

  void translate(tensor::InsertOp op) {
    insert(registerOf(op.getScalar()), registerOf(op.getDest()),
           indexOf(op.getIndices()), op, mayConsume(op.getDestMutable()));
  }

  void translate(tensor::ExtractOp op) {
    emit({.opcode = isEncrypted(op.getType()) ? Opcode::ExtractWord
                                              : Opcode::ExtractInt,
          .result = registerOf(op),
          .operands = {registerOf(op.getTensor()), indexOf(op.getIndices())}});
  }

  /// The result of any other op stays unknown.
  void translateArithmetic(Operation *op) {
    if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
        isArray(op->getResult(0)) || widthOf(op->getResult(0)) == 0 ||
        widthOf(op->getOperand(0)) == 0)
      return;
    auto emitAs = [&](Opcode opcode, uint32_t detail = 0, Register rhs = 0) {
      emit({.opcode = opcode,
            .width = widthOf(op->getResult(0)),
            .operandWidth = widthOf(op->getOperand(0)),
            .result = registerOf(op->getResult(0)),
            .operands = {registerOf(op->getOperand(0)),
                         rhs != 0 ? rhs : registerOf(op->getOperands().back())},
            .detail = detail});
    };
    auto call = [&](Code::Function function) {
      emitAs(Opcode::Binary, code.functions.size());
      code.functions.push_back(function);
    };
    using Int = const APInt &;
    TypeSwitch<Operation *>(op)
        .Case([&](arith::AddIOp) { emitAs(Opcode::Add); })
        .Case([&](arith::MulIOp) { emitAs(Opcode::Multiply); })
        .Case<arith::ExtUIOp, arith::TruncIOp>(
            [&](auto) { emitAs(Opcode::Add, 0, constant(0)); })
        .Case<arith::ExtSIOp, arith::IndexCastOp>(
            [&](auto) { emitAs(Opcode::SignExtend); })
        .Case([&](arith::CmpIOp compare) {
          emitAs(Opcode::Compare,
                 static_cast<uint32_t>(compare.getPredicate()));
        })
        .Case([&](arith::SubIOp) { call([](Int a, Int b) { return a - b; }); })
        .Case([&](arith::AndIOp) { call([](Int a, Int b) { return a & b; }); })
        .Case([&](arith::OrIOp) { call([](Int a, Int b) { return a | b; }); })
        .Case([&](arith::XOrIOp) { call([](Int a, Int b) { return a ^ b; }); })
        .Case<core::DivUIOp, core::DivSIOp, core::RemUIOp, core::RemSIOp,
              core::ShLIOp, core::ShRUIOp, core::ShRSIOp>(
            [&](auto total) { call(&decltype(total)::evaluate); });
  }

  SymbolTable symbols;
  Observer &observer;
  Code code;
  uint32_t block = 0; ///< Where instructions go.
  DenseMap<Value, Register> registers;
  DenseMap<Operation *, Function> functions;
  DenseMap<std::tuple<uint32_t, Register, Register>, Register> maxima;
  std::vector<std::pair<uint32_t, uint32_t>> reports;
};

} // namespace

Code translate(func::FuncOp entry, Observer &observer,
               ArrayRef<unsigned> results) {
  return Translator(entry, observer).run(entry, results);
}

} // namespace scytale::bytecode
