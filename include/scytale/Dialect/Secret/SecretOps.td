//===- SecretOps.td - Values that the server cannot see ----*- tablegen -*-===//

#ifndef SCYTALE_DIALECT_SECRET_SECRETOPS_TD
#define SCYTALE_DIALECT_SECRET_SECRETOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Secret_Dialect : Dialect {
  let name = "secret";
  let cppNamespace = "::scytale::secret";
  let summary = "Secret values, before any cryptography is chosen";
  let description = [{
    This dialect reads the syntax of HEIR's dialect of the same name, so that
    Scytale can take over from `heir-opt`. Inside the pipeline, every
    `secret.generic` is one circuit.
  }];
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

def Secret_SecretType : TypeDef<Secret_Dialect, "Secret"> {
  let mnemonic = "secret";
  let summary = "a secret value";
  let description = [{
    Wraps the type that the value has in the clear, as in `!secret.secret<i8>`.
  }];
  let parameters = (ins "::mlir::Type":$valueType);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::mlir::Type":$valueType), [{
      return $_get(valueType.getContext(), valueType);
    }]>
  ];
  let assemblyFormat = "`<` $valueType `>`";
  let genVerifyDecl = 1;
}

class Secret_Op<string mnemonic, list<Trait> traits = []>
    : Op<Secret_Dialect, mnemonic, traits>;

def Secret_GenericOp : Secret_Op<"generic", [
    RecursiveMemoryEffects, RecursivelySpeculatable,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Applies a computation in the clear to secrets";
  let description = [{
    The body sees each input, secret or public, under its clear type. What it
    yields is secret.

    ```mlir
    %sum = secret.generic(%x: !secret.secret<i8>, %bias: i8) {
    ^body(%a: i8, %b: i8):
      %0 = arith.addi %a, %b : i8
      secret.yield %0 : i8
    } -> !secret.secret<i8>
    ```

    The annotations that HEIR puts on inputs and results are read and dropped.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<Secret_SecretType>:$outputs);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::mlir::TypeRange":$resultTypes,
                   "::mlir::ValueRange":$inputs)>
  ];
  let extraClassDeclaration = [{
    // The builder makes the body and its arguments, but no terminator.

    YieldOp getYield();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

def Secret_YieldOp : Secret_Op<"yield", [
    Pure, Terminator, HasParent<"GenericOp">]> {
  let summary = "Ends the body of a `secret.generic`";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ }]>];
  let assemblyFormat = "($values^)? attr-dict (`:` type($values)^)?";
}

def Secret_ConcealOp : Secret_Op<"conceal", [Pure]> {
  let summary = "Gives a value a secret type";
  let description = [{
    ```mlir
    %s = secret.conceal %x : i8 -> !secret.secret<i8>
    ```
  }];
  let arguments = (ins AnyType:$input);
  let results = (outs Secret_SecretType:$output);
  let assemblyFormat = [{
    $input attr-dict `:` type($input) `->` qualified(type($output))
  }];
  let hasVerifier = 1;
}

def Secret_RevealOp : Secret_Op<"reveal", [Pure]> {
  let summary = "Gives a secret its clear type";
  let description = [{
    Only the type changes. The server has no key, so the result stays secret,
    and so does all that is computed from it.

    ```mlir
    %x = secret.reveal %s : !secret.secret<i8> -> i8
    ```
  }];
  let arguments = (ins Secret_SecretType:$input);
  let results = (outs AnyType:$output);
  let assemblyFormat = [{
    $input attr-dict `:` qualified(type($input)) `->` type($output)
  }];
  let hasVerifier = 1;
}

def Secret_CastOp : Secret_Op<"cast", [Pure]> {
  let summary = "Regroups the bits of a secret";
  let description = [{
    Both sides hold the same bits: elements in row-major order, each with its
    lowest bit first.

    ```mlir
    %bits = secret.cast %x : !secret.secret<i8> to !secret.secret<tensor<8xi1>>
    ```
  }];
  let arguments = (ins Secret_SecretType:$input);
  let results = (outs Secret_SecretType:$output);
  let assemblyFormat = [{
    $input attr-dict `:` qualified(type($input)) `to` qualified(type($output))
  }];
  let hasVerifier = 1;
}

def Secret_SeparatorOp : Secret_Op<"separator"> {
  let summary = "Marks where HEIR would split a computation";
  let description = [{
    Scytale chooses its own circuits, and ignores this op.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs);
  let assemblyFormat = "attr-dict ($inputs^ `:` type($inputs))?";
}

#endif // SCYTALE_DIALECT_SECRET_SECRETOPS_TD
