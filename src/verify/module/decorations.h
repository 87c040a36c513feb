/* What the walk over decorations tells the rules of single ones. */
#ifndef SPRIG_VERIFY_MODULE_DECORATIONS_H
#define SPRIG_VERIFY_MODULE_DECORATIONS_H

#include "verify/module/validator.h"

enum {
    ON_MEMBER = 1 << 0,
    ON_STRUCT = 1 << 1,
    ON_STRIDED_TYPE = 1 << 2,
    ON_OTHER_TYPE = 1 << 3,
    ON_VARIABLE = 1 << 4,
    ON_POINTER_PARAMETER = 1 << 5,
    ON_SPEC_SCALAR = 1 << 6,
    ON_OTHER_CONSTANT = 1 << 7,
    ON_WRAPPING_OP = 1 << 8,
    ON_FUNCTION = 1 << 9,
    ON_OTHER_VALUE = 1 << 10,
    ON_LABEL = 1 << 11,
    ON_ANYTHING = (1 << 12) - 1,
    ON_UNUSED_GROUP = 1 << 12,
    ON_TYPE = ON_STRUCT | ON_STRIDED_TYPE | ON_OTHER_TYPE,
    ON_MEMORY = ON_VARIABLE | ON_POINTER_PARAMETER,
};

/* A decoration where it stands. */
typedef struct spr_decorated {
    spr_node dictionary;
    uint32_t place;
    spr_op op;      /* 0 for a type or member. */
    spr_type owner; /* The type that has it, or whose member does. */
    spr_type type;  /* Of the value, or of the member. */
    uint32_t decoration;
    spr_ref parameter; /* Its first. */
    uint32_t word;     /* The same, if it is a literal. */
} spr_decorated;

/** For a decoration that stands where it may: what else is wrong with it, or NULL. */
const char *spr_decoration_rule_fault(spr_validator *validator, const spr_decorated *target);

#endif
