// For the oracle, planted accesses are not made but printed, and so are the barriers between them.
#define TRAP_BUFFER_BYTES (count * 64)
#ifdef WITNESS
#define TELL(what, memory, offset, bytes, room) printf("! " what " " memory " %d %d %d %d %d %d\n", (int)((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0)), (int)get_sub_group_id(), gi, (int)(offset), (int)(bytes), (int)(room))
#define barrier(flags) (TELL("barrier", "-", flags, 0, 0), barrier(flags))
#define sub_group_barrier(flags) (TELL("sub_group_barrier", "-", flags, 0, 0), sub_group_barrier(flags))
#define PLANT(access, space, T, memory, index) TELL(#access, #memory, (int)(index) * (int)sizeof(T), sizeof(T), sizeof(memory) == 8 ? TRAP_BUFFER_BYTES : sizeof(memory))
#else
#define PLANT(access, space, T, memory, index) access(T, ((space T *)memory)[(int)(index)])
#define READ(T, element) do { T unused = element; } while (0)
#define WRITE(T, element) element = (T)(uchar)gi
#define COUNT(T, element) atomic_inc(&element)
#define USE(T, element) do { if (element) break; } while (0)
#endif
