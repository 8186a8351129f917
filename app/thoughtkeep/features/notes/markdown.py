"""Markdown to HTML that is safe to show: raw HTML stays text, and no image is ever loaded."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, link
from markdown_it.token import Token

from thoughtkeep.language.addresses import split_at_addresses

BOXES = {"[ ] ": "☐", "[x] ": "☑", "[X] ": "☑"}
DEEPEST_BRACKETS = 6


def safe_markdown() -> MarkdownIt:
    """A new parser, for callers that add rules of their own."""
    parser = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")
    parser.inline.ruler.at("link", _link)
    parser.core.ruler.push("fit_page", _fit_page)
    parser.core.ruler.push("checklists", _checklists)
    return parser


def _link(state: StateInline, silent: bool) -> bool:
    """Each open bracket is searched again from every one around it, so deep ones end the search for a label.

    The parser's own limit does the same, but lowering it would also cut off deep lists.
    """
    if silent and state.level > DEEPEST_BRACKETS and state.src[state.pos] == "[":
        state.pos = state.posMax
        return True
    return link(state, silent)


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


def _link_addresses(state: StateCore) -> None:
    for block in state.tokens:
        children, in_link = list[Token](), False
        for token in block.children or ():
            in_link = token.type == "link_open" or (in_link and token.type != "link_close")
            if token.type != "text" or in_link:
                children.append(token)
                continue
            for piece, is_address in split_at_addresses(token.content):
                words = Token("text", "", 0, content=piece)
                opening = Token("link_open", "a", 1, attrs={"href": piece})
                children += [opening, words, Token("link_close", "a", -1)] if is_address else [words]
        block.children = children or block.children


_PARSER = safe_markdown()
_PARSER.core.ruler.push("link_addresses", _link_addresses)


def plain_text(text: str) -> str:
    """The words of some Markdown on one line, for a preview."""
    blocks = (token.children or [token] for token in _PARSER.parse(text))
    lines = ("".join(" " if each.tag == "br" else each.content for each in block) for block in blocks)
    return " ".join(" ".join(lines).split())


def render_note(text: str) -> str:
    """A note's text as HTML. A link to a script is left as text."""
    return str(_PARSER.render(text))
