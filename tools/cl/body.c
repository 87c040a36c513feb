/* A function's blocks, with phis as block arguments. */
#include "translator.h"

#include "ir/rewrite.h"

typedef struct block_visit {
    LLVMBasicBlockRef block;
    unsigned successors_left;
} block_visit;

typedef SPR_ARRAY(block_visit) block_visits;

static spr_op block_of(const cl_translator *translator, LLVMBasicBlockRef block)
{
    return spr_map_get(&translator->values, cl_key(block));
}

static void define(cl_translator *translator, const void *source, spr_ref value)
{
    *spr_map_slot(translator->pool, &translator->values, cl_key(source)) = value;
}

static void start_visit(cl_translator *translator, block_visits *stack, LLVMBasicBlockRef block,
                        spr_op target)
{
    define(translator, block, target);
    unsigned count = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));
    SPR_PUSH(translator->pool, stack, (block_visit){block, count});
}

/* The reachable blocks. Read backwards, each comes after its dominators, as SPIR-V demands. */
static block_visits blocks_in_postorder(cl_translator *translator, LLVMValueRef function)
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
            start_visit(translator, &stack, successor, cl_create_block(translator));
        }
    }
    spr_pool_free(translator->pool, stack.items);
    return order;
}

/* The first branch to a block declares its arguments. A pointer keeps the type that it brings. */
static spr_op declare_phi(cl_translator *translator, LLVMValueRef phi, spr_op target)
{
    spr_op argument = cl_add_argument(translator, target, 0);
    define(translator, phi, argument);
    for (unsigned index = 0; index < LLVMCountIncoming(phi); index++) {
        uint64_t key = spr_pair(argument, block_of(translator, LLVMGetIncomingBlock(phi, index)));
        *spr_map_slot(translator->pool, &translator->incoming, key) = index + 1;
    }
    return argument;
}

static spr_ref passed_value(cl_translator *translator, LLVMValueRef phi, spr_op from, spr_op to)
{
    spr_op argument = spr_map_get(&translator->values, cl_key(phi));
    argument = argument ? argument : declare_phi(translator, phi, to);
    uint32_t place = spr_map_get(&translator->incoming, spr_pair(argument, from));
    spr_ref value = cl_value(translator, LLVMGetIncomingValue(phi, place - 1));
    if (!cl_type_of(translator, argument)) {
        spr_op_at(translator->context, argument)->type = cl_type_of(translator, value);
    }
    return cl_bitcast(translator, value, cl_type_of(translator, argument));
}

/* A terminator's operands so far. */
typedef struct branch_operands {
    LLVMValueRef terminator;
    spr_words words;
    spr_map targets; /* By block: 1 + where it is first named. */
} branch_operands;

/* Two edges to one block are one entry of an OpPhi, so they pass the very same values. */
static void add_successor(cl_translator *translator, branch_operands *operands, unsigned index)
{
    LLVMBasicBlockRef successor = LLVMGetSuccessor(operands->terminator, index);
    spr_op from = block_of(translator, LLVMGetInstructionParent(operands->terminator));
    spr_op to = block_of(translator, successor);
    spr_words_push(translator->pool, &operands->words, spr_block_ref(to));
    LLVMValueRef phi = LLVMGetFirstInstruction(successor);
    if (!LLVMIsAPHINode(phi)) {
        return;
    }
    uint32_t earlier = spr_map_get(&operands->targets, to);
    *spr_map_slot(translator->pool, &operands->targets, to) = operands->words.count;
    for (; LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
        spr_ref value =
            earlier ? operands->words.items[earlier++] : passed_value(translator, phi, from, to);
        spr_words_push(translator->pool, &operands->words, value);
    }
}

static unsigned add_branch_operands(cl_translator *translator, branch_operands *operands)
{
    LLVMValueRef branch = operands->terminator;
    if (!LLVMIsConditional(branch) || LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1)) {
        add_successor(translator, operands, 0);
        return SPR_OP_Branch;
    }
    spr_words_push(translator->pool, &operands->words,
                   cl_value(translator, LLVMGetCondition(branch)));
    add_successor(translator, operands, 0);
    add_successor(translator, operands, 1);
    return SPR_OP_BranchConditional;
}

static unsigned add_switch_operands(cl_translator *translator, branch_operands *operands)
{
    LLVMValueRef terminator = operands->terminator;
    LLVMTypeRef type = cl_operand_type(terminator, 0);
    if (cl_is_wide(type)) {
        cl_fail_on_operation(translator, terminator);
    }
    spr_ref selector = cl_widen(translator, cl_operand(translator, terminator, 0),
                                cl_width(translator, type), false);
    spr_words_push(translator->pool, &operands->words, selector);
    add_successor(translator, operands, 0);
    for (unsigned index = 1; index < LLVMGetNumSuccessors(terminator); index++) {
        uint64_t bits = LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(terminator, index));
        spr_words_push(translator->pool, &operands->words,
                       spr_number(translator->context, cl_type_of(translator, selector), bits));
        add_successor(translator, operands, index);
    }
    return SPR_OP_Switch;
}

static void translate_terminator(cl_translator *translator, LLVMValueRef terminator)
{
    branch_operands operands = {.terminator = terminator};
    unsigned opcode = SPR_OP_Return;
    switch (LLVMGetInstructionOpcode(terminator)) {
    case LLVMBr:
        opcode = add_branch_operands(translator, &operands);
        break;
    case LLVMSwitch:
        opcode = add_switch_operands(translator, &operands);
        break;
    case LLVMRet:
        if (LLVMGetNumOperands(terminator) > 0) {
            opcode = SPR_OP_ReturnValue;
            spr_words_push(translator->pool, &operands.words,
                           cl_plain_value(translator, LLVMGetOperand(terminator, 0)));
        }
        break;
    case LLVMUnreachable:
        opcode = SPR_OP_Unreachable;
        break;
    default:
        cl_fail_on_operation(translator, terminator);
    }
    cl_emit(translator, opcode, 0, SPR_REFS_OF(&operands.words));
    spr_pool_free(translator->pool, operands.words.items);
    spr_pool_free(translator->pool, operands.targets.entries);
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

static void translate_block(cl_translator *translator, LLVMBasicBlockRef block)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;
         each = LLVMGetNextInstruction(each)) {
        translator->instruction = each;
        translator->line = source_line(translator->context, each);
        if (each == terminator) {
            translate_terminator(translator, each);
        } else if (!LLVMIsAPHINode(each)) {
            define(translator, each, cl_operation(translator, each));
        }
    }
}

static void finish_function(cl_translator *translator)
{
    spr_erase(translator->context, translator->prologue_end);
    translator->function = 0;
    translator->instruction = NULL;
    translator->line = 0;
    spr_map_clear(translator->pool, &translator->values);
    spr_map_clear(translator->pool, &translator->prologue);
    spr_map_clear(translator->pool, &translator->slots);
    spr_map_clear(translator->pool, &translator->incoming);
}

void cl_translate_body(cl_translator *translator, LLVMValueRef function, spr_op target)
{
    sprig_context *context = translator->context;
    translator->function = target;
    translator->builder.parent = spr_first_child(context, target);
    LLVMValueRef source = LLVMGetFirstParam(function);
    SPR_FOR_CHILDREN (context, parameter, translator->builder.parent) {
        define(translator, source, parameter);
        source = LLVMGetNextParam(source);
    }
    translator->prologue_end = cl_emit(translator, SPR_OP_Nop, 0, SPR_NO_REFS);

    block_visits order = blocks_in_postorder(translator, function);
    translate_block(translator, order.items[--order.count].block);
    while (order.count > 0) {
        LLVMBasicBlockRef block = order.items[--order.count].block;
        cl_enter_block(translator, block_of(translator, block));
        translate_block(translator, block);
    }
    spr_pool_free(translator->pool, order.items);
    finish_function(translator);
}
