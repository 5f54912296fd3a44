//===- WriteRtlil.cpp - Circuits as Yosys modules -------------------------===//

#include "Yosys.h"

#include "scytale/Dialect/Netlist/NetlistOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace scytale;

namespace {

/// An RTLIL signal: a wire, a slice, a constant or a concatenation.
struct Signal {
  std::string text;
  unsigned width;
};

struct CellKind {
  StringRef type;
  bool isSigned = false;
};

} // namespace

static std::optional<CellKind> getBinaryCell(Operation *op) {
  static const llvm::StringMap<CellKind> cells = {
      {"arith.addi", {"add"}},
      {"arith.subi", {"sub"}},
      {"arith.muli", {"mul"}},
      {"scytale.divui", {"div"}},
      {"scytale.divsi", {"div", true}},
      {"scytale.remui", {"mod"}},
      {"scytale.remsi", {"mod", true}},
      {"arith.andi", {"and"}},
      {"arith.ori", {"or"}},
      {"arith.xori", {"xor"}},
      {"scytale.shli", {"shl"}},
      {"scytale.shrui", {"shr"}},
      {"scytale.shrsi", {"sshr", true}}};
  auto cell = cells.find(op->getName().getStringRef());
  return cell == cells.end() ? std::nullopt : std::optional(cell->second);
}

static CellKind getComparisonCell(arith::CmpIPredicate predicate) {
  // Yosys names its cells as arith does, less the letter for the signedness.
  StringRef name = arith::stringifyCmpIPredicate(predicate);
  return {name.take_back(2), name.starts_with("s")};
}

static Signal constant(const APInt &value) {
  std::string digits = llvm::toString(value, 2, /*Signed=*/false);
  unsigned width = value.getBitWidth();
  digits.insert(0, width - digits.size(), '0');
  return {std::to_string(width) + "'" + digits, width};
}

/// Joins signals, the first one lowest.
static Signal concatenate(ArrayRef<Signal> parts) {
  Signal whole = {"{", 0};
  for (const Signal &part : llvm::reverse(parts)) {
    whole.text += " " + part.text;
    whole.width += part.width;
  }
  whole.text += " }";
  return whole;
}

static unsigned widthOf(Value value) {
  return value.getType().getIntOrFloatBitWidth();
}

namespace {
class ModuleWriter {
public:
  ModuleWriter(SourceTable &sources, raw_ostream &out)
      : sources(sources), out(out) {}

  LogicalResult write(Block &body, StringRef name) {
    out << "module \\" << name << '\n';
    unsigned numPorts = 0;
    for (BlockArgument argument : body.getArguments())
      signals[argument] = addWire(widthOf(argument), "input", ++numPorts);
    for (Operation &op : body.without_terminator()) {
      source = sources.intern(op.getLoc());
      if (failed(writeOp(op)))
        return failure();
    }
    for (Value result : body.getTerminator()->getOperands())
      connect(addWire(widthOf(result), "output", ++numPorts), get(result));
    out << "end\n";
    return success();
  }

private:
  LogicalResult writeOp(Operation &op) {
    if (auto unpack = dyn_cast<netlist::UnpackOp>(op)) {
      std::string word = get(unpack.getWord()).text;
      for (OpResult bit : unpack.getBits())
        signals[bit] = {llvm::formatv("{0} [{1}]", word, bit.getResultNumber()),
                        1};
      return success();
    }
    std::optional<Signal> result = writeCell(op);
    if (!result)
      return op.emitOpError("has no Yosys cell");
    signals[op.getResult(0)] = *result;
    return success();
  }

  std::optional<Signal> writeCell(Operation &op) {
    if (op.getNumResults() != 1)
      return std::nullopt;
    unsigned width = widthOf(op.getResult(0));
    SmallVector<Signal> in = llvm::map_to_vector(
        op.getOperands(), [&](Value operand) { return get(operand); });
    if (std::optional<CellKind> kind = getBinaryCell(&op))
      return addCell(*kind, in, width);
    return TypeSwitch<Operation &, std::optional<Signal>>(op)
        .Case([&](arith::ConstantOp constantOp) {
          return constant(cast<IntegerAttr>(constantOp.getValue()).getValue());
        })
        .Case([&](arith::CmpIOp comparison) {
          return addCell(getComparisonCell(comparison.getPredicate()), in, 1);
        })
        .Case<arith::ExtUIOp, arith::ExtSIOp, arith::TruncIOp>([&](auto) {
          return addCell({"pos", isa<arith::ExtSIOp>(op)}, in, width);
        })
        .Case([&](arith::SelectOp) { return addSelect(in[0], {in[2], in[1]}); })
        .Case([&](netlist::SelectOp) {
          return addSelect(in[0], SmallVector<Signal>(llvm::drop_begin(in)));
        })
        .Case([&](netlist::SumOp sum) { return addSum(sum, width); })
        .Case([&](netlist::PackOp) {
          Signal word = addWire(width);
          connect(word, concatenate(in));
          return word;
        })
        .Default([](Operation &) { return std::nullopt; });
  }

  /// Yosys gathers these cells into one sum again.
  Signal addSum(netlist::SumOp sum, unsigned width) {
    Signal total = constant(APInt::getZero(width));
    for (auto [lhs, rhs, isSubtracted] :
         llvm::zip_equal(sum.getLhs(), sum.getRhs(), sum.getSubtracted())) {
      Signal product = addCell({"mul"}, {get(lhs), get(rhs)}, width);
      total = addCell({isSubtracted ? "sub" : "add"}, {total, product}, width);
    }
    return total;
  }

  Signal addSelect(const Signal &index, SmallVector<Signal> choices) {
    Signal last = choices.back();
    Signal result = addWire(last.width);
    choices.resize(size_t(1) << index.width, last);
    if (index.width == 1) {
      beginCell("mux");
      setPort('A', choices[0]);
      setPort('B', choices[1]);
    } else {
      beginCell("bmux");
      setParameter("S_WIDTH", index.width);
      setPort('A', concatenate(choices));
    }
    setParameter("WIDTH", result.width);
    setPort('S', index);
    endCell(result);
    return result;
  }

  Signal addCell(CellKind kind, ArrayRef<Signal> inputs, unsigned width) {
    Signal result = addWire(width);
    beginCell(kind.type);
    for (auto [port, input] : llvm::zip(StringRef("AB"), inputs)) {
      bool isShiftAmount = port == 'B' && kind.type == "sshr";
      setParameter(Twine(port) + "_SIGNED", kind.isSigned && !isShiftAmount);
      setParameter(Twine(port) + "_WIDTH", input.width);
      setPort(port, input);
    }
    setParameter("Y_WIDTH", width);
    endCell(result);
    return result;
  }

  Signal addWire(unsigned width, StringRef direction = "", unsigned port = 0) {
    // Yosys may rename and drop a `$` wire, but not a `\` one.
    std::string name = (port == 0 ? "$" : "\\port") + std::to_string(nextId++);
    out << " wire width " << width;
    if (port != 0)
      out << ' ' << direction << ' ' << port;
    out << ' ' << name << '\n';
    return {name, width};
  }

  void beginCell(StringRef type) {
    out << " attribute \\src \"" << source << "\"\n"
        << " cell $" << type << " $" << nextId++ << '\n';
  }

  void setParameter(const Twine &name, unsigned value) {
    out << "  parameter \\" << name << ' ' << value << '\n';
  }

  void setPort(char port, const Signal &signal) {
    out << "  connect \\" << port << ' ' << signal.text << '\n';
  }

  void endCell(const Signal &result) {
    setPort('Y', result);
    out << " end\n";
  }

  void connect(const Signal &wire, const Signal &driver) {
    out << " connect " << wire.text << ' ' << driver.text << '\n';
  }

  Signal get(Value value) const { return signals.at(value); }

  SourceTable &sources;
  raw_ostream &out;
  DenseMap<Value, Signal> signals;
  uint32_t source = 0;
  size_t nextId = 0;
};
} // namespace

LogicalResult scytale::writeRtlil(Block &body, StringRef name,
                                  SourceTable &sources, raw_ostream &out) {
  return ModuleWriter(sources, out).write(body, name);
}
