//===- Emitter.cpp - Writes the live terms out as IR ----------------------===//

#include "lib/Transforms/Frontend/Symbolic/Emitter.h"

#include "lib/Transforms/Frontend/Symbolic/StatusEmitter.h"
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

static Type convertType(MLIRContext *context, TermType type) {
  Type scalar = IntegerType::get(context, type.width);
  if (type.secret)
    scalar = secret::SecretType::get(scalar);
  return type.length ? RankedTensorType::get(type.length, scalar) : scalar;
}

namespace {

using Functions = DenseMap<const Scope *, func::FuncOp>;

class FunctionEmitter {
public:
  FunctionEmitter(const Graph &graph, const Liveness &liveness,
                  const Functions &functions, const Scope *scope)
      : graph(graph), liveness(liveness),
        secretChecks(liveness.getSecretChecks()), functions(functions),
        scope(scope), function(functions.at(scope)),
        builder(function.getContext()) {}

  void emit();

private:
  /// Emits the terms of `body` at the end of `block`, and returns its yields.
  SmallVector<Value> emitBody(const Scope *body, Block *block,
                              ValueRange arguments, TypeRange yieldTypes);
  Value emitTerm(const Term *term);
  Value emitCoreOp(const Term *term);
  Operation *emitLoop(const Term *loop);
  Operation *emitIf(const Term *branch);
  Operation *emitCall(const Term *call);
  void emitAssertion(const Term *assertion);

  /// The term under its own type, or a secret scalar under its clear type.
  Value getValue(const Term *term);
  SmallVector<Value> getValues(ArrayRef<Term *> terms);
  /// The term as control and arrays hold it: with a secret type if `type` is.
  Value getAs(const Term *term, Type type);
  Value conceal(const Term *term, Type type);
  Value emitLiteral(const Term *term);
  Value getPosition(const Term *term);
  Type getType(TermType type) {
    return convertType(builder.getContext(), type);
  }
  void define(const Term *term, Value value);
  void moveAfter(Value value) { builder.setInsertionPointAfterValue(value); }

  const Graph &graph;
  const Liveness &liveness;
  SmallVector<uint32_t> secretChecks;
  const Functions &functions;
  const Scope *scope;
  func::FuncOp function;
  OpBuilder builder;
  DenseMap<const Term *, Value> values, concealed, positions;
  DenseMap<const Term *, Operation *> controls, unpacked;
  /// For control: the number of the op's result for each live slot.
  DenseMap<std::pair<const Scope *, uint32_t>, unsigned> resultNumbers;
  /// Constants go before this op, at the top of the function.
  Operation *prologueEnd = nullptr;
};

} // namespace

void FunctionEmitter::define(const Term *term, Value value) {
  if (auto type = dyn_cast<secret::SecretType>(value.getType())) {
    concealed[term] = value;
    value = secret::RevealOp::create(builder, term->loc, type.getValueType(),
                                     value);
  }
  values[term] = value;
}

Value FunctionEmitter::emitLiteral(const Term *term) {
  Type type = getType(*term);
  if (term->isConstant())
    return arith::ConstantOp::create(builder, term->loc,
                                     IntegerAttr::get(type, term->getValue()));
  auto elements = llvm::map_to_vector(
      term->operands, [](Term *element) { return element->getValue(); });
  return arith::ConstantOp::create(
      builder, term->loc,
      DenseElementsAttr::get(cast<ShapedType>(type), elements));
}

Value FunctionEmitter::getValue(const Term *term) {
  if (Value known = values.lookup(term))
    return known;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(prologueEnd);
  return values[term] = emitLiteral(term);
}

SmallVector<Value> FunctionEmitter::getValues(ArrayRef<Term *> terms) {
  return llvm::map_to_vector(terms, [&](Term *term) { return getValue(term); });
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

Value FunctionEmitter::getAs(const Term *term, Type type) {
  if (!secret::isSecret(type) || (term->secret && term->isArray()))
    return getValue(term);
  if (term->isArray())
    return conceal(term, type);
  if (Value known = concealed.lookup(term))
    return known;
  OpBuilder::InsertionGuard guard(builder);
  Value clear = getValue(term);
  moveAfter(clear);
  return concealed[term] =
             secret::ConcealOp::create(builder, term->loc, type, clear);
}

/// Copies a public array into a secret one.
Value FunctionEmitter::conceal(const Term *term, Type type) {
  constexpr uint32_t kLongestListed = 64;
  Location loc = term->loc;
  Type element = cast<ShapedType>(type).getElementType();
  if (term->kind == Kind::Splat)
    return tensor::SplatOp::create(builder, loc,
                                   getAs(term->operands[0], element), type);
  if (term->kind == Kind::Elements && term->length <= kLongestListed)
    return tensor::FromElementsOp::create(
        builder, loc, type,
        llvm::map_to_vector(term->operands,
                            [&](Term *each) { return getAs(each, element); }));

  auto constant = [&](unsigned width, int64_t value) -> Value {
    return builder.create<arith::ConstantIntOp>(loc, value, width);
  };
  Value source = getValue(term);
  Value zero = secret::ConcealOp::create(builder, loc, element,
                                         constant(term->width, 0));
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

Value FunctionEmitter::emitCoreOp(const Term *term) {
  SmallVector<Value> operands = getValues(term->operands);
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
  case Kind::Pack:
    return create(netlist::PackOp::getOperationName());
  case Kind::Choose:
    return create(netlist::SelectOp::getOperationName());
  default:
    llvm_unreachable("not an op on scalars");
  }
}

Value FunctionEmitter::emitTerm(const Term *term) {
  Location loc = term->loc;
  ArrayRef<Term *> operands = term->operands;
  Type type = getType(*term);
  Type element = getType({term->width, 0, term->secret});
  switch (term->kind) {
  case Kind::Result:
    return controls.at(operands[0])
        ->getResult(resultNumbers.at({operands[0]->bodies[0], term->slot}));
  case Kind::Bit: {
    Operation *&bits = unpacked[operands[0]];
    if (!bits) {
      OpBuilder::InsertionGuard guard(builder);
      moveAfter(getValue(operands[0]));
      bits = netlist::UnpackOp::create(builder, loc, getValue(operands[0]));
    }
    return bits->getResult(term->slot);
  }
  case Kind::First:
    return emitStatus(builder, term, secretChecks,
                      [&](const Term *part) { return getValue(part); });
  case Kind::Splat:
    return tensor::SplatOp::create(builder, loc, getAs(operands[0], element),
                                   type);
  case Kind::Elements:
    return tensor::FromElementsOp::create(
        builder, loc, type, llvm::map_to_vector(operands, [&](Term *each) {
          return getAs(each, element);
        }));
  case Kind::Insert: {
    Value array = getAs(operands[0], type);
    Value stored = getAs(operands[2], element);
    return tensor::InsertOp::create(builder, loc, stored, array,
                                    getPosition(operands[1]));
  }
  case Kind::Extract: {
    Value array = getValue(operands[0]);
    return tensor::ExtractOp::create(builder, loc, array,
                                     getPosition(operands[1]));
  }
  default:
    break;
  }
  if (!term->isArray())
    return emitCoreOp(term);
  Value ifTrue = getAs(operands[1], type);
  Value ifFalse = getAs(operands[2], type);
  return arith::SelectOp::create(builder, loc, getValue(operands[0]), ifTrue,
                                 ifFalse);
}

Operation *FunctionEmitter::emitLoop(const Term *loop) {
  const Scope *body = loop->bodies[0];
  SmallVector<Value> initial;
  for (uint32_t slot : liveness.getYieldSlots(body))
    initial.push_back(
        getAs(loop->operands[slot], getType(*body->parameters[slot])));
  auto types = llvm::to_vector(ValueRange(initial).getTypes());

  if (loop->kind == Kind::While) {
    auto op = scf::WhileOp::create(builder, loop->loc, types, initial);
    SmallVector<Location> locs(types.size(), loop->loc);
    Block *test = builder.createBlock(&op.getBefore(), {}, types, locs);
    scf::ConditionOp::create(builder, loop->loc, test->getArgument(0),
                             test->getArguments());
    Block *block = builder.createBlock(&op.getAfter(), {}, types, locs);
    scf::YieldOp::create(builder, loop->loc,
                         emitBody(body, block, block->getArguments(), types));
    return op;
  }

  Value zero = builder.create<arith::ConstantIntOp>(loop->loc, 0, kIndexWidth);
  Value one = builder.create<arith::ConstantIntOp>(loop->loc, 1, kIndexWidth);
  auto op = scf::ForOp::create(builder, loop->loc, zero,
                               getValue(loop->operands.back()), one, initial);
  values[body->counter] = op.getInductionVar();
  scf::YieldOp::create(
      builder, loop->loc,
      emitBody(body, op.getBody(), op.getRegionIterArgs(), types));
  return op;
}

Operation *FunctionEmitter::emitIf(const Term *branch) {
  auto [whenTrue, whenFalse] = branch->bodies;
  SmallVector<Type> types;
  for (uint32_t slot : liveness.getYieldSlots(whenTrue)) {
    TermType type = *whenTrue->yields[slot];
    type.secret |= whenFalse->yields[slot]->secret;
    types.push_back(getType(type));
  }
  auto op = scf::IfOp::create(builder, branch->loc, types,
                              getValue(branch->operands[0]),
                              /*withElseRegion=*/true);
  scf::YieldOp::create(builder, branch->loc,
                       emitBody(whenTrue, op.thenBlock(), {}, types));
  scf::YieldOp::create(builder, branch->loc,
                       emitBody(whenFalse, op.elseBlock(), {}, types));
  return op;
}

Operation *FunctionEmitter::emitCall(const Term *call) {
  const Scope *callee = call->bodies[0];
  SmallVector<Value> arguments;
  for (auto [parameter, argument] :
       llvm::zip(callee->parameters, call->operands))
    if (liveness.isLive(parameter))
      arguments.push_back(getAs(argument, getType(*parameter)));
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
                                             TypeRange yieldTypes) {
  // A loop or a branch with no results is built with its terminator.
  if (block->mightHaveTerminator())
    block->back().erase();
  for (const Term *term : liveness.getTerms(body)) {
    builder.setInsertionPointToEnd(block);
    if (term->kind == Kind::Parameter) {
      define(term, arguments.front());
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
    } else if (term->kind == Kind::Assert) {
      emitAssertion(term);
    } else if (term->kind != Kind::Counter) {
      define(term, emitTerm(term));
    }
  }
  builder.setInsertionPointToEnd(block);
  SmallVector<Value> yields;
  for (auto [slot, type] : llvm::zip(liveness.getYieldSlots(body), yieldTypes))
    yields.push_back(getAs(body->yields[slot], type));
  return yields;
}

void FunctionEmitter::emit() {
  Block *block = function.addEntryBlock();
  builder.setInsertionPointToEnd(block);
  prologueEnd = builder.create<arith::ConstantIndexOp>(function.getLoc(), 0);
  func::ReturnOp::create(
      builder, function.getLoc(),
      emitBody(scope, block, block->getArguments(), function.getResultTypes()));
  prologueEnd->erase();
}

func::FuncOp frontend::emitProgram(const Graph &graph, const Liveness &liveness,
                                   ModuleOp module, Location loc,
                                   ArrayRef<bool> secretResults) {
  MLIRContext *context = module.getContext();
  const Scope *entry = liveness.getFunctions().front();
  SymbolTable symbols(module);
  Functions functions;
  for (const Scope *scope : liveness.getFunctions()) {
    SmallVector<Type> inputs;
    for (const Term *parameter : scope->parameters)
      if (liveness.isLive(parameter))
        inputs.push_back(convertType(context, *parameter));
    SmallVector<Type> results;
    for (uint32_t slot : liveness.getYieldSlots(scope)) {
      TermType type = *scope->yields[slot];
      type.secret |= scope == entry && secretResults[slot];
      results.push_back(convertType(context, type));
    }
    auto function = func::FuncOp::create(
        loc, scope->name, FunctionType::get(context, inputs, results));
    if (scope != entry)
      function.setPrivate();
    symbols.insert(function);
    functions[scope] = function;
  }
  for (const Scope *scope : liveness.getFunctions())
    FunctionEmitter(graph, liveness, functions, scope).emit();
  return functions.at(entry);
}
