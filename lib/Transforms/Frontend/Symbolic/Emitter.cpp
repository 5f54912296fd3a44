//===- Emitter.cpp - Writes the live terms out as IR ----------------------===//

#include "lib/Transforms/Frontend/Symbolic/Emitter.h"

#include "lib/Transforms/Frontend/Symbolic/EmittedValues.h"
#include "lib/Transforms/Frontend/Symbolic/Failures.h"
#include "lib/Transforms/Frontend/Symbolic/IntrinsicTerms.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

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

class FunctionEmitter {
public:
  FunctionEmitter(const Graph &graph, const Liveness &liveness,
                  const Storage &storage, const SumUses &sumUses,
                  const Functions &functions, const Scope *scope)
      : graph(graph), liveness(liveness), storage(storage), sumUses(sumUses),
        secretChecks(liveness.getSecretChecks()), functions(functions),
        scope(scope), function(functions.at(scope)),
        builder(function.getContext()) {}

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

  const Graph &graph;
  const Liveness &liveness;
  const Storage &storage;
  const SumUses &sumUses;
  SmallVector<uint32_t> secretChecks;
  const Functions &functions;
  const Scope *scope;
  func::FuncOp function;
  OpBuilder builder;
  EmittedValues values{storage, bulk, builder};
  BulkEmitter bulk{graph, liveness, storage, sumUses, values, builder};
  DenseMap<const Term *, Operation *> unpacked;
  /// By control and slot.
  DenseMap<std::pair<const Term *, uint32_t>, Value> controlResults;
};

} // namespace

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
        return term->secret && hidesRange(operand, term)
                   ? values.getNarrowed(operand)
                   : values.getValue(operand);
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
  case Kind::Equal:
    return compare(arith::CmpIPredicate::eq);
  case Kind::LessU:
    return compare(arith::CmpIPredicate::ult);
  case Kind::LessS:
    return compare(arith::CmpIPredicate::slt);
  case Kind::Select:
    return create(arith::SelectOp::getOperationName());
  case Kind::Intrinsic:
    return emitIntrinsic(builder, *term, operands);
  case Kind::Pack:
    return create(netlist::PackOp::getOperationName());
  case Kind::Choose:
    return create(netlist::SelectOp::getOperationName());
  default:
    return create(getOpName(term->kind));
  }
}

Value FunctionEmitter::emitArray(const Term *term) {
  Location loc = term->loc;
  ArrayRef<Term *> operands = term->operands;
  Stored stored = Stored::of(storage, term);
  if (term->kind == Kind::Elements)
    return values.listElements(term, stored);
  if (term->kind == Kind::Insert) {
    Value array = values.getAs(operands[0], stored);
    Value element = values.getAs(operands[2], stored.getElement());
    return tensor::InsertOp::create(builder, loc, element, array,
                                    values.getPosition(operands[1]));
  }
  Value ifTrue = values.getAs(operands[1], stored);
  Value ifFalse = values.getAs(operands[2], stored);
  return arith::SelectOp::create(builder, loc, values.getValue(operands[0]),
                                 ifTrue, ifFalse);
}

Value FunctionEmitter::emitBit(const Term *term) {
  const Term *word = term->operands[0];
  Operation *&bits = unpacked[word];
  if (!bits) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(values.getValue(word));
    bits = netlist::UnpackOp::create(builder, term->loc, values.getValue(word));
  }
  return bits->getResult(term->slot);
}

void FunctionEmitter::emitWideSum(const Term *term) {
  Value sum = bulk.emitSum(term);
  if (sumUses.isOnlyReturned(term))
    return values.defineReturnedSum(term, sum);
  BitField field = storage.getVarying(term);
  values.define(term, bulk.emitWord(sum, field.width), field);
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
    return values.define(term, controlResults.at({operands[0], term->slot}),
                         storage.get(term));
  case Kind::Extract:
    value = values.getValue(operands[0]);
    value =
        tensor::ExtractOp::create(builder, term->loc, value,
                                  operands[0]->kind == Kind::Lookup
                                      ? bulk.locate(operands[0], operands[1])
                                      : values.getPosition(operands[1]));
    return values.define(term, value, storage.get(operands[0]));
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
                       [&](const Term *part) { return values.getValue(part); });
    break;
  default:
    value = term->isArray() ? emitArray(term) : emitCoreOp(term);
  }
  values.set(term, value);
}

Operation *FunctionEmitter::emitLoop(const Term *loop) {
  const Scope *body = loop->bodies[0];
  SmallVector<Stored> carried =
      getYields(liveness, storage, body,
                [&](uint32_t slot) { return body->parameters[slot]->secret; });
  SmallVector<Value> initial;
  for (auto [slot, stored] : llvm::zip(liveness.getYieldSlots(body), carried))
    initial.push_back(values.getAs(loop->operands[slot], stored));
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
  auto op =
      scf::ForOp::create(builder, loop->loc, zero,
                         values.getValue(loop->operands.back()), one, initial);
  values.set(body->counter, op.getInductionVar());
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
                              values.getValue(branch->operands[0]),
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
      arguments.push_back(
          values.getAs(argument, Stored::of(storage, parameter)));
  return func::CallOp::create(builder, call->loc, functions.at(callee),
                              arguments);
}

void FunctionEmitter::emitAssertion(const Term *assertion) {
  const Check &check = graph.getCheck(assertion->slot);
  auto op = cf::AssertOp::create(builder, check.loc,
                                 values.getValue(assertion->operands[1]),
                                 check.message);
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
      values.define(term, arguments.front(), storage.get(term));
      arguments = arguments.drop_front();
    } else if (term->bodies[0]) {
      Operation *op = term->kind == Kind::Call ? emitCall(term)
                      : term->kind == Kind::If ? emitIf(term)
                                               : emitLoop(term);
      if (uint32_t rounds = term->bodies[0]->rounds; rounds > 1)
        op->setAttr(attributes::kRounds, builder.getI64IntegerAttr(rounds));
      for (auto [slot, result] :
           llvm::zip(liveness.getYieldSlots(term->bodies[0]), op->getResults()))
        controlResults[{term, slot}] = result;
    } else {
      emitTerm(term);
    }
  }
  builder.setInsertionPointToEnd(block);
  SmallVector<Value> yielded;
  for (auto [slot, stored] : llvm::zip(liveness.getYieldSlots(body), yields))
    yielded.push_back(values.getAs(body->yields[slot], stored));
  return yielded;
}

void FunctionEmitter::emit(ArrayRef<Stored> results) {
  Block *block = function.addEntryBlock();
  builder.setInsertionPointToEnd(block);
  values.prologueEnd =
      builder.create<arith::ConstantIndexOp>(function.getLoc(), 0);
  func::ReturnOp::create(
      builder, function.getLoc(),
      emitBody(scope, block, block->getArguments(), results));
  values.prologueEnd->erase();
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
        inputs.push_back(Stored::of(storage, parameter).getType(context));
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
