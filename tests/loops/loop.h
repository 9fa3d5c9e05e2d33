// Every loop has one signature, so that one driver can fill its arrays and check it.
//
// The trip count is a constant multiple of every vector length. That leaves no scalar remainder,
// whose instructions would be counted with those of the vector body.

#include <stdint.h>

// Each array has room for 4 * N elements.
enum { N = 4096 };

#define LOOP(Out, A, B) \
  typedef Out out_type; \
  typedef A a_type;     \
  typedef B b_type;     \
  void NAME(Out *restrict out, const A *restrict a, const B *restrict b)

#ifndef NAME
#define NAME loop
#endif

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
