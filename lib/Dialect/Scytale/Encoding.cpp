//===- Encoding.cpp - What the integers of a port stand for ---------------===//

#include "scytale/Dialect/Scytale/Encoding.h"

#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace scytale;
using Kind = Encoding::Kind;

namespace {

struct Field {
  Kind kind;
  StringLiteral name;
  bool isRequired;
  bool (*accepts)(Attribute);
  StringLiteral accepted;
};

} // namespace

/// In the order of `Kind`.
constexpr std::array<StringLiteral, 8> kKinds = {
    "float", "fixed", "text", "bytes", "date", "enum", "rows", "quantized"};
constexpr unsigned kDateWidth = 24;

static bool isNumber(Attribute value) {
  auto number = dyn_cast<IntegerAttr>(value);
  return number && number.getType().isSignlessInteger(64);
}

template <int64_t Least>
static bool isCount(Attribute value) {
  return isNumber(value) && cast<IntegerAttr>(value).getInt() >= Least &&
         llvm::isUInt<31>(cast<IntegerAttr>(value).getInt());
}

static bool isFinite(Attribute value) {
  auto number = dyn_cast<FloatAttr>(value);
  return number && number.getType().isF64() && number.getValue().isFinite();
}

static bool isScale(Attribute value) {
  return isFinite(value) && cast<FloatAttr>(value).getValueAsDouble() > 0;
}

static bool isText(Attribute value) { return isa<StringAttr>(value); }

template <bool (*Accepts)(Attribute)>
static bool isListOf(Attribute value) {
  auto list = dyn_cast<ArrayAttr>(value);
  return list && !list.empty() && llvm::all_of(list, Accepts) &&
         DenseSet<Attribute>(list.begin(), list.end()).size() == list.size();
}

constexpr std::array kFields = {
    Field{Kind::Fixed, "fraction", true, isCount<0>, "a number of bits"},
    Field{Kind::Text, "capacity", true, isCount<1>, "a number of bytes"},
    Field{Kind::Bytes, "capacity", true, isCount<1>, "a number of bytes"},
    Field{Kind::Enum, "name", true, isText, "a string"},
    Field{Kind::Enum, "names", true, isListOf<isText>, "distinct strings"},
    Field{Kind::Enum, "codes", false, isListOf<isNumber>, "distinct integers"},
    Field{Kind::Enum, "values", false, isListOf<isText>, "distinct strings"},
    Field{Kind::Quantized, "scale", true, isScale, "a positive f64"},
    Field{Kind::Quantized, "offset", true, isFinite, "a finite f64"},
};

static std::optional<Kind> findKind(DictionaryAttr fields) {
  auto name = fields ? fields.getAs<StringAttr>("kind") : nullptr;
  const auto *found = name ? llvm::find(kKinds, name.getValue()) : kKinds.end();
  if (found == kKinds.end())
    return std::nullopt;
  return static_cast<Kind>(found - kKinds.begin());
}

LogicalResult Encoding::verify(Attribute value, Complain complain) {
  auto fields = dyn_cast<DictionaryAttr>(value);
  std::optional<Kind> kind = findKind(fields);
  if (!kind)
    return complain() << "needs a kind, which is one of "
                      << llvm::join(kKinds, ", ");
  auto known = llvm::make_filter_range(
      kFields, [&](const Field &field) { return field.kind == *kind; });
  for (NamedAttribute given : fields) {
    auto isGiven = [&](const Field &field) {
      return field.name == given.getName().getValue();
    };
    if (given.getName() != "kind" && llvm::none_of(known, isGiven))
      return complain() << "of this kind has no " << given.getName();
  }
  for (const Field &field : known) {
    Attribute given = fields.get(field.name);
    if (given ? !field.accepts(given) : field.isRequired)
      return complain() << "needs " << field.accepted << " as its "
                        << field.name;
    auto list = dyn_cast_or_null<ArrayAttr>(given);
    if (list && list.size() != fields.getAs<ArrayAttr>("names").size())
      return complain() << "needs as many " << field.name << " as names";
  }
  return success();
}

std::optional<Encoding> Encoding::of(DictionaryAttr attributes) {
  auto fields = attributes
                    ? attributes.getAs<DictionaryAttr>(attributes::kEncoding)
                    : nullptr;
  if (std::optional<Kind> kind = findKind(fields))
    return Encoding(*kind, fields);
  return std::nullopt;
}

DictionaryAttr Encoding::getFloat(MLIRContext *context) {
  Builder builder(context);
  return builder.getDictionaryAttr(
      builder.getNamedAttr("kind", builder.getStringAttr("float")));
}

int64_t Encoding::getFraction() const {
  return fields.getAs<IntegerAttr>("fraction").getInt();
}

int64_t Encoding::getCapacity() const {
  return fields.getAs<IntegerAttr>("capacity").getInt();
}

StringRef Encoding::getEnumName() const {
  return fields.getAs<StringAttr>("name").getValue();
}

SmallVector<std::pair<StringRef, int64_t>> Encoding::getMembers() const {
  auto codes = fields.getAs<ArrayAttr>("codes");
  SmallVector<std::pair<StringRef, int64_t>> members;
  for (auto [at, name] : llvm::enumerate(fields.getAs<ArrayAttr>("names")))
    members.emplace_back(cast<StringAttr>(name).getValue(),
                         codes ? cast<IntegerAttr>(codes[at]).getInt()
                               : static_cast<int64_t>(at));
  return members;
}

static bool holds(Type type, unsigned width, int64_t code) {
  if (code < 0 || type.isSignedInteger())
    return !type.isUnsignedInteger() && llvm::isIntN(width, code);
  return llvm::isUIntN(width, code);
}

LogicalResult Encoding::verifyPort(Type element, ArrayRef<int64_t> shape,
                                   Complain complain) const {
  auto refuse = [&](const Twine &needed) -> LogicalResult {
    return complain() << "has an encoding that needs " << needed;
  };
  unsigned width = element.isIntOrFloat() ? element.getIntOrFloatBitWidth()
                                          : IndexType::kInternalStorageBitWidth;
  if (kind != Kind::Float && !element.isIntOrIndex())
    return refuse("integers");
  switch (kind) {
  case Kind::Float:
    return llvm::is_contained({16U, 32U, 64U}, width)
               ? success()
               : refuse("16, 32 or 64 bits");
  case Kind::Fixed:
    return getFraction() <= width
               ? success()
               : refuse("at least " + Twine(getFraction()) + " bits");
  case Kind::Text:
  case Kind::Bytes: {
    int64_t size = getCapacity() + llvm::Log2_64(getCapacity()) / 8 + 1;
    return width == 8 && !shape.empty() && shape.back() == size
               ? success()
               : refuse("a last dimension of " + Twine(size) + " bytes");
  }
  case Kind::Date:
    return width == kDateWidth ? success()
                               : refuse(Twine(kDateWidth) + " bits");
  case Kind::Enum:
    for (auto [name, code] : getMembers())
      if (!holds(element, width, code))
        return refuse("a type that holds " + Twine(code) + ", for " + name);
    return success();
  case Kind::Rows:
    return shape.empty() ? success() : refuse("a scalar");
  case Kind::Quantized:
    return success();
  }
  llvm_unreachable("not a kind");
}
