//===- Interface.cpp - Reads the entry's parameters -----------------------===//
//
// The generated caller keeps each argument in a global, so clang deals with the
// ABI, and debug information gives names, signedness and layout.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

std::string Port::getName() const {
  std::string name = steps.front();
  for (const std::string &step : drop_begin(steps))
    name += step.empty() ? "[]" : "{" + step + "}";
  return name;
}

/// Looks through typedefs, qualifiers and enums.
static const DIType *getUnderlying(const DIType *type) {
  while (true) {
    const DIType *base = nullptr;
    if (const auto *derived = dyn_cast<DIDerivedType>(type)) {
      if (type->getTag() != dwarf::DW_TAG_pointer_type)
        base = derived->getBaseType();
    } else if (type->getTag() == dwarf::DW_TAG_enumeration_type) {
      base = cast<DICompositeType>(type)->getBaseType();
    }
    if (!base)
      return type;
    type = base;
  }
}

/// A union crosses the interface as the first of its largest members.
static SmallVector<const DIDerivedType *>
getMembers(const DICompositeType *record) {
  SmallVector<const DIDerivedType *> members;
  for (const DINode *node : record->getElements())
    if (node->getTag() == dwarf::DW_TAG_member)
      members.push_back(cast<DIDerivedType>(node));
  if (record->getTag() != dwarf::DW_TAG_union_type || members.empty())
    return members;
  return {*max_element(members, [](const auto *lhs, const auto *rhs) {
    return lhs->getSizeInBits() < rhs->getSizeInBits();
  })};
}

namespace {

/// Lists the integers of a type.
struct PortLister {
  Error add(const DIType *declared, Port port);
  Error addArray(const DICompositeType *array, Port port);
  Error addRecord(const DICompositeType *record, const Port &whole);
  Error complain(const Twine &text) const {
    std::string subject = parameter.kind == Parameter::Kind::Returned
                              ? "the returned value"
                              : "'" + parameter.name + "'";
    return make_error<SourceError>(parameter.place,
                                   (subject + " " + text).str());
  }

  Parameter &parameter;
};

} // namespace

Error PortLister::addArray(const DICompositeType *array, Port port) {
  int64_t stride = array->getSizeInBits() / 8;
  for (const DINode *node : array->getElements()) {
    auto *count =
        dyn_cast_if_present<ConstantInt *>(cast<DISubrange>(node)->getCount());
    if (!count || count->getSExtValue() <= 0)
      return complain("has an array with no elements; give it a length");
    stride /= count->getSExtValue();
    port.axes.push_back({count->getSExtValue(), stride});
    port.steps.emplace_back();
  }
  return add(array->getBaseType(), std::move(port));
}

Error PortLister::addRecord(const DICompositeType *record, const Port &whole) {
  SmallVector<const DIDerivedType *> members = getMembers(record);
  if (members.empty())
    return complain("has a struct with no fields; leave it out");
  for (auto [position, member] : enumerate(members)) {
    Port port = whole;
    port.steps.push_back(member->getName().empty() ? std::to_string(position)
                                                   : member->getName().str());
    port.bitOffset += member->getOffsetInBits();
    port.width = member->isBitField() ? member->getSizeInBits() : 0;
    if (Error error = add(member->getBaseType(), std::move(port)))
      return error;
  }
  return Error::success();
}

Error PortLister::add(const DIType *declared, Port port) {
  const DIType *type = getUnderlying(declared);
  if (const auto *composite = dyn_cast<DICompositeType>(type))
    return type->getTag() == dwarf::DW_TAG_array_type
               ? addArray(composite, std::move(port))
               : addRecord(composite, port);

  const auto *basic = dyn_cast<DIBasicType>(type);
  if (!basic)
    return complain("is or holds a pointer, which cannot pass between a client "
                    "and a server; use an array or an index");
  bool isBool = basic->getEncoding() == dwarf::DW_ATE_boolean;
  if (!isBool && !basic->getSignedness())
    return complain("is or holds a '" + basic->getName() +
                    "', but floating point is not supported; use integers, "
                    "scaled to fixed point");
  port.isSigned = basic->getSignedness() == DIBasicType::Signedness::Signed;
  if (port.width == 0)
    port.width = isBool ? 1 : basic->getSizeInBits();
  while (port.steps.back().empty())
    port.steps.pop_back();
  parameter.ports.push_back(std::move(port));
  return Error::success();
}

/// Reads `__scytale_parameter(&storage, name, kind, is_secret)`. The storage is
/// a struct of one member.
static Expected<Parameter> readParameter(CallInst &call) {
  auto *storage =
      dyn_cast<GlobalVariable>(call.getArgOperand(0)->stripPointerCasts());
  auto *kind = dyn_cast<ConstantInt>(call.getArgOperand(2));
  auto *isSecret = dyn_cast<ConstantInt>(call.getArgOperand(3));
  StringRef name;
  const DIGlobalVariable *variable =
      storage ? findSourceVariable(storage) : nullptr;
  if (!variable || !kind || !isSecret ||
      !getConstantStringInfo(call.getArgOperand(1), name))
    return refuse(call, "clang left no description of this parameter");

  Parameter parameter{
      name.str(),         static_cast<Parameter::Kind>(kind->getZExtValue()),
      isSecret->isOne(),  storage,
      call.getDebugLoc(), Place::of(call)};
  const auto *box = cast<DICompositeType>(variable->getType());
  if (Error error = PortLister{parameter}.add(
          getMembers(box).front()->getBaseType(), Port{{name.str()}}))
    return error;
  return parameter;
}

Expected<Program> c::readInterface(Function &caller) {
  Program program;
  program.called.insert(&caller);
  for (CallInst *call : collect<CallInst>(caller)) {
    StringRef callee = call->getCalledOperand()->getName();
    if (callee == "__scytale_entry") {
      StringRef name;
      getConstantStringInfo(call->getArgOperand(0), name);
      program.name = name;
      program.place = Place::of(*call);
    } else if (callee == "__scytale_parameter") {
      Expected<Parameter> parameter = readParameter(*call);
      if (!parameter)
        return parameter.takeError();
      program.parameters.push_back(std::move(*parameter));
    } else {
      continue;
    }
    call->eraseFromParent();
  }
  for (Function &function : *caller.getParent())
    for (Instruction *instruction : collect<Instruction>(function))
      instruction->dropDbgRecords();
  return program;
}
