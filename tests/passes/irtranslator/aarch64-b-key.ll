target triple = "aarch64-unknown-linux-gnu"

define void @signed() "sign-return-address"="all" "sign-return-address-key"="b_key" {
  ret void
}
