#include "binary/section.h"

spr_section spr_section_of(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_Capability:
    case SPR_OP_ConditionalCapabilityINTEL:
        return SPR_SECTION_CAPABILITIES;
    case SPR_OP_Extension:
    case SPR_OP_ConditionalExtensionINTEL:
        return SPR_SECTION_EXTENSIONS;
    case SPR_OP_ExtInstImport:
        return SPR_SECTION_IMPORTS;
    case SPR_OP_MemoryModel:
    case SPR_OP_SamplerImageAddressingModeNV:
        return SPR_SECTION_MEMORY_MODEL;
    case SPR_OP_EntryPoint:
    case SPR_OP_ConditionalEntryPointINTEL:
        return SPR_SECTION_ENTRY_POINTS;
    case SPR_OP_ExecutionMode:
    case SPR_OP_ExecutionModeId:
        return SPR_SECTION_EXECUTION_MODES;
    case SPR_OP_String:
    case SPR_OP_Source:
    case SPR_OP_SourceContinued:
    case SPR_OP_SourceExtension:
        return SPR_SECTION_SOURCES;
    case SPR_OP_Name:
    case SPR_OP_MemberName:
        return SPR_SECTION_NAMES;
    case SPR_OP_ModuleProcessed:
        return SPR_SECTION_PROCESSES;
    case SPR_OP_Decorate:
    case SPR_OP_DecorateId:
    case SPR_OP_DecorateString:
    case SPR_OP_MemberDecorate:
    case SPR_OP_MemberDecorateIdEXT:
    case SPR_OP_MemberDecorateString:
    case SPR_OP_DecorationGroup:
    case SPR_OP_GroupDecorate:
    case SPR_OP_GroupMemberDecorate:
        return SPR_SECTION_ANNOTATIONS;
    case SPR_OP_Function:
    case SPR_OP_GraphARM:
    case SPR_OP_GraphEntryPointARM:
        return SPR_SECTION_FUNCTIONS;
    default:
        return SPR_SECTION_GLOBALS;
    }
}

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
