/* What the Python and the JavaScript bindings call: whole jobs, with only pointers and integers for
 * arguments. Each job gives the bytes that the command of the same purpose does. */
#ifndef SPRIG_BINDINGS_CALL_H
#define SPRIG_BINDINGS_CALL_H

#include <sprig/sprig.h>

typedef struct sprig_call sprig_call;

/** NULL when out of memory. */
sprig_call *sprig_call_create(void);
void sprig_call_destroy(sprig_call *call);

/** Adds a module in any form. The name and the bytes must outlive the call. */
void sprig_call_add_source(sprig_call *call, const char *name, const void *bytes, size_t size);
/**
 * Adds the data of a kernel's argument, which running it changes in place. Its numbers have
 * `number_size` bytes each. With 1 or less it is raw memory, which suits any type.
 */
void sprig_call_add_argument(sprig_call *call, const char *name, void *bytes, size_t size,
                             uint32_t number_size, bool has_floats);
/** Adds an option, which may repeat. Both strings must outlive the call. */
void sprig_call_add_option(sprig_call *call, const char *name, const char *value);

/** For a builder: the context, and the module to take in the place of a source. */
sprig_context *sprig_call_context(const sprig_call *call);
void sprig_call_set_module(sprig_call *call, uint32_t module);

/** `job` is assemble, disassemble, validate, optimize, link, reflect, table, graph, diff or run. */
sprig_status sprig_call_run(sprig_call *call, const char *job);

typedef enum sprig_call_stream {
    SPRIG_CALL_OUTPUT,
    /** Six fields for each, all ending in a NUL: severity, file, line, column, word and message. */
    SPRIG_CALL_DIAGNOSTICS,
} sprig_call_stream;

/** What the last job wrote. It is valid until the next. */
const void *sprig_call_bytes(const sprig_call *call, sprig_call_stream stream);
size_t sprig_call_size(const sprig_call *call, sprig_call_stream stream);

#endif
