/* Passes, and pipelines of them. A new pass is one file and one row of `passes.def`. */
#ifndef SPRIG_PASSES_PASSES_H
#define SPRIG_PASSES_PASSES_H

#include "ir/op.h"

enum {
    SPR_ANY_ANCHOR = SPR_OPCODE_COUNT,
    SPR_PIPELINE_DEPTH_LIMIT = 8,
};

/** What a step asks of all passes of its pipeline, wherever it stands. */
typedef enum spr_pipeline_setting {
    SPR_PRESERVES_BINDINGS = 1 << 0,
    SPR_PRESERVES_INTERFACE = 1 << 1,
} spr_pipeline_setting;

/** One run of a pass on one op, which passed the op rules and must pass them afterwards. */
typedef struct spr_pass_call {
    sprig_context *context;
    spr_op op;
    spr_pool *pool;    /* Destroyed when the pass returns. */
    spr_text options;  /* What stood between the braces, already checked against the row. */
    unsigned settings; /* spr_pipeline_setting bits. */
} spr_pass_call;

/** Returns false after reporting an error. It may leave replaced ops for the manager to resolve. */
typedef bool spr_pass_function(const spr_pass_call *call);

#define SPR_PASS(function, name, form, anchor, options, description) spr_pass_function function;
#include "passes/passes.def"

/** The form of the modules that a pass works on. The manager makes regions for one that needs them.
 */
typedef enum spr_pass_form {
    SPR_FORM_REGIONS,
    /** The manager lowers ABI attributes and deduces a missing `requires`. The pass validates. */
    SPR_FORM_FLAT,
    SPR_FORM_ANY,
} spr_pass_form;

typedef struct spr_pass {
    spr_pass_function *run;
    const char *name; /* Without dashes. */
    spr_pass_form form;
    unsigned anchor;
    const char *options;
    const char *description;
} spr_pass;

/** Ends in a row of zeros. */
extern const spr_pass spr_passes[];

/** NULL if there is none. */
const spr_pass *spr_pass_by_name(spr_text name);

/** Whether the option was given; if so, sets `*value`, which is empty for a bare flag. */
bool spr_pass_option(const spr_pass_call *call, const char *name, spr_text *value);

typedef struct spr_pipeline_step {
    const spr_pass *pass;
    spr_text options;
    uint32_t depth;
    uint16_t anchors[SPR_PIPELINE_DEPTH_LIMIT]; /* The ops that it is nested in, outermost first. */
} spr_pipeline_step;

/** Set `pool` and zero the rest. It needs no context, and may be run any number of times. */
typedef struct spr_pipeline {
    spr_pool *pool;
    SPR_ARRAY(spr_pipeline_step) steps;
    unsigned settings; /* Those of a larger pipeline that this one is a part of. */
    const char *error; /* Why adding or parsing last failed. It lives in `pool`. */

    /** Each may be NULL. They are called around each step; `after` only if the step succeeded. */
    void (*before)(void *user, const spr_pass *pass, spr_op root);
    void (*after)(void *user, const spr_pass *pass, spr_op root);
    void *user;
} spr_pipeline;

/** Appends a pass, as `--name=options` does. Returns false if either is wrong. Copies the text. */
bool spr_pipeline_add(spr_pipeline *pipeline, spr_text name, spr_text options);

/** Appends the passes of text like `builtin.module(func.func(canonicalize{top-down},cse))`. */
bool spr_pipeline_parse(spr_pipeline *pipeline, spr_text text);

/** The spr_pipeline_setting bits that the steps ask for. */
unsigned spr_pipeline_settings(const spr_pipeline *pipeline);

/** Stops at the first pass that fails. Does not verify the result. */
bool spr_pipeline_run(const spr_pipeline *pipeline, sprig_context *context, spr_op root);

/** Runs one pass of the table, with no options, on `root` or on the ops in it that it is for. */
bool spr_run_pass(sprig_context *context, spr_op root, spr_pass_function *function);

#endif
