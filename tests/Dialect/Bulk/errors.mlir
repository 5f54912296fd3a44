// RUN: scytale-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{an index of 2 bits cannot have the extent 5}}
#rows = #bulk.rows<bits = [2], extents = [5], strides = [1], offsets = [0]>

// -----

// expected-error @below {{a row needs one or more offsets, which ascend}}
#rows = #bulk.rows<bits = [2], extents = [4], strides = [2], offsets = [1, 0]>

// -----

// expected-error @below {{rows need bits, an extent and a stride for each of one or more indices}}
#rows = #bulk.rows<bits = [2, 2], extents = [4], strides = [2], offsets = [0]>

// -----

func.func @narrow_index(%table: tensor<16xi8>, %base: i64, %i: !secret.secret<i3>) {
  // expected-error @below {{reads 4 bits of '!secret.secret<i3>'}}
  %row = bulk.lookup %table[%base](%i) <bits = [4], extents = [16], strides = [1], offsets = [0]>
      : tensor<16xi8>, !secret.secret<i3> -> tensor<1x!secret.secret<i8>>
  return
}

// -----

func.func @other_width(%table: tensor<16x!secret.secret<i8>>, %base: i64, %row: tensor<1x!secret.secret<i4>>, %i: !secret.secret<i4>) {
  // expected-error @below {{has a table of 8-bit elements, but a row of 4-bit ones}}
  %next = bulk.store %row into %table[%base](%i) <bits = [4], extents = [16], strides = [1], offsets = [0]>
      : tensor<1x!secret.secret<i4>> into tensor<16x!secret.secret<i8>>, !secret.secret<i4>
  return
}

// -----

func.func @public_selector(%table: tensor<2xi8>, %base: i64) {
  %s = cggi.public_selector %base[0] : i64
  // expected-error @below {{takes only secret selectors}}
  %row = bulk.packed_lookup %table[%base](%s) <bits = [1], extents = [2], strides = [1], offsets = [0]>
      : tensor<2xi8>, !cggi.selector -> tensor<1x!cggi.word<8>>
  return
}

// -----

// expected-error @below {{a wide sum has 1 to 64 bits, not 65}}
func.func private @too_wide(!bulk.wide<65, signed = false>)

// -----

// expected-error @below {{each loop needs a positive count and two strides}}
#terms = #bulk.terms<value_offsets = [0], weight_offsets = [0], counts = [0], value_strides = [1], weight_strides = [1], signed_values = false, signed_weights = false>

// -----

func.func @too_long(%words: tensor<4x!cggi.word<8>>, %start: i64) {
  // expected-error @below {{cannot use 5 of 5 addends from 4 words}}
  %addends = bulk.addends %words[%start] used 5 : tensor<4x!cggi.word<8>> -> <8, 5>
  return
}

// -----

#terms = #bulk.terms<value_offsets = [0], weight_offsets = [0], counts = [4], value_strides = [1], weight_strides = [1], signed_values = false, signed_weights = false>
func.func @bias(%words: tensor<4x!cggi.word<8>>, %weights: tensor<4xi8>, %at: i64, %bias: i8) {
  %addends = bulk.addends %words[%at] used 4 : tensor<4x!cggi.word<8>> -> <8, 4>
  // expected-error @below {{needs a bias of 18 bits}}
  %sum = bulk.wide_sum %bias + (%addends)[%at] * (%weights)[%at] * (%at) [#terms]
      : i8, (!bulk.addends<8, 4>)[i64], (tensor<4xi8>) -> <18, signed = false>
  return
}

// -----

func.func @packed_escapes(%words: tensor<4x!cggi.word<8>>) -> !bulk.packed<8, 4> {
  // expected-error @below {{may be read only by lookups}}
  %table = bulk.pack %words : tensor<4x!cggi.word<8>> -> <8, 4>
  return %table : !bulk.packed<8, 4>
}
