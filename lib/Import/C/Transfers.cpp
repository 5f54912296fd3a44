//===- Transfers.cpp - Turns memcpy and memset into accesses --------------===//
//
// Pieces of any size would be right. They follow the type of what is copied, so
// that each field stays one value, with its own secrecy.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

#include <set>

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// An array of up to this many bytes is copied without a loop, so that SROA can
/// take a small struct apart.
constexpr uint64_t kUnrolledBytes = 32;
/// How many GEPs and phis to look through for a pointer's origin.
constexpr unsigned kLookBack = 16;

namespace {

/// A guess that a pointer is `offset` bytes into an array of `type`.
struct Pointee {
  Type *type = nullptr;
  uint64_t offset = 0;
};

/// For a memset, `from` is null.
struct Cursor {
  Value *to, *from;
};

class Transfer {
public:
  explicit Transfer(MemIntrinsic &call)
      : call(call), builder(&call), layout(call.getDataLayout()) {}
  Error expand();

private:
  void moveAll(Pointee pointee, Cursor at, std::optional<uint64_t> capacity);
  /// Moves bytes `begin` to `end` of a `type`. The cursor is at `begin`.
  void move(Type *type, uint64_t begin, uint64_t end, Cursor at);
  void moveFields(StructType *type, uint64_t begin, uint64_t end, Cursor at);
  void moveElements(Type *element, uint64_t begin, uint64_t end, Cursor at);
  void moveScalar(Type *type, Cursor at);
  Type *findUnit(Pointee pointee);
  Cursor advance(Cursor at, Type *type, ArrayRef<Value *> indices) {
    return {builder.CreateGEP(type, at.to, indices),
            at.from ? builder.CreateGEP(type, at.from, indices) : nullptr};
  }
  Cursor advance(Cursor at, uint64_t bytes) {
    return advance(at, builder.getInt8Ty(), builder.getInt64(bytes));
  }
  uint64_t sizeOf(Type *type) const { return layout.getTypeAllocSize(type); }

  MemIntrinsic &call;
  Builder builder;
  const DataLayout &layout;
};

} // namespace

static Pointee findPointee(Value *pointer, const DataLayout &layout) {
  APInt offset(64, 0);
  Type *type = nullptr;
  for (unsigned step = 0; step < kLookBack && !type; ++step) {
    pointer = pointer->stripAndAccumulateConstantOffsets(
        layout, offset, /*AllowNonInbounds=*/true);
    if (auto *local = dyn_cast<AllocaInst>(pointer))
      type = local->getAllocatedType();
    else if (auto *global = dyn_cast<GlobalVariable>(pointer))
      type = global->getValueType();
    else if (auto *gep = dyn_cast<GetElementPtrInst>(pointer))
      type = gep->getResultElementType();
    else if (isa<PHINode>(pointer) || marker::kindOf(pointer) == marker::kField)
      pointer = cast<User>(pointer)->getOperand(0);
    else if (auto *select = dyn_cast<SelectInst>(pointer))
      pointer = select->getTrueValue();
  }
  if (!type || !type->isSized() || layout.getTypeAllocSize(type) == 0)
    return {Type::getInt8Ty(pointer->getContext()), 0};
  int64_t size = layout.getTypeAllocSize(type);
  return {type, static_cast<uint64_t>(mod(offset.getSExtValue(), size))};
}

/// The most bytes that can follow a pointer, if its variable is known.
static std::optional<uint64_t> findCapacity(Value *pointer,
                                            const DataLayout &layout) {
  const Value *origin = getUnderlyingObjectAggressive(pointer);
  if (marker::kindOf(origin) == marker::kField)
    return cast<ConstantInt>(cast<User>(origin)->getOperand(1))->getZExtValue();
  return getVariableSize(origin, layout);
}

static bool isBytes(Type *type) {
  while (type->getNumContainedTypes() == 1)
    type = type->getContainedType(0);
  return type->isIntegerTy(8);
}

void Transfer::moveScalar(Type *type, Cursor at) {
  Value *value = nullptr;
  if (at.from) {
    value = builder.CreateAlignedLoad(type, at.from, Align(1));
  } else {
    Value *byte = builder.CreateZExt(cast<MemSetInst>(call).getValue(), type);
    value = byte;
    for (unsigned shift = 8; shift < type->getIntegerBitWidth(); shift += 8)
      value = builder.CreateOr(value, builder.CreateShl(byte, shift));
  }
  builder.CreateAlignedStore(value, at.to, Align(1));
}

void Transfer::moveFields(StructType *type, uint64_t begin, uint64_t end,
                          Cursor at) {
  const StructLayout *fields = layout.getStructLayout(type);
  uint64_t done = begin;
  auto moveUpTo = [&](uint64_t limit, Type *part, uint64_t start) {
    limit = std::min(limit, end);
    if (limit <= done)
      return;
    move(part, done - start, limit - start, advance(at, done - begin));
    done = limit;
  };
  // Padding goes too: in a union, it is another member's data.
  Type *padding = ArrayType::get(builder.getInt8Ty(), end);
  for (auto [number, field] : enumerate(type->elements())) {
    uint64_t start = fields->getElementOffset(number);
    moveUpTo(start, padding, 0);
    moveUpTo(start + sizeOf(field), field, start);
  }
  moveUpTo(end, padding, 0);
}

void Transfer::moveElements(Type *element, uint64_t begin, uint64_t end,
                            Cursor at) {
  uint64_t size = sizeOf(element);
  for (uint64_t done = begin; done < end;) {
    Cursor here = advance(at, done - begin);
    uint64_t within = done % size;
    uint64_t count = within == 0 ? (end - done) / size : 0;
    if (count < 2 || count * size <= kUnrolledBytes) {
      uint64_t length = std::min(size - within, end - done);
      move(element, within, within + length, here);
      done += length;
      continue;
    }
    emitLoop(builder, builder.getInt64(count), [&](Value *index) {
      move(element, 0, size,
           advance(here, ArrayType::get(element, count),
                   {builder.getInt64(0), index}));
    });
    done += count * size;
  }
}

void Transfer::move(Type *type, uint64_t begin, uint64_t end, Cursor at) {
  if (auto *record = dyn_cast<StructType>(type))
    return moveFields(record, begin, end, at);
  if (type->isArrayTy())
    return moveElements(type->getArrayElementType(), begin, end, at);
  bool isPointer = at.from && type->isPointerTy() && end - begin == 8;
  moveScalar(isPointer ? type : builder.getIntNTy(8 * (end - begin)), at);
}

/// The largest type at the pointer of which the length is surely a multiple.
Type *Transfer::findUnit(Pointee pointee) {
  using namespace PatternMatch;
  uint64_t factor = 0;
  if (!match(call.getLength(), m_c_Mul(m_Value(), m_ConstantInt(factor))))
    factor =
        uint64_t{1} << std::min(
            16U,
            computeKnownBits(call.getLength(), layout).countMinTrailingZeros());
  auto [type, offset] = pointee;
  while (sizeOf(type) != 0) {
    offset %= sizeOf(type);
    if (!type->isArrayTy() && offset == 0 && factor % sizeOf(type) == 0)
      return type;
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
    } else if (auto *record = dyn_cast<StructType>(type)) {
      const StructLayout *fields = layout.getStructLayout(record);
      unsigned number = fields->getElementContainingOffset(offset);
      offset -= fields->getElementOffset(number);
      type = record->getElementType(number);
    } else {
      break;
    }
  }
  return builder.getInt8Ty();
}

void Transfer::moveAll(Pointee pointee, Cursor at,
                       std::optional<uint64_t> capacity) {
  // A length past the capacity has failed its check, so it may be cut short.
  if (auto *length = dyn_cast<ConstantInt>(call.getLength()))
    return moveElements(
        pointee.type, pointee.offset,
        pointee.offset + length->getLimitedValue(capacity.value_or(INT32_MAX)),
        at);
  Type *unit = findUnit(pointee);
  uint64_t size = sizeOf(unit);
  Value *rounds = builder.CreateUDiv(
      builder.CreateZExt(call.getLength(), builder.getInt64Ty()),
      builder.getInt64(size));
  // This is what bounds a secret length.
  if (capacity)
    rounds = builder.CreateBinaryIntrinsic(Intrinsic::umin, rounds,
                                           builder.getInt64(*capacity / size));
  emitLoop(builder, rounds, [&](Value *index) {
    move(unit, 0, size, advance(at, unit, index));
  });
}

Error Transfer::expand() {
  auto *copy = dyn_cast<MemTransferInst>(&call);
  Cursor at{call.getRawDest(), copy ? copy->getRawSource() : nullptr};
  Pointee pointee = findPointee(at.to, layout);
  std::optional<uint64_t> capacity = findCapacity(at.to, layout);
  if (copy) {
    if (isBytes(pointee.type))
      pointee = findPointee(at.from, layout);
    if (std::optional<uint64_t> other = findCapacity(at.from, layout))
      capacity = std::min(*other, capacity.value_or(*other));
  }

  if (isa<MemMoveInst>(call)) {
    if (auto *length = dyn_cast<ConstantInt>(call.getLength()))
      capacity = length->getLimitedValue(capacity.value_or(INT32_MAX));
    if (!capacity)
      return refuse(call, "the most bytes that this moves is not known when "
                          "compiling; write it as a loop");
    Value *spare =
        Builder(&call.getFunction()->getEntryBlock().front())
            .CreateAlloca(ArrayType::get(builder.getInt8Ty(), *capacity));
    moveAll(pointee, {spare, at.from}, capacity);
    at.from = spare;
  }
  moveAll(pointee, at, capacity);
  call.eraseFromParent();
  return Error::success();
}

bool c::expandKnownTransfers(Function &function) {
  auto isKnown = [](Value *pointer) {
    const Value *origin = getUnderlyingObjectAggressive(pointer);
    return isa<AllocaInst, GlobalVariable>(origin) ||
           marker::kindOf(origin) == marker::kField;
  };
  bool hasExpanded = false;
  for (MemIntrinsic *call : collect<MemIntrinsic>(function)) {
    auto *copy = dyn_cast<MemTransferInst>(call);
    if (isa<ConstantInt>(call->getLength()) && isKnown(call->getRawDest()) &&
        (!copy || isKnown(copy->getRawSource()))) {
      cantFail(Transfer(*call).expand());
      hasExpanded = true;
    }
  }
  return hasExpanded;
}

Error c::expandTransfers(Function &function) {
  for (CallInst *call : collect<CallInst>(function))
    if (call->getCalledOperand()->getName() == "__scytale_capacity")
      replace(call, ConstantInt::get(call->getType(),
                                     findCapacity(call->getArgOperand(0),
                                                  function.getDataLayout())
                                         .value_or(UINT64_MAX)));
  for (MemIntrinsic *call : collect<MemIntrinsic>(function))
    if (Error error = Transfer(*call).expand())
      return error;
  return Error::success();
}

/// Adds the bytes before `end` at which a field starts, for a `type` at
/// `start`.
static void findFields(Type *type, int64_t start, int64_t end, bool isInStruct,
                       const DataLayout &layout, std::set<int64_t> &cuts) {
  int64_t size = layout.getTypeAllocSize(type);
  if (size == 0 || start >= end || start + size <= 0)
    return;
  if (auto *record = dyn_cast<StructType>(type)) {
    for (auto [number, field] : enumerate(record->elements()))
      findFields(field,
                 start + layout.getStructLayout(record)
                             ->getElementOffset(number)
                             .getFixedValue(),
                 end, /*isInStruct=*/true, layout, cuts);
  } else if (type->isArrayTy()) {
    Type *element = type->getArrayElementType();
    int64_t step = layout.getTypeAllocSize(element);
    for (int64_t at = start < 0 ? start % step : start;
         at < std::min(end, start + size); at += step)
      findFields(element, at, end, isInStruct, layout, cuts);
  } else if (isInStruct) {
    for (int64_t edge : {start, start + size})
      cuts.insert(std::clamp<int64_t>(edge, 0, end));
  }
}

void c::splitCopies(Function &function) {
  const DataLayout &layout = function.getDataLayout();
  for (LoadInst *load : collect<LoadInst>(function)) {
    bool isVector = load->getType()->isVectorTy();
    if ((!load->getType()->isIntegerTy() && !isVector) ||
        !layout.typeSizeEqualsStoreSize(load->getType()) ||
        !all_of(load->users(), IsaPred<StoreInst>))
      continue;
    SmallVector<Instruction *> accesses;
    for (User *store : load->users())
      accesses.push_back(cast<Instruction>(store));
    accesses.push_back(load);
    int64_t size = layout.getTypeStoreSize(load->getType());
    std::set<int64_t> cuts = {0, size};
    for (Instruction *access : accesses) {
      auto [type, offset] =
          findPointee(getLoadStorePointerOperand(access), layout);
      findFields(type, -static_cast<int64_t>(offset), size,
                 /*isInStruct=*/false, layout, cuts);
    }
    if (cuts.size() == 2 && !isVector)
      continue;

    for (auto [begin, end] : zip(cuts, drop_begin(cuts))) {
      Builder builder(load);
      auto partOf = [&](Instruction *access) {
        return builder.CreateConstGEP1_64(
            builder.getInt8Ty(), getLoadStorePointerOperand(access), begin);
      };
      Value *part = builder.CreateAlignedLoad(
          builder.getIntNTy(8 * (end - begin)), partOf(load), Align(1));
      for (Instruction *store : drop_end(accesses)) {
        builder.SetInsertPoint(store);
        builder.CreateAlignedStore(part, partOf(store), Align(1));
      }
    }
    for (Instruction *access : accesses)
      access->eraseFromParent();
  }
}
