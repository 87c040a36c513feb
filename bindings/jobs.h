/* What the files of a call share. */
#ifndef SPRIG_BINDINGS_JOBS_H
#define SPRIG_BINDINGS_JOBS_H

#include "call.h"

typedef enum item_kind {
    ITEM_SOURCE,
    ITEM_ARGUMENT,
    ITEM_OPTION,
} item_kind;

typedef struct call_item {
    item_kind kind;
    const char *name;
    const void *bytes;
    size_t size;
    uint32_t number_size; /* These two are for an argument. */
    bool has_floats;
} call_item;

typedef struct call_stream {
    char *bytes;
    size_t size, capacity;
} call_stream;

struct sprig_call {
    sprig_context *context;
    call_stream streams[2];
    call_stream items; /* Each a call_item. */
    sprig_op module;
    bool is_exhausted;
};

/** The item of the kind after `previous`, or the first if that is NULL. NULL after the last. */
const call_item *next_item(const sprig_call *call, item_kind kind, const call_item *previous);

#define FOR_ITEMS(call, item, kind)                                 \
    for (const call_item *item = next_item(call, kind, NULL); item; \
         (item) = next_item(call, kind, item))

/** The last value of an option, or NULL. */
const char *call_option(const sprig_call *call, const char *name);
sprig_sink call_output(sprig_call *call);
/** Reports `message` and then `subject` in quotes. */
sprig_status call_refuse(sprig_call *call, const char *message, const char *subject);

/* jobs.c */
sprig_status perform_job(sprig_call *call, const char *name);
/* kernel.c */
sprig_status run_kernel(sprig_call *call, sprig_op module);

#endif
