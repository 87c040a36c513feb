/* Where ops may stand, and the rules of modules, functions, symbols and the dialect's attributes.
 */
#include "verify/rules.h"

#include "ir/decoration.h"
#include "ir/record.h"

static bool may_stand_outside_functions(const spr_op_check *check)
{
    spr_set set = spr_opcode_set(check->opcode);
    switch (check->opcode) {
    case SPR_OP_Undef:
    case SPR_OP_PoisonKHR:
    case SPR_OP_ExtInst:
    case SPR_OP_UntypedVariableKHR:
    case SPR_OP_GraphConstantARM:
    case SPR_OP_AsmTargetINTEL:
    case SPR_OP_AsmINTEL:
    case SPR_OP_AliasDomainDeclINTEL:
    case SPR_OP_AliasScopeDeclINTEL:
    case SPR_OP_AliasScopeListDeclINTEL:
        return true;
    default:
        return spr_op_traits[check->opcode] & (SPR_IN_MODULE | SPR_IS_CONSTANT) ||
               spr_set_is_non_semantic(set) || spr_set_is_debug_info(set);
    }
}

/* An earlier variable has passed the same test. */
static bool leads_function(const sprig_context *context, spr_op variable)
{
    spr_op before = spr_previous(context, variable);
    while (spr_opcode_may_lead_block(spr_opcode(context, before))) {
        before = spr_previous(context, before);
    }
    return !spr_previous(context, spr_parent(context, variable)) &&
           (!before || spr_opcode(context, before) == SPR_OP_ARGUMENT ||
            spr_op_has(context, before, SPR_IS_VARIABLE));
}

bool spr_verify_placement(spr_op_check *check)
{
    const sprig_context *context = check->context;
    unsigned opcode = check->opcode;
    unsigned traits = spr_op_traits[opcode];
    if (opcode == SPR_OP_ARGUMENT || opcode == SPR_OP_RESULT) {
        return true;
    }
    if (traits & SPR_IS_ENCODING ||
        (spr_opcode_is_instruction(opcode) && spr_instructions[opcode].is_type)) {
        return SPR_FAULT(check, "is only part of a binary's encoding, and cannot stand as an op");
    }
    if (check->module && (!spr_opcode_is_in_dialect(opcode) || opcode == SPR_OP_MODULE)) {
        return SPR_FAULT(check, "cannot stand in a SPIR-V module, which holds only SPIR-V code");
    }
    if (check->is_flat && check->function && (traits & SPR_IS_VARIABLE) &&
        !leads_function(context, check->op)) {
        return SPR_FAULT(check, "must stand at the start of its function's first block");
    }
    if (check->function) {
        return !(traits & SPR_IN_MODULE) ||
               SPR_FAULT(check, "must stand directly in a module, not in a function");
    }
    bool is_in_module = check->module && spr_owner(context, check->op) == check->module;
    if (is_in_module && (check->is_strict || traits & SPR_IS_TERMINATOR) &&
        !may_stand_outside_functions(check)) {
        return SPR_FAULT(check, "must stand in a function");
    }
    return true;
}

bool spr_verify_block_end(spr_op_check *check, spr_op block)
{
    sprig_context *context = check->context;
    spr_op last = spr_last_child(context, block);
    if (!last || spr_opcode(context, last) == SPR_OP_ARGUMENT) {
        return spr_op_error(context, spr_parent(context, block),
                            "has an empty block, but every block must end in a terminator");
    }
    spr_op maker = last;
    while (spr_opcode(context, maker) == SPR_OP_RESULT) {
        maker = spr_previous(context, maker);
    }
    return spr_op_has(context, last, SPR_IS_TERMINATOR) ||
           spr_opcode(context, maker) == SPR_OP_FOREIGN ||
           spr_op_error(context, last, "ends its block, but is no terminator");
}

/* Attributes */

static bool has_dialect_prefix(spr_text name)
{
    return spr_text_starts_with(name, "spirv.") || spr_text_starts_with(name, "spv.");
}

static bool verify_interface_abi(spr_op_check *check, spr_op culprit, spr_ref value, spr_type type)
{
    sprig_context *context = check->context;
    if (!spr_is_record(context, value, SPR_RECORD_INTERFACE_ABI)) {
        return spr_op_error(context, culprit, "needs an 'interface_var_abi<...>', but has %s",
                            spr_quote(context, value));
    }
    bool is_index =
        spr_text_is(spr_string_text(context, spr_node_operand(context, type, 0)), "index");
    if (spr_record_field(context, value, 2) && !spr_type_is_scalar(context, type) && !is_index) {
        return spr_op_error(context, culprit,
                            "gives a storage class to %s, but only a scalar may be given one",
                            spr_quote(context, type));
    }
    return true;
}

/* The attributes of a function's parameter or result of `type`. */
static bool verify_signature_attributes(spr_op_check *check, spr_node dictionary, spr_type type,
                                        bool may_have_abi)
{
    sprig_context *context = check->context;
    spr_refs entries = spr_node_operands(context, dictionary);
    for (uint32_t index = 0; index + 1 < entries.count; index += 2) {
        spr_ref key = entries.items[index];
        spr_ref value = entries.items[index + 1];
        spr_text name = spr_key_name(context, key);
        uint32_t decoration = 0;
        if (key == SPR_KEY_INTERFACE_ABI && may_have_abi) {
            if (!verify_interface_abi(check, check->op, value, type)) {
                return false;
            }
        } else if (key == SPR_KEY_DECORATION && may_have_abi) {
            if (!spr_enum_value(context, value, SPR_KIND_Decoration, &decoration)) {
                return SPR_FAULT(check, "needs a 'decoration<...>', but has %s",
                                 spr_quote(context, value));
            }
        } else if (has_dialect_prefix(name) ||
                   (spr_is_node(key) && !memchr(name.bytes, '.', name.length))) {
            return SPR_FAULT(check,
                             "has '%.*s' on a parameter or result, which is neither a decoration "
                             "nor an attribute that a dialect allows there",
                             SPR_TEXT_ARGUMENTS(name));
        }
    }
    return true;
}

static bool expect_record(spr_op_check *check, spr_ref key, spr_ref value, spr_record record)
{
    return spr_is_record(check->context, value, record) ||
           SPR_FAULT(check, "attribute '%.*s' must be a '%s<...>', but is %s",
                     SPR_TEXT_ARGUMENTS(spr_key_name(check->context, key)),
                     spr_records[record].name, spr_quote(check->context, value));
}

bool spr_verify_attributes(spr_op_check *check)
{
    sprig_context *context = check->context;
    spr_refs entries = spr_node_operands(context, spr_attributes(context, check->op));
    bool is_valid = true;
    for (uint32_t index = 0; is_valid && check->opcode != SPR_OP_ARGUMENT && index < entries.count;
         index += 2) {
        spr_ref key = entries.items[index];
        if (key == SPR_KEY_TARGET_ENV) {
            is_valid = expect_record(check, key, entries.items[index + 1], SPR_RECORD_TARGET_ENV);
        } else if (key == SPR_KEY_ENTRY_POINT_ABI) {
            is_valid =
                expect_record(check, key, entries.items[index + 1], SPR_RECORD_ENTRY_POINT_ABI);
        } else if (key == SPR_KEY_INTERFACE_ABI || key == SPR_KEY_DECORATION ||
                   has_dialect_prefix(spr_string_text(context, key))) {
            is_valid = SPR_FAULT(check, "has '%.*s', which is no attribute of an op",
                                 SPR_TEXT_ARGUMENTS(spr_key_name(context, key)));
        }
    }
    return is_valid;
}

/* Modules and functions */

bool spr_verify_module(spr_op_check *check)
{
    spr_refs all = check->operands;
    check->operands.count = all.count < 2 ? all.count : 2;
    return spr_verify_operand_kinds(check, spr_instructions[SPR_OP_MemoryModel].operands, 0);
}

static bool verify_tensors(spr_op_check *check, spr_refs types, const char *role)
{
    for (uint32_t index = 0; index < types.count; index++) {
        if (!spr_is_graph_interface_type(check->context, types.items[index])) {
            return SPR_FAULT(check, "%s #%u must be a tensor, but is %s", role, (unsigned)index,
                             spr_quote(check->context, types.items[index]));
        }
    }
    return true;
}

static bool verify_graph(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_refs results = spr_function_type_results(context, check->type);
    if (results.count == 0) {
        return SPR_FAULT(check, "must have a result");
    }
    return verify_tensors(check, spr_function_type_parameters(context, check->type), "parameter") &&
           verify_tensors(check, results, "result") &&
           (!spr_function_is_declaration(context, check->op) ||
            SPR_FAULT(check, "must have a body"));
}

static bool verify_parameters(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_refs types = spr_function_type_parameters(context, check->type);
    spr_op parameter = spr_first_child(context, spr_first_child(context, check->op));
    uint32_t count = 0;
    for (; spr_opcode(context, parameter) == SPR_OP_ARGUMENT; count++) {
        spr_type type = spr_op_type(context, parameter);
        if (count < types.count && !spr_same_type(check, type, types.items[count])) {
            return SPR_FAULT(check, "has a parameter #%u of %s, but its type says %s",
                             (unsigned)count, spr_type_phrase(check, type),
                             spr_type_phrase(check, types.items[count]));
        }
        if (!verify_signature_attributes(check, spr_attributes(context, parameter), type, true)) {
            return false;
        }
        parameter = spr_next(context, parameter);
    }
    return count == types.count || SPR_FAULT(check, "has %u parameters, but its type has %u",
                                             (unsigned)count, (unsigned)types.count);
}

static bool verify_results(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_refs types = spr_function_type_results(context, check->type);
    spr_refs dictionaries =
        spr_node_operands(context, spr_attribute(context, check->op, SPR_KEY_RESULT_ATTRIBUTES));
    for (uint32_t index = 0; index < dictionaries.count; index++) {
        if (!verify_signature_attributes(check, dictionaries.items[index],
                                         spr_refs_at(types, index),
                                         check->opcode == SPR_OP_GraphARM)) {
            return false;
        }
    }
    return types.count <= 1 || check->opcode != SPR_OP_Function ||
           SPR_FAULT(check, "may have only one result");
}

bool spr_verify_function(spr_op_check *check)
{
    const sprig_context *context = check->context;
    if (spr_kind_of(context, check->type) != SPR_OP_TypeFunction) {
        return SPR_FAULT(check, "needs a function type, but has %s",
                         spr_type_phrase(check, check->type));
    }
    if (!verify_parameters(check) || !verify_results(check)) {
        return false;
    }
    if (check->opcode != SPR_OP_Function) {
        return check->opcode != SPR_OP_GraphARM || verify_graph(check);
    }
    if (!spr_enum_is_known(SPR_KIND_FunctionControl, spr_word_at(check, 0))) {
        return SPR_FAULT(check, "has %u, which is no FunctionControl",
                         (unsigned)spr_word_at(check, 0));
    }
    spr_node linkage = spr_attribute(context, check->op, SPR_DECORATION_KEY(LinkageAttributes));
    if (check->module && spr_function_is_declaration(context, check->op) &&
        spr_record_field(context, linkage, 1) != SPR_LITERAL(SPR_LinkageType_Import)) {
        return SPR_FAULT(check, "has no body, so it needs 'linkage_attributes' of type Import");
    }
    return true;
}

/* Symbols */

static unsigned symbol_opcode_at(const spr_op_check *check, uint32_t place)
{
    spr_ref operand = spr_operand_at(check, place);
    return spr_is_symbol(operand) ? spr_opcode(check->context, operand) : SPR_NO_INSTRUCTION;
}

static bool is_variable_opcode(unsigned opcode)
{
    return opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR;
}

static bool wrong_symbol(spr_op_check *check, uint32_t place, const char *wanted)
{
    spr_ref operand = spr_operand_at(check, place);
    if (!spr_is_symbol(operand)) {
        return SPR_FAULT(check, "needs the name of %s", wanted);
    }
    SPR_FAULT(check, "needs %s, which %s is not", wanted, spr_quote(check->context, operand));
    return spr_op_note(check->context, spr_index(operand), "it is defined here");
}

spr_type spr_expect_function(spr_op_check *check, uint32_t place)
{
    if (symbol_opcode_at(check, place) != SPR_OP_Function) {
        wrong_symbol(check, place, "a function");
        return 0;
    }
    return spr_type_at(check, place);
}

bool spr_verify_symbol_value(spr_op_check *check)
{
    spr_ref symbol = spr_operand_at(check, 0);
    unsigned opcode = symbol_opcode_at(check, 0);
    check->dependence = SPR_ON_TYPES;
    if (check->opcode == SPR_OP_ADDRESS_OF) {
        if (!is_variable_opcode(opcode)) {
            return wrong_symbol(check, 0, "a global variable");
        }
    } else if (!spr_opcode_is_instruction(opcode) ? opcode != SPR_OP_SPEC_OPERATION
                                                  : spr_op_traits[opcode] & SPR_IS_FUNCTION) {
        return wrong_symbol(check, 0, "a constant");
    }
    return spr_expect_type(check, SPR_THE_RESULT, spr_op_type(check->context, symbol));
}

static bool expect_entry_function(spr_op_check *check, uint32_t place, unsigned wanted)
{
    unsigned opcode = symbol_opcode_at(check, place);
    return opcode == wanted || opcode == SPR_OP_FUNC_FUNC ||
           wrong_symbol(check, place, wanted == SPR_OP_Function ? "a function" : "a graph");
}

bool spr_verify_entry_point(spr_op_check *check)
{
    bool is_graph = check->opcode == SPR_OP_GraphEntryPointARM;
    uint32_t function = is_graph ? 0 : 1;
    if (!check->module) {
        return true;
    }
    if (!expect_entry_function(check, function, is_graph ? SPR_OP_GraphARM : SPR_OP_Function)) {
        return false;
    }
    for (uint32_t place = function + 2; place < check->operands.count; place++) {
        if (!is_variable_opcode(symbol_opcode_at(check, place))) {
            return wrong_symbol(check, place, "a global variable");
        }
    }
    spr_ref name = spr_operand_at(check, function + 1);
    uint32_t *earlier = spr_map_slot(check->pool, &check->entry_points,
                                     spr_pair(name, is_graph ? 0 : spr_operand_at(check, 0)));
    if (*earlier && spr_owner(check->context, *earlier) == check->module) {
        SPR_FAULT(check, "repeats the name %s for the same execution model",
                  spr_quote(check->context, name));
        return spr_op_note(check->context, *earlier, "the first entry point is here");
    }
    *earlier = check->op;
    return true;
}

bool spr_verify_execution_mode(spr_op_check *check)
{
    return expect_entry_function(check, 0, SPR_OP_Function);
}

bool spr_verify_unused(spr_op_check *check)
{
    for (uint32_t place = 0; place < check->operands.count; place++) {
        spr_ref operand = spr_operand_at(check, place);
        unsigned kind = spr_kind_of(check->context, operand);
        if (!spr_is_type(check->context, operand) &&
            !(spr_is_node(operand) && spr_type_of(check->context, operand)) &&
            kind != SPR_NODE_STRING && kind != SPR_NODE_DEBUG_STRING && kind != SPR_NODE_IMPORT) {
            return SPR_FAULT(check, "takes types, constants with a type, strings and imports");
        }
    }
    return true;
}

bool spr_verify_source(spr_op_check *check)
{
    spr_ref file = spr_operand_at(check, 2);
    return !file || spr_kind_of(check->context, file) == SPR_NODE_DEBUG_STRING ||
           SPR_FAULT(check, "needs a string for its file");
}

bool spr_verify_graph_constant(spr_op_check *check)
{
    bool is_placed = check->function
                         ? spr_opcode(check->context, check->function) == SPR_OP_GraphARM
                         : check->module != 0;
    return is_placed || SPR_FAULT(check, "must stand in a graph");
}

static bool has_decorations_of(const sprig_context *context, spr_type type, spr_type model)
{
    spr_refs entries = spr_node_operands(context, spr_node_link(context, model));
    bool has_all = true;
    for (uint32_t index = 0; index < entries.count; index += 2) {
        spr_ref key = entries.items[index];
        has_all &= !spr_key_is_decoration(key) ||
                   spr_dictionary_get(context, spr_node_link(context, type), key) ==
                       entries.items[index + 1];
    }
    return has_all;
}

/* Before it is legalized, HLSL passes pointers to look-alike types, in any storage class. */
static bool has_look_alike_arguments(spr_op_check *check, spr_refs parameters)
{
    const sprig_context *context = check->context;
    bool fits = check->allowances & SPR_ALLOW_UNLEGALIZED_HLSL &&
                check->operands.count == parameters.count + 1;
    for (uint32_t index = 0; fits && index < parameters.count; index++) {
        spr_type given = spr_type_at(check, index + 1);
        spr_type pointee = spr_type_pointee(context, given);
        fits = given == parameters.items[index] ||
               (pointee && has_decorations_of(context, given, parameters.items[index]) &&
                spr_types_match_logically(check, pointee,
                                          spr_type_pointee(context, parameters.items[index])));
    }
    return fits;
}

bool spr_verify_call(spr_op_check *check)
{
    const sprig_context *context = check->context;
    unsigned opcode = symbol_opcode_at(check, 0);
    if (opcode == SPR_OP_FOREIGN_TEXT && check->opcode == SPR_OP_FUNC_CALL) {
        return true; /* The callee is kept as text, so its type is not known. */
    }
    if (opcode != SPR_OP_FUNC_FUNC && opcode != SPR_OP_Function) {
        return wrong_symbol(check, 0, "a function");
    }
    spr_type callee = spr_type_at(check, 0);
    spr_refs results = spr_function_type_results(context, callee);
    spr_refs parameters = spr_function_type_parameters(context, callee);
    if (!has_look_alike_arguments(check, parameters) &&
        !spr_verify_value_list(check, 1, parameters, "arguments")) {
        return false;
    }
    if (check->opcode == SPR_OP_FunctionCall) {
        check->dependence = SPR_ON_TYPES;
        return (results.count <= 1 || SPR_FAULT(check, "cannot take several results")) &&
               spr_expect_type(check, SPR_THE_RESULT, spr_refs_at(results, 0));
    }
    spr_op result = spr_next(context, check->op);
    uint32_t count = 0;
    while (count < results.count && spr_opcode(context, result) == SPR_OP_RESULT &&
           spr_op_type(context, result) == results.items[count]) {
        result = spr_next(context, result);
        count++;
    }
    return (count == results.count && spr_opcode(context, result) != SPR_OP_RESULT) ||
           SPR_FAULT(check, "must have the results of its callee, whose type is %s",
                     spr_quote(check->context, callee));
}
