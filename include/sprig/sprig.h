/* sprig: a SPIR-V compiler library.
 *
 * Wherever a function takes a pointer to options, NULL means the same as a zeroed struct. A result
 * that is returned through a pointer is set only on success.
 *
 * A thread with 128 KB of stack can run any function on any input, however deeply that nests. */
#ifndef SPRIG_SPRIG_H
#define SPRIG_SPRIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPRIG_VERSION "0.1.0"

/** The version of the library that is linked, which SPRIG_VERSION gives for this header. */
const char *sprig_version(void);

/** Owns all IR made through it. Use it from one thread at a time; contexts share nothing. */
typedef struct sprig_context sprig_context;

/** An op, valid until it is erased or its context is destroyed. Index 0 means "no op". */
typedef struct sprig_op {
    uint32_t index;
} sprig_op;

typedef enum sprig_status {
    SPRIG_OK = 0,
    SPRIG_ERROR_INVALID_INPUT, /**< The diagnostic callback was told where and why. */
    SPRIG_ERROR_OUT_OF_MEMORY, /**< The context is now fit only to be reset or destroyed. */
    SPRIG_ERROR_SINK,          /**< The sink refused some output. */
} sprig_status;

typedef enum sprig_severity {
    SPRIG_SEVERITY_ERROR,
    SPRIG_SEVERITY_NOTE,    /**< Says more about the error before it. */
    SPRIG_SEVERITY_WARNING, /**< The call succeeds all the same. */
} sprig_severity;

/** Every pointer is valid only during the call that delivers it. */
typedef struct sprig_diagnostic {
    sprig_severity severity;
    const char *message;
    const char *file;      /**< NULL if the subject came from no source. */
    uint32_t line;         /**< From 1 in text; 0 in a binary. */
    uint32_t column;       /**< In bytes, from 1. */
    size_t word;           /**< In a binary, the offset in words. */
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

/** Copies `options`. Returns NULL when out of memory. */
sprig_context *sprig_context_create(const sprig_options *options);
/** Frees all that was made through `context`, which may be NULL. */
void sprig_context_destroy(sprig_context *context);
/**
 * Makes the context as good as new, even after it ran out of memory. All that was made through it
 * is gone, but it keeps some memory for the next job. Do not call this from a callback.
 */
sprig_status sprig_context_reset(sprig_context *context);
/** Whether the context has read text that says `spv.`, and so prints that way too. */
bool sprig_context_has_older_spelling(const sprig_context *context);

/* Loading. */

/** Whether the source starts with SPIR-V's magic number, in either byte order. */
bool sprig_source_is_binary(const sprig_source *source);

typedef enum sprig_form {
    SPRIG_FORM_EITHER, /**< Told by the content, which may also be Khronos assembly. */
    SPRIG_FORM_TEXT,
    SPRIG_FORM_BINARY,
} sprig_form;

typedef struct sprig_load_options {
    sprig_form form;
    bool strips_debug;
    /** Leaves the op rules to sprig_op_verify, or to the first call that relies on them. */
    bool defers_verification;
    /** Text must be a single op, and is not wrapped in a `module`. */
    bool has_no_implicit_module;
    /** Text may be empty, and a binary takes the shape that MLIR can parse, less some details. */
    bool is_for_mlir;
    /** Makes the context print `spv.` whatever the source is. */
    bool has_older_spelling;
    /** An HLSL counter buffer may follow its owner. Compilers write that, though it is invalid. */
    bool allows_late_counters;
} sprig_load_options;

/** Reads and verifies a source. The root of a binary is its `spirv.module`. */
sprig_status sprig_source_load(sprig_context *context, const sprig_source *source,
                               const sprig_load_options *options, sprig_op *root);
/** sprig_source_load for one form, with the default options. */
sprig_status sprig_text_parse(sprig_context *context, const sprig_source *source, sprig_op *root);
sprig_status sprig_binary_read(sprig_context *context, const sprig_source *source, sprig_op *root);

/** Checks the op rules, which hold for fragments too, on `root` and all that it holds. */
sprig_status sprig_op_verify(sprig_context *context, sprig_op root);

/** The `spirv.module` after `previous` in `root`, or the first if that is no op. */
sprig_op sprig_module_next(const sprig_context *context, sprig_op root, sprig_op previous);

/**
 * Finds the `spirv.module` that has `name`, or stands in a module of that name, or has that number
 * counting from 1. If `name` is NULL there must be just one. The error lists the choices.
 */
sprig_status sprig_module_find(sprig_context *context, sprig_op root, const char *name,
                               sprig_op *module);

/* Validating and writing. Each of these takes a `spirv.module`, or an op that holds just one. */

#define SPRIG_LIMIT_COUNT 9

/** The rules beyond the SPIR-V specification's that a module must obey. */
typedef struct sprig_target {
    const char *environment; /**< Such as "vulkan1.1", or NULL for none. */
    uint32_t allowances;     /**< Bit `n` lifts the rule that sprig_allowance_name(n) names. */
    uint32_t changed_limits; /**< Bit `n` makes `limits[n]` replace the specification's limit. */
    uint32_t limits[SPRIG_LIMIT_COUNT]; /**< In the order of sprig_limit_name. */
} sprig_target;

/** These list the names, which are spirv-val's. They return NULL past the last. */
const char *sprig_environment_name(uint32_t index);
const char *sprig_allowance_name(uint32_t index);
const char *sprig_limit_name(uint32_t index);

/** Lowers any ABI attributes, deduces a missing `requires`, and checks the module rules. */
sprig_status sprig_module_validate(sprig_context *context, sprig_op module,
                                   const sprig_target *target);

typedef struct sprig_write_options {
    sprig_target target;
    bool skips_validation;  /**< For fragments: the binary may be invalid. */
    bool skips_preparation; /**< Writes the module as it stands, and so needs its `requires`. */
    bool strips_debug;
    bool has_source_lines; /**< An op with no debug line gets its line in the text it came from. */
    /** Saves a copy of the module. It keeps its meaning, but handles to ops in its functions die.
     */
    bool may_reshape;
} sprig_write_options;

/** Does all that sprig_module_validate does, then writes. The sink gets nothing after an error. */
sprig_status sprig_binary_write(sprig_context *context, sprig_op module,
                                const sprig_write_options *options, const sprig_sink *sink);
/** The same, into memory that lives as long as the context. */
sprig_status sprig_binary_words(sprig_context *context, sprig_op module,
                                const sprig_write_options *options, const uint32_t **words,
                                size_t *word_count);

/* Linking. */

typedef struct sprig_link_options {
    bool makes_library;     /**< Keeps the exports. A result with no entry point always does. */
    bool allows_unresolved; /**< Keeps the imports that no input exports. */
} sprig_link_options;

/**
 * Moves the contents of every `spirv.module` in `roots` into a new one, renames what clashes,
 * merges duplicates, and resolves imports. The roots are of no more use, even after an error.
 */
sprig_status sprig_modules_link(sprig_context *context, const sprig_op *roots, size_t count,
                                const sprig_link_options *options, sprig_op *module);

/* Printing. */

/** A zeroed struct prints what `mlir-opt` does, less its last empty line. */
typedef struct sprig_print_options {
    /** Aliases for long types, values under their debug names, and all debug information. */
    bool is_for_people;
    bool is_generic;
    bool has_colour;
    bool has_locations;  /**< Every op's `loc(...)`. */
    bool is_local_scope; /**< Locations in place, not as aliases. */
    bool upgrades;       /**< Today's spelling, whichever the text came in. */
    bool allows_invalid; /**< Prints a module from a binary even if it breaks the op rules. */
} sprig_print_options;

sprig_status sprig_text_print(sprig_context *context, sprig_op root,
                              const sprig_print_options *options, const sprig_sink *sink);
/** The same, into a NUL-terminated string that lives as long as the context. */
sprig_status sprig_text_string(sprig_context *context, sprig_op root,
                               const sprig_print_options *options, const char **text);

/* Passes. */

typedef struct sprig_pass_info {
    const char *name; /**< As in MLIR, without dashes. NULL past the last pass. */
    const char *description;
} sprig_pass_info;

sprig_pass_info sprig_pass_at(uint32_t index);

/** Runs passes spelled like "canonicalize,cse" or "builtin.module(spirv.module(inline))". */
sprig_status sprig_passes_run(sprig_context *context, sprig_op root, const char *passes);

/**
 * A list of passes, checked once. The context that made it owns it and gets its diagnostics. Once
 * built, it may run in any other contexts, on any number of threads.
 */
typedef struct sprig_pipeline sprig_pipeline;

sprig_status sprig_pipeline_create(sprig_context *context, sprig_pipeline **pipeline);
/** Appends one pass. `options` is what MLIR puts between braces, or NULL. */
sprig_status sprig_pipeline_add(sprig_pipeline *pipeline, const char *pass, const char *options);
/** Appends passes, spelled as for sprig_passes_run. */
sprig_status sprig_pipeline_parse(sprig_pipeline *pipeline, const char *passes);

/** A pass of your own. Any status but SPRIG_OK stops the pipeline, which returns it. */
typedef sprig_status sprig_pass_function(void *user, sprig_context *context, sprig_op root);
/** Appends one. `name` is what the hooks below call it, and must outlive the pipeline. */
sprig_status sprig_pipeline_add_function(sprig_pipeline *pipeline, const char *name,
                                         sprig_pass_function *function, void *user);

typedef struct sprig_pipeline_options {
    /** Each may be NULL. They are called around every pass, and may print the IR. */
    void (*before)(void *user, const char *pass);
    void (*after)(void *user, const char *pass);
    void *user;
    bool verifies_each; /**< Verifies after every pass, and not only after the last. */
    sprig_sink report;  /**< Takes the text of passes that only report. Zeroed, it is dropped. */
} sprig_pipeline_options;

sprig_status sprig_pipeline_run(sprig_context *context, sprig_op root,
                                const sprig_pipeline *pipeline,
                                const sprig_pipeline_options *options);

#ifdef __cplusplus
}
#endif

/* Define SPRIG_CORE_ONLY to compile faster without the headers below. */
#ifndef SPRIG_CORE_ONLY
#include <sprig/assembly.h>
#include <sprig/build.h>
#include <sprig/edit.h>
#include <sprig/ir.h>
#include <sprig/reflect.h>
#include <sprig/run.h>
#endif

#endif
