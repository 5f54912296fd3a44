//===- SelectEntry.cpp - Chooses the entry; names and binds its arguments -===//

#include "lib/Transforms/Frontend/BoundValue.h"
#include "lib/Transforms/Frontend/DiagnosticCodes.h"
#include "lib/Transforms/Frontend/PortTypes.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Scytale/Encoding.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

namespace scytale {
#define GEN_PASS_DEF_SELECTENTRY
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

namespace {

/// MLIR keeps no SSA names, but an argument's location points at its own.
class SourceNames {
public:
  /// The name without its `%`, or nothing.
  StringRef lookup(Location loc);

private:
  llvm::SourceMgr sources;
  DenseMap<StringAttr, unsigned> buffers;
};

struct SelectEntryPass : scytale::impl::SelectEntryBase<SelectEntryPass> {
  using SelectEntryBase::SelectEntryBase;
  void runOnOperation() override;

private:
  FailureOr<func::FuncOp> findEntry();
  LogicalResult markSecrets(func::FuncOp function);
  LogicalResult bindValues(func::FuncOp function);
};

} // namespace

StringRef SourceNames::lookup(Location loc) {
  if (auto named = dyn_cast<NameLoc>(loc))
    return named.getName();
  auto position = dyn_cast<FileLineColLoc>(loc);
  if (!position)
    return {};
  auto [buffer, isNew] = buffers.try_emplace(position.getFilename());
  StringRef path = position.getFilename();
  if (isNew && llvm::sys::fs::is_regular_file(path))
    if (auto file = llvm::MemoryBuffer::getFile(path))
      buffer->second = sources.AddNewSourceBuffer(std::move(*file), SMLoc());
  if (buffer->second == 0)
    return {};
  SMLoc start = sources.FindLocForLineAndColumn(
      buffer->second, position.getLine(), position.getColumn());
  if (!start.isValid() || *start.getPointer() != '%')
    return {};
  return StringRef(start.getPointer() + 1).take_while([](char c) {
    return llvm::isAlnum(c) || StringRef("$._-").contains(c);
  });
}

static StringRef nameOf(func::FuncOp function, unsigned number) {
  return function.getArgAttrOfType<StringAttr>(number, attributes::kName);
}

/// Gives each argument a name of its own that cannot be taken for a position.
static void nameArguments(func::FuncOp function) {
  SourceNames source;
  DenseSet<StringAttr> taken;
  for (BlockArgument argument : function.getArguments()) {
    unsigned number = argument.getArgNumber();
    auto given =
        function.getArgAttrOfType<StringAttr>(number, attributes::kName);
    std::string name(given ? given.getValue()
                           : source.lookup(argument.getLoc()));
    if (llvm::all_of(name, llvm::isDigit))
      name = "arg" + std::to_string(number);
    while (!taken.insert(StringAttr::get(function.getContext(), name)).second)
      name += "_" + std::to_string(number);
    function.setArgAttr(number, attributes::kName,
                        StringAttr::get(function.getContext(), name));
  }
}

static FailureOr<unsigned> findArgument(func::FuncOp function, StringRef text) {
  text.consume_front("%");
  SmallVector<StringRef> names;
  for (unsigned number : llvm::seq(function.getNumArguments())) {
    names.push_back(nameOf(function, number));
    if (text == names.back() || text == std::to_string(number))
      return number;
  }
  return emitError(function.getLoc())
         << "@" << function.getSymName() << " has no argument '" << text
         << "'; "
         << (names.empty() ? "it takes none"
                           : "its arguments, numbered from 0, are: ")
         << llvm::join(names, ", ");
}

/// Erases all but the entry and the symbols that it reaches, since a module may
/// well hold more that Scytale could not compile.
static void eraseUnreachable(ModuleOp module, func::FuncOp entry) {
  SymbolTable symbols(module);
  SetVector<Operation *> reached;
  reached.insert(entry);
  // Visiting appends to `reached`.
  size_t numVisited = 0;
  while (numVisited < reached.size()) {
    reached[numVisited++]->walk([&](Operation *op) {
      FlatSymbolRefAttr name;
      if (auto call = dyn_cast<func::CallOp>(op))
        name = call.getCalleeAttr();
      else if (auto constant = dyn_cast<func::ConstantOp>(op))
        name = constant.getValueAttr();
      else if (auto global = dyn_cast<memref::GetGlobalOp>(op))
        name = global.getNameAttr();
      if (Operation *symbol = name ? symbols.lookup(name.getAttr()) : nullptr)
        reached.insert(symbol);
    });
  }
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*module.getBody())))
    if (!reached.contains(&op))
      op.erase();
}

FailureOr<func::FuncOp> SelectEntryPass::findEntry() {
  SmallVector<func::FuncOp> defined;
  SmallVector<func::FuncOp> exported;
  for (auto function : getOperation().getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    defined.push_back(function);
    if (function.isPublic())
      exported.push_back(function);
  }
  if (defined.empty())
    return emitError(getOperation().getLoc(),
                     "there is no func.func with a body to compile");

  ArrayRef<func::FuncOp> candidates =
      !entry.empty() || exported.empty() ? defined : exported;
  if (entry.empty() && candidates.size() == 1)
    return candidates.front();
  StringRef wanted = entry.empty() ? "main" : StringRef(entry);
  wanted.consume_front("@");
  for (func::FuncOp function : defined)
    if (function.getSymName() == wanted)
      return function;

  func::FuncOp first = candidates.front();
  InFlightDiagnostic error = emitError(first.getLoc());
  if (entry.empty())
    error << "several functions could be the entry";
  else
    error << "there is no function named '" << wanted << "'";
  return error << "; choose one with --entry: "
               << llvm::join(llvm::map_range(candidates,
                                             [](func::FuncOp function) {
                                               return function.getSymName();
                                             }),
                             ", ");
}

LogicalResult SelectEntryPass::markSecrets(func::FuncOp function) {
  for (StringRef text : secret) {
    FailureOr<unsigned> number = findArgument(function, text);
    if (failed(number))
      return failure();
    function.setArgAttr(*number, attributes::kSecret,
                        UnitAttr::get(&getContext()));
  }
  return success();
}

LogicalResult SelectEntryPass::bindValues(func::FuncOp function) {
  SmallVector<StringRef> bindings(bind.begin(), bind.end());
  std::unique_ptr<llvm::MemoryBuffer> file;
  if (!bindFile.empty()) {
    auto opened = llvm::MemoryBuffer::getFile(bindFile);
    if (!opened)
      return emitError(function.getLoc())
             << "cannot read " << bindFile.getValue() << ": "
             << opened.getError().message();
    file = std::move(*opened);
    file->getBuffer().split(bindings, '\n', /*MaxSplit=*/-1,
                            /*KeepEmpty=*/false);
  }
  for (StringRef text : bindings) {
    if (!text.contains('='))
      return emitError(function.getLoc())
             << "cannot bind '" << text << "': write ARG=VALUE";
    auto [which, written] = text.split('=');
    FailureOr<unsigned> number = findArgument(function, which);
    if (failed(number))
      return failure();
    BlockArgument argument = function.getArgument(*number);
    auto complain = [&] {
      return emitError(argument.getLoc())
             << "cannot bind '" << nameOf(function, *number) << "': ";
    };
    if (secret::isSecret(argument.getType()) ||
        function.getArgAttr(*number, attributes::kSecret))
      return complain() << "it is secret, and only public arguments can be "
                           "fixed when compiling "
                        << frontend::codes::kBoundSecret;
    if (function.getArgAttr(*number, attributes::kBound))
      return complain() << "it is bound twice";
    bool isEncoded = written.consume_front("bits ");
    if (!isEncoded && Encoding::of(function.getArgAttrDict(*number)) &&
        !isa<FloatType>(getElementTypeOrSelf(argument.getType())))
      return complain() << "it has a '" << attributes::kEncoding
                        << "', so give its value when the program runs";
    FailureOr<DenseElementsAttr> value = frontend::parseBoundValue(
        written, argument.getType(), isEncoded, complain);
    if (failed(value))
      return failure();
    function.setArgAttr(*number, attributes::kBound, *value);
  }
  return success();
}

/// Some exporters wrap their module in another.
static void unwrapModule(ModuleOp module) {
  Block *body = module.getBody();
  while (llvm::hasSingleElement(*body) && isa<ModuleOp>(body->front())) {
    auto inner = cast<ModuleOp>(body->front());
    body->getOperations().splice(body->end(), inner.getBody()->getOperations());
    inner.erase();
  }
}

void SelectEntryPass::runOnOperation() {
  ModuleOp module = getOperation();
  unwrapModule(module);
  FailureOr<func::FuncOp> function = findEntry();
  if (failed(function))
    return signalPassFailure();
  eraseUnreachable(module, *function);
  for (Operation &op : *module.getBody())
    op.removeAttr(attributes::kEntry);
  (*function)->setAttr(attributes::kEntry, UnitAttr::get(&getContext()));
  nameArguments(*function);
  if (failed(frontend::declarePortTypes(*function)) ||
      failed(markSecrets(*function)) || failed(bindValues(*function)))
    signalPassFailure();
}
