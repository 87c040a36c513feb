/* A function's blocks, terminators and phis. */
#include "llvm/translator.h"

typedef struct block_visit {
    LLVMBasicBlockRef block;
    unsigned successors_left;
} block_visit;

typedef SPR_ARRAY(block_visit) block_visits;

static spr_op block_of(const spr_cl_translator *translator, LLVMBasicBlockRef block)
{
    return spr_map_get(&translator->values, spr_cl_key(block));
}

static void define(spr_cl_translator *translator, const void *source, spr_ref value)
{
    *spr_map_slot(translator->pool, &translator->values, spr_cl_key(source)) = value;
}

static void start_visit(spr_cl_translator *translator, block_visits *stack, LLVMBasicBlockRef block,
                        spr_op target)
{
    define(translator, block, target);
    unsigned count = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));
    SPR_PUSH(translator->pool, stack, (block_visit){block, count});
}

/* The reachable blocks. Read backwards, each comes after its dominators, as SPIR-V demands. */
static block_visits blocks_in_postorder(spr_cl_translator *translator, LLVMValueRef function)
{
    block_visits order = {0};
    block_visits stack = {0};
    start_visit(translator, &stack, LLVMGetEntryBasicBlock(function), translator->builder.parent);
    while (stack.count > 0) {
        block_visit *top = &SPR_LAST(&stack);
        if (top->successors_left == 0) {
            SPR_PUSH(translator->pool, &order, *top);
            stack.count--;
            continue;
        }
        LLVMBasicBlockRef successor =
            LLVMGetSuccessor(LLVMGetBasicBlockTerminator(top->block), --top->successors_left);
        if (!block_of(translator, successor)) {
            start_visit(translator, &stack, successor, spr_cl_create_block(translator));
        }
    }
    spr_pool_free(translator->pool, stack.items);
    return order;
}

/* A pointer keeps the type that an earlier block brings. The operands come last. */
static spr_ref declare_phi(spr_cl_translator *translator, LLVMValueRef phi)
{
    spr_ref known = 0;
    for (unsigned index = 0; !known && index < LLVMCountIncoming(phi); index++) {
        known = spr_map_get(&translator->values, spr_cl_key(LLVMGetIncomingValue(phi, index)));
    }
    sprig_context *context = translator->context;
    spr_type type = spr_cl_type(translator, LLVMTypeOf(phi));
    spr_type pointee = spr_type_pointee(context, spr_cl_type_of(translator, known));
    if (pointee) {
        type = spr_pointer_type(context, pointee, spr_type_storage_class(context, type));
    } else if (known) {
        type = spr_cl_type_of(translator, known);
    }
    return spr_build(&translator->builder, SPR_OP_Phi, type, SPR_NO_REFS);
}

/* LLVM lists each edge, even from unreachable code, and SPIR-V each predecessor once. `listers`
 * has, by predecessor, the last phi that listed it. */
static void complete_phi(spr_cl_translator *translator, LLVMValueRef source, spr_map *listers)
{
    sprig_context *context = translator->context;
    spr_op phi = spr_cl_address(translator, source);
    spr_words operands = {0};
    translator->instruction = source;
    for (unsigned index = 0; index < LLVMCountIncoming(source); index++) {
        LLVMValueRef exit = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(source, index));
        spr_op branch = spr_map_get(&translator->values, spr_cl_key(exit));
        if (!branch || spr_map_get(listers, branch) == phi) {
            continue;
        }
        *spr_map_slot(translator->pool, listers, branch) = phi;
        translator->builder = spr_builder_for(context, branch);
        spr_ref value = spr_cl_value(translator, LLVMGetIncomingValue(source, index));
        spr_words_push(translator->pool, &operands,
                       spr_build_bitcast(&translator->builder, value, spr_op_type(context, phi)));
        spr_words_push(translator->pool, &operands, spr_block_ref(translator->builder.parent));
    }
    spr_set_operands(context, phi, SPR_REFS_OF(&operands));
    spr_pool_free(translator->pool, operands.items);
}

static spr_ref successor_of(const spr_cl_translator *translator, LLVMValueRef terminator,
                            unsigned index)
{
    return spr_block_ref(block_of(translator, LLVMGetSuccessor(terminator, index)));
}

static spr_op translate_branch(spr_cl_translator *translator, LLVMValueRef branch)
{
    spr_ref first = successor_of(translator, branch, 0);
    if (!LLVMIsConditional(branch) || first == successor_of(translator, branch, 1)) {
        return CL_EMIT(translator, Branch, 0, first);
    }
    return CL_EMIT(translator, BranchConditional, 0,
                   spr_cl_value(translator, LLVMGetCondition(branch)), first,
                   successor_of(translator, branch, 1));
}

/* Which case a wide selector equals, or 0. */
static spr_ref case_number(spr_cl_translator *translator, LLVMValueRef terminator, spr_ref selector)
{
    spr_ref number = spr_i32(translator->context, 0);
    for (unsigned index = 1; index < LLVMGetNumSuccessors(terminator); index++) {
        spr_cl_lanes pair = {
            .width = spr_cl_width(translator, spr_cl_operand_type(terminator, 0)),
            .operands = {selector,
                         spr_cl_value(translator, LLVMGetSwitchCaseValue(terminator, index))}};
        number = spr_cl_select(translator,
                               spr_cl_wide_comparison(translator, &pair, SPR_OP_IEqual, false),
                               spr_i32(translator->context, index), number);
    }
    return number;
}

static spr_op translate_switch(spr_cl_translator *translator, LLVMValueRef terminator)
{
    LLVMTypeRef type = spr_cl_operand_type(terminator, 0);
    spr_ref selector = spr_cl_operand(translator, terminator, 0);
    selector = spr_cl_is_wide(type)
                   ? case_number(translator, terminator, selector)
                   : spr_cl_widen(translator, selector, spr_cl_width(translator, type), false);
    spr_words operands = {0};
    spr_words_push(translator->pool, &operands, selector);
    spr_words_push(translator->pool, &operands, successor_of(translator, terminator, 0));
    for (unsigned index = 1; index < LLVMGetNumSuccessors(terminator); index++) {
        uint64_t bits = spr_cl_is_wide(type)
                            ? index
                            : LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(terminator, index));
        spr_words_push(translator->pool, &operands,
                       spr_number(translator->context, spr_cl_type_of(translator, selector), bits));
        spr_words_push(translator->pool, &operands, successor_of(translator, terminator, index));
    }
    return spr_cl_emit_list(translator, SPR_OP_Switch, 0, &operands);
}

static spr_ref translate_instruction(spr_cl_translator *translator, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPHI:
        return declare_phi(translator, instruction);
    case LLVMBr:
        return translate_branch(translator, instruction);
    case LLVMSwitch:
        return translate_switch(translator, instruction);
    case LLVMRet:
        return LLVMGetNumOperands(instruction) == 0
                   ? spr_build(&translator->builder, SPR_OP_Return, 0, SPR_NO_REFS)
                   : CL_EMIT(translator, ReturnValue, 0,
                             spr_cl_plain_value(translator, LLVMGetOperand(instruction, 0)));
    case LLVMUnreachable:
        return spr_build(&translator->builder, SPR_OP_Unreachable, 0, SPR_NO_REFS);
    default:
        return spr_cl_operation(translator, instruction);
    }
}

static spr_node source_line(sprig_context *context, LLVMValueRef instruction)
{
    unsigned line = LLVMGetDebugLocLine(instruction);
    unsigned length = 0;
    const char *file = line ? LLVMGetDebugLocFilename(instruction, &length) : NULL;
    if (length == 0) {
        return 0;
    }
    return spr_node_make(context, SPR_NODE_FILE_LOCATION, 0,
                         SPR_REFS(spr_string(context, (spr_text){file, length}),
                                  spr_literal(context, line),
                                  SPR_LITERAL(LLVMGetDebugLocColumn(instruction))));
}

/* An instruction that became no op of its own gets one, so that no other value is decorated. */
static spr_ref decorated(spr_cl_translator *translator, LLVMValueRef list, spr_ref value,
                         spr_op first_new_op)
{
    if (!spr_cl_type_of(translator, value)) {
        spr_cl_fail(translator, "unsupported 'spirv.Decorations' on an instruction with no result");
    }
    if (!spr_is_value(value) || value < first_new_op) {
        value = SPR_EMIT(&translator->builder, CopyObject, value);
    }
    spr_cl_apply_decorations(translator, list, value);
    return value;
}

static void open_back_edges(spr_cl_translator *translator, LLVMBasicBlockRef block)
{
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
         use = LLVMGetNextUse(use)) {
        LLVMValueRef branch = LLVMIsAInstruction(LLVMGetUser(use));
        translator->open_back_edges += branch &&
                                       block_of(translator, LLVMGetInstructionParent(branch)) &&
                                       !spr_map_get(&translator->values, spr_cl_key(branch));
    }
}

static void close_back_edges(spr_cl_translator *translator, LLVMValueRef terminator)
{
    for (unsigned index = 0; index < LLVMGetNumSuccessors(terminator); index++) {
        translator->open_back_edges -=
            spr_parent(translator->context, successor_of(translator, terminator, index)) != 0;
    }
}

static void translate_block(spr_cl_translator *translator, LLVMBasicBlockRef block)
{
    open_back_edges(translator, block);
    for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;
         each = LLVMGetNextInstruction(each)) {
        translator->instruction = each;
        translator->builder.line =
            LLVMIsAPHINode(each) ? 0 : source_line(translator->context, each);
        spr_op first_new_op = translator->context->ops.count;
        spr_ref value = translate_instruction(translator, each);
        LLVMValueRef list = LLVMGetMetadata(each, translator->decorations_kind);
        define(translator, each, list ? decorated(translator, list, value, first_new_op) : value);
    }
    close_back_edges(translator, LLVMGetBasicBlockTerminator(block));
}

static bool has_zero(const sprig_context *context, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    return kind != SPR_OP_TypeImage && kind != SPR_OP_TypeSampler &&
           kind != SPR_OP_TypeSampledImage && kind != SPR_OP_TypePipe;
}

/* SPIR-V has no poison, and only OpUndef may differ from one use to the next. So a function with
 * none of those has nothing to freeze. */
static void define_undefined_values(sprig_context *context, spr_op function)
{
    SPR_FOR_NESTED (context, op, function) {
        bool is_shuffle = spr_opcode(context, op) == SPR_OP_VectorShuffle;
        for (uint32_t index = 0; index < spr_operands(context, op).count; index++) {
            spr_ref operand = spr_operand(context, op, index);
            if (is_shuffle && index >= 2 && spr_literal_value(context, operand) == UINT32_MAX) {
                spr_set_operand(context, op, index, SPR_LITERAL(0));
            } else if (spr_kind_of(context, operand) == SPR_NODE_UNDEFINED &&
                       has_zero(context, spr_type_of(context, operand))) {
                spr_set_operand(context, op, index,
                                spr_zero(context, spr_type_of(context, operand)));
            }
        }
    }
}

static void finish_function(spr_cl_translator *translator, const block_visits *blocks)
{
    spr_map listers = {0};
    for (uint32_t index = 0; index < blocks->count; index++) {
        for (LLVMValueRef phi = LLVMGetFirstInstruction(blocks->items[index].block);
             LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
            complete_phi(translator, phi, &listers);
        }
    }
    spr_pool_free(translator->pool, listers.entries);
    if (translator->has_freeze) {
        define_undefined_values(translator->context, translator->function);
    }
    translator->has_freeze = false;
    translator->function = 0;
    translator->instruction = NULL;
    translator->builder.before = 0;
    translator->builder.line = 0;
    spr_map_clear(translator->pool, &translator->values);
    spr_map_clear(translator->pool, &translator->slots);
    spr_map_clear(translator->pool, &translator->copies);
}

void spr_cl_enter_function(spr_cl_translator *translator, spr_op function)
{
    translator->function = function;
    translator->builder.parent = spr_first_child(translator->context, function);
    translator->last_variable = spr_last_child(translator->context, translator->builder.parent);
}

/* A host may leave anything in the spare bits of an odd integer. */
static spr_ref from_host(spr_cl_translator *translator, LLVMValueRef source, spr_op parameter)
{
    return spr_kind_of(translator->context, spr_cl_type_of(translator, parameter)) == SPR_OP_TypeInt
               ? spr_cl_narrow(translator, parameter, spr_cl_width(translator, LLVMTypeOf(source)))
               : parameter;
}

void spr_cl_translate_body(spr_cl_translator *translator, LLVMValueRef function, spr_op target)
{
    sprig_context *context = translator->context;
    if (LLVMHasPrologueData(function) || LLVMHasPrefixData(function) || LLVMGetGC(function)) {
        spr_cl_fail(translator, "unsupported '%s'",
                    LLVMGetGC(function)           ? "gc"
                    : LLVMHasPrefixData(function) ? "prefix"
                                                  : "prologue");
    }
    spr_cl_enter_function(translator, target);
    bool is_kernel = spr_cl_is_kernel(function);
    spr_op parameter = spr_first_child(context, translator->builder.parent);
    for (LLVMValueRef each = LLVMGetFirstParam(function); each; each = LLVMGetNextParam(each)) {
        define(translator, each, is_kernel ? from_host(translator, each, parameter) : parameter);
        parameter = spr_next(context, parameter);
    }
    block_visits order = blocks_in_postorder(translator, function);
    translate_block(translator, SPR_LAST(&order).block);
    for (uint32_t index = order.count - 1; index-- > 0;) {
        spr_cl_enter_block(translator, block_of(translator, order.items[index].block));
        translate_block(translator, order.items[index].block);
    }
    finish_function(translator, &order);
    spr_pool_free(translator->pool, order.items);
}
