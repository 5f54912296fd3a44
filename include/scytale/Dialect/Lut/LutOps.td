//===- LutOps.td - Forms that CMUXes evaluate --------------*- tablegen -*-===//

#ifndef SCYTALE_DIALECT_LUT_LUTOPS_TD
#define SCYTALE_DIALECT_LUT_LUTOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Lut_Dialect : Dialect {
  let name = "lut";
  let cppNamespace = "::scytale::lut";
  let summary = "Functions of bits that need no bootstrap inside";
  let description = [{
    Mapping cuts a circuit into these ops. Each has a clear meaning on `i1` and
    knows no cryptography, so that a mapping can be checked against its source.
    Bootstraps come later, on the wires between them.

    An `arith.xori` with `true` may stand between two of them, since its reader
    absorbs an inversion for free. Lists of bits start with the lowest.
  }];
}

class Lut_Op<string mnemonic, list<Trait> traits = []>
    : Op<Lut_Dialect, mnemonic, traits # [Pure]> {
  let hasVerifier = 1;
}

def Lut_TableOp : Lut_Op<"table"> {
  let summary = "A truth table with one output";
  let description = [{
    The inputs spell a row, the first one lowest. The result is that bit of
    `column`.

    ```mlir
    %a_and_not_b = lut.table(%a, %b) 0x2
    ```
  }];
  let arguments = (ins Variadic<I1>:$inputs, APIntAttr:$column);
  let results = (outs I1:$output);
  let assemblyFormat =
      "`(` $inputs `)` custom<Column>(ref($inputs), $column) attr-dict";
}

def Lut_MultiTableOp : Lut_Op<"multi_table"> {
  let summary = "Truth tables that read the same inputs";
  let description = [{
    Result `i` is the `lut.table` of `columns[i]`. Every τ results can share a
    digit, and so a bootstrap.

    ```mlir
    %sum, %carry = lut.multi_table(%a, %b) [0x6, 0x8]
    ```
  }];
  let arguments = (ins Variadic<I1>:$inputs,
                       TypedArrayAttrBase<APIntAttr, "integers">:$columns);
  let results = (outs Variadic<I1>:$outputs);
  let assemblyFormat = [{
    `(` $inputs `)` custom<Columns>(ref($inputs), $columns, type($outputs))
    attr-dict
  }];
}

#endif // SCYTALE_DIALECT_LUT_LUTOPS_TD
