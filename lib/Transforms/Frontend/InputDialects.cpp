//===- InputDialects.cpp - The dialects that a source may use -------------===//

#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/Comb/CombOps.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace {

/// StableHLO is no part of MLIR. This takes its name, to say what to do
/// instead.
class StableHloAdvice : public Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StableHloAdvice)

  explicit StableHloAdvice(MLIRContext *context)
      : Dialect(getDialectNamespace(), context,
                TypeID::get<StableHloAdvice>()) {
    allowUnknownOperations();
  }

  static StringRef getDialectNamespace() { return "stablehlo"; }

  std::optional<ParseOpHook> getParseOperationHook(StringRef) const override {
    return ParseOpHook(
        [](OpAsmParser &parser, OperationState &) { return advise(parser); });
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type) const override {
    (void)advise(parser);
    return {};
  }

private:
  static ParseResult advise(AsmParser &parser) {
    return parser.emitError(
        parser.getNameLoc(),
        "StableHLO is not supported; lower it first, with "
        "`stablehlo-opt --stablehlo-legalize-to-linalg`, or "
        "export the model to ONNX");
  }
};

} // namespace

void scytale::registerInputDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, arith::ArithDialect,
                  bufferization::BufferizationDialect, cf::ControlFlowDialect,
                  func::FuncDialect, index::IndexDialect, linalg::LinalgDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                  tensor::TensorDialect, tosa::TosaDialect, ub::UBDialect,
                  StableHloAdvice, bulk::BulkDialect, comb::CombDialect,
                  core::ScytaleDialect, netlist::NetlistDialect,
                  secret::SecretDialect>();
}
