/* OpenCL's pipes. */
#include "verify/rules.h"

bool spr_verify_pipe_transfer(spr_op_check *check)
{
    const spr_instruction *instruction = &spr_instructions[check->opcode];
    bool reads = strstr(spr_name_string(instruction->khronos_name), "Read") != NULL;
    uint32_t place = spr_operand_rules[instruction->operands].kind == SPR_KIND_IdScope;
    uint32_t access = spr_type_literal(check->context, spr_type_at(check, place), 0);
    return access == (reads ? SPR_AccessQualifier_ReadOnly : SPR_AccessQualifier_WriteOnly) ||
           spr_mismatch(check, place, reads ? "be a ReadOnly pipe" : "be a WriteOnly pipe");
}
