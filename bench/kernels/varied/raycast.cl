typedef struct { float3 origin, direction; } Ray;

bool hit(Ray ray, float4 sphere, float *distance) {
    float3 to = sphere.xyz - ray.origin;
    float along = dot(to, ray.direction), inside = sphere.w * sphere.w - dot(to, to) + along * along;
    if (inside < 0.0f) return false;
    *distance = along - sqrt(inside);
    return *distance > 0.0f;
}

kernel void raycast(global float *depth, constant float4 *spheres, int count, int side) {
    int x = get_global_id(0), y = get_global_id(1);
    Ray ray = {(float3)0.0f, normalize((float3)(x - side / 2, y - side / 2, side))};
    float nearest = 100.0f, distance;
    for (int i = 0; i < count; i++)
        if (hit(ray, spheres[i], &distance) && distance < nearest) nearest = distance;
    depth[y * side + x] = nearest;
}
