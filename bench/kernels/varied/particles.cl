typedef struct { float x, y, z, vx, vy, vz; } Particle;

kernel void particles(global Particle *out, global const Particle *in, float dt) {
    Particle p = in[get_global_id(0)];
    p.vz -= 9.8f * dt;
    p.x += p.vx * dt, p.y += p.vy * dt, p.z += p.vz * dt;
    if (p.z < 0.0f) p.z = -p.z, p.vz = -p.vz;
    out[get_global_id(0)] = p;
}
