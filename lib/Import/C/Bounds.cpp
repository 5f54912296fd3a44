//===- Bounds.cpp - Checks that each access is in range -------------------===//
//
// An access must lie within its variable, within each struct's array that its
// pointer was made from, and within each array that it subscripts. The checks
// compare the program's own indices, so that a secret one is never scaled to
// bytes, and a public one stays public beside it.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Addresses.h"
#include "lib/Import/C/Checks.h"
#include "lib/Import/C/Steps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

#include <numeric>

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

static std::string describeCount(int64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

static std::optional<int64_t> getFixedSize(Value *size) {
  auto *constant = dyn_cast<ConstantInt>(size);
  if (!constant || constant->isZero() || constant->getValue().ugt(INT32_MAX))
    return std::nullopt;
  return constant->getSExtValue();
}

static bool isSafe(Value *pointer, Value *size, const DataLayout &layout) {
  APInt offset(64, 0);
  std::optional<uint64_t> room =
      getVariableSize(pointer->stripAndAccumulateConstantOffsets(
                          layout, offset, /*AllowNonInbounds=*/true),
                      layout);
  std::optional<int64_t> bytes = getFixedSize(size);
  return room && bytes && offset.ule(*room) && (offset + *bytes).ule(*room);
}

/// A transfer of no bytes may start anywhere, such as at the end of an array.
static void checkSubscript(Builder &builder, Program &program, Value *index,
                           int64_t extent, Value *size) {
  Value *isInside =
      builder.CreateICmpULT(builder.CreateSExtOrTrunc(index, size->getType()),
                            builder.getInt64(extent));
  if (!getFixedSize(size))
    isInside = builder.CreateOr(isInside, builder.CreateIsNull(size));
  emitCheck(builder, program, isInside, failure::kIndex, "index out of range",
            "index out of range for an array of " + Twine(extent) +
                " elements");
}

static void markAccess(Instruction &access, Value *pointer, Value *size,
                       Program &program) {
  Builder builder(&access);
  const DataLayout &layout = access.getDataLayout();
  size = builder.CreateZExtOrTrunc(size, builder.getInt64Ty());
  // Arithmetic may bring back a pointer that a subscript took past its array,
  // so only the subscripts after the last arithmetic count.
  for (auto *gep = dyn_cast<GEPOperator>(pointer); gep;) {
    Displacement displacement(*gep, layout);
    for (const Displacement::Term &term : displacement.subscripts)
      checkSubscript(builder, program, term.index, term.extent, size);
    Value *base = gep->getPointerOperand();
    if (marker::kindOf(base) == marker::kField)
      base = cast<User>(base)->getOperand(0);
    gep = displacement.staysInside ? dyn_cast<GEPOperator>(base) : nullptr;
  }
  if (!isSafe(pointer, size, layout))
    marker::create(builder, marker::kAccess, builder.getVoidTy(),
                   {pointer, size});
}

void c::markAccesses(Function &function, Program &program) {
  for (Instruction *access : collect<Instruction>(function)) {
    auto mark = [&](Value *pointer, Type *type) {
      markAccess(
          *access, pointer,
          ConstantInt::get(Type::getInt64Ty(function.getContext()),
                           function.getDataLayout().getTypeStoreSize(type)),
          program);
    };
    if (Value *pointer = getLoadStorePointerOperand(access))
      mark(pointer, getLoadStoreType(access));
    if (auto *copy = dyn_cast<MemTransferInst>(access))
      markAccess(*copy, copy->getRawSource(), copy->getLength(), program);
    if (auto *fill = dyn_cast<MemIntrinsic>(access))
      markAccess(*fill, fill->getRawDest(), fill->getLength(), program);
    if (auto *call = dyn_cast<CallInst>(access))
      for (auto [number, argument] : enumerate(call->args()))
        if (call->isByValArgument(number))
          mark(argument, call->getParamByValType(number));
  }
}

bool c::dropSafeAccesses(Function &function) {
  bool hasDropped = false;
  for (CallInst *access : marker::collect(function, marker::kAccess)) {
    if (isSafe(access->getOperand(0), access->getOperand(1),
               function.getDataLayout())) {
      access->eraseFromParent();
      hasDropped = true;
    }
  }
  return hasDropped;
}

namespace {

/// The bytes that an access must stay in, counted from the pointer to which its
/// offset is added.
struct Span {
  int64_t begin, end;
  /// If that pointer moves at run time: its address, and what it is a multiple
  /// of away from `origin`. The bytes are then counted from `origin`.
  Value *address = nullptr;
  int64_t origin = 0, stride = 0;
};

/// Replaces one access marker.
class AccessChecker {
public:
  AccessChecker(CallInst &access, const PointsTo &pointsTo, Program &program)
      : access(access), size(access.getOperand(1)), builder(&access),
        pointsTo(pointsTo), program(program) {}
  Error run();

private:
  Value *emitSum(ArrayRef<Displacement::Term> terms, const Span &span,
                 int64_t unit);
  Value *emitFits(const Offset &offset, const Span &span);
  Value *emitFitsFixed(const Offset &offset, const Span &span, int64_t bytes);
  void checkFields(const Address &address, ArrayRef<Access> places);
  void checkVariables(const Address &address, ArrayRef<Access> places);
  std::string describe(ArrayRef<Access> places) const;
  void check(Value *condition, const Twine &range) {
    StringRef message =
        getFixedSize(size) ? "index out of range" : "length out of range";
    emitCheck(builder, program, condition, failure::kIndex, message,
              message + " for " + range);
  }

  CallInst &access;
  Value *size;
  Builder builder;
  const PointsTo &pointsTo;
  Program &program;
};

} // namespace

Value *AccessChecker::emitSum(ArrayRef<Displacement::Term> terms,
                              const Span &span, int64_t unit) {
  Value *sum = span.address ? span.address : builder.getInt64(0);
  for (const Displacement::Term &term : terms)
    sum = builder.CreateAdd(
        sum, builder.CreateMul(
                 builder.CreateSExtOrTrunc(term.index, builder.getInt64Ty()),
                 builder.getInt64(term.stride / unit)));
  return sum;
}

Value *AccessChecker::emitFitsFixed(const Offset &offset, const Span &span,
                                    int64_t bytes) {
  // The bounds on the part of the offset that varies.
  int64_t least = span.begin - offset.constant;
  int64_t most = span.end - bytes - offset.constant;
  SmallVector<Displacement::Term> terms = offset.terms;
  int64_t stride = span.stride;
  for (const Displacement::Term &term : terms)
    stride = std::gcd(stride, term.stride);

  // Subscripts have their own checks. They matter here only if their array can
  // lie partly inside the span.
  int64_t reach = 0;
  for (const Displacement::Term &term : offset.subscripts)
    reach += (term.extent - 1) * term.stride;
  if (stride == 0 && least <= 0 && reach <= most)
    return builder.getTrue();
  if (stride == 0 || mod(most, stride) < reach ||
      mod(-least, stride) + reach >= stride) {
    for (const Displacement::Term &term : offset.subscripts) {
      terms.push_back(term);
      stride = std::gcd(stride, term.stride);
    }
  }
  if (stride == 0)
    return builder.getFalse();

  int64_t unit = span.address ? 1 : stride;
  Value *sum = emitSum(terms, span, unit);
  int64_t first = span.origin + (least + mod(-least, stride)) / unit;
  int64_t last = span.origin + (most - mod(most, stride)) / unit;
  if (first == 0 && last >= 0)
    return builder.CreateICmpULT(sum, builder.getInt64(last + 1));
  return builder.CreateAnd(builder.CreateICmpSGE(sum, builder.getInt64(first)),
                           builder.CreateICmpSLE(sum, builder.getInt64(last)));
}

Value *AccessChecker::emitFits(const Offset &offset, const Span &span) {
  if (std::optional<int64_t> bytes = getFixedSize(size))
    return emitFitsFixed(offset, span, *bytes);
  SmallVector<Displacement::Term> terms = offset.terms;
  append_range(terms, offset.subscripts);
  Value *start = builder.CreateAdd(
      emitSum(terms, span, 1),
      builder.getInt64(offset.constant - span.origin - span.begin));
  Value *room = builder.getInt64(span.end - span.begin);
  return builder.CreateICmpULE(
      size, builder.CreateSelect(builder.CreateICmpULE(start, room),
                                 builder.CreateSub(room, start),
                                 builder.getInt64(0)));
}

std::string AccessChecker::describe(ArrayRef<Access> places) const {
  const Target &target = places.front().root;
  if (any_of(places, [&](const Access &place) {
        return place.root.object != target.object;
      }))
    return "what this pointer points to";
  const Object &object = pointsTo.getObjects()[target.object];
  if (target.end - target.begin != object.size)
    return "a struct's array of " + std::to_string(target.end - target.begin) +
           " bytes";
  if (const Parameter *parameter = program.findParameter(object.variable)) {
    std::string name = "'" + parameter->name + "'";
    if (parameter->kind != Parameter::Kind::Array || parameter->ports.empty())
      return name;
    int64_t length = parameter->ports.front().axes.front().extent;
    return name + ", which has " + describeCount(length, "element");
  }
  const DIGlobalVariable *source = findSourceVariable(object.variable);
  if (source && !source->getName().empty())
    return "'" + source->getName().str() + "'";
  return "a variable of " + describeCount(object.size, "byte");
}

void AccessChecker::checkVariables(const Address &address,
                                   ArrayRef<Access> places) {
  Value *root = address.getRoot();
  Value *number = builder.CreatePtrToInt(root, builder.getInt64Ty());
  // A pointer that moves is compared with its variable's ends, which rules out
  // null as well. Where null is in sight, it still gets its own message.
  SmallVector<const Value *> origins;
  getUnderlyingObjects(root, origins);
  bool isMoving = !places.empty() && all_of(places, [](const Access &place) {
    return place.root.stride != 0;
  });
  if ((!isMoving || any_of(origins, IsaPred<ConstantPointerNull>)) &&
      !isa<AllocaInst, GlobalVariable>(root)) {
    Value *isSet =
        places.empty()
            ? builder.getFalse()
            : builder.CreateICmpUGE(number, builder.getInt64(kLeastAddress));
    if (!getFixedSize(size))
      isSet = builder.CreateOr(isSet, builder.CreateIsNull(size));
    emitCheck(builder, program, isSet, failure::kIndex,
              "a null pointer is dereferenced");
  }

  Value *fits = nullptr;
  for (const Access &place : places) {
    const Target &target = place.root;
    Span span{target.begin - target.start, target.end - target.start};
    if (target.stride != 0) {
      span.address = number;
      span.origin = getAddress(target.object) + target.start;
      span.stride = target.stride;
    }
    Value *here = emitFits(address.getOffset(), span);
    fits = fits ? builder.CreateSelect(address.emitTest(builder, place), here,
                                       fits)
                : here;
  }
  if (fits)
    check(fits, describe(places));
}

void AccessChecker::checkFields(const Address &address,
                                ArrayRef<Access> places) {
  auto checkField = [&](const Offset &offset, const Span &span) {
    check(emitFits(offset, span),
          "a struct's array of " + Twine(span.end) + " bytes");
  };
  for (const auto &[offset, bytes] : address.getFields())
    checkField(offset, {0, bytes});

  // A pointer may also walk along a field. Its targets know the field's ends,
  // unless an index chose the struct.
  Value *root = address.getRoot();
  auto *field = const_cast<Value *>(getUnderlyingObjectAggressive(root));
  if (marker::kindOf(field) != marker::kField)
    return;
  int64_t bytes =
      cast<ConstantInt>(cast<User>(field)->getOperand(1))->getSExtValue();
  if (all_of(places, [&](const Access &place) {
        return place.root.end - place.root.begin == bytes;
      }))
    return;
  Type *word = builder.getInt64Ty();
  Value *end = builder.CreatePtrToInt(root, word);
  Value *distance = builder.CreateSub(end, builder.CreatePtrToInt(field, word));
  checkField(address.getOffset(), {0, bytes, distance,
                                   /*origin=*/0, /*stride=*/1});
}

Error AccessChecker::run() {
  Address address(access.getOperand(0), pointsTo, access.getDataLayout());
  SmallVector<Access, 1> places =
      address.getAccesses(getFixedSize(size).value_or(0));
  for (const Access &place : places)
    if (Error error = requireShape(access, place, pointsTo, program))
      return error;

  for (const Displacement::Term &term : address.getOffset().subscripts)
    checkSubscript(builder, program, term.index, term.extent, size);
  checkFields(address, places);
  checkVariables(address, places);
  access.eraseFromParent();
  return Error::success();
}

Error c::checkAccesses(Function &function, const PointsTo &pointsTo,
                       Program &program) {
  for (CallInst *access : marker::collect(function, marker::kAccess))
    if (Error error = AccessChecker(*access, pointsTo, program).run())
      return error;
  return Error::success();
}
