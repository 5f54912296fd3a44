//===- Parameters.cpp - A module's parameter set --------------------------===//

#include "scytale/Analysis/Parameters.h"

#include "mlir/IR/Builders.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
namespace json = llvm::json;

namespace scytale {
namespace {

constexpr StringLiteral kParameters = "cggi.parameters";

Attribute toAttribute(Builder &builder, const json::Value &value) {
  if (const json::Object *object = value.getAsObject()) {
    SmallVector<NamedAttribute> fields;
    for (const auto &[key, field] : *object)
      fields.push_back(builder.getNamedAttr(key, toAttribute(builder, field)));
    return builder.getDictionaryAttr(fields);
  }
  if (std::optional<int64_t> integer = value.getAsInteger())
    return builder.getI64IntegerAttr(*integer);
  if (std::optional<double> number = value.getAsNumber())
    return builder.getF64FloatAttr(*number);
  return builder.getStringAttr(value.getAsString().value_or(""));
}

/// What JSON cannot hold becomes null, which no field accepts.
json::Value toJSON(Attribute attribute) {
  if (auto dictionary = dyn_cast<DictionaryAttr>(attribute)) {
    json::Object object;
    for (NamedAttribute field : dictionary)
      object[field.getName().strref()] = toJSON(field.getValue());
    return object;
  }
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return integer.getValue().trySExtValue();
  if (auto number = dyn_cast<FloatAttr>(attribute))
    return number.getValueAsDouble();
  if (auto text = dyn_cast<StringAttr>(attribute))
    return text.strref();
  return nullptr;
}

} // namespace

void setParameters(ModuleOp module, const noise::ParameterSet &set) {
  Builder builder(module);
  module->setAttr(kParameters, toAttribute(builder, set.toJSON()));
}

FailureOr<noise::ParameterSet> getParameters(ModuleOp module) {
  Attribute attribute = module->getAttr(kParameters);
  if (!attribute)
    return emitError(module.getLoc())
           << "the module has no parameter set; run --attach-parameters first";
  llvm::Expected<noise::ParameterSet> set =
      noise::ParameterSet::fromJSON(toJSON(attribute));
  if (!set)
    return emitError(module.getLoc())
           << "invalid " << kParameters << ": " << toString(set.takeError());
  return std::move(*set);
}

} // namespace scytale
