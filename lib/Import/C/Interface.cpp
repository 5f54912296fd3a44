//===- Interface.cpp - Reads the entry's parameters -----------------------===//
//
// The generated caller keeps each argument in a global, so clang deals with the
// ABI, and debug information gives names, signedness and layout.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/ADT/StringSet.h"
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
      if (!is_contained({dwarf::DW_TAG_pointer_type,
                         dwarf::DW_TAG_reference_type,
                         dwarf::DW_TAG_rvalue_reference_type,
                         dwarf::DW_TAG_ptr_to_member_type},
                        type->getTag()))
        base = derived->getBaseType();
    } else if (type->getTag() == dwarf::DW_TAG_enumeration_type) {
      base = cast<DICompositeType>(type)->getBaseType();
    }
    if (!base)
      return type;
    type = base;
  }
}

/// The name of a class of the standard library, without its arguments; or "".
static StringRef getStandardName(const DIType *type) {
  const auto *space = dyn_cast_if_present<DINamespace>(type->getScope());
  while (space && isa_and_present<DINamespace>(space->getScope()))
    space = cast<DINamespace>(space->getScope());
  return space && space->getName() == "std" ? type->getName().split('<').first
                                            : "";
}

/// The first argument of a template such as `std::bitset<8>`.
static uint64_t getNumberArgument(const DICompositeType *type) {
  const auto *argument =
      cast<DITemplateValueParameter>(type->getTemplateParams()[0]);
  return mdconst::extract<ConstantInt>(argument->getValue())->getZExtValue();
}

/// The data members and the base classes.
static SmallVector<const DIDerivedType *> getParts(const DIType *type) {
  SmallVector<const DIDerivedType *> parts;
  if (const auto *record = dyn_cast<DICompositeType>(type))
    for (const DINode *node : record->getElements())
      if (const auto *part = dyn_cast<DIDerivedType>(node))
        if ((part->getTag() == dwarf::DW_TAG_member &&
             !part->isStaticMember()) ||
            part->getTag() == dwarf::DW_TAG_inheritance)
          parts.push_back(part);
  return parts;
}

/// Whether it holds no data, as a class of only functions does.
static bool isEmpty(const DIType *declared) {
  const DIType *type = getUnderlying(declared);
  return isa<DICompositeType>(type) && !type->isForwardDecl() &&
         !is_contained(
             {dwarf::DW_TAG_array_type, dwarf::DW_TAG_enumeration_type},
             type->getTag()) &&
         all_of(getParts(type), isEmpty);
}

namespace {

/// A member of a class or of one of its bases, as the signature has it.
struct Member {
  std::string name;
  const DIDerivedType *declaration;
  /// In bits.
  uint64_t offset;
  const DICompositeType *owner;
};
using Members = SmallVector<Member>;

/// Lists the numbers in a type.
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

/// The members that `isWanted` accepts. Looks inside the others, and in bases.
static Members findMembers(const DIType *type,
                           function_ref<bool(const Member &)> isWanted) {
  Members members;
  for (const DIDerivedType *part : getParts(type)) {
    Member member{part->getName().str(), part, part->getOffsetInBits(),
                  cast<DICompositeType>(type)};
    if (isEmpty(part))
      continue;
    if (part->getTag() == dwarf::DW_TAG_member && isWanted(member)) {
      members.push_back(member);
      continue;
    }
    for (Member &inner : findMembers(getUnderlying(part), isWanted)) {
      inner.offset += member.offset;
      members.push_back(inner);
    }
  }
  return members;
}

/// The names that libstdc++ and libc++ use are not the user's business.
static Members listMembers(const DICompositeType *record) {
  StringRef standard = getStandardName(record);
  Members members;
  if (standard == "tuple") {
    members = findMembers(record, [](const Member &member) {
      return is_contained({"_Head_base", "__tuple_leaf"},
                          getStandardName(member.owner));
    });
    sort(members, [](const Member &lhs, const Member &rhs) {
      return getNumberArgument(lhs.owner) < getNumberArgument(rhs.owner);
    });
    for (Member &member : members)
      member.name = std::to_string(getNumberArgument(member.owner));
    return members;
  }
  if (standard == "optional") {
    members = findMembers(record, [](const Member &member) {
      return is_contained({"_M_value", "_M_engaged", "__val_", "__engaged_"},
                          member.name);
    });
    for (Member &member : members)
      member.name = &member == &members.back() ? "has_value" : "value";
    return members;
  }

  members = findMembers(record, [](const Member &) { return true; });
  // A union crosses the interface as the first of its largest members.
  if (record->getTag() == dwarf::DW_TAG_union_type && !members.empty())
    members = {*max_element(members, [](const Member &lhs, const Member &rhs) {
      return lhs.declaration->getSizeInBits() <
             rhs.declaration->getSizeInBits();
    })};
  StringSet<> taken;
  // A base's member may be hidden by a later one.
  for (size_t i = members.size(); i-- > 0;)
    if (members[i].name.empty() || !taken.insert(members[i].name).second)
      members[i].name += std::to_string(i);
  return members;
}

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
  StringRef standard = getStandardName(record);
  if (is_contained({"vector", "basic_string", "map", "set", "unordered_map",
                    "unordered_set", "deque", "list", "unique_ptr",
                    "shared_ptr"},
                   standard))
    return complain("is or holds a std::" + standard +
                    ", but a circuit has no heap; use std::array or std::span");
  for (const Member &member : listMembers(record)) {
    if (member.declaration->isArtificial())
      return complain(
          "has virtual functions or bases, which cannot be resolved "
          "for an object that passes between a client and a server; "
          "pass its data, and make the object in the entry");
    Port port = whole;
    if (standard != "array")
      port.steps.push_back(member.name);
    port.bitOffset += member.offset;
    port.width = member.declaration->isBitField()
                     ? member.declaration->getSizeInBits()
                     : 0;
    if (Error error = add(member.declaration->getBaseType(), std::move(port)))
      return error;
  }
  return Error::success();
}

Error PortLister::add(const DIType *declared, Port port) {
  const DIType *type = getUnderlying(declared);
  const auto *composite = dyn_cast<DICompositeType>(type);
  const auto *basic = dyn_cast<DIBasicType>(type);
  if (type->getTag() == dwarf::DW_TAG_array_type)
    return addArray(composite, std::move(port));
  if (composite && getStandardName(type) != "bitset")
    return addRecord(composite, port);
  if (!composite && !basic)
    return complain("is or holds a pointer, which cannot pass between a client "
                    "and a server; use an array or an index");

  if (composite) {
    port.width = getNumberArgument(composite);
  } else {
    unsigned encoding = basic->getEncoding();
    bool isBool = encoding == dwarf::DW_ATE_boolean;
    port.isFloat =
        is_contained({"float", "double", "_Float16"}, basic->getName());
    if (!isBool && !port.isFloat && encoding != dwarf::DW_ATE_UTF &&
        !basic->getSignedness())
      return complain("is or holds a '" + basic->getName() +
                      "', which is not supported; use float or double");
    port.isSigned = basic->getSignedness() == DIBasicType::Signedness::Signed;
    if (port.width == 0)
      port.width = isBool ? 1 : basic->getSizeInBits();
  }
  while (port.steps.back().empty())
    port.steps.pop_back();
  parameter.ports.push_back(std::move(port));
  return Error::success();
}

/// Reads `__scytale_parameter(&storage, name, kind, is_secret)`. The storage is
/// a struct or a union of one member.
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
  const DIType *type =
      getUnderlying(getParts(getUnderlying(variable->getType())).front());
  if (parameter.kind == Parameter::Kind::Reference &&
      getStandardName(type) == "array")
    parameter.kind = Parameter::Kind::Array;
  if (Error error = PortLister{parameter}.add(type, Port{{name.str()}}))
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
