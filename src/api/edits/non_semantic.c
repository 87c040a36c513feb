/* Removing what does not change the meaning of a module, and needs an extension of a device. */
#include "api/entry.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/record.h"
#include "ir/rewrite.h"
#include "ir/substitute.h"

#include <sprig/edit.h>

static spr_ref strip_non_semantic_node(void *user, spr_ref ref)
{
    const spr_substitution *substitution = user;
    sprig_context *context = substitution->context;
    unsigned kind = spr_kind_of(context, ref);
    if (kind == SPR_NODE_DICTIONARY) {
        return spr_dictionary_without(context, ref,
                                      SPR_REFS(SPR_DECORATION_KEY(UserSemantic),
                                               SPR_DECORATION_KEY(UserTypeGOOGLE),
                                               SPR_DECORATION_KEY(CounterBuffer)));
    }
    /* Two structs that differed only in such decorations are still two types. */
    spr_node attributes = spr_node_link(context, ref);
    if (kind != SPR_OP_TypeStruct || attributes == spr_node_link(context, substitution->original) ||
        spr_dictionary_get(context, attributes, SPR_KEY_IDENTIFIER)) {
        return ref;
    }
    spr_node number = spr_i32(context, context->nodes.count);
    return spr_node_with_link(context, ref,
                              spr_dictionary_with(context, attributes, SPR_KEY_DISTINCT, number));
}

static void drop_non_semantic_extensions(sprig_context *context, spr_op module)
{
    spr_node vce = spr_operand(context, module, SPR_MODULE_REQUIRES);
    spr_node extensions =
        spr_list_without(context, spr_record_field(context, vce, SPR_VCE_EXTENSIONS),
                         SPR_REFS(SPR_LITERAL(SPR_Extension_SPV_KHR_non_semantic_info),
                                  SPR_LITERAL(SPR_Extension_SPV_KHR_relaxed_extended_instruction),
                                  SPR_LITERAL(SPR_Extension_SPV_GOOGLE_hlsl_functionality1),
                                  SPR_LITERAL(SPR_Extension_SPV_GOOGLE_user_type),
                                  SPR_LITERAL(SPR_Extension_SPV_GOOGLE_decorate_string)));
    vce =
        spr_record_make(context, SPR_RECORD_VCE,
                        SPR_REFS(spr_record_field(context, vce, SPR_VCE_VERSION),
                                 spr_record_field(context, vce, SPR_VCE_CAPABILITIES), extensions));
    spr_set_operand(context, module, SPR_MODULE_REQUIRES, vce);
}

SPR_RARE static sprig_status strip_non_semantic_entry(sprig_context *context, sprig_op root)
{
    spr_op module = spr_module_to_edit(context, root);
    if (!module) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_pool *pool = spr_scratch_create(context);
    spr_substitution stripper = {context, pool, 0, strip_non_semantic_node, &stripper};
    for (spr_op op = spr_first_child(context, module), next = 0; op; op = next) {
        next = spr_walk_next(context, module, op);
        if (spr_is_non_semantic_op(context, op)) {
            spr_erase(context, op);
        } else {
            spr_substitute_in_op(&stripper, op);
        }
    }
    drop_non_semantic_extensions(context, module);
    spr_pool_destroy(pool);
    return SPRIG_OK;
}

sprig_status sprig_module_strip_non_semantic(sprig_context *context, sprig_op module)
{
    SPR_RETURN_GUARDED(context, strip_non_semantic_entry(context, module));
}
