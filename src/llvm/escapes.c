/* Follows the address of a built-in variable. It is that of a copy in the function that takes it,
 * and SPIR-V has no storage for a kernel's copy to outlive the call in.
 */
#include "llvm/translator.h"

static bool holds_pointer(spr_cl_translator *translator, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    uint64_t count =
        kind == LLVMStructTypeKind ? spr_cl_part_count(type) : spr_cl_part_count(type) > 0;
    bool is_found = kind == LLVMPointerTypeKind;
    spr_cl_descend(translator);
    for (uint64_t index = 0; index < count && !is_found; index++) {
        is_found = holds_pointer(translator, spr_cl_part_type(type, index));
    }
    translator->depth--;
    return is_found;
}

/* The local variable that a pointer leads into, or NULL. */
static LLVMValueRef local_behind(LLVMValueRef pointer)
{
    pointer = spr_cl_strip_casts(pointer, false);
    while (spr_cl_opcode_of(pointer) == LLVMGetElementPtr) {
        pointer = spr_cl_strip_casts(LLVMGetOperand(pointer, 0), false);
    }
    return LLVMIsAAllocaInst(pointer);
}

/* What `user` hands the address in `holder` on to: a value, a local variable or NULL. */
static LLVMValueRef next_holder(spr_cl_translator *translator, LLVMValueRef variable,
                                LLVMValueRef holder, LLVMValueRef user)
{
    LLVMOpcode opcode = spr_cl_opcode_of(user);
    bool is_stored = opcode == LLVMStore && LLVMGetOperand(user, 0) == holder;
    LLVMValueRef local = is_stored ? local_behind(LLVMGetOperand(user, 1)) : NULL;
    bool leaves = opcode == LLVMRet || opcode == LLVMPtrToInt || (is_stored && !local);
    if (!leaves || !LLVMIsAInstruction(user)) {
        return local || !holds_pointer(translator, LLVMTypeOf(user)) ? local : user;
    }
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(user));
    if (!spr_cl_is_kernel(function)) {
        spr_cl_move_to(translator, function);
        translator->instruction = user;
        spr_cl_fail(translator, "the address of '%s' may outlive the call that takes it",
                    spr_cl_name_of(variable).bytes);
    }
    return NULL;
}

void spr_cl_check_escapes(spr_cl_translator *translator, LLVMValueRef variable)
{
    SPR_ARRAY(LLVMValueRef) holders = {0};
    spr_map seen = {0};
    SPR_PUSH(translator->pool, &holders, variable);
    for (uint32_t index = 0; index < holders.count; index++) {
        LLVMValueRef holder = holders.items[index];
        for (LLVMUseRef use = LLVMGetFirstUse(holder); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef next = next_holder(translator, variable, holder, LLVMGetUser(use));
            if (next && (*spr_map_slot(translator->pool, &seen, spr_cl_key(next)))++ == 0) {
                SPR_PUSH(translator->pool, &holders, next);
            }
        }
    }
}
