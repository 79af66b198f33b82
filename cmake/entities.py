"""Prints the rows of parse/html/text.c's table of named character references."""
from html.entities import html5


def row(name: str) -> str:
    is_legacy = "true" if name in html5 else "false"
    code_points = ", ".join(hex(ord(character)) for character in html5[name + ";"])
    return f'{{"{name}", {is_legacy}, {{{code_points}}}}},'


print("\n".join(row(name) for name in sorted({key.rstrip(";") for key in html5})))
