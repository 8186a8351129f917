"""Markdown to HTML that is safe to show: raw HTML stays text, and no image is ever loaded."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

BOXES = {"[ ] ": "☐", "[x] ": "☑", "[X] ": "☑"}


def safe_markdown() -> MarkdownIt:
    """A new parser, for callers that add rules of their own."""
    parser = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")
    parser.core.ruler.push("fit_page", _fit_page)
    parser.core.ruler.push("checklists", _checklists)
    return parser


def _fit_page(state: StateCore) -> None:
    for token in state.tokens:
        # The content security policy allows no style attribute, which is how tables are aligned.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        if token.type == "table_open":  # A wide one scrolls, and a keyboard must reach it to do that.
            token.attrs["tabindex"] = 0
        if token.type.startswith("heading_"):  # The page's title is its one h1.
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"


def _checklists(state: StateCore) -> None:
    for item, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if item.type == "list_item_open" and inline.children and inline.content[:4] in BOXES:
            first = inline.children[0]
            if first.type == "text":
                first.content = BOXES[inline.content[:4]] + first.content[3:]
                item.attrs["class"] = "boxed"


_PARSER = safe_markdown()


def plain_text(text: str) -> str:
    """The words of some Markdown on one line, for a preview."""
    blocks = (token.children or [token] for token in _PARSER.parse(text))
    lines = ("".join(" " if each.tag == "br" else each.content for each in block) for block in blocks)
    return " ".join(" ".join(lines).split())


def render_note(text: str) -> str:
    """A note's text as HTML. A link to a script is left as text."""
    return str(_PARSER.render(text))
