//===- PortTypes.cpp - Checks the encodings of the entry's ports ----------===//

#include "lib/Transforms/Frontend/PortTypes.h"

#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Scytale/Encoding.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace scytale;

namespace {

struct Port {
  Port(Type type, DictionaryAttr attrs, std::string name, Location loc)
      : attrs(attrs), name(std::move(name)), loc(loc) {
    Type clear = secret::getClearType(type);
    element = getElementTypeOrSelf(clear);
    if (auto shaped = dyn_cast<ShapedType>(clear); shaped && shaped.hasRank())
      shape = shaped.getShape();
    if (auto steps = getList(attributes::kPath))
      path = steps.getValue();
  }

  ArrayAttr getList(StringRef key) const {
    return attrs ? attrs.getAs<ArrayAttr>(key) : nullptr;
  }
  InFlightDiagnostic complain() const { return emitError(loc) << name << " "; }

  DictionaryAttr attrs;
  std::string name;
  Location loc;
  Type element;
  ArrayRef<int64_t> shape;
  ArrayRef<Attribute> path;
};

} // namespace

/// `rest` are the ports after the count, of which the columns come first.
static LogicalResult checkTable(const Port &count, ArrayRef<Port> rest) {
  if (count.path.size() != 1)
    return count.complain()
           << "counts rows, so its path must be just its table's name";
  ArrayRef<Port> columns = rest.take_while([&](const Port &port) {
    return !port.path.empty() && port.path.front() == count.path.front();
  });
  auto isColumn = [&](const Port &port) {
    return port.path.size() > 1 && isa<UnitAttr>(port.path[1]) &&
           !port.shape.empty() && port.shape[0] == columns.front().shape[0];
  };
  if (columns.empty() || !llvm::all_of(columns, isColumn))
    return count.complain()
           << "counts rows, so arrays of one length must follow it, with "
              "paths that start with ["
           << count.path.front() << ", unit]";
  int64_t capacity = columns.front().shape[0];
  auto type = dyn_cast<IntegerType>(count.element);
  if (type && !llvm::isUIntN(type.getWidth() - type.isSigned(), capacity))
    return count.complain() << "is too narrow to count " << capacity << " rows";
  return success();
}

static LogicalResult checkPorts(ArrayRef<Port> ports) {
  for (auto [number, port] : llvm::enumerate(ports)) {
    auto complain = [&] { return port.complain(); };
    std::optional<Encoding> encoding = Encoding::of(port.attrs);
    if (encoding &&
        failed(encoding->verifyPort(port.element, port.shape, complain)))
      return failure();
    if (encoding && encoding->getKind() == Encoding::Kind::Rows &&
        failed(checkTable(port, ports.drop_front(number + 1))))
      return failure();

    size_t arrays = llvm::count_if(port.path, llvm::IsaPred<UnitAttr>);
    if (encoding && encoding->isString() && arrays >= port.shape.size())
      return complain() << "has a path through more arrays than it has";
    ArrayAttr records = port.getList(attributes::kRecords);
    if (records && records.size() + 1 != port.path.size() - arrays)
      return complain() << "needs one name in '" << attributes::kRecords
                        << "' for each field on its path";
  }
  return success();
}

/// The other float types are refused later, with the other unsupported types.
static bool isFloat(Type type) {
  return isa<Float16Type, Float32Type, Float64Type>(
      getElementTypeOrSelf(secret::getClearType(type)));
}

LogicalResult frontend::declarePortTypes(func::FuncOp entry) {
  DictionaryAttr floats = Encoding::getFloat(entry.getContext());
  SmallVector<Port> arguments, results;
  for (BlockArgument argument : entry.getArguments()) {
    unsigned number = argument.getArgNumber();
    if (isFloat(argument.getType()) &&
        !entry.getArgAttr(number, attributes::kEncoding))
      entry.setArgAttr(number, attributes::kEncoding, floats);
    auto name = entry.getArgAttrOfType<StringAttr>(number, attributes::kName);
    arguments.emplace_back(argument.getType(), entry.getArgAttrDict(number),
                           "the argument '" + name.str() + "'",
                           argument.getLoc());
  }
  for (auto [number, type] : llvm::enumerate(entry.getResultTypes())) {
    if (isFloat(type) && !entry.getResultAttr(number, attributes::kEncoding))
      entry.setResultAttr(number, attributes::kEncoding, floats);
    results.emplace_back(type, entry.getResultAttrDict(number),
                         "result " + std::to_string(number + 1),
                         entry.getLoc());
  }
  return success(succeeded(checkPorts(arguments)) &&
                 succeeded(checkPorts(results)));
}
