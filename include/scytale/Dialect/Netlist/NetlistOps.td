//===- NetlistOps.td - Word-level cells --------------------*- tablegen -*-===//

#ifndef SCYTALE_DIALECT_NETLIST_NETLISTOPS_TD
#define SCYTALE_DIALECT_NETLIST_NETLISTOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Netlist_Dialect : Dialect {
  let name = "netlist";
  let cppNamespace = "::scytale::netlist";
  let summary = "The cells of a word-level netlist that `arith` lacks";
  let description = [{
    A circuit is the body of a `secret.generic`. Once Yosys has elaborated it,
    it holds only these ops, constants, `arith.andi` and `arith.xori` on `i1`,
    and `arith.cmpi` with `eq` or `ult`. Sums and selects stay whole because
    each can be evaluated for far fewer bootstraps than its gates.
  }];
}

class Netlist_Op<string mnemonic, list<Trait> traits = []>
    : Op<Netlist_Dialect, mnemonic, traits # [Pure]> {
  let hasVerifier = 1;
}

def Netlist_UnpackOp : Netlist_Op<"unpack"> {
  let summary = "The bits of an integer, lowest first";
  let description = [{
    ```mlir
    %bits:8 = netlist.unpack %x : i8
    ```
  }];
  let arguments = (ins AnySignlessInteger:$word);
  let results = (outs Variadic<I1>:$bits);
  let builders = [OpBuilder<(ins "::mlir::Value":$word)>];
  let assemblyFormat = [{
    $word attr-dict `:` type($word) `` custom<BitTypes>(ref(type($word)), type($bits))
  }];
}

def Netlist_PackOp : Netlist_Op<"pack"> {
  let summary = "An integer from its bits, lowest first";
  let description = [{
    ```mlir
    %x = netlist.pack %low, %high : i2
    ```
  }];
  let arguments = (ins Variadic<I1>:$bits);
  let results = (outs AnySignlessInteger:$word);
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$bits)>];
  let assemblyFormat = "$bits attr-dict `:` type($word)";
}

def Netlist_SumOp : Netlist_Op<"sum", [SameVariadicOperandSize]> {
  let summary = "A sum of products";
  let description = [{
    Adds up `lhs[i]` · `rhs[i]`, or subtracts it where `subtracted[i]` is set,
    modulo the result's width. Operands are unsigned and of any width.

    ```mlir
    // a·b − c
    %r = netlist.sum [false, true](%a, %c : i8, i4) * (%b, %true : i8, i1) : i16
    ```
  }];
  let arguments = (ins Variadic<AnySignlessInteger>:$lhs,
                       Variadic<AnySignlessInteger>:$rhs,
                       DenseBoolArrayAttr:$subtracted);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = [{
    $subtracted `` `(` $lhs `:` type($lhs) `)` `*` `(` $rhs `:` type($rhs) `)`
    attr-dict `:` type($result)
  }];
}

def Netlist_SelectOp : Netlist_Op<"select"> {
  let summary = "Picks one of two or more integers by an index";
  let description = [{
    The index has just enough bits for the choices. Past the end it picks the
    last one.

    ```mlir
    %r = netlist.select %i [%a, %b, %c] : i2, i8
    ```
  }];
  let arguments = (ins AnySignlessInteger:$index,
                       Variadic<AnySignlessInteger>:$choices);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = [{
    $index ` ` `[` $choices `]` attr-dict `:` type($index) `,` type($result)
    `` custom<ChoiceTypes>(ref($choices), ref(type($result)), type($choices))
  }];
}

#endif // SCYTALE_DIALECT_NETLIST_NETLISTOPS_TD
