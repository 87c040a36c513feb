/* The names that a listing gives to ids: debug names, and names made from types and constants. */
#include "assembly/listing.h"

enum {
    /* The name of an array holds two others, so a broken module could double it at each step. */
    LONGEST_DERIVED_NAME = 4096,
    WORDS_PER_NAME = 24, /* In a usual module. */
};

static const struct {
    uint16_t built_in;
    const char *name;
} built_in_id_names[] = {
#define AS_IN_GLSL(name)                \
    {                                   \
        SPR_BuiltIn_##name, "gl_" #name \
    }
#define AS_IT_IS(name)            \
    {                             \
        SPR_BuiltIn_##name, #name \
    }
    AS_IN_GLSL(Position),
    AS_IN_GLSL(PointSize),
    AS_IN_GLSL(ClipDistance),
    AS_IN_GLSL(CullDistance),
    AS_IN_GLSL(Layer),
    AS_IN_GLSL(ViewportIndex),
    AS_IN_GLSL(TessLevelOuter),
    AS_IN_GLSL(TessLevelInner),
    AS_IN_GLSL(TessCoord),
    AS_IN_GLSL(PatchVertices),
    AS_IN_GLSL(FragCoord),
    AS_IN_GLSL(PointCoord),
    AS_IN_GLSL(FrontFacing),
    AS_IN_GLSL(SamplePosition),
    AS_IN_GLSL(SampleMask),
    AS_IN_GLSL(FragDepth),
    AS_IN_GLSL(HelperInvocation),
    AS_IN_GLSL(LocalInvocationIndex),
    AS_IN_GLSL(VertexIndex),
    AS_IN_GLSL(InstanceIndex),
    AS_IN_GLSL(BaseInstance),
    AS_IT_IS(WorkDim),
    AS_IT_IS(GlobalSize),
    AS_IT_IS(EnqueuedWorkgroupSize),
    AS_IT_IS(GlobalOffset),
    AS_IT_IS(GlobalLinearId),
    AS_IT_IS(SubgroupSize),
    AS_IT_IS(SubgroupMaxSize),
    AS_IT_IS(NumSubgroups),
    AS_IT_IS(NumEnqueuedSubgroups),
    AS_IT_IS(SubgroupId),
    AS_IT_IS(SubgroupLocalInvocationId),
#undef AS_IN_GLSL
#undef AS_IT_IS
    {SPR_BuiltIn_VertexId, "gl_VertexID"},
    {SPR_BuiltIn_InstanceId, "gl_InstanceID"},
    {SPR_BuiltIn_PrimitiveId, "gl_PrimitiveID"},
    {SPR_BuiltIn_InvocationId, "gl_InvocationID"},
    {SPR_BuiltIn_SampleId, "gl_SampleID"},
    {SPR_BuiltIn_NumWorkgroups, "gl_NumWorkGroups"},
    {SPR_BuiltIn_WorkgroupSize, "gl_WorkGroupSize"},
    {SPR_BuiltIn_WorkgroupId, "gl_WorkGroupID"},
    {SPR_BuiltIn_LocalInvocationId, "gl_LocalInvocationID"},
    {SPR_BuiltIn_GlobalInvocationId, "gl_GlobalInvocationID"},
    {SPR_BuiltIn_SubgroupEqMask, "SubgroupEqMaskKHR"},
    {SPR_BuiltIn_SubgroupGeMask, "SubgroupGeMaskKHR"},
    {SPR_BuiltIn_SubgroupGtMask, "SubgroupGtMaskKHR"},
    {SPR_BuiltIn_SubgroupLeMask, "SubgroupLeMaskKHR"},
    {SPR_BuiltIn_SubgroupLtMask, "SubgroupLtMaskKHR"},
};

/* In a pattern, a digit stands for the operand in that word. */
static const char *id_name_pattern(unsigned opcode)
{
    static const char *const patterns[] = {
        [SPR_OP_TypeVoid] = "void",
        [SPR_OP_TypeBool] = "bool",
        [SPR_OP_TypeVector] = "v32",
        [SPR_OP_TypeMatrix] = "mat32",
        [SPR_OP_TypeArray] = "_arr_2_3",
        [SPR_OP_TypeRuntimeArray] = "_runtimearr_2",
        [SPR_OP_TypeNodePayloadArrayAMDX] = "_payloadarr_2",
        [SPR_OP_TypeStruct] = "_struct_1",
        [SPR_OP_TypeOpaque] = "Opaque_2",
        [SPR_OP_TypePointer] = "_ptr_2_3",
        [SPR_OP_TypeUntypedPointerKHR] = "_ptr_2",
        [SPR_OP_TypeEvent] = "Event",
        [SPR_OP_TypeDeviceEvent] = "DeviceEvent",
        [SPR_OP_TypeReserveId] = "ReserveId",
        [SPR_OP_TypeQueue] = "Queue",
        [SPR_OP_TypePipe] = "Pipe2",
        [SPR_OP_TypePipeStorage] = "PipeStorage",
        [SPR_OP_TypeNamedBarrier] = "NamedBarrier",
        [SPR_OP_ConstantTrue] = "true",
        [SPR_OP_ConstantFalse] = "false",
        [SPR_OP_Constant] = "1_3",
    };
    return opcode < SPR_COUNT(patterns) ? patterns[opcode] : NULL;
}

/* Numbers are not among the taken names, so that the ids that have no other name cost nothing. */
static bool is_number_of_id(spr_listing *listing, spr_text name)
{
    uint64_t id = 0;
    if (name.bytes[0] < '1' || name.bytes[0] > '9' ||
        !spr_scan_literal(SPR_NUMBER_WORD, name, &id)) {
        return false;
    }
    listing->has_numeric_name = true;
    const spr_id_facts *facts = spr_id_at(&listing->ids, (uint32_t)id);
    return facts->is_defined && !facts->name;
}

spr_text spr_take_id_name(spr_listing *listing, spr_text name)
{
    spr_pool *pool = listing->ids.pool;
    name.bytes = spr_pool_copy(pool, name.bytes, name.length);
    uint32_t *slot = spr_text_map_slot(pool, &listing->taken_names, name);
    uint32_t suffix = *slot ? *slot - 1 : 0;
    if (!*slot && !is_number_of_id(listing, name)) {
        *slot = 1;
        return name;
    }
    spr_buffer *longer = &listing->name;
    do {
        longer->length = 0;
        spr_put_text(longer, name);
        spr_put_char(longer, '_');
        spr_put_unsigned(longer, suffix++);
    } while (spr_text_map_get(&listing->taken_names, spr_buffer_text(longer)));
    *slot = suffix + 1;
    name = (spr_text){spr_pool_copy(pool, longer->bytes, longer->length), longer->length};
    *spr_text_map_slot(pool, &listing->taken_names, name) = 1;
    return name;
}

/* Gives the id the name that has been put together, unless it has one. */
static void give_id_name(spr_listing *listing, uint32_t id)
{
    spr_buffer *draft = &listing->name;
    if (!spr_id_at(&listing->ids, id)->name) {
        spr_put(draft, draft->length > 0 ? "" : "_");
        for (char *at = draft->bytes, *end = at + draft->length; at < end; at++) {
            *at = (char)(spr_is_id_character(*at) ? *at : '_');
        }
        spr_text name = spr_take_id_name(listing, spr_buffer_text(draft));
        spr_id_facts *facts = spr_id_at(&listing->ids, id);
        facts->name = name.bytes;
        facts->name_length = (uint32_t)name.length;
    }
    draft->length = 0;
}

static void put_number_type_name(spr_buffer *out, unsigned opcode, spr_number_type type)
{
    static const struct {
        spr_number_type type;
        const char *name;
    } names[] = {
        {{SPR_NUMBER_SIGNED, 8}, "char"},   {{SPR_NUMBER_UNSIGNED, 8}, "uchar"},
        {{SPR_NUMBER_SIGNED, 16}, "short"}, {{SPR_NUMBER_UNSIGNED, 16}, "ushort"},
        {{SPR_NUMBER_SIGNED, 32}, "int"},   {{SPR_NUMBER_UNSIGNED, 32}, "uint"},
        {{SPR_NUMBER_SIGNED, 64}, "long"},  {{SPR_NUMBER_UNSIGNED, 64}, "ulong"},
        {{SPR_NUMBER_FLOAT, 16}, "half"},   {{SPR_NUMBER_FLOAT, 32}, "float"},
        {{SPR_NUMBER_FLOAT, 64}, "double"}, {{SPR_NUMBER_BRAIN, 16}, "bfloat16"},
        {{SPR_NUMBER_E4M3, 8}, "fp8e4m3"},  {{SPR_NUMBER_E5M2, 8}, "fp8e5m2"},
    };
    for (size_t index = 0; index < SPR_COUNT(names); index++) {
        if (names[index].type.kind == type.kind && names[index].type.width == type.width) {
            spr_put(out, names[index].name);
            return;
        }
    }
    spr_put(out, opcode == SPR_OP_TypeFloat ? "fp" : type.kind == SPR_NUMBER_SIGNED ? "i" : "u");
    spr_put_unsigned(out, type.width);
}

static void put_operand_in_name(spr_listing *listing, uint32_t at)
{
    spr_buffer *out = &listing->name;
    const uint32_t *words = listing->words + at;
    if (at == listing->result_at) {
        spr_put_unsigned(out, *words);
        return;
    }
    const spr_listed_operand *field = &listing->fields.items[at - 1 - (at > listing->result_at)];
    if (spr_kinds[field->kind].category == SPR_CATEGORY_ID) {
        spr_put_id_name(out, listing, *words);
    } else if (spr_kind_is_enum(field->kind)) {
        spr_put_text(out, spr_name_text(spr_enumerant_by_value(field->kind, *words)->khronos_name));
    } else if (field->kind == SPR_KIND_LiteralString) {
        spr_text text = spr_packed_string(listing->ids.pool, words, field->count);
        spr_put_text(out, text.length > 0 ? text : spr_text_of("_"));
    } else if (spr_literal_has_spelling(field->number, words)) {
        size_t start = out->length;
        spr_put_literal(out, field->number, words);
        for (; start < out->length; start++) {
            out->bytes[start] = (char)(out->bytes[start] == '-' ? 'n' : out->bytes[start]);
        }
    }
}

static void name_definition(spr_listing *listing, uint32_t at, unsigned opcode, uint32_t id)
{
    const char *pattern = id_name_pattern(opcode);
    bool is_number = opcode == SPR_OP_TypeInt || opcode == SPR_OP_TypeFloat;
    if ((pattern || is_number) && !spr_listing_decode(listing, at)) {
        if (is_number) {
            spr_number_type type = spr_declared_number(opcode, listing->words, listing->count);
            if (opcode == SPR_OP_TypeInt && listing->words[3]) {
                type.kind = SPR_NUMBER_SIGNED;
            }
            put_number_type_name(&listing->name, opcode, type);
        }
        for (; pattern && *pattern; pattern++) {
            if (spr_is_digit(*pattern)) {
                put_operand_in_name(listing, (uint32_t)(*pattern - '0'));
            } else {
                spr_put_char(&listing->name, *pattern);
            }
        }
        if (listing->name.length <= LONGEST_DERIVED_NAME) {
            give_id_name(listing, id);
            return;
        }
        listing->name.length = 0;
    }
    if (listing->has_numeric_name) {
        spr_put_unsigned(&listing->name, id);
        give_id_name(listing, id);
    }
}

static void name_target(spr_listing *listing, unsigned opcode, const uint32_t *words,
                        uint32_t count)
{
    spr_text name = {0};
    if (opcode == SPR_OP_Name && count > 2) {
        name = spr_packed_string(listing->ids.pool, words + 2, count - 2);
    } else if (opcode == SPR_OP_Decorate && count > 3 && words[2] == SPR_Decoration_BuiltIn) {
        for (size_t index = 0; index < SPR_COUNT(built_in_id_names); index++) {
            if (built_in_id_names[index].built_in == words[3]) {
                name = spr_text_of(built_in_id_names[index].name);
            }
        }
    }
    /* An import or a string is defined before any OpName, and by then goes by its number. */
    if (name.bytes && !spr_id_at(&listing->ids, words[1])->is_defined) {
        spr_put_text(&listing->name, name);
        give_id_name(listing, words[1]);
    }
}

void spr_listing_start(spr_listing *listing, spr_pool *pool, spr_binary binary, bool names_ids)
{
    *listing = (spr_listing){.binary = binary, .name.pool = pool};
    uint32_t bound = binary.words[SPR_BOUND_WORD];
    spr_id_table_start(&listing->ids, pool, bound < binary.count ? bound : binary.count);
    spr_text_map_start(pool, &listing->taken_names, names_ids ? binary.count / WORDS_PER_NAME : 0);
    uint32_t count = 0;
    for (uint32_t at = SPR_HEADER_WORDS;
         at < binary.count && (count = spr_length_at(binary, at)) > 0; at += count) {
        const uint32_t *words = binary.words + at;
        unsigned opcode = spr_instruction_by_number(SPR_SET_Core, *words & 0xFFFF);
        if (opcode == SPR_NO_INSTRUCTION) {
            continue;
        }
        uint32_t result_at = 1U + spr_instructions[opcode].has_type;
        if (spr_instructions[opcode].has_result && result_at < count) {
            if (names_ids) {
                name_definition(listing, at, opcode, words[result_at]);
            }
            spr_note_definition(&listing->ids, opcode, words, count);
        } else if (names_ids) {
            name_target(listing, opcode, words, count);
        }
    }
}
