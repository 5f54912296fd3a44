//===- Entry.cpp - Runs the entry on unknown arguments --------------------===//

#include "lib/Transforms/Frontend/Evaluation/Entry.h"

#include "lib/Transforms/Frontend/Evaluation/Access.h"
#include "lib/Transforms/Frontend/Evaluation/Shaped.h"
#include "lib/Transforms/Frontend/Symbolic/Emitter.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// A type as the program's signature gives it: its shape and signedness. An
/// array of rank 0 is a scalar there.
static NamedAttribute describeType(Type type, ArrayRef<int64_t> shape) {
  MLIRContext *context = type.getContext();
  Type clear = secret::getClearType(type);
  Type element = getElementTypeOrSelf(clear);
  if (element.isIndex())
    element = IntegerType::get(context, kIndexWidth, IntegerType::Signed);
  if (!shape.empty())
    element = RankedTensorType::get(shape, element);
  return {attributes::kType, TypeAttr::get(element)};
}

static void copyNames(DictionaryAttr declared, NamedAttrList &attrs) {
  for (StringRef key : {attributes::kName, attributes::kPath,
                        attributes::kRecords, attributes::kEncoding})
    if (Attribute value = declared ? declared.get(key) : nullptr)
      attrs.set(key, value);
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

EntryEvaluator::EntryEvaluator(ModuleOp module, func::FuncOp entry,
                               const Settings &settings)
    : evaluator(module, settings), entry(entry),
      scope(evaluator.graph.addScope(Scope::Role::Function)) {
  scope->name = entry.getSymName();
}

bool EntryEvaluator::isSecretArgument(BlockArgument argument) {
  return secret::isSecret(argument.getType()) ||
         has(argument, attributes::kSecret);
}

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
  } else if (has(argument, attributes::kOutput)) {
    if (!isa<MemRefType>(type))
      return evaluator.refuse(entry, "argument " + Twine(number) +
                                         " is marked as an output, but is no "
                                         "memref");
    term = makeZeros(evaluator, getShape(type), getWidth(type)).base;
  } else {
    auto length = static_cast<uint32_t>(
        getShape(type).empty() ? 0 : getNumElements(getShape(type)));
    if (length > limits::kElements && isSecretArgument(argument))
      return evaluator.refuse(entry,
                              "argument " + Twine(number) +
                                  " is too large: the limit for a secret is " +
                                  Twine(limits::kElements) +
                                  " elements; process the data in pieces");
    term = evaluator.graph.addParameter(
        scope, {getWidth(type), length, isSecretArgument(argument)});
    NamedAttrList attrs;
    attrs.append(describeType(type, getShape(type)));
    copyNames(entry.getArgAttrDict(number), attrs);
    groups.push_back(entry.getArgAttr(number, attributes::kOptional));
    argumentAttrs.push_back(attrs.getDictionary(entry.getContext()));
  }

  if (isArray && !term->isArray())
    term = evaluator.arrays.splat(term, 1).base;
  if (auto memref = dyn_cast<MemRefType>(type))
    return Datum(evaluator.allocate(memref.getShape(), {{term}},
                                    !memref.getLayout().isIdentity()));
  return isArray ? Datum(Array{term}) : Datum(term);
}

LogicalResult EntryEvaluator::addResult(const Datum &datum, Type type,
                                        bool isMarkedSecret,
                                        DictionaryAttr declared) {
  Operation *exit = &entry.getBody().back().back();
  FailureOr<Shape> shape = Shape(getShape(type));
  const auto *reference = std::get_if<Reference>(&datum);
  if (reference)
    shape = getCommonShape(evaluator, exit, *reference, type);
  else if (ShapedType::isDynamicShape(*shape))
    shape = Shape(std::get<Array>(datum).shape);
  if (failed(shape))
    return failure();
  if (getNumElements(*shape) > limits::kElements)
    return evaluator.refuse(exit, "a result is too large: the limit is " +
                                      Twine(limits::kElements) + " elements");
  if (getNumElements(*shape) == 0)
    return evaluator.refuse(exit, "a result has no elements; leave it out");

  scope->yields.push_back(toResult(
      evaluator,
      reference ? load(evaluator, *reference, *shape, getWidth(type)) : datum,
      shape->empty()));
  secretResults.push_back(isMarkedSecret);
  NamedAttrList attrs;
  attrs.append(describeType(type, *shape));
  copyNames(declared, attrs);
  resultAttrs.push_back(attrs.getDictionary(entry.getContext()));
  return success();
}

LogicalResult EntryEvaluator::run() {
  addScalarRules(evaluator);
  addHeirRules(evaluator);
  addTensorRules(evaluator);
  addViewRules(evaluator);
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
    if (failed(addResult(datum, type,
                         secret::isSecret(type) ||
                             entry.getResultAttr(number, attributes::kSecret),
                         entry.getResultAttrDict(number))))
      return failure();
  for (auto [argument, datum] : llvm::zip(entry.getArguments(), arguments)) {
    const auto *reference = std::get_if<Reference>(&datum);
    if (!reference)
      continue;
    NamedAttrList declared;
    if (Attribute encoding =
            entry.getArgAttr(argument.getArgNumber(), attributes::kEncoding))
      declared.set(attributes::kEncoding, encoding);
    if ((evaluator.memory[reference->front().buffer].wasWritten ||
         has(argument, attributes::kOutput)) &&
        failed(addResult(datum, argument.getType(), isSecretArgument(argument),
                         declared.getDictionary(entry.getContext()))))
      return failure();
  }
  return evaluator.checkLimits(entry);
}

/// Takes the optional groups that nothing uses out of the signature.
static void dropUnusedGroups(func::FuncOp function,
                             ArrayRef<Attribute> groups) {
  auto isUsed = [](Value argument) {
    return llvm::any_of(argument.getUsers(), [](Operation *user) {
      return !isa<secret::RevealOp>(user) || !user->use_empty();
    });
  };
  DenseSet<Attribute> needed{Attribute()};
  for (auto [argument, group] : llvm::zip(function.getArguments(), groups))
    if (isUsed(argument))
      needed.insert(group);
  BitVector dropped(groups.size());
  for (auto [argument, group] : llvm::zip(function.getArguments(), groups)) {
    if (needed.contains(group))
      continue;
    dropped.set(argument.getArgNumber());
    for (Operation *user : llvm::make_early_inc_range(argument.getUsers()))
      user->erase();
  }
  (void)function.eraseArguments(dropped);
}

LogicalResult EntryEvaluator::evaluate() {
  auto inside = evaluator.graph.enter(scope);
  if (failed(run()))
    return failure();
  auto [assertions, status] = evaluator.checks.getState();
  if (!status->isZero())
    scope->yields.push_back(status);
  liveness.emplace(scope, assertions, evaluator.graph.getNumTerms());
  return success();
}

void EntryEvaluator::reportRefusal() {
  Refusal refusal = evaluator.refusal.value_or(
      Refusal{entry.getLoc(), "the program cannot be evaluated"});
  emitError(refusal.loc, refusal.message);
}

LogicalResult EntryEvaluator::checkSize() {
  uint64_t gates = 0;
  for (const Term *term : liveness->getTerms())
    gates += estimateGates(*term);
  if (gates <= limits::kGates)
    return success();
  return emitError(entry.getLoc())
         << "the program is too large: it has about " << gates
         << " gates that do not repeat, and the limit is " << limits::kGates
         << "; use narrower integers, put repeated work in loops or "
            "functions, or split the program";
}

LogicalResult EntryEvaluator::refuseCertainFailure() {
  const Term *assertion = findCertainFailure(scope, liveness->getTerms());
  if (!assertion)
    return success();
  const Check &check = evaluator.graph.getCheck(assertion->slot);
  return emitError(check.loc)
         << "every call would fail this check (" << check.kind.getValue()
         << "): " << (check.detail ? check.detail : check.message).getValue();
}

void EntryEvaluator::warnOfMissingSecrets() {
  auto isSecret = [](const Term *term) { return term->secret; };
  if (llvm::none_of(scope->parameters, isSecret)) {
    emitWarning(entry.getLoc(),
                "no argument is secret, so the server sees every input");
    return;
  }
  SmallVector<std::string> known;
  for (auto [number, attrs] : llvm::enumerate(resultAttrs)) {
    auto name = attrs.getAs<StringAttr>(attributes::kName);
    if (!isSecret(scope->yields[number]))
      known.push_back(name ? "'" + name.str() + "'"
                           : "result " + std::to_string(number + 1));
  }
  if (known.empty())
    return;
  emitWarning(entry.getLoc())
      << (resultAttrs.size() == 1 ? "the result" : llvm::join(known, ", "))
      << (known.size() == 1 ? " depends on no secret, so the server knows it"
                            : " depend on no secret, so the server knows them");
}

/// The status travels with the encrypted results, so there must be one.
LogicalResult EntryEvaluator::describeStatus() {
  if (scope->yields.size() == resultAttrs.size())
    return success();
  if (resultAttrs.empty())
    return emitError(entry.getLoc(),
                     "this function checks a secret, but has no result that "
                     "could tell of a failure; return some value");
  if (llvm::none_of(llvm::zip(secretResults, scope->yields), [](auto result) {
        return std::get<0>(result) || std::get<1>(result)->secret;
      }))
    secretResults.assign(secretResults.size(), true);

  Builder builder(entry.getContext());
  SmallVector<Attribute> checks;
  for (uint32_t number : liveness->getSecretChecks())
    checks.push_back(evaluator.graph.getCheck(number).getDictionary());
  secretResults.push_back(true);
  resultAttrs.push_back(builder.getDictionaryAttr(
      NamedAttribute(attributes::kStatus, builder.getArrayAttr(checks))));
  return success();
}

LogicalResult EntryEvaluator::emit() {
  if (failed(checkSize()) || failed(refuseCertainFailure()))
    return failure();
  warnOfMissingSecrets();
  if (failed(describeStatus()))
    return failure();

  Location loc = entry.getLoc();
  Block *body = evaluator.module.getBody();
  body->dropAllReferences();
  body->clear();
  func::FuncOp emitted = emitProgram(evaluator.graph, *liveness,
                                     evaluator.module, loc, secretResults);
  emitted->setAttr(attributes::kEntry, UnitAttr::get(loc.getContext()));
  emitted.setAllArgAttrs(argumentAttrs);
  emitted.setAllResultAttrs(resultAttrs);
  dropUnusedGroups(emitted, groups);
  dropForeignAttributes(evaluator.module);
  return success();
}
