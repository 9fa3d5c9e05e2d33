// Matrices as arrays of vectors, passed and returned by value. `mlir.c` checks the result.

func.func private @multiply(%a: vector<4x6xf32>, %b: vector<6x5xf32>, %c: vector<4x5xf32>) -> vector<5x4xf32> attributes {no_inline} {
  %product = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %c : vector<4x6xf32>, vector<6x5xf32> into vector<4x5xf32>
  %turned = vector.transpose %product, [1, 0] : vector<4x5xf32> to vector<5x4xf32>
  return %turned : vector<5x4xf32>
}

// Adds the product to the turned result, `rounds` times over.
func.func @accumulate(%a: !llvm.ptr, %b: !llvm.ptr, %out: !llvm.ptr, %rounds: i32) {
  %flat_a = llvm.load %a {alignment = 4} : !llvm.ptr -> vector<24xf32>
  %flat_b = llvm.load %b {alignment = 4} : !llvm.ptr -> vector<30xf32>
  %left = vector.shape_cast %flat_a : vector<24xf32> to vector<4x6xf32>
  %right = vector.shape_cast %flat_b : vector<30xf32> to vector<6x5xf32>
  %zeros = arith.constant dense<0.0> : vector<5x4xf32>
  %first = arith.constant 0 : i32
  %step = arith.constant 1 : i32
  %sum = scf.for %round = %first to %rounds step %step iter_args(%so_far = %zeros) -> vector<5x4xf32> : i32 {
    %back = vector.transpose %so_far, [1, 0] : vector<5x4xf32> to vector<4x5xf32>
    %next = func.call @multiply(%left, %right, %back) : (vector<4x6xf32>, vector<6x5xf32>, vector<4x5xf32>) -> vector<5x4xf32>
    scf.yield %next : vector<5x4xf32>
  }
  %flat = vector.shape_cast %sum : vector<5x4xf32> to vector<20xf32>
  llvm.store %flat, %out {alignment = 4} : vector<20xf32>, !llvm.ptr
  return
}
