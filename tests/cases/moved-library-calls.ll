; targets: x86_64
; An operation that becomes a call with stack arguments must not move among another call's.
declare i32 @__gcc_personality_v0(...)
@first = global x86_fp80 zeroinitializer
@kept = global x86_fp80 zeroinitializer

define void @note(x86_fp80 %x, x86_fp80 %y) noinline {
  store x86_fp80 %x, ptr @first
  ret void
}

define void @sunk(x86_fp80 %a, x86_fp80 %b, i1 %calls) noinline {
  %rest = frem x86_fp80 %a, 0xK4000C000000000000000
  br i1 %calls, label %call, label %done
call:
  call void @note(x86_fp80 %b, x86_fp80 %rest)
  br label %done
done:
  ret void
}

define void @hoisted(x86_fp80 %a, x86_fp80 %b, i64 %n) noinline personality ptr @__gcc_personality_v0 {
entry:
  invoke void @note(x86_fp80 %b, x86_fp80 %b) to label %loop unwind label %pad
loop:
  %i = phi i64 [ 0, %entry ], [ 1, %pad ], [ %next, %loop ]
  %whole = call x86_fp80 @llvm.floor.f80(x86_fp80 %a)
  store volatile x86_fp80 %whole, ptr @kept
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  br label %loop
done:
  ret void
}

define i32 @main() {
  call void @sunk(x86_fp80 0xK3FFF8000000000000000, x86_fp80 0xK4001E000000000000000, i1 true)
  %one = load x86_fp80, ptr @first
  call void @hoisted(x86_fp80 0xK3FFF8000000000000000, x86_fp80 0xK4001E000000000000000, i64 3)
  %two = load x86_fp80, ptr @first
  %bad.one = fcmp une x86_fp80 %one, 0xK4001E000000000000000
  %bad.two = fcmp une x86_fp80 %two, 0xK4001E000000000000000
  %second = select i1 %bad.two, i32 2, i32 0
  %result = select i1 %bad.one, i32 1, i32 %second
  ret i32 %result
}
