/* What the parser keeps about the names of values and blocks. scope.h has the functions. */
#ifndef SPRIG_TEXT_PARSE_NAME_TABLES_H
#define SPRIG_TEXT_PARSE_NAME_TABLES_H

#include "ir/op.h"

/** A value's name as a dense number. */
typedef uint32_t spr_name_id;

typedef struct spr_result_name {
    spr_name_id id;
    const char *at;
} spr_result_name;

/** What a name was bound to outside the function at hand. */
typedef struct spr_old_binding {
    spr_name_id id;
    uint32_t binding;
} spr_old_binding;

typedef struct spr_label {
    spr_name_id id;
    spr_op block;
    uint32_t shadowed;
    bool is_defined;
    const char *at;
} spr_label;

typedef struct spr_forward_use {
    spr_name_id id;
    spr_op placeholder;
    const char *at;
} spr_forward_use;

typedef struct spr_parameter {
    spr_result_name name; /* Its `at` is NULL if it has none. */
    const char *at;
    spr_type type;
    spr_node attributes;
    spr_node location;
} spr_parameter;

typedef struct spr_name_tables {
    spr_text_map ids;   /* Of the names that are no number. */
    spr_words bindings; /* By name id: a value and its state. */
    spr_words live;     /* The ids that the open regions define. */
    SPR_ARRAY(spr_old_binding) undo;
    spr_words label_indices; /* By name id: an index into `labels`, plus 1. */
    SPR_ARRAY(spr_label) labels;
    SPR_ARRAY(spr_forward_use) forward_uses;
    spr_words terminators;
    bool resolves_all; /* Not only terminators may name a placeholder that was replaced. */
    SPR_ARRAY(spr_result_name) results;  /* Of the ops that are being read. */
    SPR_ARRAY(spr_parameter) parameters; /* Of the last signature. */
} spr_name_tables;

#endif
