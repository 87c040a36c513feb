/* The walk that collects requirements, and those that the grammar states. */
#include "analysis/requirements/collector.h"

#include "ir/constant.h"
#include "ir/decoration.h"
#include "ir/record.h"
#include "ir/walk.h"
#include "spelling/report.h"
#include "support/buffer.h"

/* An opcode's state is 0 until it is seen; then, 1 more than the number of leading operands that
 * cannot add a need. */
enum {
    ALWAYS_INSPECTED = 1,
    NEVER_INSPECTED = SPR_OPCODE_IS_SETTLED,
};

static bool is_always_available(spr_availability availability)
{
    return !availability.capabilities && !availability.extensions &&
           availability.first_version == 0 && availability.last_version == SPR_LATEST_VERSION;
}

static spr_requirement requirement_from(spr_availability availability)
{
    spr_requirement requirement = {
        .capabilities = spr_grammar_lists + availability.capabilities,
        .extensions = spr_grammar_lists + availability.extensions,
        .first_version = availability.first_version,
        .last_version = availability.last_version,
    };
    /* The grammar names some extensions only on the capability that they add. */
    if (requirement.first_version == SPR_VERSION_NONE && !availability.extensions) {
        requirement.first_version = 0;
    }
    return requirement;
}

static spr_requirement enumerant_requirement(spr_kind kind, uint32_t value)
{
    const spr_enumerant *enumerant = spr_enumerant_by_value(kind, value);
    spr_requirement requirement =
        requirement_from(enumerant ? enumerant->availability
                                   : (spr_availability){.last_version = SPR_LATEST_VERSION});
    requirement.kind = kind;
    requirement.value = value;
    return requirement;
}

spr_requirement spr_capability_requirement(uint32_t capability)
{
    spr_requirement requirement = enumerant_requirement(SPR_KIND_Capability, capability);
    requirement.capabilities = spr_grammar_lists;
    return requirement;
}

const char *spr_requirement_subject(sprig_context *context, const spr_requirement *requirement)
{
    spr_buffer phrase = {.pool = context->pool};
    if (requirement->reason) {
        spr_put(&phrase, requirement->reason);
    } else if (requirement->kind) {
        spr_put_format(&phrase, "%s '%s'", spr_name_string(spr_kinds[requirement->kind].name),
                       spr_enumerant_string(requirement->kind, requirement->value));
    } else if (requirement->type) {
        spr_put_format(&phrase, "type %s", spr_quote(context, requirement->type));
    } else {
        spr_put_format(&phrase, "'%s'", spr_op_name(context, requirement->op));
    }
    return spr_buffer_text(&phrase).bytes;
}

static bool module_declares(const spr_requirements *requirements, uint32_t field, uint32_t value)
{
    const sprig_context *context = requirements->context;
    spr_node vce = spr_operand(context, requirements->module, SPR_MODULE_REQUIRES);
    return spr_refs_hold(spr_node_operands(context, spr_record_field(context, vce, field)),
                         SPR_LITERAL(value));
}

bool spr_module_declares_capability(const spr_requirements *requirements, uint32_t capability)
{
    return module_declares(requirements, SPR_VCE_CAPABILITIES, capability);
}

bool spr_module_declares_extension(const spr_requirements *requirements, uint32_t extension)
{
    return module_declares(requirements, SPR_VCE_EXTENSIONS, extension);
}

static bool is_first_sight(spr_requirements *requirements, uint64_t key)
{
    return (*spr_map_slot(requirements->pool, &requirements->seen, key))++ == 0;
}

static uint64_t hash_list(uint64_t hash, const uint16_t *list)
{
    do {
        hash = spr_hash_mix(hash, *list);
    } while (*list++ != SPR_LIST_END);
    return hash;
}

static uint16_t *copy_list(spr_pool *pool, const uint16_t *list)
{
    return spr_pool_copy(pool, list, (spr_list_length(list) + 1) * sizeof *list);
}

/* No driver takes a kernel that declares Shader, or a shader that declares Kernel. */
static void put_foreign_choices_last(const spr_requirements *requirements, uint16_t *capabilities)
{
    bool is_kernel = spr_module_has_model(requirements, SPR_MemoryModel_OpenCL);
    size_t length = spr_list_length(capabilities);
    for (size_t index = length; requirements->module && index-- > 0;) {
        uint16_t choice = capabilities[index];
        if (is_kernel ? choice == SPR_Capability_Shader
                      : choice == SPR_Capability_Kernel || choice == SPR_Capability_Addresses) {
            memmove(capabilities + index, capabilities + index + 1,
                    (length - index - 1) * sizeof choice);
            capabilities[length - 1] = choice;
        }
    }
}

void spr_require(spr_requirements *requirements, spr_requirement requirement)
{
    const uint16_t *capabilities =
        requirement.capabilities ? requirement.capabilities : spr_grammar_lists;
    const uint16_t *extensions = requirement.extensions && requirement.first_version > 0
                                     ? requirement.extensions
                                     : spr_grammar_lists;
    if (requirement.last_version == 0) {
        requirement.last_version = SPR_LATEST_VERSION;
    }
    if (*capabilities == SPR_LIST_END && requirement.first_version == 0 &&
        requirement.last_version == SPR_LATEST_VERSION) {
        return;
    }
    uint64_t key = spr_hash_mix(1, (uint64_t)requirement.first_version << 16 |
                                       requirement.last_version << 8 | requirement.is_advisory);
    if (!is_first_sight(requirements, hash_list(hash_list(key, capabilities), extensions))) {
        return;
    }
    uint16_t *choices = copy_list(requirements->pool, capabilities);
    put_foreign_choices_last(requirements, choices);
    requirement.capabilities = choices;
    requirement.extensions = copy_list(requirements->pool, extensions);
    requirement.op = requirements->op;
    SPR_PUSH(requirements->pool, &requirements->found, requirement);
}

static void require_extended_set(spr_requirements *requirements, spr_text import_name)
{
    if (spr_text_starts_with(import_name, "NonSemantic.")) {
        SPR_REQUIRE(requirements, .first_version = 6,
                    .extensions = SPR_ANY_OF(SPR_Extension_SPV_KHR_non_semantic_info),
                    .reason = "a NonSemantic instruction set");
    }
}

void spr_require_opcode(spr_requirements *requirements, unsigned opcode, spr_type type)
{
    const spr_instruction *instruction = &spr_instructions[opcode];
    if (instruction->set == SPR_SET_Core && is_always_available(instruction->availability)) {
        return;
    }
    spr_requirement requirement = requirement_from(instruction->availability);
    requirement.type = type;
    if (instruction->set != SPR_SET_Core) {
        require_extended_set(requirements, spr_name_text(spr_sets[instruction->set].import_name));
        requirement.first_version = instruction->availability.extensions ? SPR_VERSION_NONE : 0;
        requirement.is_advisory = instruction->availability.extensions != 0;
    } else if (instruction->availability.capabilities && opcode != SPR_OP_TerminateInvocation) {
        /* AMD's extension has these without the capability that the grammar gives them. */
        bool is_exempt =
            opcode >= SPR_OP_GroupIAddNonUniformAMD && opcode <= SPR_OP_GroupSMaxNonUniformAMD &&
            spr_module_declares_extension(requirements, SPR_Extension_SPV_AMD_shader_ballot);
        /* A validator takes the capability as proof of the version or extension. */
        SPR_REQUIRE(requirements, .capabilities = requirement.capabilities,
                    .last_version = requirement.last_version, .type = type,
                    .is_advisory = is_exempt);
        requirement.capabilities = NULL;
        requirement.is_advisory = requirement.first_version > 0;
        requirement.last_version = 0;
    }
    spr_require(requirements, requirement);
}

static bool is_exempt_enumerant(const spr_requirements *requirements, spr_kind kind, uint32_t value)
{
    switch (kind) {
    case SPR_KIND_BuiltIn:
        return value == SPR_BuiltIn_PointSize;
    case SPR_KIND_GroupOperation:
        return value <= SPR_GroupOperation_ExclusiveScan &&
               spr_module_declares_extension(requirements, SPR_Extension_SPV_AMD_shader_ballot);
    case SPR_KIND_Scope:
        return value != SPR_Scope_QueueFamily;
    default:
        return kind == SPR_KIND_CooperativeMatrixLayout &&
               value <= SPR_CooperativeMatrixLayout_ColumnMajorKHR;
    }
}

static void require_enumerant(spr_requirements *requirements, spr_kind kind, uint32_t value)
{
    static const uint16_t queue_family_extensions[] = {SPR_Extension_SPV_KHR_vulkan_memory_model,
                                                       SPR_LIST_END};
    const spr_enumerant *known = spr_enumerant_by_value(kind, value);
    if (!known || is_always_available(known->availability)) {
        return;
    }
    /* These stand in gl_PerVertex whether or not they are used, so only an access counts. */
    if (kind == SPR_KIND_BuiltIn &&
        (value == SPR_BuiltIn_ClipDistance || value == SPR_BuiltIn_CullDistance)) {
        return;
    }
    /* Shader compilers set this bit on every barrier, with or without atomic counters. */
    if ((kind == SPR_KIND_MemorySemantics && value == SPR_MemorySemantics_AtomicCounterMemory) ||
        !is_first_sight(requirements, spr_pair(kind, value))) {
        return;
    }
    spr_requirement requirement = enumerant_requirement(kind, value);
    requirement.is_advisory = is_exempt_enumerant(requirements, kind, value);
    if (kind == SPR_KIND_Scope && value == SPR_Scope_QueueFamily) { /* The grammar omits this. */
        requirement.extensions = queue_family_extensions;
    }
    spr_require(requirements, requirement);
}

static void require_enum(spr_requirements *requirements, spr_kind kind, uint32_t value)
{
    if (spr_kinds[kind].category == SPR_CATEGORY_ENUM) {
        require_enumerant(requirements, kind, value);
        return;
    }
    for (; value; value &= value - 1) {
        require_enumerant(requirements, kind, value & (0 - value));
    }
}

static void require_held_enum(spr_requirements *requirements, spr_kind kind, spr_ref operand,
                              bool is_memory_scope)
{
    uint64_t value = 0;
    if (!spr_constant_integer(requirements->context, operand, &value)) {
        return;
    }
    require_enum(requirements, kind, (uint32_t)value);
    if (kind == SPR_KIND_Scope && is_memory_scope && value == SPR_Scope_Device &&
        spr_module_has_model(requirements, SPR_MemoryModel_Vulkan)) {
        SPR_REQUIRE(requirements,
                    .capabilities = SPR_ANY_OF(SPR_Capability_VulkanMemoryModelDeviceScope),
                    .reason = "Device scope in the Vulkan memory model");
    }
}

/* The types that an operand brings with it: those of values are met where they are defined. */
static void require_node(spr_requirements *requirements, spr_ref operand)
{
    sprig_context *context = requirements->context;
    if (!spr_is_node(operand)) {
        return;
    }
    if (spr_is_type(context, operand)) {
        spr_require_for_type(requirements, operand);
    } else if (spr_kind_of(context, operand) == SPR_NODE_IMPORT) {
        require_extended_set(requirements,
                             spr_string_text(context, spr_node_operand(context, operand, 0)));
    } else if (spr_is_constant_node(context, operand)) {
        spr_require_arithmetic_on(
            requirements, spr_require_for_type(requirements, spr_node_link(context, operand)));
    }
}

void spr_require_operands(spr_requirements *requirements, uint16_t rules, spr_refs operands)
{
    spr_cursor cursor;
    spr_cursor_start(&cursor, rules);
    for (uint32_t index = 0; index < operands.count && spr_cursor_kind(&cursor); index++) {
        spr_ref operand = operands.items[index];
        if (spr_cursor_take_id(&cursor)) {
            require_node(requirements, operand);
            continue;
        }
        spr_kind kind = spr_cursor_kind(&cursor);
        uint32_t word = spr_literal_value(requirements->context, operand);
        if (!spr_cursor_advance(&cursor, word)) {
            return;
        }
        if (spr_kind_is_enum(kind) && kind != SPR_KIND_Capability) {
            require_enum(requirements, kind, word);
        } else if (spr_kind_held_by_id(kind)) {
            /* An execution scope comes first, and no semantics follow it. */
            bool is_memory_scope =
                spr_cursor_kind(&cursor) == SPR_KIND_IdMemorySemantics ||
                (index > 0 && rules != spr_instructions[SPR_OP_TypeCooperativeMatrixKHR].operands);
            require_held_enum(requirements, spr_kind_held_by_id(kind), operand, is_memory_scope);
        } else {
            require_node(requirements, operand);
        }
    }
}

static uint64_t bit_of_decoration(uint32_t decoration)
{
    return decoration < 64 ? UINT64_C(1) << decoration : 0;
}

/* Members differ in their names and offsets, but hardly ever in what they need. */
static bool has_only_settled_keys(const spr_requirements *requirements, spr_node dictionary)
{
    spr_refs entries = spr_node_operands(requirements->context, dictionary);
    for (uint32_t index = 0; index < entries.count; index += 2) {
        spr_ref key = entries.items[index];
        if (key != SPR_KEY_NAME && key != SPR_KEY_SYMBOL_NAME &&
            !(requirements->settled_decorations & bit_of_decoration(key ^ SPR_TAG_LITERAL))) {
            return false;
        }
    }
    return true;
}

void spr_require_decorations(spr_requirements *requirements, spr_node dictionary)
{
    if (has_only_settled_keys(requirements, dictionary) ||
        spr_sparse_get(&requirements->node_states, spr_index(dictionary))) {
        return;
    }
    spr_sparse_set(requirements->pool, &requirements->node_states, spr_index(dictionary), 1);
    sprig_context *context = requirements->context;
    spr_decorations walk = {.dictionary = dictionary, .pool = requirements->pool};
    while (spr_decorations_next(context, &walk)) {
        uint16_t rules = walk.enumerant->parameters;
        require_enumerant(requirements, SPR_KIND_Decoration, walk.decoration);
        /* The one that is for members comes with an instruction of its own. */
        if (spr_kinds[spr_operand_rules[rules].kind].category == SPR_CATEGORY_ID &&
            walk.decoration != SPR_Decoration_OffsetIdEXT) {
            spr_require_opcode(requirements, SPR_OP_DecorateId, 0);
        }
        if (!spr_operand_rules[rules].kind ||
            (spr_operand_rules[rules].kind == SPR_KIND_LiteralInteger &&
             !spr_operand_rules[rules + 1].kind)) {
            requirements->settled_decorations |= bit_of_decoration(walk.decoration);
        } else if (!walk.is_malformed) {
            spr_require_operands(requirements, rules, walk.parameters);
        }
    }
    if (spr_dictionary_get(context, dictionary, SPR_KEY_FORWARD_REFERENCES)) {
        spr_require_opcode(requirements, SPR_OP_ExtInstWithForwardRefsKHR, 0);
    }
}

/* The instruction that an op is written as, or SPR_NO_INSTRUCTION, and where in that instruction's
 * operands the op's own begin. */
static unsigned instruction_of(unsigned opcode, uint16_t *skipped)
{
    unsigned instruction = spr_instruction_for(opcode);
    *skipped = instruction != opcode &&
               (instruction == SPR_OP_SelectionMerge || instruction == SPR_OP_LoopMerge);
    return instruction;
}

static uint8_t count_plain_operands(uint16_t rules)
{
    for (uint8_t count = 0; spr_operand_rules[rules + count].kind; count++) {
        spr_kind kind = spr_operand_rules[rules + count].kind;
        if (spr_kind_is_enum(kind) || spr_kind_held_by_id(kind)) {
            return count;
        }
    }
    return NEVER_INSPECTED - 1;
}

/* A constant needs only what its type does, unless that has narrow numbers. */
SPR_INLINE bool is_covered_constant(const spr_requirements *requirements, spr_node node)
{
    spr_type type = spr_type_of(requirements->context, node);
    return type && !requirements->narrow_types &&
           spr_sparse_get(&requirements->node_states, spr_index(type));
}

SPR_INLINE bool has_uncovered_node(const spr_requirements *requirements, spr_refs operands)
{
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_node(operands.items[index]) &&
            !is_covered_constant(requirements, operands.items[index])) {
            return true;
        }
    }
    return false;
}

/* Returns the opcode's state. */
static uint8_t inspect_instruction(spr_requirements *requirements, spr_op op)
{
    uint16_t skipped = 0;
    unsigned opcode = spr_opcode(requirements->context, op);
    unsigned instruction = instruction_of(opcode, &skipped);
    bool is_new = !requirements->opcode_states[opcode];
    /* Use comes first for these ops alone, since it settles which of the op's capabilities fits. */
    if (opcode == SPR_OP_PtrAccessChain || opcode == SPR_OP_FDot2MixAcc32VALVE ||
        opcode == SPR_OP_FDot2MixAcc16VALVE) {
        spr_require_for_use(requirements, op);
    }
    if (opcode == SPR_OP_UNUSED) {
        spr_refs nodes = spr_operands(requirements->context, op);
        for (uint32_t index = 0; index < nodes.count; index++) {
            require_node(requirements, nodes.items[index]);
        }
    }
    if (instruction == SPR_NO_INSTRUCTION) {
        return spr_require_for_use(requirements, op) ? ALWAYS_INSPECTED : NEVER_INSPECTED;
    }
    if (is_new) {
        spr_require_opcode(requirements, instruction, 0);
    }
    uint16_t rules = spr_instructions[instruction].operands + skipped;
    uint8_t state = count_plain_operands(rules) + 1;
    /* A constant's node may have a type that only stands for the op's. */
    if (opcode != SPR_OP_Constant && opcode != SPR_OP_ConstantCompositeReplicateEXT) {
        spr_refs operands = spr_operands(requirements->context, op);
        if (operands.count >= state || has_uncovered_node(requirements, operands)) {
            spr_require_operands(requirements, rules, operands);
        }
    }
    return spr_require_for_use(requirements, op) ? ALWAYS_INSPECTED : state;
}

void spr_requirements_add_instruction(spr_requirements *requirements, spr_op op)
{
    requirements->op = op;
    inspect_instruction(requirements, op);
}

static SPR_RARE void inspect_op(spr_requirements *requirements, spr_op op)
{
    sprig_context *context = requirements->context;
    unsigned opcode = spr_opcode(context, op);
    bool is_new = !requirements->opcode_states[opcode];
    requirements->opcode_states[opcode] = inspect_instruction(requirements, op);
    /* The first op of a kind takes the blame for its operands' types, ahead of its result's. */
    spr_refs operands = is_new ? spr_operands(context, op) : SPR_NO_REFS;
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_value(operands.items[index])) {
            spr_require_for_type(requirements, spr_op_type(context, operands.items[index]));
        }
    }
}

/* Whether an op whose opcode has been met may need more for the way that it is used. */
SPR_INLINE bool may_need_more(const sprig_context *context, const spr_op_record *record,
                              uint8_t state, spr_refs operands)
{
    if (record->opcode == SPR_OP_Phi) {
        return spr_type_is_pointer(context, record->type);
    }
    if (record->opcode == SPR_OP_SelectionMerge || record->opcode == SPR_OP_LoopMerge) {
        return spr_refs_at(operands, record->opcode == SPR_OP_LoopMerge ? 2 : 1) != SPR_LITERAL(0);
    }
    return state == ALWAYS_INSPECTED || (state != NEVER_INSPECTED && operands.count >= state);
}

void spr_requirements_add(spr_requirements *requirements, spr_op op)
{
    const spr_op_record *record = spr_op_at(requirements->context, op);
    uint8_t state = requirements->opcode_states[record->opcode];
    spr_refs operands = spr_operands(requirements->context, op);
    requirements->op = op;
    if (!state || may_need_more(requirements->context, record, state, operands) ||
        (record->opcode != SPR_OP_Constant && has_uncovered_node(requirements, operands))) {
        inspect_op(requirements, op);
    }
    if (record->type && !spr_sparse_get(&requirements->node_states, spr_index(record->type))) {
        spr_require_for_type(requirements, record->type);
    }
    if (record->attributes) {
        spr_require_decorations(requirements, record->attributes);
    }
    if (requirements->narrow_types) {
        spr_require_for_narrow_values(requirements, op);
    }
}

/* Most ops compute with values, and need nothing that one before them has not. */
SPR_INLINE bool adds_nothing(const spr_requirements *requirements, const spr_op_record *record)
{
    const spr_op_record *ops = requirements->context->ops.items;
    if (record->attributes || !spr_has_only_values(record) ||
        !spr_requirements_cover(requirements, record->opcode, record->type)) {
        return false;
    }
    return (ops[record->operands[0]].opcode != SPR_OP_ADDRESS_OF) &
           (ops[record->operands[1]].opcode != SPR_OP_ADDRESS_OF) &
           (ops[record->operands[2]].opcode != SPR_OP_ADDRESS_OF);
}

static void add_after_children(spr_requirements *requirements, spr_op root)
{
    const sprig_context *context = requirements->context;
    SPR_WALK (context, walk, root) {
        spr_op op = walk.op;
        unsigned opcode = spr_opcode(context, op);
        if (!(spr_op_traits[opcode] & SPR_HAS_CHILDREN)) {
            if (!adds_nothing(requirements, spr_op_at(context, op)) && opcode != SPR_OP_ARGUMENT) {
                spr_requirements_add(requirements, op);
                spr_require_for_accesses(requirements, op);
            }
        } else if (opcode != SPR_OP_Label && spr_walk_is_past(context, &walk)) {
            spr_requirements_add(requirements, op);
        } else if (walk.is_leaving) {
            if (spr_attributes(context, op)) {
                spr_requirements_add(requirements, op);
            }
            for (op = spr_first_child(context, op); spr_opcode(context, op) == SPR_OP_ARGUMENT;
                 op = spr_next(context, op)) {
                spr_requirements_add(requirements, op);
            }
        }
    }
}

void spr_requirements_add_module(spr_requirements *requirements)
{
    const sprig_context *context = requirements->context;
    add_after_children(requirements, requirements->module);
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, requirements->module)) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint) {
            spr_require_for_stage(requirements, op);
        }
    }
}
