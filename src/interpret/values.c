/* Cells, registers, and the values of operands. */
#include "interpret/decoder.h"
#include "spelling/report.h"

#define CONSTANT_CELL (UINT64_C(1) << 32) /* Above an index in `constants`. */

enum {
    MOST_CELLS = 1 << 24,
    MOST_STEPS = 1 << 22,
    DEEPEST_VALUE = 64,
};

void spr_refuse(spr_decoder *decoder, const char *format, ...)
{
    if (decoder->has_failed) {
        return;
    }
    decoder->has_failed = true;
    spr_buffer message = {.pool = decoder->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    spr_report_at(decoder->context, decoder->op, spr_buffer_text(&message).bytes);
}

/* Cells and steps. */

spr_cell spr_constant_cell(spr_decoder *decoder, uint64_t bits)
{
    if (bits == 0) {
        return SPR_ZERO_REGISTER;
    }
    SPR_PUSH(decoder->pool, &decoder->constants, bits);
    return CONSTANT_CELL | (decoder->constants.count - 1);
}

bool spr_is_constant_cell(const spr_decoder *decoder, spr_cell cell, uint64_t *bits)
{
    *bits = cell & CONSTANT_CELL ? decoder->constants.items[(uint32_t)cell] : 0;
    return cell == SPR_ZERO_REGISTER || cell & CONSTANT_CELL;
}

uint32_t spr_new_register(spr_decoder *decoder)
{
    SPR_PUSH(decoder->pool, &decoder->program->initial_registers, 0);
    return decoder->program->initial_registers.count - 1;
}

uint32_t spr_cell_register(spr_decoder *decoder, spr_cell cell)
{
    uint64_t bits = 0;
    if (!spr_is_constant_cell(decoder, cell, &bits) || bits == 0) {
        return (uint32_t)cell;
    }
    uint32_t *number = spr_map_slot(decoder->pool, &decoder->constant_registers, bits);
    if (!*number) {
        *number = spr_new_register(decoder);
        SPR_LAST(&decoder->program->initial_registers) = bits;
    }
    return *number;
}

spr_step *spr_add_step(spr_decoder *decoder, spr_step_function *run, spr_cell first,
                       spr_cell second, spr_cell third)
{
    spr_program *program = decoder->program;
    if (program->steps.count >= MOST_STEPS) {
        spr_refuse(decoder, "the kernel is too large for the built-in device");
        program->steps.count--;
    }
    spr_step step = {.run = run, .op = decoder->op, .details = program->details.count};
    step.operands[0] = spr_cell_register(decoder, first);
    step.operands[1] = spr_cell_register(decoder, second);
    step.operands[2] = spr_cell_register(decoder, third);
    SPR_PUSH(decoder->pool, &program->steps, step);
    return &SPR_LAST(&program->steps);
}

spr_cell spr_add_result(spr_decoder *decoder)
{
    return SPR_LAST(&decoder->program->steps).result = spr_new_register(decoder);
}

void spr_add_detail(spr_decoder *decoder, uint32_t word)
{
    spr_words_push(decoder->pool, &decoder->program->details, word);
    SPR_LAST(&decoder->program->steps).detail_count++;
}

static spr_cell add_scalar_step(spr_expander *expander, const spr_scalar_op *op,
                                const spr_cell operands[SPR_SCALAR_OPERANDS])
{
    spr_decoder *decoder = (spr_decoder *)expander;
    uint64_t bits[SPR_SCALAR_OPERANDS];
    bool is_constant = true;
    for (int index = 0; index < SPR_SCALAR_OPERANDS; index++) {
        is_constant &= spr_is_constant_cell(decoder, operands[index], &bits[index]);
    }
    if (is_constant) {
        return spr_constant_cell(decoder, spr_scalar_apply(op, bits[0], bits[1], bits[2]));
    }
    bool adds_nothing = op->opcode == SPR_OP_IAdd && operands[1] == SPR_ZERO_REGISTER;
    if (adds_nothing || (op->opcode == SPR_OP_UConvert && op->result.width >= op->operand.width)) {
        return operands[0];
    }
    spr_step *step = spr_add_step(decoder, NULL, operands[0], operands[1], operands[2]);
    step->scalar = *op;
    step->lanes = spr_lanes_function_for(op);
    return spr_add_result(decoder);
}

static spr_cell add_constant_cell(spr_expander *expander, uint64_t bits)
{
    return spr_constant_cell((spr_decoder *)expander, bits);
}

void spr_start_values(spr_decoder *decoder)
{
    decoder->expander = (spr_expander){add_scalar_step, add_constant_cell};
    while (spr_new_register(decoder) < SPR_UNDEFINED_REGISTER) {
    }
    SPR_RESERVE(decoder->pool, &decoder->program->details, 1);
}

static const spr_step *step_assign(spr_worker *worker, const spr_step *step)
{
    uint64_t *target = spr_register(worker, step->result);
    const uint64_t *source = spr_register(worker, step->operands[0]);
    if (worker->active_count == worker->lane_span && worker->lane_span > 4) {
        memcpy(target + worker->first_lane, source + worker->first_lane,
               worker->lane_span * sizeof *target);
    } else {
        SPR_FOR_LANES(lane, worker->active)
        {
            target[lane] = source[lane];
        }
    }
    spr_set_undefined(worker, step->result, worker->wave->undefined[step->operands[0]]);
    return step + 1;
}

void spr_assign(spr_decoder *decoder, spr_decoded target, spr_decoded source)
{
    if (source.matrix.stride || source.buffer_count) {
        spr_refuse(decoder, "the built-in device cannot pass on a pointer into a laid-out matrix, "
                            "or to an array of buffers");
    }
    for (uint32_t index = 0; index < target.count && index < source.count; index++) {
        if (target.cells[index] != source.cells[index]) {
            spr_add_step(decoder, step_assign, source.cells[index], 0, 0)->result =
                (uint32_t)target.cells[index];
        }
    }
}

spr_decoded spr_copy_of(spr_decoder *decoder, spr_decoded source)
{
    spr_decoded copy = spr_new_registers(decoder, source.count);
    spr_assign(decoder, copy, source);
    return copy;
}

/* Types. */

static bool spend_cells(spr_decoder *decoder, uint64_t count)
{
    decoder->cell_total += count;
    if (decoder->cell_total > MOST_CELLS || decoder->depth > DEEPEST_VALUE) {
        spr_refuse(decoder,
                   "the values are too large, or nested too deeply, for the built-in device");
    }
    return !decoder->has_failed;
}

/* More than any value may have, if the type is that large or has no fixed size. */
uint32_t spr_cell_count(spr_decoder *decoder, spr_type type)
{
    const sprig_context *context = decoder->context;
    unsigned kind = spr_kind_of(context, type);
    if (kind != SPR_OP_TypeStruct && !spr_type_element(context, type, 0)) {
        return type && type != SPR_TYPE_VOID;
    }
    uint64_t count = spr_map_get(&decoder->cell_counts, type);
    if (count || !spend_cells(decoder, 0)) {
        return (uint32_t)(count ? count - 1 : 0);
    }
    uint64_t parts = spr_layout_count(&decoder->layout, type);
    decoder->depth++;
    if (kind == SPR_OP_TypeStruct) {
        for (uint32_t index = 0; index < parts; index++) {
            count += spr_cell_count(decoder, spr_type_element(context, type, index));
        }
    } else {
        parts = parts && parts <= MOST_CELLS ? parts : MOST_CELLS + 1;
        count = parts * spr_cell_count(decoder, spr_type_element(context, type, 0));
    }
    decoder->depth--;
    count = count > MOST_CELLS ? MOST_CELLS + 1 : count;
    *spr_map_slot(decoder->pool, &decoder->cell_counts, type) = (uint32_t)count + 1;
    return (uint32_t)count;
}

spr_decoded spr_part_of(spr_decoder *decoder, spr_decoded whole, spr_type type, uint64_t index)
{
    const sprig_context *context = decoder->context;
    uint32_t count = spr_cell_count(decoder, spr_type_element(context, type, index));
    uint64_t start = index * count;
    if (spr_kind_of(context, type) == SPR_OP_TypeStruct && spend_cells(decoder, index / 16)) {
        start = 0;
        for (uint32_t member = 0; member < index; member++) {
            start += spr_cell_count(decoder, spr_type_element(context, type, member));
        }
    }
    if (start + count > whole.count) {
        return spr_filled_value(decoder, count, SPR_UNDEFINED_REGISTER);
    }
    return (spr_decoded){whole.cells + start, count, whole.is_promoted};
}

spr_scalar_type spr_cell_type(const spr_decoder *decoder, spr_type type)
{
    spr_scalar_type scalar = spr_scalar_type_of(decoder->context, type);
    return scalar.width ? scalar : SPR_SCALAR_INTEGER(decoder->pointer_width);
}

/* Values. */

/* There is one cell more than the count says, so that even an empty value has a first. */
spr_decoded spr_filled_value(spr_decoder *decoder, uint32_t count, spr_cell cell)
{
    count = spend_cells(decoder, count) ? count : 0;
    spr_decoded value = {spr_pool_take(decoder->pool, (count + 1) * sizeof cell), count};
    for (uint32_t index = 0; index <= count; index++) {
        value.cells[index] = cell;
    }
    return value;
}

spr_decoded spr_new_registers(spr_decoder *decoder, uint32_t count)
{
    spr_decoded value = spr_filled_value(decoder, count, SPR_ZERO_REGISTER);
    for (uint32_t index = 0; index < value.count; index++) {
        value.cells[index] = spr_new_register(decoder);
    }
    return value;
}

static uint32_t value_key(spr_ref ref)
{
    return spr_is_node(ref) ? ref : spr_index(ref);
}

void spr_set_value(spr_decoder *decoder, spr_ref ref, spr_decoded value)
{
    SPR_PUSH(decoder->pool, &decoder->values, value);
    *spr_map_slot(decoder->pool, &decoder->value_places, value_key(ref)) = decoder->values.count;
}

/* The parts repeat if they are too few, as those of a replicated composite are. */
static spr_decoded value_of_node(spr_decoder *decoder, spr_node node)
{
    const sprig_context *context = decoder->context;
    unsigned kind = spr_kind_of(context, node);
    spr_cell fill = kind == SPR_NODE_UNDEFINED
                        ? SPR_UNDEFINED_REGISTER
                        : spr_constant_cell(decoder, spr_number_bits(context, node));
    spr_decoded value =
        spr_filled_value(decoder, spr_cell_count(decoder, spr_type_of(context, node)), fill);
    spr_refs parts = spr_node_operands(context, node);
    uint32_t filled = 0;
    for (uint32_t index = 0; index < parts.count; index++) {
        spr_decoded part = spr_value_of(decoder, parts.items[index]);
        for (uint32_t cell = 0; cell < part.count && filled < value.count; cell++) {
            value.cells[filled++] = part.cells[cell];
        }
    }
    for (uint32_t cell = filled; filled > 0 && cell < value.count; cell++) {
        value.cells[cell] = value.cells[cell - filled];
    }
    return value;
}

/* A constant that holds an address is decoded as an instruction is, and that folds. */
static spr_decoded value_of_symbol(spr_decoder *decoder, spr_op symbol)
{
    const sprig_context *context = decoder->context;
    unsigned opcode = spr_opcode(context, symbol);
    spr_refs operands = spr_operands(context, symbol);
    spr_node known =
        spr_default_value(spr_layout_defaults(&decoder->layout), spr_symbol_ref(symbol));
    if (known) {
        return spr_value_of(decoder, known);
    }
    spr_op user = decoder->op;
    decoder->op = symbol;
    if (opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR) {
        spr_decoded pointer = spr_declare_variable(decoder, symbol);
        pointer.is_volatile =
            spr_has_decoration(context, spr_attributes(context, symbol), SPR_Decoration_Volatile);
        spr_set_result(decoder, pointer);
        spr_words_push(decoder->pool, &decoder->globals, symbol);
    } else if (opcode == SPR_OP_SpecConstantOp) {
        spr_decode_instruction(decoder, spr_literal_value(context, operands.items[0]),
                               spr_refs_after(operands, 1));
    } else {
        spr_decode_instruction(decoder, opcode, operands);
    }
    decoder->op = user;
    return spr_value_of(decoder, symbol);
}

spr_decoded spr_value_of(spr_decoder *decoder, spr_ref operand)
{
    uint32_t place = spr_map_get(&decoder->value_places, value_key(operand));
    if (place) {
        return decoder->values.items[place - 1];
    }
    if (!operand || !spend_cells(decoder, 0)) {
        return spr_filled_value(decoder, 0, SPR_ZERO_REGISTER);
    }
    /* Any other value that has no cells yet is a phi or a parameter. */
    decoder->depth++;
    spr_decoded value =
        spr_is_node(operand) ? value_of_node(decoder, operand)
        : spr_is_symbol(operand)
            ? value_of_symbol(decoder, spr_index(operand))
            : spr_new_registers(decoder,
                                spr_cell_count(decoder, spr_type_of(decoder->context, operand)));
    decoder->depth--;
    spr_set_value(decoder, operand, value);
    return value;
}

uint64_t spr_required_constant(spr_decoder *decoder, spr_ref operand)
{
    uint64_t bits = spr_literal_value(decoder->context, operand);
    if (!spr_is_literal(decoder->context, operand) &&
        !spr_is_constant_cell(decoder, spr_cell_of(decoder, operand), &bits)) {
        spr_refuse(decoder, "the built-in device needs a constant where this has a variable value");
    }
    return bits;
}
