//===- CombOps.td - The gates of HEIR's netlists -----------*- tablegen -*-===//

#ifndef SCYTALE_DIALECT_COMB_COMBOPS_TD
#define SCYTALE_DIALECT_COMB_COMBOPS_TD

include "mlir/IR/BuiltinAttributes.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Comb_Dialect : Dialect {
  let name = "comb";
  let cppNamespace = "::scytale::comb";
  let summary = "The tables and gates that HEIR's Yosys pass writes";
  let description = [{
    An input dialect only: it reads what `heir-opt --yosys-optimizer` prints.
    The frontend rewrites these ops, and the netlist is then mapped afresh.
  }];
}

class Comb_Op<string mnemonic, list<Trait> traits = []>
    : Op<Comb_Dialect, mnemonic, traits # [Pure]>;

def Comb_TruthTableOp : Comb_Op<"truth_table"> {
  let summary = "A function of some bits, given as a table";
  let description = [{
    The inputs spell a row number, the first input highest. The result is that
    bit of the table, so its lowest bit is the row where all inputs are false.

    ```mlir
    %a_and_not_b = comb.truth_table %a, %b -> 4 : ui4
    ```
  }];
  let arguments = (ins Variadic<I1>:$inputs, Builtin_IntegerAttr:$lookupTable);
  let results = (outs I1:$result);
  let assemblyFormat = "$inputs `->` $lookupTable attr-dict";
  let hasVerifier = 1;
}

def Comb_InvOp : Comb_Op<"inv", [SameOperandsAndResultType]> {
  let summary = "Bitwise NOT";
  let arguments = (ins AnySignlessInteger:$input, UnitAttr:$twoState);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "(`bin` $twoState^)? $input attr-dict `:` type($result)";
}

class Comb_GateOp<string mnemonic, string meaning>
    : Comb_Op<mnemonic, [SameOperandsAndResultType]> {
  let summary = "Bitwise " # meaning # " of one or more inputs";
  let arguments = (ins Variadic<AnySignlessInteger>:$inputs,
                       UnitAttr:$twoState);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "(`bin` $twoState^)? $inputs attr-dict `:` type($result)";
}

def Comb_AndOp : Comb_GateOp<"and", "AND">;
def Comb_OrOp : Comb_GateOp<"or", "OR">;
def Comb_XorOp : Comb_GateOp<"xor", "XOR">;
def Comb_NandOp : Comb_GateOp<"nand", "NOT of the AND">;
def Comb_NorOp : Comb_GateOp<"nor", "NOT of the OR">;
def Comb_XnorOp : Comb_GateOp<"xnor", "NOT of the XOR">;

let summary = "The sum of one or more inputs" in
def Comb_AddOp : Comb_GateOp<"add", "">;
let summary = "The product of one or more inputs" in
def Comb_MulOp : Comb_GateOp<"mul", "">;

def Comb_MuxOp
    : Comb_Op<"mux", [AllTypesMatch<["ifTrue", "ifFalse", "result"]>]> {
  let summary = "One of two values";
  let arguments = (ins I1:$condition, AnyType:$ifTrue, AnyType:$ifFalse,
                       UnitAttr:$twoState);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    (`bin` $twoState^)? $condition `,` $ifTrue `,` $ifFalse attr-dict `:`
    type($result)
  }];
}

#endif // SCYTALE_DIALECT_COMB_COMBOPS_TD
