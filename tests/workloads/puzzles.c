/* Integers and pointers: queens, sorting, edit distance, shortest paths and a search tree. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 200000, SIDE = 300, LENGTH = 3000 };

static uint32_t seed = 1;
static int numbers[COUNT], distances[SIDE * SIDE], row[LENGTH + 1];
static unsigned char costs[SIDE * SIDE];
static struct Entry { int distance, place; } heap[4 * SIDE * SIDE];
struct Node { struct Node *child[2]; int key, height; };

static uint32_t draw(void) { return (seed = seed * 1664525 + 1013904223) >> 8; }

static int queens(int n, int y, char *files, char *up, char *down) {
  if (y == n) return 1;
  int found = 0;
  for (int x = 0; x < n; x++) {
    if (files[x] || up[x + y] || down[x - y + n]) continue;
    files[x] = up[x + y] = down[x - y + n] = 1;
    found += queens(n, y + 1, files, up, down);
    files[x] = up[x + y] = down[x - y + n] = 0;
  }
  return found;
}

static void sort(int *a, int n) {
  while (n > 12) {
    int pivot = a[n / 2], i = 0, j = n - 1;
    while (i <= j) {
      while (a[i] < pivot) i++;
      while (a[j] > pivot) j--;
      if (i <= j) { int t = a[i]; a[i++] = a[j]; a[j--] = t; }
    }
    sort(a, j + 1);
    a += i, n -= i;
  }
  for (int i = 1, j; i < n; i++) {
    int t = a[i];
    for (j = i; j > 0 && a[j - 1] > t; j--) a[j] = a[j - 1];
    a[j] = t;
  }
}

static int edits(const unsigned char *a, const unsigned char *b, int n) {
  for (int j = 0; j <= n; j++) row[j] = j;
  for (int i = 1; i <= n; i++)
    for (int j = 1, corner = row[0]++; j <= n; j++) {
      int best = corner + (a[i - 1] != b[j - 1]);
      corner = row[j];
      if (corner + 1 < best) best = corner + 1;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  return row[n];
}

static int shortest(int from) {
  int size = 0;
  for (int i = 0; i < SIDE * SIDE; i++) distances[i] = 1 << 30;
  for (heap[size++] = (struct Entry){distances[from] = 0, from}; size;) {
    struct Entry best = heap[0], last = heap[--size];
    int at = 0;
    for (int below; (below = 2 * at + 1) < size; heap[at] = heap[below], at = below) {
      below += below + 1 < size && heap[below + 1].distance < heap[below].distance;
      if (heap[below].distance >= last.distance) break;
    }
    heap[at] = last;
    for (int way = 0; way < 4; way++) {
      int x = best.place % SIDE + (way == 0) - (way == 1), y = best.place / SIDE + (way == 2) - (way == 3);
      if (x < 0 || y < 0 || x >= SIDE || y >= SIDE) continue;
      struct Entry next = {best.distance + costs[y * SIDE + x], y * SIDE + x};
      if (next.distance >= distances[next.place]) continue;
      distances[next.place] = next.distance;
      for (at = size++; at && heap[(at - 1) / 2].distance > next.distance; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
      heap[at] = next;
    }
  }
  return distances[SIDE * SIDE - 1];
}

static int height(const struct Node *node) { return node ? node->height : 0; }

static struct Node *measured(struct Node *node) {
  int a = height(node->child[0]), b = height(node->child[1]);
  node->height = 1 + (a > b ? a : b);
  return node;
}

static struct Node *lift(struct Node *node, int side) {
  struct Node *top = node->child[side];
  node->child[side] = top->child[!side];
  top->child[!side] = measured(node);
  return measured(top);
}

static struct Node *insert(struct Node *node, int key) {
  if (!node) return node = calloc(1, sizeof *node), node->key = key, measured(node);
  if (key == node->key) return node;
  int side = key > node->key;
  struct Node *child = node->child[side] = insert(node->child[side], key);
  if (child->height - height(node->child[!side]) < 2) return measured(node);
  if (height(child->child[!side]) > height(child->child[side])) node->child[side] = lift(child, !side);
  return lift(node, side);
}

int main(int argc, char **argv) {
  char marks[3][32] = {0};
  long sum = queens(10 + argc, 0, marks[0], marks[1], marks[2]);
  for (int pass = 0; pass < 4; pass++, sum += numbers[COUNT / 2]) {
    for (int i = 0; i < COUNT; i++) numbers[i] = draw();
    sort(numbers, COUNT);
  }
  for (int i = 0; i < SIDE * SIDE; i++) costs[i] = 1 + draw() % 9;
  for (int pass = 0; pass < 4; pass++) sum += edits(costs + pass, costs + 2 * LENGTH, LENGTH) + shortest(pass * 31);
  struct Node *root = 0;
  for (int i = 0; i < 2 * COUNT; i++) root = insert(root, draw() % 20000);
  printf("%ld %d %d\n", sum, root->key, root->height);
}
