; Calls to and from scalable.c, with more vectors and predicates than registers carry.

%words = type <vscale x 4 x i32>
%mask = type <vscale x 16 x i1>

declare %words @theirs(%words, %words, %words, %words, %words, %words, %words, double, %words,
                       %mask, %mask, %mask, %mask, %mask, i32)
declare void @scramble()

; Hands its arguments on, across a call that keeps none of them.
define %words @ours(%words %a, %words %b, %words %c, %words %d, %words %e, %words %f, %words %g,
                    double %x, %words %h, %mask %p, %mask %q, %mask %r, %mask %s, %mask %t, i32 %k) {
  call void @scramble()
  %result = call %words @theirs(%words %a, %words %b, %words %c, %words %d, %words %e, %words %f,
      %words %g, double %x, %words %h, %mask %p, %mask %q, %mask %r, %mask %s, %mask %t, i32 %k)
  %sum = add %words %result, %h
  ret %words %sum
}

define aarch64_sve_vector_pcs void @keeps() {
  call void @scramble()
  ret void
}
