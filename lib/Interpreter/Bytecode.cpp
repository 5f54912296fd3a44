//===- Bytecode.cpp - Translates a program's public side ------------------===//

#include "scytale/Interpreter/Bytecode.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace scytale::bytecode {
namespace {

constexpr unsigned cellBits = 64;

/// Returns the new element's position.
template <typename T>
uint32_t append(std::vector<T> &list, T element) {
  list.push_back(std::move(element));
  return list.size() - 1;
}

bool isArray(Value value) { return isa<TensorType>(value.getType()); }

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
  explicit Translator(EventSource addEvents) : addEvents(addEvents) {
    code.blocks.emplace_back();
    constant(unknownInt);
  }

  Code run(func::FuncOp entry, ArrayRef<unsigned> results) {
    code.results = translateFunction(entry).results;
    code.arguments = variablesOf(entry.getArguments());
    for (unsigned index : results)
      watched.push_back(code.results[index].place);
    slice(code, reports, watched);
    return std::move(code);
  }

private:
  struct Function {
    uint32_t block = 0;
    std::vector<Variable> results;
  };

  Register registerOf(Value value) override {
    auto [entry, isNew] = code.registers.try_emplace(value);
    if (isNew)
      entry->second = constant(unknownInt);
    return entry->second;
  }

  Register watch(Value integer) override {
    return watched.emplace_back(registerOf(integer));
  }

  void define(Value word, Register from) override {
    if (isArray(word))
      splat(from, word);
    else
      code.registers[word] = from;
  }

  void defineEach(Value words, Event event, Register operand) override {
    if (!isArray(words))
      return define(words, compute(std::move(event), operand, 0));
    splat(operand, words);
    emit({.opcode = Opcode::EventOnEach,
          .result = registerOf(words),
          .detail = append(code.events, std::move(event))});
  }

  Register maxOf(Value words) override {
    return emit({.opcode = Opcode::MaxOfArray,
                 .result = constant(0),
                 .operands = {registerOf(words)}});
  }

  Register constant(Cell cell) override { return append(code.cells, cell); }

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

  Register compute(Event event, Register lhs, Register rhs) override {
    return emit({.opcode = Opcode::Event,
                 .result = constant(0),
                 .operands = {lhs, rhs},
                 .detail = append(code.events, std::move(event))});
  }

  Register report(Event event, Register operand) override {
    reports.emplace_back(block, code.blocks[block].size());
    return compute(std::move(event), operand, 0);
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
    llvm::SaveAndRestore outerBlock(block, append(code.blocks, {}));
    for (Operation &op : region.front()) {
      addEvents(&op, *this);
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
    return block;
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

  void emitControl(Construct construct) {
    emit({.opcode = Opcode::Control,
          .result = construct.counter,
          .operands = construct.controls,
          .detail = append(code.constructs, std::move(construct))});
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
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    Function function = translateFunction(callee);
    std::vector<Variable> results = variablesOf(call.getResults());
    if (function.block == 0) {
      // Its events are missed, which an analysis must get to know.
      reports.emplace_back(block, code.blocks[block].size());
      return emitControl({Construct::Call, call, {}, {}, results});
    }
    std::vector<Variable> arguments = variablesOf(callee.getArguments());
    pass(call->getOpOperands(), arguments);
    emitControl({.kind = Construct::Call,
                 .op = call,
                 .blocks = {function.block},
                 .outputs = function.results,
                 .arguments = arguments});
    move(function.results, results);
  }

  void translate(scf::IfOp branch) {
    std::vector<Variable> results = variablesOf(branch.getResults());
    std::array sides = {translateRegion(branch.getElseRegion(), results),
                        translateRegion(branch.getThenRegion(), results)};
    Register condition = registerOf(branch.getCondition());
    emitControl({Construct::If, branch, sides, {condition}, results});
  }

  void translate(scf::ForOp loop) {
    std::vector<Variable> carried = variablesOf(loop.getRegionIterArgs());
    pass(loop.getInitArgsMutable(), carried);
    emitControl({.kind = Construct::For,
                 .op = loop,
                 .blocks = {translateRegion(loop.getRegion(), carried)},
                 .controls = {registerOf(loop.getLowerBound()),
                              registerOf(loop.getUpperBound()),
                              registerOf(loop.getStep())},
                 .outputs = carried,
                 .counter = registerOf(loop.getInductionVar()),
                 .counterWidth = widthOf(loop.getInductionVar())});
    move(carried, variablesOf(loop.getResults()));
  }

  void translate(scf::WhileOp loop) {
    std::vector<Variable> tested = variablesOf(loop.getBeforeArguments());
    std::vector<Variable> passed = variablesOf(loop.getAfterArguments());
    pass(loop.getInitsMutable(), tested);
    std::array blocks = {translateRegion(loop.getBefore(), passed),
                         translateRegion(loop.getAfter(), tested)};
    Register condition = registerOf(loop.getConditionOp().getCondition());
    emitControl({Construct::While, loop, blocks, {condition}, passed});
    move(passed, variablesOf(loop.getResults()));
  }

  void translate(arith::ConstantOp op) {
    Register place = registerOf(op);
    if (auto scalar = dyn_cast<IntegerAttr>(op.getValue()))
      code.cells[place] = code.toCell(scalar.getValue());
    else if (auto table = dyn_cast<DenseIntElementsAttr>(op.getValue()))
      code.tables.emplace_back(place, table);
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
      llvm::SaveAndRestore outerBlock(block, append(code.blocks, {}));
      pass(choice, result);
      return block;
    };
    std::array sides = {choose(op.getFalseValueMutable()),
                        choose(op.getTrueValueMutable())};
    Register condition = registerOf(op.getCondition());
    emitControl({Construct::If, op, sides, {condition}, result});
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
    emit({.opcode = Opcode::Insert,
          .consumes = consumes,
          .result = registerOf(result),
          .operands = {into, index, element},
          .detail = append(code.constructs, {.outputs = variablesOf(result)})});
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
    Instruction read{
        .opcode = isEncrypted(op.getType()) ? Opcode::ExtractWord
                                            : Opcode::ExtractInt,
        .result = registerOf(op),
        .operands = {registerOf(op.getTensor()), indexOf(op.getIndices())}};
    if (DenseIntElementsAttr table;
        matchPattern(op.getTensor(), m_Constant(&table))) {
      read.opcode = Opcode::ReadTable;
      read.operands[0] = 0;
      read.detail = append(code.tables, {0, table});
    }
    emit(read);
  }

  /// The result of any other op stays unknown.
  void translateArithmetic(Operation *op) {
    Arithmetic arithmetic = getArithmetic(op);
    if (!arithmetic)
      return;
    Instruction instruction{.opcode = Opcode::Compute,
                            .width = widthOf(op->getResult(0)),
                            .operandWidth = widthOf(op->getOperand(0)),
                            .result = registerOf(op->getResult(0)),
                            .operands = {registerOf(op->getOperands().front()),
                                         registerOf(op->getOperands().back())}};
    bool isNarrow =
        std::max(instruction.width, instruction.operandWidth) <= cellBits;
    if (isNarrow && isa<arith::AddIOp>(op))
      instruction.opcode = Opcode::Add;
    else if (isNarrow && isa<arith::MulIOp>(op))
      instruction.opcode = Opcode::Multiply;
    else if (isNarrow &&
             isa<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp>(op))
      instruction.opcode = Opcode::SignExtend;
    else
      instruction.detail = append(code.arithmetic, std::move(arithmetic));
    emit(instruction);
  }

  SymbolTableCollection symbols;
  EventSource addEvents;
  Code code;
  uint32_t block = 0; ///< Where instructions go.
  std::vector<Register> watched;
  DenseMap<Operation *, Function> functions;
  DenseMap<std::tuple<uint32_t, Register, Register>, Register> maxima;
  std::vector<std::pair<uint32_t, uint32_t>> reports;
};

} // namespace

uint32_t widthOf(Value value) {
  Type type = value.getType();
  return type.isIndex()     ? IndexType::kInternalStorageBitWidth
         : type.isInteger() ? type.getIntOrFloatBitWidth()
                            : 0;
}

Cell Code::toCell(const APInt &bits) {
  if (bits.getBitWidth() <= cellBits)
    return bits.getZExtValue();
  auto [entry, isNew] = wideCells.try_emplace(bits, wideInts.size());
  if (isNew)
    wideInts.push_back(bits);
  return entry->second;
}

Arithmetic getArithmetic(Operation *op) {
  unsigned width = op->getNumResults() == 1 ? widthOf(op->getResult(0)) : 0;
  if (width == 0)
    return nullptr;
  using Int = const APInt &;
  return TypeSwitch<Operation *, Arithmetic>(op)
      .Case([](arith::AddIOp) { return std::plus<APInt>(); })
      .Case([](arith::SubIOp) { return std::minus<APInt>(); })
      .Case([](arith::MulIOp) { return std::multiplies<APInt>(); })
      .Case([](arith::AndIOp) { return std::bit_and<APInt>(); })
      .Case([](arith::OrIOp) { return std::bit_or<APInt>(); })
      .Case([](arith::XOrIOp) { return std::bit_xor<APInt>(); })
      .Case<core::DivUIOp, core::DivSIOp, core::RemUIOp, core::RemSIOp,
            core::ShLIOp, core::ShRUIOp, core::ShRSIOp>(
          [](auto total) { return &decltype(total)::evaluate; })
      .Case([&](arith::ExtUIOp) {
        return [width](Int value, Int) { return value.zext(width); };
      })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp>([&](auto) {
        return [width](Int value, Int) { return value.sextOrTrunc(width); };
      })
      .Case([](arith::CmpIOp compare) {
        return [predicate = compare.getPredicate()](Int lhs, Int rhs) {
          return APInt(1,
                       arith::applyCmpPredicate(predicate, lhs, rhs) ? 1 : 0);
        };
      })
      .Default([](Operation *) { return nullptr; });
}

Code translate(func::FuncOp entry, EventSource addEvents,
               ArrayRef<unsigned> results) {
  return Translator(addEvents).run(entry, results);
}

} // namespace scytale::bytecode
