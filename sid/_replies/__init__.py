"""Makes sense of what a tool returned, whatever tool and framework it came from."""

from sid._replies.queries import query_of
from sid._replies.reply import Reply, parse_reply

__all__ = ["Reply", "parse_reply", "query_of"]
