//===- Checks.cpp - Checks and the status, for both emitters --------------===//

#include "Checks.h"

#include "scytale/Dialect/Scytale/Attributes.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;

static Check makeCheck(StringAttr kind, StringRef message,
                       LocationAttr location, StringAttr detail) {
  return {kind ? kind.getValue() : StringRef(attributes::kAssertion), message,
          location.findInstanceOf<FileLineColLoc>(),
          detail ? detail.getValue() : ""};
}

Check Check::read(cf::AssertOp assertion) {
  return makeCheck(assertion->getAttrOfType<StringAttr>(attributes::kCheck),
                   assertion.getMsg(), assertion.getLoc(),
                   assertion->getAttrOfType<StringAttr>(attributes::kDetail));
}

std::vector<Check> Check::readStatus(ArrayAttr entries) {
  std::vector<Check> checks;
  for (DictionaryAttr fields : entries.getAsRange<DictionaryAttr>())
    checks.push_back(makeCheck(fields.getAs<StringAttr>("kind"),
                               fields.getAs<StringAttr>("message"),
                               fields.getAs<LocationAttr>("location"),
                               fields.getAs<StringAttr>("detail")));
  return checks;
}
