#include "sum.h"

int calls;

int sum(int count) {
  int total = 0;
  int seen[4] = {0};
  calls++;
  if (count < 0)
    return -1;
  for (int i = 0; i < count; i++)
    total += i + seen[i % 4];
  return total;
}
