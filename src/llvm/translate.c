/* A translation from start to end. */
#include "api/entry.h"
#include "ir/rewrite.h"
#include "opencl/opencl.h"
#include "passes/legalize.h"
#include "llvm/translator.h"

/* LLVM keeps no positions, so errors point at the line that starts a definition. */
static void find_definitions(cl_translator *translator, spr_text text)
{
    for (const char *line = text.bytes; *line; line += *line == '\n') {
        const char *name = line + strcspn(line, "@\n");
        if (*name == '@' && (name == line || strncmp(line, "define ", strlen("define ")) == 0)) {
            spr_text key = {name + 1, strcspn(name + 1, " (=\n")};
            *spr_text_map_slot(translator->pool, &translator->definitions, key) =
                translator->start + (uint32_t)(name - text.bytes);
        }
        line = name + strcspn(name, "\n");
    }
}

static void cast_arguments(sprig_context *context, spr_op call)
{
    spr_type callee = spr_type_of(context, spr_operand(context, call, 0));
    spr_refs types = spr_function_type_parameters(context, callee);
    spr_builder builder = spr_builder_for(context, call);
    for (uint32_t index = 0; index < types.count; index++) {
        spr_ref argument = spr_operand(context, call, index + 1);
        spr_set_operand(context, call, index + 1,
                        spr_build_bitcast(&builder, argument, types.items[index]));
    }
}

static void mark_operands_used(cl_translator *translator, spr_sparse_table *used, spr_op op)
{
    spr_refs operands = spr_operands(translator->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_value(operands.items[index])) {
            spr_sparse_set(translator->pool, used, operands.items[index], true);
        }
    }
}

/* Casts and lanes that nothing took would still need their capabilities. Only a phi comes before
 * what it uses, so one walk backwards finds them. */
static void remove_unused(cl_translator *translator, spr_sparse_table *used, spr_op function)
{
    sprig_context *context = translator->context;
    for (spr_op block = spr_last_child(context, function); block;
         block = spr_previous(context, block)) {
        for (spr_op op = spr_last_child(context, block), previous = 0; op; op = previous) {
            previous = spr_previous(context, op);
            if (spr_op_has(context, op, SPR_IS_PURE) && !spr_sparse_get(used, op)) {
                spr_erase(context, op);
            } else {
                mark_operands_used(translator, used, op);
            }
        }
    }
}

/* What is left to do once the builtins are gone. */
static void finish_functions(cl_translator *translator)
{
    sprig_context *context = translator->context;
    spr_sparse_table used = {0};
    SPR_FOR_CHILDREN (context, function, translator->module_block) {
        SPR_FOR_NESTED (context, op, function) {
            if (spr_opcode(context, op) == SPR_OP_FunctionCall) {
                cast_arguments(context, op);
            } else if (spr_opcode(context, op) == SPR_OP_Phi) {
                mark_operands_used(translator, &used, op);
            }
        }
        remove_unused(translator, &used, function);
    }
}

static spr_op translate_or_fail(cl_translator *translator)
{
    if (setjmp(translator->failure)) {
        return 0;
    }
    return cl_translate_module(translator);
}

static bool fit_to_target(cl_translator *translator, spr_op module)
{
    sprig_context *context = translator->context;
    const spr_environment *environment = translator->environment;
    uint32_t version = environment ? environment->last_version : SPR_LATEST_VERSION;
    if (!spr_lower_opencl_builtins(context, module, version)) {
        return false;
    }
    finish_functions(translator);
    spr_deduction_options options = {
        .environment = environment,
        .wanted_version = environment && environment->client == SPR_CLIENT_NONE ? version : 0,
        .takes_advice = true,
    };
    return spr_ensure_verified(context, (sprig_op){module}) &&
           spr_deduce_requirements(context, translator->pool, module, &options);
}

SPR_RARE static sprig_status translate_entry(sprig_context *context, LLVMModuleRef input,
                                             sprig_llvm_options options, sprig_op *result)
{
    const char *name = options.environment;
    const spr_environment *environment = name ? spr_environment_by_name(spr_text_of(name)) : NULL;
    if (name && !environment) {
        return spr_status_of(spr_error(context, 0, "there is no environment '%s'", name));
    }
    spr_source_record source =
        options.source ? cl_add_source(context, options.source) : (spr_source_record){0};
    cl_translator translator = {
        .context = context,
        .pool = spr_scratch_create(context),
        .environment = environment,
        .start = source.base,
        .source = input,
        .llvm = LLVMGetModuleContext(input),
        .byte_type = spr_integer_type(context, 8, SPR_SIGNLESS),
        .builder = {.context = context, .position = source.base},
    };
    if (source.base) {
        find_definitions(&translator, source.text);
    }
    spr_op module = translate_or_fail(&translator);
    bool is_translated = module && fit_to_target(&translator, module);
    spr_pool_destroy(translator.pool);
    if (is_translated) {
        result->index = module;
    }
    return spr_status_of(is_translated);
}

sprig_status sprig_llvm_translate(sprig_context *context, LLVMModuleRef input,
                                  const sprig_llvm_options *options, sprig_op *module)
{
    SPR_RETURN_GUARDED(
        context,
        translate_entry(context, input, options ? *options : (sprig_llvm_options){0}, module));
}
