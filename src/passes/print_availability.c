/* --test-spirv-op-availability: reports what each op of a function needs, as MLIR's pass does. */
#include "analysis/requirements.h"
#include "ir/walk.h"
#include "passes/passes.h"
#include "spelling/report.h"

typedef struct op_summary {
    uint32_t first_version;
    uint32_t last_version;
    spr_buffer extensions;
    spr_buffer capabilities;
} op_summary;

/* Adds "[A, B] " unless the list is empty or there already. */
static void put_choice_list(spr_buffer *out, spr_kind kind, const uint16_t *list, const char *extra)
{
    if (*list == SPR_LIST_END) {
        return;
    }
    spr_buffer item = {.pool = out->pool};
    spr_put_char(&item, '[');
    for (size_t index = 0; list[index] != SPR_LIST_END; index++) {
        spr_put_separator(&item, index);
        spr_put(&item, spr_enumerant_string(kind, list[index]));
    }
    spr_put_format(&item, "%s] ", extra);
    if (!strstr(spr_buffer_text(out).bytes, spr_buffer_text(&item).bytes)) {
        spr_put_text(out, spr_buffer_text(&item));
    }
}

static void summarize_requirement(op_summary *summary, const spr_requirement *requirement)
{
    uint16_t capability = requirement->capabilities[0];
    spr_requirement origin = *requirement;
    if (origin.extensions[0] == SPR_LIST_END && capability != SPR_LIST_END) {
        origin.extensions = spr_capability_requirement(capability).extensions;
    }
    uint32_t first = origin.extensions[0] == SPR_LIST_END
                         ? origin.first_version
                         : spr_extension_first_version(origin.extensions[0]);
    /* MLIR shows the version that took an extension in, not one that the extension builds on. */
    if (origin.extensions[0] != SPR_LIST_END && origin.first_version <= SPR_LATEST_VERSION &&
        origin.first_version > 0) {
        first = 0;
    }
    if (first > summary->first_version && first <= SPR_LATEST_VERSION) {
        summary->first_version = first;
    }
    if (origin.last_version < summary->last_version) {
        summary->last_version = origin.last_version;
    }
    /* A graph is of no use without the tensors that it works on. */
    put_choice_list(&summary->extensions, SPR_KIND_Extension, origin.extensions,
                    capability == SPR_Capability_GraphARM ? ", SPV_ARM_tensors" : "");
    put_choice_list(&summary->capabilities, SPR_KIND_Capability, origin.capabilities, "");
}

static void report_op(const spr_pass_call *call, spr_op op, spr_buffer *out)
{
    spr_pool *pool = spr_scratch_create(call->context);
    spr_requirements requirements = {.context = call->context, .pool = pool};
    /* The older spelling is from the time of SPIR-V 1.5. */
    uint32_t latest = call->context->has_older_spelling ? 5 : SPR_LATEST_VERSION;
    op_summary summary = {0, latest, {.pool = pool}, {.pool = pool}};
    spr_requirements_add_instruction(&requirements, op);
    for (uint32_t index = 0; index < requirements.found.count; index++) {
        summarize_requirement(&summary, &requirements.found.items[index]);
    }
    const char *name = spr_op_name(call->context, op);
    spr_put_format(out, "%s min version: v1.%u\n", name, (unsigned)summary.first_version);
    spr_put_format(out, "%s max version: v1.%u\n", name, (unsigned)summary.last_version);
    spr_put_format(out, "%s extensions: [ %s]\n", name, spr_buffer_text(&summary.extensions).bytes);
    spr_put_format(out, "%s capabilities: [ %s]\n", name,
                   spr_buffer_text(&summary.capabilities).bytes);
    spr_pool_destroy(pool);
}

static void report_nested(const spr_pass_call *call, spr_op op, spr_buffer *out)
{
    SPR_WALK (call->context, walk, op) {
        unsigned opcode = spr_opcode(call->context, walk.op);
        if (spr_walk_is_past(call->context, &walk) && spr_opcode_is_in_dialect(opcode) &&
            opcode != SPR_OP_Label) {
            report_op(call, walk.op, out);
        }
    }
}

bool spr_pass_print_availability(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    spr_buffer out = {.pool = call->pool};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, call->op)) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_FUNC_FUNC || opcode == SPR_OP_GraphARM) {
            spr_put_format(&out, "%.*s\n", SPR_TEXT_ARGUMENTS(spr_symbol_name(context, op)));
            report_nested(call, op, &out);
        }
    }
    const sprig_sink *sink = &context->report;
    if (sink->write && out.length > 0) {
        sink->write(sink->user, out.bytes, out.length);
    }
    return true;
}
