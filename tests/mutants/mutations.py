"""Ways to damage a class file: blindly, or in one of its structures with the lengths kept right."""

import copy

from classfile import BRANCHES, CLASS, JSR, LENGTHS, USES_POOL, UTF8, Attribute, ClassFile, Code, u2

TYPES = [
    *b"java/lang/Object java/lang/String java/lang/Throwable java/lang/Cloneable".split(),
    *b"java/io/Serializable java/lang/Runnable java/util/AbstractList java/util/List".split(),
    *b"java/lang/ClassLoader java/lang/Record sun/nio/ch/Net no/Such [I [B [Z [[I".split(),
    *b"[Ljava/lang/Object; [Ljava/lang/String; [[Ljava/lang/Object; [Ljava/lang/Cloneable;".split(),
]
TEXTS = [b"", b"<init>", b"<clinit>", b"clone", b"finalize", b"getClass", b"()V", b"(J)I", b"D"]
FRAGMENTS = [bytes([c]) for c in b"./;[<>()LVJI$-1\0\x80"]
FRAGMENTS += [b"", b"//", b"\xc0\x80", b"\xc1\xa1", "\u00e9".encode(), "\u2013".encode()]
ATTRIBUTES = b"""Code ConstantValue Exceptions InnerClasses EnclosingMethod Synthetic Signature
SourceFile SourceDebugExtension LineNumberTable LocalVariableTable LocalVariableTypeTable
Deprecated StackMapTable BootstrapMethods MethodParameters NestHost NestMembers Record
PermittedSubclasses AnnotationDefault RuntimeVisibleAnnotations""".split()

# Opcodes that can take each other's place with some hope of passing.
FAMILIES = [
    range(1, 16),
    range(21, 26),
    range(26, 46),
    range(42, 46),
    range(46, 54),
    range(54, 59),
    range(59, 79),
    range(75, 79),
    range(79, 87),
    [0, 1, *range(87, 96), 190, 191, 194, 195],
    range(96, 132),
    range(133, 153),
    BRANCHES,
    [167, JSR],
    [25, 58, 169],
    [*range(172, 178), 191],
    range(178, 182),
    range(182, 185),
    [187, 189, 192, 193],
]


def nudge(rng, number):
    return number + rng.choice([-2, -1, -1, 1, 1, 2])


def like(rng, file, index):
    """The index of another constant: usually one of the same kind."""
    tag = file.pool[index].tag if index < len(file.pool) else CLASS
    if tag == CLASS and rng.random() < 0.4:
        return file.add_class(rng.choice(TYPES))
    if rng.random() < 0.1:
        return rng.randrange(len(file.pool) + 1)
    return rng.choice([i for i, constant in enumerate(file.pool) if constant.tag == tag])


def retarget(rng, file, body, at):
    body[at : at + 2] = u2(like(rng, file, int.from_bytes(body[at : at + 2], "big")))


def damage(rng, body):
    at = rng.randrange(len(body))
    kind = rng.random()
    if kind < 0.35:
        body[at] ^= 1 << rng.randrange(8)
    elif kind < 0.6:
        body[at] = nudge(rng, body[at]) % 256
    elif kind < 0.9:
        body[at] = rng.choice([*range(9), rng.randrange(247, 256), rng.randrange(256)])
    else:
        body[at : at + rng.choice([0, 1, 2, len(body)])] = rng.randbytes(rng.randrange(3))


def change_version(rng, file):
    file.major = rng.choice([*range(44, 72), 45, 48, 49, 49, 50, 50, 51])
    file.minor = rng.choice([0] * 8 + [3, 65535])


def change_flags(rng, file):
    rng.choice([file, file, *file.fields, *file.methods]).flags ^= 1 << rng.randrange(16)


def change_supertypes(rng, file):
    other = like(rng, file, file.this)
    place = rng.choice(["this", "super", "super", "interfaces"])
    setattr(file, place, [*file.interfaces, other] if place == "interfaces" else other)


def change_text(rng, file):
    body = rng.choice([constant for constant in file.pool if constant.tag == UTF8]).body
    at = rng.choice([0, len(body), rng.randint(0, len(body))])
    if rng.random() < 0.3:
        body[:] = rng.choice(TEXTS + TYPES)
    else:
        body[at : at + rng.randrange(2)] = rng.choice(FRAGMENTS)


def change_reference(rng, file):
    constant = rng.choice([constant for constant in file.pool if constant.tag >= CLASS])
    if constant.tag in (9, 10, 11) and rng.random() < 0.2:
        constant.tag = rng.choice([9, 10, 11])
    elif constant.tag == 15 and rng.random() < 0.5:
        constant.body[0] = rng.randrange(11)
    else:
        retarget(rng, file, constant.body, len(constant.body) - rng.choice([2, len(constant.body)]))


def change_member(rng, file):
    members = rng.choice([file.fields, file.methods, file.methods])
    member = rng.choice(members)
    kind = rng.randrange(5)
    if kind == 0:
        members.append(copy.deepcopy(member))
    elif kind == 1:
        members.remove(member)
    elif kind == 2:
        member.name = file.add(UTF8, rng.choice(TEXTS))
    else:
        place = "name" if kind == 3 else "descriptor"
        setattr(member, place, getattr(rng.choice(members), place))


def change_attribute(rng, file):
    owner = rng.choice([file, rng.choice(file.fields + file.methods + file.codes() + [file])])
    attribute = rng.choice(owner.attributes)
    kind = rng.randrange(7)
    if kind == 0:
        owner.attributes.remove(attribute)
    elif kind == 1:
        owner.attributes.append(attribute)
    elif kind == 2:
        owner.attributes.append(Attribute(file.add(UTF8, rng.choice(ATTRIBUTES)), attribute.body))
    elif not isinstance(attribute.body, Code) and attribute.body:
        body = attribute.body
        if kind == 3:
            size = rng.choice([4, 8, 10])  # one row over another
            source, target = (2 + size * rng.randrange(len(body) // size or 1) for _ in range(2))
            body[target : target + size] = body[source : source + size]
        elif kind == 4:
            retarget(rng, file, body, rng.randrange(len(body)) & ~1)
        else:
            damage(rng, body)


def change_limits(rng, _file, code):
    place = rng.choice(["max_stack", "max_locals"])
    setattr(code, place, nudge(rng, getattr(code, place)))


def change_handler(rng, file, code):
    if not code.handlers or rng.random() < 0.3:
        start, end = sorted(rng.choices([*code.offsets, len(code.bytecode)], k=2))
        entries = [handler[2] for handler in code.handlers] or code.offsets
        code.handlers.append([start, end, rng.choice(entries), 0])
        return
    handler, column = rng.choice(code.handlers), rng.randrange(4)
    if column == 3:
        handler[3] = like(rng, file, handler[3] or file.this)
    else:
        handler[column] = rng.choice([nudge(rng, handler[column]), *rng.choices(code.offsets, k=2)])


def change_frames(rng, file, code):
    tables = [a.body for a in code.attributes if file.pool[a.name].body == b"StackMapTable"]
    body = rng.choice(tables)
    classes = [at + 1 for at in range(3, len(body) - 2) if body[at] == 7]
    if classes and rng.random() < 0.4:
        retarget(rng, file, body, rng.choice(classes))
    elif body:
        damage(rng, body)


def change_opcode(rng, _file, code):
    at = rng.choice(code.offsets)
    old = code.bytecode[at]
    families = [family for family in FAMILIES if old in family]
    if families and rng.random() < 0.75:
        code.bytecode[at] = rng.choice(rng.choice(families))
    else:
        code.bytecode[at] = rng.choice([n for n in range(202) if LENGTHS[n] == LENGTHS[old]])


def change_operand(rng, file, code):
    bytecode = code.bytecode
    at = rng.choice([at for at in code.offsets if LENGTHS[bytecode[at]] != 1])
    if bytecode[at] in BRANCHES:
        bytecode[at + 1 : at + 3] = u2(rng.choice(code.offsets) - at)
    elif bytecode[at] in USES_POOL and rng.random() < 0.9:
        retarget(rng, file, bytecode, at + 1)
    else:
        at += rng.randrange(1, LENGTHS[bytecode[at]] or 16)
        bytecode[at] = (
            rng.choice([nudge(rng, bytecode[at]), rng.randint(0, abs(code.max_locals))]) % 256
        )


def rewrite_instructions(rng, _file, code):
    """Swaps two neighbours, or puts something else in their place."""
    edges = [*code.offsets, len(code.bytecode)]
    i = rng.randrange(len(code.offsets))
    start, middle, end = edges[i], edges[i + 1], edges[i + 2]
    old, source = code.bytecode, rng.choice(code.offsets)
    new = rng.choice(
        [
            old[middle:end] + old[start:middle],
            old[middle:end],
            old[source : source + LENGTHS[old[source]]] + old[middle:end],
            bytes([rng.choice([167, JSR])]) + u2(source - start),
            bytes([rng.randrange(87, 96)]) + old[middle:end],
            b"",
        ]
    )
    old[start:end] = (new + bytes(end - start))[: end - start]


CLASS_EDITS = [change_version, change_flags, change_supertypes, change_text, change_reference]
CLASS_EDITS += [change_member, change_attribute, change_attribute]
CODE_EDITS = [change_limits, *[change_handler, change_frames] * 2]
CODE_EDITS += [change_opcode, change_operand, rewrite_instructions] * 4


def edit_code(rng, file):
    codes = file.codes()
    weights = [1 + min(len(code.offsets), 60) + 20 * len(code.handlers) for code in codes]
    [code] = rng.choices(codes, weights)
    if rng.random() < 0.3:  # room to spare, so that more edits get past the limits
        code.max_stack += 4
    if file.major > 50 and all(c.tag < 15 for c in file.pool) and rng.random() < 0.3:
        file.major = rng.choice([49, 50])
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        rng.choice(CODE_EDITS)(rng, file, code)


def mutate(rng, original):
    """A file that differs from the original."""
    while True:
        kind = rng.random()
        if kind < 0.15:
            mutant = bytearray(original)
            damage(rng, mutant)
        else:
            file = ClassFile(original)
            try:
                (rng.choice(CLASS_EDITS) if kind < 0.4 else edit_code)(rng, file)
            except IndexError:  # this class has nothing of the kind that the edit needs
                continue
            mutant = bytes(file)
        if mutant != original:
            return bytes(mutant)
