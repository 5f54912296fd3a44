//===- Attributes.cpp - The attributes of the cggi dialect ----------------===//

#include "scytale/Dialect/CGGI/Attributes.h"

#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringSwitch.h"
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

LogicalResult check(bool isValid, Operation *op, NamedAttribute attribute) {
  if (isValid)
    return success();
  return emitError(op->getLoc())
         << "the attribute " << attribute.getName() << " = "
         << attribute.getValue()
         << " is unknown, misplaced or of the wrong type";
}

} // namespace

LogicalResult
cggi::CGGIDialect::verifyOperationAttribute(Operation *op,
                                            NamedAttribute attribute) {
  Attribute value = attribute.getValue();
  bool onModule = isa<ModuleOp>(op);
  bool onBootstrap = isa<CircuitBootstrapOp, BatchedCircuitBootstrapOp>(op);
  return check(llvm::StringSwitch<bool>(attribute.getName())
                   .Case(kParameters, onModule && isa<DictionaryAttr>(value))
                   .Case(kInsecure, onModule && isa<UnitAttr>(value))
                   .Case(kTighterTarget, onModule && isa<FloatAttr>(value))
                   .Case(kKeep, isa<SplitOp>(op) && isa<IntegerAttr>(value))
                   .Cases(kLog2Failure, kLog2Variance,
                          onBootstrap && isa<FloatAttr>(value))
                   .Cases(kOwnVariance, kAddedVariance, kRefreshAbove,
                          isa<JoinOp>(op) && isa<FloatAttr>(value))
                   .Default(false),
               op, attribute);
}

LogicalResult
cggi::CGGIDialect::verifyRegionArgAttribute(Operation *op, unsigned region,
                                            unsigned argument,
                                            NamedAttribute attribute) {
  return check(attribute.getName() == kLog2Variance &&
                   isa<FloatAttr>(attribute.getValue()),
               op, attribute);
}

LogicalResult cggi::CGGIDialect::verifyRegionResultAttribute(
    Operation *op, unsigned region, unsigned result, NamedAttribute attribute) {
  if (attribute.getName() == kTracked)
    return check(isa<UnitAttr>(attribute.getValue()), op, attribute);
  return check(
      llvm::is_contained({kLog2Failure, kLog2Variance, kLog2FloodedVariance},
                         attribute.getName().strref()) &&
          isa<FloatAttr>(attribute.getValue()),
      op, attribute);
}

bool hasParameters(ModuleOp module) { return module->hasAttr(kParameters); }

uint32_t getKeptDigits(Operation *op) {
  auto count = op->getAttrOfType<IntegerAttr>(kKeep);
  return count ? count.getValue().getLimitedValue(UINT32_MAX) : 0;
}

void setParameters(ModuleOp module, const ParameterSet &set) {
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

FailureOr<ParameterSet> getParameters(ModuleOp module) {
  Attribute attribute = module->getAttr(kParameters);
  if (!attribute)
    return emitError(module.getLoc())
           << "the module has no parameter set; run --attach-parameters first";
  llvm::Expected<ParameterSet> set = ParameterSet::fromJSON(
      toJSON(attribute),
      module->hasAttr(kInsecure) ? Security::Waived : Security::Required);
  if (auto target = module->getAttrOfType<FloatAttr>(kTighterTarget);
      target && set)
    set = set->tightened(target.getValueAsDouble());
  if (!set)
    return emitError(module.getLoc())
           << "invalid " << kParameters << ": " << toString(set.takeError());
  return std::move(*set);
}

} // namespace scytale
