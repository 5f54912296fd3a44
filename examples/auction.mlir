// A sealed-bid auction. The highest bid wins and pays the second highest, or the
// reserve if that is more. Whoever runs this sees no bid, nor who won.
// Returns the winner's position, or -1 if no bid beats the reserve, and the price.
func.func @auction(%bids: tensor<4xi16> {secret.secret}, %reserve: i16) -> (i8, i16) {
  %nobody = arith.constant -1 : i8
  %winner, %highest, %price = affine.for %i = 0 to 4
      iter_args(%leader = %nobody, %first = %reserve, %second = %reserve) -> (i8, i16, i16) {
    %bid = tensor.extract %bids[%i] : tensor<4xi16>
    %bidder = arith.index_cast %i : index to i8
    %leads = arith.cmpi ugt, %bid, %first : i16
    %new_leader = arith.select %leads, %bidder, %leader : i8
    %new_first = arith.select %leads, %bid, %first : i16
    %beaten = arith.select %leads, %first, %bid : i16
    %new_second = arith.maxui %beaten, %second : i16
    affine.yield %new_leader, %new_first, %new_second : i8, i16, i16
  }
  return %winner, %price : i8, i16
}
