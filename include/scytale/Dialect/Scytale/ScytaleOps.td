//===- ScytaleOps.td - Total arithmetic, and our attributes *- tablegen -*-===//

#ifndef SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_TD
#define SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Scytale_Dialect : Dialect {
  let name = "scytale";
  let cppNamespace = "::scytale::core";
  let summary = "Divisions and shifts that are defined for all operands";
  let description = [{
    Both sides of a secret branch run, so no op may be undefined for any
    operand. `arith` leaves a division by zero and a long shift undefined, and
    its folders make use of that. The frontend therefore turns those ops into
    these, after which any upstream folder may run.

    The dialect also verifies every `scytale.*` attribute.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

class Scytale_TotalOp<string mnemonic, string what>
    : Op<Scytale_Dialect, mnemonic, [Pure, SameOperandsAndResultType]> {
  let summary = what;
  let arguments = (ins AnySignlessInteger:$lhs, AnySignlessInteger:$rhs);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
  let hasFolder = 1;
  let extraClassDeclaration = [{
    static ::llvm::APInt evaluate(const ::llvm::APInt &lhs,
                                  const ::llvm::APInt &rhs);
  }];
}

def Scytale_DivUIOp
    : Scytale_TotalOp<"divui", "Unsigned quotient; x / 0 is all ones">;
def Scytale_DivSIOp
    : Scytale_TotalOp<"divsi", "Signed quotient, rounded toward zero; x / 0 is -1, and MIN / -1 is MIN">;
def Scytale_RemUIOp
    : Scytale_TotalOp<"remui", "Unsigned remainder; x % 0 is x">;
def Scytale_RemSIOp
    : Scytale_TotalOp<"remsi", "Signed remainder; x % 0 is x, and MIN % -1 is 0">;
def Scytale_ShLIOp
    : Scytale_TotalOp<"shli", "Shift left; by the width or more, it gives 0">;
def Scytale_ShRUIOp
    : Scytale_TotalOp<"shrui", "Logical shift right; by the width or more, it gives 0">;
def Scytale_ShRSIOp
    : Scytale_TotalOp<"shrsi", "Arithmetic shift right; by the width or more, it gives copies of the sign">;

#endif // SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_TD
