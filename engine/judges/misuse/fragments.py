"""Turning whatever a model wrote into a Java tree: whole files, bare methods, statements, and code with parts left out."""

import re
from typing import TYPE_CHECKING

from repairlab.engine.analysis.parsing import parse
from repairlab.engine.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node

OMITTED = "$omitted"
_NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.|[^\'\\\n]){1,6}\'', re.S
)
_ELLIPSIS = re.compile(r"\.{3,}|…|(?<!\.)\.\.(?!\.)")
_VARARGS = re.compile(r"\s*\w+\s*\)")
_MARKUP_OR_FENCE = re.compile(
    r"^[ \t]*(?:```.*|</?[A-Za-z?!][^;{(\n]*>[ \t]*|(?:android|app|tools|xmlns):\w+=.*)$", re.M
)
_LOOKS_LIKE_JAVA = re.compile(r"[\w>\]]\s{0,9}\(|\b(?:class|interface|enum) \w[^\n]{0,300}\s*\{|[\w\]\"'*]\s{0,9};")
_OTHER_LANGUAGE = re.compile(
    r"^[ \t]*(?:(?:(?:private|override|public|lateinit|static) )*(?:fun|def|val|func|function|let) [\w(]|"
    r"using [A-Z][\w.]*;|#include\b|from [\w.]+ import |foreach ?\(.* in )",
    re.M,
)
_MOST_UNREADABLE = 0.5
_CLOSERS = {"(": ")", "{": "}"}


def read_java(code: str) -> "Node | None":
    """The tree, with the code's own line numbers; None if it holds no Java or is too broken to follow."""
    bare = _NOT_CODE.sub(_blank, code.replace("\xa0", " ").replace("\ufeff", ""))
    bare = _MARKUP_OR_FENCE.sub("", bare)
    if not _LOOKS_LIKE_JAVA.search(bare) or _OTHER_LANGUAGE.search(bare):
        return None
    root = parse(bare, Language.JAVA)
    if not root.has_error:
        return root
    mended = _balanced(_ELLIPSIS.sub(_fill, bare))
    # Constructors and some other members parse only inside a class, and statements only outside one.
    trees = [parse(attempt, Language.JAVA) for attempt in (mended, f"class {OMITTED} {{ {mended} }}")]
    unread, root = min(((_unread_bytes(tree), tree) for tree in trees), key=lambda pair: pair[0])
    return root if unread <= _MOST_UNREADABLE * len("".join(bare.split())) else None


def _blank(match: re.Match[str]) -> str:
    """Comments go. A literal keeps the letters that tell it from others, and loses what could be taken for code."""
    found = match.group()
    lines = "\n" * found.count("\n")
    if found.startswith("/"):
        return lines or " "
    if found.startswith("'"):
        return "'c'"
    return '"' + re.sub(r"\W", "_", found.strip('"')) + '"' + lines


def _fill(match: re.Match[str]) -> str:
    """An ellipsis stands for an expression, or for statements, unless it declares variable arguments."""
    before = match.string[max(0, match.start() - 80) : match.start()].rstrip(" \t")
    if re.search(r"[\w>\]]\Z", before) and _VARARGS.match(match.string, match.end()):
        return match.group()
    before = before.rstrip()
    if before.endswith((*"=(,+?[&|", "return")):
        ends_line = re.match(r"[ \t]*\n(?!\s*[),;])", match.string[match.end() : match.end() + 80])
        return f" {OMITTED};" if ends_line and before.endswith(("=", "return")) else f" {OMITTED}"
    return ""


def _balanced(code: str) -> str:
    """Drop the closing braces that nothing opened, and close what was left open."""
    opened: list[str] = []

    def keep(match: re.Match[str]) -> str:
        bracket = match.group()
        if bracket in _CLOSERS:
            opened.append(_CLOSERS[bracket])
        elif not opened:
            return " "
        elif opened[-1] == bracket:
            opened.pop()
        return bracket

    code = re.sub(r"[(){}]", keep, code).rstrip()
    return code + "".join(closer if closer == ")" else ";}" for closer in reversed(opened)) + ";"


def _unread_bytes(root: "Node") -> int:
    """The size of the loose tokens in the parts that did not parse. Whole statements among them are still followed."""
    total = 0
    stack = [root]
    while stack:
        node = stack.pop()
        for child in node.children:
            if child.has_error and child.child_count:
                stack.append(child)
            elif child.is_missing:
                total += 1
            elif node.type == "ERROR" and not child.child_count:
                total += child.end_byte - child.start_byte
    return total
