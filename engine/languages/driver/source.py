"""The little that is read from an answer's text before it is compiled."""

import re


def normalised(code: str) -> str:
    """Line numbers must agree with the compilers', and a lone surrogate cannot be written to a file."""
    return re.sub(r"\r\n?", "\n", code.removeprefix("\ufeff")).encode(errors="replace").decode()


def without_comments(code: str) -> str:
    """Blank out the comments and literals of C, C++ or Java, leaving everything else where it was."""
    pattern = r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|(?<!\w)\'(?:\\.|[^\'\\\n])*\''
    return re.sub(pattern, lambda found: re.sub(r"[^\n]", " ", found[0]), code, flags=re.DOTALL)


def top_level_types(code: str) -> set[str]:
    """The structs and classes that C, C++ or Java code defines outside any braces."""
    names, depth = set(), 0
    for found in re.finditer(
        r"\b(?:struct|class)\s+(\w+)\s*(?:final\s*)?(?:(?::|extends\b|implements\b)[^;{()]*)?\{|[{}]",
        without_comments(code),
    ):
        if found[1] and depth == 0:
            names.add(found[1])
        depth += -1 if found[0] == "}" else 1
    return names


def spelling(name: str, code: str) -> str:
    """The function's name or, if the code has it only with other capitals, that."""
    pattern = rf"\b({re.escape(name)})\s*(?:\(|=\s*(?:function\b|\(|\w+\s*=>))"
    found: list[str] = re.findall(pattern, without_comments(code), re.IGNORECASE | re.ASCII)
    return name if name in found or not found else found[0]
