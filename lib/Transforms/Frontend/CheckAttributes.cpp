//===- CheckAttributes.cpp - Refuses misspelt marks -----------------------===//

#include "lib/Transforms/Frontend/CheckAttributes.h"

#include "scytale/Transforms/Frontend/Attributes.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace scytale;

namespace {

enum Place : uint8_t {
  Argument = 1,
  Result = 2,
  Function = 4,
  Assertion = 8,
  OtherOp = 16,
};

struct KnownAttribute {
  StringLiteral name;
  unsigned places;
  StringLiteral placesInWords;
};

} // namespace

constexpr std::array kKnownAttributes = {
    KnownAttribute{attributes::kSecret, Argument | Result,
                   "a function's argument or result"},
    KnownAttribute{attributes::kName, Argument | Result,
                   "a function's argument or result"},
    KnownAttribute{attributes::kType, Argument | Result,
                   "a function's argument or result"},
    KnownAttribute{attributes::kBound, Argument, "a function's argument"},
    KnownAttribute{attributes::kOutput, Argument, "a function's argument"},
    KnownAttribute{attributes::kOptional, Argument, "a function's argument"},
    KnownAttribute{attributes::kEntry, Function, "a function"},
    KnownAttribute{attributes::kUnroll, OtherOp, "a loop or a linalg op"},
    KnownAttribute{attributes::kRounds, OtherOp, "a loop"},
    KnownAttribute{attributes::kCheck, Assertion, "a cf.assert"},
};

/// A name within this many edits of one of ours is taken for a slip.
constexpr unsigned kMostEdits = 2;

/// Whether the name is in one of our dialects, or seems meant to be.
static bool isMeantForUs(StringRef name) {
  auto [dialect, rest] = name.split('.');
  return rest.equals_insensitive("secret") ||
         dialect.edit_distance_insensitive("secret") <= 1 ||
         dialect.edit_distance_insensitive("scytale") <= kMostEdits;
}

static LogicalResult checkName(StringRef name, Place place, Location loc) {
  const KnownAttribute *nearest = llvm::min_element(
      kKnownAttributes, [&](const auto &lhs, const auto &rhs) {
        return name.edit_distance_insensitive(lhs.name) <
               name.edit_distance_insensitive(rhs.name);
      });
  if (name == nearest->name) {
    if (nearest->places & place)
      return success();
    return emitError(loc) << "'" << name << "' means nothing here; it goes on "
                          << nearest->placesInWords;
  }
  bool isNear = name.edit_distance_insensitive(nearest->name) <= kMostEdits;
  if (!isNear && !isMeantForUs(name))
    return success();
  InFlightDiagnostic error = emitError(loc)
                             << "unknown attribute '" << name << "'; ";
  if (isNear || name.ends_with_insensitive("secret"))
    return error << "did you mean '"
                 << (isNear ? nearest->name : attributes::kSecret) << "'?";
  return error << "docs/mlir-input.md lists those that Scytale reads";
}

static LogicalResult checkNames(ArrayRef<NamedAttribute> attributes,
                                Place place, Location loc) {
  return success(llvm::all_of(attributes, [&](NamedAttribute attribute) {
    return succeeded(checkName(attribute.getName(), place, loc));
  }));
}

static LogicalResult checkKind(cf::AssertOp op) {
  Attribute given = op->getAttr(attributes::kCheck);
  auto kind = dyn_cast_or_null<StringAttr>(given);
  if (!given ||
      (kind && llvm::is_contained(attributes::kCheckKinds, kind.getValue())))
    return success();
  return emitError(op.getLoc())
         << "'" << attributes::kCheck << "' must be one of these strings: "
         << llvm::join(attributes::kCheckKinds, ", ");
}

LogicalResult frontend::checkAttributes(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  auto assertion = dyn_cast<cf::AssertOp>(op);
  Place place = assertion ? Assertion : OtherOp;
  if (failed(checkNames(op->getDiscardableAttrDictionary().getValue(),
                        function ? Function : place, op->getLoc())))
    return failure();
  if (assertion)
    return checkKind(assertion);
  if (!function || function.isExternal())
    return success();
  for (BlockArgument argument : function.getArguments())
    if (failed(checkNames(function_interface_impl::getArgAttrs(
                              function, argument.getArgNumber()),
                          Argument, argument.getLoc())))
      return failure();
  for (unsigned number : llvm::seq(function.getNumResults()))
    if (failed(checkNames(
            function_interface_impl::getResultAttrs(function, number), Result,
            op->getLoc())))
      return failure();
  return success();
}
