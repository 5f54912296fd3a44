//===- PartiallyEvaluate.cpp - Runs the entry on unknown arguments --------===//

#include "lib/Transforms/Frontend/Evaluation/Shaped.h"
#include "lib/Transforms/Frontend/Symbolic/Emitter.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Attributes.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/TypeUtilities.h"

namespace scytale {
#define GEN_PASS_DEF_PARTIALLYEVALUATE
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// A type as the program's signature gives it: its shape and signedness. An
/// array of rank 0 is a scalar there.
static NamedAttribute describeType(Type type) {
  MLIRContext *context = type.getContext();
  Type clear = secret::getClearType(type);
  Type element = getElementTypeOrSelf(clear);
  if (element.isIndex())
    element = IntegerType::get(context, kIndexWidth, IntegerType::Signed);
  if (!getShape(clear).empty())
    element = RankedTensorType::get(getShape(clear), element);
  return {attributes::kType, TypeAttr::get(element)};
}

/// A scalar or an array as one term, with no more bits computed than matter.
static Term *toResult(Evaluator &evaluator, const Datum &datum, bool isScalar) {
  Arrays &arrays = evaluator.arrays;
  auto narrow = [&](Term *term) { return evaluator.math.narrow(term); };
  const auto *array = std::get_if<Array>(&datum);
  if (isScalar)
    return narrow(array ? arrays.get(*array, 0) : std::get<Term *>(datum));
  Term *whole = arrays.materialize(*array);
  if (whole->kind != Kind::Elements)
    return whole;
  return arrays.list(llvm::map_to_vector(whole->operands, narrow)).base;
}

/// Later tools do not know the dialects of a source's exporter. Those can now
/// be left only in the module's attributes and in locations.
static void dropForeignAttributes(ModuleOp module) {
  module->setDiscardableAttrs(llvm::filter_to_vector(
      module->getDiscardableAttrs(), [](NamedAttribute attribute) {
        return attribute.getName().strref().starts_with("cggi.");
      }));
  AttrTypeReplacer replacer;
  replacer.addReplacement([](FusedLoc fused) -> Attribute {
    return FusedLoc::get(fused.getContext(), fused.getLocations());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/true);
}

namespace {

/// Turns the entry's arguments into parameters, and its results and the
/// arguments that it writes into yields.
class EntryEvaluator {
public:
  EntryEvaluator(ModuleOp module, func::FuncOp entry)
      : evaluator(module), entry(entry),
        scope(evaluator.graph.addScope(Scope::Role::Function)) {
    scope->name = entry.getSymName();
  }

  LogicalResult evaluate();
  /// Replaces all that the module holds.
  LogicalResult emit();

private:
  LogicalResult evaluateOrRefuse();
  FailureOr<Datum> addArgument(BlockArgument argument);
  void addResult(const Datum &datum, Type type, bool isMarkedSecret);
  bool isSecretArgument(BlockArgument argument) {
    return secret::isSecret(argument.getType()) ||
           entry.getArgAttr(argument.getArgNumber(), attributes::kSecret);
  }

  Evaluator evaluator;
  func::FuncOp entry;
  Scope *scope;
  SmallVector<DictionaryAttr> argumentAttrs, resultAttrs;
  SmallVector<bool> secretResults;
};

struct PartiallyEvaluatePass
    : scytale::impl::PartiallyEvaluateBase<PartiallyEvaluatePass> {
  void runOnOperation() override;
};

} // namespace

FailureOr<Datum> EntryEvaluator::addArgument(BlockArgument argument) {
  Type type = secret::getClearType(argument.getType());
  unsigned number = argument.getArgNumber();
  bool isArray = isa<ShapedType>(type);
  evaluator.graph.loc = argument.getLoc();

  Term *term = nullptr;
  if (auto bound = entry.getArgAttrOfType<DenseIntElementsAttr>(
          number, attributes::kBound)) {
    if (getWidth(bound.getType()) != getWidth(type) ||
        bound.getType().getShape() != getShape(type))
      return evaluator.refuse(entry, "the value bound to argument " +
                                         Twine(number) + " has the wrong type");
    FailureOr<Array> value = readElements(evaluator, entry, bound);
    if (failed(value))
      return failure();
    term = isArray ? value->base : evaluator.arrays.get(*value, 0);
  } else {
    auto length = static_cast<uint32_t>(
        getShape(type).empty() ? 0 : getNumElements(type));
    term = evaluator.graph.addParameter(
        scope, {getWidth(type), length, isSecretArgument(argument)});
    NamedAttrList attrs;
    attrs.append(describeType(type));
    if (Attribute name = entry.getArgAttr(number, attributes::kName))
      attrs.set(attributes::kName, name);
    argumentAttrs.push_back(attrs.getDictionary(entry.getContext()));
  }

  if (isArray && !term->isArray())
    term = evaluator.arrays.splat(term, 1).base;
  if (auto memref = dyn_cast<MemRefType>(type))
    return Datum(evaluator.allocate(
        type, {.contents = {term},
               .hasOpaqueLayout = !memref.getLayout().isIdentity()}));
  return isArray ? Datum(Array{term}) : Datum(term);
}

void EntryEvaluator::addResult(const Datum &datum, Type type,
                               bool isMarkedSecret) {
  const auto *reference = std::get_if<Reference>(&datum);
  Term *term =
      toResult(evaluator, reference ? load(evaluator, *reference, type) : datum,
               getShape(type).empty());
  scope->yields.push_back(term);
  secretResults.push_back(isMarkedSecret);
  resultAttrs.push_back(
      DictionaryAttr::get(entry.getContext(), describeType(type)));
}

LogicalResult EntryEvaluator::evaluateOrRefuse() {
  auto inside = evaluator.graph.enter(scope);
  addScalarRules(evaluator);
  addHeirRules(evaluator);
  addTensorRules(evaluator);
  addBranchRules(evaluator);
  addLoopRules(evaluator);
  addCallRules(evaluator);
  if (failed(addMemRefRules(evaluator)))
    return failure();

  Data arguments;
  for (BlockArgument argument : entry.getArguments()) {
    FailureOr<Datum> datum = addArgument(argument);
    if (failed(datum))
      return failure();
    arguments.push_back(*datum);
  }
  FailureOr<Data> results = evaluator.run(entry.getBody(), arguments);
  if (failed(results))
    return failure();

  evaluator.graph.loc = entry.getBody().back().back().getLoc();
  for (auto [number, datum, type] :
       llvm::enumerate(*results, entry.getResultTypes()))
    addResult(datum, type,
              secret::isSecret(type) ||
                  entry.getResultAttr(number, attributes::kSecret));
  for (auto [argument, datum] : llvm::zip(entry.getArguments(), arguments))
    if (const auto *reference = std::get_if<Reference>(&datum))
      if (evaluator.memory[reference->front().buffer].wasWritten)
        addResult(datum, argument.getType(), isSecretArgument(argument));
  return evaluator.checkLimits(entry);
}

LogicalResult EntryEvaluator::evaluate() {
  if (succeeded(evaluateOrRefuse()))
    return success();
  Refusal refusal = evaluator.refusal.value_or(
      Refusal{entry.getLoc(), "the program cannot be evaluated"});
  return emitError(refusal.loc, refusal.message);
}

LogicalResult EntryEvaluator::emit() {
  Liveness liveness(scope, evaluator.graph.getNumTerms());
  Location loc = entry.getLoc();
  uint64_t gates = 0;
  for (const Term *term : liveness.getTerms())
    gates += estimateGates(*term);
  if (gates > limits::kGates)
    return emitError(loc) << "the program is too large: it has about " << gates
                          << " gates that do not repeat, and the limit is "
                          << limits::kGates
                          << "; use narrower integers, put repeated work in "
                             "loops or functions, or split the program";

  Block *body = evaluator.module.getBody();
  body->dropAllReferences();
  body->clear();
  func::FuncOp emitted =
      emitProgram(liveness, evaluator.module, loc, secretResults);
  emitted->setAttr(attributes::kEntry, UnitAttr::get(loc.getContext()));
  emitted.setAllArgAttrs(argumentAttrs);
  emitted.setAllResultAttrs(resultAttrs);
  dropForeignAttributes(evaluator.module);
  return success();
}

void PartiallyEvaluatePass::runOnOperation() {
  ModuleOp module = getOperation();
  auto functions = module.getOps<func::FuncOp>();
  auto entry = llvm::find_if(functions, [](func::FuncOp function) {
    return function->hasAttr(attributes::kEntry) && !function.isExternal();
  });
  if (entry == functions.end()) {
    emitError(module.getLoc(), "there is no entry; run --select-entry first");
    return signalPassFailure();
  }
  EntryEvaluator evaluator(module, *entry);
  if (failed(evaluator.evaluate()) || failed(evaluator.emit()))
    signalPassFailure();
}
