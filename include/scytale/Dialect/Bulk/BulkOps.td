//===- BulkOps.td - Ops on whole arrays of secrets ---------*- tablegen -*-===//

#ifndef SCYTALE_DIALECT_BULK_BULKOPS_TD
#define SCYTALE_DIALECT_BULK_BULKOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Bulk_Dialect : Dialect {
  let name = "bulk";
  let cppNamespace = "::scytale::bulk";
  let summary = "Packed digits and wide sums";
  let description = [{
    A circuit works a digit at a time. These ops stand between circuits, and
    work on whole arrays. A lookup moves *packed digits*, many in each
    accumulator. A *wide sum* holds a whole integer in a few LWE ciphertexts,
    and is made by additions alone.

    A *word* is a `!secret.secret<iN>` in circuit form, and a `!cggi.word<N>`
    afterwards. Positions are public, and the partial evaluator proves them in
    range.
  }];
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

class Bulk_Op<string mnemonic, list<Trait> traits = []>
    : Op<Bulk_Dialect, mnemonic, traits # [NoMemoryEffect]> {
  let hasVerifier = 1;
}

def Bulk_Word : Type<CPred<"::scytale::bulk::getWordWidth($_self) != 0">,
                     "a word">;
def Bulk_Words : RankedTensorOf<[Bulk_Word],
                                [HasAnyRankOfPred<[1]>, HasStaticShapePred]>;
def Bulk_Integers : RankedTensorOf<[AnySignlessInteger],
                                   [HasAnyRankOfPred<[1]>, HasStaticShapePred]>;

//===----------------------------------------------------------------------===//
// Packed digits
//===----------------------------------------------------------------------===//

def Bulk_Packed : TypeDef<Bulk_Dialect, "Packed"> {
  let mnemonic = "packed";
  let summary = "words whose digits lie side by side in accumulators";
  let description = [{
    Only a lookup can read them. A public table needs no packing. Nor does a
    secret argument or the result of a store, whose digits come packed.
  }];
  let parameters = (ins "unsigned":$width, "int64_t":$length);
  let assemblyFormat = "`<` $width `,` $length `>`";
}

def Bulk_PackOp : Bulk_Op<"pack"> {
  let summary = "Packs a computed table, for many lookups";
  let description = [{
    Takes one step of a trace for each digit. The lookups bear its noise, which is
    less than that of one CMUX.

    ```mlir
    %table = bulk.pack %words : tensor<1000x!cggi.word<8>> -> <8, 1000>
    ```
  }];
  let arguments = (ins Bulk_Words:$words);
  let results = (outs Bulk_Packed:$packed);
  let assemblyFormat = "$words attr-dict `:` type($words) `->` type($packed)";
}

def Bulk_RowsAttr : AttrDef<Bulk_Dialect, "Rows"> {
  let mnemonic = "rows";
  let summary = "where a table has its rows";
  let description = [{
    Index `a` has `bits[a]` bits, is clamped to `extents[a]` − 1, and counts in
    steps of `strides[a]`. A row has one element at each of `offsets`, which
    ascend.

    ```mlir
    #bulk.rows<bits = [10], extents = [1000], strides = [4], offsets = [0, 1, 2, 3]>
    ```
  }];
  let parameters = (ins "::mlir::DenseI64ArrayAttr":$bits,
                        "::mlir::DenseI64ArrayAttr":$extents,
                        "::mlir::DenseI64ArrayAttr":$strides,
                        "::mlir::DenseI64ArrayAttr":$offsets);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

class Bulk_RowOp<string mnemonic, Type indexType>
    : Bulk_Op<mnemonic> {
  let arguments = (ins AnyTypeOf<[Bulk_Integers, Bulk_Words, Bulk_Packed]>:$table,
                       I64:$base,
                       Variadic<indexType>:$indices, Bulk_RowsAttr:$rows);
  let results = (outs Bulk_Words:$row);
  let assemblyFormat = [{
    $table `[` $base `]` `(` $indices `)` $rows attr-dict `:` type($table) `,`
    type($indices) `->` type($row)
  }];
}

def Bulk_LookupOp : Bulk_RowOp<"lookup", Bulk_Word> {
  let summary = "Reads a row at secret indices";
  let description = [{
    Element `j` of the row is at `base` + `offsets[j]`, plus each index times
    its stride. Only the low `bits` of an index count.

    ```mlir
    %row = bulk.lookup %table[%base](%i)
        <bits = [10], extents = [1000], strides = [2], offsets = [0, 1]>
        : tensor<2000xi8>, !secret.secret<i16> -> tensor<2x!secret.secret<i8>>
    ```
  }];
}

def Bulk_PackedLookupOp : Bulk_RowOp<"packed_lookup", AnyType> {
  let summary = "The same under selectors, with many rows in each CMUX";
  let description = [{
    Takes the secret selectors of each index in turn, lowest first. Rows lie
    side by side in accumulators. A CMUX tree picks the accumulator, and
    rotations pick the row, so each digit passes one CMUX for each selector.

    ```mlir
    %row = bulk.packed_lookup %table[%base](%s0, %s1)
        <bits = [2], extents = [3], strides = [1], offsets = [0]>
        : tensor<3xi8>, !cggi.selector, !cggi.selector -> tensor<1x!cggi.word<8>>
    ```
  }];
}

class Bulk_StoringOp<string mnemonic, Type indexType>
    : Bulk_Op<mnemonic, [AllTypesMatch<["table", "result"]>]> {
  let arguments = (ins Bulk_Words:$table, I64:$base, Bulk_Words:$row,
                       Variadic<indexType>:$indices, Bulk_RowsAttr:$rows);
  let results = (outs Bulk_Words:$result);
  let assemblyFormat = [{
    $row `into` $table `[` $base `]` `(` $indices `)` $rows attr-dict `:`
    type($row) `into` type($table) `,` type($indices)
  }];
}

def Bulk_StoreOp : Bulk_StoringOp<"store", Bulk_Word> {
  let summary = "Writes a row at secret indices";
  let description = [{
    Gives the table with the elements replaced that `bulk.lookup` would read.
    No two rows may overlap.

    ```mlir
    %next = bulk.store %row into %table[%base](%i)
        <bits = [10], extents = [1000], strides = [1], offsets = [0]>
        : tensor<1x!secret.secret<i8>> into tensor<1000x!secret.secret<i8>>,
          !secret.secret<i16>
    ```
  }];
}

def Bulk_PackedStoreOp : Bulk_StoringOp<"packed_store", AnyType> {
  let summary = "The same under selectors, with many rows in each CMUX";
  let description = [{
    Looks the old row up, sends the difference back down the same tree, and adds
    it. Every digit of the table gains the noise of one CMUX for each selector.
  }];
}

//===----------------------------------------------------------------------===//
// Wide sums
//===----------------------------------------------------------------------===//

def Bulk_Addends : TypeDef<Bulk_Dialect, "Addends"> {
  let mnemonic = "addends";
  let summary = "words whose bits are quiet enough to add";
  let parameters = (ins "unsigned":$width, "int64_t":$length);
  let assemblyFormat = "`<` $width `,` $length `>`";
}

def Bulk_Wide : TypeDef<Bulk_Dialect, "Wide"> {
  let mnemonic = "wide";
  let summary = "an integer in a few LWE ciphertexts";
  let description = [{
    An integer modulo 2^`width`, for a width of 1 to 64. `isSigned` says how it
    extends to a wider word.
  }];
  let parameters = (ins "unsigned":$width, "bool":$isSigned);
  let assemblyFormat = "`<` $width `,` `signed` `=` $isSigned `>`";
  let genVerifyDecl = 1;
}

def Bulk_TermsAttr : AttrDef<Bulk_Dialect, "Terms"> {
  let mnemonic = "terms";
  let summary = "which addends one part of a sum multiplies by which weights";
  let description = [{
    There is a term for each pair of offsets, at each point of a nest of loops.
    Loop `a` has `counts[a]` rounds, and moves both positions by its strides.

    ```mlir
    // A dot product of 784 signed weights, in a column of 128.
    #bulk.terms<value_offsets = [0], weight_offsets = [0], counts = [784],
                value_strides = [1], weight_strides = [128],
                signed_values = false, signed_weights = true>
    ```
  }];
  let parameters = (ins "::mlir::DenseI64ArrayAttr":$value_offsets,
                        "::mlir::DenseI64ArrayAttr":$weight_offsets,
                        "::mlir::DenseI64ArrayAttr":$counts,
                        "::mlir::DenseI64ArrayAttr":$value_strides,
                        "::mlir::DenseI64ArrayAttr":$weight_strides,
                        "bool":$signed_values, "bool":$signed_weights);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    uint64_t countTerms() const;
  }];
  let genVerifyDecl = 1;
}

def Bulk_AddendsOp : Bulk_Op<"addends"> {
  let summary = "Makes a run of words ready to be added";
  let description = [{
    An element is converted when a sum first reads it, which happens to at most
    `used` of them. A fresh digit is ready as it is, and any other takes a blind
    rotation.

    ```mlir
    %a = bulk.addends %x[%start] used 784 : tensor<784x!cggi.word<4>> -> <4, 784>
    ```
  }];
  let arguments = (ins Bulk_Words:$words, I64:$start, I64Attr:$used);
  let results = (outs Bulk_Addends:$addends);
  let assemblyFormat = [{
    $words `[` $start `]` `used` $used attr-dict `:` type($words) `->`
    type($addends)
  }];
}

def Bulk_WideSumOp : Bulk_Op<"wide_sum", [SameVariadicOperandSize]> {
  let summary = "A sum with public weights, by additions alone";
  let description = [{
    Adds to `bias` the terms of each part, which has one of each other operand.
    A term's positions count from the part's two bases, and its weight is
    multiplied by the part's scale. A value base may instead be an array of
    positions, which count from 1. The value offsets then pick one of those, and
    a 0 leaves its term out.

    ```mlir
    %s = bulk.wide_sum %bias + (%a)[%zero] * (%w)[%column] * (%one) [#terms]
        : i15, (!bulk.addends<4, 784>)[i64], (tensor<100352xi4>)
        -> <15, signed = true>
    ```
  }];
  let arguments = (ins AnySignlessInteger:$bias, Variadic<Bulk_Addends>:$addends,
                       Variadic<AnyTypeOf<[I64, Bulk_Integers]>>:$value_bases,
                       Variadic<Bulk_Integers>:$weights,
                       Variadic<I64>:$weight_bases, Variadic<I64>:$scales,
                       TypedArrayAttrBase<Bulk_TermsAttr, "terms">:$parts);
  let results = (outs Bulk_Wide:$sum);
  let assemblyFormat = [{
    $bias `+` ` ` `(` $addends `)` `[` $value_bases `]` `*` ` ` `(` $weights `)`
    `[` $weight_bases `]` `*` ` ` `(` $scales `)` $parts attr-dict `:`
    type($bias) `,` `(` type($addends) `)` `[` type($value_bases) `]` `,` `(`
    type($weights) `)` `->` type($sum)
  }];
}

def Bulk_WideWordOp : Bulk_Op<"wide_word"> {
  let summary = "A wide sum as a word";
  let description = [{
    The word has the sum's low bits, or its extension. The sum is taken apart
    from its lowest digit to the highest that is read, at one blind rotation a
    digit. A word that is `returned` is read by nothing: it stays wide, and the
    client decrypts it so.

    ```mlir
    %w = bulk.wide_word %s returned : <15, signed = true> -> !cggi.word<32>
    ```
  }];
  let arguments = (ins Bulk_Wide:$sum, UnitAttr:$returned);
  let results = (outs Bulk_Word:$word);
  let assemblyFormat = [{
    $sum (`returned` $returned^)? attr-dict `:` type($sum) `->` type($word)
  }];
}

#endif // SCYTALE_DIALECT_BULK_BULKOPS_TD
