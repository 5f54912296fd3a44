// A sealed-bid auction. The highest bid wins and pays the second highest, or the
// reserve if that is more. Whoever runs this sees no bid, nor who won.
// Returns the winner's position, or -1 if no bid beats the reserve, and the price.
//
// Amounts are unsigned, from 0 to 65535. `arith` takes only signless types, hence the casts.
func.func @auction(%bids: tensor<4xui16> {secret.secret}, %reserve: ui16) -> (i8, ui16) {
  %amounts = tensor.bitcast %bids : tensor<4xui16> to tensor<4xi16>
  %least = builtin.unrealized_conversion_cast %reserve : ui16 to i16
  %nobody = arith.constant -1 : i8
  %winner, %highest, %runner_up = affine.for %i = 0 to 4
      iter_args(%leader = %nobody, %first = %least, %second = %least) -> (i8, i16, i16) {
    %bid = tensor.extract %amounts[%i] : tensor<4xi16>
    %bidder = arith.index_cast %i : index to i8
    %leads = arith.cmpi ugt, %bid, %first : i16
    %new_leader = arith.select %leads, %bidder, %leader : i8
    %new_first = arith.select %leads, %bid, %first : i16
    %beaten = arith.select %leads, %first, %bid : i16
    %new_second = arith.maxui %beaten, %second : i16
    affine.yield %new_leader, %new_first, %new_second : i8, i16, i16
  }
  %price = builtin.unrealized_conversion_cast %runner_up : i16 to ui16
  return %winner, %price : i8, ui16
}
