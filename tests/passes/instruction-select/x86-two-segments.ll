; One pointer names another place in each segment, so only the first function updates memory in place.
define void @same(ptr addrspace(256) %p) {
  %old = load i32, ptr addrspace(256) %p
  %new = add i32 %old, 5
  store i32 %new, ptr addrspace(256) %p
  ret void
}

define void @constant(ptr %p) {
  %q = addrspacecast ptr %p to ptr addrspace(256)
  %old = load i32, ptr addrspace(256) %q
  %new = add i32 %old, 5
  store i32 %new, ptr %p
  ret void
}

define void @variable(ptr %p, i32 %bits) {
  %q = addrspacecast ptr %p to ptr addrspace(257)
  %old = load i32, ptr %p
  %new = or i32 %old, %bits
  store i32 %new, ptr addrspace(257) %q
  ret void
}
