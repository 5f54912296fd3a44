//===- RustTypes.cpp - The Rust types of a program's ports ----------------===//

#include "RustTypes.h"

#include "RustSyntax.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;
using llvm::formatv;
using Kind = Encoding::Kind;

/// The client crate has no longer tuples. They become structs.
constexpr size_t kLongestTuple = 12;

/// A signless integer is signed here, as it is when the command line prints it.
static std::string printScalarType(IntegerType type) {
  unsigned width = type.getWidth();
  if (type.isSignless() && width == 1)
    return "bool";
  if (llvm::isPowerOf2_32(width) && width >= 8 && width <= 128)
    return (type.isUnsigned() ? "u" : "i") + std::to_string(width);
  return formatv("{0}<{1}>", type.isUnsigned() ? "Unsigned" : "Signed", width);
}

std::string target::printElementType(const Port &port) {
  std::string type = printScalarType(port.element);
  return port.isSecret ? "Encrypted<" + type + ">" : type;
}

static bool isOfKind(const Port &port, Kind kind) {
  return port.encoding && port.encoding->getKind() == kind;
}

/// `GOLD_STAR` and `gold star` are `GoldStar`.
static std::string claimCamelCase(StringRef name, llvm::StringSet<> &taken) {
  bool isShouted = llvm::none_of(name, llvm::isLower), startsWord = true;
  std::string stem;
  for (char character : name) {
    if (llvm::isAlnum(character))
      stem += startsWord  ? llvm::toUpper(character)
              : isShouted ? llvm::toLower(character)
                          : character;
    startsWord = !llvm::isAlnum(character);
  }
  if (stem.empty() || llvm::isDigit(stem.front()) || stem == "Self")
    stem = "The" + stem;
  std::string identifier = stem;
  for (unsigned suffix = 2; !taken.insert(identifier).second; ++suffix)
    identifier = stem + std::to_string(suffix);
  return identifier;
}

/// The runs of ports whose paths agree at `step`.
static SmallVector<ArrayRef<Port>> splitAt(ArrayRef<Port> ports, size_t step) {
  SmallVector<ArrayRef<Port>> runs;
  while (!ports.empty()) {
    const Port &first = ports.front();
    ArrayRef<Port> alike = ports.drop_front().take_while([&](const Port &port) {
      return step < first.path.size() && step < port.path.size() &&
             port.path[step] == first.path[step];
    });
    runs.push_back(ports.take_front(1 + alike.size()));
    ports = ports.drop_front(runs.back().size());
  }
  return runs;
}

/// Whether ports that share `step` steps, of which `rank` are into arrays, make
/// one type, in which each record has a name.
static bool isNamedType(ArrayRef<Port> ports, size_t step, size_t rank) {
  const Port &first = ports.front();
  if (step >= first.path.size())
    return ports.size() == 1;
  SmallVector<ArrayRef<Port>> runs = splitAt(ports, step);
  if (!first.path[step])
    return runs.size() == 1 && isNamedType(ports, step + 1, rank + 1) &&
           llvm::all_of(ports, [&](const Port &port) {
             return port.shape[rank] == first.shape[rank];
           });
  return llvm::all_of(runs, [&](ArrayRef<Port> field) {
    const Port &port = field.front();
    return step < port.path.size() && port.path[step] &&
           step - rank <= port.records.size() &&
           isNamedType(field, step + 1, rank);
  });
}

RustTypes::RustTypes() {
  // What the crate's own code and the macros' use without a path.
  for (StringRef name : {"Encrypted", "Evaluator", "Iterator", "Ok", "Result",
                         "ResultNoise", "Signed", "Unsigned", "Vec"})
    taken.insert(name);
}

std::vector<Declaration> RustTypes::declare(ArrayRef<Port> ports) {
  std::vector<Declaration> declarations;
  for (ArrayRef<Port> whole : splitAt(ports, 0)) {
    bool isTable = whole.size() > 1 && isOfKind(whole[0], Kind::Rows);
    ArrayRef<Port> data = whole.drop_front(isTable);
    bool isSecret = data[0].isSecret;
    auto isAlike = [&](const Port &port) { return port.isSecret == isSecret; };
    if (whole[0].path.empty() || (isTable && whole[0].isSecret) ||
        !llvm::all_of(data, isAlike) || !isNamedType(data, 1, 0)) {
      for (const Port &port : whole)
        declarations.push_back(
            {port.name, printWhole(port, port.path.size(), 0, port.isSecret),
             port, !port.encoding});
      continue;
    }
    std::string type =
        isTable ? formatv("scytale_runtime::Rows<{0}, {1}>",
                          printWhole(data, 2, 1, isSecret), data[0].shape[0])
                : printWhole(data, 1, 0, isSecret);
    declarations.push_back({whole[0].path[0]->str(), type, whole, false});
  }
  return declarations;
}

std::string RustTypes::printWhole(ArrayRef<Port> ports, size_t step,
                                  size_t rank, bool isSecret) {
  const Port &first = ports.front();
  bool isLeaf = step >= first.path.size();
  bool isString = first.encoding && first.encoding->isString();
  if (isLeaf ? rank + isString < first.shape.size() : !first.path[step])
    return formatv("[{0}; {1}]",
                   printWhole(ports, step + 1, rank + 1, isSecret),
                   first.shape[rank]);
  std::string type = isLeaf ? printLeaf(first) : printRecord(ports, step, rank);
  if (!isSecret)
    return type;
  bool isNumber = isLeaf && !isString && !isOfKind(first, Kind::Date) &&
                  !isOfKind(first, Kind::Enum);
  return (isNumber ? "Encrypted<" : "scytale_runtime::EncryptedValue<") + type +
         ">";
}

std::string RustTypes::printRecord(ArrayRef<Port> ports, size_t step,
                                   size_t rank) {
  StringRef name = ports[0].records[step - rank - 1];
  SmallVector<ArrayRef<Port>> fields = splitAt(ports, step);
  bool isTuple = name == "tuple" && fields.size() <= kLongestTuple;
  Identifiers scope;
  std::string body;
  for (ArrayRef<Port> field : fields) {
    std::string type = printWhole(field, step + 1, rank, /*isSecret=*/false);
    body += isTuple ? type + ","
                    : "        pub " + scope.claim(*field[0].path[step]) +
                          ": " + type + ",\n";
  }
  if (isTuple)
    return "(" + body + ")";
  return define("record", "struct", name == "numpy.void" ? "Record" : name,
                " {\n" + body);
}

std::string RustTypes::printLeaf(const Port &port) {
  unsigned width = port.element.getWidth();
  if (!port.encoding)
    return printScalarType(port.element);
  const Encoding &encoding = *port.encoding;
  switch (encoding.getKind()) {
  case Kind::Rows:
  case Kind::Quantized:
    return printScalarType(port.element);
  case Kind::Float:
    return width == 16 ? "scytale_runtime::F16" : "f" + std::to_string(width);
  case Kind::Fixed:
    return formatv("scytale_runtime::Fixed<{0}, {1}{2}>",
                   width - encoding.getFraction(), encoding.getFraction(),
                   port.element.isUnsigned() ? ", false" : "");
  case Kind::Text:
    return formatv("scytale_runtime::Str<{0}>", encoding.getCapacity());
  case Kind::Bytes:
    return formatv("scytale_runtime::Bytes<{0}>", encoding.getCapacity());
  case Kind::Date:
    return "scytale_runtime::Date";
  case Kind::Enum: {
    llvm::StringSet<> members;
    std::string body = ": " + std::to_string(width) + " {\n";
    for (auto [name, code] : encoding.getMembers())
      body +=
          formatv("        {0} = {1},\n", claimCamelCase(name, members), code);
    return define("enumeration", "enum", encoding.getEnumName(), body);
  }
  }
  llvm_unreachable("not a kind");
}

std::string RustTypes::define(StringRef macro, StringRef keyword,
                              StringRef name, const std::string &body) {
  auto [entry, isNew] = defined.try_emplace((name + body).str());
  if (isNew) {
    entry->second = claimCamelCase(name, taken);
    definitions += ("scytale_runtime::" + macro + "! {\n    pub " + keyword +
                    " " + entry->second + body + "    }\n}\n\n")
                       .str();
  }
  return entry->second;
}
