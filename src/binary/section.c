#include "binary/section.h"

#define SECTION(name) (SPR_SECTION_##name ^ SPR_SECTION_GLOBALS)

const uint8_t spr_opcode_sections[SPR_OPCODE_COUNT] = {
    [SPR_OP_Capability] = SECTION(CAPABILITIES),
    [SPR_OP_ConditionalCapabilityINTEL] = SECTION(CAPABILITIES),
    [SPR_OP_Extension] = SECTION(EXTENSIONS),
    [SPR_OP_ConditionalExtensionINTEL] = SECTION(EXTENSIONS),
    [SPR_OP_ExtInstImport] = SECTION(IMPORTS),
    [SPR_OP_MemoryModel] = SECTION(MEMORY_MODEL),
    [SPR_OP_SamplerImageAddressingModeNV] = SECTION(MEMORY_MODEL),
    [SPR_OP_EntryPoint] = SECTION(ENTRY_POINTS),
    [SPR_OP_ConditionalEntryPointINTEL] = SECTION(ENTRY_POINTS),
    [SPR_OP_ExecutionMode] = SECTION(EXECUTION_MODES),
    [SPR_OP_ExecutionModeId] = SECTION(EXECUTION_MODES),
    [SPR_OP_String] = SECTION(SOURCES),
    [SPR_OP_Source] = SECTION(SOURCES),
    [SPR_OP_SourceContinued] = SECTION(SOURCES),
    [SPR_OP_SourceExtension] = SECTION(SOURCES),
    [SPR_OP_Name] = SECTION(NAMES),
    [SPR_OP_MemberName] = SECTION(NAMES),
    [SPR_OP_ModuleProcessed] = SECTION(PROCESSES),
    [SPR_OP_Decorate] = SECTION(ANNOTATIONS),
    [SPR_OP_DecorateId] = SECTION(ANNOTATIONS),
    [SPR_OP_DecorateString] = SECTION(ANNOTATIONS),
    [SPR_OP_MemberDecorate] = SECTION(ANNOTATIONS),
    [SPR_OP_MemberDecorateIdEXT] = SECTION(ANNOTATIONS),
    [SPR_OP_MemberDecorateString] = SECTION(ANNOTATIONS),
    [SPR_OP_DecorationGroup] = SECTION(ANNOTATIONS),
    [SPR_OP_GroupDecorate] = SECTION(ANNOTATIONS),
    [SPR_OP_GroupMemberDecorate] = SECTION(ANNOTATIONS),
    [SPR_OP_Function] = SECTION(FUNCTIONS),
    [SPR_OP_GraphARM] = SECTION(FUNCTIONS),
    [SPR_OP_GraphEntryPointARM] = SECTION(FUNCTIONS),
};

unsigned spr_continuation_of(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_TypeStruct:
        return SPR_OP_TypeStructContinuedINTEL;
    case SPR_OP_ConstantComposite:
        return SPR_OP_ConstantCompositeContinuedINTEL;
    case SPR_OP_SpecConstantComposite:
        return SPR_OP_SpecConstantCompositeContinuedINTEL;
    default:
        return SPR_NO_INSTRUCTION;
    }
}
