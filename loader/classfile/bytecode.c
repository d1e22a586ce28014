#include "hostel/bytecode.h"

const struct opcode_info bytecode_opcodes[OPCODE_COUNT] = {
#define OPCODE(name, mnemonic, length, operands, flow, pops, pushes)                               \
    {mnemonic, pops, pushes, length, OPERANDS_##operands, FLOW_##flow},
#include "hostel/opcodes.def"
#undef OPCODE
};

static int32_t s4(const uint8_t *at) {
    return (int32_t)bytes_u4(at);
}

static int32_t target_of(const struct instruction *in, int32_t distance) {
    int64_t target = (int64_t)in->offset + distance;
    return target >= 0 && target <= UINT16_MAX ? (int32_t)target : -1;
}

/* The opcode and the padding that aligns a switch's operands. */
static size_t switch_header(const struct instruction *in) {
    return 4 - in->offset % 4;
}

static bool decode_switch(struct instruction *in, size_t room) {
    bool table = in->opcode == OP_TABLESWITCH;
    size_t fixed = switch_header(in) + (table ? 12 : 8), each = table ? 4 : 8;
    if (fixed > room)
        return false;
    const uint8_t *operands = in->bytes + switch_header(in);
    int64_t count = table ? (int64_t)s4(operands + 8) - s4(operands + 4) + 1 : s4(operands + 4);
    if (count < table || (uint64_t)count > (room - fixed) / each)
        return false;
    in->target = target_of(in, s4(operands));
    in->case_count = (uint32_t)count;
    in->length = (uint32_t)(fixed + each * in->case_count);
    return true;
}

static bool decode_wide(struct instruction *in, size_t room) {
    if (room < 4 || in->bytes[1] >= OPCODE_COUNT)
        return false;
    in->wide = true;
    in->opcode = in->bytes[1];
    in->index = bytes_u2(in->bytes + 2);
    in->length = in->opcode == OP_IINC ? 6 : 4;
    if (in->opcode != OP_IINC)
        return bytecode_opcodes[in->opcode].operands == OPERANDS_LOCAL;
    if (room < 6)
        return false;
    in->value = (int16_t)bytes_u2(in->bytes + 4);
    return true;
}

static int32_t signed_byte(uint8_t byte) {
    return byte < 128 ? byte : byte - 256;
}

bool bytecode_decode(struct bytes bytecode, size_t offset, struct instruction *out) {
    if (offset >= bytecode.len || bytecode.data[offset] >= OPCODE_COUNT)
        return false;
    const uint8_t *at = bytecode.data + offset;
    const struct opcode_info *info = &bytecode_opcodes[*at];
    size_t room = bytecode.len - offset;
    *out = (struct instruction){
        .bytes = at, .offset = (uint32_t)offset, .length = info->length, .opcode = *at};
    if (info->length > room)
        return false;
    switch (info->operands) {
    case OPERANDS_BYTE:
        out->value = signed_byte(at[1]);
        return true;
    case OPERANDS_SHORT:
        out->value = (int16_t)bytes_u2(at + 1);
        return true;
    case OPERANDS_CONSTANT:
        out->index = info->length == 2 ? at[1] : bytes_u2(at + 1);
        out->value = info->length > 3 ? at[3] : 0;
        return true;
    case OPERANDS_INCREMENT:
        out->value = signed_byte(at[2]);
        __attribute__((fallthrough));
    case OPERANDS_LOCAL:
        out->index = at[1];
        return true;
    case OPERANDS_IMPLIED_LOCAL:
        out->index = (*at - (*at < OP_ISTORE_0 ? OP_ILOAD_0 : OP_ISTORE_0)) % 4;
        return true;
    case OPERANDS_BRANCH:
        out->target = target_of(out, info->length == 3 ? (int16_t)bytes_u2(at + 1) : s4(at + 1));
        return true;
    case OPERANDS_SWITCH:
        return decode_switch(out, room);
    default:
        return *at != OP_WIDE || decode_wide(out, room);
    }
}

struct switch_case bytecode_case(const struct instruction *instruction, size_t i) {
    const uint8_t *operands = instruction->bytes + switch_header(instruction);
    if (instruction->opcode == OP_TABLESWITCH)
        return (struct switch_case){s4(operands + 4) + (int32_t)i,
                                    target_of(instruction, s4(operands + 12 + 4 * i))};
    const uint8_t *pair = operands + 8 + 8 * i;
    return (struct switch_case){s4(pair), target_of(instruction, s4(pair + 4))};
}

char bytecode_array_element(const struct instruction *instruction) {
    static const char letters[256] = {[4] = 'Z', 'C', 'F', 'D', 'B', 'S', 'I', 'J'};
    return letters[(uint8_t)instruction->value];
}
