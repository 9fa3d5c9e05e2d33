# Steps through `subject` and all that it calls, one instruction at a time. At each, it prints what
# gdb shows of the variables in every frame, as `epoch line name value address`.
import gdb


def leaves(name, value):
    ty = value.type.strip_typedefs()
    if ty.code == gdb.TYPE_CODE_STRUCT:
        for field in ty.fields():
            yield from leaves(f"{name}.{field.name}", value[field])
    elif ty.code == gdb.TYPE_CODE_ARRAY:
        for lane in ty.range():
            yield from leaves(f"{name}[{lane}]", value[lane])
    elif value.is_optimized_out:
        yield name, "lost"
    elif ty.code == gdb.TYPE_CODE_FLT:
        number = float(value)
        yield name, f"{int(number):x}" if number.is_integer() else number
    else:
        bits = int(value.format_string(format="x"), 16)
        yield name, f"{bits % 2**64:x}"
        if ty.sizeof > 8:
            yield name + ".high", f"{bits >> 64:x}"


def shown(frame):
    block = frame.block()
    while block is not None:
        for symbol in block:
            try:
                value = symbol.value(frame)
                value.fetch_lazy()
                yield from leaves(symbol.name, value)
            except gdb.error as error:
                yield symbol.name, "lost" if "optimized out" in str(error) else "unreadable"
        block = None if block.function else block.superblock


gdb.execute("set suppress-cli-notifications on")
gdb.execute("break *subject")
gdb.execute("continue")
out = []
while gdb.newest_frame().name() != "main":
    frame, epoch = gdb.newest_frame(), int(gdb.parse_and_eval("epoch"))
    while frame.name() != "main":
        line = frame.find_sal().line
        if line in LINES:
            out.extend(f"= {epoch} {line} {n} {v} {frame.pc():#x}" for n, v in shown(frame))
        frame = frame.older()
    gdb.execute("stepi", to_string=True)
    # The runtime library has no debug information.
    while gdb.newest_frame().function() is None:
        gdb.execute("stepi", to_string=True)
print("\n".join(out))
print("reached the end")
