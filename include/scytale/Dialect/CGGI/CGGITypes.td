//===- CGGITypes.td - The cggi dialect and its types -------*- tablegen -*-===//

#ifndef SCYTALE_DIALECT_CGGI_CGGITYPES_TD
#define SCYTALE_DIALECT_CGGI_CGGITYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def CGGI_Dialect : Dialect {
  let name = "cggi";
  let cppNamespace = "::scytale::cggi";
  let summary = "Circuit bootstrapping and CMUX networks on TFHE ciphertexts";
  let description = [{
    Three kinds of ciphertext meet here. A *digit* holds a few bits. A circuit
    bootstrap turns it into *selectors*, one a bit, at the cost of one blind
    rotation. Selectors choose between and rotate *accumulators*, at about a
    thousandth of that cost, and a coefficient of an accumulator is a digit
    again.

    A phase is the point on the unit torus that a ciphertext encrypts. Lists
    of bits, digits and selectors start with the lowest.
  }];
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

class CGGI_Type<string name, string typeMnemonic> : TypeDef<CGGI_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def CGGI_Digit : CGGI_Type<"Digit", "digit"> {
  let summary = "an LWE ciphertext of a few bits";
  let description = [{
    A value of `width` bits, with the phase code(value) / 2^`scale`. There is
    no padding bit, and `width` ≤ `scale` ≤ 8.

    A bootstrap can read only the top bit of a phase, and each lower bit XOR
    the top bit. The *folded* code applies that XOR beforehand, so that the
    selectors are the value's own bits. The `binary` code is the value itself,
    and is what adding digits gives.

    A *canonical* digit is folded, with `scale` = `width`.

    ```mlir
    !cggi.digit<2>                     // canonical: 0, 1, 2, 3 at 0, ¼, ¾, ½
    !cggi.digit<2, binary>             // 0, 1, 2, 3 at 0, ¼, ½, ¾
    !cggi.digit<1, scale 2, binary>    // 0, 1 at 0, ¼
    ```
  }];
  let parameters = (ins "unsigned":$width, "unsigned":$scale, "bool":$folded);
  let builders = [TypeBuilder<(ins "unsigned":$width)>];
  let extraClassDeclaration = [{
    bool isCanonical() const;
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def CGGI_Word : CGGI_Type<"Word", "word"> {
  let summary = "an encrypted integer";
  let description = [{
    An integer of `width` bits as ⌈`width`/τ⌉ canonical digits, lowest first,
    where τ is the parameter set's digit width. The last digit has the bits
    that remain. Arguments, results, array elements and loop-carried values
    have this form.
  }];
  let parameters = (ins "unsigned":$width);
  let assemblyFormat = "`<` $width `>`";
  let genVerifyDecl = 1;
}

def CGGI_Selector : CGGI_Type<"Selector", "selector"> {
  let summary = "a GGSW ciphertext of one bit, or a public bit";
}

def CGGI_Accumulator : CGGI_Type<"Accumulator", "accumulator"> {
  let summary = "a GLWE ciphertext of a polynomial modulo X^N + 1";
}

#endif // SCYTALE_DIALECT_CGGI_CGGITYPES_TD
