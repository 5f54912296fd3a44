//===- CGGIOps.td - Ops on digits and selectors ------------*- tablegen -*-===//

#ifndef SCYTALE_DIALECT_CGGI_CGGIOPS_TD
#define SCYTALE_DIALECT_CGGI_CGGIOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "scytale/Dialect/CGGI/CGGITypes.td"

class CGGI_Op<string mnemonic, list<Trait> traits = []>
    : Op<CGGI_Dialect, mnemonic, traits # [Pure]>;

//===----------------------------------------------------------------------===//
// Words and public values
//===----------------------------------------------------------------------===//

def CGGI_SplitOp : CGGI_Op<"split"> {
  let summary = "The canonical digits of a word";
  let description = [{
    ```mlir
    %d:2 = cggi.split %w : <3> -> !cggi.digit<2>, !cggi.digit<1>
    ```
  }];
  let arguments = (ins CGGI_Word:$word);
  let results = (outs Variadic<CGGI_Digit>:$digits);
  let assemblyFormat = "$word attr-dict `:` type($word) `->` type($digits)";
  let hasVerifier = 1;
}

def CGGI_JoinOp : CGGI_Op<"join"> {
  let summary = "A word from its canonical digits";
  let description = [{
    ```mlir
    %w = cggi.join %low, %high : !cggi.digit<2>, !cggi.digit<1> -> <3>
    ```
  }];
  let arguments = (ins Variadic<CGGI_Digit>:$digits);
  let results = (outs CGGI_Word:$word);
  let assemblyFormat = "$digits attr-dict `:` type($digits) `->` type($word)";
  let hasVerifier = 1;
}

def CGGI_PublicWordOp : CGGI_Op<"public_word"> {
  let summary = "A public integer as a word of noiseless digits";
  let description = [{
    ```mlir
    %w = cggi.public_word %x : i8 -> <8>
    ```
  }];
  let arguments = (ins AnySignlessInteger:$value);
  let results = (outs CGGI_Word:$word);
  let assemblyFormat = "$value attr-dict `:` type($value) `->` type($word)";
  let hasVerifier = 1;
}

def CGGI_PublicSelectorOp : CGGI_Op<"public_selector"> {
  let summary = "One bit of a public integer as a selector";
  let description = [{
    Whatever reads this selector takes a clear branch, with no external
    product and no noise. That is how a table, a rotation amount or an index
    depends on values given at run time.

    ```mlir
    %s = cggi.public_selector %x[3] : i8
    ```
  }];
  let arguments = (ins AnySignlessInteger:$value, I32Attr:$bit);
  let results = (outs CGGI_Selector:$selector);
  let assemblyFormat = "$value `[` $bit `]` attr-dict `:` type($value)";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Bootstrapping and tables
//===----------------------------------------------------------------------===//

def CGGI_CircuitBootstrapOp : CGGI_Op<"circuit_bootstrap"> {
  let summary = "A selector from a one-bit digit, in one blind rotation";
  let description = [{
    ```mlir
    %s = cggi.circuit_bootstrap %d : <1>
    ```
  }];
  let arguments = (ins CGGI_Digit:$digit);
  let results = (outs CGGI_Selector:$selector);
  let assemblyFormat = "$digit attr-dict `:` type($digit)";
  let hasVerifier = 1;
}

def CGGI_BatchedCircuitBootstrapOp : CGGI_Op<"batched_circuit_bootstrap"> {
  let summary = "Selectors from a digit of several bits, in one blind rotation";
  let description = [{
    Gives one selector for each of `bits`, which ascend. The digit's scale
    equals its width. From a folded digit, selector `i` is bit `i` of the value.
    From a binary one, the top selector is the top bit, and each other is its
    bit XOR the top bit.

    ```mlir
    %s:2 = cggi.batched_circuit_bootstrap %d [0, 2] : <3>
    ```
  }];
  let arguments = (ins CGGI_Digit:$digit, DenseI32ArrayAttr:$bits);
  let results = (outs Variadic<CGGI_Selector>:$selectors);
  let assemblyFormat = [{
    $digit $bits attr-dict `:` type($digit)
    `` custom<SelectorTypes>(ref($bits), type($selectors))
  }];
  let hasVerifier = 1;
}

def CGGI_VerticalPackingOp : CGGI_Op<"vertical_packing"> {
  let summary = "Looks a digit up in a constant table";
  let description = [{
    The selectors spell a row, the first one lowest. `table` has the result's
    value for each row, and the op applies the result's code to it.

    Public selectors narrow the table in the clear. Of the `n` that remain, the
    first log2 N each rotate an accumulator, and any others choose it in a tree
    of 2^(n − log2 N) − 1 CMUXes.

    ```mlir
    %sum = cggi.vertical_packing(%a, %b) [0, 1, 1, 2] : <2>
    ```
  }];
  let arguments = (ins Variadic<CGGI_Selector>:$selectors,
                       DenseI8ArrayAttr:$table);
  let results = (outs CGGI_Digit:$digit);
  let assemblyFormat =
      "`(` $selectors `)` $table attr-dict `:` type($digit)";
  let hasVerifier = 1;
}

def CGGI_LinearOp : CGGI_Op<"linear"> {
  let summary = "An integer combination of digits";
  let description = [{
    The result's phase is the weighted sum of the operands' phases, plus
    `constant` / 2^scale of the result. With no operands it is a constant.

    ```mlir
    %xnor = cggi.linear [1, 1](%a, %b) + 1
        : (!cggi.digit<1>, !cggi.digit<1>) -> !cggi.digit<1>
    ```
  }];
  let arguments = (ins Variadic<CGGI_Digit>:$digits, DenseI32ArrayAttr:$weights,
                       I32Attr:$constant);
  let results = (outs CGGI_Digit:$digit);
  let assemblyFormat = [{
    $weights `` `(` $digits `)` `+` $constant attr-dict `:`
    functional-type($digits, $digit)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Networks of accumulators
//===----------------------------------------------------------------------===//

def CGGI_NetworkOp : Op<CGGI_Dialect, "network", [
    RecursiveMemoryEffects, RecursivelySpeculatable, NoRegionArguments,
    SingleBlock]> {
  let summary = "Work on accumulators that runs as one task";
  let description = [{
    The body reads selectors, digits and public amounts from outside, and ends
    in a `cggi.extract`, which gives the results. Accumulators never leave it.

    ```mlir
    %d = cggi.network -> !cggi.digit<2> {
      %0 = cggi.embed %a : <2>
      %1 = cggi.embed %b : <2>
      %2 = cggi.cmux %s, %0, %1
      cggi.extract %2 at [0]
    }
    ```
  }];
  let results = (outs Variadic<CGGI_Digit>:$digits);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "`->` type($digits) attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

class CGGI_NodeOp<string mnemonic>
    : CGGI_Op<mnemonic, [HasParent<"NetworkOp">]> {
  let results = (outs CGGI_Accumulator:$result);
}

def CGGI_PolynomialOp : CGGI_NodeOp<"polynomial"> {
  let summary = "A constant, noiseless accumulator";
  let description = [{
    Coefficient `i` has the phase `coefficients[i]` / 2^`scale`. Those past the
    end of the list are zero.

    ```mlir
    %t = cggi.polynomial [0, 1, 3, 2] scale 2
    ```
  }];
  let arguments = (ins DenseI8ArrayAttr:$coefficients, I32Attr:$scale);
  let assemblyFormat = "$coefficients `scale` $scale attr-dict";
  let hasVerifier = 1;
}

def CGGI_EmbedOp : CGGI_NodeOp<"embed"> {
  let summary = "An accumulator with a digit as its coefficient 0";
  let description = [{
    The inverse of sample extraction. It is free, and leaves garbage in every
    other coefficient.

    ```mlir
    %t = cggi.embed %d : <2>
    ```
  }];
  let arguments = (ins CGGI_Digit:$digit);
  let assemblyFormat = "$digit attr-dict `:` type($digit)";
}

def CGGI_CmuxOp : CGGI_NodeOp<"cmux"> {
  let summary = "Chooses one of two accumulators, in one external product";
  let description = [{
    ```mlir
    %t = cggi.cmux %s, %if_false, %if_true
    ```
  }];
  let arguments = (ins CGGI_Selector:$selector, CGGI_Accumulator:$ifFalse,
                       CGGI_Accumulator:$ifTrue);
  let assemblyFormat = "$selector `,` $ifFalse `,` $ifTrue attr-dict";
}

// The amount is a constant, or else a public integer.
class CGGI_RotationOp<string mnemonic, dag leading>
    : CGGI_NodeOp<mnemonic> {
  let arguments = !con(leading, (ins Optional<AnySignlessInteger>:$publicAmount,
                                     OptionalAttr<SI32Attr>:$amount));
  string amountFormat = [{
    `by` ($publicAmount^ `:` type($publicAmount)) : ($amount)? attr-dict
  }];
  let hasVerifier = 1;
}

def CGGI_RotateOp
    : CGGI_RotationOp<"rotate", (ins CGGI_Accumulator:$accumulator)> {
  let summary = "Multiplies an accumulator by X^-amount";
  let description = [{
    Coefficient `amount` comes to position 0. A coefficient that passes either
    end is negated. It is free, and `amount` may be negative.

    In place of that constant, `publicAmount` may give the amount at run time.
    It has up to 64 bits, and is read as signed.

    ```mlir
    %u = cggi.rotate %t by 4
    %v = cggi.rotate %t by %weight : i8
    ```
  }];
  let assemblyFormat = "$accumulator" # amountFormat;
}

def CGGI_RotateIfOp
    : CGGI_RotationOp<"rotate_if", (ins CGGI_Selector:$selector,
                                        CGGI_Accumulator:$accumulator)> {
  let summary = "Rotates if the selector is set, in one external product";
  let description = [{
    A CMUX between an accumulator and its `cggi.rotate`. A public amount that
    is a multiple of 2N, as 0 is, takes no product.

    ```mlir
    %u = cggi.rotate_if %s, %t by 4
    %v = cggi.rotate_if %s, %t by %weight : i8
    ```
  }];
  let assemblyFormat = "$selector `,` $accumulator" # amountFormat;
}

def CGGI_CombineOp : CGGI_NodeOp<"combine"> {
  let summary = "An integer combination of accumulators";
  let description = [{
    ```mlir
    %difference = cggi.combine [1, -1](%t, %u)
    ```
  }];
  let arguments = (ins Variadic<CGGI_Accumulator>:$accumulators,
                       DenseI32ArrayAttr:$weights);
  let assemblyFormat = "$weights `` `(` $accumulators `)` attr-dict";
  let hasVerifier = 1;
}

def CGGI_ExtractOp
    : CGGI_Op<"extract", [HasParent<"NetworkOp">, Terminator]> {
  let summary = "Ends a network with sample extractions";
  let description = [{
    Result `i` of the network is coefficient `coefficients[i]` of operand `i`.

    ```mlir
    cggi.extract %t, %t, %u at [0, 512, 0]
    ```
  }];
  let arguments = (ins Variadic<CGGI_Accumulator>:$accumulators,
                       DenseI32ArrayAttr:$coefficients);
  let assemblyFormat = "$accumulators `at` $coefficients attr-dict";
  let hasVerifier = 1;
}

#endif // SCYTALE_DIALECT_CGGI_CGGIOPS_TD
