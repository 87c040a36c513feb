/* The opcodes that the grammar lacks, and what `ops.def` says of every opcode. */
#ifndef SPRIG_IR_OP_TABLE_H
#define SPRIG_IR_OP_TABLE_H

#include "grammar/grammar.h"
#include "ir/operands.h"

/** With the operands of each. */
enum {
    /* The dialect's own ops. */
    SPR_OP_MODULE =
        SPR_INSTRUCTION_COUNT, /* Addressing model, memory model, perhaps a VCE record. */
    SPR_OP_GLOBAL_VARIABLE, /* Perhaps an initializer: a symbol or constant. Has the pointer type.
                             */
    SPR_OP_ADDRESS_OF,      /* A global variable's symbol. */
    SPR_OP_REFERENCE_OF,    /* Any other symbol that has a value. */
    /* The control mask. The first block ends in the branch and the last in MERGE. */
    SPR_OP_SELECTION,
    /* The continue block, or 0 for the last block but one; the control mask; its parameters. The
     * first block only branches to the second, the header, and the last ends in MERGE. */
    SPR_OP_LOOP,
    SPR_OP_MERGE,          /* The values of the RESULT ops of the selection or loop. */
    SPR_OP_SPEC_OPERATION, /* None. Its block holds one instruction and a YIELD of its value. */
    SPR_OP_YIELD,
    SPR_OP_GRAPH_OUTPUTS,

    /* The little of MLIR around the dialect. */
    SPR_OP_BUILTIN_MODULE,
    SPR_OP_GPU_MODULE, /* Perhaps an array of targets. */
    SPR_OP_FUNC_FUNC,  /* Like Function, with no operand. */
    SPR_OP_FUNC_RETURN,
    SPR_OP_FUNC_CALL, /* Like FunctionCall, with RESULT ops. */
    SPR_OP_ARITH_CONSTANT,
    SPR_OP_FOREIGN, /* Its name as a string, values, blocks. Its children are REGION ops. */
    SPR_OP_REGION,  /* Its children are blocks. */
    /* Text that sprig does not understand and prints back. Its children are blocks, each with a
     * string operand, which is a piece of the text, and perhaps a MODULE that comes after it. */
    SPR_OP_FOREIGN_TEXT,

    /* Values that belong to something else. */
    SPR_OP_ARGUMENT, /* Of the block that it starts. */
    SPR_OP_RESULT,   /* Of the selection, loop, call or foreign op that it follows. */

    /* In a module: a type, constant or string that nothing else mentions, and that a binary has. */
    SPR_OP_UNUSED,

    /* Ops that are in no block. */
    SPR_OP_UNDEFINED, /* A name that was used and never defined. A symbol keeps its name. */
    SPR_OP_REPLACED,
    SPR_OP_ERASED,
    SPR_OPCODE_COUNT
};

typedef enum spr_op_trait {
    /** No effect, and equal operands give an equal result wherever it stands. */
    SPR_IS_PURE = 1 << 0,
    /** No effect, but the result depends on memory, on other invocations or on where it stands. */
    SPR_ONLY_READS = 1 << 1,
    SPR_IS_COMMUTATIVE = 1 << 2,
    SPR_IS_TERMINATOR = 1 << 3,
    SPR_IS_CONSTANT = 1 << 4,      /* Specialized or not. */
    SPR_IN_SPEC_CONSTANT = 1 << 5, /* SpecConstantOp may perform it. */
    SPR_HAS_CHILDREN = 1 << 6,
    SPR_IS_FUNCTION = 1 << 7,
    SPR_HAS_SYMBOL_TABLE = 1 << 8,
    SPR_IS_CONSTRUCT = 1 << 9, /* A selection or a loop. */
    SPR_IS_SYMBOL = 1 << 10,   /* Always has a name, and never a value. */
    SPR_IN_MODULE = 1 << 11,   /* Belongs in a module, not in a function. */
    /** Only a binary has it: text and IR hold what it says in another way. */
    SPR_IS_ENCODING = 1 << 12,
    SPR_IS_MERGE_HEADER = 1 << 13, /* A SelectionMerge or LoopMerge. */
    SPR_IS_VARIABLE = 1 << 14,     /* An instruction that declares one. */

    /* What an op that is not pure depends on and does. With none of these four and no
     * SPR_ONLY_READS, it may do anything. */
    SPR_READS_MEMORY = 1 << 15,  /* Memory that the shader may write. */
    SPR_READS_TEXTURE = 1 << 16, /* A sampled image. */
    /** Through a pointer or an image operand; or it orders the writes of other invocations. */
    SPR_WRITES_MEMORY = 1 << 17,
    /** It depends on which invocations run it together, so it cannot cross control flow. */
    SPR_IS_CONVERGENT = 1 << 18,

    SPR_STAYS_BESIDE_USER = 1 << 19, /* Its users must be in its own block. */
    /** It costs little and is defined behaviour for all operands, so it may run speculatively. */
    SPR_IS_CHEAP = 1 << 20,
    /** A lane of its result depends on that lane of its vector operands alone, and cannot trap. */
    SPR_IS_LANEWISE = 1 << 21,
} spr_op_trait;

/** By opcode. */
extern const uint32_t spr_op_traits[SPR_OPCODE_COUNT];

static inline bool spr_opcode_is_instruction(unsigned opcode)
{
    return opcode < SPR_INSTRUCTION_COUNT;
}

static inline bool spr_opcode_is_in_dialect(unsigned opcode)
{
    return opcode < SPR_OP_BUILTIN_MODULE || opcode == SPR_OP_UNUSED;
}

/** Whether the op's values are RESULT ops. */
static inline bool spr_has_result_ops(unsigned opcode)
{
    return (spr_op_traits[opcode] & SPR_IS_CONSTRUCT) || opcode == SPR_OP_FUNC_CALL ||
           opcode == SPR_OP_FOREIGN;
}

/** The instruction that a binary has for the op, or SPR_NO_INSTRUCTION. */
static inline unsigned spr_instruction_for(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_MODULE:
        return SPR_OP_MemoryModel;
    case SPR_OP_SELECTION:
        return SPR_OP_SelectionMerge;
    case SPR_OP_LOOP:
        return SPR_OP_LoopMerge;
    case SPR_OP_GRAPH_OUTPUTS:
        return SPR_OP_GraphSetOutputARM;
    default:
        return spr_opcode_is_instruction(opcode) ? opcode : SPR_NO_INSTRUCTION;
    }
}

/** Whether the grammar gives the instruction an operand of the kind. */
static inline bool spr_opcode_takes(unsigned opcode, unsigned kind)
{
    if (!spr_opcode_is_instruction(opcode)) {
        return false;
    }
    const spr_operand_rule *rule = spr_operand_rules + spr_instructions[opcode].operands;
    while (rule->kind && rule->kind != kind) {
        rule++;
    }
    return rule->kind;
}

/** The extended set, or SPR_SET_Core. */
static inline spr_set spr_opcode_set(unsigned opcode)
{
    return spr_opcode_is_instruction(opcode) ? (spr_set)spr_instructions[opcode].set : SPR_SET_Core;
}

static inline bool spr_opcode_is_debug_info(unsigned opcode)
{
    return spr_set_is_debug_info(spr_opcode_set(opcode));
}

/** Such an instruction may stand among a function's variables, and among a block's phis. */
static inline bool spr_opcode_may_lead_block(unsigned opcode)
{
    return spr_opcode_set(opcode) == SPR_SET_DebugInfo ||
           spr_opcode_set(opcode) == SPR_SET_CLDebugInfo;
}

/** Debug information, or an instruction of a non-semantic set that has no grammar here. */
static inline bool spr_opcode_is_information(unsigned opcode)
{
    return opcode == SPR_OP_ExtInst || spr_opcode_is_debug_info(opcode);
}

#endif
