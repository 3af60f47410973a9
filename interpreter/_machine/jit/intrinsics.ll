; The functions of intrinsics.py, and `call_game` of native_simulator.py. Each name ends in its arguments' types.

define private i64 @positive_dot.lanes.lanes(<16 x i32> %one, <16 x i32> %other) alwaysinline {
  %positive = call <16 x i32> @llvm.smax.v16i32(<16 x i32> %one, <16 x i32> zeroinitializer)
  %a = sext <16 x i32> %positive to <16 x i64>
  %b = sext <16 x i32> %other to <16 x i64>
  %products = mul <16 x i64> %a, %b
  %sum = call i64 @llvm.vector.reduce.add.v16i64(<16 x i64> %products)
  ret i64 %sum
}

define private <16 x float> @where_positive.floatlanes.floatlanes(<16 x float> %test, <16 x float> %value) alwaysinline {
  %positive = fcmp ogt <16 x float> %test, zeroinitializer
  %result = select <16 x i1> %positive, <16 x float> %value, <16 x float> zeroinitializer
  ret <16 x float> %result
}

define private float @float_positive_dot.floatlanes.floatlanes(<16 x float> %one, <16 x float> %other) alwaysinline {
  %products = fmul <16 x float> %one, %other
  %kept = call <16 x float> @where_positive.floatlanes.floatlanes(<16 x float> %one, <16 x float> %products)
  %sum = call reassoc float @llvm.vector.reduce.fadd.v16f32(float 0.0, <16 x float> %kept)
  ret float %sum
}

define private <16 x float> @root.floatlanes(<16 x float> %value) alwaysinline {
  %result = call <16 x float> @llvm.sqrt.v16f32(<16 x float> %value)
  ret <16 x float> %result
}

define private i64 @whole_root.int(i64 %value) alwaysinline {
  %exact = sitofp i64 %value to double
  %root = call double @llvm.sqrt.f64(double %exact)
  %result = fptosi double %root to i64
  ret i64 %result
}

define private i64 @bit_length.int(i64 %value) alwaysinline {
  %size = call i64 @llvm.abs.i64(i64 %value, i1 false)
  %zeros = call i64 @llvm.ctlz.i64(i64 %size, i1 false)
  %result = sub i64 64, %zeros
  ret i64 %result
}

define private i64 @bit_count.int(i64 %value) alwaysinline {
  %result = call i64 @llvm.ctpop.i64(i64 %value)
  ret i64 %result
}

define private i64 @lowest_bit.int(i64 %value) alwaysinline {
  %zeros = call i64 @llvm.cttz.i64(i64 %value, i1 false)
  %is_empty = icmp eq i64 %value, 0
  %result = select i1 %is_empty, i64 -1, i64 %zeros
  ret i64 %result
}

define private i64 @below.cells.int(ptr %stream, i64 %bound) alwaysinline {
  %result = call i64 @below(ptr %stream, i64 %bound)
  ret i64 %result
}

define private i64 @next_seed.cells(ptr %stream) alwaysinline {
  %result = call i64 @below(ptr %stream, i64 -9223372036854775808)
  ret i64 %result
}

define private i64 @derive.int.int(i64 %seed, i64 %index) alwaysinline {
  %whole = call i64 @derive(i64 %seed, i64 %index)
  %result = lshr i64 %whole, 1
  ret i64 %result
}

define private i64 @copy_cells.cells.int.cells.int.int(ptr %to, i64 %start, ptr %from, i64 %first, i64 %count) alwaysinline {
  %target = getelementptr i64, ptr %to, i64 %start
  %source = getelementptr i64, ptr %from, i64 %first
  %bytes = shl i64 %count, 3
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 %bytes, i1 false)
  ret i64 0
}

define private i64 @one_hot_of_two.floats.int.cells.int(ptr %to, i64 %start, ptr %from, i64 %first) alwaysinline {
  %source = getelementptr i64, ptr %from, i64 %first
  %wide = load <4 x i64>, ptr %source, align 8
  %items = trunc <4 x i64> %wide to <4 x i32>
  %twice = shufflevector <4 x i32> %items, <4 x i32> poison, <8 x i32> <i32 0, i32 0, i32 1, i32 1, i32 2, i32 2, i32 3, i32 3>
  %is_it = icmp eq <8 x i32> %twice, <i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1>
  %flags = select <8 x i1> %is_it, <8 x float> splat (float 1.0), <8 x float> zeroinitializer
  %target = getelementptr float, ptr %to, i64 %start
  store <8 x float> %flags, ptr %target, align 4
  ret i64 0
}

define private i64 @call_game.int.cells.cells.int.int(i64 %address, ptr %m, ptr %c, i64 %one, i64 %other) alwaysinline {
  %function = inttoptr i64 %address to ptr
  %result = call i64 %function(ptr %m, ptr %c, i64 %one, i64 %other, ptr null, ptr null)
  ret i64 %result
}

define private i64 @whole.float(float %value) alwaysinline {
  %result = call i64 @llvm.fptosi.sat.i64.f32(float %value)
  ret i64 %result
}

define private i64 @derive_stream.int.int(i64 %seed, i64 %index) alwaysinline {
  %result = call i64 @derive(i64 %seed, i64 %index)
  ret i64 %result
}

; Each cell goes in through a 128-bit product, whose halves are then folded together.
define private i64 @hash_cells.cells.int.int.int(ptr %cells, i64 %start, i64 %count, i64 %seed) alwaysinline {
entry:
  %end = add i64 %start, %count
  br label %head
head:
  %at = phi i64 [%start, %entry], [%next, %mix]
  %hash = phi i64 [%seed, %entry], [%folded, %mix]
  %more = icmp slt i64 %at, %end
  br i1 %more, label %mix, label %done
mix:
  %address = getelementptr i64, ptr %cells, i64 %at
  %cell = load i64, ptr %address
  %salted = add i64 %hash, 3257665815644502181
  %joined = xor i64 %salted, %cell
  %wide = zext i64 %joined to i128
  %product = mul i128 %wide, 11400714819323198485
  %low = trunc i128 %product to i64
  %shifted = lshr i128 %product, 64
  %high = trunc i128 %shifted to i64
  %folded = xor i64 %low, %high
  %next = add i64 %at, 1
  br label %head
done:
  %spread = call i64 @derive(i64 %hash, i64 0)
  %result = lshr i64 %spread, 1
  ret i64 %result
}
