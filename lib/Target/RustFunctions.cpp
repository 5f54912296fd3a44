//===- RustFunctions.cpp - Functions of cggi ops as Rust ------------------===//
//
// Each op becomes one statement. rustc's time grows faster than a function's
// length, so a long block is cut into parts that pass values through a `Frame`.
//
//===----------------------------------------------------------------------===//

#include "RustFunctions.h"

#include "RustStatics.h"
#include "RustSyntax.h"

#include "scytale/Dialect/CGGI/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;
using llvm::formatv;

static constexpr size_t maxOpsInPart = 128;

static StringRef typeName(Type type) {
  bool isSecret =
      isa<cggi::WordType, bulk::PackedType>(getElementTypeOrSelf(type));
  if (isa<TensorType, bulk::PackedType>(type))
    return isSecret ? "Array<Word>" : "Array<Int>";
  if (isa<cggi::DigitType>(type))
    return "Digit";
  if (isa<cggi::SelectorType>(type))
    return "Selector";
  if (isa<bulk::AddendsType>(type))
    return "Addends";
  if (isa<bulk::WideType>(type))
    return "Wide";
  return isSecret ? "Word" : "Int";
}

static std::string printConstant(TypedAttr constant) {
  unsigned width = getScalarWidth(constant.getType());
  auto array = dyn_cast<DenseElementsAttr>(constant);
  if (array && !array.isSplat())
    return formatv("constant_array!({0}, {1})", width,
                   bytesLiteral(getConstantBytes(constant)));
  APInt value = array ? array.getSplatValue<APInt>()
                      : cast<IntegerAttr>(constant).getValue();
  std::string scalar =
      value.getActiveBits() <= 64
          ? formatv("Int::new({0}, {1})", width, value.getZExtValue()).str()
          : formatv("Int::from_le_bytes({0}, {1})", width,
                    bytesLiteral(getConstantBytes(constant)))
                .str();
  return array ? formatv("Array::splat(&{0}, {1})", scalar, array.size()).str()
               : scalar;
}

namespace {

/// A run of a long block's ops that becomes a function of its own.
struct Part {
  SmallVector<Operation *> ops;
  SetVector<Value> inputs; ///< What it reads and does not define.
};

std::vector<Part> cutIntoParts(Block &block) {
  std::vector<Part> parts;
  DenseSet<Value> defined;
  for (Operation &op : block.without_terminator()) {
    if (parts.empty() || parts.back().ops.size() == maxOpsInPart) {
      parts.emplace_back();
      defined.clear();
    }
    Part &part = parts.back();
    auto read = [&](OpOperand *operand) {
      if (!defined.contains(operand->get()))
        part.inputs.insert(operand->get());
    };
    for (OpOperand &operand : op.getOpOperands())
      read(&operand);
    visitUsedValuesDefinedAbove(op.getRegions(), read);
    defined.insert(op.result_begin(), op.result_end());
    part.ops.push_back(&op);
  }
  return parts;
}

class FunctionPrinter {
public:
  explicit FunctionPrinter(const Program &program) : program(program) {}

  RustFunctions print() {
    for (func::FuncOp function : program.functions)
      functionNames[function.getName()] =
          identifiers.claim(("run_" + function.getName()).str());
    for (func::FuncOp function : program.functions)
      printFunction(function);
    std::string checks =
        program.status ? statics.addStatus(*program.status) : "";
    return {llvm::join(functions, "") + statics.getText().str(),
            functionNames.at(func::FuncOp(program.entry).getName()), checks};
  }

private:
  //===--------------------------------------------------------------------===//
  // Text
  //===--------------------------------------------------------------------===//

  template <typename... Arguments>
  void line(const char *format, Arguments &&...arguments) {
    std::string text = formatv(format, std::forward<Arguments>(arguments)...);
    if (text.starts_with('}'))
      --indent;
    functions[current].append(4 * indent, ' ').append(text).push_back('\n');
    if (text.ends_with('{'))
      ++indent;
  }

  /// Prints a function, even from the middle of another.
  void inNewFunction(function_ref<void()> printIt) {
    llvm::SaveAndRestore outerFunction(current, functions.size());
    llvm::SaveAndRestore outerIndent(indent, size_t(0));
    functions.emplace_back("\n");
    printIt();
  }

  std::string name(Value value) {
    return "v" + std::to_string(
                     numbers.try_emplace(value, numbers.size()).first->second);
  }

  std::string references(ValueRange values) {
    return commaSeparated(values,
                          [&](Value value) { return "&" + name(value); });
  }

  std::string clones(ValueRange values) {
    return tuple(values, [&](Value value) { return name(value) + ".clone()"; });
  }

  std::string pattern(ValueRange values, const std::string &prefix = "") {
    return tuple(values, [&](Value value) { return prefix + name(value); });
  }

  //===--------------------------------------------------------------------===//
  // Functions and blocks
  //===--------------------------------------------------------------------===//

  void printFunction(func::FuncOp function) {
    numbers.clear();
    functionName = functionNames.at(function.getName());
    std::string parameters = "rt: &Run";
    for (Value argument : function.getArguments())
      parameters +=
          formatv(", {0}: &{1}", name(argument), typeName(argument.getType()));
    std::string results = tuple(function.getResultTypes(),
                                [](Type type) { return typeName(type).str(); });
    inNewFunction([&] {
      line("pub fn {0}({1}) -> {2} {{", functionName, parameters, results);
      line("{0}", clones(printBlock(function.front())));
      line("}");
    });
  }

  /// Returns what the block yields, all of which is in scope afterwards.
  ValueRange printBlock(Block &block) {
    if (block.getOperations().size() > maxOpsInPart)
      printInParts(block);
    else
      for (Operation &op : block.without_terminator())
        printStatement(op);
    return block.getTerminator()->getOperands();
  }

  void printInParts(Block &block) {
    auto isMadeHere = [&](Value value) {
      return isa<OpResult>(value) && value.getParentBlock() == &block;
    };
    std::vector<Part> parts = cutIntoParts(block);
    SetVector<Value> yielded;
    for (Value value : block.getTerminator()->getOperands())
      if (isMadeHere(value))
        yielded.insert(value);

    struct Slot {
      size_t number;
      const Part *lastReader; ///< Null for the block's end.
    };
    llvm::MapVector<Value, Slot> slots;
    auto noteReader = [&](Value value, const Part *reader) {
      slots.insert({value, {slots.size(), reader}}).first->second.lastReader =
          reader;
    };
    for (const Part &part : parts)
      for (Value input : part.inputs)
        noteReader(input, &part);
    for (Value value : yielded)
      noteReader(value, nullptr);

    auto store = [&](Value value) {
      line("frame.put::<{0}>({1}, &{2});", typeName(value.getType()),
           slots[value].number, name(value));
    };
    auto load = [&](Value value, const Part *reader) {
      line("let {0}: {1} = frame.{2}({3});", name(value),
           typeName(value.getType()),
           slots[value].lastReader == reader ? "take" : "get",
           slots[value].number);
    };

    line("let frame = &mut Frame::new();");
    for (Value value : llvm::make_first_range(slots))
      if (!isMadeHere(value))
        store(value);
    for (const Part &part : parts) {
      std::string partName = identifiers.claim(
          formatv("{0}_part{1}", functionName, functions.size()).str());
      line("{0}(rt, frame);", partName);
      inNewFunction([&] {
        line("fn {0}(rt: &Run, frame: &mut Frame) {{", partName);
        for (Value input : part.inputs)
          load(input, &part);
        for (Operation *op : part.ops)
          printStatement(*op);
        for (Operation *op : part.ops)
          for (Value result : op->getResults())
            if (slots.contains(result))
              store(result);
        line("}");
      });
    }
    for (Value value : yielded)
      load(value, nullptr);
  }

  //===--------------------------------------------------------------------===//
  // Ops
  //===--------------------------------------------------------------------===//

  void printStatement(Operation &op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return printFor(loop);
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return printWhile(loop);
    if (auto branch = dyn_cast<scf::IfOp>(op))
      return printIf(branch);
    if (auto assertion = dyn_cast<cf::AssertOp>(op))
      return line("rt.assert(&{0}, &{1});", name(assertion.getArg()),
                  statics.addCheck(Check::of(&op)));
    bool givesArray =
        isa<cggi::SplitOp, cggi::BatchedCircuitBootstrapOp, cggi::NetworkOp>(
            op);
    std::string results =
        givesArray
            ? "[" +
                  commaSeparated(op.getResults(),
                                 [&](Value result) { return name(result); }) +
                  "]"
            : pattern(op.getResults());
    line("let {0} = {1};", results, printExpression(op));
  }

  void printFor(scf::ForOp loop) {
    ValueRange carried = loop.getRegionIterArgs();
    std::string variables = pattern(carried);
    line("let {0} = {1};", pattern(carried, "mut "),
         clones(loop.getInitArgs()));
    line("for {0} in rt.range({1}) {{", name(loop.getInductionVar()),
         references(
             loop.getOperands().take_front(loop.getNumControlOperands())));
    line("{0} = {1};", variables, clones(printBlock(*loop.getBody())));
    line("}");
    line("let {0} = {1};", pattern(loop.getResults()), variables);
  }

  void printWhile(scf::WhileOp loop) {
    line("let {0} = {1};", pattern(loop.getBeforeArguments(), "mut "),
         clones(loop.getInits()));
    line("let {0} = loop {{", pattern(loop.getResults()));
    ValueRange condition = printBlock(*loop.getBeforeBody());
    line("if !rt.holds(&{0}) {{", name(condition.front()));
    line("break {0};", clones(condition.drop_front()));
    line("}");
    line("let {0} = {1};", pattern(loop.getAfterArguments()),
         clones(condition.drop_front()));
    line("{0} = {1};", pattern(loop.getBeforeArguments()),
         clones(printBlock(*loop.getAfterBody())));
    line("};");
  }

  void printIf(scf::IfOp branch) {
    line("let {0} = if rt.holds(&{1}) {{", pattern(branch.getResults()),
         name(branch.getCondition()));
    line("{0}", clones(printBlock(*branch.thenBlock())));
    if (Block *otherwise = branch.elseBlock()) {
      line("} else {{");
      line("{0}", clones(printBlock(*otherwise)));
    }
    line("};");
  }

  std::string printExpression(Operation &op) {
    StringRef method = op.getName().stripDialect();
    ValueRange operands = op.getOperands();
    auto callOnFirst = [&](StringRef callee, const std::string &arguments) {
      return formatv("{0}.{1}({2})", name(operands.front()), callee, arguments)
          .str();
    };
    auto callRuntime = [&](const std::string &arguments) {
      return formatv("rt.{0}({1})", method, arguments).str();
    };
    auto list = [&](ValueRange values) {
      return "&[" + references(values) + "]";
    };
    if (isClearBinaryOp(&op) || isa<arith::SelectOp>(op))
      return callOnFirst(method, references(operands.drop_front()));

    return TypeSwitch<Operation &, std::string>(op)
        .Case([](arith::ConstantOp constant) {
          return printConstant(constant.getValue());
        })
        .Case([&](arith::CmpIOp comparison) {
          std::string predicate = llvm::convertToCamelFromSnakeCase(
              stringifyCmpIPredicate(comparison.getPredicate()),
              /*capitalizeFirst=*/true);
          return callOnFirst(method, "Predicate::" + predicate + ", &" +
                                         name(operands[1]));
        })
        .Case<arith::ExtUIOp, arith::ExtSIOp, arith::TruncIOp,
              arith::IndexCastOp>([&](auto) {
          return callOnFirst(getCastName(&op), std::to_string(getScalarWidth(
                                                   op.getResult(0).getType())));
        })
        .Case([&](tensor::FromElementsOp) {
          return "Array::from_elements(" + list(operands) + ")";
        })
        .Case([&](tensor::SplatOp splat) {
          return formatv("Array::splat({0}, {1})", references(operands),
                         splat.getType().getNumElements());
        })
        .Case([&](func::CallOp call) {
          return formatv("{0}(rt{1}{2})", functionNames.at(call.getCallee()),
                         operands.empty() ? "" : ", ", references(operands));
        })
        .Case([&](cggi::SplitOp) -> std::string {
          uint32_t kept = getKeptDigits(&op);
          if (kept == 0)
            return callRuntime(references(operands));
          return formatv("rt.keeping_split({0}, {1})", references(operands),
                         kept);
        })
        .Case([&](cggi::JoinOp join) -> std::string {
          std::optional<JoinNoise> noise = getJoinNoise(join);
          if (!noise)
            return callRuntime(list(operands));
          return formatv("rt.tracking_join({0}, {1}, {2}, {3})", list(operands),
                         floatLiteral(noise->growth.own),
                         floatLiteral(noise->growth.added),
                         optionLiteral(noise->limit));
        })
        .Case([&](cggi::PublicSelectorOp selector) {
          return callRuntime(references(operands) + ", " +
                             std::to_string(selector.getBit()));
        })
        .Case([&](cggi::BatchedCircuitBootstrapOp bootstrap) {
          return callRuntime(references(operands) + ", [" +
                             commaSeparated(bootstrap.getBits(), llvm::itostr) +
                             "]");
        })
        .Case([&](cggi::VerticalPackingOp packing) {
          return callRuntime("&" + statics.addTable(packing) + ", " +
                             list(operands));
        })
        .Case([&](cggi::LinearOp linear) {
          std::string terms =
              weightedTerms(linear.getWeights(), operands,
                            [&](Value digit) { return references(digit); });
          return callRuntime(formatv("{0}, {1}, {2}", terms,
                                     linear.getConstant(),
                                     digitFormat(linear.getType())));
        })
        .Case([&](cggi::NetworkOp network) -> std::string {
          NetworkLayout layout(network);
          std::string arguments =
              formatv("&{0}, {1}, {2}", statics.addNetwork(network, layout),
                      list(layout.selectors), list(layout.digits));
          if (layout.amounts.empty())
            return callRuntime(arguments);
          return formatv("rt.network_by({0}, {1})", arguments,
                         list(layout.amounts));
        })
        .Case<bulk::PackedLookupOp, bulk::PackedStoreOp>([&](auto packed) {
          ValueRange selectors = packed.getIndices();
          return callRuntime(formatv(
              "&{0}, {1}, {2}", statics.addPackedOp(packed, packed.getRows()),
              references(operands.drop_back(selectors.size())),
              list(selectors)));
        })
        .Case([&](bulk::AddendsOp addends) {
          return callRuntime(formatv("{0}, {1}", references(operands),
                                     addends.getType().getLength()));
        })
        .Case([&](bulk::WideSumOp sum) {
          SmallVector<Value> byPart = getOperandsByPart(sum);
          std::string parts = commaSeparated(
              llvm::seq(sum.getParts().size()), [&](size_t part) {
                ArrayRef<Value> own = ArrayRef(byPart).slice(1 + 5 * part, 5);
                return formatv("({0}, ValueBase::{1}(&{2}), {3})",
                               references(own.take_front(2)),
                               isa<TensorType>(own[2].getType()) ? "Among"
                                                                 : "At",
                               name(own[2]), references(own.take_back(2)))
                    .str();
              });
          return callRuntime(formatv("&{0}, &{1}, &[{2}]", statics.addSum(sum),
                                     name(sum.getBias()), parts));
        })
        .Case([&](bulk::WideWordOp word) {
          return callRuntime(formatv("{0}, {1}, {2}", references(operands),
                                     getScalarWidth(word.getType()),
                                     word.getReturned()));
        })
        .Default(
            [&](Operation &) { return callRuntime(references(operands)); });
  }

  const Program &program;
  Identifiers identifiers;
  DenseMap<StringRef, std::string> functionNames;
  RustStatics statics;

  std::vector<std::string> functions;
  size_t current = 0; ///< The one of `functions` that lines go to.
  size_t indent = 0;

  std::string functionName;
  DenseMap<Value, size_t> numbers;
};

} // namespace

RustFunctions target::printRustFunctions(const Program &program) {
  return FunctionPrinter(program).print();
}
