"""Small random methods. They reach what damage to compiled code seldom does: joins of arrays and
interfaces, objects under construction in locals, and subroutines that nest or never return."""

from assembler import STATIC, Builder
from mutations import TYPES

CLASSES = [name.decode() for name in TYPES if b"sun/" not in name]
CLASSES += ["T", "java/util/ArrayList", "java/util/LinkedList", "[Ljava/util/List;", "[[J"]
SUPER = "invokespecial java/util/AbstractList <init> ()V"
LOCALS = 5


def descriptor(name):
    return name if name.startswith("[") else f"L{name};"


def statement(rng, palette, labels):
    """Instructions that leave the stack as they found it, if the types fit."""
    name, label = rng.choice(palette), rng.choice(labels)
    slot, other = rng.randrange(LOCALS), rng.randrange(LOCALS)
    value = rng.choice([f"getstatic T f {descriptor(name)}", f"aload {other}", "aconst_null"])
    kind = rng.choice("ilfd")
    common = [
        f"{value}, astore {slot}",
        f"getstatic T f {descriptor(name)}, astore {slot}",
        f"aload {slot}, putstatic T f {descriptor(name)}",
        f"iconst_0, ifeq {label}",
    ]
    rare = [
        f"{value}, putstatic T f {descriptor(rng.choice(palette))}",
        f"{kind}const_0, {kind}store {slot}",
        f"{kind}load {slot}, {kind}store {other}",
        f"aload {slot}, iconst_0, aaload, astore {other}",
        f"aload {slot}, invokevirtual java/lang/Object clone ()Ljava/lang/Object;, pop",
        f"aload {slot}, getfield java/util/AbstractList modCount I, pop",
        f"new T, astore {slot}",
        f"aload {slot}, invokespecial T <init> ()V",
        f"aload {slot}, monitorenter",
        f"{value}, iconst_0, ifeq {{0}}, pop, aload {slot}, {{0}}: astore {other}",
        f"goto {label}",
        "return",
    ]
    return rng.choice(rng.choice([common, common, rare]))


def program(rng):
    """A class with one such method."""
    version = rng.choice([45, 49, 49, 50, 52])
    palette = rng.choices(CLASSES, k=3)
    subroutines = rng.randrange(3) if version < 52 else 0
    is_constructor = rng.random() < 0.2
    lines = [f"aconst_null, astore {slot}" for slot in range(1, LOCALS)]
    for block in range(1 + subroutines):
        labels = [f"b{block}x{n}" for n in range(rng.randint(2, 7))]
        if block:
            lines.append(f"s{block}: astore {LOCALS + block}")
        for label in labels:
            text = statement(rng, palette, labels).format(f"{label}y")
            if subroutines and rng.random() < 0.3:
                text = f"jsr s{rng.randint(min(block + 1, subroutines), subroutines)}"
            if is_constructor and label == "b0x1":
                text = f"aload_0, {SUPER}"
            if version < 52 or not any(word in text for word in ("ifeq", "goto", "return")):
                lines.append(f"{label}: {text}")
        lines.append(f"ret {LOCALS + rng.choice([block, block, 1])}" if block else "return")
    builder = Builder(extends="java/util/AbstractList", version=version)
    has_handler = version < 52 and rng.random() < 0.4
    if has_handler:
        lines.append(f"astore 1, aload 2, putstatic T f {descriptor(palette[0])}")
        lines.append(rng.choice(["return", "aload_1, athrow", "goto b0x0"]))
    name, flags = ("<init>", 0) if is_constructor else ("m", rng.choice([0, 0, STATIC]))
    builder.method(", ".join(lines), "(LT;)V", name, flags, max_locals=LOCALS + 3)
    [code] = builder.codes()
    if has_handler:
        entry = max(at for at in code.offsets if code.bytecode[at : at + 4] == b"\x3a\1\x19\2")
        code.handlers.append([*sorted(rng.sample(code.offsets[4:], 2)), entry, 0])
    return bytes(builder)
