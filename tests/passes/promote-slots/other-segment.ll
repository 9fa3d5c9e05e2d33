; The load reads other memory than the slot.
define i32 @stays_in_memory(i32 %n) {
  %object = alloca i32
  store i32 %n, ptr %object
  %elsewhere = addrspacecast ptr %object to ptr addrspace(256)
  %result = load i32, ptr addrspace(256) %elsewhere
  ret i32 %result
}
