#include "spelling/names.h"

/* Ops whose name is not the grammar's. The dialect's own go without its prefix. */
static const struct special_name {
    uint16_t opcode;
    char name[22];
} special_names[] = {
    {SPR_OP_Function, "func"},
    {SPR_OP_MODULE, "module"},
    {SPR_OP_GLOBAL_VARIABLE, "GlobalVariable"},
    {SPR_OP_UNUSED, "Unused"},
    {SPR_OP_ADDRESS_OF, "mlir.addressof"},
    {SPR_OP_REFERENCE_OF, "mlir.referenceof"},
    {SPR_OP_SELECTION, "mlir.selection"},
    {SPR_OP_LOOP, "mlir.loop"},
    {SPR_OP_MERGE, "mlir.merge"},
    {SPR_OP_SPEC_OPERATION, "SpecConstantOperation"},
    {SPR_OP_YIELD, "mlir.yield"},
    {SPR_OP_GRAPH_OUTPUTS, "ARM.GraphOutputs"},
    {SPR_OP_BUILTIN_MODULE, "builtin.module"},
    {SPR_OP_GPU_MODULE, "gpu.module"},
    {SPR_OP_FUNC_FUNC, "func.func"},
    {SPR_OP_FUNC_RETURN, "func.return"},
    {SPR_OP_FUNC_CALL, "func.call"},
    {SPR_OP_ARITH_CONSTANT, "arith.constant"},
};

bool spr_strip_dialect_prefix(spr_text *name, bool *is_older)
{
    *is_older = spr_text_starts_with(*name, spr_dialect_prefix(true));
    if (!spr_text_starts_with(*name, spr_dialect_prefix(*is_older))) {
        return false;
    }
    *name = spr_text_after(*name, strlen(spr_dialect_prefix(*is_older)));
    return true;
}

static void put_instruction_name(spr_buffer *out, const spr_instruction *instruction,
                                 spr_spelling spelling)
{
    spr_put_dialect_prefix(out, spelling != SPR_SPELLING_TODAY);
    bool is_renamed_set = instruction->set == SPR_SET_GL || instruction->set == SPR_SET_CL;
    if (spelling == SPR_SPELLING_OLDEST && is_renamed_set) {
        spr_put(out, instruction->set == SPR_SET_GL ? "GLSL." : "OCL.");
        spr_put_text(out, spr_name_text(instruction->khronos_name));
    } else if (spelling != SPR_SPELLING_TODAY && instruction->set == SPR_SET_Core) {
        spr_put_text(out, spr_name_text(instruction->khronos_name));
    } else {
        spr_put_text(out, spr_name_text(instruction->name));
    }
}

void spr_put_opcode_name(spr_buffer *out, unsigned opcode, spr_spelling spelling)
{
    if (spelling == SPR_SPELLING_OLDEST && (spr_op_traits[opcode] & SPR_IS_FUNCTION)) {
        spr_put(out, "func");
        return;
    }
    bool is_special = opcode == SPR_OP_Function || !spr_opcode_is_instruction(opcode);
    for (size_t index = 0; is_special && index < SPR_COUNT(special_names); index++) {
        if (special_names[index].opcode == opcode) {
            if (spr_opcode_is_in_dialect(opcode)) {
                spr_put_dialect_prefix(out, spelling != SPR_SPELLING_TODAY);
            }
            spr_put(out, special_names[index].name);
            return;
        }
    }
    if (spr_opcode_is_instruction(opcode) && !spr_instructions[opcode].is_type &&
        !(spr_op_traits[opcode] & SPR_IS_ENCODING)) {
        put_instruction_name(out, &spr_instructions[opcode], spelling);
    }
}

static bool is_spelled(spr_buffer *scratch, unsigned opcode, spr_spelling spelling, spr_text name)
{
    scratch->length = 0;
    spr_put_opcode_name(scratch, opcode, spelling);
    return name.length > 0 && spr_text_equal(spr_buffer_text(scratch), name);
}

/* The grammar's index finds most names. The rest take a search, which the parser does not repeat.
 */
static unsigned find_opcode(spr_buffer *scratch, spr_text name, spr_text stem,
                            spr_spelling spelling)
{
    unsigned opcode = spr_instruction_by_name(stem);
    if (opcode != SPR_NO_INSTRUCTION && is_spelled(scratch, opcode, spelling, name)) {
        return opcode;
    }
    for (size_t index = 0; index < SPR_COUNT(special_names); index++) {
        if (is_spelled(scratch, special_names[index].opcode, spelling, name)) {
            return special_names[index].opcode;
        }
    }
    for (opcode = 0; spelling != SPR_SPELLING_TODAY && opcode < SPR_INSTRUCTION_COUNT; opcode++) {
        if (is_spelled(scratch, opcode, spelling, name)) {
            return opcode;
        }
    }
    return SPR_NO_INSTRUCTION;
}

unsigned spr_opcode_by_name(spr_pool *pool, spr_text name, spr_spelling *spelling)
{
    spr_text stem = name;
    bool is_older = false;
    spr_strip_dialect_prefix(&stem, &is_older);
    *spelling = is_older ? SPR_SPELLING_OLDER : SPR_SPELLING_TODAY;
    if (is_older && (spr_text_starts_with(stem, "OCL.") || spr_text_starts_with(stem, "GLSL."))) {
        *spelling = SPR_SPELLING_OLDEST;
    }
    spr_buffer scratch = {.pool = pool};
    unsigned opcode = find_opcode(&scratch, name, stem, *spelling);
    spr_pool_free(pool, scratch.bytes);
    return opcode;
}

void spr_opcode_suggest(spr_pool *pool, spr_spelling spelling, spr_suggestion *suggestion)
{
    spr_buffer name = {.pool = pool};
    for (unsigned opcode = 0; opcode < SPR_OPCODE_COUNT; opcode++) {
        name.length = 0;
        spr_put_opcode_name(&name, opcode, spelling);
        if (name.length > 0) {
            spr_suggestion_offer(suggestion, spr_buffer_text(&name));
        }
    }
    spr_pool_free(pool, name.bytes);
}
