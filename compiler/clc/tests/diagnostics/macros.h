#define INNER(x) ((x) * 2)
int counter;
