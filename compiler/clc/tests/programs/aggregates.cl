#include "check.h"

typedef struct { char tag; int values[3]; struct { short low, high; }; union { float real; uint bits; }; } Item;
struct Node { constant struct Node *next; constant char *name; };
struct __attribute__((packed)) Tight { char a; long b; };
struct Padded { char a; char b __attribute__((aligned(16))); float3 c; };
typedef struct { char a; short b; } __attribute__((aligned(32))) Wide;
#pragma pack(push, 2)
struct Two { char a; int b; };
#pragma pack(pop)
struct Four { char a; int b; };
enum Level { LOW = -1, MIDDLE, HIGH = MIDDLE + 10 };

constant struct Node last = {0, "last"};
constant struct Node first = {&last, "the first" + 4};
constant int grid[][3] = {1, 2, 3, {4}, [3][1] = 5, 6};
constant int copied = grid[3][2] * 2;
constant char words[][5] = {"one", "two"};
constant char filled[8] = {[1 ... 3] = 'x', 'y'};
constant Item items[2] = {[1] = {.high = 7, .real = 1.0f}, [0].values = {1, 2}};

Item swapped(Item item) {
    short low = item.low;
    item.low = item.high;
    item.high = low;
    return item;
}

int sum(const int values[], int count) { return count == 3 ? values[0] + values[1] + values[2] : 0; }

TEST {
    CHECK(sizeof(Item) == 24 && __builtin_offsetof(Item, high) == 18 && __builtin_offsetof(Item, values[2]) == 12);
    CHECK(sizeof(struct Tight) == 9 && sizeof(struct Padded) == 48 && sizeof(Wide) == 32 && __alignof__(Wide) == 32);
    CHECK(sizeof(struct Two) == 6 && sizeof(struct Four) == 8 && (size_t) & ((struct Four *)0)->b == 4);
    CHECK(MIDDLE == 0 && HIGH == 10 && sizeof(enum Level) == 4);
    CHECK(first.next->name[3] == 't' && first.name[0] == 'f' && !first.next->next);
    CHECK(sizeof grid == 48 && grid[1][0] == 4 && grid[1][zero + 1] == 0 && grid[3][2] == 6 && copied == 12);
    CHECK(filled[0] == 0 && filled[zero + 3] == 'x' && filled[4] == 'y' && filled[5] == 0);
    CHECK(items[1].high == 7 && items[1].bits == 0x3f800000 && items[0].values[1] == 2);

    Item item = {'a', 1, 2, zero + 3, 4, 5, {.bits = 6}};
    Item other = swapped(item);
    CHECK(item.low == 4 && other.low == 5 && other.high == 4 && other.values[2] == 3 && other.bits == 6);
    item = swapped(swapped(other));
    CHECK(item.low == 5 && swapped(items[1]).low == 7 && (zero ? item : swapped(item)).low == 4);
    item = (Item){.low = item.high, .high = item.low};
    CHECK(item.low == 4 && item.high == 5 && item.values[0] == 0);
    CHECK(sum(other.values, 3) == 6 && sum((int[]){4, 5, zero + 6}, 3) == 15);

    for (int i = 0; i < 2; i++) {
        int fresh[4] = {i};
        CHECK(fresh[0] == i && fresh[3] == 0);
        fresh[3] = 9;
    }

    const int count = 2 + 1;
    const int table[count] = {7, 8, 9};
    CHECK(table[zero + 2] == 9 && sum(table, count) == 24);
    char text[] = "a" "bc", exact[2] = "xy";
    struct { char name[4]; uchar more[3]; } named = {"a", {"bc"}};
    CHECK(named.name[0] == 'a' && named.name[3] == 0 && named.more[1] == 'c' && words[1][2] == 'o' && !words[1][4]);
    CHECK(sizeof text == 4 && text[2] == 'c' && text[3] == 0 && exact[1] == 'y');
    short large[400] = {[0 ... 399] = 3};
    large[zero] = 1;
    CHECK(large[0] == 1 && large[399] == 3);

    int matrix[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = matrix, *cell = &matrix[1][2];
    CHECK(row[1][1] == 5 && cell - *row == 5 && *(cell - 2) == 4 && 1[matrix][0] == 4 && cell > *row);
    *--cell += 10;
    CHECK(matrix[1][1] == 15 && cell[-1] == 4 && *(char *)cell == 15);
    struct Tight tight[2] = {{1, 2}, {3, 4}};
    CHECK(tight[zero + 1].b == 4);
}
