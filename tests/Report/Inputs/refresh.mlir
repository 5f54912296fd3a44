!bit = !cggi.word<1>

// One blind rotation and one external product.
func.func private @refresh(%word: !bit) -> !bit {
  %digit = cggi.split %word : <1> -> !cggi.digit<1>
  %selector = cggi.circuit_bootstrap %digit : <1>
  %fresh = cggi.vertical_packing(%selector) [0, 1] : <1>
  %result = cggi.join %fresh : !cggi.digit<1> -> <1>
  return %result : !bit
}
