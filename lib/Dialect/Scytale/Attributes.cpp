//===- Attributes.cpp - Our attributes on other dialects' ops -------------===//

#include "scytale/Dialect/Scytale/Attributes.h"

#include "scytale/Dialect/Scytale/Encoding.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::attributes;

namespace {

enum Place : uint8_t {
  Argument = 1,
  Result = 2,
  Port = Argument | Result,
  Function = 4,
  Assertion = 8,
  OtherOp = 16,
};

struct Rule {
  StringLiteral name;
  Place places;
  bool (*accepts)(Attribute);
  StringLiteral accepted;
};

} // namespace

template <typename AttrT>
static bool is(Attribute value) {
  return isa<AttrT>(value);
}

static bool isPositive(Attribute value) {
  auto number = dyn_cast<IntegerAttr>(value);
  return number && number.getValue().isStrictlyPositive();
}

static bool isPath(Attribute value) {
  auto path = dyn_cast<ArrayAttr>(value);
  return path && !path.empty() && isa<StringAttr>(path.getValue().front()) &&
         llvm::all_of(path, llvm::IsaPred<StringAttr, UnitAttr>);
}

static bool isNames(Attribute value) {
  auto names = dyn_cast<ArrayAttr>(value);
  return names && llvm::all_of(names, llvm::IsaPred<StringAttr>);
}

static bool isCheckKind(Attribute value) {
  auto kind = dyn_cast_or_null<StringAttr>(value);
  return kind && llvm::is_contained(kCheckKinds, kind.getValue());
}

static bool isCheckList(Attribute value) {
  auto checks = dyn_cast<ArrayAttr>(value);
  return checks && !checks.empty() && llvm::all_of(checks, [](Attribute each) {
           auto check = dyn_cast<DictionaryAttr>(each);
           return check && isCheckKind(check.get("kind")) &&
                  check.getAs<StringAttr>("message") &&
                  check.getAs<LocationAttr>("location");
         });
}

constexpr std::array kRules = {
    Rule{kSecret, Port, is<Attribute>, "a flag"},
    Rule{kName, Port, is<StringAttr>, "a string"},
    Rule{kType, Port, is<TypeAttr>, "a type"},
    Rule{kPath, Port, isPath, "a name, then names and units"},
    Rule{kRecords, Port, isNames, "a list of names"},
    Rule{kEncoding, Port, is<DictionaryAttr>, "a dictionary"},
    Rule{kBound, Argument, is<DenseIntElementsAttr>, "dense integers"},
    Rule{kOutput, Argument, is<Attribute>, "a flag"},
    Rule{kOptional, Argument, is<StringAttr>, "a string"},
    Rule{kStatus, Result, isCheckList, "a list of checks"},
    Rule{kEntry, Function, is<Attribute>, "a flag"},
    Rule{kCheck, Assertion, isCheckKind,
         "a kind that docs/guide/checks.md lists"},
    Rule{kDetail, Assertion, is<StringAttr>, "a string"},
    Rule{kUnroll, OtherOp, isPositive, "a positive integer"},
    Rule{kStrict, OtherOp, is<UnitAttr>, "no value"},
    Rule{kRounds, OtherOp, isPositive, "a positive integer"},
    Rule{kQuiet, OtherOp, is<DenseI32ArrayAttr>, "an array of i32"},
};

/// A name within this many edits of one of ours is taken for a slip.
constexpr unsigned kMostEdits = 2;

static StringRef describe(Place places) {
  switch (places) {
  case Argument:
    return "a function's argument";
  case Result:
    return "a function's result";
  case Port:
    return "a function's argument or result";
  case Function:
    return "a function";
  case Assertion:
    return "a cf.assert";
  case OtherOp:
    return "an op in a function's body";
  }
  llvm_unreachable("not a place");
}

/// The rule whose name this is or may be meant for, or null.
static const Rule *findNearest(StringRef name) {
  auto distance = [&](const Rule &rule) {
    return name.edit_distance_insensitive(rule.name);
  };
  const Rule *nearest =
      llvm::min_element(kRules, [&](const Rule &lhs, const Rule &rhs) {
        return distance(lhs) < distance(rhs);
      });
  if (distance(*nearest) <= kMostEdits)
    return nearest;
  return name.ends_with_insensitive(".secret") ? &kRules.front() : nullptr;
}

static LogicalResult verify(NamedAttribute attribute, Place place,
                            Location loc) {
  StringRef name = attribute.getName();
  const Rule *rule = llvm::find_if(
      kRules, [&](const Rule &known) { return known.name == name; });
  if (rule == kRules.end()) {
    InFlightDiagnostic error = emitError(loc)
                               << "unknown attribute '" << name << "'; ";
    if (const Rule *nearest = findNearest(name))
      return error << "did you mean '" << nearest->name << "'?";
    return error
           << "docs/reference/mlir-input.md lists those that Scytale reads";
  }
  if (!(rule->places & place))
    return emitError(loc) << "'" << name << "' means nothing here; it goes on "
                          << describe(rule->places);
  if (!rule->accepts(attribute.getValue()))
    return emitError(loc) << "'" << name << "' must be " << rule->accepted;
  if (name == kEncoding)
    return Encoding::verify(attribute.getValue(), [&] {
      return emitError(loc) << "'" << name << "' ";
    });
  return success();
}

LogicalResult attributes::verifyOnOp(Operation *op, NamedAttribute attribute) {
  Place place = isa<cf::AssertOp>(op) ? Assertion : OtherOp;
  return verify(attribute, isa<FunctionOpInterface>(op) ? Function : place,
                op->getLoc());
}

LogicalResult attributes::verifyOnArgument(Operation *function, unsigned number,
                                           NamedAttribute attribute) {
  Region &body = function->getRegion(0);
  return verify(attribute, Argument,
                number < body.getNumArguments()
                    ? body.getArgument(number).getLoc()
                    : function->getLoc());
}

LogicalResult attributes::verifyOnResult(Operation *function,
                                         NamedAttribute attribute) {
  return verify(attribute, Result, function->getLoc());
}

static bool looksLikeOurs(NamedAttribute attribute) {
  StringRef name = attribute.getName();
  StringRef dialect = name.split('.').first;
  return dialect.edit_distance_insensitive("secret") <= 1 ||
         dialect.edit_distance_insensitive("scytale") <= kMostEdits ||
         findNearest(name);
}

LogicalResult attributes::refuseMisspellings(Operation *op) {
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (looksLikeOurs(attribute) && failed(verifyOnOp(op, attribute)))
      return failure();
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return success();
  for (unsigned number : llvm::seq(function.getNumArguments()))
    for (NamedAttribute attribute : function.getArgAttrs(number))
      if (looksLikeOurs(attribute) &&
          failed(verifyOnArgument(op, number, attribute)))
        return failure();
  for (unsigned number : llvm::seq(function.getNumResults()))
    for (NamedAttribute attribute : function.getResultAttrs(number))
      if (looksLikeOurs(attribute) && failed(verifyOnResult(op, attribute)))
        return failure();
  return success();
}

Check Check::of(Operation *assertion) {
  auto kind = assertion->getAttrOfType<StringAttr>(kCheck);
  return {kind ? kind : StringAttr::get(assertion->getContext(), kAssertion),
          cast<cf::AssertOp>(assertion).getMsgAttr(), assertion->getLoc(),
          assertion->getAttrOfType<StringAttr>(kDetail)};
}

Check Check::of(DictionaryAttr entry) {
  return {entry.getAs<StringAttr>("kind"), entry.getAs<StringAttr>("message"),
          entry.getAs<LocationAttr>("location"),
          entry.getAs<StringAttr>("detail")};
}

DictionaryAttr Check::getDictionary() const {
  SmallVector<NamedAttribute> fields{
      {"kind", kind}, {"location", LocationAttr(loc)}, {"message", message}};
  if (detail)
    fields.emplace_back("detail", detail);
  return DictionaryAttr::get(loc.getContext(), fields);
}
