; Drives a game's segments, as python/engine.py drives its blocks. engine.py fills in the words with a dollar sign.

declare ptr @PyList_New(i64)
declare i32 @PyList_Append(ptr, ptr)
declare ptr @PyLong_FromLongLong(i64)
declare ptr @PyDict_GetItem(ptr, ptr)
declare void @Py_DecRef(ptr)
declare ptr @PyLong_AsVoidPtr(ptr)
declare i64 @PyLong_AsLongLong(ptr)
declare ptr @PyErr_Occurred()
declare ptr @PyEval_SaveThread()
declare void @PyEval_RestoreThread(ptr)

@slots = private constant [$SIGNATURE_COUNT x [5 x i64]] $SLOTS
@secret_yield_points = private constant [$YIELD_POINT_COUNT x i8] $SECRET_YIELD_POINTS

define private ptr @segment_of(i64 %entry) alwaysinline {
  $SEGMENT_OF
}

; Runs from an entry to the next yield point. Returns 0, or FAILED.
define private i64 @advance(ptr %m, ptr %c, i64 %first) alwaysinline {
start:
  call void @put(ptr %c, i64 $MASK_COUNT, i64 0)
  br label %head
head:
  %entry = phi i64 [%first, %start], [%next, %head]
  %segment = call ptr @segment_of(i64 %entry)
  %next = call i64 %segment(ptr %m, ptr %c, i64 %entry)
  %more = icmp sgt i64 %next, 0
  br i1 %more, label %head, label %done
done:
  ret i64 %next
}

define i64 @begin(ptr %m, ptr %c) {
  %status = call i64 @advance(ptr %m, ptr %c, i64 0)
  ret i64 %status
}

; A cursor over the legal moves: the index of the next mask, the current mask's first number, and its bits not yet taken.
; Returns the next move's number, or -1.
define private i64 @next_move(ptr %c, ptr %cursor) alwaysinline {
start:
  %left = call i64 @at(ptr %cursor, i64 2)
  %empty = icmp eq i64 %left, 0
  br i1 %empty, label %onward, label %take
onward:
  %index = call i64 @at(ptr %cursor, i64 0)
  %count = call i64 @at(ptr %c, i64 $MASK_COUNT)
  %more = icmp slt i64 %index, %count
  br i1 %more, label %open, label %none
open:
  %pair = call ptr @mask_at(ptr %c, i64 %index)
  %from = call i64 @at(ptr %pair, i64 0)
  %fresh = call i64 @at(ptr %pair, i64 1)
  %next = add i64 %index, 1
  call void @put(ptr %cursor, i64 0, i64 %next)
  call void @put(ptr %cursor, i64 1, i64 %from)
  br label %take
take:
  %bits = phi i64 [%left, %start], [%fresh, %open]
  %less = add i64 %bits, -1
  %rest = and i64 %bits, %less
  call void @put(ptr %cursor, i64 2, i64 %rest)
  %member = call i64 @llvm.cttz.i64(i64 %bits, i1 false)
  %first = call i64 @at(ptr %cursor, i64 1)
  %number = add i64 %first, %member
  ret i64 %number
none:
  ret i64 -1
}

; Lists the current yield point's legal moves again, into the context. Returns 0, or FAILED.
define i64 @reoffer(ptr %m, ptr %c) {
  %yield_point = call i64 @at(ptr %m, i64 $YIELD_POINT)
  %is_over = icmp slt i64 %yield_point, 0
  br i1 %is_over, label %over, label %list
list:
  %twice = shl i64 %yield_point, 1
  %entry = add i64 %twice, $FIRST_LISTING_ENTRY
  %status = call i64 @advance(ptr %m, ptr %c, i64 %entry)
  ret i64 %status
over:
  call void @put(ptr %c, i64 $MASK_COUNT, i64 0)
  ret i64 0
}

; Copies up to %capacity move masks to %out, and returns how many there are.
define i64 @copy_masks(ptr %m, ptr %c, ptr %out, i64 %capacity) {
  call i64 @reoffer(ptr %m, ptr %c)
  %count = call i64 @at(ptr %c, i64 $MASK_COUNT)
  %copied = call i64 @llvm.umin.i64(i64 %count, i64 %capacity)
  %bytes = shl i64 %copied, 4
  %masks = call ptr @mask_at(ptr %c, i64 0)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %masks, i64 %bytes, i1 false)
  ret i64 %count
}

; Returns the seat to move, or FAILED.
define i64 @resume(ptr %m, ptr %c, i64 %answer) alwaysinline {
  call void @put(ptr %m, i64 $ANSWER, i64 %answer)
  %yield_point = call i64 @at(ptr %m, i64 $YIELD_POINT)
  %twice = shl i64 %yield_point, 1
  %entry = add i64 %twice, $FIRST_RESUMING_ENTRY
  %status = call i64 @advance(ptr %m, ptr %c, i64 %entry)
  %seat = call i64 @at(ptr %m, i64 $SEAT)
  %fine = icmp eq i64 %status, 0
  %result = select i1 %fine, i64 %seat, i64 $FAILED
  ret i64 %result
}

; A built-in function for Python, which costs a tenth of a call through ctypes: moves(address, known).
; Returns the legal moves as a list of the values in the dict. A move that the dict lacks makes it return an empty list.
define ptr @moves(ptr %self, ptr %arguments, i64 %argument_count) {
  %c = call ptr @PyLong_AsVoidPtr(ptr %self)
  %address = load ptr, ptr %arguments
  %m = call ptr @PyLong_AsVoidPtr(ptr %address)
  %second = getelementptr ptr, ptr %arguments, i64 1
  %known = load ptr, ptr %second
  %cursor = alloca [3 x i64]
  store [3 x i64] zeroinitializer, ptr %cursor
  %list = call ptr @PyList_New(i64 0)
  call i64 @reoffer(ptr %m, ptr %c)
  br label %head
head:
  %number = call i64 @next_move(ptr %c, ptr %cursor)
  %end = icmp slt i64 %number, 0
  br i1 %end, label %done, label %look
look:
  %key = call ptr @PyLong_FromLongLong(i64 %number)
  %move = call ptr @PyDict_GetItem(ptr %known, ptr %key)
  call void @Py_DecRef(ptr %key)
  %new = icmp eq ptr %move, null
  br i1 %new, label %unknown, label %add
add:
  call i32 @PyList_Append(ptr %list, ptr %move)
  br label %head
unknown:
  call void @Py_DecRef(ptr %list)
  %empty = call ptr @PyList_New(i64 0)
  ret ptr %empty
done:
  ret ptr %list
}

; Makes a move if it is legal. Returns the seat to move, FAILED or ILLEGAL.
define private i64 @checked_move(ptr %m, ptr %c, i64 %wanted) {
start:
  call i64 @reoffer(ptr %m, ptr %c)
  %count = call i64 @at(ptr %c, i64 $MASK_COUNT)
  br label %head
head:
  %index = phi i64 [0, %start], [%next, %look]
  %more = icmp slt i64 %index, %count
  br i1 %more, label %look, label %illegal
look:
  %pair = call ptr @mask_at(ptr %c, i64 %index)
  %first = call i64 @at(ptr %pair, i64 0)
  %bits = call i64 @at(ptr %pair, i64 1)
  %member = sub i64 %wanted, %first
  %near = icmp ult i64 %member, 64
  %shift = and i64 %member, 63
  %moved = lshr i64 %bits, %shift
  %held = trunc i64 %moved to i1
  %found = and i1 %near, %held
  %next = add i64 %index, 1
  br i1 %found, label %legal, label %head
legal:
  %seat = call i64 @resume(ptr %m, ptr %c, i64 %wanted)
  ret i64 %seat
illegal:
  ret i64 $ILLEGAL
}

; The same as a built-in function: step(address, number).
define ptr @step(ptr %self, ptr %arguments, i64 %argument_count) {
  %c = call ptr @PyLong_AsVoidPtr(ptr %self)
  %address = load ptr, ptr %arguments
  %m = call ptr @PyLong_AsVoidPtr(ptr %address)
  %second = getelementptr ptr, ptr %arguments, i64 1
  %boxed = load ptr, ptr %second
  %number = call i64 @PyLong_AsLongLong(ptr %boxed)
  %seat = call i64 @checked_move(ptr %m, ptr %c, i64 %number)
  %raised = call ptr @PyErr_Occurred()
  %fine = icmp eq ptr %raised, null
  br i1 %fine, label %answer, label %raise
answer:
  %result = call ptr @PyLong_FromLongLong(i64 %seat)
  ret ptr %result
raise:
  ret ptr null
}

define private i64 @random_move(ptr %c, ptr %stream) alwaysinline {
start:
  %count = call i64 @at(ptr %c, i64 $MASK_COUNT)
  br label %add
add:
  %index = phi i64 [0, %start], [%next, %add]
  %sum = phi i64 [0, %start], [%total, %add]
  %mask = call ptr @mask_at(ptr %c, i64 %index)
  %counted = call i64 @at(ptr %mask, i64 1)
  %size = call i64 @llvm.ctpop.i64(i64 %counted)
  %total = add i64 %sum, %size
  %next = add i64 %index, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %add, label %draw
draw:
  %n = call i64 @below(ptr %stream, i64 %total)
  br label %seek
seek:
  %at = phi i64 [0, %draw], [%following, %seek]
  %left = phi i64 [%n, %draw], [%later, %seek]
  %pair = call ptr @mask_at(ptr %c, i64 %at)
  %bits = call i64 @at(ptr %pair, i64 1)
  %here = call i64 @llvm.ctpop.i64(i64 %bits)
  %later = sub i64 %left, %here
  %following = add i64 %at, 1
  %beyond = icmp sge i64 %later, 0
  %exists = icmp slt i64 %following, %count
  %onward = and i1 %beyond, %exists
  br i1 %onward, label %seek, label %found
found:
  %first = call i64 @at(ptr %pair, i64 0)
  %member = call i64 @nth(i64 %bits, i64 %left)
  %number = add i64 %first, %member
  ret i64 %number
}

; The legal move that %strategy values most, with ties broken at random. Returns -1 if it fails.
define private i64 @best_move(ptr %m, ptr %c, ptr %stream, ptr %strategy) noinline {
start:
  %cursor = alloca [3 x i64]
  store [3 x i64] zeroinitializer, ptr %cursor
  br label %head
head:
  %best = phi i64 [-1, %start], [%number, %lead], [%best, %other], [%kept, %tie]
  %most = phi i64 [$FAILED, %start], [%value, %lead], [%most, %other], [%most, %tie]
  %ties = phi i64 [0, %start], [1, %lead], [%ties, %other], [%tied, %tie]
  %number = call i64 @next_move(ptr %c, ptr %cursor)
  %end = icmp slt i64 %number, 0
  br i1 %end, label %done, label %weigh
weigh:
  %value = call i64 %strategy(ptr %m, ptr %c, i64 %number)
  %broke = icmp eq i64 %value, $FAILED
  br i1 %broke, label %failed, label %compare
compare:
  %higher = icmp sgt i64 %value, %most
  br i1 %higher, label %lead, label %other
lead:
  br label %head
other:
  %equal = icmp eq i64 %value, %most
  br i1 %equal, label %tie, label %head
tie:
  %tied = add i64 %ties, 1
  %lot = call i64 @below(ptr %stream, i64 %tied)
  %wins = icmp eq i64 %lot, 0
  %kept = select i1 %wins, i64 %number, i64 %best
  br label %head
done:
  ret i64 %best
failed:
  ret i64 -1
}

; Marks a move in one row of a tally: see TallySlots in batch.py.
; %kept masks the old value before 1 is added: 0 sets a flag, and -1 counts.
define private void @flag(ptr %row, i64 %number, i32 %kept) noinline {
start:
  br label %head
head:
  %after = phi i64 [$SIGNATURE_COUNT, %start], [%index, %head]
  %index = add i64 %after, -1
  %slots = getelementptr [5 x i64], ptr @slots, i64 %index
  %first = call i64 @at(ptr %slots, i64 0)
  %earlier = icmp slt i64 %number, %first
  br i1 %earlier, label %head, label %found
found:
  %option = call i64 @at(ptr %slots, i64 1)
  %items = call i64 @at(ptr %slots, i64 2)
  %divisor = call i64 @at(ptr %slots, i64 3)
  %size = call i64 @at(ptr %slots, i64 4)
  %digits = sub i64 %number, %first
  %leading = udiv i64 %digits, %divisor
  %item = urem i64 %leading, %size
  %slot = add i64 %items, %item
  %option_flag = getelementptr i32, ptr %row, i64 %option
  %item_flag = getelementptr i32, ptr %row, i64 %slot
  %option_old = load i32, ptr %option_flag
  %item_old = load i32, ptr %item_flag
  %option_kept = and i32 %option_old, %kept
  %item_kept = and i32 %item_old, %kept
  %option_new = add i32 %option_kept, 1
  %item_new = add i32 %item_kept, 1
  store i32 %option_new, ptr %option_flag
  store i32 %item_new, ptr %item_flag
  ret void
}

define private void @tally(ptr %m, ptr %c, i64 %seat, i64 %chosen, ptr %flags, ptr %order) noinline {
  %cursor = alloca [3 x i64]
  store [3 x i64] zeroinitializer, ptr %cursor
  %legal = getelementptr [2 x [$SLOT_COUNT x i32]], ptr %flags, i64 %seat, i64 0
  %taken = getelementptr [2 x [$SLOT_COUNT x i32]], ptr %flags, i64 %seat, i64 1
  %times = getelementptr [2 x [$SLOT_COUNT x i32]], ptr %flags, i64 $PLAYERS
  call void @flag(ptr %taken, i64 %chosen, i32 0)
  call void @flag(ptr %times, i64 %chosen, i32 -1)
  br label %head
head:
  %number = call i64 @next_move(ptr %c, ptr %cursor)
  %end = icmp slt i64 %number, 0
  br i1 %end, label %placing, label %mark
mark:
  call void @flag(ptr %legal, i64 %number, i32 0)
  br label %head
placing:
  %yield_point = call i64 @at(ptr %m, i64 $YIELD_POINT)
  %secrecy = getelementptr i8, ptr @secret_yield_points, i64 %yield_point
  %secret = load i8, ptr %secrecy
  %wide = zext i8 %secret to i64
  %place = call i64 @at(ptr %order, i64 %seat)
  %either = or i64 %wide, %place
  %begins = icmp eq i64 %either, 0
  br i1 %begins, label %begin, label %done
begin:
  %before = call i64 @at(ptr %order, i64 $PLAYERS)
  %now = add i64 %before, 1
  call void @put(ptr %order, i64 $PLAYERS, i64 %now)
  call void @put(ptr %order, i64 %seat, i64 %now)
  br label %done
done:
  ret void
}

; Plays on from a decision to the end. %policies has a strategy or null for each seat; %flags is null for no tally.
define i64 @play(ptr %m, ptr %c, i64 %seed, ptr %policies, ptr %flags, ptr %order) noinline {
start:
  %streams = alloca [$PLAYERS x i64]
  br label %seeding
seeding:
  %index = phi i64 [0, %start], [%next, %seeding]
  %own = call i64 @derive(i64 %seed, i64 %index)
  call void @put(ptr %streams, i64 %index, i64 %own)
  %next = add i64 %index, 1
  %more = icmp slt i64 %next, $PLAYERS
  br i1 %more, label %seeding, label %ready
ready:
  %status = call i64 @reoffer(ptr %m, ptr %c)
  %present = call i64 @at(ptr %m, i64 $SEAT)
  %fine = icmp eq i64 %status, 0
  %opener = select i1 %fine, i64 %present, i64 $FAILED
  br label %head
head:
  %seat = phi i64 [%opener, %ready], [%following, %move]
  %seated = icmp ult i64 %seat, $PLAYERS
  br i1 %seated, label %poll, label %done
poll:
  %halt = call i1 @interrupted(ptr %c)
  br i1 %halt, label %failed, label %choose
choose:
  %stream = getelementptr i64, ptr %streams, i64 %seat
  %cell = getelementptr ptr, ptr %policies, i64 %seat
  %policy = load ptr, ptr %cell
  %blind = icmp eq ptr %policy, null
  br i1 %blind, label %random, label %valued
random:
  %any = call i64 @random_move(ptr %c, ptr %stream)
  br label %chosen
valued:
  %best = call i64 @best_move(ptr %m, ptr %c, ptr %stream, ptr %policy)
  %broke = icmp slt i64 %best, 0
  br i1 %broke, label %failed, label %chosen
chosen:
  %number = phi i64 [%any, %random], [%best, %valued]
  %untallied = icmp eq ptr %flags, null
  br i1 %untallied, label %move, label %count
count:
  call void @tally(ptr %m, ptr %c, i64 %seat, i64 %number, ptr %flags, ptr %order)
  br label %move
move:
  %following = call i64 @resume(ptr %m, ptr %c, i64 %number)
  br label %head
done:
  ret i64 %seat
failed:
  ret i64 $FAILED
}

; Plays the games %first to %end - 1 from %start, adding the wins and then the scores to %totals.
; Returns the number of the game that failed, or -1.
define i64 @playouts(ptr %start, ptr %m, ptr %c, i64 %seed, i64 %first, i64 %end, ptr %policies, ptr %totals) {
begin:
  %wins = getelementptr i64, ptr %m, i64 $WINS
  %scores = getelementptr i64, ptr %m, i64 $SCORES
  %score_totals = getelementptr i64, ptr %totals, i64 $PLAYERS
  br label %head
head:
  %game = phi i64 [%first, %begin], [%following, %adding]
  %following = add i64 %game, 1
  %more = icmp slt i64 %game, %end
  br i1 %more, label %playing, label %done
playing:
  call void @llvm.memcpy.p0.p0.i64(ptr %m, ptr %start, i64 $BYTES, i1 false)
  %own = call i64 @derive(i64 %seed, i64 %game)
  call void @put(ptr %m, i64 $RANDOM, i64 %own)
  call void @put(ptr %m, i64 $MANUAL, i64 0)
  %status = call i64 @play(ptr %m, ptr %c, i64 %own, ptr %policies, ptr null, ptr null)
  %broke = icmp eq i64 %status, $FAILED
  br i1 %broke, label %failed, label %counting
counting:
  %index = phi i64 [0, %playing], [%next, %counting]
  %before = phi i64 [0, %playing], [%winners, %counting]
  %counted = call i64 @at(ptr %wins, i64 %index)
  %winners = add i64 %before, %counted
  %next = add i64 %index, 1
  %others = icmp slt i64 %next, $PLAYERS
  br i1 %others, label %counting, label %sharing
sharing:
  %share = call i64 @floor_div(i64 $UNIT, i64 %winners)
  br label %adding
adding:
  %seat = phi i64 [0, %sharing], [%later, %adding]
  %won = call i64 @at(ptr %wins, i64 %seat)
  %part = mul i64 %won, %share
  %old_wins = call i64 @at(ptr %totals, i64 %seat)
  %new_wins = add i64 %old_wins, %part
  call void @put(ptr %totals, i64 %seat, i64 %new_wins)
  %score = call i64 @at(ptr %scores, i64 %seat)
  %old_score = call i64 @at(ptr %score_totals, i64 %seat)
  %new_score = add i64 %old_score, %score
  call void @put(ptr %score_totals, i64 %seat, i64 %new_score)
  %later = add i64 %seat, 1
  %rest = icmp slt i64 %later, $PLAYERS
  br i1 %rest, label %adding, label %head
failed:
  ret i64 %game
done:
  ret i64 -1
}

; The same without the GIL, so that other threads run meanwhile.
define i64 @nogil_playouts(ptr %start, ptr %m, ptr %c, i64 %seed, i64 %first, i64 %end, ptr %policies, ptr %totals) {
  %thread = call ptr @PyEval_SaveThread()
  %failed = call i64 @playouts(ptr %start, ptr %m, ptr %c, i64 %seed, i64 %first, i64 %end, ptr %policies, ptr %totals)
  call void @PyEval_RestoreThread(ptr %thread)
  ret i64 %failed
}
