//===- PointsTo.cpp - Where each pointer can point ------------------------===//

#include "lib/Import/C/PointsTo.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"

#include <numeric>

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// More exact targets than this in one object become one with a stride.
constexpr size_t kMostAlternatives = 4;
/// A parameter has no initial bytes to list, so it may be a large public table.
constexpr int64_t kLargestObject = int64_t{1} << 24;
constexpr int64_t kLargestParameter = int64_t{1} << 30;

Displacement::Displacement(const GEPOperator &gep, const DataLayout &layout) {
  int64_t extent = 0;
  for (auto at = gep_type_begin(gep); at != gep_type_end(gep); ++at) {
    auto *fixed = dyn_cast<ConstantInt>(at.getOperand());
    if (StructType *record = at.getStructTypeOrNull()) {
      constant += layout.getStructLayout(record)->getElementOffset(
          fixed->getZExtValue());
    } else {
      int64_t stride = at.getSequentialElementStride(layout);
      if (extent != 0)
        subscripts.push_back({at.getOperand(), stride, extent});
      // Saturating keeps a wild index out of range, and the sum from wrapping.
      if (fixed)
        constant +=
            fixed->getValue().sextOrTrunc(64).truncSSat(32).getSExtValue() *
            stride;
      else if (stride != 0)
        terms.push_back({at.getOperand(), stride, extent});
      staysInside &= extent != 0 || (fixed && fixed->isZero());
    }
    // By custom, an array of one element at the end of a struct runs on.
    auto *array = dyn_cast<ArrayType>(at.getIndexedType());
    extent = array && array->getNumElements() > 1 ? array->getNumElements() : 0;
  }
}

static Target join(Target lhs, const Target &rhs) {
  lhs.stride =
      std::gcd(std::gcd(lhs.stride, rhs.stride), lhs.start - rhs.start);
  lhs.begin = std::min(lhs.begin, rhs.begin);
  lhs.end = std::max(lhs.end, rhs.end);
  return lhs;
}

/// Returns whether `targets` grew.
static bool include(Targets &targets, Target more) {
  auto isAlike = [&](const Target &each) { return each.object == more.object; };
  size_t numExact = 0;
  for (Target &each : make_filter_range(targets, isAlike)) {
    if (each.stride != 0 || (more.stride == 0 && each.start == more.start)) {
      Target joined = join(each, more);
      return std::exchange(each, joined) != joined;
    }
    ++numExact;
  }
  if (more.stride != 0 || numExact == kMostAlternatives) {
    for (const Target &each : make_filter_range(targets, isAlike))
      more = join(more, each);
    erase_if(targets, isAlike);
  }
  targets.push_back(more);
  return true;
}

static bool include(Targets &targets, const Targets &more) {
  bool grew = false;
  for (const Target &target : more)
    grew |= include(targets, target);
  return grew;
}

/// The bytes that an access can touch.
static std::pair<int64_t, int64_t> getSpan(const Target &target, int64_t size) {
  return target.stride == 0 ? std::pair(target.start, target.start + size)
                            : std::pair(target.begin, target.end);
}

Target PointsTo::advance(const User &step, Target target) const {
  if (const auto *gep = dyn_cast<GEPOperator>(&step)) {
    Displacement displacement(*gep, *layout);
    target.start += displacement.constant;
    for (const Displacement::Term &term : displacement.terms)
      target.stride = std::gcd(target.stride, term.stride);
    return target;
  }
  int64_t end =
      target.start + cast<ConstantInt>(step.getOperand(1))->getSExtValue();
  if (target.stride == 0 && target.start >= 0 &&
      end <= objects[target.object].size) {
    target.begin = target.start;
    target.end = end;
  }
  return target;
}

Targets PointsTo::lookup(Value *value) const {
  auto *constant = dyn_cast<Constant>(value);
  if (!constant && !isa<AllocaInst>(value))
    return known.lookup(value);
  if (auto number = numbers.find(value); number != numbers.end()) {
    unsigned object = number->second;
    return {{object, 0, 0, 0, objects[object].size}};
  }
  if (!isa<ConstantExpr>(constant))
    return {};
  Targets targets = lookup(constant->getOperand(0));
  if (isa<GEPOperator>(constant))
    for (Target &target : targets)
      target = advance(*constant, target);
  return targets;
}

APInt PointsTo::evaluate(Constant *constant) const {
  unsigned width = layout->getTypeSizeInBits(constant->getType());
  if (auto *integer = dyn_cast<ConstantInt>(constant))
    return integer->getValue();
  if (auto *real = dyn_cast<ConstantFP>(constant))
    return real->getValue().bitcastToAPInt();
  if (numbers.contains(constant))
    return APInt(width, getAddress(getNumber(constant)));
  // Functions lie below every object, and above null. In a pointer to a member,
  // an odd address would mean a virtual function.
  if (auto *function = dyn_cast<Function>(constant))
    return APInt(width, 2 + 2 * std::distance(function->getParent()->begin(),
                                              function->getIterator()));
  auto *expression = dyn_cast<ConstantExpr>(constant);
  if (!expression)
    return APInt::getZero(width);
  APInt first = evaluate(expression->getOperand(0)).zextOrTrunc(width);
  if (auto *gep = dyn_cast<GEPOperator>(constant))
    return first + Displacement(*gep, *layout).constant;
  if (expression->isCast())
    return first;
  APInt second = evaluate(expression->getOperand(1));
  if (expression->getOpcode() == Instruction::Xor)
    return first ^ second;
  return expression->getOpcode() == Instruction::Add ? first + second
                                                     : first - second;
}

void PointsTo::forEachScalar(
    Constant *constant, int64_t offset,
    function_ref<void(Constant *, int64_t)> visit) const {
  if (constant->isNullValue() || isa<UndefValue>(constant))
    return;
  Type *type = constant->getType();
  if (!type->isAggregateType())
    return visit(constant, offset);
  auto *record = dyn_cast<StructType>(type);
  for (unsigned i = 0; Constant *part = constant->getAggregateElement(i); ++i) {
    TypeSize within = record
                          ? layout->getStructLayout(record)->getElementOffset(i)
                          : layout->getTypeAllocSize(part->getType()) * i;
    forEachScalar(part, offset + within.getFixedValue(), visit);
  }
}

std::vector<uint8_t> PointsTo::getInitialBytes(unsigned object) const {
  std::vector<uint8_t> bytes;
  auto *global = dyn_cast<GlobalVariable>(objects[object].variable);
  if (!global)
    return bytes;
  forEachScalar(global->getInitializer(), 0, [&](Constant *scalar, int64_t at) {
    APInt value = evaluate(scalar);
    unsigned size = divideCeil(value.getBitWidth(), 8);
    bytes.resize(at + size);
    StoreIntToMemory(value, &bytes[at], size);
  });
  return bytes;
}

static Error refuseSize(const Instruction &user, uint64_t size, int64_t limit) {
  return refuse(user, "this uses a variable of " + Twine(size) +
                          " bytes, and the limit is " + Twine(limit) +
                          "; process the data in pieces");
}

/// Numbers the variables that `value` is or mentions.
Error PointsTo::addObjects(Value *value, const Instruction &user) {
  if (isa<ConstantExpr, ConstantAggregate>(value))
    for (Value *operand : cast<User>(value)->operands())
      if (Error error = addObjects(operand, user))
        return error;
  if (!isa<GlobalVariable, AllocaInst>(value) || numbers.contains(value))
    return Error::success();

  std::optional<uint64_t> size = getVariableSize(value, *layout);
  if (!size)
    return refuse(user, "'" + getSourceName(*value) +
                            "' has no value here; add the file that defines "
                            "it, where it must not be static, or "
                            "pass it as an argument");
  if (*size > kLargestObject)
    return refuseSize(user, *size, kLargestObject);
  numbers[value] = objects.size();
  objects.push_back({value, static_cast<int64_t>(*size)});
  contents.emplace_back();

  auto *global = dyn_cast<GlobalVariable>(value);
  if (!global)
    return Error::success();
  if (Error error = addObjects(global->getInitializer(), user))
    return error;
  forEachScalar(global->getInitializer(), 0, [&](Constant *scalar, int64_t at) {
    store({getNumber(global), at}, layout->getPointerSize(), lookup(scalar));
  });
  return Error::success();
}

bool PointsTo::store(const Target &place, int64_t size, const Targets &stored) {
  if (stored.empty())
    return false;
  auto [begin, end] = getSpan(place, size);
  for (Content &content : contents[place.object])
    if (content.begin == begin && content.end == end)
      return include(content.targets, stored);
  contents[place.object].push_back({begin, end, stored});
  return true;
}

Targets PointsTo::transfer(Instruction &instruction) const {
  Targets result;
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    for (const Target &place : lookup(load->getPointerOperand())) {
      auto [begin, end] =
          getSpan(place, layout->getTypeStoreSize(load->getType()));
      for (const Content &content : contents[place.object])
        if (content.begin < end && begin < content.end)
          include(result, content.targets);
    }
  } else if (isa<GetElementPtrInst>(instruction) ||
             marker::kindOf(&instruction) == marker::kField) {
    for (const Target &target : lookup(instruction.getOperand(0)))
      include(result, advance(instruction, target));
  } else if (!isa<ICmpInst>(instruction) &&
             !instruction.getType()->isVoidTy()) {
    // Arithmetic on an address may lead anywhere in its object.
    bool isCopy = isa<PHINode, SelectInst, CastInst, FreezeInst>(instruction);
    for (Value *operand : instruction.operands())
      for (const Target &each : lookup(operand))
        include(result, isCopy ? each
                               : Target{each.object, 0, 1, 0,
                                        objects[each.object].size});
  }
  return result;
}

Expected<PointsTo> PointsTo::analyze(Function &function,
                                     ArrayRef<Value *> roots) {
  PointsTo self(function.getDataLayout());
  SmallVector<Instruction *> instructions = collect<Instruction>(function);
  for (Value *root : roots) {
    uint64_t size = getVariableSize(root, *self.layout).value_or(0);
    if (size > kLargestParameter)
      return refuseSize(*instructions.front(), size, kLargestParameter);
    self.numbers[root] = self.objects.size();
    self.objects.push_back({root, static_cast<int64_t>(size)});
    self.contents.emplace_back();
  }
  for (Instruction *instruction : instructions)
    for (Value *operand : instruction->operands())
      if (Error error = self.addObjects(operand, *instruction))
        return error;

  for (bool grew = true; std::exchange(grew, false);) {
    for (Instruction *instruction : instructions) {
      if (auto *store = dyn_cast<StoreInst>(instruction)) {
        Value *value = store->getValueOperand();
        int64_t size = self.layout->getTypeStoreSize(value->getType());
        for (const Target &place : self.lookup(store->getPointerOperand()))
          grew |= self.store(place, size, self.lookup(value));
      } else if (Targets found = self.transfer(*instruction); !found.empty()) {
        grew |= include(self.known[instruction], found);
      }
    }
  }
  return self;
}
