// Highway's library in one file. Its tests do nothing, and pass, on a processor that lacks the
// target that they were compiled for, so this also says which target runs.

// This one includes itself for each target, so it comes before any other use of the vectors.
#include "hwy/per_target.cc"

#include "hwy/abort.cc"
#include "hwy/aligned_allocator.cc"
#include "hwy/nanobenchmark.cc"
#include "hwy/print.cc"
#include "hwy/targets.cc"
#include "hwy/tests/test_util.cc"
#include "hwy/timer.cc"

__attribute__((constructor)) static void name_target() {
  bool runs = hwy::SupportedTargets() & HWY_STATIC_TARGET;
  printf("target %s\n", runs ? hwy::TargetName(HWY_STATIC_TARGET) : "missing");
}
