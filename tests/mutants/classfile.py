"""A class file as a tree that can be edited and written back. It reads only sound files."""

import io
import struct
from dataclasses import dataclass, field

UTF8, LONG, DOUBLE, CLASS, FIELDREF, METHODREF, INTERFACE_METHODREF = 1, 5, 6, 7, 9, 10, 11
NAME_AND_TYPE = 12
CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4}
CONSTANT_SIZES |= {15: 3, 16: 2, 17: 4, 18: 4}

JSR, RET, TABLESWITCH, LOOKUPSWITCH, WIDE, IINC = 168, 169, 170, 171, 196, 132
BRANCHES = [*range(153, 169), 198, 199]
USES_POOL = [19, 20, *range(178, 188), 189, 192, 193, 197]
LENGTHS = [1] * 202
for opcodes, length in [
    ([16, 18, *range(21, 26), *range(54, 59), RET, 188], 2),
    ([17, IINC, *BRANCHES, *USES_POOL], 3),
    ([197], 4),
    ([185, 186, 200, 201], 5),
    ([TABLESWITCH, LOOKUPSWITCH, WIDE], 0),
]:
    for opcode in opcodes:
        LENGTHS[opcode] = length


def u2(*numbers):
    return b"".join(struct.pack(">H", number & 0xFFFF) for number in numbers)


class Stream(io.BytesIO):
    def number(self, size=2):
        return int.from_bytes(self.read(size), "big")

    def table(self, read_one):
        return [read_one() for _ in range(self.number())]


def table(rows):
    return u2(len(rows)) + b"".join(map(bytes, rows))


@dataclass
class Code:
    max_stack: int
    max_locals: int
    bytecode: bytearray
    handlers: list = field(default_factory=list)
    attributes: list = field(default_factory=list)

    def __post_init__(self):
        self.offsets = []  # of the instructions before any edit
        at = 0
        while at < len(self.bytecode):
            self.offsets.append(at)
            at += self.length_at(at)

    def length_at(self, at):
        opcode = self.bytecode[at]
        if opcode == WIDE:
            return 6 if self.bytecode[at + 1] == IINC else 4
        if opcode not in (TABLESWITCH, LOOKUPSWITCH):
            return LENGTHS[opcode]
        start = at + 4 - at % 4
        first, second = struct.unpack(">ii", (self.bytecode + bytes(4))[start + 4 : start + 12])
        return start - at + (16 + 4 * (second - first) if opcode == TABLESWITCH else 8 + 8 * first)

    def __bytes__(self):
        head = u2(self.max_stack, self.max_locals) + struct.pack(">I", len(self.bytecode))
        handlers = table([u2(*handler) for handler in self.handlers])
        return head + self.bytecode + handlers + table(self.attributes)


@dataclass
class Attribute:
    name: int
    body: bytearray | Code

    def __bytes__(self):
        body = bytes(self.body)
        return u2(self.name) + struct.pack(">I", len(body)) + body


@dataclass
class Member:
    flags: int
    name: int
    descriptor: int
    attributes: list

    def __bytes__(self):
        return u2(self.flags, self.name, self.descriptor) + table(self.attributes)


@dataclass
class Constant:
    tag: int  # 0 for a slot that holds nothing
    body: bytearray

    def __bytes__(self):
        length = u2(len(self.body)) if self.tag == UTF8 else b""
        return bytes([self.tag]) + length + self.body if self.tag else b""


class ClassFile:
    def __init__(self, content):
        stream = Stream(content[4:])
        self.minor, self.major, count = stream.number(), stream.number(), stream.number()
        self.pool = [Constant(0, bytearray())]
        while len(self.pool) < count:
            tag = stream.number(1)
            size = stream.number() if tag == UTF8 else CONSTANT_SIZES[tag]
            self.pool.append(Constant(tag, bytearray(stream.read(size))))
            if tag in (LONG, DOUBLE):
                self.pool.append(Constant(0, bytearray()))
        self.flags, self.this, self.super = stream.number(), stream.number(), stream.number()
        self.interfaces = stream.table(stream.number)
        self.fields = stream.table(lambda: self.read_member(stream))
        self.methods = stream.table(lambda: self.read_member(stream))
        self.attributes = self.read_attributes(stream)

    def read_member(self, stream):
        return Member(*(stream.number() for _ in range(3)), self.read_attributes(stream))

    def read_attributes(self, stream):
        return stream.table(lambda: self.read_attribute(stream))

    def read_attribute(self, stream):
        name, body = stream.number(), stream.read(stream.number(4))
        if self.pool[name].body != b"Code":
            return Attribute(name, bytearray(body))
        inner = Stream(body)
        code = Code(inner.number(), inner.number(), bytearray(inner.read(inner.number(4))))
        code.handlers = inner.table(lambda: [inner.number() for _ in range(4)])
        code.attributes = self.read_attributes(inner)
        return Attribute(name, code)

    def codes(self):
        attributes = [attribute for method in self.methods for attribute in method.attributes]
        return [attribute.body for attribute in attributes if isinstance(attribute.body, Code)]

    def add(self, tag, body):
        self.pool.append(Constant(tag, bytearray(body)))
        return len(self.pool) - 1

    def add_class(self, name):
        return self.add(CLASS, u2(self.add(UTF8, name)))

    def __bytes__(self):
        return b"".join(
            [
                b"\xca\xfe\xba\xbe" + u2(self.minor, self.major) + table(self.pool),
                u2(self.flags, self.this, self.super, len(self.interfaces), *self.interfaces),
                table(self.fields) + table(self.methods) + table(self.attributes),
            ]
        )
