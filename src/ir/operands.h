/* Where ops have their operands. The subject of an op, such as the pointer of an access or the
 * image of a sample, is its first, and a binary operator's left and right are 0 and 1. */
#ifndef SPRIG_IR_OPERANDS_H
#define SPRIG_IR_OPERANDS_H

enum {
    SPR_MODULE_ADDRESSING,
    SPR_MODULE_MEMORY_MODEL,
    SPR_MODULE_REQUIRES,
};

enum {
    SPR_ENTRY_MODEL,
    SPR_ENTRY_FUNCTION,
    SPR_ENTRY_NAME,
};

/** Of an ExecutionMode or ExecutionModeId. */
enum {
    SPR_MODE_FUNCTION,
    SPR_MODE_NUMBER,
    SPR_MODE_FIRST_PARAMETER,
    SPR_MODE_SECOND_PARAMETER,
};

/** Of a Variable, and of an UntypedVariableKHR. */
enum {
    SPR_VARIABLE_STORAGE_CLASS,
    SPR_VARIABLE_INITIALIZER,
    SPR_UNTYPED_VARIABLE_DATA_TYPE = 1,
};

/** Of the instructions that take a pointer. */
enum {
    SPR_LOAD_ACCESS = 1,
    SPR_STORE_VALUE = 1,
    SPR_STORE_ACCESS,
    SPR_COPY_SOURCE = 1,
    SPR_COPY_SIZE,
    SPR_CHAIN_FIRST_INDEX = 1,
    SPR_UNTYPED_CHAIN_BASE = 1,
    SPR_UNTYPED_CHAIN_FIRST_INDEX,
    SPR_ARRAY_LENGTH_MEMBER = 1,
    SPR_ATOMIC_SCOPE = 1,
};

/** Of the instructions that extract and insert, by literal or dynamically. */
enum {
    SPR_EXTRACT_FIRST_INDEX = 1,
    SPR_INSERT_BASE = 1,
    SPR_INSERT_FIRST_INDEX,
    SPR_DYNAMIC_INSERT_PART = 1,
    SPR_DYNAMIC_INSERT_INDEX,
};

/** Of a Select or BranchConditional. */
enum {
    SPR_CONDITION,
    SPR_IF_TRUE,
    SPR_IF_FALSE,
};

/** Of the merge instructions, and of a LOOP, which has no operand for its merge block. */
enum {
    SPR_SELECTION_MERGE_CONTROL = 1,
    SPR_LOOP_MERGE_CONTINUE_BLOCK = 1,
    SPR_LOOP_MERGE_CONTROL,
    SPR_LOOP_CONTINUE_BLOCK = 0,
};

/** Of the instructions that take an image. A mask says which image operands follow. */
enum {
    SPR_TEXEL_COORDINATE = 1,
    SPR_IMAGE_READ_MASK,
    SPR_IMAGE_WRITE_MASK,
    SPR_GATHER_COMPONENT = 2,
    SPR_GATHER_MASK,
};

/** Of group instructions, after their scope. */
enum {
    SPR_GROUP_OPERATION = 1,
    SPR_BROADCAST_LANE = 2,
};

/** Of a Source, and of an ExtInst of a set that has no grammar here. */
enum {
    SPR_SOURCE_LANGUAGE,
    SPR_SOURCE_VERSION,
    SPR_SOURCE_FILE,
    SPR_EXTENDED_NUMBER = 1,
};

/** Of debug information, alike in each of its sets. */
enum {
    SPR_DEBUG_SCOPE_INLINED_AT = 1,
    SPR_DEBUG_INLINED_AT_SCOPE = 1,
    SPR_DEBUG_INLINED_AT_NEXT,
    SPR_DEBUG_LINE_START = 1,
    SPR_DEBUG_VARIABLE_TYPE = 1,
    SPR_DEBUG_DESCRIBED = 1, /* The variable of a DebugDeclare, or the value of a DebugValue. */
};

#endif
