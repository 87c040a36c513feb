/* The pass: tells builtins from the user's own imports, and replaces the calls. */
#include "ir/debug.h"
#include "ir/record.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "legalize/prepare.h"
#include "opencl/builtins.h"
#include "opencl/opencl.h"
#include "structure/structure.h"

/* An imported function that is a builtin, or may be one. */
typedef struct builtin_import {
    spr_op function;
    spr_signature signature;
    spr_name_parts parts;
    const spr_builtin *row;
    bool is_reserved; /* It cannot be the user's own. */
    bool is_kept;
    bool has_failed;
} builtin_import;

typedef struct builtin_pass {
    spr_builtin_module module;
    spr_builtin_call call;
    SPR_ARRAY(builtin_import) imports;
    spr_map places; /* By function: 1 + its index in `imports`. */
    bool has_failed;
} builtin_pass;

static bool starts_with_any(spr_text name, const char *const *prefixes)
{
    while (*prefixes && !spr_text_starts_with(name, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

/* SPIR-V's own names start with a capital, which leaves the others to runtime libraries. */
static bool is_runtime_function(spr_text name)
{
    size_t start = strlen("__spirv_");
    return spr_text_starts_with(name, "__spirv_") && !spr_text_starts_with(name, "__spirv_ocl_") &&
           name.length > start && name.bytes[start] >= 'a' && name.bytes[start] <= 'z';
}

/* Whether an import of this name is a builtin even if the table lacks it. */
static bool is_reserved_name(const spr_signature *signature)
{
    static const char *const of_compilers[] = {"__spirv_",     "__enqueue_kernel", "__get_kernel_",
                                               "__read_pipe_", "__write_pipe_",    NULL};
    static const char *const of_overloads[] = {"amd_",
                                               "arm_",
                                               "intel_",
                                               "qcom_",
                                               "work_group_",
                                               "sub_group_",
                                               "get_image_",
                                               "get_sub_group_",
                                               "async_work_group_",
                                               "atomic_fetch_",
                                               NULL};
    return (starts_with_any(signature->name, of_compilers) &&
            !is_runtime_function(signature->name)) ||
           (signature->is_mangled && starts_with_any(signature->name, of_overloads));
}

static bool mentions_users_type(const spr_signature *signature)
{
    static const char *const of_opencl[] = {"ocl_",   "memory_order", "memory_scope",
                                            "intel_", "__bf16",       NULL};
    for (uint32_t index = 0; index < signature->count; index++) {
        spr_text name = signature->parameters[index].name;
        if (name.length > 0 && !starts_with_any(name, of_opencl)) {
            return true;
        }
    }
    return false;
}

static bool has_one_opcode(const spr_builtin *row)
{
    return row->opcodes[SPR_MANGLED_SIGNED] == row->opcodes[SPR_MANGLED_UNSIGNED] &&
           row->opcodes[SPR_MANGLED_SIGNED] == row->opcodes[SPR_MANGLED_FLOAT];
}

/* Some front ends do not mangle. That does for a name that no user would take, if the instruction
 * does not depend on the signs that only mangling gives. */
static bool serves_unmangled(const spr_builtin *row, spr_text name)
{
    static const char *const prefixes[] = {
        "get_work_dim",     "get_global_",   "get_local_",     "get_group_",
        "get_num_",         "get_enqueued_", "get_sub_group_", "get_max_sub_group_",
        "intel_sub_group_", "atomic_load",   "atomic_store",   NULL};
    return row && has_one_opcode(row) && starts_with_any(name, prefixes);
}

/* Returns false for an import that is plainly the user's own. */
static bool identify_import(spr_text symbol, builtin_import *import)
{
    spr_signature *signature = &import->signature;
    bool is_plain = spr_demangle(symbol, signature) && !mentions_users_type(signature);
    const spr_builtin *row = spr_builtin_by_name(signature->name, &import->parts);
    /* All of OpenCL C's functions but one are overloaded; the compiler's own are not. */
    bool is_never_mangled =
        spr_text_starts_with(signature->name, "__") || spr_text_is(signature->name, "printf");
    import->row = is_plain && (signature->is_mangled || is_never_mangled ||
                               serves_unmangled(row, signature->name))
                      ? row
                      : NULL;
    import->is_reserved = (import->row && !signature->is_mangled && is_never_mangled) ||
                          ((is_plain || is_never_mangled) && is_reserved_name(signature));
    return import->row || import->is_reserved;
}

static void find_builtin_imports(builtin_pass *pass)
{
    sprig_context *context = pass->module.context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, pass->module.module)) {
        spr_ref linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
        if (spr_opcode(context, op) != SPR_OP_Function ||
            !spr_is_record(context, linkage, SPR_RECORD_LINKAGE) ||
            !spr_function_is_declaration(context, op)) {
            continue;
        }
        builtin_import import = {.function = op};
        if (identify_import(spr_string_text(context, spr_record_field(context, linkage, 0)),
                            &import)) {
            SPR_PUSH(pass->module.pool, &pass->imports, import);
            *spr_map_slot(pass->module.pool, &pass->places, op) = pass->imports.count;
        }
    }
}

/* NULL if the operand is not the symbol of such an import. */
static builtin_import *import_named_by(const builtin_pass *pass, spr_ref operand)
{
    uint32_t place = spr_is_symbol(operand) ? spr_map_get(&pass->places, spr_index(operand)) : 0;
    return place ? &pass->imports.items[place - 1] : NULL;
}

static void start_builtin_call(builtin_pass *pass, spr_op op, const builtin_import *import)
{
    sprig_context *context = pass->module.context;
    spr_builtin_call *call = &pass->call;
    call->op = op;
    call->result = spr_op_type(context, op);
    call->builder = spr_builder_for(context, op);
    call->signature = &import->signature;
    call->parts = import->parts;
    call->arguments.count = 0;
    call->operands.count = 0;
    call->has_failed = false;
    for (uint32_t index = 1; index < spr_operands(context, op).count; index++) {
        spr_ref argument = spr_resolve(context, spr_operand(context, op, index));
        spr_words_push(pass->module.pool, &call->arguments, argument);
    }
}

static void take_over_decorations(spr_builtin_call *call, spr_op value)
{
    spr_refs entries = spr_node_operands(call->context, spr_attributes(call->context, call->op));
    for (uint32_t index = 0; index < entries.count; index += 2) {
        spr_set_attribute(call->context, value, entries.items[index], entries.items[index + 1]);
    }
}

static void replace_builtin_call(spr_builtin_call *call, spr_ref value, spr_op first_new_op)
{
    sprig_context *context = call->context;
    if (!call->result) {
        spr_erase(context, call->op);
    } else if (spr_type_of(context, value) != call->result) {
        spr_builtin_error(call, "for a result of a type that it does not give");
    } else {
        if (spr_is_value(value) && value >= first_new_op) {
            spr_set_debug_location(context, value, spr_debug_location(context, call->op));
            take_over_decorations(call, value);
        }
        spr_replace(context, call->op, value);
    }
}

static void lower_builtin_call(builtin_pass *pass, spr_op op, builtin_import *import)
{
    spr_builtin_call *call = &pass->call;
    start_builtin_call(pass, op, import);
    spr_op first_new_op = call->context->ops.count;
    spr_ref value = 0;
    bool needs_mangling = !import->is_reserved || !import->row || !has_one_opcode(import->row);
    if (spr_text_starts_with(import->signature.name, "__spirv_")) {
        value = spr_lower_spirv_name(call);
    } else if (!import->row) {
        spr_builtin_error(call, "but no builtin of that name is known");
    } else if (needs_mangling && !spr_builtin_call_agrees(call)) {
        spr_builtin_error(call, "with arguments that are not those of its mangled name");
    } else if (spr_builtin_choose(call, import->row)) {
        value = spr_builtin_lower(call);
    } else if (import->is_reserved) {
        spr_builtin_error(call, "with types that no known overload of it has");
    } else {
        import->is_kept = true; /* The user's own overload of a builtin's name. */
        return;
    }
    if (!call->has_failed) {
        replace_builtin_call(call, value, first_new_op);
    }
    import->has_failed = call->has_failed;
    pass->has_failed |= call->has_failed;
}

static void lower_builtin_calls(builtin_pass *pass)
{
    sprig_context *context = pass->module.context;
    spr_op root = pass->module.module;
    for (spr_op op = root, next = 0; op; op = next) {
        next = spr_walk_next(context, root, op);
        spr_refs operands = spr_operands(context, op);
        bool is_call = spr_opcode(context, op) == SPR_OP_FunctionCall;
        for (uint32_t index = is_call; index < operands.count; index++) {
            const builtin_import *import = import_named_by(pass, operands.items[index]);
            if (import) {
                pass->has_failed = true;
                spr_op_error(context, op, "uses the builtin '%.*s', which can only be called",
                             SPR_TEXT_ARGUMENTS(import->signature.name));
                return;
            }
        }
        builtin_import *callee = is_call ? import_named_by(pass, spr_refs_at(operands, 0)) : NULL;
        if (callee && !callee->has_failed) {
            lower_builtin_call(pass, op, callee);
        }
    }
}

bool spr_lower_opencl_builtins(sprig_context *context, spr_op module, uint32_t version)
{
    uint32_t addressing =
        spr_literal_value(context, spr_operand(context, module, SPR_MODULE_ADDRESSING));
    builtin_pass pass = {
        .module = {.context = context,
                   .pool = spr_scratch_create(context),
                   .module = module,
                   .version = version,
                   .size_type =
                       addressing == SPR_AddressingModel_Physical32 ? SPR_TYPE_I32 : SPR_TYPE_I64},
        .call = {.context = context, .module = &pass.module},
    };
    find_builtin_imports(&pass);
    pass.has_failed = pass.imports.count > 0 && !spr_flatten(context, module);
    if (pass.imports.count > 0 && !pass.has_failed) {
        spr_builtin_module_scan(&pass.module);
        lower_builtin_calls(&pass);
        for (uint32_t index = 0; index < pass.imports.count && !pass.has_failed; index++) {
            if (!pass.imports.items[index].is_kept) {
                spr_erase(context, pass.imports.items[index].function);
            }
        }
        spr_resolve_nested(context, module);
    }
    if (pass.module.variables.count > 0 && !pass.has_failed) {
        spr_op first = spr_first_child(context, spr_first_child(context, module));
        spr_complete_interfaces(context, pass.module.pool, first, 0, true);
    }
    spr_pool_destroy(pass.module.pool);
    return !pass.has_failed &&
           (pass.imports.count == 0 || spr_extend_requirements(context, module));
}
