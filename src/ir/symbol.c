#include "ir/symbol.h"

#include "support/buffer.h"

static spr_node numbered_name(sprig_context *context, spr_text stem, const char *separator,
                              uint32_t number)
{
    spr_buffer text = {.pool = context->pool};
    spr_put_text(&text, stem);
    spr_put(&text, separator);
    spr_put_unsigned(&text, number);
    spr_node name = spr_string(context, spr_buffer_text(&text));
    spr_pool_free(context->pool, text.bytes);
    return name;
}

spr_node spr_fresh_name(sprig_context *context, uint32_t *counter)
{
    uint32_t known_count = context->nodes.count;
    spr_node name = 0;
    while (context->nodes.count == known_count) {
        name = numbered_name(context, spr_text_of(SPR_MADE_UP_PREFIX), "", ++*counter);
    }
    return name;
}

bool spr_take_name(spr_name_scope *scope, spr_node name)
{
    uint32_t *suffix = spr_sparse_slot(scope->pool, &scope->next_suffixes, spr_index(name));
    bool is_free = *suffix == 0;
    *suffix += is_free;
    return is_free;
}

void spr_take_symbol_names(spr_name_scope *scope, spr_op module)
{
    const sprig_context *context = scope->context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        spr_take_name(scope, spr_attribute(context, op, SPR_KEY_SYMBOL_NAME));
    }
}

spr_node spr_unique_name(spr_name_scope *scope, spr_node wanted)
{
    spr_node name = wanted;
    while (!spr_take_name(scope, name)) {
        uint32_t suffix =
            (*spr_sparse_slot(scope->pool, &scope->next_suffixes, spr_index(wanted)))++;
        name = numbered_name(scope->context, spr_string_text(scope->context, wanted), "_", suffix);
    }
    return name;
}
