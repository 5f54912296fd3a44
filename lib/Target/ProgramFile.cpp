//===- ProgramFile.cpp - A module as a program file -----------------------===//
//
// docs/reference/program-file.md is the format's reference.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Report/ProgramReport.h"
#include "scytale/Target/Emitters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/BinaryFormat/MsgPack.h"
#include "llvm/BinaryFormat/MsgPackWriter.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SHA256.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;

static constexpr uint32_t formatVersion = 2;

/// A longer payload is compressed. A tile's circuits repeat a great deal.
static constexpr size_t longestPlainPayload = 64 << 10;

namespace {

/// MessagePack, in the shapes that serde gives to tuples, lists and enums.
class Encoder {
public:
  explicit Encoder(raw_ostream &out) : out(out), writer(out) {}

  void beginArray(size_t size) { writer.writeArraySize(size); }

  /// A struct with named fields, each of which `beginField` or `field` starts.
  void beginStruct(size_t size) { writer.writeMapSize(size); }
  void beginField(StringRef name) { writer.write(name); }

  template <typename Field>
  void field(StringRef name, const Field &value) {
    beginField(name);
    write(value);
  }

  /// An enum's variant, whose fields come next.
  void beginVariant(StringRef name) {
    writer.writeMapSize(1);
    writer.write(name);
  }

  template <typename... Fields>
  void tuple(const Fields &...fields) {
    beginArray(sizeof...(fields));
    (write(fields), ...);
  }

  template <typename Field, typename... More>
  void variant(StringRef name, const Field &field, const More &...more) {
    beginVariant(name);
    if constexpr (sizeof...(more) == 0)
      write(field);
    else
      tuple(field, more...);
  }

  void write(bool value) { writer.write(value); }
  void write(std::integral auto value) {
    writer.write(static_cast<int64_t>(value));
  }
  /// LLVM's writer would round it to 32 bits.
  void write(double value) {
    llvm::support::endian::Writer raw(out, llvm::endianness::big);
    raw.write(llvm::msgpack::FirstByte::Float64);
    raw.write(value);
  }
  void write(StringRef text) {
    std::string valid =
        llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
    writer.write(StringRef(valid));
  }
  void write(ArrayRef<int8_t> bytes) { writeBytes(asBytes(bytes)); }
  void writeBytes(StringRef bytes) {
    writer.write(llvm::MemoryBufferRef(bytes, ""));
  }

  template <typename Item>
  void write(ArrayRef<Item> items) {
    beginArray(items.size());
    for (const Item &item : items)
      write(item);
  }

  template <typename Item>
  void write(const std::optional<Item> &item) {
    if (item)
      write(*item);
    else
      writer.writeNil();
  }

  void write(const Prediction &prediction) {
    if (std::optional<double> flooded = prediction.log2FloodedVariance)
      tuple(prediction.log2Failure, prediction.log2Variance, *flooded);
    else
      tuple(prediction.log2Failure, prediction.log2Variance);
  }

  void write(const Check &check) {
    FileLineColLoc line = check.getLine();
    beginStruct(line ? 3 : 2);
    field("kind", check.kind.getValue());
    field("message", check.message.getValue());
    if (line) {
      StringRef detail = check.getDetail();
      beginField("location");
      tuple(line.getFilename().getValue(), line.getLine(),
            detail.empty() ? std::nullopt : std::optional(detail));
    }
  }

  void write(const Status &status) {
    beginStruct(4);
    field("width", status.port.element.getWidth());
    field("prediction", status.port.prediction);
    field("checks", ArrayRef(status.checks));
    field("longest_path", status.longestPath);
  }

  void write(const ResultNoise &noise) {
    beginStruct(2);
    field("computed", noise.computed);
    field("flooded", noise.flooded);
  }

  void write(const Encoding &encoding) {
    auto writeItem = [&](Attribute item) {
      if (auto text = dyn_cast<StringAttr>(item))
        return write(text.getValue());
      if (auto real = dyn_cast<FloatAttr>(item))
        return write(real.getValueAsDouble());
      write(cast<IntegerAttr>(item).getInt());
    };
    beginStruct(encoding.getFields().size());
    for (NamedAttribute each : encoding.getFields()) {
      beginField(each.getName());
      if (auto list = dyn_cast<ArrayAttr>(each.getValue())) {
        beginArray(list.size());
        llvm::for_each(list, writeItem);
      } else {
        writeItem(each.getValue());
      }
    }
  }

  void write(const Port &port) {
    StringRef signedness = port.element.isSigned()     ? "signed"
                           : port.element.isUnsigned() ? "unsigned"
                                                       : "signless";
    bool isTracked = port.prediction && port.prediction->isTracked;
    beginStruct(7 + isTracked + port.encoding.has_value() +
                !port.records.empty());
    if (port.encoding)
      field("encoding", *port.encoding);
    if (!port.records.empty())
      field("records", ArrayRef(port.records));
    if (isTracked)
      field("tracked", true);
    field("name", StringRef(port.name));
    field("width", port.element.getWidth());
    field("signedness", signedness);
    field("shape", ArrayRef(port.shape));
    field("secret", port.isSecret);
    field("prediction", port.prediction);
    field("path", ArrayRef(port.path));
  }

  void writePackedOp(Operation *op, bulk::RowsAttr rows) {
    auto rowLimit = op->getAttrOfType<FloatAttr>(bulk::kRowLimit);
    beginStruct(rowLimit ? 6 : 5);
    beginField("axes");
    beginArray(rows.getBits().size());
    for (int64_t axis : llvm::seq(rows.getBits().size()))
      tuple(rows.getBits()[axis], rows.getExtents()[axis],
            rows.getStrides()[axis]);
    field("offsets", rows.getOffsets().asArrayRef());
    JoinNoise noise = getJoinNoise(op).value_or(JoinNoise());
    field("variance", noise.growth.own);
    field("adds", noise.growth.added);
    field("limit", noise.limit);
    if (rowLimit)
      field("value_limit", rowLimit.getValueAsDouble());
  }

  void write(bulk::TermsAttr terms) {
    beginStruct(3);
    beginField("axes");
    beginArray(1 + terms.getCounts().size());
    variant("listed", terms.getValueOffsets().asArrayRef(),
            terms.getWeightOffsets().asArrayRef());
    for (int64_t axis : llvm::seq(terms.getCounts().size()))
      variant("strided", terms.getCounts()[axis], terms.getValueStrides()[axis],
              terms.getWeightStrides()[axis]);
    field("signed_values", terms.getSignedValues());
    field("signed_weights", terms.getSignedWeights());
  }

  void write(bulk::WideSumOp sum) {
    auto getPlan = [&](StringRef name) {
      return sum->getAttrOfType<DenseF64ArrayAttr>(name).asArrayRef();
    };
    beginStruct(4);
    beginField("parts");
    beginArray(sum.getParts().size());
    for (auto terms : sum.getParts().getAsRange<bulk::TermsAttr>())
      write(terms);
    field("signed", sum.getType().getIsSigned());
    field("fresh", getPlan(bulk::kFreshPlan));
    field("digits", getPlan(bulk::kDigitPlan));
  }

  void write(Type type) {
    // The executor knows of each digit where it lies.
    if (auto packed = dyn_cast<bulk::PackedType>(type))
      return variant("words", packed.getWidth(), packed.getLength());
    if (auto addends = dyn_cast<bulk::AddendsType>(type))
      return variant("addends", addends.getWidth(), addends.getLength());
    if (auto wide = dyn_cast<bulk::WideType>(type))
      return variant("wide", wide.getWidth());
    if (isa<cggi::SelectorType>(type))
      return write(StringRef("selector"));
    if (auto digit = dyn_cast<cggi::DigitType>(type))
      return variant("digit", digit.getWidth(), digit.getScale(),
                     digit.getFolded());
    bool isSecret = isa<cggi::WordType>(getElementTypeOrSelf(type));
    if (auto array = dyn_cast<RankedTensorType>(type))
      return variant(isSecret ? "words" : "ints", getScalarWidth(type),
                     array.getNumElements());
    variant(isSecret ? "word" : "int", getScalarWidth(type));
  }

private:
  raw_ostream &out;
  llvm::msgpack::Writer writer;
};

class ProgramWriter {
public:
  ProgramWriter(const Program &program, raw_ostream &out)
      : program(program), encoder(out) {}

  void write(StringRef report) {
    for (func::FuncOp function : program.functions) {
      functionNumbers.try_emplace(function.getName(), functionNumbers.size());
      for (Value value : collectRegisters(function))
        if (typeNumbers.try_emplace(value.getType(), types.size()).second)
          types.push_back(value.getType());
    }
    StringRef entryName = func::FuncOp(program.entry).getName();

    encoder.beginStruct(9);
    encoder.field(
        "parameters",
        StringRef(llvm::formatv("{0}", program.parameters.toJSON()).str()));
    encoder.beginField("signature");
    encoder.tuple(entryName, ArrayRef(program.arguments),
                  ArrayRef(program.results));
    encoder.field("report", report);
    encoder.field("types", ArrayRef(types));
    encoder.beginField("functions");
    encoder.beginArray(program.functions.size());
    for (func::FuncOp function : program.functions)
      writeFunction(function);
    encoder.field("entry", functionNumbers.at(entryName));
    encoder.field("checks", ArrayRef(checks));
    encoder.field("status", program.status);
    encoder.field("refreshed", program.refreshed);
  }

private:
  /// Every value of the function but the accumulators.
  static std::vector<Value> collectRegisters(func::FuncOp function) {
    std::vector<Value> values;
    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      llvm::append_range(values, op->getResults());
      for (Region &region : op->getRegions())
        llvm::append_range(values, region.getArguments());
      return isa<cggi::NetworkOp>(op) ? WalkResult::skip()
                                      : WalkResult::advance();
    });
    return values;
  }

  void writeFunction(func::FuncOp function) {
    registers.clear();
    std::vector<size_t> registerTypes;
    for (Value value : collectRegisters(function)) {
      registers[value] = registerTypes.size();
      registerTypes.push_back(typeNumbers.at(value.getType()));
    }
    encoder.beginArray(3);
    encoder.write(function.getName());
    encoder.write(ArrayRef(registerTypes));
    writeBlock(function.getBody());
  }

  void writeBlock(Region &region) {
    encoder.beginArray(3);
    writeRegisters(region.getArguments());
    if (region.empty()) {
      encoder.beginArray(0);
      return encoder.beginArray(0);
    }
    Block &block = region.front();
    encoder.beginArray(block.getOperations().size() - 1);
    for (Operation &op : block.without_terminator()) {
      encoder.beginArray(3);
      if (auto network = dyn_cast<cggi::NetworkOp>(op)) {
        writeNetworkAndOperands(network);
      } else if (auto sum = dyn_cast<bulk::WideSumOp>(op)) {
        encoder.variant("wide_sum", sum);
        writeRegisters(getOperandsByPart(sum));
      } else {
        writeOp(op);
        writeRegisters(op.getOperands());
      }
      writeRegisters(op.getResults());
    }
    writeRegisters(block.getTerminator()->getOperands());
  }

  void writeRegisters(ValueRange values) {
    encoder.beginArray(values.size());
    for (Value value : values)
      encoder.write(registers.at(value));
  }

  void writeOp(Operation &op) {
    StringRef name = op.getName().stripDialect();
    TypeSwitch<Operation &>(op)
        .Case([&](arith::ConstantOp constant) {
          encoder.beginVariant(name);
          encoder.writeBytes(getConstantBytes(constant.getValue()));
        })
        .Case([&](arith::CmpIOp comparison) {
          encoder.variant(name,
                          stringifyCmpIPredicate(comparison.getPredicate()));
        })
        .Case([&](arith::IndexCastOp) { encoder.write(getCastName(&op)); })
        .Case([&](cf::AssertOp) {
          encoder.variant(name, checks.size());
          checks.push_back(Check::of(&op));
        })
        .Case([&](func::CallOp call) {
          encoder.variant(name, functionNumbers.at(call.getCallee()));
        })
        .Case([&](scf::ForOp loop) {
          encoder.beginVariant(name);
          writeBlock(loop.getRegion());
        })
        .Case<scf::IfOp, scf::WhileOp>([&](auto) {
          encoder.beginVariant(name);
          encoder.beginArray(2);
          for (Region &region : op.getRegions())
            writeBlock(region);
        })
        .Case([&](cggi::SplitOp) {
          if (uint32_t kept = getKeptDigits(&op))
            encoder.variant("keeping_split", kept);
          else
            encoder.write(name);
        })
        .Case([&](cggi::JoinOp join) {
          if (std::optional<JoinNoise> noise = getJoinNoise(join))
            encoder.variant("tracking_join", noise->growth.own,
                            noise->growth.added, noise->limit);
          else
            encoder.write(name);
        })
        .Case([&](cggi::PublicSelectorOp selector) {
          encoder.variant(name, selector.getBit());
        })
        .Case<cggi::CircuitBootstrapOp, cggi::BatchedCircuitBootstrapOp>(
            [&](auto) {
              encoder.variant("bootstrap",
                              ArrayRef(cggi::getBootstrappedBits(&op)),
                              getPrediction(op.getDiscardableAttrDictionary()));
            })
        .Case([&](cggi::VerticalPackingOp packing) {
          encoder.variant(name, packing.getTable());
        })
        .Case([&](cggi::LinearOp linear) {
          encoder.variant(name, linear.getWeights(), linear.getConstant());
        })
        .Case<bulk::PackedLookupOp, bulk::PackedStoreOp>([&](auto packed) {
          encoder.beginVariant(name);
          encoder.writePackedOp(packed, packed.getRows());
        })
        .Case([&](bulk::WideWordOp word) {
          encoder.beginVariant(name);
          encoder.beginStruct(1);
          encoder.field("returned", word.getReturned());
        })
        .Default([&](Operation &) { encoder.write(name); });
  }

  void writeNetworkAndOperands(cggi::NetworkOp network) {
    NetworkLayout layout(network);
    Block &body = *network.getBody();
    encoder.beginVariant("network");
    encoder.beginArray(2);
    encoder.beginArray(body.getOperations().size() - 1);
    for (Operation &node : body.without_terminator())
      writeNode(node, layout);
    auto extract = cast<cggi::ExtractOp>(body.getTerminator());
    encoder.beginArray(extract.getNumOperands());
    for (auto [node, coefficient] :
         llvm::zip_equal(extract.getAccumulators(), extract.getCoefficients()))
      encoder.tuple(layout.positionOf(node), coefficient);
    writeRegisters(llvm::to_vector(
        llvm::concat<Value>(layout.selectors, layout.digits, layout.amounts)));
  }

  void writeNode(Operation &node, const NetworkLayout &layout) {
    std::string name = getNodeName(node);
    auto operand = [&](unsigned position) {
      return layout.positionOf(node.getOperand(position));
    };
    auto amount = [&](auto rotate) -> int64_t {
      if (Value amount = rotate.getPublicAmount())
        return layout.positionOf(amount);
      return *rotate.getAmount();
    };
    TypeSwitch<Operation &>(node)
        .Case([&](cggi::PolynomialOp polynomial) {
          encoder.variant(name, polynomial.getCoefficients(),
                          polynomial.getScale());
        })
        .Case([&](cggi::EmbedOp) { encoder.variant(name, operand(0)); })
        .Case([&](cggi::CmuxOp) {
          encoder.variant(name, operand(0), operand(1), operand(2));
        })
        .Case([&](cggi::RotateOp rotate) {
          encoder.variant(name, operand(0), amount(rotate));
        })
        .Case([&](cggi::RotateIfOp rotate) {
          encoder.variant(name, operand(0), operand(1), amount(rotate));
        })
        .Case([&](cggi::CombineOp combine) {
          encoder.beginVariant(name);
          encoder.beginArray(combine.getNumOperands());
          for (auto [position, weight] : llvm::enumerate(combine.getWeights()))
            encoder.tuple(weight, operand(position));
        });
  }

  const Program &program;
  Encoder encoder;
  std::vector<Check> checks; ///< Those of the assertions written so far.
  std::vector<Type> types;
  DenseMap<Type, size_t> typeNumbers;
  DenseMap<StringRef, size_t> functionNumbers;
  DenseMap<Value, size_t> registers; ///< Of the function being written.
};

} // namespace

static void writeHeader(const ParameterSet &parameters, StringRef payload,
                        raw_ostream &out) {
  std::string header;
  llvm::raw_string_ostream fields(header);
  llvm::support::endian::Writer numbers(fields, llvm::endianness::little);
  fields << "SCYTALE" << '\0' << "PROG";
  numbers.write(formatVersion);
  fields << llvm::toStringRef(parameters.contentHash());
  numbers.write<uint64_t>(payload.size());

  llvm::SHA256 checksum;
  checksum.update(header);
  checksum.update(payload);
  out << header << llvm::toStringRef(checksum.final());
}

LogicalResult scytale::emitProgram(ModuleOp module, raw_ostream &out) {
  FailureOr<Program> program = Program::read(module);
  if (failed(program))
    return failure();
  FailureOr<ProgramReport> report = buildProgramReport(module);
  if (failed(report))
    return failure();

  std::string payload;
  llvm::raw_string_ostream payloadStream(payload);
  ProgramWriter(*program, payloadStream)
      .write(llvm::formatv("{0}", toJSON(*report)).str());
  if (payload.size() > longestPlainPayload) {
    namespace zstd = llvm::compression::zstd;
    SmallVector<uint8_t> frame;
    zstd::compress(llvm::arrayRefFromStringRef(payload), frame,
                   zstd::BestSizeCompression);
    payload = llvm::toStringRef(frame);
  }
  writeHeader(program->parameters, payload, out);
  out << payload;
  return success();
}
