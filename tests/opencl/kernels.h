/* What compare.py gives each kernel. SPRIG is defined for sprig's build, and not for PoCL's own. */

#define ITEMS 64
#define SLOTS 512
#define SLOT_SIZE 256
#define TABLE_LENGTH 64

/* `shared` is 4096 zeroed bytes, and is compared after the run, as are the images. */
#define BUFFERS global uchar *slots, global const uchar *tables, global uchar *shared
#define KERNEL(name) kernel void name(BUFFERS)
#define IMAGE_KERNEL(name)                                                               \
    kernel void name(BUFFERS, read_only image2d_t floats, read_only image2d_t ints,      \
                     read_only image2d_t uints, read_only image1d_t line,                \
                     read_only image3d_t volume, read_only image2d_array_t layers,       \
                     write_only image2d_t float_target, write_only image2d_t int_target, \
                     write_only image2d_t uint_target)

/* Every kernel starts with this. */
#define START                                 \
    const uint item = get_global_linear_id(); \
    slots += item * SLOTS * SLOT_SIZE

/* Records a value, its line and its size in the work item's next slot. */
#define PUT(expression)                                                                 \
    do {                                                                                \
        *(global __typeof__(+(expression)) *)slots = (expression);                      \
        *(global ulong *)(slots + SLOT_SIZE / 2) = __LINE__ | sizeof(expression) << 32; \
        slots += SLOT_SIZE;                                                             \
    } while (0)

/* A number from the type's table. Over the work items, each `salt` visits all in its own order. */
#define IN(type, salt)                       \
    (((global const type *)(tables +         \
                            ROW_##type * 8 * \
                                TABLE_LENGTH))[(item * (2 * (salt) + 1) + (salt)) % TABLE_LENGTH])
#define IN2(type, salt) (type##2)(IN(type, salt), IN(type, salt + 11))
#define IN4(type, salt) (type##4)(IN2(type, salt), IN2(type, salt + 5))

enum {
    ROW_char = 0,
    ROW_uchar = 0,
    ROW_short = 1,
    ROW_ushort = 1,
    ROW_int = 2,
    ROW_uint = 2,
    ROW_long = 3,
    ROW_ulong = 3,
    ROW_float = 4,
    ROW_double = 5
};

#define FOR_INTEGERS(apply)                                                                \
    apply(char) apply(uchar) apply(short) apply(ushort) apply(int) apply(uint) apply(long) \
        apply(ulong)
