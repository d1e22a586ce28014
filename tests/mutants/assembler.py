"""Writes small class files, legal or not, for tests that each pin one rule."""

import re
import struct
from pathlib import Path

import classfile
from classfile import UTF8, Attribute, ClassFile, Code, Member, u2

TABLE = Path(__file__).resolve().parents[2] / "include" / "hostel" / "opcodes.def"
OPCODES = {
    name: n for n, name in enumerate(re.findall(r'^OPCODE\(\w+, "(\w+)"', TABLE.read_text(), re.M))
}
PUBLIC, PROTECTED, STATIC, FINAL, NATIVE, INTERFACE, ABSTRACT = 1, 4, 8, 0x10, 0x100, 0x200, 0x400


class Builder(ClassFile):
    def __init__(
        self, name="T", extends="java/lang/Object", implements=(), version=52, flags=PUBLIC
    ):
        super().__init__(bytes(4) + u2(0, version, 1, flags, 0, 0, 0, 0, 0, 0))
        self.this, self.super = self.class_named(name), self.class_named(extends)
        self.interfaces = [self.class_named(interface) for interface in implements]

    def text(self, text):
        return self.add(UTF8, text if isinstance(text, bytes) else text.encode())

    def class_named(self, name):
        return self.add_class(name.encode())

    def attribute(self, name, body, owner=None):
        (owner or self).attributes.append(Attribute(self.text(name), body))
        return self

    def field(self, name, descriptor, flags=0):
        self.fields.append(Member(flags, self.text(name), self.text(descriptor), []))
        return self

    def operand(self, mnemonic, words):
        """The bytes for `a/B`, `a/B name descriptor` or a number."""
        if not words:
            return b""
        if words[0].isdigit():
            return int(words[0]).to_bytes(classfile.LENGTHS[OPCODES[mnemonic]] - 1, "big")
        owner = self.class_named(words[0])
        if len(words) == 1:
            return u2(owner)
        member = self.add(classfile.NAME_AND_TYPE, u2(self.text(words[1]), self.text(words[2])))
        tag = classfile.METHODREF if "(" in words[2] else classfile.FIELDREF
        return u2(self.add(tag, u2(owner, member)))

    def assemble(self, source):
        """Instructions are parted by commas. `name:` is a label."""
        bytecode, labels, jumps = bytearray(), {}, []
        for mnemonic, *words in (part.split() for part in source.replace(":", ":,").split(",")):
            if mnemonic.endswith(":"):
                labels[mnemonic[:-1]] = len(bytecode)
            elif OPCODES[mnemonic] in classfile.BRANCHES:
                jumps.append((len(bytecode), words[0]))
                bytecode += bytes([OPCODES[mnemonic], 0, 0])
            else:
                bytecode += bytes([OPCODES[mnemonic]]) + self.operand(mnemonic, words)
        for at, label in jumps:
            struct.pack_into(">h", bytecode, at + 1, labels[label] - at)
        return bytecode

    def method(self, source, descriptor="()V", name="m", flags=STATIC, frames=None, **fields):
        """`frames` is the body of a StackMapTable, and `fields` are those of the Code."""
        self.methods.append(Member(flags, self.text(name), self.text(descriptor), []))
        if source is None:
            return self
        bytecode = self.assemble(source) if isinstance(source, str) else bytearray(source)
        code = Code(**{"max_stack": 4, "max_locals": 4, "bytecode": bytecode} | fields)
        if frames is not None:
            self.attribute("StackMapTable", frames, code)
        return self.attribute("Code", code, self.methods[-1])
