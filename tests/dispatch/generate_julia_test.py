"""Turns tests/data/dispatch.txt into a C++ test: generate_julia_test.py INPUT OUTPUT."""

import re
import sys

FAMILIES = "Array|Strided|Rows|Dense|Sub|Step|Lazy"


def to_cpp(text):
    """Translates a Julia signature such as `(Rows{T}, Vararg{T}) where T<:Real`."""
    types, _, where = text.partition(" where ")
    types = re.sub(rf"\b({FAMILIES})\b(?!{{)", r"\1{Any}", types[1:-1])
    types = re.sub(r"{<:(\w+)}", r"{is::subtype{\1}}", types)
    for name, bound in re.findall(r"(\w)(?:<:(\w+))?", where):
        types = re.sub(rf"\b{name}\b", f"is::var{{'{name}', {bound or 'Any'}}}", types)
    for julia, ours in (("Union", "is::one_of"), ("Vararg", "is::varargs"), ("Any", "is::any")):
        types = re.sub(rf"\b{julia}\b", ours, types)
    return types.replace("{", "<").replace("}", ">")


def read_tables(path):
    tables = []
    with open(path, encoding="utf-8") as lines:
        for line in map(str.strip, lines):
            if match := re.fullmatch(r"table (\d+)", line):
                tables.append((match[1], [], []))
            elif match := re.fullmatch(r"method (\d+) (.*)", line):
                tables[-1][1].append(match.groups())
            elif match := re.fullmatch(r"call (.*) -> (\w+)", line):
                tables[-1][2].append(match.groups())
            elif line and not line.startswith("#"):
                sys.exit(f"{path}: cannot read: {line}")
    return tables


def table_test(number, methods, calls):
    definitions = [f'sl::method<{to_cpp(s)}>("{n}", returns<{n}>{{}})' for n, s in methods]
    out = []
    for name, order in (("forwards", definitions), ("backwards", definitions[::-1])):
        out.append(f"struct {name}_{number} : sl::generic<{name}_{number}> {{")
        out.append(f"  static constexpr auto methods() {{ return sl::method_table({', '.join(order)}); }}")
        out.append("};")
    out.append(f"TEST(Julia, Table{number}) {{")
    for arguments, verdict in calls:
        both = f"forwards_{number}, backwards_{number}"
        out.append(f'  expect_verdict<{both}, {to_cpp(arguments)}>("{arguments}", "{verdict}");')
    out.append("}")
    return "\n".join(out)


def main(source, destination):
    body = "\n\n".join(table_test(*table) for table in read_tables(source))
    with open(destination, "w", encoding="utf-8") as out:
        out.write(f'#include "dispatch/julia_types.hpp"\n\nnamespace julia {{\n\n{body}\n\n}}\n')


if __name__ == "__main__":
    main(*sys.argv[1:])
