/* Puts the modules of a file into one, as MLIR's module combiner does. */
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "link/linker.h"
#include "passes/passes.h"
#include "spelling/report.h"

static bool have_same_header(const sprig_context *context, spr_op first, spr_op second)
{
    for (uint32_t place = SPR_MODULE_ADDRESSING; place <= SPR_MODULE_REQUIRES; place++) {
        if (spr_operand(context, first, place) != spr_operand(context, second, place)) {
            return false;
        }
    }
    return true;
}

bool spr_pass_combine_modules(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    spr_words modules = {0};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, call->op)) {
        if (spr_opcode(context, op) != SPR_OP_MODULE) {
            continue;
        }
        spr_words_push(call->pool, &modules, op);
        if (!have_same_header(context, modules.items[0], op)) {
            spr_op_error(context, op,
                         "must have the models and the 'requires' of the first module");
            return spr_op_note(context, modules.items[0], "the first module is here");
        }
    }
    if (modules.count == 0) {
        return true;
    }
    spr_buffer log = {.pool = call->pool};
    spr_node trailer = spr_attribute(context, call->op, SPR_KEY_TRAILING_TEXT);
    spr_put_text(&log, spr_string_text(context, trailer));
    spr_linker linker = {context, call->pool, &log, .renames_entry_points = true};
    spr_combine_modules(&linker, SPR_REFS_OF(&modules));
    spr_merge_duplicates(&linker);
    spr_op body = spr_first_child(context, linker.module);
    spr_complete_interfaces(context, call->pool, spr_first_child(context, body), 0, false);
    spr_insert(context, spr_parent(context, modules.items[0]), modules.items[0], linker.module);
    for (uint32_t index = 0; index < modules.count; index++) {
        spr_erase(context, modules.items[index]);
    }
    if (log.length > 0) {
        spr_set_attribute(context, call->op, SPR_KEY_TRAILING_TEXT,
                          spr_string(context, spr_buffer_text(&log)));
    }
    return true;
}
