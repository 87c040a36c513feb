/* sprig: a SPIR-V compiler library. */
#ifndef SPRIG_SPRIG_H
#define SPRIG_SPRIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Owns all IR made through it. Use it from one thread at a time; contexts share nothing. */
typedef struct sprig_context sprig_context;

typedef enum sprig_severity {
    SPRIG_SEVERITY_ERROR,
    SPRIG_SEVERITY_NOTE, /**< Says more about the error before it. */
} sprig_severity;

/** Every pointer is valid only during the call that delivers it. */
typedef struct sprig_diagnostic {
    sprig_severity severity;
    const char *message;
    const char *file; /**< NULL if the subject came from no source. */
    uint32_t line;    /**< From 1 in text; 0 in a binary. */
    uint32_t column;  /**< In bytes, from 1. */
    size_t word;      /**< In a binary, the offset in words. */
    const char *line_text; /**< The source line, with no line ending and no NUL. */
    size_t line_length;
} sprig_diagnostic;

/** A zeroed struct selects the C allocator and discards diagnostics. */
typedef struct sprig_options {
    /** Allocates if `block` is NULL, frees if `new_size` is 0. Returns NULL on failure. */
    void *(*reallocate)(void *user, void *block, size_t old_size, size_t new_size);
    /** Receives each error, and then each of its notes. */
    void (*on_diagnostic)(void *user, const sprig_diagnostic *diagnostic);
    void *user;
} sprig_options;

/** The zero bytes after a source that save sprig from copying it. */
#define SPRIG_SOURCE_PADDING 64

/** Text or a binary. The name is copied; the bytes must outlive the context that reads them. */
typedef struct sprig_source {
    const char *name;
    const void *bytes;
    size_t size;
    uint32_t lines_before; /**< For text that is a part of a file. */
    bool is_padded;        /**< SPRIG_SOURCE_PADDING zero bytes follow the last one. */
} sprig_source;

/** Takes output piece by piece. `write` returns false to stop it. */
typedef struct sprig_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} sprig_sink;

#ifdef __cplusplus
}
#endif

#endif
