int steps(uint x) {
    int n = 0;
    while (x > 1 && n < LIMIT) {
        if (x % 2 == 0)
            x /= 2;
        else
            x = 3 * x + 1;
        n++;
    }
    return n;
}

int never_called(int x) {
    return x > 0 ? x : -x;
}

kernel void wander(global int *out, int count) {
    int id = get_global_id(0);
    if (id >= count)
        return;
    int sum = steps(id);
    switch (id % 7) {
    case 5:
        sum += 100;
    case 1 ... 2:
        sum += 10;
        break;
    case 9:
        return;
        break;
    case 0:
        goto done;
    }
    for (int i = 0; i < id % 5; i++) {
        if (i == 1)
            continue;
        sum += i == 3 ? 7 : 1;
    }
done:
    out[id] = sum;
}

kernel void total(global const int *in, global int *out) {
    local int part[64];
    int me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    for (int gap = 32; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            part[me] += part[me + gap];
    }
    if (me == 0)
        out[get_group_id(0)] = part[0];
}

kernel void never_launched(global int *out) {
    out[0] = 1;
}
