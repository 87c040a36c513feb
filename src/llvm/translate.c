/* A translation from start to end. */
#include "api/entry.h"
#include "ir/record.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "opencl/opencl.h"
#include "llvm/translator.h"

/* LLVM keeps no positions, so errors point at the line that starts a definition. */
static void find_definitions(spr_cl_translator *translator, spr_text text)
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

static void mark_operands_used(spr_cl_translator *translator, spr_sparse_table *used, spr_op op)
{
    spr_refs operands = spr_operands(translator->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_value(operands.items[index])) {
            spr_sparse_set(translator->pool, used, operands.items[index], true);
        }
    }
}

static bool is_removable(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    bool may_be_volatile = opcode == SPR_OP_Load || opcode == SPR_OP_ImageRead;
    return spr_op_has(context, op, SPR_IS_PURE | SPR_ONLY_READS) && !may_be_volatile;
}

/* Casts and lanes that nothing took would still need their capabilities. Only a phi comes before
 * what it uses, so one walk backwards finds them. */
static void remove_unused(spr_cl_translator *translator, spr_sparse_table *used, spr_op function)
{
    sprig_context *context = translator->context;
    for (spr_op block = spr_last_child(context, function); block;
         block = spr_previous(context, block)) {
        for (spr_op op = spr_last_child(context, block), previous = 0; op; op = previous) {
            previous = spr_previous(context, op);
            if (is_removable(context, op) && !spr_sparse_get(used, op)) {
                spr_erase(context, op);
            } else {
                mark_operands_used(translator, used, op);
            }
        }
    }
}

/* The grammar does not know this extension, so deduction cannot find it. */
static void allow_any_format(sprig_context *context, spr_op module)
{
    spr_node name = spr_string(context, spr_text_of("SPV_EXT_relaxed_printf_string_address_space"));
    spr_node requires = spr_record_make(context, SPR_RECORD_VCE,
                                        SPR_REFS(SPR_LITERAL(0), spr_array(context, 0, SPR_NO_REFS),
                                                 spr_array(context, 0, SPR_REFS(name))));
    spr_set_operands(context, module,
                     SPR_REFS(spr_operand(context, module, SPR_MODULE_ADDRESSING),
                              spr_operand(context, module, SPR_MODULE_MEMORY_MODEL), requires));
}

/* What is left to do once the builtins are gone. */
static void finish_functions(spr_cl_translator *translator)
{
    sprig_context *context = translator->context;
    spr_sparse_table used = {0};
    SPR_FOR_CHILDREN (context, function, translator->module_block) {
        SPR_FOR_NESTED (context, op, function) {
            if (spr_opcode(context, op) == SPR_OP_FunctionCall) {
                spr_fit_call(context, op);
            } else if (spr_opcode(context, op) == SPR_OP_Phi) {
                mark_operands_used(translator, &used, op);
            } else if (spr_opcode(context, op) == SPR_OP_CL_printf &&
                       spr_type_storage_class(
                           context, spr_cl_type_of(translator, spr_operand(context, op, 0))) !=
                           SPR_StorageClass_UniformConstant) {
                allow_any_format(context, spr_owner(context, function));
            }
        }
        remove_unused(translator, &used, function);
    }
}

static spr_op translate_or_fail(spr_cl_translator *translator)
{
    if (setjmp(translator->failure)) {
        return 0;
    }
    return spr_cl_translate_module(translator);
}

static bool fit_to_target(spr_cl_translator *translator, spr_op module)
{
    sprig_context *context = translator->context;
    const spr_environment *environment = translator->environment;
    uint32_t version = environment ? environment->last_version : SPR_LATEST_VERSION;
    if (!spr_lower_opencl_builtins(context, module, version)) {
        return false;
    }
    finish_functions(translator);
    if (translator->has_generic_default) {
        spr_cl_mark_generic_default(translator);
    }
    spr_complete_interfaces(context, translator->pool,
                            spr_first_child(context, translator->module_block), 0, true);
    if (environment && environment->client == SPR_CLIENT_OPENCL &&
        environment->client_version == 12 && !spr_fit_to_opencl_1_2(context, module)) {
        return false;
    }
    spr_deduction_options options = {
        .kept = spr_operand(context, module, SPR_MODULE_REQUIRES),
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
        options.source ? spr_cl_add_source(context, options.source) : (spr_source_record){0};
    spr_cl_translator translator = {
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
    translator.decorations_kind =
        LLVMGetMDKindIDInContext(translator.llvm, "spirv.Decorations", strlen("spirv.Decorations"));
    spr_cl_translator fresh = translator;
    spr_op module = translate_or_fail(&translator);
    if (translator.wants_restart) {
        translator = fresh;
        translator.has_generic_default = true;
        module = translate_or_fail(&translator);
    }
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
