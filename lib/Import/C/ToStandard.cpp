//===- ToStandard.cpp - From the LLVM dialect to source MLIR --------------===//

#include "lib/Import/C/ToStandard.h"

#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace scytale;
using scytale::c::Parameter;
using scytale::c::Port;
using scytale::c::Program;
namespace marker = scytale::c::marker;

Location c::toLocation(MLIRContext *context, const Place &place) {
  if (place.line == 0)
    return UnknownLoc::get(context);
  return FileLineColLoc::get(context, place.file, place.line, place.column);
}

/// The op with the same operands and result as an LLVM op or a marker.
static StringRef getCounterpart(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("add", "arith.addi")
      .Case("sub", "arith.subi")
      .Case("mul", "arith.muli")
      .Case("udiv", "arith.divui")
      .Case("sdiv", "arith.divsi")
      .Case("urem", "arith.remui")
      .Case("srem", "arith.remsi")
      .Case("and", "arith.andi")
      .Case("or", "arith.ori")
      .Case("xor", "arith.xori")
      .Case("shl", "arith.shli")
      .Case("lshr", "arith.shrui")
      .Case("ashr", "arith.shrsi")
      .Case("zext", "arith.extui")
      .Case("sext", "arith.extsi")
      .Case("trunc", "arith.trunci")
      .Case("select", "arith.select")
      .Case("intr.umin", "arith.minui")
      .Case("intr.smin", "arith.minsi")
      .Case("intr.umax", "arith.maxui")
      .Case("intr.smax", "arith.maxsi")
      .Case("intr.abs", "math.absi")
      .Case("intr.ctpop", "math.ctpop")
      .Case("intr.ctlz", "math.ctlz")
      .Case("intr.cttz", "math.cttz")
      .Default("");
}

static StringRef getMarkerKind(Operation *op) {
  auto call = dyn_cast_if_present<LLVM::CallOp>(op);
  return call ? marker::kindOf(call.getCallee().value_or("")) : "";
}

/// A marker's operand that is a constant, such as a position in one of the
/// program's tables.
static size_t getNumber(Value operand) {
  APInt number;
  (void)matchPattern(operand, m_ConstantInt(&number));
  return number.getZExtValue();
}

static Type getFloatType(MLIRContext *context, unsigned width) {
  Builder builder(context);
  if (width == 16)
    return builder.getF16Type();
  return width == 32 ? builder.getF32Type() : builder.getF64Type();
}

/// Moves a counted loop's blocks into an `scf.for`. The header runs in each
/// round, and once more after the last.
static void raiseLoop(LLVM::CallOp test) {
  Block *header = test->getBlock();
  auto branch = cast<cf::CondBranchOp>(header->getTerminator());
  Location loc = test.getLoc();
  Value counter = test->getOperand(0);
  Value rounds = test->getOperand(1);
  SetVector<Block *> blocks;
  blocks.insert(header);
  blocks.insert(branch.getTrueDest());
  for (size_t i = 1; i < blocks.size(); ++i)
    blocks.insert_range(blocks[i]->getSuccessors());

  auto builder = OpBuilder::atBlockBegin(header);
  Value one =
      arith::ConstantOp::create(builder, loc, builder.getI64IntegerAttr(1));
  SmallVector<Value> carried(header->getArguments());
  SmallVector<Type> types(header->getArgumentTypes());
  auto loop = scf::ForOp::create(builder, loc, counter, rounds, one, carried);
  if (size_t most = getNumber(test->getOperand(2)))
    loop->setAttr(attributes::kMaxIter,
                  builder.getI64IntegerAttr(static_cast<int64_t>(most)));
  builder.setInsertionPointToStart(loop.getBody());
  auto round = scf::ExecuteRegionOp::create(builder, loc, types);
  scf::YieldOp::create(builder, loc, round.getResults());

  IRMapping inside;
  inside.map(carried, loop.getRegionIterArgs());
  inside.map(counter, loop.getInductionVar());
  builder.createBlock(&round.getRegion());
  for (Operation *op = loop->getNextNode(); op != branch;
       op = op->getNextNode())
    if (op != test)
      builder.clone(*op, inside);
  cf::BranchOp::create(builder, loc, branch.getTrueDest(),
                       branch.getTrueDestOperands());
  Block *next = builder.createBlock(&round.getRegion(), {}, types,
                                    SmallVector<Location>(types.size(), loc));
  scf::YieldOp::create(builder, loc, next->getArguments());
  for (Block *block : llvm::drop_begin(blocks))
    block->moveBefore(next);
  round.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(inside.lookupOrDefault(operand.get()));
    for (BlockOperand &successor : op->getBlockOperands())
      if (successor.get() == header)
        successor.set(next);
  });

  builder.setInsertionPoint(branch);
  cf::BranchOp::create(builder, loc, branch.getFalseDest(),
                       branch.getFalseDestOperands());
  branch.erase();
  test.erase();
  for (auto [argument, result] : llvm::zip(carried, loop.getResults()))
    argument.replaceAllUsesExcept(argument == counter ? rounds : result, loop);
}

namespace {

class Converter {
public:
  Converter(MLIRContext *context, const Program &program)
      : program(program), builder(context),
        loc(c::toLocation(context, program.place)),
        module(ModuleOp::create(loc)) {}
  FailureOr<OwningOpRef<ModuleOp>> run(Region &body);

private:
  void addArguments(const DenseSet<unsigned> &written);
  Value getColumn(unsigned number);
  void addResults();
  LogicalResult convert(Operation *op);
  Value convertAccess(LLVM::CallOp call);
  Value convertFloatOp(LLVM::CallOp call);
  bool convertTerminator(Operation *op);
  RankedTensorType getType(const Port &port,
                           IntegerType::SignednessSemantics signedness);
  RankedTensorType getDeclaredType(const Port &port) {
    if (port.isFloat)
      return RankedTensorType::get(
          program.columns[port.column].shape,
          getFloatType(builder.getContext(), port.width));
    return getType(port,
                   port.isSigned ? IntegerType::Signed : IntegerType::Unsigned);
  }
  NamedAttrList describe(const Parameter &parameter, const Port &port);

  const Program &program;
  OpBuilder builder;
  Location loc;
  OwningOpRef<ModuleOp> module;
  func::FuncOp entry;
  /// The buffers made so far, by their number in the program.
  DenseMap<unsigned, Value> columns;
  SmallVector<const Port *> outputs;
};

} // namespace

RankedTensorType
Converter::getType(const Port &port,
                   IntegerType::SignednessSemantics signedness) {
  return RankedTensorType::get(
      program.columns[port.column].shape,
      IntegerType::get(builder.getContext(), port.width, signedness));
}

NamedAttrList Converter::describe(const Parameter &parameter,
                                  const Port &port) {
  NamedAttrList attributes;
  attributes.set(attributes::kName, builder.getStringAttr(port.getName()));
  SmallVector<Attribute> path;
  for (const std::string &step : port.getPath())
    path.push_back(step.empty() ? Attribute(builder.getUnitAttr())
                                : builder.getStringAttr(step));
  if (!path.empty())
    attributes.set(attributes::kPath, builder.getArrayAttr(path));
  if (parameter.isSecret)
    attributes.set(attributes::kSecret, builder.getUnitAttr());
  return attributes;
}

Value Converter::getColumn(unsigned number) {
  Value &buffer = columns[number];
  if (buffer)
    return buffer;
  const c::Column &column = program.columns[number];
  Type element = builder.getIntegerType(column.width);
  Attribute initial = builder.getUnitAttr();
  if (!column.initial.empty())
    initial = DenseElementsAttr::get(
        RankedTensorType::get(column.shape, element), column.initial);
  auto type = MemRefType::get(column.shape, element);
  std::string name = "column." + std::to_string(number);
  OpBuilder outside(entry);
  memref::GlobalOp::create(outside, loc, name, builder.getStringAttr("private"),
                           type, initial, /*constant=*/false,
                           /*alignment=*/IntegerAttr());
  auto first = OpBuilder::atBlockBegin(&entry.front());
  return buffer = memref::GetGlobalOp::create(first, loc, type, name);
}

void Converter::addArguments(const DenseSet<unsigned> &written) {
  SmallVector<DictionaryAttr> notes;
  for (const Parameter &parameter : program.parameters) {
    if (parameter.input == Parameter::Input::No)
      continue;
    Location at = c::toLocation(builder.getContext(), parameter.place);
    for (const Port &port : parameter.ports) {
      NamedAttrList attributes = describe(parameter, port);
      if (parameter.input == Parameter::Input::IfUsed)
        attributes.set(attributes::kOptional,
                       builder.getStringAttr(parameter.name));
      notes.push_back(attributes.getDictionary(builder.getContext()));
      RankedTensorType type = getType(port, IntegerType::Signless);
      Value bits = tensor::BitcastOp::create(
          builder, at, type,
          entry.front().addArgument(getDeclaredType(port), at));
      // A table may be too large to copy, so it is read where it is.
      if (!written.contains(port.column))
        columns[port.column] = bufferization::ToBufferOp::create(
            builder, at,
            MemRefType::get(type.getShape(), type.getElementType()), bits,
            /*read_only=*/true);
      else
        bufferization::MaterializeInDestinationOp::create(
            builder, at, Type(), bits, getColumn(port.column),
            /*restrict=*/false, /*writable=*/true);
    }
  }
  entry.setType(builder.getFunctionType(entry.front().getArgumentTypes(), {}));
  entry.setAllArgAttrs(notes);
}

void Converter::addResults() {
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> notes;
  for (const Parameter &parameter : program.parameters) {
    if (!parameter.isOutput)
      continue;
    for (const Port &port : parameter.ports) {
      outputs.push_back(&port);
      types.push_back(getDeclaredType(port));
      notes.push_back(
          describe(parameter, port).getDictionary(builder.getContext()));
    }
  }
  entry.setType(builder.getFunctionType(entry.getArgumentTypes(), types));
  entry.setAllResultAttrs(notes);
}

Value Converter::convertFloatOp(LLVM::CallOp call) {
  const c::FloatOp &op = program.floatOps[getNumber(call->getOperand(0))];
  Location at = call.getLoc();
  auto getMeant = [&](Type bits, bool isFloat) {
    return isFloat
               ? getFloatType(bits.getContext(), bits.getIntOrFloatBitWidth())
               : bits;
  };
  auto reinterpret = [&](Value value, Type type) -> Value {
    return value.getType() == type
               ? value
               : arith::BitcastOp::create(builder, at, type, value);
  };
  SmallVector<Value> inputs;
  for (auto [bits, isFloat] :
       llvm::zip(call->getOperands().drop_front(), op.takesFloat))
    inputs.push_back(reinterpret(bits, getMeant(bits.getType(), isFloat)));
  if (!op.predicate.empty())
    return arith::CmpFOp::create(builder, at,
                                 *arith::symbolizeCmpFPredicate(op.predicate),
                                 inputs[0], inputs[1]);
  Type bits = call->getResult(0).getType();
  Operation *result = builder.create(at, builder.getStringAttr(op.name), inputs,
                                     getMeant(bits, op.givesFloat));
  return reinterpret(result->getResult(0), bits);
}

Value Converter::convertAccess(LLVM::CallOp call) {
  const c::View &view = program.views[getNumber(call->getOperand(0))];
  Location at = call.getLoc();
  SmallVector<int64_t> sizes, strides;
  SmallVector<Value> indices;
  for (auto [axis, index] :
       llvm::zip(view.axes, call->getOperands().drop_front())) {
    sizes.push_back(axis.extent);
    strides.push_back(axis.stride);
    indices.push_back(
        arith::IndexCastOp::create(builder, at, builder.getIndexType(), index));
  }
  auto type = MemRefType::get(
      sizes, builder.getIntegerType(program.columns[view.column].width),
      StridedLayoutAttr::get(builder.getContext(), view.offset, strides));
  Value window = memref::ReinterpretCastOp::create(
      builder, at, type, getColumn(view.column), view.offset, sizes, strides);
  if (getMarkerKind(call) == marker::kLoad)
    return memref::LoadOp::create(builder, at, window, indices);
  memref::StoreOp::create(builder, at, call->getOperands().back(), window,
                          indices);
  return {};
}

bool Converter::convertTerminator(Operation *op) {
  Location at = op->getLoc();
  if (auto jump = dyn_cast<LLVM::BrOp>(op)) {
    cf::BranchOp::create(builder, at, jump.getDest(), jump.getDestOperands());
  } else if (auto fork = dyn_cast<LLVM::CondBrOp>(op)) {
    cf::CondBranchOp::create(builder, at, fork.getCondition(),
                             fork.getTrueDest(), fork.getTrueDestOperands(),
                             fork.getFalseDest(), fork.getFalseDestOperands());
  } else if (auto table = dyn_cast<LLVM::SwitchOp>(op)) {
    cf::SwitchOp::create(
        builder, at, table.getValue(), table.getDefaultDestination(),
        table.getDefaultOperands(), table.getCaseValuesAttr(),
        table.getCaseDestinations(),
        SmallVector<ValueRange>(table.getCaseOperands().begin(),
                                table.getCaseOperands().end()));
  } else if (isa<LLVM::ReturnOp>(op)) {
    SmallVector<Value> results;
    for (const Port *port : outputs) {
      Value bits = bufferization::ToTensorOp::create(
          builder, loc, getType(*port, IntegerType::Signless),
          getColumn(port->column), /*restrict=*/false, /*writable=*/false);
      results.push_back(tensor::BitcastOp::create(
          builder, loc, getDeclaredType(*port), bits));
    }
    func::ReturnOp::create(builder, loc, results);
  } else {
    return false;
  }
  return true;
}

LogicalResult Converter::convert(Operation *op) {
  builder.setInsertionPoint(op);
  Location at = op->getLoc();
  StringRef kind = getMarkerKind(op);
  StringRef name = kind.empty() ? op->getName().stripDialect() : kind;
  Value result;
  if (kind == marker::kLoad || kind == marker::kStore) {
    result = convertAccess(cast<LLVM::CallOp>(op));
  } else if (kind == marker::kFloat) {
    result = convertFloatOp(cast<LLVM::CallOp>(op));
  } else if (kind == marker::kCheck) {
    const c::Check &check = program.checks[getNumber(op->getOperand(1))];
    auto assertion =
        cf::AssertOp::create(builder, at, op->getOperand(0), check.message);
    assertion->setAttr(attributes::kCheck, builder.getStringAttr(check.kind));
    if (!check.detail.empty())
      assertion->setAttr(attributes::kDetail,
                         builder.getStringAttr(check.detail));
  } else if (StringRef other = getCounterpart(name); !other.empty()) {
    result = builder
                 .create(at, builder.getStringAttr(other), op->getOperands(),
                         op->getResultTypes())
                 ->getResult(0);
  } else if (auto test = dyn_cast<LLVM::ICmpOp>(op)) {
    result = arith::CmpIOp::create(
        builder, at,
        *arith::symbolizeCmpIPredicate(stringifyEnum(test.getPredicate())),
        test.getLhs(), test.getRhs());
  } else if (auto constant = dyn_cast<LLVM::ConstantOp>(op)) {
    result = arith::ConstantOp::create(builder, at,
                                       cast<TypedAttr>(constant.getValue()));
  } else if (isa<LLVM::UndefOp, LLVM::PoisonOp, LLVM::ZeroOp>(op)) {
    result = arith::ConstantOp::create(
        builder, at, builder.getZeroAttr(op->getResult(0).getType()));
  } else if (isa<LLVM::FreezeOp>(op)) {
    result = op->getOperand(0);
  } else if (!convertTerminator(op)) {
    return emitError(at) << "this needs '" << op->getName()
                         << "', which is not supported; write it in plain C";
  }
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
  return success();
}

FailureOr<OwningOpRef<ModuleOp>> Converter::run(Region &body) {
  builder.setInsertionPointToStart(module->getBody());
  entry = func::FuncOp::create(builder, loc, program.name,
                               builder.getFunctionType({}, {}));
  entry.getBody().takeBody(body);

  // Work is charged to the innermost line, or else to the one before.
  SmallVector<Operation *> ops;
  Location line = loc;
  for (Block &block : entry.getBody()) {
    for (Operation &op : block) {
      auto found = op.getLoc()->findInstanceOf<FileLineColLoc>();
      if (found && found.getLine() != 0)
        line = found;
      op.setLoc(line);
      ops.push_back(&op);
    }
    for (BlockArgument argument : block.getArguments())
      argument.setLoc(block.front().getLoc());
  }

  DenseSet<unsigned> written;
  for (Operation *op : ops)
    if (getMarkerKind(op) == marker::kStore)
      written.insert(program.views[getNumber(op->getOperand(0))].column);
  builder.setInsertionPointToStart(&entry.front());
  addArguments(written);
  addResults();
  SmallVector<LLVM::CallOp> tests;
  for (Operation *op : ops) {
    if (getMarkerKind(op) == marker::kCounted)
      tests.push_back(cast<LLVM::CallOp>(op));
    else if (failed(convert(op)))
      return failure();
  }
  // Outer loops come first, since blocks are in the order of dominance.
  llvm::for_each(tests, raiseLoop);
  return std::move(module);
}

FailureOr<OwningOpRef<ModuleOp>> c::convertToStandard(Region &body,
                                                      const Program &program) {
  return Converter(body.getContext(), program).run(body);
}
