/* Calls that name their instruction: `__spirv_Name`, `__spirv_ocl_name` and `__spirv_BuiltInName`.
 * The grammar says what each argument becomes, and scopes and semantics are SPIR-V's already. */
#include "opencl/builtins.h"

static const char unknown_spirv_name[] = "but SPIR-V has nothing of that name that a call can be";

/* Cuts `*name` at the first `mark`, and returns what was cut off. */
static spr_text cut_name_at(spr_text *name, const char *mark)
{
    size_t length = 0;
    while (length < name->length && !spr_text_starts_with(spr_text_after(*name, length), mark)) {
        length++;
    }
    spr_text suffix = spr_text_after(*name, length);
    name->length = length;
    return suffix;
}

static unsigned instruction_by_khronos_name(spr_set set, spr_text name)
{
    unsigned first = spr_sets[set].first_instruction;
    for (unsigned opcode = first; opcode < first + spr_sets[set].instruction_count; opcode++) {
        if (spr_text_equal(spr_name_text(spr_instructions[opcode].khronos_name), name)) {
            return opcode;
        }
    }
    return SPR_NO_INSTRUCTION;
}

/* An instruction loses its KHR or EXT when it joins the core, and some of Intel's have passed to
 * Altera or become EXT, but compilers keep the old names. */
static unsigned core_instruction_by_name(spr_builtin_call *call, spr_text name)
{
    static const char *const renamings[][2] = {
        {"KHR", ""}, {"EXT", ""}, {"INTEL", "ALTERA"}, {"INTEL", "EXT"}, {"INTEL", "KHR"}};
    unsigned opcode = instruction_by_khronos_name(SPR_SET_Core, name);
    for (size_t row = 0; opcode == SPR_NO_INSTRUCTION && row < SPR_COUNT(renamings); row++) {
        spr_text stem = name;
        if (spr_text_is(cut_name_at(&stem, renamings[row][0]), renamings[row][0])) {
            spr_buffer renamed = {.pool = call->module->pool};
            spr_put_format(&renamed, "%.*s%s", SPR_TEXT_ARGUMENTS(stem), renamings[row][1]);
            opcode = instruction_by_khronos_name(SPR_SET_Core, spr_buffer_text(&renamed));
            spr_pool_free(renamed.pool, renamed.bytes);
        }
    }
    return opcode;
}

/* Those that shape a module or a function are no calls; a few constants are. */
static bool can_be_called(unsigned opcode)
{
    if (opcode == SPR_OP_SpecConstant || opcode == SPR_OP_SpecConstantComposite ||
        opcode == SPR_OP_ConstantSampler || opcode == SPR_OP_ConstantPipeStorage) {
        return true;
    }
    return opcode != SPR_NO_INSTRUCTION && !spr_instructions[opcode].is_type &&
           opcode != SPR_OP_FunctionCall && opcode != SPR_OP_Variable && opcode != SPR_OP_ExtInst &&
           opcode != SPR_OP_LoopMerge && opcode != SPR_OP_SelectionMerge &&
           !(spr_op_traits[opcode] & (SPR_IS_TERMINATOR | SPR_IS_CONSTANT | SPR_HAS_CHILDREN |
                                      SPR_IN_MODULE | SPR_IS_ENCODING));
}

static spr_ref lower_spirv_variable(spr_builtin_call *call, spr_text name)
{
    spr_text suffix = cut_name_at(&name, "_");
    const spr_enumerant *built_in = spr_enumerant_by_name(SPR_KIND_BuiltIn, name);
    spr_ref dimension = spr_table_get(&call->arguments, 0);
    bool names_lane = suffix.length == 2 && suffix.bytes[1] >= 'x' && suffix.bytes[1] <= 'z';
    if (!built_in || (suffix.length && !names_lane)) {
        return spr_builtin_error(call, unknown_spirv_name);
    }
    if (call->arguments.count + names_lane > 1 ||
        (dimension &&
         spr_kind_of(call->context, spr_type_of(call->context, dimension)) != SPR_OP_TypeInt)) {
        return spr_builtin_error(call, "with more than a dimension");
    }
    if (names_lane) {
        dimension = spr_splat(call->context, SPR_TYPE_I32, (uint64_t)(suffix.bytes[1] - 'x'));
    }
    return spr_builtin_variable(call, built_in->value, dimension);
}

static bool is_test_of_numbers(unsigned opcode)
{
    return opcode >= SPR_OP_Any && opcode <= SPR_OP_Unordered;
}

/* A front end may take such a result as an integer. */
static bool gives_bools(const spr_builtin_call *call)
{
    return is_test_of_numbers(call->opcode) ||
           (call->opcode != SPR_OP_Select &&
            spr_infer_type(call->context, call->opcode, SPR_REFS_OF(&call->operands)) ==
                SPR_TYPE_BOOL);
}

/* What the pointer of an access must point to, whatever its name says; 0 for other instructions. */
static spr_type accessed_type(const spr_builtin_call *call)
{
    spr_text name = spr_name_text(spr_instructions[call->opcode].khronos_name);
    if (call->opcode == SPR_OP_Load || call->opcode == SPR_OP_Store) {
        return call->result ? call->result
                            : spr_type_of(call->context, spr_table_get(&call->arguments, 1));
    }
    if (!spr_text_starts_with(name, "Atomic")) {
        return 0;
    }
    if (spr_text_starts_with(name, "AtomicFlag")) {
        return SPR_TYPE_I32;
    }
    return call->result ? call->result : spr_type_of(call->context, SPR_LAST(&call->arguments));
}

static spr_ref id_from_argument(spr_builtin_call *call, uint32_t index)
{
    sprig_context *context = call->context;
    spr_ref argument = call->arguments.items[index];
    spr_ref origin = spr_builtin_origin(call, argument);
    if (call->opcode == SPR_OP_CooperativeMatrixLengthKHR) {
        return spr_type_of(context, argument);
    }
    if (call->opcode == SPR_OP_Any || call->opcode == SPR_OP_All) {
        return spr_builtin_predicate(call, argument);
    }
    if (call->opcode == SPR_OP_SpecConstantComposite) {
        return !spr_is_value(origin)
                   ? origin
                   : spr_builtin_error(call, "with a part that is not a constant");
    }
    if (spr_is_symbol(origin) && spr_opcode(context, origin) == SPR_OP_Function) {
        return origin;
    }
    if (!spr_type_is_pointer(context, spr_type_of(context, argument))) {
        return argument;
    }
    spr_type pointee = index == 0 ? accessed_type(call) : 0;
    return pointee ? spr_build_pointer_cast(&call->builder, argument, pointee)
                   : spr_builtin_declared_pointer(call, index);
}

static spr_ref operand_of_kind(spr_builtin_call *call, spr_kind kind, uint32_t index)
{
    uint64_t bits = 0;
    bool is_id = spr_kinds[kind].category == SPR_CATEGORY_ID;
    if (is_id && !spr_kind_held_by_id(kind)) {
        return id_from_argument(call, index);
    }
    if (spr_builtin_constant(call, call->arguments.items[index], &bits) &&
        kind != SPR_KIND_LiteralString) {
        return is_id ? spr_i32(call->context, (uint32_t)bits)
                     : spr_literal(call->context, (uint32_t)bits);
    }
    return is_id ? call->arguments.items[index]
                 : spr_builtin_error(call, "with a run-time value where it takes a literal");
}

static bool takes_lane_count(unsigned opcode)
{
    return opcode == SPR_OP_CL_vloadn || opcode == SPR_OP_CL_vload_halfn ||
           opcode == SPR_OP_CL_vloada_halfn;
}

/* Turns the arguments from `first` on into operands. */
static void follow_grammar(spr_builtin_call *call, uint32_t first)
{
    spr_cursor cursor;
    spr_cursor_start(&cursor, spr_instructions[call->opcode].operands);
    uint32_t extension = call->result ? spr_builtin_texel_extension(call) : 0;
    for (uint32_t index = first; index < call->arguments.count && !call->has_failed; index++) {
        spr_kind kind = spr_cursor_kind(&cursor);
        spr_ref operand = kind ? operand_of_kind(call, kind, index)
                               : spr_builtin_error(call, "with too many arguments");
        uint32_t word = spr_literal_value(call->context, operand);
        if (kind == SPR_KIND_ImageOperands &&
            !(word & (SPR_ImageOperands_SignExtend | SPR_ImageOperands_ZeroExtend))) {
            operand = spr_literal(call->context, word | extension);
        }
        if (!call->has_failed && !spr_cursor_advance(&cursor, word)) {
            spr_builtin_error(call, "with a constant that is no value of its operand's kind");
        }
        spr_builtin_push(call, operand);
    }
    if (spr_cursor_may_end(&cursor)) {
        if (spr_cursor_kind(&cursor) == SPR_KIND_ImageOperands && extension) {
            spr_builtin_push(call, SPR_LITERAL(extension));
        }
    } else if (takes_lane_count(call->opcode) && call->operands.count == 2) {
        spr_builtin_push(call, SPR_LITERAL(spr_type_lane_count(call->context, call->result)));
    } else {
        spr_builtin_error(call, "with too few arguments");
    }
}

static spr_ref lower_spec_constant(spr_builtin_call *call)
{
    sprig_context *context = call->context;
    uint64_t id = 0;
    spr_node value = spr_constant_of(context, spr_table_get(&call->arguments, 1));
    if (call->arguments.count != 2 || !spr_builtin_constant(call, call->arguments.items[0], &id) ||
        !value || !spr_type_is_scalar(context, call->result)) {
        return spr_builtin_error(call, "without a constant id and a constant scalar default");
    }
    value = spr_number(context, call->result, spr_number_bits(context, value));
    return spr_builtin_spec_constant(call, (uint32_t)id, value);
}

/* The call returns a struct through its first argument. */
static spr_ref lower_into_memory(spr_builtin_call *call)
{
    sprig_context *context = call->context;
    spr_refs arguments = SPR_REFS_OF(&call->arguments);
    spr_ref destination = spr_refs_at(arguments, 0);
    spr_type type = spr_type_pointee(context, spr_type_of(context, destination));
    if (type && call->opcode == SPR_OP_BuildNDRange && arguments.count == 4) {
        spr_builtin_store_range(call, destination, arguments.items[1], arguments.items[2],
                                arguments.items[3]);
        return 0;
    }
    if (type && spr_kind_of(context, type) != SPR_OP_TypeStruct) {
        spr_ref origin = spr_builtin_origin(call, destination);
        type = spr_type_pointee(context, spr_type_of(context, origin));
    }
    if (spr_kind_of(context, type) != SPR_OP_TypeStruct) {
        return spr_builtin_error(call, "with no place for its result");
    }
    follow_grammar(call, 1);
    spr_builtin_store(call, destination,
                      spr_build(&call->builder, call->opcode, type, SPR_REFS_OF(&call->operands)));
    return 0;
}

static spr_ref lower_named_instruction(spr_builtin_call *call)
{
    unsigned opcode = call->opcode;
    const spr_instruction *instruction = &spr_instructions[opcode];
    if (opcode == SPR_OP_SpecConstant) {
        return lower_spec_constant(call);
    }
    if (opcode == SPR_OP_ReadPipeBlockingALTERA || opcode == SPR_OP_WritePipeBlockingALTERA) {
        return spr_lower_blocking_pipe(call);
    }
    if (instruction->set == SPR_SET_Core && instruction->has_result != (call->result != 0)) {
        return call->result ? spr_builtin_error(call, "for a result, but it has none")
                            : lower_into_memory(call);
    }
    if (opcode == SPR_OP_GenericCastToPtrExplicit && call->arguments.count > 0) {
        spr_builtin_push(call, call->arguments.items[0]);
        return spr_lower_address_cast(call);
    }
    if (opcode == SPR_OP_GenericCastToPtr && call->arguments.count > 0 &&
        spr_type_pointee(call->context, call->result)) {
        /* A second argument repeats the storage class. */
        spr_ref pointer = spr_build_pointer_cast(&call->builder, call->arguments.items[0],
                                                 spr_type_pointee(call->context, call->result));
        return spr_build(&call->builder, opcode, call->result, SPR_REFS(pointer));
    }
    follow_grammar(call, 0);
    spr_refs operands = SPR_REFS_OF(&call->operands);
    if (call->has_failed) {
        return 0;
    }
    if (spr_op_traits[opcode] & SPR_IN_MODULE) {
        return spr_builtin_global_constant(call, opcode, call->result, operands);
    }
    if (opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain) {
        spr_type part = spr_infer_type(call->context, opcode, operands);
        return spr_build_bitcast(
            &call->builder, spr_build(&call->builder, opcode, part ? part : call->result, operands),
            call->result);
    }
    if (gives_bools(call)) {
        spr_type type = spr_type_shaped_like(call->context, SPR_TYPE_BOOL, call->result);
        return spr_builtin_truth(call, spr_build(&call->builder, opcode, type, operands));
    }
    return spr_builtin_decorate_conversion(
        call, spr_build(&call->builder, opcode, call->result, operands));
}

/* Suffixes tell overloads apart by what mangling leaves out. Of those that are no conversion's, the
 * call's types say as much. */
static void read_spirv_suffix(spr_builtin_call *call, spr_text suffix)
{
    static const char *const patterns[] = {"_R{type}{n?}{sat?}{round?}", "{sat?}{round?}",
                                           "_{rank}"};
    for (size_t index = 0; index < SPR_COUNT(patterns); index++) {
        if (spr_builtin_pattern_fits(patterns[index], suffix, &call->parts)) {
            return;
        }
    }
}

spr_ref spr_lower_spirv_name(spr_builtin_call *call)
{
    spr_text name = spr_text_after(call->signature->name, strlen("__spirv_"));
    if (spr_text_starts_with(name, "BuiltIn")) {
        return lower_spirv_variable(call, spr_text_after(name, strlen("BuiltIn")));
    }
    if (spr_text_starts_with(name, "ocl_")) {
        name = spr_text_after(name, strlen("ocl_"));
        cut_name_at(&name, "__R");
        cut_name_at(&name, "_R");
        cut_name_at(&name, "_rt");
        call->opcode = instruction_by_khronos_name(SPR_SET_CL, name);
    } else {
        spr_text whole = name;
        read_spirv_suffix(call, cut_name_at(&name, "_"));
        call->opcode = core_instruction_by_name(call, name);
        if (call->opcode == SPR_NO_INSTRUCTION) { /* SYCL leaves "BuiltIn" out. */
            return lower_spirv_variable(call, whole);
        }
    }
    return can_be_called(call->opcode) ? lower_named_instruction(call)
                                       : spr_builtin_error(call, unknown_spirv_name);
}
