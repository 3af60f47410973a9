; Legal-move masks, and bit sets that lie in memory as %count words.
; The functions with `wide` in their names take whole chunks, except for `wide_nth`.

define private ptr @mask_at(ptr %c, i64 %index) alwaysinline {
  %masks = getelementptr i64, ptr %c, i64 $MASKS
  %pair = getelementptr [2 x i64], ptr %masks, i64 %index
  ret ptr %pair
}

define private void @add_move_mask(ptr %c, i64 %first, i64 %bits) alwaysinline {
  %count = call i64 @at(ptr %c, i64 $MASK_COUNT)
  %pair = call ptr @mask_at(ptr %c, i64 %count)
  call void @put(ptr %pair, i64 0, i64 %first)
  call void @put(ptr %pair, i64 1, i64 %bits)
  %some = icmp ne i64 %bits, 0
  %step = zext i1 %some to i64
  %more = add i64 %count, %step
  %kept = call i64 @llvm.umin.i64(i64 %more, i64 $LAST_MASK)
  call void @put(ptr %c, i64 $MASK_COUNT, i64 %kept)
  ret void
}

define private void @add_move_mask_words(ptr %c, i64 %first, ptr %words, i64 %count) {
start:
  br label %head
head:
  %word = phi i64 [0, %start], [%next, %head]
  %cell = getelementptr i64, ptr %words, i64 %word
  %bits = load i64, ptr %cell
  %base = shl i64 %word, 6
  %from = add i64 %first, %base
  call void @add_move_mask(ptr %c, i64 %from, i64 %bits)
  %next = add i64 %word, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %head, label %done
done:
  ret void
}

; The first word from %from on that is not empty, or -1. It passes over an empty chunk at once.
define private i64 @next_word(ptr %words, i64 %count, i64 %from) alwaysinline {
start:
  %first = and i64 %from, -4
  %passed = and i64 %from, 3
  %short = trunc i64 %passed to i4
  %wanted = shl i4 -1, %short
  br label %head
head:
  %word = phi i64 [%first, %start], [%next, %look]
  %lanes = phi i4 [%wanted, %start], [-1, %look]
  %more = icmp ult i64 %word, %count
  br i1 %more, label %look, label %none
look:
  %cell = getelementptr i64, ptr %words, i64 %word
  %chunk = load <4 x i64>, ptr %cell, align 8
  %filled = icmp ne <4 x i64> %chunk, zeroinitializer
  %all = bitcast <4 x i1> %filled to i4
  %left = and i4 %all, %lanes
  %next = add i64 %word, 4
  %empty = icmp eq i4 %left, 0
  br i1 %empty, label %head, label %found
found:
  %long = zext i4 %left to i64
  %lane = call i64 @llvm.cttz.i64(i64 %long, i1 true)
  %result = add i64 %word, %lane
  ret i64 %result
none:
  ret i64 -1
}

define private void @add_wide_move_mask(ptr %c, i64 %first, ptr %words, i64 %count) {
start:
  br label %head
head:
  %from = phi i64 [0, %start], [%next, %list]
  %word = call i64 @next_word(ptr %words, i64 %count, i64 %from)
  %end = icmp slt i64 %word, 0
  br i1 %end, label %done, label %list
list:
  %bits = call i64 @at(ptr %words, i64 %word)
  %base = shl i64 %word, 6
  %number = add i64 %first, %base
  call void @add_move_mask(ptr %c, i64 %number, i64 %bits)
  %next = add i64 %word, 1
  br label %head
done:
  ret void
}

; The least member that is %from or more, or -1.
define private i64 @wide_next(ptr %words, i64 %count, i64 %from) {
start:
  %own = lshr i64 %from, 6
  %inside = icmp ult i64 %own, %count
  br i1 %inside, label %near, label %none
near:
  %whole = call i64 @at(ptr %words, i64 %own)
  %shift = and i64 %from, 63
  %wanted = shl i64 -1, %shift
  %rest = and i64 %whole, %wanted
  %empty = icmp eq i64 %rest, 0
  br i1 %empty, label %far, label %found
far:
  %next = add i64 %own, 1
  %later = call i64 @next_word(ptr %words, i64 %count, i64 %next)
  %end = icmp slt i64 %later, 0
  br i1 %end, label %none, label %open
open:
  %fresh = call i64 @at(ptr %words, i64 %later)
  br label %found
found:
  %word = phi i64 [%own, %near], [%later, %open]
  %bits = phi i64 [%rest, %near], [%fresh, %open]
  %inner = call i64 @llvm.cttz.i64(i64 %bits, i1 true)
  %base = shl i64 %word, 6
  %result = add i64 %base, %inner
  ret i64 %result
none:
  ret i64 -1
}

define private i64 @wide_lowest(ptr %words, i64 %count) alwaysinline {
  %result = call i64 @wide_next(ptr %words, i64 %count, i64 0)
  ret i64 %result
}

define private i1 @wide_any(ptr %words, i64 %count) alwaysinline {
  %lowest = call i64 @wide_lowest(ptr %words, i64 %count)
  %result = icmp sge i64 %lowest, 0
  ret i1 %result
}

define private i64 @wide_highest(ptr %words, i64 %count) {
start:
  br label %head
head:
  %after = phi i64 [%count, %start], [%word, %head]
  %word = add i64 %after, -1
  %bits = call i64 @at(ptr %words, i64 %word)
  %empty = icmp eq i64 %bits, 0
  %exists = icmp sgt i64 %word, 0
  %more = and i1 %empty, %exists
  br i1 %more, label %head, label %found
found:
  %zeros = call i64 @llvm.ctlz.i64(i64 %bits, i1 false)
  %inner = sub i64 63, %zeros
  %base = shl i64 %word, 6
  %result = add i64 %base, %inner
  ret i64 %result
}

define private i64 @wide_size(ptr %words, i64 %count) {
start:
  br label %head
head:
  %word = phi i64 [0, %start], [%next, %head]
  %before = phi <4 x i64> [zeroinitializer, %start], [%sums, %head]
  %cell = getelementptr i64, ptr %words, i64 %word
  %chunk = load <4 x i64>, ptr %cell, align 8
  %sizes = call <4 x i64> @llvm.ctpop.v4i64(<4 x i64> %chunk)
  %sums = add <4 x i64> %before, %sizes
  %next = add i64 %word, 4
  %more = icmp ult i64 %next, %count
  br i1 %more, label %head, label %done
done:
  %result = call i64 @llvm.vector.reduce.add.v4i64(<4 x i64> %sums)
  ret i64 %result
}

define private i64 @wide_nth(ptr %words, i64 %count, i64 %n) {
start:
  br label %head
head:
  %word = phi i64 [0, %start], [%next, %head]
  %left = phi i64 [%n, %start], [%later, %head]
  %cell = getelementptr i64, ptr %words, i64 %word
  %bits = load i64, ptr %cell
  %size = call i64 @llvm.ctpop.i64(i64 %bits)
  %later = sub i64 %left, %size
  %next = add i64 %word, 1
  %beyond = icmp sge i64 %later, 0
  %exists = icmp slt i64 %next, %count
  %more = and i1 %beyond, %exists
  br i1 %more, label %head, label %found
found:
  %inner = call i64 @nth(i64 %bits, i64 %left)
  %base = shl i64 %word, 6
  %result = add i64 %base, %inner
  ret i64 %result
}
