/* The steps of linking. */
#ifndef SPRIG_LINK_LINKER_H
#define SPRIG_LINK_LINKER_H

#include "analysis/layout.h"
#include "ir/op.h"
#include "ir/record.h"
#include "support/buffer.h"

/** Set the first two fields, and perhaps the next two; zero the rest. */
typedef struct spr_linker {
    sprig_context *context;
    spr_pool *pool;
    spr_buffer *rename_log;    /* Gets a comment line for each symbol that is renamed. */
    bool renames_entry_points; /* With their functions, and not only where their own names clash. */

    spr_op module;
    spr_map symbols;     /* By name. */
    spr_map origins;     /* By op of the result: the input that it came from. */
    spr_map places;      /* By op of the result: a number that grows in source order. */
    spr_map entry_names; /* By name and model. */
    uint32_t last_suffix;

    spr_map exact_functions; /* A set. */
    spr_layout layout;
    spr_map leaders; /* By type: another of its class, nearer to the one that stands for all. */
    SPR_ARRAY(uint64_t) followers; /* The types that have a leader, each after its depth. */
    spr_words type_pairs;          /* That are still to be compared. */
    spr_words undo_log;            /* Types and their former leaders, for a join that fails. */
} spr_linker;

/** The op's linkage name, or 0. */
static inline spr_node spr_linkage_name(const sprig_context *context, spr_op op)
{
    spr_ref linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    return spr_is_record(context, linkage, SPR_RECORD_LINKAGE)
               ? spr_record_field(context, linkage, 0)
               : 0;
}

/** The rest of the string `name` if it starts with `prefix`, and otherwise 0. */
static inline spr_node spr_name_after(sprig_context *context, spr_node name, const char *prefix)
{
    spr_text text = spr_string_text(context, name);
    return spr_text_starts_with(text, prefix)
               ? spr_string(context, spr_text_after(text, strlen(prefix)))
               : 0;
}

/**
 * Makes one class of two types that differ only in names. Otherwise it returns false and changes
 * nothing, and `type_pairs` ends in the parts that differ.
 */
bool spr_join_types(spr_linker *linker, spr_type wanted, spr_type provided);
/** Puts one type of each class in the place of the others. */
void spr_use_joined_types(spr_linker *linker);

/** Whether casts can make `provided` serve where a function or variable has the type `wanted`. */
bool spr_casts_can_adapt(spr_linker *linker, spr_type wanted, spr_type provided);
/** The bytes of a kernel's variable; 0 for a function. */
uint64_t spr_variable_size(spr_linker *linker, spr_type pointer);
/** Redirects the uses of the symbols in `replacements`, by op, with casts where types differ. */
void spr_redirect_with_casts(spr_linker *linker, const spr_map *replacements);

/** If an input's private address space is Generic, makes it so in all. One marker stays. */
void spr_share_generic_default(spr_linker *linker, spr_refs modules);

/** Removes each weak kernel whose name an earlier input has, or any input as a strong one. */
void spr_drop_weak_kernels(spr_linker *linker, spr_refs modules);
/** Notes the functions of an input whose products may be meant to stay unfused. */
void spr_find_exact_functions(spr_linker *linker, spr_op module);
/** Gives ContractionOff to the kernels that now reach one of those. */
void spr_keep_functions_exact(spr_linker *linker);
/** OpenCL drivers that go through LLVM take two functions with one debug name for one function. */
void spr_name_functions_apart(spr_linker *linker);

/** Makes `linker->module` of all that the inputs hold, with the header of the first. */
void spr_combine_modules(spr_linker *linker, spr_refs modules);

/** Merges what several inputs say alike: resources, built-ins, specialization constants, notes. */
void spr_merge_duplicates(spr_linker *linker);

/** Replaces imports by exports. Returns false after an error. */
bool spr_resolve_linkage(spr_linker *linker, const sprig_link_options *options);

#endif
