//===- Checks.cpp - Checks and the status, for both emitters --------------===//

#include "Checks.h"

#include "scytale/Dialect/Scytale/Attributes.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;

/// The runtime's `CheckKind`. The first is the default.
static constexpr StringLiteral kinds[] = {"assertion", "raise",     "abort",
                                          "index",     "division",  "value",
                                          "overflow",  "loop_bound"};

static FailureOr<Check> makeCheck(Operation *owner, Attribute kind,
                                  StringRef message, LocationAttr location,
                                  StringAttr detail) {
  auto name = dyn_cast_if_present<StringAttr>(kind);
  if (kind && !(name && llvm::is_contained(kinds, name.getValue())))
    return owner->emitOpError() << "has a check of the unknown kind " << kind;
  return Check{name ? name.getValue() : StringRef(kinds[0]), message,
               location ? location.findInstanceOf<FileLineColLoc>() : nullptr,
               detail ? detail.getValue() : ""};
}

FailureOr<Check> Check::read(cf::AssertOp assertion) {
  return makeCheck(assertion, assertion->getAttr(attributes::kCheck),
                   assertion.getMsg(), assertion.getLoc(),
                   assertion->getAttrOfType<StringAttr>(attributes::kDetail));
}

FailureOr<std::vector<Check>> Check::readStatus(Attribute entries,
                                                Operation *entry) {
  auto malformed = [&] {
    return entry->emitOpError()
           << "needs a list of checks, each with a message, as "
           << attributes::kStatus;
  };
  auto list = dyn_cast<ArrayAttr>(entries);
  if (!list || list.empty())
    return malformed();
  std::vector<Check> checks;
  for (Attribute item : list) {
    auto fields = dyn_cast<DictionaryAttr>(item);
    auto message = fields ? fields.getAs<StringAttr>("message") : nullptr;
    if (!message)
      return malformed();
    FailureOr<Check> check =
        makeCheck(entry, fields.get("kind"), message.getValue(),
                  fields.getAs<LocationAttr>("location"),
                  fields.getAs<StringAttr>("detail"));
    if (failed(check))
      return failure();
    checks.push_back(*check);
  }
  return checks;
}
