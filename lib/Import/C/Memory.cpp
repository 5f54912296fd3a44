//===- Memory.cpp - Turns C's memory into arrays --------------------------===//

#include "lib/Import/C/Addresses.h"
#include "lib/Import/C/Analyses.h"
#include "lib/Import/C/Checks.h"
#include "lib/Import/C/Steps.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

namespace {

/// A load or a store, and where it can land.
struct Site {
  Instruction *instruction;
  Address address;
  SmallVector<Access, 1> accesses;
  /// Whether its pointer has no other target, not even one outside a variable.
  bool isCertain;
};

class MemoryLowering {
public:
  MemoryLowering(Function &function, Program &program, const PointsTo &pointsTo)
      : function(function), program(program), pointsTo(pointsTo) {
    for (Parameter &parameter : program.parameters)
      parameters[pointsTo.getNumber(parameter.storage)] = &parameter;
  }
  Error run();

private:
  Error addSite(Instruction &instruction);
  void findDirections();
  void layOut();
  Value *lowerLoad(const Site &site);
  void lowerStore(const Site &site);
  void connect(const Parameter &parameter, Port &port);

  Value *emitAccess(Builder &builder, View view, ArrayRef<Value *> indices,
                    Value *stored = nullptr);
  SmallVector<Piece> cut(unsigned object, const Footprint &footprint) const;
  Value *read(Builder &builder, unsigned object, const Footprint &footprint,
              ArrayRef<Value *> indices);
  void write(Builder &builder, unsigned object, const Footprint &footprint,
             ArrayRef<Value *> indices, Value *value);

  Function &function;
  Program &program;
  const PointsTo &pointsTo;
  DenseMap<unsigned, Parameter *> parameters;
  std::vector<Site> sites;
  /// For each object.
  std::vector<Columns> layouts;
};

} // namespace

static int64_t getAccessSize(const Instruction &instruction) {
  return instruction.getDataLayout().getTypeStoreSize(
      getLoadStoreType(&instruction));
}

static Footprint getFootprint(const Port &port) {
  return {static_cast<int64_t>(port.bitOffset / 8),
          static_cast<int64_t>(divideCeil(port.bitOffset % 8 + port.width, 8)),
          port.axes};
}

Error MemoryLowering::addSite(Instruction &instruction) {
  Address address(getLoadStorePointerOperand(&instruction), pointsTo,
                  function.getDataLayout());
  SmallVector<Access, 1> accesses =
      address.getAccesses(getAccessSize(instruction));
  if (accesses.empty() &&
      Operator::getOpcode(address.getRoot()) == Instruction::IntToPtr)
    return refuse(instruction, "this pointer was made from a number, but a "
                               "circuit has only the program's variables");
  bool isCertain = accesses.size() == 1;
  for (const Access &access : accesses)
    if (Error error = requireShape(instruction, access, pointsTo, program))
      return error;
  if (isCertain && accesses.front().isOutside &&
      alwaysRuns(*instruction.getParent()))
    return refuse(instruction, "this access is outside its variable");
  erase_if(accesses, [](const Access &access) { return access.isOutside; });
  sites.push_back({&instruction, address, std::move(accesses), isCertain});
  return Error::success();
}

/// A pointer is a result if the program writes through it. It then takes a
/// value only if a load can see one. A store to the same address that always
/// comes first rules that out here, and partial evaluation decides the rest.
void MemoryLowering::findDirections() {
  Analyses analyses(function);
  auto addressOf = [&](const Site &site) {
    return analyses.evolution.getSCEV(
        getLoadStorePointerOperand(site.instruction));
  };
  DenseMap<const SCEV *, SmallVector<Instruction *>> stores;
  DenseSet<unsigned> written, read;
  for (const Site &site : sites) {
    if (!isa<StoreInst>(site.instruction))
      continue;
    stores[addressOf(site)].push_back(site.instruction);
    for (const Access &access : site.accesses)
      written.insert(access.root.object);
  }
  for (const Site &site : sites) {
    auto covers = [&](Instruction *store) {
      return getAccessSize(*store) >= getAccessSize(*site.instruction) &&
             analyses.dominators.dominates(store, site.instruction);
    };
    for (const Access &access : site.accesses) {
      unsigned object = access.root.object;
      if (isa<LoadInst>(site.instruction) && parameters.contains(object) &&
          !read.contains(object) &&
          none_of(stores.lookup(addressOf(site)), covers))
        read.insert(object);
    }
  }

  for (auto [object, parameter] : parameters) {
    if (parameter->kind == Parameter::Kind::Value ||
        (parameter->kind != Parameter::Kind::Returned &&
         !written.contains(object)))
      continue;
    parameter->isOutput = true;
    // What a reference's call leaves alone keeps its value.
    bool mayShow =
        read.contains(object) || parameter->kind == Parameter::Kind::Reference;
    parameter->input =
        mayShow ? Parameter::Input::IfUsed : Parameter::Input::No;
  }
}

void MemoryLowering::layOut() {
  std::vector<std::vector<Footprint>> footprints(pointsTo.getObjects().size());
  for (const Site &site : sites)
    for (const Access &access : site.accesses)
      footprints[access.root.object].push_back(access.footprint);
  for (auto [object, parameter] : parameters)
    append_range(footprints[object], map_range(parameter->ports, getFootprint));
  for (auto [object, accesses] : enumerate(footprints))
    layouts.emplace_back(accesses, pointsTo.getInitialBytes(object),
                         program.columns);
}

Value *MemoryLowering::emitAccess(Builder &builder, View view,
                                  ArrayRef<Value *> indices, Value *stored) {
  Type *element = builder.getIntNTy(program.columns[view.column].width);
  SmallVector<Value *> inputs{builder.getInt64(program.views.size())};
  append_range(inputs, indices);
  program.views.push_back(std::move(view));
  if (!stored)
    return marker::create(builder, marker::kLoad, element, inputs);
  inputs.push_back(builder.CreateTrunc(stored, element));
  return marker::create(builder, marker::kStore, builder.getVoidTy(), inputs);
}

SmallVector<Piece> MemoryLowering::cut(unsigned object,
                                       const Footprint &footprint) const {
  SmallVector<Piece> pieces = layouts[object].cut(footprint);
  if (const Parameter *parameter = parameters.lookup(object))
    for (Piece &piece : pieces)
      piece.view.variable = parameter->name;
  return pieces;
}

Value *MemoryLowering::read(Builder &builder, unsigned object,
                            const Footprint &footprint,
                            ArrayRef<Value *> indices) {
  Type *type = builder.getIntNTy(8 * footprint.size);
  Value *whole = Constant::getNullValue(type);
  for (const auto &[view, position] : cut(object, footprint)) {
    Value *part = builder.CreateZExt(emitAccess(builder, view, indices), type);
    whole = builder.CreateOr(whole, builder.CreateShl(part, 8 * position));
  }
  return whole;
}

void MemoryLowering::write(Builder &builder, unsigned object,
                           const Footprint &footprint,
                           ArrayRef<Value *> indices, Value *value) {
  Type *type = builder.getIntNTy(8 * footprint.size);
  Value *whole = value->getType()->isPointerTy()
                     ? builder.CreatePtrToInt(value, type)
                     : builder.CreateZExt(value, type);
  for (const auto &[view, position] : cut(object, footprint))
    emitAccess(builder, view, indices, builder.CreateLShr(whole, 8 * position));
}

Value *MemoryLowering::lowerLoad(const Site &site) {
  Builder builder(site.instruction);
  Value *loaded = builder.getIntN(8 * getAccessSize(*site.instruction), 0);
  for (auto [number, access] : enumerate(site.accesses)) {
    Value *here = read(builder, access.root.object, access.footprint,
                       site.address.emitIndices(builder, access));
    loaded = number == 0
                 ? here
                 : builder.CreateSelect(site.address.emitTest(builder, access),
                                        here, loaded);
  }
  Type *type = site.instruction->getType();
  return type->isPointerTy() ? builder.CreateIntToPtr(loaded, type)
                             : builder.CreateTrunc(loaded, type);
}

void MemoryLowering::lowerStore(const Site &site) {
  for (const Access &access : site.accesses) {
    Builder builder(site.instruction);
    if (!site.isCertain)
      builder.SetInsertPoint(
          SplitBlockAndInsertIfThen(site.address.emitTest(builder, access),
                                    site.instruction->getIterator(),
                                    /*Unreachable=*/false));
    auto *global = dyn_cast<GlobalVariable>(
        pointsTo.getObjects()[access.root.object].variable);
    if (global && global->isConstant()) {
      builder.SetCurrentDebugLocation(site.instruction->getDebugLoc());
      emitCheck(builder, program, builder.getFalse(), failure::kAbort,
                "a constant or a string literal is written");
    }
    write(builder, access.root.object, access.footprint,
          site.address.emitIndices(builder, access),
          site.instruction->getOperand(0));
  }
}

static void forEachElement(Builder &builder, ArrayRef<Axis> axes,
                           SmallVector<Value *> outer,
                           function_ref<void(ArrayRef<Value *>)> visit) {
  if (axes.empty())
    return visit(outer);
  emitLoop(builder, builder.getInt64(axes.front().extent), [&](Value *index) {
    outer.push_back(index);
    forEachElement(builder, axes.drop_front(), outer, visit);
  });
}

/// Gives a port its column. That is usually the parameter's own; otherwise a
/// new one, which is copied in at the start and out at the end.
void MemoryLowering::connect(const Parameter &parameter, Port &port) {
  unsigned object = pointsTo.getNumber(parameter.storage);
  Footprint footprint = getFootprint(port);
  Column column{port.width};
  View whole{static_cast<unsigned>(program.columns.size()), 0, port.axes};
  int64_t length = 1;
  for (Axis &axis : reverse(whole.axes)) {
    axis.stride = std::exchange(length, length * axis.extent);
    column.shape.insert(column.shape.begin(), axis.extent);
  }

  // A view that is as long as its column covers it in order.
  SmallVector<Piece> pieces = cut(object, footprint);
  Column &own = program.columns[pieces.front().view.column];
  if (pieces.size() == 1 && own.width == port.width &&
      own.shape == SmallVector<int64_t, 2>{length}) {
    port.column = pieces.front().view.column;
    own = std::move(column);
    return;
  }

  port.column = whole.column;
  program.columns.push_back(std::move(column));
  unsigned shift = port.bitOffset % 8;
  Builder builder(function.getContext());
  auto copyBefore = [&](Instruction &next, auto copy) {
    builder.SetInsertPoint(&next);
    builder.SetCurrentDebugLocation(parameter.loc);
    forEachElement(builder, port.axes, {}, copy);
  };
  if (parameter.input != Parameter::Input::No)
    copyBefore(function.front().front(), [&](ArrayRef<Value *> indices) {
      Value *bits = builder.CreateShl(
          builder.CreateZExt(emitAccess(builder, whole, indices),
                             builder.getIntNTy(8 * footprint.size)),
          shift);
      // A bit-field shares its bytes.
      if (port.width != 8 * footprint.size)
        bits =
            builder.CreateOr(bits, read(builder, object, footprint, indices));
      write(builder, object, footprint, indices, bits);
    });
  if (parameter.isOutput)
    for (ReturnInst *exit : collect<ReturnInst>(function))
      copyBefore(*exit, [&](ArrayRef<Value *> indices) {
        Value *bits = read(builder, object, footprint, indices);
        emitAccess(builder, whole, indices, builder.CreateLShr(bits, shift));
      });
}

Error MemoryLowering::run() {
  for (Instruction *instruction : collect<Instruction>(function))
    if (isa<LoadInst, StoreInst>(instruction))
      if (Error error = addSite(*instruction))
        return error;
  findDirections();
  layOut();
  // An address may name an earlier load, so none goes until all are lowered.
  SmallVector<std::pair<Instruction *, Value *>> loaded;
  for (const Site &site : sites) {
    if (isa<StoreInst>(site.instruction))
      lowerStore(site);
    else
      loaded.emplace_back(site.instruction, lowerLoad(site));
  }
  for (auto [load, value] : loaded)
    load->replaceAllUsesWith(value);
  for (const Site &site : sites)
    site.instruction->eraseFromParent();
  for (Parameter &parameter : program.parameters)
    for (Port &port : parameter.ports)
      connect(parameter, port);
  removePointers(function, pointsTo);
  return Error::success();
}

Error c::lowerMemory(Function &function, const PointsTo &pointsTo,
                     Program &program) {
  return MemoryLowering(function, program, pointsTo).run();
}
