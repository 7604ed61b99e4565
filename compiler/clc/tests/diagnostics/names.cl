typedef struct { float weight; } Edge;
struct Point { int x; };

kernel void misspelt(global flaot *out, Edge edge, int count) {
    Point origin;
    int total = coutn + edge.wieght;
    total = twcie(total) + twcie(coutn);
    goto finsh;
finish:
    return;
}
