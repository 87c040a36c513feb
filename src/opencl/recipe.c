/* Reads the recipes of `builtins.def`: once to see whether a call fits, once to make operands. */
#include "opencl/builtins.h"

static bool is_argument_letter(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

/* A struct is returned through a first argument that the mangled name does not mention. */
static uint32_t hidden_argument_count(const spr_builtin_call *call)
{
    return !call->result && !call->signature->is_variadic &&
           call->arguments.count == call->signature->count + 1 &&
           spr_type_is_pointer(call->context, spr_type_of(call->context, call->arguments.items[0]));
}

static spr_mangled_type mangled_type_of(const spr_builtin_call *call, uint32_t argument)
{
    uint32_t index = argument - hidden_argument_count(call);
    return index < call->signature->count ? call->signature->parameters[index]
                                          : (spr_mangled_type){.class = SPR_MANGLED_VOID};
}

/* Leaves pointers aside. */
static bool is_mangled_number(const spr_builtin_call *call, spr_type type, spr_mangled_type mangled)
{
    unsigned kind = mangled.class == SPR_MANGLED_FLOAT ? SPR_OP_TypeFloat : SPR_OP_TypeInt;
    return spr_builtin_lane_kind(call, type) == kind &&
           spr_type_width(call->context, type) == mangled.width &&
           spr_type_lane_count(call->context, type) == mangled.lanes;
}

bool spr_builtin_call_agrees(const spr_builtin_call *call)
{
    const spr_signature *signature = call->signature;
    uint32_t count = signature->count + hidden_argument_count(call);
    if (!signature->is_mangled) {
        return true;
    }
    if (signature->is_variadic ? call->arguments.count < count : call->arguments.count != count) {
        return false;
    }
    for (uint32_t index = 0; index < count; index++) {
        spr_mangled_type mangled = mangled_type_of(call, index);
        spr_type type = spr_type_of(call->context, call->arguments.items[index]);
        bool is_opaque = spr_text_starts_with(mangled.name, "ocl_image");
        if (mangled.indirection && !is_opaque
                ? !spr_type_is_pointer(call->context, type)
                : mangled.class <= SPR_MANGLED_FLOAT && !is_mangled_number(call, type, mangled)) {
            return false;
        }
    }
    return true;
}

static bool argument_fits(const spr_builtin_call *call, char letter, uint32_t index)
{
    const sprig_context *context = call->context;
    spr_type type = spr_type_of(context, call->arguments.items[index]);
    uint32_t lanes = spr_type_lane_count(context, type);
    bool has_result_shape = lanes == spr_type_lane_count(context, call->result);
    bool is_integer = spr_builtin_lane_kind(call, type) == SPR_OP_TypeInt;
    bool is_float = spr_builtin_lane_kind(call, type) == SPR_OP_TypeFloat;
    switch (letter) {
    case 'v':
        return type != 0;
    case 'y':
        return type == spr_type_of(context, call->arguments.items[index - 1]);
    case 'x':
        return (is_integer || is_float) &&
               (type == call->result || type == spr_type_lane(context, call->result));
    case 'k':
        return is_integer && (has_result_shape || lanes == 1);
    case 'w':
        return (is_integer || is_float) && has_result_shape;
    case 'n':
        return is_integer;
    case 's':
        return is_integer && mangled_type_of(call, index).class == SPR_MANGLED_SIGNED;
    case 'u':
        return is_integer && mangled_type_of(call, index).class == SPR_MANGLED_UNSIGNED;
    case 'i':
    case 'b':
    case 'c':
        return is_integer && lanes == 1;
    case 'f':
        return is_float;
    case 'g':
        return is_float && lanes <= 4;
    case 'm':
        return spr_kind_of(context, type) == SPR_OP_TypeImage;
    case 't':
        return spr_kind_of(context, type) == SPR_OP_TypeSampler ||
               (type == SPR_TYPE_I32 &&
                spr_text_is(mangled_type_of(call, index).name, "ocl_sampler"));
    default:
        return spr_type_is_pointer(context, type);
    }
}

static bool recipe_fits(const spr_builtin_call *call, const char *recipe)
{
    unsigned kind = spr_builtin_lane_kind(call, call->result);
    if ((*recipe == '-') != !call->result ||
        (*recipe == '?' && kind != SPR_OP_TypeInt && kind != SPR_OP_TypeBool)) {
        return false;
    }
    uint32_t index = 0;
    bool may_end = false;
    for (; *recipe && *recipe != '*'; recipe++) {
        may_end |= *recipe == '|';
        if (!is_argument_letter(*recipe)) {
            continue;
        }
        if (index == call->arguments.count) {
            return may_end;
        }
        if (!argument_fits(call, *recipe, index++)) {
            return false;
        }
    }
    return *recipe == '*' || index == call->arguments.count;
}

bool spr_builtin_choose(spr_builtin_call *call, const spr_builtin *row)
{
    spr_mangled_class class = mangled_type_of(call, 0).class;
    for (; row; row = spr_builtin_next_overload(row)) {
        call->row = row;
        call->opcode = row->opcodes[class <= SPR_MANGLED_FLOAT ? class : SPR_MANGLED_SIGNED];
        if (call->opcode != SPR_OP_Nop && recipe_fits(call, row->recipe)) {
            return true;
        }
    }
    return false;
}

/* 0 if the mangled name does not say enough to make the type. */
static spr_type declared_pointee(const spr_builtin_call *call, spr_mangled_type mangled)
{
    sprig_context *context = call->context;
    if (mangled.indirection != 1) {
        return 0;
    }
    if (spr_text_is(mangled.name, "ocl_event") || spr_text_is(mangled.name, "__spirv_Event")) {
        return spr_node_make(context, SPR_OP_TypeEvent, 0, SPR_NO_REFS);
    }
    if (spr_text_is(mangled.name, "ocl_clkevent") ||
        spr_text_is(mangled.name, "__spirv_DeviceEvent")) {
        return spr_node_make(context, SPR_OP_TypeDeviceEvent, 0, SPR_NO_REFS);
    }
    if (mangled.class > SPR_MANGLED_FLOAT || mangled.name.length > 0) {
        return 0;
    }
    spr_type lane = mangled.class == SPR_MANGLED_FLOAT
                        ? spr_float_type(context, mangled.width)
                        : spr_integer_type(context, mangled.width, SPR_SIGNLESS);
    return mangled.lanes == 1 ? lane : spr_vector_type(context, lane, mangled.lanes);
}

spr_ref spr_builtin_declared_pointer(spr_builtin_call *call, uint32_t index)
{
    spr_ref pointer = call->arguments.items[index];
    spr_mangled_type mangled = mangled_type_of(call, index);
    spr_type pointee = declared_pointee(call, mangled);
    spr_type present = spr_type_pointee(call->context, spr_type_of(call->context, pointer));
    return !pointee || is_mangled_number(call, present, mangled)
               ? pointer
               : spr_build_pointer_cast(&call->builder, pointer, pointee);
}

static spr_ref splat_to_result(spr_builtin_call *call, spr_ref value)
{
    spr_type type = spr_type_of(call->context, value);
    uint32_t lanes = spr_type_lane_count(call->context, call->result);
    if (spr_type_lane_count(call->context, type) == lanes) {
        return value;
    }
    spr_type vector = spr_vector_type(call->context, type, lanes);
    spr_node constant = spr_constant_of(call->context, value);
    if (spr_kind_of(call->context, constant) == SPR_NODE_NUMBER) {
        return spr_splat(call->context, vector, spr_number_bits(call->context, constant));
    }
    return spr_build_broadcast(&call->builder, vector, value);
}

static spr_ref cluster_size(spr_builtin_call *call, spr_ref value)
{
    uint64_t size = 0;
    if (!spr_builtin_constant(call, value, &size) || size == 0 || (size & (size - 1))) {
        return spr_builtin_error(call, "with a cluster size that is not a constant power of two");
    }
    return spr_splat(call->context, SPR_TYPE_I32, size);
}

static spr_ref operand_from_argument(spr_builtin_call *call, char letter, uint32_t index)
{
    sprig_context *context = call->context;
    spr_ref argument = call->arguments.items[index];
    spr_type data = call->result ? call->result : spr_type_of(context, call->arguments.items[0]);
    switch (letter) {
    case 'x':
    case 'k':
        return splat_to_result(call, argument);
    case 'b':
        return spr_builtin_predicate(call, argument);
    case 'c':
        return cluster_size(call, argument);
    case 'r':
        return spr_build_pointer_cast(&call->builder, argument, data);
    case 'l':
        return spr_build_pointer_cast(&call->builder, argument, spr_type_lane(context, data));
    case 'e':
        return spr_build_pointer_cast(&call->builder, argument,
                                      spr_type_shaped_like(context, SPR_TYPE_I32, data));
    case 'h':
        return spr_build_pointer_cast(&call->builder, argument, spr_float_type(context, 16));
    case 'z':
        return spr_build_pointer_cast(&call->builder, argument,
                                      spr_integer_type(context, 8, SPR_SIGNLESS));
    case 't': /* SPIR 1.2 passes the flags. */
        return spr_type_of(context, argument) == SPR_TYPE_I32 ? spr_builtin_sampler(call, argument)
                                                              : argument;
    case 'd':
        if (!call->signature->is_mangled) { /* The data is then the result, or the next argument. */
            data = call->result ? call->result
                                : spr_type_of(context, spr_table_get(&call->arguments, index + 1));
            return data ? spr_build_pointer_cast(&call->builder, argument,
                                                 spr_type_lane(context, data))
                        : argument;
        }
        return spr_builtin_declared_pointer(call, index);
    default:
        return argument;
    }
}

static spr_ref operand_from_name(spr_builtin_call *call, char letter)
{
    const uint8_t *parts = call->parts.values;
    switch (letter) {
    case 'G':
        return spr_i32(call->context, parts[SPR_PART_SCOPE]);
    case 'O':
        return SPR_LITERAL(parts[SPR_PART_GROUP_OPERATION]);
    case 'C':
        return SPR_LITERAL(SPR_GroupOperation_ClusteredReduce);
    case 'N':
        return SPR_LITERAL(parts[SPR_PART_LANES]);
    case 'R':
        return SPR_LITERAL(parts[SPR_PART_ROUNDING] - 1);
    case 'F':
        return SPR_LITERAL(SPR_PackedVectorFormat_PackedVectorFormat4x8Bit);
    case 'B':
        return spr_splat(call->context, SPR_TYPE_I32,
                         parts[SPR_PART_LANES] * mangled_type_of(call, 0).width / 8);
    default:
        return spr_splat(call->context, call->module->size_type, 1);
    }
}

static void gather_operands_from_third(spr_builtin_call *call)
{
    spr_refs lanes = spr_refs_after(SPR_REFS_OF(&call->operands), 2);
    spr_type type =
        spr_vector_type(call->context, spr_type_of(call->context, lanes.items[0]), lanes.count);
    call->operands.items[2] = spr_build(&call->builder, SPR_OP_CompositeConstruct, type, lanes);
    call->operands.count = 3;
}

static void follow_recipe(spr_builtin_call *call)
{
    spr_words *operands = &call->operands;
    uint32_t index = 0;
    for (const char *letter = call->row->recipe + 1; *letter; letter++) {
        if (*letter == '|') {
            call->required_count = operands->count;
        } else if (*letter == '*') {
            spr_words_append(call->module->pool, operands, call->arguments.items + index,
                             call->arguments.count - index);
        } else if (*letter == '~') {
            spr_ref last = SPR_LAST(operands);
            SPR_LAST(operands) = operands->items[operands->count - 2];
            operands->items[operands->count - 2] = last;
        } else if (*letter == '^') {
            spr_ref last = SPR_LAST(operands);
            memmove(operands->items + 1, operands->items, (operands->count - 1) * sizeof last);
            operands->items[0] = last;
        } else if (*letter == 'V') {
            gather_operands_from_third(call);
        } else if (!is_argument_letter(*letter)) {
            spr_builtin_push(call, operand_from_name(call, *letter));
        } else if (index < call->arguments.count) {
            spr_builtin_push(call, operand_from_argument(call, *letter, index++));
        }
    }
}

spr_ref spr_builtin_lower(spr_builtin_call *call)
{
    follow_recipe(call);
    if (call->has_failed) {
        return 0;
    }
    bool is_truth = call->row->recipe[0] == '?';
    spr_type type =
        is_truth ? spr_type_shaped_like(call->context, SPR_TYPE_BOOL, call->result) : call->result;
    spr_ref value = call->row->lower ? call->row->lower(call)
                                     : spr_build(&call->builder, call->opcode, type,
                                                 SPR_REFS_OF(&call->operands));
    return is_truth && value ? spr_builtin_truth(call, value) : value;
}
