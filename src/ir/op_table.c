#include "ir/op_table.h"

const uint32_t spr_op_traits[SPR_OPCODE_COUNT] = {
#define SPR_OP(name, format, traits, rule, result) [SPR_OP_##name] = (traits),
#include "ir/ops.def"
};
