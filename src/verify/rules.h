/* What the files of op rules share. A rule returns false after it has reported a fault. */
#ifndef SPRIG_VERIFY_RULES_H
#define SPRIG_VERIFY_RULES_H

#include "analysis/requirements.h"
#include "ir/constant.h"
#include "spelling/report.h"
#include "support/sparse.h"
#include "verify/constraints.h"
#include "verify/operands.h"
#include "verify/validate.h"

/** Stands for the result where the place of an operand is asked for. */
#define SPR_THE_RESULT UINT32_MAX

/** What, about the values that an op uses, its verdict depends on. */
typedef enum spr_dependence {
    SPR_ON_TYPES,
    SPR_ON_CONSTANTS, /* Their types, which of them are constants, and the values of those. */
    SPR_ON_ANYTHING,  /* Or on the op's attributes or surroundings. */
} spr_dependence;

/** The op at hand, and what is known of its surroundings. Rules never make or change ops. */
typedef struct spr_op_check {
    sprig_context *context;
    spr_op op;
    unsigned opcode; /* In a SpecConstantOp, these two are the inner operation's. */
    spr_refs operands;
    spr_type type;
    spr_dependence dependence;

    bool is_flat;   /* The module is. */
    bool is_strict; /* A binary is about to be written. */
    unsigned allowances;
    spr_op module; /* The nearest `spirv.module` and function, or 0. */
    spr_op function;
    spr_features features;
    uint32_t excluded_classes; /* Those that the module lacks the capability for. */
    const bool *marks;         /* By function or construct: whether the op at hand is in it. */
    /* By opcode: its patterns tell constants apart, since some verdict has depended on them. */
    bool looks_at_constants[SPR_OPCODE_COUNT];

    spr_pool *pool;
    spr_sparse_table classes; /* By type. */
    spr_map proven_pairs;     /* Constants that fit types, and types that match logically. */
    spr_recursion recursion;
    spr_map entry_points;
    spr_map case_values;
    spr_map source_lines; /* By DebugSource: where its lines start in `line_ends`. */
    spr_words line_ends;
} spr_op_check;

/** Calls `prove` once for each pair. A failure ends the check, so a pair met before did pass. */
static inline bool spr_prove_once(spr_op_check *check, spr_recursive_function *prove,
                                  uint32_t first, uint32_t second)
{
    return (*spr_map_slot(check->pool, &check->proven_pairs, spr_pair(first, second)))++ ||
           spr_recurse(&check->recursion, check->pool, prove, check, first, second);
}

#define SPR_FAULT(check, ...) spr_op_error((check)->context, (check)->op, __VA_ARGS__)

static inline void spr_note_constant_use(spr_op_check *check)
{
    if (check->dependence == SPR_ON_TYPES) {
        check->dependence = SPR_ON_CONSTANTS;
    }
}

/** Makes `op` the op at hand, and checks all but its attributes and where its values come from. */
bool spr_verify_op(spr_op_check *check, spr_op op);
bool spr_verify_op_attributes(spr_op_check *check, spr_op op);
/** No op stands for a constant of a flat module, so a user answers for it. */
bool spr_verify_constant_operand(spr_op_check *check, spr_op user, spr_node constant);
/** Whether the verdict of `spr_verify_op` holds for all ops with the pattern that the op had. */
bool spr_pattern_decides(spr_op_check *check, unsigned opcode);
/** Reports that `value` is not defined where `user` stands. */
bool spr_dominance_fault(sprig_context *context, spr_op user, spr_op value);

/** Checks the op at hand against the grammar, its signature and its rule. */
bool spr_verify_instruction(spr_op_check *check);
/** Checks the operands from `first` on against the grammar's rules that start at `rules`. */
bool spr_verify_operand_kinds(spr_op_check *check, uint16_t rules, uint32_t first);

uint32_t spr_classify(spr_op_check *check, spr_type type);

static inline uint32_t spr_class_of(spr_op_check *check, spr_type type)
{
    uint32_t known = spr_sparse_get(&check->classes, spr_index(type));
    return SPR_LIKELY(known) ? known : spr_classify(check, type);
}

/** Whether an OpTypeVectorIdEXT may count as a vector that the constraint allows. */
bool spr_fits_as_vector(const spr_op_check *check, spr_type type, spr_constraint constraint);

/** Looks only at the class bits of `constraint`. */
static inline bool spr_type_fits(spr_op_check *check, spr_type type, spr_constraint constraint)
{
    uint32_t misfits = spr_class_of(check, type) & ((uint32_t)constraint | check->excluded_classes);
    return !misfits ||
           (misfits == CLASS_COOPERATIVE_VECTOR && spr_fits_as_vector(check, type, constraint));
}

static inline bool spr_has_logical_addressing(const spr_op_check *check)
{
    spr_ref addressing = spr_operand(check->context, check->module, SPR_MODULE_ADDRESSING);
    return addressing == SPR_LITERAL(SPR_AddressingModel_Logical) ||
           addressing == SPR_LITERAL(SPR_AddressingModel_PhysicalStorageBuffer64);
}

/** 0 past the end. */
static inline spr_ref spr_operand_at(const spr_op_check *check, uint32_t place)
{
    return spr_refs_at(check->operands, place);
}

static inline spr_type spr_type_at(const spr_op_check *check, uint32_t place)
{
    return place == SPR_THE_RESULT ? check->type
                                   : spr_type_of(check->context, spr_operand_at(check, place));
}

static inline uint32_t spr_word_at(const spr_op_check *check, uint32_t place)
{
    return spr_literal_value(check->context, spr_operand_at(check, place));
}

/** The op that defines an operand, looking through `addressof` and `referenceof`; or 0. */
spr_op spr_definition_at(const spr_op_check *check, uint32_t place);

/** Whether a binary has one type for both, as it has for `i32` and `ui32`. */
bool spr_types_coincide(const sprig_context *context, spr_type left, spr_type right);

static inline bool spr_same_type(const spr_op_check *check, spr_type left, spr_type right)
{
    return SPR_LIKELY(left == right) || spr_types_coincide(check->context, left, right);
}

/** False only if both operands are constants with known values, and these differ. */
bool spr_may_be_equal(const sprig_context *context, spr_ref left, spr_ref right);

/**
 * Whether two types are alike but for the decorations of their arrays and structs. For a store or a
 * call, no member may have two offsets. The op must fail if they are not.
 */
bool spr_types_match_logically(spr_op_check *check, spr_type left, spr_type right);

/** For messages: a type in quotes or "no value"; "result" or "operand #1". */
const char *spr_type_phrase(const spr_op_check *check, spr_type type);
const char *spr_place_phrase(const spr_op_check *check, uint32_t place);

/** These report the fault unless the operand or result is as given. */
bool spr_expect_constraint(spr_op_check *check, uint32_t place, spr_constraint constraint);
bool spr_expect_type(spr_op_check *check, uint32_t place, spr_type type);
bool spr_expect_lanes(spr_op_check *check, uint32_t place, uint32_t count);
/** Reports "operand #1 must `demand`, but is 'f32'". */
bool spr_mismatch(spr_op_check *check, uint32_t place, const char *demand);

/** Checks the memory-access mask at `*place`, if there is one, and steps past its parameters. */
bool spr_verify_memory_access(spr_op_check *check, uint32_t *place, bool reads, bool writes);
/** The function type of the symbol at `place`, or 0 after an error. */
spr_type spr_expect_function(spr_op_check *check, uint32_t place);
/** The operands from `first` on must have the given types. `what` is a plural noun. */
bool spr_verify_value_list(spr_op_check *check, uint32_t first, spr_refs types, const char *what);

/** For any ExtInst: it may be debug information that does not fit the grammar. */
bool spr_verify_later_debug_info(spr_op_check *check);
bool spr_verify_placement(spr_op_check *check);
bool spr_verify_attributes(spr_op_check *check);
bool spr_verify_block_end(spr_op_check *check, spr_op block);
bool spr_verify_constant_value(spr_op_check *check, spr_ref value, spr_type type);

/* The function of each rule, which runs once the op has passed the grammar and the constraints. */
#define SPR_SIGNATURE(name, ...)
#define SPR_RULE(name, ...) bool spr_verify_##name(spr_op_check *check);
#define SPR_TYPE_RULE SPR_RULE
#define SPR_CONSTANT_RULE SPR_RULE
#define SPR_OWN_RULE(name) SPR_RULE(name, 0)
#define SPR_SHARED_RULE(name, function, ...)
#include "support/recursion.h"
#include "verify/signatures.def"

#endif
