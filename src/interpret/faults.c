/* Saying what went wrong, where, and in which invocation. */
#include "interpret/machine.h"
#include "spelling/report.h"

#include <inttypes.h>
#include <stdio.h>

spr_invocation_name spr_name_invocation(const spr_program *program, uint64_t group, uint32_t local)
{
    uint64_t global[3];
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = program->group_size[axis];
        global[axis] = group % program->groups[axis] * size + local % size +
                       program->options->global_offset[axis];
        group /= program->groups[axis];
        local /= size;
    }
    spr_invocation_name name;
    (void)snprintf(name.text, sizeof name.text, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
                   global[0], global[1], global[2]);
    return name;
}

const spr_step *spr_fail(spr_worker *worker, const spr_step *step, uint64_t lane,
                         const char *format, ...)
{
    spr_fault *fault = &worker->fault;
    spr_invocation_name name = spr_name_invocation(worker->program, worker->group,
                                                   worker->first_invocation + (uint32_t)lane);
    size_t length =
        (size_t)snprintf(fault->message, sizeof fault->message, "invocation %s ", name.text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->message + length, sizeof fault->message - length, format, arguments);
    va_end(arguments);
    fault->step = step;
    __atomic_store_n(&worker->dispatch->has_failed, true, __ATOMIC_RELAXED);
    return NULL;
}

bool spr_require_defined(spr_worker *worker, const spr_step *step, uint32_t number, const char *use)
{
    uint64_t lanes = worker->wave->undefined[number] & worker->active;
    if (SPR_LIKELY(!lanes)) {
        return true;
    }
    spr_fail(worker, step, spr_lowest_bit(lanes), "uses an uninitialized value %s", use);
    return false;
}

/* Such as " at blur.comp:4", or nothing if the op has no source line. */
static const char *source_line_phrase(sprig_context *context, spr_op op)
{
    spr_buffer phrase = {.pool = context->pool};
    spr_ref file = 0;
    uint32_t line = spr_op_source_line(context, op, &file);
    if (spr_kind_of(context, file) == SPR_NODE_DEBUG_STRING) {
        file = spr_node_operand(context, file, 0);
    }
    if (file) {
        spr_put_format(&phrase, " at %s:%u", spr_string_text(context, file).bytes, line);
    }
    return spr_buffer_text(&phrase).bytes;
}

bool spr_report_at(sprig_context *context, spr_op op, const char *message)
{
    const char *line = source_line_phrase(context, op);
    return spr_error(context, spr_op_at(context, op)->position, "in '%s'%s: %s",
                     spr_op_name(context, op), line, message);
}

void spr_report_fault(sprig_context *context, const spr_fault *fault)
{
    spr_report_at(context, fault->step->op, fault->message);
    if (fault->other) {
        spr_op_note(context, fault->other->op, "%s%s", fault->other_role,
                    source_line_phrase(context, fault->other->op));
    }
}
