//===- Emitter.cpp - Writes the live terms out as IR ----------------------===//

#include "lib/Transforms/Frontend/Symbolic/Emitter.h"

#include "lib/Transforms/Frontend/Symbolic/BulkEmitter.h"
#include "lib/Transforms/Frontend/Symbolic/IntrinsicTerms.h"
#include "lib/Transforms/Frontend/Symbolic/StatusEmitter.h"
#include "lib/Transforms/Frontend/Symbolic/Storage.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

namespace {
/// How an array or control holds a value.
struct Stored {
  BitField field;
  uint32_t length;
  bool secret;

  Stored getElement() const { return {field, 0, secret}; }
  Type getType(MLIRContext *context) const {
    Type scalar = IntegerType::get(context, field.width);
    if (secret)
      scalar = secret::SecretType::get(scalar);
    return length ? RankedTensorType::get(length, scalar) : scalar;
  }
};
} // namespace

static Stored getStored(const Storage &storage, const Term *term) {
  return {storage.get(term), term->length, term->secret};
}

/// How `scope` yields each live value, given which of them are to be secret.
static SmallVector<Stored> getYields(const Liveness &liveness,
                                     const Storage &storage, const Scope *scope,
                                     function_ref<bool(uint32_t)> isSecret) {
  return llvm::map_to_vector(liveness.getYieldSlots(scope), [&](uint32_t slot) {
    const Term *yield = scope->yields[slot];
    return Stored{storage.getYield(scope, slot), yield->length,
                  yield->secret || isSecret(slot)};
  });
}

static SmallVector<Type> getTypes(MLIRContext *context, ArrayRef<Stored> all) {
  return llvm::map_to_vector(
      all, [&](Stored each) { return each.getType(context); });
}

namespace {

using Functions = DenseMap<const Scope *, func::FuncOp>;

class FunctionEmitter : BulkEmitter::Values {
public:
  FunctionEmitter(const Graph &graph, const Liveness &liveness,
                  const Storage &storage, const SumUses &sumUses,
                  const Functions &functions, const Scope *scope)
      : graph(graph), liveness(liveness), storage(storage), sumUses(sumUses),
        secretChecks(liveness.getSecretChecks()), functions(functions),
        scope(scope), function(functions.at(scope)),
        builder(function.getContext()),
        bulk(graph, liveness, storage, sumUses, *this, builder) {}

  void emit(ArrayRef<Stored> results);

private:
  /// Emits the terms of `body` at the end of `block`, and returns its yields.
  SmallVector<Value> emitBody(const Scope *body, Block *block,
                              ValueRange arguments, ArrayRef<Stored> yields);
  void emitTerm(const Term *term);
  Value emitArray(const Term *term);
  Value emitBit(const Term *term);
  void emitWideSum(const Term *term);
  Value emitCoreOp(const Term *term);
  Operation *emitLoop(const Term *loop);
  Operation *emitIf(const Term *branch);
  Operation *emitCall(const Term *call);
  void emitAssertion(const Term *assertion);

  /// The term under its own type, or a secret scalar under its clear type.
  Value getValue(const Term *term) override;
  Value getWords(const Term *term, BitField field) override {
    return getAs(term, {field, term->length, true});
  }
  /// The same, as an operand of secret work.
  Value getNarrowed(const Term *term);
  Value getAs(const Term *term, Stored stored);
  Value conceal(const Term *term, Stored stored);
  Value emitLiteral(const Term *term);
  Value getPosition(const Term *term);
  Type getType(Stored stored) { return stored.getType(builder.getContext()); }
  /// Takes `field` out of a clear value, and puts it back.
  Value compress(Location loc, Value value, BitField field);
  Value expand(Location loc, Value value, BitField field, unsigned width);
  /// Gives a term its value, from the `field` of it that was stored.
  void define(const Term *term, Value value, BitField field);
  void moveAfter(Value value) { builder.setInsertionPointAfterValue(value); }

  const Graph &graph;
  const Liveness &liveness;
  const Storage &storage;
  const SumUses &sumUses;
  SmallVector<uint32_t> secretChecks;
  const Functions &functions;
  const Scope *scope;
  func::FuncOp function;
  OpBuilder builder;
  BulkEmitter bulk;
  /// The wide sums that are only returned. Each becomes a word where stored.
  DenseMap<const Term *, Value> returnedSums;
  DenseMap<const Term *, Value> values, narrowed, positions;
  /// By term, and by the type and the shift of what is stored.
  DenseMap<std::tuple<const Term *, Type, unsigned>, Value> storedValues;
  DenseMap<const Term *, Operation *> controls, unpacked;
  /// For control: the number of the op's result for each live slot.
  DenseMap<std::pair<const Scope *, uint32_t>, unsigned> resultNumbers;
  /// Constants go before this op, at the top of the function.
  Operation *prologueEnd = nullptr;
};

} // namespace

Value FunctionEmitter::compress(Location loc, Value value, BitField field) {
  Type type = builder.getIntegerType(field.width);
  if (field.shift != 0)
    value = core::ShRUIOp::create(builder, loc, value,
                                  builder.create<arith::ConstantIntOp>(
                                      loc, value.getType(), field.shift));
  return value.getType() == type
             ? value
             : arith::TruncIOp::create(builder, loc, type, value);
}

Value FunctionEmitter::expand(Location loc, Value value, BitField field,
                              unsigned width) {
  Type type = builder.getIntegerType(width);
  if (field.width == width)
    return value;
  if (field.sign == Sign::Signed)
    value = arith::ExtSIOp::create(builder, loc, type, value);
  else
    value = arith::ExtUIOp::create(builder, loc, type, value);
  if (field.shift == 0)
    return value;
  return core::ShLIOp::create(
      builder, loc, value,
      builder.create<arith::ConstantIntOp>(loc, type, field.shift));
}

void FunctionEmitter::define(const Term *term, Value value, BitField field) {
  if (term->isArray()) {
    values[term] = value;
    return;
  }
  storedValues[{term, value.getType(), field.shift}] = value;
  if (auto type = dyn_cast<secret::SecretType>(value.getType()))
    value = secret::RevealOp::create(builder, term->loc, type.getValueType(),
                                     value);
  value = expand(term->loc, value, field, term->width);
  // An array that is a port may store far more than this term needs to read.
  BitField varying = storage.getVarying(term);
  if (term->secret && 2 * varying.width <= field.width)
    value = expand(term->loc, compress(term->loc, value, varying), varying,
                   term->width);
  values[term] = value;
}

Value FunctionEmitter::emitLiteral(const Term *term) {
  if (term->isConstant())
    return arith::ConstantOp::create(
        builder, term->loc,
        builder.getIntegerAttr(builder.getIntegerType(term->width),
                               term->getValue()));
  Stored stored = getStored(storage, term);
  auto elements = llvm::map_to_vector(term->operands, [&](Term *element) {
    return element->getValue().extractBits(stored.field.width,
                                           stored.field.shift);
  });
  return arith::ConstantOp::create(
      builder, term->loc,
      DenseElementsAttr::get(cast<ShapedType>(getType(stored)), elements));
}

Value FunctionEmitter::getValue(const Term *term) {
  if (Value known = values.lookup(term))
    return known;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(prologueEnd);
  return values[term] = emitLiteral(term);
}

/// The extension goes into the circuit, which thus sees how few bits can vary.
Value FunctionEmitter::getNarrowed(const Term *term) {
  Value value = getValue(term);
  BitField field = BitField::of(term->range);
  Operation *op = value.getDefiningOp();
  if (field.width == term->width || term->isConstant() ||
      (isa_and_nonnull<arith::ExtUIOp, arith::ExtSIOp>(op) &&
       op->getOperand(0).getType().isInteger(field.width)))
    return value;
  Value &known = narrowed[term];
  if (!known) {
    OpBuilder::InsertionGuard guard(builder);
    moveAfter(value);
    known = expand(term->loc, compress(term->loc, value, field), field,
                   term->width);
  }
  return known;
}

Value FunctionEmitter::getPosition(const Term *term) {
  if (Value known = positions.lookup(term))
    return known;
  OpBuilder::InsertionGuard guard(builder);
  if (term->isConstant()) {
    builder.setInsertionPoint(prologueEnd);
    return positions[term] = builder.create<arith::ConstantIndexOp>(
               term->loc, term->getValue().getSExtValue());
  }
  moveAfter(getValue(term));
  return positions[term] = arith::IndexCastOp::create(
             builder, term->loc, builder.getIndexType(), getValue(term));
}

Value FunctionEmitter::getAs(const Term *term, Stored stored) {
  Type type = getType(stored);
  if (term->kind == Kind::Splat)
    return tensor::SplatOp::create(
        builder, term->loc, getAs(term->operands[0], stored.getElement()),
        type);
  if (term->isArray())
    return term->secret == stored.secret ? getValue(term)
                                         : conceal(term, stored);
  if (Value known = storedValues.lookup({term, type, stored.field.shift}))
    return known;
  if (Value sum = returnedSums.lookup(term))
    return storedValues[{term, type, 0}] =
               bulk.emitWord(sum, stored.field.width);
  OpBuilder::InsertionGuard guard(builder);
  Value value = getValue(term);
  moveAfter(value);
  value = compress(term->loc, value, stored.field);
  if (stored.secret)
    value = secret::ConcealOp::create(builder, term->loc, type, value);
  return storedValues[{term, type, stored.field.shift}] = value;
}

/// Copies a public array into a secret one.
Value FunctionEmitter::conceal(const Term *term, Stored stored) {
  constexpr uint32_t kLongestListed = 64;
  Location loc = term->loc;
  Type type = getType(stored);
  Type element = getType(stored.getElement());
  if (term->kind == Kind::Elements && term->length <= kLongestListed)
    return tensor::FromElementsOp::create(
        builder, loc, type,
        llvm::map_to_vector(term->operands, [&](Term *each) {
          return getAs(each, stored.getElement());
        }));

  auto constant = [&](unsigned width, int64_t value) -> Value {
    return builder.create<arith::ConstantIntOp>(loc, value, width);
  };
  Value source = getValue(term);
  Value zero = secret::ConcealOp::create(builder, loc, element,
                                         constant(stored.field.width, 0));
  Value blank = tensor::SplatOp::create(builder, loc, zero, type);
  auto copyOne = [&](OpBuilder &inner, Location, Value counter,
                     ValueRange copy) {
    Value at =
        arith::IndexCastOp::create(inner, loc, inner.getIndexType(), counter);
    Value clear = tensor::ExtractOp::create(inner, loc, source, at);
    Value hidden = secret::ConcealOp::create(inner, loc, element, clear);
    Value next = tensor::InsertOp::create(inner, loc, hidden, copy[0], at);
    scf::YieldOp::create(inner, loc, next);
  };
  Value lower = constant(kIndexWidth, 0);
  Value upper = constant(kIndexWidth, term->length);
  Value step = constant(kIndexWidth, 1);
  return scf::ForOp::create(builder, loc, lower, upper, step, blank, copyOne)
      .getResult(0);
}

/// Whether the mapper could not tell which bits of `operand` are constant.
/// Where `reader` only moves a secret, it has no need to.
static bool hidesRange(const Term *operand, const Term *reader) {
  using enum Kind;
  return !operand->secret ||
         (llvm::is_contained({Add, Sub, Mul}, reader->kind) &&
          llvm::is_contained({Parameter, Result, Extract, Choose},
                             operand->kind));
}

Value FunctionEmitter::emitCoreOp(const Term *term) {
  SmallVector<Value> operands =
      llvm::map_to_vector(term->operands, [&](const Term *operand) {
        return term->secret && hidesRange(operand, term) ? getNarrowed(operand)
                                                         : getValue(operand);
      });
  Type type = builder.getIntegerType(term->width);
  auto create = [&](StringRef name) -> Value {
    return builder
        .create(term->loc, builder.getStringAttr(name), operands, type)
        ->getResult(0);
  };
  auto compare = [&](arith::CmpIPredicate predicate) -> Value {
    return arith::CmpIOp::create(builder, term->loc, predicate, operands[0],
                                 operands[1]);
  };
  switch (term->kind) {
  case Kind::Add:
    return create(arith::AddIOp::getOperationName());
  case Kind::Sub:
    return create(arith::SubIOp::getOperationName());
  case Kind::Mul:
    return create(arith::MulIOp::getOperationName());
  case Kind::DivU:
    return create(core::DivUIOp::getOperationName());
  case Kind::DivS:
    return create(core::DivSIOp::getOperationName());
  case Kind::RemU:
    return create(core::RemUIOp::getOperationName());
  case Kind::RemS:
    return create(core::RemSIOp::getOperationName());
  case Kind::And:
    return create(arith::AndIOp::getOperationName());
  case Kind::Or:
    return create(arith::OrIOp::getOperationName());
  case Kind::Xor:
    return create(arith::XOrIOp::getOperationName());
  case Kind::Shl:
    return create(core::ShLIOp::getOperationName());
  case Kind::ShrU:
    return create(core::ShRUIOp::getOperationName());
  case Kind::ShrS:
    return create(core::ShRSIOp::getOperationName());
  case Kind::Equal:
    return compare(arith::CmpIPredicate::eq);
  case Kind::LessU:
    return compare(arith::CmpIPredicate::ult);
  case Kind::LessS:
    return compare(arith::CmpIPredicate::slt);
  case Kind::Select:
    return create(arith::SelectOp::getOperationName());
  case Kind::ExtendU:
    return create(arith::ExtUIOp::getOperationName());
  case Kind::ExtendS:
    return create(arith::ExtSIOp::getOperationName());
  case Kind::Truncate:
    return create(arith::TruncIOp::getOperationName());
  case Kind::Intrinsic:
    return emitIntrinsic(builder, *term, operands);
  case Kind::Pack:
    return create(netlist::PackOp::getOperationName());
  case Kind::Choose:
    return create(netlist::SelectOp::getOperationName());
  default:
    llvm_unreachable("not an op on scalars");
  }
}

Value FunctionEmitter::emitArray(const Term *term) {
  Location loc = term->loc;
  ArrayRef<Term *> operands = term->operands;
  Stored stored = getStored(storage, term);
  if (term->kind == Kind::Elements)
    return tensor::FromElementsOp::create(
        builder, loc, getType(stored),
        llvm::map_to_vector(operands, [&](Term *each) {
          return getAs(each, stored.getElement());
        }));
  if (term->kind == Kind::Insert) {
    Value array = getAs(operands[0], stored);
    Value element = getAs(operands[2], stored.getElement());
    return tensor::InsertOp::create(builder, loc, element, array,
                                    getPosition(operands[1]));
  }
  Value ifTrue = getAs(operands[1], stored);
  Value ifFalse = getAs(operands[2], stored);
  return arith::SelectOp::create(builder, loc, getValue(operands[0]), ifTrue,
                                 ifFalse);
}

Value FunctionEmitter::emitBit(const Term *term) {
  const Term *word = term->operands[0];
  Operation *&bits = unpacked[word];
  if (!bits) {
    OpBuilder::InsertionGuard guard(builder);
    moveAfter(getValue(word));
    bits = netlist::UnpackOp::create(builder, term->loc, getValue(word));
  }
  return bits->getResult(term->slot);
}

void FunctionEmitter::emitWideSum(const Term *term) {
  Value sum = bulk.emitSum(term);
  if (sumUses.isOnlyReturned(term)) {
    returnedSums[term] = sum;
    return;
  }
  BitField field = storage.getVarying(term);
  define(term, bulk.emitWord(sum, field.width), field);
}

void FunctionEmitter::emitTerm(const Term *term) {
  ArrayRef<Term *> operands = term->operands;
  Value value;
  switch (term->kind) {
  case Kind::Counter:
  case Kind::Splat:
    return;
  case Kind::Assert:
    return emitAssertion(term);
  case Kind::Result:
    value =
        controls.at(operands[0])
            ->getResult(resultNumbers.at({operands[0]->bodies[0], term->slot}));
    return define(term, value, storage.get(term));
  case Kind::Extract:
    value = getValue(operands[0]);
    value =
        tensor::ExtractOp::create(builder, term->loc, value,
                                  operands[0]->kind == Kind::Lookup
                                      ? bulk.locate(operands[0], operands[1])
                                      : getPosition(operands[1]));
    return define(term, value, storage.get(operands[0]));
  case Kind::Lookup:
    value = bulk.emitLookup(term);
    break;
  case Kind::Store:
    value = bulk.emitStore(term);
    break;
  case Kind::WideSum:
    return emitWideSum(term);
  case Kind::Bit:
    value = emitBit(term);
    break;
  case Kind::First:
    value = emitStatus(builder, term, secretChecks,
                       [&](const Term *part) { return getValue(part); });
    break;
  default:
    value = term->isArray() ? emitArray(term) : emitCoreOp(term);
  }
  values[term] = value;
}

Operation *FunctionEmitter::emitLoop(const Term *loop) {
  const Scope *body = loop->bodies[0];
  SmallVector<Stored> carried =
      getYields(liveness, storage, body,
                [&](uint32_t slot) { return body->parameters[slot]->secret; });
  SmallVector<Value> initial;
  for (auto [slot, stored] : llvm::zip(liveness.getYieldSlots(body), carried))
    initial.push_back(getAs(loop->operands[slot], stored));
  SmallVector<Type> types = getTypes(builder.getContext(), carried);

  if (loop->kind == Kind::While) {
    auto op = scf::WhileOp::create(builder, loop->loc, types, initial);
    SmallVector<Location> locs(types.size(), loop->loc);
    Block *test = builder.createBlock(&op.getBefore(), {}, types, locs);
    scf::ConditionOp::create(builder, loop->loc, test->getArgument(0),
                             test->getArguments());
    Block *block = builder.createBlock(&op.getAfter(), {}, types, locs);
    scf::YieldOp::create(builder, loop->loc,
                         emitBody(body, block, block->getArguments(), carried));
    return op;
  }

  Value zero = builder.create<arith::ConstantIntOp>(loop->loc, 0, kIndexWidth);
  Value one = builder.create<arith::ConstantIntOp>(loop->loc, 1, kIndexWidth);
  auto op = scf::ForOp::create(builder, loop->loc, zero,
                               getValue(loop->operands.back()), one, initial);
  values[body->counter] = op.getInductionVar();
  scf::YieldOp::create(
      builder, loop->loc,
      emitBody(body, op.getBody(), op.getRegionIterArgs(), carried));
  return op;
}

Operation *FunctionEmitter::emitIf(const Term *branch) {
  auto [whenTrue, whenFalse] = branch->bodies;
  SmallVector<Stored> yields =
      getYields(liveness, storage, whenTrue,
                [&](uint32_t slot) { return whenFalse->yields[slot]->secret; });
  auto op = scf::IfOp::create(builder, branch->loc,
                              getTypes(builder.getContext(), yields),
                              getValue(branch->operands[0]),
                              /*withElseRegion=*/true);
  scf::YieldOp::create(builder, branch->loc,
                       emitBody(whenTrue, op.thenBlock(), {}, yields));
  scf::YieldOp::create(builder, branch->loc,
                       emitBody(whenFalse, op.elseBlock(), {}, yields));
  return op;
}

Operation *FunctionEmitter::emitCall(const Term *call) {
  const Scope *callee = call->bodies[0];
  SmallVector<Value> arguments;
  for (auto [parameter, argument] :
       llvm::zip(callee->parameters, call->operands))
    if (liveness.isLive(parameter))
      arguments.push_back(getAs(argument, getStored(storage, parameter)));
  return func::CallOp::create(builder, call->loc, functions.at(callee),
                              arguments);
}

void FunctionEmitter::emitAssertion(const Term *assertion) {
  const Check &check = graph.getCheck(assertion->slot);
  auto op = cf::AssertOp::create(
      builder, check.loc, getValue(assertion->operands[1]), check.message);
  op->setAttr(attributes::kCheck, check.kind);
  if (check.detail)
    op->setAttr(attributes::kDetail, check.detail);
}

SmallVector<Value> FunctionEmitter::emitBody(const Scope *body, Block *block,
                                             ValueRange arguments,
                                             ArrayRef<Stored> yields) {
  // A loop or a branch with no results is built with its terminator.
  if (block->mightHaveTerminator())
    block->back().erase();
  for (const Term *term : liveness.getTerms(body)) {
    builder.setInsertionPointToEnd(block);
    if (term->kind == Kind::Parameter) {
      define(term, arguments.front(), storage.get(term));
      arguments = arguments.drop_front();
    } else if (term->bodies[0]) {
      Operation *op = term->kind == Kind::Call ? emitCall(term)
                      : term->kind == Kind::If ? emitIf(term)
                                               : emitLoop(term);
      if (uint32_t rounds = term->bodies[0]->rounds; rounds > 1)
        op->setAttr(attributes::kRounds, builder.getI64IntegerAttr(rounds));
      controls[term] = op;
      for (auto [number, slot] :
           llvm::enumerate(liveness.getYieldSlots(term->bodies[0])))
        resultNumbers[{term->bodies[0], slot}] = number;
    } else {
      emitTerm(term);
    }
  }
  builder.setInsertionPointToEnd(block);
  SmallVector<Value> yielded;
  for (auto [slot, stored] : llvm::zip(liveness.getYieldSlots(body), yields))
    yielded.push_back(getAs(body->yields[slot], stored));
  return yielded;
}

void FunctionEmitter::emit(ArrayRef<Stored> results) {
  Block *block = function.addEntryBlock();
  builder.setInsertionPointToEnd(block);
  prologueEnd = builder.create<arith::ConstantIndexOp>(function.getLoc(), 0);
  func::ReturnOp::create(
      builder, function.getLoc(),
      emitBody(scope, block, block->getArguments(), results));
  prologueEnd->erase();
}

func::FuncOp frontend::emitProgram(const Graph &graph, const Liveness &liveness,
                                   ModuleOp module, Location loc,
                                   ArrayRef<bool> secretResults) {
  MLIRContext *context = module.getContext();
  const Scope *entry = liveness.getFunctions().front();
  SymbolTable symbols(module);
  Storage storage(liveness);
  SumUses sumUses(graph, liveness, storage);
  auto getResults = [&](const Scope *scope) {
    return getYields(liveness, storage, scope, [&](uint32_t slot) {
      return scope == entry && secretResults[slot];
    });
  };
  Functions functions;
  for (const Scope *scope : liveness.getFunctions()) {
    SmallVector<Type> inputs;
    for (const Term *parameter : scope->parameters)
      if (liveness.isLive(parameter))
        inputs.push_back(getStored(storage, parameter).getType(context));
    SmallVector<Type> results = getTypes(context, getResults(scope));
    auto function = func::FuncOp::create(
        loc, scope->name, FunctionType::get(context, inputs, results));
    if (scope != entry)
      function.setPrivate();
    symbols.insert(function);
    functions[scope] = function;
  }
  for (const Scope *scope : liveness.getFunctions())
    FunctionEmitter(graph, liveness, storage, sumUses, functions, scope)
        .emit(getResults(scope));
  return functions.at(entry);
}
