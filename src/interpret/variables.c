/* Where variables and parameters live. A small variable that is only loaded and stored, whole or at
 * constant indices, is promoted to registers. Any other has a region. */
#include "interpret/decoder.h"
#include "ir/debug.h"
#include "spelling/report.h"

enum {
    MOST_PROMOTED_CELLS = 256,
    LONGEST_PROMOTED_CHAIN = 8,
};

/* Promotion. */

static bool is_plain_chain(const sprig_context *context, spr_ref ref)
{
    unsigned opcode = spr_is_value(ref) ? spr_opcode(context, ref) : SPR_OP_Nop;
    return opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain;
}

static bool has_fixed_path(spr_decoder *decoder, spr_op chain)
{
    const sprig_context *context = decoder->context;
    spr_refs operands = spr_operands(context, chain);
    spr_type type = spr_type_pointee(context, spr_type_of(context, operands.items[0]));
    for (uint32_t step = 1; step < operands.count; step++) {
        uint64_t index = 0;
        if (!spr_constant_integer(context, operands.items[step], &index) ||
            index >= spr_layout_count(&decoder->layout, type)) {
            return false;
        }
        type = spr_type_element(context, type, index);
    }
    return true;
}

static void note_pointer_use(spr_decoder *decoder, spr_op user, uint32_t index, spr_ref pointer)
{
    const sprig_context *context = decoder->context;
    unsigned opcode = spr_opcode(context, user);
    uint32_t length = 0;
    for (; is_plain_chain(context, pointer) && length < LONGEST_PROMOTED_CHAIN; length++) {
        pointer = spr_operand(context, pointer, 0);
    }
    bool is_harmless = opcode == SPR_OP_Load || (opcode == SPR_OP_Store && index == 0) ||
                       opcode == SPR_OP_LifetimeStart || opcode == SPR_OP_LifetimeStop ||
                       spr_opcode_is_information(opcode) ||
                       (is_plain_chain(context, user) && length < LONGEST_PROMOTED_CHAIN &&
                        has_fixed_path(decoder, user));
    if (!is_harmless) {
        *spr_map_slot(decoder->pool, &decoder->escaped, spr_index(pointer)) = true;
    }
}

void spr_find_escapes(spr_decoder *decoder, spr_op function)
{
    const sprig_context *context = decoder->context;
    SPR_FOR_NESTED (context, op, function) {
        spr_refs operands = spr_operands(context, op);
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_ref operand = operands.items[index];
            if ((spr_is_value(operand) || spr_is_symbol(operand)) &&
                spr_type_is_pointer(context, spr_type_of(context, operand))) {
                note_pointer_use(decoder, op, index, operand);
            }
        }
    }
}

/* Regions. */

static spr_ref initializer_of(const sprig_context *context, spr_op variable)
{
    unsigned opcode = spr_opcode(context, variable);
    return spr_operand(context, variable,
                       opcode == SPR_OP_UntypedVariableKHR ? 2 : opcode == SPR_OP_Variable);
}

/* A block may have a name only for its type. */
static const char *name_for_messages(const sprig_context *context, spr_op variable)
{
    spr_text name = spr_string_text(context, spr_debug_name(context, variable));
    if (name.length == 0) {
        name = spr_string_text(
            context, spr_type_debug_name(context, spr_variable_data_type(context, variable)));
    }
    return name.length ? name.bytes : "(unnamed)";
}

static uint32_t add_region(spr_decoder *decoder, spr_region region)
{
    spr_program *program = decoder->program;
    if (region.size >> (program->offset_bits - 1) || region.size > SIZE_MAX / 64) {
        spr_refuse(decoder, "a variable or buffer is too large for the built-in device");
        region.size = 0;
    }
    SPR_PUSH(decoder->pool, &program->regions, region);
    return program->regions.count - 1;
}

void spr_add_argument_regions(spr_decoder *decoder)
{
    const sprig_run_options *options = decoder->program->options;
    add_region(decoder, (spr_region){.name = "null"});
    for (size_t index = 0; index < options->argument_count; index++) {
        const sprig_argument *argument = &options->arguments[index];
        add_region(decoder,
                   (spr_region){argument->bytes, argument->bytes ? argument->size : 0,
                                .is_read_only = argument->kind == SPRIG_ARGUMENT_PUSH_CONSTANTS,
                                .has_only_readers = argument->kind == SPRIG_ARGUMENT_BINDING,
                                .name = argument->name});
    }
}

static spr_decoded region_pointer(spr_decoder *decoder, uint32_t region)
{
    spr_cell address =
        spr_constant_cell(decoder, spr_region_address(decoder->program->offset_bits, region));
    spr_decoded pointer = spr_filled_value(decoder, 1, address);
    pointer.is_variable = true;
    return pointer;
}

/* With its padding, which a store of a vector may cover. */
static uint64_t size_in_memory(spr_decoder *decoder, spr_type type)
{
    spr_cell_count(decoder, type); /* Refuses a type that is too deep to measure. */
    return decoder->has_failed
               ? 0
               : spr_layout_array_stride(&decoder->layout, type, (spr_matrix_layout){0});
}

static uint32_t add_variable_region(spr_decoder *decoder, spr_op variable, spr_sharing sharing,
                                    uint64_t size)
{
    return add_region(decoder, (spr_region){.size = size,
                                            .sharing = sharing,
                                            .name = name_for_messages(decoder->context, variable)});
}

/* Arguments. */

static void name_argument(spr_decoder *decoder, uint32_t index, spr_op variable)
{
    spr_region *region = &decoder->program->regions.items[index + 1];
    region->name = region->name ? region->name : name_for_messages(decoder->context, variable);
}

static bool is_writable(const sprig_context *context, spr_op variable)
{
    spr_type type = spr_without_arrays(context, spr_variable_data_type(context, variable));
    if (spr_has_decoration(context, spr_attributes(context, variable),
                           SPR_Decoration_NonWritable)) {
        return false;
    }
    if (spr_kind_of(context, type) != SPR_OP_TypeStruct) {
        return spr_kind_of(context, type) != SPR_OP_TypeSampledImage;
    }
    for (uint32_t member = 0; member < spr_node_operands(context, type).count; member++) {
        if (!spr_has_decoration(context, spr_struct_member_attributes(context, type, member),
                                SPR_Decoration_NonWritable)) {
            return true;
        }
    }
    return false;
}

/* The run of arguments for a variable. Returns how many there are. */
static uint32_t find_bound_arguments(spr_decoder *decoder, spr_op variable, bool is_pushed,
                                     uint32_t *first)
{
    const sprig_run_options *options = decoder->program->options;
    spr_node attributes = spr_attributes(decoder->context, variable);
    uint32_t set = 0;
    uint32_t binding = 0;
    spr_decoration_word(decoder->context, attributes, SPR_Decoration_DescriptorSet, &set);
    spr_decoration_word(decoder->context, attributes, SPR_Decoration_Binding, &binding);
    uint32_t count = 0;
    for (uint32_t index = 0; index < options->argument_count; index++) {
        const sprig_argument *argument = &options->arguments[index];
        bool is_match = is_pushed ? argument->kind == SPRIG_ARGUMENT_PUSH_CONSTANTS
                                  : argument->kind == SPRIG_ARGUMENT_BINDING &&
                                        argument->set == set && argument->binding == binding;
        if (is_match && (count == 0 || index == *first + count)) {
            *first = index - count++;
            name_argument(decoder, index, variable);
            decoder->program->regions.items[index + 1].has_only_readers &=
                !is_writable(decoder->context, variable);
        }
    }
    if (count == 0 && is_pushed) {
        spr_refuse(decoder, "no argument is given for the push constants");
    } else if (count == 0) {
        spr_refuse(decoder, "no argument is given for the binding %u.%u", set, binding);
    }
    return count;
}

/* A variable of images or samplers holds their handles. */
static spr_decoded declare_handles(spr_decoder *decoder, spr_op variable, spr_type type)
{
    uint32_t first = 0;
    uint32_t count = find_bound_arguments(decoder, variable, false, &first);
    size_t size = decoder->pointer_width / 8;
    uint32_t number = add_variable_region(decoder, variable, SPR_SHARED_BY_ALL, count * size);
    unsigned char *bytes = spr_pool_zeroed(decoder->pool, count + 1, size);
    for (uint32_t index = 0; index < count; index++) {
        spr_write_bits(bytes + index * size, size,
                       spr_argument_handle(decoder, type, first + index));
    }
    decoder->program->regions.items[number].bytes = bytes;
    decoder->program->regions.items[number].is_read_only = true;
    return region_pointer(decoder, number);
}

static spr_decoded declare_buffer(spr_decoder *decoder, spr_op variable, spr_type type,
                                  bool is_pushed)
{
    uint32_t first = 0;
    uint32_t count = find_bound_arguments(decoder, variable, is_pushed, &first);
    spr_decoded pointer = region_pointer(decoder, first + 1);
    pointer.buffer_count = spr_is_array_type(decoder->context, type) ? count : 0;
    return pointer;
}

/* Workgroup variables that are blocks all start at the same byte. */
static uint32_t add_workgroup_region(spr_decoder *decoder, spr_op variable, spr_type type)
{
    uint64_t size = size_in_memory(decoder, type);
    uint32_t number = add_variable_region(decoder, variable, SPR_SHARED_BY_WORKGROUP, size);
    if (!spr_has_decoration(decoder->context, spr_node_link(decoder->context, type),
                            SPR_Decoration_Block)) {
        return number;
    }
    decoder->aliased_region = decoder->aliased_region ? decoder->aliased_region : number;
    spr_region *regions = decoder->program->regions.items;
    size = regions[number].size;
    regions[number].size = 0;
    spr_region *shared = &regions[decoder->aliased_region];
    shared->size = size > shared->size ? size : shared->size;
    return decoder->aliased_region;
}

static spr_decoded declare_module_data(spr_decoder *decoder, spr_op variable, spr_type type,
                                       bool is_constant)
{
    uint32_t number =
        add_variable_region(decoder, variable, SPR_SHARED_BY_ALL, size_in_memory(decoder, type));
    spr_region *region = &decoder->program->regions.items[number];
    region->bytes = spr_pool_zeroed(decoder->pool, (size_t)region->size + 1, 1);
    region->is_read_only = is_constant;
    return region_pointer(decoder, number);
}

spr_decoded spr_declare_variable(spr_decoder *decoder, spr_op variable)
{
    const sprig_context *context = decoder->context;
    spr_type type = spr_variable_data_type(context, variable);
    uint32_t storage = spr_type_storage_class(context, spr_op_type(context, variable));
    switch (storage) {
    case SPR_StorageClass_Function:
    case SPR_StorageClass_Private:
    case SPR_StorageClass_Input:
        if (!spr_map_get(&decoder->escaped, variable) &&
            spr_cell_count(decoder, type) <= MOST_PROMOTED_CELLS &&
            spr_opcode(context, variable) != SPR_OP_UntypedVariableKHR) {
            spr_decoded registers = spr_new_registers(decoder, spr_cell_count(decoder, type));
            registers.is_promoted = true;
            return registers;
        }
        return region_pointer(decoder, add_variable_region(decoder, variable, SPR_SHARED_BY_NONE,
                                                           size_in_memory(decoder, type)));
    case SPR_StorageClass_Workgroup:
        return region_pointer(decoder, add_workgroup_region(decoder, variable, type));
    case SPR_StorageClass_StorageBuffer:
    case SPR_StorageClass_Uniform:
    case SPR_StorageClass_PushConstant:
        return declare_buffer(decoder, variable, type, storage == SPR_StorageClass_PushConstant);
    case SPR_StorageClass_UniformConstant:
        return decoder->program->is_kernel
                   ? declare_module_data(decoder, variable, type, true)
                   : declare_handles(decoder, variable, spr_without_arrays(context, type));
    case SPR_StorageClass_CrossWorkgroup:
        return declare_module_data(decoder, variable, type, false);
    default:
        spr_refuse(decoder, "the built-in device lacks the storage class %s",
                   spr_enumerant_string(SPR_KIND_StorageClass, storage));
        return region_pointer(decoder, 0);
    }
}

/* First contents. */

static const spr_step *step_reset_variable(spr_worker *worker, const spr_step *step)
{
    SPR_FOR_LANES(lane, worker->active)
    {
        spr_reset_region(&worker->regions[step->offset], worker->first_invocation + (uint32_t)lane);
    }
    return step + 1;
}

static void write_constant_bytes(spr_decoder *decoder, unsigned char *bytes, spr_type type,
                                 spr_ref constant)
{
    if (spr_kind_of(decoder->context, constant) == SPR_NODE_NULL) {
        return;
    }
    spr_decoded value = spr_value_of(decoder, constant);
    spr_leaf *leaves = spr_leaves_of(decoder, type, (spr_matrix_layout){0});
    for (uint32_t index = 0; index < value.count && !decoder->has_failed; index++) {
        uint64_t bits = 0;
        spr_is_constant_cell(decoder, value.cells[index], &bits);
        spr_write_bits(bytes + leaves[index].offset, (leaves[index].type.width + 7U) / 8, bits);
    }
    spr_pool_free(decoder->pool, leaves);
}

static void initialize_region(spr_decoder *decoder, uint32_t number, spr_type type,
                              spr_ref initializer)
{
    spr_region region = decoder->program->regions.items[number];
    if (initializer) {
        unsigned char *bytes = region.bytes
                                   ? region.bytes
                                   : spr_pool_zeroed(decoder->pool, (size_t)region.size + 1, 1);
        write_constant_bytes(decoder, bytes, type, initializer);
        decoder->program->regions.items[number].initial = bytes;
    }
    if (region.sharing == SPR_SHARED_BY_NONE && (initializer || decoder->program->checks)) {
        spr_add_step(decoder, step_reset_variable, 0, 0, 0)->offset = number;
    }
}

void spr_initialize_variable(spr_decoder *decoder, spr_op variable)
{
    sprig_context *context = decoder->context;
    spr_type type = spr_variable_data_type(context, variable);
    spr_ref initializer = initializer_of(context, variable);
    spr_decoded pointer = spr_value_of(decoder, variable);
    uint32_t built_in = 0;
    uint64_t address = 0;
    if (spr_decoration_word(context, spr_attributes(context, variable), SPR_Decoration_BuiltIn,
                            &built_in)) {
        spr_store_value(decoder, variable, type, spr_built_in_value(decoder, built_in, type));
    } else if (pointer.is_promoted) {
        if (initializer || decoder->program->checks) {
            spr_assign(
                decoder, pointer,
                spr_value_of(decoder, initializer ? initializer : spr_undefined(context, type)));
        }
    } else if (!decoder->has_failed && spr_is_constant_cell(decoder, pointer.cells[0], &address) &&
               address >> decoder->program->offset_bits >
                   decoder->program->options->argument_count) {
        initialize_region(decoder, (uint32_t)(address >> decoder->program->offset_bits), type,
                          initializer);
    }
}

/* Parameters. */

static bool has_room_for(spr_decoder *decoder, const sprig_argument *argument, spr_type type)
{
    uint64_t size = spr_layout_extent(&decoder->layout, type, (spr_matrix_layout){0}).size;
    if (!argument->bytes || argument->size < size) {
        spr_refuse(decoder, "a parameter of the type %s is given only %zu bytes",
                   spr_quote(decoder->context, type), argument->size);
    }
    return !decoder->has_failed;
}

static spr_decoded read_argument_value(spr_decoder *decoder, const sprig_argument *argument,
                                       spr_type type)
{
    spr_decoded value = spr_filled_value(decoder, spr_cell_count(decoder, type), 0);
    spr_leaf *leaves = spr_leaves_of(decoder, type, (spr_matrix_layout){0});
    for (uint32_t index = 0; index < value.count && has_room_for(decoder, argument, type);
         index++) {
        uint64_t bits = spr_read_bits((const unsigned char *)argument->bytes + leaves[index].offset,
                                      (leaves[index].type.width + 7U) / 8);
        value.cells[index] =
            spr_constant_cell(decoder, bits & spr_width_mask(leaves[index].type.width));
    }
    spr_pool_free(decoder->pool, leaves);
    return value;
}

static spr_decoded pointer_to_argument(spr_decoder *decoder, spr_type type, uint32_t index)
{
    const sprig_argument *argument = &decoder->program->options->arguments[index];
    spr_region *region = &decoder->program->regions.items[index + 1];
    uint32_t storage = spr_type_storage_class(decoder->context, type);
    region->is_read_only = storage == SPR_StorageClass_UniformConstant;
    if (storage == SPR_StorageClass_Workgroup) {
        spr_region local = {
            .size = argument->size, .sharing = SPR_SHARED_BY_WORKGROUP, .name = region->name};
        return region_pointer(decoder, add_region(decoder, local));
    }
    if (storage ==
        SPR_StorageClass_Function) { /* Each invocation has its own copy of the struct. */
        region->sharing = SPR_SHARED_BY_NONE;
        region->initial = region->bytes;
        spr_add_step(decoder, step_reset_variable, 0, 0, 0)->offset = index + 1;
    }
    return argument->bytes ? region_pointer(decoder, index + 1) : spr_filled_value(decoder, 1, 0);
}

spr_decoded spr_parameter_value(spr_decoder *decoder, spr_op parameter, uint32_t position)
{
    const sprig_context *context = decoder->context;
    const sprig_run_options *options = decoder->program->options;
    spr_type type = spr_op_type(context, parameter);
    uint32_t index = 0;
    for (uint32_t passed = 0; index < options->argument_count; index++) {
        if (options->arguments[index].kind == SPRIG_ARGUMENT_PARAMETER && passed++ == position) {
            break;
        }
    }
    if (index == options->argument_count) {
        spr_refuse(decoder, "no argument is given for the parameter %u", position);
        return spr_filled_value(decoder, 0, 0);
    }
    name_argument(decoder, index, parameter);
    if (spr_type_is_pointer(context, type)) {
        return pointer_to_argument(decoder, type, index);
    }
    if (spr_type_is_scalar(context, type) || spr_type_element(context, type, 0)) {
        return read_argument_value(decoder, &options->arguments[index], type);
    }
    return spr_filled_value(decoder, 1,
                            spr_constant_cell(decoder, spr_argument_handle(decoder, type, index)));
}

static bool is_by_value(spr_decoder *decoder, spr_op parameter)
{
    spr_decorations walk = {spr_attributes(decoder->context, parameter), decoder->pool};
    while (spr_decorations_next(decoder->context, &walk)) {
        if (walk.decoration == SPR_Decoration_FuncParamAttr &&
            spr_refs_at(walk.parameters, 0) == SPR_LITERAL(SPR_FunctionParameterAttribute_ByVal)) {
            return true;
        }
    }
    return false;
}

spr_decoded spr_argument_for(spr_decoder *decoder, spr_op parameter, spr_ref operand)
{
    spr_decoded value = spr_value_of(decoder, operand);
    if (!is_by_value(decoder, parameter)) {
        return value;
    }
    uint64_t size = size_in_memory(decoder, spr_variable_data_type(decoder->context, parameter));
    spr_decoded copy =
        region_pointer(decoder, add_variable_region(decoder, parameter, SPR_SHARED_BY_NONE, size));
    spr_add_step(decoder, spr_step_copy_memory, copy.cells[0], value.cells[0],
                 spr_constant_cell(decoder, size));
    for (int index = 0; index < 3; index++) {
        spr_add_detail(decoder, spr_cell_register(decoder, spr_constant_cell(decoder, 1)));
    }
    return copy;
}
