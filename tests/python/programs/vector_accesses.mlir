// A loop as a vectorizer leaves it.
func.func @vector_accesses(%x: memref<2x4xi8> {secret.secret}, %y: memref<4xi8>) -> (memref<2x4xi8>) {
  %out = memref.alloc() : memref<2x4xi8>
  %weights = arith.constant dense<[3, 5]> : vector<2xi8>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 step 2 {
      %a = affine.vector_load %x[%i, %j] : memref<2x4xi8>, vector<2xi8>
      %b = affine.vector_load %y[2 - %j] : memref<4xi8>, vector<2xi8>
      %scaled = arith.muli %a, %weights : vector<2xi8>
      %less = arith.cmpi ult, %scaled, %b : vector<2xi8>
      %least = arith.select %less, %scaled, %b : vector<2xi1>, vector<2xi8>
      affine.vector_store %least, %out[1 - %i, %j] : memref<2x4xi8>, vector<2xi8>
    }
  }
  return %out : memref<2x4xi8>
}
