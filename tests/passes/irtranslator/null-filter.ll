declare void @work()
declare i32 @__gxx_personality_v0(...)

define void @filtered() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } filter [1 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}
