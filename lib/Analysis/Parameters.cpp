//===- Parameters.cpp - A module's parameter set --------------------------===//

#include "scytale/Analysis/Parameters.h"

#include "mlir/IR/Builders.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
namespace json = llvm::json;

namespace scytale {
namespace {

constexpr StringLiteral kParameters = "cggi.parameters";
constexpr StringLiteral kInsecure = "cggi.insecure_parameters";
constexpr StringLiteral kTighterTarget = "cggi.log2_failure_target";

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
  module->removeAttr(kInsecure);
  module->removeAttr(kTighterTarget);
  if (!set.isSecure())
    module->setAttr(kInsecure, builder.getUnitAttr());
  if (set.log2FailureTarget() < set->log2FailureTarget)
    module->setAttr(kTighterTarget,
                    builder.getF64FloatAttr(set.log2FailureTarget()));
}

FailureOr<noise::ParameterSet> getParameters(ModuleOp module) {
  Attribute attribute = module->getAttr(kParameters);
  if (!attribute)
    return emitError(module.getLoc())
           << "the module has no parameter set; run --attach-parameters first";
  llvm::Expected<noise::ParameterSet> set = noise::ParameterSet::fromJSON(
      toJSON(attribute), module->hasAttr(kInsecure)
                             ? noise::Security::Waived
                             : noise::Security::Required);
  if (auto target = module->getAttrOfType<FloatAttr>(kTighterTarget);
      target && set)
    set = set->tightened(target.getValueAsDouble());
  if (!set)
    return emitError(module.getLoc())
           << "invalid " << kParameters << ": " << toString(set.takeError());
  return std::move(*set);
}

} // namespace scytale
