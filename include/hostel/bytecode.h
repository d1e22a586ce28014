/* bytecode.h: the opcode table and a decoder that is safe on any bytes. No state, no allocation.
 *     struct instruction in;
 *     for (size_t at = 0; bytecode_decode(code->bytecode, at, &in); at += in.length) ... */
#pragma once

#include "hostel/classfile.h"

enum opcode {
#define OPCODE(name, ...) OP_##name,
#include "hostel/opcodes.def"
#undef OPCODE
    OPCODE_COUNT
};

enum operands {
    OPERANDS_NONE,
    OPERANDS_BYTE,          /* value */
    OPERANDS_SHORT,         /* value */
    OPERANDS_CONSTANT,      /* index; value is invokeinterface's count, or array dimensions */
    OPERANDS_LOCAL,         /* index */
    OPERANDS_IMPLIED_LOCAL, /* index, from the opcode */
    OPERANDS_INCREMENT,     /* index and value */
    OPERANDS_BRANCH,        /* target */
    OPERANDS_SWITCH,        /* target (the default), case_count, and bytecode_case */
};

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH, /* to the target or the next instruction */
    FLOW_JUMP,   /* to the targets only */
    FLOW_END,    /* returns, athrow and ret */
};

struct opcode_info {
    const char *name;
    const char *pops, *pushes; /* see opcodes.def */
    uint8_t length, operands, flow;
};

extern const struct opcode_info bytecode_opcodes[OPCODE_COUNT];

/* Indices and targets are as the file gives them: only verification vouches for them. */
struct instruction {
    const uint8_t *bytes;
    uint32_t offset, length;
    uint8_t opcode; /* after a `wide` prefix, the opcode that it widens */
    bool wide;
    uint16_t index;
    int32_t value;
    int32_t target; /* an offset in the code; -1 if it lies outside 0 to 65535 */
    uint32_t case_count;
};

struct switch_case {
    int32_t key, target;
};

/* False at the end of the code, and for an instruction that is illegal or cut short. */
bool bytecode_decode(struct bytes bytecode, size_t offset, struct instruction *out);

struct switch_case bytecode_case(const struct instruction *instruction, size_t i);

/* The descriptor letter of a newarray's element, or 0 if its operand names none. */
char bytecode_array_element(const struct instruction *instruction);
