//===- ScytaleOps.td - Total arithmetic, and our attributes *- tablegen -*-===//

#ifndef SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_TD
#define SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Scytale_Dialect : Dialect {
  let name = "scytale";
  let cppNamespace = "::scytale::core";
  let summary = "Arithmetic that is defined for all operands";
  let description = [{
    Both sides of a secret branch run, so no op may be undefined for any
    operand. `arith` leaves a division by zero and a long shift undefined, and
    its folders make use of that. The frontend therefore turns those ops into
    these, after which any upstream folder may run.

    The `fixed_*` ops are the functions of fixed-point numbers, which upstream
    lacks. They and the floating-point ops become `scytale.intrinsic`.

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
  let extraClassDefinition = [{
    OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return foldConstants<$cppClass>(adaptor);
    }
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

class Scytale_FixedOp<string function, string what>
    : Op<Scytale_Dialect, "fixed_" # function,
         [Pure, SameOperandsAndResultType] # ElementwiseMappable.traits> {
  let summary = what;
  let description = [{
    The operand and the result are signed, with `fraction` bits after the point
    and at most 128 in all. The true value is clamped to that format's range.
    The result is the nearest value for a square root, and for any function of
    up to 16 bits. Otherwise it is one of the two nearest.

    ```mlir
    %y = scytale.fixed_}] # function # [{ %x fraction 7 : i16
    ```
  }];
  let arguments = (ins SignlessIntegerLike:$operand, I32Attr:$fraction);
  let results = (outs SignlessIntegerLike:$result);
  let assemblyFormat = "$operand `fraction` $fraction attr-dict `:` type($result)";
  let hasVerifier = 1;
  let extraClassDefinition = [{
    LogicalResult $cppClass::verify() {
      return verifyFixedPoint(*this, getFraction());
    }
  }];
}

def Scytale_FixedSqrtOp
    : Scytale_FixedOp<"sqrt", "Fixed-point square root; 0 for a negative number">;
def Scytale_FixedExpOp : Scytale_FixedOp<"exp", "Fixed-point exponential">;
def Scytale_FixedLogOp
    : Scytale_FixedOp<"log", "Fixed-point natural logarithm; the least value for 0 or less">;
def Scytale_FixedSigmoidOp
    : Scytale_FixedOp<"sigmoid", "Fixed-point 1 / (1 + exp(-x))">;
def Scytale_FixedTanhOp : Scytale_FixedOp<"tanh", "Fixed-point hyperbolic tangent">;
def Scytale_FixedSinOp : Scytale_FixedOp<"sin", "Fixed-point sine, of radians">;
def Scytale_FixedCosOp : Scytale_FixedOp<"cos", "Fixed-point cosine, of radians">;

def Scytale_Intrinsic : I32EnumAttr<"Intrinsic", "a function on numbers", [
  // As in `arith` and `math`.
  I32EnumAttrCase<"AddF", 0, "addf">,
  I32EnumAttrCase<"SubF", 1, "subf">,
  I32EnumAttrCase<"MulF", 2, "mulf">,
  I32EnumAttrCase<"DivF", 3, "divf">,
  I32EnumAttrCase<"RemF", 4, "remf">,
  I32EnumAttrCase<"Fma", 5, "fma">,
  I32EnumAttrCase<"Sqrt", 6, "sqrt">,
  I32EnumAttrCase<"Floor", 7, "floor">,
  I32EnumAttrCase<"Ceil", 8, "ceil">,
  I32EnumAttrCase<"Trunc", 9, "trunc">,
  I32EnumAttrCase<"Round", 10, "round">,
  I32EnumAttrCase<"RoundEven", 11, "roundeven">,
  I32EnumAttrCase<"ConvertF", 12, "convertf">,
  I32EnumAttrCase<"SIToFP", 13, "sitofp">,
  I32EnumAttrCase<"UIToFP", 14, "uitofp">,
  I32EnumAttrCase<"FPToSI", 15, "fptosi">,
  I32EnumAttrCase<"FPToUI", 16, "fptoui">,
  I32EnumAttrCase<"FloorDivSI", 17, "floordivsi">,
  // The ops above.
  I32EnumAttrCase<"FixedSqrt", 18, "fixed_sqrt">,
  I32EnumAttrCase<"FixedExp", 19, "fixed_exp">,
  I32EnumAttrCase<"FixedLog", 20, "fixed_log">,
  I32EnumAttrCase<"FixedSigmoid", 21, "fixed_sigmoid">,
  I32EnumAttrCase<"FixedTanh", 22, "fixed_tanh">,
  I32EnumAttrCase<"FixedSin", 23, "fixed_sin">,
  I32EnumAttrCase<"FixedCos", 24, "fixed_cos">,
  // As in the C library of the compiling machine.
  I32EnumAttrCase<"Acos", 25, "acos">,
  I32EnumAttrCase<"Acosh", 26, "acosh">,
  I32EnumAttrCase<"Asin", 27, "asin">,
  I32EnumAttrCase<"Asinh", 28, "asinh">,
  I32EnumAttrCase<"Atan", 29, "atan">,
  I32EnumAttrCase<"Atanh", 30, "atanh">,
  I32EnumAttrCase<"Cbrt", 31, "cbrt">,
  I32EnumAttrCase<"Cos", 32, "cos">,
  I32EnumAttrCase<"Cosh", 33, "cosh">,
  I32EnumAttrCase<"Erf", 34, "erf">,
  I32EnumAttrCase<"Erfc", 35, "erfc">,
  I32EnumAttrCase<"Exp", 36, "exp">,
  I32EnumAttrCase<"Exp2", 37, "exp2">,
  I32EnumAttrCase<"Expm1", 38, "expm1">,
  I32EnumAttrCase<"Log", 39, "log">,
  I32EnumAttrCase<"Log10", 40, "log10">,
  I32EnumAttrCase<"Log1p", 41, "log1p">,
  I32EnumAttrCase<"Log2", 42, "log2">,
  I32EnumAttrCase<"Sin", 43, "sin">,
  I32EnumAttrCase<"Sinh", 44, "sinh">,
  I32EnumAttrCase<"Tan", 45, "tan">,
  I32EnumAttrCase<"Tanh", 46, "tanh">,
  I32EnumAttrCase<"Atan2", 47, "atan2">,
  I32EnumAttrCase<"Pow", 48, "pow">
]> {
  let cppNamespace = "::scytale::core";
}

def Scytale_IntrinsicOp : Op<Scytale_Dialect, "intrinsic", [Pure]> {
  let summary = "A function that is yet to become a table or a circuit";
  let description = [{
    The partial evaluator keeps such a function whole, so that later passes can
    see how few bits it depends on. A float is the integer that has its bits.
    `convertf` is `extf` or `truncf`, and `floordivsi` takes a positive constant.

    ```mlir
    %sum = scytale.intrinsic addf(%a, %b) : (i32, i32) -> i32
    ```
  }];
  let arguments = (ins Scytale_Intrinsic:$function,
                       Variadic<AnySignlessInteger>:$inputs,
                       DefaultValuedAttr<I32Attr, "0">:$fraction);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = [{
    $function `` `(` $inputs `)` attr-dict `:` functional-type($inputs, $result)
  }];
  let hasVerifier = 1;
}

#endif // SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_TD
