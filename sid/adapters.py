"""What an adapter for a framework is built from. Applications need none of it."""

from sid._checks import check_count
from sid._citations import Given, cite_views, id_mentions, split_view
from sid._conversation.chains import replacements, views_for_chain
from sid._conversation.exchange import Exchange
from sid._conversation.history import History
from sid._conversation.result import Result, Shown, joined
from sid._conversation.savings import savings
from sid._conversation.schemas import arguments_model
from sid._conversation.tools import SearchCall, Tool, check_distinct, define_tools, name_clash
from sid._conversation.wrapping import (
    as_reply,
    is_worth_views,
    present_hits,
    present_quoted,
    present_reply,
    query_for,
)
from sid._copying import with_field
from sid._extras import require
from sid._format.parsing import split_outside_views
from sid._format.reads import answers_read
from sid._format.viewed import viewed_ids
from sid._lifetimes import RECENT, Attached
from sid._nodes import hit_of_node
from sid._presenting.presenter import Presenter
from sid._providers import should_mask
from sid._report import Transcript
from sid._spans import Span
from sid._threads import callers_loop, in_thread, is_on_a_loop, run_on

__all__ = [
    "RECENT",
    "Attached",
    "Exchange",
    "Given",
    "History",
    "Presenter",
    "Result",
    "SearchCall",
    "Shown",
    "Span",
    "Tool",
    "Transcript",
    "answers_read",
    "arguments_model",
    "as_reply",
    "callers_loop",
    "check_count",
    "check_distinct",
    "cite_views",
    "define_tools",
    "hit_of_node",
    "id_mentions",
    "in_thread",
    "is_on_a_loop",
    "is_worth_views",
    "joined",
    "name_clash",
    "present_hits",
    "present_quoted",
    "present_reply",
    "query_for",
    "replacements",
    "require",
    "run_on",
    "savings",
    "should_mask",
    "split_outside_views",
    "split_view",
    "viewed_ids",
    "views_for_chain",
    "with_field",
]
