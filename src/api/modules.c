/* Finding a `spirv.module` among the ops around it. */
#include "api/entry.h"
#include "ir/source.h"

#include <stdio.h>

enum {
    MOST_MODULES_LISTED = 20
};

static spr_op module_after(const sprig_context *context, spr_op root, spr_op previous)
{
    spr_op op = previous ? spr_walk_past(context, root, previous) : root;
    while (op && spr_opcode(context, op) != SPR_OP_MODULE) {
        op = spr_walk_next(context, root, op);
    }
    return op;
}

sprig_op sprig_module_next(const sprig_context *context, sprig_op root, sprig_op previous)
{
    if (root.index >= context->ops.count || previous.index >= context->ops.count) {
        return (sprig_op){0};
    }
    spr_op holder = previous.index;
    while (holder && holder != root.index) {
        holder = spr_parent(context, holder);
    }
    bool is_within = holder || !previous.index;
    return (sprig_op){is_within ? module_after(context, root.index, previous.index) : 0};
}

/* Its own name, or failing that the name of the module that it stands in. */
static spr_text module_label(const sprig_context *context, spr_op module)
{
    spr_text name = spr_symbol_name(context, module);
    return name.length > 0 ? name : spr_symbol_name(context, spr_owner(context, module));
}

static bool module_answers_to(const sprig_context *context, spr_op module, unsigned number,
                              const char *name)
{
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%u", number);
    name += name[0] == '@';
    return strcmp(name, digits) == 0 || spr_text_is(spr_symbol_name(context, module), name) ||
           spr_text_is(spr_symbol_name(context, spr_owner(context, module)), name);
}

static void list_modules(sprig_context *context, spr_op root)
{
    unsigned number = 0;
    for (spr_op module = 0; (module = module_after(context, root, module)) != 0;) {
        spr_position position = spr_op_at(context, module)->position;
        spr_text label = module_label(context, module);
        if (++number > MOST_MODULES_LISTED) {
            spr_note(context, position, "more modules follow from here");
            return;
        }
        if (label.length > 0) {
            spr_note(context, position, "module %u is '%.*s'", number, SPR_TEXT_ARGUMENTS(label));
        } else {
            spr_note(context, position, "module %u has no name", number);
        }
    }
}

spr_op spr_find_module(sprig_context *context, spr_op root, const char *name)
{
    spr_op found = 0;
    unsigned count = 0;
    unsigned matches = 0;
    for (spr_op module = 0; (module = module_after(context, root, module)) != 0;) {
        count++;
        if (!name || module_answers_to(context, module, count, name)) {
            found = matches < 2 ? module : found;
            matches++;
        }
    }
    if (matches == 1) {
        return found;
    }
    spr_position position = spr_op_at(context, found ? found : root)->position;
    if (!position) { /* An implicit module. */
        position =
            spr_op_at(context, spr_first_child(context, spr_first_child(context, root)))->position;
    }
    if (count == 0) {
        spr_error(context, position, "the input holds no 'spirv.module'");
    } else if (matches == 0) {
        spr_error(context, position, "there is no module called '%s'", name);
    } else if (name) {
        spr_error(context, position, "%u modules are called '%s'; pick one by its number", matches,
                  name);
    } else {
        spr_error(context, position,
                  "the input holds %u modules; pick one by name or number with --module", count);
    }
    list_modules(context, root);
    return 0;
}

SPR_RARE static sprig_status find_module_entry(sprig_context *context, sprig_op root,
                                               const char *name, sprig_op *module)
{
    spr_op found = spr_check_handle(context, root) ? spr_find_module(context, root.index, name) : 0;
    if (found) {
        module->index = found;
    }
    return spr_status_of(found != 0);
}

sprig_status sprig_module_find(sprig_context *context, sprig_op root, const char *name,
                               sprig_op *module)
{
    SPR_RETURN_GUARDED(context, find_module_entry(context, root, name, module));
}
