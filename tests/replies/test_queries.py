import pytest

from sid._replies import query_of


@pytest.mark.parametrize(
    ("arguments", "query"),
    [
        ({"query": "refunds", "topic": "general news", "search_depth": "advanced"}, "refunds"),
        ({"searchTerm": "refunds", "location": "New York"}, "refunds"),
        ({"q": "E1234"}, "E1234"),
        ({"queries": ["card refunds", "vouchers"]}, "card refunds vouchers"),
        ({"request": {"params": {"question": "Why?"}}}, "Why?"),
        ({"frage": "wie lange dauert es", "sprache": "de"}, "wie lange dauert es"),
        ({"url": "https://a.example", "prompt": "the fees"}, "the fees"),
        ({"问题": "退款"}, "退款"),
        ("card refunds", "card refunds"),
        ({"url": "https://a.example/a b"}, None),
        ({"query": "https://a.example"}, None),
        ({"input": "a.example/page"}, None),
        ({"query_id": "abc", "page": "3", "id": "ticket 12", "path": "My Files/a.txt"}, None),
        ({"input": "3b2f7385-b01d-479e-9825-1ce0f8c59b93"}, None),
        ({"ticket": "ABC-12", "query": " "}, None),
        (None, None),
    ],
)
def test_the_query_is_found_under_any_name(arguments, query):
    assert query_of(arguments) == query
