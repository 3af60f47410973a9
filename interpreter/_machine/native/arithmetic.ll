; What every module of compiled rules may call. A word after a dollar sign is filled in by linker.py.

declare i32 @PyErr_CheckSignals()
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)

define private i64 @at(ptr %cells, i64 %index) alwaysinline {
  %cell = getelementptr i64, ptr %cells, i64 %index
  %value = load i64, ptr %cell
  ret i64 %value
}

define private void @put(ptr %cells, i64 %index, i64 %value) alwaysinline {
  %cell = getelementptr i64, ptr %cells, i64 %index
  store i64 %value, ptr %cell
  ret void
}

; Looks for Ctrl-C now and then. Python raises the exception once the native call returns.
define private i1 @interrupted(ptr %c) alwaysinline {
  %fuel = call i64 @at(ptr %c, i64 $FUEL)
  %less = add i64 %fuel, -1
  call void @put(ptr %c, i64 $FUEL, i64 %less)
  %empty = icmp slt i64 %less, 0
  br i1 %empty, label %look, label %fine
look:
  %raised = call i1 @signalled(ptr %c)
  ret i1 %raised
fine:
  ret i1 false
}

; A thread that has released the GIL waits long to get it back, so it looks less often.
define private i1 @signalled(ptr %c) noinline cold {
  %lock = call i32 @PyGILState_Ensure()
  %status = call i32 @PyErr_CheckSignals()
  call void @PyGILState_Release(i32 %lock)
  %was_held = icmp eq i32 %lock, 0
  %fuel = select i1 %was_held, i64 4096, i64 262144
  call void @put(ptr %c, i64 $FUEL, i64 %fuel)
  %raised = icmp ne i32 %status, 0
  ret i1 %raised
}

define private i64 @floor_mod(i64 %a, i64 %given) alwaysinline {
  %zero = icmp eq i64 %given, 0
  %b = select i1 %zero, i64 1, i64 %given
  %rest = srem i64 %a, %b
  %signs = xor i64 %rest, %b
  %differ = icmp slt i64 %signs, 0
  %some = icmp ne i64 %rest, 0
  %wrong = and i1 %differ, %some
  %fix = select i1 %wrong, i64 %b, i64 0
  %result = add i64 %rest, %fix
  ret i64 %result
}

define private i64 @floor_div(i64 %a, i64 %given) alwaysinline {
  %zero = icmp eq i64 %given, 0
  %b = select i1 %zero, i64 1, i64 %given
  %rest = call i64 @floor_mod(i64 %a, i64 %b)
  %whole = sub i64 %a, %rest
  %result = sdiv i64 %whole, %b
  ret i64 %result
}

; SplitMix64, as in _base/rng.py.
define private i64 @mix(i64 %z) alwaysinline {
  %a = lshr i64 %z, 30
  %b = xor i64 %a, %z
  %c = mul i64 %b, u0xBF58476D1CE4E5B9
  %d = lshr i64 %c, 27
  %e = xor i64 %d, %c
  %f = mul i64 %e, u0x94D049BB133111EB
  %g = lshr i64 %f, 31
  %h = xor i64 %g, %f
  ret i64 %h
}

define private i64 @below(ptr %stream, i64 %bound) alwaysinline {
  %old = load i64, ptr %stream
  %new = add i64 %old, u0x9E3779B97F4A7C15
  store i64 %new, ptr %stream
  %mixed = call i64 @mix(i64 %new)
  %a = zext i64 %mixed to i128
  %b = zext i64 %bound to i128
  %product = mul i128 %a, %b
  %high = lshr i128 %product, 64
  %result = trunc i128 %high to i64
  ret i64 %result
}

define private i64 @derive(i64 %seed, i64 %index) alwaysinline {
  %base = call i64 @mix(i64 %seed)
  %count = add i64 %index, 1
  %stride = mul i64 %count, u0x9E3779B97F4A7C15
  %sum = add i64 %base, %stride
  %result = call i64 @mix(i64 %sum)
  ret i64 %result
}

; The position of a set's member number %n, counted from 0.
define private i64 @nth_by_loop(i64 %bits, i64 %n) alwaysinline {
start:
  br label %head
head:
  %rest = phi i64 [%bits, %start], [%fewer, %head]
  %left = phi i64 [%n, %start], [%sooner, %head]
  %less = add i64 %rest, -1
  %fewer = and i64 %rest, %less
  %sooner = add i64 %left, -1
  %more = icmp sgt i64 %left, 0
  br i1 %more, label %head, label %found
found:
  %result = call i64 @llvm.cttz.i64(i64 %rest, i1 false)
  ret i64 %result
}

define private i64 @nth_by_deposit(i64 %bits, i64 %n) alwaysinline {
  %shift = and i64 %n, 63
  %bit = shl i64 1, %shift
  %member = call i64 @llvm.x86.bmi.pdep.64(i64 %bit, i64 %bits)
  %result = call i64 @llvm.cttz.i64(i64 %member, i1 false)
  ret i64 %result
}

define private i64 @nth(i64 %bits, i64 %n) alwaysinline {
  %result = call i64 @$NTH(i64 %bits, i64 %n)
  ret i64 %result
}
