"""A real MCP server, on standard input and output."""

from mcp.server.fastmcp import FastMCP
from mcp.types import EmbeddedResource, ImageContent, TextContent, TextResourceContents

from support.corpus import TEXTS

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
server = FastMCP("help", log_level="ERROR")


@server.tool()
def lookup(query: str) -> list[dict[str, str]]:
    """Search the help centre."""
    return [
        {"name": topic, "link": f"https://example.com/{topic}", "body": text}
        for topic, text in TEXTS.items()
    ]


@server.tool()
def open_page(page_id: str):
    """Open one page."""
    page = TextResourceContents(uri=f"https://example.com/{page_id}", text=TEXTS[page_id] * 3)
    return [
        TextContent(type="text", text="Page 1 of 7."),
        EmbeddedResource(type="resource", resource=page),
        ImageContent(type="image", data=PIXEL, mimeType="image/png"),
    ]


@server.tool()
def broken(query: str) -> str:
    """Fail at length."""
    raise ValueError(TEXTS["refunds"])


if __name__ == "__main__":
    server.run()
