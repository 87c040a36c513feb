/* The sections of a module. */
#ifndef SPRIG_BINARY_SECTION_H
#define SPRIG_BINARY_SECTION_H

#include "ir/op_table.h"

/** The member of an annotation that is of a whole id. */
#define SPR_NO_MEMBER UINT32_MAX

/** In the order of the module's layout. */
typedef enum spr_section {
    SPR_SECTION_CAPABILITIES,
    SPR_SECTION_EXTENSIONS,
    SPR_SECTION_IMPORTS,
    SPR_SECTION_MEMORY_MODEL,
    SPR_SECTION_ENTRY_POINTS,
    SPR_SECTION_EXECUTION_MODES,
    SPR_SECTION_STRINGS,
    SPR_SECTION_SOURCES,
    SPR_SECTION_NAMES,
    SPR_SECTION_PROCESSES,
    SPR_SECTION_ANNOTATIONS,
    SPR_SECTION_GLOBALS,
    SPR_SECTION_DECLARATIONS,
    SPR_SECTION_FUNCTIONS,
    SPR_SECTION_COUNT,
} spr_section;

/** By opcode. Each is XORed with SPR_SECTION_GLOBALS, which is the section of those left out. */
extern const uint8_t spr_opcode_sections[SPR_OPCODE_COUNT];

/** The section of an instruction that is not in a function. */
static inline spr_section spr_section_of(unsigned opcode)
{
    return (spr_section)(spr_opcode_sections[opcode] ^ SPR_SECTION_GLOBALS);
}

/** Whether an instruction of the older sets of debug information may name what comes later. */
static inline bool spr_opcode_may_refer_ahead(unsigned opcode)
{
    return opcode == SPR_OP_DebugInfo_DebugTypeComposite ||
           opcode == SPR_OP_DebugInfo_DebugFunction ||
           opcode == SPR_OP_CLDebugInfo_DebugTypeComposite ||
           opcode == SPR_OP_CLDebugInfo_DebugFunction;
}

/** The instruction that carries on where this one has no more room, or SPR_NO_INSTRUCTION. */
unsigned spr_continuation_of(unsigned opcode);

#endif
