//===- Program.cpp - A checked module, as both emitters read it -----------===//

#include "Program.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Noise/NoiseModel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace scytale;
using namespace scytale::target;

std::optional<Prediction> target::getPrediction(DictionaryAttr notes) {
  if (!notes)
    return std::nullopt;
  auto failure = notes.getAs<FloatAttr>(kLog2Failure);
  auto variance = notes.getAs<FloatAttr>(kLog2Variance);
  if (!failure || !variance)
    return std::nullopt;
  Prediction prediction{failure.getValueAsDouble(),
                        variance.getValueAsDouble()};
  if (auto flooded = notes.getAs<FloatAttr>(kLog2FloodedVariance))
    prediction.log2FloodedVariance = flooded.getValueAsDouble();
  prediction.isTracked = notes.contains(kTracked);
  return prediction;
}

std::optional<JoinNoise> target::getJoinNoise(Operation *op) {
  auto get = [&](StringRef ofJoin, StringRef ofPackedOp) {
    return op->getAttrOfType<FloatAttr>(isa<cggi::JoinOp>(op) ? ofJoin
                                                              : ofPackedOp);
  };
  FloatAttr own = get(kOwnVariance, bulk::kOwnVariance);
  FloatAttr added = get(kAddedVariance, bulk::kAddedVariance);
  if (!own || !added)
    return std::nullopt;
  JoinNoise noise{{own.getValueAsDouble(), added.getValueAsDouble()}};
  if (FloatAttr limit = get(kRefreshAbove, bulk::kRefreshAbove))
    noise.limit = limit.getValueAsDouble();
  return noise;
}

unsigned target::getScalarWidth(Type type) {
  Type scalar = getElementTypeOrSelf(type);
  if (auto word = dyn_cast<cggi::WordType>(scalar))
    return word.getWidth();
  return scalar.isIndex() ? IndexType::kInternalStorageBitWidth
                          : scalar.getIntOrFloatBitWidth();
}

std::string target::getConstantBytes(TypedAttr constant) {
  std::string bytes;
  auto append = [&](const APInt &value) {
    for (unsigned low = 0; low < value.getBitWidth(); low += 8)
      bytes.push_back(static_cast<char>(value.extractBitsAsZExtValue(
          std::min(8U, value.getBitWidth() - low), low)));
  };
  if (auto scalar = dyn_cast<IntegerAttr>(constant))
    append(scalar.getValue());
  else if (auto splat = dyn_cast<SplatElementsAttr>(constant))
    append(splat.getSplatValue<APInt>());
  else
    llvm::for_each(cast<DenseIntElementsAttr>(constant), append);
  return bytes;
}

SmallVector<Value> target::getOperandsByPart(bulk::WideSumOp sum) {
  SmallVector<Value> operands{sum.getBias()};
  for (auto [addends, weights, valueBase, weightBase, scale] :
       llvm::zip_equal(sum.getAddends(), sum.getWeights(), sum.getValueBases(),
                       sum.getWeightBases(), sum.getScales()))
    operands.append({addends, weights, valueBase, weightBase, scale});
  return operands;
}

StringRef target::getCastName(Operation *cast) {
  if (!isa<arith::IndexCastOp>(cast))
    return cast->getName().stripDialect();
  bool narrows = getScalarWidth(cast->getResult(0).getType()) <
                 getScalarWidth(cast->getOperand(0).getType());
  return narrows ? "trunci" : "extsi";
}

bool target::isClearBinaryOp(Operation *op) {
  return core::isTotalOp(op) ||
         isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
             arith::OrIOp, arith::XOrIOp>(op);
}

std::string target::getNodeName(Operation &node) {
  bool hasPublicAmount =
      llvm::any_of(node.getOperandTypes(), llvm::IsaPred<IntegerType>);
  return (node.getName().stripDialect() + (hasPublicAmount ? "_by" : "")).str();
}

NetworkLayout::NetworkLayout(cggi::NetworkOp network) {
  unsigned numNodes = 0;
  for (Operation &node : network.getBody()->without_terminator()) {
    for (Value operand : node.getOperands()) {
      SmallVector<Value> &inputs =
          isa<cggi::SelectorType>(operand.getType()) ? selectors
          : isa<IntegerType>(operand.getType())      ? amounts
                                                     : digits;
      if (positions.try_emplace(operand, inputs.size()).second)
        inputs.push_back(operand);
    }
    positions[node.getResult(0)] = numNodes++;
  }
}

//===----------------------------------------------------------------------===//
// What the runtime has
//===----------------------------------------------------------------------===//

static bool isRuntimeScalar(Type type) {
  return isa<cggi::WordType, IndexType>(type) ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() > 0);
}

static bool isRuntimeType(Type type) {
  if (auto array = dyn_cast<RankedTensorType>(type))
    return array.getRank() == 1 && array.hasStaticShape() &&
           isRuntimeScalar(array.getElementType());
  return isRuntimeScalar(type) ||
         isa<cggi::DigitType, cggi::SelectorType, bulk::PackedType,
             bulk::AddendsType, bulk::WideType>(type);
}

static bool isRuntimeOp(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<IntegerAttr, DenseIntElementsAttr>(constant.getValue());
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return select.getCondition().getType().isInteger(1);
  if (isClearBinaryOp(op) || isa<arith::CmpIOp, arith::ExtUIOp, arith::ExtSIOp,
                                 arith::TruncIOp, arith::IndexCastOp>(op))
    return !isa<TensorType>(op->getResult(0).getType());
  if (auto function = dyn_cast<func::FuncOp>(op))
    return function.getBody().hasOneBlock() && isa<ModuleOp>(op->getParentOp());
  return isa_and_present<cggi::CGGIDialect>(op->getDialect()) ||
         onlyMovesValues(op) ||
         isa<bulk::PackOp, bulk::PackedLookupOp, bulk::PackedStoreOp,
             bulk::AddendsOp, bulk::WideSumOp, bulk::WideWordOp, cf::AssertOp>(
             op);
}

static LogicalResult verifyRunnable(Operation *op) {
  if (!isRuntimeOp(op))
    return op->emitOpError("cannot be emitted; run --mlir-to-cggi-cbs first");
  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions())
    llvm::append_range(types, region.getArgumentTypes());
  for (Type type : types)
    if (!isRuntimeType(type))
      return op->emitOpError()
             << "has the type " << type << ", which cannot be "
             << "emitted; run --mlir-to-cggi-cbs first";
  if ((isa<cggi::CircuitBootstrapOp, cggi::BatchedCircuitBootstrapOp>(op) &&
       !getPrediction(op->getDiscardableAttrDictionary())) ||
      (isa<bulk::PackedLookupOp, bulk::PackedStoreOp>(op) &&
       !getJoinNoise(op)) ||
      (isa<bulk::PackedStoreOp>(op) &&
       !op->hasAttrOfType<FloatAttr>(bulk::kRowLimit)) ||
      (isa<bulk::WideSumOp>(op) &&
       !(op->hasAttrOfType<DenseF64ArrayAttr>(bulk::kFreshPlan) &&
         op->hasAttrOfType<DenseF64ArrayAttr>(bulk::kDigitPlan))))
    return op->emitOpError(
        "has no failure probability; run --check-noise first");
  return success();
}

//===----------------------------------------------------------------------===//
// The entry's signature
//===----------------------------------------------------------------------===//

static int64_t countElements(Type type) {
  auto array = dyn_cast<RankedTensorType>(type);
  return array ? array.getNumElements() : 1;
}

/// `type` is the port's in the IR: signless, flat, and a word if secret.
static FailureOr<Port> readPort(func::FuncOp entry, Type type,
                                DictionaryAttr notes, std::string name) {
  Type scalar = getElementTypeOrSelf(type);
  if (!isRuntimeScalar(scalar))
    return entry.emitOpError() << "has " << type << " as " << name
                               << ", which is neither an integer nor a word";
  Port port = {std::move(name),
               IntegerType::get(type.getContext(), getScalarWidth(type)),
               {},
               isa<cggi::WordType>(scalar),
               getPrediction(notes)};
  Type declared = type;
  if (notes) {
    if (auto sourceName = notes.getAs<StringAttr>(attributes::kName))
      port.name = sourceName.str();
    if (auto sourceType = notes.getAs<TypeAttr>(attributes::kType))
      declared = sourceType.getValue();
    if (auto path = notes.getAs<ArrayAttr>(attributes::kPath))
      for (Attribute step : path)
        port.path.push_back(
            isa<UnitAttr>(step)
                ? std::nullopt
                : std::optional(cast<StringAttr>(step).getValue()));
    if (auto records = notes.getAs<ArrayAttr>(attributes::kRecords))
      llvm::append_range(port.records, records.getAsValueRange<StringAttr>());
    port.encoding = Encoding::of(notes);
  }
  if (declared != type) {
    auto array = dyn_cast<RankedTensorType>(declared);
    auto element =
        dyn_cast<IntegerType>(array ? array.getElementType() : declared);
    if (!element || element.getWidth() != port.element.getWidth() ||
        (array && !array.hasStaticShape()) ||
        countElements(declared) != countElements(type))
      return entry.emitOpError()
             << "declares " << port.name << " as " << declared << ", which "
             << type << " cannot hold";
    port.element = element;
  }
  if (auto array = dyn_cast<RankedTensorType>(declared))
    port.shape.assign(array.getShape().begin(), array.getShape().end());
  if (port.shape.empty() == isa<RankedTensorType>(type))
    return entry.emitOpError() << "declares " << port.name << " as " << declared
                               << ", but only ports with dimensions are arrays";
  if (llvm::count(port.path, std::nullopt) > std::ssize(port.shape))
    return entry.emitOpError() << "declares " << port.name << " as " << declared
                               << ", but its path goes through more arrays";
  auto complain = [&] { return entry.emitError() << port.name << " "; };
  if (port.encoding &&
      failed(port.encoding->verifyPort(port.element, port.shape, complain)))
    return failure();
  return port;
}

static LogicalResult readSignature(Program &program) {
  func::FuncOp entry = program.entry;
  for (auto [position, type] : llvm::enumerate(entry.getArgumentTypes())) {
    FailureOr<Port> port = readPort(entry, type, entry.getArgAttrDict(position),
                                    "arg" + std::to_string(position));
    if (failed(port))
      return failure();
    // At the noise that an argument is assumed to have, it meets the target.
    if (auto assumed =
            entry.getArgAttrOfType<FloatAttr>(position, kLog2Variance))
      port->prediction = Prediction{program.parameters->log2FailureTarget,
                                    assumed.getValueAsDouble()};
    program.arguments.push_back(std::move(*port));
  }
  for (auto [position, type] : llvm::enumerate(entry.getResultTypes())) {
    FailureOr<Port> port =
        readPort(entry, type, entry.getResultAttrDict(position),
                 "result" + std::to_string(position));
    if (failed(port))
      return failure();
    if (port->isSecret && !port->prediction)
      return entry.emitOpError() << "has no failure probability for "
                                 << port->name << "; run --check-noise first";
    program.results.push_back(std::move(*port));
  }
  return success();
}

/// Takes the status out of the results, since it is no part of the signature.
static LogicalResult readStatus(Program &program,
                                const noise::NoiseModel &model) {
  func::FuncOp entry = program.entry;
  for (unsigned position : llvm::seq(entry.getNumResults())) {
    auto entries =
        entry.getResultAttrOfType<ArrayAttr>(position, attributes::kStatus);
    if (!entries)
      continue;
    std::vector<Check> checks;
    for (DictionaryAttr each : entries.getAsRange<DictionaryAttr>())
      checks.push_back(Check::of(each));
    auto word = dyn_cast<cggi::WordType>(entry.getResultTypes()[position]);
    if (position + 1 != entry.getNumResults() || !word ||
        word.getWidth() < llvm::Log2_64_Ceil(checks.size() + 1))
      return entry.emitOpError() << "needs a last result of at least "
                                 << llvm::Log2_64_Ceil(checks.size() + 1)
                                 << " secret bits as its status";
    program.status = {std::move(program.results.back()), std::move(checks),
                      model.longestPath({}, /*uses=*/1, model.digitWidth(),
                                        noise::NoiseClass::Result)};
    program.results.pop_back();
    if (llvm::none_of(program.results, [](const Port &port) {
          return port.isSecret && !llvm::is_contained(port.shape, 0);
        }))
      return entry.emitOpError(
          "has secret checks, but no secret result to carry their status");
  }
  return success();
}

FailureOr<Program> Program::read(ModuleOp module) {
  WalkResult walk = module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != module && failed(verifyRunnable(op)))
      return WalkResult::interrupt();
    return isa<cggi::NetworkOp>(op) ? WalkResult::skip()
                                    : WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  FailureOr<ParameterSet> parameters = getParameters(module);
  if (failed(parameters))
    return failure();

  Program program = {std::move(*parameters)};
  llvm::append_range(program.functions, module.getOps<func::FuncOp>());
  auto entries =
      llvm::filter_to_vector(program.functions, [](func::FuncOp function) {
        return function->hasAttr(attributes::kEntry);
      });
  if (entries.size() != 1)
    return emitError(module.getLoc())
           << "expected one function marked " << attributes::kEntry << ", not "
           << entries.size();
  program.entry = entries.front();
  noise::NoiseModel model = program.parameters.noiseModel();
  if (failed(readSignature(program)) || failed(readStatus(program, model)))
    return failure();
  double refreshed = model.refreshedVariance();
  program.refreshed = {
      std::log2(refreshed),
      std::log2(model.floodedVariance(refreshed).value_or(refreshed))};
  return program;
}
